//! Backtracking search, with one stack per cube. A cube's units share the candidates of as many partial matches as
//! there are units, so a plane is full whether rows are long or short.
//!
//! A cube with an empty stack takes *seeds* from a queue that all share. The queue is a virtual CSR: a seed
//! is a candidate for the first level with one piece of its row.

use cubecl::prelude::*;

use super::NONE;
use super::candidates::{CandidateWords, Chunk, stored_vertex};
use super::leaves::{LeafCount, add_count, count_leaves};
use super::plan::{Space, level};
use super::share::{WorkExchange, counter, finish_launch};
use super::sink::{Purpose, Sink};
use super::stack::{PartialMatch, Stacks, field, note};
use crate::device::cube::{add_wide, cube_claim, cube_max, cube_sum, sync_memory};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::expand::{Expansion, Task};

/// The key of a task. cubecl takes the argument in `Task::<u32> { … }` for the name of a type parameter.
type Words = u32;

/// Writes how many seeds each vertex of the first level's range has, ready to scan: `counts` has one more
/// place, which is cleared. A seed has `piece` words, or more if that would make over `most` seeds.
#[cube(launch_unchecked)]
pub fn count_seeds(
    space: &Space,
    stacks: &Stacks,
    piece: u32,
    most: u32,
    counts: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(counts.len(), shape) {
        let vertex = space.of(0, level::LOW) + i as u32;
        let mut seeds = 0u32;
        if i + 1 < counts.len() {
            let word = space.sets[(space.of(0, level::SET) + (vertex >> 5)) as usize];
            if (word >> (vertex & 31)) & 1 != 0 {
                let mut walk = PartialMatch { level: 0usize, vertex, parent: 0u32 };
                seeds = min(CandidateWords::find(space, stacks, &mut walk).count.div_ceil(piece), most);
            }
        }
        counts[i] = seeds;
    }
}

/// How long a launch lasts. Cubes take *turns* from one supply, so they all end at about the same time.
#[derive(CubeLaunch, CubeType)]
pub struct Turns {
    /// The cost of the steps in a turn.
    pub cost: u32,
    /// The turns of all cubes, beside each one's first.
    pub supply: u32,
    /// The most turns of one cube.
    pub most: u32,
    /// The turns that a cube uses up when it finds no work, so that the rest are soon asked to share.
    pub idle_penalty: u32,
}

/// A cube's progress. All its units hold the same values, except for their counts of matches found.
#[derive(CubeType)]
struct CubeProgress {
    floor: u32,
    top: u32,
    spent: u32,
    is_idle: bool,
    is_full: bool,
    found_low: u32,
    found_high: u32,
}

/// Stores `walk` and its candidate words in this unit's slot of its level's frame. Returns the number of chunks.
#[cube]
fn open_slot(space: &Space, stacks: &mut Stacks, walk: &mut PartialMatch, piece: u32, pieces: u32) -> u32 {
    // Without `mut`, cubecl would alias the field, which the walk changes.
    #[allow(unused_mut)]
    let mut frame = walk.level;
    let chunk = comptime!(stacks.shape.items as u32);
    stacks.set(frame, field::VERTEX, walk.vertex);
    stacks.set(frame, field::PARENT, walk.parent);
    let mut source = CandidateWords::find(space, stacks, walk);
    if pieces > 1 {
        let each = source.count.div_ceil(pieces);
        let skipped = min(piece * each, source.count);
        source.first += skipped;
        source.count = min(each, source.count - skipped);
    }
    source.store(stacks, frame);
    source.count.div_ceil(chunk)
}

/// Pushes a stage whose work is the sum of the units' `share`s. Returns false, and pushes nothing, if that is zero.
#[cube]
fn push_stage(stacks: &mut Stacks, now: &mut CubeProgress, share: u32, #[comptime] shape: CubeShape) -> bool {
    let total = cube_sum::<u32>(share, shape);
    if total > 0 {
        stacks.set_range(now.top, 0u32, total);
        now.top += 1;
    }
    total > 0
}

