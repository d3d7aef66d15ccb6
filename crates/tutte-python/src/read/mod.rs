//! The readers of `tutte-io`, and data frames. Each gives a dict of host arrays, with the reader's `notes`.

pub mod frame;
pub mod graph;
pub mod problems;

use std::str::FromStr;

use pyo3::prelude::*;
use tutte_io::{Compare, DecimalMark, TableOptions};

use crate::error::{Failure, Result};
use crate::names::choose_any;

/// `tutte.TableOptions`, with every key.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TableKeywords {
    format: Option<String>,
    header: Option<bool>,
    delimiter: Option<char>,
    literal_quotes: Option<bool>,
    sheet: Option<String>,
    ignore_column: Vec<String>,
    totals: Option<bool>,
    encoding: Option<String>,
    null: Option<String>,
    decimal: Option<String>,
    compare: Option<String>,
    column: Vec<(String, String)>,
}

impl TableKeywords {
    /// The options, and the format if it is one of the reader's own.
    fn parse<F: FromStr<Err = tutte_io::Error>>(self) -> Result<(TableOptions, Option<F>)> {
        let unknown = |error: tutte_io::Error| Failure::value(error.to_string());
        let mut options = TableOptions::default();
        options.format = self.format.as_deref().and_then(|name| name.parse().ok());
        let own = self.format.filter(|_| options.format.is_none()).map(|name| name.parse()).transpose();
        options.encoding = self.encoding.map(|label| label.parse()).transpose().map_err(unknown)?;
        options.decimal_mark =
            choose_any("decimal", self.decimal.as_deref(), &[DecimalMark::Point, DecimalMark::Comma])?;
        options.compare = choose_any("compare", self.compare.as_deref(), &[Compare::Text, Compare::Value])?;
        if self
            .delimiter
            .is_some_and(|mark| mark == '"' || !(mark.is_ascii_punctuation() || " \t".contains(mark)))
        {
            return Err(Failure::value("delimiter must be one punctuation mark, a tab or a space"));
        }
        (options.header, options.delimiter, options.literal_quotes) =
            (self.header, self.delimiter, self.literal_quotes == Some(true));
        (options.sheet, options.totals, options.null) = (self.sheet, self.totals, self.null);
        (options.ignored_columns, options.columns) = (self.ignore_column, self.column);
        Ok((options, own.map_err(unknown)?))
    }

    /// The options of a file that can only be a table.
    fn of_table(self) -> Result<TableOptions> {
        Ok(self.parse::<tutte_io::TableFormat>()?.0)
    }
}
