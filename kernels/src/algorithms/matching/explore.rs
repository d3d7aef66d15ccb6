//! Candidate filtering (region exploration): a pattern vertex keeps the candidates whose neighbours meet its demands.

use cubecl::prelude::*;

use super::rows::WordRows;
use super::{NONE, bits_before, bits_from};
use crate::device::cube::cube_sum;
use crate::device::tile::{CubeShape, unit_items};

/// The fields of a demand: at least `LEAST` neighbours among the vertices `LOW..PAST`.
pub mod demand {
    /// Added to a vertex to give its row.
    pub const ROW: usize = 0;
    /// Added to keys, for an edge label.
    pub const SHIFT: usize = 1;
    pub const LOW: usize = 2;
    pub const PAST: usize = 3;
    /// Where the set starts that the neighbours must be in, or `NONE`.
    pub const SET: usize = 4;
    /// The fewest neighbours. Zero demands that there be none.
    pub const LEAST: usize = 5;
    pub const LEN: usize = 6;
}

/// The most demands of one launch.
pub const DEMANDS: usize = 16;

/// A candidate still undecided after this many words is kept. That is safe: the search repeats every test except that
/// of self-loops, which takes one word.
const MOST_WORDS: u32 = 256;

/// Fills each pattern vertex's set of `words` words with its range, which is a pair in `ranges`.
#[cube(launch_unchecked)]
pub fn fill_ranges(ranges: &Array<u32>, words: usize, sets: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(sets.len(), shape) {
        let set = i / words;
        let key = (i - set * words) as u32;
        let low = ranges[2 * set];
        let past = ranges[2 * set + 1];
        sets[i] =
            select(key >= low >> 5 && key <= past >> 5, bits_from(key, low) & bits_before(key, past), 0u32);
    }
}

/// One pattern vertex, and the demands `first..end` on it.
#[derive(CubeLaunch, CubeType)]
pub struct VertexFilter {
    pub demands: Array<u32>,
    pub first: usize,
    pub end: usize,
    pub vertex: usize,
    pub words: usize,
    pub low: u32,
    pub past: u32,
}

#[cube]
fn meets(rows: &WordRows, demands: &Array<u32>, at: usize, sets: &Array<u32>, vertex: u32) -> bool {
    let row = (vertex + demands[at + demand::ROW]) as usize;
    let shift = demands[at + demand::SHIFT];
    let low = demands[at + demand::LOW];
    let past = demands[at + demand::PAST];
    let set = demands[at + demand::SET];
    let least = demands[at + demand::LEAST];
    let end = rows.offsets[row + 1];
    let first = rows.seek(rows.offsets[row], end, shift + (low >> 5));
    let mut word = first;
    let mut found = 0u32;
    while word < min(end, first + MOST_WORDS) && found < max(least, 1) {
        let key = rows.keys[word as usize] - shift;
        if key > (past - 1) >> 5 {
            break;
        }
        let mut mask = rows.masks[word as usize] & bits_from(key, low) & bits_before(key, past);
        if set != NONE {
            mask &= sets[(set + key) as usize];
        }
        found += mask.count_ones();
        word += 1;
    }
    select(least == 0, found == 0, found >= least || word == first + MOST_WORDS)
}

/// Drops the candidates that fail a demand, and counts them. `sets` and `changed` are one buffer: a unit
/// clears only its own bits, and no demand names the set that is changed.
#[cube(launch_unchecked)]
pub fn explore_region(
    rows: &WordRows,
    probe: &VertexFilter,
    sets: &mut Array<u32>,
    changed: &mut Array<Atomic<u32>>,
    dropped: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut own = 0u32;
    for i in unit_items((probe.past - probe.low) as usize, shape) {
        let vertex = probe.low + i as u32;
        let word = probe.vertex * probe.words + (vertex >> 5) as usize;
        let bit = 1u32 << (vertex & 31);
        if sets[word] & bit != 0 {
            for which in probe.first..probe.end {
                if !meets(rows, &probe.demands, which * demand::LEN, sets, vertex) {
                    changed[word].fetch_and(NONE ^ bit);
                    own += 1;
                    break;
                }
            }
        }
    }
    let all = cube_sum::<u32>(own, shape);
    if UNIT_POS == 0 && all > 0 {
        dropped[probe.vertex].fetch_add(all);
    }
}
