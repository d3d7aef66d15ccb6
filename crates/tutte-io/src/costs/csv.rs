//! A cost matrix as a table. An empty cell forbids its pair, and labels may stand above and to the left.

use super::layout::{Layout, delimiter, dialect, layout};
use super::{CostData, CostOptions, CostValues};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::number::Decimals;
use crate::table::{Cell, cell_text, each_row, filled, names, sample};
use crate::text::Text;

pub(super) fn read(text: &mut Text<'_>, options: &CostOptions) -> Result<CostData> {
    let (name, mut data) = (text.name.clone(), CostData::new(CostValues::I32(Vec::new())));
    let block = text.block()?;
    let dialect = dialect(delimiter(block, &name));
    let rows = sample(block, dialect);
    if rows.is_empty() {
        // The first row may be one that cannot be split.
        each_row(text, dialect, |_, _| Ok(()))?;
        return Err(Fault(ErrorKind::Truncated, "the file has no costs".to_owned()).at(&name, None));
    }
    let Layout { title_lines, row_labels, column_labels } =
        layout(&rows, options, &mut data.notes).map_err(|(lines, fault)| fault.at(&name, lines + 1))?;

    let label = |cell: &Cell<'_>| cell_text(cell).map(str::to_owned);
    let (mut decimals, mut width, mut height, mut blank) =
        (Decimals::new(options.decimal_mark), None, 0, None);
    let mut empty_columns = usize::MAX;
    let (mut row_names, mut column_names) = (Vec::new(), None::<Vec<String>>);
    each_row(text, dialect, |cells, line| {
        if line <= title_lines {
            return Ok(());
        }
        empty_columns = empty_columns.min(cells.iter().rev().take_while(|cell| cell.is_empty()).count());
        if filled(cells) == 0 {
            blank.get_or_insert(line);
            return Ok(());
        } else if column_labels && column_names.is_none() {
            column_names = Some(cells.iter().map(label).collect::<Result<_, _>>()?);
            return Ok(());
        } else if let Some(empty) = blank.take().filter(|_| !row_labels) {
            let cause = format!(
                "line {empty}, above this one, has only empty cells; remove it, or write `inf` in a row that is all forbidden"
            );
            return Err(Fault(ErrorKind::Ambiguous, cause));
        }
        let (own_label, costs) = cells.split_at(usize::from(row_labels));
        let expected = *width.get_or_insert(costs.len());
        if costs.len() != expected {
            return Err(Fault::malformed(format!(
                "the row has {} costs, but the first has {expected}",
                costs.len()
            )));
        }
        row_names.extend(own_label.first().map(label).transpose()?);
        height += 1;
        costs.iter().try_for_each(|cell| data.push(decimals.number(cell, line)?, cell, options))
    })?;
    data.notes.append(&mut text.notes);
    decimals.verdict(dialect.delimiter.usual_mark(), &name)?;

    let mut width =
        width.ok_or_else(|| text.file_error(ErrorKind::Truncated, "the file has labels but no costs"))?;
    if let Some(names) = &mut column_names {
        if !(width..=width + usize::from(row_labels)).contains(&names.len()) {
            let cause = format!("there are {} labels for {width} columns of costs", names.len());
            return Err(Fault::malformed(cause).at(&name, title_lines + 1));
        }
        names.drain(..names.len() - width);
    }
    let kept = width.saturating_sub(empty_columns).max(1);
    if kept < width {
        data.keep_columns(kept, width);
        width = kept;
        match &mut column_names {
            Some(names) => names.truncate(kept),
            None => data.notes.push(
                "the empty cells that end every line were not read as columns of forbidden pairs".to_owned(),
            ),
        }
    }
    data.notes.extend(
        blank
            .filter(|_| !row_labels)
            .map(|line| format!("the empty cells from line {line} on were not read as rows")),
    );
    let last_labels =
        row_names.last().into_iter().chain(column_names.as_ref().and_then(|names| names.last()));
    for label in last_labels
        .filter(|label| ["total", "totals", "sum"].contains(&names::plain(label.as_bytes()).as_str()))
    {
        data.notes
            .push(format!("{} was read as costs; if it holds sums, remove it", shown(label.as_bytes())));
    }
    Ok(CostData {
        shape: vec![height, width],
        labels: [row_labels.then_some(row_names), column_names],
        ..data
    })
}
