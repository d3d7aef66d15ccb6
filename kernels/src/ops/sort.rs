//! One pass of a stable least-significant-digit radix sort of u32 keys with u32 values.
//!
//! [`count_digits()`] fills a table of digits by tiles, whose scan says where each tile's keys of
//! each digit go, and [`scatter_digits()`] puts them there.

use cubecl::prelude::*;

use crate::device::cube::cube_exclusive_sum;
use crate::device::tile::{CubeShape, spaced, unit_items, unit_run};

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
    for i in unit_items(keys.len(), shape) {
        counts[digit_of(keys[i], shift, digits)].fetch_add(1u32);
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

/// Sorts the tile in shared memory first, so that the global writes coalesce. Each unit counts its
/// own run; a scan of those counts, by digit and then by unit, ranks the keys stably.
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
    let tile = comptime!(shape.tile());
    let run = unit_run(input.keys.len(), shape);
    let mut ranks = SharedMemory::<u32>::new(comptime!(digits * shape.units * 33 / 32));
    let mut keys = SharedMemory::<u32>::new(tile);
    let mut values = SharedMemory::<u32>::new(tile);

    for digit in 0..digits {
        ranks[spaced(digit * shape.units + unit)] = 0u32;
    }
    for i in run.start..run.end {
        let digit = digit_of(input.keys[i], shift, digits);
        ranks[spaced(digit * shape.units + unit)] += 1u32;
    }
    sync_cube();

    let mut own = 0u32;
    for k in 0..digits {
        own += ranks[spaced(unit * digits + k)];
    }
    let mut before = cube_exclusive_sum(own, shape);
    for k in 0..digits {
        let count = ranks[spaced(unit * digits + k)];
        ranks[spaced(unit * digits + k)] = before;
        before += count;
    }
    sync_cube();
    // From here `places` turns a rank in the tile into a place in the output. It may wrap.
    for digit in range_stepped(unit, digits, shape.units) {
        places[digit] -= ranks[spaced(digit * shape.units)];
    }
    sync_cube();

    for i in run.start..run.end {
        let key = input.keys[i];
        let counter = spaced(digit_of(key, shift, digits) * shape.units + unit);
        let rank = ranks[counter];
        ranks[counter] = rank + 1;
        keys[rank as usize] = key;
        values[rank as usize] = input.values[i];
    }
    sync_cube();
    for rank in range_stepped(unit, min(tile, input.keys.len() - CUBE_POS * tile), shape.units) {
        let key = keys[rank];
        let place = places[digit_of(key, shift, digits)] + rank as u32;
        output.keys[place as usize] = key;
        output.values[place as usize] = values[rank];
    }
}
