//! The queues of a near-far search. Any unit pushes by reserving a slot with an atomic add.
//!
//! Vertices with a key below the threshold are near, and the others wait in the far pile. No global
//! queue can overflow: a stamp admits a vertex to the near queue once a launch, it joins the far pile
//! only when first reached, and its edges are cut into pieces at most once a launch.

use cubecl::prelude::*;

/// The places in the state that one launch leaves for the next.
pub mod state {
    /// The vertices in the near queue, and the pieces of hubs' rows.
    pub const NEAR: usize = 0;
    pub const PIECES: usize = 1;
    /// The far pile's length is what it kept plus what the launch added.
    pub const FAR_KEPT: usize = 2;
    pub const FAR_ADDED: usize = 3;
    /// The edges that leave the far pile, counted only in a breadth-first search.
    pub const FAR_EDGES: usize = 4;
    /// The complement of a key that none in the far pile is below, so that zero means none.
    pub const FAR_LEAST: usize = 5;
    /// Which of the two far piles is in use.
    pub const FAR_SIDE: usize = 6;
    pub const THRESHOLD: usize = 7;
    /// How far above the least far key the next threshold will lie.
    pub const DELTA: usize = 8;
    /// The edges visited since the threshold last rose, and how often it has.
    pub const WORK: usize = 9;
    pub const BUCKETS: usize = 10;
    /// Not zero if the pieces are of in-edges, left by a bottom-up step.
    pub const PULLING: usize = 11;
    pub const LEN: usize = 12;
}

/// The most edges of one vertex that a cube takes at a time.
pub const PIECE: usize = 256;

/// The slots that the queues of a graph need.
pub const fn slots_for(vertices: usize, edges: usize) -> usize {
    4 * vertices + 4 * (2 * edges / PIECE)
}

#[derive(CubeLaunch, CubeType)]
pub struct Queues<K: Int> {
    /// Two near queues, two far piles, and two queues of pieces, each a vertex and its first edge.
    pub slots: Array<u32>,
    /// The launch in which each vertex last joined the near queue.
    pub stamps: Array<Atomic<u32>>,
    /// The state for the next launch, which starts as zeros.
    pub next: Array<Atomic<K>>,
    /// The number of this launch, from 1.
    pub round: u32,
}

/// Where the near queue that launch `round` reads starts.
#[cube]
pub fn near_start<K: Int>(queues: &Queues<K>, round: u32) -> usize {
    (round as usize & 1) * queues.stamps.len()
}

#[cube]
pub fn far_start<K: Int>(queues: &Queues<K>, side: usize) -> usize {
    (2 + side) * queues.stamps.len()
}

#[cube]
pub fn pieces_start<K: Int>(queues: &Queues<K>, round: u32) -> usize {
    let first = 4 * queues.stamps.len();
    first + (round as usize & 1) * ((queues.slots.len() - first) / 2)
}

#[cube]
pub fn push_near<K: Int>(queues: &mut Queues<K>, vertex: u32) {
    let earlier = queues.stamps[vertex as usize].swap(queues.round);
    if earlier != queues.round {
        let slot = usize::cast_from(queues.next[state::NEAR].fetch_add(K::new(1)));
        let start = near_start::<K>(queues, queues.round + 1);
        queues.slots[start + slot] = vertex;
    }
}

/// `end` is the slot after what the pile held when the launch began.
#[cube]
pub fn push_far<K: Int>(queues: &mut Queues<K>, end: usize, vertex: u32) {
    let slot = usize::cast_from(queues.next[state::FAR_ADDED].fetch_add(K::new(1)));
    queues.slots[end + slot] = vertex;
}

/// Leaves a vertex's edges `first..end` to the next launch.
#[cube]
pub fn push_pieces<K: Int>(queues: &mut Queues<K>, vertex: u32, first: usize, end: usize) {
    let count = (end - first - 1) / PIECE + 1;
    let slot = usize::cast_from(queues.next[state::PIECES].fetch_add(K::cast_from(count)));
    let start = pieces_start::<K>(queues, queues.round + 1) + 2 * slot;
    for piece in 0..count {
        queues.slots[start + 2 * piece] = vertex;
        queues.slots[start + 2 * piece + 1] = (first + piece * PIECE) as u32;
    }
}

/// A cube's own ring of near vertices, which it drains within the launch.
#[derive(CubeType)]
pub struct Ring<K: Int> {
    pub vertices: SharedMemory<u32>,
    pub keys: SharedMemory<K>,
    pub reserved: SharedMemory<Atomic<u32>>,
    pub published: SharedMemory<u32>,
    /// The entries are `head..tail`, and pushes succeed below `head + room`.
    pub head: u32,
    pub tail: u32,
    pub room: u32,
}

#[cube]
impl<K: Int> Ring<K> {
    /// `capacity` is a power of two, and `room` is that or zero.
    pub fn new(room: u32, #[comptime] capacity: usize) -> Ring<K> {
        let reserved = SharedMemory::<Atomic<u32>>::new(1usize);
        if UNIT_POS == 0 {
            reserved[0].store(0u32);
        }
        Ring::<K> {
            vertices: SharedMemory::<u32>::new(capacity),
            keys: SharedMemory::<K>::new(capacity),
            reserved,
            published: SharedMemory::<u32>::new(1usize),
            head: 0u32,
            tail: 0u32,
            room,
        }
    }

    /// Says whether there was room.
    pub fn push(&mut self, vertex: u32, key: K) -> bool {
        let mut pushed = false;
        if self.room > 0 {
            let slot = self.reserved[0].fetch_add(1u32);
            if slot < self.head + self.room {
                let place = (slot & (self.room - 1)) as usize;
                self.vertices[place] = vertex;
                self.keys[place] = key;
                pushed = true;
            }
        }
        pushed
    }

    /// Makes the pushes so far visible, and forgets those that found no room. All units call it.
    pub fn publish(&mut self) {
        sync_cube();
        if UNIT_POS == 0 {
            let tail = min(self.reserved[0].load(), self.head + self.room);
            self.reserved[0].store(tail);
            self.published[0] = tail;
        }
        sync_cube();
        self.tail = self.published[0];
    }
}
