//! A file as blocks of whole lines. A line ends in LF, CRLF or a bare CR.

use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr2, memrchr2};

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::line::Line;
use crate::source::open;

/// The longest line, which an adjacency list of twenty million neighbours stays within. A run of blank lines
/// and comments may be as long.
pub const MAX_LINE_BYTES: usize = 256 << 20;

const BLOCK_BYTES: usize = 4 << 20;

/// Where the line that starts at `from` ends, and where the next one starts.
pub(crate) fn line_end(text: &[u8], from: usize) -> (usize, usize) {
    match memchr2(b'\n', b'\r', &text[from..]) {
        Some(length) => (from + length, after_break(text, from + length)),
        None => (text.len(), text.len()),
    }
}

/// The position after the line break at `at`.
#[inline]
pub(crate) fn after_break(text: &[u8], at: usize) -> usize {
    at + if text[at..].starts_with(b"\r\n") { 2 } else { 1 }
}

/// How files that are not text begin, and what to do with them.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "the input is compressed; give it a name that ends in .gz, or unpack it"),
    (b"\x28\xb5\x2f\xfd", "the input is compressed with zstd; unpack it"),
    (b"PK\x03\x04", "this is a zip archive or a spreadsheet; unpack it, or save it as CSV"),
    (b"\xd0\xcf\x11\xe0", "this is an Office document; save it as CSV"),
    (
        b"PAR1\x15",
        "this is a Parquet file; where that is read, end its name in .parquet or say --format parquet",
    ),
    (b"\x93NUMPY", "this is a NumPy array; where that is read, end its name in .npy or say --format npy"),
];

pub(crate) struct Text<'a> {
    input: Box<dyn Read + 'a>,
    pub name: String,
    buffer: Vec<u8>,
    /// `buffer[start..whole]` is whole lines that have not been consumed.
    start: usize,
    whole: usize,
    finished: bool,
    /// The bytes of blank lines and comments since the last content.
    idle: usize,
    /// The lines consumed so far.
    pub lines: u64,
    /// What the user should hear about the splitting.
    pub notes: Vec<String>,
}

impl<'a> Text<'a> {
    /// `input` is UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(input: impl Read + 'a, name: &str) -> Self {
        Self {
            input: Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)),
            name: name.to_owned(),
            buffer: Vec::new(),
            start: 0,
            whole: 0,
            finished: false,
            idle: 0,
            lines: 0,
            notes: Vec::new(),
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        open(path).map(|(input, name)| Self::new(input, &name))
    }

    /// Some whole lines that have not been consumed; none at the end of the file.
    pub fn block(&mut self) -> Result<&[u8]> {
        if self.start == self.whole {
            self.extend()?;
        }
        Ok(&self.buffer[self.start..self.whole])
    }

    /// Adds at least a line to the block, and says whether there was one.
    pub fn extend(&mut self) -> Result<bool> {
        self.buffer.drain(..self.start);
        self.whole -= std::mem::take(&mut self.start);
        let before = self.whole;
        while self.whole == before && !self.finished {
            let searched = self.buffer.len().saturating_sub(1).max(before);
            if self.buffer.len() > MAX_LINE_BYTES {
                let cause = format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
                return Err(Fault(ErrorKind::Limit, cause).at(&self.name, self.lines + 1));
            }
            let read = self.input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.buffer);
            self.finished = read.map_err(|error| Fault::from(error).at(&self.name, None))? < BLOCK_BYTES;
            if let Some((_, cause)) =
                OTHER_FORMATS.iter().find(|(start, _)| self.lines == 0 && self.buffer.starts_with(start))
            {
                return Err(self.file_error(ErrorKind::Format, *cause));
            }
            // A CR at the very end may be half of a CRLF.
            let fresh = &self.buffer[searched..];
            let last_break = memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh));
            self.whole = if self.finished {
                self.buffer.len()
            } else {
                last_break.map_or(before, |at| searched + at + 1)
            };
        }
        Ok(self.whole > before)
    }

    pub fn consume(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.lines += lines;
    }

    /// Consumes lines, and refuses too long a run of those without content.
    #[inline]
    pub fn pass(&mut self, bytes: usize, lines: u64, has_content: bool) -> Result<()> {
        self.consume(bytes, lines);
        self.idle = if has_content { 0 } else { self.idle + bytes };
        if self.idle > MAX_LINE_BYTES {
            let cause =
                format!("blank lines and comments run on past the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return Err(Fault(ErrorKind::Limit, cause).at(&self.name, self.lines));
        }
        Ok(())
    }

    /// The next line that is neither blank nor a comment, which starts with one of `marks`.
    pub fn content(&mut self, marks: &[u8]) -> Result<Option<Line<'_>>> {
        self.line_unless(|first| first.is_none_or(|first| marks.contains(&first)))
    }

    /// The next line whose first character after any spaces is not one to `skip`.
    pub fn line_unless(&mut self, skip: impl Fn(Option<u8>) -> bool) -> Result<Option<Line<'_>>> {
        loop {
            let block = self.block()?;
            if block.is_empty() {
                return Ok(None);
            }
            let (length, next) = line_end(block, 0);
            let skipped = skip(block[..length].trim_ascii_start().first().copied());
            let start = self.start;
            self.pass(next, 1, !skipped)?;
            if !skipped {
                return Ok(Some(Line::new(&self.buffer[start..start + length], &self.name, self.lines)));
            }
        }
    }

    pub fn file_error(&self, kind: ErrorKind, cause: impl Into<String>) -> Error {
        Fault(kind, cause.into()).at(&self.name, None)
    }

    /// The file ended with `missing` still to come.
    pub fn truncated(&self, missing: impl std::fmt::Display) -> Error {
        let line = (self.lines > 0).then_some(self.lines);
        Fault(ErrorKind::Truncated, format!("the file is truncated: it ends before {missing}"))
            .at(&self.name, line)
    }

    /// Refuses a file that ended with fewer `things` than its header declares.
    pub fn require_all(&self, things: &str, found: usize, declared: usize) -> Result<()> {
        if found < declared {
            return Err(self
                .truncated(format_args!("the {declared} {things} that its header declares, after {found}")));
        }
        Ok(())
    }
}
