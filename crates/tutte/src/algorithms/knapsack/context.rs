//! The context of every method: the device, the memory budget, and the call's time limit and cancellation.

use tutte_kernels::algorithms::knapsack::BEST_LEN;

use super::tuning::KnapsackTuning;
use crate::call::{Budget, Call, Outcome};
use crate::device::Buffer;
use crate::{Control, Device, ElementType, Result};

/// The options shared by all knapsack and subset-sum calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct CommonOptions {
    pub memory_budget: Option<u64>,
    pub control: Control,
}

#[derive(Clone)]
pub(crate) struct KnapsackContext {
    pub device: Device,
    pub tuning: KnapsackTuning,
    budget: Budget,
    call: Call,
}

/// Covers a dozen small buffers, and the rounding of the large ones.
fn with_slack(bytes: u64) -> u64 {
    bytes.saturating_add(bytes / 16 + 8192)
}

impl KnapsackContext {
    pub fn new(device: &Device, allowance: &CommonOptions) -> Result<Self> {
        let call = Call::new(&allowance.control).with_memory_budget(allowance.memory_budget);
        device.require(ElementType::I64)?;
        device.require(ElementType::U64)?;
        let budget = call.budget(device)?;
        Ok(Self { device: device.clone(), tuning: KnapsackTuning::new(device), budget, call })
    }

    /// A context that never stops early, for short work such as reading an answer back.
    pub fn uninterruptible(&self) -> Self {
        Self { call: self.call.uninterruptible(), ..self.clone() }
    }

    /// A context that reports no progress, for a part of the work that cannot tell how far the whole has come.
    pub fn silent(&self) -> Self {
        Self { call: self.call.silent(), ..self.clone() }
    }

    /// Reports progress, and stops on cancellation or at the time limit.
    pub fn poll(&self, fraction: f64, steps: usize) -> Outcome<()> {
        self.call.poll(fraction, steps as u64)
    }

    /// The bytes that [`require`](Self::require) would allow.
    pub fn room(&self) -> u64 {
        self.budget.bytes().saturating_sub(with_slack(0)) / 17 * 16
    }

    /// Refuses work that takes `bytes`, `largest` of them in one buffer, unless it fits.
    pub fn require(&self, bytes: u64, largest: u64) -> Result<()> {
        self.budget.require(with_slack(bytes))?;
        self.device.require_buffer(largest)
    }

    pub fn amounts(&self, len: usize) -> Result<Buffer> {
        Buffer::new(&self.device, ElementType::I64, len)
    }

    /// Runs `launch`, whose `tiles` cubes each write their best profit and two indices. Returns the best of all.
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
