//! Answers that come in pieces.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;

use crate::call::{Call, Context};
use crate::error::Result;
use crate::process::Resident;
use crate::value::{Value, optional, plain, record};

/// Gives the next piece, if there is one, and the status, if that is known.
type Source = dyn FnMut(&Context) -> Result<(Option<Value>, Option<String>)> + Send;

#[pyclass(frozen, module = "tutte._core")]
pub struct Stream(Arc<Resident<Mutex<Box<Source>>>>);

impl Stream {
    pub fn value(source: Box<Source>) -> Value {
        plain(Self(Arc::new(Resident::new(Mutex::new(source)))))
    }
}

#[pymethods]
impl Stream {
    /// `call` is the one that made the stream, so that Ctrl-C cancels it.
    fn advance(&self, py: Python<'_>, call: &Call) -> Result<Py<PyAny>> {
        let source = self.0.clone();
        call.run(py, move |context| {
            let (piece, status) = source.lock().unwrap_or_else(PoisonError::into_inner)(context)?;
            Ok(record!(piece: optional(piece), status: plain(status)))
        })
    }
}
