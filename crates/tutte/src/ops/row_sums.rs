//! Plans and launches the sums of [`tutte_kernels::ops::row_sums`].

use cubecl::prelude::{ArrayArg, Float, Size};
use tutte_kernels::algorithms::pagerank::batch::{self, BatchShape, PulledLaunch};
use tutte_kernels::ops::row_sums::{self, BATCH, RowSumsLaunch, Term, TermsLaunch, most_lanes};
use tutte_kernels::ops::sum::FEW;

use super::tuning::RowTuning;
use super::{exclusive_scan, read_at};
use crate::device::{Buffer, Portable, run};
use crate::{Device, ElementType, Result};

/// The classes of row lengths: 1, 2, 3–4, 5–8 and so on.
const CLASSES: usize = 33;

/// The rows for one launch, and each cube's share of them.
struct Level {
    offsets: Buffer,
    tasks: Buffer,
}

/// How the rows of one matrix are shared out. They must run from the longest to the shortest.
pub(crate) struct RowPlan {
    /// The hubs' pieces, then the other rows that are not empty.
    rows: Level,
    /// For each hub, its pieces.
    hubs: Level,
    pieces: usize,
}

/// What to add up: `values[e]` for each entry `e`, or `values[columns[e]]`, times `weights[e]`.
pub(crate) struct Terms<'a> {
    pub values: &'a Buffer,
    pub columns: Option<&'a Buffer>,
    /// Only with `columns`.
    pub weights: Option<&'a Buffer>,
}

/// Room for the sums of a plan's rows.
pub(crate) struct RowSums {
    hubs: Buffer,
    rest: Buffer,
    pieces: usize,
}

impl RowSums {
    pub fn arg<F: Float>(&self) -> RowSumsLaunch<F, Portable> {
        RowSumsLaunch::new(self.hubs.arg(), self.rest.arg(), self.pieces)
    }

    /// Sums that all read as zero, whatever the buffers hold.
    pub fn zero_arg<F: Float>(&self) -> RowSumsLaunch<F, Portable> {
        RowSumsLaunch::new(self.hubs.empty_arg(), self.rest.empty_arg(), 0)
    }

    /// The sums of a batch's columns; or, if `is_zero`, sums that all read as zero.
    pub fn batch_arg<N: Size>(&self, is_zero: bool) -> PulledLaunch<N, Portable> {
        let [hubs, rest] =
            [&self.hubs, &self.rest].map(|sums| if is_zero { sums.empty_arg() } else { sums.arg() });
        PulledLaunch::new(hubs, rest, self.pieces)
    }

    /// A vector with row `i`'s sum at `order[i]`.
    pub fn scattered(&self, order: &Buffer) -> Result<Buffer> {
        let device = order.device();
        let output = Buffer::new(device, self.rest.element(), order.len())?;
        run!(
            device,
            order.tiles(),
            row_sums::scatter_sums(self.arg(), order.arg(), output.arg(), device.shape(), output.storage())
        )?;
        Ok(output)
    }
}

impl RowPlan {
    pub fn new(offsets: &Buffer) -> Result<Self> {
        let device = offsets.device();
        let shape = device.shape();
        let counts = Buffer::indices(device, CLASSES)?;
        run!(device, counts.tiles(), row_sums::count_classes(offsets.arg(), counts.arg(), shape))?;
        // `from_class[c]` rows are of class `c` or longer.
        let from_class: Vec<usize> =
            counts.to_vec::<u32>()?.into_iter().map(|count| count as usize).collect();

        let longest_run = (FEW * BATCH).min(device.limits().launch_budget as usize);
        let piece_log = RowTuning::new(device).piece_log.min(longest_run.ilog2()) as usize;
        let piece = 1u32 << piece_log;
        let hubs = from_class[piece_log + 1];
        let first_pieces = Buffer::indices(device, hubs + 1)?;
        run!(
            device,
            first_pieces.tiles(),
            tutte_kernels::ops::csr::count_pieces(offsets.arg(), piece, first_pieces.arg(), shape)
        )?;
        exclusive_scan(&first_pieces)?;
        let pieces = read_at::<u32>(&first_pieces, hubs)? as usize;
        let cut = Buffer::indices(device, pieces + from_class[0] - hubs + 1)?;
        run!(
            device,
            cut.tiles(),
            row_sums::cut_hubs(offsets.arg(), first_pieces.arg(), piece, cut.arg(), shape)
        )?;

        // Pieces are as long as the longest whole rows, and a hub has as many entries as pieces.
        let row_ends = (0..=piece_log).map(|class| (class, from_class[class] - hubs + pieces));
        let hub_ends = (piece_log + 1..CLASSES).map(|class| (class - piece_log, from_class[class]));
        Ok(Self {
            rows: Level { offsets: cut, tasks: tasks(device, row_ends.rev())? },
            hubs: Level { offsets: first_pieces, tasks: tasks(device, hub_ends.rev())? },
            pieces,
        })
    }

