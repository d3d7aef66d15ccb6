//! Tells in one pass whether each edge has its reverse, by a fingerprint.

use cubecl::prelude::*;

use crate::device::cube::cube_sum;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};
use crate::ops::random::mixed;

/// Two words into which others are hashed. Each step is a bijection, so a change of one word always shows.
#[derive(CubeType)]
struct Hash {
    left: u32,
    right: u32,
}

#[cube]
impl Hash {
    fn absorb(&mut self, word: u32) {
        self.left = mixed(self.left ^ word) + self.right;
        self.right = mixed(self.right ^ self.left);
    }
}

/// Adds to the two `sums` the hash of each edge that leads to a greater vertex, and takes off that of each other's reverse.
/// The graph's weights are their words, `width` for each.
#[cube(launch_unchecked)]
pub fn fingerprint_asymmetry(
    graph: &Csr<u32>,
    left_key: u32,
    right_key: u32,
    sums: &mut Array<Atomic<u32>>,
    #[comptime] width: usize,
    #[comptime] has_two_zeros: bool,
    #[comptime] shape: CubeShape,
) {
    let mut left = 0u32;
    let mut right = 0u32;
    let mut row = 0usize;
    for edge in unit_items(graph.edge_count(), shape) {
        row = row_of(&graph.offsets, row, edge as u32);
        let source = row as u32;
        let target = graph.targets[edge];
        let mut hash = Hash { left: 0u32, right: 0u32 };
        hash.left = left_key;
        hash.right = right_key;
        hash.absorb(max(source, target));
        hash.absorb(min(source, target));
        if comptime!(width > 0) {
            let low = graph.weights[edge * width];
            let high = graph.weights[edge * width + comptime!(width - 1)];
            let is_zero = has_two_zeros && high << 1 == 0 && (width == 1 || low == 0);
            hash.absorb(select(is_zero, 0u32, high));
            if comptime!(width == 2) {
                hash.absorb(low);
            }
        }
        let sign = u32::cast_from(source < target) - u32::cast_from(source > target);
        left += sign * mixed(hash.left + hash.right);
        right += sign * hash.right;
    }
    let all_left = cube_sum::<u32>(left, shape);
    let all_right = cube_sum::<u32>(right, shape);
    if UNIT_POS == 0 {
        sums[0].fetch_add(all_left);
        sums[1].fetch_add(all_right);
    }
}
