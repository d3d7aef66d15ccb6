//! The c-transform, which gives every row a dual from those of a sample of the columns.

use cubecl::prelude::*;

use crate::costs::view::{Costs, cost};
use crate::device::tile::{CubeShape, unit_items};

/// Gives each row of each square problem the best dual that is feasible with the `sampled` duals of every `step`th column. Rows and
/// columns change roles if `flipped` is not zero.
#[cube(launch_unchecked)]
pub fn extend_duals<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    sampled: &Array<T>,
    step: usize,
    flipped: u32,
    duals: &mut Array<T>,
    #[comptime] shape: CubeShape,
    #[define(W, T)] _types: [StorageType; 2],
) {
    let zero = T::from_int(0);
    let count = sampled.len() / costs.problems;
    for place in unit_items(duals.len(), shape) {
        let number = place / costs.rows;
        let problem = costs.seen(number, flipped != 0);
        let mut best = T::from_int(0);
        for index in 0..count {
            let slack = cost::<W, T, N>(costs, &problem, place % costs.rows, index * step, zero);
            let dual = sampled[number * count + index];
            let slack = if comptime!(costs.negated) { slack + dual } else { slack - dual };
            best = select(index == 0, slack, min(best, slack));
        }
        duals[place] = if comptime!(costs.negated) { zero - best } else { best };
    }
}
