//! The supplies of a cost matrix's rows and the demands of its columns: a number on each line, or a table of names and amounts.

use std::path::Path;

use foldhash::HashSet;

use super::{CostData, CostOptions, CostValues};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::Id;
use crate::number::{Number, numeral};
use crate::roles::{Columns, Kind, Role, Roles, count_from, is_id_name, numbers_on_one_line};
use crate::source::Input;
use crate::table::{Cell, Numbers, Table, View};
use crate::{Ids, MAX_LISTED, Noted, TableOptions};

const NAME: Role = Role::new("name", Kind::Label, &["name", "label", "id"]).optional();
const OTHER_NAMES: &str = "amount capacity quantity qty mass weight stock units";
const ROLES: [[Role; 2]; 2] = [
    [NAME, Role::new("amount", Kind::Number, &["supply", OTHER_NAMES, "demand"])],
    [NAME, Role::new("amount", Kind::Number, &["demand", OTHER_NAMES, "supply"])],
];
const SIDES: [&str; 2] = ["row", "column"];

/// Reads the amount of each row of `costs`, in their order. None is negative, and some may be infinite.
///
/// Names in the file are matched with the rows' labels, or become them. A name that sparse costs lack is added, with no pairs. For a
/// batch, the file is a matrix with a row for each problem, or with one for all.
pub fn read_supply(path: &Path, costs: &mut CostData, options: &TableOptions) -> Result<Noted<CostValues>> {
    read(Input::open(path)?, costs, 0, options)
}

/// Reads the amount of each column of `costs`, as [`read_supply`] does for the rows.
pub fn read_demand(path: &Path, costs: &mut CostData, options: &TableOptions) -> Result<Noted<CostValues>> {
    read(Input::open(path)?, costs, 1, options)
}

fn read(
    input: Input<'_>,
    costs: &mut CostData,
    side: usize,
    options: &TableOptions,
) -> Result<Noted<CostValues>> {
    if let [problems, rows, columns] = costs.shape[..] {
        return of_batch(input, [problems, [rows, columns][side]], options);
    }
    let roles = Roles::new("amounts", MAX_LISTED, &ROLES[side], &[&[1], &[0, 1]], options);
    let roles = Roles { other_format: numbers_on_one_line, counts_rows: true, ..roles };
    let (table, columns) = roles.read(input, options)?;
    if !columns.is_sure[1] {
        let advice = |column: &str| format!("say {} amount={column}", options.flag("column"));
        Columns::refuse(&table, &columns.other_numbers(&table), "the amounts", advice)?;
    }
    let own = [columns.required(1)];
    let numbers = Numbers::of(&table, &own)?;
    let amounts =
        table.map_rows(&own, |view, row| match numbers.require(view.cell(row, 0), "amount")? {
            amount if amount.real() >= 0.0 => Ok(amount),
            _ => Err(bad_amount(&view.cell(row, 0).text())),
        })?;

    let names = name_column(&table, &columns, costs.labels[side].as_deref())?;
    let order = match names.map(|column| table.texts(column, 0..table.rows())) {
        Some(names) if costs.labels[side].is_some() => by_name(&table, names, costs, side)?,
        None if table.rows() == costs.shape[side] + 1 && !table.has_header && amounts[0].real() == 0.0 => {
            let cause = format!(
                "there is one amount too many; if the first is a header, say {} yes",
                options.flag("header")
            );
            return Err(table.fault(Fault::ambiguous(cause)));
        }
        names => by_position(names, table.rows(), costs, side).map_err(|fault| table.fault(fault))?,
    };
    let mut data = CostValues::I32(Vec::new());
    order.into_iter().try_for_each(|row| data.push(amounts[row])).map_err(|fault| table.fault(fault))?;
    Ok(Noted { data: narrowed_if(has_f32(&table, &own)?, data), notes: table.notes })
}

fn has_f32(table: &Table, columns: &[usize]) -> Result<bool> {
    let has_one =
        |view: &View<'_>, row| Ok((0..view.width).any(|own| matches!(view.cell(row, own), Cell::Single(_))));
    Ok(table.map_rows(columns, has_one)?.contains(&true))
}

/// Amounts that were stored as f32 keep that type, which tells how far they were rounded.
fn narrowed_if(is_f32: bool, amounts: CostValues) -> CostValues {
    if is_f32 {
        CostValues::F32(amounts.into_reals().into_iter().map(|amount| amount as f32).collect())
    } else {
        amounts
    }
}

/// The column that says whose each amount is, if any does.
fn name_column(table: &Table, columns: &Columns, labels: Option<&[String]>) -> Result<Option<usize>> {
    // A data frame's index that only counts its rows names nothing.
    let index = table.index.iter().copied().filter(|&index| count_from(&table.sample(index)) != Some(0));
    let others =
        Vec::from_iter(index.chain(columns.others.iter().copied()).filter(|&column| !table.is_empty(column)));
    let ids = labels.map(|labels| ids_of(labels, table)).transpose()?;
    let is_first = |column: usize| column < columns.required(1) || is_id_name(&table.name(column));
    let has_labels = |&&column: &&usize| {
        let cells = table.sample(column);
        let are_ids = is_first(column) || HashSet::from_iter(&cells).len() == cells.len();
        are_ids && ids.as_ref().is_some_and(|ids| cells.iter().all(|cell| ids.may_name(cell)))
    };
    let is_text = |&&column: &&usize| table.is_numeric(column) == Some(false);
    let has_ids = |&&column: &&usize| {
        let cells = table.sample(column);
        is_first(column) && count_from(&cells).is_none() && cells.iter().all(|cell| numeral(cell).is_some())
    };
    let found = others
        .iter()
        .find(has_labels)
        .or_else(|| others.iter().find(is_text))
        .or_else(|| others.iter().find(has_ids));
    Ok(columns.of[0].or(found.copied()))
}

