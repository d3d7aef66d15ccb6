//! Expands runs into output rows. The work is balanced by output position, so one run of a million rows costs what a
//! million short ones do.
//!
//! A tile's output may pass 32 bits. Its positions are kept as two sums, of the counts' high and low halves.

use cubecl::prelude::*;

use super::search::Runs;
use super::{NO_ROW, row_at};
use crate::device::cube::{cube_exclusive_sum, cube_sum};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::validate::report;

/// The bits of a count's low half. Neither a tile nor a task is longer than such a half can count.
pub const LOW_BITS: u32 = 16;
const LOW_MASK: u32 = (1 << LOW_BITS) - 1;

/// The words of a task: its tile of probes, the high and the low half of the rows of that tile to skip, the rows
/// to write, and where they go.
pub const TASK_LEN: usize = 5;

/// Writes, for each tile of probes, the sums of its counts' high halves and low halves. It raises `uneven[0]` if some count is not 1.
#[cube(launch_unchecked)]
pub fn total_runs(
    counts: &Array<u32>,
    totals: &mut Array<u32>,
    uneven: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut own_uneven = 0u32;
    let mut own_high = 0u32;
    let mut own_low = 0u32;
    for i in unit_items(counts.len(), shape) {
        own_high += counts[i] >> LOW_BITS;
        own_low += counts[i] & LOW_MASK;
        own_uneven |= counts[i] ^ 1;
    }
    report(uneven, 0usize, min(own_uneven, 1u32), shape);
    let high = cube_sum::<u32>(own_high, shape);
    let low = cube_sum::<u32>(own_low, shape);
    if UNIT_POS == 0 && 2 * CUBE_POS < totals.len() {
        totals[2 * CUBE_POS] = high;
        totals[2 * CUBE_POS + 1] = low;
    }
}

/// The rows of the probes and of the index: as lists that runs refer to, or side by side as output.
#[derive(CubeLaunch, CubeType)]
pub struct RowLists {
    pub probe: Array<u32>,
    pub build: Array<u32>,
}

#[derive(CubeType)]
struct OutputTask {
    skip_high: u32,
    skip_low: u32,
    len: u32,
}

#[cube]
impl OutputTask {
    /// Converts a position in the tile's output to one in this task, clamped to the task's ends.
    fn clamped(&self, high: u32, low: u32) -> u32 {
        let carried = high + (low >> LOW_BITS);
        let near = (min(carried - min(carried, self.skip_high), 2u32) << LOW_BITS) + (low & LOW_MASK);
        select(carried < self.skip_high, 0u32, min(near - min(near, self.skip_low), self.len))
    }

    /// The offset from a task's position to the index, for a run that starts at (`high`, `low`) in the tile's output
    /// and at `first` in the index. It may wrap.
    fn base(&self, high: u32, low: u32, first: u32) -> u32 {
        first + ((self.skip_high - high) << LOW_BITS) + self.skip_low - low
    }
}

#[cube]
fn write_pair(rows: &RowLists, probe: usize, place: u32, output: &mut RowLists, at: usize) {
    let mut partner = NO_ROW.runtime();
    if place != NO_ROW {
        partner = row_at(&rows.build, place as usize);
    }
    output.probe[at] = row_at(&rows.probe, probe);
    output.build[at] = partner;
}

/// Writes the pairs of `len` probes from `first` on, each of which has one.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn pair_singly(
    firsts: &Array<u32>,
    rows: &RowLists,
    first: usize,
    len: usize,
    output: &mut RowLists,
    at: usize,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(len, shape) {
        write_pair(rows, first + i, firsts[first + i], output, at + i);
    }
}

