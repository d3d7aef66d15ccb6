//! Plans and launches the products of [`tutte_kernels::ops::spmv`].

use std::cmp::Reverse;

use cubecl::prelude::{InputScalar, Numeric, Size};
use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::spmv::merge_path::{self, ALIGNED_ENTRIES};
use tutte_kernels::ops::spmv::semirings::{self, CubeSemiring};
use tutte_kernels::ops::spmv::{
    self, BATCH, CLASSES, ColumnShape, RowOutputLaunch, ScheduleLaunch, SparseProductLaunch,
};
use tutte_kernels::ops::sum::FEW;

use super::csr::{row_spans, run_offsets};
use super::number::{bits_scalar, encoding, identity_bits, kernel_types, kind};
use super::tuning::{MOST_COLUMNS, RowTuning, merge_path_shape};
use super::validate::Findings;
use super::{csr_arg, first_descent, iota, sort_pairs};
use crate::device::{Buffer, Portable, run};
use crate::tensor::View;
use crate::{Device, ElementType, Error, Result};

/// One launch's share of the rows, as the kernels' `Schedule` has it.
struct Level {
    tasks: Buffer,
    spans: Buffer,
    is_merge_path: bool,
}

impl Level {
    fn of_classes(device: &Device, tasks: &[u32], spans: &[[u32; 4]]) -> Result<Self> {
        let (tasks, spans) =
            (Buffer::from_slice(device, tasks)?, Buffer::from_slice(device, spans.as_flattened())?);
        Ok(Self { tasks, spans, is_merge_path: false })
    }

    fn cubes(&self) -> usize {
        (self.tasks.len() - 1) / 2
    }

    /// The parts of rows that it leaves for the next level.
    fn pieces(&self) -> usize {
        if self.is_merge_path { 2 * self.cubes() } else { self.spans.len() / 4 }
    }
}

/// How the rows of one matrix are shared out. It reads them where they are.
pub(crate) struct RowPlan {
    offsets: Buffer,
    /// The rows from the longest class to the shortest, unless they are stored so.
    order: Option<Buffer>,
    /// The hubs' pieces, and then the other rows.
    rows: Level,
    /// The tasks of `rows` before those of the empty rows.
    busy_tasks: usize,
    /// For each hub, its pieces.
    hubs: Level,
}

/// What to reduce: `values[e]` for each entry `e`, or `weights[e]` ⊗ `values[targets[e]]`.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    pub values: &'a Buffer,
    pub targets: Option<&'a Buffer>,
    pub weights: Option<&'a Buffer>,
    /// A u32 for each row. Those whose is zero count as empty.
    pub mask: Option<&'a Buffer>,
}

impl<'a> Terms<'a> {
    pub fn of(values: &'a Buffer) -> Self {
        Self { values, targets: None, weights: None, mask: None }
    }
}

/// Room for the results of a plan's rows, with `columns` side by side.
pub(crate) struct RowResults {
    pub rows: Buffer,
    pieces: Buffer,
    columns: usize,
}

/// The arguments of one launch.
type LevelArguments<T, N> =
    (ScheduleLaunch<Portable>, SparseProductLaunch<T, N, Portable>, RowOutputLaunch<T, N, Portable>);

impl RowPlan {
    pub fn new(offsets: &Buffer) -> Result<Self> {
        let (device, count) = (offsets.device(), offsets.len() - 1);
        let mut classes = Buffer::indices(device, count)?;
        run!(device, classes.tiles(), spmv::classify_rows(offsets.arg(), classes.arg(), device.shape()))?;
        let (mut order, is_stored_in_order) = (iota(device, count)?, first_descent(&classes)?.is_none());
        if !is_stored_in_order {
            (classes, order) = sort_pairs(classes, order, CLASSES as u32 - 1)?;
        }
        // The rows that are longer than 2^log ÷ 2 come before `end_of(log)`.
        let class_starts = run_offsets(&classes, CLASSES)?.to_vec::<u32>()?;
        let end_of = |log: usize| class_starts[CLASSES - 1 - log] as usize;

        let longest_run = (FEW * BATCH).min(device.limits().launch_budget as usize);
        let piece_log = RowTuning::new(device).piece_log.min(longest_run.ilog2()) as usize;
        let hub_count = end_of(piece_log + 1);
        let [pieces, hubs] = cut_hubs(offsets, &order.prefix(hub_count), 1 << piece_log)?;

        // Pieces are as long as the longest whole rows, and a hub has as many entries as pieces.
        let row_ends = (0..=piece_log).rev().map(|log| (log, end_of(log) - hub_count + pieces.len()));
        let busy_tasks = tasks(device, row_ends.clone()).len() / 2;
        let row_tasks = tasks(device, row_ends.chain([(0, count - hub_count + pieces.len())]));
        let hub_tasks =
            tasks(device, (piece_log + 1..CLASSES - 1).rev().map(|log| (log - piece_log, end_of(log))));
        Ok(Self {
            offsets: offsets.clone(),
            order: (!is_stored_in_order).then_some(order),
            rows: Level::of_classes(device, &row_tasks, &pieces)?,
            busy_tasks,
            hubs: Level::of_classes(device, &hub_tasks, &hubs)?,
        })
    }

