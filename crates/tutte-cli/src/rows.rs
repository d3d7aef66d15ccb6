//! Files of rows, as CSV or Parquet.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use tutte::{Element, ElementType};
use tutte_io::{CellType, ParquetWriter};

use crate::file::Kind;
use crate::output::is_file_shown;
use crate::spreadsheet::Watched;

/// A column's name, and its type in Parquet.
pub type Column<'a> = (&'a str, CellType);

pub fn cell_type<T: Element>() -> CellType {
    match T::TYPE {
        ElementType::U64 => CellType::Unsigned,
        ElementType::U32 | ElementType::I32 | ElementType::I64 => CellType::Whole,
        _ => CellType::Real,
    }
}

pub enum RowWriter<W: Write + Send> {
    Csv(Box<csv::Writer<Watched<W>>>),
    Parquet(Box<ParquetWriter<W>>),
}

impl<W: Write + Send> RowWriter<W> {
    pub fn new(kind: Kind, output: W, columns: &[Column<'_>]) -> Result<Self> {
        if kind == Kind::Parquet {
            return Ok(Self::Parquet(Box::new(ParquetWriter::new(output, columns)?)));
        }
        let mut writer =
            csv::WriterBuilder::new().has_headers(false).from_writer(Watched::new(output, is_file_shown()));
        writer.write_record(columns.iter().map(|(name, _)| name))?;
        Ok(Self::Csv(Box::new(writer)))
    }

    /// A row is a tuple or a list of cells, or of such lists.
    pub fn write(&mut self, row: impl Serialize) -> Result<()> {
        match self {
            Self::Csv(writer) => Ok(writer.serialize(row)?),
            Self::Parquet(writer) => Ok(writer.write(&cells(serde_json::to_value(row)?))?),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Csv(mut writer) => Ok(writer.flush()?),
            Self::Parquet(writer) => Ok(writer.finish()?),
        }
    }
}

fn cells(row: Value) -> Vec<Option<String>> {
    match row {
        Value::Array(parts) => parts.into_iter().flat_map(cells).collect(),
        Value::Null => vec![None],
        Value::String(text) => vec![Some(text)],
        number => vec![Some(number.to_string())],
    }
}

pub fn write_rows(
    kind: Kind,
    output: impl Write + Send,
    columns: &[Column<'_>],
    mut rows: impl Iterator<Item: Serialize>,
) -> Result<()> {
    let mut writer = RowWriter::new(kind, output, columns)?;
    rows.try_for_each(|row| writer.write(row))?;
    writer.finish()
}
