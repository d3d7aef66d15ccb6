//! The options of routes and of distance matrices.

use super::Coordinates;
use super::heuristic::HeuristicChoice;
use crate::call::Call;
use crate::{Control, Distance, Tensor};

/// How a batch of searches uses the device. Both ways give the same answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RouteMethod {
    /// Many searches at once, a cube for each, in waves that fit the memory budget.
    Batched,
    /// One search after another, each on the whole device, which suits a few on a large graph.
    WholeDevice,
}

/// The settings that routes and distance matrices share.
#[derive(Clone, Debug, Default)]
pub(super) struct SearchSettings {
    pub method: Option<RouteMethod>,
    pub memory_budget: Option<u64>,
    pub control: Control,
}

/// Options for [`routes`](crate::routes()). `D` is the type of the costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RouteOptions<D: Distance> {
    pub(super) paths: bool,
    pub(super) heuristic: HeuristicChoice<D>,
    pub(super) limit: D,
    pub(super) plan: SearchSettings,
}

impl<D: Distance> Default for RouteOptions<D> {
    fn default() -> Self {
        Self {
            paths: true,
            heuristic: HeuristicChoice::Usual,
            limit: D::UNREACHED,
            plan: SearchSettings::default(),
        }
    }
}

impl<D: Distance> RouteOptions<D> {
    /// Whether to find the paths, as is the default, or only their costs.
    #[must_use]
    pub fn paths(self, paths: bool) -> Self {
        Self { paths, ..self }
    }

    /// Uses the straight-line distance as the A* heuristic. The coordinates must be those of the graph searched.
    #[must_use]
    pub fn coordinates(self, coordinates: &Coordinates) -> Self {
        Self { heuristic: HeuristicChoice::Coordinates(coordinates.clone()), ..self }
    }

    /// Uses a table as the A* heuristic: `[pairs, vertices]`, or `[vertices]` for all pairs alike.
    ///
    /// The estimates may be inconsistent, and [`Distance::UNREACHED`] where there is no path. **They must be
    /// admissible: none may exceed the true distance to the goal,** or a route may not be the shortest. That cannot be
    /// checked in general; an overestimate that is detected is [`Error::Overestimate`](crate::Error::Overestimate).
    #[must_use]
    pub fn estimates(self, estimates: &Tensor<D>) -> Self {
        Self { heuristic: HeuristicChoice::Estimates(estimates.clone()), ..self }
    }
}

/// Options for [`distance_matrix`](crate::distance_matrix()). `D` is the type of the distances.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DistanceMatrixOptions<D: Distance> {
    pub(super) limit: D,
    pub(super) plan: SearchSettings,
}

impl<D: Distance> Default for DistanceMatrixOptions<D> {
    fn default() -> Self {
        Self { limit: D::UNREACHED, plan: SearchSettings::default() }
    }
}

macro_rules! shared_options {
    ($($options:ident),*) => {$(
        impl<D: Distance> $options<D> {
            /// Treats a route that costs more than `limit` as no route, and searches no further.
            #[must_use]
            pub fn max_distance(self, limit: D) -> Self {
                Self { limit, ..self }
            }

            /// Sets the method. By default a few searches on a large graph take the whole device.
            #[must_use]
            pub fn method(mut self, method: RouteMethod) -> Self {
                self.plan.method = Some(method);
                self
            }

            /// The most bytes that the searches may take, not counting the graph, the inputs and the result.
            /// By default it is half of the device's free memory.
            #[must_use]
            pub fn memory_budget(mut self, bytes: u64) -> Self {
                self.plan.memory_budget = Some(bytes);
                self
            }

            /// Sets a time limit, cancellation and a progress callback.
            #[must_use]
            pub fn control(mut self, control: Control) -> Self {
                self.plan.control = control;
                self
            }
        }
    )*};
}

shared_options!(RouteOptions, DistanceMatrixOptions);

impl SearchSettings {
    pub fn call(&self) -> Call {
        Call::new(&self.control).with_memory_budget(self.memory_budget)
    }
}
