//! Meet in the middle with four lists (Schroeppel and Shamir, 1981): the two-list method, a range of sums (a *piece*)
//! at a time.
//!
//! A range's sums are counted before they are made, and the range is narrowed until they fit. Ranges, unlike
//! residues, cannot be defeated by numbers with a pattern.

use tutte_kernels::algorithms::knapsack::four_lists::{
    self, BloomLaunch, ChainsLaunch, FilterLaunch, HalfLaunch, OpenFilterLaunch, report,
};

use super::two_lists::{list_bytes, sorted_sums};
use crate::algorithms::knapsack::context::KnapsackContext;
use crate::algorithms::knapsack::items::{Item, total_weight};
use crate::algorithms::knapsack::tuning::KnapsackTuning;
use crate::call::Outcome;
use crate::device::{Buffer, Portable, run};
use crate::ops::{exclusive_scan, fill, read_at, zeros};
use crate::{Device, ElementType, Error, Result};

/// With more numbers, a tile's count of sums could pass 32 bits. This many already take days.
const MOST_NUMBERS: usize = 92;

/// A sum of a piece has its value and a link, and at most two words of the heads and the filters.
const ENTRY_BYTES: u64 = 20;

/// How the budget is spent.
#[derive(Clone, Copy)]
pub(super) struct PieceMemoryPlan {
    /// The most numbers of an inner list.
    inner: usize,
    /// The logarithm of the most sums of a piece.
    pub piece: u32,
}

impl PieceMemoryPlan {
    pub fn new(context: &KnapsackContext, numbers: usize) -> Result<Self> {
        Self::with_inner(context, numbers, context.tuning.inner_numbers)
    }

    /// A plan with short inner lists, for a search of a few pieces, which long lists would not repay.
    pub fn brief(context: &KnapsackContext, numbers: usize) -> Result<Self> {
        Self::with_inner(context, numbers, context.tuning.inner_numbers.min(numbers / 4 + 2))
    }

    /// The cost of making the lists and searching this many pieces.
    pub fn cost(self, context: &KnapsackContext, pieces: f64) -> f64 {
        let KnapsackTuning { sum_cost, joined_sum_cost, step_cost, .. } = context.tuning;
        4.0 * (self.inner as f64).exp2() * sum_cost
            + pieces * (f64::from(self.piece + 1).exp2() * joined_sum_cost + step_cost)
    }

    fn with_inner(context: &KnapsackContext, numbers: usize, most: usize) -> Result<Self> {
        Error::at_most("numbers for four lists", numbers, MOST_NUMBERS)?;
        let half = numbers.div_ceil(2);
        let least = half.div_ceil(2);
        // Both halves' lists, one of them still being built, and their runs. A piece holds at least a sum per run.
        let lists = |inner: usize| 3 * list_bytes(inner) + 4 * list_bytes(half - inner);
        context.require(lists(least) + (ENTRY_BYTES << least), 8 << least)?;
        // Longer inner lists make fewer and longer runs.
        let fits = |&inner: &usize| {
            lists(inner) <= context.room() / 4 && lists(inner) + (ENTRY_BYTES << least) <= context.room()
        };
        let inner = (least..=half.min(most)).rev().find(fits).unwrap_or(least);
        let affordable = (context.room().saturating_sub(lists(inner)) / ENTRY_BYTES).max(1).ilog2();
        Ok(Self {
            inner,
            piece: affordable.min(context.tuning.piece_log).min(half as u32).max((half - inner) as u32),
        })
    }
}

struct Half {
    outer: Buffer,
    inner: Buffer,
    starts: Buffer,
    offsets: Buffer,
}

