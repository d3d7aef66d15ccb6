//! Progress, warnings and Ctrl-C, all on standard error.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tutte::{Cancel, Control};

/// The exit status after Ctrl-C, as shells have it.
pub const INTERRUPTED: u8 = 130;

const BAR_STEPS: u64 = 1000;

/// Text with its control characters escaped, so that a file cannot drive the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub struct Terminal {
    /// indicatif draws it only on a terminal.
    bar: ProgressBar,
    quiet: bool,
    cancel: Cancel,
    /// Whether the work in hand watches `cancel`.
    stoppable: Arc<AtomicBool>,
}

impl Terminal {
    /// Ctrl-C asks a solver for its best answer so far. At any other time, or a second time, it
    /// ends the process.
    pub fn new(quiet: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
        let terminal = Self { bar, quiet, cancel: Cancel::default(), stoppable: Arc::default() };
        let (bar, cancel, stoppable) =
            (terminal.bar.clone(), terminal.cancel.clone(), terminal.stoppable.clone());
        let handled = ctrlc::set_handler(move || {
            if stoppable.swap(false, Ordering::Relaxed) {
                return cancel.cancel();
            }
            bar.finish_and_clear();
            crate::output::discard_unfinished();
            // SAFETY: this only ends the process. `exit` would run a GPU driver's exit handlers, which
            // may wait for the thread that is still inside the driver.
            unsafe { libc::_exit(INTERRUPTED.into()) }
        });
        if let Err(error) = handled {
            terminal.warn(&format!("Ctrl-C will end the command at once: {error}"));
        }
        terminal
    }

    /// Shows what is going on, where its length is unknown.
    pub fn stage(&self, what: &str) {
        self.show("{spinner} {msg} ({elapsed})", what);
    }

    /// Runs a solver with a bar, a time limit and Ctrl-C.
    pub fn solve<T>(&self, what: &str, time_limit: Option<Duration>, solver: impl FnOnce(Control) -> T) -> T {
        self.show("{msg} {wide_bar} {percent}% ({elapsed})", what);
        let bar = self.bar.clone();
        let control = Control::default().cancel(&self.cancel).time_limit(time_limit.unwrap_or(Duration::MAX));
        self.stoppable.store(true, Ordering::Relaxed);
        let answer = solver(
            control.progress(move |progress| bar.set_position((progress.fraction * BAR_STEPS as f64) as u64)),
        );
        self.stoppable.store(false, Ordering::Relaxed);
        answer
    }

    pub fn was_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// The output file, unless Ctrl-C cut the answer short: an earlier file is then worth more.
    pub fn unless_interrupted<File>(&self, file: Option<File>) -> Option<File> {
        if file.is_some() && self.was_interrupted() {
            self.warn("the output file was not written, because of Ctrl-C");
            return None;
        }
        file
    }

    pub fn warn(&self, warning: &str) {
        if !self.quiet {
            self.bar.suspend(|| say(&format!("warning: {}", printable(warning))));
        }
    }

    /// Removes the bar for good. Call it before printing an answer.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn show(&self, template: &str, what: &str) {
        if !self.bar.is_hidden() {
            self.bar.set_style(
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            self.bar.set_message(printable(what));
            self.bar.enable_steady_tick(Duration::from_millis(100));
        }
    }
}
