//! The frontier of a near-far search: the device-wide queue, the pieces of hubs' rows, and cubes' rings.
//!
//! The queue holds only vertices, since their keys can be looked up. It cannot overflow: a stamp admits a vertex to the
//! near queue once a round, a vertex joins the far pile only when first reached, and its edges are cut into pieces at
//! most once a round.

use cubecl::prelude::*;

use crate::ops::queue::device::DeviceQueue;

/// Indices into a round's state, after the queue's own.
pub mod state {
    use crate::ops::queue::device::state as queue;

    /// The number of queued pieces of hubs' rows.
    pub const PIECES: usize = queue::LEN;
    /// The edges that leave the far pile, counted only in a breadth-first search.
    pub const FAR_EDGES: usize = queue::LEN + 1;
    /// Delta: how far the next threshold will lie above the least f-score in the far pile.
    pub const DELTA: usize = queue::LEN + 2;
    /// The edges visited since the threshold last rose, and the number of times that it has risen.
    pub const WORK: usize = queue::LEN + 3;
    pub const BUCKETS: usize = queue::LEN + 4;
    /// Not zero if the pieces are of in-edges, left by a bottom-up step.
    pub const PULLING: usize = queue::LEN + 5;
    /// Not zero once the goal's key is final.
    pub const ARRIVED: usize = queue::LEN + 6;
    /// The length of the far pile when the threshold last rose.
    pub const EARLIER_PILE: usize = queue::LEN + 7;
    pub const LEN: usize = queue::LEN + 8;
}

/// The most edges of one vertex that a cube takes at a time.
pub const PIECE: usize = 256;

/// The words needed after the queue's items for two lists of pieces. A piece is a vertex and its first edge.
pub const fn piece_places(edges: usize) -> usize {
    4 * (2 * edges / PIECE)
}

/// The keys of a search on the whole device, and the vertices that wait.
#[derive(CubeLaunch, CubeType)]
pub struct NearFarFrontier<K: Int> {
    /// Two views of the vertices' keys.
    pub keys: Array<K>,
    pub atomic_keys: Array<Atomic<K>>,
    pub queue: DeviceQueue<K>,
    /// The round in which each vertex last became near. Rounds count from 1. In a resumed search there follows, for each,
    /// whether it has joined the far pile.
    pub stamps: Array<Atomic<u32>>,
}

#[cube]
impl<K: Int> NearFarFrontier<K> {
    /// Stamps a vertex as near, and says whether this round had not done so yet.
    pub fn admits(&mut self, vertex: u32) -> bool {
        self.stamps[vertex as usize].swap(self.queue.round) != self.queue.round
    }

    /// In a resumed search, marks a vertex as having joined the far pile, and says whether it had not yet.
    pub fn joins_far_pile(&mut self, vertex: u32) -> bool {
        self.stamps[self.keys.len() + vertex as usize].swap(1u32) == 0
    }

    /// The index in the queue's items of the pieces that `round` reads.
    pub fn pieces_start(&self, round: u32) -> usize {
        let first = 4 * self.queue.capacity;
        first + (round as usize & 1) * ((self.queue.items.len() - first) / 2)
    }

    /// Queues a vertex's edges `first..end`, in pieces, for the next round.
    pub fn push_pieces(&mut self, vertex: u32, first: usize, end: usize) {
        let count = (end - first - 1) / PIECE + 1;
        let index = usize::cast_from(self.queue.next[state::PIECES].fetch_add(K::cast_from(count)));
        let start = self.pieces_start(self.queue.round + 1) + 2 * index;
        for piece in 0..count {
            self.queue.items[start + 2 * piece] = vertex;
            self.queue.items[start + 2 * piece + 1] = (first + piece * PIECE) as u32;
        }
    }
}

/// A cube's ring buffer of near vertices, in shared memory, which it drains within the launch.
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
    /// `capacity` is a power of two, and `room` is that or zero. A barrier must come before the first push.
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

    /// Pushes a vertex, or returns false if the ring is full.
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

    /// Makes the pushes so far visible, and discards the reservations that overflowed. All units must call it.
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
