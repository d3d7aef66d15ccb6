//! What the analyses of a graph share: options, statuses, partitions, scaled weights, and what their checkers stand on.

mod check;
mod partition;
mod weights;

pub use self::check::AnalysisFlaw;
pub(crate) use self::check::{HostGraph, first_far_from, numbers_of, read_partition};
pub use self::partition::Partition;
pub(crate) use self::partition::least_members;
pub(crate) use self::weights::{scaled_weights, widest_float};
use crate::Control;

/// Gives options that have the fields `memory_budget` and `control` their builder methods, and makes their call.
macro_rules! call_options {
    ($options:ty) => {
        impl $options {
            /// The most bytes that the call may take on the device, beside the graph and the forms that the graph keeps.
            #[must_use]
            pub fn memory_budget(mut self, bytes: u64) -> Self {
                self.memory_budget = Some(bytes);
                self
            }

            /// Sets a time limit, cancellation and a progress callback.
            #[must_use]
            pub fn control(mut self, control: $crate::Control) -> Self {
                self.control = control;
                self
            }

            pub(crate) fn call(&self) -> $crate::call::Call {
                $crate::call::Call::new(&self.control).with_memory_budget(self.memory_budget)
            }
        }
    };
}
pub(crate) use call_options;

/// Options for an analysis that has none of its own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnalysisOptions {
    memory_budget: Option<u64>,
    control: Control,
}

call_options!(AnalysisOptions);

/// Why an iteration stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IterationStatus {
    /// The answer stopped changing, or is within the tolerance.
    Converged,
    /// It was still changing after the last iteration allowed.
    IterationLimit,
    /// It grows without bound, so there is no answer.
    Diverged,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

crate::call::status!(IterationStatus {
    Converged => "converged",
    IterationLimit => "iteration_limit",
    Diverged => "diverged",
});
