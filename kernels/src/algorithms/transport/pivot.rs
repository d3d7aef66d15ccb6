//! Pivots on a spanning tree that is stored in preorder, so that a subtree is a range which all units can work on.
//!
//! A row that is a leaf and has no candidate can lie on no cycle. It *sleeps* outside the preorder, so a pivot costs what
//! the columns and the candidates do, however many rows there are.
//!
//! The tree stays strongly feasible (Cunningham, 1976), so degenerate pivots cannot cycle. Its arcs without flow point as the
//! slack arcs do, which also makes the final potentials the distances from or to the root, free of the artificial cost.

use cubecl::prelude::*;

use super::{CandidatePool, Dimensions, candidate, link, state};
use crate::device::cube::{Least, cube_exclusive_sum, cube_least, cube_sum, sync_memory};
use crate::device::tile::CubeShape;
use crate::ops::search::Bisection;

/// The words that a pivot keeps for each depth.
pub mod step {
    /// The ancestors of the entering arc's tail and head are at 0 and 1. These are what a node of the stem had before.
    pub(super) const PLACE: usize = 2;
    pub(super) const SIZE: usize = 3;
    pub(super) const LINK: usize = 4;
    pub const LEN: usize = 5;
}

/// More than any depth.
const DEEP: i32 = 1 << 30;

/// The trees of a batch.
#[derive(CubeLaunch, CubeType)]
pub struct SpanningTrees {
    /// For each node: its parent, the arc to that with its flow, and its potential.
    pub parents: Array<u32>,
    pub links: Array<u32>,
    pub flows: Array<i64>,
    pub potentials: Array<i64>,
    /// For each node: its place in `order`, the nodes of its subtree that are awake, and its depth. A sleeper's size is 1.
    pub places: Array<u32>,
    pub sizes: Array<u32>,
    pub depths: Array<u32>,
    /// The nodes that are awake, in preorder. Each problem has an equal part, with a place to spare.
    pub order: Array<u32>,
}

/// Room to work in, for each place of the preorder.
#[derive(CubeLaunch, CubeType)]
pub struct PivotRoom {
    pub next_order: Array<u32>,
    pub counts: Array<Atomic<u32>>,
    pub steps: Array<u32>,
    pub stem_flows: Array<i64>,
}

/// Where a cube's problem lies.
#[derive(CubeType)]
struct Frame {
    first_place: usize,
    first_row: usize,
    first_slot: usize,
    slots: usize,
    rows_are_spare: bool,
}

/// The stem is the path from the leaving arc down to an end of the entering one. These are its depths, and that end: 0 for the tail.
#[derive(CubeType)]
struct Stem {
    top: usize,
    bottom: usize,
    side: usize,
}

#[cube]
impl SpanningTrees {
    /// Whether a node's link points to its parent.
    fn points_up(&self, frame: &Frame, node: usize) -> bool {
        node >= frame.first_row || self.links[node] == link::OVERFLOW
    }

    fn is_leaf_row(&self, frame: &Frame, node: usize) -> bool {
        node >= frame.first_row && self.sizes[node] == 1
    }
}

#[cube]
fn step_at(frame: &Frame, depth: usize) -> usize {
    (frame.first_place + depth) * step::LEN
}

/// Whether `place` is among the `size` from `start` on. The difference wraps if it is before them.
#[cube]
fn is_within(place: u32, start: u32, size: u32) -> bool {
    place - start < size
}

/// The places that a unit loads at a time. One cube cannot hide the latency of each.
fn overlapped(shape: CubeShape) -> usize {
    if shape.units == 1 { 1 } else { 8 }
}

/// This unit's next few nodes of an order, from `first` on. Those from `end` on repeat the last.
#[cube]
fn load_batch(order: &Array<u32>, first: usize, end: usize, #[comptime] shape: CubeShape) -> Array<u32> {
    let batch = comptime!(overlapped(shape));
    let mut nodes = Array::<u32>::new(batch);
    #[unroll]
    for nth in 0..batch {
        nodes[nth] = order[min(first + nth * shape.units, end - 1)];
    }
    nodes
}