#[cube]
fn take_seeds(
    space: &Space,
    seeds: &Array<u32>,
    stacks: &mut Stacks,
    exchange: &mut WorkExchange,
    now: &mut CubeProgress,
    #[comptime] shape: CubeShape,
) {
    let total = seeds[seeds.len() - 1];
    // Claim fewer when seeds are scarce, to spread them over many cubes.
    let wanted = clamp(total / (4 * stacks.count as u32), 1, CUBE_DIM);
    let first = cube_claim(&mut exchange.counters, counter::SEEDS, wanted, shape);
    now.floor = 0u32;
    now.top = 0u32;
    now.spent += space.of(1, level::COST) + 4;
    now.is_idle = first >= total;
    let mut chunks = 0u32;
    if UNIT_POS < wanted && first + UNIT_POS < total {
        // The greatest roots go first. Broken symmetries leave the least ones long searches that find nothing.
        let seed = total - 1 - first - UNIT_POS;
        let root = row_of(seeds, 0, seed);
        let mut walk =
            PartialMatch { level: 0usize, vertex: space.of(0, level::LOW) + root as u32, parent: 0u32 };
        chunks = open_slot(space, stacks, &mut walk, seed - seeds[root], seeds[root + 1] - seeds[root]);
    } else {
        stacks.set(0, field::COUNT, 0u32);
    }
    if now.is_idle && UNIT_POS == 0 {
        // Clamp the counter, or idle cubes' claims would add up over launches until it wrapped.
        exchange.counters[counter::SEEDS].fetch_min(total);
    }
    push_stage(stacks, now, chunks, shape);
}

/// Filters the top frame's chunks until some candidates survive, the chunks run out or the turn ends.
#[cube]
fn filter_chunks(
    space: &Space,
    stacks: &mut Stacks,
    sink: &mut Sink,
    now: &mut CubeProgress,
    turn: u32,
    #[comptime] shape: CubeShape,
) {
    let purpose = comptime!(sink.purpose);
    let len = comptime!(shape.items as u32);
    let stage = now.top - 1;
    let frame = stage as usize / 2;
    let words = stacks.own(frame, field::COUNT);
    let task =
        Task::<Words> { first: stacks.own(frame, field::FIRST), count: words.div_ceil(len), key: words };
    let all = Expansion::<u32>::new(&task, shape);
    let only_counts =
        frame + 2 == space.levels && comptime!(matches!(purpose, Purpose::Count | Purpose::Tally));
    let set = space.of(frame + 1, level::SET);
    let cost = space.of(frame + 1, level::COST);
    let descends = space.of(frame + 1, level::DESCENDS) != 0;
    let end = stacks.end(stage);
    let mut cursor = stacks.cursor(stage);
    loop {
        let mut bits = 0u32;
        let place = cursor + UNIT_POS;
        if place < end {
            let slot = all.owner(place);
            let nth = all.before(slot, place);
            let skipped = select(descends, (all.key(slot) - 1) / len - nth, nth) * len;
            let source = CandidateWords {
                test: stacks.get(frame, field::TEST, slot),
                first: all.first(slot) + skipped,
                count: all.key(slot) - skipped,
                low: stacks.get(frame, field::LOW, slot),
                past: stacks.get(frame, field::PAST, slot),
            };
            let mut walk = PartialMatch::from_slot(stacks, frame, slot);
            let mut chunk = Chunk::of(&source, space, set, shape.items);
            chunk.filter(space, stacks, &mut walk, source.test);
            bits = chunk.bits();
            if bits > 0 {
                if !only_counts {
                    stacks.set(frame, field::FILTERED, slot as u32);
                    chunk.store(stacks, frame);
                } else if comptime!(purpose == Purpose::Tally) {
                    let mut whole = PartialMatch::from_slot(stacks, frame, slot);
                    sink.tally(stacks, &mut whole, &chunk);
                }
            }
        }
        cursor += CUBE_DIM;
        now.spent += cost;
        let mut is_pushed = false;
        if only_counts {
            now.found_high += u32::cast_from(now.found_low > NONE - bits);
            now.found_low += bits;
        } else {
            stacks.set(frame, field::BITS, bits);
            is_pushed = push_stage(stacks, now, bits, shape);
        }
        if is_pushed || cursor >= end || now.spent >= turn {
            break;
        }
    }
    stacks.set_cursor(stage, cursor);
}

