//! Work sharing between launches, in place of work stealing. A busy stack offers what is left of its lowest stage,
//! where the largest subtrees are. Idle stacks copy the frames up to that stage, and each takes a part of its range.

use cubecl::prelude::*;

use super::stack::{Stacks, field, note};

/// The fields of the counters that all cubes share.
pub mod counter {
    /// The number of matches, as a low and a high word.
    pub const FOUND: usize = 0;
    /// The seeds taken.
    pub const SEEDS: usize = 2;
    /// The matches that asked for a place in the list.
    pub const LISTED: usize = 3;
    /// Not zero if a count in closed form has passed 64 bits.
    pub const OVERFLOWED: usize = 12;
    /// Where the counters of even and of odd rounds start. One set is cleared while the other is read.
    pub const ROUNDS: [usize; 2] = [4, 8];
    pub const LEN: usize = 13;

    pub const TURNS: usize = 0;
    pub const IDLE: usize = 1;
    pub const OFFERS: usize = 2;
}

const KEEPS: u32 = 0;
const GIVES: u32 = 1;
const TAKES: u32 = 2;

/// Where busy stacks offer work and idle ones take it.
#[derive(CubeLaunch, CubeType)]
pub struct WorkExchange {
    pub counters: Array<Atomic<u32>>,
    /// Where this round's counters start.
    pub round: usize,
}

/// Records the cube's stack bounds, and whether it offers work or wants some. One unit calls it.
#[cube]
pub(crate) fn finish_launch(
    stacks: &mut Stacks,
    exchange: &mut WorkExchange,
    floor: u32,
    top: u32,
    is_idle: bool,
) {
    let mut lowest = floor;
    while lowest < top {
        if stacks.cursor(lowest) < stacks.end(lowest) {
            break;
        }
        lowest += 1;
    }
    stacks.set_note(CUBE_POS, note::FLOOR, lowest);
    stacks.set_note(CUBE_POS, note::TOP, top);
    stacks.set_note(CUBE_POS, note::ROLE, select(is_idle, TAKES, select(lowest < top, GIVES, KEEPS)));
    if is_idle {
        stacks.set_note(
            CUBE_POS,
            note::RANK,
            exchange.counters[exchange.round + counter::IDLE].fetch_add(1u32),
        );
    } else if lowest < top {
        let rank = exchange.counters[exchange.round + counter::OFFERS].fetch_add(1u32);
        let cursor = stacks.cursor(lowest);
        let end = stacks.end(lowest);
        stacks.set_note(CUBE_POS, note::RANK, rank);
        stacks.set_note(CUBE_POS, note::CURSOR, cursor);
        stacks.set_note(CUBE_POS, note::END, end);
        stacks.set_note(rank as usize, note::GIVER, CUBE_POS as u32);
    }
}

#[cube]
fn copy_field(stacks: &mut Stacks, giver: usize, frame: usize, which: usize) {
    let value = stacks.frames[stacks.place(giver, frame, which, UNIT_POS as usize)];
    stacks.set(frame, which, value);
}

/// Deals the idle stacks out to the offers in turn, if `shares` is not zero, and clears the next round's
/// counters. A giver changes only its range, which takers do not copy.
#[cube(launch_unchecked)]
#[allow(clippy::manual_range_contains, reason = "a kernel has no `contains`")]
pub fn share_work(stacks: &mut Stacks, counters: &mut Array<u32>, round: usize, next: usize, shares: u32) {
    let fields = comptime!(field::len(stacks.shape.items));
    if ABSOLUTE_POS == 0 {
        counters[next + counter::TURNS] = 0u32;
        counters[next + counter::IDLE] = 0u32;
        counters[next + counter::OFFERS] = 0u32;
    }
    let idle = counters[round + counter::IDLE];
    let offers = counters[round + counter::OFFERS];
    if CUBE_POS >= stacks.count || shares == 0 || idle == 0 || offers == 0 {
        terminate!();
    }
    let role = stacks.note(CUBE_POS, note::ROLE);
    if role == KEEPS {
        terminate!();
    }
    let rank = stacks.note(CUBE_POS, note::RANK);
    let offer = rank % offers;
    let giver = stacks.note(offer as usize, note::GIVER) as usize;
    let stage = stacks.note(giver, note::FLOOR);
    let end = stacks.note(giver, note::END);
    let left = end - stacks.note(giver, note::CURSOR);
    // Parts count from the end, so the giver, which also has deeper stages, gets the last and smallest.
    let takers = (idle + offers - 1 - offer) / offers;
    let part = select(role == GIVES, takers, rank / offers);
    let each = left / (takers + 1);
    let longer = left % (takers + 1);
    let own_end = end - part * each - min(part, longer);
    let own = each + u32::cast_from(part < longer);
    stacks.set_range(stage, own_end - own, own_end);
    if role == TAKES && own > 0 {
        let last = stage as usize / 2;
        for frame in 0..last {
            copy_field(stacks, giver, frame, field::VERTEX);
            copy_field(stacks, giver, frame, field::PARENT);
        }
        for which in 0..fields {
            if which < field::CURSOR || which >= field::CHUNK {
                copy_field(stacks, giver, last, which);
            }
        }
        if UNIT_POS == 0 {
            stacks.set_note(CUBE_POS, note::FLOOR, stage);
            stacks.set_note(CUBE_POS, note::TOP, stage + 1);
        }
    }
}
