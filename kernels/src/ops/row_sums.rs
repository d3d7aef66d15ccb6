//! Sums every row of a sparse matrix whose rows run from the longest to the shortest.
//!
//! Rows of similar length form a class. A cube's task is a run of rows of one class, and names how
//! many units share a row: one for short rows, several of which go to each unit, up to a plane for
//! long ones. A hub is first cut into pieces that count as rows, and a second launch adds those.
//! There are no atomics and the order of additions is fixed, so results repeat exactly.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::sum::Sum;

/// The terms that one unit loads at a time, so that their latencies overlap.
pub const BATCH: usize = 4;

/// The most units that share a row.
pub const fn most_lanes(shape: CubeShape) -> usize {
    if shape.units < 32 { shape.units } else { 32 }
}

/// What the term of entry `e` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// `values[e]`
    Value,
    /// `values[columns[e]]`
    Gathered,
    /// `weights[e] * values[columns[e]]`
    Weighted,
}

/// The non-negative terms to add. Arrays that `kind` does not name are never read.
#[derive(CubeLaunch, CubeType)]
pub struct Terms<F: Float> {
    pub values: Array<F>,
    pub columns: Array<u32>,
    pub weights: Array<F>,
}

#[cube]
fn term<F: Float>(terms: &Terms<F>, entry: usize, #[comptime] kind: Term) -> F {
    if comptime!(kind == Term::Value) {
        terms.values[entry]
    } else if comptime!(kind == Term::Gathered) {
        terms.values[terms.columns[entry] as usize]
    } else {
        terms.weights[entry] * terms.values[terms.columns[entry] as usize]
    }
}

/// The term of `entry`, or zero from `end` on. It has no branch, so a batch's loads overlap.
#[cube]
fn term_before<F: Float>(terms: &Terms<F>, entry: usize, end: usize, #[comptime] kind: Term) -> F {
    select(entry < end, term::<F>(terms, min(entry, end - 1), kind), F::new(0.0))
}

/// Adds every `step`th term of `start..end`. Gathered terms are added in batches, which costs each
/// up to three roundings; plain values lose nothing.
#[cube]
fn add_terms<F: Float>(
    sum: &mut Sum<F>,
    terms: &Terms<F>,
    start: usize,
    end: usize,
    step: usize,
    #[comptime] kind: Term,
) {
    if comptime!(kind == Term::Value) {
        for entry in range_stepped(start, end, step) {
            sum.add(terms.values[entry]);
        }
    } else {
        let mut entry = start;
        while entry + 3 * step < end {
            let first = term::<F>(terms, entry, kind) + term::<F>(terms, entry + step, kind);
            let second = term::<F>(terms, entry + 2 * step, kind) + term::<F>(terms, entry + 3 * step, kind);
            sum.add_few(first + second);
            entry += BATCH * step;
        }
        if entry < end {
            let first = term::<F>(terms, entry, kind) + term_before::<F>(terms, entry + step, end, kind);
            sum.add_few(first + term_before::<F>(terms, entry + 2 * step, end, kind));
        }
    }
}

/// `tasks` holds each cube's first row and the logarithm of its lanes, then the end of the last.
/// Nothing is done unless `halt[0]` is zero.
#[cube(launch_unchecked)]
pub fn sum_rows<F: Float>(
    tasks: &Array<u32>,
    offsets: &Array<u32>,
    terms: &Terms<F>,
    halt: &Array<F>,
    sums: &mut Array<F>,
    #[comptime] kind: Term,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let task = min(2 * CUBE_POS, tasks.len() - 3);
    let first = tasks[task] as usize;
    let end = select(task == 2 * CUBE_POS && halt[0] == F::new(0.0), tasks[task + 2] as usize, first);
    let mut lanes_log = 0usize;
    if comptime!(shape.units > 1) {
        lanes_log = tasks[task + 1] as usize;
    }
    let lanes = 1usize << lanes_log;
    let lane = UNIT_POS as usize & (lanes - 1);

    for round in range_stepped(first, end, CUBE_DIM as usize >> lanes_log) {
        let row = round + (UNIT_POS as usize >> lanes_log);
        let mut sum = Sum::<F>::zero();
        if row < end {
            add_terms::<F>(
                &mut sum,
                terms,
                offsets[row] as usize + lane,
                offsets[row + 1] as usize,
                lanes,
                kind,
            );
        }
        sum.join(lanes, comptime!(most_lanes(shape)), shape);
        if row < end && lane == 0 {
            sums[row] = sum.value();
        }
    }
}

/// The results of both launches of [`sum_rows()`].
#[derive(CubeLaunch, CubeType)]
pub struct RowSums<F: Float> {
    /// A sum for each hub.
    pub hubs: Array<F>,
    /// A sum for each of the hubs' pieces, then for each other row that is not empty.
    pub rest: Array<F>,
    pub pieces: usize,
}

#[cube]
pub(crate) fn row_sum<F: Float>(sums: &RowSums<F>, row: usize) -> F {
    let mut sum = F::new(0.0);
    if row < sums.hubs.len() {
        sum = sums.hubs[row];
    } else {
        let slot = row - sums.hubs.len() + sums.pieces;
        if slot < sums.rest.len() {
            sum = sums.rest[slot];
        }
    }
    sum
}

/// Writes row `i`'s sum to `output[order[i]]`.
#[cube(launch_unchecked)]
pub fn scatter_sums<F: Float>(
    sums: &RowSums<F>,
    order: &Array<u32>,
    output: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    for row in unit_items(order.len(), shape) {
        let place = order[row] as usize;
        output[place] = row_sum::<F>(sums, row);
    }
}

/// `counts[c]` becomes the number of rows longer than `2^c / 2`.
#[cube(launch_unchecked)]
pub fn count_classes(offsets: &Array<u32>, counts: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for class in unit_items(counts.len(), shape) {
        let mut length = 0u32;
        if class > 0 {
            length = 1u32 << (class as u32 - 1);
        }
        let mut low = 0usize;
        let mut high = offsets.len() - 1;
        while low < high {
            let middle = low + (high - low) / 2;
            if offsets[middle + 1] - offsets[middle] > length {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        counts[class] = low as u32;
    }
}

/// Writes the offsets of the hubs' pieces and then of the other rows.
#[cube(launch_unchecked)]
pub fn cut_hubs(
    offsets: &Array<u32>,
    first_pieces: &Array<u32>,
    piece: u32,
    cut: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let hubs = first_pieces.len() - 1;
    let pieces = first_pieces[hubs] as usize;
    let mut hub = 0usize;
    for row in unit_items(cut.len(), shape) {
        if row < pieces {
            hub = row_of(first_pieces, hub, row as u32);
            cut[row] = offsets[hub] + (row as u32 - first_pieces[hub]) * piece;
        } else {
            cut[row] = offsets[row - pieces + hubs];
        }
    }
}
