//! Parses some whole rows of an edge list. Pieces only read what they share, so many run at once.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::columns::Columns;
use crate::error::Fault;
use crate::ids::{Id, Listed};
use crate::number::{Decimals, Number};
use crate::table::{BadRow, Cell, Remark, Rows};
use crate::{DecimalMark, Labelling, Weights};

const BATCH_ROWS: usize = 32;

/// An id that no earlier block had.
#[derive(Clone, Copy)]
pub(super) enum Stranger {
    Number(u64),
    /// An index into the piece's `texts`.
    Text(usize),
}

/// A place in `edges` that waits for a stranger's vertex.
pub(super) struct Gap {
    pub edge: usize,
    pub end: usize,
    pub stranger: Stranger,
    /// The piece's lines before it.
    pub lines: u64,
}

pub(super) struct Piece {
    pub edges: Vec<[u32; 2]>,
    pub gaps: Vec<Gap>,
    pub texts: IndexSet<Box<str>, RandomState>,
    pub weights: Weights,
    pub labels: Labelling,
    pub decimals: Decimals,
    /// What was parsed: all, or what comes before the row that stopped it.
    pub bytes: usize,
    pub lines: u64,
    pub fault: Option<Fault>,
    /// Whether it stopped at a quote that later text may close.
    pub unclosed: bool,
    /// The lines before a comment that stands among the edges and looks like one.
    pub row_like_comment: Option<u64>,
}

impl Piece {
    /// Parses until the end or a bad row. `known` has the ids of earlier blocks.
    pub fn parse(text: &[u8], columns: &Columns, known: &Listed, mark: Option<DecimalMark>) -> Self {
        let room = text.len() / 10;
        let mut piece = Self {
            edges: Vec::with_capacity(room),
            gaps: Vec::new(),
            texts: IndexSet::default(),
            weights: Weights::U32(Vec::with_capacity(columns.weight.map_or(0, |_| room))),
            labels: Labelling::default(),
            decimals: Decimals::new(mark),
            bytes: 0,
            lines: 0,
            fault: None,
            unclosed: false,
            row_like_comment: None,
        };
        let (mut rows, mut cells) = (Rows::new(text, columns.delimiter.into()), Vec::new());
        let plain_width = columns.plain_width();
        (piece.bytes, piece.lines) = loop {
            match plain_width {
                Some(2) => piece.add_plain_rows::<2>(&mut rows, columns, known),
                Some(3) => piece.add_plain_rows::<3>(&mut rows, columns, known),
                _ => {}
            }
            let row = rows.next(&mut cells);
            match row {
                Ok(false) => break (rows.position, rows.lines),
                Ok(true) if columns.is_header(&cells) => continue,
                Ok(true) => match piece.add_row(&cells, columns, known, rows.row_lines) {
                    Ok(()) => continue,
                    Err(fault) => piece.fault = Some(fault),
                },
                Err(BadRow::Unclosed) => piece.unclosed = true,
                Err(bad) => piece.fault = Some(bad.fault(columns.delimiter.into())),
            }
            break (rows.row_position, rows.row_lines);
        };
        let is_like_an_edge = |remark: &&Remark| !remark.is_spaced && remark.cells == columns.width;
        piece.row_like_comment = rows.remarks.iter().find(is_like_an_edge).map(|remark| remark.lines);
        piece
    }

    /// Takes rows for as long as they are `N` plain numbers, as nearly all rows of large files are.
    fn add_plain_rows<const N: usize>(&mut self, rows: &mut Rows<'_>, columns: &Columns, known: &Listed) {
        // Parsing a batch and then looking it up lets the lookups' cache misses overlap.
        let mut batch = [[0; N]; BATCH_ROWS];
        loop {
            let lines = rows.lines;
            let count = rows.next_plain(&mut batch);
            for (lines, numbers) in (lines..).zip(&batch[..count]) {
                match [known.small_number(numbers[0]), known.small_number(numbers[1])] {
                    [Some(from), Some(to)] => self.edges.push([from, to]),
                    _ => self.add_edge([Id::Number(numbers[0]), Id::Number(numbers[1])], known, lines),
                }
            }
            if columns.weight.is_some() {
                batch[..count]
                    .iter()
                    .for_each(|numbers| self.weights.push(Number::Whole(numbers[N - 1] as i64)));
            }
            if count < BATCH_ROWS {
                break;
            }
        }
    }

    fn add_row(
        &mut self,
        cells: &[Cell<'_>],
        columns: &Columns,
        known: &Listed,
        lines: u64,
    ) -> Result<(), Fault> {
        columns.check_width(cells)?;
        let ids = [Id::of_cell(&cells[columns.source])?, Id::of_cell(&cells[columns.target])?];
        if let Some(column) = columns.weight {
            self.weights.push(self.decimals.weight(cells.get(column).map_or(b"", |cell| cell), lines)?);
        }
        if let Some(column) = columns.label {
            self.labels.push(cells.get(column).map_or(b"", |cell| cell))?;
        }
        self.add_edge(ids, known, lines);
        Ok(())
    }

    fn add_edge(&mut self, ids: [Id<'_>; 2], known: &Listed, lines: u64) {
        let vertices = [0, 1].map(|end| {
            known.find(ids[end]).unwrap_or_else(|| {
                let stranger = match ids[end] {
                    Id::Number(number) => Stranger::Number(number),
                    Id::Text(text) => Stranger::Text(
                        self.texts
                            .get_index_of(text)
                            .unwrap_or_else(|| self.texts.insert_full(text.into()).0),
                    ),
                };
                self.gaps.push(Gap { edge: self.edges.len(), end, stranger, lines });
                0
            })
        });
        self.edges.push(vertices);
    }
}
