//! The result of every method: each probe's run of partners in the index. Every kind of join is read from these runs.

use std::ops::Range;

use tutte_kernels::algorithms::join::NO_ROW;
use tutte_kernels::algorithms::join::output::{self, LOW_BITS, RowListsLaunch, TASK_LEN};
use tutte_kernels::algorithms::join::search::RunsLaunch;
use tutte_kernels::ops::number::Operation;

use super::tuning::JoinTuning;
use crate::device::{Buffer, Portable, run};
use crate::ops::{combine, exclusive_scan, filled, gather, nonzero, zeros};
use crate::tensor::View;
use crate::{Device, ElementType, Result};

pub(super) struct Runs {
    /// The side whose rows probe.
    probing: usize,
    /// Each side's number of rows, and its list of rows. An empty list stands for all rows in order.
    table_rows: [usize; 2],
    lists: [Buffer; 2],
    firsts: Buffer,
    /// None if every probe is known to have one partner.
    counts: Option<Buffer>,
}

impl Runs {
    /// Runs for a kernel to fill in, given the lists of rows of so many `probes` and of the index.
    pub fn new(
        table_rows: [usize; 2],
        probing: usize,
        probes: usize,
        mut lists: [Buffer; 2],
    ) -> Result<Self> {
        lists.rotate_left(probing);
        let each = || Buffer::indices(lists[0].device(), probes);
        Ok(Self { probing, table_rows, firsts: each()?, counts: Some(each()?), lists })
    }

    /// The runs of probes that have at most one partner each: a row, or [`NO_ROW`].
    pub fn of_partners(
        table_rows: [usize; 2],
        probing: usize,
        partners: Buffer,
        has_misses: bool,
    ) -> Result<Self> {
        let found = || {
            let none = filled(partners.device(), ElementType::U32, 1, NO_ROW.into())?;
            Result::Ok(combine(&View::vector(&partners), &View::vector(&none), Operation::NotEqual)?.buffer)
        };
        let counts = has_misses.then(found).transpose()?;
        Ok(Self {
            probing,
            table_rows,
            lists: [partners.prefix(0), partners.prefix(0)],
            firsts: partners,
            counts,
        })
    }

    pub fn arg(&self) -> RunsLaunch<Portable> {
        RunsLaunch::new(
            self.firsts.arg(),
            self.counts.as_ref().map_or_else(|| self.firsts.empty_arg(), Buffer::arg),
        )
    }

    /// The counts, even where all are 1.
    fn explicit_counts(&self) -> Result<Buffer> {
        self.counts.clone().map_or_else(|| filled(self.device(), ElementType::U32, self.firsts.len(), 1), Ok)
    }

    fn device(&self) -> &Device {
        self.firsts.device()
    }

    /// The rows of a side that have partners, or those that have none, ascending.
    pub fn singles(&self, side: usize, have_partners: bool) -> Result<Buffer> {
        let (device, list, flag) = (self.device(), &self.lists[side], u32::from(have_partners));
        let (shape, counts) = (device.shape(), self.explicit_counts()?);
        let (marks, stride) = if side == self.probing {
            (counts, 1)
        } else {
            let entries = if list.len() == 0 { self.table_rows[side] } else { list.len() };
            let marks = zeros(device, ElementType::U32, 2 * entries)?;
            let runs = RunsLaunch::new(self.firsts.arg(), counts.arg());
            run!(device, counts.tiles(), output::mark_runs(runs, marks.arg(), shape))?;
            exclusive_scan(&marks)?;
            (marks, 2)
        };
        let flags = filled(device, ElementType::U32, self.table_rows[side], (1 - flag).into())?;
        let tiles = shape.tiles(marks.len() / stride);
        run!(device, tiles, output::flag_marked(marks.arg(), stride, list.arg(), flag, flags.arg(), shape))?;
        drop(marks);
        Ok(nonzero(&flags)?.positions)
    }

