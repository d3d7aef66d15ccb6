//! Borůvka's rounds: each tree finds its best edge by atomic minima, a word of the edge's key at a time, and hooks along it.
//!
//! A key is the weight's words from the most significant, and then the edge's number, so no two are equal. Each cube keeps
//! a list of its own tile's edges that still join two trees, and compacts it in place.

use cubecl::prelude::*;

use crate::device::cube::sync_memory;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};
use crate::ops::number::NumberKind;

const SIGN: u32 = 1 << 31;

/// A graph whose weights are given as words.
#[derive(CubeLaunch, CubeType)]
pub struct KeyedEdges {
    pub graph: Csr<u32>,
    /// All ones for a maximum forest, and else zero.
    pub flip: u32,
    /// The words of a weight: none, one or two.
    #[cube(comptime)]
    pub width: usize,
    #[cube(comptime)]
    pub kind: NumberKind,
}

#[cube]
impl KeyedEdges {
    /// One word of an edge's key.
    fn key(&self, edge: u32, #[comptime] word: usize) -> u32 {
        let width = comptime!(self.width);
        let mut key = edge;
        if comptime!(word < width) {
            let low = self.graph.weights[edge as usize * width];
            let high = self.graph.weights[edge as usize * width + comptime!(width - 1)];
            key = if comptime!(word == 0) { high } else { low };
            if comptime!(self.kind == NumberKind::Float) {
                let is_negative = high > SIGN || (high == SIGN && width == 2 && low != 0);
                key = select(is_negative, u32::MAX - key, key | comptime!(if word == 0 { SIGN } else { 0 }));
            } else if comptime!(self.kind == NumberKind::Signed && word == 0) {
                key ^= SIGN;
            }
            key ^= self.flip;
        }
        key
    }
}

/// For each tile of edges, those that may join two trees: their number, and each one's source and number.
#[derive(CubeLaunch, CubeType)]
pub struct Candidates {
    pub counts: Array<u32>,
    pub sources: Array<u32>,
    pub edges: Array<u32>,
}

/// Each vertex's root, and two views of each root's best key. The plain one is a filter while that word is sought.
#[derive(CubeLaunch, CubeType)]
pub struct Trees {
    pub roots: Array<u32>,
    pub seen: Array<u32>,
    pub best: Array<Atomic<u32>>,
}

#[cube]
impl Trees {
    /// Whether the edge has the first `words` of the root's best key.
    fn leads(&self, edges: &KeyedEdges, root: u32, edge: u32, #[comptime] words: usize) -> bool {
        let mut leads = true;
        #[unroll]
        for word in 0..words {
            leads = leads
                && self.seen[root as usize * comptime!(edges.width + 1) + word] == edges.key(edge, word);
        }
        leads
    }

    fn offer(&mut self, edges: &KeyedEdges, root: u32, edge: u32, #[comptime] word: usize) {
        let place = root as usize * comptime!(edges.width + 1) + word;
        let key = edges.key(edge, word);
        if self.leads(edges, root, edge, word) && key < self.seen[place] {
            self.best[place].fetch_min(key);
        }
    }
}

/// Writes the first word of the keys of some edges, evenly spaced.
#[cube(launch_unchecked)]
pub fn sample_keys(edges: &KeyedEdges, stride: usize, keys: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(keys.len(), shape) {
        keys[i] = edges.key((i * stride) as u32, 0usize);
    }
}

/// Keeps the edges between two trees, and offers each to both. If `is_fresh` it takes them from the graph: those to a greater
/// vertex whose key starts with at most `greatest`. It sets `is_busy[0]` if there are any.
#[cube(launch_unchecked)]
pub fn keep_crossing(
    edges: &KeyedEdges,
    greatest: u32,
    candidates: &mut Candidates,
    trees: &mut Trees,
    is_busy: &mut Array<u32>,
    #[comptime] is_fresh: bool,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS >= candidates.counts.len() {
        terminate!();
    }
    let start = CUBE_POS * comptime!(shape.tile());
    let mut count = min(edges.graph.edge_count() - start, comptime!(shape.tile()));
    if comptime!(!is_fresh) {
        count = candidates.counts[CUBE_POS] as usize;
    }
    let kept = SharedMemory::<Atomic<u32>>::new(1usize);
    if UNIT_POS == 0 {
        kept[0].store(0u32);
    }
    let mut row = 0usize;
    for first in range_stepped(0usize, count, shape.units) {
        let place = start + min(first + UNIT_POS as usize, count - 1);
        let mut is_live = first + (UNIT_POS as usize) < count;
        let mut edge = place as u32;
        if comptime!(is_fresh) {
            row = row_of(&edges.graph.offsets, row, edge);
            is_live =
                is_live && (row as u32) < edges.graph.target(edge) && edges.key(edge, 0usize) <= greatest;
        } else {
            edge = candidates.edges[place];
            row = candidates.sources[place] as usize;
        }
        // No entry is overwritten before it is read.
        sync_memory();
        if is_live {
            let one = trees.roots[row];
            let other = trees.roots[edges.graph.target(edge) as usize];
            if one != other {
                let slot = start + kept[0].fetch_add(1u32) as usize;
                candidates.sources[slot] = row as u32;
                candidates.edges[slot] = edge;
                trees.offer(edges, one, edge, 0usize);
                trees.offer(edges, other, edge, 0usize);
            }
        }
    }
    sync_memory();
    if UNIT_POS == 0 {
        let all = kept[0].load();
        candidates.counts[CUBE_POS] = all;
        if all > 0 {
            is_busy[0] = 1u32;
        }
    }
}

#[cube]
fn own_candidates(candidates: &Candidates) -> usize {
    let mut count = 0usize;
    if CUBE_POS < candidates.counts.len() {
        count = candidates.counts[CUBE_POS] as usize;
    }
    count
}

/// Finds a later word of each tree's best key.
#[cube(launch_unchecked)]
pub fn break_ties(
    edges: &KeyedEdges,
    candidates: &Candidates,
    trees: &mut Trees,
    #[comptime] word: usize,
    #[comptime] shape: CubeShape,
) {
    for i in range_stepped(UNIT_POS as usize, own_candidates(candidates), shape.units) {
        let place = CUBE_POS * comptime!(shape.tile()) + i;
        let edge = candidates.edges[place];
        trees.offer(edges, trees.roots[candidates.sources[place] as usize], edge, word);
        trees.offer(edges, trees.roots[edges.graph.target(edge) as usize], edge, word);
    }
}

/// Hooks each tree along its best edge, which it records at its root in `chosen`. Of two trees that chose one edge, the lesser
/// stays a root. `parents` starts as the roots.
#[cube(launch_unchecked)]
pub fn hook_trees(
    edges: &KeyedEdges,
    candidates: &Candidates,
    trees: &mut Trees,
    parents: &mut Array<u32>,
    chosen: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let width = comptime!(edges.width);
    for i in range_stepped(UNIT_POS as usize, own_candidates(candidates), shape.units) {
        let place = CUBE_POS * comptime!(shape.tile()) + i;
        let edge = candidates.edges[place];
        let one = trees.roots[candidates.sources[place] as usize];
        let other = trees.roots[edges.graph.target(edge) as usize];
        let low = min(one, other) as usize;
        let high = max(one, other) as usize;
        if trees.seen[high * (width + 1) + width] == edge {
            parents[high] = low as u32;
            chosen[high] = edge;
        } else if trees.seen[low * (width + 1) + width] == edge {
            parents[low] = high as u32;
            chosen[low] = edge;
        }
    }
}
