//! Eigenvector, Katz and HITS scores, from sparse products in the device's widest float.
//!
//! The first eigenvector of a symmetric matrix, as HITS and undirected graphs have, is found by Lanczos' method. That of any other
//! is found by power iteration. The error is about the residual ÷ the gap to the next eigenvalue, which is not known and may be
//! tiny. So by default each goes on until little but rounding is left.

mod katz;
mod lanczos;
mod vector;

pub use self::katz::{Katz, katz_centrality};
use self::vector::{Product, Real, Steps, length, unit_or};
use crate::algorithms::analysis::{call_options, scaled_weights};
use crate::call::Outcome;
use crate::{Control, ElementType, Error, Graph, IterationStatus, PlusTimes, Result, Tensor};

/// The part of itself that a vector keeps in a power iteration. Without it, that of a cycle would go round for ever.
const SHIFT: f64 = 0.25;

/// Options for [`eigenvector_centrality`], [`katz_centrality`] and [`hits`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpectralOptions {
    pub(super) tolerance: f64,
    iterations: u64,
    memory_budget: Option<u64>,
    control: Control,
}

call_options!(SpectralOptions);

impl Default for SpectralOptions {
    fn default() -> Self {
        Self { tolerance: 1e-12, iterations: 10_000, memory_budget: None, control: Control::default() }
    }
}

impl SpectralOptions {
    /// The residual at which to stop: how much one more product would change the scores, as a part of their Euclidean length. The
    /// error can be far more. The default is 10⁻¹², and a device without f64 stops at about 10⁻⁷.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most iterations. The default is 10,000.
    #[must_use]
    pub fn iterations(self, iterations: u64) -> Self {
        Self { iterations, ..self }
    }
}

/// Each vertex's eigenvector centrality.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eigenvector {
    /// The scores, whose squares add up to 1. Unless they have converged, they may be far off.
    pub scores: Tensor<f32>,
    /// Their eigenvalue, which is the graph's spectral radius.
    pub eigenvalue: f64,
    /// The iterations that were run.
    pub iterations: u64,
    /// Why it stopped.
    pub status: IterationStatus,
}

/// Each vertex's scores as a hub and as an authority.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hits {
    /// How much a vertex points to authorities. They add up to 1.
    pub hubs: Tensor<f32>,
    /// How much hubs point to a vertex. They add up to 1.
    pub authorities: Tensor<f32>,
    /// The iterations that were run.
    pub iterations: u64,
    /// Why it stopped.
    pub status: IterationStatus,
}

/// Scores in which each vertex's is proportional to the weighted sum of those that point to it.
///
/// In a graph that is not strongly connected, only the densest strong component and what it reaches have a score.
///
/// ```
/// use tutte::{Device, Graph, SpectralOptions, Tensor, eigenvector_centrality};
///
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 2], &[0u32, 1, /* to */ 1, 2])?;
/// let found = eigenvector_centrality(&Graph::from_edges(&edges, None)?.undirected()?, &SpectralOptions::default())?;
/// assert_eq!(format!("{:.3?}", found.scores.to_vec()?), "[0.500, 0.707, 0.500]");
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn eigenvector_centrality(graph: &Graph, options: &SpectralOptions) -> Result<Eigenvector> {
    if graph.device().supports(ElementType::F64) {
        eigenvector_in::<f64>(graph, options)
    } else {
        eigenvector_in::<f32>(graph, options)
    }
}

/// Kleinberg's hubs and authorities: the first singular vectors of the weighted adjacency matrix. Without edges, all are equal.
#[doc(alias = "hubs", alias = "authorities")]
pub fn hits(graph: &Graph, options: &SpectralOptions) -> Result<Hits> {
    if graph.device().supports(ElementType::F64) {
        hits_in::<f64>(graph, options)
    } else {
        hits_in::<f32>(graph, options)
    }
}

fn eigenvector_in<F: Real>(graph: &Graph, options: &SpectralOptions) -> Result<Eigenvector> {
    let (mut steps, mut scores) = Steps::start::<F>(graph, options)?;
    let (incoming, unit) = scaled(&graph.reversed()?)?;
    let product = |vector: &Tensor<F>| incoming.spmv(PlusTimes, vector, None);
    let iterate = if graph.is_undirected()? { lanczos::iterate } else { power_iterate };
    let outcome = iterate(&product, &mut scores, &mut steps);
    let (status, eigenvalue) = (steps.end(outcome)?, length(&product(&scores)?)? * unit);
    Ok(Eigenvector { scores: scores.cast_rounded()?, eigenvalue, iterations: steps.taken, status })
}

fn hits_in<F: Real>(graph: &Graph, options: &SpectralOptions) -> Result<Hits> {
    let (mut steps, mut authorities) = Steps::start::<F>(graph, options)?;
    let (outgoing, incoming) = (scaled(graph)?.0, scaled(&graph.reversed()?)?.0);
    let to_hubs = |authorities: &Tensor<F>| outgoing.spmv(PlusTimes, authorities, None);
    let outcome = lanczos::iterate(
        &|vector| incoming.spmv(PlusTimes, &to_hubs(vector)?, None),
        &mut authorities,
        &mut steps,
    );
    let (status, shares) =
        (steps.end(outcome)?, |scores: &Tensor<F>| scores.div(&scores.sum()?)?.cast_rounded());
    let hubs = shares(&unit_or(&to_hubs(&authorities)?, &authorities)?)?;
    Ok(Hits { hubs, authorities: shares(&authorities)?, iterations: steps.taken, status })
}

/// The graph with weights near 1, and the unit that they are in.
fn scaled(graph: &Graph) -> Result<(Graph, f64)> {
    let Some(weights) = &graph.csr().weights else { return Ok((graph.clone(), 1.0)) };
    let (weights, unit) = scaled_weights(weights)?;
    Ok((graph.reweighted(weights), unit))
}

fn power_iterate<F: Real>(
    product: Product<'_, F>,
    scores: &mut Tensor<F>,
    steps: &mut Steps,
) -> Outcome<IterationStatus> {
    while steps.may_go_on()? {
        let (next, change) = scores.device().exclusive(|| {
            let turned = unit_or(&product(scores)?, scores)?;
            Ok::<_, Error>((
                unit_or(&turned.add(&scores.mul(F::of(SHIFT))?)?, scores)?,
                length(&turned.sub(&*scores)?)?,
            ))
        })?;
        *scores = next;
        if steps.has_converged(change) {
            return Ok(IterationStatus::Converged);
        }
    }
    Ok(IterationStatus::IterationLimit)
}
