//! Murty's partition for the k best assignments: the best solution in each *child* of a solution, by one search for each.
//!
//! Every row is matched. A solution's *gap* is the sum of its pairs' reduced costs and of its free columns' losses. With n rows:
//!
//! - Child r < n frees the column of row r, and keeps those of earlier rows matched. Its best differs by an alternating path.
//! - Child n + r keeps the free columns and the earlier rows' pairs, and moves row r. Its best differs by an alternating cycle.
//!
//! One unit searches for each, by Bellman-Ford with a queue. A row's label is the gap of the matching in which it has just lost its
//! column. The parent is the best of its own children, so there is no negative cycle.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::Csr;

/// The pair of a row that is padding.
pub const NO_PAIR: u32 = u32::MAX;
/// The owner of a free column.
pub const FREE: u32 = u32::MAX >> 1;

/// The places of a parent's words among the heads.
pub mod head {
    pub const GAP: usize = 0;
    /// Only gaps below this are sought.
    pub const CAP: usize = 1;
    pub const PROBLEM: usize = 2;
    pub const FIRST_CHILD: usize = 3;
    /// The last child that heeds the columns' flags.
    pub const LAST_FLAGGED: usize = 4;
    pub const LEN: usize = 5;
}

/// The words of a worker's saved state, and of its links for each row.
pub const SAVED: usize = 9;
pub const LINKS: usize = 3;

/// Solutions whose children are searched. Every problem is padded to the same rows and columns.
#[derive(CubeLaunch, CubeType)]
pub struct Parents {
    pub heads: Array<u64>,
    /// For each parent, each row's pair, and then each column's owner times two plus its flag. A path cannot free or fill a flagged
    /// column, and a cycle cannot give one to its first row.
    pub lines: Array<u32>,
    /// For each parent and row, the sum of the reduced costs of the later rows' pairs.
    pub later_costs: Array<u64>,
    /// For each problem, what each column adds to the gap by being free.
    pub losses: Array<u64>,
    pub rows: usize,
    pub columns: usize,
    /// The children to search for each parent.
    pub children: usize,
}

/// The units' scratch. `marks` and `saved` start as zeros.
#[derive(CubeLaunch, CubeType)]
pub struct Workers {
    pub labels: Array<u64>,
    /// For each row, twice the number from 1 of the last search that reached it, plus one while it is in the queue.
    pub marks: Array<u32>,
    /// For each row, the row and the pair that displaced it, and a slot of the queue.
    pub links: Array<u32>,
    pub saved: Array<u32>,
    /// Its one word is set if a unit has used up its `steps`. The launch must then be repeated.
    pub is_unfinished: Array<u32>,
    pub steps: u32,
}

