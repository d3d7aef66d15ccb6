//! [Advances](super::advance) a frontier round after round, until it is empty.
//!
//! A wide frontier takes the whole device and a few launches for each round. A narrow one takes one cube, which runs
//! many rounds in a launch, so that a long path does not cost a launch for each vertex.

use cubecl::prelude::*;

use super::advance::{Advance, counter};
use super::expand::{Expansion, Task};
use crate::device::cube::{cube_sum, sync_memory};
use crate::device::tile::{CubeShape, unit_share};

/// `#[cube]` needs a name in place of `u32` in a struct literal.
type Vertex = u32;

/// What one launch does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Whole rounds, for as long as the frontier is narrow.
    Narrow(Narrow),
    /// The start of a round of a wide frontier.
    Enter,
    /// One phase of such a round.
    Edges(u32),
}

/// The rounds that one cube runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Narrow {
    pub shape: CubeShape,
    pub phases: u32,
    /// The most vertices, and the most edges, of a narrow frontier.
    pub most: u32,
    /// The loop iterations after which the launch ends.
    pub budget: u32,
}

/// A round: it enters each vertex of the frontier, and then visits all their edges once for each phase. Each of these
/// sees all that the one before it wrote.
#[cube]
pub(crate) trait RoundOp {
    type State: CubeType;

    /// Only a traversal that may list a vertex again is sure to call it.
    fn enter(state: &mut Self::State, vertex: u32);

    /// Says whether `target` joins the next frontier.
    fn visit(state: &mut Self::State, source: u32, target: u32, edge: u32, #[comptime] phase: u32) -> bool;
}

#[cube]
fn enter<Op: RoundOp>(advance: &mut Advance, state: &mut Op::State, entry: usize) {
    if advance.round != 0 {
        let vertex = advance.frontier.vertex(entry);
        advance.counters[counter::LEN + vertex as usize].store(0u32);
        Op::enter(state, vertex);
    }
}

#[cube]
fn narrow_phase<Op: RoundOp>(
    advance: &mut Advance,
    state: &mut Op::State,
    len: usize,
    #[comptime] phase: u32,
    #[comptime] shape: CubeShape,
) {
    for first in range_stepped(0usize, len, shape.units) {
        let entry = first + UNIT_POS as usize;
        let vertex = advance.frontier.vertex(min(entry, len - 1));
        let count = select(entry < len, advance.frontier.graph.degree(vertex), 0u32);
        let task = Task::<Vertex> { first: advance.frontier.graph.first_edge(vertex), count, key: vertex };
        let all = Expansion::<u32>::new(&task, shape);
        for place in range_stepped(UNIT_POS, all.total, CUBE_DIM) {
            let owner = all.owner(place);
            let edge = all.edge(owner, place);
            let target = advance.frontier.graph.target(edge);
            if Op::visit(state, all.key(owner), target, edge, phase) {
                advance.list(0usize, target);
            }
        }
        sync_memory();
    }
}

/// It copies each next frontier over the last, so the host need not know how many rounds there were.
#[cube]
fn narrow_rounds<Op: RoundOp>(advance: &mut Advance, state: &mut Op::State, #[comptime] narrow: Narrow) {
    let shape = comptime!(narrow.shape);
    let mut spent = 0u32;
    loop {
        let len = advance.counters[advance.frontier.entries.side].load();
        let counted = select(len <= narrow.most, len, 0u32) as usize;
        let mut own = 0u32;
        for entry in range_stepped(UNIT_POS as usize, counted, shape.units) {
            own += advance.frontier.graph.degree(advance.frontier.vertex(entry));
        }
        let edges = cube_sum::<u32>(own, shape);
        if counted == 0 || edges > narrow.most || spent >= narrow.budget {
            break;
        }
        spent += 32 + 4 * (len + edges) / CUBE_DIM;

        for entry in range_stepped(UNIT_POS as usize, counted, shape.units) {
            enter::<Op>(advance, state, entry);
        }
        if UNIT_POS == 0 {
            advance.counters[1 - advance.frontier.entries.side].store(0u32);
        }
        sync_memory();
        narrow_phase::<Op>(advance, state, counted, 0u32, shape);
        if comptime!(narrow.phases > 1) {
            narrow_phase::<Op>(advance, state, counted, 1u32, shape);
        }
        let listed = advance.counters[1 - advance.frontier.entries.side].load();
        for entry in range_stepped(UNIT_POS as usize, listed as usize, shape.units) {
            advance.frontier.entries.words[entry] = advance.next[entry];
        }
        if UNIT_POS == 0 {
            advance.counters[advance.frontier.entries.side].store(listed);
        }
        sync_memory();
    }
}

/// One launch of a traversal with one or two phases.
#[cube]
pub(crate) fn take_step<Op: RoundOp>(advance: &mut Advance, state: &mut Op::State, #[comptime] step: Step) {
    match comptime!(step) {
        Step::Narrow(narrow) => narrow_rounds::<Op>(advance, state, narrow),
        Step::Enter => {
            for entry in unit_share(advance.frontier.starts[0] as usize) {
                enter::<Op>(advance, state, entry);
            }
        }
        Step::Edges(phase) => {
            let mut entry = 0usize;
            for nth in unit_share(advance.frontier.edges()) {
                entry = advance.frontier.entry_of(entry, nth);
                let edge = advance.frontier.edge(entry, nth);
                let target = advance.frontier.graph.target(edge);
                if Op::visit(state, advance.frontier.vertex(entry), target, edge, phase) {
                    advance.list(entry, target);
                }
            }
        }
    }
}
