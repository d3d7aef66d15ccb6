//! Lagrangian relaxation: the pool of dualised transitivity inequalities, each of which says that two of the matches
//! ij, jk and ik imply the third.
//!
//! A triple has [`PLACES`] places for each item i and each choice of the implied match. So the pool is
//! capped, a unit owns its places, and nothing is sorted or appended.

use cubecl::prelude::*;

use super::{BatchShape, CEILING, ELSEWHERE, TOP};
use crate::device::cube::cube_sum;
use crate::device::tile::{CubeShape, unit_items};

/// The inequalities kept per item and implied match. With 4 or 8, the bound on 50 sets of 50 points is no better.
pub const PLACES: usize = 2;

/// The multipliers that are kept, and their items.
#[derive(CubeLaunch, CubeType)]
pub struct Pool {
    /// j and k, in 16 bits each.
    pub items: Array<u32>,
    pub multipliers: Array<i32>,
}

/// Adds each multiplier of a layer to its two matches and takes it from the implied one. A cube takes one
/// of the pairs from number `first` on, whose role is 3 × its triple + which of the three it is.
/// `overflows[0]` is set if a cost leaves its range.
#[cube(launch_unchecked)]
pub fn apply_pool(
    frame: &BatchShape,
    pool: &Pool,
    roles: &Array<u32>,
    first: usize,
    costs: &mut Array<Atomic<i32>>,
    overflows: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS >= frame.count {
        terminate!();
    }
    let role = roles[first + CUBE_POS];
    if role == ELSEWHERE {
        terminate!();
    }
    let (triple, pair) = (role as usize / 3, role as usize % 3);
    let places = 3 * PLACES * frame.side;
    for own in range_stepped(UNIT_POS as usize, places, shape.units) {
        let multiplier = pool.multipliers[triple * places + own];
        if multiplier > 0 {
            let items = pool.items[triple * places + own] as usize;
            let (i, j, k) = (own / (3 * PLACES), items >> 16, items & 0xffff);
            let place = frame.start(CUBE_POS, select(pair == 1, j, i)) + select(pair == 0, j, k);
            let change = select(own / PLACES % 3 == pair, -multiplier, multiplier);
            // A cube of one unit is alone with its matrix.
            let after = if comptime!(shape.units == 1) {
                let sum = costs[place].load() + change;
                costs[place].store(sum);
                sum
            } else {
                costs[place].fetch_add(change) + change
            };
            if max(after, -after) > CEILING {
                overflows[0].store(1u32);
            }
        }
    }
}

/// The matchings of all pairs, from rows to columns and back, and which of them each triple has.
#[derive(CubeLaunch, CubeType)]
pub struct Matchings {
    pub mates: Array<u32>,
    pub backs: Array<u32>,
    pub of_triple: Array<u32>,
}

/// Gives each column its row. `backs` must start with valid rows, in case `mates` is not a permutation.
#[cube(launch_unchecked)]
pub fn invert_matchings(
    mates: &Array<u32>,
    side: usize,
    backs: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for place in unit_items(mates.len(), shape) {
        let row = place % side;
        let target = place - row + mates[place] as usize;
        backs[target] = row as u32;
    }
}

/// Moves the multipliers along their subgradient by `step`, and admits the inequalities that are violated
/// in place of the weakest. With a step of zero nothing changes.
///
/// For each triple, `sums` gets the squared length of the subgradient, and the multipliers' sum afterwards.
/// In `sums`, the layer's first triple has the number `earlier`.
#[cube(launch_unchecked)]
pub fn step_pool(
    frame: &BatchShape,
    matchings: &Matchings,
    step: i32,
    pool: &mut Pool,
    earlier: usize,
    sums: &mut Array<i64>,
    #[comptime] shape: CubeShape,
) {
    let triple = CUBE_POS;
    if triple >= frame.count {
        terminate!();
    }
    let pq = frame.side * matchings.of_triple[3 * triple] as usize;
    let qr = frame.side * matchings.of_triple[3 * triple + 1] as usize;
    let pr = frame.side * matchings.of_triple[3 * triple + 2] as usize;
    let mut length = 0i32;
    let mut total = 0i64;
    for own in range_stepped(UNIT_POS as usize, 3 * frame.side, shape.units) {
        let (i, implied) = (own / 3, own % 3);
        let j = matchings.mates[pq + i];
        let k = matchings.mates[pr + i];
        let after_j = matchings.mates[qr + j as usize];
        let before_k = matchings.backs[qr + k as usize];
        let violated = (select(implied == 0, before_k, j) << 16) | select(implied == 2, after_j, k);
        let mut is_new = after_j != k;
        let first = (3 * frame.side * triple + own) * PLACES;
        let mut weakest = first;
        let mut least = TOP.runtime();
        #[unroll]
        for offset in 0..PLACES {
            let items = pool.items[first + offset];
            let before = pool.multipliers[first + offset];
            let has_ij = i32::cast_from(items >> 16 == j);
            let has_jk = i32::cast_from(matchings.mates[qr + (items >> 16) as usize] == items & 0xffff);
            let has_ik = i32::cast_from(items & 0xffff == k);
            let has_implied = select(implied == 0, has_ij, select(implied == 1, has_jk, has_ik));
            let slope = select(before > 0, has_ij + has_jk + has_ik - 2 * has_implied - 1, 0i32);
            let after = min(max(before + step * slope, 0i32), TOP / 2);
            pool.multipliers[first + offset] = after;
            is_new = is_new && !(before > 0 && items == violated);
            weakest = select(after < least, first + offset, weakest);
            least = min(after, least);
            length += slope * slope;
            total += after as i64;
        }
        length += i32::cast_from(is_new);
        if is_new && least < step {
            pool.items[weakest] = violated;
            pool.multipliers[weakest] = step;
            total += (step - least) as i64;
        }
    }
    length = cube_sum::<i32>(length, shape);
    total = cube_sum::<i64>(total, shape);
    if UNIT_POS == 0 {
        sums[2 * (earlier + triple)] = length as i64;
        sums[2 * (earlier + triple) + 1] = total;
    }
}
