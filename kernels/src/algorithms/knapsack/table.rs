//! Dynamic programming by capacity: the best profit at each capacity, a row at a time, for a batch of problems.
//!
//! A launch takes a *group* of a few items at once, by trying each of their subsets.

use cubecl::prelude::*;

use super::keep_best;
use crate::device::tile::{CubeShape, unit_items};

/// The items of a batch. Each problem has `count`, which is whole groups, and a row of `width` cells.
#[derive(CubeLaunch, CubeType)]
pub struct DpBatch {
    pub profits: Array<i64>,
    /// No weight is above `width`, so a group's sum cannot overflow.
    pub weights: Array<u32>,
    pub capacities: Array<u32>,
    pub count: usize,
    pub width: usize,
    /// The items of a group, which divides 32.
    #[cube(comptime)]
    pub group: usize,
}

/// Makes the next rows from `rows` with the group that starts at `first`. If `choices` is not empty, it gets a
/// bit for each item and cell: a table of words for each 32 items, laid out as the rows are.
#[cube(launch_unchecked)]
pub fn add_group<T: Int>(
    dp_batch: &DpBatch,
    first: usize,
    rows: &Array<T>,
    next: &mut Array<T>,
    choices: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    let subsets = comptime!(1usize << dp_batch.group);
    let tile = comptime!(shape.tile());
    let tiles = dp_batch.width.div_ceil(tile);
    let problem = CUBE_POS / tiles;
    if problem >= dp_batch.capacities.len() {
        terminate!();
    }
    let mut weights = Array::<usize>::new(subsets);
    let mut profits = Array::<T>::new(subsets);
    weights[0] = 0usize;
    profits[0] = T::new(0);
    #[unroll]
    for subset in 1..subsets {
        let item = problem * dp_batch.count + first + comptime!(subset.trailing_zeros() as usize);
        let rest = comptime!(subset & (subset - 1));
        weights[subset] = weights[rest] + dp_batch.weights[item] as usize;
        profits[subset] = profits[rest] + T::cast_from(dp_batch.profits[item]);
    }
    let row = problem * dp_batch.width;
    let start = (CUBE_POS - problem * tiles) * tile;
    let end = min(start + tile, dp_batch.capacities[problem] as usize + 1);
    let words = first / 32 * rows.len() + row;
    let shift = (first % 32) as u32;
    for cell in range_stepped(start + UNIT_POS as usize, end, shape.units) {
        let mut best = rows[row + cell];
        let mut choice = 0u32;
        #[unroll]
        for subset in 1..subsets {
            let profit = rows[row + cell - min(weights[subset], cell)] + profits[subset];
            let is_better = weights[subset] <= cell && profit > best;
            best = select(is_better, profit, best);
            choice = select(is_better, subset as u32, choice);
        }
        next[row + cell] = best;
        if choices.len() > 0 {
            choices[words + cell] = (choices[words + cell] & ((1u32 << shift) - 1)) | (choice << shift);
        }
    }
}

/// Traceback: reads the choices of the groups that start in `first..end`, last group first, into a 0 or 1 for each item
/// in `taken`. `rooms` are the capacities that the later groups have left.
#[cube(launch_unchecked)]
pub fn trace_choices(
    dp_batch: &DpBatch,
    choices: &Array<u32>,
    first: usize,
    end: usize,
    rooms: &mut Array<u32>,
    taken: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let group = comptime!(dp_batch.group);
    let columns = taken.len() / rooms.len();
    for problem in unit_items(rooms.len(), shape) {
        let mut room = rooms[problem];
        for back in 0..(end - first) / group {
            let start = end - (back + 1) * group;
            let word = choices[(start / 32 * rooms.len() + problem) * dp_batch.width + room as usize];
            #[unroll]
            for i in 0..group {
                let is_taken = (word >> ((start + i) % 32) as u32) & 1;
                room -= is_taken * dp_batch.weights[problem * dp_batch.count + start + i];
                if start + i < columns {
                    taken[problem * columns + start + i] = is_taken;
                }
            }
        }
        rooms[problem] = room;
    }
}

/// Adds up the weights and the profits of each problem's items that are taken, among `first..end`.
#[cube(launch_unchecked)]
pub fn add_up_taken(
    dp_batch: &DpBatch,
    taken: &Array<u32>,
    first: usize,
    end: usize,
    weights: &mut Array<u64>,
    profits: &mut Array<u64>,
    #[comptime] shape: CubeShape,
) {
    let columns = taken.len() / weights.len();
    for problem in unit_items(weights.len(), shape) {
        let mut weight = weights[problem];
        let mut profit = profits[problem];
        for item in first..end {
            if taken[problem * columns + item] == 1 {
                weight += dp_batch.weights[problem * dp_batch.count + item] as u64;
                profit += dp_batch.profits[problem * dp_batch.count + item] as u64;
            }
        }
        weights[problem] = weight;
        profits[problem] = profit;
    }
}

/// Finds each tile's best way to share a capacity between the items of two rows.
#[cube(launch_unchecked)]
pub fn split_capacity<T: Int>(
    first: &Array<T>,
    second: &Array<T>,
    bests: &mut Array<i64>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    if CUBE_POS * comptime!(shape.tile()) >= first.len() {
        terminate!();
    }
    let mut best = i64::new(-1);
    let mut share = 0usize;
    for cell in unit_items(first.len(), shape) {
        let profit = u64::cast_from(first[cell] + second[first.len() - 1 - cell]) as i64;
        share = select(profit > best, cell, share);
        best = max(profit, best);
    }
    keep_best(bests, best, share, first.len() - 1 - share, shape);
}
