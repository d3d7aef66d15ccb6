//! PageRank by power iteration.
//!
//! Each step pulls over in-edges, so it needs no atomics and repeats exactly. Vertices are renumbered by falling
//! in-degree, which packs the most-read ranks into few cache lines and makes rows of like length neighbours. A step is
//! then an [SpMV](tutte_kernels::ops::spmv). A vertex stores rank ÷ out-weight, so an edge costs one gather; the rank
//! of dangling vertices is summed apart and teleports. The stop is decided on the device, from a bound that counts
//! rounding ([`bound`]), so the host queues many steps for each poll.

mod batch;
mod bound;
mod check;
mod layout;
mod local;
mod options;
mod seeds;
mod solve;
mod tuning;
mod wave;
mod weight_range;

pub use self::batch::{PageRankBatch, PageRankBatchOptions, pagerank_batch};
use self::bound::ErrorBound;
pub use self::check::{PageRankCheck, check_pagerank};
pub use self::local::{
    LocalPageRank, LocalPageRankMethod, LocalPageRankOptions, ScoreEstimate, WalkStrategy, local_pagerank,
};
pub use self::options::PageRankOptions;
pub use self::seeds::Seeds;
use self::solve::PowerIteration;
use crate::call::{Call, Outcome, Stop};
use crate::device::MAX_ELEMENTS;
use crate::ops::Sharding;
use crate::{Alone, Element, ElementType, Graph, Result, ShardedGraph, Team, Tensor};

/// The steps queued per poll while converging. Steps after convergence cost only their launches.
const STEPS_PER_POLL: u64 = 8;

/// The steps queued per poll when their number is fixed, so that none is wasted.
const FIXED_STEPS_PER_POLL: u64 = 64;

/// Each vertex's score, and how good the scores are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageRank<F: Element = f32> {
    /// The scores, which sum to 1 within `error_bound`.
    pub scores: Tensor<F>,
    /// Why the iteration stopped.
    pub status: PageRankStatus,
    /// The power steps taken.
    pub iterations: u64,
    /// The scores differ from the exact ones by at most this in total (L1), rounding included.
    pub error_bound: f64,
}

/// Why PageRank stopped. Whatever the status, the error bound holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageRankStatus {
    /// The error bound is within the tolerance, or the intervals are as narrow as was asked.
    Converged,
    /// The allowed number of steps was taken.
    IterationLimit,
    /// Rounding keeps the bound above the tolerance, and more steps would not help.
    /// [`pagerank_f64`] goes further than [`pagerank`].
    PrecisionLimit,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
}

crate::call::status!(PageRankStatus { Converged => "converged", IterationLimit => "iteration_limit", PrecisionLimit => "precision_limit" });

/// The share of time that a random walker spends at each vertex, in f32.
///
/// At each step the walker follows an out-edge, chosen by weight, with probability `damping`, and otherwise teleports
/// to a random vertex. From a dangling vertex, which has no out-weight, it always teleports. Parallel edges add up. On
/// one device, the same call always gives the same bits.
///
/// The first call prepares the graph, which keeps the result: a second copy of its edges. Each
/// vertex's out-weights must add up to zero or to between 10⁻²⁰ and 10²⁰.
///
/// ```
/// use tutte::{Device, Graph, PageRankOptions, PageRankStatus, Tensor, pagerank};
///
/// // 0 → 1, and 1 has no way out: x₀ = ½ (½ x₀ + x₁) and x₀ + x₁ = 1.
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 1], &[0u32, 1])?;
/// let ranks = pagerank(&Graph::from_edges(&edges, None)?, &PageRankOptions::default().damping(0.5))?;
/// let scores = ranks.scores.to_vec()?;
/// assert_eq!(ranks.status, PageRankStatus::Converged);
/// assert!((scores[0] - 0.4).abs() + (scores[1] - 0.6).abs() <= ranks.error_bound as f32);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "page_rank", alias = "power iteration")]
pub fn pagerank(graph: &Graph, options: &PageRankOptions) -> Result<PageRank> {
    pagerank_in(&mut Alone, &graph.clone().into(), options)
}

/// As [`pagerank`] in f64, on devices that have it: for tolerances below about 10⁻⁵, a damping
/// above about 0.9, or out-weights that add up to between 10⁻²⁵⁰ and 10²⁵⁰.
pub fn pagerank_f64(graph: &Graph, options: &PageRankOptions) -> Result<PageRank<f64>> {
    pagerank_f64_in(&mut Alone, &graph.clone().into(), options)
}

