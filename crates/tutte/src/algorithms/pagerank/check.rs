//! An independent check of PageRank scores.

use super::PageRankOptions;
use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::ops::read_weights;
use crate::{Element, ElementType, Graph, Result, Tensor};

/// How far scores are from the exact PageRank, judged by their residual.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PageRankCheck {
    /// How far the scores are from solving PageRank's equations, in total (L1).
    pub residual: f64,
    /// The scores' L1 error is at least this.
    pub least_error: f64,
    /// The scores' L1 error is at most this.
    pub most_error: f64,
}

impl PageRankCheck {
    /// Whether the residual is one that scores within `error_bound` can have. NaN never is.
    pub fn agrees_with(&self, error_bound: f64) -> bool {
        self.least_error <= error_bound
    }
}

/// Measures how well `scores` solve the equations that `options` pose for `graph`.
///
/// It shares nothing with the solver: it downloads the graph as it was given and, in f64 on the
/// host, pushes each score along its out-edges.
pub fn check_pagerank<F: Element>(
    graph: &Graph,
    options: &PageRankOptions,
    scores: &Tensor<F>,
) -> Result<PageRankCheck> {
    options.validate(graph.device(), graph.vertex_count())?;
    let (csr, damping) = (graph.csr(), options.damping);
    scores.view().require_vector("the score tensor", graph.device(), csr.vertices())?;
    let scores = scores.view().pack()?.to_f64()?;
    let (offsets, targets) = (csr.offsets.to_vec::<u32>()?, csr.targets.to_vec::<u32>()?);
    let weights = csr.weights.as_ref().map(|weights| weights.to_f64()).transpose()?;
    let weight = |edge: usize| weights.as_ref().map_or(1.0, |weights| weights[edge]);
    let teleport = match &options.personalization {
        Some(view) => read_weights("personalization entry", view)?.to_f64()?,
        None => vec![1.0; scores.len()],
    };
    let teleport_total: f64 = teleport.iter().sum();
    if !teleport.is_empty() {
        WeightRange::of(ElementType::F64).check_total("the personalization's entries", teleport_total)?;
    }

    let mut received = vec![0.0; scores.len()];
    let mut teleporting = 1.0 - damping;
    for (ends, score) in offsets.windows(2).zip(&scores) {
        let edges = ends[0] as usize..ends[1] as usize;
        let out_weight: f64 = edges.clone().map(weight).sum();
        if out_weight > 0.0 {
            let share = damping * score / out_weight;
            edges.for_each(|edge| received[targets[edge] as usize] += share * weight(edge));
        } else {
            teleporting += damping * score;
        }
    }
    let misfit = |vertex: usize| {
        (received[vertex] + teleporting * teleport[vertex] / teleport_total - scores[vertex]).abs()
    };
    let residual: f64 = (0..scores.len()).map(misfit).sum();

    // These plain sums round too, by at most a roundoff for each term.
    let own_rounding = (csr.edges() + 2 * csr.vertices() + 8) as f64 * f64::EPSILON;
    let least = if residual < own_rounding { 0.0 } else { residual - own_rounding };
    Ok(PageRankCheck {
        residual,
        least_error: least / (1.0 + damping),
        most_error: (residual + own_rounding) / (1.0 - damping),
    })
}
