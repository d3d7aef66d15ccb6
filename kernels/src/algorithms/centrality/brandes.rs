//! Brandes' two sweeps over the graph of shortest paths, a level at a time.
//!
//! Forwards, a vertex adds up its predecessors' path counts σ, and lists the successors that wait for no other. Backwards it
//! adds up its successors' ratios (1 + δ) ÷ σ to a sum S: its own dependency δ is then σ × S, and its ratio 1 ÷ σ + S takes
//! the place of σ. Every sum has one writer and a fixed order, so the answer repeats exactly.
//!
//! Several cubes may share a column. They all take part in a wide level, which ends the launch. The first of them takes
//! narrow levels alone, one after another.

use cubecl::prelude::*;

use super::scaled::{Scaled, power_of_two};
use crate::algorithms::distances::Length;
use crate::algorithms::distances::edges::{SearchEdges, across};
use crate::device::cube::{cube_max, sync_memory};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::validate::{complement, report};

/// The words that say how far a column has come.
pub mod cursor {
    pub const PHASE: usize = 0;
    pub const LEVEL: usize = 1;
    /// Where the level starts in the column's order, and how many of its vertices are done.
    pub const START: usize = 2;
    pub const TAKEN: usize = 3;
    pub const LEN: usize = 4;

    pub const FORWARD: u32 = 0;
    pub const BACKWARD: u32 = 1;
    pub const DONE: u32 = 2;
}

/// The most edges that one unit takes of a row. A longer row is the whole cube's.
const LANE_EDGES: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SweepShape {
    pub cube: CubeShape,
    /// The units that share a row.
    pub lanes: usize,
    /// Whether the edges in and out are the same.
    pub is_undirected: bool,
}

#[derive(CubeLaunch, CubeType)]
pub struct Columns<K: Int> {
    /// The distances. Without weights the forward sweep finds them.
    pub keys: Array<K>,
    pub too_far: InputScalar,
    /// With weights, the predecessors that each vertex still waits for. Without, whether it is listed.
    pub waiting: Array<Atomic<u32>>,
    /// The vertices by level, and each level's size. A column has two more sizes than vertices.
    pub order: Array<u32>,
    pub sizes: Array<Atomic<u32>>,
    /// Each vertex's σ, and later its ratio, as `Scaled::store` writes them.
    pub paths: Array<i32>,
    pub dependencies: Array<f32>,
}

/// A column's level.
#[derive(CubeType)]
struct Level {
    /// Where the column starts in the arrays that have a place for each vertex.
    base: usize,
    /// The place of the level's size.
    size_at: usize,
    /// Where the next level starts in the order.
    end: usize,
    is_first: bool,
}

/// Which of a vertex's neighbours a pass over its row looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Pass {
    adds_predecessors: bool,
    lists_successors: bool,
    adds_successors: bool,
}

const ADD_PREDECESSORS: Pass =
    Pass { adds_predecessors: true, lists_successors: false, adds_successors: false };
const LIST_SUCCESSORS: Pass =
    Pass { adds_predecessors: false, lists_successors: true, adds_successors: false };
const ADD_AND_LIST: Pass = Pass { adds_predecessors: true, lists_successors: true, adds_successors: false };
const ADD_SUCCESSORS: Pass =
    Pass { adds_predecessors: false, lists_successors: false, adds_successors: true };

/// Takes every `lanes`th edge of a row. A race on a key is harmless: it changes from unreached to the next level's, and the
/// atomic decides who lists the vertex.
#[cube]
#[allow(clippy::too_many_arguments)]
fn scan_row<K: Int, F: Float>(
    edges: &SearchEdges<K>,
    columns: &mut Columns<K>,
    level: &Level,
    vertex: u32,
    sum: &mut Scaled,
    #[comptime] lanes: usize,
    #[comptime] pass: Pass,
) {
    let too_far = columns.too_far.get::<K>();
    let key = columns.keys[level.base + vertex as usize];
    let first = edges.csr.first_edge(vertex) as usize + UNIT_POS as usize % lanes;
    for edge in range_stepped(first, edges.csr.first_edge(vertex + 1) as usize, lanes) {
        let neighbour = edges.csr.targets[edge];
        let place = level.base + neighbour as usize;
        let other = columns.keys[place];
        let mut is_added = false;
        if comptime!(pass.adds_predecessors) {
            is_added = other < key && across::<K, F>(edges, edge, min(other, too_far), too_far) == key;
        } else if comptime!(pass.adds_successors) {
            is_added = other > key && across::<K, F>(edges, edge, key, too_far) == other;
        }
        if is_added {
            sum.add(f32::reinterpret(columns.paths[2 * place]), columns.paths[2 * place + 1]);
        }
        if comptime!(pass.lists_successors) {
            let mut is_ready = false;
            if comptime!(edges.length == Length::Hop) {
                if other > too_far {
                    columns.keys[place] = key + K::new(1);
                    is_ready = columns.waiting[place].swap(1u32) == 0;
                }
            } else if other > key && across::<K, F>(edges, edge, key, too_far) == other {
                is_ready = columns.waiting[place].fetch_sub(1u32) == 1;
            }
            if is_ready {
                columns.order[level.end + columns.sizes[level.size_at + 1].fetch_add(1u32) as usize] =
                    neighbour;
            }
        }
    }
}

