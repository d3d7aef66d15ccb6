//! Knapsack and subset sum. Weights, profits and their sums are i64, and the host has proved that they fit.

pub mod bitset;
pub mod four_lists;
pub mod states;
pub mod sums;
pub mod table;

use cubecl::prelude::*;

use crate::device::cube::{Least, cube_least};
use crate::device::tile::CubeShape;

/// cubecl takes the argument in `Least::<i64> { … }` for the name of a type parameter.
type Profit = i64;

/// Zero-extends to i64. wgpu would take the top bit for a sign, and cubecl keeps only the last of a chain of `as`.
#[cube]
pub(crate) fn widened(value: u32) -> i64 {
    i64::cast_from(u64::cast_from(value))
}

/// The values that `keep_best` writes for a cube.
pub const BEST_LEN: usize = 3;

/// Writes the cube's greatest profit and the two places that came with it. The lowest unit wins a tie.
#[cube]
pub(crate) fn keep_best(
    bests: &mut Array<i64>,
    profit: i64,
    first: usize,
    second: usize,
    #[comptime] shape: CubeShape,
) {
    let own = Least::<Profit> { value: -profit, tag: UNIT_POS as i32 };
    if cube_least::<i64>(&own, shape).tag == UNIT_POS as i32 {
        bests[BEST_LEN * CUBE_POS] = profit;
        bests[BEST_LEN * CUBE_POS + 1] = widened(first as u32);
        bests[BEST_LEN * CUBE_POS + 2] = widened(second as u32);
    }
}
