//! CSV tables, through the `csv` crate. Cells stay text, with their spaces.

use std::io::Read;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use csv::ByteRecord;
use memchr::memchr2_iter;

use super::dialect::Dialect;
use super::{MAX_TABLE_ROWS, Table, TableOptions};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::text::{after_break, decoded, read_whole};

const MOST_COLUMNS: usize = 100_000;

fn line_breaks(text: &[u8]) -> u64 {
    memchr2_iter(b'\n', b'\r', text).filter(|&at| after_break(text, at) == at + 1).count() as u64
}

fn as_text(cell: &[u8]) -> Result<&str, Fault> {
    str::from_utf8(cell)
        .map_err(|_| Fault::malformed(format!("{} is not UTF-8 text; save the file as UTF-8", shown(cell))))
}

pub(super) fn read(input: impl Read, file: &str, options: &TableOptions) -> Result<Table> {
    let text = read_whole(decoded(input)).map_err(|fault| fault.at(file, None))?;
    if let Some((_, cause)) = OTHER_FORMATS.iter().find(|(start, _)| text.starts_with(start)) {
        return Err(Fault(ErrorKind::Format, (*cause).to_owned()).at(file, None));
    }
    let dialect = Dialect::find(&text, file, options).map_err(|fault| fault.at(file, None))?;
    dialect.check_quotes(&text).map_err(|(at, bad)| {
        let Fault(kind, cause) = bad.into();
        Fault(kind, cause + "; if quotes are plain characters, say --literal-quotes")
            .at(file, 1 + line_breaks(&text[..at]))
    })?;

    let mut rows = Rows {
        options,
        titles: dialect.titles,
        names: Vec::new(),
        columns: Vec::new(),
        lines: Vec::new(),
        blank: Vec::new(),
        notes: Vec::new(),
    };
    let (mut reader, mut row, mut line, mut counted) = (dialect.reader(&text), ByteRecord::new(), 1, 0);
    while reader
        .read_byte_record(&mut row)
        .map_err(|error| Fault::malformed(error.to_string()).at(file, line))?
    {
        // A record's position is before the blank lines that were passed over.
        let before = row.position().map_or(0, |position| position.byte() as usize);
        let start = before + text[before..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        (line, counted) = (line + line_breaks(&text[counted..start]), start);
        let after_row =
            if before > 0 && text[before - 1..].starts_with(b"\r\n") { before + 1 } else { before };
        let blank_lines =
            if rows.names.len() == 1 { line_breaks(&text[after_row.min(start)..start]) } else { 0 };
        (line - blank_lines..line)
            .try_for_each(|line| rows.add(&vec![""].into(), line, false))
            .map_err(|fault| fault.at(file, line))?;
        rows.add(&row, line, text.get(start) == Some(&b'"')).map_err(|fault| fault.at(file, line))?;
    }
    rows.finish(file).map_err(|fault| fault.at(file, None))
}

const OTHER_FORMATS: [(&[u8], &str); 2] = [
    (b"\x1f\x8b", "the input is compressed; give it a name that ends in .gz, or unpack it"),
    (b"PAR1\x15", "this is a Parquet file; give it a name that ends in .parquet, or say --format parquet"),
];

struct Rows<'a> {
    options: &'a TableOptions,
    /// Those still to pass over.
    titles: usize,
    names: Vec<String>,
    columns: Vec<LargeStringBuilder>,
    lines: Vec<u64>,
    /// The lines that were skipped, but could be rows of empty cells.
    blank: Vec<u64>,
    notes: Vec<String>,
}

impl Rows<'_> {
    fn add(&mut self, row: &ByteRecord, line: u64, is_quoted: bool) -> Result<(), Fault> {
        let (width, null) = (self.names.len(), &self.options.null);
        if row.iter().all(|cell| cell.trim_ascii().is_empty()) {
            // `""` is how programs write a lone empty cell. Beside another mark for nulls, empty cells are values.
            let is_meant =
                self.options.keep_empty_rows || if width == 1 { is_quoted } else { !null.is_empty() };
            if row.len() != width || !is_meant {
                self.blank.extend((row.len() == width).then_some(line));
                return Ok(());
            }
        } else if self.titles > 0 {
            self.titles -= 1;
            if !row[0].starts_with(b"sep=") {
                self.notes.push(format!("line {line} was taken for a title"));
            }
            return Ok(());
        } else if width == 0 {
            self.start(row)?;
            return if self.options.no_header { self.add(row, line, is_quoted) } else { Ok(()) };
        }
        if row.len() < width || row.iter().skip(width).any(|cell| !cell.trim_ascii().is_empty()) {
            let model = if self.options.no_header { "the first" } else { "the header" };
            let plural = if row.len() == 1 { "" } else { "s" };
            return Err(Fault::malformed(format!(
                "the row has {} cell{plural}, but {model} has {width}",
                row.len()
            )));
        } else if self.lines.len() == MAX_TABLE_ROWS {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MAX_TABLE_ROWS} rows")));
        }
        for (column, cell) in self.columns.iter_mut().zip(row) {
            column.append_option(Some(as_text(cell)?).filter(|cell| cell != null));
        }
        self.lines.push(line);
        Ok(())
    }

    fn start(&mut self, first: &ByteRecord) -> Result<(), Fault> {
        if first.len() > MOST_COLUMNS {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MOST_COLUMNS} columns")));
        }
        for (position, cell) in (1..).zip(first) {
            self.names.push(if self.options.no_header {
                format!("{position}")
            } else {
                as_text(cell)?.to_owned()
            });
            self.columns.push(LargeStringBuilder::with_capacity(0, 0));
        }
        Ok(())
    }

    fn finish(mut self, file: &str) -> Result<Table, Fault> {
        let columns = self.columns.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef);
        let cells = RecordBatch::try_from_iter(self.names.iter().zip(columns));
        let cells = cells
            .map_err(|_| Fault(ErrorKind::Truncated, "the file is empty, so it has no columns".to_owned()))?;
        self.notes.extend(self.blank.first().map(|line| {
            format!("rows of empty cells were skipped: {}, the first on line {line}; --keep-empty-rows would keep them", self.blank.len())
        }));
        let (has_header, text) = (!self.options.no_header, Some((self.options.null.clone(), self.lines)));
        Ok(Table { file: file.to_owned(), names: self.names, has_header, cells, text, notes: self.notes })
    }
}
