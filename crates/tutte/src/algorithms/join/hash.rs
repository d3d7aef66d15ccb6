//! The radix hash join.
//!
//! Passes over the hashes' top bits cut the smaller table into partitions, and a cube sorts each into buckets of
//! about one row. The probes take only as many passes as keep their buckets in the cache. Repeated keys can crowd
//! a partition; the rows of all such partitions are sorted together, so no input is worse than a sort.
//!
//! Wide keys move with their rows, so that comparing them stays in the cache too.

use tutte_kernels::algorithms::join::hash::{self, CarriedLaunch, DigitLaunch, SegmentsLaunch};
use tutte_kernels::algorithms::join::keys;
use tutte_kernels::ops::csr;

use super::coding::EncodedKeys;
use super::index::{Buckets, Entries};
use super::runs::Runs;
use super::tuning::{JoinTuning, MOST_MOVED_WORDS};
use crate::Result;
use crate::device::{Buffer, Portable, run};
use crate::ops::{exclusive_scan, first_descent, gather, iota, read_at, sort_pairs};

/// The side that probes. The smaller table is the index; if `is_ordered`, the right table is.
pub(super) fn probing_side([left, right]: [usize; 2], is_ordered: bool) -> usize {
    usize::from(!is_ordered && left < right)
}

/// Finds each probe's run of partners. If `is_ordered`, each run ascends by row.
pub(super) fn pair_up(sides: [EncodedKeys; 2], is_ordered: bool) -> Result<Runs> {
    let probing = probing_side(sides.each_ref().map(EncodedKeys::len), is_ordered);
    let (probe, build) = (&sides[probing], &sides[1 - probing]);
    let tuning = JoinTuning::new(build.device());
    let bits = build.len().div_ceil(tuning.partition.tile() * 3 / 4).next_power_of_two().ilog2();
    let bucket_bits = (build.len() >> bits).clamp(2, tuning.partition.tile() / 2).next_power_of_two().ilog2();
    let passes = bits.saturating_sub(tuning.cached_log).div_ceil(tuning.pass_bits);
    // Moved keys are numbered anew, which would lose the order of the rows.
    let moves_keys = passes > 0 && !is_ordered && (2..=MOST_MOVED_WORDS).contains(&build.width);

    let (mut index, partitions) = partition(build, bits, moves_keys, &tuning)?;
    if index.names.is_some() {
        index.entries.rows = iota(build.device(), build.len())?;
    }
    let bucket = Digit { done: bits, bits: bucket_bits };
    let offsets = sort_into_buckets(&index.keys, &index.entries, &partitions, bucket, is_ordered, &tuning)?;
    let buckets = Buckets { offsets, shift: bucket.shift() };

    let probes = match passes {
        0 => Partitioned::whole(probe)?,
        _ => {
            partition(probe, (bits - tuning.spared_bits).min(passes * tuning.pass_bits), moves_keys, &tuning)?
                .0
        }
    };
    let lists = [probes.table_rows()?, index.table_rows()?];
    let runs = Runs::new(sides.each_ref().map(EncodedKeys::rows), probing, probes.entries.len(), lists)?;
    buckets.probe([(&probes.entries, &probes.keys), (&index.entries, &index.keys)], &runs).map(|()| runs)
}

/// The `bits` of a hash that follow its top `done`.
#[derive(Clone, Copy)]
struct Digit {
    done: u32,
    bits: u32,
}

impl Digit {
    fn shift(self) -> u32 {
        (u32::BITS - self.done - self.bits).min(31)
    }

    fn arg(self) -> DigitLaunch<Portable> {
        DigitLaunch::new(self.shift(), 1 << self.bits)
    }
}

/// Hashes the keys of the `len` listed `rows`. A whole table of one-word keys is used in place, and hashed as it is
/// read.
fn hashed(side: &EncodedKeys, rows: Buffer, len: usize) -> Result<Entries> {
    if side.width == 1 && rows.len() == 0 {
        return Ok(Entries { leads: side.words.prefix(len), rows, is_raw: true });
    }
    let (device, leads) = (side.device(), Buffer::indices(side.device(), len)?);
    run!(device, leads.tiles(), keys::hash_keys(side.arg(), rows.arg(), leads.arg(), device.shape()))?;
    Ok(Entries::new((leads, rows)))
}

/// A table's rows in the order of their hashes' top bits.
struct Partitioned {
    entries: Entries,
    keys: EncodedKeys,
    /// If the keys have moved, the entries count rows in the keys' new order, and these are the table's numbers for them.
    names: Option<Buffer>,
}

impl Partitioned {
    /// The rows that are not null, as one partition.
    fn whole(side: &EncodedKeys) -> Result<Self> {
        let entries = hashed(side, side.list(), side.len())?;
        Ok(Self { entries, keys: side.clone(), names: None })
    }

    /// The entries' rows in their table.
    fn table_rows(&self) -> Result<Buffer> {
        match &self.names {
            None => Ok(self.entries.rows.clone()),
            Some(names) if self.entries.rows.len() == 0 => Ok(names.clone()),
            Some(names) => gather(names, &self.entries.rows),
        }
    }
}

