//! Checks components by searches, on the host.

use super::Components;
use crate::algorithms::analysis::{HostGraph, read_partition};
use crate::{AnalysisFlaw, Graph, Result};

/// Proves weak components right, or returns the first flaw: each part must be connected, and no edge may join two.
pub fn check_components(graph: &Graph, answer: &Components) -> Result<Option<AnalysisFlaw>> {
    let host = HostGraph::new(graph.unweighted().undirected()?.csr())?;
    Ok(read_partition(graph, &answer.parts)?.map_or_else(Some, |labels| {
        let crossing = host.edges().find(|&(from, to, _)| labels[from] != labels[to]);
        crossing.map(|(from, ..)| AnalysisFlaw::Split(from)).or_else(|| host.first_cut_off(&labels))
    }))
}

/// Proves strong components right, or returns the first flaw: each part must be strongly connected, and the edges between
/// parts may form no cycle.
pub fn check_strong_components(graph: &Graph, answer: &Components) -> Result<Option<AnalysisFlaw>> {
    let host = HostGraph::new(&graph.csr().unweighted())?;
    let reversed = HostGraph::new(&graph.transpose()?.csr().unweighted())?;
    Ok(read_partition(graph, &answer.parts)?.map_or_else(Some, |labels| {
        (host.first_cut_off(&labels).or_else(|| reversed.first_cut_off(&labels)))
            .or_else(|| first_past_a_cycle(&host, &labels))
    }))
}

fn first_past_a_cycle(graph: &HostGraph, labels: &[u32]) -> Option<AnalysisFlaw> {
    let (mut later, mut earlier) = (vec![Vec::new(); labels.len()], vec![0usize; labels.len()]);
    for (from, to, _) in graph.edges().filter(|&(from, to, _)| labels[from] != labels[to]) {
        later[labels[from] as usize].push(labels[to] as usize);
        earlier[labels[to] as usize] += 1;
    }
    let mut ready: Vec<usize> = (0..labels.len()).filter(|&part| earlier[part] == 0).collect();
    while let Some(part) = ready.pop() {
        for &next in &later[part] {
            earlier[next] -= 1;
            ready.extend((earlier[next] == 0).then_some(next));
        }
    }
    labels.iter().position(|&part| earlier[part as usize] > 0).map(AnalysisFlaw::Split)
}
