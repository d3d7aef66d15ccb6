//! Guesses the delimiter of an edge list from its first rows.

use crate::format::extension;
use crate::number::looks_numeric;
use crate::table::{Cell, Delimiter, Rows};

/// The rows that decide the delimiter and the columns.
const SAMPLE_ROWS: usize = 200;

/// In the order in which they are believed.
pub(super) const CANDIDATES: [Delimiter; 5] = [
    Delimiter::Byte(b'\t'),
    Delimiter::Byte(b';'),
    Delimiter::Byte(b'|'),
    Delimiter::Byte(b','),
    Delimiter::Spaces,
];

/// One of the first rows.
pub(super) struct Row<'a> {
    pub cells: Vec<Cell<'a>>,
    /// The lines before it.
    pub lines: u64,
    /// The bytes and the lines up to its end.
    pub end: (usize, u64),
}

/// The first rows, up to one that this delimiter cannot split.
pub(super) fn sample(text: &[u8], delimiter: Delimiter) -> Vec<Row<'_>> {
    let mut rows = Rows::new(text, delimiter);
    let row = || {
        let mut cells = Vec::new();
        let found = rows.next(&mut cells).unwrap_or(false);
        found.then_some(Row { cells, lines: rows.row_lines, end: (rows.position, rows.lines) })
    };
    std::iter::from_fn(row).take(SAMPLE_ROWS).collect()
}

/// The delimiter of rows that have no header to go by.
pub(super) fn guess(text: &[u8], file: &str) -> Delimiter {
    let words = sample(text, Delimiter::Spaces);
    let several_words = !words.is_empty() && words.iter().all(|row| row.cells.len() >= 2);
    let every_word =
        |holds: fn(&[u8]) -> bool| words.iter().flat_map(|row| &row.cells).all(|word| holds(word));
    // In `1,2 3,4` and `a b 0,5` the commas are inside ids and numbers; in `1, 2` they are not.
    let commas_inside =
        several_words && extension(file) != "csv" && every_word(has_commas_only_between_digits);
    // Among numbers, spaces and tabs may be mixed, since no id has a space in it.
    if several_words && every_word(|word| looks_numeric(word) && has_commas_only_between_digits(word)) {
        return Delimiter::Spaces;
    }
    let splits_most = |&delimiter: &Delimiter| {
        let rows = sample(text, delimiter);
        // The first of several rows may be a title.
        let rows = &rows[usize::from(rows.len() > 1 && rows[0].cells.len() < 2)..];
        2 * rows.iter().filter(|row| row.cells.len() >= 2).count() > rows.len()
    };
    let believable =
        CANDIDATES.into_iter().filter(|&delimiter| !(commas_inside && delimiter == Delimiter::Byte(b',')));
    believable.into_iter().find(splits_most).unwrap_or(Delimiter::Spaces)
}

fn has_commas_only_between_digits(word: &[u8]) -> bool {
    let digit = |at: Option<usize>| at.and_then(|at| word.get(at)).is_some_and(u8::is_ascii_digit);
    (0..word.len()).all(|at| word[at] != b',' || (digit(at.checked_sub(1)) && digit(Some(at + 1))))
}
