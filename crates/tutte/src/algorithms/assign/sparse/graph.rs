//! The graph that a sparse assignment is solved on.

use std::ops::Range;

use crate::device::Buffer;
use crate::ops::gather;
use crate::{Device, Result};

/// A bipartite graph. Its vertices are the rows and then the columns.
#[derive(Clone)]
pub(in super::super) struct Bipartite {
    pub row_count: usize,
    pub column_count: usize,
    /// Each pair's two vertices. The rows ascend.
    pub rows: Buffer,
    pub columns: Buffer,
}

impl Bipartite {
    pub fn device(&self) -> &Device {
        self.rows.device()
    }

    pub fn vertices(&self) -> usize {
        self.row_count + self.column_count
    }

    pub fn is_square(&self) -> bool {
        self.row_count == self.column_count
    }

    /// The pairs at these ascending positions.
    pub fn taken(&self, positions: &Buffer) -> Result<Self> {
        Ok(Self { rows: gather(&self.rows, positions)?, columns: gather(&self.columns, positions)?, ..*self })
    }

    /// The vertices of the rows, which are side 0, or of the columns.
    pub fn side(&self, side: usize) -> Range<usize> {
        [0..self.row_count, self.row_count..self.vertices()][side].clone()
    }
}
