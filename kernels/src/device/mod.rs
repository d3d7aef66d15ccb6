//! What fits a kernel to any device: tiles, and cube-wide operations.

pub mod cube;
pub mod probe;
pub mod tile;
