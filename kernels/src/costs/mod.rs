//! The kernels that make cost matrices, and how other kernels read them.

pub mod hierarchy;
pub mod measures;
pub mod view;
