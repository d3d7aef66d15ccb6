//! Splits text into rows of cells.

use std::borrow::Cow;

use super::plain::plain_row;
use crate::TableOptions;
use crate::error::Fault;
use crate::text::{after_break, count_lines, line_end};

/// The most cells that a row of a cost matrix may have.
pub const MAX_ROW_CELLS: usize = 4_000_000;
/// The most columns that any other table may have.
pub const MAX_COLUMNS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Delimiter {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Each line is one cell.
    None,
}

impl Delimiter {
    pub fn as_char(self) -> Option<char> {
        match self {
            Self::Byte(byte) => Some(byte.into()),
            Self::Spaces => Some(' '),
            Self::None => None,
        }
    }
}

/// How a table is written.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: Delimiter,
    pub has_quotes: bool,
    /// Whether the spaces around a cell that is not quoted are part of it.
    pub keeps_spaces: bool,
    /// Whether a third cell such as `{'weight': 1}` runs to the end of its line.
    pub has_attributes: bool,
    /// Among spaces, a `#` or `%` after so many cells starts a comment.
    pub cells_before_remark: usize,
    pub most_cells: usize,
    /// Whether a line such as `----+---`, which database shells and Markdown draw below a header, is no row.
    pub has_rules: bool,
}

impl Dialect {
    #[inline]
    pub fn is_rule(self, cells: &[Field<'_>]) -> bool {
        self.has_rules
            && cells.iter().all(|cell| cell.bytes().all(|byte| b"-=+:| ".contains(&byte)))
            && cells.iter().any(|cell| cell.contains("---") || cell.contains("==="))
    }
}

pub(super) type Field<'a> = Cow<'a, str>;

/// Why a row could not be split.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BadRow {
    /// A quoted cell runs past the end of the text; more text may close it.
    Unclosed,
    AfterQuote,
    /// Tab-separated files often leave quotes unescaped.
    SwallowsRows,
    TooWide,
}

pub(crate) const UNCLOSED_QUOTE: &str = "a quote is never closed";

impl BadRow {
    pub fn fault(self, dialect: Dialect, options: &TableOptions) -> Fault {
        let cause = match self {
            Self::Unclosed => UNCLOSED_QUOTE,
            Self::SwallowsRows => {
                "a quote opens a cell that runs over further rows; write a lone quote as \"\"\"\""
            }
            Self::AfterQuote => "text follows a closing quote; inside quotes, write a quote twice",
            Self::TooWide => {
                return Fault::limit(format!(
                    "the row has more than the limit of {} cells",
                    dialect.most_cells
                ));
            }
        };
        Fault::malformed(format!(
            "{cause}; if quotes are plain characters, say {}",
            options.flag("literal-quotes")
        ))
    }
}

