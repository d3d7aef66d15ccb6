//! Tables of any columns, read whole and kept as they were, for joins.

mod delimited;
mod joined;
mod keys;
mod layout;
mod lookalikes;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use arrow_array::RecordBatch;
use arrow_select::concat::concat_batches;

pub use self::joined::{JoinedColumns, JoinedWriter};
pub use self::keys::{KeyWords, TableKeys, key_words};
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::format::{Formats, extension};
use crate::table::names;
use crate::text::Text;
use crate::{MAX_TABLE_BYTES, columnar};

/// The most rows that a table may have.
pub const MAX_TABLE_ROWS: usize = 2_000_000_000;

/// A format of tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Text, with commas, semicolons, tabs or bars between the cells.
    Csv,
    /// Apache Parquet.
    Parquet,
}

const FORMATS: Formats<TableFormat> = Formats(&[
    (TableFormat::Csv, "csv", &["csv", "tsv", "txt", "-"]),
    (TableFormat::Parquet, "parquet", &["parquet"]),
]);

impl FromStr for TableFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.named(name)
    }
}

/// How to read a CSV table. Parquet needs none of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// Whether the first row is data. The columns are then called `1`, `2` and so on.
    pub no_header: bool,
    /// The text of a null cell. By default it is empty.
    pub null: String,
    /// What separates cells. By default the first rows decide.
    pub delimiter: Option<char>,
    /// Whether quotes are plain characters, as in many files with tabs.
    pub literal_quotes: bool,
    /// Whether a row of empty cells, or a blank line within a table of one column, is a row. By default it is skipped.
    pub keep_empty_rows: bool,
    /// Names that the header is known to have, by which it is found below a title.
    pub expected: Vec<String>,
}

/// A table in memory.
#[derive(Clone, Debug)]
pub struct Table {
    file: String,
    names: Vec<String>,
    has_header: bool,
    cells: RecordBatch,
    /// For a table of text: what stands for a null, and where its rows are.
    text: Option<(String, delimited::Lines)>,
    notes: Vec<String>,
}

impl Table {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.cells.num_rows()
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What the user should hear about the reading.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The place from 0 of a column, given its name or its position from 1. Case and spaces around a name count
    /// only between columns that are otherwise alike.
    pub fn column(&self, name: &str) -> Result<usize> {
        names::chosen(&self.names, self.has_header, name).map_err(|fault| fault.at(&self.file, None))
    }

    fn require_column(&self, place: usize) -> Result<()> {
        let cause = || format!("there is no column at {place}, from 0; there are {}", self.names.len());
        if place < self.names.len() {
            Ok(())
        } else {
            Err(Fault(ErrorKind::OutOfRange, cause()).at(&self.file, None))
        }
    }
}

/// Reads a table. `format` is for a file whose extension is none of `.csv`, `.tsv` and `.parquet`; without it,
/// a `.txt` file and standard input, `-`, are CSV. `.gz` is unpacked.
pub fn read_table(path: &Path, format: Option<TableFormat>, options: &TableOptions) -> Result<Table> {
    // Two tables share one `--format`, so a telling extension wins over it.
    let is_telling = ["csv", "tsv", "parquet"].contains(&extension(&path.to_string_lossy()).as_str());
    let (input, name, format) = FORMATS.open(path, format.filter(|_| !is_telling))?;
    parse_table(input, &name, format, options)
}

/// Reads a table from the bytes of a file. Errors call it `name`.
pub fn parse_table(
    input: impl Read,
    name: &str,
    format: TableFormat,
    options: &TableOptions,
) -> Result<Table> {
    match format {
        TableFormat::Csv => delimited::read(&mut Text::new(input, name), options),
        TableFormat::Parquet => read_parquet(input, name).map_err(|fault| fault.at(name, None)),
    }
}

fn read_parquet(input: impl Read, name: &str) -> Result<Table, Fault> {
    let (file, mut batches) = (columnar::File::new(input, MAX_TABLE_ROWS)?, Vec::new());
    let names: Vec<String> = file.schema().fields().iter().map(|field| field.name().clone()).collect();
    let mut bytes = 0;
    file.each_batch(0..names.len(), |batch| {
        bytes += batch.get_array_memory_size();
        batches.push(batch);
        // Arrow aborts when memory runs out, so ask first for what putting the batches together will take.
        let has_room = bytes as u64 <= MAX_TABLE_BYTES && Vec::<u8>::new().try_reserve_exact(bytes).is_ok();
        let cause = || {
            format!(
                "it unpacks to over {} MiB, which is past the memory or the limit of {} GiB",
                bytes >> 20,
                MAX_TABLE_BYTES >> 30
            )
        };
        if has_room { Ok(()) } else { Err(Fault(ErrorKind::Limit, cause())) }
    })?;
    let cells = concat_batches(file.schema(), &batches)
        .map_err(|error| Fault(ErrorKind::Limit, error.to_string()))?;
    Ok(Table { file: name.to_owned(), names, has_header: true, cells, text: None, notes: Vec::new() })
}