    /// The runs in the order of their probes' rows. With `keeps_all`, a row without partners gets [`NO_ROW`].
    pub fn by_row(mut self, keeps_all: bool) -> Result<Self> {
        let (device, rows) = (&self.device().clone(), self.table_rows[self.probing]);
        self.counts = Some(self.explicit_counts()?);
        let firsts = filled(device, ElementType::U32, rows, NO_ROW.into())?;
        let counts = filled(device, ElementType::U32, rows, keeps_all.into())?;
        let (list, ordered) = (self.lists[self.probing].arg(), RunsLaunch::new(firsts.arg(), counts.arg()));
        run!(device, self.firsts.tiles(), output::order_runs(self.arg(), list, ordered, device.shape()))?;
        self.lists[self.probing] = counts.prefix(0);
        Ok(Self { firsts, counts: Some(counts), ..self })
    }

    /// Renumbers each side's row r as `names[side][r]`.
    pub fn renamed(mut self, names: [Buffer; 2]) -> Result<Self> {
        for (list, names) in self.lists.iter_mut().zip(names) {
            *list = if list.len() == 0 { names } else { gather(&names, list)? };
        }
        Ok(self)
    }

    pub fn counted(self) -> Result<Box<CountedRuns>> {
        let Some(counts) = self.counts.as_ref().filter(|counts| counts.len() > 0) else {
            return Ok(Box::new(CountedRuns { runs: self, offsets: None }));
        };
        let (device, shape) = (self.device(), JoinTuning::new(self.device()).runs);
        let tiles = shape.tiles(counts.len());
        let totals = Buffer::indices(device, 2 * tiles)?;
        let uneven = zeros(device, ElementType::U32, 1)?;
        run!(device, tiles, output::total_runs(counts.arg(), totals.arg(), uneven.arg(), shape))?;
        if uneven.to_vec::<u32>()? == [0] {
            return Ok(Box::new(CountedRuns { runs: self, offsets: None }));
        }
        let mut offsets = vec![0];
        for &[high, low] in totals.to_vec::<u32>()?.as_chunks().0 {
            offsets.push(offsets[offsets.len() - 1] + (u64::from(high) << LOW_BITS) + u64::from(low));
        }
        Ok(Box::new(CountedRuns { runs: self, offsets: Some(offsets) }))
    }
}

/// The pairs of some runs, of which any range can be written.
pub(super) struct CountedRuns {
    runs: Runs,
    /// The number of pairs before each tile of probes, and then the total. There are none if each probe has one pair, as a foreign key has.
    offsets: Option<Vec<u64>>,
}

impl CountedRuns {
    pub fn len(&self) -> u64 {
        self.offsets.as_ref().map_or(self.runs.firsts.len() as u64, |offsets| offsets[offsets.len() - 1])
    }

    pub fn device(&self) -> &Device {
        self.runs.device()
    }

    /// Writes the left and the right rows of a range, which is not empty, from `at` on.
    pub fn write(&self, range: Range<u64>, output: &[Buffer; 2], at: usize) -> Result<()> {
        let (Self { runs, offsets }, device) = (self, self.device());
        let [lists, output] = [&runs.lists, output]
            .map(|sides| RowListsLaunch::new(sides[runs.probing].arg(), sides[1 - runs.probing].arg()));
        let Some(offsets) = offsets else {
            let (first, len, shape) =
                (range.start as usize, (range.end - range.start) as usize, device.shape());
            return run!(
                device,
                shape.tiles(len),
                output::pair_singly(runs.firsts.arg(), lists, first, len, output, at, shape)
            );
        };
        let tuning = JoinTuning::new(device);
        let most = tuning.task_rows as u64;
        let mut tasks: Vec<[u32; TASK_LEN]> = Vec::new();
        let first_tile = offsets.partition_point(|&offset| offset <= range.start) - 1;
        for tile in (first_tile..offsets.len() - 1).take_while(|&tile| offsets[tile] < range.end) {
            let end = offsets[tile + 1].min(range.end);
            for start in (offsets[tile].max(range.start)..end).step_by(most as usize) {
                let (skip, to) = (start - offsets[tile], at as u64 + start - range.start);
                let task = [tile as u64, skip >> LOW_BITS, skip % (1 << LOW_BITS), most.min(end - start), to];
                tasks.push(task.map(|word| word as u32));
            }
        }
        let (cubes, tasks) = (tasks.len(), Buffer::from_slice(device, tasks.as_flattened())?);
        run!(device, cubes, output::expand_runs(tasks.arg(), runs.arg(), lists, output, tuning.runs))
    }
}
