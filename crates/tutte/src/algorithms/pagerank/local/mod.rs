//! The PageRank of a few vertices, each with a confidence interval, by Markov chain Monte Carlo.
//!
//! Where no vertex has more edges in than out, as in an undirected graph, [walks] go backward from each vertex and
//! touch only its surroundings. Elsewhere their weights could grow without bound, so a [push] goes backward and the
//! walks go forward. The [estimator] has the algebra, and [interval] the statistics.

mod context;
mod estimator;
mod full;
mod interval;
mod options;
mod push;
mod sobol;
mod teleport;
mod walk_graph;
mod walks;

use self::context::{WalkContext, WorkDone};
use self::estimator::Estimator;
use self::options::MOST_DAMPING;
pub use self::options::{LocalPageRankMethod, LocalPageRankOptions, WalkStrategy};
use crate::call::{Call, Stop};
use crate::device::Buffer;
use crate::ops::indices_on_host;
use crate::{Error, Graph, Index, PageRankStatus, Result, Tensor};

/// A vertex's estimated score, with an interval at the requested confidence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScoreEstimate {
    /// The point estimate.
    pub score: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// The scores of some vertices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocalPageRank {
    /// One for each vertex, in the order asked. The intervals hold whatever the status.
    pub estimates: Vec<ScoreEstimate>,
    /// `Converged` if each score is within the relative error, or within 10⁻¹², of every value in its interval.
    pub status: PageRankStatus,
    /// The method that gave the estimates.
    pub method: LocalPageRankMethod,
    /// The walks that were taken.
    pub walks: u64,
    /// The edges that were pushed along.
    pub pushes: u64,
}

/// Estimates what [`pagerank`](crate::pagerank()) gives for some vertices, without ranking the rest.
///
/// The first call prepares the graph, which keeps the result: its transpose. Graphs that are
/// [made from it](Graph::with_edges) inherit that.
///
/// ```
/// use tutte::{Device, Graph, LocalPageRankMethod, LocalPageRankOptions, Tensor, local_pagerank};
///
/// // 0 → 1, whose score is 0.6 at this damping.
/// let device = Device::auto()?;
/// let graph = Graph::from_edges(&Tensor::from_shape(&device, &[2, 1], &[0u32, 1])?, None)?;
/// let options = LocalPageRankOptions::default().damping(0.5).relative_error(0.01).method(LocalPageRankMethod::Walks);
/// let found = local_pagerank(&graph, &Tensor::from_slice(&device, &[1u32])?, &options)?;
/// assert!((found.estimates[0].score - 0.6).abs() < 0.006);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "monte carlo pagerank", alias = "bidirectional ppr", alias = "backward push")]
pub fn local_pagerank<I: Index>(
    graph: &Graph,
    vertices: &Tensor<I>,
    options: &LocalPageRankOptions,
) -> Result<LocalPageRank> {
    let call = &Call::new(&options.ranking.control).with_memory_budget(options.memory_budget);
    options.validate(graph)?;
    vertices.view().require_list("the list of vertices", graph.device())?;
    let vertices = indices_on_host("the vertex at", vertices, graph.vertex_count())?;
    let finish = |(estimates, stopped): (Vec<ScoreEstimate>, PageRankStatus), method, work: WorkDone| {
        let status = match stopped {
            _ if estimates.iter().all(|estimate| estimate.is_within(options.relative_error)) => {
                PageRankStatus::Converged
            }
            PageRankStatus::Converged => PageRankStatus::PrecisionLimit,
            other => other,
        };
        LocalPageRank { estimates, status, method, walks: work.walks, pushes: work.pushes }
    };
    let mut work = WorkDone::default();
    if vertices.is_empty() {
        return Ok(finish(
            (Vec::new(), PageRankStatus::Converged),
            options.method.unwrap_or(LocalPageRankMethod::Walks),
            work,
        ));
    }

    // By default the walks may cost as much as the full solve, which then takes over.
    let may_walk =
        options.method != Some(LocalPageRankMethod::Full) && options.ranking.damping <= MOST_DAMPING;
    let allowance = if options.method.is_some() { f64::INFINITY } else { full::cost(graph, options) };
    let is_hopeful = vertices.len() as f64 * full::least_cost_of_walks(options) < allowance;
    if may_walk && is_hopeful {
        match walk(graph, &vertices, options, allowance, call, &mut work) {
            Ok(Some(found)) => return Ok(finish(found, LocalPageRankMethod::Walks, work)),
            Ok(None) => {}
            Err(Error::OutWeight { .. } | Error::OverBudget { .. } | Error::OutOfMemory { .. })
                if options.method.is_none() => {}
            Err(error) => return Err(error),
        }
    }
    let solved = finish(
        full::solve(graph, &Buffer::from_slice(graph.device(), &vertices)?, options, call)?,
        LocalPageRankMethod::Full,
        work,
    );
    // A device without f64 cannot bound small scores.
    if may_walk
        && solved.status == PageRankStatus::PrecisionLimit
        && !graph.device().supports(crate::ElementType::F64)
    {
        let found = walk(graph, &vertices, options, f64::INFINITY, call, &mut work)?;
        return Ok(found.map_or(solved, |found| finish(found, LocalPageRankMethod::Walks, work)));
    }
    Ok(solved)
}

/// Estimates the scores by walks. Returns `None` if the allowance runs out.
fn walk(
    graph: &Graph,
    vertices: &[u32],
    options: &LocalPageRankOptions,
    allowance: f64,
    call: &Call,
    work: &mut WorkDone,
) -> Result<Option<(Vec<ScoreEstimate>, PageRankStatus)>> {
    let mut estimator = Estimator::new(WalkContext::new(graph, options, allowance, call)?, vertices);
    estimator.context.work = *work;
    let ending = estimator.run();
    *work = estimator.context.work;
    match ending {
        Ok(()) => Ok(Some((estimator.estimates(), PageRankStatus::Converged))),
        Err(Stop::Interrupted(why)) => Ok(Some((estimator.estimates(), why.into()))),
        Err(Stop::Spent) => Ok(None),
        Err(Stop::Failed(error)) => Err(error),
    }
}
