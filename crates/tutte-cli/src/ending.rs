//! The ways in which the command ends out of turn: a signal, memory that runs out, and a panic. Each leaves one
//! message at most, and no temporary file.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::{Error, Result, anyhow};

use crate::terminal::{printable, say};

/// What the command is doing, such as `reading roads.gr`.
static STAGE: Mutex<String> = Mutex::new(String::new());

pub fn note_stage(stage: String) {
    *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = stage;
}

pub fn at_once(status: u8) -> ! {
    crate::file::discard_unfinished();
    // SAFETY: this only ends the process. `exit` would run a GPU driver's exit handlers, which
    // may wait for the thread that is still inside the driver.
    unsafe { libc::_exit(status.into()) }
}

/// Calls `handler` at Ctrl-C, and at the signals by which `timeout`, schedulers and a closed terminal end a command.
///
/// The signals are blocked and one thread waits for them, so that no driver's handler or interrupted call sees one.
/// Call this before any other thread starts, so that all inherit the block.
#[cfg(unix)]
pub fn on_interrupt(mut handler: impl FnMut() + Send + 'static) -> Result<()> {
    use nix::sys::signal::{SigHandler, Signal, signal};

    let mut awaited = Signal::SIGINT | Signal::SIGTERM;
    // SAFETY: neither ignoring a signal nor its default runs any code.
    unsafe {
        // So that a write past a limit on files' sizes fails.
        signal(Signal::SIGXFSZ, SigHandler::SigIgn)?;
        let is_under_nohup = matches!(signal(Signal::SIGHUP, SigHandler::SigIgn)?, SigHandler::SigIgn);
        if !is_under_nohup {
            signal(Signal::SIGHUP, SigHandler::SigDfl)?;
            awaited.add(Signal::SIGHUP);
        }
    }
    awaited.thread_block()?;
    let waiter = std::thread::Builder::new().spawn(move || {
        while awaited.wait().is_ok() {
            handler();
        }
    });
    if waiter.is_err() {
        awaited.thread_unblock()?;
    }
    Ok(waiter.map(drop)?)
}

/// Calls `handler` at Ctrl-C.
#[cfg(not(unix))]
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) -> Result<()> {
    Ok(ctrlc::set_handler(handler)?)
}

/// Where the last panic was, and its message.
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

fn internal_error() -> Error {
    let cause = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    anyhow!("an internal error, which is worth reporting: {cause}")
}

/// Runs the command, with a panic as its error. cubecl and Parquet's decoders also panic to report faults that the
/// libraries turn into errors, so panics print nothing themselves, unless `RUST_BACKTRACE` is set.
pub fn catching_panics(command: impl FnOnce() -> Result<()>) -> Result<()> {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = info.to_string().replace('\n', " ");
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0") {
            usual(info);
        }
    }));
    panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|_| Err(internal_error()))
}

/// Runs a `task` whose panic will end the process before [`catching_panics`] sees it, and so says its cause at once.
#[cfg(feature = "mpi")]
pub fn saying_panics<T>(task: impl FnOnce() -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(task)).unwrap_or_else(|payload| {
        say_error(&internal_error());
        panic::resume_unwind(payload)
    })
}

pub fn say_error(error: &Error) {
    let remedy = if crate::devices::exceeds_a_gpu(error) { "; try --device cpu" } else { "" };
    say(&format!("error: {}{remedy}", printable(&format!("{error:#}"))));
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
    at_once(1)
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
