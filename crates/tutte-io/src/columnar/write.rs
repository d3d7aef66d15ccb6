//! Writing Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

/// The cells that wait as text, and the bytes that wait to become a row group.
const BATCH_CELLS: usize = 1 << 18;
const GROUP_BYTES: usize = 128 << 20;

pub(crate) fn io_error(error: impl ToString) -> io::Error {
    io::Error::other(error.to_string())
}

/// A Parquet file that takes batches.
pub(crate) struct Sink<W: Write + Send> {
    writer: ArrowWriter<W>,
    schema: SchemaRef,
}

impl<W: Write + Send> Sink<W> {
    /// Readers refuse columns of one name, so a repeat gets a number.
    pub fn new(output: W, fields: Vec<Field>) -> io::Result<Self> {
        let mut repeats: foldhash::HashMap<String, usize> =
            fields.iter().map(|field| (field.name().clone(), 0)).collect();
        let unique = |field: Field| loop {
            let count = repeats.entry(field.name().clone()).or_default();
            *count += 1;
            let (is_first, numbered) = (*count == 1, format!("{}_{count}", field.name()));
            if is_first {
                break field;
            } else if !repeats.contains_key(&numbered) {
                break field.with_name(numbered);
            }
        };
        let schema = Arc::new(Schema::new(fields.into_iter().map(unique).collect::<Vec<_>>()));
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self {
            writer: ArrowWriter::try_new(output, schema.clone(), Some(properties)).map_err(io_error)?,
            schema,
        })
    }

    pub fn write(&mut self, columns: Vec<ArrayRef>) -> io::Result<()> {
        self.writer
            .write(&RecordBatch::try_new(self.schema.clone(), columns).map_err(io_error)?)
            .map_err(io_error)?;
        if self.writer.memory_size() > GROUP_BYTES { self.writer.flush().map_err(io_error) } else { Ok(()) }
    }

    pub fn finish(self) -> io::Result<()> {
        self.writer.into_inner().map_err(io_error)?.flush()
    }
}

/// What a column of a Parquet file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellType {
    /// UTF-8.
    Text,
    /// i64.
    Whole,
    /// u64.
    Unsigned,
    /// f64.
    Real,
    /// Exact numbers of up to 38 digits, so many of them after the point.
    Decimal(u32),
}

/// Writes a Parquet file a row at a time. Each cell is given as text, and stored as its column's type.
pub struct ParquetWriter<W: Write + Send> {
    sink: Sink<W>,
    waiting: Vec<LargeStringBuilder>,
    cells: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    /// Starts a file whose columns have these names and types. A name that repeats gets `_2`, `_3` and so on.
    pub fn new(output: W, columns: &[(&str, CellType)]) -> io::Result<Self> {
        let field = |&(name, cells): &(&str, CellType)| {
            let stored = match cells {
                CellType::Text => DataType::LargeUtf8,
                CellType::Whole => DataType::Int64,
                CellType::Unsigned => DataType::UInt64,
                CellType::Real => DataType::Float64,
                CellType::Decimal(decimals) => {
                    DataType::Decimal128(DECIMAL128_MAX_PRECISION, decimals.try_into().map_err(io_error)?)
                }
            };
            Ok(Field::new(name, stored, true))
        };
        let sink = Sink::new(output, columns.iter().map(field).collect::<io::Result<_>>()?)?;
        Ok(Self { sink, waiting: columns.iter().map(|_| LargeStringBuilder::new()).collect(), cells: 0 })
    }

    /// Adds a row, in which none is a null. A cell that is not of its type fails this call or a later one.
    pub fn write(&mut self, row: &[Option<impl AsRef<str>>]) -> io::Result<()> {
        if row.len() != self.waiting.len() {
            return Err(io_error(format!(
                "a row has {} cells, but there are {} columns",
                row.len(),
                self.waiting.len()
            )));
        }
        self.waiting.iter_mut().zip(row).for_each(|(column, cell)| column.append_option(cell.as_ref()));
        self.cells += row.len();
        if self.cells >= BATCH_CELLS { self.pass_on() } else { Ok(()) }
    }

    /// Ends the file, which cannot be read before that.
    pub fn finish(mut self) -> io::Result<()> {
        self.pass_on()?;
        self.sink.finish()
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let columns = self.waiting.iter_mut().zip(self.sink.schema.fields());
        let typed =
            columns.map(|(texts, field)| cast_with_options(&texts.finish(), field.data_type(), &strict));
        let typed = typed.collect::<Result<_, _>>().map_err(io_error)?;
        self.cells = 0;
        self.sink.write(typed)
    }
}
