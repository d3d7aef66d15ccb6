//! Single-source shortest paths (SSSP) and breadth-first search (BFS), from the nearest of a set of sources.
//!
//! The usual method is near-far, a form of delta-stepping, which on an unweighted graph is a direction-optimising BFS.
//! The mask method is Bellman-Ford, and needs no atomics. Both find the least fixed point of the same additions, so
//! they agree to the bit with each other and with Dijkstra's algorithm. Predecessors are found afterwards, from the
//! distances alone, so they too are the same on every device.

mod check;
mod keys;
mod mask;
mod near_far;
mod options;
mod predecessors;
mod problem;
mod tuning;

use tutte_kernels::algorithms::distances::edges::EdgeLayout;

pub(crate) use self::check::HostRows;
pub use self::check::{DistanceFlaw, check_distances};
pub use self::keys::Distance;
pub(crate) use self::keys::{Metric, limit_key};
pub(crate) use self::near_far::bytes;
pub use self::options::{DistanceMethod, DistanceOptions};
pub(crate) use self::problem::{Heuristic, SearchGraph};
use crate::call::Call;
use crate::device::Buffer;
use crate::ops::read_indices;
use crate::{Error, Graph, Index, Result, SearchStatus, Tensor};

/// The predecessor of a source, and of a vertex that was not reached.
pub const NO_VERTEX: u32 = u32::MAX;

/// Each vertex's distance, and the tree of shortest paths.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Distances<D: Distance> {
    /// [`Distance::UNREACHED`] where there is no path within the limit.
    pub distances: Tensor<D>,
    /// Each vertex's neighbour toward its nearest source, or [`NO_VERTEX`]. Present if predecessors were asked for and
    /// the search is complete. They form a forest even with zero weights. Among several nearer neighbours on shortest
    /// paths, the lowest-numbered wins.
    pub predecessors: Option<Tensor<u32>>,
    /// Whether the search ran to its end. If not, each distance is that of some path, but there may be
    /// shorter ones, and paths to vertices that were not reached.
    pub status: SearchStatus,
    /// The method that was used.
    pub method: DistanceMethod,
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
#[doc(alias = "sssp", alias = "bfs", alias = "dijkstra", alias = "delta_stepping", alias = "bellman_ford")]
pub fn distances<D: Distance, I: Index>(
    graph: &Graph,
    sources: &Tensor<I>,
    options: &DistanceOptions<D>,
) -> Result<Distances<D>> {
    let (device, call) = (graph.device(), &Call::new(&options.control));
    device.require(D::TYPE)?;
    let limit = limit_key(options.limit)?;
    let view = sources.view();
    view.require_list("the source tensor", device)?;
    let (sources, _) = device.exclusive(|| read_indices("source", &view, graph.vertex_count()))?;

    let oriented = |reversed: bool| match reversed {
        true => SearchGraph::of_graph::<D>(&graph.transpose()?, limit),
        false => SearchGraph::of_graph::<D>(graph, limit),
    };
    let problem = oriented(options.reversed)?;
    let Searched { keys, status, method } =
        search(&problem, &|| oriented(!options.reversed), options.method, &sources, None, call)?;

    let complete = status == SearchStatus::Complete;
    if complete && let Some(vertex) = problem.first_too_far(&keys)? {
        return Err(Error::TooFar { vertex, element: D::TYPE });
    }
    let (predecessors, status) = match options.predecessors && complete {
        true => predecessors::find(&problem, &keys, &sources, call)?,
        false => (None, status),
    };
    let distances = Tensor::vector(problem.metric.distances::<D>(keys, complete)?);
    Ok(Distances { distances, predecessors: predecessors.map(Tensor::vector), status, method })
}

/// The vertex that a search may stop at, and its pair's row in the heuristic's table.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub vertex: u32,
    pub pair: usize,
}

pub(crate) struct Searched {
    pub keys: Buffer,
    pub status: SearchStatus,
    method: DistanceMethod,
}

/// Runs one search on the whole device. `reversed_graph` builds the reversed graph.
pub(crate) fn search(
    problem: &SearchGraph,
    reversed_graph: &dyn Fn() -> Result<SearchGraph>,
    method: Option<DistanceMethod>,
    sources: &Buffer,
    goal: Option<Goal>,
    call: &Call,
) -> Result<Searched> {
    let needs_mask = !problem.has_atomics() && problem.layout == EdgeLayout::Rows;
    let method = method.unwrap_or(if needs_mask { DistanceMethod::Mask } else { DistanceMethod::NearFar });
    let (keys, status) = match method {
        DistanceMethod::NearFar => {
            if problem.metric.is_wide() {
                problem.device().require_wide_atomics("near-far search with 64-bit distances")?;
            }
            let incoming = near_far::worth_pulling(problem).then(reversed_graph).transpose()?;
            near_far::search(problem, incoming.as_ref(), sources, goal, call)?
        }
        DistanceMethod::Mask => mask::search(&reversed_graph()?, sources, call)?,
    };
    Ok(Searched { keys, status, method })
}
