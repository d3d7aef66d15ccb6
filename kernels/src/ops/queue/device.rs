//! A near-far priority queue for the whole device, which pops between launches.
//!
//! The queue works in rounds. A round reads its batch and the state `now`, and its pushes add up in the state `next`.
//! Three states take turns, so that a round can clear the one after next.

use cubecl::prelude::*;

use super::{above, is_near};
use crate::device::tile::{CubeShape, unit_items, unit_share};

/// The fields of a state. A search may keep more of its own after them.
pub mod state {
    /// The places that have been reserved among the near entries.
    pub const NEAR: usize = 0;
    /// The far pile's length is what it kept plus what the round added.
    pub const FAR_KEPT: usize = 1;
    pub const FAR_ADDED: usize = 2;
    /// The complement of a lower bound on the far pile's keys, so that zero means an empty pile.
    pub const FAR_LEAST: usize = 3;
    /// Which of the two far piles is in use.
    pub const FAR_SIDE: usize = 4;
    pub const THRESHOLD: usize = 5;
    pub const OVERFLOWED: usize = 6;
    pub const LEN: usize = 7;
}

/// A priority queue of the whole device, as a kernel's argument: `queue: &mut DeviceQueue<u32>`.
#[derive(CubeLaunch, CubeType)]
pub struct DeviceQueue<K: Int> {
    /// Two lists of near entries and two far piles, each of `capacity` places.
    pub(crate) items: Array<u32>,
    /// The items' keys, unless the caller knows each item's key.
    keys: Array<K>,
    pub(crate) now: Array<K>,
    pub(crate) next: Array<Atomic<K>>,
    spare: Array<K>,
    pub(crate) capacity: usize,
    pub(crate) round: u32,
    #[cube(comptime)]
    keeps_keys: bool,
}

/// Where a round adds to the far pile, and how many places are left there.
#[derive(CubeType)]
pub(crate) struct Pile {
    end: usize,
    room: usize,
}

#[cube]
impl<K: Int> DeviceQueue<K> {
    /// Adds an entry. On overflow the entry is lost, and the host learns of that at its next poll.
    pub fn push(&mut self, key: K, item: u32) {
        let pile = self.pile(false);
        self.file(&pile, self.threshold(), key, item);
    }

    /// The length of the batch that the last pop took.
    pub fn batch_len(&self) -> usize {
        usize::cast_from(min(self.now[state::NEAR], K::cast_from(self.capacity)))
    }

    /// The item of the batch's entry `index`.
    pub fn item(&self, index: usize) -> u32 {
        self.items[self.near_start(self.round) + index]
    }

    /// The key of the batch's entry `index`.
    pub fn key(&self, index: usize) -> K {
        self.keys[self.near_start(self.round) + index]
    }

    pub(crate) fn threshold(&self) -> K {
        self.now[state::THRESHOLD]
    }

    /// The length of the far pile as the round began.
    pub(crate) fn waiting(&self) -> usize {
        let len = self.now[state::FAR_KEPT] + self.now[state::FAR_ADDED];
        usize::cast_from(min(len, K::cast_from(self.capacity)))
    }

    pub(crate) fn least_waiting(&self) -> K {
        !self.now[state::FAR_LEAST]
    }

    /// Where the far pile starts as the round began.
    pub(crate) fn waiting_start(&self) -> usize {
        (2 + usize::cast_from(self.now[state::FAR_SIDE])) * self.capacity
    }

    /// Where this round's far pushes go. A round that `splits` the far pile fills the other pile from its start.
    pub(crate) fn pile(&self, splits: bool) -> Pile {
        let kept = select(splits, 0usize, self.waiting());
        let start = select(splits, 5 * self.capacity - self.waiting_start(), self.waiting_start());
        Pile { end: start + kept, room: self.capacity - kept }
    }

    pub(crate) fn push_near(&mut self, key: K, item: u32) {
        let index = self.reserve_near(1usize);
        self.place_near(index, key, item);
    }

    /// Reserves `count` near places, and returns the first index. [`place_near`](Self::place_near) must fill each.
    pub(crate) fn reserve_near(&mut self, count: usize) -> usize {
        usize::cast_from(self.next[state::NEAR].fetch_add(K::cast_from(count)))
    }

