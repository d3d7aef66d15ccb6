//! Initialisation and output: an empty matching, a warm start's duals, and the answer in the caller's terms.

use cubecl::prelude::*;

use super::{FREE, Matching, report, status};
use crate::costs::view::{Costs, cost};
use crate::device::cube::{cube_max, cube_sum};
use crate::device::tile::{CubeShape, unit_items};

/// Opens every problem, with nothing matched and duals of zero. It is one kernel because a small batch
/// spends longer on its launches than in them.
#[cube(launch_unchecked)]
pub fn start_matching<T: Numeric>(
    matching: &mut Matching<T>,
    statuses: &mut Array<u32>,
    reports: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    for i in unit_items(matching.mates.len(), shape) {
        matching.duals[i] = T::from_int(0);
        matching.mates[i] = FREE;
    }
    for i in unit_items(statuses.len(), shape) {
        statuses[i] = status::OPEN;
    }
    for i in unit_items(reports.len(), shape) {
        reports[i] = 0;
    }
}

/// Copies the caller's duals to `duals[start..]`, clamped to `least..=most`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn take_duals<D: Numeric, T: Numeric>(
    given: &Array<D>,
    least: InputScalar,
    most: InputScalar,
    start: usize,
    duals: &mut Array<T>,
    #[comptime] negated: bool,
    #[comptime] shape: CubeShape,
    #[define(D, T)] _types: [StorageType; 2],
) {
    let zero = D::from_int(0);
    for i in unit_items(given.len(), shape) {
        let dual = min(max(given[i], least.get::<D>()), zero - least.get::<D>());
        let signed = if comptime!(negated) { zero - dual } else { dual };
        duals[start + i] = T::cast_from(min(signed, most.get::<D>()));
    }
}

/// One side of the answer.
#[derive(CubeLaunch, CubeType)]
pub struct Side<D: Numeric> {
    pub mates: Array<i32>,
    pub duals: Array<D>,
}

#[cube]
fn magnitude<D: Numeric>(value: D) -> D {
    max(value, D::from_int(0) - value)
}

/// Copies `len` mates and duals from index `first` to index `to` of `side`, and returns the greatest magnitude among
/// this unit's duals. Only a solved problem has duals, and an infeasible one has no pairs.
#[cube]
#[allow(clippy::too_many_arguments)]
fn copy_side<T: Numeric, D: Numeric>(
    matching: &Matching<T>,
    first: usize,
    used: usize,
    len: usize,
    outcome: u32,
    to: usize,
    side: &mut Side<D>,
    #[comptime] negated: bool,
) -> D {
    let zero = D::from_int(0);
    let mut greatest = D::from_int(0);
    for i in range_stepped(UNIT_POS as usize, len, CUBE_DIM as usize) {
        let dual =
            select(outcome == status::OPTIMAL && i < used, D::cast_from(matching.duals[first + i]), zero);
        side.duals[to + i] = if comptime!(negated) { zero - dual } else { dual };
        side.mates[to + i] =
            select(outcome == status::INFEASIBLE, FREE, max(matching.mates[first + i], FREE));
        greatest = max(greatest, magnitude::<D>(dual));
    }
    greatest
}

/// A cube writes each problem's answer, and gives one that is still open the status `stopped`.
///
/// A problem is *coarse* if its duals dwarf its matched costs, so that floats may have lost the differences between
/// those costs. The test is a ratio of 2^`cancelled_bits` for over a third of the costs, not counting those about as
/// large as the duals, or a ratio 2¹⁴ times greater for any one. For integers `cancelled_bits` is 0, and no problem is
/// coarse.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn write_answers<W: Numeric, T: Numeric, D: Numeric, N: Size>(
    costs: &Costs<W, N>,
    matching: &Matching<T>,
    stopped: u32,
    tiny: InputScalar,
    statuses: &mut Array<u32>,
    rows: &mut Side<D>,
    columns: &mut Side<D>,
    totals: &mut Array<D>,
    reports: &mut Array<Atomic<u32>>,
    #[comptime] cancelled_bits: u32,
    #[comptime] reports_tiny: bool,
    #[comptime] shape: CubeShape,
    #[define(W, T, D)] _types: [StorageType; 3],
) {
    let number = CUBE_POS;
    if number >= costs.problems {
        terminate!();
    }
    let negated = comptime!(costs.negated);
    let problem = costs.seen(number, false);
    let outcome = statuses[number];
    let greatest = max(
        copy_side::<T, D>(
            matching,
            problem.first_row,
            problem.rows,
            costs.rows,
            outcome,
            number * costs.rows,
            rows,
            negated,
        ),
        copy_side::<T, D>(
            matching,
            problem.first_column,
            problem.columns,
            costs.columns,
            outcome,
            number * costs.columns,
            columns,
            negated,
        ),
    );
    let mut total = D::from_int(0);
    let dual = cube_max::<D>(greatest, shape);
    let dwarfed = dual / D::from_int(comptime!(1i64 << cancelled_bits));
    let mut votes = 0i32;
    // One cost that is wholly lost to rounding outweighs all other votes.
    let mut lost = 0i32;
    for row in range_stepped(UNIT_POS as usize, problem.rows, shape.units) {
        let mate = matching.mates[problem.first_row + row];
        if mate >= 0 && outcome != status::INFEASIBLE {
            let paid = cost::<W, D, N>(costs, &problem, row, mate as usize, D::from_int(0));
            total += if comptime!(negated) { D::from_int(0) - paid } else { paid };
            let size = select(paid == D::from_int(0), dwarfed, magnitude::<D>(paid));
            votes += select(size < dwarfed, 2i32, select(size < dual / D::from_int(4), -1i32, 0i32));
            lost = select(size < dwarfed / D::from_int(1 << 14), problem.rows as i32, lost);
            if comptime!(reports_tiny) && magnitude::<D>(paid) < tiny.get::<D>() {
                reports[report::TINY].store(1u32);
            }
        }
    }
    total = cube_sum::<D>(total, shape);
    let mut is_coarse = false;
    if comptime!(cancelled_bits > 0) {
        is_coarse = cube_sum::<i32>(votes + lost, shape) > 0 || outcome == status::COARSE;
    }
    if UNIT_POS == 0 {
        totals[number] = total;
        statuses[number] =
            select(is_coarse, status::COARSE, select(outcome == status::OPEN, stopped, outcome));
        if is_coarse {
            reports[report::COARSE].store(1u32);
        }
    }
}
