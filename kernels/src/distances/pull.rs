//! The bottom-up step of a [breadth-first search](super::near_far).

use cubecl::prelude::*;

use super::edges::Edges;
use super::filing::{Filing, file_far};
use super::frontier::{Frontier, PIECE};
use super::near_far::{Incoming, SearchShape};
use crate::tile::unit_share;

/// Whether one of the in-edges `first..end` comes from below the threshold.
#[cube]
fn leads_back<K: Int>(
    incoming: &Incoming,
    frontier: &Frontier<K>,
    filing: &Filing<K>,
    first: usize,
    end: usize,
    #[comptime] at_once: usize,
) -> bool {
    let mut found = false;
    for edge in range_stepped(first, end, at_once) {
        #[unroll]
        for more in 0..at_once {
            let key = frontier.keys[incoming.targets[min(edge + more, end - 1)] as usize];
            found = found || key < filing.threshold;
        }
        if found {
            break;
        }
    }
    found
}

/// A bottom-up step, or the `pieces` of long rows that one left. A vertex gets the threshold as its key
/// if an in-edge comes from the level before, whose keys were all written by earlier launches.
#[cube]
pub(super) fn pull<K: Int>(
    pieces: usize,
    incoming: &Incoming,
    edges: &Edges<K>,
    frontier: &mut Frontier<K>,
    filing: &mut Filing<K>,
    #[comptime] shape: SearchShape,
) {
    for entry in unit_share(select(pieces > 0, pieces, frontier.keys.len())) {
        let mut vertex = entry as u32;
        let place = frontier.pieces_start(frontier.queue.round) + 2 * entry;
        if pieces > 0 {
            vertex = frontier.queue.items[place];
        }
        if frontier.keys[vertex as usize] > filing.too_far {
            let mut first = incoming.offsets[vertex as usize] as usize;
            if pieces > 0 {
                first = frontier.queue.items[place + 1] as usize;
            }
            let end = incoming.offsets[vertex as usize + 1] as usize;
            let few = comptime!(shape.pulled_at_once.0);
            let many = comptime!(shape.pulled_at_once.1);
            let last = min(first + PIECE, end);
            let mut found =
                leads_back::<K>(incoming, frontier, filing, first, min(first + 2 * few, last), few);
            if !found {
                found = leads_back::<K>(incoming, frontier, filing, first + 2 * few, last, many);
            }
            if found {
                let earlier = frontier.atomic_keys[vertex as usize].fetch_min(filing.threshold);
                if earlier > filing.too_far {
                    filing.far_least = !filing.threshold;
                    file_far::<K>(vertex, edges, &mut frontier.queue, filing);
                }
            } else if pieces == 0 && end > first + PIECE {
                frontier.push_pieces(vertex, first + PIECE, end);
            }
        }
    }
}
