//! What a join works within: its devices, a memory budget and a clock.

use std::time::Instant;

use super::room::Room;
use super::{JoinKind, JoinStatus};
use crate::control::Interruption;
use crate::stop::{Halt, Halting};
use crate::{Control, Device, Result};

impl JoinStatus {
    pub(super) fn of(outcome: Halting<()>) -> Result<Self> {
        match outcome {
            Ok(()) => Ok(Self::Complete),
            Err(Halt::Interrupted(Interruption::TimeLimit)) => Ok(Self::TimeLimit),
            Err(Halt::Interrupted(Interruption::Cancelled)) => Ok(Self::Cancelled),
            Err(Halt::Failed(error)) => Err(error),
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
    pub fn look(&self, fraction: f64, rows: u64) -> Halting<()> {
        self.control.report(fraction, rows);
        self.control.interruption(self.started).map_or(Ok(()), |why| Err(Halt::Interrupted(why)))
    }
}
