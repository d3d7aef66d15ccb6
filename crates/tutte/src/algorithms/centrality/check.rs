//! Checks degrees and iterated centralities on the host, in f64.

use super::{Degree, Eigenvector, Hits, Katz, SpectralOptions};
use crate::algorithms::analysis::{HostGraph, first_far_from, numbers_of};
use crate::{AnalysisFlaw, Graph, Result, Tensor};

/// Counts each vertex's edges, and returns the first score that is off by more than rounding.
pub fn check_degree_centrality(
    graph: &Graph,
    kind: Degree,
    scores: &Tensor<f32>,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, vertices) = (numbers_of(graph, scores)?, graph.vertex_count());
    let mut expected = vec![0.0; vertices];
    for (from, to, _) in HostGraph::new(&graph.csr().unweighted())?.edges() {
        let counts_in =
            kind == Degree::In || kind == Degree::Total || (kind == Degree::Undirected && from == to);
        expected[from] += f64::from(kind != Degree::In) / (vertices - 1) as f64;
        expected[to] += f64::from(counts_in) / (vertices - 1) as f64;
    }
    Ok(first_far_from(&scores, if vertices == 1 { &[1.0] } else { &expected }, 1e-6, 0.0))
}

/// Checks that the scores have length 1, are not negative, and are an eigenvector within the tolerance and rounding. On a graph
/// that is strongly connected, only the right one is all that.
pub fn check_eigenvector_centrality(
    graph: &Graph,
    options: &SpectralOptions,
    answer: &Eigenvector,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, host) = (reals_of(graph, &answer.scores)?, HostGraph::new(graph.csr())?);
    Ok(flaw_of_total(norm(&scores), &scores)
        .or_else(|| first_out_of_line(&scores, &product(&host, &scores, false), options)))
}

/// Checks that the scores have length 1, and solve Katz's equations within the tolerance and rounding.
pub fn check_katz_centrality(
    graph: &Graph,
    alpha: f64,
    options: &SpectralOptions,
    answer: &Katz,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, host) = (reals_of(graph, &answer.scores)?, HostGraph::new(graph.csr())?);
    let mut next = Vec::from_iter(product(&host, &scores, false).into_iter().map(|sum| alpha * sum));
    let own = (scores.iter().sum::<f64>() - next.iter().sum::<f64>()).max(0.0) / scores.len() as f64;
    next.iter_mut().for_each(|score| *score += own);
    let is_fixed = scores.is_empty() || (norm(&next) - 1.0).abs() <= allowance(options);
    let flaw = flaw_of_total(norm(&scores), &scores).or((!is_fixed).then_some(AnalysisFlaw::Total));
    Ok(flaw.or_else(|| first_out_of_line(&scores, &next, options)))
}

/// Checks that both kinds of score add up to 1, and that each is in proportion to the other's sums over the edges.
pub fn check_hits(graph: &Graph, options: &SpectralOptions, answer: &Hits) -> Result<Option<AnalysisFlaw>> {
    let (hubs, authorities, host) =
        (reals_of(graph, &answer.hubs)?, reals_of(graph, &answer.authorities)?, HostGraph::new(graph.csr())?);
    Ok([(&hubs, &authorities, true), (&authorities, &hubs, false)].into_iter().find_map(
        |(own, other, is_of_targets)| {
            flaw_of_total(own.iter().sum(), own)
                .or_else(|| first_out_of_line(own, &product(&host, other, is_of_targets), options))
        },
    ))
}

fn reals_of(graph: &Graph, scores: &Tensor<f32>) -> Result<Vec<f64>> {
    Ok(numbers_of(graph, scores)?.into_iter().map(f64::from).collect())
}

/// For each vertex, the weighted sum of the scores of its edges' targets, or else of the sources of those that enter it.
fn product(graph: &HostGraph, scores: &[f64], is_of_targets: bool) -> Vec<f64> {
    let mut sums = vec![0.0; scores.len()];
    for (from, to, weight) in graph.edges() {
        let (own, other) = if is_of_targets { (from, to) } else { (to, from) };
        sums[own] += weight * scores[other];
    }
    sums
}

fn norm(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |length, value| value.hypot(length))
}

fn allowance(options: &SpectralOptions) -> f64 {
    4.0 * options.tolerance + 1e-5
}

fn flaw_of_total(total: f64, scores: &[f64]) -> Option<AnalysisFlaw> {
    let is_one = scores.is_empty() || (total - 1.0).abs() <= 1e-5;
    scores
        .iter()
        .position(|&score| score < 0.0)
        .map(AnalysisFlaw::Value)
        .or((!is_one).then_some(AnalysisFlaw::Total))
}

/// The first place at which two vectors differ in direction. One of no length has any.
fn first_out_of_line(scores: &[f64], next: &[f64], options: &SpectralOptions) -> Option<AnalysisFlaw> {
    let (length, next_length) = (norm(scores), norm(next));
    let differs = |(score, next): (&f64, &f64)| {
        next_length > 0.0 && (score / length - next / next_length).abs() > allowance(options)
    };
    scores.iter().zip(next).position(differs).map(AnalysisFlaw::Value)
}
