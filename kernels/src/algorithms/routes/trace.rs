//! Path reconstruction: backtracks from each goal through the keys that the searches left.
//!
//! From the goal, a cube steps to the lowest-numbered in-neighbour with a tight edge and a lower key. If there is none,
//! it searches depth first among in-neighbours with an equal key (zero weights, and weights lost to rounding). It marks
//! each vertex that it leaves as visited: by resetting its key to unreached or, if keys are shared, in a bitmap. So a
//! path depends on the graph alone.

use cubecl::prelude::*;

use super::{SearchWave, phase};
use crate::algorithms::distances::edges::{EdgeLayout, SearchEdges};
use crate::algorithms::distances::extend;
use crate::device::cube::{cube_max, sync_memory};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::search::lower_bound;

/// Indices of the state that a trace saves for the next launch and for the host.
pub mod saved {
    pub const PHASE: usize = 0;
    /// The vertices in the trail: none if there is no route.
    pub const LENGTH: usize = 1;
    /// The trail's length when it first reached its current key. Backtracking stops there.
    pub const FLOOR: usize = 2;
    /// How many of the last vertex's in-edges have been scanned, and the best choice among them.
    pub const SEEN: usize = 3;
    pub const BEST: usize = 4;
    /// Not zero if the trace has backtracked to the trail's last vertex.
    pub const RETURNED: usize = 5;
    /// The present key, in two words.
    pub const KEY: usize = 6;
    pub const LEN: usize = 8;
}

/// A choice of neighbour is encoded as its complement, with this bit set if its key is lower, so the greatest is best.
const DOWNHILL: u32 = 1 << 31;

/// Each slot's *trail*: its path's vertices, from the goal backwards.
#[derive(CubeLaunch, CubeType)]
pub struct Trails {
    pub vertices: Array<u32>,
    pub stride: usize,
    /// If keys are shared, a visited bitmap for each slot, with a bit for each vertex. It must start as zeros.
    pub marks: Array<u32>,
}

#[cube]
fn mark_of(wave: &SearchWave, vertex: u32) -> usize {
    wave.key_stride / 32 * CUBE_POS + vertex as usize / 32
}

/// The best choice among the in-edges `first..end` of `vertex`, or zero.
#[cube]
#[allow(clippy::too_many_arguments, clippy::collapsible_if, reason = "`&&` would run both sides")]
fn choose<K: Int, F: Float>(
    incoming: &SearchEdges<K>,
    wave: &SearchWave,
    trails: &Trails,
    first: u32,
    end: u32,
    vertex: u32,
    key: K,
    keys: &Array<K>,
    base: usize,
    too_far: K,
    #[comptime] shape: CubeShape,
) -> u32 {
    let mut best = 0u32;
    for edge in range_stepped(first + UNIT_POS, end, CUBE_DIM) {
        let step = incoming.step(edge);
        let from = keys[base + step.vertex as usize];
        let mut is_open = from <= key && step.vertex != vertex;
        if comptime!(wave.shares_keys) {
            is_open = is_open && (trails.marks[mark_of(wave, step.vertex)] >> (step.vertex & 31)) & 1 == 0;
        }
        if is_open {
            if extend::<K, F>(from, step.weight, too_far, incoming.length) == key {
                best = max(best, (DOWNHILL - 1 - step.vertex) | select(from < key, DOWNHILL, 0u32));
            }
        }
    }
    cube_max::<u32>(best, shape)
}

/// How many in-edges of `vertex` can be skipped after backtracking from `child`.
#[cube]
fn passed<K: Int>(incoming: &SearchEdges<K>, vertex: u32, child: u32) -> u32 {
    let mut low = 0u32;
    if comptime!(incoming.layout == EdgeLayout::Rows) {
        let row = incoming.row(vertex);
        let first = row.first as usize;
        low = lower_bound::<u32>(&incoming.csr.targets, first, first + row.count as usize, child + 1) as u32
            - row.first;
    }
    low
}

