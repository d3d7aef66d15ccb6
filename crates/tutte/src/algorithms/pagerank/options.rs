//! The options of PageRank.

use std::fmt;

use super::bound::ErrorBound;
use crate::tensor::View;
use crate::{Backend, Control, Device, Element, ElementType, Error, Graph, Result, Tensor};

/// Options for [`pagerank`](crate::pagerank()). Start from the default and set what you need.
#[derive(Clone)]
#[non_exhaustive]
pub struct PageRankOptions {
    pub(super) damping: f64,
    pub(super) tolerance: f64,
    pub(super) max_iterations: u64,
    pub(super) iterations: Option<u64>,
    pub(super) personalization: Option<View>,
    pub(super) start: Option<View>,
    pub(super) control: Control,
}

impl Default for PageRankOptions {
    fn default() -> Self {
        Self {
            damping: 0.85,
            tolerance: 1e-5,
            max_iterations: 100_000,
            iterations: None,
            personalization: None,
            start: None,
            control: Control::default(),
        }
    }
}

impl PageRankOptions {
    /// The probability of following an edge: at least 0 and below 1. The default is 0.85.
    #[must_use]
    pub fn damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// Stops once the total (L1) error is sure to be within this. The default is 10⁻⁵.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Gives up after this many steps. The default is 100,000.
    #[must_use]
    pub fn max_iterations(self, max_iterations: u64) -> Self {
        Self { max_iterations, ..self }
    }

    /// Takes exactly this many steps. The tolerance then decides only the status.
    #[must_use]
    pub fn iterations(self, iterations: u64) -> Self {
        Self { iterations: Some(iterations), ..self }
    }

    /// Teleports to each vertex in proportion to its entry here, instead of uniformly. The entries must not be
    /// negative, and need not sum to 1.
    #[doc(alias = "teleport", alias = "ppr")]
    #[must_use]
    pub fn personalization<W: Element>(self, weights: &Tensor<W>) -> Self {
        Self { personalization: Some(weights.view()), ..self }
    }

    /// Starts from these scores, scaled to sum to 1, instead of from equal ones. Scores of a similar
    /// graph save steps.
    #[must_use]
    pub fn warm_start<W: Element>(self, scores: &Tensor<W>) -> Self {
        Self { start: Some(scores.view()), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }

    /// Whether f32 is sure to reach the tolerance on this graph. If not, [`pagerank`](crate::pagerank())
    /// may stop at its precision limit, and [`pagerank_f64`](crate::pagerank_f64) is the one to call.
    pub fn suits_f32(&self, graph: &Graph) -> bool {
        self.suits_f32_on(graph.device().info().backend, graph.weight_type().is_some())
    }

    /// Like [`suits_f32`](Self::suits_f32), but before there is a graph, for choosing a device. `weighted` says whether
    /// edges or seeds have weights.
    pub fn suits_f32_on(&self, backend: Backend, weighted: bool) -> bool {
        // Shards round once more, in adding up out-weights.
        let bound = ErrorBound::with_roundings(backend, ElementType::F32, weighted, 1, self);
        self.iterations.is_some() || bound.goal <= self.tolerance
    }

    pub(super) fn step_limit(&self) -> u64 {
        self.iterations.unwrap_or(self.max_iterations)
    }

    /// What every member of a team must have the same.
    pub(super) fn terms(&self) -> Result<impl std::hash::Hash> {
        let bytes =
            |vector: &Option<View>| vector.as_ref().map(|vector| vector.pack()?.to_bytes()).transpose();
        let numbers = [self.damping, self.tolerance].map(f64::to_bits);
        Ok((
            numbers,
            self.max_iterations,
            self.iterations,
            bytes(&self.personalization)?,
            bytes(&self.start)?,
        ))
    }

    pub(super) fn validate(&self, device: &Device, vertices: usize) -> Result<()> {
        if !(0.0..1.0).contains(&self.damping) {
            return Err(Error::BadArgument {
                name: "the damping",
                value: self.damping,
                expected: "at least 0 and below 1",
            });
        }
        if !(self.tolerance > 0.0 && self.tolerance.is_finite()) {
            return Err(Error::BadArgument {
                name: "the tolerance",
                value: self.tolerance,
                expected: "positive and finite",
            });
        }
        for (what, vector) in
            [("the personalization", &self.personalization), ("the warm start", &self.start)]
        {
            vector.as_ref().map(|vector| vector.require_vector(what, device, vertices)).transpose()?;
        }
        Ok(())
    }
}

impl fmt::Debug for PageRankOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PageRankOptions")
            .field("damping", &self.damping)
            .field("tolerance", &self.tolerance)
            .field("max_iterations", &self.max_iterations)
            .field("iterations", &self.iterations)
            .field("personalized", &self.personalization.is_some())
            .field("warm_start", &self.start.is_some())
            .field("control", &self.control)
            .finish()
    }
}
