//! Turns a panic into one error message.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::{Error, Result, anyhow};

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
pub fn saying_panics<T>(task: impl FnOnce() -> T) -> T {
    panic::catch_unwind(AssertUnwindSafe(task)).unwrap_or_else(|payload| {
        crate::terminal::say_error(&internal_error());
        panic::resume_unwind(payload)
    })
}
