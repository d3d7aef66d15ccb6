//! Personalised PageRank's step for a batch of *columns* that lie side by side, so that an edge is read once for all.
//!
//! A vertex's columns are split into vectors. On a GPU neighbouring units take one each; a CPU unit takes them in turn.

use cubecl::prelude::*;

use super::state;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::spmv::ColumnShape;
use crate::ops::sum::Sums;

/// A wave's vectors, with a column for each set of seeds.
#[derive(CubeLaunch, CubeType)]
pub struct RankColumns<N: Size> {
    pub ranks: Array<Vector<f32, N>>,
    pub shares: Array<Vector<f32, N>>,
    /// The teleport distributions. Each column adds up to 1.
    pub teleport: Array<Vector<f32, N>>,
    pub out_weights: Array<f32>,
}

/// As [`super::update_ranks()`]. Each group of units has `items` vertices, and a pair of partials in each column.
#[cube(launch_unchecked)]
pub fn update_batch<N: Size>(
    pulled: &Array<Vector<f32, N>>,
    damping: f32,
    states: &Array<f32>,
    columns: &mut RankColumns<N>,
    partials: &mut Array<f32>,
    #[comptime] shape: ColumnShape,
) {
    let spread = comptime!(shape.spread());
    let groups = comptime!(shape.groups());
    let slots = partials.len() / 2 / (states.len() / state::LEN);
    let slot = CUBE_POS * groups + UNIT_POS as usize / spread;
    if slot >= slots {
        terminate!();
    }
    let start = CUBE_POS * comptime!(groups * shape.cube.items);
    let end = min(start + comptime!(groups * shape.cube.items), columns.out_weights.len());
    for turn in 0..comptime!(shape.vectors / spread) {
        let part = turn + UNIT_POS as usize % spread;
        let mut teleporting = Vector::<f32, N>::new(0.0);
        #[unroll]
        for lane in 0..N::value() {
            teleporting[lane] = states[(part * N::value() + lane) * state::LEN + state::TELEPORTING];
        }
        let mut dangling = Sums::<f32, N>::zero();
        let mut change = Vector::<f32, N>::new(0.0);
        for vertex in range_stepped(start + UNIT_POS as usize / spread, end, groups) {
            let place = vertex * shape.vectors + part;
            let before = columns.ranks[place];
            let out_weight = columns.out_weights[vertex];
            let rank = Vector::<f32, N>::new(damping) * pulled[place] + teleporting * columns.teleport[place];
            change += Vector::abs(rank - before);
            if out_weight > 0.0 {
                columns.shares[place] = rank / Vector::<f32, N>::new(out_weight);
            } else {
                dangling.add(rank);
            }
            columns.ranks[place] = rank;
        }
        let dangling_rank = dangling.value();
        #[unroll]
        for lane in 0..N::value() {
            let at = 2 * ((part * N::value() + lane) * slots + slot);
            partials[at] = dangling_rank[lane];
            partials[at + 1] = change[lane];
        }
    }
}

/// Writes seeds, each a column, a vertex and the bits of a weight, to the vertices' places.
#[cube(launch_unchecked)]
pub fn place_seeds(
    seeds: &Array<u32>,
    places: &Array<u32>,
    width: usize,
    teleport: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(seeds.len() / 3, shape) {
        let column = seeds[3 * i] as usize;
        let place = places[seeds[3 * i + 1] as usize] as usize;
        teleport[place * width + column] = seeds[3 * i + 2];
    }
}

/// Writes the first `count` columns as rows, in the graph's own order, from `start` on.
#[cube(launch_unchecked)]
pub fn columns_to_rows(
    ranks: &Array<f32>,
    places: &Array<u32>,
    count: usize,
    rows: &mut Array<f32>,
    start: usize,
    #[comptime] shape: CubeShape,
) {
    let width = ranks.len() / places.len();
    for vertex in unit_items(places.len(), shape) {
        let first = places[vertex] as usize * width;
        for column in 0..count {
            rows[start + column * places.len() + vertex] = ranks[first + column];
        }
    }
}
