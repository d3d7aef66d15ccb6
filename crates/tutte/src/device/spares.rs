//! Small buffers that were just freed, kept to be taken again without a call to the runtime.
//!
//! On the CPU a small solve would spend a fifth of its time in those calls. A launch there is over when it returns, so a
//! freed buffer has no reader.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cubecl::server::Handle;

const LARGEST: u64 = 16 << 10;
const MOST: usize = 64;

/// The latest is last.
#[derive(Default)]
pub(super) struct Spares(Mutex<Vec<Handle>>);

impl Spares {
    fn kept(&self) -> MutexGuard<'_, Vec<Handle>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the whole of the buffer, if it is small and `handle` is its last.
    pub fn offer(&self, handle: &Handle) {
        if handle.size() > LARGEST || !handle.can_mut() {
            return;
        }
        let (mut kept, mut whole) = (self.kept(), handle.clone());
        whole.offset_end = None;
        if kept.len() == MOST {
            kept.remove(0);
        }
        kept.push(whole);
    }

    pub fn take(&self, size: u64) -> Option<Handle> {
        let mut kept = self.kept();
        kept.iter().rposition(|handle| handle.size() == size).map(|at| kept.remove(at))
    }

    pub fn clear(&self) {
        self.kept().clear();
    }
}
