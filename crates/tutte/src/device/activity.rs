//! Counts of what a device has been asked to do.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Device;

/// What all threads have asked of a device since it opened. On a GPU each costs microseconds, however little it does.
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