/// Writes the pairs, one task per cube. A run that starts at [`NO_ROW`] is one row with no partner. The tile must be a
/// power of two.
#[cube(launch_unchecked)]
pub fn expand_runs(
    tasks: &Array<u32>,
    runs: &Runs,
    rows: &RowLists,
    output: &mut RowLists,
    #[comptime] shape: CubeShape,
) {
    let own = CUBE_POS * TASK_LEN;
    if own >= tasks.len() {
        terminate!();
    }
    let tile = comptime!(shape.tile());
    let first_probe = tasks[own] as usize * tile;
    let task = OutputTask { skip_high: tasks[own + 1], skip_low: tasks[own + 2], len: tasks[own + 3] };
    let at = tasks[own + 4] as usize;
    let probes = min(runs.counts.len() - first_probe, tile);
    let mut high = 0u32;
    let mut low = 0u32;
    if comptime!(shape.units == 1) {
        let mut position = 0u32;
        for probe in first_probe..first_probe + probes {
            let base = task.base(high, low, runs.firsts[probe]);
            high += runs.counts[probe] >> LOW_BITS;
            low += runs.counts[probe] & LOW_MASK;
            let end = task.clamped(high, low);
            while position < end {
                write_pair(rows, probe, base + position, output, at + position as usize);
                position += 1;
            }
        }
    } else {
        let mut starts = SharedMemory::<u32>::new(tile);
        let mut bases = SharedMemory::<u32>::new(tile);
        let mut counts = Array::<u32>::new(shape.items);
        let mut firsts = Array::<u32>::new(shape.items);
        let start = UNIT_POS as usize * shape.items;
        #[unroll]
        for item in 0..shape.items {
            let probe = first_probe + min(start + item, probes - 1);
            counts[item] = select(start + item < probes, runs.counts[probe], 0u32);
            firsts[item] = runs.firsts[probe];
            high += counts[item] >> LOW_BITS;
            low += counts[item] & LOW_MASK;
        }
        high = cube_exclusive_sum(high, shape);
        low = cube_exclusive_sum(low, shape);
        // Laid out by item and then by unit, so that these stores use all banks.
        #[unroll]
        for item in 0..shape.items {
            starts[item * shape.units + UNIT_POS as usize] = task.clamped(high, low);
            bases[item * shape.units + UNIT_POS as usize] = task.base(high, low, firsts[item]);
            high += counts[item] >> LOW_BITS;
            low += counts[item] & LOW_MASK;
        }
        sync_cube();
        for position in range_stepped(UNIT_POS, task.len, comptime!(shape.units as u32)) {
            let mut unit = 0usize;
            #[unroll]
            for step in 0..comptime!(shape.units.ilog2() as usize) {
                let later = unit + comptime!(shape.units >> (step + 1));
                unit = select(starts[later] <= position, later, unit);
            }
            let mut item = 0usize;
            #[unroll]
            for step in 0..comptime!(shape.items.ilog2() as usize) {
                let later = item + comptime!(shape.items >> (step + 1));
                item = select(starts[later * shape.units + unit] <= position, later, item);
            }
            let place = bases[item * shape.units + unit] + position;
            write_pair(rows, first_probe + unit * shape.items + item, place, output, at + position as usize);
        }
    }
}

/// Moves each run that is not empty to the place of its probe's row.
#[cube(launch_unchecked)]
pub fn order_runs(runs: &Runs, rows: &Array<u32>, ordered: &mut Runs, #[comptime] shape: CubeShape) {
    for i in unit_items(runs.counts.len(), shape) {
        if runs.counts[i] > 0 {
            let row = row_at(rows, i) as usize;
            ordered.firsts[row] = runs.firsts[i];
            ordered.counts[row] = runs.counts[i];
        }
    }
}

/// Sets the flag of each of `rows` to `flag` if its mark, which is the last of `stride` values, is not zero.
#[cube(launch_unchecked)]
pub fn flag_marked(
    marks: &Array<u32>,
    stride: usize,
    rows: &Array<u32>,
    flag: u32,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(marks.len() / stride, shape) {
        if marks[i * stride + stride - 1] != 0 {
            flags[row_at(rows, i) as usize] = flag;
        }
    }
}

/// Marks the ends of each probed run. `marks` starts as two zeros per entry of the index; after an exclusive scan, the
/// second is 1 for the entries within a run. Probes that share a run write the same values.
#[cube(launch_unchecked)]
pub fn mark_runs(runs: &Runs, marks: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(runs.counts.len(), shape) {
        let first = runs.firsts[i] as usize;
        let count = runs.counts[i] as usize;
        if count > 0 {
            marks[2 * first] = 1u32;
            marks[2 * (first + count) - 1] = u32::MAX;
        }
    }
}
