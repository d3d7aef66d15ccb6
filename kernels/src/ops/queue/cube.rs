//! A near-far priority queue for one cube, which pushes and pops within one launch.

use cubecl::prelude::*;

use super::{above, is_near};
use crate::device::cube::{cube_max, sync_memory};
use crate::device::tile::CubeShape;

/// An entry is a key, an item and a note.
const ENTRY: usize = 3;

/// What [`CubeQueue::suspend`] writes at the start of the storage.
mod saved {
    pub const BATCH: usize = 0;
    pub const SIDE: usize = 1;
    pub const NEAR: usize = 2;
    pub const FAR: usize = 3;
    pub const THRESHOLD: usize = 4;
    pub const FAR_LEAST: usize = 5;
    pub const OVERFLOWED: usize = 6;
    pub const REPEATS: usize = 7;
    pub const LEN: usize = 8;
}

/// The length of storage in which a [`CubeQueue`] holds `capacity` entries, its batch included.
pub const fn cube_queue_len(capacity: usize) -> usize {
    saved::LEN + 2 * ENTRY * capacity
}

/// A priority queue of one cube, in a slice of shared or global memory.
///
/// Any unit may push and read at any time. All units of the cube must reach the other methods together.
#[derive(CubeType)]
pub struct CubeQueue<K: Int> {
    /// The batch and the near entries, from opposite ends of one part; then the far pile.
    storage: SliceMut<K>,
    capacity: u32,
    /// The counts of reserved near places, reserved far places and repeats. `published` is a copy for all units to
    /// read.
    reserved: SharedMemory<Atomic<u32>>,
    published: SharedMemory<u32>,
    batch: u32,
    /// Whether the batch lies at the upper end.
    side: bool,
    far: u32,
    repeats: u32,
    threshold: K,
    /// The complement of the least key that this unit has left in the far pile, so that zero means none.
    far_least: K,
    overflowed: bool,
    #[cube(comptime)]
    shape: CubeShape,
}

#[cube]
impl<K: Int> CubeQueue<K> {
    /// An empty queue. [`cube_queue_len`] says how long `storage` should be.
    pub fn new(storage: SliceMut<K>, #[comptime] shape: CubeShape) -> CubeQueue<K> {
        let reserved = SharedMemory::<Atomic<u32>>::new(3usize);
        if UNIT_POS == 0 {
            reserved[0].store(0u32);
            reserved[1].store(0u32);
            reserved[2].store(0u32);
        }
        sync_cube();
        CubeQueue::<K> {
            storage,
            capacity: ((max(storage.len(), saved::LEN) - saved::LEN) / (2 * ENTRY)) as u32,
            reserved,
            published: SharedMemory::<u32>::new(3usize),
            batch: 0u32,
            side: false,
            far: 0u32,
            repeats: 0u32,
            threshold: K::new(0),
            far_least: K::new(0),
            overflowed: false,
            shape,
        }
    }

    /// Adds an entry. On overflow the entry is lost, and the next pop sets [`overflowed`](Self::overflowed).
    pub fn push(&mut self, key: K, item: u32) {
        self.push_noted(key, item, K::new(0));
    }

    /// As [`push`](Self::push), with a second value, such as the distance so far in A*.
    pub(crate) fn push_noted(&mut self, key: K, item: u32, note: K) {
        if is_near::<K>(key, self.threshold) {
            let index = self.reserved[0].fetch_add(1u32);
            if index < self.capacity - self.batch {
                let place = self.near_place(index, !self.side);
                self.write(place, key, item, note);
            }
        } else {
            let index = self.reserved[1].fetch_add(1u32);
            self.far_least = max(self.far_least, !key);
            if index < self.capacity {
                let place = self.far_place(index);
                self.write(place, key, item, note);
            }
        }
    }

    /// Whether an entry with this key would be near.
    pub(crate) fn is_near(&self, key: K) -> bool {
        is_near::<K>(key, self.threshold)
    }

    /// Counts a repeat: an item pushed again after it was near, whose work is then done twice.
    pub(crate) fn note_repeat(&mut self) {
        self.reserved[2].fetch_add(1u32);
    }

    /// The repeats counted between the last setting of the threshold and the last pop.
    pub(crate) fn repeats(&self) -> u32 {
        self.repeats
    }

    /// Replaces the batch by the next, and returns its length, which is zero only if the queue is empty.
    /// If nothing is near, the batch is every entry whose key is less than `width` above the least.
    pub fn pop(&mut self, width: K) -> u32 {
        self.pop_near();
        if self.batch == 0 && self.far > 0 {
            let least = self.least_waiting();
            let none = self.storage.slice(0, 0);
            self.pop_below(above::<K>(least, width), &none);
        }
        self.batch
    }

    /// The length of the batch.
    pub fn batch_len(&self) -> u32 {
        self.batch
    }

    /// The key of the batch's entry `index`.
    pub fn key(&self, index: u32) -> K {
        self.storage[self.near_place(index, self.side)]
    }

