//! A unit's state while it relaxes edges, and the buffer through which a cube pushes to the queue.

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
    pub buffer: PushBuffer,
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
    push_far::<K>(&mut relaxing.buffer, vertex, queue, &relaxing.pile);
    if comptime!(edges.length == Length::Hop) {
        relaxing.far_edges += edges.row(vertex).count;
    }
}

/// A cube's buffer of vertices for the far pile. One flush for many avoids contention on the pile's single counter.
///
/// A cube of one unit can flush at any time. It also buffers near vertices, in a second part.
#[derive(CubeType)]
pub(super) struct PushBuffer {
    vertices: SharedMemory<u32>,
    counts: SharedMemory<Atomic<u32>>,
    #[cube(comptime)]
    capacity: usize,
    #[cube(comptime)]
    is_serial: bool,
}

const FAR: usize = 0;
const NEAR: usize = 1;

#[cube]
impl PushBuffer {
    /// Makes an empty buffer. All units must call it, since it has a barrier.
    pub fn new(#[comptime] capacity: usize, #[comptime] is_serial: bool) -> PushBuffer {
        let parts = comptime!(if is_serial { 2usize } else { 1usize });
        let counts = SharedMemory::<Atomic<u32>>::new(parts);
        if UNIT_POS == 0 {
            #[unroll]
            for part in 0..parts {
                counts[part].store(0u32);
            }
        }
        sync_cube();
        PushBuffer {
            vertices: SharedMemory::<u32>::new(comptime!(parts * capacity)),
            counts,
            capacity,
            is_serial,
        }
    }
}

/// Buffers a vertex. If the buffer of many units overflows, it pushes straight to the far pile.
#[cube]
fn push_far<K: Int>(buffer: &mut PushBuffer, vertex: u32, queue: &mut DeviceQueue<K>, pile: &Pile) {
    let place = buffer.counts[FAR].fetch_add(1u32) as usize;
    if comptime!(buffer.is_serial) {
        buffer.vertices[place] = vertex;
        if place + 1 == buffer.capacity {
            flush_far::<K>(buffer, queue, pile);
            buffer.counts[FAR].store(0u32);
        }
    } else if place < buffer.capacity {
        buffer.vertices[place] = vertex;
    } else {
        queue.push_far(pile, K::new(0), vertex);
    }
}

/// Queues a vertex for the next round. No other unit may do so for the same vertex.
#[cube]
pub(super) fn push_near<K: Int>(buffer: &mut PushBuffer, vertex: u32, queue: &mut DeviceQueue<K>) {
    if comptime!(buffer.is_serial) {
        let place = buffer.counts[NEAR].fetch_add(1u32) as usize;
        buffer.vertices[buffer.capacity + place] = vertex;
        if place + 1 == buffer.capacity {
            flush_near::<K>(buffer, queue);
        }
    } else {
        queue.push_near(K::new(0), vertex);
    }
}

#[cube]
fn flush_near<K: Int>(buffer: &PushBuffer, queue: &mut DeviceQueue<K>) {
    let count = buffer.counts[NEAR].swap(0u32) as usize;
    if count > 0 {
        let first = queue.reserve_near(count);
        for place in 0..count {
            queue.place_near(first + place, K::new(0), buffer.vertices[buffer.capacity + place]);
        }
    }
}

#[cube]
fn flush_far<K: Int>(buffer: &PushBuffer, queue: &mut DeviceQueue<K>, pile: &Pile) {
    let mut first = SharedMemory::<u32>::new(1usize);
    sync_cube();
    let count = min(buffer.counts[FAR].load(), comptime!(buffer.capacity as u32));
    if UNIT_POS == 0 && count > 0 {
        first[0] = queue.reserve_far(count);
    }
    sync_cube();
    for place in range_stepped(UNIT_POS, count, CUBE_DIM) {
        queue.place_far(pile, (first[0] + place) as usize, K::new(0), buffer.vertices[place as usize]);
    }
}

/// Flushes what is left in the buffer. All units must call it, once.
#[cube]
pub(super) fn flush<K: Int>(buffer: &PushBuffer, queue: &mut DeviceQueue<K>, pile: &Pile) {
    flush_far::<K>(buffer, queue, pile);
    if comptime!(buffer.is_serial) {
        flush_near::<K>(buffer, queue);
    }
}
