//! A grid's moves, which stand in for an edge list.
//!
//! Cell (x, y) is vertex `y × width + x`, and its edges are numbered from 8 times that. Its moves are
//! one word: from the lowest four bits up, one more than each direction that it can be left in.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

/// What each direction adds to x and y. The diagonals come last.
pub const DIRECTIONS: [(i32, i32); 8] =
    [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)];

/// The moves of a blocked cell, which no search enters.
pub const BLOCKED: u32 = u32::MAX;

/// Valid costs as words, since shader compilers may assume that floats are finite.
#[derive(CubeLaunch, CubeType)]
pub struct CostWords {
    pub words: Array<u32>,
    /// The words of one cost.
    pub each: usize,
    /// The bits of a cost's last word that are not a float's sign, and their value in an infinity.
    pub magnitude: u32,
    pub infinite: u32,
    pub width: u32,
    pub height: u32,
}

/// Whether a cell is on the map, and its cost neither zero nor infinite.
#[cube]
fn is_open(costs: &CostWords, x: u32, y: u32) -> bool {
    let mut open = false;
    if x < costs.width && y < costs.height {
        let first = (y * costs.width + x) as usize * costs.each;
        let high = costs.words[first + costs.each - 1] & costs.magnitude;
        let low = select(costs.each == 2, costs.words[first], 0u32);
        open = (high | low) != 0 && (high != costs.infinite || low != 0);
    }
    open
}

/// A diagonal move needs both cells beside it open: it cuts no corner.
#[cube(launch_unchecked)]
#[allow(clippy::needless_range_loop, reason = "only a range can be unrolled")]
pub fn list_moves(
    costs: &CostWords,
    moves: &mut Array<u32>,
    #[comptime] directions: usize,
    #[comptime] shape: CubeShape,
) {
    for cell in unit_items(moves.len(), shape) {
        let y = cell as u32 / costs.width;
        let x = cell as u32 - y * costs.width;
        let mut listed = 0u32;
        let mut shift = 0u32;
        #[unroll]
        for direction in 0..directions {
            let to_x = x + comptime!((DIRECTIONS[direction].0 + 1) as u32) - 1;
            let to_y = y + comptime!((DIRECTIONS[direction].1 + 1) as u32) - 1;
            if is_open(costs, to_x, to_y) && is_open(costs, to_x, y) && is_open(costs, x, to_y) {
                listed |= comptime!(direction as u32 + 1) << shift;
                shift += 4;
            }
        }
        moves[cell] = select(is_open(costs, x, y), listed, BLOCKED);
    }
}

/// Writes each cost, and after it `factor` times that. A search then only adds, so no device can
/// round otherwise by fusing a product with the sum.
#[cube(launch_unchecked)]
pub fn add_diagonals<F: Float>(
    costs: &Array<F>,
    factor: InputScalar,
    weights: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    for cell in unit_items(costs.len(), shape) {
        let cost = costs[cell];
        weights[2 * cell] = cost;
        weights[2 * cell + 1] = cost * factor.get::<F>();
    }
}