    /// A plan along the merge path. It takes one column, no mask and no operation that can fail.
    pub fn by_merge_path(offsets: &Buffer, entries: usize) -> Result<Self> {
        let (device, count) = (offsets.device(), offsets.len() - 1);
        let stride = merge_path_shape(device).tile() - ALIGNED_ENTRIES;
        let cubes = (count + entries).div_ceil(stride);
        let (cuts, shape) = (Buffer::indices(device, 2 * (cubes + 1))?, device.uneven_shape());
        run!(
            device,
            shape.tiles(cubes + 1),
            merge_path::cut_merge_path(offsets.arg(), stride, cuts.arg(), shape)
        )?;

        // A row that is cut has the last piece of the cube before its first cut, and all up to the first piece after its last.
        let rows: Vec<u32> = cuts.to_vec::<u32>()?.into_iter().step_by(2).take(cubes).collect();
        let (mut hubs, mut cut) = (Vec::new(), 0u32);
        for same in rows.chunk_by(PartialEq::eq) {
            hubs.push([(2 * cut).saturating_sub(1), 2 * (cut + same.len() as u32) - 1, same[0], same[0]]);
            cut += same.len() as u32;
        }
        let class = |&[start, end, ..]: &[u32; 4]| (end - start).next_power_of_two().ilog2() as usize;
        hubs.sort_by_key(|hub| Reverse(class(hub)));
        let ends = (0..CLASSES - 2).rev().map(|log| (log, hubs.partition_point(|hub| class(hub) >= log)));
        Ok(Self {
            offsets: offsets.clone(),
            order: None,
            rows: Level { tasks: cuts, spans: offsets.prefix(0), is_merge_path: true },
            busy_tasks: cubes,
            hubs: Level::of_classes(device, &tasks(device, ends), &hubs)?,
        })
    }

    /// The results that one column takes: one for each row, and one for each piece of a hub.
    pub fn results(&self) -> usize {
        self.offsets.len() - 1 + self.rows.pieces()
    }

    /// Results that are all zero.
    pub fn allocate(&self, element: ElementType, columns: usize) -> Result<RowResults> {
        let results = self.uninitialized(element, columns)?;
        super::fill(&results.rows.words()?, 0).map(|()| results)
    }

    fn uninitialized(&self, element: ElementType, columns: usize) -> Result<RowResults> {
        let room = |count: usize| Buffer::new(self.offsets.device(), element, count * columns);
        Ok(RowResults { rows: room(self.offsets.len() - 1)?, pieces: room(self.rows.pieces())?, columns })
    }

    /// Has `reduce` make results from `values`, a few of its columns at a time. Every axis but the first counts as columns.
    pub fn by_columns(
        &self,
        values: &View,
        reduce: impl Fn(&Buffer, &RowResults) -> Result<()>,
    ) -> Result<View> {
        let (rows, columns) = (self.offsets.len() - 1, values.shape[1..].iter().product());
        let (matrix, shape) =
            (values.reshaped(&[values.shape[0], columns])?, [&[rows], &values.shape[1..]].concat());
        let part = |first: usize| {
            let results = self.uninitialized(values.element(), MOST_COLUMNS.min(columns - first))?;
            reduce(&matrix.narrow(1, first, results.columns).packed()?, &results)?;
            Result::Ok(View::new(results.rows, &[rows, results.columns]))
        };
        if (1..=MOST_COLUMNS).contains(&columns) {
            return Ok(View::new(part(0)?.buffer, &shape));
        }
        let whole = View::allocate(values.device(), values.element(), &[rows, columns])?;
        for first in (0..columns).step_by(MOST_COLUMNS) {
            let part = part(first)?;
            part.copy_to(&whole.narrow(1, first, part.shape[1]))?;
        }
        Ok(View::new(whole.buffer, &shape))
    }

    /// The plus-times product of floats that are not negative, with columns in vectors of `lanes`. Each sum is rounded
    /// twice, after the batches of gathered terms. It leaves empty rows as they are, and all rows if `halt[0]` is not zero.
    pub fn sum(
        &self,
        terms: &Terms<'_>,
        lanes: usize,
        halt: Option<&Buffer>,
        output: &RowResults,
    ) -> Result<()> {
        let (device, float) = (self.offsets.device(), terms.values.element());
        let halt = || halt.map_or_else(|| terms.values.empty_arg(), Buffer::arg);
        self.each_level(
            terms,
            output,
            lanes,
            float.scalar(0.0),
            self.busy_tasks,
            |cubes, (schedule, product, output)| {
                run!(
                    device,
                    cubes,
                    semirings::spmv_compensated(lanes, schedule, product, halt(), output, float.storage())
                )
            },
        )
    }