/// Radix-partitions the rows that are not null, and gives the partitions' offsets.
fn partition(
    side: &EncodedKeys,
    bits: u32,
    moves_keys: bool,
    tuning: &JoinTuning,
) -> Result<(Partitioned, Buffer)> {
    let Partitioned { mut entries, mut keys, .. } = Partitioned::whole(side)?;
    let (device, len, width) = (side.device(), entries.len(), if moves_keys { side.width } else { 0 });
    let (shape, most) = (tuning.pass, 1usize << tuning.pass_bits);
    let (mut offsets, mut done) = (Buffer::from_slice(device, &[0, len as u32])?, 0);
    for passes_left in (1..=bits.div_ceil(tuning.pass_bits).max(1)).rev() {
        let digit = Digit { done, bits: (bits - done).div_ceil(passes_left) };
        let first_tiles = Buffer::indices(device, offsets.len())?;
        run!(
            device,
            offsets.tiles(),
            csr::count_pieces(offsets.arg(), shape.tile() as u32, first_tiles.arg(), device.shape())
        )?;
        exclusive_scan(&first_tiles)?;
        let segments = || SegmentsLaunch::new(offsets.arg(), first_tiles.arg());
        // Each segment may end in a short tile. The table's spare end is scanned, but never read.
        let tiles = len / shape.tile() + (1 << done);
        let table = Buffer::indices(device, (tiles << digit.bits) + 1)?;
        run!(
            device,
            tiles,
            hash::count_hashes(entries.arg(), segments(), digit.arg(), table.arg(), most, shape)
        )?;
        exclusive_scan(&table)?;
        let next = Entries::new((Buffer::indices(device, len)?, Buffer::indices(device, len)?));
        let moved = Buffer::indices(device, len * width)?;
        run!(
            device,
            tiles,
            hash::scatter_hashes(
                entries.arg(),
                segments(),
                digit.arg(),
                table.arg(),
                next.pairs_arg(),
                CarriedLaunch::new(keys.words.arg(), moved.arg(), (done == 0).into(), width),
                most,
                shape
            )
        )?;
        if moves_keys {
            keys = EncodedKeys { words: moved, width, present: None };
        }
        done += digit.bits;
        (entries, offsets) = (next, Buffer::indices(device, (1 << done) + 1)?);
        run!(
            device,
            offsets.tiles(),
            hash::read_segments(
                first_tiles.arg(),
                1 << digit.bits,
                table.arg(),
                offsets.arg(),
                device.shape()
            )
        )?;
    }
    let in_order = entries.rows.prefix(0);
    let names = moves_keys.then(|| std::mem::replace(&mut entries.rows, in_order));
    Ok((Partitioned { entries, keys, names }, offsets))
}

/// Sorts the partitions of `index`, and returns the offsets of their buckets.
fn sort_into_buckets(
    side: &EncodedKeys,
    index: &Entries,
    offsets: &Buffer,
    bucket: Digit,
    is_ordered: bool,
    tuning: &JoinTuning,
) -> Result<Buffer> {
    let (device, partitions) = (side.device(), offsets.len() - 1);
    let buckets = Buffer::indices(device, (partitions << bucket.bits) + 1)?;
    let crowded = Buffer::indices(device, offsets.len())?;
    let longest = (tuning.bucket_words / side.width).max(8) as u32;
    run!(
        device,
        partitions,
        hash::sort_partitions(
            index.arg(),
            side.arg(),
            offsets.arg(),
            bucket.arg(),
            longest,
            buckets.arg(),
            crowded.arg(),
            tuning.partition
        )
    )?;
    exclusive_scan(&crowded)?;
    let len = read_at::<u32>(&crowded, partitions)? as usize;
    if len == 0 {
        return Ok(buckets);
    }

    let (places, all, shape) = (Buffer::indices(device, len)?, iota(device, partitions)?, device.shape());
    run!(
        device,
        places.tiles(),
        csr::edge_origins(offsets.arg(), all.arg(), crowded.arg(), places.arg(), shape)
    )?;
    let mut rows = gather(&index.rows, &places)?;
    // The rows of one crowded key are often in order already.
    if is_ordered && first_descent(&rows)?.is_some() {
        (rows, _) = sort_pairs(rows, Buffer::indices(device, len)?, side.rows() as u32)?;
    }
    if side.width > 1 {
        rows = Entries::sorted(side, rows, &vec![u32::MAX; side.width])?.rows;
    }
    let Entries { leads, rows, .. } = hashed(side, rows, len)?;
    let sorted = Entries::new(if first_descent(&leads)?.is_none() {
        (leads, rows)
    } else {
        sort_pairs(leads, rows, u32::MAX)?
    });
    run!(device, places.tiles(), hash::return_crowded(sorted.pairs_arg(), places.arg(), index.arg(), shape))?;
    run!(
        device,
        partitions,
        hash::find_buckets(index.leads.arg(), offsets.arg(), crowded.arg(), bucket.arg(), buckets.arg())
    )?;
    Ok(buckets)
}