#[cube]
fn adopt_order(
    trees: &mut SpanningTrees,
    room: &PivotRoom,
    start: usize,
    end: usize,
    #[comptime] shape: CubeShape,
) {
    sync_memory();
    let batch = comptime!(overlapped(shape));
    for first in range_stepped(start + UNIT_POS as usize, end, batch * shape.units) {
        let nodes = load_batch(&room.next_order, first, end, shape);
        #[unroll]
        for nth in 0..batch {
            if first + nth * shape.units < end {
                trees.order[first + nth * shape.units] = nodes[nth];
            }
        }
    }
    sync_memory();
}

/// Wakes the leaf rows that have a candidate, each just after its parent, and puts the others to sleep. Gives the nodes then awake.
#[cube]
fn wake_rows(
    trees: &mut SpanningTrees,
    room: &mut PivotRoom,
    pool: &mut CandidatePool,
    frame: &Frame,
    awake: usize,
    #[comptime] shape: CubeShape,
) -> usize {
    let unit = UNIT_POS as usize;
    let end = frame.first_place + awake;
    let slots_end = frame.first_slot + frame.slots;
    for place in range_stepped(frame.first_place + unit, end, shape.units) {
        room.counts[place].store(u32::cast_from(!trees.is_leaf_row(frame, trees.order[place] as usize)));
    }
    // Of a row's candidates, whichever writes last wakes it.
    for slot in range_stepped(frame.first_slot + unit, slots_end, shape.units) {
        let tail = pool.words[slot * candidate::LEN + candidate::TAIL] as usize;
        if trees.is_leaf_row(frame, tail) {
            trees.depths[tail] = slot as u32;
        }
    }
    sync_memory();
    for slot in range_stepped(frame.first_slot + unit, slots_end, shape.units) {
        let tail = pool.words[slot * candidate::LEN + candidate::TAIL] as usize;
        let mut rank = 0u32;
        if trees.is_leaf_row(frame, tail) && trees.depths[tail] == slot as u32 {
            rank = room.counts[trees.places[trees.parents[tail] as usize] as usize].fetch_add(1u32);
        }
        pool.words[slot * candidate::LEN + candidate::RANK] = rank;
    }
    sync_memory();

    // The counts become each node's new place.
    let mut new_end = frame.first_place as u32;
    for first in range_stepped(frame.first_place, end + 1, shape.units) {
        let place = first + unit;
        let mut count = 0u32;
        if place < end {
            count = room.counts[place].load();
        }
        let before = new_end + cube_exclusive_sum(count, shape);
        new_end += cube_sum::<u32>(count, shape);
        if place <= end {
            room.counts[place].store(before);
        }
    }
    sync_memory();
    for place in range_stepped(frame.first_place + unit, end, shape.units) {
        let node = trees.order[place] as usize;
        if !trees.is_leaf_row(frame, node) {
            let new_place = room.counts[place].load();
            trees.sizes[node] = room.counts[place + trees.sizes[node] as usize].load() - new_place;
            trees.places[node] = new_place;
            room.next_order[new_place as usize] = node as u32;
        }
    }
    sync_memory();
    for slot in range_stepped(frame.first_slot + unit, slots_end, shape.units) {
        let rank = pool.words[slot * candidate::LEN + candidate::RANK];
        if rank > 0 {
            let row = pool.words[slot * candidate::LEN + candidate::TAIL] as usize;
            let parent = trees.parents[row] as usize;
            let new_place = trees.places[parent] + rank;
            trees.places[row] = new_place;
            trees.depths[row] = trees.depths[parent] + 1;
            room.next_order[new_place as usize] = row as u32;
        }
    }
    adopt_order(trees, room, frame.first_place, new_end as usize, shape);
    new_end as usize - frame.first_place
}

