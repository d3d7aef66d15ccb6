//! Closeness centrality, from a search from each source. With sampled sources it is Eppstein and Wang's estimate (2004).

use cubecl::prelude::InputScalar;

use super::searches::{Batch, Searched, Searcher, Totals};
use super::{PathCentrality, PathCentralityOptions};
use crate::algorithms::analysis::widest_float;
use crate::call::Outcome;
use crate::device::Buffer;
use crate::ops::{find, greatest_bits};
use crate::{Element, ElementType, Error, Graph, Result, Tensor};

/// For each vertex: 1 ÷ its mean distance from the others that reach it, times the share of the others that do. Weights are
/// lengths. A vertex that none reaches, or all at no distance, has 0. For distances to the others, pass the graph's transpose.
///
/// ```
/// use tutte::{Device, Graph, PathCentralityOptions, Tensor, closeness};
///
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 2], &[0u32, 1, /* to */ 1, 2])?;
/// let found = closeness(&Graph::from_edges(&edges, None)?, &PathCentralityOptions::default())?;
/// assert_eq!(format!("{:.3?}", found.scores.to_vec()?), "[0.000, 0.500, 0.667]");
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "closeness_centrality")]
pub fn closeness(graph: &Graph, options: &PathCentralityOptions) -> Result<PathCentrality> {
    let float = widest_float(graph.device());
    let Searched { sums, counts, is_source, others, sources, status } =
        Searcher { float, bytes: 16, measures: true, search }.run(graph, options)?;
    // A source that was searched has counted itself.
    let reached = counts.maximum(&is_source)?.sub(&is_source)?;
    let inverse_means = if float == ElementType::F64 {
        quotients::<f64>(&reached, sums)?
    } else {
        quotients::<f32>(&reached, sums)?
    };
    Ok(PathCentrality {
        scores: reached.cast_rounded::<f32>()?.div(&others)?.mul(&inverse_means)?,
        sources,
        status,
    })
}

fn search(batch: &Batch<'_>, totals: &Totals) -> Outcome<()> {
    let distances = batch.measure()?.distances;
    let most = match distances.element() {
        ElementType::F32 => InputScalar::new(f32::MAX, distances.storage()),
        ElementType::F64 => InputScalar::new(f64::MAX, distances.storage()),
        whole => InputScalar::new(greatest_bits(whole) - 1, distances.storage()),
    };
    Ok(totals.add(&distances, most)?)
}

/// Each count ÷ its sum, or 0 where that is 0. f32 must hold each, even once it is divided by the number of sources.
fn quotients<F: Element + From<f32>>(counts: &Tensor<u32>, sums: Buffer) -> Result<Tensor<f32>> {
    let (sums, zero) = (Tensor::<F>::vector(sums), F::from(0.0));
    let is_zero = sums.equal(zero)?;
    let quotients = counts
        .cast_rounded::<F>()?
        .mask_where(&is_zero, zero)?
        .div(&sums.mask_where(&is_zero, F::from(1.0))?)?;
    let held = quotients.maximum(F::from(1e-28))?.minimum(F::from(f32::MAX))?;
    match find(quotients.not_equal(&held)?.mask_where(&is_zero, 0)?.buffer(), 1)? {
        Some(vertex) => Err(Error::Closeness { vertex }),
        None => quotients.cast_rounded(),
    }
}
