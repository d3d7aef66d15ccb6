//! Linear assignment.
//!
//! Kernels see a problem *oriented*, usually so that it has no more rows than columns. They keep a dual
//! u for each row and v for each column, with u + v at most the pair's cost and equal to it for a
//! matched pair. Costs are stored as `W` and worked with as `T`.

pub mod columns;
pub mod ends;
pub mod forest;
pub mod paths;
mod relax;
pub mod scaling;
mod start;
pub mod survey;

use cubecl::prelude::*;

/// The mate of a row or column that has none, and of a row that is settled on having none.
pub(crate) const FREE: i32 = -1;
pub(crate) const DROPPED: i32 = -2;

/// What has become of a problem.
pub mod status {
    pub const OPEN: u32 = 0;
    pub const OPTIMAL: u32 = 1;
    pub const INFEASIBLE: u32 = 2;
    /// Its duals are too large for floats to tell its costs apart.
    pub const COARSE: u32 = u32::MAX;
}

/// The places of what kernels tell the host about a whole batch.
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
    /// Nothing.
    Never,
    /// Stay out, at the price of the limit.
    AtLimit,
    /// Stay out at a price above any sum of costs. That price is a flag, and never a number.
    LastResort,
}

/// For all problems' rows, and then all their columns, as stored.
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
    /// Not zero to start square problems from their reduced columns' least costs, and not from their duals.
    pub reduces: u32,
    /// Not zero to work from the other side, on those that are free and priced below the limit.
    pub reversed: u32,
    /// As for [`write_answers`](ends::write_answers()).
    pub cancelled_bits: u32,
    /// The status of a problem that this pass solves.
    pub solved: u32,
    /// The loop iterations after which a launch ends, and those that a step counts as.
    pub budget: u32,
    pub step_cost: u32,
    #[cube(comptime)]
    pub exit: Exit,
}
