//! Radix partitioning for the hash join. Orders entries by their hashes, from the top bits down, with no
//! compare-exchange: each step counts by *bin*, scans and scatters.
//!
//! A pass cuts each *segment* into one for each digit. The last segments are *partitions*, which a cube
//! sorts in shared memory. One that is too long for that, or has a long bucket, is *crowded*.

use cubecl::prelude::*;

use super::keys::{Keys, order_of};
use super::{Entries, row_at};
use crate::device::cube::{cube_exclusive_sum, cube_max};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::search::Bisection;
use crate::ops::sort::Pairs;

/// The bits of a hash that choose one of `count` bins.
#[derive(CubeLaunch, CubeType)]
pub struct Digit {
    pub shift: u32,
    pub count: usize,
}

#[cube]
impl Digit {
    fn of(&self, hash: u32) -> usize {
        (hash >> self.shift) as usize & (self.count - 1)
    }
}

/// Segments, and the first tile of each. No tile spans two.
#[derive(CubeLaunch, CubeType)]
pub struct Segments {
    pub offsets: Array<u32>,
    pub first_tiles: Array<u32>,
}

/// A cube's entries, and its column of the table of counts, which runs by segment, digit and tile.
#[derive(CubeType)]
struct Tile {
    start: usize,
    len: usize,
    column: usize,
    stride: usize,
}

#[cube]
impl Segments {
    fn tiles(&self) -> usize {
        self.first_tiles[self.first_tiles.len() - 1] as usize
    }

    fn tile(&self, digit: &Digit, #[comptime] shape: CubeShape) -> Tile {
        let tile = comptime!(shape.tile());
        let segment = row_of(&self.first_tiles, 0usize, CUBE_POS as u32);
        let first = self.first_tiles[segment] as usize;
        let start = self.offsets[segment] as usize + (CUBE_POS - first) * tile;
        Tile {
            start,
            len: min(self.offsets[segment + 1] as usize - start, tile),
            column: first * digit.count + CUBE_POS - first,
            stride: self.first_tiles[segment + 1] as usize - first,
        }
    }
}

/// Up to a tile of entries in shared memory, by bin, and where each bin starts.
#[derive(CubeType)]
struct Bins {
    starts: SharedMemory<u32>,
    leads: SharedMemory<u32>,
    rows: SharedMemory<u32>,
    /// The longest of the bins that this unit scanned.
    longest: u32,
    /// The place of each entry that this unit read.
    places: Array<u32>,
}

#[cube]
impl Bins {
    /// Bins the entries `start..start + len` by `digit`. `most`, the most bins, is a multiple of the units.
    fn new(
        entries: &Entries,
        start: usize,
        len: usize,
        digit: &Digit,
        #[comptime] most: usize,
        #[comptime] shape: CubeShape,
    ) -> Bins {
        let unit = UNIT_POS as usize;
        let is_gpu = comptime!(shape.units > 1);
        let counts = SharedMemory::<Atomic<u32>>::new(most);
        let mut starts = SharedMemory::<u32>::new(comptime!(most + 1));
        let mut leads = SharedMemory::<u32>::new(comptime!(shape.tile()));
        let mut rows = SharedMemory::<u32>::new(comptime!(shape.tile()));
        let mut own_leads = Array::<u32>::new(shape.items);
        let mut own_rows = Array::<u32>::new(shape.items);
        let mut ranks = Array::<u32>::new(shape.items);
        for bin in range_stepped(unit, digit.count, shape.units) {
            counts[bin].store(0u32);
        }
        // Issue all loads before using any, so that they overlap.
        if len > 0 {
            #[unroll(is_gpu)]
            for item in 0..shape.items {
                let place = start + min(item * shape.units + unit, len - 1);
                own_leads[item] = entries.lead(place);
                own_rows[item] = row_at(&entries.rows, place);
            }
        }
        sync_cube();
        #[unroll(is_gpu)]
        for item in 0..shape.items {
            if item * shape.units + unit < len {
                ranks[item] = counts[digit.of(own_leads[item])].fetch_add(1u32);
            }
        }
        sync_cube();

        let first = unit * comptime!(most / shape.units);
        let end = min(first + comptime!(most / shape.units), digit.count);
        let mut own = 0u32;
        let mut longest = 0u32;
        for bin in first..end {
            let count = counts[bin].load();
            starts[bin] = own;
            own += count;
            longest = max(longest, count);
        }
        let before = cube_exclusive_sum(own, shape);
        for bin in first..end {
            starts[bin] += before;
        }
        if unit == 0 {
            starts[digit.count] = len as u32;
        }
        sync_cube();

        #[unroll(is_gpu)]
        for item in 0..shape.items {
            if item * shape.units + unit < len {
                let place = (starts[digit.of(own_leads[item])] + ranks[item]) as usize;
                ranks[item] = place as u32;
                leads[place] = own_leads[item];
                rows[place] = own_rows[item];
            }
        }
        sync_cube();
        Bins { starts, leads, rows, longest, places: ranks }
    }
}

