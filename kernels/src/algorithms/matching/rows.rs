//! Adjacency lists as sparse bitsets of 32-bit words, and the kernels that build them.
//!
//! With `n` vertices, a loop is an edge to the extra vertex `n`, so no vertex is its own neighbour. A
//! directed graph has `n + 1` more rows, for the edges that come in. An edge with label `l` is listed
//! twice: as it is, and with `l + 1` times the words of a set added to its key.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};

/// A row of `len` words also keeps its masks with keys below `REACH × len` in a direct-indexed table. Low keys belong
/// to the hubs, so most look-ups need no search.
pub const REACH: u32 = 2;

/// Each vertex's neighbours as words, in CSR form. Each array but `offsets` has a spare last element.
#[derive(CubeLaunch, CubeType)]
pub struct WordRows {
    pub offsets: Array<u32>,
    /// The words' keys, ascending within a row.
    pub keys: Array<u32>,
    pub masks: Array<u32>,
    /// The tables, each at `REACH` times its row's offset.
    pub tables: Array<u32>,
}

#[cube]
impl WordRows {
    /// The first of the words `start..end` whose key is at least `key`, or `end`.
    pub fn seek(&self, start: u32, end: u32, key: u32) -> u32 {
        let mut at = start;
        // Keys differ, so no more than `key` of them are less.
        let mut left = min(end - start, key);
        while left > 0 {
            let half = left / 2;
            let is_less = self.keys[(at + half) as usize] < key;
            at = select(is_less, at + left - half, at);
            left = half;
        }
        at
    }

    /// The masks that `row` has for the `keys`, each plus `shift`. Where `wanted` is zero the result is unspecified.
    pub fn look_up(
        &self,
        row: u32,
        shift: u32,
        keys: &Array<u32>,
        wanted: &Array<u32>,
        #[comptime] count: usize,
    ) -> Array<u32> {
        let start = self.offsets[row as usize];
        let len = self.offsets[row as usize + 1] - start;
        let mut found = Array::<u32>::new(count);
        let mut missing = 0u32;
        #[unroll]
        for i in 0..count {
            let key = keys[i] + shift;
            let near = key < REACH * len;
            found[i] = select(near, self.tables[(REACH * start + select(near, key, 0u32)) as usize], 0u32);
            missing |= select(near, 0u32, wanted[i]);
        }
        if missing != 0 && len > 0 {
            // The bisections run in step, so that their loads overlap.
            let mut places = Array::<u32>::new(count);
            #[unroll]
            for i in 0..count {
                places[i] = start;
            }
            let mut left = len;
            while left > 1 {
                let half = left / 2;
                #[unroll]
                for i in 0..count {
                    let later = places[i] + half;
                    places[i] = select(self.keys[later as usize] <= keys[i] + shift, later, places[i]);
                }
                left -= half;
            }
            #[unroll]
            for i in 0..count {
                let place = places[i] as usize;
                found[i] = select(self.keys[place] == keys[i] + shift, self.masks[place], 0u32);
            }
        }
        found
    }
}

/// Adds each vertex's out-degree to its count.
#[cube(launch_unchecked)]
pub fn add_row_lengths(offsets: &Array<u32>, counts: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for row in unit_items(counts.len(), shape) {
        counts[row] += offsets[row + 1] - offsets[row];
    }
}

/// A graph's edges, with its vertices' new numbers.
#[derive(CubeLaunch, CubeType)]
pub struct Arcs {
    /// Its weights are the edges' labels, if they have any.
    pub csr: Csr<u32>,
    pub places: Array<u32>,
    /// The first row of incoming edges: 0 in an undirected graph.
    pub inward: u32,
    /// The size of a vertex set in bits, padded to whole words.
    pub width: u32,
}

/// Writes the row and the bit of each edge from both its ends. A labelled edge is also written under its label.
#[cube(launch_unchecked)]
pub fn place_arcs(arcs: &Arcs, rows: &mut Array<u32>, bits: &mut Array<u32>, #[comptime] shape: CubeShape) {
    let edges = arcs.csr.targets.len();
    let extra = arcs.places.len() as u32;
    let mut row = 0usize;
    for edge in unit_items(edges, shape) {
        row = row_of(&arcs.csr.offsets, row, edge as u32);
        let from = arcs.places[row];
        let to = arcs.places[arcs.csr.targets[edge] as usize];
        let ahead = select(from == to, extra, to);
        let back = select(from == to, extra, from);
        rows[edge] = from;
        bits[edge] = ahead;
        rows[edges + edge] = arcs.inward + to;
        bits[edges + edge] = back;
        if comptime!(arcs.csr.is_weighted) {
            let shift = (arcs.csr.weights[edge] + 1) * arcs.width;
            rows[2 * edges + edge] = from;
            bits[2 * edges + edge] = shift + ahead;
            rows[3 * edges + edge] = arcs.inward + to;
            bits[3 * edges + edge] = shift + back;
        }
    }
}

/// Flags the first bit of each word, in rows whose bits ascend. `flags` has one more place, which is cleared.
#[cube(launch_unchecked)]
pub fn flag_words(
    offsets: &Array<u32>,
    bits: &Array<u32>,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for i in unit_items(flags.len(), shape) {
        let mut flag = 0u32;
        if i < bits.len() {
            row = row_of(offsets, row, i as u32);
            flag = u32::cast_from(offsets[row] == i as u32 || bits[i] >> 5 != bits[max(i, 1) - 1] >> 5);
        }
        flags[i] = flag;
    }
}

/// Sets each bit in its word, and in its row's table. `ranks` are the scanned flags.
#[cube(launch_unchecked)]
pub fn pack_words(
    offsets: &Array<u32>,
    bits: &Array<u32>,
    ranks: &Array<u32>,
    keys: &mut Array<u32>,
    masks: &mut Array<Atomic<u32>>,
    tables: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for i in unit_items(bits.len(), shape) {
        row = row_of(offsets, row, i as u32);
        let key = bits[i] >> 5;
        let bit = 1u32 << (bits[i] & 31);
        let word = ranks[i + 1] as usize - 1;
        if ranks[i] as usize == word {
            keys[word] = key;
        }
        masks[word].fetch_or(bit);
        let start = ranks[offsets[row] as usize];
        if key < REACH * (ranks[offsets[row + 1] as usize] - start) {
            tables[(REACH * start + key) as usize].fetch_or(bit);
        }
    }
}
