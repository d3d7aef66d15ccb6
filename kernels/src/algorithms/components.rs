//! Weak components by union-find, and the label propagation that finds strong ones.
//!
//! Each vertex has a parent that is no greater, and a root is its own. A union hooks the greater root by an atomic minimum.
//! If that vertex was no root any more, the union goes on with the parent that it had. So all that was ever a vertex's
//! parent ends in its tree, whichever write wins a race, and no compare-exchange is needed.

use cubecl::prelude::*;

use crate::device::cube::cube_reserve;
use crate::device::tile::{CubeShape, unit_items, unit_share};
use crate::ops::advance::{Advance, FrontierEdges};
use crate::ops::csr::Csr;
use crate::ops::random::{mixed, priority, vertex_of};
use crate::ops::traverse::{RoundOp, Step, take_step};

/// The edges of each vertex that are linked first.
const SAMPLED: u32 = 2;
/// The most edges that one unit links for a vertex.
const SHORT_ROW: u32 = 32;

/// A forest of vertices.
#[derive(CubeLaunch, CubeType)]
pub struct UnionFind {
    /// Two views of the parents.
    pub parents: Array<u32>,
    pub hooks: Array<Atomic<u32>>,
    /// If it is not empty, only vertices with equal words here are linked.
    pub within: Array<u32>,
    /// Its one word is set if a unit ran out of steps. The pass must then be repeated.
    pub is_unfinished: Array<u32>,
    /// The steps that a unit may take in a launch.
    pub steps: u32,
}

#[cube]
impl UnionFind {
    fn may_link(&self, one: u32, other: u32) -> bool {
        let mut may = true;
        if self.within.len() > 0 {
            may = self.within[one as usize] == self.within[other as usize];
        }
        may
    }

    /// Joins two vertices' trees by Rem's method: it climbs from the greater of the two, halving its path. It returns the
    /// steps that the unit has taken, of which `spent` came before.
    fn link(&mut self, one: u32, other: u32, spent: u32) -> u32 {
        let mut steps = spent;
        let mut a = self.parents[one as usize];
        let mut b = self.parents[other as usize];
        if a != b {
            b = select(self.may_link(one, other), b, a);
        }
        while a != b {
            if steps >= self.steps {
                self.is_unfinished[0] = 1u32;
                break;
            }
            steps += 1;
            let high = max(a, b);
            b = min(a, b);
            a = self.parents[high as usize];
            if a == high {
                let before = self.hooks[high as usize].fetch_min(b);
                a = select(before == high, b, before);
            } else {
                let above = self.parents[a as usize];
                if above != a {
                    self.parents[high as usize] = above;
                    a = above;
                }
            }
        }
        steps
    }
}

/// Gives each vertex the least of itself and its first neighbours as its parent.
#[cube(launch_unchecked)]
pub fn adopt_neighbours(graph: &Csr<u32>, forest: &mut UnionFind, #[comptime] shape: CubeShape) {
    for vertex in unit_items(graph.vertex_count(), shape) {
        let first = graph.offsets[vertex];
        let mut least = vertex as u32;
        for edge in first..min(first + SAMPLED, graph.offsets[vertex + 1]) {
            let target = graph.target(edge);
            least = select(forest.may_link(vertex as u32, target), min(least, target), least);
        }
        forest.parents[vertex] = least;
    }
}

/// Links each vertex with its first neighbours.
#[cube(launch_unchecked)]
pub fn link_sample(graph: &Csr<u32>, forest: &mut UnionFind, #[comptime] shape: CubeShape) {
    let mut spent = 0u32;
    for vertex in unit_items(graph.vertex_count(), shape) {
        let first = graph.offsets[vertex];
        for edge in first..min(first + SAMPLED, graph.offsets[vertex + 1]) {
            spent = forest.link(vertex as u32, graph.target(edge), spent);
        }
    }
}

/// Links the edges of each vertex whose parent is not `skipped`, or lists the vertex if it has many.
#[cube(launch_unchecked)]
pub fn link_short_rows(
    graph: &Csr<u32>,
    forest: &mut UnionFind,
    skipped: u32,
    hubs: &mut Array<u32>,
    counters: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut spent = 0u32;
    for vertex in unit_items(graph.vertex_count(), shape) {
        if forest.parents[vertex] != skipped {
            if graph.degree(vertex as u32) > SHORT_ROW {
                hubs[counters[0].fetch_add(1u32) as usize] = vertex as u32;
            } else {
                for edge in graph.offsets[vertex]..graph.offsets[vertex + 1] {
                    spent = forest.link(vertex as u32, graph.target(edge), spent);
                }
            }
        }
    }
}

