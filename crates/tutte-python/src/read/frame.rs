//! Data frames, by Arrow's C stream interface.

use std::ffi::CStr;
use std::path::PathBuf;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use tutte_io::{ReadOptions, Table};

use super::TableKeywords;
use super::graph::graph_value;
use crate::call::run;
use crate::error::Result;
use crate::value::{list, optional, plain, record, vector};

const STREAM: &CStr = c"arrow_array_stream";

/// The batches of an object with `__arrow_c_stream__`. The first is empty, and has the schema if there is no other.
pub struct Frame(Vec<RecordBatch>);

impl FromPyObject<'_, '_> for Frame {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let capsule = object.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let pointer = capsule.pointer_checked(Some(STREAM))?;
        // SAFETY: a capsule of this name holds a stream. The reader moves it out, and leaves one that is released.
        let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.cast().as_ptr()) };
        let batches = reader.and_then(|reader| {
            [Ok(RecordBatch::new_empty(reader.schema()))].into_iter().chain(reader).collect()
        });
        batches
            .map(Self)
            .map_err(|error| PyValueError::new_err(format!("the data frame cannot be read: {error}")))
    }
}

impl Frame {
    fn table(&self, name: &str) -> Result<Table> {
        Ok(Table::from_frame(name, self.0[0].schema_ref(), &self.0)?)
    }
}

/// The edges of a frame of sources, targets and perhaps weights, as `read_graph` gives them.
#[pyfunction]
pub fn frame_edges(py: Python<'_>, frame: Frame) -> Result<Py<PyAny>> {
    run(py, move || {
        let mut options = ReadOptions::default();
        options.negative_weights = true;
        Ok(graph_value(tutte_io::frame::graph_of_columns(&frame.table("the data frame")?, &options)?))
    })
}

/// For each of two frames of key columns: words that are equal where the keys are, and a mask that is zero for a null.
#[pyfunction]
pub fn frame_keys(py: Python<'_>, left: Frame, right: Frame) -> Result<Py<PyAny>> {
    run(py, move || {
        let (left, right) = (left.table("the left table")?, right.table("the right table")?);
        let pairs = Vec::from_iter((0..left.names().len()).map(|column| [column; 2]));
        let sides = tutte_io::key_words([&left, &right], &pairs, true)?;
        Ok(list(sides.map(|side| {
            list([list(side.columns.into_iter().map(vector)), optional(side.valid.map(vector))])
        })))
    })
}

/// A table that was read, for any library that takes Arrow's interface.
#[pyclass(frozen, module = "tutte._core")]
pub struct Batch(RecordBatch);

#[pymethods]
impl Batch {
    /// A producer may ignore the schema that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let reader = RecordBatchIterator::new([Ok(self.0.clone())], self.0.schema());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }
}

#[pyfunction]
pub fn read_table(
    py: Python<'_>,
    path: PathBuf,
    keep_empty_rows: Option<bool>,
    table: TableKeywords,
) -> Result<Py<PyAny>> {
    let mut options = table.of_table()?;
    options.keep_empty_rows = keep_empty_rows;
    run(py, move || {
        let table = tutte_io::read_table(&path, None, &options)?;
        table.require_clear_rows()?;
        Ok(record!(table: plain(Batch(table.to_frame()?)), notes: plain(table.notes().to_vec())))
    })
}
