//! The shortest-path tree, from final distances. An edge is tight if its source's key plus its weight is its target's.

use cubecl::prelude::*;

use super::edges::{SearchEdges, across};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;

/// Lowers each vertex's predecessor to its least in-neighbour with a tight edge and a lower key.
#[cube(launch_unchecked)]
pub fn link_downhill<K: Int, F: Float>(
    edges: &SearchEdges<K>,
    keys: &Array<K>,
    too_far: InputScalar,
    predecessors: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let most = too_far.get::<K>();
    let mut row = 0usize;
    for edge in unit_items(edges.csr.targets.len(), shape) {
        row = row_of(&edges.csr.offsets, row, edge as u32);
        let target = edges.csr.targets[edge] as usize;
        let from = keys[row];
        let to = keys[target];
        if from < to && across::<K, F>(edges, edge, min(from, most), most) == to {
            predecessors[target].fetch_min(row as u32);
        }
    }
}

/// Flags the tight edges between equal keys: zero weights, and weights lost to rounding.
#[cube(launch_unchecked)]
pub fn flag_level_edges<K: Int, F: Float>(
    edges: &SearchEdges<K>,
    keys: &Array<K>,
    too_far: InputScalar,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let most = too_far.get::<K>();
    let mut row = 0usize;
    for edge in unit_items(edges.csr.targets.len(), shape) {
        row = row_of(&edges.csr.offsets, row, edge as u32);
        let from = keys[row];
        let to = keys[edges.csr.targets[edge] as usize];
        flags[edge] = u32::cast_from(from == to && across::<K, F>(edges, edge, min(from, most), most) == to);
    }
}

/// Writes 0 for each vertex that has a predecessor, 1 for one that is reached and has none, and 2
/// for one that is unreached.
#[cube(launch_unchecked)]
pub fn classify_vertices<K: Int>(
    keys: &Array<K>,
    too_far: InputScalar,
    predecessors: &Array<u32>,
    kinds: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for vertex in unit_items(keys.len(), shape) {
        let unlinked = u32::cast_from(predecessors[vertex] == u32::MAX);
        kinds[vertex] = unlinked + u32::cast_from(keys[vertex] > too_far.get::<K>());
    }
}

/// Turns each zero into 1 and anything else into 0.
#[cube(launch_unchecked)]
pub fn flag_zeros(values: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(values.len(), shape) {
        values[i] = u32::cast_from(values[i] == 0);
    }
}
