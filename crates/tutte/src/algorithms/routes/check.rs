//! Independent verifiers of routes and distance matrices. They compare with a full SSSP from each start, which is
//! itself proved by tight edges. That costs a search and a pass on the host for each distinct start.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use super::network::NetworkKind;
use super::{DistanceMatrix, DistanceMatrixOptions, Network, Paths, RouteOptions, Routes, read_pairs};
use crate::algorithms::distances::HostRows;
use crate::{
    Distance, DistanceOptions, Error, Graph, Grid, Index, Neighbours, Result, SearchStatus, Tensor,
    check_distances, distances,
};

/// Something that shows an answer to be wrong, and the number of the pair at which it shows. A matrix's
/// pairs are counted row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RouteFlaw {
    /// The pair's cost is not the least.
    Cost(usize),
    /// The pair's path does not lead along edges from the start to the goal at its cost.
    Path(usize),
}

/// Proves the routes that were [`finished`](Routes::finished) right, or returns a flaw.
pub fn check_routes<D: Distance, I: Index>(
    network: &dyn Network,
    pairs: &Tensor<I>,
    options: &RouteOptions<D>,
    answer: &Routes<D>,
) -> Result<Option<RouteFlaw>> {
    let network = network.kind();
    let [starts, goals] = read_pairs(network, pairs)?.map(|ends| ends.to_vec::<u32>());
    let (starts, goals) = (starts?, goals?);
    answer.costs.view().require_vector("the cost tensor", network.device(), starts.len())?;
    let (graph, costs) = (as_graph::<D>(network)?, answer.costs.to_vec()?);

    answer.paths.iter().try_for_each(|paths| paths.require_on(network.device()))?;
    // A call that was stopped answers only for its first pairs.
    let starts = if answer.status == SearchStatus::Complete {
        &starts
    } else {
        &starts[..answer.finished.min(starts.len())]
    };
    if let Some(paths) = answer.paths.as_ref().map(Paths::to_vecs).transpose()? {
        let rows = HostRows::<D>::new(&graph)?;
        let lightest = |cost: D, ends: &[u32]| {
            let is_active =
                rows.edges(ends[0]).filter(|&(to, _)| to == ends[1]).map(|(_, weight)| cost.plus(weight));
            is_active.reduce(|a, b| if b < a { b } else { a })
        };
        let is_right = |pair: usize| match paths.get(pair).map(Vec::as_slice) {
            Some([]) => costs[pair] == D::UNREACHED,
            Some(path) if [path[0], path[path.len() - 1]] == [starts[pair], goals[pair]] => {
                path.windows(2).try_fold(D::saturating_from(0.0), lightest) == Some(costs[pair])
            }
            _ => false,
        };
        if let Some(pair) = (0..starts.len()).find(|&pair| !is_right(pair)) {
            return Ok(Some(RouteFlaw::Path(pair)));
        }
    }
    first_wrong_cost(&graph, starts, false, options.limit, |pair, least| {
        (costs[pair] != least[goals[pair] as usize]).then_some(pair)
    })
}

/// Proves the part of a matrix that was [`searched`](DistanceMatrix::searched) right, or returns a flaw.
pub fn check_distance_matrix<D: Distance, I: Index>(
    network: &dyn Network,
    sources: &Tensor<I>,
    targets: &Tensor<I>,
    options: &DistanceMatrixOptions<D>,
    answer: &DistanceMatrix<D>,
) -> Result<Option<RouteFlaw>> {
    let network = network.kind();
    let sources = network.read_vertices("source", &sources.view())?.to_vec::<u32>()?;
    let targets = network.read_vertices("target", &targets.view())?.to_vec::<u32>()?;
    let shape = [sources.len(), targets.len()];
    if answer.distances.shape() != shape {
        return Err(answer.distances.wrong_shape("the distance tensor", format!("{shape:?}")));
    }
    let costs = answer.distances.read_on(network.device())?;
    let [rows, columns] = if answer.status == SearchStatus::Complete { shape } else { answer.searched };
    // Floats are added from the side that was searched.
    let (backwards, ends) =
        (shape[1] < shape[0], [&sources[..rows.min(shape[0])], &targets[..columns.min(shape[1])]]);
    let [starts, goals] = if backwards { [ends[1], ends[0]] } else { ends };
    first_wrong_cost(&as_graph::<D>(network)?, starts, backwards, options.limit, |start, least| {
        let pair = |goal: usize| if backwards { goal * shape[1] + start } else { start * shape[1] + goal };
        (0..goals.len()).find(|&goal| costs[pair(goal)] != least[goals[goal] as usize]).map(pair)
    })
}

