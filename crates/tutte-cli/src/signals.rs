//! The signals that end the command.

use anyhow::Result;

/// Ends the process, and leaves no temporary file.
pub fn exit_at_once(status: u8) -> ! {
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
