//! Forks. A device's threads and the readers' do not survive one, so a child that used them would wait for ever.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Comes before anything that may start a thread, wait for one, or take a lock that one may hold.
pub fn require_unforked() -> PyResult<()> {
    #[cfg(unix)]
    watch_for_forks();
    if IS_FORKED.load(Relaxed) {
        return Err(PyRuntimeError::new_err(
            "Tutte cannot run in a process that was forked after its first use, as its threads are gone. Start the \
             workers with the method 'spawn' or 'forkserver', as in multiprocessing.get_context('spawn') or \
             DataLoader(multiprocessing_context='spawn'), or fork before the first call",
        ));
    }
    Ok(())
}

/// Comparing process ids would cost each call a system call.
#[cfg(unix)]
fn watch_for_forks() {
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    extern "C" fn in_the_child() {
        IS_FORKED.store(true, Relaxed);
    }
    if !IS_WATCHING.swap(true, Relaxed) {
        // SAFETY: the handler only stores a flag, and Python never unloads an extension.
        unsafe { libc::pthread_atfork(None, None, Some(in_the_child)) };
    }
}

/// Something on a device. A forked child does not drop it, since freeing takes a lock.
pub struct Resident<T>(ManuallyDrop<T>);

impl<T> Resident<T> {
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T> Deref for Resident<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Drop for Resident<T> {
    fn drop(&mut self) {
        if !IS_FORKED.load(Relaxed) {
            // SAFETY: the value is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}
