//! Tutte's errors as Python's exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::PyErr;
use pyo3::exceptions::{
    PyMemoryError, PyOSError, PyOverflowError, PyRuntimeError, PyTypeError, PyValueError,
};
use tutte::Error;
use tutte_io::ErrorKind;

pyo3::import_exception!(tutte._errors, DeviceError);
pyo3::import_exception!(tutte._errors, ReadError);

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Any failure. It can be made without the GIL.
pub enum Failure {
    Library(Error),
    Python(PyErr),
}

impl Failure {
    pub fn value(message: impl Into<String>) -> Self {
        Self::Python(PyValueError::new_err(message.into()))
    }

    pub fn of_type(message: impl Into<String>) -> Self {
        Self::Python(PyTypeError::new_err(message.into()))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<tutte_io::Error> for Failure {
    fn from(error: tutte_io::Error) -> Self {
        Self::Python(match error.kind {
            ErrorKind::Io => PyOSError::new_err(error.to_string()),
            _ => ReadError::new_err((error.to_string(), error.file, error.line)),
        })
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let error = match failure {
            Failure::Library(error) => error,
            Failure::Python(error) => return error,
        };
        let message = match &error {
            // The library's advice names a method that Python does not have.
            Error::Cast { what, position, value, to, is_in_range: true, .. } => {
                format!("{what} {position:?} is {value}, which {to} cannot hold exactly")
            }
            other => other.to_string(),
        };
        match error {
            Error::OutOfMemory { .. }
            | Error::OverBudget { .. }
            | Error::BufferTooLarge { .. }
            | Error::JoinTooLarge { .. } => PyMemoryError::new_err(message),
            Error::Overflow { .. }
            | Error::TooFar { .. }
            | Error::TotalRange { .. }
            | Error::ItemOverflow { .. }
            | Error::TooManyMappings { .. } => PyOverflowError::new_err(message),
            Error::UnsupportedType { .. } => {
                PyTypeError::new_err(format!("{message}; cast the input, or name another device"))
            }
            Error::WrongType { .. } => PyTypeError::new_err(message),
            Error::Unavailable { .. }
            | Error::DeviceFailed { .. }
            | Error::UnsupportedMethod { .. }
            | Error::MemberFailed { .. } => DeviceError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}

/// Turns a panic into a `RuntimeError`. pyo3's own exception for it is no `Exception`, and so would end a pool's worker.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let message = format!("Tutte has a bug, which please report: {}", text.unwrap_or("it panicked"));
        Err(PyRuntimeError::new_err(message).into())
    })
}
