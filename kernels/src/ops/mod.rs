//! The operators, and the primitives that algorithms share.

pub mod csr;
pub mod elements;
pub(crate) mod expand;
pub mod merge;
pub mod queue;
pub(crate) mod random;
pub mod row_sums;
pub mod scan;
pub mod sort;
pub mod sum;
pub mod validate;
