//! The bottom-up (pull) step of a direction-optimising [breadth-first search](super::near_far).

use cubecl::prelude::*;

use super::edges::SearchEdges;
use super::frontier::{NearFarFrontier, PIECE};
use super::near_far::{Incoming, SearchShape};
use super::relax_state::{RelaxState, push_to_far_pile};
use crate::device::tile::unit_share;

/// Whether any of the in-edges `first..end` comes from a vertex whose key is below the threshold.
#[cube]
fn has_frontier_parent<K: Int>(
    incoming: &Incoming,
    frontier: &NearFarFrontier<K>,
    relaxing: &RelaxState<K>,
    first: usize,
    end: usize,
    #[comptime] at_once: usize,
) -> bool {
    let mut found = false;
    for edge in range_stepped(first, end, at_once) {
        #[unroll]
        for more in 0..at_once {
            let key = frontier.keys[incoming.csr.targets[min(edge + more, end - 1)] as usize];
            found = found || key < relaxing.threshold;
        }
        if found {
            break;
        }
    }
    found
}

/// Runs a bottom-up step, or the `pieces` of long rows that the previous one left. An unreached vertex gets the
/// threshold as its key if an in-edge comes from the level before, whose keys were all written by earlier launches.
#[cube]
pub(super) fn pull<K: Int>(
    pieces: usize,
    incoming: &Incoming,
    edges: &SearchEdges<K>,
    frontier: &mut NearFarFrontier<K>,
    relaxing: &mut RelaxState<K>,
    #[comptime] shape: SearchShape,
) {
    for entry in unit_share(select(pieces > 0, pieces, frontier.keys.len())) {
        let mut vertex = entry as u32;
        let place = frontier.pieces_start(frontier.queue.round) + 2 * entry;
        if pieces > 0 {
            vertex = frontier.queue.items[place];
        }
        if frontier.keys[vertex as usize] > relaxing.too_far {
            let mut first = incoming.csr.offsets[vertex as usize] as usize;
            if pieces > 0 {
                first = frontier.queue.items[place + 1] as usize;
            }
            let end = incoming.csr.offsets[vertex as usize + 1] as usize;
            let few = comptime!(shape.pulled_at_once.0);
            let many = comptime!(shape.pulled_at_once.1);
            let last = min(first + PIECE, end);
            let mut found = has_frontier_parent::<K>(
                incoming,
                frontier,
                relaxing,
                first,
                min(first + 2 * few, last),
                few,
            );
            if !found {
                found = has_frontier_parent::<K>(incoming, frontier, relaxing, first + 2 * few, last, many);
            }
            if found {
                // Only the pieces of one row can race for it. On the CPU an atomic would hold up all later loads.
                let mut is_first = true;
                if pieces > 0 {
                    is_first = frontier.atomic_keys[vertex as usize].fetch_min(relaxing.threshold)
                        > relaxing.too_far;
                } else {
                    frontier.atomic_keys[vertex as usize].store(relaxing.threshold);
                }
                if is_first {
                    relaxing.far_least = !relaxing.threshold;
                    push_to_far_pile::<K>(vertex, edges, &mut frontier.queue, relaxing);
                }
            } else if pieces == 0 && end > first + PIECE {
                frontier.push_pieces(vertex, first + PIECE, end);
            }
        }
    }
}