/// Does a vertex with a group of `lanes` units, if it `is_live`. All units must call it.
#[cube]
#[allow(clippy::too_many_arguments)]
fn take_vertex<K: Int, F: Float>(
    outgoing: &SearchEdges<K>,
    incoming: &SearchEdges<K>,
    columns: &mut Columns<K>,
    level: &Level,
    vertex: u32,
    is_live: bool,
    is_forward: bool,
    #[comptime] lanes: usize,
    #[comptime] shape: SweepShape,
) {
    let mut sum = Scaled::zero();
    if is_live {
        if !is_forward {
            scan_row::<K, F>(outgoing, columns, level, vertex, &mut sum, lanes, ADD_SUCCESSORS);
        } else if comptime!(shape.is_undirected) {
            scan_row::<K, F>(outgoing, columns, level, vertex, &mut sum, lanes, ADD_AND_LIST);
        } else {
            scan_row::<K, F>(incoming, columns, level, vertex, &mut sum, lanes, ADD_PREDECESSORS);
            scan_row::<K, F>(outgoing, columns, level, vertex, &mut sum, lanes, LIST_SUCCESSORS);
        }
    }
    sum.join(lanes, shape.cube);
    if is_live && UNIT_POS as usize & (lanes - 1) == 0 {
        let place = level.base + vertex as usize;
        if !is_forward {
            let mantissa = f32::reinterpret(columns.paths[2 * place]);
            let exponent = columns.paths[2 * place + 1];
            columns.dependencies[place] = mantissa * sum.mantissa * power_of_two(exponent + sum.exponent);
            sum.add(1.0 / mantissa, 0 - exponent);
        } else if level.is_first {
            sum.add(1.0f32, 0i32);
        }
        sum.store(&mut columns.paths, place);
    }
}

/// Does the vertices at `first..end` of the order, or as many as the cube has groups. It returns its loop iterations.
#[cube]
#[allow(clippy::too_many_arguments)]
fn take_vertices<K: Int, F: Float>(
    outgoing: &SearchEdges<K>,
    incoming: &SearchEdges<K>,
    columns: &mut Columns<K>,
    level: &Level,
    first: usize,
    is_forward: bool,
    #[comptime] shape: SweepShape,
) -> u32 {
    let place = first + UNIT_POS as usize / shape.lanes;
    let vertex = columns.order[min(place, level.end - 1)];
    let mut spent = outgoing.csr.degree(vertex);
    if comptime!(shape.cube.units == 1) {
        take_vertex::<K, F>(outgoing, incoming, columns, level, vertex, true, is_forward, 1usize, shape);
    } else {
        let is_long = max(spent, incoming.csr.degree(vertex)) > comptime!(LANE_EDGES * shape.lanes as u32);
        let is_live = place < level.end;
        take_vertex::<K, F>(
            outgoing,
            incoming,
            columns,
            level,
            vertex,
            is_live && !is_long,
            is_forward,
            shape.lanes,
            shape,
        );
        spent = 2 * LANE_EDGES;
        let mut waiting = select(is_live && is_long, vertex + 1, 0u32);
        loop {
            let hub = cube_max::<u32>(waiting, shape.cube);
            if hub == 0 {
                break;
            }
            take_vertex::<K, F>(
                outgoing,
                incoming,
                columns,
                level,
                hub - 1,
                true,
                is_forward,
                shape.cube.units,
                shape,
            );
            spent += 8 + (outgoing.csr.degree(hub - 1) + incoming.csr.degree(hub - 1)) / CUBE_DIM;
            waiting = select(waiting == hub, 0u32, waiting);
        }
    }
    spent + 8
}

