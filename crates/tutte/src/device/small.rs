//! The CPU's small buffers, which are reused, filled and read without the runtime or its thread.
//!
//! A small solve would otherwise spend half its time on those. A launch on the CPU is over when it returns, so between
//! turns no kernel uses a buffer.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cubecl::server::Handle;

use super::Device;
use super::memory::Allocation;

pub(super) const LARGEST_SMALL: u64 = 16 << 10;
const MOST_SPARES: usize = 64;

/// Freed buffers and their addresses. The latest is last.
#[derive(Default)]
pub(super) struct Spares(Mutex<Vec<(Handle, usize)>>);

impl Spares {
    fn kept(&self) -> MutexGuard<'_, Vec<(Handle, usize)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the whole of the buffer, if `handle` is its last.
    pub fn offer(&self, handle: &Handle, address: usize) {
        if !handle.can_mut() {
            return;
        }
        let (mut kept, mut whole) = (self.kept(), handle.clone());
        whole.offset_end = None;
        if kept.len() == MOST_SPARES {
            kept.remove(0);
        }
        kept.push((whole, address));
    }

    pub fn take(&self, size: u64) -> Option<(Handle, usize)> {
        let mut kept = self.kept();
        kept.iter().rposition(|(handle, _)| handle.size() == size).map(|at| kept.remove(at))
    }

    pub fn clear(&self) {
        self.kept().clear();
    }
}

impl Device {
    /// As [`upload`](Self::upload), if there is a spare for so many bytes `in_words`.
    pub(super) fn upload_to_spare(&self, bytes: &[u8], in_words: u64) -> Option<Allocation> {
        let target = self.take_spare(in_words)?;
        // SAFETY: the buffer is at least as long, and nothing else has a handle to it.
        unsafe { (target.address? as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Some(target)
    }

    /// Reads the start of a small buffer, unless another thread's turn or another user of cubecl may be writing to it.
    pub(super) fn read_small(&self, source: &Allocation, bytes: &mut [u8]) -> Option<()> {
        let address =
            source.address.filter(|_| source.handle.can_mut() && self.open.broken.get().is_none())?;
        assert!(bytes.len() as u64 <= source.handle.size());
        // SAFETY: the allocation keeps so many bytes there, and no kernel runs.
        let copy =
            || unsafe { bytes.as_mut_ptr().copy_from_nonoverlapping(address as *const u8, bytes.len()) };
        self.open.thread.between_turns(copy)
    }
}
