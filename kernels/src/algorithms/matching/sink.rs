//! The output of complete matches: a count, per-vertex counts or a list.

use cubecl::prelude::*;

use super::NONE;
use super::candidates::Chunk;
use super::leaves::Leaves;
use super::plan::{Space, level};
use super::stack::{PartialMatch, Stacks};
use crate::device::cube::add_wide;
use crate::device::tile::{CubeShape, unit_items};

/// What a search does with its matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Count,
    /// Count, completing each match of the searched levels with its free leaves in closed form.
    CountLeaves,
    /// Count in total and per vertex.
    Tally,
    List,
}

/// Where matches go. Arrays that the `purpose` does not need are empty.
#[derive(CubeLaunch, CubeType)]
pub struct Sink {
    /// The halves of a 64-bit count for each vertex, and for the extra one.
    pub tallies: Array<Atomic<u32>>,
    /// Room for `capacity` matches of `columns` vertices.
    pub list: Array<u32>,
    /// Each vertex's number in the caller's graph.
    pub order: Array<u32>,
    pub leaves: Leaves,
    pub capacity: u32,
    pub columns: usize,
    #[cube(comptime)]
    pub purpose: Purpose,
}

#[cube]
impl Sink {
    /// Adds the matches that a chunk's candidates complete to the count of each of their vertices.
    pub fn tally(&mut self, stacks: &Stacks, walk: &mut PartialMatch, chunk: &Chunk) {
        let levels = walk.level + 1;
        let bits = chunk.bits();
        for back in 0..levels {
            add_wide(&mut self.tallies, 2 * walk.back_to(stacks, levels - 1 - back) as usize, bits, 0u32);
        }
        #[unroll]
        for i in 0..comptime!(chunk.len) {
            let mut mask = chunk.masks[i];
            while mask != 0 {
                let vertex = chunk.keys[i] * 32 + ((mask - 1) & (NONE ^ mask)).count_ones();
                add_wide(&mut self.tallies, 2 * vertex as usize, 1u32, 0u32);
                mask &= mask - 1;
            }
        }
    }

    pub fn write(&mut self, space: &Space, stacks: &Stacks, walk: &mut PartialMatch, row: u32) {
        for back in 0..space.levels {
            let which = space.levels - 1 - back;
            let vertex = walk.back_to(stacks, which);
            let column = space.of(which, level::COLUMN);
            if column != NONE {
                self.list[row as usize * self.columns + column as usize] = self.order[vertex as usize];
            }
        }
    }
}

/// Writes the `matches` from number `first` on, each in `count` orders of its `columns`, as far as `output` goes.
#[cube(launch_unchecked)]
pub fn permute_matches(
    matches: &Array<u32>,
    first: usize,
    orders: &Array<u32>,
    count: usize,
    columns: usize,
    output: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for place in unit_items(output.len(), shape) {
        let own = place / (count * columns);
        output[place] = matches[(first + own) * columns + orders[place - own * count * columns] as usize];
    }
}

/// Writes each tally, times `factor`, under the caller's number of its vertex.
#[cube(launch_unchecked)]
pub fn read_tallies(
    tallies: &Array<u32>,
    order: &Array<u32>,
    factor: u64,
    counts: &mut Array<u64>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(order.len(), shape) {
        let vertex = order[i] as usize;
        counts[vertex] =
            ((u64::cast_from(tallies[2 * i + 1]) << 32) | u64::cast_from(tallies[2 * i])) * factor;
    }
}
