//! PageRank's power iteration: the part of a step that follows the [SpMV](crate::ops::spmv) with the in-edges.

pub mod batch;
pub mod push;
pub mod walks;

use cubecl::prelude::*;

use crate::device::cube::cube_sum;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::sum::Sum;

/// The fields of the state that one step leaves for the next and for the host.
pub mod state {
    /// Not zero once the error bound is met. Steps still queued then do nothing.
    pub const HALT: usize = 0;
    /// The rank that the next step teleports: 1 − damping, plus the damped rank of dangling vertices.
    pub const TELEPORTING: usize = 1;
    /// A bound on the L1 distance from the ranks to the exact answer.
    pub const ERROR: usize = 2;
    /// The number, within its batch, of the last step that ran.
    pub const STEP: usize = 3;
    pub const LEN: usize = 4;
}

/// What is kept for each vertex.
#[derive(CubeLaunch, CubeType)]
pub struct Vertices<F: Float> {
    pub ranks: Array<F>,
    /// Rank ÷ out-weight, so that an edge costs one gather.
    pub shares: Array<F>,
    pub out_weights: Array<F>,
}

/// The teleport distribution: in proportion to `weights`, or uniform if there are none.
#[derive(CubeLaunch, CubeType)]
pub struct Teleport<F: Float> {
    pub weights: Array<F>,
    /// The sum of the weights, or the number of vertices.
    pub total: InputScalar,
}

/// Makes the new ranks and shares, and writes each tile's dangling rank and change to `partials`.
#[cube(launch_unchecked)]
pub fn update_ranks<F: Float>(
    pulled: &Array<F>,
    teleport: &Teleport<F>,
    damping: InputScalar,
    state: &Array<F>,
    vertices: &mut Vertices<F>,
    partials: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let zero = F::new(0.0);
    if state[state::HALT] != zero {
        terminate!();
    }
    let teleporting = state[state::TELEPORTING] / teleport.total.get::<F>();
    let mut dangling = Sum::<F>::zero();
    let mut change = F::new(0.0);
    for vertex in unit_items(vertices.ranks.len(), shape) {
        let before = vertices.ranks[vertex];
        let out_weight = vertices.out_weights[vertex];
        let mut teleported = teleporting;
        if teleport.weights.len() > 0 {
            teleported = teleporting * teleport.weights[vertex];
        }
        let rank = damping.get::<F>() * pulled[vertex] + teleported;
        change += F::abs(rank - before);
        if out_weight > zero {
            vertices.shares[vertex] = rank / out_weight;
        } else {
            dangling.add(rank);
        }
        // Last, so that the load of the same address has arrived. A store that overtakes it made
        // this kernel several times slower on an H200.
        vertices.ranks[vertex] = rank;
    }
    dangling.join_cube(shape);
    let tile_change = cube_sum::<F>(change, shape);
    if UNIT_POS == 0 && 2 * CUBE_POS < partials.len() {
        partials[2 * CUBE_POS] = dangling.value();
        partials[2 * CUBE_POS + 1] = tile_change;
    }
}

/// The constants of the error bound, each rounded up by the host.
#[derive(CubeLaunch, CubeType)]
pub struct ErrorBound {
    /// The factor by which a step shrinks the error: the damping, plus the rounding.
    pub contraction: InputScalar,
    /// The most that one step's rounding adds to the error.
    pub rounding: InputScalar,
    /// 1 ÷ (1 − contraction).
    pub gain: InputScalar,
    /// The bound at which to halt.
    pub goal: InputScalar,
}

/// Adds up the tiles and updates the state, in one cube for each column. Step 0 only placed the starting ranks.
#[cube(launch_unchecked)]
pub fn finish_step<F: Float>(
    partials: &Array<F>,
    damping: InputScalar,
    teleport_probability: InputScalar,
    bound: &ErrorBound,
    step: u32,
    state: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let tiles = partials.len() / 2 / (state.len() / state::LEN);
    let own = CUBE_POS * state::LEN;
    let mut dangling = Sum::<F>::zero();
    let mut change = Sum::<F>::zero();
    for tile in range_stepped(CUBE_POS * tiles + UNIT_POS as usize, (CUBE_POS + 1) * tiles, shape.units) {
        dangling.add(partials[2 * tile]);
        change.add(partials[2 * tile + 1]);
    }
    dangling.join_cube(shape);
    change.join_cube(shape);
    if UNIT_POS == 0 && state[own + state::HALT] == F::new(0.0) {
        state[own + state::TELEPORTING] =
            teleport_probability.get::<F>() + damping.get::<F>() * dangling.value();
        state[own + state::STEP] = F::cast_from(step);
        if step > 0 {
            let contraction = bound.contraction.get::<F>();
            let rounding = bound.rounding.get::<F>();
            let from_change = (contraction * change.value() + rounding) * bound.gain.get::<F>();
            let error = min(from_change, contraction * state[own + state::ERROR] + rounding);
            state[own + state::ERROR] = error;
            if error <= bound.goal.get::<F>() {
                state[own + state::HALT] = F::new(1.0);
            }
        }
    }
}
