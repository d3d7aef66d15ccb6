//! A cost matrix as a table. A missing cost forbids its pair, and labels may stand above and to the left.

use super::{CostData, CostOptions, CostValues, MAX_COSTS, listed};
use crate::TableOptions;
use crate::error::{Fault, Result, listing, shown};
use crate::number::{is_numeric, numeral};
use crate::roles::totals::{Last, find_subtotal, is_sum};
use crate::roles::{
    Columns, Form, Kind, Role, Roles, SAY_LABELS, are_generated, count_from, is_id_name, is_label, plain,
    shape, stand_above,
};
use crate::source::Input;
use crate::table::{Cell, Numbers, Table, View};

/// What a header calls the column of row labels. `from` is what a table of distances has there.
const CORNER: Role = Role::new("row labels", Kind::Label, &["name from"]).optional();
/// The rows and columns whose costs are looked at to tell labels from them.
const SAMPLED: usize = 32;

pub(super) fn read(input: Input<'_>, options: &CostOptions) -> Result<CostData> {
    of_table(read_cells(input, options)?, options)
}

pub(super) fn read_cells(input: Input<'_>, options: &CostOptions) -> Result<Table> {
    let layout = TableOptions {
        header: options.labels.map(|[_, columns]| columns).or(options.header),
        ..options.table.clone()
    };
    let roles = Roles::new("costs", MAX_COSTS, &[CORNER], &[], &layout);
    let roles = Roles { form: Form::Matrix, other_format: listed::other_format, ..roles };
    Table::read(input, &roles, &layout)
}

pub(super) fn of_table(table: Table, options: &CostOptions) -> Result<CostData> {
    table.require_rows("costs")?;
    let left_out = [
        table.ignored_columns().map_err(|fault| table.fault(fault))?,
        table.row_labels.clone(),
        table.index.clone(),
    ]
    .concat();
    let mut columns: Vec<usize> = (0..table.width).filter(|column| !left_out.contains(column)).collect();
    let is_unstated = options.labels.is_none();
    if is_unstated && listed::is_list(&table, &columns)? {
        return listed::of_table(table, options);
    } else if is_unstated && let (&[row, column], &[cost]) = (&table.row_labels[..], &columns[..]) {
        return listed::of_series(table, [row, column, cost], options);
    }
    let label_columns = match (options.labels, &table.row_labels[..]) {
        (Some([false, _]), [only]) if table.is_delimited() => {
            columns.insert(0, *only);
            Vec::new()
        }
        (_, [_, ..]) => table.row_labels.clone(),
        (Some([false, _]), _) => Vec::new(),
        (stated, _) if !columns.is_empty() && (stated.is_some() || has_row_labels(&table, &columns)?) => {
            vec![columns.remove(0)]
        }
        _ => Vec::new(),
    };
    if columns.is_empty() {
        return Err(
            table.fault(Fault(crate::ErrorKind::Truncated, "the file has labels but no costs".to_owned()))
        );
    }
    let is_id =
        |column: &usize| is_id_name(&table.name(*column)) && plain(&table.name(*column)).ends_with("id");
    if is_unstated && is_id(&columns[0]) && !columns.iter().all(is_id) {
        Columns::refuse(&table, &columns[..1], "ids", |_| format!("if it is costs, {SAY_LABELS}"))?;
    } else if is_unstated && options.header.is_none() {
        refuse_numbers_that_may_be_labels(&table, &columns, !label_columns.is_empty())?;
    }
    let label = |view: &View<'_>, row: usize| {
        Ok(Vec::from_iter((0..view.width).map(|level| view.cell(row, level).text())).join(" "))
    };
    let labels = [
        (!label_columns.is_empty()).then(|| table.map_rows(&label_columns, label)).transpose()?,
        (table.has_header && options.labels.is_none_or(|[_, columns]| columns))
            .then(|| columns.iter().map(|&column| table.names[column].clone()).collect()),
    ];
    let (values, forbidden) = costs(&table, &columns, options, |column| {
        Some(format!(
            "--ignore-column {} leaves its column out; if it is a label, {SAY_LABELS}",
            table.argument(column)
        ))
    })?;
    let mut data = CostData {
        shape: vec![table.rows(), columns.len()],
        pairs: None,
        values,
        forbidden,
        labels,
        notes: table.notes.clone(),
    };
    if label_columns.first().is_none_or(|&corner| plain(&table.name(corner)) != "from") {
        refuse_empty_lines(&table, &columns, label_columns.is_empty())?;
    }
    settle_totals(&mut data, options).map_err(|fault| table.fault(fault))?;
    Ok(data)
}

