//! Shortest distances from the nearest of a set of sources.
//!
//! The usual method is near-far search, which for an unweighted graph is a direction-optimising
//! breadth-first search; the mask method needs no atomics. Both find the least fixed point of the same
//! additions, so they agree to the bit with each other and with Dijkstra's algorithm. Predecessors
//! are found afterwards, from the distances alone, so they too are the same on every device.

mod check;
mod keys;
mod mask;
mod near_far;
mod options;
mod predecessors;

use std::time::Instant;

pub use self::check::{DistanceFlaw, check_distances};
pub use self::keys::Distance;
use self::keys::{Metric, Problem};
pub use self::options::{DistanceMethod, DistanceOptions};
use crate::control::Interruption;
use crate::primitives::read_indices;
use crate::{Backend, Control, Error, Graph, Index, Result, Tensor};

/// The predecessor of a source, and of a vertex that was not reached.
pub const NO_VERTEX: u32 = u32::MAX;

/// Each vertex's distance, and the tree of shortest paths.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Distances<D: Distance> {
    /// [`Distance::UNREACHED`] where there is no path within the limit.
    pub distances: Tensor<D>,
    /// Each vertex's neighbour toward its nearest source, or [`NO_VERTEX`], if they were asked for and
    /// the search is complete. They form a forest even with zero weights. Of several nearer
    /// neighbours on shortest paths, a vertex has the least.
    pub predecessors: Option<Tensor<u32>>,
    /// Whether the search ran to its end.
    pub status: SearchStatus,
    /// The method that was used.
    pub method: DistanceMethod,
}

/// Why a search stopped. After an early stop, each distance is that of some path, but there may be
/// shorter ones, and paths to vertices that were not reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchStatus {
    /// Every distance is the shortest.
    Complete,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

/// The distance of each vertex from the nearest of `sources`, in the type `D`.
///
/// Without weights each edge counts 1. Whole distances need whole weights and are exact. A distance
/// that `D` cannot hold is [`Error::TooFar`]; it never wraps.
///
/// ```
/// use tutte::{Device, Distance, DistanceOptions, Graph, NO_VERTEX, Tensor, distances};
///
/// let device = Device::auto()?;
/// let edges = Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 0, /* to */ 1, 2, 2])?;
/// let graph = Graph::from_weighted_edges(&edges, &Tensor::from_slice(&device, &[1u32, 2, 5])?, Some(4))?;
/// let source = Tensor::from_slice(&device, &[0u32])?;
/// let found = distances(&graph, &source, &DistanceOptions::<u32>::default().predecessors(true))?;
/// assert_eq!(found.distances.to_vec()?, [0, 1, 3, u32::UNREACHED]);
/// assert_eq!(found.predecessors.unwrap().to_vec()?, [NO_VERTEX, 0, 1, NO_VERTEX]);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn distances<D: Distance, I: Index>(
    graph: &Graph,
    sources: &Tensor<I>,
    options: &DistanceOptions<D>,
) -> Result<Distances<D>> {
    let watch = Watch { control: &options.control, started: Instant::now() };
    let device = graph.device();
    device.require(D::TYPE)?;
    let limit = options.limit_key()?;
    let view = sources.view();
    view.require_vector("the source tensor", device, sources.len())?;
    let (sources, _) = device.exclusive(|| read_indices("source", &view, graph.vertex_count()))?;

    let along = if options.reversed { graph.transpose()? } else { graph.clone() };
    let metric = Metric::of::<D>(&along)?;
    // WGSL has no 64-bit atomics.
    let has_atomics = metric.key.size() == 4 || device.info().backend != Backend::Wgpu;
    let method = match options.method {
        Some(DistanceMethod::NearFar) if !has_atomics => {
            let (method, lacks) = (
                "near-far search with 64-bit distances",
                "64-bit atomics, which the mask method does not need",
            );
            return Err(Error::UnsupportedMethod { device: device.id().to_owned(), method, lacks });
        }
        Some(method) => method,
        None if has_atomics => DistanceMethod::NearFar,
        None => DistanceMethod::Mask,
    };
    let limit = metric.limit::<D>(limit);
    let problem = Problem::new::<D>(&along, limit)?;
    let against = || if options.reversed { Ok(graph.clone()) } else { graph.transpose() };
    let (keys, status) = match method {
        DistanceMethod::NearFar => {
            let incoming = near_far::worth_pulling(&problem).then(against).transpose()?;
            near_far::search(&problem, incoming.as_ref().map(Graph::csr), &sources, &watch)?
        }
        DistanceMethod::Mask => mask::search(&Problem::new::<D>(&against()?, limit)?, &sources, &watch)?,
    };

    let complete = status == SearchStatus::Complete;
    if complete && let Some(vertex) = device.exclusive(|| problem.first_too_far(&keys))? {
        return Err(Error::TooFar { vertex, element: D::TYPE });
    }
    let (predecessors, status) = match options.predecessors && complete {
        true => predecessors::find(&problem, &keys, &sources, &watch)?,
        false => (None, status),
    };
    let distances = Tensor::vector(metric.distances::<D>(keys, complete)?);
    Ok(Distances { distances, predecessors: predecessors.map(Tensor::vector), status, method })
}

/// What may end a search early.
struct Watch<'a> {
    control: &'a Control,
    started: Instant,
}

impl Watch<'_> {
    /// Calls `batch` with ever longer ranges of rounds, from 1, until it says that the search is over.
    fn run(
        &self,
        first: u32,
        most: u32,
        mut batch: impl FnMut(std::ops::Range<u32>) -> Result<bool>,
    ) -> Result<SearchStatus> {
        let (mut round, mut length) = (1u32, first.min(most));
        loop {
            match self.control.interruption(self.started) {
                Some(Interruption::Cancelled) => return Ok(SearchStatus::Cancelled),
                Some(Interruption::TimeLimit) => return Ok(SearchStatus::TimeLimit),
                None => {}
            }
            Error::at_most("rounds", round as usize + length as usize, u32::MAX as usize - 1)?;
            let over = batch(round..round + length)?;
            round += length;
            // How much is left cannot be known until it is done.
            self.control.report(if over { 1.0 } else { 0.0 }, (round - 1).into());
            if over {
                return Ok(SearchStatus::Complete);
            }
            length = length.max(round / 4).min(most);
        }
    }
}
