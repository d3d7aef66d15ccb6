//! Finds the delimiter and the header of a table whose reader can tell how much sense a row makes.

use std::cmp::max_by_key;

use super::{Cell, Comments, Delimiter, Dialect, MAX_COLUMNS, Row, filled, listing, sample};
use crate::error::{ErrorKind, Fault, Result};
use crate::number::looks_numeric;
use crate::text::{Text, line_end};

/// How far down a header is looked for.
pub(crate) const TITLE_ROWS: usize = 20;

/// The sense of a row that can be read with no header.
pub(crate) const WHOLE_SENSE: usize = 8;

/// Picks the delimiter by which the first rows make the most `sense`, and passes over a `header` and any
/// title above it. A row up there that is like those below is refused, since it may be one of them.
pub(crate) fn open_table<'a, H>(
    text: &mut Text<'_>,
    comments: Comments<'a>,
    sense: impl Fn(&[Cell<'_>]) -> usize,
    header: impl Fn(&[Cell<'_>]) -> Option<H>,
) -> Result<(Dialect<'a>, Option<H>)> {
    uncomment_header(text, |names| sense(names) < WHOLE_SENSE && header(names).is_some())?;
    let (name, first_line) = (text.name.clone(), text.lines + 1);
    let block = text.block()?;
    let read_by = |delimiter: Delimiter| {
        let rows = sample(block, comments.with(delimiter));
        let mut unreadable =
            rows.iter().enumerate().take(TITLE_ROWS).filter(|(_, row)| sense(&row.cells) < WHOLE_SENSE);
        let found = unreadable.find_map(|(at, row)| Some((at, header(&row.cells)?)));
        let width = found.as_ref().map_or(0, |&(at, _)| rows[at].cells.len());
        let total: usize = rows.iter().map(|row| sense(&row.cells)).sum();
        // A header of several cells settles it, except at spaces, which any title has.
        let score = (width > 1 && delimiter != Delimiter::Spaces, total + width.min(1) * WHOLE_SENSE);
        (score, delimiter, rows, found)
    };
    // Of equals, the last is taken.
    let others = b",|;\t".iter().map(|&mark| read_by(Delimiter::Byte(mark)));
    let (_, delimiter, rows, found) =
        others.fold(read_by(Delimiter::Spaces), |best, next| max_by_key(best, next, |reading| reading.0));
    let Some((at, header)) = found else {
        return Ok((comments.with(delimiter), None));
    };
    let usual = rows.get(at + 1).map_or(0, |row| sense(&row.cells)).max(2);
    let is_like_the_rest =
        |row: &&Row<'_>| filled(&row.cells) >= filled(&rows[at].cells) && sense(&row.cells) >= usual;
    if let Some(row) = rows[..at].iter().find(is_like_the_rest) {
        let (above, names) = (listing(&row.cells), listing(&rows[at].cells));
        let cause = format!(
            "{above} could be a row, or a title above the header {names}; move it down, or start it with `# `"
        );
        return Err(Fault(ErrorKind::Ambiguous, cause).at(&name, first_line + row.lines));
    }
    let (bytes, lines) = rows[at].end;
    text.consume(bytes, lines);
    Ok((comments.with(delimiter), Some(header)))
}

/// Passes over the `#` before a header, as NumPy's `savetxt` writes one. It is the last of the opening comments,
/// and has known names, one for each word of the next line. Those are numbers, or the names have a delimiter.
/// Says whether there was one.
pub(crate) fn uncomment_header(text: &mut Text<'_>, is_known: impl Fn(&[Cell<'_>]) -> bool) -> Result<bool> {
    fn words(line: &[u8]) -> Vec<Cell<'_>> {
        let words = line.split(|byte| b",;|\t ".contains(byte)).filter(|word| !word.is_empty());
        words.take(MAX_COLUMNS).map(Cell::from).collect()
    }
    let (block, mut comment, mut next, mut lines) = (text.block()?, None, 0, 0);
    while block.get(next) == Some(&b'#') {
        let (end, after) = line_end(block, next);
        (comment, next, lines) = (Some(next + 1..end), after, lines + 1);
    }
    let Some(comment) = comment else { return Ok(false) };
    let (names, row) = (words(&block[comment.clone()]), words(&block[next..line_end(block, next).0]));
    let is_no_prose = row.iter().all(|word| looks_numeric(word))
        || block[comment.clone()].iter().any(|byte| b",;|\t".contains(byte));
    // In `#,source,target` the mark is a name.
    if names.len() == row.len()
        && is_no_prose
        && !b",;".contains(&block[comment.start.min(block.len() - 1)])
        && is_known(&names)
        && !is_known(&row)
    {
        text.consume(comment.start, lines - 1);
        return Ok(true);
    }
    Ok(false)
}