    /// The sums that one column takes.
    pub fn sums(&self) -> usize {
        self.rows.offsets.len() + self.hubs.offsets.len() - 2
    }

    pub fn allocate(&self, float: ElementType, columns: usize) -> Result<RowSums> {
        let room =
            |level: &Level| Buffer::new(level.offsets.device(), float, (level.offsets.len() - 1) * columns);
        Ok(RowSums { hubs: room(&self.hubs)?, rest: room(&self.rows)?, pieces: self.pieces })
    }

    /// Sums each row, unless `halt[0]` is not zero. Each sum is rounded twice, after the batches of
    /// gathered terms.
    pub fn sum(&self, terms: &Terms<'_>, halt: &Buffer, sums: &RowSums) -> Result<()> {
        self.rows.sum(terms, halt, &sums.rest)?;
        self.hubs.sum(&Terms { values: &sums.rest, columns: None, weights: None }, halt, &sums.hubs)
    }

    /// The same for f32 values that are columns side by side, in vectors of `lanes`.
    pub fn sum_batch(
        &self,
        terms: &Terms<'_>,
        lanes: usize,
        shape: BatchShape,
        sums: &RowSums,
    ) -> Result<()> {
        let pieces = Terms { values: &sums.rest, columns: None, weights: None };
        [(&self.rows, terms, &sums.rest), (&self.hubs, &pieces, &sums.hubs)].into_iter().try_for_each(
            |(level, terms, sums)| {
                let ([values, columns, weights], kind) = level.args(terms);
                let terms = batch::TermsLaunch::new(values, columns, weights, kind, shape.vectors);
                run!(
                    sums.device(),
                    level.tasks.len() / 2,
                    batch::sum_batch_rows(
                        lanes,
                        level.tasks.arg(),
                        level.offsets.arg(),
                        terms,
                        sums.arg(),
                        shape
                    )
                )
            },
        )
    }
}

impl Level {
    fn args(&self, terms: &Terms<'_>) -> ([ArrayArg<Portable>; 3], Term) {
        let kind = match (terms.columns, terms.weights) {
            (None, _) => Term::Value,
            (Some(_), None) => Term::Gathered,
            (Some(_), Some(_)) => Term::Weighted,
        };
        let columns = terms.columns.map_or_else(|| self.offsets.empty_arg(), Buffer::arg);
        let weights = terms.weights.map_or_else(|| terms.values.empty_arg(), Buffer::arg);
        ([terms.values.arg(), columns, weights], kind)
    }

    fn sum(&self, terms: &Terms<'_>, halt: &Buffer, sums: &Buffer) -> Result<()> {
        let (device, ([values, columns, weights], kind)) = (sums.device(), self.args(terms));
        let terms = TermsLaunch::new(values, columns, weights);
        run!(
            device,
            self.tasks.len() / 2,
            row_sums::sum_rows(
                self.tasks.arg(),
                self.offsets.arg(),
                terms,
                halt.arg(),
                sums.arg(),
                kind,
                device.shape(),
                sums.storage()
            )
        )
    }
}

/// Cuts rows into tasks of about equal work. `classes` gives, from the longest class down, the
/// logarithm of its greatest length and the row at which it ends.
fn tasks(device: &Device, classes: impl Iterator<Item = (usize, usize)>) -> Result<Buffer> {
    let (tuning, shape) = (RowTuning::new(device), device.shape());
    let mut table = Vec::new();
    let mut first = 0;
    for (length_log, end) in classes {
        let lanes_log =
            (length_log as u32).saturating_sub(tuning.lane_entries_log).min(most_lanes(shape).ilog2());
        let rows =
            (tuning.task_entries >> length_log.max(BATCH.ilog2() as usize)).max(shape.units >> lanes_log);
        table.extend((first..end).step_by(rows).flat_map(|row| [row as u32, lanes_log]));
        first = end;
    }
    table.push(first as u32);
    Buffer::from_slice(device, &table)
}
