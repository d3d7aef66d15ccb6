//! An exclusive prefix sum in three steps: total each tile, scan the totals, scan within each tile.

use cubecl::prelude::*;

use crate::device::cube::{cube_exclusive_sum, cube_sum};
use crate::device::tile::{BANKS, CubeShape, spaced, unit_items, unit_run};

/// Adds up each tile.
#[cube(launch_unchecked)]
pub fn total_tiles(values: &Array<u32>, totals: &mut Array<u32>, #[comptime] shape: CubeShape) {
    let mut own = 0u32;
    for i in unit_items(values.len(), shape) {
        own += values[i];
    }
    let total = cube_sum::<u32>(own, shape);
    if UNIT_POS == 0 && CUBE_POS < totals.len() {
        totals[CUBE_POS] = total;
    }
}

/// Scans in place. `starts` holds the scanned totals of the tiles, or nothing if there is one tile.
#[cube(launch_unchecked)]
pub fn scan_tiles(values: &mut Array<u32>, starts: &Array<u32>, #[comptime] shape: CubeShape) {
    let run = unit_run(values.len(), shape);
    let mut before = 0u32;
    if CUBE_POS < starts.len() {
        before = starts[CUBE_POS];
    }
    if comptime!(shape.units == 1) {
        for i in run.start..run.end {
            let value = values[i];
            values[i] = before;
            before += value;
        }
    } else {
        // Units load and store side by side, but add runs. So the tile passes through shared memory.
        let mut tile = SharedMemory::<u32>::new(comptime!(shape.tile() + shape.tile() / BANKS));
        let first = CUBE_POS * comptime!(shape.tile());
        for i in unit_items(values.len(), shape) {
            tile[spaced(i - first)] = values[i];
        }
        sync_cube();
        let mut own = 0u32;
        for i in run.start..run.end {
            own += tile[spaced(i - first)];
        }
        before += cube_exclusive_sum(own, shape);
        for i in run.start..run.end {
            let value = tile[spaced(i - first)];
            tile[spaced(i - first)] = before;
            before += value;
        }
        sync_cube();
        for i in unit_items(values.len(), shape) {
            values[i] = tile[spaced(i - first)];
        }
    }
}

/// Keeps the positions that were flagged. `ranks` is the exclusive scan of the flags, one longer.
#[cube(launch_unchecked)]
pub fn compact(ranks: &Array<u32>, positions: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(ranks.len() - 1, shape) {
        let rank = ranks[i];
        if ranks[i + 1] != rank {
            positions[rank as usize] = i as u32;
        }
    }
}
