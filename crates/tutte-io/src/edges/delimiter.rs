//! Guesses the delimiter of an edge list from its first rows.

use super::columns::{Found, ambiguous, listing};
use crate::ReadOptions;
use crate::error::{ErrorKind, Fault};
use crate::format::extension;
use crate::number::looks_numeric;
use crate::table::{Cell, Delimiter, Rows};

/// The rows that decide the delimiter and the columns.
const SAMPLE_ROWS: usize = 200;

/// One of the first rows.
pub(crate) struct Row<'a> {
    pub cells: Vec<Cell<'a>>,
    /// The lines before it.
    pub lines: u64,
    /// The bytes and the lines up to its end.
    pub end: (usize, u64),
}

impl Row<'_> {
    pub fn is_numeric(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| looks_numeric(cell))
    }
}

/// The delimiters that the file may have, in the order in which they are believed.
pub(super) fn candidates(file: &str, options: &ReadOptions) -> Result<Vec<Delimiter>, Fault> {
    let of = |&byte: &u8| if byte == b' ' { Delimiter::Spaces } else { Delimiter::Byte(byte) };
    match options.delimiter {
        Some(stated @ ('\t' | ' '..='~')) if !stated.is_alphanumeric() && stated != '"' => {
            Ok(vec![of(&(stated as u8))])
        }
        Some(stated) => Err(Fault(ErrorKind::Format, format!("{stated:?} cannot be a delimiter"))),
        None if extension(file) == "csv" => Ok(b";,\t| ".iter().map(of).collect()),
        None => Ok(b"\t;|, ".iter().map(of).collect()),
    }
}

/// The first rows, up to one that this delimiter cannot split.
pub(crate) fn sample(text: &[u8], delimiter: Delimiter) -> Vec<Row<'_>> {
    let mut rows = Rows::new(text, delimiter);
    let row = || {
        let mut cells = Vec::new();
        let found = rows.next(&mut cells).unwrap_or(false);
        found.then_some(Row { cells, lines: rows.row_lines, end: (rows.position, rows.lines) })
    };
    std::iter::from_fn(row).take(SAMPLE_ROWS).collect()
}

/// The delimiter of rows that have no header to go by.
pub(super) fn guess(text: &[u8], file: &str, candidates: &[Delimiter]) -> Found<Delimiter> {
    if let [stated] = *candidates {
        return Ok(stated);
    }
    let (words, extension) = (sample(text, Delimiter::Spaces), extension(file));
    let several_words = !words.is_empty() && words.iter().all(|row| row.cells.len() >= 2);
    let all_words = || words.iter().flat_map(|row| &row.cells);
    // In `1,2 3,4` and `a b 0,5` the commas are inside ids and numbers; in `1, 2` they are not.
    let commas_inside = several_words && all_words().all(|word| has_commas_only_between_digits(word));
    // Among numbers, spaces and tabs may be mixed, since no id has a space in it.
    if commas_inside && all_words().all(|word| looks_numeric(word)) {
        return Ok(Delimiter::Spaces);
    }
    let splits_most = |&delimiter: &Delimiter| {
        let rows = sample(text, delimiter);
        // The first of several rows may be a title.
        let rows = &rows[usize::from(rows.len() > 1 && rows[0].cells.len() < 2)..];
        2 * rows.iter().filter(|row| row.cells.len() >= 2).count() > rows.len()
    };
    let believable =
        |&delimiter: &Delimiter| !(commas_inside && delimiter == Delimiter::Byte(b',') && extension != "csv");
    let Some(found @ Delimiter::Byte(byte)) = candidates.iter().copied().filter(believable).find(splits_most)
    else {
        return Ok(Delimiter::Spaces);
    };

    // `a|1 b` is two cells either way. An extension settles that, and so does `a | b` or `a, b`.
    let rows = sample(text, found);
    let even = several_words && words.iter().all(|row| row.cells.len() == words[0].cells.len());
    let width = words.first().map_or(0, |row| row.cells.len());
    let like_edges = even && (width == 2 || (width == 3 && words.iter().all(|row| row.is_numeric(2))));
    let settled = ["csv", "tsv"].contains(&extension.as_str())
        || all_words().any(|word| word.starts_with(&[byte]) || word.ends_with(&[byte]));
    match rows.iter().zip(&words).find(|(row, words)| row.cells != words.cells) {
        Some((row, words)) if like_edges && !settled => ambiguous(
            row,
            format!(
                "the cells could be {} or {}; say which with --delimiter",
                listing(&row.cells),
                listing(&words.cells)
            ),
        ),
        _ => Ok(found),
    }
}

fn has_commas_only_between_digits(word: &[u8]) -> bool {
    let digit = |at: Option<usize>| at.and_then(|at| word.get(at)).is_some_and(u8::is_ascii_digit);
    (0..word.len()).all(|at| word[at] != b',' || (digit(at.checked_sub(1)) && digit(Some(at + 1))))
}
