//! Pricing: each cube finds the arc of the most negative reduced cost in one window of its group.

use cubecl::prelude::*;

use super::{CandidatePool, Dimensions, candidate, link, state};
use crate::device::cube::{Least, cube_least, sync_memory};
use crate::device::tile::{CubeShape, Span};
use crate::ops::random::{mixed, priority, vertex_of};

/// An arc's code is its pair's number, or this plus the node whose slack arc it is.
const SLACK_CODE: u32 = 1 << 31;

/// The arcs that may enter a tree.
#[derive(CubeLaunch, CubeType)]
pub struct PricedArcs {
    /// Each pair's row and column, counted through the batch. The rows ascend.
    pub rows: Array<u32>,
    pub columns: Array<u32>,
    pub levels: Array<i64>,
    /// The level of each node's slack arc. If it is empty, those are not priced.
    pub slack_levels: Array<i64>,
    /// Each group's first pair, and then the end of the last.
    pub cuts: Array<u32>,
}

/// What pricing needs of the trees.
#[derive(CubeLaunch, CubeType)]
pub struct Potentials {
    pub parents: Array<u32>,
    pub links: Array<u32>,
    pub values: Array<i64>,
}

#[cube]
impl Potentials {
    /// Brings a row's potential up to date, since pivots pass over the rows that sleep. Cubes that race write one value.
    fn refresh(&mut self, arcs: &PricedArcs, row: usize) {
        let pair = self.links[row];
        if pair < link::OVERFLOW {
            self.values[row] = self.values[self.parents[row] as usize] - arcs.levels[pair as usize];
        }
    }
}

/// The `nth` of so many equal parts of `len` places from `start`.
#[cube]
fn part(start: usize, len: usize, nth: usize, parts: usize) -> Span {
    let width = len.div_ceil(parts);
    Span { start: start + min(nth * width, len), end: start + min(nth * width + width, len) }
}

/// Ties fall at random, or else all rows would ask for the same column.
#[cube]
fn consider(best: &mut Least<i64>, reduced: i64, code: u32, salt: u32) {
    if reduced <= best.value {
        best.take(reduced, i32::cast_from(priority(code, salt)));
    }
}

/// Replaces each group's oldest candidate, if this round's window has an arc of negative reduced cost.
#[cube(launch_unchecked)]
pub fn price_arcs(
    arcs: &PricedArcs,
    potentials: &mut Potentials,
    states: &Array<u32>,
    pool: &mut CandidatePool,
    sizes: &Dimensions,
    round: usize,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS + 1 >= arcs.cuts.len() {
        terminate!();
    }
    let problem = CUBE_POS / sizes.groups;
    if states[problem * state::LEN + state::IDLE] as usize >= sizes.windows {
        terminate!();
    }
    let root = sizes.root(problem);
    let column_shift = root + 1 - problem * sizes.columns;
    let row_shift = root + 1 + sizes.columns - problem * sizes.rows;
    let window = (round + CUBE_POS) % sizes.windows;
    let first = arcs.cuts[CUBE_POS] as usize;
    let pairs = part(first, arcs.cuts[CUBE_POS + 1] as usize - first, window, sizes.windows);
    if pairs.start < pairs.end {
        let first_row = arcs.rows[pairs.start] as usize + UNIT_POS as usize;
        for row in range_stepped(first_row, arcs.rows[pairs.end - 1] as usize + 1, shape.units) {
            potentials.refresh(arcs, row + row_shift);
        }
    }
    sync_memory();

    let salt = mixed(round as u32);
    let mut best = Least::<i64>::new(0i64, 0i32);
    for pair in range_stepped(pairs.start + UNIT_POS as usize, pairs.end, shape.units) {
        let reduced = arcs.levels[pair] + potentials.values[arcs.rows[pair] as usize + row_shift]
            - potentials.values[arcs.columns[pair] as usize + column_shift];
        consider(&mut best, reduced, pair as u32, salt);
    }
    let rows_are_spare = states[problem * state::LEN + state::ROWS_ARE_SPARE] != 0;
    if arcs.slack_levels.len() > 0 {
        let spare = part(
            root + 1 + select(rows_are_spare, sizes.columns, 0usize),
            select(rows_are_spare, sizes.rows, sizes.columns),
            CUBE_POS % sizes.groups * sizes.windows + window,
            sizes.groups * sizes.windows,
        );
        for node in range_stepped(spare.start + UNIT_POS as usize, spare.end, shape.units) {
            if rows_are_spare {
                potentials.refresh(arcs, node);
            }
            let own = potentials.values[node];
            let reduced = arcs.slack_levels[node] + select(rows_are_spare, own, 0i64 - own);
            consider(&mut best, reduced, SLACK_CODE + node as u32, salt);
        }
    }

    let found = cube_least::<i64>(&best, shape);
    if UNIT_POS == 0 && found.value < 0i64 {
        let code = vertex_of(u32::cast_from(found.tag), salt);
        let slot = CUBE_POS * sizes.ages + round % sizes.ages;
        let at = slot * candidate::LEN;
        if code >= SLACK_CODE {
            let node = code - SLACK_CODE;
            pool.words[at + candidate::TAIL] = select(rows_are_spare, node, root as u32);
            pool.words[at + candidate::HEAD] = select(rows_are_spare, root as u32, node);
            pool.words[at + candidate::LINK] = link::SLACK;
            pool.levels[slot] = arcs.slack_levels[node as usize];
        } else {
            pool.words[at + candidate::TAIL] = arcs.rows[code as usize] + row_shift as u32;
            pool.words[at + candidate::HEAD] = arcs.columns[code as usize] + column_shift as u32;
            pool.words[at + candidate::LINK] = code;
            pool.levels[slot] = arcs.levels[code as usize];
        }
    }
}
