//! The one path from a file to typed columns. Text, Parquet, Arrow IPC, xlsx and npy all become a [`Table`] of
//! Arrow arrays, in batches that are made and read on all cores.

mod builder;
mod cell;
mod delimited;
mod fields;
pub(crate) mod npy;
mod numbers;
mod xlsx;

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, SchemaRef};
use rayon::prelude::*;

pub(crate) use self::builder::{Builder, Lines};
pub(crate) use self::cell::{Cell, Spaces, View, trimmed};
pub(crate) use self::delimited::UNCLOSED_QUOTE;
pub use self::delimited::{MAX_COLUMNS, MAX_ROW_CELLS};
pub(crate) use self::fields::Fields;
pub(crate) use self::numbers::{Numbers, of_decimal};
pub(crate) use self::xlsx::MIXED_MARKS;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::roles::Roles;
use crate::source::Input;
use crate::{TableFormat, TableOptions, columnar};

/// How many of the first rows decide what a table and its columns are.
pub(crate) const SAMPLE_ROWS: usize = 200;
/// The rows in a batch of a binary table.
pub(crate) const BATCH_ROWS: usize = 1 << 16;

/// A table in memory.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) file: String,
    /// The header's cells, or none if there is no header.
    pub(crate) names: Vec<String>,
    pub(crate) has_header: bool,
    pub(crate) width: usize,
    pub(crate) batches: Vec<Batch>,
    pub(crate) origin: Origin,
    /// Whether it is a data frame, whose text is taken exactly as it is.
    pub(crate) is_frame: bool,
    /// Whether it is a workbook's sheet, whose number cells were spelled as text.
    pub(crate) is_sheet: bool,
    /// The columns that only number or name the rows, as a data frame's index does.
    pub(crate) index: Vec<usize>,
    /// The columns that pandas calls its index, whether they have names or not.
    pub(crate) row_labels: Vec<usize>,
    /// The first line that was skipped, as it had only empty cells.
    pub(crate) empty_line: Option<u64>,
    /// The lines of text that were read.
    pub(crate) lines: u64,
    /// The file's rows before the first of these, or none if these are not the file's rows.
    pub(crate) rows_before: Option<usize>,
    pub(crate) options: Arc<TableOptions>,
    pub(crate) notes: Vec<String>,
}

/// What a table was made from.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// Text that people may have typed: its delimiter, which is a space for any run of them, and the comments
    /// above its first row.
    Delimited { delimiter: Option<char>, comments: Vec<String> },
    /// The fields of a format with a specification, as text.
    Fields,
    /// Parquet, Arrow or an array. Each column has one type throughout.
    Typed(SchemaRef),
}

/// Some rows of a table. A column of text is held as whole numbers in a batch where that loses nothing.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    /// The table's rows before it.
    pub start: usize,
    pub rows: usize,
    pub cells: Cells,
    pub lines: Lines,
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    ByColumn(Vec<ArrayRef>),
    /// Row after row, of so many cells. An array for each column of a wide matrix would outweigh its few cells.
    ByRow(ArrayRef, usize),
}

impl Table {
    /// Reads any table. Columns that `roles` cannot need may be left empty.
    pub(crate) fn read(input: Input<'_>, roles: &Roles<'_>, options: &TableOptions) -> Result<Self> {
        let name = input.name.clone();
        let mut table = match TableFormat::of_table(&input, options) {
            TableFormat::Csv => delimited::read(input, roles, options)?,
            TableFormat::Xlsx => xlsx::read(input, roles, options)?,
            format @ (TableFormat::Npy | TableFormat::Npz) => {
                let table = npy::Array::read(input, format, options)
                    .and_then(|array| array.into_table(&name, options));
                table.map_err(|fault| fault.at(&name, None))?
            }
            format => columnar::read(input, format, roles, options).map_err(|fault| fault.at(&name, None))?,
        };
        roles.require_room(table.rows(), table.width).map_err(|fault| table.fault(fault))?;
        table.find_index();
        Ok(table)
    }

