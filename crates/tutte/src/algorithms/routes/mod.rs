//! A* search: point-to-point shortest paths in batches, and many-to-many distance matrices.
//!
//! A batch gives each search a cube, with its own priority queue; a few searches on a large graph take
//! the whole device in turn. Either way a search goes on until it has expanded every vertex that could lie on a
//! shortest path. So costs equal Dijkstra's to the bit, and the path, which is read back from the distances, is the
//! same for every heuristic, method and device.

mod batch;
mod check;
mod coordinates;
mod heuristic;
mod matrix;
mod network;
mod options;
mod paths;
mod slots;
mod trees;
mod tuning;

use self::batch::{Batch, Goals, Prepared};
pub use self::check::{RouteFlaw, check_distance_matrix, check_routes};
pub use self::coordinates::Coordinates;
pub use self::matrix::{DistanceMatrix, distance_matrix};
pub use self::network::Network;
use self::network::NetworkKind;
pub use self::options::{DistanceMatrixOptions, RouteMethod, RouteOptions};
pub use self::paths::Paths;
use self::trees::{PAIRS_A_ROOT, PathTrees};
use crate::algorithms::distances::limit_key;
use crate::device::Buffer;
use crate::ops::read_at;
use crate::{Distance, Error, Index, Result, SearchStatus, Tensor};

/// The shortest route for each pair.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Routes<D: Distance> {
    /// Each pair's cost, or [`Distance::UNREACHED`] if there is no route within the limit.
    pub costs: Tensor<D>,
    /// The paths, if they were asked for.
    pub paths: Option<Paths>,
    /// How many pairs, from the first, were answered: all, unless the call was stopped. The others look
    /// as if they had no route.
    pub finished: usize,
    /// Whether the call ran to its end.
    pub status: SearchStatus,
    /// The method of the last search.
    pub method: RouteMethod,
}

/// The shortest route for each of `pairs`, a `[2, pairs]` tensor of starts and goals, on a
/// [`Graph`](crate::Graph) or a [`Grid`](crate::Grid).
///
/// The types are as for [`distances`](crate::distances()). A grid with diagonals needs a float type.
///
/// ```
/// use tutte::{Device, Distance, Graph, RouteOptions, Tensor, routes};
///
/// let device = Device::auto()?;
/// let edges = Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 0, /* to */ 1, 2, 2])?;
/// let graph = Graph::from_weighted_edges(&edges, &Tensor::from_slice(&device, &[1u32, 2, 5])?, None)?;
/// let pairs = Tensor::from_shape(&device, &[2, 2], &[0u32, 2, /* to */ 2, 0])?;
/// let found = routes(&graph, &pairs, &RouteOptions::<u32>::default())?;
/// assert_eq!(found.costs.to_vec()?, [3, u32::UNREACHED]);
/// assert_eq!(found.paths.unwrap().to_vecs()?, [vec![0, 1, 2], vec![]]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "astar", alias = "a_star", alias = "shortest_paths")]
pub fn routes<D: Distance, I: Index>(
    network: &dyn Network,
    pairs: &Tensor<I>,
    options: &RouteOptions<D>,
) -> Result<Routes<D>> {
    let (network, call) = (network.kind(), &options.plan.call());
    let limit = limit_key(options.limit)?;
    let [starts, goals] = read_pairs(network, pairs)?;
    let mut problem = network.problem::<D>(limit, false)?;
    problem.heuristic = options.heuristic.heuristic(network, &problem, &goals)?;
    let reversed_graph = &|| network.problem::<D>(limit, true);
    let (mut of_starts, mut of_goals) = (None, None);
    let few = tuning::few_searches(&problem).max(PAIRS_A_ROOT - 1);
    if options.plan.method.is_none() && starts.len() > few {
        let (from, to) = (starts.to_vec()?, goals.to_vec()?);
        let budget = call.budget(problem.device())?.bytes() / 2;
        of_starts = PathTrees::of(&|| network.problem::<D>(limit, false), [&from, &to], budget, call)?;
        if of_starts.is_none()
            && let Some(trees) = PathTrees::of(reversed_graph, [&to, &from], budget, call)?
            && let Some(heuristic) = trees.heuristic(network, &problem)?
        {
            (problem.heuristic, problem.first_delta, of_goals) =
                (heuristic, trees::narrow_delta(&problem), Some(trees));
        }
    }
    let prepared = of_starts.as_ref().map(Prepared::Starts).or(of_goals.as_ref().map(Prepared::Goals));
    let batch =
        Batch { paths: options.paths, prepared, ..Batch::of_costs(&problem, &starts, &goals, Goals::Own(1)) };
    let solved = batch.solve(reversed_graph, &options.plan, call)?;
    if let Some(pair) = problem.first_too_far(&solved.costs)? {
        return Err(too_far::<D>(&goals, pair));
    }
    Ok(Routes {
        costs: Tensor::vector(problem.metric.distances::<D>(solved.costs, true)?),
        paths: solved.paths,
        finished: solved.finished,
        status: solved.status,
        method: solved.method,
    })
}

/// The shortest route between two vertices, on the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route<D> {
    /// The cost, unless there is no route within the limit or the search was stopped.
    pub cost: Option<D>,
    /// The vertices from the start to the goal, if there is a cost and paths were asked for.
    pub path: Option<Vec<u32>>,
    /// Whether the search ran to its end.
    pub status: SearchStatus,
}

/// Finds the shortest route for one pair, as [`routes`] does, and downloads it.
#[doc(alias = "astar", alias = "shortest_path")]
pub fn route<D: Distance>(
    network: &dyn Network,
    start: u32,
    goal: u32,
    options: &RouteOptions<D>,
) -> Result<Route<D>> {
    let found =
        routes(network, &Tensor::from_shape(network.kind().device(), &[2, 1], &[start, goal])?, options)?;
    let cost = found.costs.to_vec()?.pop().filter(|&cost| cost != D::UNREACHED);
    let path = found.paths.filter(|_| cost.is_some()).map(|paths| paths.vertices.to_vec()).transpose()?;
    Ok(Route { cost, path, status: found.status })
}

fn read_pairs<I: Index>(network: NetworkKind<'_>, pairs: &Tensor<I>) -> Result<[Buffer; 2]> {
    let &[2, _] = pairs.shape() else {
        return Err(pairs.wrong_shape("the pair tensor", "[2, pairs]".to_owned()));
    };
    let view = pairs.view();
    Ok([network.read_vertices("start", &view.row(0))?, network.read_vertices("goal", &view.row(1))?])
}

/// The error for a distance to `vertices[position]` that `D` cannot hold.
fn too_far<D: Distance>(vertices: &Buffer, position: usize) -> Error {
    match read_at::<u32>(vertices, position) {
        Ok(vertex) => Error::TooFar { vertex: vertex as usize, element: D::TYPE },
        Err(error) => error,
    }
}
