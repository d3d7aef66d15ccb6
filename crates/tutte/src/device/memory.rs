//! Device memory: allocation and copies. Allocations are checked first, since cubecl is silent about running out.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cubecl::server::Handle;

use super::driver::{CommandQueue, Copied, CopyFailure, Driver};
use super::small::{LARGEST_SMALL, Spares};
use super::{Backend, Device};
use crate::device::MAX_ELEMENTS;
use crate::{Error, Result};

/// Freed buffers are kept for reuse. They are released when none fits a large request, if they exceed both the live
/// buffers and 1/`IDLE_PART` of the memory. On wgpu, new memory costs more than a pass over it.
const IDLE_PART: u64 = 32;
const LARGE: u64 = 1 << 20;

/// Under a budget, kept buffers are released if they would take the pool past it, and exceed the budget ÷ this.
const IDLE_PART_OF_BUDGET: u64 = 16;

/// What to assume where the driver does not tell the size of the memory.
const MODEST_MEMORY: u64 = 8 << 30;

/// How far the pool may grow before the driver is asked again how much is free.
const UNCHECKED_GROWTH: u64 = 64 << 20;

/// The memory that Tutte's tensors take on a device, whichever thread made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The bytes in use now.
    pub live: u64,
    /// The most bytes in use since [`Device::reset_peak_memory`].
    pub peak: u64,
}

#[derive(Default)]
pub(super) struct MemoryStats {
    live: AtomicU64,
    peak: AtomicU64,
    /// The size up to which the pool is known to have room.
    cleared: AtomicU64,
    /// The bytes that may be allocated before the pool could reach that size. Asking the pool takes longer than a small kernel.
    headroom: AtomicU64,
    /// The size classes of the large buffers that are kept for reuse.
    idle: Mutex<Vec<u64>>,
    /// For each call with a budget: the size that the pool should keep to, and the budget.
    ceilings: Mutex<Vec<[u64; 2]>>,
    spares: Spares,
}

/// A guard for a call's budget. While it lives, kept buffers are released before the pool outgrows that budget.
pub(crate) struct BudgetGuard {
    memory_stats: &'static MemoryStats,
    entry: [u64; 2],
}

impl Drop for BudgetGuard {
    fn drop(&mut self) {
        let mut all = self.memory_stats.ceilings();
        if let Some(own) = all.iter().position(|&entry| entry == self.entry) {
            all.swap_remove(own);
        }
    }
}

impl MemoryStats {
    fn idle(&self) -> MutexGuard<'_, Vec<u64>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ceilings(&self) -> MutexGuard<'_, Vec<[u64; 2]>> {
        self.ceilings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn free(&self, handle: &Handle, address: Option<usize>) {
        self.live.fetch_sub(handle.size(), Relaxed);
        if handle.size() >= LARGE {
            self.idle().push(size_class(handle.size()));
        } else if let Some(address) = address {
            self.spares.offer(handle, address);
        }
    }

    /// Claims a kept buffer of the size class of `bytes`, and returns whether there was one.
    fn reuse(&self, bytes: u64) -> bool {
        let mut idle = self.idle();
        idle.iter().position(|&size| size == size_class(bytes)).map(|at| idle.swap_remove(at)).is_some()
    }
}

/// A buffer's memory, which counts as live until this is dropped.
pub(crate) struct Allocation {
    /// Covers exactly the bytes that were asked for, so that bounds checks are exact.
    pub handle: Handle,
    /// Where the host finds it, if it is one of the CPU's small buffers.
    pub(super) address: Option<usize>,
    owner: Owner,
}

enum Owner {
    Tutte(&'static MemoryStats),
    /// Another user of this device's client.
    Other(Device),
}

impl Allocation {
    pub(super) fn borrowed(handle: Handle, device: &Device) -> Self {
        Self { handle, address: None, owner: Owner::Other(device.clone()) }
    }

    fn owned(handle: Handle, address: Option<usize>, memory_stats: &'static MemoryStats) -> Self {
        memory_stats
            .peak
            .fetch_max(memory_stats.live.fetch_add(handle.size(), Relaxed) + handle.size(), Relaxed);
        Self { handle, address, owner: Owner::Tutte(memory_stats) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        match &self.owner {
            Owner::Tutte(memory_stats) => memory_stats.free(&self.handle, self.address),
            // Its owner may write to it next, on a stream that does not wait for ours. A failure stays
            // with the device, for its next call.
            Owner::Other(device) => drop(device.synchronize()),
        }
    }
}

/// Rounds up to a size class, since the pool reuses a buffer only for exactly the same size.
fn size_class(bytes: u64) -> u64 {
    bytes.next_multiple_of((bytes.next_power_of_two() / 32).clamp(512, 1 << 20)).max(512)
}

impl Device {
    /// The memory that Tutte's tensors take here.
    pub fn memory_use(&self) -> MemoryUse {
        let memory_stats = &self.open.memory_stats;
        MemoryUse { live: memory_stats.live.load(Relaxed), peak: memory_stats.peak.load(Relaxed) }
    }

