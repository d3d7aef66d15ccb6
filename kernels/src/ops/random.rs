//! Hashing, and random numbers that are a function of their place.

use cubecl::prelude::*;

/// An odd factor that scatters neighbouring numbers, and its inverse modulo 2³².
pub const SCRAMBLE: u32 = 0x9e37_79b1;
pub const UNSCRAMBLE: u32 = 0x0e8b_2f51;

/// A bijection that spreads each bit over all others: Wellons's `lowbias32`.
#[cube]
pub fn mixed(word: u32) -> u32 {
    let first = (word ^ (word >> 16)) * 0x7feb_352du32;
    let second = (first ^ (first >> 15)) * 0x846c_a68bu32;
    second ^ (second >> 16)
}

/// A random priority for a vertex, which no other has under the same salt.
#[cube]
pub fn priority(vertex: u32, salt: u32) -> u32 {
    let product = (vertex + salt) * SCRAMBLE;
    (product ^ (product >> 16)) * SCRAMBLE
}

/// The vertex that has this [`priority()`].
#[cube]
pub fn vertex_of(priority: u32, salt: u32) -> u32 {
    let folded = priority * UNSCRAMBLE;
    (folded ^ (folded >> 16)) * UNSCRAMBLE - salt
}

/// A table of random words, named by 64 bits.
#[derive(CubeType)]
pub struct Random {
    first: u32,
    second: u32,
}

#[cube]
impl Random {
    /// The table with this number among those of a key.
    pub fn new(first_key: u32, second_key: u32, number: u32) -> Random {
        let first = mixed(first_key + number);
        Random { first, second: mixed(second_key ^ first) }
    }

    pub fn at(&self, row: u32, column: u32) -> u32 {
        mixed(mixed(self.first + row * 0x9e37_79b9u32) ^ mixed(self.second + column))
    }
}

/// A random word as a number in (0, 1], finely spaced near 0.
#[cube]
pub fn fraction(word: u32) -> f32 {
    (f32::cast_from(word) + 0.5) * comptime!(0.5f32.powi(32))
}

#[cube]
fn high_product(a: u32, b: u32) -> u32 {
    let middle = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
    (a >> 16) * (b >> 16) + (middle >> 16) + (((a & 0xffff) * (b >> 16) + (middle & 0xffff)) >> 16)
}

/// Two random words as a number below `count`. One alone would favour some of a million by a part in 4,000.
#[cube]
pub fn below(high: u32, low: u32, count: u32) -> u32 {
    high_product(high, count) + u32::cast_from(high * count > u32::MAX - high_product(low, count))
}
