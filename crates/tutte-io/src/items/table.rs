//! A table with an item or a number on each row.

use super::{Amount, Found, ItemOptions, MAX_ITEMS};
use crate::DecimalMark;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::number::{is_numeric, numeral};
use crate::roles::{Columns, Kind, Role, Roles, numbers_on_one_line, plain};
use crate::source::Input;
use crate::table::{Cell, Numbers, Table};

const NAME: Role = Role::new("name", Kind::Label, &["name", "item", "label", "invoice", "id"])
    .flag("name-column")
    .optional();
const ITEM: [Role; 4] = [
    NAME,
    Role::new("profit", Kind::Number, &["profit", "value benefit utility gain"]).flag("profit"),
    Role::new("weight", Kind::Number, &["weight", "cost size volume"]).flag("weight"),
    Role::new("quantity", Kind::Number, &[QUANTITY]).flag("quantity").optional(),
];
const NUMBER: [Role; 2] =
    [NAME, Role::new("number", Kind::Number, &["amount", "value number total sum weight"]).flag("column")];
/// The names of a column that says how many there are of each item.
const QUANTITY: &str = "quantity qty count copies stock pieces available";
/// The words for a quantity with no limit.
const UNLIMITED: [&str; 6] = ["inf", "infinity", "infinite", "∞", "unlimited", "unbounded"];

pub(super) fn read(input: Input<'_>, are_numbers: bool, options: &ItemOptions) -> Result<Found> {
    let roles = match are_numbers {
        true => Roles::new("numbers", MAX_ITEMS, &NUMBER, &[&[1], &[0, 1]], options)
            .given([&options.name_column, &options.weight_column]),
        false => Roles::new("items", MAX_ITEMS, &ITEM, &[&[1, 2], &[0, 1, 2]], options).given([
            &options.name_column,
            &options.profit_column,
            &options.weight_column,
            &options.quantity_column,
        ]),
    };
    let roles = if are_numbers { Roles { other_format: numbers_on_one_line, ..roles } } else { roles };
    let (table, columns) = roles.read(input, options)?;
    refuse_doubts(&table, &columns, are_numbers, options)?;
    let own: Vec<usize> = columns.of[1..].iter().flatten().copied().collect();
    let (numbers, amounts) = (Numbers::of(&table, &own)?, own.len().min(2));
    let mut found = Found { notes: table.notes.clone(), ..Found::default() };
    for ((role, _), (&column, amounts)) in roles.roles[1..=amounts]
        .iter()
        .rev()
        .zip(own[..amounts].iter().rev().zip(found.amounts.iter_mut().rev()))
    {
        *amounts = table.map_rows(&[column], |view, row| {
            Amount::read(role.name, view.cell(row, 0), numbers, role.name != "weight")
        })?;
    }
    if let Some(&column) = own.get(2) {
        found.quantities = Some(table.map_rows(&[column], |view, row| quantity(view.cell(row, 0), numbers))?);
    }
    let text_index = table.index.first().copied().filter(|&index| table.is_numeric(index) == Some(false));
    found.names = columns.of[0].or(text_index).map(|column| table.texts(column, 0..table.rows()));
    found.lines = (0..table.rows()).map(|row| table.line(row).unwrap_or(row as u64 + 1)).collect();
    let has_points = || own.iter().any(|&column| table.sample(column).iter().any(|cell| cell.contains('.')));
    found.has_decimal_commas =
        numbers.mark == DecimalMark::Comma || (table.delimiter() == Some(';') && !has_points());
    Ok(found)
}

fn quantity(cell: Cell<'_>, numbers: Numbers) -> Result<i64, Fault> {
    if UNLIMITED.iter().any(|word| cell.text().eq_ignore_ascii_case(word)) {
        return Ok(i64::MAX);
    }
    match Amount::read("quantity", cell, numbers, false)?.in_units(0) {
        (count, is_whole) if is_whole || count == u64::MAX => Ok(count.try_into().unwrap_or(i64::MAX)),
        _ => Err(Fault(
            ErrorKind::Weight,
            format!("the quantity {} is not a whole number", shown(&*cell.text())),
        )),
    }
}

/// Refuses the other columns that could change the answer.
fn refuse_doubts(table: &Table, columns: &Columns, are_numbers: bool, options: &ItemOptions) -> Result<()> {
    let others = columns.other_numbers(table);
    let has_quantity_name = |column| QUANTITY.split(' ').any(|name| name == plain(&table.name(column)));
    let is_quantity =
        |&column: &usize| has_quantity_name(column) && table.sample(column).iter().any(|count| count != "1");
    let quantities: Vec<usize> = others.iter().copied().filter(is_quantity).collect();
    Columns::refuse(table, &quantities, "quantities", |_| {
        if are_numbers {
            "each row is one number, so repeat a number's row"
        } else {
            "say which they are with --quantity"
        }
        .to_owned()
    })?;
    let others: Vec<usize> = others.into_iter().filter(|&column| !has_quantity_name(column)).collect();
    if are_numbers && !columns.is_sure[1] {
        Columns::refuse(table, &others, "the numbers", |column| format!("say --column {column}"))?;
    } else if !are_numbers && options.weight_column.is_none() {
        let weight = table.argument(columns.required(2));
        Columns::refuse(table, &others, "a further limit", |_| {
            format!(
                "a knapsack has one, so say which with --weight, as in --weight {weight}; name quantities with --quantity"
            )
        })?;
    }
    let starts_with_count = || table.rows() > 3 && table.sample(0)[0] == (table.rows() - 1).to_string();
    if !are_numbers
        && table.width == 2
        && table.delimiter() == Some(' ')
        && options.header.is_none()
        && !table.has_header
        && starts_with_count()
    {
        let cause = "the first row could be the number of items and the capacity; say --format pisinger, or --header no";
        return Err(table.fault_at(0, Fault::ambiguous(cause)));
    }
    // With no header, `Rent 12,50` could be cut at its comma, and `60,10,5` need not start with a name.
    let Some(names) = columns.of[0]
        .filter(|_| columns.is_by_position[0] && options.delimiter.is_none())
        .map(|column| table.sample(column))
    else {
        return Ok(());
    };
    let ends_in_a_number = |name: &String| name.rsplit_once(' ').is_some_and(|(_, last)| is_numeric(last));
    let is_cut = table.delimiter() == Some(',')
        && are_numbers
        && table.sample(columns.required(1)).iter().all(|cents| cents.len() <= 2);
    if is_cut && names.iter().all(ends_in_a_number) {
        let cause = format!(
            "the comma after {} may be within an amount; add a header, or say --delimiter ,",
            shown(&names[0])
        );
        return Err(table.fault_at(0, Fault::ambiguous(cause)));
    }
    let ids: Option<Vec<i64>> = names.iter().map(|name| numeral(name)).collect();
    if names.iter().all(|name| is_numeric(name))
        && !ids.is_some_and(|ids| {
            ids.len() > 2 && ids.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        })
    {
        let flags =
            if are_numbers { "--column" } else { "--profit, --weight and, for quantities, --quantity" };
        let cause = format!(
            "the rows have {} cells of numbers and no header; add one, or choose by position with {flags}",
            table.width
        );
        return Err(table.fault(Fault::ambiguous(cause)));
    }
    Ok(())
}
