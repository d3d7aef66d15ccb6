//! Each algorithm: its options, result, host loop, checker and tuning constants.

pub(crate) mod assign;
pub(crate) mod distances;
pub(crate) mod join;
pub(crate) mod knapsack;
pub(crate) mod matching;
pub(crate) mod multi_assign;
pub(crate) mod pagerank;
pub(crate) mod routes;
