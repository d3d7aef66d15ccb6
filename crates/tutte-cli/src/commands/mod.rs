//! A module for each subcommand.

pub mod analysis;
pub mod assign;
pub mod bench;
pub mod convert;
pub mod devices;
pub mod distances;
pub mod generate;
pub mod join;
pub mod knapsack;
pub mod matching;
pub mod matrix;
pub mod multi_assign;
pub mod pagerank;
pub mod route;
pub mod subset_sum;
pub mod transport;
