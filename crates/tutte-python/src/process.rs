//! Forks. A device's threads and the readers' do not survive one, so a child that used them would wait for ever.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// The process that started those threads, or 0 before any has.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Comes before anything that may start a thread, wait for one, or take a lock that one may hold.
pub fn require_unforked() -> PyResult<()> {
    let _ = OWNER.compare_exchange(0, std::process::id(), Relaxed, Relaxed);
    if is_forked() {
        return Err(PyRuntimeError::new_err(
            "Tutte cannot run in a process that was forked after its first use, as its threads are gone. Start the \
             workers with the method 'spawn' or 'forkserver', as in multiprocessing.get_context('spawn') or \
             DataLoader(multiprocessing_context='spawn'), or fork before the first call",
        ));
    }
    Ok(())
}

fn is_forked() -> bool {
    ![0, std::process::id()].contains(&OWNER.load(Relaxed))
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
        if !is_forked() {
            // SAFETY: the value is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}