/// The labels of the costs, to look up what `table` names.
fn ids_of(labels: &[String], table: &Table) -> Result<Ids> {
    let whole = |label: &String| numeral(label).filter(|whole| whole.to_string() == *label);
    let ids = labels.iter().map(|label| whole(label).map_or(Id::Text(label.into()), Id::Whole));
    let mut ids = Ids::listed(ids).map_err(|fault| table.fault(fault))?;
    ids.compare_as(&table.options);
    Ok(ids)
}

fn bad_amount(text: &str) -> Fault {
    Fault(ErrorKind::Weight, format!("the amount {} is negative or no number", shown(text)))
}

/// The table's row for each label.
fn by_name(table: &Table, names: Vec<String>, costs: &mut CostData, side: usize) -> Result<Vec<usize>> {
    let (what, labels) = (SIDES[side], costs.labels[side].get_or_insert_default());
    let mut seen = HashSet::default();
    if let Some(label) = labels.iter().find(|&label| !seen.insert(label)) {
        let cause = format!("two {what}s of the costs have the label {}; leave the names out", shown(label));
        return Err(table.fault(Fault::ambiguous(cause)));
    }
    let (ids, mut rows) = (ids_of(labels, table)?, vec![None; labels.len()]);
    let (mut added, mut first_unknown) = (HashSet::default(), None);
    for (row, name) in names.into_iter().enumerate() {
        let is_new = match ids.look_up(Cell::Text(&name), None).map_err(|fault| table.fault_at(row, fault))? {
            Some(place) => rows[place].replace(row).is_none(),
            None => {
                first_unknown.get_or_insert((row, name.clone()));
                labels.push(name.clone());
                rows.push(Some(row));
                added.insert(name.clone())
            }
        };
        if !is_new {
            return Err(table.fault_at(row, Fault::malformed(format!("{} is listed twice", shown(&name)))));
        }
    }
    let missing = rows
        .iter()
        .position(Option::is_none)
        .map(|place| format!("the {what} {} of the costs has no amount", shown(&labels[place])));
    match first_unknown {
        Some((row, name)) if missing.is_some() || costs.pairs.is_none() => {
            let also = missing.map(|missing| format!(", and {missing}")).unwrap_or_default();
            let cause = format!("the costs have no {what} {}{also}", shown(&name));
            Err(table.fault_at(row, Fault(ErrorKind::OutOfRange, cause)))
        }
        _ => {
            costs.shape[side] = rows.len();
            missing.map_or(Ok(rows.into_iter().flatten().collect()), |cause| {
                Err(table.fault(Fault::malformed(cause)))
            })
        }
    }
}

/// The table's rows in order, if that is sure to be the costs' order.
fn by_position(
    names: Option<Vec<String>>,
    len: usize,
    costs: &mut CostData,
    side: usize,
) -> Result<Vec<usize>, Fault> {
    let (what, wanted) = (SIDES[side], costs.shape[side]);
    let by_name = format!("put each {what}'s name before its amount");
    // A list of pairs shows no order of its own, and leaves out whatever has no pair.
    let listed = costs.labels[side].as_ref().filter(|_| costs.pairs.is_some());
    if len != wanted {
        let advice = listed.map(|_| format!("; {by_name}")).unwrap_or_default();
        return Err(Fault::malformed(format!(
            "there are {len} amounts, but the costs have {wanted} {what}s{advice}"
        )));
    }
    let are_numbers = |names: &[String]| names.iter().all(|name| numeral(name).is_some());
    let ascend =
        |labels: &[String]| labels.is_sorted() || labels.is_sorted_by_key(|label| (label.len(), label));
    if listed.is_some_and(|labels| !are_numbers(labels) && !ascend(labels)) {
        return Err(Fault::ambiguous(format!("the {what}s of the costs are in no plain order; {by_name}")));
    }
    match names {
        Some(names) if count_from(&names).is_some() => {}
        Some(names) if are_numbers(&names) && !names.is_sorted_by_key(|name| numeral(name)) => {
            let cause =
                format!("the ids do not ascend, and the costs' {what}s have no labels to match them with");
            return Err(Fault::ambiguous(cause));
        }
        Some(names) => costs.labels[side] = Some(names),
        None => {}
    }
    Ok((0..len).collect())
}

fn of_batch(
    input: Input<'_>,
    [problems, len]: [usize; 2],
    options: &TableOptions,
) -> Result<Noted<CostValues>> {
    let (name, labels) = (input.name.clone(), (options.header.is_none()).then_some([false; 2]));
    let options = CostOptions { table: options.clone(), labels, ..Default::default() };
    let table = super::table::read_cells(input, &options)?;
    let is_f32 = has_f32(&table, &Vec::from_iter(0..table.width))?;
    let read = super::table::of_table(table, &options)?;
    if ![[problems, len], [1, len], [len, 1]].iter().any(|shape| read.shape == shape) {
        let cause = format!(
            "the amounts have the shape {:?}, but must be [{problems}, {len}] or [1, {len}]",
            read.shape
        );
        return Err(Fault::malformed(cause).at(&name, None));
    } else if !read.forbidden.is_empty() {
        return Err(Fault::malformed("an amount is missing or infinite").at(&name, None));
    }
    let mut amounts = (0..read.values.len()).map(|place| read.values.get(place)).map(Number::real);
    match amounts.find(|&amount| amount < 0.0) {
        Some(amount) => Err(bad_amount(&amount.to_string()).at(&name, None)),
        None => Ok(Noted { data: narrowed_if(is_f32, read.values), notes: read.notes }),
    }
}
