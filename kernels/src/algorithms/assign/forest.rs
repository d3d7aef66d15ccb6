//! The parallel Hungarian method: many augmenting paths at once, on the whole device, for one large problem.
//!
//! It keeps an alternating forest (as in Date and Nagi, 2016), but grows it by Bellman-Ford rounds, so that a round
//! takes many of the columns that changed and not only the nearest. A *phase* finds each row's distance to the nearest
//! free column, adds it to the duals, which makes the whole forest tight, and matches one free row in each tree. The
//! search runs backwards, from the free columns, so that their duals stay zero, as a rectangular problem needs.
//!
//! Each launch reads the state and does whichever step is due. The matching and the duals are valid
//! after any launch, so [`paths`](super::paths) can take over whenever that pays.

use cubecl::prelude::*;

use super::relax::relax;
use super::relax_serial::relax_serially;
use super::{DROPPED, Exit, FREE, Matching};
use crate::costs::view::{Costs, Problem};
use crate::device::cube::cube_max;
use crate::device::tile::{CubeShape, unit_share};

/// Indices into the state that one launch leaves for the next.
pub mod state {
    pub const STEP: usize = 0;
    pub const PHASE: usize = 1;
    /// The number of columns to scan.
    pub const FRONTIER: usize = 2;
    /// The number of rows that were free as the phase began.
    pub const FREE_ROWS: usize = 3;
    /// Not zero if some row is waiting to join the frontier.
    pub const WAITS: usize = 4;
    pub const LEN: usize = 5;
}

pub mod step {
    pub const SEED: u32 = 0;
    pub const RELAX: u32 = 1;
    pub const CLAIM: u32 = 2;
    pub const AUGMENT: u32 = 3;
    pub const DONE: u32 = 4;
}

/// The link of a row whose path ends by leaving it unmatched, at the price of the limit.
const OUT: i32 = -1;

/// The forest's scratch. An array holds one or more lists, each as long as the problem's longer side.
#[derive(CubeLaunch, CubeType)]
pub struct Forest<T: Numeric> {
    /// For each row: its distance, and the column that its path goes to.
    pub distances: Array<T>,
    pub links: Array<i32>,
    /// For each end of a path (a column, or a row left unmatched), the lowest-numbered free row that leads to it.
    pub claims: Array<Atomic<u32>>,
    /// Five lists: the frontiers of even and odd launches; whether each row waits, for even and odd launches; and the
    /// end of each free row's path.
    pub columns: Array<u32>,
    /// Four lists, two each for even and odd launches: each column's distance when it was last in that frontier during
    /// this phase; then each row's distance, if it has fallen and is yet to be scanned. All other entries are `far`.
    pub reaches: Array<T>,
    /// What a phase adds to the duals of rows with no path, and the sum of that over the phases.
    pub caps: Array<T>,
    pub now: Array<u32>,
    pub next: Array<Atomic<u32>>,
    pub spare: Array<u32>,
    pub round: u32,
}

/// The problem whose forest grows, and its bounds.
#[derive(CubeLaunch, CubeType)]
pub struct ForestShape {
    pub problem: usize,
    pub far: InputScalar,
    pub limit: InputScalar,
    /// The forest is done when the sum of its caps passes this, so that no dual can overflow.
    pub most_drift: InputScalar,
    /// Not zero to swap rows and columns in every other phase, which only a full square matching allows.
    pub alternates: u32,
    /// A frontier with strided costs is read by a sweep of all columns, if it holds over 1/`swept_part` of them.
    pub swept_part: usize,
    /// How many rows of a cube's sample may join the frontier in a round.
    pub admitted: u32,
    #[cube(comptime)]
    pub exit: Exit,
    /// The rows of a cube in a round. A unit takes a vector of them, and a slice of the frontier.
    #[cube(comptime)]
    pub rows: usize,
    /// The columns that a unit takes at a time, so that their loads overlap.
    #[cube(comptime)]
    pub overlapped: usize,
}

#[cube]
impl<T: Numeric> Forest<T> {
    pub(super) fn frontier(&self, round: u32) -> usize {
        (round as usize & 1) * self.distances.len()
    }

    pub(super) fn fallen(&self, round: u32) -> usize {
        self.frontier(round) + 2 * self.distances.len()
    }

    fn ends(&self) -> usize {
        4 * self.distances.len()
    }

    pub(super) fn push(&mut self, column: usize, distance: T) {
        let index = self.reserve(1usize);
        self.place(index, column, distance);
    }

    /// Reserves places in the next frontier, and returns the first.
    pub(super) fn reserve(&mut self, count: usize) -> usize {
        self.next[state::FRONTIER].fetch_add(count as u32) as usize
    }

    pub(super) fn place(&mut self, index: usize, column: usize, distance: T) {
        let start = self.frontier(self.round + 1);
        let place = start + index;
        self.columns[place] = column as u32;
        self.reaches[start + column] = distance;
    }
}

#[cube]
fn seed<T: Numeric>(problem: &Problem, growth: &ForestShape, matching: &Matching<T>, forest: &mut Forest<T>) {
    for column in unit_share(problem.columns) {
        forest.claims[column].store(u32::MAX);
        let side = forest.frontier(forest.round);
        forest.reaches[side + column] = growth.far.get::<T>();
        if matching.mates[problem.first_column + column] < 0 {
            forest.push(column, T::from_int(0));
        } else if comptime!(growth.exit != Exit::AtLimit) {
            let other = forest.frontier(forest.round + 1);
            forest.reaches[other + column] = growth.far.get::<T>();
        }
    }
    for row in unit_share(problem.rows) {
        let mate = matching.mates[problem.first_row + row];
        let mut distance = growth.far.get::<T>();
        if comptime!(growth.exit == Exit::AtLimit) {
            distance = growth.limit.get::<T>() - matching.duals[problem.first_row + row];
            if mate >= 0 {
                distance = max(distance, T::from_int(0));
                forest.push(mate as usize, distance);
            }
        }
        forest.distances[row] = distance;
        forest.links[row] = OUT;
        let place = forest.fallen(forest.round + 1) + row;
        forest.reaches[place] = growth.far.get::<T>();
        forest.columns[place] = 0u32;
        forest.claims[problem.columns + row].store(u32::MAX);
        if mate == FREE {
            forest.next[state::FREE_ROWS].fetch_add(1u32);
        }
    }
}