/// Writes each child's least gap, or its parent's cap. If it `applies` them, each parent has one child, whose pairs replace its own.
///
/// Each row's `pairs` ascend by weight. It is one flat loop, so that the steps bound a launch however the units diverge.
#[cube(launch_unchecked)]
pub fn search_children(
    pairs: &Csr<u64>,
    parents: &mut Parents,
    workers: &mut Workers,
    gaps: &mut Array<u64>,
    applies: u32,
    #[comptime] shape: CubeShape,
) {
    let (rows, count) = (parents.rows, workers.saved.len() / SAVED);
    for worker in unit_items(count, shape) {
        let (own, saved) = (worker * rows, worker * SAVED);
        let mut started = workers.saved[saved];
        let mut finished = workers.saved[saved + 1];
        let mut cursor = workers.saved[saved + 2];
        let mut end = workers.saved[saved + 3];
        let mut front = workers.saved[saved + 4];
        let mut waiting = workers.saved[saved + 5];
        let mut row = workers.saved[saved + 6];
        // The row and the pair that end the best change so far.
        let mut last_row = workers.saved[saved + 7];
        let mut last_pair = workers.saved[saved + 8];

        let mut task = worker + finished as usize * count;
        let mut is_loaded = false;
        let mut line = 0usize;
        let mut problem = 0usize;
        let mut first_row = 0u32;
        let mut first_column = 0u32;
        let mut is_path = false;
        let mut heeds_flags = false;
        let mut gap = 0u64;
        let mut best = 0u64;
        // The most that the rest of a change can save.
        let mut savable = 0u64;
        let mut label = 0u64;
        let mut spent = 0u32;
        while task < gaps.len() && spent < workers.steps {
            spent += 1;
            if !is_loaded {
                is_loaded = true;
                let parent = task / parents.children;
                let words = parent * head::LEN;
                let child =
                    usize::cast_from(parents.heads[words + head::FIRST_CHILD]) + task % parents.children;
                line = parent * (rows + parents.columns);
                problem = usize::cast_from(parents.heads[words + head::PROBLEM]);
                first_row = (child % rows) as u32;
                is_path = child < rows;
                heeds_flags = child <= usize::cast_from(parents.heads[words + head::LAST_FLAGGED]);
                gap = parents.heads[words + head::GAP];
                savable = select(is_path, gap, parents.later_costs[parent * rows + first_row as usize]);
                let is_new = started == finished;
                if is_new {
                    started += 1;
                    gaps[task] = parents.heads[words + head::CAP];
                    last_pair = NO_PAIR;
                    front = 0u32;
                }
                best = gaps[task];
                let pair = parents.lines[line + first_row as usize];
                if child < 2 * rows && pair != NO_PAIR {
                    first_column = pairs.targets[pair as usize];
                    let is_flagged = parents.lines[line + rows + first_column as usize] & 1 == 1;
                    if is_new && !(is_path && is_flagged) {
                        let loss = parents.losses[problem * parents.columns + first_column as usize];
                        let place = own + first_row as usize;
                        workers.labels[place] =
                            gap - pairs.weights[pair as usize] + select(is_path, loss, 0u64);
                        workers.marks[place] = 2 * started + 1;
                        workers.links[own * LINKS + 2] = first_row;
                        waiting = 1u32;
                    }
                }
                label = workers.labels[own + row as usize];
            } else if cursor < end {
                let column = pairs.targets[cursor as usize];
                let word = parents.lines[line + rows + column as usize];
                let (owner, is_flagged) = (word >> 1, heeds_flags && word & 1 == 1);
                let sum = label + pairs.weights[cursor as usize];
                let mut total = best;
                if sum >= best + savable {
                    end = cursor + 1;
                } else if column == first_column {
                    total = select(is_path || row == first_row, best, sum);
                } else if owner == FREE {
                    if is_path && !is_flagged {
                        total = sum - parents.losses[problem * parents.columns + column as usize];
                    }
                } else if is_path || (owner > first_row && !(is_flagged && row == first_row)) {
                    let next = sum - pairs.weights[parents.lines[line + owner as usize] as usize];
                    let place = own + owner as usize;
                    let mark = workers.marks[place];
                    if mark >> 1 != started || next < workers.labels[place] {
                        workers.labels[place] = next;
                        workers.links[place * LINKS] = row;
                        workers.links[place * LINKS + 1] = cursor;
                        if mark != 2 * started + 1 {
                            workers.marks[place] = 2 * started + 1;
                            workers.links[(own + (front + waiting) as usize % rows) * LINKS + 2] = owner;
                            waiting += 1;
                        }
                    }
                }
                if total < best {
                    best = total;
                    gaps[task] = total;
                    last_row = row;
                    last_pair = cursor;
                }
                cursor += 1;
                // No child is better than its parent.
                if best == gap {
                    cursor = end;
                    waiting = 0u32;
                }
            } else if waiting > 0 {
                row = workers.links[(own + front as usize) * LINKS + 2];
                front = select(front as usize + 1 == rows, 0u32, front + 1);
                waiting -= 1;
                workers.marks[own + row as usize] = 2 * started;
                label = workers.labels[own + row as usize];
                cursor = pairs.offsets[problem * rows + row as usize];
                end = pairs.offsets[problem * rows + row as usize + 1];
            } else if applies != 0 && last_pair != NO_PAIR {
                let links = (own + last_row as usize) * LINKS;
                parents.lines[line + last_row as usize] = last_pair;
                last_pair = select(last_row == first_row, NO_PAIR, workers.links[links + 1]);
                last_row = workers.links[links];
            } else {
                finished += 1;
                task += count;
                is_loaded = false;
            }
        }

        workers.saved[saved] = started;
        workers.saved[saved + 1] = finished;
        workers.saved[saved + 2] = cursor;
        workers.saved[saved + 3] = end;
        workers.saved[saved + 4] = front;
        workers.saved[saved + 5] = waiting;
        workers.saved[saved + 6] = row;
        workers.saved[saved + 7] = last_row;
        workers.saved[saved + 8] = last_pair;
        if task < gaps.len() {
            workers.is_unfinished[0] = 1u32;
        }
    }
}
