//! Advance, as in Gunrock, or Ligra's edge map: visits the edges out of a frontier, and lists the next frontier.
//!
//! The frontier's degrees are scanned, so that every unit can take as many edges. Its length stays on the device, so
//! each launch has a fixed number of cubes, which share whatever there is.

use cubecl::prelude::*;

use super::csr::{Csr, row_before};
use crate::device::cube::{cube_exclusive_sum, cube_sum};
use crate::device::tile::{CubeShape, unit_share};

/// The places among a frontier's counters.
pub mod counter {
    /// The lengths of this frontier and of the next are at 0 and 1, by turns. These are the edges out of this one.
    pub const EDGES: usize = 2;
    pub const LEN: usize = 3;
}

/// A frontier. Each entry is `width` words: a vertex, and then words that it passes on to the vertices that it lists.
/// The greatest vertex has no edges.
#[derive(CubeLaunch, CubeType)]
pub struct FrontierEntries {
    pub words: Array<u32>,
    /// The counter that holds its length.
    pub side: usize,
    #[cube(comptime)]
    pub width: usize,
}

#[cube]
impl FrontierEntries {
    fn degree(&self, graph: &Csr<u32>, entry: usize) -> u32 {
        let vertex = self.words[entry * comptime!(self.width)];
        let mut degree = 0u32;
        if vertex != u32::MAX {
            degree = graph.degree(vertex);
        }
        degree
    }
}

/// Adds up the degrees in each cube's share of the frontier.
#[cube(launch_unchecked)]
pub fn total_degrees(
    graph: &Csr<u32>,
    entries: &FrontierEntries,
    counters: &Array<u32>,
    totals: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut own = 0u32;
    for entry in unit_share(counters[entries.side] as usize) {
        own += entries.degree(graph, entry);
    }
    let total = cube_sum::<u32>(own, shape);
    if UNIT_POS == 0 {
        totals[CUBE_POS] = total;
    }
}

/// Writes the frontier's length to `starts`, then the edges before each entry, and then all its edges. It empties the
/// next frontier. It has as many cubes as [`total_degrees()`], which one cube does not need.
#[cube(launch_unchecked)]
pub fn scan_degrees(
    graph: &Csr<u32>,
    entries: &FrontierEntries,
    totals: &Array<u32>,
    counters: &mut Array<u32>,
    starts: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let len = counters[entries.side] as usize;
    let mut earlier = 0u32;
    for cube in range_stepped(UNIT_POS as usize, CUBE_POS, shape.units) {
        earlier += totals[cube];
    }
    let mut before = cube_sum::<u32>(earlier, shape);
    let share = len.div_ceil(CUBE_COUNT);
    let end = min(CUBE_POS * share + share, len);
    for first in range_stepped(CUBE_POS * share, end, shape.units) {
        let entry = first + UNIT_POS as usize;
        let degree = select(entry < end, entries.degree(graph, min(entry, end - 1)), 0u32);
        let start = before + cube_exclusive_sum(degree, shape);
        before += cube_sum::<u32>(degree, shape);
        if entry < end {
            starts[1 + entry] = start;
        }
    }
    if CUBE_POS == CUBE_COUNT - 1 && UNIT_POS == 0 {
        starts[0] = len as u32;
        starts[1 + len] = before;
        counters[counter::EDGES] = before;
        counters[1 - entries.side] = 0u32;
    }
}

/// The edges out of a frontier whose degrees are scanned, numbered end to end.
#[derive(CubeLaunch, CubeType)]
pub struct FrontierEdges {
    pub graph: Csr<u32>,
    pub entries: FrontierEntries,
    pub starts: Array<u32>,
}

/// A frontier, and room for the next.
#[derive(CubeLaunch, CubeType)]
pub struct Advance {
    pub frontier: FrontierEdges,
    pub next: Array<u32>,
    /// If `round` is not zero, there follows for each vertex the last round that listed it.
    pub counters: Array<Atomic<u32>>,
    /// Zero if no entry can be listed twice in a round.
    pub round: u32,
}

/// What to do at an edge, knowing which entry of the frontier it leaves. It says whether to list the target.
#[cube]
pub(crate) trait EntryOp {
    type State: CubeType;

    fn visit(
        state: &mut Self::State,
        entries: &FrontierEntries,
        entry: usize,
        target: u32,
        edge: u32,
    ) -> bool;
}

#[cube]
impl FrontierEdges {
    /// The edges out of the frontier.
    pub(crate) fn edges(&self) -> usize {
        self.starts[self.starts[0] as usize + 1] as usize
    }

    /// The entry that the frontier's `nth` edge leaves, which is `from` or a later one.
    pub(crate) fn entry_of(&self, from: usize, nth: usize) -> usize {
        row_before(&self.starts, self.starts[0] as usize + 1, from + 1, nth as u32) - 1
    }

    pub(crate) fn vertex(&self, entry: usize) -> u32 {
        self.entries.words[entry * comptime!(self.entries.width)]
    }

    /// The graph's number for the frontier's `nth` edge, which leaves `entry`.
    pub(crate) fn edge(&self, entry: usize, nth: usize) -> u32 {
        self.graph.first_edge(self.vertex(entry)) + (nth as u32 - self.starts[entry + 1])
    }
}

#[cube]
impl Advance {
    /// Puts `target` in the next frontier, with the words that `entry` passes on.
    pub(crate) fn list(&mut self, entry: usize, target: u32) {
        let width = comptime!(self.frontier.entries.width);
        let mut is_new = true;
        if self.round != 0 {
            is_new = self.counters[counter::LEN + target as usize].swap(self.round) != self.round;
        }
        if is_new {
            let first = self.counters[1 - self.frontier.entries.side].fetch_add(1u32) as usize * width;
            self.next[first] = target;
            #[unroll]
            for word in 1..width {
                self.next[first + word] = self.frontier.entries.words[entry * width + word];
            }
        }
    }
}

#[cube]
pub(crate) fn visit_edges<Op: EntryOp>(advance: &mut Advance, state: &mut Op::State) {
    let mut entry = 0usize;
    for nth in unit_share(advance.frontier.edges()) {
        entry = advance.frontier.entry_of(entry, nth);
        let edge = advance.frontier.edge(entry, nth);
        let target = advance.frontier.graph.target(edge);
        if Op::visit(state, &advance.frontier.entries, entry, target, edge) {
            advance.list(entry, target);
        }
    }
}

/// What `advance` does at each edge out of a frontier.
#[cube]
pub trait EdgeOp: 'static + Send + Sync {
    /// The arrays and numbers that it works on, as a `CubeLaunch` struct. It may have eight arrays.
    type State: LaunchArg;

    /// Says whether `target` joins the next frontier. Many edges are visited at once, in no order, so use atomics
    /// for what several may write. cubecl needs a constant answer to be written as `true.into()`.
    fn visit(state: &mut Self::State, source: u32, target: u32, edge: u32) -> bool;
}

struct BySource<Op>(std::marker::PhantomData<Op>);

#[cube]
impl<Op: EdgeOp> EntryOp for BySource<Op> {
    type State = Op::State;

    fn visit(
        state: &mut Self::State,
        entries: &FrontierEntries,
        entry: usize,
        target: u32,
        edge: u32,
    ) -> bool {
        Op::visit(state, entries.words[entry], target, edge)
    }
}

/// Advances by a user's operator.
#[cube(launch)]
pub fn advance_by_op<Op: EdgeOp>(state: &mut Op::State, advance: &mut Advance) {
    visit_edges::<BySource<Op>>(advance, state);
}
