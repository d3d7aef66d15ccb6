//! Counts the ways to give a partial match its *free leaves*, in closed form.
//!
//! Leaves with the same label and links are a *class*, and k of them have C(n, k) ways among n candidates. Classes may
//! share candidates, so each class's candidates are cut into *cells* by which later classes have them too. The count is
//! a sum, over how many leaves take each cell, of a product of binomials. The host lists those terms.

use cubecl::prelude::*;

use super::candidates::{CandidateWords, Chunk};
use super::plan::{Space, level, test};
use super::share::counter;
use super::stack::{PartialMatch, Stacks};
use super::{NONE, bits_before, bits_from};
use crate::device::tile::{CubeShape, unit_items};

/// The most cells of all classes.
pub const MOST_CELLS: usize = 16;

/// The fields of a factor, the binomial C(size of `CELL` − `USED`, `LEAVES`). Earlier classes took `USED` candidates.
pub mod factor {
    pub const CELL: usize = 0;
    pub const USED: usize = 1;
    pub const LEAVES: usize = 2;
    /// Not zero for the last factor of its term.
    pub const ENDS: usize = 3;
    pub const LEN: usize = 4;
}

/// The formula for the leaves. The plan has an extra level for each cell, with the tests of all the cell's classes.
#[derive(CubeLaunch, CubeType)]
pub struct Leaves {
    /// For each word of the graph, the set bits in all earlier words. If empty, rows are counted word by word.
    pub ranks: Array<u32>,
    pub cells: usize,
    /// Offsets into the plan's table. `differences..factors` holds pairs of cells, the second's size to be subtracted
    /// from the first's. `factors..end` holds the factors.
    pub differences: usize,
    pub factors: usize,
    pub end: usize,
}

/// Writes each word's population count, ready to scan.
#[cube(launch_unchecked)]
pub fn count_bits(masks: &Array<u32>, counts: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for word in unit_items(masks.len(), shape) {
        counts[word] = masks[word].count_ones();
    }
}

/// What a count becomes when it overflows.
#[cube]
fn saturated() -> u64 {
    !u64::cast_from(0u32.runtime())
}

#[cube]
fn sum(one: u64, other: u64) -> u64 {
    one + min(other, saturated() - one)
}

#[cube]
#[allow(clippy::collapsible_if, reason = "`&&` would run both sides")]
fn product(one: u64, other: u64) -> u64 {
    let mut all = one * other;
    if (one | other) >> 32 != 0 && other != 0 {
        if one > saturated() / other {
            all = saturated();
        }
    }
    all
}

#[cube]
fn binomial(all: u32, some: u32) -> u64 {
    let fewer = select(some <= all, min(some, all - some), 0u32);
    let mut ways = u64::cast_from(select(fewer > 0, all, u32::cast_from(some <= all)));
    for done in 1..fewer {
        let more = u64::cast_from(all - done);
        let orders = u64::cast_from(done + 1);
        // The ways only grow, so once they overflow they stay so.
        let whole = ways / orders;
        ways = sum(product(whole, more), (ways - whole * orders) * more / orders);
    }
    ways
}

