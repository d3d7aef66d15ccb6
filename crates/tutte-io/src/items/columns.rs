//! Which columns of a table hold the amounts and the names.

use super::ItemOptions;
use crate::error::{Fault, shown};
use crate::number::looks_numeric;
use crate::table::{Cell, names};

/// The names of a column. The first wins over the others, of which there must be only one.
const PROFIT: &[&str] = &["profit", "value", "benefit", "utility", "gain"];
const WEIGHT: &[&str] = &["weight", "cost", "size", "volume"];
const NUMBER: &[&str] = &["amount", "value", "number", "total", "sum", "weight"];

/// Here the first that a header has wins.
const NAME: &[&str] = &["name", "item", "label", "invoice", "id"];

pub(super) struct Columns {
    /// Of the profit and the weight, which for numbers are one.
    pub amounts: [usize; 2],
    pub name: Option<usize>,
    pub width: usize,
    /// The name of a column of numbers that was taken for want of a better one.
    pub guess: Option<String>,
}

/// The columns of a row that is just its amounts, perhaps after a name.
pub(super) fn by_position(cells: &[Cell<'_>], are_numbers: bool) -> Option<Columns> {
    let first = usize::from(!looks_numeric(cells.first()?));
    let is_plain = cells.len() == first + 2 - usize::from(are_numbers)
        && cells[first..].iter().all(|cell| looks_numeric(cell));
    // In `Rent;12,50` the semicolon parts the cells.
    let hides_cells = first == 1 && cells[0].iter().any(|byte| b";\t|".contains(byte));
    (is_plain && !hides_cells).then(|| Columns {
        amounts: [first, cells.len() - 1],
        name: first.checked_sub(1),
        width: cells.len(),
        guess: None,
    })
}

/// The columns, if the row is a header.
pub(super) fn by_name(
    cells: &[Cell<'_>],
    options: &ItemOptions,
    are_numbers: bool,
) -> Option<Result<Columns, Fault>> {
    let find = |asked: &Option<String>, known: &[&str], role: &str, flag: &str| {
        let columns: Vec<_> = match asked {
            Some(asked) => {
                (0..cells.len()).filter(|&column| names::is_called(&cells[column], asked)).collect()
            }
            None => Some(names::named(cells, &known[..1]))
                .filter(|best| !best.is_empty())
                .unwrap_or_else(|| names::named(cells, known)),
        };
        names::only(cells, &columns, role, &format!("choose with {flag}")).transpose()
    };
    let [profit, weight] = match are_numbers {
        true => [(); 2].map(|()| find(&options.weight_column, NUMBER, "number", "--column")),
        false => [
            find(&options.profit_column, PROFIT, "profit", "--profit"),
            find(&options.weight_column, WEIGHT, "weight", "--weight"),
        ],
    };
    let (profit, weight) = (profit?, weight?);
    let is_sure = options.weight_column.is_some() || !names::named(cells, &NUMBER[..1]).is_empty();
    // A ledger's `Total 1280` is no header.
    if are_numbers && !is_sure && cells.iter().any(|cell| looks_numeric(cell)) {
        return None;
    }
    Some(profit.and_then(|profit| {
        let amounts = [profit, weight?];
        let name = NAME
            .iter()
            .flat_map(|name| names::named(cells, &[name]))
            .find(|column| !amounts.contains(column));
        let has_others = cells.len() > 1 + usize::from(name.is_some());
        let guess = (are_numbers && has_others && !is_sure).then(|| shown(&cells[profit]));
        Ok(Columns { amounts, name, width: cells.len(), guess })
    }))
}