impl Half {
    fn new(context: &KnapsackContext, numbers: &[Item], room: PieceMemoryPlan) -> Result<Self> {
        let (inner, outer) = numbers.split_at(room.inner.min(numbers.len()));
        let [starts, offsets] =
            [0, 1].map(|more| Buffer::indices(&context.device, (1 << outer.len()) + more));
        Ok(Self {
            inner: sorted_sums(context, inner)?,
            outer: sorted_sums(context, outer)?,
            starts: starts?,
            offsets: offsets?,
        })
    }

    fn arg(&self) -> HalfLaunch<Portable> {
        HalfLaunch::new(self.outer.arg(), self.inner.arg(), self.starts.arg(), self.offsets.arg())
    }
}

/// The result of searching a range of the first half's sums.
enum Verdict {
    Found(i64),
    /// The range has no solution. Holds the fraction of the piece that its sums filled.
    Empty(f64),
    /// The range must be narrowed, by at least this factor.
    TooWide(f64),
}

struct Sweep<'a> {
    context: &'a KnapsackContext,
    halves: [Half; 2],
    target: i64,
    tables: Tables<Buffer>,
    sums: Buffer,
    links: Buffer,
    reports: Buffer,
}

/// The Bloom filters of the sums that are wanted and of those that are stored, and the heads of the hash chains.
struct Tables<T> {
    wanted: T,
    stored: T,
    heads: T,
}

/// The words of each table, for so many stored and probing sums.
///
/// About 4% pass the first filter, which on an H100 is slower at twice or half this length. The CPU has no filters: its table is in
/// the cache, and they made `subset-sum-66` up to a third slower.
fn table_words(device: &Device, stored: usize, probing: usize) -> Tables<usize> {
    let words = |sums_in_each: usize| (stored.max(probing).next_power_of_two() / sums_in_each).max(2);
    device.cpu_or_gpu(
        Tables { wanted: 0, stored: 0, heads: 2 * stored.next_power_of_two() },
        Tables { wanted: words(4), stored: words(16), heads: words(4) },
    )
}

/// The share of a piece that a range aims to fill.
const FILL: f64 = 0.9;

/// The first half's share of the target in some solution, if there is one.
pub(super) fn share(context: &KnapsackContext, numbers: [&[Item]; 2], target: i64) -> Outcome<Option<i64>> {
    share_within(
        context,
        numbers,
        target,
        PieceMemoryPlan::new(context, numbers[0].len() + numbers[1].len())?,
        usize::MAX,
    )
}

/// Like [`share`], but gives up after `most` pieces. It starts in the middle, where most solutions are.
pub(super) fn share_within(
    context: &KnapsackContext,
    numbers: [&[Item]; 2],
    target: i64,
    room: PieceMemoryPlan,
    most: usize,
) -> Outcome<Option<i64>> {
    let device = &context.device;
    let words = table_words(device, 1 << room.piece, 1 << room.piece);
    let table = |words| Buffer::indices(device, words);
    let sweep = Sweep {
        halves: [Half::new(context, numbers[0], room)?, Half::new(context, numbers[1], room)?],
        tables: Tables {
            wanted: table(words.wanted)?,
            stored: table(words.stored)?,
            heads: table(words.heads)?,
        },
        sums: context.amounts(1 << room.piece)?,
        links: Buffer::indices(device, 1 << room.piece)?,
        reports: zeros(device, ElementType::U32, report::LEN)?,
        context,
        target,
    };
    let totals = numbers.map(total_weight);
    let (start, end) = ((target - totals[1]).max(0), target.min(totals[0]) + 1);
    let middle =
        (i128::from(target) * i128::from(totals[0]) / i128::from(totals[0] + totals[1]).max(1)) as i64;
    let (middle, mut done, mut pieces) = (middle.min(end).max(start), 0, 0);
    for (mut low, past) in [(middle, end), (start, middle.min(end))] {
        let mut width = past - low;
        while low < past && pieces < most {
            context.poll(done as f64 / (end - start) as f64, pieces)?;
            width = width.clamp(1, past - low);
            let factor = match device.exclusive(|| sweep.search(low, low + width))? {
                Verdict::Found(sum) => return Ok(Some(sum)),
                Verdict::TooWide(factor) => FILL / factor,
                Verdict::Empty(fullness) => {
                    (low, done, pieces) = (low + width, done + width, pieces + usize::from(fullness > 0.0));
                    (FILL / fullness).min(4.0)
                }
            };
            width = (width as f64 * factor) as i64;
        }
    }
    Ok(None)
}

