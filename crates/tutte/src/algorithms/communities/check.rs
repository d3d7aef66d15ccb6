//! Checks communities on the host.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::label_propagation::voters;
use super::{Communities, LeidenOptions};
use crate::algorithms::analysis::{HostGraph, read_partition};
use crate::{AnalysisFlaw, Graph, Result};

/// Checks that each community is connected and that the modularity is theirs. Nothing can prove quickly that it is the highest.
pub fn check_leiden(
    graph: &Graph,
    options: &LeidenOptions,
    answer: &Communities,
) -> Result<Option<AnalysisFlaw>> {
    let (host, is_undirected) = (HostGraph::new(graph.csr())?, graph.is_undirected()?);
    Ok(read_partition(graph, &answer.parts)?.map_or_else(Some, |labels| {
        host.first_cut_off(&labels)
            .or_else(|| flaw_of_modularity(&host, is_undirected, &labels, options.resolution, answer))
    }))
}

/// Repeats the answer's iterations, a vertex at a time, and checks its communities and their modularity.
pub fn check_label_propagation(graph: &Graph, answer: &Communities) -> Result<Option<AnalysisFlaw>> {
    let (host, voters, is_undirected) =
        (HostGraph::new(graph.csr())?, HostGraph::new(&voters(graph)?)?, graph.is_undirected()?);
    let mut expected = Vec::from_iter(host.vertices());
    for _ in 0..answer.iterations {
        let commonest = |vertex: usize| {
            let mut votes = HashMap::new();
            for (other, weight) in
                voters.leaving(vertex).filter(|&(other, weight)| other != vertex && weight > 0.0)
            {
                *votes.entry(expected[other]).or_insert(0) += weight as u64;
            }
            votes
                .into_iter()
                .max_by_key(|&(label, votes)| (votes, Reverse(label)))
                .map_or(expected[vertex], |(label, _)| label)
        };
        expected = host.vertices().map(commonest).collect();
    }
    Ok(read_partition(graph, &answer.parts)?.map_or_else(Some, |labels| {
        let (mut found_for, mut expected_for) = (HashMap::new(), HashMap::new());
        let differs = |(&found, &expected): (&u32, &usize)| {
            *found_for.entry(expected).or_insert(found) != found
                || *expected_for.entry(found).or_insert(expected) != expected
        };
        (labels.iter().zip(&expected).position(differs).map(AnalysisFlaw::Value))
            .or_else(|| flaw_of_modularity(&host, is_undirected, &labels, 1.0, answer))
    }))
}

fn flaw_of_modularity(
    graph: &HostGraph,
    is_undirected: bool,
    labels: &[u32],
    resolution: f64,
    answer: &Communities,
) -> Option<AnalysisFlaw> {
    let greatest = graph.edges().fold(f64::MIN_POSITIVE, |greatest, edge| edge.2.max(greatest));
    let (mut ends, mut inner, mut all) = (vec![[0.0; 2]; answer.parts.count()], 0.0, 0.0);
    for (from, to, weight) in graph.edges() {
        let weight = weight / greatest * if is_undirected && from == to { 2.0 } else { 1.0 };
        ends[labels[from] as usize][0] += weight;
        ends[labels[to] as usize][1] += weight;
        inner += if labels[from] == labels[to] { weight } else { 0.0 };
        all += weight;
    }
    let by_chance: f64 = ends.iter().map(|[leaving, entering]| leaving * entering).sum();
    let expected = if all > 0.0 { (inner - resolution * by_chance / all) / all } else { 0.0 };
    let is_near = (answer.modularity - expected).abs() <= 2e-6 * resolution.max(1.0);
    (!is_near).then_some(AnalysisFlaw::Total)
}