    /// A table of these batches, whose `start`s it sets. Without `names` it has no header.
    pub(crate) fn new(
        file: &str,
        names: Option<Vec<String>>,
        width: usize,
        mut batches: Vec<Batch>,
        origin: Origin,
        options: &TableOptions,
    ) -> Self {
        batches.retain(|batch| batch.rows > 0);
        batches.iter_mut().fold(0, |start, batch| {
            batch.start = start;
            start + batch.rows
        });
        Self {
            file: file.to_owned(),
            has_header: names.is_some(),
            names: names.unwrap_or_default(),
            width,
            batches,
            origin,
            is_frame: false,
            is_sheet: false,
            index: Vec::new(),
            row_labels: Vec::new(),
            empty_line: None,
            lines: 0,
            rows_before: Some(0),
            options: Arc::new(options.clone()),
            notes: Vec::new(),
        }
    }

    /// Finds the columns that pandas or R wrote as an index, also after reading one back.
    fn find_index(&mut self) {
        let is_unnamed = |name: &&String| matches!(name.trim(), "" | "...1") || name.starts_with("Unnamed: ");
        let leading = self.names.iter().take_while(is_unnamed).count();
        let hidden =
            (leading..self.names.len()).filter(|&column| self.names[column].starts_with("__index_level_"));
        self.index = (0..leading).filter(|_| leading < self.width).chain(hidden).collect();
        if self.row_labels.is_empty() {
            self.row_labels.clone_from(&self.index);
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.batches.last().map_or(0, |batch| batch.start + batch.rows)
    }

    /// What the user should hear about the reading. None of it can change an answer.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A column's name, or else its position from 1.
    pub(crate) fn name(&self, column: usize) -> Cow<'_, str> {
        let name = self.names.get(column).map(|name| name.trim()).filter(|name| !name.is_empty());
        name.map_or_else(|| (column + 1).to_string().into(), Cow::from)
    }

    /// What separates the cells of a table of text.
    pub(crate) fn delimiter(&self) -> Option<char> {
        if let Origin::Delimited { delimiter, .. } = self.origin { delimiter } else { None }
    }

    pub(crate) fn is_delimited(&self) -> bool {
        matches!(self.origin, Origin::Delimited { .. })
    }

    /// Whether a column is text that is to be taken exactly as it is.
    pub(crate) fn has_exact_text(&self, column: usize) -> bool {
        let is_text = |schema: &SchemaRef| *schema.field(column).data_type() == DataType::LargeUtf8;
        self.is_frame && matches!(&self.origin, Origin::Typed(schema) if is_text(schema))
    }

    fn batch_of(&self, row: usize) -> &Batch {
        &self.batches[self.batches.partition_point(|batch| batch.start <= row) - 1]
    }

    /// A row's line in a table of text.
    pub(crate) fn line(&self, row: usize) -> Option<u64> {
        let batch = self.batch_of(row);
        batch.lines.of(row - batch.start)
    }

    /// Places a fault of the whole table.
    pub(crate) fn fault(&self, fault: Fault) -> Error {
        fault.at(&self.file, None)
    }

    /// Places a fault at a row.
    pub(crate) fn fault_at(&self, row: usize, Fault(kind, cause): Fault) -> Error {
        match (self.line(row), self.rows_before) {
            (None, Some(before)) => self.fault(Fault(kind, format!("in row {}, {cause}", before + row + 1))),
            (line, _) => Fault(kind, cause).at(&self.file, line),
        }
    }

    /// The last row's line in a table of text.
    pub(crate) fn last_line(&self) -> Option<u64> {
        self.line(self.rows().checked_sub(1)?)
    }

    /// Moves the rows from `row` on down by so many lines.
    pub(crate) fn shift_lines(&mut self, row: usize, lines: u64) {
        for batch in self.batches.iter_mut().filter(|batch| row < batch.start + batch.rows) {
            batch.lines.shift_from(row.saturating_sub(batch.start), lines);
        }
    }

    /// Refuses a table without rows, which are `things`.
    pub(crate) fn require_rows(&self, things: &str) -> Result<()> {
        let has = if self.has_header { "a header but " } else { "" };
        match self.rows() {
            0 => Err(self.fault(Fault(ErrorKind::Truncated, format!("the file has {has}no {things}")))),
            _ => Ok(()),
        }
    }

