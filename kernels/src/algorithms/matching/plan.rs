//! A pattern as data, so that a new one compiles nothing. A *level* is a pattern vertex, in the order of
//! matching. Its *tests* compare a candidate with the vertices of earlier levels, from the latest back.

use cubecl::prelude::*;

use super::rows::WordRows;

/// The fields of a level.
pub mod level {
    /// Where its set of candidates starts.
    pub const SET: usize = 0;
    /// Its label's vertices are `LOW..PAST`.
    pub const LOW: usize = 1;
    pub const PAST: usize = 2;
    /// Where its tests start and end in the table.
    pub const TESTS: usize = 3;
    pub const TESTS_END: usize = 4;
    /// How many later levels must take lesser candidates than this one, from the same list.
    pub const SPARE: usize = 5;
    /// What a step takes of a launch's budget.
    pub const COST: usize = 6;
    /// Its place in a listed match, or `NONE`.
    pub const COLUMN: usize = 7;
    /// Not zero if later levels must take lesser vertices. It then tries its greatest candidates first,
    /// since the least may leave a long search that cannot succeed.
    pub const DESCENDS: usize = 8;
    /// For a cell of [`leaves`](crate::algorithms::matching::leaves): the number of its `JOINED` tests. `LEAST` is the
    /// fewest candidates that allow a match.
    pub const JOINS: usize = 9;
    pub const LEAST: usize = 10;
    pub const LEN: usize = 11;
}

/// The fields of a test, and its kinds.
pub mod test {
    pub const KIND: usize = 0;
    pub const LEVEL: usize = 1;
    /// Added to the vertex of `LEVEL` to give its row.
    pub const ROW: usize = 2;
    /// Added to keys, for an edge label.
    pub const SHIFT: usize = 3;
    pub const LEN: usize = 4;

    /// The candidate is in the row.
    pub const JOINED: u32 = 0;
    /// The candidate is neither in the row nor the earlier vertex itself.
    pub const APART: u32 = 1;
    /// The candidate is not the earlier vertex.
    pub const OTHER: u32 = 2;
    /// The candidate is less than the earlier vertex, which breaks a symmetry.
    pub const BELOW: u32 = 3;
}

/// The read-only inputs of a search: the graph, the candidate sets and the plan.
#[derive(CubeLaunch, CubeType)]
pub struct Space {
    pub rows: WordRows,
    pub sets: Array<u32>,
    /// The levels, of which there are at least two, any cells of leaves, and then their tests.
    pub table: Array<u32>,
    pub levels: usize,
}

#[cube]
impl Space {
    pub fn of(&self, which: usize, #[comptime] field: usize) -> u32 {
        self.table[which * level::LEN + field]
    }
}
