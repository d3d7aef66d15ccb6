//! Counts of what a device has been asked to do.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Device;

/// The launches and reads of all threads since the device opened. On a GPU each costs microseconds, however small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// The kernels launched.
    pub launches: u64,
    /// The copies to the host, each of which waits for all earlier work.
    pub reads: u64,
}

#[derive(Default)]
pub(super) struct Counters {
    pub launches: AtomicU64,
    pub reads: AtomicU64,
}

impl Device {
    /// The launches and reads so far.
    pub fn activity(&self) -> Activity {
        let Counters { launches, reads } = &self.open.counters;
        Activity { launches: launches.load(Relaxed), reads: reads.load(Relaxed) }
    }
}
