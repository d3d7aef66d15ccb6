//! Checks centralities on the host, in f64.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::betweenness::simple_form;
use super::{Degree, Hits, PathCentrality, PathCentralityOptions, SpectralCentrality, SpectralOptions};
use crate::algorithms::analysis::{HostGraph, first_far_from, numbers_of};
use crate::{AnalysisFlaw, ElementType, Graph, Result, Tensor};

/// The rounding that a score from shortest paths may have gathered.
const ROUNDING: f64 = 1e-4;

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

/// Searches from one source after another, and returns the first score that is off by more than rounding. That takes as long as
/// the usual serial method.
pub fn check_betweenness(
    graph: &Graph,
    options: &PathCentralityOptions,
    answer: &PathCentrality,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, vertices) = (numbers_of(graph, &answer.scores)?, graph.vertex_count());
    let mut search = Dijkstra::new(&simple_form(graph)?, options)?;
    // Path counts are kept as their logarithms.
    let (mut sums, mut paths, mut dependencies) =
        (vec![0.0; vertices], vec![0.0; vertices], vec![0.0; vertices]);
    for source in search.sources.clone() {
        let order = search.run(source);
        order
            .iter()
            .for_each(|&vertex| paths[vertex] = if vertex == source { 0.0 } else { f64::NEG_INFINITY });
        for (from, to) in order.iter().flat_map(|&from| search.successors(from).map(move |to| (from, to))) {
            paths[to] = paths[to].max(paths[from]) + (-(paths[to] - paths[from]).abs()).exp().ln_1p();
        }
        for &vertex in order[1..].iter().rev() {
            dependencies[vertex] = search
                .successors(vertex)
                .map(|to| (paths[vertex] - paths[to]).exp() * (1.0 + dependencies[to]))
                .sum();
            sums[vertex] += dependencies[vertex];
        }
    }
    let expected = Vec::from_iter(
        (0..vertices).map(|vertex| sums[vertex] / search.others(vertex) / (vertices.max(3) - 2) as f64),
    );
    Ok(first_far_from(&scores, &expected, ROUNDING, 1e-30))
}

/// As [`check_betweenness`], for closeness.
pub fn check_closeness(
    graph: &Graph,
    options: &PathCentralityOptions,
    answer: &PathCentrality,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, mut search) = (numbers_of(graph, &answer.scores)?, Dijkstra::new(graph, options)?);
    let mut totals = vec![(0.0, 0.0); scores.len()];
    for source in search.sources.clone() {
        for vertex in search.run(source).into_iter().skip(1) {
            totals[vertex] = (totals[vertex].0 + 1.0, totals[vertex].1 + search.distances[vertex]);
        }
    }
    let score = |(vertex, &(count, sum)): (usize, &(f64, f64))| {
        if sum > 0.0 { count / sum * count / search.others(vertex) } else { 0.0 }
    };
    Ok(first_far_from(&scores, &Vec::from_iter(totals.iter().enumerate().map(score)), ROUNDING, 1e-30))
}

struct Dijkstra {
    graph: HostGraph,
    is_f32: bool,
    sources: Vec<usize>,
    distances: Vec<f64>,
    reached: Vec<usize>,
}

impl Dijkstra {
    fn new(graph: &Graph, options: &PathCentralityOptions) -> Result<Self> {
        let vertices = graph.vertex_count();
        let listed = options
            .some_sources(vertices)?
            .map(|some| some.into_iter().map(|source| source as usize).collect());
        Ok(Self {
            graph: HostGraph::new(graph.csr())?,
            is_f32: graph.weight_type() == Some(ElementType::F32),
            sources: listed.unwrap_or_else(|| (0..vertices).collect()),
            distances: vec![f64::INFINITY; vertices],
            reached: Vec::new(),
        })
    }

    /// The sources other than a vertex, or at least 1.
    fn others(&self, vertex: usize) -> f64 {
        (self.sources.len() - usize::from(self.sources.binary_search(&vertex).is_ok())).max(1) as f64
    }

    fn offer(&self, from: usize, weight: f64) -> f64 {
        let sum = self.distances[from] + weight;
        if self.is_f32 { f64::from(sum as f32) } else { sum }
    }

    fn successors(&self, from: usize) -> impl Iterator<Item = usize> {
        self.graph
            .leaving(from)
            .filter(move |&(to, weight)| self.offer(from, weight) == self.distances[to])
            .map(|(to, _)| to)
    }

    /// The vertices that the source reaches, nearest first.
    fn run(&mut self, source: usize) -> Vec<usize> {
        self.reached.drain(..).for_each(|vertex| self.distances[vertex] = f64::INFINITY);
        self.distances[source] = 0.0;
        let mut heap = BinaryHeap::from([Reverse((0, source))]);
        while let Some(Reverse((key, from))) = heap.pop() {
            if key != self.distances[from].to_bits() {
                continue;
            }
            self.reached.push(from);
            for (to, weight) in self.graph.leaving(from) {
                let offered = self.offer(from, weight);
                if offered < self.distances[to] {
                    self.distances[to] = offered;
                    heap.push(Reverse((offered.to_bits(), to)));
                }
            }
        }
        self.reached.clone()
    }
}

/// Checks that the scores have length 1, are not negative, and are an eigenvector within the tolerance and rounding. On a graph
/// that is strongly connected, only the right one is all that.
pub fn check_eigenvector_centrality(
    graph: &Graph,
    options: &SpectralOptions,
    answer: &SpectralCentrality,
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
    answer: &SpectralCentrality,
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