/// Whether the first of these columns is labels: it is text, or its name says so.
fn has_row_labels(table: &Table, columns: &[usize]) -> Result<bool> {
    let name = table.names.get(columns[0]).map_or("", String::as_str);
    if (is_id_name(name) || ["name", "from"].contains(&&*plain(name)))
        && !columns[1..].iter().take(2).all(|&other| is_id_name(&table.names[other]))
    {
        return Ok(true);
    }
    let cells = table.sample(columns[0]);
    let is_text =
        |cell: &&String| !cell.is_empty() && !is_numeric(cell) && !crate::number::is_placeholder(cell);
    let (texts, filled) =
        (cells.iter().filter(is_text).count(), cells.iter().filter(|cell| !cell.is_empty()).count());
    // Without a header, a mark such as `x` that repeats may stand for a forbidden pair.
    let are_marks = texts < filled || cells.iter().collect::<foldhash::HashSet<_>>().len() < cells.len();
    match 2 * texts > filled && (filled > 1 || is_label(&cells[0]) || table.has_header) {
        true if are_marks && !table.has_header => Err(doubt(table, "the first column")),
        is_text => Ok(is_text),
    }
}

fn doubt(table: &Table, what: &str) -> crate::Error {
    table.fault_at(0, Fault::ambiguous(format!("{what} could be labels or costs; {SAY_LABELS}")))
}

/// Refuses a first row or column of whole numbers that count, stand far above the costs, or leave a square beside them.
fn refuse_numbers_that_may_be_labels(table: &Table, columns: &[usize], has_row_labels: bool) -> Result<()> {
    let (rows, width) = (table.rows(), columns.len());
    let top: Vec<String> =
        columns.iter().take(SAMPLED).flat_map(|&column| table.texts(column, 0..1)).collect();
    let left = table.texts(columns[0], 0..SAMPLED);
    let inner = |first_row: usize, first_column: usize| {
        columns
            .iter()
            .take(SAMPLED)
            .skip(first_column)
            .flat_map(move |&column| table.texts(column, first_row..SAMPLED))
    };
    let numbers = |cells: &[String]| {
        cells.iter().map(|cell| numeral(cell)).collect::<Option<Vec<_>>>().unwrap_or_default()
    };
    let are_distinct = |cells: &[String]| {
        cells.len() > 1 && numbers(cells).iter().collect::<foldhash::HashSet<_>>().len() == cells.len()
    };
    let rise = |cells: &[String]| cells.len() > 2 && are_distinct(cells) && numbers(cells).is_sorted();
    if !table.has_header && rows > 1 && width > 1 {
        let has_hollow_diagonal =
            rows == width && (0..top.len()).all(|at| table.texts(columns[at], at..at + 1) == [""]);
        let is_corner = !has_row_labels
            && !has_hollow_diagonal
            && top[0].is_empty()
            && are_distinct(&top[1..])
            && are_distinct(&left[1..]);
        let are_both = !has_row_labels
            && rows > 2
            && stand_above(&top[1..], inner(1, 1))
            && stand_above(&left[1..], inner(1, 1));
        let is_apart = || stand_above(&top, inner(1, 0));
        let is_top = match has_row_labels {
            true => {
                count_from(&top).is_some() && rows != width
                    || is_apart()
                    || (rows == width + 1 && are_distinct(&top))
            }
            false => rows == width + 1 && (count_from(&top).is_some() && width > 2 || is_apart()),
        };
        if is_corner || are_both || is_top {
            return Err(doubt(table, &format!("the first row, {},", listing(&top))));
        }
    }
    let names: Vec<_> = columns.iter().filter_map(|&column| table.names.get(column)).collect();
    let is_apart = || stand_above(&left, inner(0, 1));
    // `driver` is no task beside `A`, `B`, `C` or `t1`, `t2`, `t3`.
    let is_named_apart = || {
        let shapes: Vec<_> = names.iter().take(SAMPLED).map(|name| shape(name)).collect();
        width > 2 && shapes[0] != shapes[1] && shapes[2..].iter().all(|other| *other == shapes[1])
    };
    let is_left = match table.has_header {
        _ if has_row_labels || rows < 2 || width < 2 || are_generated(&names) => false,
        true => {
            count_from(&left).is_some() && (rows > 2 || rows != width)
                || is_apart()
                || (rows != width && rise(&left))
                || ((width == rows + 1 || is_named_apart()) && are_distinct(&left))
        }
        false => {
            count_from(&left) == Some(0) && rows > 2 && rows != width
                || (width == rows + 1 && (count_from(&left).is_some() && rows > 2 || is_apart()))
        }
    };
    if is_left { Err(doubt(table, &format!("the first column, {},", listing(&left)))) } else { Ok(()) }
}

