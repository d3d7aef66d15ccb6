//! The linear assignment problem (LAP), by Jonker-Volgenant and by a parallel Hungarian method.
//!
//! Kernels see a problem *oriented*, usually so that it has no more rows than columns. They keep a dual
//! u for each row and v for each column, with u + v at most the pair's cost and equal to it for a
//! matched pair. Costs are stored as `W` and worked with as `T`.

pub mod columns;
pub mod ends;
pub mod forest;
pub mod murty;
pub mod paths;
mod relax;
pub mod relax_serial;
pub mod sample;
pub mod scaling;
pub mod sparse;
mod start;
pub mod survey;

use cubecl::prelude::*;

/// `FREE` is the mate of an unmatched row or column, and `DROPPED` that of a row which is to stay unmatched.
pub(crate) const FREE: i32 = -1;
pub(crate) const DROPPED: i32 = -2;

/// What has become of a problem.
pub mod status {
    pub const OPEN: u32 = 0;
    pub const OPTIMAL: u32 = 1;
    pub const INFEASIBLE: u32 = 2;
    /// The problem's duals are too large for floats to tell its costs apart.
    pub const COARSE: u32 = u32::MAX;
}

/// Indices into the report that kernels give the host about a whole batch.
pub mod report {
    /// Counts up for each problem that a launch leaves unfinished.
    pub const UNFINISHED: usize = 0;
    /// Not zero if some problem's status is coarse.
    pub const COARSE: usize = 1;
    /// Not zero if some matched cost is so near zero that the device may have lost its bits.
    pub const TINY: usize = 2;
    pub const LEN: usize = 3;
}

/// What a row may do instead of being matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    /// Every row must be matched.
    Never,
    /// Stay unmatched, at the price of the limit.
    AtLimit,
    /// Stay unmatched, at a price above any sum of costs. That price is held as a flag, never as a number.
    LastResort,
}

/// The duals and mates of all problems' rows, and then of all their columns, in the stored orientation.
#[derive(CubeLaunch, CubeType)]
pub struct Matching<T: Numeric> {
    pub duals: Array<T>,
    pub mates: Array<i32>,
}

/// What one pass over the batch is to do.
#[derive(CubeLaunch, CubeType)]
pub struct Pass {
    /// Infinity, or the greatest whole number: the cost of a masked pair, and the distance of the unreached.
    pub far: InputScalar,
    /// The price of an exit, which for a last resort is zero.
    pub limit: InputScalar,
    /// No cost is below this.
    pub least: InputScalar,
    /// Not zero to start square problems by row and column reduction, and not from their duals.
    pub reduces: u32,
    /// Not zero to swap the sides, and search from the columns that are free and priced below the limit.
    pub reversed: u32,
    /// The threshold for a coarse problem, as in [`write_answers`](ends::write_answers()).
    pub cancelled_bits: u32,
    /// The status of a problem that this pass solves.
    pub solved: u32,
    /// The loop iterations after which a launch ends, and those that a step counts as.
    pub budget: u32,
    pub step_cost: u32,
    #[cube(comptime)]
    pub exit: Exit,
}