    pub(crate) fn place_near(&mut self, index: usize, key: K, item: u32) {
        self.write(self.near_start(self.round + 1) + index, index < self.capacity, key, item);
    }

    /// Pushes to the far pile. The caller must also pass the key, or a lesser one, to
    /// [`note_waiting`](Self::note_waiting).
    pub(crate) fn push_far(&mut self, pile: &Pile, key: K, item: u32) {
        let index = self.reserve_far(1u32);
        self.place_far(pile, index as usize, key, item);
    }

    /// Reserves `count` far places, and returns the first index. [`place_far`](Self::place_far) must fill each.
    pub(crate) fn reserve_far(&mut self, count: u32) -> u32 {
        u32::cast_from(self.next[state::FAR_ADDED].fetch_add(K::cast_from(count)))
    }

    pub(crate) fn place_far(&mut self, pile: &Pile, index: usize, key: K, item: u32) {
        self.write(pile.end + index, index < pile.room, key, item);
    }

    pub(crate) fn note_waiting(&mut self, key: K) {
        self.next[state::FAR_LEAST].fetch_max(!key);
    }

    /// Completes the next state, and clears the one after it. One unit calls it, once a round.
    pub(crate) fn carry(&mut self, splits: bool, threshold: K) {
        let side = self.now[state::FAR_SIDE];
        self.next[state::FAR_KEPT].store(K::cast_from(select(splits, 0usize, self.waiting())));
        self.next[state::FAR_SIDE].store(select(splits, K::new(1) - side, side));
        self.next[state::THRESHOLD].store(threshold);
        self.next[state::OVERFLOWED].fetch_max(self.now[state::OVERFLOWED]);
        if !splits {
            self.note_waiting(self.least_waiting());
        }
        for place in 0..self.spare.len() {
            self.spare[place] = K::new(0);
        }
    }

    fn file(&mut self, pile: &Pile, threshold: K, key: K, item: u32) {
        if is_near::<K>(key, threshold) {
            self.push_near(key, item);
        } else {
            self.push_far(pile, key, item);
            self.note_waiting(key);
        }
    }

    fn near_start(&self, round: u32) -> usize {
        (round as usize & 1) * self.capacity
    }

    fn write(&mut self, place: usize, fits: bool, key: K, item: u32) {
        if fits {
            self.items[place] = item;
            if comptime!(self.keeps_keys) {
                self.keys[place] = key;
            }
        } else {
            self.next[state::OVERFLOWED].store(K::new(1));
        }
    }
}

/// Pushes each item with its key.
#[cube(launch_unchecked)]
pub fn push_entries<K: Int>(
    queue: &mut DeviceQueue<K>,
    keys: &Array<K>,
    items: &Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for i in unit_items(keys.len(), shape) {
        queue.push(keys[i], items[i]);
    }
}

/// Pops the next round's batch: the near entries, or if there are none, those split off the far pile.
#[cube(launch_unchecked)]
pub fn gather_batch<K: Int>(
    queue: &mut DeviceQueue<K>,
    width: InputScalar,
    #[define(K)] _key_type: StorageType,
) {
    let splits = queue.batch_len() == 0 && queue.waiting() > 0;
    let threshold = select(splits, above::<K>(queue.least_waiting(), width.get::<K>()), queue.threshold());
    let start = select(splits, queue.waiting_start(), queue.near_start(queue.round));
    let pile = queue.pile(splits);
    for index in unit_share(select(splits, queue.waiting(), queue.batch_len())) {
        queue.file(&pile, threshold, queue.keys[start + index], queue.items[start + index]);
    }
    if ABSOLUTE_POS == 0 {
        queue.carry(splits, threshold);
    }
}

/// Starts a round in which any number of the caller's launches read the batch and push.
#[cube(launch_unchecked)]
pub fn open_round<K: Int>(queue: &mut DeviceQueue<K>, #[define(K)] _key_type: StorageType) {
    if ABSOLUTE_POS == 0 {
        queue.carry(false, queue.threshold());
    }
}
