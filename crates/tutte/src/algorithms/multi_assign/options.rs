//! The options of a multidimensional assignment.

use std::hash::{Hash, Hasher};

use crate::{Control, Device, Error, Result};

/// How the lower bound is found. Each starts from [`Pairwise`](Self::Pairwise), and never falls below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MultiBound {
    /// Only the sum of each pair of sets' own best matching.
    Pairwise,
    /// Lagrangian multipliers on transitivity, by subgradient steps (Natu, Date and Nagi, 2020). It is
    /// strong on points with little noise, and weak on costs with no structure. Costs from points are never
    /// all stored.
    Subgradient,
    /// Dual ascent, which passes costs between pairs and triples of sets. It is strong both on points and on costs with
    /// no structure, and needs the most memory.
    Ascent,
    /// Bounds triples of sets that share no pair, a few at a time. It needs the least memory.
    Streaming,
}

/// Options for [`multi_assign`](crate::multi_assign()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MultiOptions {
    pub(super) bound: Option<MultiBound>,
    pub(super) gap: f64,
    pub(super) rounds: Option<usize>,
    pub(super) restarts: Option<usize>,
    pub(super) seed: u64,
    pub(super) memory_budget: Option<u64>,
    pub(super) helpers: Vec<Device>,
    pub(super) control: Control,
}

impl MultiOptions {
    /// Sets the bound. The default is the first of these that fits the memory budget: the ascent, the subgradient (for
    /// points only), and streaming.
    #[must_use]
    pub fn bound(self, bound: MultiBound) -> Self {
        Self { bound: Some(bound), ..self }
    }

    /// Stops once (cost − bound) ÷ |cost| is no more than this. The default is 0.
    #[must_use]
    pub fn gap(self, gap: f64) -> Self {
        Self { gap, ..self }
    }

    /// Gives the bound `rounds` rounds after the pairwise one. By default it goes on until it stalls.
    #[must_use]
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds: Some(rounds), ..self }
    }

    /// Sets how often the search starts afresh. By default that is from 4 times for a large problem to
    /// 256 for a small one.
    #[must_use]
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts: Some(restarts), ..self }
    }

    /// Seeds the restarts. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the most bytes to take on each device; a device listed twice may take twice that. The default is half of
    /// what is free.
    #[must_use]
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// Shares the work between the costs' device and these. The shares are equal, so the slowest device
    /// sets the pace.
    #[must_use]
    pub fn also_on(self, devices: &[Device]) -> Self {
        Self { helpers: devices.to_vec(), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.gap >= 0.0 {
            return Ok(());
        }
        Err(Error::BadArgument { name: "the gap", value: self.gap, expected: "at least 0" })
    }

    /// Hashes what the members of a team must agree on.
    pub(super) fn fingerprint(&self, hasher: &mut impl Hasher) {
        (self.bound, self.gap.to_bits(), self.rounds, self.restarts, self.seed).hash(hasher);
    }
}
