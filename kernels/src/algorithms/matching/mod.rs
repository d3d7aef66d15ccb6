//! Subgraph isomorphism: filter the candidates, then backtrack among those that remain.
//!
//! A set of vertices is held as *words*. The word with the key `w` has a mask of 32 bits, for the vertices
//! from `32 w` on. Vertices are numbered by label and then by falling degree. So a label is a range, and
//! the hubs that most matches go through share few words, which makes one test serve many candidates.

mod candidates;
pub mod explore;
pub mod leaves;
pub mod plan;
pub mod rows;
pub mod search;
pub mod share;
pub mod sink;
pub mod stack;

use cubecl::prelude::*;

/// No index.
pub const NONE: u32 = u32::MAX;

/// The bits of word `key` for the vertices before `past`. The word must not start after `past`.
#[cube]
pub(crate) fn bits_before(key: u32, past: u32) -> u32 {
    select(key == past >> 5, (1u32 << (past & 31)) - 1, NONE)
}

/// The bits of word `key` for the vertices from `low` on. The word must not end before `low`.
#[cube]
pub(crate) fn bits_from(key: u32, low: u32) -> u32 {
    select(key == low >> 5, NONE << (low & 31), NONE)
}

/// The position of the set bit that has `nth` set bits below it.
#[cube]
pub(crate) fn nth_bit(mask: u32, nth: u32) -> u32 {
    let mut position = 0u32;
    #[unroll]
    for step in 0..5u32 {
        let later = position + comptime!(16u32 >> step);
        position = select((mask & ((1u32 << later) - 1)).count_ones() <= nth, later, position);
    }
    position
}
