//! CSV tables. Cells stay text, with their spaces.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, LargeStringArray, RecordBatch};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};

use super::layout::Layout;
use super::{MAX_TABLE_ROWS, Table, TableOptions};
use crate::error::{ErrorKind, Fault, Result, try_push};
use crate::source::require_table_size;
use crate::table::{Cell, each_row, exact_text, filled};
use crate::text::Text;

/// Each row's line, kept as the rows that are not on the line after the row before.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines(Vec<(usize, u64)>);

impl Lines {
    pub fn of(&self, row: usize) -> u64 {
        let earlier = &self.0[..self.0.partition_point(|&(first, _)| first <= row)];
        earlier.last().map_or(0, |&(first, line)| line + (row - first) as u64)
    }

    fn push(&mut self, row: usize, line: u64) -> Result<(), Fault> {
        if self.0.last().is_none_or(|&(first, start)| start + (row - first) as u64 != line) {
            try_push(&mut self.0, (row, line))?;
        }
        Ok(())
    }
}

/// Arrow's own builder would abort where memory runs out.
struct Column {
    text: Vec<u8>,
    ends: Vec<i64>,
    nulls: NullBufferBuilder,
}

impl Column {
    fn push(&mut self, cell: Option<&str>) -> Result<(), Fault> {
        let bytes = cell.unwrap_or_default().as_bytes();
        self.text.try_reserve(bytes.len())?;
        self.text.extend(bytes);
        try_push(&mut self.ends, self.text.len() as i64)?;
        self.nulls.append(cell.is_some());
        Ok(())
    }

    fn finish(mut self) -> ArrayRef {
        Arc::new(LargeStringArray::new(
            OffsetBuffer::new(self.ends.into()),
            self.text.into(),
            self.nulls.finish(),
        ))
    }
}

pub(super) fn read(text: &mut Text<'_>, options: &TableOptions) -> Result<Table> {
    let file = text.name.clone();
    let Layout { dialect, titles, rival } =
        Layout::find(text.block()?, &file, options).map_err(|fault| fault.at(&file, None))?;
    let mut found = Found { titles, ..Found::default() };
    each_row(text, dialect, |cells, line| found.add(cells, line, options))?;
    if found.names.len() == 1 && options.delimiter.is_none() {
        found.notes.extend(rival.map(|mark| {
            format!("it was read as one column, though each row but the first has {mark:?} in it")
        }));
    }
    found.finish(&file, options).map_err(|fault| fault.at(&file, None))
}

/// The table so far.
#[derive(Default)]
struct Found {
    /// Those still to pass over.
    titles: usize,
    names: Vec<String>,
    columns: Vec<Column>,
    rows: usize,
    bytes: usize,
    lines: Lines,
    /// The blank lines since the last row. Within a table of one column they could be rows.
    blank: Option<Range<u64>>,
    /// The first line that was skipped but could be a row of empty cells, and how many were.
    skipped: Option<(u64, u64)>,
    notes: Vec<String>,
}

impl Found {
    fn add(&mut self, cells: &[Cell<'_>], line: u64, options: &TableOptions) -> Result<(), Fault> {
        let width = self.names.len();
        if cells.is_empty() {
            self.blank.get_or_insert(line..line).end += 1;
            return Ok(());
        }
        for line in self.blank.take().filter(|_| width == 1).unwrap_or_default() {
            self.add_empty(&[Cell::default()], line, options.keep_empty_rows, options)?;
        }
        if cells.iter().all(|cell| cell.trim_ascii().is_empty()) {
            // `""` is how programs write a lone empty cell. Beside another mark for nulls, empty cells are values.
            let is_meant = options.keep_empty_rows || width == 1 || !options.null.is_empty();
            return if cells.len() == width {
                self.add_empty(cells, line, is_meant, options)
            } else {
                Ok(())
            };
        } else if self.titles > 0 {
            self.titles -= 1;
            if !cells[0].starts_with(b"sep=") {
                self.notes.push(format!("line {line} was taken for a title"));
            }
            return Ok(());
        } else if width == 0 {
            self.start(cells, options)?;
            if !options.no_header {
                return Ok(());
            }
        }
        self.add_row(cells, line, options)
    }

    fn add_empty(
        &mut self,
        cells: &[Cell<'_>],
        line: u64,
        is_meant: bool,
        options: &TableOptions,
    ) -> Result<(), Fault> {
        if is_meant {
            return self.add_row(cells, line, options);
        }
        self.skipped.get_or_insert((line, 0)).1 += 1;
        Ok(())
    }

    fn add_row(&mut self, cells: &[Cell<'_>], line: u64, options: &TableOptions) -> Result<(), Fault> {
        let width = self.names.len();
        if cells.len() < width || filled(&cells[width..]) > 0 {
            let model = if options.no_header { "the first" } else { "the header" };
            let plural = if cells.len() == 1 { "" } else { "s" };
            let cause = format!("the row has {} cell{plural}, but {model} has {width}", cells.len());
            return Err(Fault::malformed(cause));
        } else if self.rows == MAX_TABLE_ROWS {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MAX_TABLE_ROWS} rows")));
        }
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            column.push(Some(exact_text(cell)?).filter(|cell| *cell != options.null))?;
            self.bytes += cell.len() + 1;
        }
        self.lines.push(self.rows, line)?;
        self.rows += 1;
        require_table_size(self.bytes)
    }

    fn start(&mut self, first: &[Cell<'_>], options: &TableOptions) -> Result<(), Fault> {
        for (position, cell) in (1..).zip(first) {
            self.names.push(if options.no_header {
                format!("{position}")
            } else {
                exact_text(cell)?.to_owned()
            });
            self.columns.push(Column { text: Vec::new(), ends: vec![0], nulls: NullBufferBuilder::new(0) });
        }
        Ok(())
    }

    fn finish(self, file: &str, options: &TableOptions) -> Result<Table, Fault> {
        let Self { names, columns, lines, skipped, mut notes, .. } = self;
        let cells = RecordBatch::try_from_iter(names.iter().zip(columns.into_iter().map(Column::finish)))
            .map_err(|_| Fault(ErrorKind::Truncated, "the file is empty, so it has no columns".to_owned()))?;
        notes.extend(skipped.map(|(line, count)| {
            format!("rows of empty cells were skipped: {count}, the first on line {line}; --keep-empty-rows would keep them")
        }));
        let (has_header, text) = (!options.no_header, Some((options.null.clone(), lines)));
        Ok(Table { file: file.to_owned(), names, has_header, cells, text, notes })
    }
}
