//! The host's part of [`tutte_kernels::ops::queue::device`]: the queue's memory, and its pops.

use std::fmt;
use std::marker::PhantomData;

use cubecl::prelude::{InputScalar, Int};
use tutte_kernels::ops::queue::device::{self as kernels, DeviceQueueLaunch, state};

use crate::device::{Buffer, MAX_ELEMENTS, Portable, run};
use crate::ops::zeros;
use crate::{Device, Element, ElementType, Error, Result, Tensor};

/// The memory of a device-wide queue.
pub(crate) struct Rounds {
    items: Buffer,
    keys: Option<Buffer>,
    states: [Buffer; 3],
    capacity: usize,
}

impl Rounds {
    /// A queue of items alone, with `more_items` places after them and states of `state_len` keys.
    pub fn new(
        device: &Device,
        key: ElementType,
        capacity: usize,
        more_items: usize,
        state_len: usize,
    ) -> Result<Self> {
        let state = || zeros(device, key, state_len);
        let items = Buffer::indices(device, 4 * capacity + more_items)?;
        Ok(Self { items, keys: None, states: [state()?, state()?, state()?], capacity })
    }

    pub fn arg<K: Int>(&self, round: u32) -> DeviceQueueLaunch<K, Portable> {
        let [now, next, spare] = [0, 1, 2].map(|later| self.state(round + later));
        let keys = self.keys.as_ref().map_or_else(|| now.empty_arg(), Buffer::arg);
        let Self { items, capacity, .. } = self;
        DeviceQueueLaunch::new(
            items.arg(),
            keys,
            now.arg(),
            next.arg(),
            spare.arg(),
            *capacity,
            round,
            self.keys.is_some(),
        )
    }

    /// The state that `round` reads.
    pub fn state(&self, round: u32) -> &Buffer {
        &self.states[round as usize % 3]
    }
}

/// A priority queue of the whole device, with keys `K` (`u32` or `u64`) and `u32` items.
///
/// Kernels take it as a [`DeviceQueue`](crate::kernel::DeviceQueue): they read the batch and push, from
/// any unit. Between launches, the host pops. Entries may repeat, and a batch is in no particular order.
///
/// ```
/// use tutte::kernel::Queue;
/// use tutte::{Device, Tensor};
///
/// let device = Device::auto()?;
/// let mut queue = Queue::<u32>::new(&device, 100)?;
/// let (keys, items) = ([30, 10, 12, 20], [0, 1, 2, 3]);
/// queue.push(&Tensor::from_slice(&device, &keys)?, &Tensor::from_slice(&device, &items)?)?;
/// assert_eq!(queue.pop(5)?, 2); // the keys from 10 to 14
/// assert_eq!(queue.pop(5)?, 1);
/// # Ok::<(), tutte::Error>(())
/// ```
pub struct Queue<K> {
    rounds: Rounds,
    /// Modulo 6, since two lists and three states take turns.
    round: u32,
    key: PhantomData<K>,
}

impl<K: Element + Int + Into<u64>> Queue<K> {
    /// An empty queue with room for `capacity` entries beside its batch.
    pub fn new(device: &Device, capacity: usize) -> Result<Self> {
        if K::TYPE.size() == 8 {
            device.require_wide_atomics("a device-wide queue with 64-bit keys")?;
        }
        Error::at_most("queue entries", capacity, MAX_ELEMENTS / 5)?;
        let keys = Some(Buffer::new(device, K::TYPE, 4 * capacity)?);
        let rounds = Rounds { keys, ..Rounds::new(device, K::TYPE, capacity, 0, state::LEN)? };
        Ok(Self { rounds, round: 0, key: PhantomData })
    }

    /// The queue as a kernel's argument, until the next pop.
    pub fn arg(&self) -> DeviceQueueLaunch<K, Portable> {
        self.rounds.arg(self.round)
    }

    /// Adds an entry for each key and item.
    pub fn push(&mut self, keys: &Tensor<K>, items: &Tensor<u32>) -> Result<()> {
        let device = self.device();
        keys.view().require_vector("the key tensor", device, keys.len())?;
        items.view().require_vector("the item tensor", device, keys.len())?;
        let (keys, items, queue) = (keys.view().pack()?, items.view().pack()?, self.rounds.arg(self.round));
        run!(
            device,
            keys.tiles(),
            kernels::push_entries(queue, keys.arg(), items.arg(), device.shape(), keys.storage())
        )
    }

    /// Replaces the batch by the next, and returns its length, which is zero only if the queue is empty.
    ///
    /// The batch is the entries that were pushed below the queue's threshold. If there are none, the
    /// threshold first moves to `width` above the least key. Either way, no key that stays is less than
    /// one in the batch. If an entry was ever lost for lack of room, this is [`Error::QueueOverflow`].
    pub fn pop(&mut self, width: K) -> Result<usize> {
        self.pop_unseen(width)?;
        self.batch_len()
    }

    /// As [`pop`](Self::pop), without waiting for the device, so that many rounds can be queued.
    pub fn pop_unseen(&mut self, width: K) -> Result<()> {
        let (device, storage) = (self.device(), K::TYPE.storage());
        let (rounds, round) = (&self.rounds, self.round);
        let most_each = device.shape().units * (device.limits().launch_budget as usize / 2);
        let cubes = device.shape().tiles(rounds.capacity).clamp(1, device.resident_cubes());
        let cubes = cubes.max(rounds.capacity.div_ceil(most_each));
        let width = InputScalar::new(Into::<u64>::into(width), storage);
        device.exclusive(|| {
            run!(device, cubes, kernels::gather_batch(rounds.arg(round + 1), width, storage))?;
            run!(device, 1, kernels::open_round(rounds.arg(round + 2), storage))
        })?;
        self.round = (round + 2) % 6;
        Ok(())
    }

    /// The length of the last pop's batch, or [`Error::QueueOverflow`] if an entry was lost before that pop.
    pub fn batch_len(&self) -> Result<usize> {
        let now = self.rounds.state(self.round).to_f64()?;
        if now[state::OVERFLOWED] != 0.0 {
            return Err(Error::QueueOverflow { capacity: self.rounds.capacity });
        }
        Ok(now[state::NEAR] as usize)
    }

    fn device(&self) -> &Device {
        self.rounds.items.device()
    }
}

impl<K: Element> fmt::Debug for Queue<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Queue<{}>(room for {} on {})",
            K::TYPE,
            self.rounds.capacity,
            self.rounds.items.device().id()
        )
    }
}
