//! Subset sum by bitset dynamic programming: a row has a bit for each sum.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

/// The bits of a word.
pub const WORD: usize = 64;

/// Shift-or: writes to `next` the sums in `row`, with and without a number given as whole `words` and `bits`. A row
/// that `falls` subtracts the number, and counts its words from the end. Only the first `len` words can have a sum.
#[cube(launch_unchecked)]
pub fn add_number(
    row: &Array<u64>,
    words: usize,
    bits: u32,
    len: usize,
    next: &mut Array<u64>,
    #[comptime] falls: bool,
    #[comptime] shape: CubeShape,
) {
    let last = row.len() - 1;
    let near = u64::cast_from(bits);
    // In two steps, since a shift by the whole width is undefined.
    let far = u64::cast_from(63 - bits);
    for own in unit_items(len, shape) {
        let from = own - min(words, own);
        let before = from - min(from, 1usize);
        let place = if comptime!(falls) { last - own } else { own };
        let moved = if comptime!(falls) { row[last - from] >> near } else { row[from] << near };
        let carried = if comptime!(falls) { row[last - before] << 1 << far } else { row[before] >> 1 >> far };
        next[place] = row[place] | select(own >= words, moved, 0u64) | select(own > words, carried, 0u64);
    }
}

/// Raises `found` to one more than the index of the last word in which the rows share a bit.
#[cube(launch_unchecked)]
pub fn find_common_word(
    first: &Array<u64>,
    second: &Array<u64>,
    found: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut last = 0u32;
    for place in unit_items(first.len(), shape) {
        last = select(first[place] & second[place] != 0, place as u32 + 1, last);
    }
    crate::ops::validate::report(found, 0usize, last, shape);
}
