//! The network simplex for transport: the whole device [prices](pricing) the pairs, and a cube for each problem [pivots](pivot).
//!
//! A problem's nodes are its root, its columns and then its rows, and a batch's problems stand end to end. Flow goes from rows to
//! columns. An arc's reduced cost is its level, plus its tail's potential, less its head's.

pub mod pivot;
pub mod pricing;

use cubecl::prelude::*;

/// The arc between a node and its parent: a pair's number, or one of these arcs of the root.
pub mod link {
    /// Unused capacity, at no cost.
    pub const SLACK: u32 = u32::MAX;
    /// What a row does not send or a column does not get, at the artificial cost.
    pub const SHORTFALL: u32 = u32::MAX - 1;
    /// What a column gets too much, at the artificial cost. It is the least of the three.
    pub const OVERFLOW: u32 = u32::MAX - 2;
}

/// The words of a problem's state.
pub mod state {
    /// The nodes in its preorder.
    pub const AWAKE: usize = 0;
    /// The rounds since its last pivot. It is optimal once these have priced every window.
    pub const IDLE: usize = 1;
    /// 1 if the rows have the spare capacity, and 0 if the columns have.
    pub const ROWS_ARE_SPARE: usize = 2;
    /// The pivots of the last launch.
    pub const PIVOTS: usize = 3;
    pub const LEN: usize = 4;
}

/// The words of a candidate: an arc that may enter the tree. One that is all zero never does.
pub mod candidate {
    pub const TAIL: usize = 0;
    pub const HEAD: usize = 1;
    pub const LINK: usize = 2;
    /// If it wakes its tail, that row's place after its parent, and else zero.
    pub const RANK: usize = 3;
    pub const LEN: usize = 4;
}

/// The sizes that all problems of a batch share.
#[derive(CubeLaunch, CubeType)]
pub struct Dimensions {
    pub rows: usize,
    pub columns: usize,
    /// The groups of a problem's pairs, each of which gives a candidate in a round.
    pub groups: usize,
    /// The rounds that a candidate is kept for.
    pub ages: usize,
    /// The rounds that it takes to price a whole group.
    pub windows: usize,
}

#[cube]
impl Dimensions {
    fn root(&self, problem: usize) -> usize {
        problem * (1 + self.columns + self.rows)
    }
}

/// The candidates, and the level of each.
#[derive(CubeLaunch, CubeType)]
pub struct CandidatePool {
    pub words: Array<u32>,
    pub levels: Array<i64>,
}
