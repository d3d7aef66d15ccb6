//! Pareto fronts: lists of undominated *states*, in which both weight and profit strictly ascend. A step merges a list
//! with itself shifted by one item. The greatest profit before a state is then that of the last state from either side,
//! so dominance needs no scan.

use cubecl::prelude::*;

use super::{keep_best, widened};
use crate::device::cube::{cube_exclusive_sum, cube_sum};
use crate::device::tile::CubeShape;
use crate::ops::merge::{Blocks, Lists, Run};
use crate::ops::search::lower_bound;

/// Marks a pick as a state that takes the step.
const SHIFTED: u32 = 1 << 31;
/// Marks a pruned state. No valid pick has this value.
const DROPPED: u32 = u32::MAX;

/// The fields of a step's summary.
pub mod summary {
    pub const COUNT: usize = 0;
    /// The most profitable state that fits. The profit is negative if none does.
    pub const PROFIT: usize = 1;
    pub const WEIGHT: usize = 2;
    pub const MASK: usize = 3;
    pub const LEN: usize = 4;
}

/// Which states can still reach the profit `wanted` within `capacity`.
#[derive(CubeLaunch, CubeType)]
pub struct ProfitBound {
    pub capacity: i64,
    pub wanted: i64,
    /// The best ratio of profit to weight among the items left to add.
    pub add_profit: i64,
    pub add_weight: i64,
    /// The worst ratio of profit to weight among the items left to remove.
    pub remove_profit: i64,
    pub remove_weight: i64,
    /// A state with less profit or more weight than these cannot recover, even with all the remaining items.
    pub least_profit: i64,
    pub most_weight: i64,
    /// Whether the products in `admits` may pass 63 bits.
    #[cube(comptime)]
    pub is_wide: bool,
}

#[cube]
fn low_half(value: u64) -> u64 {
    u64::cast_from(u32::cast_from(value))
}

/// The high half of the 128-bit product of a number and one that is not negative.
#[cube]
fn high_product(any: i64, factor: i64) -> i64 {
    let a_low = low_half(any as u64);
    let a_high = any as u64 >> 32;
    let b_low = low_half(factor as u64);
    let b_high = factor as u64 >> 32;
    let middle = a_high * b_low + ((a_low * b_low) >> 32);
    let carried = (a_low * b_high + low_half(middle)) >> 32;
    (a_high * b_high + (middle >> 32) + carried - select(any < 0, factor as u64, 0u64)) as i64
}

#[cube]
impl ProfitBound {
    fn admits(&self, weight: i64, profit: i64) -> bool {
        let room = self.capacity - weight;
        let lack = self.wanted - profit;
        let rise = select(room >= 0, self.add_profit, self.remove_profit);
        let run = select(room >= 0, self.add_weight, self.remove_weight);
        let may_reach = if comptime!(self.is_wide) {
            let gain = high_product(room, rise);
            let need = high_product(lack, run);
            gain > need || (gain == need && room as u64 * rise as u64 >= lack as u64 * run as u64)
        } else {
            room * rise >= lack * run
        };
        may_reach && profit >= self.least_profit && weight <= self.most_weight
    }
}

/// Merges the front with its shifted copy, and prunes by dominance and by `bound`. Each tile lists its survivors from
/// the start of its part of `picks`, and counts them, ready to scan: `counts` has one more than the tiles.
#[cube(launch_unchecked)]
pub fn prune_dominated(
    weights: &Lists,
    profits: &Lists,
    cuts: &Array<u32>,
    bound: &ProfitBound,
    picks: &mut Array<u32>,
    counts: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS + 1 >= counts.len() {
        terminate!();
    }
    let blocks = Blocks::cut_if_needed(weights, cuts, shape);
    let keys = blocks.stage(weights, weights.beyond, shape);
    let gains = blocks.stage(profits, -profits.beyond, shape);
    sync_cube();
    let is_gpu = comptime!(shape.units > 1);
    let mut own = Array::<u32>::new(shape.items);
    let mut run = Run::of_unit(&blocks, &keys, shape);
    let steps = Run::steps(&blocks, shape);
    let start = CUBE_POS * comptime!(shape.tile());
    let mut kept = 0usize;
    let mut greatest = max(gains[run.first - 1], gains[run.second - 1]);
    #[unroll(is_gpu)]
    for step in 0..shape.items {
        own[step] = DROPPED;
        if step < steps {
            let is_second = run.is_at_second();
            let first_profit = gains[run.first];
            let second_profit = gains[run.second];
            let profit = select(is_second, second_profit, first_profit);
            let is_beaten =
                profit <= greatest || (run.first_key == run.second_key && second_profit > first_profit);
            let stays = !is_beaten && bound.admits(min(run.first_key, run.second_key), profit);
            let pick = select(
                is_second,
                run.second_place(&blocks) as u32 | SHIFTED,
                run.first_place(&blocks) as u32,
            );
            if is_gpu {
                own[step] = select(stays, pick, DROPPED);
            } else {
                picks[start + kept] = pick;
            }
            kept += usize::cast_from(stays);
            greatest = max(greatest, profit);
            run.advance(&keys);
        }
    }
    let before = cube_exclusive_sum(kept as u32, shape) as usize;
    if is_gpu {
        let mut place = start + before;
        #[unroll]
        for step in 0..shape.items {
            if own[step] != DROPPED {
                picks[place] = own[step];
                place += 1;
            }
        }
    }
    if UNIT_POS == CUBE_DIM - 1 {
        counts[CUBE_POS] = (before + kept) as u32;
        if CUBE_POS == 0 {
            counts[counts.len() - 1] = 0u32;
        }
    }
}

