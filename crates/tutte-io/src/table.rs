//! Splits delimited text into rows of cells.
//!
//! A CSV library would not do here: edge lists are also split at runs of spaces, have comments of two
//! kinds, and put spaces around quoted cells.

use std::borrow::Cow;

use crate::error::Fault;
use crate::number::looks_numeric;
use crate::plain::plain_row;
use crate::text::{Text, after_break, line_end};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delimiter {
    /// Any run of spaces and tabs.
    Spaces,
    Byte(u8),
}

pub(crate) type Cell<'a> = Cow<'a, [u8]>;

/// Why a row could not be split.
pub(crate) enum BadRow {
    /// A quoted cell runs past the end of the text; more text may close it.
    Unclosed,
    AfterQuote,
    /// Tab-separated files often leave quotes unescaped.
    SwallowsRows,
}

impl From<BadRow> for Fault {
    fn from(bad: BadRow) -> Self {
        Self::malformed(match bad {
            BadRow::Unclosed => "a quote is never closed",
            BadRow::SwallowsRows => {
                "a quote opens a cell that runs over further rows; write a lone quote as \"\"\"\""
            }
            BadRow::AfterQuote => "text follows a closing quote; inside quotes, write a quote twice",
        })
    }
}

/// Gives `take` each row of the text that is left, and places its fault.
pub(crate) fn each_row(
    text: &mut Text<'_>,
    delimiter: Delimiter,
    mut take: impl FnMut(&[Cell<'_>]) -> Result<(), Fault>,
) -> crate::Result<()> {
    each_row_of(text, |block| Rows::new(block, delimiter), |cells, _| take(cells))
}

/// As [`each_row`], with the caller's kind of `cursor`, and each row's line.
pub(crate) fn each_row_of(
    text: &mut Text<'_>,
    cursor: impl Fn(&[u8]) -> Rows<'_>,
    mut take: impl FnMut(&[Cell<'_>], u64) -> Result<(), Fault>,
) -> crate::Result<()> {
    let name = text.name.clone();
    while !text.block()?.is_empty() {
        let first_line = text.lines + 1;
        let (mut rows, mut cells) = (cursor(text.block()?), Vec::new());
        let (bytes, lines, unclosed) = loop {
            match rows.next(&mut cells) {
                Ok(true) => take(&cells, first_line + rows.row_lines),
                Ok(false) => break (rows.position, rows.lines, false),
                Err(BadRow::Unclosed) => break (rows.row_position, rows.row_lines, true),
                Err(bad) => Err(bad.into()),
            }
            .map_err(|fault| fault.at(&name, first_line + rows.row_lines))?;
        };
        text.consume(bytes, lines);
        if unclosed && !text.extend()? {
            return Err(Fault::from(BadRow::Unclosed).at(&name, text.lines + 1));
        }
    }
    Ok(())
}

/// Whether the text starts with a header behind a `#`, as NumPy's `savetxt` writes one: known names, and a
/// word for each number of the next line.
pub(crate) fn has_commented_header(text: &[u8], is_known: impl Fn(&[Cell<'_>]) -> bool) -> bool {
    fn words(line: &[u8]) -> Vec<Cell<'_>> {
        line.split(|byte| b",;|\t ".contains(byte)).filter(|word| !word.is_empty()).map(Cell::from).collect()
    }
    let Some(text) = text.strip_prefix(b"#") else { return false };
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).map(words);
    lines.next().zip(lines.next()).is_some_and(|(names, row)| {
        is_known(&names) && names.len() == row.len() && row.iter().all(|word| looks_numeric(word))
    })
}

/// A cursor over rows. It passes over comments (`#`, `%`) and rows whose cells are all empty.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    text: &'a [u8],
    delimiter: Delimiter,
    /// The bytes that end an unquoted cell.
    stops: [bool; 256],
    keeps_empty_cells: bool,
    keeps_marked_rows: bool,
    /// The bytes and the lines that have been passed.
    pub position: usize,
    pub lines: u64,
    /// The same before the last row, whether or not it could be split.
    pub row_position: usize,
    pub row_lines: u64,
    /// The lines before a comment that has the delimiter in it and no space after its mark.
    pub row_like_comment: Option<u64>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], delimiter: Delimiter) -> Self {
        let mut stops = [false; 256];
        let separators = match delimiter {
            Delimiter::Spaces => [b' ', b'\t'],
            Delimiter::Byte(byte) => [byte; 2],
        };
        separators.iter().chain(b"\r\n").for_each(|&byte| stops[usize::from(byte)] = true);
        Self {
            text,
            delimiter,
            stops,
            keeps_empty_cells: false,
            keeps_marked_rows: false,
            position: 0,
            lines: 0,
            row_position: 0,
            row_lines: 0,
            row_like_comment: None,
        }
    }

    /// For a table that must lose no row: a comment has a space after its mark, or no delimiter.
    pub fn with_marked_rows(text: &'a [u8], delimiter: Delimiter) -> Self {
        Self { keeps_marked_rows: true, ..Self::new(text, delimiter) }
    }

    /// The same for a table in which an empty cell means something: only lines with no delimiter are blank.
    pub fn with_empty_cells(text: &'a [u8], delimiter: Delimiter) -> Self {
        Self { keeps_empty_cells: delimiter != Delimiter::Spaces, ..Self::with_marked_rows(text, delimiter) }
    }

    /// Puts the next row in `cells`, without its empty cells at the end, and says whether there was one.
    #[inline]
    pub fn next(&mut self, cells: &mut Vec<Cell<'a>>) -> Result<bool, BadRow> {
        cells.clear();
        while cells.is_empty() && self.position < self.text.len() {
            (self.row_position, self.row_lines) = (self.position, self.lines);
            self.split(cells)?;
            self.lines += 1;
            if !self.keeps_empty_cells || cells.len() == 1 {
                while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            }
        }
        Ok(!cells.is_empty())
    }

    /// Fills `rows` for as long as each row is `N` plain numbers with single delimiters between them,
    /// and returns how many that was. [`next`](Self::next) reads such rows too, with the same result.
    pub fn next_plain<const N: usize>(&mut self, rows: &mut [[u64; N]]) -> usize {
        let (mut count, mut position) = (0, self.position);
        while count < rows.len()
            && let Some(length) = plain_row(&self.text[position..], self.delimiter, &mut rows[count])
        {
            (count, position) = (count + 1, position + length);
        }
        (self.position, self.lines) = (position, self.lines + count as u64);
        count
    }

    #[inline]
    fn split(&mut self, cells: &mut Vec<Cell<'a>>) -> Result<(), BadRow> {
        let (text, spaces) = (self.text, self.delimiter == Delimiter::Spaces);
        let mut at = self.position;
        loop {
            at = self.skip_padding(at);
            match text.get(at) {
                // Ids may start with `#`, so only a whole line or what follows both ids is a comment.
                Some(b'#' | b'%') if spaces && cells.len() >= 2 => at = line_end(text, at).0,
                Some(b'#' | b'%') if cells.is_empty() && !self.starts_a_cell(at) => at = self.comment(at),
                Some(b'"') => at = self.quoted(at + 1, cells)?,
                _ => {
                    let start = at;
                    while text.get(at).is_some_and(|&byte| !self.stops[usize::from(byte)]) {
                        at += 1;
                    }
                    cells.push(Cow::Borrowed(text[start..at].trim_ascii_end()));
                }
            }
            match text.get(at) {
                None => break self.position = at,
                Some(b'\n' | b'\r') => break self.position = after_break(text, at),
                Some(_) => at += 1,
            }
        }
        Ok(())
    }

    /// Whether the mark of a comment is part of a cell: a spreadsheet's `#,source,target`, or in a matrix
    /// `#N/A,1,2`, since a row that is lost there renumbers the others.
    fn starts_a_cell(&self, at: usize) -> bool {
        if let (true, Delimiter::Byte(byte)) = (self.keeps_marked_rows, self.delimiter) {
            let rest = &self.text[at + 1..line_end(self.text, at).0];
            return !rest.starts_with(b" ") && rest.contains(&byte);
        }
        matches!(self.text[at..], [b'#', byte @ (b',' | b';'), next, ..] if self.delimiter == Delimiter::Byte(byte) && next.is_ascii_alphabetic())
    }

    /// Passes over the comment that starts at `at`, and returns where it ends.
    fn comment(&mut self, at: usize) -> usize {
        let (end, _) = line_end(self.text, at);
        let comment = &self.text[at + 1..end];
        if let Delimiter::Byte(byte) = self.delimiter
            && comment.first().is_some_and(|first| !first.is_ascii_whitespace())
            && comment.split(|&each| each == byte).filter(|cell| !cell.is_empty()).count() > 1
        {
            self.row_like_comment.get_or_insert(self.lines);
        }
        end
    }

    #[inline]
    fn skip_padding(&self, mut at: usize) -> usize {
        let tabs_separate = self.delimiter == Delimiter::Byte(b'\t');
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
        if breaks > 0 && self.delimiter == Delimiter::Byte(b'\t') && cell.contains(&b'\t') {
            return Err(BadRow::SwallowsRows);
        }
        self.lines += breaks;
        cells.push(cell);
        let end = if self.delimiter == Delimiter::Spaces { at } else { self.skip_padding(at) };
        match text.get(end) {
            Some(&byte) if !self.stops[usize::from(byte)] => Err(BadRow::AfterQuote),
            _ => Ok(end),
        }
    }
}