/// A cursor over rows.
pub(super) struct Rows<'a> {
    text: &'a str,
    dialect: Dialect,
    /// The bytes that end an unquoted cell.
    stops: [bool; 256],
    /// The bytes and the lines that have been passed.
    pub position: usize,
    pub lines: u64,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let mut stops = [false; 256];
        let separators = match dialect.delimiter {
            Delimiter::Byte(byte) => [byte; 2],
            Delimiter::Spaces => [b' ', b'\t'],
            Delimiter::None => [b'\n'; 2],
        };
        separators.iter().chain(b"\r\n").for_each(|&byte| stops[usize::from(byte)] = true);
        Self { text, dialect, stops, position: 0, lines: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.position == self.text.len()
    }

    /// The next line, if it starts with `#` or `%`.
    #[inline]
    pub fn marked(&self) -> Option<&'a str> {
        let start = self.skip_padding(self.position);
        let is_marked = matches!(self.text.as_bytes().get(start), Some(b'#' | b'%'));
        is_marked.then(|| &self.text[start..line_end(self.text.as_bytes(), start).0])
    }

    pub fn skip_line(&mut self) {
        self.position = line_end(self.text.as_bytes(), self.position).1;
        self.lines += 1;
    }

    /// Fills `rows` for as long as each row is `N` plain numbers with single delimiters between them,
    /// and returns how many that was. [`next`](Self::next) reads such rows too, with the same result.
    #[inline]
    pub fn next_plain<const N: usize>(&mut self, rows: &mut [[u64; N]]) -> usize {
        let (mut count, mut position) = (0, self.position);
        while count < rows.len()
            && let Some(length) =
                plain_row(&self.text.as_bytes()[position..], self.dialect.delimiter, &mut rows[count])
        {
            (count, position) = (count + 1, position + length);
        }
        (self.position, self.lines) = (position, self.lines + count as u64);
        count
    }

    /// Puts the next row in `cells`. A blank line has none. At a bad row the cursor stays.
    #[inline]
    pub fn next(&mut self, cells: &mut Vec<Field<'a>>) -> Result<(), BadRow> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let spaces = self.dialect.delimiter == Delimiter::Spaces;
        let (mut at, mut lines) = (self.position, self.lines + 1);
        cells.clear();
        loop {
            let (padded, start) = (at, self.skip_padding(at));
            at = match bytes.get(start) {
                None | Some(b'\n' | b'\r') if spaces || cells.is_empty() => start,
                Some(b'#' | b'%') if spaces && cells.len() >= self.dialect.cells_before_remark => {
                    line_end(bytes, start).0
                }
                Some(b'"') if self.dialect.has_quotes => self.quoted(start + 1, cells, &mut lines)?,
                Some(b'{') if self.dialect.has_attributes && cells.len() == 2 => {
                    let end = line_end(bytes, start).0;
                    cells.push(text[start..end].into());
                    end
                }
                _ => {
                    let rest = bytes[start..].iter().position(|&byte| self.stops[usize::from(byte)]);
                    let end = rest.map_or(bytes.len(), |length| start + length);
                    let keeps_spaces = self.dialect.keeps_spaces && !spaces;
                    cells.push(
                        if keeps_spaces { &text[padded..end] } else { text[start..end].trim_ascii_end() }
                            .into(),
                    );
                    end
                }
            };
            self.position = match bytes.get(at) {
                None => at,
                Some(b'\n' | b'\r') => after_break(bytes, at),
                Some(_) if cells.len() == self.dialect.most_cells => return Err(BadRow::TooWide),
                Some(_) => {
                    at += 1;
                    continue;
                }
            };
            self.lines = lines;
            return Ok(());
        }
    }

    #[inline]
    fn skip_padding(&self, mut at: usize) -> usize {
        let tabs_separate = self.dialect.delimiter == Delimiter::Byte(b'\t');
        while self
            .text
            .as_bytes()
            .get(at)
            .is_some_and(|&byte| byte == b' ' || (byte == b'\t' && !tabs_separate))
        {
            at += 1;
        }
        at
    }

    /// Adds the cell whose opening quote is before `start`, counts its line breaks, and returns where it ends.
    fn quoted(&self, start: usize, cells: &mut Vec<Field<'a>>, lines: &mut u64) -> Result<usize, BadRow> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let (mut cell, mut at) = (Cow::Borrowed(""), start);
        loop {
            let quote = at + memchr::memchr(b'"', &bytes[at..]).ok_or(BadRow::Unclosed)?;
            let doubled = bytes.get(quote + 1) == Some(&b'"');
            let part = &text[at..quote + usize::from(doubled)];
            if at == start {
                cell = part.into()
            } else {
                cell.to_mut().push_str(part)
            }
            at = quote + 1 + usize::from(doubled);
            if !doubled {
                break;
            }
        }
        let breaks = count_lines(cell.as_bytes());
        if breaks > 0 && self.dialect.delimiter == Delimiter::Byte(b'\t') && cell.contains('\t') {
            return Err(BadRow::SwallowsRows);
        }
        *lines += breaks;
        cells.push(cell);
        let end = if self.dialect.delimiter == Delimiter::Spaces { at } else { self.skip_padding(at) };
        match bytes.get(end) {
            Some(&byte) if !self.stops[usize::from(byte)] => Err(BadRow::AfterQuote),
            _ => Ok(end),
        }
    }
}

/// The cells of one line, if it can be split.
pub(super) fn split(line: &str, dialect: Dialect) -> Option<Vec<Field<'_>>> {
    let mut cells = Vec::new();
    Rows::new(line, dialect).next(&mut cells).ok().map(|()| cells)
}

/// How many cells there are up to the last that has more than spaces in it.
pub(super) fn extent(cells: &[Field<'_>]) -> usize {
    cells.iter().rposition(|cell| !cell.trim_ascii().is_empty()).map_or(0, |last| last + 1)
}
