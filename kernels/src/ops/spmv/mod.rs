//! The sparse matrix–vector product (SpMV) over a semiring, and segmented reduction, which is the same without a gather.
//!
//! Rows of similar length form a class. A cube's task is a run of rows of one class, and names how many units share a
//! row: one for short rows, several of which go to each unit, up to a plane for long ones. A hub is first cut into
//! pieces that count as rows, and a second launch adds those. There are no atomics and the order of additions is
//! fixed, so results repeat exactly.
//!
//! Several vectors may lie side by side, so that an edge is read once for all. Neighbouring units then share out a
//! row's columns first, and then its entries. A unit on the CPU takes the columns in turn.
//!
//! A schedule may instead follow the [`merge_path`].

pub mod merge_path;
pub mod semirings;

use cubecl::prelude::*;

use self::merge_path::reduce_stretch;
use super::csr::Csr;
use super::sum::Sums;
use crate::device::cube::exchange;
use crate::device::tile::{CubeShape, unit_items};

/// The terms that one unit loads at a time, so that their latencies overlap.
pub const BATCH: usize = 4;

/// The classes of row lengths: 0, 1, 2, 3–4, 5–8 and so on.
pub const CLASSES: usize = 34;

/// How a cube's units share the columns that lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColumnShape {
    pub cube: CubeShape,
    /// The vectors of columns that a vertex has.
    pub vectors: usize,
}

impl ColumnShape {
    /// The units that share a vertex: a power of two that divides `vectors`.
    pub fn spread(self) -> usize {
        (1 << self.vectors.trailing_zeros().min(3)).min(self.cube.units)
    }

    /// The vertices that a cube takes at a time.
    pub fn groups(self) -> usize {
        self.cube.units / self.spread()
    }

    /// The most units that share a row.
    pub fn most_lanes(self) -> usize {
        self.cube.units.min(32)
    }
}

/// One launch's rows. Its *slots* are the spans, and then the rows from `first_row` on in the order of their classes.
#[derive(CubeLaunch, CubeType)]
pub struct Schedule {
    /// Each cube's first slot and the logarithm of its lanes, and then the end of the last. On the merge path: each cube's
    /// first row and entry, and then the numbers of both.
    pub tasks: Array<u32>,
    /// Four words for each run of entries that is not a whole row: its start, its end, its place in the output of
    /// spans, and its row.
    pub spans: Array<u32>,
    /// The rows from the longest class to the shortest. It is empty if they are stored in that order.
    pub order: Array<u32>,
    pub first_row: usize,
    /// Rows whose word is zero count as empty. It may be empty.
    pub mask: Array<u32>,
    #[cube(comptime)]
    pub shape: ColumnShape,
    #[cube(comptime)]
    pub is_merge_path: bool,
}

/// The term of entry `e` is its weight ⊗ `values[target]` if `is_gathered`, and else `values[e]`.
#[derive(CubeLaunch, CubeType)]
pub struct SparseProduct<T: Numeric, N: Size> {
    pub rows: Csr<T>,
    pub values: Array<Vector<T, N>>,
    /// The identity of ⊕.
    pub zero: InputScalar,
    #[cube(comptime)]
    pub is_gathered: bool,
}

/// The results of whole rows, and of spans.
#[derive(CubeLaunch, CubeType)]
pub struct RowOutput<T: Numeric, N: Size> {
    pub rows: Array<Vector<T, N>>,
    pub spans: Array<Vector<T, N>>,
}

/// A semiring as the kernel uses it: on vectors, and with state.
#[cube]
trait Fold<T: Numeric, N: Size>: CubeType + Sized {
    fn multiply(this: &mut Self, rows: &Csr<T>, edge: u32, value: Vector<T, N>) -> Vector<T, N>;
    fn add(this: &mut Self, a: Vector<T, N>, b: Vector<T, N>) -> Vector<T, N>;
    fn end_row(this: &mut Self, row: usize);
}

#[cube]
fn term<T: Numeric, N: Size, R: Fold<T, N>>(
    fold: &mut R,
    product: &SparseProduct<T, N>,
    entry: usize,
    part: usize,
    #[comptime] vectors: usize,
) -> Vector<T, N> {
    if comptime!(product.is_gathered) {
        let value = product.values[product.rows.targets[entry] as usize * vectors + part];
        R::multiply(fold, &product.rows, entry as u32, value)
    } else {
        product.values[entry * vectors + part]
    }
}

