//! What fits a kernel to any device: tiles, and cube-wide operations.

pub mod cube;
pub(crate) mod prefetch;
pub mod probe;
pub mod tile;
