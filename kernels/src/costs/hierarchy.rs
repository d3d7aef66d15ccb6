//! A bounding volume hierarchy (BVH) over points or boxes, for each problem of a batch.
//!
//! A level is `[problems, nodes, 2 × dimensions]`: each node's least coordinates, and then its greatest. Node k has the
//! children from k × [`FAN_OUT`] on.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

/// The children of a node.
pub const FAN_OUT: usize = 8;

/// Writes each item's Morton code, from `bits` bits of its rank on each of `axes` axes, above the lowest `skipped`.
#[cube(launch_unchecked)]
pub fn interleave_ranks(
    ranks: &Array<u32>,
    axes: usize,
    bits: u32,
    skipped: u32,
    codes: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for item in unit_items(codes.len(), shape) {
        let mut code = 0u32;
        for axis in 0..axes {
            let rank = ranks[item * axes + axis] >> skipped;
            for bit in 0..bits {
                code |= ((rank >> bit) & 1) << (bit * axes as u32 + axis as u32);
            }
        }
        codes[item] = code;
    }
}

/// Writes the level above `children`, of which each problem has `count`.
#[cube(launch_unchecked)]
pub fn bound_children<F: Float>(
    children: &Array<F>,
    count: usize,
    dimensions: usize,
    parents: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let width = 2 * dimensions;
    let nodes = count.div_ceil(FAN_OUT);
    for place in unit_items(parents.len(), shape) {
        let first = place / width % nodes * FAN_OUT;
        let start = (place / width / nodes * count + first) * width + place % width;
        let mut bound = children[start];
        for child in 1..min(count - first, FAN_OUT) {
            let other = children[start + child * width];
            bound = select(place % width < dimensions, min(bound, other), max(bound, other));
        }
        parents[place] = bound;
    }
}

/// Pairs of a query and a node of its own problem.
#[derive(CubeLaunch, CubeType)]
pub struct NodeQueries {
    pub queries: Array<u32>,
    pub nodes: Array<u32>,
}

/// A level, and the queries in the same layout.
#[derive(CubeLaunch, CubeType)]
pub struct LevelQuery<F: Float> {
    pub queries: Array<F>,
    pub children: Array<F>,
    /// The queries, and the children, of each problem.
    pub rows: usize,
    pub count: usize,
    pub dimensions: usize,
    /// A factor for distances, and the greatest square of one after it, unless boxes must overlap.
    pub factor: InputScalar,
    pub reach: InputScalar,
    #[cube(comptime)]
    pub must_overlap: bool,
}

/// Flags each child of each candidate's node that its query reaches.
#[cube(launch_unchecked)]
pub fn flag_children<F: Float>(
    probe: &LevelQuery<F>,
    candidates: &NodeQueries,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let dimensions = probe.dimensions;
    for place in unit_items(flags.len(), shape) {
        let query = candidates.queries[place / FAN_OUT] as usize;
        let child = candidates.nodes[place / FAN_OUT] as usize * FAN_OUT + place % FAN_OUT;
        let a = query * 2 * dimensions;
        let b = (query / probe.rows * probe.count + min(child, probe.count - 1)) * 2 * dimensions;
        let mut is_reached = child < probe.count;
        let mut squares = F::new(0.0);
        for axis in 0..dimensions {
            let start = max(probe.queries[a + axis], probe.children[b + axis]);
            let end = min(probe.queries[a + dimensions + axis], probe.children[b + dimensions + axis]);
            if comptime!(probe.must_overlap) {
                is_reached = is_reached && start < end;
            } else {
                let gap = max(start - end, F::new(0.0)) * probe.factor.get::<F>();
                squares += gap * gap;
            }
        }
        flags[place] = u32::cast_from(is_reached && squares <= probe.reach.get::<F>());
    }
}

/// Writes the candidates of the level below, from the places that are `flagged`.
#[cube(launch_unchecked)]
pub fn descend_candidates(
    above: &NodeQueries,
    flagged: &Array<u32>,
    below: &mut NodeQueries,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(flagged.len(), shape) {
        let place = flagged[i] as usize;
        below.queries[i] = above.queries[place / FAN_OUT];
        below.nodes[i] = (above.nodes[place / FAN_OUT] as usize * FAN_OUT + place % FAN_OUT) as u32;
    }
}
