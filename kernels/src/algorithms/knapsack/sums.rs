//! Subset sum by two sorted lists of sums, which [`merge_lists`](crate::ops::merge::merge_lists()) doubles.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::merge::{Blocks, Lists, Run};

/// Finds the keys that both lists have, and raises `found` to one more than the last one's index in the first list.
#[cube(launch_unchecked)]
pub fn find_common(
    lists: &Lists,
    cuts: &Array<u32>,
    found: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS + 1 >= cuts.len() {
        terminate!();
    }
    let blocks = Blocks::of_cube(lists, cuts, shape);
    // Equal keys meet where the first list's key is taken, so a tile with no key of that list is skipped.
    if blocks.first_len > 0 {
        let staged = blocks.stage(lists, lists.beyond, shape);
        sync_cube();
        let mut run = Run::of_unit(&blocks, &staged, shape);
        let mut last = 0usize;
        for _step in 0..Run::steps(&blocks, shape) {
            last = select(run.first_key == run.second_key, run.first, last);
            run.advance(&staged);
        }
        if last > 0 {
            found[0].fetch_max((blocks.first + last) as u32);
        }
    }
}

/// Tries every subset of a few numbers, and keeps one more than the greatest mask whose sum is `target`.
#[cube(launch_unchecked)]
pub fn find_mask(
    numbers: &Array<i64>,
    target: i64,
    found: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    for mask in unit_items(1usize << numbers.len(), shape) {
        let mut sum = 0i64;
        for bit in 0..numbers.len() {
            sum += select((mask >> bit) & 1 == 1, numbers[bit], 0i64);
        }
        if sum == target {
            found[0].fetch_max(mask as u32 + 1);
        }
    }
}
