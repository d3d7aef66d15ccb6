//! Lists of a table's rows, which the hash join and the sort-merge join both order and search.

use tutte_kernels::algorithms::join::search::{self, BucketsLaunch, IndexLaunch};
use tutte_kernels::algorithms::join::{EntriesLaunch, keys};
use tutte_kernels::ops::sort::PairsLaunch;

use super::coding::EncodedKeys;
use super::runs::Runs;
use crate::Result;
use crate::device::{Buffer, Portable, run};
use crate::ops::sort_pairs;

/// The kernels' `Entries` explains these.
pub(super) struct Entries {
    pub leads: Buffer,
    pub rows: Buffer,
    pub is_raw: bool,
}

impl Entries {
    pub fn new((leads, rows): (Buffer, Buffer)) -> Self {
        Self { leads, rows, is_raw: false }
    }

    /// Sorts `rows` by their keys, stably, given each word's greatest value. The first words are the leads.
    pub fn sorted(side: &EncodedKeys, mut rows: Buffer, greatest: &[u32]) -> Result<Self> {
        let device = side.device();
        let mut leads = Buffer::indices(device, rows.len())?;
        for (place, &greatest) in greatest.iter().enumerate().rev() {
            run!(
                device,
                rows.tiles(),
                keys::pick_word(side.arg(), rows.arg(), place, leads.arg(), device.shape())
            )?;
            (leads, rows) = sort_pairs(leads, rows, greatest)?;
        }
        Ok(Self::new((leads, rows)))
    }

    pub fn len(&self) -> usize {
        self.leads.len()
    }

    pub fn arg(&self) -> EntriesLaunch<Portable> {
        EntriesLaunch::new(self.leads.arg(), self.rows.arg(), self.is_raw.into())
    }

    pub fn pairs_arg(&self) -> PairsLaunch<Portable> {
        PairsLaunch::new(self.leads.arg(), self.rows.arg())
    }

    pub fn index_arg(&self, side: &EncodedKeys) -> IndexLaunch<Portable> {
        IndexLaunch::new(self.leads.arg(), self.rows.arg(), side.arg(), side.width > 1)
    }
}

/// The kernels' `Buckets` explains these.
pub(super) struct Buckets {
    pub offsets: Buffer,
    pub shift: u32,
}

impl Buckets {
    pub fn arg(&self) -> BucketsLaunch<Portable> {
        BucketsLaunch::new(self.offsets.arg(), self.shift)
    }

    /// Fills in the runs, given the entries and the keys of the probes and of the index.
    pub fn probe(
        &self,
        [(probes, keys), (index, build)]: [(&Entries, &EncodedKeys); 2],
        runs: &Runs,
    ) -> Result<()> {
        let device = keys.device();
        run!(
            device,
            probes.leads.tiles(),
            search::probe_buckets(
                probes.arg(),
                keys.arg(),
                index.index_arg(build),
                self.arg(),
                runs.arg(),
                device.shape()
            )
        )
    }
}