/// Counts each tile's entries by a digit of their hashes.
#[cube(launch_unchecked)]
pub fn count_hashes(
    entries: &Entries,
    segments: &Segments,
    digit: &Digit,
    table: &mut Array<u32>,
    #[comptime] most_digits: usize,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS >= segments.tiles() {
        terminate!();
    }
    let tile = segments.tile(digit, shape);
    let unit = UNIT_POS as usize;
    let counts = SharedMemory::<Atomic<u32>>::new(most_digits);
    for bin in range_stepped(unit, digit.count, shape.units) {
        counts[bin].store(0u32);
    }
    if comptime!(shape.units == 1) {
        for i in 0..tile.len {
            counts[digit.of(entries.lead(tile.start + i))].fetch_add(1u32);
        }
    } else {
        let mut leads = Array::<u32>::new(shape.items);
        #[unroll]
        for item in 0..shape.items {
            leads[item] = entries.lead(tile.start + min(item * shape.units + unit, tile.len - 1));
        }
        sync_cube();
        #[unroll]
        for item in 0..shape.items {
            if item * shape.units + unit < tile.len {
                counts[digit.of(leads[item])].fetch_add(1u32);
            }
        }
        sync_cube();
    }
    for bin in range_stepped(unit, digit.count, shape.units) {
        table[tile.column + bin * tile.stride] = counts[bin].load();
    }
}

/// Keys of `width` words that move with their entries, so that they can be compared without a miss in the cache.
#[derive(CubeLaunch, CubeType)]
pub struct Carried {
    pub from: Array<u32>,
    pub to: Array<u32>,
    /// Not zero if `from` is in the order of the rows, and not of the entries.
    pub is_by_row: u32,
    /// Zero if there are none.
    #[cube(comptime)]
    pub width: usize,
}

#[cube]
impl Carried {
    /// Where an entry's key starts in `from`.
    fn source(&self, entries: &Entries, entry: usize) -> usize {
        let mut key = entry;
        if self.is_by_row != 0 {
            key = row_at(&entries.rows, entry) as usize;
        }
        key * self.width
    }
}

/// Moves a tile's keys to the `targets` of its binned entries. They pass through the bins' memory two words at a time, so that both
/// the reads and the writes coalesce.
#[cube]
fn carry_through_bins(
    carried: &mut Carried,
    entries: &Entries,
    tile: &Tile,
    bins: &mut Bins,
    targets: &Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let unit = UNIT_POS as usize;
    #[unroll]
    for pair in 0..comptime!(carried.width.div_ceil(2)) {
        let word = comptime!(2 * pair);
        let next = comptime!((word + 1).min(carried.width - 1));
        let mut words = Array::<u32>::new(comptime!(2 * shape.items));
        #[unroll]
        for item in 0..shape.items {
            let source = carried.source(entries, tile.start + min(item * shape.units + unit, tile.len - 1));
            words[2 * item] = carried.from[source + word];
            words[2 * item + 1] = carried.from[source + next];
        }
        sync_cube();
        #[unroll]
        for item in 0..shape.items {
            if item * shape.units + unit < tile.len {
                let place = bins.places[item] as usize;
                bins.leads[place] = words[2 * item];
                bins.rows[place] = words[2 * item + 1];
            }
        }
        sync_cube();
        #[unroll]
        for item in 0..shape.items {
            let i = item * shape.units + unit;
            if i < tile.len {
                let target = targets[item] as usize * carried.width;
                carried.to[target + word] = bins.leads[i];
                carried.to[target + next] = bins.rows[i];
            }
        }
    }
}

/// Scatters each tile's entries by digit, given the scanned `table`. On a GPU the tile is first binned in shared
/// memory, so that the writes coalesce.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn scatter_hashes(
    entries: &Entries,
    segments: &Segments,
    digit: &Digit,
    table: &Array<u32>,
    output: &mut Pairs,
    carried: &mut Carried,
    #[comptime] most_digits: usize,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS >= segments.tiles() {
        terminate!();
    }
    let tile = segments.tile(digit, shape);
    let unit = UNIT_POS as usize;
    let mut places = SharedMemory::<u32>::new(most_digits);
    for bin in range_stepped(unit, digit.count, shape.units) {
        places[bin] = table[tile.column + bin * tile.stride];
    }
    if comptime!(shape.units == 1) {
        for i in tile.start..tile.start + tile.len {
            let lead = entries.lead(i);
            let place = places[digit.of(lead)];
            places[digit.of(lead)] = place + 1;
            output.keys[place as usize] = lead;
            output.values[place as usize] = row_at(&entries.rows, i);
            #[unroll]
            for word in 0..carried.width {
                let source = carried.source(entries, i);
                carried.to[place as usize * carried.width + word] = carried.from[source + word];
            }
        }
    } else {
        let mut bins = Bins::new(entries, tile.start, tile.len, digit, most_digits, shape);
        let mut targets = Array::<u32>::new(shape.items);
        #[unroll]
        for item in 0..shape.items {
            let i = item * shape.units + unit;
            if i < tile.len {
                let lead = bins.leads[i];
                let bin = digit.of(lead);
                let place = places[bin] + i as u32 - bins.starts[bin];
                output.keys[place as usize] = lead;
                output.values[place as usize] = bins.rows[i];
                targets[item] = place;
            }
        }
        carry_through_bins(carried, entries, &tile, &mut bins, &targets, shape);
    }
}

