//! Subgradient steps for the streaming bound. Each triple has a Lagrange multiplier u for each item of its first set.

use cubecl::prelude::*;

use super::{BatchShape, CEILING, own_strip, position};
use crate::device::tile::{CubeShape, unit_items};

/// Starts each triple from the duals of its three pairwise assignments. Writes multipliers whose bound is no lower than
/// the pairwise one, and warm-start prices for the triple's own assignment.
#[cube(launch_unchecked)]
pub fn start_triples(
    row_duals: &Array<i64>,
    column_duals: &Array<i64>,
    side: usize,
    multipliers: &mut Array<i32>,
    prices: &mut Array<i64>,
    #[comptime] shape: CubeShape,
) {
    for place in unit_items(prices.len(), shape) {
        let item = place % side;
        let pq = 3 * (place - item);
        let qr = pq + side;
        let pr = qr + side;
        multipliers[place] =
            (row_duals[pq + item] - row_duals[pq] + row_duals[pr + item] - row_duals[pr]) as i32;
        prices[place] =
            column_duals[qr + item] - column_duals[qr] + column_duals[pr + item] - column_duals[pr];
    }
}

/// Takes u off the rows of pr, and adds it to those of qr: an assignment there uses each row once, so its
/// cost then includes the sum of u.
#[cube(launch_unchecked)]
pub fn apply_multipliers<N: Size>(
    frame: &BatchShape,
    multipliers: &Array<i32>,
    triples: &mut Array<Vector<i32, N>>,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let amount = multipliers[own.matrix * frame.side + own.row];
        let tilt = Vector::<i32, N>::new(min(max(amount, -CEILING / 2), CEILING / 2));
        let qr = frame.start(3 * own.matrix + 1, own.row) / N::value();
        let pr = frame.start(3 * own.matrix + 2, own.row) / N::value();
        for index in own.first..own.end {
            triples[qr + index] += tilt;
            triples[pr + index] -= tilt;
        }
    }
}

/// A subgradient step. A unit for each matched (j, k) finds its cheapest i. Each `u[i]` rises by its triple's step, and
/// falls by as much each time that i is found.
#[cube(launch_unchecked)]
pub fn step_triples(
    frame: &BatchShape,
    triples: &Array<i32>,
    mates: &Array<i32>,
    steps: &Array<i32>,
    multipliers: &mut Array<Atomic<i32>>,
    #[comptime] shape: CubeShape,
) {
    let place = position(shape);
    if place < mates.len() {
        let triple = place / frame.side;
        let first = triple * frame.side;
        let pq = frame.start(3 * triple, 0usize) + place - first;
        let pr = frame.start(3 * triple + 2, 0usize) + mates[place] as usize;
        let mut least = triples[pq] + triples[pr];
        let mut found = 0usize;
        for item in 1..frame.side {
            let cost = triples[pq + item * frame.stride] + triples[pr + item * frame.stride];
            found = select(cost < least, item, found);
            least = min(cost, least);
        }
        multipliers[place].fetch_add(steps[triple]);
        multipliers[first + found].fetch_sub(steps[triple]);
    }
}