/// Advances each trace of the wave by one launch's budget. `states` must start as zeros. The rows of `incoming` must be
/// sorted, unless it is a grid.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn trace_each<K: Int, F: Float>(
    incoming: &SearchEdges<K>,
    wave: &SearchWave,
    too_far: InputScalar,
    budget: u32,
    keys: &mut Array<K>,
    trails: &mut Trails,
    states: &mut Array<u32>,
    #[comptime] wide: bool,
    #[comptime] shape: CubeShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let slot = CUBE_POS;
    if slot >= wave.count {
        terminate!();
    }
    let own = slot * saved::LEN;
    let mut now = states[own + saved::PHASE];
    if now > phase::UNDER_WAY {
        terminate!();
    }
    let most = too_far.get::<K>();
    let base = wave.base(slot);
    let trail = slot * trails.stride;
    let start = wave.starts[wave.first + slot];
    let mut length = states[own + saved::LENGTH] as usize;
    let mut floor = states[own + saved::FLOOR] as usize;
    let mut seen = states[own + saved::SEEN];
    let mut best = states[own + saved::BEST];
    let mut returned = states[own + saved::RETURNED] != 0;
    let mut vertex = wave.goals[wave.first + slot];
    let mut key = keys[base + vertex as usize];
    if now == phase::NEW {
        now = select(key < most, phase::UNDER_WAY, phase::DONE);
        length = usize::cast_from(key < most);
        floor = length;
        // Every unit writes the same vertex.
        trails.vertices[trail] = vertex;
    } else {
        vertex = trails.vertices[trail + length - 1];
        key = K::cast_from(states[own + saved::KEY]);
        if comptime!(wide) {
            key |= K::cast_from(states[own + saved::KEY + 1]) << K::new(32);
        }
    }
    sync_memory();

    let stretch = comptime!(shape.units.max(8) as u32);
    let mut spent = 0u32;
    while now == phase::UNDER_WAY && spent < budget {
        spent += comptime!(2 + 8 / shape.units as u32);
        if vertex == start {
            now = phase::DONE;
        } else {
            let row = incoming.row(vertex);
            let end = row.first + min(seen + stretch, row.count);
            best = max(
                best,
                choose::<K, F>(
                    incoming,
                    wave,
                    trails,
                    row.first + seen,
                    end,
                    vertex,
                    key,
                    keys,
                    base,
                    most,
                    shape,
                ),
            );
            seen += stretch;
            if seen >= row.count || best >= DOWNHILL || (returned && best > 0) {
                seen = 0u32;
                returned = best == 0;
                if best < DOWNHILL {
                    sync_memory();
                    if UNIT_POS == 0 {
                        if comptime!(wave.shares_keys) {
                            let word = mark_of(wave, vertex);
                            trails.marks[word] |= 1u32 << (vertex & 31);
                        } else {
                            keys[base + vertex as usize] = most + K::new(1);
                        }
                    }
                    sync_memory();
                }
                if best == 0 {
                    if length == floor {
                        now = phase::LOST;
                    } else {
                        length -= 1;
                        let child = trails.vertices[trail + length];
                        vertex = trails.vertices[trail + length - 1];
                        seen = passed::<K>(incoming, vertex, child);
                        spent += 32;
                    }
                } else if length == trails.stride {
                    now = phase::OVERFLOWED;
                } else {
                    vertex = DOWNHILL - 1 - (best & (DOWNHILL - 1));
                    if UNIT_POS == 0 {
                        trails.vertices[trail + length] = vertex;
                    }
                    length += 1;
                    if best >= DOWNHILL {
                        key = keys[base + vertex as usize];
                        floor = length;
                    }
                }
                best = 0u32;
            }
        }
    }

    if UNIT_POS == 0 {
        states[own + saved::PHASE] = now;
        states[own + saved::LENGTH] = length as u32;
        states[own + saved::FLOOR] = floor as u32;
        states[own + saved::SEEN] = seen;
        states[own + saved::BEST] = best;
        states[own + saved::RETURNED] = u32::cast_from(returned);
        states[own + saved::KEY] = u32::cast_from(key);
        if comptime!(wide) {
            states[own + saved::KEY + 1] = u32::cast_from(key >> K::new(32));
        }
    }
}

/// Writes each slot's trail, reversed, at `offsets[slot]..offsets[slot + 1]`.
#[cube(launch_unchecked)]
pub fn join_trails(
    trails: &Trails,
    offsets: &Array<u32>,
    paths: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut slot = 0usize;
    for place in unit_items(paths.len(), shape) {
        slot = row_of(offsets, slot, place as u32);
        paths[place] = trails.vertices[slot * trails.stride + (offsets[slot + 1] as usize - 1 - place)];
    }
}
