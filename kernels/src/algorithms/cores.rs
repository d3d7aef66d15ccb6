//! Peeling: a vertex whose degree falls to the level is removed, which lowers its neighbours' degrees.

use cubecl::prelude::*;

use crate::device::cube::{cube_max, cube_reserve};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::advance::Advance;
use crate::ops::traverse::{RoundOp, Step, take_step};

/// No degree ends below the level, so a removed vertex keeps the level at which it went.
#[derive(CubeLaunch, CubeType)]
pub struct Peeling {
    /// Two views of the degrees. The plain one is only a filter.
    pub seen: Array<u32>,
    pub degrees: Array<Atomic<u32>>,
    pub level: u32,
}

struct Remove;

#[cube]
impl RoundOp for Remove {
    type State = Peeling;

    fn enter(_state: &mut Peeling, _vertex: u32) {}

    fn visit(state: &mut Peeling, _source: u32, target: u32, _edge: u32, #[comptime] _phase: u32) -> bool {
        let mut before = 0u32;
        if state.seen[target as usize] > state.level {
            before = state.degrees[target as usize].fetch_sub(1u32);
            if before <= state.level {
                state.degrees[target as usize].fetch_add(1u32);
            }
        }
        before == state.level + 1
    }
}

#[cube(launch_unchecked)]
pub fn peel(advance: &mut Advance, state: &mut Peeling, #[comptime] step: Step) {
    take_step::<Remove>(advance, state, step);
}

/// Lists the `remaining` vertices whose degree is the level, and those above it. `counts` gets the two lengths, and the
/// complement of the least degree above the level.
#[cube(launch_unchecked)]
pub fn split_by_degree(
    remaining: &Array<u32>,
    degrees: &Array<u32>,
    level: u32,
    at_level: &mut Array<u32>,
    above: &mut Array<u32>,
    counts: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut equal = 0u32;
    let mut greater = 0u32;
    let mut least = 0u32;
    for i in unit_items(remaining.len(), shape) {
        let degree = degrees[remaining[i] as usize];
        equal += u32::cast_from(degree == level);
        greater += u32::cast_from(degree > level);
        least = max(least, select(degree > level, u32::MAX - degree, 0u32));
    }
    let mut next_equal = cube_reserve(counts, 0usize, equal, shape);
    let mut next_greater = cube_reserve(counts, 1usize, greater, shape);
    let least_of_all = cube_max::<u32>(least, shape);
    if UNIT_POS == 0 {
        counts[2].fetch_max(least_of_all);
    }
    for i in unit_items(remaining.len(), shape) {
        let vertex = remaining[i];
        let degree = degrees[vertex as usize];
        if degree > level {
            above[next_greater] = vertex;
            next_greater += 1;
        } else if degree == level {
            at_level[next_equal] = vertex;
            next_equal += 1;
        }
    }
}
