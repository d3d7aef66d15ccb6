//! What is wrong with a file, and where.

use std::collections::TryReserveError;
use std::fmt;

/// The result of reading a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file that cannot be read. It displays as `file, line N: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// The line, from 1, if the fault has one.
    pub line: Option<u64>,
    /// The kind of fault.
    pub kind: ErrorKind,
    /// The cause, in words.
    pub cause: String,
}

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file cannot be opened, read or unpacked.
    Io,
    /// The format is unknown, or this variety of it is not a graph.
    Format,
    /// A line is not what the format allows.
    Malformed,
    /// The file ends before what its header promises.
    Truncated,
    /// A vertex is not one of the graph's.
    OutOfRange,
    /// A weight is negative, infinite or NaN.
    Weight,
    /// The file can be read in two ways, and an option must say which.
    Ambiguous,
    /// A size is past a stated limit, or past the memory.
    Limit,
    /// Another member of the team that reads the file has failed.
    Member,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// A fault whose place its finder does not know.
#[derive(Clone, Debug)]
pub(crate) struct Fault(pub ErrorKind, pub String);

impl Fault {
    pub fn malformed(cause: impl Into<String>) -> Self {
        Self(ErrorKind::Malformed, cause.into())
    }

    pub fn ambiguous(cause: impl Into<String>) -> Self {
        Self(ErrorKind::Ambiguous, cause.into())
    }

    pub fn format(cause: impl Into<String>) -> Self {
        Self(ErrorKind::Format, cause.into())
    }

    pub fn limit(cause: impl Into<String>) -> Self {
        Self(ErrorKind::Limit, cause.into())
    }

    /// Adds advice after the cause.
    pub fn advising(self, advice: &str) -> Self {
        Self(self.0, format!("{}; {advice}", self.1))
    }

    pub fn no_memory() -> Self {
        Self(ErrorKind::Limit, "memory ran out".to_owned())
    }

    pub fn at(self, file: &str, line: impl Into<Option<u64>>) -> Error {
        Error { file: file.to_owned(), line: line.into(), kind: self.0, cause: self.1 }
    }
}

impl From<TryReserveError> for Fault {
    fn from(_: TryReserveError) -> Self {
        Self::no_memory()
    }
}

/// Pushes, but fails where memory runs out.
#[inline]
pub(crate) fn try_push<T>(all: &mut Vec<T>, value: T) -> Result<(), Fault> {
    all.try_reserve(1)?;
    all.push(value);
    Ok(())
}

/// Part of a file as a message may show it: short, and with no control characters.
pub(crate) fn shown(bytes: impl AsRef<[u8]>) -> String {
    const MOST: usize = 60;
    let bytes = bytes.as_ref();
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST)]);
    let printable: String =
        text.chars().map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }).collect();
    format!("`{printable}{}`", if bytes.len() > MOST { "…" } else { "" })
}

/// The first of some cells or names, for a message.
pub(crate) fn listing(cells: impl IntoIterator<Item: AsRef<str>>) -> String {
    const MOST: usize = 20;
    let mut cells = cells.into_iter();
    let first: Vec<_> = cells.by_ref().take(MOST).map(|cell| shown(cell.as_ref())).collect();
    first.join(", ") + if cells.next().is_some() { ", …" } else { "" }
}
