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
use crate::call::{Call, Outcome};
use crate::device::Buffer;
use crate::ops::{Sharding, read_indices};
use crate::{Alone, Error, Graph, Index, Result, SearchStatus, ShardedGraph, Team, Tensor};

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
    distances_in(&mut Alone, &graph.clone().into(), sources, options)
}

/// As [`distances`], for a graph in shards. Every member gives the same sources and options, and gets the answer that one device would.
pub fn distances_in<D: Distance, I: Index>(
    team: &mut dyn Team,
    graph: &ShardedGraph,
    sources: &Tensor<I>,
    options: &DistanceOptions<D>,
) -> Result<Distances<D>> {
    let (device, call) = (graph.device(), &Call::new(&options.control));
    graph.run(team, |sharding| {
        graph.shards().iter().try_for_each(|shard| shard.device().require(D::TYPE))?;
        let limit = limit_key(options.limit)?;
        let view = sources.view();
        view.require_list("the source tensor", device)?;
        let (sources, _) = device.exclusive(|| read_indices("source", &view, graph.vertex_count()))?;
        if !sharding.is_whole() {
            let DistanceOptions { reversed, predecessors, method, .. } = *options;
            let asked = (D::TYPE, limit, reversed, predecessors, method.map(|method| method as u32));
            sharding.link.require_agreement("sources or options", (sources.to_vec::<u32>()?, asked))?;
        }

        graph.oriented(sharding, options.reversed, |sharding, oriented| {
            let shards = oriented.shards();
            let problems = shards.iter().map(|shard| SearchGraph::of_graph::<D>(shard, limit));
            let problems = problems.collect::<Result<Vec<_>>>()?;
            let is_given_whole = options.reversed && sharding.is_whole();
            let reversed = |own: usize| match is_given_whole {
                true => SearchGraph::of_graph::<D>(&graph.shards()[0], limit),
                false => SearchGraph::of_graph::<D>(&shards[own].transpose()?, limit),
            };
            let Searched { keys, status, method } =
                search_shards(sharding, &problems, &reversed, options.method, &sources, None, call)?;

            let complete = status == SearchStatus::Complete;
            if complete && let Some(vertex) = problems[0].first_too_far(&keys)? {
                return Err(Error::TooFar { vertex, element: D::TYPE }.into());
            }
            let (predecessors, status) = match options.predecessors && complete {
                true => predecessors::find(sharding, &problems, &keys, &sources, call)?,
                false => (None, status),
            };
            let distances = Tensor::vector(problems[0].metric.distances::<D>(keys, complete)?);
            Ok(Distances { distances, predecessors: predecessors.map(Tensor::vector), status, method })
        })
    })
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
    Sharding::run_whole(problem.device(), problem.vertices, |sharding| {
        let problems = std::slice::from_ref(problem);
        search_shards(sharding, problems, &|_| reversed_graph(), method, sources, goal, call)
    })
}

/// The same for each of this member's shards.
fn search_shards(
    sharding: &mut Sharding<'_>,
    problems: &[SearchGraph],
    reversed_graph: &dyn Fn(usize) -> Result<SearchGraph>,
    method: Option<DistanceMethod>,
    sources: &Buffer,
    goal: Option<Goal>,
    call: &Call,
) -> Outcome<Searched> {
    let suits_near_far = |problem: &SearchGraph| problem.has_atomics() || problem.layout != EdgeLayout::Rows;
    let needs_mask = sharding.link.all_reduce_min(problems.iter().all(suits_near_far).into())? == 0;
    let method = method.unwrap_or(if needs_mask { DistanceMethod::Mask } else { DistanceMethod::NearFar });
    let (keys, status) = match method {
        DistanceMethod::NearFar => {
            for problem in problems.iter().filter(|problem| problem.metric.is_wide()) {
                problem.device().require_wide_atomics("near-far search with 64-bit distances")?;
            }
            let pulls = sharding.is_whole() && near_far::worth_pulling(&problems[0]);
            let incoming = pulls.then(|| reversed_graph(0)).transpose()?;
            near_far::search(sharding, problems, incoming.as_ref(), sources, goal, call)?
        }
        DistanceMethod::Mask => {
            let incoming = (0..problems.len()).map(reversed_graph).collect::<Result<Vec<_>>>()?;
            mask::search(sharding, &incoming, sources, call)?
        }
    };
    Ok(Searched { keys, status, method })
}
