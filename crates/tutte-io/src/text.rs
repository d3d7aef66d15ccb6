//! A file as blocks of whole lines. A line ends in LF, CRLF or a bare CR.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use memchr::{memchr2, memrchr2};

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::line::Line;

/// The longest line, which an adjacency list of twenty million neighbours stays within.
pub const MAX_LINE_BYTES: usize = 256 << 20;

/// The largest file, once unpacked, of those that are read whole: tables to join, and Parquet.
pub const MAX_TABLE_BYTES: u64 = 64 << 30;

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

/// A file's bytes, unpacked if it ends in `.gz`, and its name. `-` is standard input.
pub(crate) fn open(path: &Path) -> Result<(Box<dyn Read>, String)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin()), "standard input".to_owned()));
    }
    let name = path.to_string_lossy().into_owned();
    let file = File::open(path).map_err(|error| Fault(ErrorKind::Io, error.to_string()).at(&name, None))?;
    let is_packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    Ok((if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) }, name))
}

/// UTF-8, from that or from UTF-16 with a byte-order mark.
pub(crate) fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub(crate) fn read_whole(input: impl Read) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    input.take(MAX_TABLE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| read_fault(&error))?;
    if bytes.len() as u64 > MAX_TABLE_BYTES {
        return Err(Fault(
            ErrorKind::Limit,
            format!("it is larger than the limit of {} GiB", MAX_TABLE_BYTES >> 30),
        ));
    }
    Ok(bytes)
}

fn read_fault(error: &io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Fault(ErrorKind::Truncated, "the compressed file is truncated".to_owned())
        }
        _ => Fault(ErrorKind::Io, error.to_string()),
    }
}

pub(crate) struct Text<'a> {
    input: Box<dyn Read + 'a>,
    pub name: String,
    buffer: Vec<u8>,
    /// `buffer[start..whole]` is whole lines that have not been consumed.
    start: usize,
    whole: usize,
    finished: bool,
    /// The lines consumed so far.
    pub lines: u64,
}

impl<'a> Text<'a> {
    pub fn new(input: impl Read + 'a, name: &str) -> Self {
        Self {
            input: Box::new(decoded(input)),
            name: name.to_owned(),
            buffer: Vec::new(),
            start: 0,
            whole: 0,
            finished: false,
            lines: 0,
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
            self.finished = read.map_err(|error| read_fault(&error).at(&self.name, None))? < BLOCK_BYTES;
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
            self.consume(next, 1);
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
