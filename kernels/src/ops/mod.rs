//! The operators, and the primitives that algorithms share.

pub mod advance;
pub mod cast;
pub mod csr;
pub mod elements;
pub mod elementwise;
pub(crate) mod expand;
pub mod jump;
pub mod merge;
pub mod number;
pub mod order;
pub mod queue;
pub(crate) mod random;
pub mod reduce;
pub mod scan;
pub mod search;
pub mod sort;
pub mod spmv;
pub mod sum;
pub mod traverse;
pub mod validate;
