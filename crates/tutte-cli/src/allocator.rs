//! A global allocator that ends the command with one message, and no temporary file, when memory runs out.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// What the command is doing, such as `reading roads.gr`.
static STAGE: Mutex<String> = Mutex::new(String::new());

pub fn note_stage(stage: String) {
    *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = stage;
}

static WANTS_HUGE_PAGES: AtomicBool = AtomicBool::new(false);
#[cfg(target_os = "linux")]
const HUGE_BLOCK: usize = 4 << 20;
/// Where pages are larger, the advice is refused.
#[cfg(target_os = "linux")]
const PAGE: usize = 4096;

/// Asks Linux for huge pages for large blocks from now on. Messages between ranks are written once, so first touching their pages is most of their cost.
pub fn use_huge_pages() {
    WANTS_HUGE_PAGES.store(true, Ordering::Relaxed);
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
    if memory.is_null() {
        ran_out(bytes)
    }
    #[cfg(target_os = "linux")]
    if bytes >= HUGE_BLOCK && WANTS_HUGE_PAGES.load(Ordering::Relaxed) {
        let within = memory.addr() % PAGE;
        // SAFETY: the range is the pages that hold the block, and this advice changes none of their contents.
        unsafe { libc::madvise(memory.wrapping_sub(within).cast(), bytes + within, libc::MADV_HUGEPAGE) };
    }
    memory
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