/// As [`pagerank`], for a graph in shards. Every member gives the same options, but for their controls, and gets all the scores.
pub fn pagerank_in(team: &mut dyn Team, graph: &ShardedGraph, options: &PageRankOptions) -> Result<PageRank> {
    graph.run(team, |sharding| iterate(sharding, graph, options))
}

/// As [`pagerank_in`], in f64.
pub fn pagerank_f64_in(
    team: &mut dyn Team,
    graph: &ShardedGraph,
    options: &PageRankOptions,
) -> Result<PageRank<f64>> {
    graph.run(team, |sharding| iterate(sharding, graph, options))
}

impl PageRank {
    /// About the most device memory, in bytes, that building a graph of this size from an edge tensor
    /// and ranking it takes. `float` is the type of the scores and of the weights, if there are any.
    pub fn peak_memory(vertices: usize, edges: usize, weighted: bool, float: ElementType) -> u64 {
        let weight = weighted.then_some(float);
        let (vertices, edges) = (vertices.min(MAX_ELEMENTS), edges.min(MAX_ELEMENTS));
        let graph = 4 * vertices as u64 + (4 + weight.map_or(0, ElementType::size) as u64) * edges as u64;
        graph + layout::bytes_to_prepare(vertices, edges, weight, float)
    }
}

fn iterate<F: Element>(
    sharding: &mut Sharding<'_>,
    graph: &ShardedGraph,
    options: &PageRankOptions,
) -> Outcome<PageRank<F>> {
    let (call, device, is_whole) = (Call::new(&options.control), graph.device(), sharding.is_whole());
    options.validate(device, graph.vertex_count())?;
    graph.shards().iter().try_for_each(|shard| shard.device().require(F::TYPE))?;
    if sharding.placement.members() > 1 {
        sharding.link.require_agreement("options", (F::TYPE, options.terms()?))?;
    }
    if graph.vertex_count() == 0 {
        let scores = Tensor::zeros(device, &[0])?;
        return Ok(PageRank { scores, status: PageRankStatus::Converged, iterations: 0, error_bound: 0.0 });
    }
    let layout = layout::of::<F>(sharding, graph)?;
    let (is_weighted, roundings) = (graph.weight_type().is_some(), sharding.sum_roundings(F::TYPE));
    let mut bound =
        ErrorBound::with_roundings(device.info().backend, F::TYPE, is_weighted, roundings, options);
    bound.goal = sharding.link.all_reduce(&[bound.goal], f64::max)?[0];
    // Members may round differently, so on shards none halts by itself: they stop once all are within the goal.
    let mut on_device = bound;
    on_device.goal = if is_whole { bound.goal } else { -1.0 };
    let pulled = sharding.each(|own| layout.shards[own].plan.allocate(F::TYPE, 1))?;
    let solver = device.exclusive(|| PowerIteration::new(&layout, pulled, on_device, options))?;

    let limit = options.step_limit();
    let most = if options.iterations.is_some() { FIXED_STEPS_PER_POLL } else { STEPS_PER_POLL };
    let work = (graph.edge_count() + graph.vertex_count()) as u64;
    let batch = if is_whole { (device.edges_per_poll() / work).clamp(1, most) } else { 1 };
    let (mut iterations, mut error_bound, mut stopped) = (0, bound::START, PageRankStatus::IterationLimit);
    let mut steps = || -> Outcome<()> {
        while iterations < limit && stopped == PageRankStatus::IterationLimit {
            call.check()?;
            let state = solver.run(sharding, batch.min(limit - iterations) as u32)?;
            (iterations, error_bound) = (iterations + state.steps, state.error);
            error_bound = sharding.link.all_reduce(&[error_bound], f64::max)?[0];
            call.report(bound.fraction(error_bound).max(iterations as f64 / limit as f64), iterations);
            if state.halted || error_bound <= bound.goal {
                stopped = PageRankStatus::PrecisionLimit;
            }
        }
        Ok(())
    };
    let outcome = steps();
    let finished = if error_bound <= options.tolerance { PageRankStatus::Converged } else { stopped };
    let status = Stop::status(sharding.link.settle(outcome), finished)?;
    let scores = Tensor::vector(device.exclusive(|| solver.into_scores())?);
    Ok(PageRank { scores, status, iterations, error_bound })
}
