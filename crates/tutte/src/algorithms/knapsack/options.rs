//! The options of the knapsack solvers.

use super::context::CommonOptions;

/// How to solve a knapsack. All methods give the same profit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KnapsackMethod {
    /// Meet in the middle: pairs the Pareto fronts of two halves of the items. For up to some 60 items of any size.
    TwoList,
    /// Dynamic programming: the best profit at each capacity, item by item. For small capacities.
    Table,
    /// One Pareto front of states, pruned by bounds. For many items and large capacities.
    States,
}

/// Options for [`knapsack`](crate::knapsack()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KnapsackOptions {
    pub(super) method: Option<KnapsackMethod>,
    pub(super) allowance: CommonOptions,
}

/// Options for [`knapsack_batch`](crate::knapsack_batch()) and [`best_profits`](crate::best_profits()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KnapsackTableOptions {
    pub(super) allowance: CommonOptions,
}

impl KnapsackOptions {
    /// Sets the method. By default the call presolves, and then picks by the methods' costs.
    #[must_use]
    pub fn method(self, method: KnapsackMethod) -> Self {
        Self { method: Some(method), ..self }
    }
}

/// Gives options that have an [`CommonOptions`] its setters.
macro_rules! shared_options {
    ($($options:ident),*) => {$(
        impl $options {
            /// The most bytes that the call may take on the device, beside its input and its answer. The default is
            /// half of the free memory.
            #[must_use]
            pub fn memory_budget(mut self, bytes: u64) -> Self {
                self.allowance.memory_budget = Some(bytes);
                self
            }

            /// Sets a time limit, cancellation and a progress callback.
            #[must_use]
            pub fn control(mut self, control: $crate::Control) -> Self {
                self.allowance.control = control;
                self
            }
        }
    )*};
}

pub(crate) use shared_options;

shared_options!(KnapsackOptions, KnapsackTableOptions);
