//! What a join works within: its devices, a memory budget and a clock.

use std::time::Instant;

use super::room::Room;
use super::{JoinKind, JoinStatus};
use crate::control::Interruption;
use crate::{Control, Device, Error};

/// Why a join ended before its last row.
pub(super) enum Stop {
    Interrupted(JoinStatus),
    Failed(Error),
}

pub(super) type Outcome<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    pub fn status(outcome: Outcome<()>) -> crate::Result<JoinStatus> {
        match outcome {
            Ok(()) => Ok(JoinStatus::Complete),
            Err(Self::Interrupted(status)) => Ok(status),
            Err(Self::Failed(error)) => Err(error),
        }
    }
}

pub(super) struct Job {
    pub kind: JoinKind,
    pub is_ordered: bool,
    /// Those that join cells.
    pub devices: Vec<Device>,
    pub room: Room,
    pub control: Control,
    pub started: Instant,
}

impl Job {
    /// Reports the progress, and stops if it is time to.
    pub fn look(&self, fraction: f64, rows: u64) -> Outcome<()> {
        self.control.report(fraction, rows);
        match self.control.interruption(self.started) {
            None => Ok(()),
            Some(Interruption::TimeLimit) => Err(Stop::Interrupted(JoinStatus::TimeLimit)),
            Some(Interruption::Cancelled) => Err(Stop::Interrupted(JoinStatus::Cancelled)),
        }
    }
}