/// The ⊕ of [`BATCH`] terms that are `step` apart.
#[cube]
fn reduce_batch<T: Numeric, N: Size, R: Fold<T, N>>(
    fold: &mut R,
    product: &SparseProduct<T, N>,
    entry: usize,
    step: usize,
    part: usize,
    #[comptime] vectors: usize,
) -> Vector<T, N> {
    let a = term::<T, N, R>(fold, product, entry, part, vectors);
    let b = term::<T, N, R>(fold, product, entry + step, part, vectors);
    let c = term::<T, N, R>(fold, product, entry + 2 * step, part, vectors);
    let d = term::<T, N, R>(fold, product, entry + 3 * step, part, vectors);
    let first = R::add(fold, a, b);
    let second = R::add(fold, c, d);
    R::add(fold, first, second)
}

/// As [`reduce_span()`] for one unit and at most two batches, whose one sum needs no compensation.
#[cube]
fn reduce_short<T: Numeric, N: Size, R: Fold<T, N>>(
    fold: &mut R,
    product: &SparseProduct<T, N>,
    start: usize,
    end: usize,
) -> Vector<T, N> {
    let mut batch = Vector::<T, N>::new(product.zero.get::<T>());
    let mut rest = batch;
    let mut entry = start;
    if start + BATCH <= end {
        batch = reduce_batch::<T, N, R>(fold, product, start, 1usize, 0usize, 1usize);
        entry += BATCH;
    }
    for last in entry..end {
        let value = term::<T, N, R>(fold, product, last, 0usize, 1usize);
        rest = R::add(fold, rest, value);
    }
    R::add(fold, batch, rest)
}

/// Reduces every `step`th term of `start..end`, and joins the `step` units that share them.
///
/// A compensated sum is rounded once. Its gathered terms are first added in batches, which costs each up to three
/// roundings more.
#[cube]
#[allow(clippy::too_many_arguments)]
fn reduce_span<T: Numeric, N: Size, R: Fold<T, N>>(
    fold: &mut R,
    product: &SparseProduct<T, N>,
    start: usize,
    end: usize,
    step: usize,
    part: usize,
    #[comptime] is_compensated: bool,
    #[comptime] shape: ColumnShape,
) -> Vector<T, N> {
    let zero = Vector::<T, N>::new(product.zero.get::<T>());
    let mut total = zero;
    let mut sum = Sums::<T, N>::zero();
    let mut entry = start;
    if comptime!(is_compensated && !product.is_gathered) {
        for plain in range_stepped(start, end, step) {
            sum.add(term::<T, N, R>(fold, product, plain, part, shape.vectors));
        }
    } else {
        while entry + 3 * step < end {
            let batch = reduce_batch::<T, N, R>(fold, product, entry, step, part, shape.vectors);
            if is_compensated {
                sum.add_few(batch);
            } else {
                total = R::add(fold, total, batch);
            }
            entry += BATCH * step;
        }
        if entry < end {
            // These have no branch, so that their loads overlap too.
            let a = term::<T, N, R>(fold, product, entry, part, shape.vectors);
            let b = term::<T, N, R>(fold, product, min(entry + step, end - 1), part, shape.vectors);
            let c = term::<T, N, R>(fold, product, min(entry + 2 * step, end - 1), part, shape.vectors);
            let first = R::add(fold, a, select(entry + step < end, b, zero));
            let batch = R::add(fold, first, select(entry + 2 * step < end, c, zero));
            if is_compensated {
                sum.add_few(batch);
            } else {
                total = R::add(fold, total, batch);
            }
        }
    }

    if is_compensated {
        sum.joined(
            step,
            comptime!(shape.most_lanes() / shape.spread()),
            comptime!(shape.spread()),
            shape.cube,
        )
    } else {
        join_lanes::<T, N, R>(fold, total, step, shape)
    }
}

/// The ⊕ of the totals of the `lanes` units that share a row.
#[cube]
fn join_lanes<T: Numeric, N: Size, R: Fold<T, N>>(
    fold: &mut R,
    own: Vector<T, N>,
    lanes: usize,
    #[comptime] shape: ColumnShape,
) -> Vector<T, N> {
    let spread = comptime!(shape.spread());
    let most = comptime!(shape.most_lanes() / spread);
    let mut total = own;
    if comptime!(most > 1) {
        let mut slots = SharedMemory::<T>::new(shape.cube.units);
        #[unroll]
        for level in 0..comptime!(most.ilog2() as usize) {
            if lanes > comptime!(1usize << level) {
                let mut other = total;
                #[unroll]
                for lane in 0..N::value() {
                    other[lane] =
                        exchange::<T>(&mut slots, total[lane], comptime!(spread << level), shape.cube);
                }
                total = R::add(fold, total, other);
            }
        }
    }
    total
}

