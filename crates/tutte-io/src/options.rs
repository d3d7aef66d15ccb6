//! How to read a table, where the file does not say.

use std::str::FromStr;

use crate::TableFormat;
use crate::error::{Error, Fault, Result};

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How ids and keys compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compare {
    /// As they are spelled, so `7`, `07` and `7.0` are three.
    Text,
    /// Each that is a number, a date or a time by its value, so those are one. So are `1,50` and `1.5`, and `9:30` and `09:30`.
    Value,
}

/// A text encoding, parsed from a label such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let cause = "there is no such encoding; some are windows-1252, latin2, shift_jis, gbk and utf-16le";
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding.map(Self).ok_or_else(|| Fault::format(cause).at(label, None))
    }
}

/// Options for reading any table. Each reader's own options dereference to these.
///
/// A column is given by its name, or by its position from 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TableOptions {
    /// The table's format. By default the extension decides.
    pub format: Option<TableFormat>,
    /// The encoding of text that has no byte-order mark. By default it is UTF-8.
    pub encoding: Option<Encoding>,
    /// The sheet of a workbook that has several, by name or by position from 1.
    pub sheet: Option<String>,
    /// What separates cells; a space stands for any run of spaces and tabs. By default the first rows decide.
    pub delimiter: Option<char>,
    /// Whether quotes are plain characters, as in many files with tabs.
    pub literal_quotes: bool,
    /// Whether there is a header row. By default the first rows decide.
    pub header: Option<bool>,
    /// The text of a missing value, beside an empty cell. Once it is stated, `NA` and its like are names.
    pub null: Option<String>,
    /// The decimal mark; the other mark then groups thousands. By default the values decide.
    pub decimal_mark: Option<DecimalMark>,
    /// How ids and keys compare. By default a column of numbers, truth values or instants does so by value.
    pub compare: Option<Compare>,
    /// Whether the last row holds totals, and so is left out. By default one that seems to is refused.
    pub totals: Option<bool>,
    /// Columns to leave out.
    pub ignored_columns: Vec<String>,
    /// Roles, such as `vertex` or `weight`, each with its column.
    pub columns: Vec<(String, String)>,
    /// In a table to join: names that the header is known to have, by which it is found below a title.
    pub keys: Vec<String>,
    /// In a table to join: whether a row of empty cells, or a blank line within a table of one column, is a row.
    pub keep_empty_rows: Option<bool>,
    /// What this file's flags start with where an error names one, as `pairs-` gives `--pairs-header`.
    pub flag_prefix: &'static str,
}

impl TableOptions {
    /// The flag with this name for this file.
    pub(crate) fn flag(&self, name: &str) -> String {
        format!("--{}{name}", self.flag_prefix)
    }
}

/// Lets a reader's options set the fields of their `table` as their own.
macro_rules! deref_to_table {
    ($options:ty) => {
        impl std::ops::Deref for $options {
            type Target = $crate::TableOptions;

            fn deref(&self) -> &Self::Target {
                &self.table
            }
        }

        impl std::ops::DerefMut for $options {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.table
            }
        }
    };
}
pub(crate) use deref_to_table;
