//! Decodes a Parquet file, a row group on each core.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::Schema;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use rayon::prelude::*;

use super::{Decoded, types};
use crate::error::Fault;
use crate::roles::Roles;
use crate::source::{guarded, require_table_size};
use crate::table::BATCH_ROWS;

const WHAT: &str = "Parquet";

/// Decodes the columns that are `wanted`, which ascend.
pub(super) fn decode(
    bytes: Bytes,
    roles: &Roles<'_>,
    wanted: impl Fn(&Schema) -> Vec<usize>,
) -> Result<Decoded, Fault> {
    let metadata = guarded(WHAT, || {
        let stored = ArrowReaderMetadata::load(&bytes, ArrowReaderOptions::new())?;
        let schema = Arc::new(types::parquet_schema(stored.schema(), stored.metadata().file_metadata()));
        ArrowReaderMetadata::try_new(stored.metadata().clone(), ArrowReaderOptions::new().with_schema(schema))
    })?;
    let (schema, groups) = (Schema::clone(metadata.schema()), metadata.metadata().row_groups());
    let rows = groups.iter().fold(0usize, |rows, group| rows.saturating_add(group.num_rows() as usize));
    roles.require_room(rows, schema.fields().len())?;
    let (columns, unpacked) = (wanted(&schema), AtomicUsize::new(0));
    let decode_part = |group: usize, columns: &[usize]| {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata.clone());
        let mask = ProjectionMask::roots(builder.parquet_schema(), columns.iter().copied());
        let builder = builder.with_projection(mask).with_row_groups(vec![group]).with_batch_size(BATCH_ROWS);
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
    let decode_group = |group: usize| {
        let parts =
            columns.par_chunks(columns.len().div_ceil(shares).max(1)).map(|share| decode_part(group, share));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let whole = |at: usize| {
            let arrays = parts.iter().filter_map(|part| part.get(at)).flat_map(RecordBatch::columns).cloned();
            let options = RecordBatchOptions::new().with_match_field_names(false);
            guarded(WHAT, || RecordBatch::try_new_with_options(projected.clone(), arrays.collect(), &options))
        };
        (0..parts.iter().map(Vec::len).max().unwrap_or(0)).map(whole).collect::<Result<Vec<_>, _>>()
    };
    let batches =
        (0..groups.len()).into_par_iter().with_max_len(1).map(decode_group).collect::<Result<Vec<_>, _>>()?;
    Ok(Decoded { schema, columns, batches: batches.into_iter().flatten().collect() })
}
