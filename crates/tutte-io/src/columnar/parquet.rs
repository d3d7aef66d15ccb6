//! Decodes a Parquet file or a folder of them, a row group on each core.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, new_null_array};
use arrow_schema::{Field, Schema};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use rayon::prelude::*;

use super::{Decoded, RowSource, types};
use crate::TableOptions;
use crate::error::{Fault, listing, shown};
use crate::roles::Roles;
use crate::source::{HEAD_ROWS, Input, Part, guarded, require_table_size, wrong_format};
use crate::table::BATCH_ROWS;

const WHAT: &str = "Parquet";

/// A file and its metadata, and its name if it is in a folder.
struct Opened {
    name: Option<PathBuf>,
    bytes: Bytes,
    metadata: ArrowReaderMetadata,
}

/// Some rows of a row group.
#[derive(Clone)]
struct Group<'a> {
    file: &'a Opened,
    number: usize,
    /// The file's rows before the group.
    before: usize,
    rows: Range<usize>,
}

fn placed(name: Option<&PathBuf>, fault: Fault) -> Fault {
    let Some(name) = name else { return fault };
    Fault(fault.0, format!("in {}, {}", shown(name.as_os_str().as_encoded_bytes()), fault.1))
}

impl Opened {
    fn new(name: Option<PathBuf>, bytes: Bytes, options: &TableOptions) -> Result<Self, Fault> {
        let load = || {
            let stored = ArrowReaderMetadata::load(&bytes, ArrowReaderOptions::new())?;
            let schema = Arc::new(types::parquet_schema(stored.schema(), stored.metadata().file_metadata()));
            ArrowReaderMetadata::try_new(
                stored.metadata().clone(),
                ArrowReaderOptions::new().with_schema(schema),
            )
        };
        let metadata = match bytes.starts_with(b"PAR1") {
            true => guarded(WHAT, load),
            false => Err(wrong_format(&bytes, "a Parquet file", options)),
        };
        Ok(Self { metadata: metadata.map_err(|fault| placed(name.as_ref(), fault))?, name, bytes })
    }

    fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        self.metadata.metadata().row_groups().iter().enumerate().scan(0usize, |passed, (number, group)| {
            let (before, rows) = (*passed, group.num_rows().max(0) as usize);
            *passed = before.saturating_add(rows);
            Some(Group { file: self, number, before, rows: 0..rows })
        })
    }

    fn source(&self, rows: Range<usize>) -> RowSource {
        RowSource {
            schema: self.metadata.schema().clone(),
            length: self.metadata.metadata().file_metadata().num_rows() as usize,
            rows,
        }
    }
}

/// The schema of all the files. A column that has no type in some, as it has no value there, takes that of the others.
fn common_schema(files: &[Opened]) -> Result<Schema, Fault> {
    let first = files[0].metadata.schema();
    let mut fields = Vec::from_iter(first.fields().iter().map(|field| Field::clone(field)));
    for file in &files[1..] {
        let unlike = |problem: String| {
            placed(
                file.name.as_ref(),
                Fault::format(format!("{problem} in the files before it, so they are not one table")),
            )
        };
        let own = file.metadata.schema().fields();
        if !own.iter().map(|field| field.name()).eq(fields.iter().map(Field::name)) {
            let (own, usual) =
                (listing(own.iter().map(|field| field.name())), listing(fields.iter().map(Field::name)));
            return Err(unlike(format!("the columns are {own}, but {usual}")));
        }
        for (field, own) in fields.iter_mut().zip(own) {
            let is_nullable = field.is_nullable() || own.is_nullable();
            if field.data_type().is_null() {
                field.clone_from(own);
            } else if !own.data_type().is_null() && own.data_type() != field.data_type() {
                let [own, usual] = [own.data_type(), field.data_type()].map(types::type_name);
                return Err(unlike(format!("{} is {own}, but {usual}", shown(field.name()))));
            }
            field.set_nullable(is_nullable);
        }
    }
    Ok(Schema::new_with_metadata(fields, first.metadata().clone()))
}