/// Reads the offsets of the next segments from the scanned table.
#[cube(launch_unchecked)]
pub fn read_segments(
    first_tiles: &Array<u32>,
    digits: usize,
    table: &Array<u32>,
    offsets: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(offsets.len(), shape) {
        let first = first_tiles[i / digits] as usize;
        let tiles = first_tiles[min(i / digits + 1, first_tiles.len() - 1)] as usize - first;
        offsets[i] = table[first * digits + i % digits * tiles];
    }
}

/// Sorts each partition in place, by hash, key and row, and writes where its buckets start. A crowded partition is
/// skipped, and its length goes to `crowded`, ready to scan: `crowded` is as long as `offsets`.
#[cube(launch_unchecked)]
pub fn sort_partitions(
    entries: &mut Entries,
    keys: &Keys,
    offsets: &Array<u32>,
    digit: &Digit,
    longest_bucket: u32,
    buckets: &mut Array<u32>,
    crowded: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    if CUBE_POS + 1 >= offsets.len() {
        terminate!();
    }
    let unit = UNIT_POS as usize;
    let start = offsets[CUBE_POS] as usize;
    let len = offsets[CUBE_POS + 1] as usize - start;
    let fits = len <= comptime!(shape.tile());
    let bins =
        Bins::new(entries, start, select(fits, len, 0usize), digit, comptime!(shape.tile() / 2), shape);
    let is_crowded = cube_max::<u32>(bins.longest, shape) > longest_bucket || !fits;
    if unit == 0 {
        crowded[CUBE_POS] = select(is_crowded, len as u32, 0u32);
        if CUBE_POS == 0 {
            buckets[buckets.len() - 1] = entries.leads.len() as u32;
        }
    }
    if !is_crowded {
        for bin in range_stepped(unit, digit.count, shape.units) {
            buckets[CUBE_POS * digit.count + bin] = start as u32 + bins.starts[bin];
        }
        for i in range_stepped(unit, len, shape.units) {
            let lead = bins.leads[i];
            let row = bins.rows[i];
            let first = bins.starts[digit.of(lead)] as usize;
            let end = bins.starts[digit.of(lead) + 1] as usize;
            let mut place = start + first;
            for other in first..end {
                let mut order = order_of(bins.leads[other], lead);
                if order == 0 && other != i {
                    if keys.width > 1 {
                        order = keys.compare(bins.rows[other], keys, row);
                    }
                    order = select(order == 0, order_of(bins.rows[other], row), order);
                }
                place += usize::cast_from(order < 0);
            }
            entries.leads[place] = lead;
            entries.rows[place] = row;
        }
    }
}

/// Puts the entries of the crowded partitions, now sorted, back at `places`.
#[cube(launch_unchecked)]
pub fn return_crowded(
    sorted: &Pairs,
    places: &Array<u32>,
    entries: &mut Entries,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(places.len(), shape) {
        let place = places[i] as usize;
        entries.leads[place] = sorted.keys[i];
        entries.rows[place] = sorted.values[i];
    }
}

/// Writes where the buckets of the crowded partitions start. `crowded` has been scanned.
#[cube(launch_unchecked)]
pub fn find_buckets(
    leads: &Array<u32>,
    offsets: &Array<u32>,
    crowded: &Array<u32>,
    digit: &Digit,
    buckets: &mut Array<u32>,
) {
    if CUBE_POS + 1 >= offsets.len() {
        terminate!();
    }
    if crowded[CUBE_POS + 1] > crowded[CUBE_POS] {
        for bin in range_stepped(UNIT_POS as usize, digit.count, CUBE_DIM as usize) {
            let mut search = Bisection::new(offsets[CUBE_POS] as usize, offsets[CUBE_POS + 1] as usize);
            while search.is_open() {
                search.narrow(digit.of(leads[search.middle()]) < bin);
            }
            buckets[CUBE_POS * digit.count + bin] = search.low as u32;
        }
    }
}
