//! Keys as rows of 32-bit words, which compare as the keys do.

use cubecl::prelude::*;

use super::row_at;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::random::mixed;
use crate::ops::validate::report;

/// One word of each value of a column, whatever its type.
#[derive(CubeLaunch, CubeType)]
pub struct Word {
    pub source: Array<u32>,
    pub start: usize,
    pub stride: usize,
    /// Not zero if the word is the sign extension of the source's word.
    pub is_sign: u32,
    pub mask: u32,
    pub flip: u32,
    pub least: u32,
}

#[cube]
impl Word {
    pub(super) fn of(&self, row: usize) -> u32 {
        let stored = self.source[self.start + row * self.stride];
        let sign = select(stored >> 31 == 1, u32::MAX, 0u32);
        ((select(self.is_sign != 0, sign, stored) & self.mask) ^ self.flip) - self.least
    }
}

/// The keys of a table, `width` words for each row.
#[derive(CubeLaunch, CubeType)]
pub struct Keys {
    pub words: Array<u32>,
    pub width: usize,
}

/// −1, 0 or 1, as the first word is less than the second, equal or greater.
#[cube]
pub(super) fn order_of(first: u32, second: u32) -> i32 {
    i32::cast_from(first > second) - i32::cast_from(first < second)
}

/// Compares `count` words of each array lexicographically, and returns −1, 0 or 1.
#[cube]
pub(super) fn compare(
    first: &Array<u32>,
    first_start: usize,
    second: &Array<u32>,
    second_start: usize,
    count: usize,
) -> i32 {
    let mut order = 0i32;
    let mut word = 0usize;
    while order == 0 && word < count {
        order = order_of(first[first_start + word], second[second_start + word]);
        word += 1;
    }
    order
}

#[cube]
impl Keys {
    pub(super) fn compare(&self, row: u32, other: &Keys, other_row: u32) -> i32 {
        let width = self.width;
        compare(&self.words, row as usize * width, &other.words, other_row as usize * width, width)
    }
}

/// For each word in turn, raises one of the `extremes` to its greatest, and the next to the complement of its least. Words of one
/// column are read together, so that its memory is fetched once.
#[cube(launch_unchecked)]
pub fn survey_words(
    words: &Sequence<Word>,
    rows: usize,
    extremes: &mut Array<Atomic<u32>>,
    first_slot: usize,
    #[comptime] shape: CubeShape,
) {
    let count = comptime!(words.len());
    let mut own = Array::<u32>::new(comptime!(2 * count));
    #[unroll]
    for slot in 0..comptime!(2 * count) {
        own[slot] = 0u32;
    }
    for row in unit_items(rows, shape) {
        #[unroll]
        for place in 0..count {
            let value = words[place].of(row);
            own[2 * place] = max(own[2 * place], value);
            own[2 * place + 1] = max(own[2 * place + 1], !value);
        }
    }
    #[unroll]
    for slot in 0..comptime!(2 * count) {
        report(extremes, first_slot + slot, own[slot], shape);
    }
}

/// Writes the words of each row's key from `first_place` on.
#[cube(launch_unchecked)]
pub fn encode_words(
    words: &Sequence<Word>,
    first_place: usize,
    keys: &mut Keys,
    #[comptime] shape: CubeShape,
) {
    for row in unit_items(keys.words.len() / keys.width, shape) {
        #[unroll]
        for place in 0..comptime!(words.len()) {
            keys.words[row * keys.width + first_place + place] = words[place].of(row);
        }
    }
}

/// Clears the flags of the rows where `valid` is zero.
#[cube(launch_unchecked)]
pub fn clear_nulls(valid: &Word, flags: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for row in unit_items(flags.len(), shape) {
        if valid.of(row) == 0 {
            flags[row] = 0u32;
        }
    }
}

/// Reads one word of each of `rows`.
#[cube(launch_unchecked)]
pub fn pick_word(
    keys: &Keys,
    rows: &Array<u32>,
    place: usize,
    words: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(words.len(), shape) {
        words[i] = keys.words[rows[i] as usize * keys.width + place];
    }
}

/// Hashes the key of each of `rows`. Keys of one word never collide.
#[cube(launch_unchecked)]
pub fn hash_keys(keys: &Keys, rows: &Array<u32>, hashes: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(hashes.len(), shape) {
        let start = row_at(rows, i) as usize * keys.width;
        let mut hash = 0u32;
        for word in 0..keys.width {
            hash = mixed(hash ^ keys.words[start + word]);
        }
        hashes[i] = hash;
    }
}
