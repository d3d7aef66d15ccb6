//! Parses some whole rows of an edge list, needing nothing from the rest.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::columns::Columns;
use crate::error::Fault;
use crate::ids::Id;
use crate::number::Decimals;
use crate::table::{BadRow, Cell, Rows};
use crate::{DecimalMark, Weights};

/// Marks an end as the index of one of the piece's texts and not a number.
const TEXT: u64 = 1 << 63;

pub(super) struct Piece<'a> {
    text: &'a [u8],
    mark: Option<DecimalMark>,
    pub ends: Vec<[u64; 2]>,
    pub texts: IndexSet<Box<str>, RandomState>,
    pub weights: Weights,
    pub decimals: Decimals,
    /// What was parsed: all, or what comes before the row that stopped it.
    pub bytes: usize,
    pub lines: u64,
    pub fault: Option<Fault>,
    /// Whether it stopped at a quote that later text may close.
    pub unclosed: bool,
}

impl<'a> Piece<'a> {
    /// Parses until the end, a bad row or the row of edge number `stop`.
    pub fn parse(text: &'a [u8], columns: &Columns, mark: Option<DecimalMark>, stop: usize) -> Self {
        let mut piece = Self {
            text,
            mark,
            ends: Vec::with_capacity(text.len() / 12),
            texts: IndexSet::default(),
            weights: Weights::new(),
            decimals: Decimals::new(mark),
            bytes: 0,
            lines: 0,
            fault: None,
            unclosed: false,
        };
        let (mut rows, mut cells) = (Rows::new(text, columns.delimiter), Vec::new());
        (piece.bytes, piece.lines) = loop {
            match rows.next(&mut cells) {
                Ok(false) => break (rows.position, rows.lines),
                Ok(true) if columns.is_header(&cells) => continue,
                Ok(true) if piece.ends.len() == stop => {}
                Ok(true) => match piece.add(&cells, columns, rows.row_lines) {
                    Ok(()) => continue,
                    Err(fault) => piece.fault = Some(fault),
                },
                Err(BadRow::Unclosed) => piece.unclosed = true,
                Err(bad) => piece.fault = Some(bad.into()),
            }
            break (rows.row_position, rows.row_lines);
        };
        piece
    }

    #[inline]
    fn add(&mut self, cells: &[Cell<'_>], columns: &Columns, line: u64) -> Result<(), Fault> {
        columns.check_width(cells)?;
        let ends = [self.end(&cells[columns.source])?, self.end(&cells[columns.target])?];
        if let Some(column) = columns.weight {
            self.weights.push(self.decimals.weight(cells.get(column).map_or(b"", |cell| cell), line)?);
        }
        self.ends.push(ends);
        Ok(())
    }

    #[inline]
    fn end(&mut self, cell: &[u8]) -> Result<u64, Fault> {
        if let Some(number) = Id::number(cell) {
            return Ok(number);
        }
        Ok(match Id::of_cell(cell)? {
            Id::Number(number) => number,
            Id::Text(text) => {
                TEXT | self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0)
                    as u64
            }
        })
    }

    /// The id that an end stands for and, if it is text, its index in `texts`.
    #[inline]
    pub fn id(&self, end: u64) -> (Id<'_>, Option<usize>) {
        if end & TEXT == 0 {
            return (Id::Number(end), None);
        }
        let index = (end ^ TEXT) as usize;
        (Id::Text(&self.texts[index]), Some(index))
    }

    /// The lines before an edge. Only an error needs them, so they are counted again, not kept.
    pub fn line_of(&self, edge: usize, columns: &Columns) -> u64 {
        Self::parse(self.text, columns, self.mark, edge).lines
    }
}