    /// The product whose ⊕ and ⊗ are the two `operations`. `what` names a row's result if it overflows.
    pub fn apply(
        &self,
        operations: [Operation; 2],
        terms: &Terms<'_>,
        output: &RowResults,
        what: &'static str,
    ) -> Result<()> {
        let (device, element) = (self.offsets.device(), terms.values.element());
        // Or is the greatest of zeros and ones.
        let zero = if operations[1] == Operation::And { 0 } else { identity_bits(element, operations[0]) };
        let findings = Findings::new(operations[0].can_fail(kind(element)), &output.rows)?;
        self.each_level(
            terms,
            output,
            1,
            bits_scalar(element, zero),
            usize::MAX,
            |cubes, (schedule, product, output)| {
                run!(
                    device,
                    cubes,
                    semirings::spmv_by_operations(
                        schedule,
                        product,
                        encoding(element),
                        output,
                        findings.arg(),
                        operations,
                        kernel_types(element)
                    )
                )
            },
        )?;
        findings
            .first_bad()?
            .map_or(Ok(()), |row| Err(Error::Overflow { what, position: vec![row], element }))
    }

    /// The product over a user's semiring, which runs with bounds checks.
    pub fn apply_semiring<S: CubeSemiring>(&self, terms: &Terms<'_>, output: &RowResults) -> Result<()> {
        let zero = InputScalar::new(S::ZERO, terms.values.storage());
        self.each_level(terms, output, 1, zero, usize::MAX, |cubes, (schedule, product, output)| {
            self.offsets.device().launch(cubes, |client, count, dim| {
                semirings::spmv_by_semiring::launch::<S, Portable>(
                    client, count, dim, schedule, product, output,
                );
            })
        })
    }

    /// Calls `launch` for the first `most_tasks` of the rows, and then for the hubs.
    fn each_level<T: Numeric, N: Size>(
        &self,
        terms: &Terms<'_>,
        output: &RowResults,
        lanes: usize,
        zero: InputScalar,
        most_tasks: usize,
        launch: impl Fn(usize, LevelArguments<T, N>) -> Result<()>,
    ) -> Result<()> {
        let (none, pieces) =
            (self.offsets.prefix(0), Terms { mask: terms.mask, ..Terms::of(&output.pieces) });
        let levels = [
            (&self.rows, terms, &output.pieces, most_tasks),
            (&self.hubs, &pieces, &output.rows, usize::MAX),
        ];
        for (level, terms, of_spans, most_tasks) in levels {
            let cube =
                if level.is_merge_path { merge_path_shape(none.device()) } else { none.device().shape() };
            let schedule = ScheduleLaunch::new(
                level.tasks.arg(),
                level.spans.arg(),
                self.order.as_ref().unwrap_or(&none).arg(),
                self.hubs.spans.len() / 4,
                terms.mask.unwrap_or(&none).arg(),
                ColumnShape { cube, vectors: output.columns / lanes },
                level.is_merge_path,
            );
            let rows = csr_arg(&self.offsets, terms.targets.unwrap_or(&none), terms.weights);
            let product = SparseProductLaunch::new(rows, terms.values.arg(), zero, terms.targets.is_some());
            let output = RowOutputLaunch::new(output.rows.arg(), of_spans.arg());
            launch(most_tasks.min(level.cubes()), (schedule, product, output))?;
        }
        Ok(())
    }
}

/// The spans of the hubs' pieces among the entries, and of the hubs among the pieces.
fn cut_hubs(offsets: &Buffer, hubs: &Buffer, piece: u32) -> Result<[Vec<[u32; 4]>; 2]> {
    let rows = hubs.to_vec::<u32>()?;
    let (mut pieces, mut whole) = (Vec::new(), Vec::new());
    for (&row, [start, end]) in rows.iter().zip(row_spans(offsets, &rows)?) {
        let first = pieces.len() as u32;
        let starts = (start..end).step_by(piece as usize).zip(first..);
        pieces.extend(starts.map(|(start, place)| [start, end.min(start + piece), place, row]));
        whole.push([first, pieces.len() as u32, row, row]);
    }
    Ok([pieces, whole])
}

/// Cuts slots into tasks of about equal work. `classes` gives, from the longest class down, the
/// logarithm of its greatest length and the slot at which it ends.
fn tasks(device: &Device, classes: impl Iterator<Item = (usize, usize)>) -> Vec<u32> {
    let (tuning, shape) = (RowTuning::new(device), ColumnShape { cube: device.shape(), vectors: 1 });
    let mut table = Vec::new();
    let mut first = 0;
    for (length_log, end) in classes {
        let lanes_log =
            (length_log as u32).saturating_sub(tuning.lane_entries_log).min(shape.most_lanes().ilog2());
        let rows = (tuning.task_entries >> length_log.max(BATCH.ilog2() as usize))
            .max(shape.cube.units >> lanes_log);
        table.extend((first..end).step_by(rows).flat_map(|row| [row as u32, lanes_log]));
        first = end;
    }
    table.push(first as u32);
    table
}
