//! Local search on listed pairs. A group is a chain of items in the order of their sets, in which any two within the horizon are a listed pair.
//!
//! A *move* opens the chains at every set of one residue modulo the horizon + 1, and closes them again by a sparse assignment. Those
//! sets are too far apart to share a pair, so they do not affect each other.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};
use crate::ops::search::lower_bound;

const NONE: u32 = u32::MAX;
/// The places of an item's two neighbours among its links.
const NEXT: usize = 0;
const PREVIOUS: usize = 1;

/// Where the chains are opened.
#[derive(CubeLaunch, CubeType)]
pub struct Move {
    /// Each item's set.
    pub sets: Array<u32>,
    pub horizon: u32,
    pub residue: u32,
    /// Whether the items of those sets are taken out. If not, the chains are cut just after them.
    #[cube(comptime)]
    pub lifts: bool,
}

#[cube]
impl Move {
    /// The first set that is opened, from this item's own on.
    fn opened(&self, item: u32) -> u32 {
        let set = self.sets[item as usize];
        let period = self.horizon + 1;
        set + (self.residue + period - set % period) % period
    }

    fn is_lifted(&self, item: u32) -> bool {
        comptime!(self.lifts) && self.opened(item) == self.sets[item as usize]
    }

    fn is_cut_between(&self, earlier: u32, later: u32) -> bool {
        comptime!(!self.lifts) && self.opened(earlier) < self.sets[later as usize]
    }

    /// Whether the second item exists, and is within the horizon of the first.
    fn is_near(&self, item: u32, other: u32) -> bool {
        let own = self.sets[item as usize];
        let set = self.sets[select(other == NONE, item, other) as usize];
        other != NONE && max(own, set) - min(own, set) <= self.horizon
    }
}

/// An item's neighbour on one side, if that is within the horizon.
#[cube]
fn neighbour(step: &Move, links: &Array<u32>, item: u32, side: usize) -> u32 {
    let other = links[2 * item as usize + side];
    select(step.is_near(item, other), other, NONE)
}

/// Opens the chains. The neighbours of a lifted item are linked, however far apart they are.
#[cube(launch_unchecked)]
pub fn open_chains(step: &Move, links: &Array<u32>, opened: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for place in unit_items(links.len(), shape) {
        let item = (place / 2) as u32;
        let mut other = neighbour(step, links, item, place % 2);
        if other != NONE {
            if step.is_lifted(item) || step.is_cut_between(min(item, other), max(item, other)) {
                other = NONE;
            } else if step.is_lifted(other) {
                other = neighbour(step, links, other, place % 2);
            }
        }
        opened[place] = other;
    }
}

/// The sum of the levels of the pairs that closing a chain would add, unless one is not listed.
#[derive(CubeType)]
struct Added {
    level: i64,
    is_allowed: bool,
}

#[cube]
impl Added {
    /// Adds the pairs of `item` with the chain from `first` on, towards one side and as far as the horizon.
    fn along(
        &mut self,
        step: &Move,
        pairs: &Csr<i64>,
        links: &Array<u32>,
        item: u32,
        first: u32,
        side: usize,
    ) {
        let mut other = first;
        while self.is_allowed && step.is_near(item, other) {
            let earlier = min(item, other);
            let end = pairs.first_edge(earlier + 1) as usize;
            let pair =
                lower_bound::<u32>(&pairs.targets, pairs.first_edge(earlier) as usize, end, max(item, other));
            let known = min(pair, pairs.targets.len() - 1);
            self.is_allowed = pair < end && pairs.targets[known] == max(item, other);
            self.level += pairs.weights[known];
            other = links[2 * other as usize + side];
        }
    }
}

/// The ways to close the chains, at most one for each pair. A row is an item, and a column is a place among the links that it would take.
#[derive(CubeLaunch, CubeType)]
pub struct Closings {
    pub rows: Array<u32>,
    pub columns: Array<u32>,
    /// Zero where the pair closes nothing, or would gain nothing.
    pub levels: Array<i64>,
}

/// Weighs each pair whose items would become neighbours.
#[cube(launch_unchecked)]
pub fn weigh_closings(
    step: &Move,
    pairs: &Csr<i64>,
    links: &Array<u32>,
    closings: &mut Closings,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for pair in unit_items(pairs.targets.len(), shape) {
        row = row_of(&pairs.offsets, row, pair as u32);
        let earlier = row as u32;
        let later = pairs.targets[pair];
        let next = links[2 * row + NEXT];
        let starts = links[2 * later as usize + PREVIOUS] == NONE;
        let mut added = Added { level: 0i64, is_allowed: true };
        closings.rows[pair] = earlier;
        closings.columns[pair] = 2 * later + PREVIOUS as u32;
        if step.is_cut_between(earlier, later) && next == NONE && starts {
            let mut item = earlier;
            while added.is_allowed && step.is_near(later, item) {
                added.along(step, pairs, links, item, later, NEXT);
                item = links[2 * item as usize + PREVIOUS];
            }
        } else if step.is_lifted(earlier) && starts {
            added.along(step, pairs, links, earlier, later, NEXT);
        } else if step.is_lifted(later) && next > later {
            // Items are numbered by set, and no chain has another of the lifted set.
            added.along(step, pairs, links, later, earlier, PREVIOUS);
            added.along(step, pairs, links, later, next, NEXT);
            closings.rows[pair] = later;
            closings.columns[pair] = 2 * earlier + NEXT as u32;
        }
        closings.levels[pair] = select(added.is_allowed, min(added.level, 0i64), 0i64);
    }
}

/// Puts each of the `rows` that has a mate into the place that its column stands for. No two share a link.
#[cube(launch_unchecked)]
pub fn close_chains(
    rows: &Array<u32>,
    columns: &Array<u32>,
    mates: &Array<i32>,
    links: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for row in unit_items(rows.len(), shape) {
        if mates[row] >= 0i32 {
            let item = rows[row];
            let place = columns[mates[row] as usize] as usize;
            let side = place % 2;
            let displaced = links[place];
            links[place] = item;
            links[2 * item as usize + 1 - side] = (place / 2) as u32;
            if displaced != NONE {
                links[2 * item as usize + side] = displaced;
                links[2 * displaced as usize + 1 - side] = item;
            }
        }
    }
}
