//! Dual ascent: the steps before and after its min-plus products.
//!
//! Costs θ are never negative, and a triple's three λ add up to 0 or more for any i, j and k. Each cap
//! at `CEILING` only gives up part of a θ, so both stay true, and λ stays above −2 × `CEILING`.

use cubecl::prelude::*;

use super::{BatchShape, CEILING, own_strip};
use crate::device::tile::CubeShape;

/// Replaces θ by its reduced costs.
#[cube(launch_unchecked)]
pub fn subtract_duals<N: Size>(
    frame: &BatchShape,
    row_duals: &Array<i64>,
    column_duals: &Array<i64>,
    costs: &mut Array<Vector<i32, N>>,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let first = own.matrix * frame.side;
        let of_row = Vector::<i32, N>::new(row_duals[first + own.row] as i32);
        let start = frame.start(own.matrix, own.row) / N::value();
        for index in own.first..own.end {
            let mut of_columns = Vector::<i32, N>::new(0i32);
            #[unroll]
            for lane in 0..N::value() {
                of_columns[lane] =
                    column_duals[first + min(index * N::value() + lane, frame.side - 1)] as i32;
            }
            let reduced = costs[start + index] - of_row - of_columns;
            costs[start + index] = min(max(reduced, Vector::new(0i32)), Vector::new(CEILING));
        }
    }
}

/// Adds θ to λ, and writes the transpose of each triple's qr.
#[cube(launch_unchecked)]
pub fn absorb_costs<N: Size>(
    frame: &BatchShape,
    costs: &Array<Vector<i32, N>>,
    multipliers: &mut Array<Vector<i32, N>>,
    transposes: &mut Array<i32>,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let start = frame.start(own.matrix, own.row) / N::value();
        for index in own.first..own.end {
            let sums = min(multipliers[start + index] + costs[start + index], Vector::new(CEILING));
            // The lower clamp only ever changes padding.
            multipliers[start + index] = max(sums, Vector::new(-2 * CEILING));
            if own.matrix % 3 == 1 {
                #[unroll]
                for lane in 0..N::value() {
                    let column = index * N::value() + lane;
                    if column < frame.side {
                        let place = frame.start(own.matrix / 3, column) + own.row;
                        transposes[place] = sums[lane];
                    }
                }
            }
        }
    }
}

/// Takes the new θ out of λ.
#[cube(launch_unchecked)]
pub fn release_costs<N: Size>(
    frame: &BatchShape,
    costs: &Array<Vector<i32, N>>,
    multipliers: &mut Array<Vector<i32, N>>,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let start = frame.start(own.matrix, own.row) / N::value();
        for index in own.first..own.end {
            multipliers[start + index] -= costs[start + index];
        }
    }
}
