//! The one reader of delimited text. Edge lists, costs, items, points, lists of vertices and the tables of a join
//! are all split, sampled and placed here; each says only what its header and its cells mean.
//!
//! A CSV library would not do: these files are also split at runs of spaces, have comments of two kinds, and put
//! spaces around quoted cells.

mod dialect;
mod header;
pub(crate) mod names;
mod plain;
mod rows;
mod sample;

pub(crate) use self::dialect::{Comments, Delimiter, Dialect, Keeps};
pub(crate) use self::header::{TITLE_ROWS, WHOLE_SENSE, open_table, uncomment_header};
pub(crate) use self::rows::{BadRow, Cell, Remark, Rows, remark_note};
pub use self::rows::{MAX_COLUMNS, MAX_ROW_CELLS};
pub(crate) use self::sample::{Row, filled, listing, sample};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::text::Text;

/// Gives `take` each row of the text that is left, with its line, and places its fault. A comment that
/// is as wide as the last row gets a note.
pub(crate) fn each_row<'a>(
    text: &mut Text<'_>,
    dialect: impl Into<Dialect<'a>>,
    mut take: impl FnMut(&[Cell<'_>], u64) -> Result<(), Fault>,
) -> Result<()> {
    let (name, dialect) = (text.name.clone(), dialect.into());
    let (mut remarks, mut width, mut start) = (Vec::new(), 0, (text.lines > 0).then_some(0));
    while !text.block()?.is_empty() {
        let first_line = text.lines + 1;
        let (mut rows, mut cells, mut has_content) = (Rows::new(text.block()?, dialect), Vec::new(), false);
        let (bytes, lines, unclosed) = loop {
            match rows.next(&mut cells) {
                Ok(true) => {
                    has_content = has_content || filled(&cells) > 0;
                    width = cells.len();
                    start.get_or_insert(first_line + rows.row_lines);
                    take(&cells, first_line + rows.row_lines)
                }
                Ok(false) => break (rows.position, rows.lines, false),
                Err(BadRow::Unclosed) => break (rows.row_position, rows.row_lines, true),
                Err(bad) => Err(bad.fault(dialect)),
            }
            .map_err(|fault| fault.at(&name, first_line + rows.row_lines))?;
        };
        remarks.extend(rows.remarks.iter().map(|remark| (first_line + remark.lines, *remark)));
        text.pass(bytes, lines, has_content)?;
        if unclosed {
            seek_closing_quote(text, dialect)?;
        }
    }
    // Above all rows, a comment with a space after its mark is surely one.
    let doubtful = remarks
        .iter()
        .find(|&&(line, remark)| remark.cells == width && (!remark.is_spaced || Some(line) > start));
    text.notes.extend(doubtful.map(|&(line, _)| remark_note(line)));
    Ok(())
}

/// Adds more text to a block that ends within quotes.
pub(crate) fn seek_closing_quote(text: &mut Text<'_>, dialect: Dialect<'_>) -> Result<()> {
    match text.extend() {
        Ok(true) => Ok(()),
        Err(error) if error.kind != ErrorKind::Limit || error.line.is_none() => Err(error),
        _ => Err(BadRow::Unclosed.fault(dialect).at(&text.name, text.lines + 1)),
    }
}

/// A cell as text, with its spaces.
#[inline]
pub(crate) fn exact_text(cell: &[u8]) -> Result<&str, Fault> {
    let text = str::from_utf8(cell).ok().filter(|_| !cell.contains(&0));
    text.ok_or_else(|| Fault::malformed(format!("{} is not UTF-8 text; save the file as UTF-8", shown(cell))))
}

/// A cell as text, without the spaces around it.
#[inline]
pub(crate) fn cell_text(cell: &[u8]) -> Result<&str, Fault> {
    Ok(exact_text(cell)?.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'))
}