impl Sweep<'_> {
    fn search(&self, low: i64, past: i64) -> Result<Verdict> {
        let Self { halves, target, reports, .. } = self;
        let device = &self.context.device;
        let shape = device.uneven_shape();
        fill(reports, 0)?;
        let ranges = [(low, past), (target - past + 1, target - low + 1)];
        for ((half, (low, past)), at) in halves.iter().zip(ranges).zip(report::COUNTS) {
            let cubes = shape.tiles(half.offsets.len());
            run!(device, cubes, four_lists::find_runs(half.arg(), low, past, reports.arg(), at, shape))?;
        }
        let found = reports.to_vec::<u32>()?;
        let counts = report::COUNTS.map(|at| (found[at + 1] as usize) << 32 | found[at] as usize);
        let fullness = counts[0].max(counts[1]) as f64 / self.sums.len() as f64;
        match counts {
            [0, _] | [_, 0] => Ok(Verdict::Empty(0.0)),
            _ if past - low == 1 => Ok(Verdict::Found(low)),
            _ if fullness > 1.0 => Ok(Verdict::TooWide(fullness)),
            _ => self.join(counts, fullness),
        }
    }

    fn join(&self, [stored, probing]: [usize; 2], fullness: f64) -> Result<Verdict> {
        let Self { halves: [first, second], links, reports, .. } = self;
        let (device, sums) = (&self.context.device, self.sums.prefix(stored));
        let (shape, words) = (self.context.tuning.join_shape(device), table_words(device, stored, probing));
        let (wanted, kept) =
            (self.tables.wanted.prefix(words.wanted), self.tables.stored.prefix(words.stored));
        let (heads, bits) = (self.tables.heads.prefix(words.heads), words.heads.ilog2());
        // The two filters hash differently, by their salts.
        let bloom =
            |table: &Buffer, salt| BloomLaunch::new(table.len().max(1).ilog2(), salt, table.len() > 0);
        let open = |table: &Buffer, salt| OpenFilterLaunch::new(bloom(table, salt), table.arg());
        let filter = |table: &Buffer, salt| FilterLaunch::new(bloom(table, salt), table.arg());
        exclusive_scan(&first.offsets)?;
        exclusive_scan(&second.offsets)?;
        [&wanted, &kept, &heads].into_iter().try_for_each(|table| fill(table, 0))?;
        run!(
            device,
            if words.wanted > 0 { shape.tiles(probing) } else { 0 },
            four_lists::mark_wanted(second.arg(), probing, self.target, open(&wanted, 0), shape)
        )?;
        run!(
            device,
            shape.tiles(stored),
            four_lists::chain_sums(
                first.arg(),
                filter(&wanted, 0),
                open(&kept, 1),
                bits,
                heads.arg(),
                sums.arg(),
                links.arg(),
                shape
            )
        )?;
        let chains = ChainsLaunch::new(filter(&kept, 1), heads.arg(), sums.arg(), links.arg(), bits);
        run!(
            device,
            shape.tiles(probing),
            four_lists::probe_sums(second.arg(), probing, self.target, chains, reports.arg(), shape)
        )?;
        let found = reports.to_vec::<u32>()?;
        Ok(match (found[report::FOUND].checked_sub(1), found[report::CROWDED]) {
            (Some(place), _) => Verdict::Found(read_at(&sums, place as usize)?),
            (None, 0) => Verdict::Empty(fullness),
            (None, _) => Verdict::TooWide(4.0),
        })
    }
}
