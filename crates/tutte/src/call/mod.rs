//! One context for a call: its time limit, cancellation, progress and memory budget.

mod budget;
mod control;
mod stop;

use std::ops::Range;
use std::time::{Duration, Instant};

pub(crate) use self::budget::Budget;
pub use self::control::{Cancel, Control, Progress};
pub use self::stop::SearchStatus;
pub(crate) use self::stop::{Interruption, Outcome, Stop, status};
use crate::{Device, Error, Result};

/// An entry point makes one, and passes it to all that it calls.
#[derive(Clone)]
pub(crate) struct Call {
    control: Control,
    started: Instant,
    memory_budget: Option<u64>,
    /// The part of the whole call's progress that this work covers.
    part: (f64, f64),
}

impl Call {
    /// Starts the clock.
    pub fn new(control: &Control) -> Self {
        Self { control: control.clone(), started: Instant::now(), memory_budget: None, part: (0.0, 1.0) }
    }

    pub fn with_memory_budget(self, memory_budget: Option<u64>) -> Self {
        Self { memory_budget, ..self }
    }

    pub fn memory_budget(&self) -> Option<u64> {
        self.memory_budget
    }

    /// The memory that the call may take on `device` from now on.
    pub fn budget(&self, device: &Device) -> Result<Budget> {
        Budget::new(device, self.memory_budget)
    }

    /// For a call that cannot do with less than `bytes`: refuses a budget that the caller set lower.
    pub fn reserve(&self, device: &Device, bytes: usize) -> Result<Option<Budget>> {
        let budget = self.memory_budget.map(|_| self.budget(device)).transpose()?;
        budget.as_ref().map(|budget| budget.require(bytes as u64)).transpose()?;
        Ok(budget)
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn has_time_limit(&self) -> bool {
        self.control.time_limit.is_some_and(|limit| limit < Duration::MAX)
    }

    /// The context for some of `all` equal tasks, whose progress is only their part of the whole.
    pub fn of_part(&self, tasks: Range<usize>, all: usize) -> Self {
        Self { part: (tasks.start as f64 / all as f64, tasks.end as f64 / all as f64), ..self.clone() }
    }

    /// The context for work that cannot tell how far the whole call has come.
    pub fn silent(&self) -> Self {
        Self { control: self.control.without_progress(), ..self.clone() }
    }

    /// The context for short work that must not be cut off, such as reading an answer back.
    pub fn uninterruptible(&self) -> Self {
        Self { control: Control::default(), ..self.clone() }
    }

    /// The control to give another entry point that this call uses. It has the time that is left.
    pub fn remaining(&self) -> Control {
        let time_limit = self.control.time_limit.map(|limit| limit.saturating_sub(self.elapsed()));
        Control { time_limit, ..self.control.clone() }
    }

    /// Tells the caller what `fraction` of this work is done.
    pub fn report(&self, fraction: f64, steps: u64) {
        if let Some(callback) = &self.control.progress {
            let ((from, to), done) = (self.part, fraction.clamp(0.0, 1.0));
            callback(Progress { fraction: from * (1.0 - done) + to * done, steps });
        }
    }

    /// Why the call must stop now, if it must.
    pub fn check(&self) -> Result<(), Interruption> {
        match self.control.time_limit {
            _ if self.control.cancel.is_cancelled() => Err(Interruption::Cancelled),
            Some(limit) if self.elapsed() >= limit => Err(Interruption::TimeLimit),
            _ => Ok(()),
        }
    }

    /// Reports the progress, and stops if it is time to.
    pub fn poll(&self, fraction: f64, steps: u64) -> Outcome<()> {
        self.report(fraction, steps);
        Ok(self.check()?)
    }

    /// Calls `batch` with ever longer ranges of rounds, from 1, until it says that the search is over. The first
    /// range has `first` rounds, and none has more than `most`.
    pub fn run(
        &self,
        first: u32,
        most: u32,
        batch: impl FnMut(Range<u32>) -> Result<bool>,
    ) -> Result<SearchStatus> {
        Stop::status(self.run_rounds(first, most, batch), SearchStatus::Complete)
    }

    /// As [`run`](Self::run), where a batch can be interrupted too.
    pub fn run_rounds<E: Into<Stop>>(
        &self,
        first: u32,
        most: u32,
        mut batch: impl FnMut(Range<u32>) -> Result<bool, E>,
    ) -> Outcome<()> {
        let (mut round, mut length) = (1u32, first.min(most));
        loop {
            self.check()?;
            Error::at_most("rounds", round as usize + length as usize, u32::MAX as usize - 2)?;
            let over = batch(round..round + length).map_err(Into::into)?;
            round += length;
            // How much is left cannot be known until it is done.
            self.report(over.into(), (round - 1).into());
            if over {
                return Ok(());
            }
            length = length.max(round / 4).min(most);
        }
    }
}
