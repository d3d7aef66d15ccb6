//! A few vertices' scores by full power iteration, and the cost estimates that choose between it and walks.

use super::interval::{Confidence, NEGLIGIBLE};
use super::{LocalPageRankOptions, ScoreEstimate};
use crate::algorithms::pagerank::tuning::RankTuning;
use crate::call::Call;
use crate::device::Buffer;
use crate::ops::gather;
use crate::{Element, ElementType, Error, Graph, PageRank, PageRankStatus, Result, pagerank, pagerank_f64};

/// A total error that is small enough for the least score there can be.
fn tolerance(graph: &Graph, options: &LocalPageRankOptions) -> f64 {
    let is_even = options.ranking.personalization.is_none();
    let least = f64::from(is_even) * (1.0 - options.ranking.damping) / graph.vertex_count() as f64;
    (options.relative_error * least / 4.0).max(NEGLIGIBLE / 2.0)
}

/// The full solve's cost, in steps of a walk. Real graphs take about half the power steps that the damping allows for.
pub(super) fn cost(graph: &Graph, options: &LocalPageRankOptions) -> f64 {
    let steps = (tolerance(graph, options).ln() / options.ranking.damping.ln() / 2.0).max(1.0);
    steps * (graph.edge_count() + graph.vertex_count()) as f64 / RankTuning::new(graph.device()).step_cost
}

/// Roughly the least cost of the walks for one vertex, which is their cost on an undirected graph.
pub(super) fn least_cost_of_walks(options: &LocalPageRankOptions) -> f64 {
    let quantile = Confidence::new(1.0 - options.confidence, 0.0).quantile;
    (8192.0 + 4.0 * (quantile / options.relative_error).powi(2)) / (1.0 - options.ranking.damping)
}

pub(super) fn solve(
    graph: &Graph,
    vertices: &Buffer,
    options: &LocalPageRankOptions,
    call: &Call,
) -> Result<(Vec<ScoreEstimate>, PageRankStatus)> {
    fn read<F: Element>(
        ranks: &PageRank<F>,
        vertices: &Buffer,
    ) -> Result<(Vec<ScoreEstimate>, PageRankStatus)> {
        let scores = gather(ranks.scores.buffer(), vertices)?.to_f64()?;
        Ok((
            scores.into_iter().map(|score| ScoreEstimate::around(score, ranks.error_bound)).collect(),
            ranks.status,
        ))
    }
    let ranking = options.ranking.clone().tolerance(tolerance(graph, options)).control(call.remaining());
    let has_f64 = graph.device().supports(ElementType::F64);
    if ranking.suits_f32(graph) || !has_f64 {
        match pagerank(graph, &ranking) {
            Err(Error::OutWeight { .. }) if has_f64 => {}
            narrow => return read(&narrow?, vertices),
        }
    }
    read(&pagerank_f64(graph, &ranking)?, vertices)
}
