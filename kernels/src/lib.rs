//! Tutte's kernels: the same layers as in `tutte`, each of which imports only from those below it.
//!
//! Every kernel runs unchanged on the CPU, where a cube has one unit, and on GPUs of any plane
//! width. The host loops that launch them, and that validate their arguments, are in `tutte`.
//!
//! This crate shows cubecl's types, so its interface is tied to cubecl's version.

// `#[cube]` generates public items without documentation.
#![allow(missing_docs)]
#![allow(clippy::len_zero, reason = "cubecl's arrays have no `is_empty`")]

pub mod algorithms;
pub mod costs;
pub mod device;
pub mod graph;
pub mod ops;
pub mod tensor;
