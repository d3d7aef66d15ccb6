//! Splits delimited text into rows of cells.

use std::borrow::Cow;

use super::plain::plain_row;
use super::{Comments, Delimiter, Dialect, Keeps};
use crate::error::{ErrorKind, Fault};
use crate::text::{after_break, line_end};

/// The most cells that a row of a cost matrix may have.
pub const MAX_ROW_CELLS: usize = 4_000_000;

/// The most columns that any other table of text may have.
pub const MAX_COLUMNS: usize = 100_000;

/// How many comments' shapes are kept.
const MOST_REMARKS: usize = 64;

/// A line that was taken for a comment, though it might be a row.
#[derive(Clone, Copy)]
pub(crate) struct Remark {
    /// The lines before it.
    pub lines: u64,
    pub cells: usize,
    /// Whether a space follows its mark.
    pub is_spaced: bool,
}

pub(crate) fn remark_note(line: u64) -> String {
    format!("line {line} was skipped as a comment; quote a first cell that starts with # or %")
}

pub(crate) type Cell<'a> = Cow<'a, [u8]>;

/// Why a row could not be split.
pub(crate) enum BadRow {
    /// A quoted cell runs past the end of the text; more text may close it.
    Unclosed,
    AfterQuote,
    /// Tab-separated files often leave quotes unescaped.
    SwallowsRows,
    TooWide,
}

impl BadRow {
    pub fn fault(self, dialect: Dialect<'_>) -> Fault {
        let cause = match self {
            Self::Unclosed => "a quote is never closed",
            Self::SwallowsRows => {
                "a quote opens a cell that runs over further rows; write a lone quote as \"\"\"\""
            }
            Self::AfterQuote => "text follows a closing quote; inside quotes, write a quote twice",
            Self::TooWide => {
                let cause = format!("the row has more than the limit of {} cells", dialect.most_cells);
                return Fault(ErrorKind::Limit, cause);
            }
        };
        match dialect.keeps {
            Keeps::Everything => {
                Fault::malformed(format!("{cause}; if quotes are plain characters, say --literal-quotes"))
            }
            _ => Fault::malformed(cause),
        }
    }
}

