//! Finds each probe's run in an index that is sorted by lead and key. A run of any length takes logarithmic time.

use cubecl::prelude::*;

use super::keys::{Keys, Word, order_of};
use super::{Entries, row_at};
use crate::device::prefetch::{LINE, prefetch};
use crate::device::tile::{CubeShape, Span, unit_items};

/// For each probe, where its run starts in the index, and its length.
#[derive(CubeLaunch, CubeType)]
pub struct Runs {
    pub firsts: Array<u32>,
    pub counts: Array<u32>,
}

#[cube]
impl Runs {
    fn set(&mut self, probe: usize, run: &Span) {
        self.counts[probe] = (run.end - run.start) as u32;
        self.firsts[probe] = run.start as u32;
    }
}

/// The build side's rows, in the order of their keys' leading words.
#[derive(CubeLaunch, CubeType)]
pub struct Index {
    pub leads: Array<u32>,
    pub rows: Array<u32>,
    pub keys: Keys,
    /// Whether equal leads may be of different keys.
    #[cube(comptime)]
    pub is_wide: bool,
}

#[derive(CubeType)]
struct Probe {
    lead: u32,
    row: u32,
}

#[cube]
impl Index {
    fn probe(&self, probes: &Entries, place: usize) -> Probe {
        let mut row = 0u32;
        if comptime!(self.is_wide) {
            row = row_at(&probes.rows, place);
        }
        Probe { lead: probes.lead(place), row }
    }

    /// The first place in `start..end` whose order against the probe is at least `least`. It gallops from a
    /// first `stride`, and then bisects.
    fn boundary(
        &self,
        probe: &Probe,
        keys: &Keys,
        start: usize,
        end: usize,
        stride: usize,
        least: i32,
    ) -> usize {
        let mut low = start;
        let mut high = end;
        let mut step = stride;
        while low < high {
            let place = low + min(step - 1, (high - low) / 2);
            let mut order = order_of(self.leads[place], probe.lead);
            #[allow(clippy::collapsible_if, reason = "the outer test is made while compiling")]
            if comptime!(self.is_wide) {
                if order == 0 {
                    order = self.keys.compare(self.rows[place], keys, probe.row);
                }
            }
            step = 2 * min(step, high - low);
            low = select(order < least, place + 1, low);
            high = select(order < least, high, place);
        }
        low
    }
}

/// The entries of a bucket that are compared all at once, with no branch. Few buckets have more.
const FEW_ENTRIES: usize = 4;

/// Where each bucket starts in the index. A lead's bucket is its bits above the `shift`, or else the last.
#[derive(CubeLaunch, CubeType)]
pub struct Buckets {
    pub offsets: Array<u32>,
    pub shift: u32,
}

#[cube]
impl Buckets {
    fn of(&self, lead: u32) -> usize {
        min((lead >> self.shift) as usize, self.offsets.len() - 2)
    }

    fn span(&self, lead: u32) -> Span {
        let bucket = self.of(lead);
        Span { start: self.offsets[bucket] as usize, end: self.offsets[bucket + 1] as usize }
    }
}

/// Fetches the part of the index that this cube's probes reach, unless it is much longer than they are. They would else miss each of
/// its lines, one after another.
#[cube]
fn prefetch_index(probes: &Entries, index: &Index, buckets: &Buckets, #[comptime] shape: CubeShape) {
    let mut least = u32::MAX.runtime();
    let mut most = 0u32;
    for i in
        range_stepped(CUBE_POS * shape.items, min((CUBE_POS + 1) * shape.items, probes.leads.len()), LINE)
    {
        least = min(least, probes.lead(i));
        most = max(most, probes.lead(i));
    }
    let first = buckets.of(least);
    let last = max(buckets.of(most), first);
    let start = buckets.offsets[first] as usize;
    let end = buckets.offsets[last + 1] as usize;
    if max(end - start, last - first) <= comptime!(8 * shape.items) {
        prefetch(&buckets.offsets, first, last);
        prefetch(&index.leads, start, end);
        if comptime!(index.is_wide) {
            prefetch(&index.rows, start, end);
            prefetch(&index.keys.words, start * index.keys.width, end * index.keys.width);
        }
    }
}

/// Narrows a bucket of the index to a probe's run.
#[cube]
fn narrow_to_run(index: &Index, probe: &Probe, keys: &Keys, run: &mut Span) {
    let mut is_settled = run.end - run.start <= FEW_ENTRIES && index.leads.len() > 0;
    if is_settled {
        let mut below = 0usize;
        let mut up_to = 0usize;
        #[unroll]
        for entry in 0..FEW_ENTRIES {
            let lead = index.leads[min(run.start + entry, index.leads.len() - 1)];
            below += usize::cast_from(lead < probe.lead);
            up_to += usize::cast_from(lead <= probe.lead);
        }
        // The entries after the bucket have greater leads, but the last of all may have been counted again.
        run.end = min(run.start + up_to, run.end);
        run.start = min(run.start + below, run.end);
        if comptime!(index.is_wide) {
            is_settled = run.end - run.start <= 1;
            if run.end - run.start == 1 {
                run.end -= usize::cast_from(index.keys.compare(index.rows[run.start], keys, probe.row) != 0);
            }
        }
    }
    if !is_settled {
        run.start = index.boundary(probe, keys, run.start, run.end, 1usize, 0i32);
        run.end = index.boundary(probe, keys, run.start, run.end, 1usize, 1i32);
    }
}

/// Finds each probe's run within its bucket.
#[cube(launch_unchecked)]
pub fn probe_buckets(
    probes: &Entries,
    keys: &Keys,
    index: &Index,
    buckets: &Buckets,
    runs: &mut Runs,
    #[comptime] shape: CubeShape,
) {
    if comptime!(shape.units == 1) {
        prefetch_index(probes, index, buckets, shape);
    }
    for i in unit_items(probes.leads.len(), shape) {
        let probe = index.probe(probes, i);
        let mut run = buckets.span(probe.lead);
        narrow_to_run(index, &probe, keys, &mut run);
        runs.set(i, &run);
    }
}

/// Finds each row's run where each bucket is one key's run. It reads the `keys` straight from their column.
#[cube(launch_unchecked)]
pub fn look_up_runs(keys: &Word, buckets: &Buckets, runs: &mut Runs, #[comptime] shape: CubeShape) {
    for row in unit_items(runs.counts.len(), shape) {
        runs.set(row, &buckets.span(keys.of(row)));
    }
}

/// Finds each probe's run by merging: the probes are sorted too, so each unit resumes from its previous run.
#[cube(launch_unchecked)]
pub fn merge_probes(
    probes: &Entries,
    keys: &Keys,
    index: &Index,
    runs: &mut Runs,
    #[comptime] shape: CubeShape,
) {
    let end = index.leads.len();
    let mut first = 0usize;
    let mut stride = end;
    for i in unit_items(probes.leads.len(), shape) {
        let probe = index.probe(probes, i);
        first = index.boundary(&probe, keys, first, end, stride, 0i32);
        runs.counts[i] = (index.boundary(&probe, keys, first, end, 1usize, 1i32) - first) as u32;
        runs.firsts[i] = first as u32;
        stride = comptime!(2 * shape.units);
    }
}
