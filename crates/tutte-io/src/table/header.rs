//! Finds the delimiter and the header of a table whose reader can tell how much sense a row makes.

use super::{Cell, Comments, Delimiter, Dialect, MAX_ROW_CELLS, sample};
use crate::error::Result;
use crate::number::looks_numeric;
use crate::text::Text;

/// How far down a header is looked for.
pub(crate) const TITLE_ROWS: usize = 20;

/// The sense of a row that can be read with no header.
pub(crate) const WHOLE_SENSE: usize = 8;

/// Picks the delimiter by which the first rows make the most `sense`, and passes over a `header` and any
/// title above it.
pub(crate) fn open_table<'a, H>(
    text: &mut Text<'_>,
    comments: Comments<'a>,
    sense: impl Fn(&[Cell<'_>]) -> usize,
    header: impl Fn(&[Cell<'_>]) -> Option<H>,
) -> Result<(Dialect<'a>, Option<H>)> {
    let block = text.block()?;
    let find_header = |delimiter: Delimiter| {
        let rows = sample(block, comments.with(delimiter));
        let mut above_data = rows.iter().take(TITLE_ROWS).take_while(|row| sense(&row.cells) < WHOLE_SENSE);
        above_data.find_map(|row| Some((header(&row.cells)?, row.end, row.cells.len())))
    };
    let score = |&delimiter: &Delimiter| {
        let rows: usize = sample(block, comments.with(delimiter)).iter().map(|row| sense(&row.cells)).sum();
        let width = find_header(delimiter).map_or(0, |(_, _, width)| width);
        // A header of several cells settles it, except at spaces, which any title has.
        (width > 1 && delimiter != Delimiter::Spaces, rows + width.min(1) * WHOLE_SENSE)
    };
    // Of equals, the last is taken.
    let candidates = [Delimiter::Spaces].into_iter().chain(b",|;\t".map(Delimiter::Byte));
    let delimiter = candidates.max_by_key(score).unwrap_or(Delimiter::Spaces);
    let (header, end) = find_header(delimiter).map(|(header, end, _)| (header, end)).unzip();
    let (bytes, lines) = end.unwrap_or_default();
    text.consume(bytes, lines);
    Ok((comments.with(delimiter), header))
}

/// Whether the text starts with a header behind a `#`, as NumPy's `savetxt` writes one: known names, and a
/// word for each number of the next line.
pub(crate) fn has_commented_header(text: &[u8], is_known: impl Fn(&[Cell<'_>]) -> bool) -> bool {
    fn words(line: &[u8]) -> Vec<Cell<'_>> {
        line.split(|byte| b",;|\t ".contains(byte))
            .filter(|word| !word.is_empty())
            .take(MAX_ROW_CELLS)
            .map(Cell::from)
            .collect()
    }
    let Some(text) = text.strip_prefix(b"#") else { return false };
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty()).map(words);
    lines.next().zip(lines.next()).is_some_and(|(names, row)| {
        is_known(&names) && names.len() == row.len() && row.iter().all(|word| looks_numeric(word))
    })
}
