//! Batched A*: many searches at once, a cube for each, in waves. A search has a *slot* of scratch: a key for every
//! vertex, and room for its queue and afterwards its path.

pub mod keys;
pub mod search;
pub mod trace;

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

/// The state of a slot's search or trace. Launching again resumes any that is still under way.
pub mod phase {
    pub const NEW: u32 = 0;
    pub const UNDER_WAY: u32 = 1;
    pub const DONE: u32 = 2;
    /// The queue or the path needs more room.
    pub const OVERFLOWED: u32 = 3;
    /// No tight edges lead back from the goal, which only an overestimate can cause.
    pub const LOST: u32 = 4;
    /// A search adds this to its phase for each step of its last launch.
    pub const STEP: u32 = 8;
}

/// The queries `first..first + count`, one to a slot.
#[derive(CubeLaunch, CubeType)]
pub struct SearchWave {
    pub starts: Array<u32>,
    pub goals: Array<u32>,
    pub first: usize,
    pub count: usize,
    /// Query q has the `goal_count` goals from `q × goal_stride` on.
    pub goal_count: usize,
    pub goal_stride: usize,
    /// How far apart the slots' keys are.
    pub key_stride: usize,
    /// Each query's row of the heuristic's table or, if `shares_keys`, of the keys. If empty, query q has row q.
    pub rows: Array<u32>,
    #[cube(comptime)]
    pub shares_keys: bool,
}

#[cube]
impl SearchWave {
    pub fn row(&self, query: usize) -> u32 {
        let mut row = query as u32;
        if self.rows.len() > 0 {
            row = self.rows[query];
        }
        row
    }

    /// Where the keys of a slot's query start.
    pub fn base(&self, slot: usize) -> usize {
        let row = if comptime!(self.shares_keys) { self.rows[self.first + slot] as usize } else { slot };
        row * self.key_stride
    }
}

/// Copies the key of query q's goal g to `costs[q × query_stride + g × goal_stride]`.
#[cube(launch_unchecked)]
pub fn read_costs<K: Int>(
    wave: &SearchWave,
    keys: &Array<K>,
    costs: &mut Array<K>,
    query_stride: usize,
    goal_stride: usize,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for i in unit_items(wave.count * wave.goal_count, shape) {
        let slot = i / wave.goal_count;
        let goal = i - slot * wave.goal_count;
        let query = wave.first + slot;
        let vertex = wave.goals[query * wave.goal_stride + goal] as usize;
        costs[query * query_stride + goal * goal_stride] = keys[wave.base(slot) + vertex];
    }
}
