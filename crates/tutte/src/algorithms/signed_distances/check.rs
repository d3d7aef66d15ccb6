//! Checks distances with negative weights, or the cycle that stands for them, on the host.

use super::{SignedDistance, SignedDistances, weights_as};
use crate::algorithms::analysis::{HostGraph, numbers_of};
use crate::ops::indices_on_host;
use crate::{AnalysisFlaw, AnyWeights, Index, NO_VERTEX, Result, Tensor};

/// Proves an answer right, or returns its first flaw. One that was stopped has the flaw [`AnalysisFlaw::Total`].
///
/// A cycle must be reached and weigh less than zero. Distances must be those of their predecessors' paths, and no edge may
/// improve on them: for floats, by more than the rounding along the two paths.
pub fn check_signed_distances<D: SignedDistance, I: Index>(
    graph: &impl AnyWeights,
    sources: &Tensor<I>,
    answer: &SignedDistances<D>,
) -> Result<Option<AnalysisFlaw>> {
    let graph = graph.rows();
    let sources = indices_on_host("source", sources, graph.vertex_count())?;
    let paths = Paths {
        graph: HostGraph::new(&graph.csr().unweighted())?,
        weights: weights_as::<D>(graph)?.to_vec()?,
        sources,
    };
    Ok(match (&answer.negative_cycle, &answer.distances, &answer.predecessors) {
        (Some(cycle), None, None) => paths.flaw_of_cycle(&cycle.to_vec()?),
        (None, Some(distances), Some(links)) => {
            paths.flaw_of_forest(&numbers_of(graph, distances)?, &numbers_of(graph, links)?)
        }
        _ => Some(AnalysisFlaw::Total),
    })
}

struct Paths<D> {
    graph: HostGraph,
    weights: Vec<D>,
    sources: Vec<u32>,
}

impl<D: SignedDistance> Paths<D> {
    fn leaving(&self, vertex: usize) -> impl Iterator<Item = (usize, D)> {
        self.graph.row(vertex).map(|edge| (self.graph.targets[edge] as usize, self.weights[edge]))
    }

    fn flaw_of_cycle(&self, cycle: &[u32]) -> Option<AnalysisFlaw> {
        let (mut is_reached, mut waiting) = (vec![false; self.graph.vertices().len()], self.sources.clone());
        while let Some(vertex) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[vertex as usize], true) {
                waiting.extend(self.leaving(vertex as usize).map(|(next, _)| next as u32));
            }
        }
        let mut total = (0, 0.0);
        for (place, &from) in cycle.iter().enumerate() {
            let (from, to) = (from as usize, cycle[(place + 1) % cycle.len()] as usize);
            let parallels = is_reached
                .get(from)
                .filter(|&&is_reached| is_reached)
                .into_iter()
                .flat_map(|_| self.leaving(from));
            let weights = parallels.filter(|&(target, _)| target == to).map(|(_, weight)| weight);
            let Some((whole, real)) =
                weights.reduce(|one, other| if other < one { other } else { one }).map(D::exact)
            else {
                return Some(AnalysisFlaw::Edge(place));
            };
            total = (total.0 + whole, total.1 + real);
        }
        (total >= (0, 0.0)).then_some(AnalysisFlaw::Total)
    }

    fn flaw_of_forest(&self, distances: &[D], links: &[u32]) -> Option<AnalysisFlaw> {
        // How far an edge's offer is above its target's distance, and the rounding in that.
        let step = |from: usize, to: usize, weight: D| {
            let [before, weight, after] = [distances[from], weight, distances[to]].map(D::exact);
            let rounding = D::ROUNDING.map_or(0.0, |[relative, least]| {
                4.0 * (relative.exact().1 * (before.1.abs() + weight.1.abs()) + least.exact().1)
            });
            ((before.0 + weight.0 - after.0) as f64 + (before.1 + weight.1 - after.1), rounding)
        };
        // The rounding along the path to each vertex whose distance is proved.
        let (mut slacks, mut waiting) = (vec![None; distances.len()], Vec::new());
        for source in self.sources.iter().map(|&source| source as usize) {
            if distances[source].exact() > (0, 0.0) {
                return Some(AnalysisFlaw::Value(source));
            } else if links[source] == NO_VERTEX && distances[source].exact() == (0, 0.0) {
                slacks[source] = Some(0.0);
                waiting.push((source, 0.0));
            }
        }
        while let Some((from, slack)) = waiting.pop() {
            for (to, weight) in self.leaving(from) {
                let (excess, rounding) = step(from, to, weight);
                if links[to] as usize == from && excess.abs() <= rounding && slacks[to].is_none() {
                    slacks[to] = Some(slack + rounding);
                    waiting.push((to, slack + rounding));
                }
            }
        }
        self.graph.vertices().find_map(|from| {
            let Some(slack) = slacks[from] else {
                return (distances[from] != D::UNREACHED || links[from] != NO_VERTEX)
                    .then_some(AnalysisFlaw::Value(from));
            };
            let improves = |(to, weight): (usize, D)| {
                let (excess, rounding) = step(from, to, weight);
                distances[to] == D::UNREACHED || excess < -(rounding + slack + slacks[to].unwrap_or(0.0))
            };
            self.leaving(from).any(improves).then_some(AnalysisFlaw::Improvable(from))
        })
    }
}
