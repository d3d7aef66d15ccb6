//! The edges that a search follows: a graph's CSR rows, or a grid's moves.

use cubecl::prelude::*;

use super::{Length, extend};
use crate::ops::csr::Csr;

/// How edges are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EdgeLayout {
    Rows,
    /// A grid, as in [`crate::graph::grid`]. A move has the cost of its end cell, or of its start cell if `reversed`.
    Cells {
        diagonals: bool,
        reversed: bool,
    },
}

/// A graph's rows, or a grid's moves.
#[derive(CubeLaunch, CubeType)]
pub struct SearchEdges<K: Int> {
    /// The weights are keys. For a grid, the offsets are each cell's moves, the targets are what each direction adds to
    /// a cell's number, and a cell has one weight and a second for its diagonals.
    pub csr: Csr<K>,
    #[cube(comptime)]
    pub length: Length,
    #[cube(comptime)]
    pub layout: EdgeLayout,
}

/// The edges `first..first + count`.
#[derive(CubeType)]
pub struct Row {
    pub first: u32,
    pub count: u32,
}

/// Where an edge leads, and its length.
#[derive(CubeType)]
pub struct Step<K: Int> {
    pub vertex: u32,
    pub weight: K,
}

#[cube]
impl<K: Int> SearchEdges<K> {
    pub fn row(&self, vertex: u32) -> Row {
        let entry = self.csr.offsets[vertex as usize];
        if comptime!(self.layout == EdgeLayout::Rows) {
            Row { first: entry, count: self.csr.offsets[vertex as usize + 1] - entry }
        } else {
            Row { first: 8 * vertex, count: (35 - u32::leading_zeros(entry)) >> 2 }
        }
    }

    pub fn step(&self, edge: u32) -> Step<K> {
        match comptime!(self.layout) {
            EdgeLayout::Rows => {
                let weight = if comptime!(self.length == Length::Hop) {
                    K::new(1)
                } else {
                    self.csr.weights[edge as usize]
                };
                Step::<K> { vertex: self.csr.targets[edge as usize], weight }
            }
            EdgeLayout::Cells { diagonals, reversed } => {
                let cell = edge >> 3;
                let direction = ((self.csr.offsets[cell as usize] >> (4 * (edge & 7))) & 15) - 1;
                let vertex = cell + self.csr.targets[direction as usize];
                let paid = if comptime!(reversed) { cell } else { vertex };
                let place = if comptime!(diagonals) { 2 * paid + (direction >> 2) } else { paid };
                Step::<K> { vertex, weight: self.csr.weights[place as usize] }
            }
        }
    }
}

/// The tentative key of `edge`'s target: `from` plus the edge's weight.
#[cube]
pub(crate) fn across<K: Int, F: Float>(edges: &SearchEdges<K>, edge: usize, from: K, too_far: K) -> K {
    extend::<K, F>(from, edges.step(edge as u32).weight, too_far, edges.length)
}
