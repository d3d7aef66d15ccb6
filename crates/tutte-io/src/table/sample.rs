//! A table's first rows, which decide its delimiter and its columns.

use super::{Cell, Dialect, Rows};
use crate::error::shown;
use crate::number::looks_numeric;

const SAMPLE_ROWS: usize = 200;

/// One of the first rows. It is not blank.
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

/// The first rows, up to one that cannot be split in this way.
pub(crate) fn sample<'a>(text: &'a [u8], dialect: impl Into<Dialect<'a>>) -> Vec<Row<'a>> {
    let dialect = dialect.into();
    let (mut rows, mut cells) = (Rows::new(text, dialect), Vec::new());
    let (mut found, mut held) = (Vec::new(), 0);
    while found.len() < SAMPLE_ROWS && held < 4 * dialect.most_cells && rows.next(&mut cells).unwrap_or(false)
    {
        if filled(&cells) > 0 {
            held += cells.len();
            let cells = std::mem::take(&mut cells);
            found.push(Row { cells, lines: rows.row_lines, end: (rows.position, rows.lines) });
        }
    }
    found
}

/// How many cells have more than spaces in them.
pub(crate) fn filled(cells: &[Cell<'_>]) -> usize {
    cells.iter().filter(|cell| !cell.trim_ascii().is_empty()).count()
}

/// A row's first cells, for a message.
pub(crate) fn listing(cells: &[Cell<'_>]) -> String {
    cells.iter().take(12).map(|cell| shown(cell)).collect::<Vec<_>>().join(", ")
}
