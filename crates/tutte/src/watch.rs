//! What ends a search early.

use std::ops::Range;
use std::time::Instant;

use crate::control::Interruption;
use crate::{Control, Error, Result};

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchStatus {
    /// Every distance is the shortest.
    Complete,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    control: &'a Control,
    started: Instant,
    /// The part of the call's work that this search is.
    part: (f64, f64),
}

impl<'a> Watch<'a> {
    pub fn new(control: &'a Control) -> Self {
        Self { control, started: Instant::now(), part: (0.0, 1.0) }
    }

    /// The same for the searches `searches` of `all`.
    pub fn of_part(self, searches: Range<usize>, all: usize) -> Self {
        Self { part: (searches.start as f64 / all as f64, searches.end as f64 / all as f64), ..self }
    }

    /// Calls `batch` with ever longer ranges of rounds, from 1, until it says that the search is over.
    pub fn run(
        &self,
        first: u32,
        most: u32,
        mut batch: impl FnMut(Range<u32>) -> Result<bool>,
    ) -> Result<SearchStatus> {
        let (mut round, mut length) = (1u32, first.min(most));
        loop {
            match self.control.interruption(self.started) {
                Some(Interruption::Cancelled) => return Ok(SearchStatus::Cancelled),
                Some(Interruption::TimeLimit) => return Ok(SearchStatus::TimeLimit),
                None => {}
            }
            Error::at_most("rounds", round as usize + length as usize, u32::MAX as usize - 2)?;
            let over = batch(round..round + length)?;
            round += length;
            // How much is left cannot be known until it is done.
            self.control.report(if over { self.part.1 } else { self.part.0 }, (round - 1).into());
            if over {
                return Ok(SearchStatus::Complete);
            }
            length = length.max(round / 4).min(most);
        }
    }
}