/// A cursor over rows.
pub(crate) struct Rows<'a> {
    text: &'a [u8],
    dialect: Dialect<'a>,
    /// The bytes that end an unquoted cell.
    stops: [bool; 256],
    /// The bytes and the lines that have been passed.
    pub position: usize,
    pub lines: u64,
    /// The same before the last row, whether or not it could be split.
    pub row_position: usize,
    pub row_lines: u64,
    /// The first comment of each shape.
    pub remarks: Vec<Remark>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect<'a>) -> Self {
        let mut stops = [false; 256];
        let separators = match dialect.delimiter {
            Delimiter::Spaces => [b' ', b'\t'],
            Delimiter::Byte(byte) => [byte; 2],
        };
        separators.iter().chain(b"\r\n").for_each(|&byte| stops[usize::from(byte)] = true);
        Self {
            text,
            dialect,
            stops,
            position: 0,
            lines: 0,
            row_position: 0,
            row_lines: 0,
            remarks: Vec::new(),
        }
    }

    /// Puts the next row in `cells`, and says whether there was one.
    #[inline]
    pub fn next(&mut self, cells: &mut Vec<Cell<'a>>) -> Result<bool, BadRow> {
        cells.clear();
        while cells.is_empty() && self.position < self.text.len() {
            (self.row_position, self.row_lines) = (self.position, self.lines);
            self.split(cells)?;
            self.lines += 1;
            match self.dialect.keeps {
                Keeps::Everything => {
                    if cells.len() == 1 && self.text[self.row_position..self.position].trim_ascii().is_empty()
                    {
                        cells.clear();
                    }
                    return Ok(true);
                }
                Keeps::EmptyCells if cells.len() > 1 && self.dialect.delimiter != Delimiter::Spaces => {}
                _ => while cells.pop_if(|cell| cell.is_empty()).is_some() {},
            }
        }
        Ok(!cells.is_empty())
    }

    /// Fills `rows` for as long as each row is `N` plain numbers with single delimiters between them,
    /// and returns how many that was. [`next`](Self::next) reads such rows too, with the same result.
    pub fn next_plain<const N: usize>(&mut self, rows: &mut [[u64; N]]) -> usize {
        let (mut count, mut position) = (0, self.position);
        while count < rows.len()
            && let Some(length) = plain_row(&self.text[position..], self.dialect.delimiter, &mut rows[count])
        {
            (count, position) = (count + 1, position + length);
        }
        (self.position, self.lines) = (position, self.lines + count as u64);
        count
    }

    #[inline]
    fn split(&mut self, cells: &mut Vec<Cell<'a>>) -> Result<(), BadRow> {
        let (text, spaces) = (self.text, self.dialect.delimiter == Delimiter::Spaces);
        let keeps_spaces = self.dialect.keeps == Keeps::Everything && !spaces;
        let mut at = self.position;
        loop {
            let padded = at;
            at = self.skip_padding(at);
            match text.get(at) {
                Some(b'#' | b'%') if self.is_comment(at, cells.len()) => at = self.comment(at, cells.len()),
                Some(b'"') if self.dialect.has_quotes => at = self.quoted(at + 1, cells)?,
                _ => {
                    let start = at;
                    at = self.cell_end(at);
                    let cell =
                        if keeps_spaces { &text[padded..at] } else { text[start..at].trim_ascii_end() };
                    cells.push(Cow::Borrowed(cell));
                }
            }
            match text.get(at) {
                None => break self.position = at,
                Some(b'\n' | b'\r') => break self.position = after_break(text, at),
                Some(_) if cells.len() == self.dialect.most_cells => return Err(BadRow::TooWide),
                Some(_) => at += 1,
            }
        }
        Ok(())
    }

    #[inline]
    fn cell_end(&self, mut at: usize) -> usize {
        while self.text.get(at).is_some_and(|&byte| !self.stops[usize::from(byte)]) {
            at += 1;
        }
        at
    }

    /// Whether the mark at `at`, after so many cells, starts a comment. Ids may start with `#`, so only a whole
    /// line can be one, or among spaces what follows both ids.
    fn is_comment(&self, at: usize, cells: usize) -> bool {
        match (self.dialect.comments, self.dialect.delimiter) {
            (Comments::None, _) => false,
            (Comments::Unless(is_known), _)
                if is_known(self.text[at..self.cell_end(at)].trim_ascii_end()) =>
            {
                false
            }
            (_, delimiter) if cells > 0 => delimiter == Delimiter::Spaces && cells >= 2,
            (_, Delimiter::Spaces) => true,
            (Comments::Spaced, Delimiter::Byte(byte)) => {
                let rest = &self.text[at + 1..line_end(self.text, at).0];
                rest.starts_with(b" ") || !rest.contains(&byte)
            }
            (_, Delimiter::Byte(byte)) => {
                !matches!(self.text[at..], [b'#', mark @ (b',' | b';'), next, ..] if mark == byte && next.is_ascii_alphabetic())
            }
        }
    }

    /// Passes over the comment that starts at `at`, after so many cells, and returns where it ends.
    fn comment(&mut self, at: usize, cells: usize) -> usize {
        let (end, _) = line_end(self.text, at);
        let comment = self.text[at..end].trim_ascii_end();
        let is_spaced = comment.get(1).is_none_or(u8::is_ascii_whitespace);
        if cells == 0 && self.remarks.len() < MOST_REMARKS {
            let parts = comment.split(|&byte| self.stops[usize::from(byte)]);
            let cells =
                match self.dialect.keeps == Keeps::Content || self.dialect.delimiter == Delimiter::Spaces {
                    true => parts.filter(|cell| !cell.is_empty()).count(),
                    false => parts.count(),
                };
            // Words after a space are prose, unless a delimiter parts them and there are digits.
            let is_prose = is_spaced
                && (cells == 1
                    || self.dialect.delimiter == Delimiter::Spaces
                    || !comment.iter().any(u8::is_ascii_digit));
            if !is_prose
                && !self.remarks.iter().any(|seen| (seen.cells, seen.is_spaced) == (cells, is_spaced))
            {
                self.remarks.push(Remark { lines: self.lines, cells, is_spaced });
            }
        }
        end
    }

    #[inline]
    fn skip_padding(&self, mut at: usize) -> usize {
        let tabs_separate = self.dialect.delimiter == Delimiter::Byte(b'\t');
        while self.text.get(at).is_some_and(|&byte| byte == b' ' || (byte == b'\t' && !tabs_separate)) {
            at += 1;
        }
        at
    }

    /// Adds the cell whose opening quote is before `start`, and returns where it ends.
    fn quoted(&mut self, start: usize, cells: &mut Vec<Cell<'a>>) -> Result<usize, BadRow> {
        let text = self.text;
        let mut cell = Cow::Borrowed(&text[..0]);
        let mut at = start;
        loop {
            let quote = at + memchr::memchr(b'"', &text[at..]).ok_or(BadRow::Unclosed)?;
            let doubled = text.get(quote + 1) == Some(&b'"');
            let part = &text[at..quote + usize::from(doubled)];
            if at == start {
                cell = Cow::Borrowed(part)
            } else {
                cell.to_mut().extend(part)
            }
            at = quote + 1 + usize::from(doubled);
            if !doubled {
                break;
            }
        }
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &cell).filter(|&at| after_break(&cell, at) == at + 1);
        let breaks = breaks.count() as u64;
        if breaks > 0 && self.dialect.delimiter == Delimiter::Byte(b'\t') && cell.contains(&b'\t') {
            return Err(BadRow::SwallowsRows);
        }
        self.lines += breaks;
        cells.push(cell);
        let end = if self.dialect.delimiter == Delimiter::Spaces { at } else { self.skip_padding(at) };
        match text.get(end) {
            Some(&byte) if !self.stops[usize::from(byte)] => Err(BadRow::AfterQuote),
            _ => Ok(end),
        }
    }
}
