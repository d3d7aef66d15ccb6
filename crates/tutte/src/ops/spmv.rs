//! Plans and launches the products of [`tutte_kernels::ops::spmv`].

use cubecl::prelude::{InputScalar, Numeric, Size};
use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::spmv::{
    self, BATCH, CLASSES, ColumnShape, CubeSemiring, RowOutputLaunch, ScheduleLaunch, SparseProductLaunch,
};
use tutte_kernels::ops::sum::FEW;

use super::csr::{row_spans, run_offsets};
use super::number::{bits_scalar, encoding, identity_bits, kernel_types, kind};
use super::tuning::{MOST_COLUMNS, RowTuning};
use super::validate::Findings;
use super::{csr_arg, first_descent, iota, sort_pairs};
use crate::device::{Buffer, Portable, run};
use crate::tensor::View;
use crate::{Device, ElementType, Error, Result};

/// One launch's share of the rows, as the kernels' `Schedule` has it.
struct Level {
    tasks: Buffer,
    spans: Buffer,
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
        let level = |tasks: &[u32], spans: &[[u32; 4]]| {
            let (tasks, spans) =
                (Buffer::from_slice(device, tasks)?, Buffer::from_slice(device, spans.as_flattened())?);
            Result::Ok(Level { tasks, spans })
        };
        Ok(Self {
            offsets: offsets.clone(),
            order: (!is_stored_in_order).then_some(order),
            rows: level(&row_tasks, &pieces)?,
            busy_tasks,
            hubs: level(&hub_tasks, &hubs)?,
        })
    }

    /// The results that one column takes: one for each row, and one for each piece of a hub.
    pub fn results(&self) -> usize {
        self.offsets.len() - 1 + self.rows.spans.len() / 4
    }

    /// Results that are all zero.
    pub fn allocate(&self, element: ElementType, columns: usize) -> Result<RowResults> {
        let results = self.uninitialized(element, columns)?;
        super::fill(&results.rows.words()?, 0).map(|()| results)
    }

    fn uninitialized(&self, element: ElementType, columns: usize) -> Result<RowResults> {
        let room = |count: usize| Buffer::new(self.offsets.device(), element, count * columns);
        Ok(RowResults {
            rows: room(self.offsets.len() - 1)?,
            pieces: room(self.rows.spans.len() / 4)?,
            columns,
        })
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
                    spmv::spmv_compensated(lanes, schedule, product, halt(), output, float.storage())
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
                    spmv::spmv_by_operations(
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
                spmv::spmv_by_semiring::launch::<S, Portable>(client, count, dim, schedule, product, output);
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
        let shape = ColumnShape { cube: none.device().shape(), vectors: output.columns / lanes };
        let levels = [
            (&self.rows, terms, &output.pieces, most_tasks),
            (&self.hubs, &pieces, &output.rows, usize::MAX),
        ];
        for (level, terms, of_spans, most_tasks) in levels {
            let schedule = ScheduleLaunch::new(
                level.tasks.arg(),
                level.spans.arg(),
                self.order.as_ref().unwrap_or(&none).arg(),
                self.hubs.spans.len() / 4,
                terms.mask.unwrap_or(&none).arg(),
                shape,
            );
            let rows = csr_arg(&self.offsets, terms.targets.unwrap_or(&none), terms.weights);
            let product = SparseProductLaunch::new(rows, terms.values.arg(), zero, terms.targets.is_some());
            let output = RowOutputLaunch::new(output.rows.arg(), of_spans.arg());
            launch(most_tasks.min(level.tasks.len() / 2), (schedule, product, output))?;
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
