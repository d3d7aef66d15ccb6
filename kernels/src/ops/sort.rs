//! One pass of a stable least-significant-digit radix sort of u32 keys with u32 values.
//!
//! [`count_digits()`] fills a table of digits by tiles, whose scan says where each tile's keys of
//! each digit go, and [`scatter_digits()`] puts them there.

use cubecl::prelude::*;

use crate::device::cube::cube_exclusive_sum;
use crate::device::tile::{CubeShape, unit_items};

/// Keys and the values that travel with them.
#[derive(CubeLaunch, CubeType)]
pub struct Pairs {
    pub keys: Array<u32>,
    pub values: Array<u32>,
}

#[cube]
fn digit_of(key: u32, shift: u32, #[comptime] digits: usize) -> usize {
    (key >> shift) as usize & comptime!(digits - 1)
}

/// Sorts short lines of `len` pairs in one launch: each goes to the place that counts the pairs before it.
#[cube(launch_unchecked)]
pub fn sort_by_counting(input: &Pairs, len: usize, output: &mut Pairs, #[comptime] shape: CubeShape) {
    for i in unit_items(input.keys.len(), shape) {
        let key = input.keys[i];
        let first = i - i % len;
        let mut place = first;
        for other in first..first + len {
            place += usize::cast_from(input.keys[other] < key || (input.keys[other] == key && other < i));
        }
        output.keys[place] = key;
        output.values[place] = input.values[i];
    }
}

/// Loads `count` words that are `step` apart, all at once. Past the end they are all ones.
#[cube]
fn load_run(
    words: &Array<u32>,
    first: usize,
    #[comptime] step: usize,
    #[comptime] count: usize,
) -> Array<u32> {
    let mut run = Array::<u32>::new(count);
    #[unroll]
    for k in 0..count {
        let i = first + k * step;
        run[k] = select(i < words.len(), words[min(i, words.len() - 1)], u32::MAX);
    }
    run
}

/// Counts each tile's keys by their digit at `shift`.
#[cube(launch_unchecked)]
pub fn count_digits(
    keys: &Array<u32>,
    table: &mut Array<u32>,
    shift: u32,
    #[comptime] digits: usize,
    #[comptime] shape: CubeShape,
) {
    let tiles = table.len() / digits;
    let counts = SharedMemory::<Atomic<u32>>::new(digits);
    for digit in range_stepped(UNIT_POS as usize, digits, shape.units) {
        counts[digit].store(0u32);
    }
    sync_cube();
    if comptime!(shape.units == 1) {
        for i in unit_items(keys.len(), shape) {
            counts[digit_of(keys[i], shift, digits)].fetch_add(1u32);
        }
    } else {
        let first = CUBE_POS * comptime!(shape.tile()) + UNIT_POS as usize;
        let own = load_run(keys, first, shape.units, shape.items);
        #[unroll]
        for k in 0..shape.items {
            if first + k * shape.units < keys.len() {
                counts[digit_of(own[k], shift, digits)].fetch_add(1u32);
            }
        }
    }
    sync_cube();
    if CUBE_POS < tiles {
        for digit in range_stepped(UNIT_POS as usize, digits, shape.units) {
            table[digit * tiles + CUBE_POS] = counts[digit].load();
        }
    }
}

/// Moves each tile's pairs, in order, to where the scanned `table` puts their digit.
#[cube(launch_unchecked)]
pub fn scatter_digits(
    input: &Pairs,
    table: &Array<u32>,
    output: &mut Pairs,
    shift: u32,
    #[comptime] digits: usize,
    #[comptime] shape: CubeShape,
) {
    let tiles = table.len() / digits;
    if CUBE_POS >= tiles {
        terminate!();
    }
    let mut places = SharedMemory::<u32>::new(digits);
    for digit in range_stepped(UNIT_POS as usize, digits, shape.units) {
        places[digit] = table[digit * tiles + CUBE_POS];
    }
    if comptime!(shape.units == 1) {
        for i in unit_items(input.keys.len(), shape) {
            let key = input.keys[i];
            let digit = digit_of(key, shift, digits);
            let place = places[digit];
            places[digit] = place + 1;
            output.keys[place as usize] = key;
            output.values[place as usize] = input.values[i];
        }
    } else {
        scatter_through_shared(input, &mut places, output, shift, digits, shape);
    }
}