    /// The item of the batch's entry `index`.
    pub fn item(&self, index: u32) -> u32 {
        u32::cast_from(self.storage[self.near_place(index, self.side) + 1])
    }

    /// The note of the batch's entry `index`.
    pub(crate) fn note(&self, index: u32) -> K {
        self.storage[self.near_place(index, self.side) + 2]
    }

    /// Whether an entry was lost before the last pop. It stays set.
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// The first half of a pop, for a caller who chooses thresholds: the near entries become the batch.
    pub(crate) fn pop_near(&mut self) {
        sync_memory();
        if UNIT_POS == 0 {
            self.published[0] = self.reserved[0].swap(0u32);
            self.published[1] = self.reserved[1].load();
            self.published[2] = self.reserved[2].load();
        }
        sync_cube();
        let near = self.published[0];
        let far = self.published[1];
        self.overflowed = self.overflowed || near > self.capacity - self.batch || far > self.capacity;
        self.batch = min(near, self.capacity - self.batch);
        self.far = min(far, self.capacity);
        self.repeats = self.published[2];
        self.side = !self.side;
    }

    /// The entries that the last pop left in the far pile.
    pub(crate) fn waiting(&self) -> u32 {
        self.far
    }

    /// The least key in the far pile.
    pub(crate) fn least_waiting(&self) -> K {
        !cube_max::<K>(self.far_least, self.shape)
    }

    /// The second half of a pop, straight after a [`pop_near`](Self::pop_near) that found nothing: sets the threshold,
    /// and splits the far pile so that the entries below it become the batch. Unless `notes` is empty, an entry is
    /// dropped as stale if its item has a lower note there.
    pub(crate) fn pop_below(&mut self, threshold: K, notes: &Slice<K>) {
        self.threshold = threshold;
        self.far_least = K::new(0);
        if UNIT_POS == 0 {
            self.reserved[1].store(0u32);
            self.reserved[2].store(0u32);
        }
        // The pile is compacted in place, so each stretch is read whole before any of it is written.
        for first in range_stepped(0u32, self.far, CUBE_DIM) {
            let place = self.far_place(min(first + UNIT_POS, self.far - 1));
            let key = self.storage[place];
            let item = u32::cast_from(self.storage[place + 1]);
            let note = self.storage[place + 2];
            let mut stays = first + UNIT_POS < self.far;
            if notes.len() > 0 {
                stays = stays && notes[item as usize] >= note;
            }
            sync_memory();
            if stays {
                self.push_noted(key, item, note);
            }
        }
        self.pop_near();
    }

    /// Sends all later pushes to the far pile, until the threshold is next set. Entries that are near
    /// already stay so, so the next batch may have greater keys than the pile.
    pub(crate) fn drop_threshold(&mut self) {
        self.threshold = K::new(0);
    }

    /// Writes the queue's state to its storage, for [`resume`](Self::resume) in a later launch.
    pub fn suspend(&mut self) {
        let far_least = cube_max::<K>(self.far_least, self.shape);
        sync_cube();
        if UNIT_POS == 0 {
            self.storage[saved::BATCH] = K::cast_from(self.batch);
            self.storage[saved::SIDE] = K::cast_from(u32::cast_from(self.side));
            self.storage[saved::NEAR] = K::cast_from(self.reserved[0].load());
            self.storage[saved::FAR] = K::cast_from(self.reserved[1].load());
            self.storage[saved::REPEATS] = K::cast_from(self.reserved[2].load());
            self.storage[saved::THRESHOLD] = self.threshold;
            self.storage[saved::FAR_LEAST] = far_least;
            self.storage[saved::OVERFLOWED] = K::cast_from(u32::cast_from(self.overflowed));
        }
    }

    /// Restores into a new queue the state that [`suspend`](Self::suspend) left in its storage, batch included.
    pub fn resume(&mut self) {
        self.batch = u32::cast_from(self.storage[saved::BATCH]);
        self.side = self.storage[saved::SIDE] != K::new(0);
        self.far = min(u32::cast_from(self.storage[saved::FAR]), self.capacity);
        self.threshold = self.storage[saved::THRESHOLD];
        self.far_least = self.storage[saved::FAR_LEAST];
        self.overflowed = self.storage[saved::OVERFLOWED] != K::new(0);
        if UNIT_POS == 0 {
            self.reserved[0].store(u32::cast_from(self.storage[saved::NEAR]));
            self.reserved[1].store(u32::cast_from(self.storage[saved::FAR]));
            self.reserved[2].store(u32::cast_from(self.storage[saved::REPEATS]));
        }
        sync_memory();
    }

    fn near_place(&self, index: u32, side: bool) -> usize {
        saved::LEN + ENTRY * select(side, self.capacity - 1 - index, index) as usize
    }

    fn far_place(&self, index: u32) -> usize {
        saved::LEN + ENTRY * (self.capacity + index) as usize
    }

    fn write(&mut self, place: usize, key: K, item: u32, note: K) {
        self.storage[place] = key;
        self.storage[place + 1] = K::cast_from(item);
        self.storage[place + 2] = note;
    }
}
