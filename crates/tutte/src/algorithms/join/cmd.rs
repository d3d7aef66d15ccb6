//! The CMD join (coordinate modulo distribution; Li, Srivastava and Rotem, 1992).
//!
//! Both tables are cut at the same points, so equal keys share a cell, and a cell that either table leaves empty
//! is dropped. Cell (x, y) goes to device (x + y) mod P. Each device's cells are packed into *batches* that fit the
//! budget, which wait on the host and are hash-joined in turn. A cell that is too heavy is split by rows.

use std::ops::Range;

use super::coding::{Coding, EncodedKeys, Selection};
use super::context::JoinContext;
use super::grid::CellGrid;
use super::part::{Held, Part};
use super::{hash, payload};
use crate::call::Outcome;
use crate::device::Buffer;
use crate::ops::{gather, iota, sort_pairs};
use crate::tensor::View;
use crate::{Device, Result};

/// The share of the progress that partitioning the tables counts for.
const CUTTING: f64 = 0.5;

/// One table's rows in a batch, and their keys.
struct BatchSide {
    rows: Held,
    words: Held,
}

/// A range of each table's rows in a batch.
struct CellTask {
    batch: usize,
    ranges: [Range<usize>; 2],
}

pub(super) struct Partitions {
    width: usize,
    batches: Vec<[BatchSide; 2]>,
    /// The tasks of each device.
    queues: Vec<Vec<CellTask>>,
    /// Whether each row has found a partner, for the sides whose rows may be listed alone.
    has_partner: [Vec<bool>; 2],
}

/// Packs cells into batches. Returns each cell's batch (one past the last if it is dropped), and each batch's device.
fn pack(grid: &CellGrid, counts: &[[usize; 2]], devices: usize, most_rows: usize) -> (Vec<u32>, Vec<usize>) {
    let (mut batch_of, mut homes) = (vec![None; counts.len()], Vec::new());
    let mut open = vec![(0, 0); devices];
    for (cell, &[left, right]) in counts.iter().enumerate().filter(|(_, counts)| !counts.contains(&0)) {
        let device = grid.coordinate_sum(cell) % devices;
        let (batch, rows_left) = &mut open[device];
        if left + right > *rows_left {
            (*batch, *rows_left) = (homes.len(), most_rows);
            homes.push(device);
        }
        (batch_of[cell], *rows_left) = (Some(*batch), rows_left.saturating_sub(left + right));
    }
    (batch_of.into_iter().map(|batch| batch.unwrap_or(homes.len()) as u32).collect(), homes)
}

fn chunks(rows: usize, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..rows).step_by(most).map(move |start| start..rows.min(start + most))
}

/// Splits a batch into pairs of ranges that each fit, and together pair every left row with every right row.
fn split([left, right]: [usize; 2], most_rows: usize) -> impl Iterator<Item = [Range<usize>; 2]> {
    let most_left = left.min(most_rows.saturating_sub(right).max(most_rows / 2));
    let rights = chunks(right, most_rows - most_left);
    chunks(left, most_left).flat_map(move |left| rights.clone().map(move |right| [left.clone(), right]))
}

impl Partitions {
    pub fn new(context: &JoinContext, coding: &Coding) -> Outcome<Self> {
        let (home, most_rows, rows) = (coding.device(), context.memory.batch_rows(), coding.rows());
        let (all, devices) = (rows[0] + rows[1], context.devices.len());
        let grid =
            home.exclusive(|| CellGrid::new(coding, all.div_ceil(most_rows).max(devices), most_rows))?;
        let mut done = 0;
        let mut each_chunk =
            |visit: &mut (dyn FnMut(usize, usize, EncodedKeys) -> Result<()> + Send)| -> Outcome<()> {
                for (side, chunk) in
                    (0..2).flat_map(|side| chunks(rows[side], most_rows).map(move |chunk| (side, chunk)))
                {
                    context.call.poll(CUTTING * done as f64 / (2 * all) as f64, 0)?;
                    done += chunk.len();
                    home.exclusive(|| {
                        visit(side, chunk.start, coding.side(side, Selection::new(chunk, 1))?)
                    })?;
                }
                Ok(())
            };

        let (cells, mut counts) = (iota(home, grid.cells())?, vec![[0; 2]; grid.cells()]);
        each_chunk(&mut |side, _, chunk| {
            let (_, more) = grid.place(&chunk, &cells, cells.len())?;
            counts.iter_mut().zip(more).for_each(|(counts, more)| counts[side] += more as usize);
            Ok(())
        })?;
        let (batch_of, homes) = pack(&grid, &counts, devices, most_rows);

        let stays = all <= most_rows && context.devices == [home.clone()];
        let empty = || BatchSide { rows: Held::OnHost(Vec::new()), words: Held::OnHost(Vec::new()) };
        let (batch_of, mut batches) = (
            Buffer::from_slice(home, &batch_of)?,
            homes.iter().map(|_| [empty(), empty()]).collect::<Vec<_>>(),
        );
        each_chunk(&mut |side, start, chunk| {
            let (rows, words, counts) = group(&grid, chunk, &batch_of, homes.len())?;
            if let (true, [only]) = (stays, &mut batches[..]) {
                only[side] = BatchSide { rows: Held::OnDevice(rows), words: Held::OnDevice(words) };
                return Ok(());
            }
            let (rows, words) = (rows.to_vec::<u32>()?, words.to_vec::<u32>()?);
            let (mut rows, mut words) = (rows.iter().map(|row| row + start as u32), words.into_iter());
            for (batch, count) in batches.iter_mut().zip(counts) {
                if let BatchSide { rows: Held::OnHost(own_rows), words: Held::OnHost(own_words) } =
                    &mut batch[side]
                {
                    own_rows.extend(rows.by_ref().take(count as usize));
                    own_words.extend(words.by_ref().take(count as usize * coding.words.len()));
                }
            }
            Ok(())
        })?;

        let mut queues: Vec<Vec<CellTask>> = context.devices.iter().map(|_| Vec::new()).collect();
        for (batch, (shares, device)) in batches.iter().zip(homes).enumerate() {
            for (piece, ranges) in
                split(shares.each_ref().map(|share| share.rows.len()), most_rows).enumerate()
            {
                queues[(device + piece) % devices].push(CellTask { batch, ranges });
            }
        }
        let has_partner =
            [0, 1].map(|side| vec![false; context.kind.singles(side).map_or(0, |_| rows[side])]);
        Ok(Self { width: coding.words.len(), batches, queues, has_partner })
    }

