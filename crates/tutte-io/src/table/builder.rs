//! Builds a batch's arrays from text, as whole numbers for as long as that loses nothing.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, Int64Array, NullArray, StringArray};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};

use super::Cell;
use crate::number::numeral;

/// Each row's line, kept as the rows that are not on the line after the row before.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lines(Vec<(usize, u64)>);

impl Lines {
    pub fn of(&self, row: usize) -> Option<u64> {
        let earlier = &self.0[..self.0.partition_point(|&(first, _)| first <= row)];
        earlier.last().map(|&(first, line)| line + (row - first) as u64)
    }

    #[inline]
    pub fn push(&mut self, row: usize, line: u64) {
        if self.0.last().is_none_or(|&(first, start)| start + (row - first) as u64 != line) {
            self.0.push((row, line));
        }
    }

    /// Moves every row down by so many lines.
    pub fn shift(&mut self, lines: u64) {
        self.0.iter_mut().for_each(|(_, line)| *line += lines);
    }

    /// The same for the rows from `row` on.
    pub fn shift_from(&mut self, row: usize, lines: u64) {
        let at = self.start_run(row);
        self.0[at..].iter_mut().for_each(|(_, line)| *line += lines);
    }

    /// Leaves out the first rows.
    pub fn skip(&mut self, rows: usize) {
        let at = self.start_run(rows);
        self.0.drain(..at);
        self.0.iter_mut().for_each(|(first, _)| *first -= rows);
    }

    /// Gives a row an entry of its own, and returns its place.
    fn start_run(&mut self, row: usize) -> usize {
        let at = self.0.partition_point(|&(first, _)| first < row);
        if let Some(line) = self.of(row) {
            self.0.insert(at, (row, line));
        }
        at
    }
}

enum Values {
    Narrow(Vec<i32>),
    Wide(Vec<i64>),
    Text {
        bytes: Vec<u8>,
        ends: Vec<i32>,
    },
    /// Only the cells' number is kept.
    Skipped,
}

/// The cells of one array. Their text is under 2 GiB.
pub(crate) struct Builder {
    values: Values,
    nulls: NullBufferBuilder,
}

impl Builder {
    /// A builder with room for so many cells.
    pub fn new(cells: usize) -> Self {
        Self { values: Values::Narrow(Vec::with_capacity(cells)), nulls: NullBufferBuilder::new(cells) }
    }

    /// A builder that makes every cell null.
    pub fn skipping() -> Self {
        Self { values: Values::Skipped, ..Self::new(0) }
    }

    pub fn len(&self) -> usize {
        self.nulls.len()
    }

    /// Adds a cell, which is null if it is none.
    #[inline]
    pub fn push(&mut self, cell: Option<&str>) {
        match &mut self.values {
            Values::Skipped => return self.nulls.append_non_null(),
            Values::Text { bytes, ends } => {
                bytes.extend_from_slice(cell.unwrap_or_default().as_bytes());
                ends.push(bytes.len() as i32);
            }
            _ => match cell.map_or(Some(0), numeral) {
                Some(whole) => self.push_whole(whole),
                None => return self.turn_to_text_and_push(cell),
            },
        }
        self.nulls.append(cell.is_some());
    }

    /// Adds a cell of another table. Any but a whole number becomes its text.
    pub fn push_cell(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Missing => self.push(None),
            Cell::Whole(whole) => {
                self.push_whole(whole);
                self.nulls.append_non_null();
            }
            other => self.push(Some(&other.text())),
        }
    }

    /// Adds whole numbers that are not negative.
    #[inline]
    pub fn extend(&mut self, wholes: impl ExactSizeIterator<Item = u64> + Clone) {
        self.nulls.append_n_non_nulls(wholes.len());
        match &mut self.values {
            Values::Narrow(all) if wholes.clone().fold(0, |bits, whole| bits | whole) >> 31 == 0 => {
                all.extend(wholes.map(|whole| whole as i32));
            }
            _ => wholes.for_each(|whole| self.push_whole(whole as i64)),
        }
    }

    #[inline]
    fn push_whole(&mut self, whole: i64) {
        match &mut self.values {
            Values::Narrow(all) => match i32::try_from(whole) {
                Ok(narrow) => all.push(narrow),
                Err(_) => {
                    let mut wide = Vec::with_capacity(all.capacity());
                    wide.extend(all.iter().map(|&narrow| i64::from(narrow)).chain([whole]));
                    self.values = Values::Wide(wide);
                }
            },
            Values::Wide(all) => all.push(whole),
            Values::Text { bytes, ends } => {
                // Writing to a vector cannot fail.
                let _ = write!(bytes, "{whole}");
                ends.push(bytes.len() as i32);
            }
            Values::Skipped => {}
        }
    }

    #[cold]
    fn turn_to_text_and_push(&mut self, cell: Option<&str>) {
        let (room, wholes) = match &mut self.values {
            Values::Narrow(all) => (all.capacity(), all.iter().map(|&narrow| narrow.into()).collect()),
            Values::Wide(all) => (all.capacity(), std::mem::take(all)),
            _ => (0, Vec::new()),
        };
        let mut ends = Vec::with_capacity(room + 1);
        ends.push(0);
        self.values = Values::Text { bytes: Vec::with_capacity(8 * room), ends };
        wholes.into_iter().for_each(|whole| self.push_whole(whole));
        self.push(cell);
    }

    pub fn finish(mut self) -> ArrayRef {
        let (cells, nulls) = (self.len(), self.nulls.finish());
        match self.values {
            Values::Narrow(all) => Arc::new(Int32Array::new(all.into(), nulls)),
            Values::Wide(all) => Arc::new(Int64Array::new(all.into(), nulls)),
            Values::Text { bytes, ends } => {
                Arc::new(StringArray::new(OffsetBuffer::new(ends.into()), bytes.into(), nulls))
            }
            Values::Skipped => Arc::new(NullArray::new(cells)),
        }
    }
}
