//! Progress, warnings and Ctrl-C, all on standard error.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tutte::{Cancel, Control};
use tutte_io::Noted;

use crate::file::{Kind, OutputFile, Sink};

/// The exit status after Ctrl-C, as shells have it.
pub const INTERRUPTED: u8 = 130;

const BAR_STEPS: u64 = 1000;

/// Control characters, those that reorder or break a line, and the two that XML forbids.
pub fn steers_a_terminal(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Text with those escaped, so that a file cannot drive the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if steers_a_terminal(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub struct Terminal {
    /// indicatif draws it only on a terminal.
    bar: ProgressBar,
    quiet: AtomicBool,
    cancel: Cancel,
    /// Whether the work in hand watches `cancel`.
    stoppable: Arc<AtomicBool>,
    /// What to say if Ctrl-C ends the process.
    parting: Arc<Mutex<Option<String>>>,
}

impl Terminal {
    /// Ctrl-C asks a solver for its best answer so far. At any other time, or a second time, it
    /// ends the process.
    pub fn new(quiet: bool) -> Self {
        if quiet {
            crate::output::be_quiet();
        }
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
        let (cancel, stoppable, parting) = (Cancel::default(), Arc::<AtomicBool>::default(), Arc::default());
        let terminal = Self {
            bar: bar.clone(),
            quiet: quiet.into(),
            cancel: cancel.clone(),
            stoppable: stoppable.clone(),
            parting: Arc::clone(&parting),
        };
        let handled = crate::signals::on_interrupt(move || {
            if stoppable.swap(false, Ordering::Relaxed) {
                return cancel.cancel();
            }
            bar.finish_and_clear();
            parting.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|line| say(line));
            crate::signals::exit_at_once(INTERRUPTED)
        });
        if let Err(error) = handled {
            terminal.warn(&format!("Ctrl-C will end the command at once: {error}"));
        }
        terminal
    }

    /// Shows no progress and no warnings from now on.
    pub fn be_quiet(&self) {
        self.quiet.store(true, Ordering::Relaxed);
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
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
        let control =
            control.progress(move |progress| bar.set_position((progress.fraction * BAR_STEPS as f64) as u64));
        self.deferring_interrupt(true, || solver(control))
    }

    /// If `is_deferred`, a first Ctrl-C during `work` is only noted.
    pub fn deferring_interrupt<T>(&self, is_deferred: bool, work: impl FnOnce() -> T) -> T {
        self.stoppable.store(is_deferred, Ordering::Relaxed);
        let answer = work();
        self.stoppable.store(false, Ordering::Relaxed);
        answer
    }

    /// Sets the warning that is given if Ctrl-C ends the process from now on.
    pub fn warn_if_ended(&self, warning: &str) {
        *self.parting.lock().unwrap_or_else(PoisonError::into_inner) = self.worded(warning);
    }

    /// Prints a part of the answer while the bar is still in use.
    pub fn print(&self, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
        self.bar.suspend(|| crate::output::print(write))
    }

    pub fn was_interrupted(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// The output file, unless Ctrl-C cut the answer short: an earlier file is then worth more.
    pub fn unless_interrupted<T>(&self, file: Option<T>) -> Option<T> {
        if file.is_some() && self.was_interrupted() {
            self.warn("the output file was not written, because of Ctrl-C");
            return None;
        }
        file
    }

    /// The same for a file that takes the answer as it comes.
    pub fn write_while_solving(
        &self,
        file: &OutputFile<Kind>,
        write: impl FnOnce(&mut Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut is_cut_short = false;
        let written = file.write(|output| {
            write(output)?;
            is_cut_short = self.unless_interrupted(Some(file)).is_none();
            ensure!(!is_cut_short, "Ctrl-C cut it short");
            Ok(())
        });
        if is_cut_short { Ok(()) } else { written }
    }

    /// Warns of each note on the reading of a file.
    pub fn warn_of(&self, file: &Path, notes: &[String]) {
        notes.iter().for_each(|note| self.warn(&format!("{}: {note}", file.display())));
    }

    /// Reads a file that names a graph's vertices.
    pub fn read<T>(&self, file: &Path, read: impl FnOnce(&Path) -> tutte_io::Result<Noted<T>>) -> Result<T> {
        self.stage(&format!("reading {}", file.display()));
        let Noted { data, notes, .. } = read(file)?;
        self.warn_of(file, &notes);
        Ok(data)
    }

    pub fn warn(&self, warning: &str) {
        if let Some(line) = self.worded(warning) {
            self.bar.suspend(|| say(&line));
        }
    }

    fn worded(&self, warning: &str) -> Option<String> {
        (!self.quiet.load(Ordering::Relaxed)).then(|| format!("warning: {}", printable(warning)))
    }

    /// Removes the bar for good. Call it before printing an answer.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn show(&self, template: &str, what: &str) {
        crate::allocator::note_stage(printable(what));
        if !self.bar.is_hidden() {
            self.bar.set_style(
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            self.bar.set_message(printable(what));
            self.bar.enable_steady_tick(Duration::from_millis(100));
        }
    }
}

pub fn say_error(error: &anyhow::Error) {
    let remedy = if crate::devices::exceeds_a_gpu(error) { "; try --device cpu" } else { "" };
    say(&format!("error: {}{remedy}", printable(&format!("{error:#}"))));
}
