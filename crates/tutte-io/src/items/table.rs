//! A table with an item or a number on each line.

use super::{Found, ItemOptions};
use crate::DecimalMark;
use crate::edges::{listing, names};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::cell_text;
use crate::number::looks_numeric;
use crate::places::{WHOLE_SENSE, open_table};
use crate::table::{Cell, Delimiter, Rows, each_row_of};
use crate::text::Text;

/// The names of a column. The first wins over the others, of which there must be only one.
const PROFIT: &[&str] = &["profit", "value", "benefit", "utility", "gain"];
const WEIGHT: &[&str] = &["weight", "cost", "size", "volume"];
const NUMBER: &[&str] = &["amount", "value", "number", "total", "sum", "weight"];

/// Here the first that a header has wins.
const NAME: &[&str] = &["name", "item", "label", "invoice", "id"];

#[derive(Clone, Copy)]
struct Columns {
    /// Of the profit and the weight, which for numbers are one.
    amounts: [usize; 2],
    name: Option<usize>,
    width: usize,
}

pub(super) fn read(text: &mut Text<'_>, options: &ItemOptions, found: &mut Found) -> Result<()> {
    let are_numbers = found.are_numbers;
    let sense = |cells: &[Cell<'_>]| match by_position(cells, are_numbers) {
        Some(_) => WHOLE_SENSE,
        None => cells.iter().filter(|cell| looks_numeric(cell)).count().min(2),
    };
    let (delimiter, header) = open_table(text, sense, |cells| by_name(cells, options, are_numbers))?;
    let header = header.transpose().map_err(|fault| fault.at(&text.name, text.lines))?;
    if let (None, Some(column)) = (header, options.profit_column.as_ref().or(options.weight_column.as_ref()))
    {
        let rest = if are_numbers { "" } else { " beside the other of profit and weight" };
        return Err(text.file_error(
            ErrorKind::Malformed,
            format!("no header names {}{rest}", shown(column.as_bytes())),
        ));
    }
    if delimiter == Delimiter::Byte(b';') {
        found.usual_mark = DecimalMark::Comma;
    }
    let (mut columns, mut has_comma) = (header, false);
    each_row_of(
        text,
        |block| Rows::new(block, delimiter),
        |cells, line| {
            columns = columns.or_else(|| by_position(cells, are_numbers));
            let Some(Columns { amounts, name, width }) = columns else {
                return title(cells, found);
            };
            if cells.len() > width {
                return Err(Fault::malformed(format!(
                    "the row has more than {width} cells: {}",
                    listing(cells)
                )));
            }
            let cell = |column: usize| cells.get(column).map_or(&b""[..], |cell| cell);
            has_comma |= width == 1 && cell(0).contains(&b',');
            if let Some(name) = name {
                let name = cell_text(cell(name))?;
                if ["total", "sum"].contains(&names::plain(name.as_bytes()).as_str()) {
                    found.notes.push(format!("line {line}, {}, was read as an item", shown(name.as_bytes())));
                }
                found.names.get_or_insert_default().push(name.to_owned());
            }
            found.push(amounts.map(cell), line)
        },
    )?;
    if header.is_none() && !are_numbers && !found.lines.is_empty() {
        found.notes.push("there is no header, so each profit is taken to come before its weight".to_owned());
    } else if header.is_none() && has_comma && options.decimal_mark.is_none() {
        found
            .notes
            .push("commas were read as decimal marks; if they separate columns, add a header".to_owned());
    }
    Ok(())
}

/// Passes over one cell of words above the first item. Any other row there is a fault.
fn title(cells: &[Cell<'_>], found: &mut Found) -> Result<(), Fault> {
    let starts_with_a_letter = |cell: &[u8]| String::from_utf8_lossy(cell).starts_with(char::is_alphabetic);
    match (cells, found.are_numbers) {
        ([title], _) if found.notes.is_empty() && starts_with_a_letter(title) => {
            found.notes.push(format!("{} was skipped as a title", shown(title)));
            Ok(())
        }
        (_, true) => Err(Fault::malformed(format!(
            "a line must be one number, unless a header names `amount` or --column names another; this is {}",
            listing(cells)
        ))),
        (_, false) => Err(Fault::malformed(format!(
            "a header must name `profit` and `weight`, unless --profit and --weight name others; this is {}",
            listing(cells)
        ))),
    }
}

/// The columns of a row that is just its amounts, perhaps after a name.
fn by_position(cells: &[Cell<'_>], are_numbers: bool) -> Option<Columns> {
    let first = usize::from(!looks_numeric(cells.first()?));
    let is_plain = cells.len() == first + 2 - usize::from(are_numbers)
        && cells[first..].iter().all(|cell| looks_numeric(cell));
    is_plain.then(|| Columns {
        amounts: [first, cells.len() - 1],
        name: first.checked_sub(1),
        width: cells.len(),
    })
}

/// The columns, if the row is a header.
fn by_name(cells: &[Cell<'_>], options: &ItemOptions, are_numbers: bool) -> Option<Result<Columns, Fault>> {
    let find = |asked: &Option<String>, known: &[&str], flag: &str| {
        let is_asked = |asked: &String, cell: &[u8]| {
            String::from_utf8_lossy(cell).to_lowercase() == asked.trim().to_lowercase()
        };
        let columns = match asked {
            Some(asked) => (0..cells.len()).filter(|&column| is_asked(asked, &cells[column])).collect(),
            None => Some(names::named(cells, &known[..1]))
                .filter(|best| !best.is_empty())
                .unwrap_or_else(|| names::named(cells, known)),
        };
        match columns[..] {
            [] => None,
            [column] => Some(Ok(column)),
            [a, b, ..] => {
                let [a, b] = [a, b].map(|column| shown(&cells[column]));
                Some(Err(Fault(
                    ErrorKind::Ambiguous,
                    format!("both {a} and {b} could be meant; choose with {flag}"),
                )))
            }
        }
    };
    let [profit, weight] = match are_numbers {
        true => [(); 2].map(|()| find(&options.weight_column, NUMBER, "--column")),
        false => [
            find(&options.profit_column, PROFIT, "--profit"),
            find(&options.weight_column, WEIGHT, "--weight"),
        ],
    };
    let (profit, weight) = (profit?, weight?);
    Some(profit.and_then(|profit| {
        let amounts = [profit, weight?];
        let name = NAME
            .iter()
            .flat_map(|name| names::named(cells, &[name]))
            .find(|column| !amounts.contains(column));
        Ok(Columns { amounts, name, width: cells.len() })
    }))
}
