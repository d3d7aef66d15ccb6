//! Subgraph isomorphism (subgraph matching), in the two phases of GPUSI (Yang and others, 2015).
//!
//! A *mapping* gives each vertex of the pattern its own vertex of the graph, so that every edge and label
//! of the pattern is in the graph. The first phase explores the [region] of candidates. The second
//! backtracks through it, each cube on its own stack, so memory does not grow with the partial matches.
//! The [plan] is data, so a new pattern compiles nothing. The pattern's [symmetry] is broken by order
//! constraints, which on vertices sorted by degree also orient a clique's edges. The last level is only
//! counted, 32 candidates to a word, and free [leaves] are counted in closed form.

mod check;
mod graph;
mod leaves;
mod memory;
mod options;
mod orders;
mod pattern;
mod plan;
mod query;
mod region;
mod run;
mod search;
mod stream;
mod symmetry;
mod tuning;

use tutte_kernels::algorithms::matching::sink::Purpose;

pub use self::check::{MatchFlaw, check_matches};
pub use self::graph::{MatchGraph, MatchLabels};
pub use self::options::MatchOptions;
pub use self::pattern::Pattern;
use self::run::{MatchRun, Start};
pub use self::stream::{MatchStream, stream_matches};
use crate::device::MAX_ELEMENTS;
use crate::ops::concat;
use crate::{ElementType, Error, Result, Tensor};

/// Why a search for a pattern stopped. Only [`Complete`](Self::Complete) says that there are no more matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchStatus {
    /// Every match was found.
    Complete,
    /// As many were found as the limit asks for. There may be more.
    Limit,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

crate::call::status!(MatchStatus { Complete => "complete", Limit => "limit" });

/// How many matches there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchCount {
    /// The matches found: a lower bound, unless the search was complete.
    pub count: u64,
    /// Why the search stopped.
    pub status: MatchStatus,
}

/// How many matches each vertex is in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VertexMatches {
    /// For each vertex of the graph, the matches found that use it.
    pub counts: Tensor<u64>,
    /// The matches found.
    pub count: u64,
    /// Why the search stopped.
    pub status: MatchStatus,
}

/// A list of matches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matches {
    /// `[matches, pattern's vertices]`: the graph's vertex for each vertex of the pattern. The order of the
    /// rows may differ from run to run.
    pub vertices: Tensor<u32>,
    /// Why the search stopped.
    pub status: MatchStatus,
}

/// Counts the matches of a pattern exactly, without storing them. An empty pattern has one.
///
/// ```
/// use ndarray::array;
/// use tutte::{Device, Graph, MatchLabels, MatchGraph, MatchOptions, Pattern, Tensor, count_matches};
///
/// // A square with one diagonal.
/// let edges = Tensor::from_ndarray(&Device::auto()?, &array![[0u32, 1, 2, 3, 0], [1, 2, 3, 0, 2]])?;
/// let graph = MatchGraph::undirected(&Graph::from_edges(&edges, None)?, &MatchLabels::default())?;
/// let options = MatchOptions::default();
/// assert_eq!(count_matches(&graph, &Pattern::triangle(), &options)?.count, 12);
/// assert_eq!(count_matches(&graph, &Pattern::triangle(), &options.distinct(true))?.count, 2);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "subgraph isomorphism", alias = "motif counting", alias = "triangle counting")]
pub fn count_matches(graph: &MatchGraph, pattern: &Pattern, options: &MatchOptions) -> Result<MatchCount> {
    match Start::new(graph, pattern, options, Purpose::Count)? {
        Start::Settled(count) => Ok(count),
        Start::Search(mut running) => running.count(),
    }
}

/// Counts the matches that each vertex is in, such as its triangles. The options must set no limit on the
/// matches, and the device must have u64.
pub fn count_matches_per_vertex(
    graph: &MatchGraph,
    pattern: &Pattern,
    options: &MatchOptions,
) -> Result<VertexMatches> {
    graph.device().require(ElementType::U64)?;
    if let Some(limit) = options.limit {
        let expected = "unset when counting for each vertex";
        return Err(Error::BadArgument { name: "the limit on matches", value: limit as f64, expected });
    }
    let (MatchCount { count, status }, counts) = match Start::new(graph, pattern, options, Purpose::Tally)? {
        Start::Settled(count) => (count, Tensor::zeros(graph.device(), &[graph.vertex_count()])?),
        // Without a factor, the count was zero or an error.
        Start::Search(mut running) => {
            (running.count()?, Tensor::vector(running.search.tallies(running.factor.unwrap_or(0))?))
        }
    };
    Ok(VertexMatches { counts, count, status })
}

/// Lists the matches in one tensor: all, or as many as the limit says. Gathering them takes twice their
/// memory; for more than fit, use [`stream_matches`].
#[doc(alias = "subgraph isomorphism", alias = "subgraph enumeration")]
pub fn find_matches(graph: &MatchGraph, pattern: &Pattern, options: &MatchOptions) -> Result<Matches> {
    let (device, mut stream) = (graph.device(), stream_matches(graph, pattern, options)?);
    let (mut pieces, mut len) = (Vec::new(), 0);
    let status = loop {
        if let Some(piece) = stream.next().transpose()? {
            len += piece.len();
            Error::at_most("listed vertices", len, MAX_ELEMENTS)?;
            pieces.push(piece);
        } else if let Some(status) = stream.status() {
            break status;
        }
    };
    let all = concat(device, pieces.iter().map(Tensor::buffer))?;
    Ok(Matches { vertices: Tensor::new(all, &[stream.listed() as usize, pattern.vertex_count()]), status })
}
