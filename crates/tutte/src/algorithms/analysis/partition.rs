//! A graph's vertices in numbered parts.

use tutte_kernels::algorithms::analysis;

use crate::device::{Buffer, run};
use crate::ops::{DegreeOrder, filled, gather, nonzero, zeros};
use crate::{ElementType, Result, Tensor};

/// The parts of a graph, numbered from 0 and from the largest. Of two equal ones, that with the least vertex comes first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Partition {
    /// Each vertex's part.
    pub labels: Tensor<u32>,
    /// The vertices in each part.
    pub sizes: Tensor<u32>,
}

impl Partition {
    /// The number of parts.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// Numbers parts in which each vertex is labelled with the least.
    pub(crate) fn of_least_members(least: &Buffer) -> Result<Self> {
        let device = least.device();
        device.exclusive(|| {
            let counts = zeros(device, ElementType::U32, least.len())?;
            run!(device, least.tiles(), analysis::count_members(least.arg(), counts.arg(), device.shape()))?;
            let parts = nonzero(&counts)?;
            let sizes = gather(&counts, &parts.positions)?;
            let DegreeOrder { order, places } = DegreeOrder::new(&sizes, least.len())?;
            Ok(Self {
                labels: Tensor::vector(gather(&places, &gather(&parts.ranks, least)?)?),
                sizes: Tensor::vector(gather(&sizes, &order)?),
            })
        })
    }
}

/// For each vertex, the least one with its label. Labels are below `limit`.
pub(crate) fn least_members(labels: &Buffer, limit: usize) -> Result<Buffer> {
    let device = labels.device();
    let least = filled(device, ElementType::U32, limit, u32::MAX.into())?;
    run!(
        device,
        labels.tiles(),
        analysis::find_least_members(labels.arg(), least.arg(), least.arg(), device.shape())
    )?;
    gather(&least, labels)
}
