//! Work that several members share, such as the ranks of an MPI job.
//!
//! A function that takes a [`Team`] is *collective*: every member calls it, in the same order. If it fails or stops on one
//! member, it does so on all. After work that a member does alone, call [`agree`], so that none waits for one that has given up.

mod communicator;
mod threads;

use std::fmt::Display;

pub(crate) use self::communicator::{Communicator, text_of, words_of};
pub(crate) use self::threads::Threads;
use crate::Result;
use crate::call::Stop;

/// One member's link to the others. The crate `tutte-mpi` has one for the ranks of an MPI job.
pub trait Team {
    /// This member's number, from 0.
    fn rank(&self) -> usize;

    /// The number of members.
    fn size(&self) -> usize;

    /// The number of members that draw on the same memory as this one's device, itself included.
    fn neighbours(&self) -> usize {
        1
    }

    /// All-to-all: sends `messages[r]` to the member of rank r, itself included, and returns the message from each.
    /// All members call it equally often. An error is the reason why the link failed.
    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String>;

    /// All-gather in place: the member of rank r has filled `words[cuts[r]..cuts[r + 1]]`, and each gets the rest. By default
    /// it is one [`exchange`](Self::exchange).
    fn all_gather(&mut self, words: &mut [u32], cuts: &[usize]) -> Result<(), String> {
        let own = words[cuts[self.rank()]..cuts[self.rank() + 1]].to_vec();
        let parts = self.exchange(vec![own; self.size()])?;
        if !parts.iter().map(Vec::len).eq(cuts.windows(2).map(|ends| ends[1] - ends[0])) {
            return Err("a message has the wrong length".to_owned());
        }
        parts.iter().zip(cuts).for_each(|(part, &start)| words[start..][..part.len()].copy_from_slice(part));
        Ok(())
    }
}

/// The team of a process that works alone, on one device or several.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alone;

impl Team for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String> {
        Ok(messages)
    }
}

/// Runs `work` as each member of a team of so many threads, and returns their results by rank. It tries a program for MPI without MPI.
///
/// ```
/// let heard = tutte::team::in_threads(2, |team| {
///     let own_rank = vec![team.rank() as u32];
///     tutte::team::exchange(team, vec![own_rank; 2])
/// });
/// assert_eq!(heard[1].clone()?, [[0], [1]]);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn in_threads<T: Send>(size: usize, work: impl Fn(&mut dyn Team) -> T + Sync) -> Vec<T> {
    let members = Threads::linked(std::iter::repeat_n(size, size));
    crate::device::threads::each(members, |mut member| work(&mut member))
}

/// As [`Team::exchange`], but it fails with a member's own words if that has come to [`agree`] instead.
pub fn exchange(team: &mut dyn Team, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>> {
    Communicator::new(team)?.exchange(messages).map_err(Stop::into_error)
}

/// Ends a collective function of your own, whose messages went by [`exchange`]. If `outcome` is this member's own failure, the others get
/// it from their next exchange, or from this. A member that has heard of another's failure must not call it.
pub fn conclude<T>(team: &mut dyn Team, outcome: &Result<T, impl Display>) -> Result<()> {
    Communicator::new(team)?
        .tell(outcome.as_ref().err().map(|error| format!("{error:#}")))
        .map_err(Stop::into_error)
}

/// Waits until every member has called this, and returns the rank and the message of each that had failed by itself.
///
/// A member that is in any other collective call meanwhile gets [`Error::MemberFailed`](crate::Error::MemberFailed) from it, and
/// must then call this too.
pub fn agree<T>(team: &mut dyn Team, outcome: &Result<T, impl Display>) -> Result<Vec<(usize, String)>> {
    Communicator::new(team)?.agree(outcome.as_ref().err().map(|error| format!("{error:#}")))
}