/// Each key's rank among the keys of its digit in its group of `lanes` units, whose `counts` it leaves.
///
/// The units of a group that hold one digit find each other by setting bits in a shared word, as CUB's do. That needs
/// no plane operations. Setting and clearing are both exclusive ors, so their order does not matter.
#[cube]
fn rank_in_group(
    keys: &Array<u32>,
    counts: &mut SharedMemory<u32>,
    shift: u32,
    #[comptime] digits: usize,
    #[comptime] lanes: usize,
    #[comptime] shape: CubeShape,
) -> Array<u32> {
    let counters = comptime!(shape.units / lanes * digits);
    let peers = SharedMemory::<Atomic<u32>>::new(counters);
    for counter in range_stepped(UNIT_POS as usize, counters, shape.units) {
        peers[counter].store(0u32);
        counts[counter] = 0u32;
    }
    sync_cube();
    let bit = 1u32 << (UNIT_POS % comptime!(lanes as u32));
    let mut ranks = Array::<u32>::new(shape.items);
    #[unroll]
    for k in 0..shape.items {
        let counter = UNIT_POS as usize / lanes * digits + digit_of(keys[k], shift, digits);
        peers[counter].fetch_xor(bit);
        sync_cube();
        let found = peers[counter].load();
        let before = counts[counter];
        sync_cube();
        ranks[k] = before + u32::count_ones(found & (bit - 1));
        if found & (bit - 1) == 0 {
            counts[counter] = before + u32::count_ones(found);
            peers[counter].fetch_xor(found);
        }
    }
    sync_cube();
    ranks
}

/// Sorts the tile in shared memory first, so that the global writes coalesce. A group of units has a run of the tile.
/// A scan of the groups' counts, by digit and then by group, ranks the keys stably. Padding ranks last.
#[cube]
fn scatter_through_shared(
    input: &Pairs,
    places: &mut SharedMemory<u32>,
    output: &mut Pairs,
    shift: u32,
    #[comptime] digits: usize,
    #[comptime] shape: CubeShape,
) {
    let unit = UNIT_POS as usize;
    let lanes = comptime!(shape.units.min(32));
    let groups = comptime!(shape.units / lanes);
    let start = CUBE_POS * comptime!(shape.tile());
    let first = start + unit / lanes * comptime!(lanes * shape.items) + unit % lanes;
    let mut counts = SharedMemory::<u32>::new(comptime!(groups * digits));
    let mut staged = SharedMemory::<u32>::new(comptime!(shape.tile()));
    let keys = load_run(&input.keys, first, lanes, shape.items);
    let mut ranks = rank_in_group(&keys, &mut counts, shift, digits, lanes, shape);

    let each = comptime!(digits / shape.units);
    let mut own = 0u32;
    for digit in unit * each..(unit + 1) * each {
        #[unroll]
        for group in 0..groups {
            own += counts[group * digits + digit];
        }
    }
    let mut before = cube_exclusive_sum(own, shape);
    for digit in unit * each..(unit + 1) * each {
        // From here `places` turns a rank in the tile into a place in the output. It may wrap.
        places[digit] -= before;
        #[unroll]
        for group in 0..groups {
            let count = counts[group * digits + digit];
            counts[group * digits + digit] = before;
            before += count;
        }
    }
    sync_cube();

    #[unroll]
    for k in 0..shape.items {
        ranks[k] += counts[unit / lanes * digits + digit_of(keys[k], shift, digits)];
        staged[ranks[k] as usize] = keys[k];
    }
    let values = load_run(&input.values, first, lanes, shape.items);
    let mut targets = Array::<u32>::new(shape.items);
    sync_cube();
    #[unroll]
    for k in 0..shape.items {
        let rank = k * shape.units + unit;
        let key = staged[rank];
        targets[k] = places[digit_of(key, shift, digits)] + rank as u32;
        if start + rank < input.keys.len() {
            output.keys[targets[k] as usize] = key;
        }
    }
    sync_cube();
    #[unroll]
    for k in 0..shape.items {
        staged[ranks[k] as usize] = values[k];
    }
    sync_cube();
    #[unroll]
    for k in 0..shape.items {
        let rank = k * shape.units + unit;
        if start + rank < input.keys.len() {
            output.values[targets[k] as usize] = staged[rank];
        }
    }
}
