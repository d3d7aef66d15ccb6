//! Builds a table from the rows of a format with a specification, so that it takes the same path as any other.

use super::{BATCH_ROWS, Batch, Builder, Cells, Lines, Origin, Table};
use crate::TableOptions;

/// A batch ends early once it has so much text.
const BATCH_BYTES: usize = 64 << 20;

pub(crate) struct Fields {
    names: Vec<String>,
    batches: Vec<Batch>,
    /// The batch in hand: its columns, its rows' lines and its bytes.
    builders: Vec<Builder>,
    lines: Lines,
    bytes: usize,
    pub rows: usize,
}

impl Fields {
    /// A table with these columns, of which there is at least one.
    pub fn new(names: Vec<String>) -> Self {
        let builders = names.iter().map(|_| Builder::new(0)).collect();
        Self { names, batches: Vec::new(), builders, lines: Lines::default(), bytes: 0, rows: 0 }
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// Adds a row, with its line if that is known. Cells that it lacks are missing.
    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>, line: Option<u64>) {
        line.inspect(|&line| self.lines.push(self.builders[0].len(), line));
        for (builder, cell) in self.builders.iter_mut().zip(cells.into_iter().chain(std::iter::repeat(""))) {
            builder.push(Some(cell).filter(|cell| !cell.is_empty()));
            self.bytes += cell.len();
        }
        self.rows += 1;
        if self.builders[0].len() == BATCH_ROWS || self.bytes > BATCH_BYTES {
            self.end_batch();
        }
    }

    fn end_batch(&mut self) {
        let rows = self.builders[0].len();
        let arrays =
            self.builders.iter_mut().map(|builder| std::mem::replace(builder, Builder::new(0)).finish());
        self.batches.push(Batch {
            start: 0,
            rows,
            cells: Cells::ByColumn(arrays.collect()),
            lines: std::mem::take(&mut self.lines),
        });
        self.bytes = 0;
    }

    pub fn finish(mut self, file: &str, options: &TableOptions) -> Table {
        self.end_batch();
        let (width, options) = (self.names.len(), TableOptions { totals: Some(false), ..options.clone() });
        Table::new(file, Some(self.names), width, self.batches, Origin::Fields, &options)
    }
}
