//! Checks a spanning forest by the cycle property, on the host.

use super::{ForestOptions, SpanningForest};
use crate::algorithms::analysis::HostGraph;
use crate::{AnalysisFlaw, AnyWeights, ElementType, Result};

/// Proves a forest the best, or returns the first flaw. Its edges must be the graph's and close no cycle, and each other edge's
/// ends must be joined by its edges that are no worse.
pub fn check_spanning_forest(
    graph: &impl AnyWeights,
    options: &ForestOptions,
    answer: &SpanningForest,
) -> Result<Option<AnalysisFlaw>> {
    let (graph, positions) = (graph.rows(), answer.positions.to_vec()?);
    let (edges, ends): (Vec<_>, _) = (HostGraph::new(graph.csr())?.edges().collect(), answer.edges.to_vec()?);
    let is_listed = |place: usize| {
        let listed = [place, positions.len() + place].map(|end| ends.get(end).map(|&vertex| vertex as usize));
        edges.get(positions[place] as usize).is_some_and(|&(from, to, _)| listed == [Some(from), Some(to)])
    };
    if let Some(place) = (0..positions.len()).find(|&place| !is_listed(place)) {
        return Ok(Some(AnalysisFlaw::Edge(place)));
    }
    // Whole weights past 2⁵³ may be equal as floats, so their exact values come second.
    let wholes = match &graph.csr().weights {
        Some(weights) if matches!(weights.element(), ElementType::I64 | ElementType::U64) => {
            let exact = |bits: u64| {
                if weights.element() == ElementType::I64 { i128::from(bits as i64) } else { bits.into() }
            };
            weights.clone().reinterpreted(ElementType::U64).to_vec::<u64>()?.into_iter().map(exact).collect()
        }
        _ => Vec::new(),
    };
    let by_weight = |one: usize, other: usize| {
        let order = (edges[one].2 + 0.0)
            .total_cmp(&(edges[other].2 + 0.0))
            .then(wholes.get(one).cmp(&wholes.get(other)));
        if options.maximum { order.reverse() } else { order }
    };
    // The forest's own edges come first among equals.
    let own = positions.iter().enumerate().map(|(place, &edge)| (edge as usize, Some(place)));
    let mut order: Vec<_> = own
        .chain((0..edges.len()).filter(|&edge| edges[edge].0 < edges[edge].1).map(|edge| (edge, None)))
        .collect();
    order.sort_by(|one, other| by_weight(one.0, other.0));

    let mut parents: Vec<usize> = (0..graph.vertex_count()).collect();
    for (edge, place) in order {
        let [one, other] = [edges[edge].0, edges[edge].1].map(|mut vertex| {
            while parents[vertex] != vertex {
                parents[vertex] = parents[parents[vertex]];
                vertex = parents[vertex];
            }
            vertex
        });
        match (place, one == other) {
            (Some(place), true) => return Ok(Some(AnalysisFlaw::Edge(place))),
            (None, false) => return Ok(Some(AnalysisFlaw::Improvable(edges[edge].0))),
            _ => parents[one] = other,
        }
    }
    let weights = || positions.iter().map(|&edge| edges[edge as usize].2);
    let is_total =
        (answer.weight - weights().sum::<f64>()).abs() <= 1e-5 * weights().map(f64::abs).sum::<f64>();
    Ok((!is_total).then_some(AnalysisFlaw::Total))
}
