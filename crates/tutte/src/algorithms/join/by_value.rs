//! The hash join in which a key of one word is its own hash, so that neither table is partitioned.
//!
//! That suits tables that are both sorted, since the probes then pass over the index once. It also suits a small index whose keys are
//! dense, as ids are: each bucket is then one key's run (a perfect hash).

use tutte_kernels::ops::number::Operation;

use super::coding::EncodedKeys;
use super::index::{Buckets, Entries};
use super::runs::Runs;
use super::tuning::{BUCKETS_PER_ROW, CACHED_ROWS, GLANCED_KEYS, LEAST_GLANCING_PROBES};
use crate::Result;
use crate::device::Buffer;
use crate::ops::{combine, copy, first_descent, iota, read_at, run_offsets, sort_pairs};
use crate::tensor::View;

/// Finds each probe's run of partners, unless the tables are of neither kind.
pub(super) fn pair_up(sides: &[EncodedKeys; 2], probing: usize) -> Result<Option<Runs>> {
    let (probe, build) = (&sides[probing], &sides[1 - probing]);
    let are_plain = sides.iter().all(|side| side.width == 1 && side.present.is_none() && side.len() > 0);
    if !are_plain || probe.len() < LEAST_GLANCING_PROBES {
        return Ok(None);
    }
    let (device, rows, most_buckets) = (build.device(), build.len(), BUCKETS_PER_ROW * build.len());
    let glance = View::strided(&build.words, 0, rows.min(GLANCED_KEYS), (rows / GLANCED_KEYS).max(1));
    let glanced = glance.pack()?.to_vec::<u32>()?;
    let (low, high) = glanced.iter().fold((u32::MAX, 0), |(low, high), &key| (key.min(low), key.max(high)));
    let may_be_dense = rows <= CACHED_ROWS && ((high - low) as usize) < most_buckets;
    let is_sorted = glanced.is_sorted() && first_descent(&build.words)?.is_none();
    let index = Entries::new(match is_sorted {
        true => (build.words.clone(), iota(device, rows)?),
        false if may_be_dense => sort_pairs(copy(&build.words)?, iota(device, rows)?, u32::MAX)?,
        false => return Ok(None),
    });
    let least = read_at::<u32>(&index.leads, 0)?;
    let span = read_at::<u32>(&index.leads, rows - 1)? - least;
    // A long bucket is searched in logarithmic time.
    let shift = (0..31).find(|shift| ((span >> shift) as usize) < most_buckets).unwrap_or(31);
    let is_cached = shift == 0 && rows <= CACHED_ROWS;
    if !(is_cached || is_sorted && first_descent(&probe.words)?.is_none()) {
        return Ok(None);
    }

    let number = |value: u32| Buffer::from_slice(device, &[value]).map(|one| View::vector(&one));
    let mut numbers = View::vector(&index.leads);
    for (operation, value, identity) in [(Operation::Subtract, least, 0), (Operation::Divide, 1 << shift, 1)]
    {
        if value != identity {
            numbers = combine(&numbers, &number(value)?, operation)?;
        }
    }
    // The last bucket is empty, and takes the probes that are out of range.
    let offsets = run_offsets(&numbers.buffer, (span >> shift) as usize + 2)?;
    drop(numbers);
    let probes = Entries::new((probe.words.clone(), probe.list()));
    let runs = Runs::new(sides, probing, &probes, &index)?;
    let buckets = Buckets { offsets, least, shift, is_direct: shift == 0 };
    buckets.probe([(&probes, probe), (&index, build)], &runs).map(|()| Some(runs))
}
