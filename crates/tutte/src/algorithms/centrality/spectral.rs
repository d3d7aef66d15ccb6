//! Eigenvector, Katz and HITS scores, by power iteration on the sparse product, in the device's widest float.
//!
//! An iteration that changes little may still be far from its limit. So each estimates the rate at which its changes shrink, and
//! stops when all that are still to come would add up to less than the tolerance.

use crate::algorithms::analysis::{call_options, scaled_weights};
use crate::call::{Call, Outcome, Stop};
use crate::ops::{Csr, cast_rounded};
use crate::tensor::View;
use crate::{Control, Element, ElementType, Error, Graph, IterationStatus, PlusTimes, Result, Tensor};

/// The part of itself that a vector keeps in each iteration. Without it, that of a bipartite graph would swing for ever.
const SHIFT: f64 = 0.25;

/// Katz scores this long have diverged.
const DIVERGED: f64 = 1e15;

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
        Self { tolerance: 1e-7, iterations: 10_000, memory_budget: None, control: Control::default() }
    }
}

impl SpectralOptions {
    /// The estimated error at which to stop, as a part of the scores' Euclidean length. The default is 10⁻⁷. A device without f64
    /// stops once only rounding is left.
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

/// Each vertex's eigenvector or Katz centrality.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpectralCentrality {
    /// The scores, whose squares add up to 1. Unless they have converged, they are only the last iteration's.
    pub scores: Tensor<f32>,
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
pub fn eigenvector_centrality(graph: &Graph, options: &SpectralOptions) -> Result<SpectralCentrality> {
    Ok(solve(graph, Kind::Eigenvector, options)?.0)
}

/// Scores in which each vertex has 1, plus `alpha` times the weighted sum of those that point to it; they are then normalised.
/// networkx's `alpha` is 0.1. It must be below 1 ÷ the greatest eigenvalue. Above that the status is
/// [`IterationStatus::Diverged`], and close to it the iterations run out.
pub fn katz_centrality(graph: &Graph, alpha: f64, options: &SpectralOptions) -> Result<SpectralCentrality> {
    if !(0.0..f32::MAX.into()).contains(&alpha) {
        return Err(Error::BadArgument { name: "alpha", value: alpha, expected: "finite, and 0 or more" });
    }
    Ok(solve(graph, Kind::Katz(alpha), options)?.0)
}

/// Kleinberg's hubs and authorities: the first singular vectors of the weighted adjacency matrix. Without edges, all are equal.
#[doc(alias = "hubs", alias = "authorities")]
pub fn hits(graph: &Graph, options: &SpectralOptions) -> Result<Hits> {
    let (SpectralCentrality { scores, iterations, status }, hubs) = solve(graph, Kind::Authorities, options)?;
    let shares = |scores: &Tensor<f32>| scores.div(&scores.sum()?);
    Ok(Hits {
        hubs: shares(hubs.as_ref().unwrap_or(&scores))?,
        authorities: shares(&scores)?,
        iterations,
        status,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Eigenvector,
    Katz(f64),
    Authorities,
}

trait Real: Element + Into<f64> {
    /// A change below this is rounding.
    const NOISE: f64;

    fn of(value: f64) -> Self;
}

impl Real for f32 {
    const NOISE: f64 = 2.0 * f32::EPSILON as f64;

    fn of(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    const NOISE: f64 = 8.0 * f64::EPSILON;

    fn of(value: f64) -> Self {
        value
    }
}

/// The scores, and for authorities the hubs.
type Solved = (SpectralCentrality, Option<Tensor<f32>>);

fn solve(graph: &Graph, kind: Kind, options: &SpectralOptions) -> Result<Solved> {
    if !(options.tolerance >= 0.0 && options.tolerance.is_finite()) {
        return Err(Error::BadArgument {
            name: "the tolerance",
            value: options.tolerance,
            expected: "finite, and 0 or more",
        });
    }
    if graph.device().supports(ElementType::F64) {
        solve_in::<f64>(graph, kind, options)
    } else {
        solve_in::<f32>(graph, kind, options)
    }
}

fn solve_in<F: Real>(graph: &Graph, kind: Kind, options: &SpectralOptions) -> Result<Solved> {
    let (call, device, vertices) = (options.call(), graph.device(), graph.vertex_count());
    let weights = graph.weight_type().map_or(0, |_| 2 * size_of::<F>() * graph.edge_count());
    let _budget = call.reserve(device, weights + 96 * vertices)?;
    // Only Katz's scores depend on the weights' unit.
    let in_floats = |graph: &Graph| {
        let weights = match (&graph.csr().weights, kind) {
            (None, _) => return Ok(graph.clone()),
            (Some(weights), Kind::Katz(_)) => cast_rounded(&View::vector(weights), F::TYPE)?.buffer,
            (Some(weights), _) => scaled_weights(weights)?,
        };
        Result::Ok(Graph::new(Csr { weights: Some(weights), ..graph.csr().clone() }))
    };
    let (incoming, outgoing) =
        (in_floats(&graph.reversed()?)?, (kind == Kind::Authorities).then(|| in_floats(graph)).transpose()?);
    let to_hubs = |scores: &Tensor<F>| {
        outgoing.as_ref().map(|graph| unit_or(&graph.spmv(PlusTimes, scores, None)?, scores)).transpose()
    };
    let step = |scores: &Tensor<F>| {
        let product = incoming.spmv(PlusTimes, to_hubs(scores)?.as_ref().unwrap_or(scores), None)?;
        match kind {
            Kind::Katz(alpha) => product.mul(F::of(alpha))?.add(F::of(1.0)),
            Kind::Authorities => unit_or(&product, scores),
            Kind::Eigenvector => {
                unit_or(&unit_or(&product, scores)?.add(&scores.mul(F::of(SHIFT))?)?, scores)
            }
        }
    };
    let start = if matches!(kind, Kind::Katz(_)) { 1.0 } else { (vertices as f64).sqrt().recip() };
    let mut power = Power { scores: Tensor::full(device, &[vertices], F::of(start))?, iterations: 0 };
    let status =
        power.iterate(step, options, &call).or_else(|stop| Stop::into_interruption(stop).map(Into::into))?;
    let scores = unit_or(&power.scores, &power.scores)?;
    let hubs = to_hubs(&scores)?.map(|hubs| hubs.cast_rounded()).transpose()?;
    Ok((SpectralCentrality { scores: scores.cast_rounded()?, iterations: power.iterations, status }, hubs))
}

fn length<F: Real>(vector: &Tensor<F>) -> Result<f64> {
    Ok(vector.mul(vector)?.sum()?.to_scalar()?.into().sqrt())
}

/// The vector at length 1, or `other` if it has none.
fn unit_or<F: Real>(vector: &Tensor<F>, other: &Tensor<F>) -> Result<Tensor<F>> {
    match length(vector)? {
        0.0 => Ok(other.clone()),
        length => vector.div(F::of(length)),
    }
}

struct Power<F> {
    scores: Tensor<F>,
    iterations: u64,
}

impl<F: Real> Power<F> {
    fn iterate(
        &mut self,
        step: impl Fn(&Tensor<F>) -> Result<Tensor<F>> + Sync,
        options: &SpectralOptions,
        call: &Call,
    ) -> Outcome<IterationStatus> {
        // The last two changes. Those of a bipartite graph shrink evenly only over two iterations.
        let (mut earlier, mut done) = ([0.0f64; 2], 0.0f64);
        while self.iterations < options.iterations {
            call.check()?;
            let (next, size, change) = self.scores.device().exclusive(|| {
                let next = step(&self.scores)?;
                Ok::<_, Error>((next.clone(), length(&next)?, length(&next.sub(&self.scores)?)?))
            })?;
            if size >= DIVERGED || size.is_nan() {
                return Ok(IterationStatus::Diverged);
            }
            (self.scores, self.iterations) = (next, self.iterations + 1);
            let rate = (change / earlier[0]).sqrt();
            let to_come =
                if rate < 1.0 { change.max(earlier[1] * rate) / (1.0 - rate) } else { f64::INFINITY };
            if change <= F::NOISE * size || to_come <= options.tolerance * size {
                call.report(1.0, self.iterations);
                return Ok(IterationStatus::Converged);
            }
            done = done.max((to_come / size).ln() / options.tolerance.clamp(F::NOISE, 0.5).ln());
            call.report(done, self.iterations);
            earlier = [earlier[1], change];
        }
        Ok(IterationStatus::IterationLimit)
    }
}
