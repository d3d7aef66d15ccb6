//! The ways in which work ends early, and the statuses that tell the caller.

use crate::{Error, Result};

/// Why the caller ended a call.
#[derive(Clone, Copy)]
pub(crate) enum Interruption {
    Cancelled,
    TimeLimit,
}

/// Makes a status print as its `name`, and stand for an [`Interruption`]. List the variants other than `TimeLimit`
/// and `Cancelled`; one that is left out does not compile.
macro_rules! status {
    ($status:ident { $($variant:ident => $name:literal),* $(,)? }) => {
        /// The variant's name in snake case, as the command's JSON has it.
        impl std::fmt::Display for $status {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)*
                    Self::TimeLimit => "time_limit",
                    Self::Cancelled => "cancelled",
                })
            }
        }

        impl From<$crate::call::Interruption> for $status {
            fn from(why: $crate::call::Interruption) -> Self {
                match why {
                    $crate::call::Interruption::TimeLimit => Self::TimeLimit,
                    $crate::call::Interruption::Cancelled => Self::Cancelled,
                }
            }
        }
    };
}
pub(crate) use status;

/// Why a search, or an analysis of a graph, stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchStatus {
    /// It ran to its end. Every distance is then the shortest.
    Complete,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

status!(SearchStatus { Complete => "complete" });

impl SearchStatus {
    /// For a call that has used another, and must stop if that did.
    pub(crate) fn into_outcome(self) -> Outcome<()> {
        match self {
            Self::Complete => Ok(()),
            Self::TimeLimit => Err(Interruption::TimeLimit.into()),
            Self::Cancelled => Err(Interruption::Cancelled.into()),
        }
    }
}

/// Why work ends early. It is an error, so that `?` carries it out of a host loop.
pub(crate) enum Stop {
    Interrupted(Interruption),
    /// It has cost as much as it was allowed, and another method should take over.
    Spent,
    Failed(Error),
}

pub(crate) type Outcome<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Interruption> for Stop {
    fn from(why: Interruption) -> Self {
        Self::Interrupted(why)
    }
}

impl Stop {
    /// Whether another method, which is known to fit, may still succeed.
    pub fn allows_fallback(&self) -> bool {
        matches!(self, Self::Spent) || self.is_out_of_memory()
    }

    pub fn is_out_of_memory(&self) -> bool {
        use Error::{BufferTooLarge, OutOfMemory, OverBudget, TooMany};
        matches!(
            self,
            Self::Failed(OverBudget { .. } | BufferTooLarge { .. } | OutOfMemory { .. } | TooMany { .. })
        )
    }

    /// What cut a whole call short, or the error that it failed with.
    pub fn into_interruption(self) -> Result<Interruption> {
        match self {
            Self::Interrupted(why) => Ok(why),
            Self::Failed(error) => Err(error),
            Self::Spent => unreachable!("whoever limits a method's cost has another to take over"),
        }
    }

    /// The error of work that nothing should have interrupted. Only a member of a team that is in another call can.
    pub fn into_error(self) -> Error {
        let what = "the members of the team are not in the same call";
        self.into_interruption().err().unwrap_or(Error::Conflict { what })
    }

    /// The status of a whole call, which is `done` if nothing cut it short.
    pub fn status<S: From<Interruption>>(outcome: Outcome<()>, done: S) -> Result<S> {
        outcome.map(|()| done).or_else(|stop| Ok(stop.into_interruption()?.into()))
    }
}
