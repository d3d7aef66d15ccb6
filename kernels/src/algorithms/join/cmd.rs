//! Range partitioning for the CMD join: places rows in the cells of a grid over their keys.

use cubecl::prelude::*;

use super::keys::{Keys, compare};
use super::row_at;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::search::Bisection;

/// The most cells of a grid.
pub const fn most_cells(shape: CubeShape) -> usize {
    // A narrower cube has 16 KiB of shared memory, which 4,097 counts would pass.
    if shape.units == 1 || shape.units >= 256 { 4096 } else { 2048 }
}

/// A key column, which is the words `first..first + width` of a key, and the values that start its intervals.
#[derive(CubeLaunch, CubeType)]
pub struct Axis {
    pub first: usize,
    pub width: usize,
    /// The first value of each interval but the first, ascending.
    pub cuts: Array<u32>,
}

#[cube]
impl Axis {
    fn intervals(&self) -> usize {
        self.cuts.len() / self.width + 1
    }

    fn interval(&self, keys: &Keys, row: u32) -> usize {
        let start = row as usize * keys.width + self.first;
        let mut search = Bisection::new(0usize, self.intervals() - 1);
        let lead = keys.words[start];
        while search.is_open() {
            let middle = search.middle();
            let cut = self.cuts[middle * self.width];
            let mut is_past = cut <= lead;
            if cut == lead {
                is_past = compare(&self.cuts, middle * self.width, &keys.words, start, self.width) <= 0;
            }
            search.narrow(is_past);
        }
        search.low
    }
}

/// The cells into which CMD cuts the keys.
#[derive(CubeLaunch, CubeType)]
pub struct CellGrid {
    pub first_axis: Axis,
    pub second_axis: Axis,
    /// For each cell, its group: at most [`most_cells`].
    pub groups: Array<u32>,
}

/// Writes the group of each of `rows`, and adds to each group's count.
#[cube(launch_unchecked)]
pub fn place_rows(
    keys: &Keys,
    rows: &Array<u32>,
    grid: &CellGrid,
    groups: &mut Array<u32>,
    counts: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let own = SharedMemory::<Atomic<u32>>::new(comptime!(most_cells(shape) + 1));
    for group in range_stepped(UNIT_POS as usize, counts.len(), shape.units) {
        own[group].store(0u32);
    }
    sync_cube();
    let second_axis = grid.second_axis.intervals();
    for i in unit_items(groups.len(), shape) {
        let row = row_at(rows, i);
        let group = grid.groups
            [grid.first_axis.interval(keys, row) * second_axis + grid.second_axis.interval(keys, row)];
        groups[i] = group;
        own[group as usize].fetch_add(1u32);
    }
    sync_cube();
    for group in range_stepped(UNIT_POS as usize, counts.len(), shape.units) {
        let count = own[group].load();
        if count > 0 {
            counts[group].fetch_add(count);
        }
    }
}
