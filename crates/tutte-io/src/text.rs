//! A file as blocks of whole lines. A line ends in LF, CRLF or a bare CR.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr2, memrchr2};

use crate::TableOptions;
use crate::error::{Error, ErrorKind, Fault, Result, shown};
use crate::line::Line;
use crate::source::{Input, advice};

/// The longest line, which an adjacency list of twenty million neighbours stays within. A run of blank lines
/// and comments may be as long.
pub const MAX_LINE_BYTES: usize = 256 << 20;

const BLOCK_BYTES: usize = 1 << 20;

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

/// The length of the lines that end in some text. A CR at its very end may be half of a CRLF.
fn whole_lines(text: &[u8]) -> usize {
    memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text)).map_or(0, |at| at + 1)
}

/// How many lines end in some text.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| after_break(text, at) == at + 1).count() as u64
}

/// A file's bytes as UTF-8: from what its byte-order mark says, or else from the encoding that was stated.
pub(crate) fn decoded<'a>(input: Input<'a>, options: &TableOptions) -> impl Read + use<'a> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(options.encoding.map(|encoding| encoding.0)).bom_override(true);
    decoder.utf8_passthru(options.encoding.is_none()).strip_bom(true).build(input.reader())
}

/// Decoded lines as text. A fault comes with the lines before its own.
pub(crate) fn as_text<'a>(bytes: &'a [u8], options: &TableOptions) -> Result<&'a str, (u64, Fault)> {
    // A stated encoding turns bytes that it lacks into the replacement character.
    let replaced = || options.encoding.and_then(|_| memchr::memmem::find(bytes, "\u{fffd}".as_bytes()));
    let bad = match str::from_utf8(bytes) {
        Ok(text) => match memchr::memchr(0, bytes).or_else(replaced) {
            None => return Ok(text),
            Some(at) => at,
        },
        Err(error) => error.valid_up_to(),
    };
    let line = &bytes[memrchr2(b'\n', b'\r', &bytes[..bad]).map_or(0, |end| end + 1)..line_end(bytes, bad).0];
    Err((count_lines(&bytes[..bad]), undecoded(line, options)))
}

/// The fault of a line that is not text in the file's encoding.
pub(crate) fn undecoded(line: &[u8], options: &TableOptions) -> Fault {
    let (encoding, flag) =
        (options.encoding.map_or("UTF-8", |stated| stated.0.name()), options.flag("encoding"));
    let (why, example) =
        if line.contains(&0) { (", as it has a NUL", "utf-16le") } else { ("", "windows-1252") };
    let for_all = if options.flag_prefix.is_empty() { "" } else { ", or --encoding for all the files" };
    let line = shown(line);
    Fault::malformed(format!(
        "{line} is not {encoding} text{why}; name its encoding, as in {flag} {example}{for_all}"
    ))
}

pub(crate) fn endless_blanks() -> Fault {
    Fault::limit(format!("blank lines and comments run on past the limit of {} MiB", MAX_LINE_BYTES >> 20))
}

pub(crate) struct Text<'a> {
    input: Box<dyn Read + 'a>,
    pub name: String,
    buffer: Vec<u8>,
    /// `buffer[start..whole]` is whole lines that have not been consumed.
    start: usize,
    whole: usize,
    has_started: bool,
    finished: bool,
    /// The bytes of blank lines and comments since the last content.
    idle: usize,
    /// The lines consumed so far.
    pub lines: u64,
    options: &'a TableOptions,
}

impl<'a> Text<'a> {
    pub fn new(input: Input<'a>, options: &'a TableOptions) -> Self {
        let (name, input) = (input.name.clone(), Box::new(decoded(input, options)));
        let buffer = Vec::new();
        Self {
            input,
            name,
            buffer,
            start: 0,
            whole: 0,
            has_started: false,
            finished: false,
            idle: 0,
            lines: 0,
            options,
        }
    }

    /// Moves whole lines into the start of `lines`, as many as fit or else one, and returns their length. That is zero
    /// at the end of the file.
    pub fn take_lines(&mut self, lines: &mut Vec<u8>) -> Result<usize> {
        let held = &self.buffer[self.start..];
        lines.resize(lines.len().max(held.len()), 0);
        lines[..held.len()].copy_from_slice(held);
        let mut filled = held.len();
        while !self.finished && filled < lines.len() {
            let count = self
                .input
                .read(&mut lines[filled..])
                .map_err(|error| Fault::from(error).at(&self.name, None))?;
            (filled, self.finished) = (filled + count, count == 0);
        }
        let whole = if self.finished { filled } else { whole_lines(&lines[..filled]) };
        self.buffer.clear();
        self.buffer.extend(&lines[whole..filled]);
        (self.start, self.whole) = (0, 0);
        if whole == 0 && !self.finished {
            self.extend()?;
            return self.take_lines(lines);
        }
        Ok(whole)
    }

    /// Whether all of the file has been read, if not yet consumed.
    pub fn is_finished(&self) -> bool {
        self.finished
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
                return Err(Fault(ErrorKind::Limit, cause)
                    .at(&self.name, self.lines + count_lines(&self.buffer[..before]) + 1));
            }
            let is_start = !std::mem::replace(&mut self.has_started, true);
            self.buffer.reserve(BLOCK_BYTES);
            let read = self.input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.buffer);
            self.finished = read.map_err(|error| Fault::from(error).at(&self.name, None))? < BLOCK_BYTES;
            if let Some(fault) = is_start.then(|| advice(&self.buffer, self.options)).flatten() {
                return Err(fault.at(&self.name, None));
            }
            self.whole = match whole_lines(&self.buffer[searched..]) {
                _ if self.finished => self.buffer.len(),
                0 => before,
                length => searched + length,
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
            return Err(endless_blanks().at(&self.name, self.lines));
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