/// The costs row by row, and the places of those that forbid their pairs. `advice` says what else to do with a column that has a bad cell.
pub(super) fn costs(
    table: &Table,
    columns: &[usize],
    options: &CostOptions,
    advice: impl Fn(usize) -> Option<String> + Sync,
) -> Result<(CostValues, Vec<u32>)> {
    if table.rows().saturating_mul(columns.len()) > MAX_COSTS {
        return Err(table.fault(Fault::limit(format!("there are more than the limit of {MAX_COSTS} costs"))));
    }
    let numbers = Numbers::of_matrix(table, columns)?;
    let parts = table.map_batches(columns, |view| {
        let mut part = CostData::new(CostValues::I32(Vec::with_capacity(view.rows * view.width)));
        for (row, column) in (0..view.rows).flat_map(|row| (0..view.width).map(move |column| (row, column))) {
            let cell = view.cell(row, column);
            let advice = || {
                let usual = "`inf` forbids a pair, as does the text of --null".to_owned();
                advice(columns[column]).map_or(usual.clone(), |more| format!("{usual}; {more}"))
            };
            let cost = numbers.read(cell, "cost").map_err(|fault| fault.advising(&advice()));
            // A binary float is never too large, however long it prints.
            let spelled =
                || if let Cell::Double(real) = cell { format!("{real:e}").into() } else { cell.text() };
            cost.and_then(|cost| part.push(cost, spelled, options)).map_err(|fault| (row, fault))?;
        }
        part.forbidden.iter_mut().for_each(|place| *place += (view.start * view.width) as u32);
        Ok(part)
    })?;
    let values = CostValues::concat(&parts.iter().map(|part| &part.values).collect::<Vec<_>>());
    Ok((values, parts.into_iter().flat_map(|part| part.forbidden).collect()))
}

