//! Parquet and Arrow IPC, through Arrow's crates. Only the module `frame` shows their types.

#[cfg(feature = "frame")]
pub mod frame;
mod ipc;
mod parquet;
mod period;
mod types;
mod write;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, NullArray, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use rayon::prelude::*;
use serde_json::Value;

pub(crate) use self::period::Period;
pub(crate) use self::types::{as_text, is_uuid, nanoseconds_in, textual, type_name};
pub use self::write::{CellType, ParquetWriter};
pub(crate) use self::write::{Sink, io_error};
use crate::error::Fault;
use crate::roles::Roles;
use crate::source::{Input, guarded, require_table_size, wrong_format};
use crate::table::{BATCH_ROWS, Batch, Cells, Lines, Origin, Table};
use crate::{TableFormat, TableOptions};

/// A file's schema, the columns of it that were read, and their rows.
struct Decoded {
    schema: Schema,
    columns: Vec<usize>,
    batches: Vec<RecordBatch>,
    /// Where the batches' rows are from, in their order.
    sources: Vec<RowSource>,
}

/// Some rows of a file that has this schema and `length`.
struct RowSource {
    schema: SchemaRef,
    length: usize,
    rows: Range<usize>,
}

impl Decoded {
    /// The `wanted` columns of batches of any size and types, in plain types and in batches that suit the cores. Errors call the data `what`.
    fn of_batches(
        what: &str,
        stored: &Schema,
        batches: &[RecordBatch],
        wanted: impl Fn(&Schema) -> Vec<usize>,
    ) -> Result<Self, Fault> {
        let schema = types::plain_schema(stored);
        let columns = wanted(&schema);
        let projected = Arc::new(guarded(what, || schema.project(&columns))?);
        let rows = batches.iter().fold(0usize, |rows, batch| rows.saturating_add(batch.num_rows()));
        require_table_size(rows)?;
        let slices = batches
            .iter()
            .flat_map(|batch| (0..batch.num_rows()).step_by(BATCH_ROWS).map(move |start| (batch, start)));
        let plain = |(batch, start): (&RecordBatch, usize)| {
            let rows = BATCH_ROWS.min(batch.num_rows() - start);
            let array = |&column: &usize| {
                cast(&batch.column(column).slice(start, rows), schema.field(column).data_type())
            };
            guarded(what, || {
                RecordBatch::try_new(projected.clone(), columns.iter().map(array).collect::<Result<_, _>>()?)
            })
        };
        let batches = slices.collect::<Vec<_>>().into_par_iter().map(plain).collect::<Result<_, _>>()?;
        let sources = vec![RowSource { schema: Arc::new(schema.clone()), length: rows, rows: 0..rows }];
        Ok(Self { schema, columns, batches, sources })
    }
}

pub(crate) fn read(
    input: Input<'_>,
    format: TableFormat,
    roles: &Roles<'_>,
    options: &TableOptions,
) -> Result<Table, Fault> {
    let file = input.name.clone();
    let names_of =
        |schema: &Schema| schema.fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>();
    let wanted = |schema: &Schema| {
        let may_be_numbers = |column: usize| {
            let stored = schema.field(column).data_type();
            stored.is_numeric() || matches!(stored, DataType::Duration(_) | DataType::LargeUtf8)
        };
        let needed = roles.needed(&names_of(schema), may_be_numbers);
        (0..needed.len()).filter(|&column| needed[column]).collect()
    };
    let Decoded { schema, columns, batches, sources } = match format {
        TableFormat::Parquet => parquet::decode(input, roles, options, wanted)?,
        _ => match input.whole()? {
            bytes if ipc::is_ipc(&bytes) => ipc::decode(bytes, wanted)?,
            bytes => return Err(wrong_format(&bytes, "an Arrow file", options)),
        },
    };
    let index = PandasIndex::of(&schema, sources[0].length)?;
    // Each file of a folder has a range of its own.
    let values_of = |RowSource { schema, length, rows }: RowSource| {
        let (first, step) =
            PandasIndex::of(&schema, length)?.range.map_or((0, 1), |(_, first, step)| (first, step));
        Ok(rows.map(move |row| first.wrapping_add(step.wrapping_mul(row as i64))))
    };
    let ranges = sources.into_iter().filter(|_| index.range.is_some()).map(values_of);
    let mut index_values = ranges.collect::<Result<Vec<_>, Fault>>()?.into_iter().flatten();
    let mut fields: Vec<Field> = schema.fields().iter().map(|field| Field::clone(field)).collect();
    let stored = fields.len();
    fields.extend(index.range.iter().map(|(name, ..)| Field::new(name, DataType::Int64, true)));
    let batch = |decoded: RecordBatch| {
        let rows = decoded.num_rows();
        let unread: ArrayRef = Arc::new(NullArray::new(rows));
        let mut arrays = vec![unread; stored];
        columns.iter().zip(decoded.columns()).for_each(|(&column, array)| arrays[column] = array.clone());
        if index.range.is_some() {
            let values = index_values.by_ref().chain(std::iter::repeat(0)).take(rows);
            arrays.push(Arc::new(Int64Array::from_iter(values.map(Some))));
        }
        Batch { start: 0, rows, cells: Cells::ByColumn(arrays), lines: Lines::default() }
    };
    let batches: Vec<_> = batches.into_iter().map(batch).collect();
    let schema = Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone()));
    let (names, width) = (names_of(&schema), schema.fields().len());
    let row_labels =
        (0..width).filter(|&column| column >= stored || index.columns.contains(&names[column])).collect();
    Ok(Table { row_labels, ..Table::new(&file, Some(names), width, batches, Origin::Typed(schema), options) })
}

/// What pandas notes of a data frame's index.
#[derive(Default)]
struct PandasIndex {
    /// The names of the columns that hold it.
    columns: Vec<String>,
    /// The name, the start and the step of a range that says more than the rows' places. No column holds it.
    range: Option<(String, i64, i64)>,
}

impl PandasIndex {
    fn of(schema: &Schema, length: usize) -> Result<Self, Fault> {
        let notes = schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<Value>(text).ok());
        let levels =
            notes.as_ref().and_then(|notes| notes["index_columns"].as_array()).map_or(&[][..], Vec::as_slice);
        let columns = levels.iter().filter_map(|level| Some(level.as_str()?.to_owned())).collect();
        let range = |level: &Value| {
            let [start, stop, step] = ["start", "stop", "step"].map(|key| level[key].as_i64());
            let (start, step) = (start?, step?);
            let rows = stop?.checked_sub(start)?.checked_add(step - step.signum())?.checked_div(step)?;
            let fits = rows.max(0) as usize == length;
            let name =
                level["name"].as_str().or((fits && (start, step) != (0, 1)).then_some("__index_level_0__"))?;
            schema.index_of(name).is_err().then(|| ((name.to_owned(), start, step), fits))
        };
        match levels.first().and_then(range).unzip() {
            (_, Some(false)) => Err(Fault::malformed(
                "pandas' named index has another length than the table; save the table again",
            )),
            (range, _) => Ok(Self { columns, range }),
        }
    }
}