    /// Leaves out the rows from `rows` on.
    pub(crate) fn truncate(&mut self, rows: usize) {
        self.batches.retain(|batch| batch.start < rows);
        if let Some(batch) = self.batches.last_mut() {
            batch.rows = batch.rows.min(rows - batch.start);
        }
    }

    /// Leaves out all but these rows.
    pub(crate) fn keep(&mut self, rows: std::ops::Range<usize>) {
        self.truncate(rows.end);
        self.batches.retain(|batch| batch.start + batch.rows > rows.start);
        for batch in &mut self.batches {
            let skipped = rows.start.saturating_sub(batch.start);
            (batch.start, batch.rows) = (batch.start + skipped - rows.start, batch.rows - skipped);
            batch.lines.skip(skipped);
            match &mut batch.cells {
                Cells::ByColumn(arrays) => {
                    arrays.iter_mut().for_each(|all| *all = all.slice(skipped, batch.rows))
                }
                Cells::ByRow(all, width) => *all = all.slice(skipped * *width, batch.rows * *width),
            }
        }
    }

    /// A column's cells in some rows, as text. A missing one is empty. It is for a few rows.
    pub(crate) fn texts(&self, column: usize, rows: std::ops::Range<usize>) -> Vec<String> {
        let mut texts = Vec::new();
        let first = self.batches.partition_point(|batch| batch.start + batch.rows <= rows.start);
        for batch in self.batches[first..].iter().take_while(|batch| batch.start < rows.end) {
            let own = rows.start.saturating_sub(batch.start)..batch.rows.min(rows.end - batch.start);
            let view = View::of_rows(self, batch, own, &[column]);
            texts.extend((0..view.rows).map(|row| view.cell(row, 0).text().into_owned()));
        }
        texts
    }

    /// The same for the first rows.
    pub(crate) fn sample(&self, column: usize) -> Vec<String> {
        self.texts(column, 0..SAMPLE_ROWS)
    }

    /// Whether most of a column's first values are numbers. It is none if the column has no values.
    pub(crate) fn is_numeric(&self, column: usize) -> Option<bool> {
        let views = self.batches.iter().map(|batch| View::new(self, batch, &[column]));
        let of_view = |view: View<'_>| {
            let values = (0..view.rows).filter_map(|row| view.cell(row, 0).is_numeric());
            values.take(SAMPLE_ROWS).collect::<Vec<_>>()
        };
        let values: Vec<bool> = views.flat_map(of_view).take(SAMPLE_ROWS).collect();
        (!values.is_empty())
            .then(|| 2 * values.iter().filter(|&&is_number| is_number).count() >= values.len())
    }

    /// Whether every cell of a column is missing.
    pub(crate) fn is_empty(&self, column: usize) -> bool {
        self.batches
            .iter()
            .all(|batch| View::new(self, batch, &[column]).cells().all(|cell| cell == Cell::Missing))
    }

    /// These columns of each batch.
    pub(crate) fn views(&self, columns: &[usize]) -> Vec<View<'_>> {
        self.batches.par_iter().map(|batch| View::new(self, batch, columns)).collect()
    }

    /// Gives `read` these columns of each batch, on all cores. Its fault comes with the batch's row, and the
    /// table's first fault is returned.
    pub(crate) fn map_batches<T: Send>(
        &self,
        columns: &[usize],
        read: impl Fn(&View<'_>) -> Result<T, (usize, Fault)> + Sync,
    ) -> Result<Vec<T>> {
        let read = |batch: &Batch| {
            read(&View::new(self, batch, columns))
                .map_err(|(row, fault)| self.fault_at(batch.start + row, fault))
        };
        self.batches.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
    }

    /// The same for each row.
    pub(crate) fn map_rows<T: Send>(
        &self,
        columns: &[usize],
        read: impl Fn(&View<'_>, usize) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>> {
        let parts = self.map_batches(columns, |view| {
            (0..view.rows)
                .map(|row| read(view, row).map_err(|fault| (row, fault)))
                .collect::<Result<Vec<T>, _>>()
        })?;
        let mut all = Vec::new();
        all.try_reserve_exact(self.rows()).map_err(|error| self.fault(error.into()))?;
        parts.into_iter().for_each(|part| all.extend(part));
        Ok(all)
    }
}
