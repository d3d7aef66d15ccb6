//! The memory that one call may take on its device.

use std::sync::Arc;

use crate::device::BudgetGuard;
use crate::{Device, Error, Result};

#[derive(Clone)]
pub(crate) struct Budget {
    device: Device,
    asked: Option<u64>,
    free: u64,
    /// Holds the freed buffers that the device keeps to an asked budget too.
    _ceiling: Option<Arc<BudgetGuard>>,
}

impl Budget {
    pub(super) fn new(device: &Device, asked: Option<u64>) -> Result<Self> {
        let _ceiling = asked.map(|bytes| Arc::new(device.ceiling(bytes)));
        Ok(Self { device: device.clone(), asked, free: device.available_memory()?, _ceiling })
    }

    /// For one of so many calls that draw on the same memory at once.
    pub fn shared_by(self, calls: usize) -> Self {
        Self { free: self.free / calls.max(1) as u64, ..self }
    }

    /// What the caller asked for, as far as that is free, or else half of what is free.
    pub fn bytes(&self) -> u64 {
        self.asked.map_or(self.free / 2, |asked| asked.min(self.free))
    }

    /// What is left after `needed`.
    pub fn require(&self, needed: u64) -> Result<u64> {
        self.bytes().checked_sub(needed).ok_or_else(|| self.short_of(needed))
    }

    pub fn short_of(&self, needed: u64) -> Error {
        match self.asked {
            Some(budget) if needed > budget => Error::OverBudget { needed, budget, is_default: false },
            None if needed <= self.free => {
                Error::OverBudget { needed, budget: self.bytes(), is_default: true }
            }
            _ => Error::OutOfMemory { device: self.device.id().to_owned(), needed, available: self.free },
        }
    }
}
