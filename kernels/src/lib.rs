//! Tutte's kernels: a module for each algorithm, and the primitives that they share.
//!
//! Every kernel runs unchanged on the CPU, where a cube has one unit, and on GPUs of any plane
//! width. The host loops that launch them, and that validate their arguments, are in `tutte`.
//!
//! This crate shows cubecl's types, so its interface is tied to cubecl's version.

// `#[cube]` generates public items without documentation.
#![allow(missing_docs)]
#![allow(clippy::len_zero, reason = "cubecl's arrays have no `is_empty`")]

pub mod assign;
pub mod csr;
pub mod cube;
pub mod distances;
pub mod edit;
pub mod elements;
mod expand;
pub mod grid;
pub mod join;
pub mod knapsack;
pub mod matching;
pub mod merge;
pub mod multi_assign;
pub mod pagerank;
pub mod probe;
pub mod queue;
mod random;
pub mod routes;
pub mod row_sums;
pub mod scan;
pub mod sort;
pub mod sum;
pub mod tile;
pub mod validate;
