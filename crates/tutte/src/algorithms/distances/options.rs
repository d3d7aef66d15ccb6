//! The options of an SSSP search.

use super::Distance;
use crate::Control;

/// A way to find distances. All give the same answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DistanceMethod {
    /// Near-far buckets (delta-stepping), or a direction-optimising breadth-first search if there are no weights.
    NearFar,
    /// Harish and Narayanan's form of Bellman-Ford. It scans every edge in each round, and needs as many rounds as the
    /// longest shortest path has edges, but it needs no atomics.
    Mask,
}

/// Options for [`distances`](crate::distances()). `D` is the type of the distances.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DistanceOptions<D: Distance> {
    pub(super) limit: D,
    pub(super) reversed: bool,
    pub(super) predecessors: bool,
    pub(super) method: Option<DistanceMethod>,
    pub(super) control: Control,
}

impl<D: Distance> Default for DistanceOptions<D> {
    fn default() -> Self {
        Self {
            limit: D::UNREACHED,
            reversed: false,
            predecessors: false,
            method: None,
            control: Control::default(),
        }
    }
}

impl<D: Distance> DistanceOptions<D> {
    /// Leaves vertices further than this unreached.
    #[must_use]
    pub fn max_distance(self, limit: D) -> Self {
        Self { limit, ..self }
    }

    /// Follows edges backwards, which gives each vertex's distance to the nearest source.
    #[must_use]
    pub fn reversed(self, reversed: bool) -> Self {
        Self { reversed, ..self }
    }

    /// Also finds the predecessors, which costs a pass over the edges.
    #[must_use]
    pub fn predecessors(self, predecessors: bool) -> Self {
        Self { predecessors, ..self }
    }

    /// Sets the method. By default it is near-far, except for 64-bit distances on wgpu.
    #[must_use]
    pub fn method(self, method: DistanceMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback, which is told only the rounds so far.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }
}
