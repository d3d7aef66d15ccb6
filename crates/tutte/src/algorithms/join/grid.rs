//! CMD's grid: intervals of about equal population on up to two key columns, cut from a sample of both tables.

use std::cmp::Reverse;
use std::ops::Range;

use tutte_kernels::algorithms::join::cmd::{self, AxisLaunch, CellGridLaunch, most_cells};

use super::coding::{Coding, EncodedKeys, Selection};
use super::tuning::JoinTuning;
use crate::device::{Buffer, run};
use crate::ops::zeros;
use crate::{ElementType, Result};

/// Cells are far smaller than batches, so that batches fill evenly and little that cannot match is kept.
const CELLS_PER_BATCH: usize = 16;
const LEAST_CELLS: usize = 256;
pub(super) const SAMPLES_PER_CELL: usize = 16;

struct Axis {
    /// The words of a key that this axis covers.
    words: Range<usize>,
    cuts: Buffer,
}

impl Axis {
    fn intervals(&self) -> usize {
        self.cuts.len() / self.words.len() + 1
    }
}

pub(super) struct CellGrid([Axis; 2]);

impl CellGrid {
    /// Makes a grid for about this many `batches`, from a sample of at most `most_rows` rows.
    pub fn new(coding: &Coding, batches: usize, most_rows: usize) -> Result<Self> {
        let cells = (CELLS_PER_BATCH * batches).clamp(LEAST_CELLS, most_cells(coding.device().shape()));
        let keys = sample(coding, coding.rows().iter().sum(), most_rows.min(SAMPLES_PER_CELL * cells))?;
        Self::of_sample(coding, &keys.concat(), cells)
    }

    /// Makes a grid of at most so many `cells`, which share these keys about equally.
    pub fn of_sample(coding: &Coding, keys: &[u32], cells: usize) -> Result<Self> {
        let (mut columns, mut first) = (Vec::new(), 0);
        for column in coding.words.chunk_by(|a, b| a.column == b.column) {
            let words = first..first + column.len();
            let mut values: Vec<_> = keys.chunks(coding.words.len()).map(|key| &key[words.clone()]).collect();
            values.sort_unstable();
            first = words.end;
            columns.push((values.chunk_by(PartialEq::eq).count(), words, values));
        }
        // More axes would leave few cells in use where the columns are correlated.
        columns.sort_by_key(|&(distinct, ..)| Reverse(distinct));
        let second_axis = columns.get(1).map_or(1, |&(distinct, ..)| distinct.clamp(1, cells.isqrt()));
        let axis = |(_, words, values): &(usize, Range<usize>, Vec<&[u32]>), intervals: usize| {
            let starts =
                (1..intervals).filter_map(|interval| values.get(interval * values.len() / intervals));
            let mut cuts: Vec<&[u32]> = starts.copied().collect();
            cuts.dedup();
            Buffer::from_slice(coding.device(), &cuts.concat())
                .map(|cuts| Axis { words: words.clone(), cuts })
        };
        Ok(Self([
            axis(&columns[0], cells / second_axis)?,
            axis(columns.get(1).unwrap_or(&columns[0]), second_axis)?,
        ]))
    }

    pub fn cells(&self) -> usize {
        self.0[0].intervals() * self.0[1].intervals()
    }

    pub fn coordinate_sum(&self, cell: usize) -> usize {
        cell / self.0[1].intervals() + cell % self.0[1].intervals()
    }

    /// Returns the group of each non-null row, and the size of each of `count` groups. `groups` maps cells to groups.
    pub fn place(&self, side: &EncodedKeys, groups: &Buffer, count: usize) -> Result<(Buffer, Vec<u32>)> {
        let (device, shape) = (side.device(), JoinTuning::new(side.device()).cells);
        let (placed, counts) =
            (Buffer::indices(device, side.len())?, zeros(device, ElementType::U32, count)?);
        let [first_axis, second_axis] = self
            .0
            .each_ref()
            .map(|axis| AxisLaunch::new(axis.words.start, axis.words.len(), axis.cuts.arg()));
        let grid = CellGridLaunch::new(first_axis, second_axis, groups.arg());
        run!(
            device,
            shape.tiles(placed.len()),
            cmd::place_rows(side.arg(), side.list().arg(), grid, placed.arg(), counts.arg(), shape)
        )?;
        Ok((placed, counts.to_vec()?))
    }
}

/// Samples each table's keys, leaving out nulls, at the step that takes about `count` of `all` rows.
pub(super) fn sample(coding: &Coding, all: usize, count: usize) -> Result<[Vec<u32>; 2]> {
    // A prime step is out of phase with keys that repeat in cycles.
    let is_prime = |step: &usize| (2..=step.isqrt()).all(|divisor| !step.is_multiple_of(divisor));
    let least = all.div_ceil(count).max(1);
    let step = (least..2 * least).find(is_prime).unwrap_or(least);
    let mut samples = [Vec::new(), Vec::new()];
    for ((side, rows), keys) in coding.rows().into_iter().enumerate().zip(&mut samples) {
        let side = coding.side(side, Selection::new(0..rows, step))?;
        let words = side.words.to_vec::<u32>()?;
        match &side.present {
            None => keys.extend(words),
            Some(present) => keys.extend(
                present
                    .to_vec::<u32>()?
                    .iter()
                    .flat_map(|&row| &words[row as usize * side.width..][..side.width]),
            ),
        }
    }
    Ok(samples)
}
