//! The options of subset sum.

use crate::algorithms::knapsack::context::CommonOptions;
use crate::algorithms::knapsack::options::shared_options;

/// How to solve a subset sum. All methods agree on whether there is a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubsetSumMethod {
    /// Meet in the middle (Horowitz and Sahni): the sorted sums of each half of the numbers.
    TwoList,
    /// Schroeppel and Shamir's method: each half's sums in pieces, from four short lists. It needs far less memory than
    /// `TwoList`.
    FourList,
    /// Dynamic programming, with a bit for each sum up to the target.
    Table,
    /// The Pareto front of a knapsack whose profits are its weights.
    States,
}

/// Options for [`subset_sum`](crate::subset_sum()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SubsetSumOptions {
    pub(super) method: Option<SubsetSumMethod>,
    pub(super) allowance: CommonOptions,
}

impl SubsetSumOptions {
    /// Sets the method. By default the call picks by the methods' costs and the memory budget.
    #[must_use]
    pub fn method(self, method: SubsetSumMethod) -> Self {
        Self { method: Some(method), ..self }
    }
}

shared_options!(SubsetSumOptions);
