//! A graph as PageRank reads it, prepared once and kept with the graph.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::device::Buffer;
use crate::ops::{Csr, DegreeOrder, RowPlan, Terms, gather};
use crate::{Element, ElementType, Graph, Result};

/// The transposed graph, with vertices renumbered by falling in-degree. A vertex's new number is its *place*.
pub(super) struct RankGraph {
    /// The place of each vertex of the caller's graph.
    pub places: Buffer,
    /// The rows of in-edges.
    pub plan: RowPlan,
    /// The source of each in-edge, ascending within a row.
    pub sources: Buffer,
    pub weights: Option<Buffer>,
    /// Each vertex's total out-weight, or its out-degree.
    pub out_weights: Buffer,
}

/// A graph keeps one layout for each float type.
struct CachedRankGraph<F>(Arc<RankGraph>, PhantomData<F>);

pub(super) fn of<F: Element>(graph: &Graph) -> Result<Arc<RankGraph>> {
    Ok(graph.derive(|csr| Ok(CachedRankGraph::<F>(Arc::new(prepare(csr, F::TYPE)?), PhantomData)))?.0.clone())
}

/// The most memory, beside the graph's own, that preparing and solving take.
pub(super) fn bytes_to_prepare(
    vertices: usize,
    edges: usize,
    weight: Option<ElementType>,
    float: ElementType,
) -> u64 {
    let size = float.size() as u64;
    let per_edge = weight.map_or(0, |_| size);
    Csr::bytes_to_build(vertices, edges, weight.map(|_| float))
        + per_edge * edges as u64
        + (20 + 4 * size) * vertices as u64
}

fn prepare(csr: &Csr, float: ElementType) -> Result<RankGraph> {
    let weight = csr.weights.as_ref().map(Buffer::element);
    csr.device().require_memory(bytes_to_prepare(csr.vertices(), csr.edges(), weight, float))?;
    let (csr, out_weights) = with_out_weights(csr, float)?;
    let by_degree = DegreeOrder::new(&csr.in_degrees()?, csr.edges())?;
    let relabelled = csr.relabelled(&by_degree)?;
    drop(csr);
    let incoming = relabelled.into_transposed()?;
    Ok(RankGraph {
        plan: RowPlan::new(&incoming.offsets)?,
        sources: incoming.targets,
        weights: incoming.weights,
        out_weights: gather(&out_weights, &by_degree.order)?,
        places: by_degree.places,
    })
}

/// The graph with its weights as `float`, and each vertex's total.
pub(super) fn with_out_weights(csr: &Csr, float: ElementType) -> Result<(Csr, Buffer)> {
    let range = WeightRange::of(float);
    let weights = csr.weights.as_ref().map(|weights| range.cast(weights)).transpose()?;
    let csr = Csr { weights, ..csr.clone() };
    let out_weights = match &csr.weights {
        Some(weights) => out_weights(&csr, weights, range)?,
        None => range.cast(&csr.out_degrees()?)?,
    };
    Ok((csr, out_weights))
}

fn out_weights(csr: &Csr, weights: &Buffer, range: WeightRange) -> Result<Buffer> {
    let plan = RowPlan::new(&csr.offsets)?;
    let sums = plan.allocate(weights.element(), 1)?;
    plan.sum(&Terms::of(weights), 1, None, &sums)?;
    let totals = sums.rows;
    range.check_out_weights(&totals)?;
    Ok(totals)
}