/// Calls `wrong` with each start's index and the distances from that start (to it, if `reversed`). Returns the first
/// pair that `wrong` names.
fn first_wrong_cost<D: Distance>(
    graph: &Graph,
    starts: &[u32],
    reversed: bool,
    limit: D,
    wrong: impl Fn(usize, &[D]) -> Option<usize>,
) -> Result<Option<RouteFlaw>> {
    let mut by_start = BTreeMap::<u32, Vec<usize>>::new();
    starts.iter().enumerate().for_each(|(number, &start)| by_start.entry(start).or_default().push(number));
    let options = DistanceOptions::default().max_distance(limit.below_reserved()).reversed(reversed);
    for (start, numbers) in by_start {
        let source = Tensor::from_slice(graph.device(), &[start])?;
        let found = distances(graph, &source, &options)?;
        if let Some(flaw) = check_distances(graph, &source, &options, &found)? {
            let reason = format!("the distances to check against have a flaw, {flaw:?}");
            return Err(Error::DeviceFailed { device: graph.device().id().to_owned(), reason });
        }
        let least = found.distances.to_vec()?;
        if let Some(pair) = numbers.into_iter().find_map(|number| wrong(number, &least)) {
            return Ok(Some(RouteFlaw::Cost(pair)));
        }
    }
    Ok(None)
}

fn as_graph<D: Distance>(network: NetworkKind<'_>) -> Result<Graph> {
    network.problem::<D>(0, false)?;
    match network {
        NetworkKind::Graph(graph) => Ok(graph.clone()),
        NetworkKind::Grid(grid) => list_edges::<D>(grid),
    }
}

/// A grid's edges, made from its costs and not from the moves that searches use.
fn list_edges<D: Distance>(grid: &Grid) -> Result<Graph> {
    let (given, costs) = (grid.costs.to_f64()?, HostRows::<D>::weights(&grid.costs)?);
    let open = |x: usize, y: usize| {
        grid.cell(x, y).ok().filter(|&cell| given[cell as usize] > 0.0 && given[cell as usize].is_finite())
    };
    let root = D::saturating_from(SQRT_2).real();
    let (mut ends, mut weights) = (Vec::new(), Vec::new());
    for (x, y) in (0..costs.len() as u32).map(|cell| grid.position(cell)) {
        for (to_x, to_y) in (0..9).map(|way| ((x + way % 3).wrapping_sub(1), (y + way / 3).wrapping_sub(1))) {
            let diagonal = to_x != x && to_y != y;
            if let (Some(from), Some(to), Some(_), Some(_)) =
                (open(x, y), open(to_x, to_y), open(to_x, y), open(x, to_y))
                && from != to
                && (!diagonal || grid.neighbours() == Neighbours::Eight)
            {
                let cost = costs[to as usize];
                let weight = if diagonal { D::saturating_from(cost.real() * root) } else { cost };
                if weight != D::UNREACHED {
                    ends.push([from, to]);
                    weights.push(weight);
                }
            }
        }
    }
    let device = grid.device();
    let edges = Tensor::from_shape(device, &[ends.len(), 2], ends.as_flattened())?.transposed();
    Graph::from_weighted_edges(&edges, &Tensor::from_slice(device, &weights)?, Some(costs.len()))
}