/// Lists the ancestors of the nodes at two places, by depth. A cube of one unit skips each subtree that has neither.
#[cube]
fn list_ancestors(
    trees: &SpanningTrees,
    room: &mut PivotRoom,
    frame: &Frame,
    tail_place: u32,
    head_place: u32,
    #[comptime] shape: CubeShape,
) {
    let last = max(tail_place, head_place) as usize;
    let batch = comptime!(overlapped(shape));
    let mut first = frame.first_place + UNIT_POS as usize;
    while first <= last {
        let nodes = load_batch(&trees.order, first, last + 1, shape);
        let mut sizes = Array::<u32>::new(batch);
        let mut depths = Array::<u32>::new(batch);
        #[unroll]
        for nth in 0..batch {
            sizes[nth] = trees.sizes[nodes[nth] as usize];
            depths[nth] = trees.depths[nodes[nth] as usize];
        }
        let mut here = first as u32;
        first += batch * shape.units;
        #[unroll]
        for nth in 0..batch {
            let has_tail = is_within(tail_place, here, sizes[nth]);
            let has_head = is_within(head_place, here, sizes[nth]);
            here += CUBE_DIM;
            if has_tail {
                room.steps[step_at(frame, depths[nth] as usize)] = nodes[nth];
            }
            if has_head {
                room.steps[step_at(frame, depths[nth] as usize) + 1] = nodes[nth];
            }
            if comptime!(shape.units == 1) {
                first += select(has_tail || has_head, 0u32, sizes[nth] - 1) as usize;
            }
        }
    }
    sync_memory();
}

/// Finds the least flow that falls when more is sent from the tail to the head, whose ancestors are listed.
///
/// The tag orders the cycle from its apex on: it is a depth less [`DEEP`] on the tail's side, and the negative of that on the head's.
/// It is negated if the rows are spare, since the last arc that blocks must then leave, and not the first.
#[cube]
fn ratio_test(
    trees: &SpanningTrees,
    room: &PivotRoom,
    frame: &Frame,
    tail_depth: usize,
    head_depth: usize,
    #[comptime] shape: CubeShape,
) -> Least<i64> {
    let mut least = Least::<i64>::new(i64::MAX, i32::MAX);
    for depth in range_stepped(1 + UNIT_POS as usize, max(tail_depth, head_depth) + 1, shape.units) {
        let of_tail = room.steps[step_at(frame, min(depth, tail_depth))] as usize;
        let of_head = room.steps[step_at(frame, min(depth, head_depth)) + 1] as usize;
        if of_tail != of_head {
            let rest = DEEP - depth as i32;
            let tail_flow = trees.flows[of_tail];
            let head_flow = trees.flows[of_head];
            let tail_falls = depth <= tail_depth && trees.points_up(frame, of_tail);
            let head_falls = depth <= head_depth && !trees.points_up(frame, of_head);
            if tail_falls {
                least.take(tail_flow, select(frame.rows_are_spare, rest, 0i32 - rest));
            }
            if head_falls {
                least.take(head_flow, select(frame.rows_are_spare, 0i32 - rest, rest));
            }
        }
    }
    cube_least::<i64>(&least, shape)
}

/// Sends `amount` round the cycle, moves the count of `moved` nodes from the stem's side to the other, and saves what the stem had.
#[cube]
#[allow(clippy::too_many_arguments)]
fn push_flow(
    trees: &mut SpanningTrees,
    room: &mut PivotRoom,
    frame: &Frame,
    stem: &Stem,
    other_depth: usize,
    amount: i64,
    moved: u32,
    #[comptime] shape: CubeShape,
) {
    for depth in range_stepped(1 + UNIT_POS as usize, max(stem.bottom, other_depth) + 1, shape.units) {
        let at = step_at(frame, depth);
        let near = room.steps[at + stem.side] as usize;
        let far = room.steps[at + 1 - stem.side] as usize;
        if depth > min(stem.bottom, other_depth) || near != far {
            if depth <= other_depth {
                let falls = trees.points_up(frame, far) == (stem.side == 1);
                trees.flows[far] += select(falls, 0i64 - amount, amount);
                trees.sizes[far] += moved;
            }
            if depth <= stem.bottom {
                let falls = trees.points_up(frame, near) == (stem.side == 0);
                let flow = trees.flows[near] + select(falls, 0i64 - amount, amount);
                if depth < stem.top {
                    trees.flows[near] = flow;
                    trees.sizes[near] -= moved;
                } else {
                    room.stem_flows[frame.first_place + depth] = flow;
                    room.steps[at + step::PLACE] = trees.places[near];
                    room.steps[at + step::SIZE] = trees.sizes[near];
                    room.steps[at + step::LINK] = trees.links[near];
                }
            }
        }
    }
    sync_memory();
}

