//! The two operators on sparse rows, [SpMV](product) and [advance](frontier), over shards, and the all-reduces that go with them.
//!
//! A shard has the edges that enter a range of vertices (1D partitioning), so it alone writes their values. Each member of a team
//! has one or more shards, and holds every vector whole on its *home* device. A graph that is not cut is one shard, for which no
//! operator copies anything.

mod frontier;
mod product;
mod reduce;

use std::ops::Range;

pub(crate) use self::product::InEdges;
use crate::call::Outcome;
use crate::device::{Buffer, threads};
use crate::team::{Alone, Communicator};
use crate::tensor::View;
use crate::{Device, Error, Result, Team};

/// Where the shards are.
#[derive(Clone)]
pub(crate) struct Placement {
    /// Each shard's first vertex, over the whole team, and then the number of vertices.
    pub cuts: Vec<usize>,
    /// Each member's first shard, and then the number of shards. Each has at least one.
    pub firsts: Vec<usize>,
    pub rank: usize,
    /// The device of each of this member's shards. The first is its home.
    pub devices: Vec<Device>,
}

impl Placement {
    pub fn whole(device: &Device, vertices: usize) -> Self {
        Self { cuts: vec![0, vertices], firsts: vec![0, 1], rank: 0, devices: vec![device.clone()] }
    }

    pub fn shards(&self) -> usize {
        self.cuts.len() - 1
    }

    pub fn members(&self) -> usize {
        self.firsts.len() - 1
    }

    pub fn vertices(&self) -> usize {
        self.cuts[self.shards()]
    }

    /// The vertices that one of this member's shards writes.
    pub fn targets(&self, own: usize) -> Range<usize> {
        let shard = self.firsts[self.rank] + own;
        self.cuts[shard]..self.cuts[shard + 1]
    }

    /// Runs `work` on an item for each of this member's shards: devices side by side, and each one's shards in turn. It
    /// must use no device but its shard's.
    pub fn each_of<I: Send, T: Send>(
        &self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(usize, I) -> Outcome<T> + Sync,
    ) -> Outcome<Vec<T>> {
        let mut items = items.into_iter().enumerate();
        let runs: Vec<Vec<_>> =
            self.devices.chunk_by(Device::eq).map(|run| items.by_ref().take(run.len()).collect()).collect();
        if runs.len() > 1 {
            threads::require_no_device_held()?;
        }
        let in_turn = |run: Vec<_>| run.into_iter().map(|(own, item)| work(own, item)).collect();
        let done: Vec<Outcome<Vec<T>>> = threads::each(runs, in_turn);
        Ok(done.into_iter().collect::<Outcome<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// One call's use of the shards.
pub(crate) struct Sharding<'a> {
    pub placement: Placement,
    pub link: Communicator<'a>,
    /// Holds a vector on its way between members. Fresh pages for each would cost as much as the copy.
    staging: Vec<u32>,
}

impl<'a> Sharding<'a> {
    /// Runs a collective call.
    pub fn run<T>(
        team: &'a mut dyn Team,
        placement: &Placement,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Result<T> {
        let is_own = (team.rank(), team.size()) == (placement.rank, placement.members());
        let mut sharding =
            Self { placement: placement.clone(), link: Communicator::new(team)?, staging: Vec::new() };
        let outcome = match is_own {
            true => work(&mut sharding),
            false => Err(Error::Conflict { what: "the graph was cut for another team" }.into()),
        };
        sharding.link.finish(outcome)
    }

    /// The same for a graph that is not cut.
    pub fn run_whole<T>(
        device: &Device,
        vertices: usize,
        work: impl FnOnce(&mut Sharding<'_>) -> Outcome<T>,
    ) -> Result<T> {
        Sharding::run(&mut Alone, &Placement::whole(device, vertices), work)
    }

    pub fn is_whole(&self) -> bool {
        self.placement.shards() == 1
    }

    pub fn home(&self) -> &Device {
        &self.placement.devices[0]
    }

    /// Runs `work` for each of this member's shards, in a turn on its device. See [`Placement::each_of`].
    pub fn each<T: Send>(&self, work: impl Fn(usize) -> Result<T> + Sync) -> Outcome<Vec<T>> {
        let devices = &self.placement.devices;
        self.placement.each_of(devices, |own, device| Ok(device.exclusive(|| work(own))?))
    }

    /// A home buffer as each of this member's shards can read it. Shards on one device share a copy.
    pub fn spread(&self, values: &Buffer) -> Result<Vec<Buffer>> {
        let mut copies = Vec::new();
        for run in self.placement.devices.chunk_by(Device::eq) {
            copies.extend(std::iter::repeat_n(values.moved_to(&run[0])?, run.len()));
        }
        Ok(copies)
    }

    /// All-gather: the whole vector at home, from each own shard's part. A vertex has `width` elements of 4 or 8 bytes.
    pub fn assemble(&mut self, mut parts: Vec<Buffer>, width: usize) -> Outcome<Buffer> {
        if self.is_whole() {
            return Ok(parts.remove(0));
        }
        let Self { placement, link, staging } = self;
        let (home, element) = (&placement.devices[0], parts[0].element());
        let starts = (0..).map(|own| width * placement.targets(own).start);
        if placement.members() == 1 {
            let whole = Buffer::new(home, element, width * placement.vertices())?;
            for (part, start) in parts.iter().zip(starts) {
                View::vector(&part.moved_to(home)?).copy_to(&View::strided(&whole, start, part.len(), 1))?;
            }
            return Ok(whole);
        }
        let words = element.size() / 4;
        staging.resize(words * width * placement.vertices(), 0);
        for (part, start) in parts.iter().zip(starts) {
            part.read_words(&mut staging[words * start..][..words * part.len()])?;
        }
        let cuts: Vec<_> =
            placement.firsts.iter().map(|&shard| words * width * placement.cuts[shard]).collect();
        link.all_gather_in_place(staging, &cuts)?;
        Ok(Buffer::from_words(home, element, staging)?)
    }

    /// The same from a vector as long as the whole for each own shard, of which only its own part counts.
    pub fn assemble_own(&mut self, vectors: &[Buffer]) -> Outcome<Buffer> {
        let placement = &self.placement;
        let parts = self.each(|own| part_of(&vectors[own], placement.targets(own)))?;
        self.assemble(parts, 1)
    }
}

/// A range of a buffer, in the same memory if it starts at 0.
fn part_of(buffer: &Buffer, range: Range<usize>) -> Result<Buffer> {
    View::strided(buffer, range.start, range.len(), 1).packed()
}
