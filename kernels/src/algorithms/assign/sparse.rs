//! The phases of a sparse assignment, around the shortest-path searches that they share with distances.
//!
//! Rows and columns are the vertices of one graph. A search starts on one side, the *near* one. A matched vertex of the far
//! side has its mate's distance, so an edge to it leads straight to that mate. A free one stands for itself.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};
use crate::ops::random::{mixed, priority, vertex_of};

/// The mate of a free vertex.
const NONE: u32 = u32::MAX;

/// The vertex that stands for one of the far side in a search.
#[cube]
fn stand_in(mates: &Array<u32>, vertex: u32) -> u32 {
    let mate = mates[vertex as usize];
    select(mate == NONE, vertex, mate)
}

/// Gives each pair its vertices, the required one first, and flags it unless it lacks one of each kind. `vertices` has each row's
/// vertex and then each column's, from `first_column` on. The first `required` vertices are the required ones.
#[cube(launch_unchecked)]
pub fn orient_pairs(
    vertices: &Array<u32>,
    first_column: usize,
    required: u32,
    rows: &mut Array<u32>,
    columns: &mut Array<u32>,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for pair in unit_items(flags.len(), shape) {
        let one = vertices[rows[pair] as usize];
        let other = vertices[first_column + columns[pair] as usize];
        let greater = max(one, other);
        rows[pair] = min(one, other);
        columns[pair] = greater;
        flags[pair] = u32::cast_from(min(one, other) < required && greater >= required && greater != NONE);
    }
}

/// Flags the edges whose reduced cost is at most `reach`.
#[cube(launch_unchecked)]
pub fn flag_within_reach(
    pairs: &Csr<i64>,
    duals: &Array<i64>,
    reach: i64,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut near = 0usize;
    for edge in unit_items(flags.len(), shape) {
        near = row_of(&pairs.offsets, near, edge as u32);
        flags[edge] =
            u32::cast_from(pairs.weights[edge] - duals[near] - duals[pairs.targets[edge] as usize] <= reach);
    }
}

/// Writes the graph to search: the stand-in target and the reduced cost of each edge that is `kept`, whose targets are places in `pairs`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn write_residual<K: Int>(
    pairs: &Csr<i64>,
    kept: &Csr<u32>,
    duals: &Array<i64>,
    mates: &Array<u32>,
    targets: &mut Array<u32>,
    weights: &mut Array<K>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key: StorageType,
) {
    let mut near = 0usize;
    for edge in unit_items(targets.len(), shape) {
        near = row_of(&kept.offsets, near, edge as u32);
        let pair = kept.targets[edge] as usize;
        let far = pairs.targets[pair];
        targets[edge] = stand_in(mates, far);
        weights[edge] = K::cast_from(pairs.weights[pair] - duals[near] - duals[far as usize]);
    }
}

/// Moves each dual by its distance, up to `cap` and less `shift`. That keeps the duals feasible, and makes shortest paths
/// within the cap tight. The near side is the vertices `near_start..near_end`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn move_duals<K: Int>(
    keys: &Array<K>,
    mates: &Array<u32>,
    near_start: usize,
    near_end: usize,
    cap: InputScalar,
    shift: i64,
    duals: &mut Array<i64>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key: StorageType,
) {
    for vertex in unit_items(duals.len(), shape) {
        let is_near = vertex >= near_start && vertex < near_end;
        let key = keys[select(is_near, vertex as u32, stand_in(mates, vertex as u32)) as usize];
        let distance = i64::cast_from(min(key, cap.get::<K>()));
        duals[vertex] += select(is_near, shift - distance, distance - shift);
    }
}

/// Flags the edges of shortest paths that end within `cap`.
#[cube(launch_unchecked)]
pub fn flag_tight_pairs<K: Int>(
    residual: &Csr<K>,
    keys: &Array<K>,
    cap: InputScalar,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key: StorageType,
) {
    let mut source = 0usize;
    for edge in unit_items(flags.len(), shape) {
        source = row_of(&residual.offsets, source, edge as u32);
        let target = residual.targets[edge] as usize;
        let from = keys[source];
        let to = keys[target];
        let is_tight = from <= to && to - from == residual.weights[edge];
        flags[edge] = u32::cast_from(is_tight && to <= cap.get::<K>() && source != target);
    }
}

/// Lowers each vertex's link to the least priority among the vertices one hop nearer. Each has priorities of its own, since
/// with ties one common order would put all in a single tree, which has a single augmenting path.
#[cube(launch_unchecked)]
pub fn draw_links(
    tight: &Csr<u32>,
    hops: &Array<u32>,
    salt: u32,
    links: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut source = 0usize;
    for edge in unit_items(tight.targets.len(), shape) {
        source = row_of(&tight.offsets, source, edge as u32);
        let target = tight.targets[edge];
        if hops[source] < hops[target as usize] {
            links[target as usize].fetch_min(priority(source as u32, mixed(target + salt)));
        }
    }
}

/// Turns each link into the vertex's parent, which for a source or an unreached vertex is itself.
#[cube(launch_unchecked)]
pub fn links_to_parents(hops: &Array<u32>, salt: u32, links: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for place in unit_items(links.len(), shape) {
        let vertex = place as u32;
        let is_root = hops[place] == 0 || hops[place] == NONE;
        links[place] = select(is_root, vertex, vertex_of(links[place], mixed(vertex + salt)));
    }
}

/// The least of the free `ends` in each tree claims its root.
#[cube(launch_unchecked)]
pub fn claim_roots(
    ends: &Array<u32>,
    roots: &Array<u32>,
    claims: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(ends.len(), shape) {
        let end = ends[i];
        if roots[end as usize] != end {
            claims[roots[end as usize] as usize].fetch_min(end);
        }
    }
}

/// Augmenting paths, one for each free end that has claimed its root.
#[derive(CubeLaunch, CubeType)]
pub struct Paths {
    pub parents: Array<u32>,
    /// For each path, the far vertex that is to be matched next, or none, and the vertex that stood for it.
    pub takers: Array<u32>,
    pub stand_ins: Array<u32>,
    /// Its one word is set if a unit has used up its `steps`. The launch must then be repeated.
    pub is_unfinished: Array<u32>,
    pub steps: u32,
}

/// Starts a path at each of the `ends` that has claimed its root.
#[cube(launch_unchecked)]
pub fn start_paths(
    ends: &Array<u32>,
    roots: &Array<u32>,
    claims: &Array<u32>,
    takers: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(ends.len(), shape) {
        let end = ends[i];
        takers[i] = select(claims[roots[end as usize] as usize] == end, end, NONE);
    }
}

/// Augments along each path. They lie in different trees, so there is no race.
#[cube(launch_unchecked)]
pub fn flip_paths(paths: &mut Paths, mates: &mut Array<u32>, #[comptime] shape: CubeShape) {
    let mut spent = 0u32;
    for i in unit_items(paths.takers.len(), shape) {
        let mut taker = paths.takers[i];
        let mut near = paths.stand_ins[i];
        while taker != NONE && spent < paths.steps {
            spent += 1;
            near = paths.parents[near as usize];
            let displaced = mates[near as usize];
            mates[near as usize] = taker;
            mates[taker as usize] = near;
            taker = displaced;
        }
        paths.takers[i] = taker;
        paths.stand_ins[i] = near;
        if taker != NONE {
            paths.is_unfinished[0] = 1u32;
        }
    }
}
