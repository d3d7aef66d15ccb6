//! Finds each probe's run in an index that is sorted by lead and key. A run of any length takes logarithmic time.

use cubecl::prelude::*;

use super::keys::{Keys, order_of};
use super::{Entries, row_at};
use crate::device::tile::{CubeShape, unit_items};

/// For each probe, where its run starts in the index, and its length.
#[derive(CubeLaunch, CubeType)]
pub struct Runs {
    pub firsts: Array<u32>,
    pub counts: Array<u32>,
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

/// Finds each probe's run within the bucket that the top bits of its hash choose.
#[cube(launch_unchecked)]
pub fn probe_buckets(
    probes: &Entries,
    keys: &Keys,
    index: &Index,
    buckets: &Array<u32>,
    shift: u32,
    runs: &mut Runs,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(probes.leads.len(), shape) {
        let probe = index.probe(probes, i);
        let bucket = (probe.lead >> shift) as usize;
        let end = buckets[bucket + 1] as usize;
        let first = index.boundary(&probe, keys, buckets[bucket] as usize, end, 1usize, 0i32);
        runs.counts[i] = (index.boundary(&probe, keys, first, end, 1usize, 1i32) - first) as u32;
        runs.firsts[i] = first as u32;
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