/// The `head` rows, and then a part's. Parts have about equal bytes.
fn of_part<'a>(groups: &[Group<'a>], head: usize, part: Part) -> Vec<Group<'a>> {
    let bytes = |group: &Group<'_>| {
        let stated = group.file.metadata.metadata().row_group(group.number).total_byte_size();
        (stated.clamp(0, 1 << 40) as u64).max(1)
    };
    let row_at = |mut position: u64| {
        let before = |group: &Group<'_>| {
            let passed = position.min(bytes(group));
            position -= passed;
            (u128::from(passed) * group.rows.len() as u128 / u128::from(bytes(group))) as usize
        };
        groups.iter().map(before).fold(0, usize::saturating_add).max(head)
    };
    let own = part.of(groups.iter().map(bytes).fold(0, u64::saturating_add));
    let mut chosen = Vec::new();
    for Range { mut start, mut end } in [0..head, row_at(own.start)..row_at(own.end)] {
        for group in groups {
            let all = group.rows.len();
            chosen
                .extend((start < end.min(all)).then(|| Group { rows: start..end.min(all), ..group.clone() }));
            (start, end) = (start.saturating_sub(all), end.saturating_sub(all));
        }
    }
    chosen
}

/// Decodes the columns that are `wanted`, which ascend.
pub(super) fn decode(
    input: Input<'_>,
    roles: &Roles<'_>,
    options: &TableOptions,
    wanted: impl Fn(&Schema) -> Vec<usize>,
) -> Result<Decoded, Fault> {
    let part = input.part;
    let files = input.each_whole()?.into_par_iter().map(|(name, bytes)| Opened::new(name, bytes, options));
    let files = files.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
    let (schema, mut groups) =
        (common_schema(&files)?, Vec::from_iter(files.iter().flat_map(Opened::groups)));
    if let Some(part) = part {
        // A stored graph needs no head, and its first rows are often its longest.
        let head = if schema.metadata().contains_key(crate::stored::KEY) { 0 } else { HEAD_ROWS };
        groups = of_part(&groups, head, part);
    }
    let rows = groups.iter().fold(0usize, |rows, group| rows.saturating_add(group.rows.len()));
    roles.require_room(rows, schema.fields().len())?;
    let (columns, unpacked) = (wanted(&schema), AtomicUsize::new(0));
    let decode_part = |Group { file, number, rows, .. }: &Group<'_>, columns: &[usize]| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file.bytes.clone(), file.metadata.clone());
        let mask = ProjectionMask::roots(builder.parquet_schema(), columns.iter().copied());
        let mut builder =
            builder.with_projection(mask).with_row_groups(vec![*number]).with_batch_size(BATCH_ROWS);
        if part.is_some() {
            builder = builder.with_offset(rows.start).with_limit(rows.len());
        }
        let (mut reader, mut batches) = (guarded(WHAT, || builder.build())?, Vec::new());
        while let Some(batch) = guarded(WHAT, || reader.next().transpose())? {
            let size = batch.get_array_memory_size();
            require_table_size(unpacked.fetch_add(size, Ordering::Relaxed) + size)?;
            batches.push(batch);
        }
        Ok::<_, Fault>(batches)
    };
    // Where there are fewer row groups than cores, their columns are shared out too.
    let shares = (2 * rayon::current_num_threads()).div_ceil(groups.len().max(1));
    let projected = Arc::new(guarded(WHAT, || schema.project(&columns))?);
    let decode_group = |group: &Group<'_>| {
        let parts =
            columns.par_chunks(columns.len().div_ceil(shares).max(1)).map(|share| decode_part(group, share));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let whole = |at: usize| {
            let arrays = parts.iter().filter_map(|part| part.get(at)).flat_map(RecordBatch::columns);
            let typed = |(array, field): (&ArrayRef, &Arc<Field>)| match array.data_type().is_null() {
                true => new_null_array(field.data_type(), array.len()),
                false => array.clone(),
            };
            let arrays = arrays.zip(projected.fields()).map(typed);
            let options = RecordBatchOptions::new().with_match_field_names(false);
            guarded(WHAT, || RecordBatch::try_new_with_options(projected.clone(), arrays.collect(), &options))
        };
        (0..parts.iter().map(Vec::len).max().unwrap_or(0)).map(whole).collect::<Result<Vec<_>, _>>()
    };
    let decode_group = |group| decode_group(group).map_err(|fault| placed(group.file.name.as_ref(), fault));
    let batches = groups.par_iter().with_max_len(1).map(decode_group).collect::<Result<Vec<_>, _>>()?;
    let mut sources = vec![files[0].source(0..0)];
    sources.extend(groups.iter().map(|Group { file, before, rows, .. }| {
        file.source(before.saturating_add(rows.start)..before.saturating_add(rows.end))
    }));
    Ok(Decoded { schema, columns, batches: batches.into_iter().flatten().collect(), sources })
}
