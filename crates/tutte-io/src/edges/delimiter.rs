//! Guesses the delimiter of an edge list from its first rows.

use super::columns::{Found, ambiguous};
use crate::ReadOptions;
use crate::error::Fault;
use crate::format::extension;
use crate::number::looks_numeric;
use crate::table::{Delimiter, listing, sample};

/// The delimiters that the file may have, in the order in which they are believed.
pub(super) fn candidates(file: &str, options: &ReadOptions) -> Result<Vec<Delimiter>, Fault> {
    Delimiter::candidates(options.delimiter, if extension(file) == "csv" { b";,\t| " } else { b"\t;|, " })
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
    // Commas that may all be decimal marks come after the other marks.
    let may_be_decimal = all_words().any(|word| word.contains(&b','))
        && all_words().all(|word| has_commas_only_between_digits(word));
    let mut candidates = candidates.to_vec();
    candidates.sort_by_key(|&delimiter| {
        (delimiter == Delimiter::Spaces, may_be_decimal && delimiter == Delimiter::Byte(b','))
    });
    let Some(found @ Delimiter::Byte(byte)) = candidates.into_iter().filter(believable).find(splits_most)
    else {
        return Ok(Delimiter::Spaces);
    };

    // `a|1 b` is two cells either way. An extension settles that, and so does `a | b` or `a, b`.
    let rows = sample(text, found);
    let even = several_words && words.iter().all(|row| row.cells.len() == words[0].cells.len());
    let width = words.first().map_or(0, |row| row.cells.len());
    let like_edges = even && (width == 2 || (width == 3 && words.iter().all(|row| row.is_numeric(2))));
    let settled = (["csv", "tsv"].contains(&extension.as_str())
        && !(byte == b',' && may_be_decimal && width == 3))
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