/// How a launch shares out its columns.
#[derive(CubeLaunch, CubeType)]
pub struct Sharing {
    /// The cubes of each column.
    pub cubes: usize,
    /// The most vertices of a narrow level.
    pub narrow: usize,
    /// The loop iterations after which narrow levels are left to the next launch.
    pub budget: u32,
}

/// Takes each column on from its cursor, and writes the next.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn sweep_levels<K: Int, F: Float>(
    outgoing: &SearchEdges<K>,
    incoming: &SearchEdges<K>,
    columns: &mut Columns<K>,
    sharing: &Sharing,
    cursors: &Array<u32>,
    next_cursors: &mut Array<u32>,
    #[comptime] shape: SweepShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let column = CUBE_POS / sharing.cubes;
    let share = CUBE_POS % sharing.cubes;
    let at = column * cursor::LEN;
    if at >= cursors.len() {
        terminate!();
    }
    let vertices = outgoing.csr.vertex_count();
    let groups = comptime!(shape.cube.units / shape.lanes);
    let mut phase = cursors[at + cursor::PHASE];
    let mut number = cursors[at + cursor::LEVEL] as usize;
    let mut start = cursors[at + cursor::START] as usize;
    let mut taken = cursors[at + cursor::TAKEN] as usize;
    let mut spent = 0u32;
    while phase != cursor::DONE && spent < sharing.budget {
        let size_at = column * (vertices + 2) + number;
        let size = columns.sizes[size_at].load() as usize;
        let is_wide = size > sharing.narrow;
        if select(is_wide, spent > 0, share > 0) {
            break;
        }
        let base = column * vertices;
        let level = Level { base, size_at, end: base + start + size, is_first: number == 0 };
        taken += share * groups;
        while taken < size && (is_wide || spent < sharing.budget) {
            let first = base + start + taken;
            spent += take_vertices::<K, F>(
                outgoing,
                incoming,
                columns,
                &level,
                first,
                phase == cursor::FORWARD,
                shape,
            );
            taken += select(is_wide, sharing.cubes, 1usize) * groups;
        }
        sync_memory();
        if taken >= size {
            taken = 0;
            spent = select(is_wide, sharing.budget, spent + 8);
            if phase == cursor::FORWARD && size > 0 {
                number += 1;
                start += size;
            } else if number <= 1 {
                phase = cursor::DONE;
            } else {
                phase = cursor::BACKWARD;
                number -= 1;
                start -= columns.sizes[size_at - 1].load() as usize;
            }
        }
    }
    if share == 0 && UNIT_POS == 0 {
        next_cursors[at + cursor::PHASE] = phase;
        next_cursors[at + cursor::LEVEL] = number as u32;
        next_cursors[at + cursor::START] = start as u32;
        next_cursors[at + cursor::TAKEN] = taken as u32;
    }
}

/// Makes each of `places` a source: one of its column's first level.
#[cube(launch_unchecked)]
pub fn list_sources<K: Int>(
    places: &Array<u32>,
    vertices: usize,
    columns: &mut Columns<K>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for i in unit_items(places.len(), shape) {
        let place = places[i] as usize;
        let column = place / vertices;
        let rank = columns.sizes[column * (vertices + 2)].fetch_add(1u32) as usize;
        columns.order[column * vertices + rank] = (place % vertices) as u32;
        columns.keys[place] = K::new(0);
    }
}

/// Counts each vertex's predecessors on shortest paths, with `tiles` cubes for each column. It reports the first edge that
/// joins two vertices of one distance and adds nothing to it.
#[cube(launch_unchecked)]
pub fn count_predecessors<K: Int, F: Float>(
    edges: &SearchEdges<K>,
    tiles: usize,
    columns: &mut Columns<K>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let too_far = columns.too_far.get::<K>();
    let base = CUBE_POS / tiles * edges.csr.vertex_count();
    let first = CUBE_POS % tiles * comptime!(shape.tile());
    let end = select(
        base < columns.keys.len(),
        min(first + comptime!(shape.tile()), edges.csr.edge_count()),
        0usize,
    );
    let mut row = 0usize;
    let mut bad = 0u32;
    for edge in range_stepped(first + UNIT_POS as usize, end, shape.units) {
        row = row_of(&edges.csr.offsets, row, edge as u32);
        let from = columns.keys[base + row];
        let place = base + edges.csr.targets[edge] as usize;
        if across::<K, F>(edges, edge, min(from, too_far), too_far) == columns.keys[place] {
            columns.waiting[place].fetch_add(1u32);
            bad = max(bad, select(from == columns.keys[place], complement(edge), 0u32));
        }
    }
    report(findings, 0usize, bad, shape);
}