/// Extends partial matches by the top frame's next bits, into the next frame, the list or the count of leaves.
#[cube]
fn take_bits(
    space: &Space,
    stacks: &mut Stacks,
    sink: &mut Sink,
    exchange: &mut WorkExchange,
    now: &mut CubeProgress,
    #[comptime] shape: CubeShape,
) {
    let purpose = comptime!(sink.purpose);
    let stage = now.top - 1;
    let frame = stage as usize / 2;
    let bits = stacks.own(frame, field::BITS);
    let task = Task::<Words> { first: 0u32, count: bits, key: bits };
    let all = Expansion::<u32>::new(&task, shape);
    let cursor = stacks.cursor(stage);
    let mut taken = min(stacks.end(stage) - cursor, CUBE_DIM);
    let place = cursor + min(UNIT_POS, taken - 1);
    let unit = all.owner(place);
    let before = all.before(unit, place);
    let nth = select(space.of(frame + 1, level::DESCENDS) != 0, all.key(unit) - 1 - before, before);
    let mut walk = PartialMatch {
        level: frame + 1,
        vertex: stored_vertex(stacks, frame, unit, nth),
        parent: stacks.get(frame, field::FILTERED, unit),
    };
    if frame + 2 < space.levels {
        let mut chunks = 0u32;
        if UNIT_POS < taken {
            chunks = open_slot(space, stacks, &mut walk, 0u32, 1u32);
        } else {
            stacks.set(frame + 1, field::COUNT, 0u32);
        }
        now.spent += space.of(frame + 2, level::COST);
        push_stage(stacks, now, chunks, shape);
    } else if comptime!(purpose == Purpose::List) {
        // Matches that do not fit stay on the stack until the host has emptied the list.
        let first = cube_claim(&mut exchange.counters, counter::LISTED, taken, shape);
        let room = sink.capacity - min(first, sink.capacity);
        now.is_full = room <= taken;
        taken = min(taken, room);
        if UNIT_POS < taken {
            sink.write(space, stacks, &mut walk, first + UNIT_POS);
        }
        now.spent += space.of(frame + 1, level::COST);
    } else if comptime!(purpose == Purpose::CountLeaves) {
        let mut tally = LeafCount {
            count: u64::cast_from(now.found_high) << 32 | u64::cast_from(now.found_low),
            work: 0u32,
        };
        if UNIT_POS < taken {
            count_leaves(space, stacks, &sink.leaves, &walk, &mut tally);
        }
        now.found_low = u32::cast_from(tally.count);
        now.found_high = u32::cast_from(tally.count >> 32);
        now.spent += cube_max::<u32>(tally.work, shape);
    }
    stacks.set_cursor(stage, cursor + taken);
}

/// Searches until the turns are used up, the list is full, or no work is left.
#[cube(launch_unchecked)]
pub fn backtrack(
    space: &Space,
    seeds: &Array<u32>,
    stacks: &mut Stacks,
    exchange: &mut WorkExchange,
    sink: &mut Sink,
    turns: &Turns,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS >= stacks.count {
        terminate!();
    }
    let mut now = CubeProgress {
        floor: stacks.note(CUBE_POS, note::FLOOR),
        top: stacks.note(CUBE_POS, note::TOP),
        spent: 0u32,
        is_idle: false,
        is_full: false,
        found_low: 0u32,
        found_high: 0u32,
    };
    let supply = exchange.round + counter::TURNS;
    let mut turn = 0u32;
    loop {
        if now.top == now.floor {
            take_seeds(space, seeds, stacks, exchange, &mut now, shape);
        } else if stacks.cursor(now.top - 1) >= stacks.end(now.top - 1) {
            now.top -= 1;
            now.spent += 1;
        } else if now.top & 1 == 1 {
            filter_chunks(space, stacks, sink, &mut now, turns.cost, shape);
        } else {
            take_bits(space, stacks, sink, exchange, &mut now, shape);
        }
        // A step reads what other units wrote in earlier steps, and never what they write in this one.
        sync_memory();
        if now.is_idle || now.is_full {
            break;
        }
        if now.spent >= turns.cost {
            // Counting a hub's leaves may have taken many turns.
            let used = if comptime!(sink.purpose == Purpose::CountLeaves) {
                now.spent / turns.cost
            } else {
                1u32.runtime()
            };
            now.spent = 0u32;
            turn += used;
            if cube_claim(&mut exchange.counters, supply, used, shape) >= turns.supply || turn >= turns.most {
                break;
            }
        }
    }
    if comptime!(sink.purpose == Purpose::CountLeaves) {
        add_count(&mut exchange.counters, now.found_low, now.found_high);
    } else if now.found_low != 0 || now.found_high != 0 {
        add_wide(&mut exchange.counters, counter::FOUND, now.found_low, now.found_high);
    }
    if UNIT_POS == 0 {
        if now.is_idle {
            exchange.counters[supply].fetch_add(turns.idle_penalty);
        }
        finish_launch(stacks, exchange, now.floor, now.top, now.is_idle);
    }
}