    /// Starts [`MemoryUse::peak`] again from what is live now.
    pub fn reset_peak_memory(&self) {
        self.open.memory_stats.peak.store(self.memory_use().live, Relaxed);
    }

    /// Gives the freed buffers that are kept for reuse back to the driver.
    pub fn release_memory(&self) -> Result<()> {
        self.open.memory_stats.cleared.store(0, Relaxed);
        self.open.memory_stats.headroom.store(0, Relaxed);
        self.open.memory_stats.idle().clear();
        self.open.memory_stats.spares.clear();
        self.exclusive(|| self.unless_broken(|driver| driver.queue().release()))
    }

    /// Fails with both sizes unless `bytes` more can be allocated.
    pub fn require_memory(&self, bytes: u64) -> Result<()> {
        self.exclusive(|| {
            let short =
                |available| Error::OutOfMemory { device: self.id().to_owned(), needed: bytes, available };
            let allowed = self.allowed();
            if bytes > allowed {
                return Err(short(allowed));
            }
            let (mut reserved, in_use) = self.pool()?;
            let cleared = &self.open.memory_stats.cleared;
            if let Some(left) = cleared.load(Relaxed).checked_sub(reserved.saturating_add(bytes)) {
                self.open.memory_stats.headroom.store(left.min(UNCHECKED_GROWTH), Relaxed);
                return Ok(());
            }
            self.open.memory_stats.headroom.store(0, Relaxed);
            if self.free_memory(reserved) < bytes {
                self.release_memory()?;
                reserved = in_use;
            }
            let free = self.free_memory(reserved);
            if free < bytes {
                return Err(short(free));
            }
            cleared.store(reserved.saturating_add(free.min(bytes.saturating_add(UNCHECKED_GROWTH))), Relaxed);
            Ok(())
        })
    }

    /// The bytes that the memory limit leaves.
    fn allowed(&self) -> u64 {
        self.settings.memory_limit.saturating_sub(self.memory_use().live)
    }

    /// Whether `bytes` more are known to fit, without asking the pool.
    fn takes_headroom(&self, bytes: u64) -> bool {
        bytes <= self.allowed()
            && self
                .open
                .memory_stats
                .headroom
                .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes))
                .is_ok()
    }

    fn limit_idle_memory(&self, wanted: u64) -> Result<()> {
        let (reserved, in_use) = self.pool()?;
        let allowed = in_use.max(self.limits().memory.unwrap_or(MODEST_MEMORY) / IDLE_PART);
        if reserved - in_use > allowed.saturating_add(wanted) { self.release_memory() } else { Ok(()) }
    }

    pub(crate) fn ceiling(&self, budget: u64) -> BudgetGuard {
        let (memory_stats, entry) =
            (&self.open.memory_stats, [self.memory_use().live.saturating_add(budget), budget]);
        memory_stats.ceilings().push(entry);
        BudgetGuard { memory_stats, entry }
    }

    fn keep_to_ceiling(&self, wanted: u64) -> Result<()> {
        let Some([ceiling, budget]) = self.open.memory_stats.ceilings().iter().min().copied() else {
            return Ok(());
        };
        let (reserved, in_use) = self.pool()?;
        let is_over =
            reserved + wanted > ceiling && reserved - in_use > (budget / IDLE_PART_OF_BUDGET).max(LARGE);
        if is_over { self.release_memory() } else { Ok(()) }
    }

    /// The bytes that could be allocated now.
    pub(crate) fn available_memory(&self) -> Result<u64> {
        self.exclusive(|| {
            let (reserved, in_use) = self.pool()?;
            let free = self.free_memory(reserved).min(self.limits().memory.unwrap_or(MODEST_MEMORY));
            Ok((free + reserved - in_use).min(self.allowed()))
        })
    }

    /// The bytes that the pool holds, and those of them in use.
    fn pool(&self) -> Result<(u64, u64)> {
        let usage = self.unless_broken(|driver| driver.queue().usage())?;
        Ok((usage.bytes_reserved, usage.bytes_in_use))
    }

    fn free_memory(&self, reserved: u64) -> u64 {
        let unreserved = || self.limits().memory.unwrap_or(u64::MAX).saturating_sub(reserved);
        self.open.driver.free_memory().unwrap_or_else(unreserved)
    }

    /// The bytes of the largest buffer of words that kernels can index.
    pub(crate) fn largest_indexed(&self) -> u64 {
        self.limits().largest_buffer.min(4 * MAX_ELEMENTS as u64)
    }

    /// Refuses a buffer larger than [`largest_indexed`](Self::largest_indexed).
    pub(crate) fn require_indexed(&self, needed: u64) -> Result<()> {
        self.require_within(needed, self.largest_indexed())
    }

