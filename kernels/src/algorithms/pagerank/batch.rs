//! PageRank's step for a batch of *columns* that lie side by side, so that an edge is read once for all.
//!
//! A vertex's columns are some vectors, which neighbouring units take one each. A unit on the CPU takes them in turn.

use cubecl::prelude::*;

use super::state;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::row_sums::{BATCH, Term, most_lanes};
use crate::ops::sum::Sums;

/// How a cube's units share the columns of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BatchShape {
    pub cube: CubeShape,
    /// The vectors of a vertex: a power of two, and at most 8 on a GPU.
    pub vectors: usize,
}

impl BatchShape {
    /// The units that share a vertex.
    pub const fn spread(self) -> usize {
        if self.cube.units < self.vectors { self.cube.units } else { self.vectors }
    }

    /// The vertices that a cube takes at a time.
    pub const fn groups(self) -> usize {
        self.cube.units / self.spread()
    }
}

/// As [`crate::ops::row_sums::Terms`], with vectors for values.
#[derive(CubeLaunch, CubeType)]
pub struct Terms<N: Size> {
    pub values: Array<Vector<f32, N>>,
    pub columns: Array<u32>,
    pub weights: Array<f32>,
    #[cube(comptime)]
    pub kind: Term,
    #[cube(comptime)]
    pub vectors: usize,
}

#[cube]
impl<N: Size> Terms<N> {
    fn of(&self, entry: usize, part: usize) -> Vector<f32, N> {
        let mut row = entry;
        if comptime!(self.kind != Term::Value) {
            row = self.columns[entry] as usize;
        }
        let mut term = self.values[row * comptime!(self.vectors) + part];
        if comptime!(self.kind == Term::Weighted) {
            term *= Vector::<f32, N>::new(self.weights[entry]);
        }
        term
    }

    /// Zero from `end` on, with no branch.
    fn before(&self, entry: usize, end: usize, part: usize) -> Vector<f32, N> {
        self.of(min(entry, end - 1), part) * Vector::<f32, N>::new(f32::cast_from(entry < end))
    }
}

/// As [`crate::ops::row_sums::sum_rows()`], with its tasks and its roundings. The units of a row share out its vectors
/// first, and then its entries.
#[cube(launch_unchecked)]
pub fn sum_batch_rows<N: Size>(
    tasks: &Array<u32>,
    offsets: &Array<u32>,
    terms: &Terms<N>,
    sums: &mut Array<Vector<f32, N>>,
    #[comptime] shape: BatchShape,
) {
    if 2 * CUBE_POS + 2 >= tasks.len() {
        terminate!();
    }
    let spread = comptime!(shape.spread());
    let end = tasks[2 * CUBE_POS + 2] as usize;
    let mut lanes = 1usize;
    if comptime!(shape.cube.units > 1) {
        lanes = max((1usize << tasks[2 * CUBE_POS + 1] as usize) / spread, 1usize);
    }
    let group = UNIT_POS as usize / spread;
    let lane = group & (lanes - 1);
    let own = group / lanes;
    for round in range_stepped(tasks[2 * CUBE_POS] as usize, end, comptime!(shape.groups()).runtime() / lanes)
    {
        let row = min(round + own, end - 1);
        let last = select(round + own < end, offsets[row + 1] as usize, 0usize);
        for turn in 0..comptime!(shape.vectors / spread) {
            let part = turn + UNIT_POS as usize % spread;
            let mut sum = Sums::<N>::zero();
            let mut entry = offsets[row] as usize + lane;
            if comptime!(terms.kind == Term::Value) {
                for piece in range_stepped(entry, last, lanes) {
                    sum.add(terms.of(piece, part));
                }
            } else {
                while entry + 3 * lanes < last {
                    let first = terms.of(entry, part) + terms.of(entry + lanes, part);
                    sum.add_few(
                        first + (terms.of(entry + 2 * lanes, part) + terms.of(entry + 3 * lanes, part)),
                    );
                    entry += BATCH * lanes;
                }
                if entry < last {
                    let first = terms.of(entry, part) + terms.before(entry + lanes, last, part);
                    sum.add_few(first + terms.before(entry + 2 * lanes, last, part));
                }
            }
            let total = sum.joined(lanes, comptime!(most_lanes(shape.cube) / spread), spread, shape.cube);
            if round + own < end && lane == 0 {
                sums[row * shape.vectors + part] = total;
            }
        }
    }
}

/// As [`crate::ops::row_sums::RowSums`].
#[derive(CubeLaunch, CubeType)]
pub struct Pulled<N: Size> {
    pub hubs: Array<Vector<f32, N>>,
    pub rest: Array<Vector<f32, N>>,
    pub pieces: usize,
}

/// A wave's vectors, with a column for each set of seeds.
#[derive(CubeLaunch, CubeType)]
pub struct RankColumns<N: Size> {
    pub ranks: Array<Vector<f32, N>>,
    pub shares: Array<Vector<f32, N>>,
    /// Each column adds up to 1.
    pub teleport: Array<Vector<f32, N>>,
    pub out_weights: Array<f32>,
}

/// As [`super::update_ranks()`]. Each group of units has `items` vertices, and a pair of partials in each column.
#[cube(launch_unchecked)]
pub fn update_batch<N: Size>(
    pulled: &Pulled<N>,
    damping: f32,
    states: &Array<f32>,
    columns: &mut RankColumns<N>,
    partials: &mut Array<f32>,
    #[comptime] shape: BatchShape,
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
    let zero = Vector::<f32, N>::new(0.0);
    for turn in 0..comptime!(shape.vectors / spread) {
        let part = turn + UNIT_POS as usize % spread;
        let mut jumping = Vector::<f32, N>::new(0.0);
        #[unroll]
        for lane in 0..N::value() {
            jumping[lane] = states[(part * N::value() + lane) * state::LEN + state::JUMPING];
        }
        let mut dangling = Sums::<N>::zero();
        let mut change = Vector::<f32, N>::new(0.0);
        for vertex in range_stepped(start + UNIT_POS as usize / spread, end, groups) {
            let place = vertex * shape.vectors + part;
            let before = columns.ranks[place];
            let out_weight = columns.out_weights[vertex];
            let mut sum = zero;
            if place < pulled.hubs.len() {
                sum = pulled.hubs[place];
            } else if place - pulled.hubs.len() + pulled.pieces * shape.vectors < pulled.rest.len() {
                sum = pulled.rest[place - pulled.hubs.len() + pulled.pieces * shape.vectors];
            }
            let rank = Vector::<f32, N>::new(damping) * sum + jumping * columns.teleport[place];
            change += Vector::abs(rank - before);
            if out_weight > 0.0 {
                columns.shares[place] = rank / Vector::<f32, N>::new(out_weight);
            } else {
                dangling.add(rank);
            }
            columns.ranks[place] = rank;
        }
        let stranded = dangling.value();
        #[unroll]
        for lane in 0..N::value() {
            let at = 2 * ((part * N::value() + lane) * slots + slot);
            partials[at] = stranded[lane];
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
pub fn part_columns(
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