/// One cube finds the greatest distance, which the rows with no path get too, so that they stay feasible.
#[cube]
fn find_cap<T: Numeric>(problem: &Problem, far: T, forest: &mut Forest<T>, #[comptime] shape: CubeShape) {
    let mut greatest = T::from_int(0);
    let mut cut_off = 0u32;
    for row in range_stepped(UNIT_POS as usize, problem.rows, shape.units) {
        let distance = forest.distances[row];
        greatest = select(distance < far, max(greatest, distance), greatest);
        cut_off |= u32::cast_from(distance >= far);
    }
    greatest = cube_max::<T>(greatest, shape);
    cut_off = cube_max::<u32>(cut_off, shape);
    if UNIT_POS == 0 {
        forest.caps[0] = greatest;
        forest.caps[1] += select(cut_off != 0, greatest, T::from_int(0));
    }
}

/// Updates the duals by the distances, and lets each free row claim the end of its path.
#[cube]
fn claim<T: Numeric>(problem: &Problem, far: T, matching: &mut Matching<T>, forest: &mut Forest<T>) {
    for row in unit_share(problem.rows) {
        let mate = matching.mates[problem.first_row + row];
        let distance = forest.distances[row];
        let mut end = u32::MAX.runtime();
        if mate != DROPPED {
            let gain = min(distance, forest.caps[0]);
            matching.duals[problem.first_row + row] += gain;
            if mate >= 0 {
                matching.duals[problem.first_column + mate as usize] -= gain;
            } else if distance < far {
                let mut last = row as i32;
                while last >= 0 {
                    let column = forest.links[last as usize];
                    end = select(column == OUT, problem.columns as i32 + last, column) as u32;
                    last = FREE;
                    if column != OUT {
                        last = matching.mates[problem.first_column + column as usize];
                    }
                }
                forest.claims[end as usize].fetch_min(row as u32);
            }
        }
        let place = forest.ends() + row;
        forest.columns[place] = end;
    }
}

/// Each row that won its claim augments along its path. Paths to different ends are disjoint, so there is no race.
#[cube]
#[allow(clippy::collapsible_if, reason = "`&&` would run both sides")]
fn augment<T: Numeric>(problem: &Problem, matching: &mut Matching<T>, forest: &mut Forest<T>) {
    for winner in unit_share(problem.rows) {
        let end = forest.columns[forest.ends() + winner];
        if end != u32::MAX {
            if forest.claims[end as usize].load() == winner as u32 {
                let mut row = winner as i32;
                while row >= 0 {
                    let taker = row as usize;
                    let column = forest.links[taker];
                    matching.mates[problem.first_row + taker] = select(column == OUT, DROPPED, column);
                    row = FREE;
                    if column != OUT {
                        row = matching.mates[problem.first_column + column as usize];
                        matching.mates[problem.first_column + column as usize] = taker as i32;
                    }
                }
            }
        }
    }
}

/// Does the step that the state calls for, with a cube for each `growth.rows` rows. It clears `spare`
/// for the launch after next.
#[cube(launch_unchecked)]
pub fn grow_forest<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    growth: &ForestShape,
    matching: &mut Matching<T>,
    forest: &mut Forest<T>,
    #[comptime] shape: CubeShape,
    #[define(W, T)] _types: [StorageType; 2],
) {
    let far = growth.far.get::<T>();
    let now = forest.now[state::STEP];
    let phase = forest.now[state::PHASE];
    let free_rows = forest.now[state::FREE_ROWS];
    let problem = costs.oriented(growth.problem, growth.alternates != 0 && phase & 1 == 1);
    let mut then = step::DONE.runtime();
    if now == step::SEED {
        seed::<T>(&problem, growth, matching, forest);
        then = step::RELAX;
    } else if now == step::RELAX && free_rows > 0 {
        if forest.now[state::FRONTIER] + forest.now[state::WAITS] > 0 {
            if comptime!(shape.units == 1) {
                relax_serially::<W, T, N>(costs, &problem, growth, matching, forest);
            } else {
                relax::<W, T, N>(costs, &problem, growth, matching, forest, shape);
            }
            then = step::RELAX;
        } else if CUBE_POS == 0 {
            find_cap::<T>(&problem, far, forest, shape);
            then = step::CLAIM;
        }
    } else if now == step::CLAIM && forest.caps[1] <= growth.most_drift.get::<T>() {
        claim::<T>(&problem, far, matching, forest);
        then = step::AUGMENT;
    } else if now == step::AUGMENT {
        augment::<T>(&problem, matching, forest);
        then = step::SEED;
    }
    if ABSOLUTE_POS == 0 {
        forest.next[state::STEP].store(then);
        forest.next[state::PHASE].store(phase + u32::cast_from(now == step::AUGMENT));
        if now != step::SEED {
            forest.next[state::FREE_ROWS].store(free_rows);
        }
        #[unroll]
        for place in 0..state::LEN {
            forest.spare[place] = 0u32;
        }
    }
}
