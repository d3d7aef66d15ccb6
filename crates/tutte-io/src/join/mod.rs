//! Tables to join: read whole, with every cell as it was.

mod joined;
mod keys;
mod notations;
mod numbering;
mod reading;
mod typed;

use std::io::Read;
use std::path::Path;

use arrow_array::{ArrayRef, UInt64Array, new_empty_array};
use arrow_schema::{DataType, Field};
use rayon::prelude::*;

pub use self::joined::{JoinedColumns, JoinedWriter};
pub use self::keys::{KeyWords, key_words};
pub(crate) use self::keys::{Keyed, key_words_by};
pub(crate) use self::numbering::Numbering;
use crate::error::{ErrorKind, Fault, Result};
use crate::roles::{Columns, Form, Kind, Role, Roles, totals};
use crate::source::Input;
use crate::table::{Batch, Cells, Origin};
use crate::{Table, TableFormat, TableOptions};

/// The most rows that a table may have.
pub const MAX_TABLE_ROWS: usize = 2_000_000_000;

/// Reads a table. `format` is for a file whose extension does not say; `.txt` and standard input, `-`, say
/// only that it is text unless `format` says otherwise. A packed file is unpacked.
pub fn read_table(path: &Path, format: Option<TableFormat>, options: &TableOptions) -> Result<Table> {
    let input = Input::open(path)?;
    let options = with_format(&input, format, options)?;
    read(input, &options)
}

pub(crate) fn with_format(
    input: &Input<'_>,
    format: Option<TableFormat>,
    options: &TableOptions,
) -> Result<TableOptions> {
    // Two tables may share one `format`, so a telling extension wins over it.
    let is_telling =
        TableFormat::of_extension(&input.extension).is_some() && !["txt", "-"].contains(&&*input.extension);
    let options =
        TableOptions { format: options.format.or(format.filter(|_| !is_telling)), ..options.clone() };
    TableFormat::of_file(input, &options).map(|_| options)
}

/// Reads a table from the bytes of a file. Errors call it `name`.
pub fn parse_table(
    input: impl Read,
    name: &str,
    format: TableFormat,
    options: &TableOptions,
) -> Result<Table> {
    read(Input::new(input, name), &TableOptions { format: Some(format), ..options.clone() })
}

pub(crate) fn roles(options: &TableOptions) -> Roles<'_> {
    let mut roles = Roles { form: Form::Verbatim, ..Roles::new("rows", MAX_TABLE_ROWS, &[], &[], options) };
    roles.roles.extend(options.keys.iter().map(|key| (Role::new("key", Kind::Id, &[]), Some(key.as_str()))));
    roles
}

fn read(input: Input<'_>, options: &TableOptions) -> Result<Table> {
    let roles = roles(options);
    let mut table = Table::read(input, &roles, options)?;
    let columns = name_columns(&mut table);
    totals::settle_last_row(&mut table, &roles, &columns)?;
    let last_line = table.last_line();
    settle_layout(&mut table, last_line);
    Ok(table)
}

/// Names the columns of a table without a header. None has a role.
pub(crate) fn name_columns(table: &mut Table) -> Columns {
    if !table.has_header {
        table.names = (1..=table.width).map(|position| position.to_string()).collect();
    }
    Columns {
        others: (0..table.width).filter(|column| !table.index.contains(column)).collect(),
        ..Columns::default()
    }
}

/// Keeps as the index only what numbers the rows, and an empty line only if it is above the file's last row.
pub(crate) fn settle_layout(table: &mut Table, last_line: Option<u64>) {
    table.index =
        table.index.iter().copied().filter(|&column| table.is_numeric(column) != Some(false)).collect();
    table.empty_line = table.empty_line.filter(|&line| Some(line) < last_line);
}

impl Table {
    /// The columns' names. Without a header they are `1`, `2` and so on.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The place from 0 of a column, given its name or its position from 1. Case and spaces around a name count
    /// only between columns that are otherwise alike.
    pub fn column(&self, name: &str) -> Result<usize> {
        self.column_called(name).map_err(|fault| self.fault(fault))
    }

    /// Refuses a line of empty cells amid the rows, unless [`TableOptions::keep_empty_rows`] says what it is. It
    /// matters only to a join that keeps rows without a partner, or that gives the rows' places.
    pub fn require_clear_rows(&self) -> Result<()> {
        let Some(line) = self.empty_line.filter(|_| self.options.keep_empty_rows.is_none()) else {
            return Ok(());
        };
        let cause = "the line could be blank, or a row of empty cells; say --keep-empty-rows, or --keep-empty-rows=no";
        Err(Fault::ambiguous(cause).at(&self.file, line))
    }

    fn require_column(&self, place: usize) -> Result<()> {
        let cause = || format!("there is no column at {place}, from 0; there are {}", self.width);
        if place < self.width { Ok(()) } else { Err(self.fault(Fault(ErrorKind::OutOfRange, cause()))) }
    }

    /// A column in one array. One from text is text.
    pub(crate) fn whole_column(&self, place: usize) -> Result<(Field, ArrayRef)> {
        let field = match &self.origin {
            Origin::Typed(schema) => schema.field(place).clone().with_nullable(true),
            _ => Field::new(&self.names[place], DataType::LargeUtf8, true),
        };
        let of_batch = |batch: &Batch| {
            let values = match &batch.cells {
                Cells::ByColumn(arrays) => arrays[place].slice(0, batch.rows),
                Cells::ByRow(array, width) => {
                    let places = UInt64Array::from_iter_values(
                        (0..batch.rows).map(|row| (row * width + place) as u64),
                    );
                    arrow_select::take::take(array, &places, None)?
                }
            };
            arrow_cast::cast(&values, field.data_type())
        };
        let whole =
            self.batches.par_iter().map(of_batch).collect::<Result<Vec<_>, _>>().and_then(
                |parts| match &parts[..] {
                    [] => Ok(new_empty_array(field.data_type())),
                    _ => arrow_select::concat::concat(&parts.iter().map(|part| &**part).collect::<Vec<_>>()),
                },
            );
        Ok((field, whole.map_err(|error| self.fault(Fault::limit(error.to_string())))?))
    }
}
