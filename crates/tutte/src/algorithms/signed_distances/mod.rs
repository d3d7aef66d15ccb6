//! Shortest paths with weights that may be negative, by Bellman-Ford from a frontier.
//!
//! Vertices that no cycle leads to are taken in topological order first, so a graph without cycles costs one pass.
//!
//! An edge is *admissible* if it offers its target no more than that has. A cycle of such edges on which one offers less is
//! negative, and while distances fall for ever there is one (Goldberg and Radzik, 1993). So strong components look for it, at
//! ever longer intervals, which mostly ends a hopeless search long before round n.
//!
//! Rounding could make a cycle of floats such as 0.3, −0.1, −0.2 fall for ever. So the search rounds every weight and sum up.
//! The distances are then added once more along the paths that it found, in the usual way.

mod check;
mod search;

pub use self::check::check_signed_distances;
use self::search::Search;
use crate::call::{Call, Outcome, Stop};
use crate::device::Buffer;
use crate::ops::{Csr, cast_exactly, cast_rounded, find, gather, read_indices, read_one};
use crate::tensor::View;
use crate::{
    AnalysisOptions, AnyWeights, DistanceOptions, Element, Error, Graph, Index, NO_VERTEX, Result,
    SearchStatus, Tensor, distances, strong_components,
};

/// The polls before the first look for a negative cycle.
const FIRST_POLLS: u64 = 4;

pub(crate) trait Signed: Sized {
    /// For a float: its relative rounding error, and its least normal value.
    const ROUNDING: Option<[Self; 2]>;

    /// The value, as a whole number or else as a float.
    fn exact(self) -> (i128, f64);
}

/// A type that distances with negative weights can have: `i32`, `i64`, `f32` or `f64`.
#[allow(private_bounds, reason = "it is sealed")]
pub trait SignedDistance: Element + PartialOrd + Signed {
    /// The distance of a vertex that was not reached: the greatest whole number, or infinity. The value below it is reserved
    /// too, and so are the two least.
    const UNREACHED: Self;
}

macro_rules! signed_distance {
    ($($type:ty: $unreached:expr, $rounding:expr, $exact:expr;)*) => {$(
        impl SignedDistance for $type {
            const UNREACHED: Self = $unreached;
        }

        impl Signed for $type {
            const ROUNDING: Option<[Self; 2]> = $rounding;

            fn exact(self) -> (i128, f64) {
                $exact(self)
            }
        }
    )*};
}

signed_distance! {
    i32: i32::MAX, None, |value: i32| (value.into(), 0.0);
    i64: i64::MAX, None, |value: i64| (value.into(), 0.0);
    f32: f32::INFINITY, Some([f32::EPSILON, f32::MIN_POSITIVE]), |value: f32| (0, value.into());
    f64: f64::INFINITY, Some([f64::EPSILON, f64::MIN_POSITIVE]), |value: f64| (0, value);
}

/// Each vertex's distance, or a cycle that shows that there is none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SignedDistances<D: SignedDistance> {
    /// [`SignedDistance::UNREACHED`] where there is no path. There are none if there is a negative cycle, or the call was
    /// stopped.
    pub distances: Option<Tensor<D>>,
    /// With the distances: each vertex's neighbour toward its source, or [`NO_VERTEX`]. They form a forest.
    pub predecessors: Option<Tensor<u32>>,
    /// The vertices of a cycle of negative weight that the sources reach, in order. An edge leads from the last to the first.
    pub negative_cycle: Option<Tensor<u32>>,
    /// Whether the call ran to its end, and so has either distances or a cycle.
    pub status: SearchStatus,
}

/// The distance of each vertex from the nearest of `sources`, where weights may be negative; or else a negative cycle.
///
/// Whole distances need whole weights and are exact. One that `D` cannot hold is [`Error::TooFar`]. With floats, a cycle counts
/// as negative only if it is so by more than rounding. Without negative weights, [`distances`] is faster.
///
/// ```
/// use tutte::{AnalysisOptions, Device, SignedGraph, Tensor, signed_distances};
///
/// let device = Device::auto()?;
/// let edges = Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 2, /* to */ 1, 2, 1])?;
/// let from_0 = |weights: [i32; 3]| {
///     let graph = SignedGraph::from_weighted_edges(&edges, &Tensor::from_slice(&device, &weights)?, None)?;
///     signed_distances::<i32, _>(&graph, &Tensor::from_slice(&device, &[0u32])?, &AnalysisOptions::default())
/// };
/// assert_eq!(from_0([4, -3, 3])?.distances.unwrap().to_vec()?, [0, 4, 1]);
/// assert_eq!(from_0([4, -3, 2])?.negative_cycle.unwrap().to_vec()?, [1, 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "bellman_ford", alias = "negative_cycle", alias = "negative_weights")]
pub fn signed_distances<D: SignedDistance, I: Index>(
    graph: &impl AnyWeights,
    sources: &Tensor<I>,
    options: &AnalysisOptions,
) -> Result<SignedDistances<D>> {
    let (call, graph) = (options.call(), graph.rows());
    let (device, vertices) = (graph.device(), graph.vertex_count());
    sources.view().require_list("the source tensor", device)?;
    let sources =
        Tensor::<u32>::vector(read_indices("source", &sources.view(), vertices)?.0).unique()?.values;
    let _budget = call.reserve(device, (40 + 3 * size_of::<D>()) * graph.edge_count() + 144 * vertices)?;

    let weights = weights_as::<D>(graph)?;
    let padded = match D::ROUNDING {
        Some([relative, least]) => {
            Some(weights.abs()?.mul(relative)?.maximum(least)?.add(&weights)?.buffer().clone())
        }
        None => None,
    };
    let graph = Csr { weights: Some(weights.buffer().clone()), ..graph.csr().clone() };
    let mut answer = SignedDistances {
        distances: None,
        predecessors: None,
        negative_cycle: None,
        status: SearchStatus::Complete,
    };
    match solve(&graph, padded, &sources, &call) {
        Ok(Found::Paths(found, links)) => {
            (answer.distances, answer.predecessors) = (Some(Tensor::vector(found)), Some(links))
        }
        Ok(Found::Cycle(cycle)) => answer.negative_cycle = Some(Tensor::from_slice(device, &cycle)?),
        Err(stop) => answer.status = Stop::into_interruption(stop)?.into(),
    }
    Ok(answer)
}

