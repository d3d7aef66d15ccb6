//! Pointer jumping: finds the roots of a forest in which each root is its own parent.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

/// The most parents that one launch of [`shortcut()`] follows from a vertex.
const JUMPS: u32 = 64;

/// Moves each vertex up to its root, or else sets `is_unfinished[0]`. A racing read gets some ancestor, and any will do.
#[cube(launch_unchecked)]
pub fn shortcut(parents: &mut Array<u32>, is_unfinished: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for vertex in unit_items(parents.len(), shape) {
        let mut ancestor = parents[vertex];
        let mut above = parents[ancestor as usize];
        let mut jumps = 0u32;
        while above != ancestor && jumps < JUMPS {
            ancestor = above;
            above = parents[ancestor as usize];
            jumps += 1;
        }
        if jumps > 0 {
            parents[vertex] = above;
        }
        if above != ancestor {
            is_unfinished[0] = 1u32;
        }
    }
}
