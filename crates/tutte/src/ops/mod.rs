//! The operators on tensors, the two on sparse rows, and the primitives that algorithms share.
//!
//! Each public operator is a thin method of `Tensor` over a function on views or buffers, which is compiled once.

mod advance;
mod cast;
mod csr;
mod elements;
mod elementwise;
mod gather;
mod jump;
mod making;
mod merge;
mod number;
mod queue;
mod reduce;
mod scan;
mod segments;
mod sharding;
mod sort;
mod spmv;
mod traverse;
mod tuning;
mod unique;
mod validate;

pub(crate) use advance::Worklist;
pub(crate) use cast::{cast_exactly, cast_rounded, rounded};
pub(crate) use csr::{Csr, DegreeOrder, csr_arg, row_spans, run_offsets};
pub(crate) use elements::{
    concat, copy, copy_into, fill, filled, gather, invert, iota, put, read_at, read_one, total, zeros,
};
pub use elementwise::Operand;
pub(crate) use elementwise::combine;
pub(crate) use gather::gather_axis;
pub(crate) use jump::shortcut;
pub(crate) use merge::Lists;
pub(crate) use number::{bits_scalar, encoding, greatest_bits, kernel_types, kind, widened};
pub use queue::Queue;
pub(crate) use queue::Rounds;
pub(crate) use reduce::reduce_all;
pub(crate) use scan::{Nonzero, exclusive_scan, nonzero};
pub(crate) use segments::reduce_segments;
pub(crate) use sharding::{InEdges, Placement, Sharding};
pub use sort::Sorted;
pub(crate) use sort::sort_pairs;
pub(crate) use spmv::{RowPlan, RowResults, Terms};
pub(crate) use traverse::Traversal;
pub(crate) use tuning::{merge_shape, takes_merge_path};
pub(crate) use unique::EqualRuns;
pub use unique::{Side, Unique};
pub(crate) use validate::{
    check_offsets, find, first_bad, first_descent, first_not_zero_at, indices_on_host, least_of,
    least_positive, read_bounds, read_finite, read_indices, read_weights,
};
