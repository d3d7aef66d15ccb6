//! SpMV over shards: each pulls along its in-edges from the whole vector, and one all-gather joins their rows.

use std::ops::Range;

use super::{Sharding, part_of};
use crate::Result;
use crate::call::Outcome;
use crate::device::Buffer;
use crate::ops::{Csr, RowPlan, Terms};

/// A row of in-edges for each vertex that a shard writes.
pub(crate) struct InEdges {
    pub plan: RowPlan,
    sources: Buffer,
    pub weights: Option<Buffer>,
}

impl InEdges {
    /// `transposed` has edges only in the `rows`.
    pub fn new(transposed: Csr, rows: Range<usize>) -> Result<Self> {
        let plan = RowPlan::new(&part_of(&transposed.offsets, rows.start..rows.end + 1)?)?;
        Ok(Self { plan, sources: transposed.targets, weights: transposed.weights })
    }

    pub fn terms<'a>(&'a self, values: &'a Buffer) -> Terms<'a> {
        Terms { targets: Some(&self.sources), weights: self.weights.as_ref(), ..Terms::of(values) }
    }
}

impl Sharding<'_> {
    /// For each of the `rounds`, has each shard `multiply` its rows by `x`, and gives the whole product to `then`, which may change `x`.
    pub fn products(
        &mut self,
        mut rounds: Range<u32>,
        x: &Buffer,
        multiply: impl Fn(usize, &Buffer) -> Result<Buffer> + Sync,
        then: impl Fn(u32, &Buffer) -> Result<()> + Sync,
    ) -> Outcome<()> {
        if self.is_whole() {
            return Ok(x
                .device()
                .exclusive(|| rounds.try_for_each(|round| then(round, &multiply(0, x)?)))?);
        }
        for round in rounds {
            let copies = self.spread(x)?;
            let parts = self.each(|own| multiply(own, &copies[own]))?;
            let product = self.assemble(parts, 1)?;
            x.device().exclusive(|| then(round, &product))?;
        }
        Ok(())
    }
}