/// Whether the stem reaches this depth, and its node there had `place` in its subtree.
#[cube]
fn stem_holds(room: &PivotRoom, frame: &Frame, stem: &Stem, depth: usize, place: u32) -> bool {
    let at = step_at(frame, depth);
    depth <= stem.bottom && is_within(place, room.steps[at + step::PLACE], room.steps[at + step::SIZE])
}

/// Brings the candidate in `slot` into the tree. The subtree below the leaving arc is turned over, so that the stem's bottom becomes its
/// top, and is hung just after the entering arc's other end.
#[cube]
fn enter_arc(
    trees: &mut SpanningTrees,
    room: &mut PivotRoom,
    pool: &CandidatePool,
    frame: &Frame,
    slot: usize,
    reduced: i64,
    #[comptime] shape: CubeShape,
) {
    let unit = UNIT_POS as usize;
    let tail = pool.words[slot * candidate::LEN + candidate::TAIL] as usize;
    let head = pool.words[slot * candidate::LEN + candidate::HEAD] as usize;
    let tail_depth = trees.depths[tail] as usize;
    let head_depth = trees.depths[head] as usize;
    let tail_place = trees.places[tail];
    let head_place = trees.places[head];
    list_ancestors(trees, room, frame, tail_place, head_place, shape);
    let leaving = ratio_test(trees, room, frame, tail_depth, head_depth, shape);
    let is_at_tail = (leaving.tag > 0) == frame.rows_are_spare;
    let other = select(is_at_tail, head, tail);
    let stem = Stem {
        top: (DEEP - max(leaving.tag, 0i32 - leaving.tag)) as usize,
        bottom: select(is_at_tail, tail_depth, head_depth),
        side: select(is_at_tail, 0usize, 1usize),
    };
    let top = room.steps[step_at(frame, stem.top) + stem.side] as usize;
    let from = trees.places[top] as usize;
    let moved = trees.sizes[top];
    let target = select(is_at_tail, head_place, tail_place) as usize + 1;
    let other_depth = select(is_at_tail, head_depth, tail_depth);
    push_flow(trees, room, frame, &stem, other_depth, leaving.value, moved, shape);

    for depth in range_stepped(stem.top + unit, stem.bottom + 1, shape.units) {
        let node = room.steps[step_at(frame, depth) + stem.side] as usize;
        if depth == stem.bottom {
            trees.parents[node] = other as u32;
            trees.links[node] = pool.words[slot * candidate::LEN + candidate::LINK];
            trees.flows[node] = leaving.value;
            trees.sizes[node] = moved;
        } else {
            let below = step_at(frame, depth + 1);
            trees.parents[node] = room.steps[below + stem.side];
            trees.links[node] = room.steps[below + step::LINK];
            trees.flows[node] = room.stem_flows[frame.first_place + depth + 1];
            trees.sizes[node] = moved - room.steps[below + step::SIZE];
        }
    }

    // The new order has the bottom's subtree first, and then what each higher node of the stem adds to it.
    let from_end = from + moved as usize;
    let goes_back = target <= from;
    let new_start = select(goes_back, target, target - moved as usize) as u32;
    let change = select(is_at_tail, 0i64 - reduced, reduced);
    let mut depth = stem.top;
    for place in range_stepped((from + unit) as u32, from_end as u32, CUBE_DIM) {
        let node = trees.order[place as usize] as usize;
        let potential = trees.potentials[node];
        let own_depth = trees.depths[node];
        if !stem_holds(room, frame, &stem, depth, place) || stem_holds(room, frame, &stem, depth + 1, place) {
            let mut search = Bisection::new(stem.top + 1, stem.bottom + 1);
            while search.is_open() {
                search.narrow(stem_holds(room, frame, &stem, search.middle(), place));
            }
            depth = search.low - 1;
        }
        let below = step_at(frame, depth + 1);
        let is_before_below = depth < stem.bottom && place < room.steps[below + step::PLACE];
        let new_place = new_start + place - room.steps[step_at(frame, depth) + step::PLACE]
            + select(is_before_below, room.steps[below + step::SIZE], 0u32);
        room.next_order[new_place as usize] = node as u32;
        trees.places[node] = new_place;
        trees.potentials[node] = potential + change;
        trees.depths[node] = own_depth + (other_depth + 1 + stem.bottom) as u32 - 2 * depth as u32;
    }
    let shift = select(goes_back, moved, 0u32 - moved);
    let passed = select(goes_back, target, from_end);
    let passed_end = select(goes_back, from, target);
    let batch = comptime!(overlapped(shape));
    for first in range_stepped(passed + unit, passed_end, batch * shape.units) {
        let nodes = load_batch(&trees.order, first, passed_end, shape);
        #[unroll]
        for nth in 0..batch {
            let place = first + nth * shape.units;
            if place < passed_end {
                let new_place = place as u32 + shift;
                let node = nodes[nth];
                room.next_order[new_place as usize] = node;
                trees.places[node as usize] = new_place;
            }
        }
    }
    adopt_order(trees, room, min(from, target), max(from_end, target), shape);
}

