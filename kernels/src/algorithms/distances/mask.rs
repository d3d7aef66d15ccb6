//! Harish and Narayanan's (2007) mask, cost and update arrays, in pull form: every element has one
//! writer, so there are no atomics. Rows are cut into pieces, and a unit takes one piece or vertex.

use cubecl::prelude::*;

use super::Ceilings;
use super::edges::{SearchEdges, across};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;

/// A row's pieces are `firsts[row]..firsts[row + 1]`, each of up to `edges` edges.
#[derive(CubeLaunch, CubeType)]
pub struct Pieces {
    pub firsts: Array<u32>,
    pub edges: usize,
}

/// Writes the least key that each piece's in-edges offer from vertices that changed last round.
/// `changed` holds the round in which each vertex last did, so it is the mask and needs no clearing.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn gather_updates<K: Int, F: Float>(
    incoming: &SearchEdges<K>,
    pieces: &Pieces,
    ceilings: &Ceilings,
    keys: &Array<K>,
    changed: &Array<u32>,
    round: u32,
    updates: &mut Array<K>,
    #[comptime] shape: CubeShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let too_far = ceilings.too_far.get::<K>();
    let mut row = 0usize;
    for piece in unit_items(updates.len(), shape) {
        row = row_of(&pieces.firsts, row, piece as u32);
        let first = incoming.offsets[row] as usize + (piece - pieces.firsts[row] as usize) * pieces.edges;
        let mut least = too_far + K::new(1);
        for edge in first..min(first + pieces.edges, incoming.offsets[row + 1] as usize) {
            let source = incoming.targets[edge] as usize;
            if changed[source] + 1 == round {
                let key = keys[source];
                if key <= too_far {
                    least = min(least, across::<K, F>(incoming, edge, key, too_far));
                }
            }
        }
        updates[piece] = least;
    }
}

/// Lowers each key to its least update. `latest[0]` becomes `round` if any fell; all writers agree.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn apply_updates<K: Int>(
    pieces: &Pieces,
    ceilings: &Ceilings,
    updates: &Array<K>,
    round: u32,
    keys: &mut Array<K>,
    changed: &mut Array<u32>,
    latest: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for vertex in unit_items(keys.len(), shape) {
        let mut least = ceilings.too_far.get::<K>() + K::new(1);
        for piece in pieces.firsts[vertex]..pieces.firsts[vertex + 1] {
            least = min(least, updates[piece as usize]);
        }
        if least < keys[vertex] && least <= ceilings.limit.get::<K>() {
            keys[vertex] = least;
            changed[vertex] = round;
            latest[0] = round;
        }
    }
}
