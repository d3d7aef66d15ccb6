//! CSV that is safe to open. A spreadsheet runs a cell such as `=HYPERLINK(…)`, and cells come from strangers' files.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::terminal::{Terminal, printable};

static KEEPS_FORMULAS: AtomicBool = AtomicBool::new(false);
/// The start of the first formula that got a `'` before it, which spreadsheets take for the mark of text.
static FIRST_FORMULA: OnceLock<String> = OnceLock::new();

/// Has every CSV from now on give its cells exactly.
pub fn keep_formulas() {
    KEEPS_FORMULAS.store(true, Ordering::Relaxed);
}

pub fn warn_of_formulas(terminal: &Terminal) {
    if let Some(formula) = FIRST_FORMULA.get() {
        terminal.warn(&format!(
            "cells such as `{formula}` got a ' before them, so that a spreadsheet does not run them as formulas; --escape-formulas=no gives them exactly"
        ));
    }
}

/// A number with a sign runs nothing, and nor does a sign alone.
fn is_formula(cell: &[u8]) -> bool {
    let is_number = |rest: &[u8]| rest.iter().all(|byte| b"0123456789.,".contains(byte));
    match cell.trim_ascii() {
        [b'=' | b'@', _, ..] => true,
        cell @ [b'+' | b'-', rest @ ..] => {
            !is_number(rest) && !str::from_utf8(cell).is_ok_and(|text| text.parse::<f64>().is_ok())
        }
        _ => false,
    }
}

/// Whether a row that starts with this cell, unless it is quoted, could be read as a comment. A tag such as `#rust` cannot.
fn is_like_a_comment(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii_start(), [b'#' | b'%', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphabetic))
}

/// Whether whole rows have no quote, and no cell that starts as a formula or a comment may. It has no early exit, so that it
/// runs on vectors.
fn are_plain(rows: &[u8]) -> bool {
    let may_start = |byte: u8| {
        (byte <= b' ')
            | (byte == b'=')
            | (byte == b'@')
            | (byte == b'+')
            | (byte == b'-')
            | (byte == b'#')
            | (byte == b'%')
    };
    let is_odd =
        |before: u8, byte: u8| (byte == b'"') | (((before == b',') | (before == b'\n')) & may_start(byte));
    let pairs = rows.iter().zip(&rows[1..]);
    !pairs.fold(is_odd(b'\n', rows[0]), |any, (&before, &byte)| any | is_odd(before, byte))
}

/// Passes on the CSV that is written to it, with an eye on each cell.
pub struct Watched<W> {
    output: W,
    /// Whether to escape what could steer a terminal.
    is_for_terminal: bool,
    /// Whole cells, and from `start` one that has not ended.
    text: Vec<u8>,
    start: usize,
    is_within_quotes: bool,
    is_first_cell: bool,
}

impl<W> Watched<W> {
    pub fn new(output: W, is_for_terminal: bool) -> Self {
        Self {
            output,
            is_for_terminal,
            text: Vec::new(),
            start: 0,
            is_within_quotes: false,
            is_first_cell: true,
        }
    }

    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.is_within_quotes ^= byte == b'"';
            if matches!(byte, b',' | b'\n') && !self.is_within_quotes {
                self.end_cell();
                (self.start, self.is_first_cell) = (self.text.len() + 1, byte == b'\n');
            }
            self.text.push(byte);
        }
    }

    fn end_cell(&mut self) {
        let quote = usize::from(self.text.get(self.start) == Some(&b'"'));
        let cell = &self.text[self.start + quote..self.text.len() - quote];
        if !KEEPS_FORMULAS.load(Ordering::Relaxed) && is_formula(cell) {
            FIRST_FORMULA.get_or_init(|| format!("{:.40}", String::from_utf8_lossy(cell)));
            self.text.insert(self.start + quote, b'\'');
        } else if self.is_first_cell && quote == 0 && is_like_a_comment(cell) {
            self.text.insert(self.start, b'"');
            self.text.push(b'"');
        }
        if self.is_for_terminal {
            let cell = self.text.split_off(self.start);
            self.text.extend(printable(&String::from_utf8_lossy(&cell)).bytes());
        }
    }
}

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let after = |line_end: Option<usize>| line_end.map_or(0, |at| at + 1);
        let (head, rest) = bytes.split_at(after(bytes.iter().position(|&byte| byte == b'\n')));
        let (rows, tail) = rest.split_at(after(rest.iter().rposition(|&byte| byte == b'\n')));
        self.add(head);
        if !self.is_for_terminal && !self.is_within_quotes && !rows.is_empty() && are_plain(rows) {
            self.text.extend(rows);
            self.start = self.text.len();
        } else {
            self.add(rows);
        }
        self.add(tail);
        let whole = self.text.drain(..std::mem::take(&mut self.start));
        self.output.write_all(whole.as_slice()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
