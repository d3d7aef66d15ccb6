//! What a multidimensional assignment returns.

use std::time::Duration;

use super::MultiBound;
use crate::{Tensor, Total};

/// What is known of a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MultiStatus {
    /// The lower bound equals the solution's cost.
    Optimal,
    /// A better solution may exist, by no more than the gap.
    Feasible,
    /// Forbidden pairs rule out every solution, so there are no groups.
    Infeasible,
    /// No solution without a forbidden pair was found, so there are no groups, but one may exist.
    Unknown,
}

/// The variant's name in lower case, as the command's JSON has it.
impl std::fmt::Display for MultiStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Why the call returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MultiStop {
    /// The gap is as small as was asked, or there proved to be no solution.
    Gap,
    /// The bound has stalled or used its rounds, and the restarts are spent; or the remaining gap is only rounding.
    Finished,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

crate::call::status!(MultiStop { Gap => "gap", Finished => "finished" });

/// The best cost and bound at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Milestone<D> {
    /// The time since the call began.
    pub elapsed: Duration,
    /// The cost of the best solution so far.
    pub cost: D,
    /// The best bound so far.
    pub lower_bound: D,
}

/// What one device did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceShare {
    /// The device's id, on its own machine.
    pub device: String,
    /// The number of pairs of sets that the device owned.
    pub pairs: usize,
    /// The bytes that the device sent to the others.
    pub bytes_sent: u64,
    /// The device's [`MemoryUse::peak`](crate::MemoryUse::peak) at the end.
    pub peak_memory: u64,
}

/// A solution, with a proof of how good it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MultiAssignment<D: Total> {
    /// `[groups, sets]`: each group's item of each set, or [`UNMATCHED`](crate::UNMATCHED) where it has
    /// none. Groups are in the order of their item of the first set, then of the second, and so on. With a
    /// [horizon](crate::MultiCosts::gated), groups that are further apart than that share a row.
    pub groups: Tensor<i32>,
    /// The group of each item of the first set, then of the second, and so on. Groups are numbered in that order of their first items.
    /// It is empty if there are no groups.
    pub group_of_item: Tensor<u32>,
    /// The sum of the costs within the groups, and of the prices. With no solution it is infinite, or the
    /// greatest whole number.
    pub cost: D,
    /// No solution costs less.
    pub lower_bound: D,
    /// The [`MultiBound::Pairwise`] bound, unless the call was stopped before it was known.
    pub pairwise_bound: Option<D>,
    /// (cost − bound) ÷ |cost|. It is 0 if the two are equal, and else infinite for a cost of 0.
    pub gap: f64,
    /// Whether the solution is proved best.
    pub status: MultiStatus,
    /// Why the call returned.
    pub stop: MultiStop,
    /// The bound that was used.
    pub bound: MultiBound,
    /// Each change of the cost or the bound, round by round. The last is the answer.
    pub history: Vec<Milestone<D>>,
    /// Each device's part.
    pub shares: Vec<DeviceShare>,
    /// The most groups that the search could form. See [`MultiCosts::most_groups`](crate::MultiCosts::most_groups).
    pub most_groups: usize,
}
