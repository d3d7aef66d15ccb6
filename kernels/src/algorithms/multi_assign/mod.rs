//! The multidimensional assignment problem (MDAP): local search and Lagrangian bounds.
//!
//! Costs are quantized to integer *levels* from 0 to [`TOP`], so every sum is exact and the same in any order. Each
//! pair of sets has a square matrix, whose rows are padded to whole vectors. A triple p < q < r of sets has the
//! matrices of pq, qr and pr, in that order, and i, j and k are items of p, q and r.

pub mod ascent;
pub mod chains;
pub mod matrices;
pub mod search;
pub mod source;
pub mod streaming;
pub mod subgradient;

use cubecl::prelude::*;

use crate::device::tile::CubeShape;

/// The greatest quantized cost.
pub const TOP: i32 = 1 << 23;

/// The cap on working costs. Linear assignment stays in i32 for costs within twice this.
pub(crate) const CEILING: i32 = 1 << 26;

/// The slot of a pair whose matrix another device has, or the role of one that is in no triple.
pub const ELSEWHERE: u32 = u32::MAX;

/// The number and the shape of a launch's matrices.
#[derive(CubeLaunch, CubeType)]
pub struct BatchShape {
    pub count: usize,
    pub side: usize,
    /// The numbers from one row to the next.
    pub stride: usize,
}

/// The vectors `first..end` of one row, of a matrix that may be past the last.
#[derive(CubeType)]
pub struct Strip {
    pub matrix: usize,
    pub row: usize,
    pub first: usize,
    pub end: usize,
}

#[cube]
impl BatchShape {
    /// Where a row starts, in numbers.
    pub fn start(&self, matrix: usize, row: usize) -> usize {
        (matrix * self.side + row) * self.stride
    }
}

/// This unit's part of matrices with `rows` rows: one vector, or on the CPU a whole row, which spares it the divisions.
#[cube]
pub(crate) fn strip(position: usize, rows: usize, vectors: usize, #[comptime] shape: CubeShape) -> Strip {
    let line = if comptime!(shape.units == 1) { position } else { position / vectors };
    let first = select(comptime!(shape.units == 1), 0usize, position - line * vectors);
    let matrix = line / rows;
    Strip {
        matrix,
        row: line - matrix * rows,
        first,
        end: select(comptime!(shape.units == 1), vectors, first + 1),
    }
}

/// This unit's number in the launch.
#[cube]
pub(crate) fn position(#[comptime] shape: CubeShape) -> usize {
    CUBE_POS * shape.units + UNIT_POS as usize
}

/// This unit's strip of the frame's matrices.
#[cube]
pub(crate) fn own_strip<N: Size>(frame: &BatchShape, #[comptime] shape: CubeShape) -> Strip {
    strip(position(shape), frame.side, frame.stride / N::value(), shape)
}
