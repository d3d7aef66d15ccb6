//! A global allocator that ends the command with one message, and no temporary file, when memory runs out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

/// What the command is doing, such as `reading roads.gr`.
static STAGE: Mutex<String> = Mutex::new(String::new());

pub fn note_stage(stage: String) {
    *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = stage;
}

/// Gives the system the pages of small blocks that were freed, such as a table's batches. glibc keeps those, and cannot use them for large ones.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The system's allocator, but where that fails the command ends with an error, and not with an abort.
struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

#[inline]
fn granted(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() { ran_out(bytes) } else { memory }
}

/// Nothing here allocates.
#[cold]
fn ran_out(bytes: usize) -> ! {
    // Of threads that fail together, the first speaks.
    let mut message = std::io::stderr().lock();
    let _ = write!(message, "error: memory ran out");
    if let Some(stage) = STAGE.try_lock().ok().filter(|stage| !stage.is_empty()) {
        let _ = write!(message, " while {stage}");
    }
    let _ = writeln!(message, ": the system refused a block of {} MiB", bytes.div_ceil(1 << 20));
    crate::signals::exit_at_once(1)
}

// SAFETY: each call goes to the system's allocator with the caller's own arguments, and nothing unwinds.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
