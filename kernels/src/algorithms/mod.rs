//! The kernels of each algorithm.

pub mod analysis;
pub mod assign;
pub mod centrality;
pub mod clustering;
pub mod communities;
pub mod components;
pub mod cores;
pub mod distances;
pub mod forest;
pub mod join;
pub mod knapsack;
pub mod matching;
pub mod multi_assign;
pub mod pagerank;
pub mod routes;
pub mod signed_distances;
pub mod transport;
