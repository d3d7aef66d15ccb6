//! Communities, by Leiden or by label propagation, and the modularity of any partition.

mod check;
mod label_propagation;
mod leiden;
mod modularity;
mod voting;

pub use self::check::{check_label_propagation, check_leiden};
pub use self::label_propagation::{LabelPropagationOptions, label_propagation};
pub use self::leiden::{LeidenOptions, leiden};
pub use self::modularity::modularity;
use crate::device::Buffer;
use crate::{Graph, IterationStatus, Partition, Result};

/// A graph's communities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Communities {
    /// Each vertex's community, and their sizes.
    pub parts: Partition,
    /// Their [`modularity`](crate::modularity()), at the resolution that was asked for.
    pub modularity: f64,
    /// The iterations that were begun.
    pub iterations: u64,
    /// Why it stopped. With any status, these are the best communities so far.
    pub status: IterationStatus,
}

impl Communities {
    /// `least` has the least vertex of each vertex's community.
    fn new(
        graph: &Graph,
        least: &Buffer,
        resolution: f64,
        iterations: u64,
        status: IterationStatus,
    ) -> Result<Self> {
        let parts = Partition::of_least_members(least)?;
        let modularity = modularity::of_numbered(graph, &parts.labels, parts.count(), resolution)?;
        Ok(Self { parts, modularity, iterations, status })
    }
}
