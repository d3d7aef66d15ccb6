//! The kernels that build and change graphs and grids.

pub mod edit;
pub mod grid;
pub mod symmetry;
