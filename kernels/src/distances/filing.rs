//! How a near-far search's vertices get to the far pile.

use cubecl::prelude::*;

use super::Length;
use super::edges::Edges;
use super::guide::Point;
use crate::queue::device::{DeviceQueue, Pile};

/// What a unit needs to file a vertex, and what it has seen of the far pile.
#[derive(CubeType)]
pub(super) struct Filing<K: Int> {
    pub threshold: K,
    pub too_far: K,
    pub limit: K,
    pub aim: Point,
    pub pile: Pile,
    pub outbox: Outbox,
    pub far_least: K,
    pub far_edges: u32,
}

#[cube]
pub(super) fn file_far<K: Int>(
    vertex: u32,
    edges: &Edges<K>,
    queue: &mut DeviceQueue<K>,
    filing: &mut Filing<K>,
) {
    post::<K>(&mut filing.outbox, vertex, queue, &filing.pile);
    if comptime!(edges.length == Length::Hop) {
        filing.far_edges += edges.row(vertex).count;
    }
}

/// A cube's vertices for the far pile. They go together, since units queue up for the pile's one counter.
#[derive(CubeType)]
pub(super) struct Outbox {
    vertices: SharedMemory<u32>,
    count: SharedMemory<Atomic<u32>>,
    #[cube(comptime)]
    capacity: usize,
}

#[cube]
impl Outbox {
    /// All units call it.
    pub fn new(#[comptime] capacity: usize) -> Outbox {
        let count = SharedMemory::<Atomic<u32>>::new(1usize);
        if UNIT_POS == 0 {
            count[0].store(0u32);
        }
        sync_cube();
        Outbox { vertices: SharedMemory::<u32>::new(capacity), count, capacity }
    }
}

/// What finds no room goes at once.
#[cube]
fn post<K: Int>(outbox: &mut Outbox, vertex: u32, queue: &mut DeviceQueue<K>, pile: &Pile) {
    let place = outbox.count[0].fetch_add(1u32) as usize;
    if place < outbox.capacity {
        outbox.vertices[place] = vertex;
    } else {
        queue.push_far(pile, K::new(0), vertex);
    }
}

/// All units call it, once.
#[cube]
pub(super) fn send<K: Int>(outbox: &Outbox, queue: &mut DeviceQueue<K>, pile: &Pile) {
    let mut first = SharedMemory::<u32>::new(1usize);
    sync_cube();
    let count = min(outbox.count[0].load(), comptime!(outbox.capacity as u32));
    if UNIT_POS == 0 && count > 0 {
        first[0] = queue.reserve_far(count);
    }
    sync_cube();
    for place in range_stepped(UNIT_POS, count, CUBE_DIM) {
        queue.place_far(pile, (first[0] + place) as usize, K::new(0), outbox.vertices[place as usize]);
    }
}
