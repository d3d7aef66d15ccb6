//! A cost matrix as a table. An empty cell forbids its pair, and labels may stand above and to the left.

use super::{CostData, CostOptions, CostValues};
use crate::DecimalMark;
use crate::edges::listing;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::format::extension;
use crate::number::{Decimals, digits, looks_numeric};
use crate::table::{Cell, Delimiter, Rows, each_row_of};
use crate::text::Text;

/// The rows that decide the delimiter and the labels.
const SAMPLE_ROWS: usize = 50;

const SAY_LABELS: &str = "say which with --labels none, rows, columns or both";

/// What a missing value may be written as. None of these is taken for a label.
const MISSING: [&str; 9] = ["na", "n/a", "#n/a", "null", "none", "-", "?", "#div/0!", "#value!"];

fn is_label(cell: &[u8]) -> bool {
    let is_missing = MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
    !(cell.is_empty() || cell == "∞".as_bytes() || is_missing || looks_numeric(cell))
}

fn is_blank(cells: &[Cell<'_>]) -> bool {
    cells.iter().all(|cell| cell.is_empty())
}

/// The first rows that are not blank, each with the lines before it.
fn sample(text: &[u8], delimiter: Delimiter) -> Vec<(Vec<Cell<'_>>, u64)> {
    let mut rows = Rows::with_empty_cells(text, delimiter);
    let row = || {
        let mut cells = Vec::new();
        rows.next(&mut cells).ok()?.then_some((cells, rows.row_lines))
    };
    std::iter::from_fn(row).filter(|(cells, _)| !is_blank(cells)).take(SAMPLE_ROWS).collect()
}

/// The first delimiter that splits most rows. Spaces win over commas where those are inside numbers.
fn delimiter(text: &[u8], file: &str) -> Delimiter {
    let splits_most = |delimiter: Delimiter, numbers_only: bool| {
        let rows = sample(text, delimiter);
        let is_number =
            |cell: &Cell<'_>| looks_numeric(cell) && !cell.starts_with(b",") && !cell.ends_with(b",");
        let split = |cells: &[Cell<'_>]| cells.len() > 1 && (!numbers_only || cells.iter().all(is_number));
        2 * rows.iter().filter(|(cells, _)| split(cells)).count() > rows.len()
    };
    let words = extension(file) != "csv" && splits_most(Delimiter::Spaces, true);
    let marks = b"\t;|,".iter().filter(|&&mark| mark != b',' || !words).map(|&mark| Delimiter::Byte(mark));
    let any_comma = (!words && text.contains(&b',')).then_some(Delimiter::Byte(b','));
    marks.into_iter().find(|&mark| splits_most(mark, false)).or(any_comma).unwrap_or(Delimiter::Spaces)
}

/// Whether cells are 0, 1, 2 … or 1, 2, 3 …, as a table's own numbering is.
fn counts<'a>(cells: impl Iterator<Item = &'a Cell<'a>> + Clone) -> bool {
    let from = |first: u64| cells.clone().zip(first..).all(|(cell, number)| digits(cell) == Some(number));
    cells.clone().count() >= 2 && (from(0) || from(1))
}

/// Where the matrix is in a table.
struct Layout {
    /// The lines before the header, or before the first row.
    title_lines: u64,
    row_labels: bool,
    column_labels: bool,
}

fn layout(
    rows: &[(Vec<Cell<'_>>, u64)],
    options: &CostOptions,
    notes: &mut Vec<String>,
) -> Result<Layout, (u64, Fault)> {
    // A title fills one cell, above rows that fill more.
    let filled = |cells: &[Cell<'_>]| cells.iter().filter(|cell| !cell.is_empty()).count();
    let is_title = |at: usize| {
        let (cells, below) = (&rows[at].0, rows.get(at + 1).map(|(cells, _)| cells));
        let narrower = rows.last().is_some_and(|(last, _)| cells.len() < last.len());
        filled(cells) == 1
            && is_label(&cells[0])
            && below.is_some_and(|below| narrower || below.iter().skip(1).any(|cell| is_label(cell)))
    };
    let titles = (0..rows.len()).take_while(|&at| is_title(at)).count();
    notes.extend(
        rows[..titles].iter().map(|(cells, _)| format!("{} was skipped as a title", shown(&cells[0]))),
    );
    let ((first, title_lines), rest) = (&rows[titles], &rows[titles + 1..]);
    if let Some([row_labels, column_labels]) = options.labels {
        return Ok(Layout { title_lines: *title_lines, row_labels, column_labels });
    }

    let starts = || rest.iter().map(|(cells, _)| &cells[0]);
    let named = |cells: &[Cell<'_>]| 2 * cells.iter().filter(|cell| is_label(cell)).count() > filled(cells);
    let column_labels = !rest.is_empty() && named(&first[usize::from(first.len() > 1)..]);
    let text_below =
        starts().filter(|cell| is_label(cell)).count() + usize::from(!column_labels && is_label(&first[0]));
    // Above a column of row labels, a header has nothing, a word for them, or one cell fewer.
    let corner = column_labels && (first[0].is_empty() || rest[0].0.len() == first.len() + 1);
    let row_labels = corner || 2 * text_below > rest.len() + usize::from(!column_labels);
    let numbered = [counts(starts()), counts(first[1..].iter())];
    if !column_labels
        && !rest.is_empty()
        && ((first[0].is_empty() && (row_labels || numbered[1])) || (is_label(&first[0]) && !row_labels))
    {
        return Err((
            *title_lines,
            Fault(ErrorKind::Ambiguous, format!("{} could be labels or costs; {SAY_LABELS}", listing(first))),
        ));
    }
    if !column_labels
        && !rest.is_empty()
        && (counts(first.iter()) && first.len() > 2 || row_labels && numbered[1])
    {
        notes.push(format!(
            "the first row counts upwards, and was read as costs; if it is labels, {SAY_LABELS}"
        ));
    } else if column_labels && !row_labels && numbered[0] {
        let cause = format!(
            "the column {} counts upwards, so it could be labels or costs; {SAY_LABELS}",
            shown(&first[0])
        );
        return Err((*title_lines, Fault(ErrorKind::Ambiguous, cause)));
    }
    Ok(Layout { title_lines: *title_lines, row_labels, column_labels })
}

pub(super) fn read(text: &mut Text<'_>, options: &CostOptions) -> Result<CostData> {
    let (name, mut data) = (text.name.clone(), CostData::new(CostValues::I32(Vec::new())));
    let block = text.block()?;
    let delimiter = delimiter(block, &name);
    let rows = sample(block, delimiter);
    if rows.is_empty() {
        return Err(Fault(ErrorKind::Truncated, "the file has no costs".to_owned()).at(&name, None));
    }
    let Layout { title_lines, row_labels, column_labels } =
        layout(&rows, options, &mut data.notes).map_err(|(lines, fault)| fault.at(&name, lines + 1))?;

    let label = |cell: &Cell<'_>| String::from_utf8_lossy(cell).into_owned();
    let (mut decimals, mut width, mut height, mut blank) =
        (Decimals::new(options.decimal_mark), None, 0, None);
    let mut ends_empty = true;
    let (mut row_names, mut column_names) = (Vec::new(), None::<Vec<String>>);
    each_row_of(
        text,
        |block| Rows::with_empty_cells(block, delimiter),
        |cells, line| {
            if line <= title_lines {
                return Ok(());
            }
            ends_empty &= cells.len() > 1 && cells[cells.len() - 1].is_empty();
            if is_blank(cells) {
                blank.get_or_insert(line);
                return Ok(());
            } else if column_labels && column_names.is_none() {
                column_names = Some(cells.iter().map(label).collect());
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
            row_names.extend(own_label.iter().map(label));
            height += 1;
            costs.iter().try_for_each(|cell| data.push(decimals.number(cell, line)?, cell, options))
        },
    )?;
    let usual = if delimiter == Delimiter::Byte(b';') { DecimalMark::Comma } else { DecimalMark::Point };
    decimals.verdict(usual).map_err(|(line, fault)| fault.at(&name, line))?;

    let mut width =
        width.ok_or_else(|| text.file_error(ErrorKind::Truncated, "the file has labels but no costs"))?;
    if let Some(names) = &mut column_names {
        if !(width..=width + usize::from(row_labels)).contains(&names.len()) {
            let cause = format!("there are {} labels for {width} columns of costs", names.len());
            return Err(Fault::malformed(cause).at(&name, title_lines + 1));
        }
        names.drain(..names.len() - width);
    }
    if ends_empty && width > 1 {
        data.drop_last_column(width);
        width -= 1;
        if column_names.as_mut().and_then(Vec::pop).is_none() {
            data.notes.push(
                "every line ends in a separator, which was not read as a column of forbidden pairs"
                    .to_owned(),
            );
        }
    }
    data.notes.extend(
        blank
            .filter(|_| !row_labels)
            .map(|line| format!("the empty cells from line {line} on were not read as rows")),
    );
    Ok(CostData {
        shape: vec![height, width],
        labels: [row_labels.then_some(row_names), column_names],
        ..data
    })
}
