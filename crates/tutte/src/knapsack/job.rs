//! What every method works within: a device, a memory budget and a clock.

use std::time::Instant;

use tutte_kernels::knapsack::BEST_LEN;

use crate::buffer::Buffer;
use crate::control::Interruption;
use crate::tuning::KnapsackTuning;
use crate::{Control, Device, ElementType, Error, Result};

/// The options that all calls have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Allowance {
    pub memory_budget: Option<u64>,
    pub control: Control,
}

/// Why a method ended without its answer.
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
        use Error::{BufferTooLarge, OutOfMemory, OverBudget, TooMany};
        matches!(
            self,
            Self::Spent
                | Self::Failed(
                    OverBudget { .. } | BufferTooLarge { .. } | OutOfMemory { .. } | TooMany { .. }
                )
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

#[derive(Clone)]
pub(crate) struct Job {
    pub device: Device,
    pub tuning: KnapsackTuning,
    budget: u64,
    control: Control,
    started: Instant,
}

/// Covers a dozen small buffers, and the rounding of the large ones.
fn with_slack(bytes: u64) -> u64 {
    bytes.saturating_add(bytes / 16 + 8192)
}

impl Job {
    pub fn new(device: &Device, allowance: &Allowance) -> Result<Self> {
        let started = Instant::now();
        device.require(ElementType::I64)?;
        device.require(ElementType::U64)?;
        let budget =
            allowance.memory_budget.map_or_else(|| device.available_memory().map(|free| free / 2), Ok)?;
        let (tuning, control) = (KnapsackTuning::new(device), allowance.control.clone());
        Ok(Self { device: device.clone(), tuning, budget, control, started })
    }

    /// The same for short work that must not be cut off, such as reading an answer back.
    pub fn unwatched(&self) -> Self {
        Self { control: Control::default(), ..self.clone() }
    }

    /// Reports the progress, and stops if it is time to.
    pub fn look(&self, fraction: f64, steps: usize) -> Outcome<()> {
        self.control.report(fraction, steps as u64);
        self.control.interruption(self.started).map_or(Ok(()), |why| Err(Stop::Interrupted(why)))
    }

    /// The bytes that [`require`](Self::require) would allow.
    pub fn room(&self) -> u64 {
        self.budget.saturating_sub(with_slack(0)) / 17 * 16
    }

    /// Refuses work that takes `bytes`, `largest` of them in one buffer, unless it fits.
    pub fn require(&self, bytes: u64, largest: u64) -> Result<()> {
        let most = self.device.limits().largest_buffer;
        if with_slack(bytes) > self.budget {
            return Err(Error::OverBudget { needed: with_slack(bytes), budget: self.budget });
        } else if largest > most {
            return Err(Error::BufferTooLarge {
                device: self.device.id().to_owned(),
                needed: largest,
                largest: most,
            });
        }
        Ok(())
    }

    pub fn amounts(&self, len: usize) -> Result<Buffer> {
        Buffer::new(&self.device, ElementType::I64, len)
    }

    /// The greatest profit that the `tiles` cubes of a kernel keep, and the two places that came with it.
    pub fn best_of(
        &self,
        tiles: usize,
        launch: impl FnOnce(&Buffer) -> Result<()>,
    ) -> Result<(i64, [usize; 2])> {
        let bests = self.amounts(BEST_LEN * tiles)?;
        launch(&bests)?;
        let bests = bests.to_vec::<i64>()?;
        let best = bests.as_chunks::<BEST_LEN>().0.iter().max().unwrap_or(&[0; BEST_LEN]);
        Ok((best[0], [best[1] as usize, best[2] as usize]))
    }
}
