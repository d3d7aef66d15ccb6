//! The host side of the primitives that algorithms share. Each takes and returns device buffers.

mod elements;
mod merge;
mod queue;
mod row_sums;
mod scan;
mod sort;
mod tuning;
mod validate;

pub(crate) use elements::{
    View, concat, copy, copy_into, fill, filled, gather, invert, iota, read_at, read_one, total, zeros,
};
pub(crate) use merge::Lists;
pub use queue::Queue;
pub(crate) use queue::Rounds;
pub(crate) use row_sums::{RowPlan, RowSums, Terms};
pub(crate) use scan::{Nonzero, exclusive_scan, nonzero};
pub(crate) use sort::sort_pairs;
pub(crate) use tuning::merge_shape;
pub(crate) use validate::{
    ascends, check_offsets, find, first_bad, first_not_zero_at, indices_on_host, least_of, least_positive,
    read_bounds, read_finite, read_indices, read_weights,
};
