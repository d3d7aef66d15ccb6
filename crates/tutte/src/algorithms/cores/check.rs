//! Checks core numbers from both sides, on the host.

use super::Cores;
use crate::algorithms::analysis::{HostGraph, numbers_of};
use crate::{AnalysisFlaw, Graph, Result};

/// Proves core numbers right, or returns the first flaw.
///
/// None is too high if each vertex has that many neighbours whose numbers are as high. None is too low if the vertices can be
/// removed so that each has at most its number of neighbours left, none of them with a lower number.
pub fn check_cores(graph: &Graph, answer: &Cores) -> Result<Option<AnalysisFlaw>> {
    let cores = numbers_of(graph, &answer.cores)?;
    let neighbours = HostGraph::new(&graph.csr().unweighted())?.neighbours(true);
    let as_high = |(list, core): (&Vec<u32>, &u32)| {
        list.iter().filter(|&&other| cores[other as usize] >= *core).count() as u32
    };
    let mut left: Vec<u32> = neighbours.iter().zip(&cores).map(as_high).collect();
    if let Some(vertex) = (0..cores.len()).find(|&vertex| left[vertex] < cores[vertex]) {
        return Ok(Some(AnalysisFlaw::Value(vertex)));
    }
    let mut removable: Vec<usize> =
        (0..cores.len()).filter(|&vertex| left[vertex] == cores[vertex]).collect();
    while let Some(vertex) = removable.pop() {
        for other in neighbours[vertex]
            .iter()
            .map(|&other| other as usize)
            .filter(|&other| cores[other] == cores[vertex])
        {
            left[other] -= 1;
            removable.extend((left[other] == cores[other]).then_some(other));
        }
    }
    Ok((0..cores.len()).find(|&vertex| left[vertex] > cores[vertex]).map(AnalysisFlaw::Value))
}