fn weights_as<D: SignedDistance>(graph: &Graph) -> Result<Tensor<D>> {
    let Some(weights) = &graph.csr().weights else {
        return Tensor::full(graph.device(), &[graph.edge_count()], 1u32)?.cast();
    };
    let cast = if D::ROUNDING.is_some() { cast_rounded } else { cast_exactly };
    match cast(&View::vector(weights), D::TYPE) {
        Err(Error::Cast { position, value, to, .. }) => {
            Err(Error::Cast { what: "the graph's weight", position, value, to, is_in_range: false })
        }
        cast => cast.map(Tensor::of),
    }
}

enum Found {
    /// The distances and the predecessors.
    Paths(Buffer, Tensor<u32>),
    Cycle(Vec<u32>),
}

/// The graph's weights have the distances' type. Floats are also given `padded`: rounded up.
fn solve(graph: &Csr, padded: Option<Buffer>, sources: &Tensor<u32>, call: &Call) -> Outcome<Found> {
    let rounds_up = padded.is_some();
    let searched = Csr { weights: padded.or(graph.weights.clone()), ..graph.clone() };
    let mut search = Search::new(searched.clone(), rounds_up, sources.buffer(), call)?;
    let tight = match settle(&mut search, call)? {
        Ok(tight) => tight,
        Err(cycle) => return Ok(Found::Cycle(cycle)),
    };
    search.require_in_range()?;
    let sources = &search.still_zero(sources)?;
    let links = predecessors(&tight, sources, call)?;
    if rounds_up {
        let reached = search.reached()?;
        drop((search, tight));
        // Beside a long distance, a light cycle is lost in the rounding. So its own component is searched from zero.
        let cyclic =
            searched.filtered(within_components(&Graph::new(searched.unweighted()), call)?.buffer())?;
        if let Err(cycle) = settle(&mut Search::new(cyclic, true, reached.buffer(), call)?, call)? {
            return Ok(Found::Cycle(cycle));
        }
        let is_in_tree = Tensor::<u32>::vector(gather(links.buffer(), &graph.targets)?)
            .equal(&Tensor::vector(graph.sources()?))?;
        search = Search::new(graph.filtered(is_in_tree.buffer())?, false, sources.buffer(), call)?;
    }
    call.report(1.0, 0);
    Ok(Found::Paths(search.into_distances()?, links))
}

/// Searches until no distance falls, and gives the tight edges; or else a negative cycle.
fn settle(search: &mut Search, call: &Call) -> Outcome<Result<Graph, Vec<u32>>> {
    let mut polls = FIRST_POLLS;
    loop {
        let has_ended = search.run(polls, call)?;
        let admissible = Graph::new(search.admissible()?);
        if let Some(cycle) = negative_cycle(&admissible, call)? {
            return Ok(Err(cycle));
        } else if has_ended {
            return Ok(Ok(admissible.unweighted()));
        }
        call.report(0.0, polls);
        polls *= 2;
    }
}

/// For each edge, whether its ends are in one strong component.
fn within_components(graph: &Graph, call: &Call) -> Outcome<Tensor<u32>> {
    let found = strong_components(graph, &AnalysisOptions::default().control(call.silent().remaining()))?;
    found.status.into_outcome()?;
    let part_at = |ends: &Buffer| gather(found.parts.labels.buffer(), ends).map(Tensor::<u32>::vector);
    Ok(part_at(&graph.csr().sources()?)?.equal(&part_at(&graph.csr().targets)?)?)
}

/// The breadth-first forest from the sources.
fn predecessors(graph: &Graph, sources: &Tensor<u32>, call: &Call) -> Outcome<Tensor<u32>> {
    let options = DistanceOptions::<u32>::default().predecessors(true).control(call.silent().remaining());
    let found = distances(graph, sources, &options)?;
    found.status.into_outcome().map(|()| found.predecessors.expect("a complete search has them"))
}

/// A cycle through an edge whose weight is 2, from its least vertex.
fn negative_cycle(admissible: &Graph, call: &Call) -> Outcome<Option<Vec<u32>>> {
    let (Some(flags), edges) = (admissible.weights::<u32>()?, admissible.unweighted()) else {
        return Ok(None);
    };
    let (within, sources) = (within_components(&edges, call)?.mul(&flags)?, edges.csr().sources()?);
    let Some(edge) = find(within.buffer(), 2)? else { return Ok(None) };

    let [last, first] =
        [&sources, &edges.csr().targets].map(|ends| read_one(ends, edge).map(Tensor::<u32>::vector));
    let links = predecessors(&edges, &first?, call)?.to_vec()?;
    let before = |&vertex: &u32| Some(links[vertex as usize]).filter(|&before| before != NO_VERTEX);
    let mut cycle: Vec<u32> = std::iter::successors(Some(last?.to_scalar()?), before).collect();
    cycle.reverse();
    let least = (0..cycle.len()).min_by_key(|&place| cycle[place]).unwrap_or(0);
    cycle.rotate_left(least);
    Ok(Some(cycle))
}
