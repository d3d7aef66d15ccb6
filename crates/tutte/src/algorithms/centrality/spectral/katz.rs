//! Katz centrality (1953), as the sum of ever longer walks.
//!
//! Large scores do not show that the sum diverges: on a graph without cycles it always ends. The proof is a set of vertices among
//! which one more step lowers no score, since the matrix then has an eigenvalue of at least 1 (Collatz and Wielandt).

use super::SpectralOptions;
use super::vector::{Product, Real, Steps, length, unit_or};
use crate::call::Outcome;
use crate::ops::cast_rounded;
use crate::tensor::View;
use crate::{ElementType, Error, Graph, IterationStatus, PlusTimes, Result, Tensor};

/// How often a search for that set drops the vertices that fail.
const PRUNINGS: usize = 16;

/// Each vertex's Katz centrality.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Katz {
    /// The scores, whose squares add up to 1. Unless they have converged, they are only the last iteration's.
    pub scores: Tensor<f32>,
    /// The iterations that were run.
    pub iterations: u64,
    /// Why it stopped.
    pub status: IterationStatus,
}

/// Scores in which each vertex has 1, plus `alpha` times the weighted sum of those that point to it; they are then normalised.
///
/// networkx's `alpha` is 0.1. It must be below 1 ÷ the [greatest eigenvalue](crate::Eigenvector::eigenvalue). Above that the status
/// is [`IterationStatus::Diverged`], and close to it the iterations may run out.
///
/// ```
/// use tutte::{Device, Graph, SpectralOptions, Tensor, katz_centrality};
///
/// let graph = Graph::from_edges(&Tensor::from_shape(&Device::auto()?, &[2, 1], &[0u32, 1])?, None)?;
/// let found = katz_centrality(&graph, 1.0 / 3.0, &SpectralOptions::default())?;
/// assert_eq!(format!("{:.3?}", found.scores.to_vec()?), "[0.600, 0.800]");
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn katz_centrality(graph: &Graph, alpha: f64, options: &SpectralOptions) -> Result<Katz> {
    if !(0.0..f32::MAX.into()).contains(&alpha) {
        return Err(Error::BadArgument { name: "alpha", value: alpha, expected: "finite, and 0 or more" });
    }
    if graph.device().supports(ElementType::F64) {
        solve::<f64>(graph, alpha, options)
    } else {
        solve::<f32>(graph, alpha, options)
    }
}

fn solve<F: Real>(graph: &Graph, alpha: f64, options: &SpectralOptions) -> Result<Katz> {
    let ((mut steps, mut scores), mut incoming) = (Steps::start::<F>(graph, options)?, graph.reversed()?);
    if let Some(weights) = &incoming.csr().weights {
        incoming = incoming.reweighted(cast_rounded(&View::vector(weights), F::TYPE)?.buffer);
    }
    let outcome =
        iterate(&|vector| incoming.spmv(PlusTimes, vector, None)?.mul(F::of(alpha)), &mut scores, &mut steps);
    Ok(Katz { status: steps.end(outcome)?, scores: scores.cast_rounded()?, iterations: steps.taken })
}

/// The scores stay at length 1, so each vertex's `own` term shrinks as the true ones grow.
fn iterate<F: Real>(
    product: Product<'_, F>,
    scores: &mut Tensor<F>,
    steps: &mut Steps,
) -> Outcome<IterationStatus> {
    let (mut own, least) =
        ((scores.len() as f64).sqrt().recip(), if F::TYPE == ElementType::F64 { 1e-290 } else { 1e-35 });
    while steps.may_go_on()? {
        let (next, growth, change) = scores.device().exclusive(|| {
            let next = product(scores)?.add(F::of(own))?;
            Ok::<_, Error>((unit_or(&next, scores)?, length(&next)?, length(&next.sub(&*scores)?)?))
        })?;
        if steps.has_converged(change) {
            return Ok(IterationStatus::Converged);
        }
        own /= growth;
        let is_lost = own < least || own.is_nan();
        if (is_lost || steps.taken.is_power_of_two()) && proves_divergence(product, scores)? {
            return Ok(IterationStatus::Diverged);
        } else if is_lost {
            return Err(Error::Overflow {
                what: "greatest Katz score",
                position: Vec::new(),
                element: F::TYPE,
            }
            .into());
        }
        *scores = next;
    }
    Ok(IterationStatus::IterationLimit)
}

fn proves_divergence<F: Real>(product: Product<'_, F>, scores: &Tensor<F>) -> Result<bool> {
    let (zero, mut kept) = (F::of(0.0), scores.clone());
    for _ in 0..PRUNINGS {
        let falls = product(&kept)?.less(&kept)?;
        if falls.sum()?.to_scalar()? == 0 {
            return Ok(kept.greater(zero)?.sum()?.to_scalar()? > 0);
        }
        kept = kept.mask_where(&falls, zero)?;
    }
    Ok(false)
}