    pub(crate) fn require_buffer(&self, needed: u64) -> Result<()> {
        self.require_within(needed, self.limits().largest_buffer)
    }

    fn require_within(&self, needed: u64, largest: u64) -> Result<()> {
        if needed > largest {
            return Err(Error::BufferTooLarge { device: self.id().to_owned(), needed, largest });
        }
        Ok(())
    }

    /// Allocates without clearing.
    pub(crate) fn allocate(&self, bytes: u64) -> Result<Allocation> {
        if let Some(spare) = self.take_spare(bytes) {
            return Ok(spare);
        }
        self.allocate_by(bytes, |queue, size| queue.allocate(size as usize).offset_end(size - bytes))
    }

    pub(super) fn take_spare(&self, bytes: u64) -> Option<Allocation> {
        let size = size_class(bytes.min(LARGE));
        if size > LARGEST_SMALL.min(self.allowed()).min(self.limits().largest_buffer) {
            return None;
        }
        let (handle, address) = self.open.memory_stats.spares.take(size)?;
        Some(Allocation::owned(handle.offset_end(size - bytes), Some(address), &self.open.memory_stats))
    }

    /// Checks that there is room for `bytes`, rounded up to a size class, and then calls `make` with that size.
    fn allocate_by(
        &self,
        bytes: u64,
        make: impl FnOnce(&dyn CommandQueue, u64) -> Handle + Send,
    ) -> Result<Allocation> {
        self.require_buffer(bytes)?;
        let size = size_class(bytes).min(self.limits().largest_buffer);
        self.exclusive(|| {
            if bytes < LARGE {
                self.keep_to_ceiling(size)?;
            } else if !self.open.memory_stats.reuse(bytes) {
                self.keep_to_ceiling(size)?;
                self.limit_idle_memory(size)?;
            }
            if size >= LARGE || !self.takes_headroom(size) {
                self.require_memory(size)?;
            }
            // An allocation is queued too, as is the upload that may follow it.
            self.open.busy.store(true, Release);
            let allocated = self.attempt(|driver| {
                let handle = make(driver.queue(), size);
                if self.info().backend == Backend::Cpu {
                    driver.queue().flush()?;
                }
                let address = if size <= LARGEST_SMALL { driver.host_address(&handle)? } else { None };
                Ok((handle, address))
            });
            let Ok((handle, address)) = allocated else {
                // Another program took the memory, or the driver does not tell how much is free.
                // wgpu leaves an invalid buffer in the pool, which must not be reused.
                self.release_memory()?;
                let available =
                    Some(self.free_memory(self.pool()?.0)).filter(|&free| free < size).unwrap_or(0);
                return Err(Error::OutOfMemory { device: self.id().to_owned(), needed: size, available });
            };
            Ok(Allocation::owned(handle, address, &self.open.memory_stats))
        })
    }

    /// A buffer of whole words that starts with `bytes`.
    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<Allocation> {
        let in_words = (bytes.len() as u64).next_multiple_of(4);
        if bytes.is_empty() {
            return self.allocate(0);
        } else if let Some(spare) = self.upload_to_spare(bytes, in_words) {
            return Ok(spare);
        } else if !self.open.driver.can_upload() {
            return self.allocate_by(in_words, |queue, size| {
                // Any other length would be a buffer that the pool keeps and never reuses.
                let mut padded = Vec::with_capacity(size as usize);
                padded.extend_from_slice(bytes);
                padded.resize(size as usize, 0);
                queue.create(padded).offset_end(size - in_words)
            });
        }
        self.exclusive(|| {
            let target = self.allocate(in_words)?;
            self.copy_by(|driver| driver.upload(&target.handle, bytes)).map(|()| target)
        })
    }

    pub(crate) fn download(&self, source: &Allocation, bytes: &mut [u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.open.counters.reads.fetch_add(1, Relaxed);
        if self.read_small(source, bytes).is_some() {
            return Ok(());
        }
        self.exclusive(|| {
            self.copy_by(|driver| driver.download(&source.handle, bytes))?;
            self.open.pacing.submitted();
            self.open.busy.store(false, Release);
            Ok(())
        })
    }

    /// Runs a copy. One that gets no staging memory has damaged nothing, so only its caller fails, not the device.
    fn copy_by(&self, copy: impl FnOnce(&dyn Driver) -> Copied) -> Result<()> {
        let refused = self.unless_broken(|driver| match copy(driver) {
            Ok(()) => Ok(None),
            Err(CopyFailure::NoStaging(bytes)) => Ok(Some(bytes as u64)),
            Err(CopyFailure::Other(reason)) => Err(reason),
        })?;
        refused.map_or(Ok(()), |needed| {
            Err(Error::OutOfMemory { device: self.id().to_owned(), needed, available: 0 })
        })
    }
}