/// A list of states. A mask has a bit for each of the last steps, which says whether the state took it.
#[derive(CubeLaunch, CubeType)]
pub struct States {
    pub weights: Array<i64>,
    pub profits: Array<i64>,
    pub masks: Array<u32>,
}

/// What taking an item, or giving it up, does to a state.
#[derive(CubeLaunch, CubeType)]
pub struct ItemStep {
    pub weight: i64,
    pub profit: i64,
    pub bit: u32,
    /// A state fits if its weight is below `past`, and fits with the step if it is below `shifted_past`.
    pub past: i64,
    pub shifted_past: i64,
}

#[cube]
impl ItemStep {
    /// Records this step in a state's mask. The bits from this step's on belong to an earlier stretch, and are cleared.
    fn mask(&self, earlier: u32, is_taken: bool) -> u32 {
        (earlier & (self.bit - 1)) | select(is_taken, self.bit, 0u32)
    }
}

#[cube]
fn sum_up_step(states: &States, step: &ItemStep, count: usize, summaries: &mut Array<i64>) {
    summaries[summary::COUNT] = widened(count as u32);
    summaries[summary::PROFIT] = -1i64;
    #[unroll]
    for side in 0..2u32 {
        let is_taken = side == 1;
        let weight = select(is_taken, step.weight, 0i64);
        let fitting = lower_bound::<i64>(
            &states.weights,
            0usize,
            states.weights.len(),
            select(is_taken, step.shifted_past, step.past),
        );
        let last = max(fitting, 1) - 1;
        let profit = states.profits[last] + select(is_taken, step.profit, 0i64);
        if fitting > 0 && profit > summaries[summary::PROFIT] {
            summaries[summary::PROFIT] = profit;
            summaries[summary::WEIGHT] = states.weights[last] + weight;
            summaries[summary::MASK] = widened(step.mask(states.masks[last], is_taken));
        }
    }
}

/// Writes the states that each tile picked, as far as `next` has room. There is one more cube, which summarises
/// the step. `counts` has been scanned if it is longer than a tile; adding up so few spares a launch.
#[cube(launch_unchecked)]
pub fn place_states(
    states: &States,
    step: &ItemStep,
    picks: &Array<u32>,
    counts: &Array<u32>,
    next: &mut States,
    summaries: &mut Array<i64>,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS >= counts.len() {
        terminate!();
    }
    let tile = comptime!(shape.tile());
    let tiles = counts.len() - 1;
    // The summary takes the longest, so it starts first.
    let own = select(CUBE_POS == 0, tiles, CUBE_POS - 1);
    let mut start = counts[own] as usize;
    let mut len = counts[min(own + 1, tiles)] as usize - start;
    if counts.len() <= tile {
        let mut before = 0u32;
        for earlier in range_stepped(UNIT_POS as usize, own, shape.units) {
            before += counts[earlier];
        }
        len = start;
        start = cube_sum::<u32>(before, shape) as usize;
    }
    if ABSOLUTE_POS == 0 {
        sum_up_step(states, step, start, summaries);
    }
    if start + len <= next.masks.len() {
        for i in range_stepped(UNIT_POS as usize, len, shape.units) {
            let pick = picks[own * tile + i];
            let from = (pick & (SHIFTED - 1)) as usize;
            let weight = states.weights[from];
            let profit = states.profits[from];
            let mask = states.masks[from];
            next.weights[start + i] = weight + select(pick >= SHIFTED, step.weight, 0i64);
            next.profits[start + i] = profit + select(pick >= SHIFTED, step.profit, 0i64);
            next.masks[start + i] = step.mask(mask, pick >= SHIFTED);
        }
    }
}

/// Reads the mask of the state that has this weight.
#[cube(launch_unchecked)]
pub fn read_mask(weights: &Array<i64>, masks: &Array<u32>, weight: i64, mask: &mut Array<u32>) {
    if ABSOLUTE_POS == 0 {
        mask[0] = masks[min(lower_bound::<i64>(weights, 0usize, weights.len(), weight), masks.len() - 1)];
    }
}

/// Finds each tile's most profitable pair of states that fit together. The second list is mirrored about the
/// capacity, so a state's best partner is the last of the first list before it in the merge.
#[cube(launch_unchecked)]
pub fn pair_states(
    weights: &Lists,
    first_profits: &Array<i64>,
    second_profits: &Array<i64>,
    cuts: &Array<u32>,
    bests: &mut Array<i64>,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS + 1 >= cuts.len() {
        terminate!();
    }
    let blocks = Blocks::of_cube(weights, cuts, shape);
    let keys = blocks.stage(weights, weights.beyond, shape);
    sync_cube();
    let mut run = Run::of_unit(&blocks, &keys, shape);
    let mut best = i64::new(-1);
    let mut best_first = 0usize;
    let mut best_second = 0usize;
    for _step in 0..Run::steps(&blocks, shape) {
        if run.is_at_second() && run.first_place(&blocks) > 0 {
            let first = run.first_place(&blocks) - 1;
            let second = second_profits.len() - 1 - run.second_place(&blocks);
            let profit = first_profits[first] + second_profits[second];
            if profit > best {
                best = profit;
                best_first = first;
                best_second = second;
            }
        }
        run.advance(&keys);
    }
    keep_best(bests, best, best_first, best_second, shape);
}
