//! The ways in which work ends early, as errors, so that `?` carries them out of a host loop.

use crate::control::Interruption;
use crate::{Error, Result};

/// Why work ends early.
pub(crate) enum Halt {
    Interrupted(Interruption),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(crate) type Halting<T> = Result<T, Halt>;

/// The same for a method that another may take over from.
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

impl Stop {
    /// Whether another method, which is known to fit, may still succeed.
    pub fn leaves_hope(&self) -> bool {
        matches!(self, Self::Spent) || self.is_out_of_memory()
    }

    pub fn is_out_of_memory(&self) -> bool {
        use Error::{BufferTooLarge, OutOfMemory, OverBudget, TooMany};
        matches!(
            self,
            Self::Failed(OverBudget { .. } | BufferTooLarge { .. } | OutOfMemory { .. } | TooMany { .. })
        )
    }

    /// What cut a whole call short, if anything did.
    pub fn interruption<T>(outcome: Outcome<T>) -> Result<Result<T, Interruption>> {
        match outcome {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Interrupted(why)) => Ok(Err(why)),
            Err(Self::Failed(error)) => Err(error),
            Err(Self::Spent) => unreachable!("whoever limits a method's cost has another to take over"),
        }
    }
}
