//! The kernels of each algorithm.

pub mod assign;
pub mod distances;
pub mod join;
pub mod knapsack;
pub mod matching;
pub mod multi_assign;
pub mod pagerank;
pub mod routes;