/// Pivots until no candidate has a negative reduced cost, or `most_pivots` times. It takes the best of a tile of candidates each time.
#[cube(launch_unchecked)]
pub fn pivot_on_candidates(
    trees: &mut SpanningTrees,
    room: &mut PivotRoom,
    pool: &mut CandidatePool,
    states: &mut Array<u32>,
    sizes: &Dimensions,
    most_pivots: u32,
    #[comptime] shape: CubeShape,
) {
    let own = CUBE_POS * state::LEN;
    if own >= states.len() {
        terminate!();
    }
    let idle = states[own + state::IDLE];
    if idle as usize >= sizes.windows {
        terminate!();
    }
    let slots = sizes.groups * sizes.ages;
    let frame = Frame {
        first_place: CUBE_POS * (trees.order.len() / (states.len() / state::LEN)),
        first_row: sizes.root(CUBE_POS) + 1 + sizes.columns,
        first_slot: CUBE_POS * slots,
        slots,
        rows_are_spare: states[own + state::ROWS_ARE_SPARE] != 0,
    };
    let awake = wake_rows(trees, room, pool, &frame, states[own + state::AWAKE] as usize, shape);

    let mut pivots = 0u32;
    let mut passed = 0usize;
    let mut first = 0usize;
    while passed < slots && pivots < most_pivots {
        let end = min(first + comptime!(shape.tile()), slots);
        let mut best = Least::<i64>::new(0i64, 0i32);
        // Slots are clamped and not tested, so that their loads overlap.
        #[unroll(shape.units > 1)]
        for item in 0..comptime!(shape.items) {
            let slot = frame.first_slot + min(first + item * shape.units + UNIT_POS as usize, end - 1);
            let at = slot * candidate::LEN;
            let reduced = pool.levels[slot] + trees.potentials[pool.words[at + candidate::TAIL] as usize]
                - trees.potentials[pool.words[at + candidate::HEAD] as usize];
            best.tag = select(reduced < best.value, slot as i32, best.tag);
            best.value = min(reduced, best.value);
        }
        let found = cube_least::<i64>(&best, shape);
        passed += end - first;
        first = select(end == slots, 0usize, end);
        if found.value < 0i64 {
            enter_arc(trees, room, pool, &frame, found.tag as usize, found.value, shape);
            pivots += 1;
            passed = 0;
        }
    }
    if UNIT_POS == 0 {
        states[own + state::AWAKE] = awake as u32;
        states[own + state::PIVOTS] = pivots;
        states[own + state::IDLE] = select(pivots > 0, 0u32, idle + 1);
    }
}
