//! A unit's state while it relaxes edges, and the buffer through which a cube pushes to the far pile.

use cubecl::prelude::*;

use super::Length;
use super::edges::SearchEdges;
use super::heuristic::Point;
use crate::ops::queue::device::{DeviceQueue, Pile};

/// What a unit needs to queue a relaxed vertex, and its running totals for the far pile.
#[derive(CubeType)]
pub(super) struct RelaxState<K: Int> {
    pub threshold: K,
    pub too_far: K,
    pub limit: K,
    pub aim: Point,
    pub pile: Pile,
    pub far_buffer: FarBuffer,
    pub far_least: K,
    pub far_edges: u32,
}

#[cube]
pub(super) fn push_to_far_pile<K: Int>(
    vertex: u32,
    edges: &SearchEdges<K>,
    queue: &mut DeviceQueue<K>,
    relaxing: &mut RelaxState<K>,
) {
    buffer_push::<K>(&mut relaxing.far_buffer, vertex, queue, &relaxing.pile);
    if comptime!(edges.length == Length::Hop) {
        relaxing.far_edges += edges.row(vertex).count;
    }
}

/// A cube's buffer of vertices for the far pile. One flush for all avoids contention on the pile's single counter.
#[derive(CubeType)]
pub(super) struct FarBuffer {
    vertices: SharedMemory<u32>,
    count: SharedMemory<Atomic<u32>>,
    #[cube(comptime)]
    capacity: usize,
}

#[cube]
impl FarBuffer {
    /// Makes an empty buffer. All units must call it, since it has a barrier.
    pub fn new(#[comptime] capacity: usize) -> FarBuffer {
        let count = SharedMemory::<Atomic<u32>>::new(1usize);
        if UNIT_POS == 0 {
            count[0].store(0u32);
        }
        sync_cube();
        FarBuffer { vertices: SharedMemory::<u32>::new(capacity), count, capacity }
    }
}

/// Buffers a vertex. On overflow, pushes it straight to the global far pile.
#[cube]
fn buffer_push<K: Int>(far_buffer: &mut FarBuffer, vertex: u32, queue: &mut DeviceQueue<K>, pile: &Pile) {
    let place = far_buffer.count[0].fetch_add(1u32) as usize;
    if place < far_buffer.capacity {
        far_buffer.vertices[place] = vertex;
    } else {
        queue.push_far(pile, K::new(0), vertex);
    }
}

/// Flushes the buffer to the far pile. All units must call it, once.
#[cube]
pub(super) fn flush<K: Int>(far_buffer: &FarBuffer, queue: &mut DeviceQueue<K>, pile: &Pile) {
    let mut first = SharedMemory::<u32>::new(1usize);
    sync_cube();
    let count = min(far_buffer.count[0].load(), comptime!(far_buffer.capacity as u32));
    if UNIT_POS == 0 && count > 0 {
        first[0] = queue.reserve_far(count);
    }
    sync_cube();
    for place in range_stepped(UNIT_POS, count, CUBE_DIM) {
        queue.place_far(pile, (first[0] + place) as usize, K::new(0), far_buffer.vertices[place as usize]);
    }
}
