//! The L1 error bound of power iteration, rounding included.
//!
//! An exact step shrinks the L1 error e by the damping d. A computed step also adds at most
//! ρ (1 + e), where ρ is the unit roundoff times the most roundings that any bit of rank meets in a
//! step: all terms are non-negative, so relative errors add. With c = d + ρ, and the change between
//! the last two vectors, the new error is at most both c e + ρ and (c × change + ρ) ÷ (1 − c). The
//! device keeps the lesser. It cannot fall below ρ ÷ (1 − c), the floor.

use tutte_kernels::algorithms::pagerank::ErrorBoundLaunch;

use super::PageRankOptions;
use crate::costs::epsilon;
use crate::device::Portable;
use crate::{Backend, ElementType};

/// No two probability vectors are further apart, with room for the rounding of one of them.
pub(super) const START: f64 = 2.0 + 1.0 / 4096.0;

/// The roundings on the way along an edge: the degree's cast 1, a batch of terms 3, the row's and the hub's sums 2, the
/// damping and its product 2, adding the teleported rank 1. Teleported rank meets as many: the dangling sums 2, the
/// damping 2, adding 1 − damping 1, casting the count 1, adding 1, and two to spare. One more covers every second-order
/// term. Each path also has one division.
const ROUNDINGS: f64 = 10.0;

/// What weights add: casts above and below the division, their total, and the product. Edge weights
/// and the personalization lie on different paths, so this counts once.
const WEIGHT_ROUNDINGS: f64 = 4.0;

/// WGSL lets a quotient be 2.5 ulp off, which is five roundings. Elsewhere it is one.
const WGSL_DIVISION: f64 = 5.0;

/// Covers the plain summation of the change, and the arithmetic of the bound itself.
const MARGIN: f64 = 1.001;

/// How near to the floor the bound must come before more steps count as useless.
const NEAR_FLOOR: f64 = 1.1;

#[derive(Clone, Copy)]
pub(super) struct ErrorBound {
    float: ElementType,
    contraction: f64,
    rounding: f64,
    gain: f64,
    /// The bound at which the device halts; negative for a fixed number of steps.
    pub goal: f64,
}

impl ErrorBound {
    pub fn new(backend: Backend, float: ElementType, weighted: bool, options: &PageRankOptions) -> Self {
        Self::with_roundings(backend, float, weighted, 0, options)
    }

    /// For a step whose out-weights have met `more` roundings.
    pub fn with_roundings(
        backend: Backend,
        float: ElementType,
        weighted: bool,
        more: usize,
        options: &PageRankOptions,
    ) -> Self {
        let roundoff = epsilon(float) / 2.0;
        let division = if backend == Backend::Wgpu { WGSL_DIVISION } else { 1.0 };
        let weights = if weighted || options.personalization.is_some() { WEIGHT_ROUNDINGS } else { 0.0 };
        let rounding = (ROUNDINGS + division + weights + more as f64) * roundoff;
        // Four more roundoffs keep the device's own c e + ρ from rounding down.
        let contraction = options.damping + rounding + 4.0 * roundoff;
        // With a damping within rounding of 1, nothing can be proved: the huge gain says so.
        let gain = MARGIN / (1.0 - contraction).max(roundoff * roundoff);
        let goal = match options.iterations {
            Some(_) => -1.0,
            None => (options.tolerance * (1.0 - 2.0 * roundoff))
                .max(NEAR_FLOOR * rounding * gain)
                .min(2.0 * START),
        };
        Self { float, contraction, rounding, gain, goal }
    }

    pub fn arg(&self) -> ErrorBoundLaunch<Portable> {
        let [contraction, rounding, gain, goal] =
            [self.contraction, self.rounding, self.gain, self.goal].map(|value| self.float.scalar(value));
        ErrorBoundLaunch::new(contraction, rounding, gain, goal)
    }

    /// Progress towards the goal at this `error`, on a log scale, since the error falls by a steady factor.
    pub fn fraction(&self, error: f64) -> f64 {
        if self.goal > 0.0 && self.goal < START {
            (START / error).ln() / (START / self.goal).ln()
        } else {
            0.0
        }
    }
}