/// Does this cube's part of a product of scalars, by either schedule.
#[cube]
fn reduce_scalars<T: Numeric, R: Fold<T, Const<1>>>(
    fold: &mut R,
    schedule: &Schedule,
    product: &SparseProduct<T, Const<1>>,
    output: &mut RowOutput<T, Const<1>>,
) {
    if comptime!(schedule.is_merge_path) {
        reduce_stretch::<T, R>(fold, schedule, product, output);
    } else {
        reduce_rows::<T, Const<1>, R>(fold, schedule, product, output, true, false);
    }
}

/// Does this cube's task, if it has one and `is_wanted`. That must be the same for all its units.
#[cube]
#[allow(clippy::collapsible_if, reason = "the outer test is made while compiling")]
fn reduce_rows<T: Numeric, N: Size, R: Fold<T, N>>(
    fold: &mut R,
    schedule: &Schedule,
    product: &SparseProduct<T, N>,
    output: &mut RowOutput<T, N>,
    is_wanted: bool,
    #[comptime] is_compensated: bool,
) {
    let shape = comptime!(schedule.shape);
    let spread = comptime!(shape.spread());
    let task = min(2 * CUBE_POS, schedule.tasks.len() - 3);
    let first = schedule.tasks[task] as usize;
    let last = select(task == 2 * CUBE_POS && is_wanted, schedule.tasks[task + 2] as usize, first);
    let mut lanes_log = 0usize;
    if comptime!(shape.cube.units > 1) {
        let spread_log = comptime!(spread.ilog2() as usize);
        lanes_log = max(schedule.tasks[task + 1] as usize, spread_log) - spread_log;
    }
    let lanes = 1usize << lanes_log;
    let group = UNIT_POS as usize / spread;
    let lane = group & (lanes - 1);
    let spans = schedule.spans.len() / 4;

    // A processor spends more on finding a short row than on its terms, so runs of those have a loop of their own.
    let mut next = first;
    if comptime!(shape.cube.units == 1 && shape.vectors == 1 && product.is_gathered) {
        if first >= spans && first < last && schedule.order.len() + schedule.mask.len() == 0 {
            let first_row = first - spans + schedule.first_row;
            let mut start = product.rows.offsets[first_row] as usize;
            // The rows of a task are of one class, so none is longer than two batches if one is not.
            if product.rows.offsets[first_row + 1] as usize - start <= 2 * BATCH {
                for row in first_row..first_row + last - first {
                    let end = product.rows.offsets[row + 1] as usize;
                    output.rows[row] = reduce_short::<T, N, R>(fold, product, start, end);
                    R::end_row(fold, row);
                    start = end;
                }
                next = last;
            }
        }
    }

    for round in range_stepped(next, last, (CUBE_DIM as usize / spread) >> lanes_log) {
        let slot = round + (group >> lanes_log);
        let mut start = 0usize;
        let mut end = 0usize;
        let mut row = 0usize;
        if slot < last {
            if slot < spans {
                start = schedule.spans[4 * slot] as usize;
                end = schedule.spans[4 * slot + 1] as usize;
                row = schedule.spans[4 * slot + 3] as usize;
            } else {
                row = slot - spans + schedule.first_row;
                if schedule.order.len() > 0 {
                    row = schedule.order[row] as usize;
                }
                start = product.rows.offsets[row] as usize;
                end = product.rows.offsets[row + 1] as usize;
            }
            if schedule.mask.len() > 0 {
                end = select(schedule.mask[row] != 0, end, start);
            }
        }
        let turns = comptime!(shape.vectors / spread);
        #[unroll(turns == 1)]
        for turn in 0..turns {
            let part = turn * spread + UNIT_POS as usize % spread;
            let total =
                reduce_span::<T, N, R>(fold, product, start + lane, end, lanes, part, is_compensated, shape);
            if slot < last && lane == 0 {
                if slot < spans {
                    let place = schedule.spans[4 * slot + 2] as usize;
                    output.spans[place * shape.vectors + part] = total;
                } else {
                    output.rows[row * shape.vectors + part] = total;
                }
            }
        }
        R::end_row(fold, row);
    }
}

/// Writes keys that sort the rows from the longest class to the shortest.
#[cube(launch_unchecked)]
pub fn classify_rows(offsets: &Array<u32>, keys: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for row in unit_items(keys.len(), shape) {
        let length = offsets[row + 1] - offsets[row];
        keys[row] = select(length == 0, comptime!(CLASSES as u32 - 1), u32::leading_zeros(length - 1));
    }
}
