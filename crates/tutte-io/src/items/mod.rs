//! The items of a knapsack, and the numbers of a subset sum.

mod amount;
mod benchmarks;
mod table;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

pub use self::amount::{Amount, Scaled};
use crate::error::{Error, Fault, Result, shown};
use crate::format::Formats;
use crate::number::readings;
use crate::options::deref_to_table;
use crate::source::Input;
use crate::text::Text;
use crate::{DecimalMark, TableOptions};

/// The most items or numbers that a file may have.
pub const MAX_ITEMS: usize = 100_000_000;

/// A format of files of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ItemFormat {
    /// A table with columns of profits and weights, in any [`TableFormat`](crate::TableFormat).
    Table,
    /// `n capacity`, then `profit weight` for each item, and perhaps a line of zeros and ones.
    Pisinger,
    /// `n`, then `id profit weight` for each item, and then the capacity.
    Jooken,
    /// A number on each line, or a table with a column of them. Each is its item's profit and weight, and none is
    /// ever rounded.
    Numbers,
}

const FORMATS: Formats<ItemFormat> = Formats(&[
    (ItemFormat::Pisinger, "pisinger", &[]),
    (ItemFormat::Jooken, "jooken", &[]),
    (ItemFormat::Numbers, "numbers", &[]),
]);

impl FromStr for ItemFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.named(name)
    }
}

/// Options for reading items. It dereferences to the [`TableOptions`] of a table.
///
/// A column is given by its name, or by its position from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ItemOptions {
    /// A table's column of profits.
    pub profit_column: Option<String>,
    /// Its column of weights, or of the numbers.
    pub weight_column: Option<String>,
    /// Its column of quantities.
    pub quantity_column: Option<String>,
    /// Its column of names.
    pub name_column: Option<String>,
    /// How to read a table.
    pub table: TableOptions,
}

deref_to_table!(ItemOptions);

/// Items as a file gave them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ItemData {
    /// Each item's profit.
    pub profits: Scaled,
    /// Each item's weight. None is negative, unless the items are [numbers](ItemFormat::Numbers).
    pub weights: Scaled,
    /// The copies that there are of each item, if a table has a column of them. `i64::MAX` sets no limit.
    pub quantities: Option<Vec<i64>>,
    /// The capacity, in a format that has one.
    pub capacity: Option<Amount>,
    /// Each item's name, if a table has a column of them.
    pub names: Option<Vec<String>>,
    /// Each item's line from 1, or its row in a binary table.
    pub lines: Vec<u64>,
    /// What the user should hear about the reading. None of it can change an answer.
    pub notes: Vec<String>,
    name: String,
    are_numbers: bool,
    stated_mark: Option<DecimalMark>,
    has_decimal_commas: bool,
}

impl ItemData {
    /// Reads a capacity or a target that was typed for this file, and so may have its decimal commas. Errors
    /// call it `name`. Only a target for [numbers](ItemFormat::Numbers) may be negative.
    pub fn amount(&self, text: &str, name: &str) -> Result<Amount> {
        let parse = |mark| Amount::parse_with_sign(text, mark, name, self.are_numbers);
        match readings(text.trim()) {
            _ if self.stated_mark.is_some() || !self.has_decimal_commas => parse(self.stated_mark),
            [Some(point), Some(comma)] if point != comma => {
                let cause = format!(
                    "{} may have decimals or group thousands; say --decimal point or --decimal comma",
                    shown(text)
                );
                Err(Fault::ambiguous(cause).at(name, None))
            }
            [point, _] => parse(Some(if point.is_some() { DecimalMark::Point } else { DecimalMark::Comma })),
        }
    }

    /// Lowers each quantity to the copies that fit `capacity`, and scales profits and weights again, so that the sums of those
    /// copies fit 63 bits. Without quantities it does nothing.
    pub fn fit_quantities(&mut self, capacity: Amount) -> Result<()> {
        let Some(quantities) = &mut self.quantities else { return Ok(()) };
        for (item, quantity) in quantities.iter_mut().enumerate() {
            let fitting =
                capacity.times(self.weights.written(item)).and_then(|times| i64::try_from(times).ok());
            *quantity = if self.profits.units[item] > 0 {
                fitting.map_or(*quantity, |fitting| fitting.min(*quantity))
            } else {
                0
            };
        }
        for (what, column) in [("profit", &mut self.profits), ("weight", &mut self.weights)] {
            let amounts = (0..quantities.len()).map(|item| column.written(item)).collect();
            *column = Scaled::new(what, amounts, Some(&|item| quantities[item].max(0) as u64))
                .map_err(|(item, fault)| fault.at(&self.name, self.lines[item]))?;
        }
        Ok(())
    }
}

/// Reads a file of items. Without a `format` it is a table, and standard input, `-`, is one of text.
pub fn read_items(path: &Path, format: Option<ItemFormat>, options: &ItemOptions) -> Result<ItemData> {
    let input = Input::open(path)?;
    let format = FORMATS.choose(format, ItemFormat::Table, &input, options)?;
    read(input, format, options)
}

/// Reads items from the bytes of a file. Errors call it `name`, whose extension says a table's format unless the
/// options do.
pub fn parse_items(
    input: impl Read,
    name: &str,
    format: ItemFormat,
    options: &ItemOptions,
) -> Result<ItemData> {
    read(Input::new(input, name), format, options)
}

fn read(input: Input<'_>, format: ItemFormat, options: &ItemOptions) -> Result<ItemData> {
    let (name, are_numbers) = (input.name.clone(), format == ItemFormat::Numbers);
    let Found { amounts: [profits, weights], quantities, capacity, names, lines, notes, has_decimal_commas } =
        match format {
            ItemFormat::Table | ItemFormat::Numbers => table::read(input, are_numbers, options)?,
            _ if options.profit_column.is_some()
                || options.weight_column.is_some()
                || options.quantity_column.is_some()
                || options.name_column.is_some() =>
            {
                return Err(Fault::format("this format has no columns to choose from").at(&name, None));
            }
            _ => benchmarks::read(&mut Text::new(input, options), format == ItemFormat::Jooken, options)?,
        };
    let scaled = |what, amounts| {
        Scaled::new(what, amounts, (!are_numbers).then_some(&|_| 1))
            .map_err(|(item, fault)| fault.at(&name, lines[item]))
    };
    let weights = scaled(if are_numbers { "number" } else { "weight" }, weights)?;
    let profits = if are_numbers { weights.clone() } else { scaled("profit", profits)? };
    Ok(ItemData {
        profits,
        weights,
        quantities,
        capacity,
        names,
        lines,
        notes,
        name,
        are_numbers,
        stated_mark: options.decimal_mark,
        has_decimal_commas,
    })
}

/// Items before they are scaled.
#[derive(Default)]
struct Found {
    /// The profits and the weights. Numbers are only the latter.
    amounts: [Vec<Amount>; 2],
    quantities: Option<Vec<i64>>,
    capacity: Option<Amount>,
    names: Option<Vec<String>>,
    lines: Vec<u64>,
    notes: Vec<String>,
    has_decimal_commas: bool,
}
