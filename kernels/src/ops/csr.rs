//! Compressed sparse rows (CSR): how a kernel reads them, and the kernels that build and rearrange them.

use cubecl::prelude::*;

use super::search::lower_bound;
use crate::device::tile::{CubeShape, unit_items};

/// A graph's compressed sparse rows, which a kernel can read but not write. The edges that leave `vertex` are
/// `first_edge(vertex)..first_edge(vertex + 1)`.
#[derive(CubeLaunch, CubeType)]
pub struct Csr<W: Numeric> {
    pub(crate) offsets: Array<u32>,
    pub(crate) targets: Array<u32>,
    pub(crate) weights: Array<W>,
    #[cube(comptime)]
    pub(crate) is_weighted: bool,
}

#[cube]
impl<W: Numeric> Csr<W> {
    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of directed edges.
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The first edge that leaves `vertex`, which may also be one past the last vertex.
    pub fn first_edge(&self, vertex: u32) -> u32 {
        self.offsets[vertex as usize]
    }

    /// The number of edges that leave `vertex`.
    pub fn degree(&self, vertex: u32) -> u32 {
        self.first_edge(vertex + 1) - self.first_edge(vertex)
    }

    /// The vertex that `edge` leads to.
    pub fn target(&self, edge: u32) -> u32 {
        self.targets[edge as usize]
    }

    /// The weight of `edge`, which is 1 in a graph without weights.
    pub fn weight(&self, edge: u32) -> W {
        let mut weight = W::from_int(1);
        if comptime!(self.is_weighted) {
            weight = self.weights[edge as usize];
        }
        weight
    }
}

/// The row that holds `edge`, which is `from` or a later one. It gallops and then bisects, so the
/// cost is logarithmic in the rows skipped, whether they are short or empty.
#[cube]
pub(crate) fn row_of(offsets: &Array<u32>, from: usize, edge: u32) -> usize {
    row_before(offsets, offsets.len() - 1, from, edge)
}

/// As [`row_of()`], where the offsets after `offsets[end]` are not valid.
#[cube]
pub(crate) fn row_before(offsets: &Array<u32>, end: usize, from: usize, edge: u32) -> usize {
    let mut low = from;
    if offsets[low + 1] <= edge {
        let mut step = 1usize;
        while offsets[min(low + step, end)] <= edge {
            low += step;
            step *= 2;
        }
        low = lower_bound::<u32>(offsets, low + 1, min(low + step, end), edge + 1) - 1;
    }
    low
}

/// Writes each edge's row. The work is balanced by edges, not by rows.
#[cube(launch_unchecked)]
pub fn expand_rows(offsets: &Array<u32>, rows: &mut Array<u32>, #[comptime] shape: CubeShape) {
    let mut row = 0usize;
    for edge in unit_items(rows.len(), shape) {
        row = row_of(offsets, row, edge as u32);
        rows[edge] = row as u32;
    }
}

/// For rows rearranged as `order` lists them, writes where each edge was before.
#[cube(launch_unchecked)]
pub fn edge_origins(
    old_offsets: &Array<u32>,
    order: &Array<u32>,
    offsets: &Array<u32>,
    origins: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for edge in unit_items(origins.len(), shape) {
        row = row_of(offsets, row, edge as u32);
        origins[edge] = old_offsets[order[row] as usize] + (edge as u32 - offsets[row]);
    }
}

/// Adds to each key's count how often it occurs.
#[cube(launch_unchecked)]
pub fn count_keys(keys: &Array<u32>, counts: &mut Array<Atomic<u32>>, #[comptime] shape: CubeShape) {
    for i in unit_items(keys.len(), shape) {
        counts[keys[i] as usize].fetch_add(1u32);
    }
}

/// As [`count_keys()`] for sorted keys, with two atomics a run: its end minus its start.
#[cube(launch_unchecked)]
pub fn count_runs(keys: &Array<u32>, counts: &mut Array<Atomic<u32>>, #[comptime] shape: CubeShape) {
    let last = keys.len() - 1;
    for i in unit_items(keys.len(), shape) {
        let key = keys[i];
        let next = keys[min(i + 1, last)];
        if key != next || i == last {
            counts[key as usize].fetch_add(i as u32 + 1);
        }
        if key != next {
            counts[next as usize].fetch_sub(i as u32 + 1);
        }
    }
}

/// Writes each row's length.
#[cube(launch_unchecked)]
pub fn row_lengths(offsets: &Array<u32>, lengths: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for row in unit_items(lengths.len(), shape) {
        lengths[row] = offsets[row + 1] - offsets[row];
    }
}

/// Writes the lengths in the given order, ready to scan: `output` has one more place, which is cleared.
#[cube(launch_unchecked)]
pub fn ordered_lengths(
    lengths: &Array<u32>,
    order: &Array<u32>,
    output: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for row in unit_items(output.len(), shape) {
        let mut length = 0u32;
        if row < order.len() {
            length = lengths[order[row] as usize];
        }
        output[row] = length;
    }
}

/// Keys that sort rows from the longest to the shortest.
#[cube(launch_unchecked)]
pub fn descending_keys(
    lengths: &Array<u32>,
    longest: u32,
    keys: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for row in unit_items(keys.len(), shape) {
        keys[row] = longest - lengths[row];
    }
}

/// Turns positions in a row-major matrix into their columns.
#[cube(launch_unchecked)]
pub fn keep_columns(positions: &mut Array<u32>, columns: u32, #[comptime] shape: CubeShape) {
    for i in unit_items(positions.len(), shape) {
        positions[i] %= columns;
    }
}

/// Writes how many pieces each of the first rows has, ready to scan: `counts` has one more place, which is cleared.
#[cube(launch_unchecked)]
pub fn count_pieces(offsets: &Array<u32>, piece: u32, counts: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for row in unit_items(counts.len(), shape) {
        let end = offsets[min(row + 1, counts.len() - 1)];
        counts[row] = (end - offsets[row]).div_ceil(piece);
    }
}

/// Adds each loop's weight to its vertex's strength once more, since a loop has two ends.
#[cube(launch_unchecked)]
pub fn add_loops(graph: &Csr<u32>, strengths: &mut Array<Atomic<u32>>, #[comptime] shape: CubeShape) {
    let mut row = 0usize;
    for edge in unit_items(graph.edge_count(), shape) {
        row = row_of(&graph.offsets, row, edge as u32);
        if graph.targets[edge] == row as u32 {
            strengths[row].fetch_add(graph.weight(edge as u32));
        }
    }
}
