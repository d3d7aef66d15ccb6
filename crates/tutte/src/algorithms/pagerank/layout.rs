//! A graph as PageRank reads it, prepared once and kept with the graph.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::call::Outcome;
use crate::device::Buffer;
use crate::ops::{Csr, DegreeOrder, InEdges, RowPlan, Sharding, Terms, gather, invert, sort_pairs};
use crate::{Element, ElementType, Result, ShardedGraph, Side, Tensor};

/// The transposed graph, with each shard's vertices renumbered by falling in-degree. A vertex's new number is its *place*.
pub(super) struct RankGraph {
    /// The place of each vertex of the caller's graph.
    pub places: Buffer,
    /// The rows of each of this member's shards. Sources ascend within a row.
    pub shards: Vec<InEdges>,
    /// Each vertex's total out-weight, or its out-degree.
    pub out_weights: Buffer,
}

/// A graph keeps one layout for each float type.
struct CachedRankGraph<F>(Arc<RankGraph>, PhantomData<F>);

pub(super) fn of<F: Element>(sharding: &mut Sharding<'_>, graph: &ShardedGraph) -> Outcome<Arc<RankGraph>> {
    let make = |sharding: &mut Sharding<'_>| {
        Ok(CachedRankGraph::<F>(Arc::new(prepare(sharding, graph, F::TYPE)?), PhantomData))
    };
    Ok(graph.derive(sharding, make)?.0.clone())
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

fn prepare(sharding: &mut Sharding<'_>, graph: &ShardedGraph, float: ElementType) -> Outcome<RankGraph> {
    let given = |own: usize| graph.shards()[own].csr();
    let weighed = sharding.each(|own| {
        let csr = given(own);
        csr.device().require_memory(bytes_to_prepare(
            csr.vertices(),
            csr.edges(),
            graph.weight_type(),
            float,
        ))?;
        weighed(csr, float)
    })?;
    let (shards, sums): (Vec<_>, Vec<_>) = weighed.into_iter().unzip();
    let out_weights = sharding.sum(sums)?;
    if graph.weight_type().is_some() {
        WeightRange::of(float).check_out_weights(&out_weights)?;
    }

    let DegreeOrder { order, places } = by_degree(sharding, graph)?;
    let (orders, all_places, placement) =
        (sharding.spread(&order)?, sharding.spread(&places)?, &sharding.placement);
    let shards = placement.each_of(shards, |own, csr: Csr| {
        let by = DegreeOrder { order: orders[own].clone(), places: all_places[own].clone() };
        Ok(placement.devices[own].exclusive(|| {
            let relabelled = csr.relabelled(&by)?;
            drop(csr);
            InEdges::new(relabelled.into_transposed()?, placement.targets(own))
        })?)
    })?;
    Ok(RankGraph { shards, out_weights: gather(&out_weights, &order)?, places })
}

/// The vertices by shard, and then by falling in-degree. So each shard keeps its range.
fn by_degree(sharding: &mut Sharding<'_>, graph: &ShardedGraph) -> Outcome<DegreeOrder> {
    let degrees = sharding.each(|own| graph.shards()[own].csr().in_degrees())?;
    let all =
        DegreeOrder::new(&sharding.assemble_own(&{ degrees })?, graph.edge_count().min(u32::MAX as usize))?;
    if sharding.is_whole() {
        return Ok(all);
    }
    let ends: Vec<u32> = sharding.placement.cuts[1..].iter().map(|&end| end as u32).collect();
    let vertices = Tensor::<u32>::vector(all.order.clone());
    let shards = Tensor::from_slice(graph.device(), &ends)?.searchsorted(&vertices, Side::Right)?;
    let (_, order) = sort_pairs(shards.view().packed()?, all.order, ends.len() as u32)?;
    Ok(DegreeOrder { places: invert(&order)?, order })
}

/// The graph with its weights as `float`, and each vertex's total.
pub(super) fn with_out_weights(csr: &Csr, float: ElementType) -> Result<(Csr, Buffer)> {
    let (csr, totals) = weighed(csr, float)?;
    if csr.weights.is_some() {
        WeightRange::of(float).check_out_weights(&totals)?;
    }
    Ok((csr, totals))
}

/// The same, with totals that may be out of range.
fn weighed(csr: &Csr, float: ElementType) -> Result<(Csr, Buffer)> {
    let range = WeightRange::of(float);
    let Some(weights) = csr.weights.as_ref().map(|weights| range.cast(weights)).transpose()? else {
        return Ok((csr.clone(), range.cast(&csr.out_degrees()?)?));
    };
    let plan = RowPlan::new(&csr.offsets)?;
    let sums = plan.allocate(float, 1)?;
    plan.sum(&Terms::of(&weights), 1, None, &sums)?;
    Ok((Csr { weights: Some(weights), ..csr.clone() }, sums.rows))
}