    /// The number of rounds. In each but the last, every device does a task. The last lists the unpaired rows.
    pub fn rounds(&self) -> usize {
        self.queues.iter().map(Vec::len).max().unwrap_or(0) + 1
    }

    pub fn progress(&self, round: f64) -> f64 {
        CUTTING + (1.0 - CUTTING) * round / self.rounds() as f64
    }

    pub fn round(&mut self, context: &JoinContext, round: usize) -> Result<Vec<Part>> {
        if round + 1 == self.rounds() {
            let singles = |side: usize| {
                let wanted = context.kind.singles(side)?;
                let rows = (0..).zip(&self.has_partner[side]).filter(|&(_, &has)| has == wanted);
                Some(Part::Singles { side, rows: Held::OnHost(rows.map(|(row, _)| row).collect()) })
            };
            return Ok((0..2).filter_map(singles).collect());
        }
        let tasks: Vec<_> = context
            .devices
            .iter()
            .zip(&self.queues)
            .filter_map(|(device, queue)| Some((device, queue.get(round)?)))
            .collect();
        let done = crate::device::threads::each(tasks, |(device, task)| {
            device.exclusive(|| self.run(context, device, task))
        });
        let mut parts = Vec::new();
        for done in done {
            let (pairs, partnered) = done?;
            parts.extend(pairs);
            for (flags, rows) in self.has_partner.iter_mut().zip(partnered) {
                rows.into_iter().for_each(|row| flags[row as usize] = true);
            }
        }
        Ok(parts)
    }

    /// Joins one task. Returns its pairs if the kind of join has any, and its matched rows for `has_partner`.
    fn run(
        &self,
        context: &JoinContext,
        device: &Device,
        task: &CellTask,
    ) -> Result<(Option<Part>, [Vec<u32>; 2])> {
        let (shares, width) = (&self.batches[task.batch], self.width);
        let side = |side: usize| {
            let Range { start, end } = task.ranges[side];
            shares[side].words.fetch(start * width..end * width, device).map(|words| EncodedKeys {
                words,
                width,
                present: None,
            })
        };
        let runs = hash::pair_up([side(0)?, side(1)?], false)?;
        let names = |side: usize| shares[side].rows.fetch(task.ranges[side].clone(), device);
        let (names, mut partnered) = ([names(0)?, names(1)?], [Vec::new(), Vec::new()]);
        for side in (0..2).filter(|&side| context.kind.singles(side).is_some()) {
            partnered[side] = gather(&names[side], &runs.singles(side, true)?)?.to_vec()?;
        }
        let pairs = context.kind.has_pairs().then(|| runs.renamed(names)?.counted().map(Part::CountedRuns));
        Ok((pairs.transpose()?, partnered))
    }
}

/// Groups a chunk's rows by batch, leaving out dropped cells. Returns the rows, their keys and each batch's count.
fn group(
    grid: &CellGrid,
    mut chunk: EncodedKeys,
    batch_of: &Buffer,
    batches: usize,
) -> Result<(Buffer, Buffer, Vec<u32>)> {
    let (placed, counts) = grid.place(&chunk, batch_of, batches + 1)?;
    let (_, rows) = sort_pairs(placed, chunk.take_list()?, batches as u32)?;
    let rows = rows.prefix(rows.len() - counts[batches] as usize);
    let (shape, strides) = (vec![chunk.rows(), chunk.width], vec![chunk.width, 1]);
    let keys = View { buffer: chunk.words, start: 0, shape, strides };
    let words = payload::gathered(&keys, &rows, None)?.buffer;
    Ok((rows, words, counts))
}