/// Links the edges of the listed vertices.
#[cube(launch_unchecked)]
pub fn link_long_rows(hubs: &FrontierEdges, forest: &mut UnionFind) {
    let mut spent = 0u32;
    let mut entry = 0usize;
    for nth in unit_share(hubs.edges()) {
        entry = hubs.entry_of(entry, nth);
        spent = forest.link(hubs.vertex(entry), hubs.graph.target(hubs.edge(entry, nth)), spent);
    }
}

/// The class of a vertex whose strong component is known.
pub const SETTLED: u32 = u32::MAX;

/// Spreads the least priority along the edges within each class.
#[derive(CubeLaunch, CubeType)]
pub struct Propagation {
    pub classes: Array<u32>,
    /// Each vertex's priority when it was last entered, and the least that it has been offered.
    pub entered: Array<u32>,
    pub least: Array<Atomic<u32>>,
}

struct Propagate;

#[cube]
impl RoundOp for Propagate {
    type State = Propagation;

    fn enter(state: &mut Propagation, vertex: u32) {
        state.entered[vertex as usize] = state.least[vertex as usize].load();
    }

    fn visit(state: &mut Propagation, source: u32, target: u32, _edge: u32, #[comptime] _phase: u32) -> bool {
        let offered = state.entered[source as usize];
        let mut has_fallen = false;
        let is_within = state.classes[source as usize] == state.classes[target as usize];
        if is_within && offered < state.entered[target as usize] {
            has_fallen = offered < state.least[target as usize].fetch_min(offered);
        }
        has_fallen
    }
}

#[cube(launch_unchecked)]
pub fn propagate_priorities(advance: &mut Advance, state: &mut Propagation, #[comptime] step: Step) {
    take_step::<Propagate>(advance, state, step);
}

/// Gives each open vertex a random priority that no other has.
#[cube(launch_unchecked)]
pub fn draw_priorities(open: &Array<u32>, salt: u32, least: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(open.len(), shape) {
        let vertex = open[i];
        least[vertex as usize] = priority(vertex, salt);
    }
}

/// Which strong component each vertex is in, or else which class. No component spans two classes.
#[derive(CubeLaunch, CubeType)]
pub struct Split {
    pub labels: Array<u32>,
    pub classes: Array<u32>,
}

/// Settles the vertices that trimming took, which have no degree left, and those that reach the pivot and are reached from it.
#[cube(launch_unchecked)]
pub fn split_by_pivot(
    degrees: &Array<u32>,
    pivot: u32,
    forward: &Array<u32>,
    backward: &Array<u32>,
    split: &mut Split,
    #[comptime] shape: CubeShape,
) {
    for vertex in unit_items(degrees.len(), shape) {
        let class =
            u32::cast_from(forward[vertex] != u32::MAX) + 2 * u32::cast_from(backward[vertex] != u32::MAX);
        split.labels[vertex] = select(class == 3, pivot, vertex as u32);
        split.classes[vertex] = select(class == 3 || degrees[vertex] == 0, SETTLED, class);
    }
}

/// Settles each open vertex that got one priority from both directions, and lists the others. Two classes whose hashes
/// collide are only searched together.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn split_by_priorities(
    open: &Array<u32>,
    salt: u32,
    forward: &Array<u32>,
    backward: &Array<u32>,
    split: &mut Split,
    still_open: &mut Array<u32>,
    count: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut own = 0u32;
    for i in unit_items(open.len(), shape) {
        own += u32::cast_from(forward[open[i] as usize] != backward[open[i] as usize]);
    }
    let mut place = cube_reserve(count, 0usize, own, shape);
    for i in unit_items(open.len(), shape) {
        let vertex = open[i] as usize;
        if forward[vertex] == backward[vertex] {
            split.labels[vertex] = vertex_of(forward[vertex], salt);
            split.classes[vertex] = SETTLED;
        } else {
            split.classes[vertex] = (mixed(forward[vertex]) + backward[vertex]) >> 1;
            still_open[place] = vertex as u32;
            place += 1;
        }
    }
}