/// Counts, by ranks, the candidates of a source that is one row or a whole range. The partial match's own vertices are
/// excluded.
#[cube]
fn size_of_row(
    space: &Space,
    stacks: &Stacks,
    leaves: &Leaves,
    source: &CandidateWords,
    which: usize,
    walk: &mut PartialMatch,
) -> u32 {
    let mut size = source.past - source.low;
    let mut row = 0u32;
    let mut shift = 0u32;
    if source.test != NONE {
        let at = source.test as usize;
        let mut parent = walk.copy();
        row = parent.back_to(stacks, space.table[at + test::LEVEL] as usize) + space.table[at + test::ROW];
        shift = space.table[at + test::SHIFT];
        let first = source.first as usize;
        let last = first + source.count as usize - 1;
        let below = space.rows.masks[first] & (NONE ^ bits_from(space.rows.keys[first] - shift, source.low));
        let above = space.rows.masks[last] & (NONE ^ bits_before(space.rows.keys[last] - shift, source.past));
        size = leaves.ranks[last + 1] - leaves.ranks[first] - below.count_ones() - above.count_ones();
    }
    let tests_end = space.of(which, level::TESTS_END) as usize;
    for at in range_stepped(space.of(which, level::TESTS) as usize, tests_end, test::LEN) {
        if space.table[at + test::KIND] == test::OTHER {
            let vertex = walk.back_to(stacks, space.table[at + test::LEVEL] as usize);
            let mut keys = Array::<u32>::new(1usize);
            let mut bits = Array::<u32>::new(1usize);
            keys[0] = vertex >> 5;
            bits[0] = select(source.low <= vertex && vertex < source.past, 1u32 << (vertex & 31), 0u32);
            let mut is_in = bits[0];
            if source.test != NONE {
                let found = space.rows.look_up(row, shift, &keys, &bits, 1usize);
                is_in &= found[0];
            }
            size -= is_in.count_ones();
        }
    }
    size
}

/// A unit's count so far, and its loop iterations for the last partial match.
#[derive(CubeType)]
pub struct LeafCount {
    pub count: u64,
    pub work: u32,
}

/// Adds to `tally` the ways to complete the partial match `walk` with its leaves.
#[cube]
pub(crate) fn count_leaves(
    space: &Space,
    stacks: &Stacks,
    leaves: &Leaves,
    walk: &PartialMatch,
    tally: &mut LeafCount,
) {
    let len = comptime!(stacks.shape.items);
    let mut sizes = Array::<u32>::new(MOST_CELLS);
    let mut has_ways = true;
    let mut cell = 0usize;
    while has_ways && cell < leaves.cells {
        let which = space.levels + cell;
        let mut finder = walk.copy();
        let mut source = CandidateWords::find_for(space, stacks, &mut finder, which);
        let mut size = 0u32;
        if source.count > 0 && space.of(which, level::JOINS) <= u32::cast_from(leaves.ranks.len() > 0) {
            let mut own = walk.copy();
            size = size_of_row(space, stacks, leaves, &source, which, &mut own);
        } else {
            while source.count > 0 {
                let mut own = walk.copy();
                let mut chunk = Chunk::of(&source, space, space.of(which, level::SET), len);
                chunk.filter_for(space, stacks, &mut own, source.test, which);
                size += chunk.bits();
                source.first += len as u32;
                source.count -= min(source.count, len as u32);
                tally.work += space.of(which, level::COST);
            }
        }
        sizes[cell] = size;
        has_ways = size >= space.of(which, level::LEAST);
        tally.work += space.of(which, level::COST);
        cell += 1;
    }
    if has_ways {
        for at in range_stepped(leaves.differences, leaves.factors, 2usize) {
            let shared = sizes[space.table[at + 1] as usize];
            let own = space.table[at] as usize;
            sizes[own] -= shared;
        }
        let mut term = 1u64;
        for at in range_stepped(leaves.factors, leaves.end, factor::LEN) {
            let size = sizes[space.table[at + factor::CELL] as usize];
            let some = space.table[at + factor::LEAVES];
            if term != 0 {
                term = product(term, binomial(size - min(space.table[at + factor::USED], size), some));
            }
            if space.table[at + factor::ENDS] != 0 {
                tally.count = sum(tally.count, term);
                term = 1u64;
            }
            tally.work += some;
        }
    }
}

/// Adds a unit's count to that of all cubes, or notes that it overflows.
#[cube]
pub(crate) fn add_count(counters: &mut Array<Atomic<u32>>, low: u32, high: u32) {
    if low | high != 0 {
        let carried = high + u32::cast_from(counters[counter::FOUND].fetch_add(low) > NONE - low);
        let wraps = counters[counter::FOUND + 1].fetch_add(carried) > NONE - carried;
        if wraps || carried < high || low & high == NONE {
            counters[counter::OVERFLOWED].store(1u32);
        }
    }
}