/// A row or a column of empty costs could be a gap in the table, or have all its pairs forbidden.
fn refuse_empty_lines(table: &Table, columns: &[usize], lacks_row_labels: bool) -> Result<()> {
    let refusal = |what: &str| {
        Fault::ambiguous(format!(
            "{what} has only empty costs; remove it or, if all its pairs are forbidden, write `inf` in it"
        ))
    };
    if let Some(line) = table.empty_line.filter(|_| lacks_row_labels) {
        return Err(refusal("the row").at(&table.file, line));
    }
    let is_empty =
        |view: &View<'_>, row: usize| (0..view.width).all(|column| view.cell(row, column) == Cell::Missing);
    table.map_rows(columns, |view, row| {
        if is_empty(view, row) && view.width > 1 { Err(refusal("the row")) } else { Ok(()) }
    })?;
    let mut empty: Vec<usize> = columns.to_vec();
    for batch in &table.batches {
        let view = View::new(table, batch, &empty);
        let mut places = 0..;
        empty.retain(|_| {
            places
                .next()
                .is_some_and(|column| (0..view.rows).all(|row| view.cell(row, column) == Cell::Missing))
        });
    }
    empty.first().map_or(Ok(()), |&column| {
        Err(table.fault(refusal(&format!("the column {}", shown(&*table.name(column))))))
    })
}

/// Leaves out a last row and a last column of totals if they were stated to be that, and else refuses them.
fn settle_totals(data: &mut CostData, options: &CostOptions) -> Result<(), Fault> {
    let (sides, flag) = ([data.shape[0], data.shape[1]], options.flag("totals"));
    if options.totals == Some(false) {
        return Ok(());
    }
    let are_totals = [0, 1].map(|axis| {
        let cost = |along: usize, across: usize| {
            data.values
                .get(if axis == 0 { along * sides[1] + across } else { across * sides[1] + along })
                .real()
        };
        let (others, labels) = (sides[axis] - 1, data.labels[axis].as_deref());
        let earlier = labels.map_or(&[][..], |labels| &labels[others.saturating_sub(20)..others]);
        let last = Last {
            label: labels.map(|labels| &*labels[others]),
            earlier,
            others,
            numbers: sides[1 - axis],
            is_itemised: true,
        };
        let sums = || {
            (0..sides[1 - axis])
                .map(move |across| is_sum(cost(others, across), (0..others).map(|along| cost(along, across))))
        };
        let is_stated = options.totals == Some(true) && others > 1 && sums().all(|is_sum| is_sum);
        (is_stated || last.is_totals(sums)).then(|| last.refusal(["row", "column"][axis], &flag))
    });
    match (options.totals, are_totals.iter().flatten().next()) {
        (None, Some(refusal)) => return Err(refusal.clone()),
        (Some(_), None) => {
            return Err(Fault::malformed(format!(
                "neither the last row nor the last column holds totals, as {flag} yes says"
            )));
        }
        (Some(_), Some(_)) => {
            data.keep_corner([0, 1].map(|axis| sides[axis] - usize::from(are_totals[axis].is_some())))
        }
        (None, None) => {}
    }
    let mut labels = data.labels.iter().zip(["row", "column"]);
    labels
        .find_map(|(labels, what)| find_subtotal(labels.as_ref()?, what, &flag))
        .map_or(Ok(()), |(_, fault)| Err(fault))
}

impl CostData {
    /// Keeps so many of the first rows and columns.
    fn keep_corner(&mut self, [rows, columns]: [usize; 2]) {
        let width = self.shape[1];
        let is_kept = |place: usize| place / width < rows && place % width < columns;
        let mut places = 0..;
        let mut keeps_next = || places.next().is_some_and(is_kept);
        match &mut self.values {
            CostValues::I32(all) => all.retain(|_| keeps_next()),
            CostValues::I64(all) => all.retain(|_| keeps_next()),
            CostValues::F32(all) => all.retain(|_| keeps_next()),
            CostValues::F64(all) => all.retain(|_| keeps_next()),
        }
        self.forbidden.retain(|&place| is_kept(place as usize));
        self.forbidden
            .iter_mut()
            .for_each(|place| *place -= (*place as usize / width * (width - columns)) as u32);
        self.labels
            .iter_mut()
            .zip([rows, columns])
            .for_each(|(labels, count)| _ = labels.as_mut().map(|labels| labels.truncate(count)));
        self.shape = vec![rows, columns];
    }
}
