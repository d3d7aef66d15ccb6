//! Checks a spanning forest by the cycle property, on the host.

use super::{ForestOptions, SpanningForest};
use crate::device::Buffer;
use crate::ops::gather;
use crate::{AnalysisFlaw, AnyWeights, ElementType, Result};

/// The place of an edge that is not the forest's.
const OTHER: u32 = u32::MAX;

/// Proves a forest the best, or returns the first flaw. Its edges must be the graph's and close no cycle, and each other edge's
/// ends must be joined by its edges that are no worse.
pub fn check_spanning_forest(
    graph: &impl AnyWeights,
    options: &ForestOptions,
    answer: &SpanningForest,
) -> Result<Option<AnalysisFlaw>> {
    let (graph, positions, ends) = (graph.rows(), answer.positions.to_vec()?, answer.edges.to_vec()?);
    let (sources, targets) = (graph.csr().sources()?.to_vec::<u32>()?, graph.targets()?.to_vec()?);
    let is_listed = |place: usize| {
        let edge = positions[place] as usize;
        edge < targets.len()
            && [ends.get(place), ends.get(positions.len() + place)] == [sources.get(edge), targets.get(edge)]
    };
    if let Some(place) = (0..positions.len()).find(|&place| !is_listed(place)) {
        return Ok(Some(AnalysisFlaw::Edge(place)));
    }
    let weights = graph.csr().weights.as_ref();
    let keys = weights.map_or(Ok(vec![0; targets.len()]), ascending_keys)?;
    // The forest's own edges, by their places, come first among equals.
    let others =
        (0..targets.len()).filter(|&edge| sources[edge] < targets[edge]).map(|edge| (edge as u32, OTHER));
    let ranked = |(edge, place): (u32, u32)| {
        (if options.maximum { !keys[edge as usize] } else { keys[edge as usize] }, place, edge)
    };
    let mut order = Vec::from_iter(positions.iter().copied().zip(0..).chain(others).map(ranked));
    order.sort_unstable();

    let mut parents = Vec::from_iter(0..graph.vertex_count() as u32);
    for (_, place, edge) in order {
        let [one, other] = [&sources, &targets].map(|ends| {
            let mut vertex = ends[edge as usize] as usize;
            while parents[vertex] as usize != vertex {
                parents[vertex] = parents[parents[vertex] as usize];
                vertex = parents[vertex] as usize;
            }
            vertex
        });
        match (place == OTHER, one == other) {
            (false, true) => return Ok(Some(AnalysisFlaw::Edge(place as usize))),
            (true, false) => return Ok(Some(AnalysisFlaw::Improvable(sources[edge as usize] as usize))),
            _ => parents[one] = other as u32,
        }
    }
    let own = weights.map_or(Ok(vec![1.0; positions.len()]), |all| {
        gather(all, &Buffer::from_slice(graph.device(), &positions)?)?.to_f64()
    })?;
    let is_total = (answer.weight - own.iter().sum::<f64>()).abs()
        <= 1e-5 * own.iter().map(|weight| weight.abs()).sum::<f64>();
    Ok((!is_total).then_some(AnalysisFlaw::Total))
}

/// Whole numbers that ascend exactly as the weights do.
fn ascending_keys(weights: &Buffer) -> Result<Vec<u64>> {
    const SIGN: u64 = 1 << 63;
    let of_real = |weight: f64| if weight < 0.0 { !weight.to_bits() } else { weight.to_bits() | SIGN };
    Ok(match weights.element() {
        ElementType::U64 => weights.to_vec()?,
        ElementType::I64 => weights.to_vec::<i64>()?.into_iter().map(|weight| weight as u64 ^ SIGN).collect(),
        _ => weights.to_f64()?.into_iter().map(of_real).collect(),
    })
}
