//! Each algorithm: its options, result, host loop, checker and tuning constants.

pub(crate) mod analysis;
pub(crate) mod assign;
pub(crate) mod centrality;
pub(crate) mod clustering;
pub(crate) mod communities;
pub(crate) mod components;
pub(crate) mod cores;
pub(crate) mod distances;
pub(crate) mod forest;
pub(crate) mod join;
pub(crate) mod knapsack;
pub(crate) mod matching;
pub(crate) mod multi_assign;
pub(crate) mod pagerank;
pub(crate) mod routes;
pub(crate) mod signed_distances;
pub(crate) mod transport;
