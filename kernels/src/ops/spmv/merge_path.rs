//! SpMV along the *merge path* of the rows' ends and the entries (Merrill and Garland, 2016). A cube reads a run of entries in
//! order, so that no memory is fetched twice, and adds the rows up in shared memory. A cube of one unit adds them as it reads.

use cubecl::prelude::*;

use super::{
    BATCH, ColumnShape, Fold, RowOutput, Schedule, SparseProduct, join_lanes, reduce_short, reduce_span, term,
};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::search::Bisection;

/// A cube on the merge path starts to read at a multiple of so many entries, which is a line of the cache.
pub const ALIGNED_ENTRIES: usize = 32;

/// Writes the row and the entry at every `stride`th step of the merge path, and at its end.
#[cube(launch_unchecked)]
pub fn cut_merge_path(
    offsets: &Array<u32>,
    stride: usize,
    cuts: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let rows = offsets.len() - 1;
    for cut in unit_items(cuts.len() / 2, shape) {
        let steps = min(cut * stride, rows + offsets[rows] as usize);
        let mut search = Bisection::new(0usize, rows);
        while search.is_open() {
            let row = search.middle();
            search.narrow(row + (offsets[row + 1] as usize) < steps);
        }
        cuts[2 * cut] = search.low as u32;
        cuts[2 * cut + 1] = (steps - search.low) as u32;
    }
}

/// A cube's rows `first..=last` and its entries `start..end`. Its first and last rows may go on in other cubes, so their parts
/// are the spans `task` and `task + 1`.
#[derive(CubeType)]
struct Stretch {
    task: usize,
    first: usize,
    last: usize,
    /// The end of the rows to write, which are none for a spare cube.
    rows_end: usize,
    start: usize,
    end: usize,
}

/// Reduces this cube's stretch of the merge path, for one column and operations that cannot fail.
#[cube]
pub(super) fn reduce_stretch<T: Numeric, R: Fold<T, Const<1>>>(
    fold: &mut R,
    schedule: &Schedule,
    product: &SparseProduct<T, Const<1>>,
    output: &mut RowOutput<T, Const<1>>,
) {
    let task = min(2 * CUBE_POS, schedule.tasks.len() - 4);
    let first = schedule.tasks[task] as usize;
    let last = schedule.tasks[task + 2] as usize;
    let stretch = Stretch {
        task,
        first,
        last,
        rows_end: select(task == 2 * CUBE_POS, min(last + 1, product.rows.offsets.len() - 1), first),
        start: schedule.tasks[task + 1] as usize,
        end: schedule.tasks[task + 3] as usize,
    };
    if comptime!(schedule.shape.cube.units == 1) {
        reduce_in_turn::<T, R>(fold, &stretch, product, output, schedule.shape);
    } else {
        reduce_staged::<T, R>(fold, &stretch, product, output, schedule.shape);
    }
}

#[cube]
fn write_total<T: Numeric>(
    stretch: &Stretch,
    row: usize,
    total: Vector<T, Const<1>>,
    zero: Vector<T, Const<1>>,
    output: &mut RowOutput<T, Const<1>>,
) {
    if row == stretch.first {
        output.spans[stretch.task] = total;
    }
    if row == stretch.last {
        output.spans[stretch.task + 1] = select(row == stretch.first, zero, total);
    } else if row != stretch.first {
        output.rows[row] = total;
    }
}

#[cube]
fn reduce_in_turn<T: Numeric, R: Fold<T, Const<1>>>(
    fold: &mut R,
    stretch: &Stretch,
    product: &SparseProduct<T, Const<1>>,
    output: &mut RowOutput<T, Const<1>>,
    #[comptime] shape: ColumnShape,
) {
    let zero = Vector::<T, Const<1>>::new(product.zero.get::<T>());
    let mut from = stretch.start;
    for row in stretch.first..stretch.rows_end {
        let to = min(product.rows.offsets[row + 1] as usize, stretch.end);
        let total = if to - from <= 2 * BATCH {
            reduce_short::<T, Const<1>, R>(fold, product, from, to)
        } else {
            reduce_span::<T, Const<1>, R>(fold, product, from, to, 1usize, 0usize, false, shape)
        };
        write_total::<T>(stretch, row, total, zero, output);
        from = to;
    }
}

#[cube]
fn reduce_staged<T: Numeric, R: Fold<T, Const<1>>>(
    fold: &mut R,
    stretch: &Stretch,
    product: &SparseProduct<T, Const<1>>,
    output: &mut RowOutput<T, Const<1>>,
    #[comptime] shape: ColumnShape,
) {
    let units = comptime!(shape.cube.units);
    let (first, last, rows_end) = (stretch.first, stretch.last, stretch.rows_end);
    let (start, end) = (stretch.start, stretch.end);
    let base = start - start % ALIGNED_ENTRIES;
    let mut terms = SharedMemory::<T>::new(comptime!(shape.cube.tile()));
    if start < end {
        // Entries are clamped and not tested, so that all their loads overlap.
        #[unroll]
        for item in 0..comptime!(shape.cube.items) {
            let place = item * units + UNIT_POS as usize;
            let entry = min(max(base + place, start), end - 1);
            let value = term::<T, Const<1>, R>(fold, product, entry, 0usize, 1usize);
            terms[place] = value[0];
        }
    }
    sync_cube();

    let zero = Vector::<T, Const<1>>::new(product.zero.get::<T>());
    let units_each = min(max(units / (last + 1 - first), 1usize), comptime!(shape.most_lanes()));
    let lanes_log = (31 - u32::leading_zeros(units_each as u32)) as usize;
    let lanes = 1usize << lanes_log;
    let lane = UNIT_POS as usize & (lanes - 1);
    for round in range_stepped(first, rows_end, units >> lanes_log) {
        let row = round + (UNIT_POS as usize >> lanes_log);
        let from = max(product.rows.offsets[min(row, rows_end)] as usize, start);
        let to = min(product.rows.offsets[min(row + 1, rows_end)] as usize, end);
        let mut own = zero;
        for entry in range_stepped(from + lane, to, BATCH * lanes) {
            // A long row among short ones has few lanes, so its loads must overlap.
            let mut batch = Vector::<T, Const<1>>::new(terms[entry - base]);
            #[unroll]
            for nth in 1..BATCH {
                let next = entry + nth * lanes;
                let value = Vector::<T, Const<1>>::new(terms[min(next, to - 1) - base]);
                batch = R::add(fold, batch, select(next < to, value, zero));
            }
            own = R::add(fold, own, batch);
        }
        let total = join_lanes::<T, Const<1>, R>(fold, own, lanes, shape);
        if row < rows_end && lane == 0 {
            write_total::<T>(stretch, row, total, zero, output);
        }
    }
}
