//! Subset sum by four lists (Schroeppel and Shamir, 1981). Each half's sums are those of an *outer* and an
//! *inner* list, and only the sums within one range exist at a time. A hash table joins the two halves'.
//!
//! Few sums have a partner, and a GPU's table is far larger than the cache. So a Bloom filter of what the second half wants keeps most
//! of the first half's sums out of the table, and a filter of the table keeps most probes away from it.

use cubecl::prelude::*;

use crate::device::cube::{add_wide, cube_sum};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::search::lower_bound;

/// A probe gives up after this many links of a chain, be they equal sums or collisions. The host then narrows the
/// range.
const MOST_LINKS: u32 = 48;

/// The fields of what a range's kernels report.
pub mod report {
    /// Each side's number of sums, as a low and a high word.
    pub const COUNTS: [usize; 2] = [0, 2];
    /// One more than the index of a stored sum that a probe matched, or zero.
    pub const FOUND: usize = 4;
    pub const CROWDED: usize = 5;
    pub const LEN: usize = 6;
}

/// One half's sums within a range: for each outer sum, a run of the inner ones.
#[derive(CubeLaunch, CubeType)]
pub struct Half {
    pub outer: Array<i64>,
    pub inner: Array<i64>,
    pub starts: Array<u32>,
    /// The runs' lengths and a final zero; after the scan, the runs' offsets.
    pub offsets: Array<u32>,
}

#[cube]
impl Half {
    fn sum(&self, row: usize, place: usize) -> i64 {
        self.outer[row] + self.inner[self.starts[row] as usize + (place - self.offsets[row] as usize)]
    }
}

/// Finds the runs whose sums are in `low..past`, and adds their lengths to the count at `at`.
#[cube(launch_unchecked)]
pub fn find_runs(
    half: &mut Half,
    low: i64,
    past: i64,
    counts: &mut Array<Atomic<u32>>,
    at: usize,
    #[comptime] shape: CubeShape,
) {
    let mut own = 0u32;
    for row in unit_items(half.offsets.len(), shape) {
        let mut len = 0usize;
        if row < half.outer.len() {
            let start = lower_bound::<i64>(&half.inner, 0usize, half.inner.len(), low - half.outer[row]);
            len = lower_bound::<i64>(&half.inner, 0usize, half.inner.len(), past - half.outer[row]) - start;
            half.starts[row] = start as u32;
        }
        half.offsets[row] = len as u32;
        own += len as u32;
    }
    // The host keeps a tile's rows times the inner sums within 32 bits.
    let all = cube_sum::<u32>(own, shape);
    if UNIT_POS == 0 && all > 0 {
        add_wide(counts, at, all, 0u32);
    }
}

#[cube]
fn hash_of(sum: i64, salt: u32) -> u32 {
    let high = (sum as u64 >> 32) as u32;
    let mixed = ((u32::cast_from(sum as u64) + salt) ^ (high * 0x7feb_352d)) * 0x2c1b_3c6d;
    (mixed ^ (mixed >> 15)) * 0x297a_2d39
}

/// One of `2^bits` buckets.
#[cube]
fn bucket(sum: i64, bits: u32) -> usize {
    (hash_of(sum, 0x68e3_1da4u32) >> (32 - bits)) as usize
}

/// How sums enter a Bloom filter of `2^bits` words, which start as zeros. Each sets three bits of one word.
#[derive(CubeLaunch, CubeType)]
pub struct Bloom {
    pub bits: u32,
    /// Makes one filter's mistakes independent of another's.
    pub salt: u32,
    /// If not, there are no words, and every sum passes.
    #[cube(comptime)]
    pub is_used: bool,
}

#[cube]
impl Bloom {
    fn word(&self, sum: i64) -> usize {
        (hash_of(sum, self.salt) >> (32 - self.bits)) as usize
    }

    fn marks(&self, sum: i64) -> u32 {
        let hash = hash_of(sum, self.salt) * 0x9e37_79b1u32;
        (1u32 << (hash >> 27)) | (1u32 << ((hash >> 22) & 31)) | (1u32 << ((hash >> 17) & 31))
    }

    fn enter(&self, words: &mut Array<Atomic<u32>>, sum: i64) {
        if comptime!(self.is_used) {
            words[self.word(sum)].fetch_or(self.marks(sum));
        }
    }

    fn may_have(&self, words: &Array<u32>, sum: i64) -> bool {
        let mut may_have = true;
        if comptime!(self.is_used) {
            may_have = words[self.word(sum)] & self.marks(sum) == self.marks(sum);
        }
        may_have
    }
}

/// A Bloom filter that is read.
#[derive(CubeLaunch, CubeType)]
pub struct Filter {
    pub bloom: Bloom,
    pub words: Array<u32>,
}

/// A Bloom filter that is written.
#[derive(CubeLaunch, CubeType)]
pub struct OpenFilter {
    pub bloom: Bloom,
    pub words: Array<Atomic<u32>>,
}

/// For each of the second half's `count` sums, enters `target` minus that sum in a filter.
#[cube(launch_unchecked)]
pub fn mark_wanted(
    half: &Half,
    count: usize,
    target: i64,
    wanted: &mut OpenFilter,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for place in unit_items(count, shape) {
        row = row_of(&half.offsets, row, place as u32);
        wanted.bloom.enter(&mut wanted.words, target - half.sum(row, place));
    }
}

/// Inserts the first half's sums that may be `wanted` into a chained hash table, and into its filter. `heads` start as zeros; they
/// and `links` hold an index plus one.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn chain_sums(
    half: &Half,
    wanted: &Filter,
    stored: &mut OpenFilter,
    bits: u32,
    heads: &mut Array<Atomic<u32>>,
    sums: &mut Array<i64>,
    links: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for place in unit_items(sums.len(), shape) {
        row = row_of(&half.offsets, row, place as u32);
        let sum = half.sum(row, place);
        if wanted.bloom.may_have(&wanted.words, sum) {
            stored.bloom.enter(&mut stored.words, sum);
            sums[place] = sum;
            links[place] = heads[bucket(sum, bits)].swap(place as u32 + 1);
        }
    }
}

/// The chained hash table of the first half's sums.
#[derive(CubeLaunch, CubeType)]
pub struct Chains {
    pub stored: Filter,
    pub heads: Array<u32>,
    pub sums: Array<i64>,
    pub links: Array<u32>,
    pub bits: u32,
}

/// For each of the other half's `count` sums, looks up `target` minus that sum.
#[cube(launch_unchecked)]
pub fn probe_sums(
    half: &Half,
    count: usize,
    target: i64,
    chains: &Chains,
    reports: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for place in unit_items(count, shape) {
        row = row_of(&half.offsets, row, place as u32);
        let wanted = target - half.sum(row, place);
        let mut link = 0u32;
        if chains.stored.bloom.may_have(&chains.stored.words, wanted) {
            link = chains.heads[bucket(wanted, chains.bits)];
        }
        let mut followed = 0u32;
        while link != 0 && followed < MOST_LINKS {
            if chains.sums[link as usize - 1] == wanted {
                reports[report::FOUND].fetch_max(link);
            }
            link = chains.links[link as usize - 1];
            followed += 1;
        }
        if link != 0 {
            reports[report::CROWDED].fetch_max(1u32);
        }
    }
}
