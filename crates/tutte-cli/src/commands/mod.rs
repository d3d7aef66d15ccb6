//! A module for each subcommand.

pub mod bench;
pub mod devices;
pub mod distances;
pub mod generate;
pub mod pagerank;
