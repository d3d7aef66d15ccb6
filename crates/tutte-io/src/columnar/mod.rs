//! Parquet files, through the `parquet` crate. No public item shows its types or Arrow's.

pub(crate) mod edges;
mod types;
mod write;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};

pub(crate) use self::types::{is_uuid, textual, type_name};
pub use self::write::{CellType, ParquetWriter};
pub(crate) use self::write::{Sink, io_error};
use crate::error::{ErrorKind, Fault};
use crate::source::read_whole;

const BATCH_ROWS: usize = 1 << 16;

pub(crate) struct File {
    bytes: Bytes,
    metadata: ArrowReaderMetadata,
}

/// The decoders panic on some damaged files.
fn guarded<T, E: ToString>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let decoded = catch_unwind(AssertUnwindSafe(|| decode().map_err(|error| error.to_string())));
    let decoded = decoded.unwrap_or_else(|_| Err("it is damaged".to_owned()));
    decoded.map_err(|cause| Fault::malformed(format!("it cannot be read as Parquet: {cause}")))
}

impl File {
    /// Refuses one of more than `most_rows`.
    pub fn new(input: impl Read, most_rows: usize) -> Result<Self, Fault> {
        let bytes = Bytes::from(read_whole(input)?);
        let metadata = guarded(|| {
            let stored = ArrowReaderMetadata::load(&bytes, ArrowReaderOptions::new())?;
            let schema = Arc::new(types::plain_schema(stored.schema(), stored.metadata().file_metadata()));
            ArrowReaderMetadata::try_new(
                stored.metadata().clone(),
                ArrowReaderOptions::new().with_schema(schema),
            )
        })?;
        match metadata.metadata().file_metadata().num_rows() {
            rows if rows > most_rows as i64 => {
                Err(Fault(ErrorKind::Limit, format!("its {rows} rows are past the limit of {most_rows}")))
            }
            _ => Ok(Self { bytes, metadata }),
        }
    }

    pub fn schema(&self) -> &SchemaRef {
        self.metadata.schema()
    }

    /// Gives `take` the rows of these columns, which ascend, a batch at a time.
    pub fn each_batch(
        &self,
        columns: impl IntoIterator<Item = usize>,
        mut take: impl FnMut(RecordBatch) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.bytes.clone(), self.metadata.clone());
        let wanted = ProjectionMask::roots(builder.parquet_schema(), columns);
        let mut reader = guarded(|| builder.with_projection(wanted).with_batch_size(BATCH_ROWS).build())?;
        while let Some(batch) = guarded(|| reader.next().transpose())? {
            take(batch)?;
        }
        Ok(())
    }
}
