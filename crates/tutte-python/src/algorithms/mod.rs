//! The algorithms. Each function gives a dict of its result's fields.

pub mod analysis;
pub mod assign;
pub mod join;
pub mod knapsack;
pub mod matching;
pub mod multi_assign;
pub mod pagerank;
pub mod paths;
pub mod stream;
