//! The items of a knapsack, and the numbers of a subset sum.

mod amount;
mod benchmarks;
mod columns;
mod table;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

pub use self::amount::{Amount, Scaled};
use crate::DecimalMark;
use crate::error::{Error, ErrorKind, Fault, Result, shown, try_push};
use crate::format::Formats;
use crate::number::{Decimals, is_grouped};
use crate::text::Text;

/// The most items or numbers that a file may have.
pub const MAX_ITEMS: usize = 100_000_000;

/// A format of files of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ItemFormat {
    /// A table with columns of profits and weights.
    Csv,
    /// `n capacity`, then `profit weight` for each item, and perhaps a line of zeros and ones.
    Pisinger,
    /// `n`, then `id profit weight` for each item, and then the capacity.
    Jooken,
    /// A number on each line, or a table with a column of them. Each is its item's profit and weight.
    Numbers,
}

const FORMATS: Formats<ItemFormat> = Formats(&[
    (ItemFormat::Csv, "csv", &["csv", "tsv", "txt", "-"]),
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

/// Options for reading items.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ItemOptions {
    /// The name of a table's column of profits, if that is not a usual one.
    pub profit_column: Option<String>,
    /// The same for the weights, or for the numbers.
    pub weight_column: Option<String>,
    /// The decimal mark; the other mark then groups thousands. By default the values decide.
    pub decimal_mark: Option<DecimalMark>,
}

/// Items as a file gave them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ItemData {
    /// Each item's profit.
    pub profits: Scaled,
    /// Each item's weight. None is negative.
    pub weights: Scaled,
    /// The capacity, in a format that has one.
    pub capacity: Option<Amount>,
    /// Each item's name, if a table has a column of them.
    pub names: Option<Vec<String>>,
    /// Each item's line, from 1.
    pub lines: Vec<u64>,
    /// What the user should hear about the reading.
    pub notes: Vec<String>,
    stated_mark: Option<DecimalMark>,
    has_decimal_commas: bool,
}

impl ItemData {
    /// Reads a capacity or a target that was typed for this file, and so may have its decimal commas. Errors
    /// call it `name`.
    pub fn amount(&self, text: &str, name: &str) -> Result<Amount> {
        if self.stated_mark.is_some() || !self.has_decimal_commas {
            return Amount::parse(text, self.stated_mark, name);
        }
        let word = text.as_bytes();
        if text
            .split_once(['.', ','])
            .is_some_and(|(first, rest)| is_grouped(first.as_bytes(), [rest.as_bytes()]))
        {
            let cause = format!(
                "{} may have decimals or group thousands; say --decimal point or --decimal comma",
                shown(word)
            );
            return Err(Fault(ErrorKind::Ambiguous, cause).at(name, None));
        }
        Amount::parse(text, text.contains(',').then_some(DecimalMark::Comma), name)
    }
}

/// Reads a file of items. Without a `format`, it must be a `.csv`, `.tsv` or `.txt` file or standard input, `-`.
pub fn read_items(path: &Path, format: Option<ItemFormat>, options: &ItemOptions) -> Result<ItemData> {
    let (input, name, format) = FORMATS.open(path, format)?;
    parse_items(input, &name, format, options)
}

/// Reads items from text. Errors call it `name`.
pub fn parse_items(
    input: impl Read,
    name: &str,
    format: ItemFormat,
    options: &ItemOptions,
) -> Result<ItemData> {
    read(Text::new(input, name), format, options)
}

fn read(mut text: Text<'_>, format: ItemFormat, options: &ItemOptions) -> Result<ItemData> {
    let mut found = Found {
        are_numbers: format == ItemFormat::Numbers,
        marks: Decimals::new(options.decimal_mark),
        usual_mark: DecimalMark::Point,
        amounts: Default::default(),
        capacity: None,
        names: None,
        lines: Vec::new(),
        notes: Vec::new(),
    };
    match format {
        ItemFormat::Csv | ItemFormat::Numbers => table::read(&mut text, options, &mut found)?,
        _ if options.profit_column.is_some() || options.weight_column.is_some() => {
            return Err(text.file_error(ErrorKind::Format, "this format has no columns to choose from"));
        }
        _ => benchmarks::read(&mut text, format == ItemFormat::Jooken, &mut found)?,
    }
    found.notes.append(&mut text.notes);
    found.finish(options.decimal_mark, &text.name)
}

/// The items so far.
struct Found {
    are_numbers: bool,
    marks: Decimals,
    usual_mark: DecimalMark,
    /// The profits and the weights. Numbers are only the latter.
    amounts: [Vec<Amount>; 2],
    capacity: Option<Amount>,
    names: Option<Vec<String>>,
    lines: Vec<u64>,
    notes: Vec<String>,
}

impl Found {
    fn weight_name(&self) -> &'static str {
        if self.are_numbers { "number" } else { "weight" }
    }

    fn push(&mut self, [profit, weight]: [&[u8]; 2], line: u64) -> Result<(), Fault> {
        if self.lines.len() == MAX_ITEMS {
            return Err(Fault(
                ErrorKind::Limit,
                format!("there are more than the limit of {MAX_ITEMS} items"),
            ));
        }
        if !self.are_numbers {
            let profit = Amount::read("profit", profit, line, &mut self.marks, true)?;
            try_push(&mut self.amounts[0], profit)?;
        }
        let weight = Amount::read(self.weight_name(), weight, line, &mut self.marks, false)?;
        try_push(&mut self.amounts[1], weight)?;
        try_push(&mut self.lines, line)
    }

    fn finish(self, stated_mark: Option<DecimalMark>, file: &str) -> Result<ItemData> {
        let what = self.weight_name();
        let Self {
            are_numbers,
            marks,
            usual_mark,
            amounts: [profits, weights],
            capacity,
            names,
            lines,
            mut notes,
        } = self;
        if lines.is_empty() {
            notes.push("there are no items".to_owned());
        }
        let has_decimal_commas = marks.mark().unwrap_or(usual_mark) == DecimalMark::Comma;
        marks.verdict(usual_mark, file)?;
        let scaled =
            |what, amounts| Scaled::new(what, amounts, &lines).map_err(|(line, fault)| fault.at(file, line));
        let weights = scaled(what, &weights)?;
        let profits = if are_numbers { weights.clone() } else { scaled("profit", &profits)? };
        Ok(ItemData { profits, weights, capacity, names, lines, notes, stated_mark, has_decimal_commas })
    }
}
