//! What the iterations share: vectors of either float, and the count of their steps.

use super::SpectralOptions;
use crate::call::{Budget, Call, Outcome};
use crate::{Element, Error, Graph, IterationStatus, Result, Tensor};

pub(super) trait Real: Element + Into<f64> {
    /// A residual below this is rounding.
    const NOISE: f64;

    fn of(value: f64) -> Self;
}

impl Real for f32 {
    const NOISE: f64 = 4.0 * f32::EPSILON as f64;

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

/// A matrix times a vector.
pub(super) type Product<'a, F> = &'a (dyn Fn(&Tensor<F>) -> Result<Tensor<F>> + Sync);

pub(super) fn dot<F: Real>(one: &Tensor<F>, other: &Tensor<F>) -> Result<f64> {
    Ok(one.mul(other)?.sum()?.to_scalar()?.into())
}

pub(super) fn length<F: Real>(vector: &Tensor<F>) -> Result<f64> {
    dot(vector, vector).map(f64::sqrt)
}

/// The vector at length 1, or `other` if it has none.
pub(super) fn unit_or<F: Real>(vector: &Tensor<F>, other: &Tensor<F>) -> Result<Tensor<F>> {
    match length(vector)? {
        0.0 => Ok(other.clone()),
        length => vector.div(F::of(length)),
    }
}

pub(super) struct Steps {
    call: Call,
    _budget: Option<Budget>,
    most: u64,
    pub tolerance: f64,
    pub taken: u64,
    /// The progress so far.
    done: f64,
}

impl Steps {
    /// Begins a call. It also gives the vector of length 1 whose elements are equal.
    pub fn start<F: Real>(graph: &Graph, options: &SpectralOptions) -> Result<(Self, Tensor<F>)> {
        let (call, vertices, value) = (options.call(), graph.vertex_count(), options.tolerance);
        if !(0.0..f64::INFINITY).contains(&value) {
            return Err(Error::BadArgument {
                name: "the tolerance",
                value,
                expected: "finite, and 0 or more",
            });
        }
        let weights = graph.weight_type().map_or(0, |_| 2 * size_of::<F>() * graph.edge_count());
        let _budget = call.reserve(graph.device(), weights + 96 * vertices)?;
        let even = Tensor::full(graph.device(), &[vertices], F::of((vertices as f64).sqrt().recip()))?;
        Ok((
            Self {
                call,
                _budget,
                most: options.iterations,
                tolerance: value.max(F::NOISE),
                taken: 0,
                done: 0.0,
            },
            even,
        ))
    }

    pub fn check(&self) -> Outcome<()> {
        Ok(self.call.check()?)
    }

    /// Counts one more step, unless none is allowed.
    pub fn may_go_on(&mut self) -> Outcome<bool> {
        self.check()?;
        let may = self.taken < self.most;
        self.taken += u64::from(may);
        Ok(may)
    }

    /// Reports the progress that a residual shows, and judges it.
    pub fn has_converged(&mut self, residual: f64) -> bool {
        let has_converged = residual <= self.tolerance;
        self.done =
            if has_converged { 1.0 } else { self.done.max(residual.ln() / self.tolerance.min(0.5).ln()) };
        self.call.report(self.done, self.taken);
        has_converged
    }

    pub fn end(&self, outcome: Outcome<IterationStatus>) -> Result<IterationStatus> {
        outcome.or_else(|stop| stop.into_interruption().map(Into::into))
    }
}
