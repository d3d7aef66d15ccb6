//! Row and column reduction, which gives a square problem its starting prices: subtract each row's least cost, then
//! take each column's least.
//!
//! Any prices give the optimum. These undo a constant on each row or column, and shorten most searches. But where most
//! costs are alike they break the ties that would end a search at once, so a sample of the costs votes on whether to
//! keep them.

use cubecl::prelude::*;

use super::columns::{Columns, Scratch, price};
use crate::costs::view::{Costs, Problem, cost, cost_vector};
use crate::device::cube::{cube_max, cube_sum, sync_memory};
use crate::device::tile::CubeShape;
use crate::ops::random::mixed;

/// The rows whose loads overlap while columns are priced.
pub(super) const REDUCED_ROWS: usize = 4;

/// With fewer rows than this a poor start costs little, so row reduction and the vote are skipped. `assign-16384x32`
/// takes a tenth longer otherwise.
pub(super) const FEW_ROWS: usize = 64;

/// The rows between two checks of whether all prices are zero.
pub(super) const FLAT_ROWS: usize = 64;

/// The prices are dropped if they harm more samples than they help, by over 1/`HARMFUL_PART` of the samples.
const HARMFUL_PART: i32 = 32;

/// Lowers the prices to the reduced costs of the next few rows. After the last row, a column with no allowed pair gets
/// the price zero.
#[cube]
pub(super) fn reduce<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    row: usize,
    far: T,
    scratch: &mut Scratch<T, N>,
    #[comptime] shape: CubeShape,
) {
    let zero = T::from_int(0);
    let fars = Vector::<T, N>::new(far);
    let mut nearest = Array::<Vector<T, N>>::new(REDUCED_ROWS);
    #[unroll]
    for later in 0..REDUCED_ROWS {
        nearest[later] = Vector::new(select(problem.rows < FEW_ROWS, zero, far));
    }
    if problem.rows >= FEW_ROWS {
        for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
            #[unroll]
            for later in 0..REDUCED_ROWS {
                let given =
                    cost_vector::<W, T, N>(costs, problem, min(row + later, problem.rows - 1), index, far);
                nearest[later] = select_many(given.less_than(nearest[later]), given, nearest[later]);
            }
        }
        #[unroll]
        for later in 0..REDUCED_ROWS {
            let own = nearest[later];
            let mut least = own[0];
            #[unroll]
            for lane in 1..N::value() {
                least = min(least, own[lane]);
            }
            least = zero - cube_max::<T>(zero - least, shape);
            nearest[later] = Vector::new(select(least < far, least, zero));
        }
    }

    let unpriced = Vector::<T, N>::new(select(row + REDUCED_ROWS >= problem.rows, zero, far));
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let mut price = scratch.prices[columns.first + index];
        #[unroll]
        for later in 0..REDUCED_ROWS {
            let given =
                cost_vector::<W, T, N>(costs, problem, min(row + later, problem.rows - 1), index, far);
            let offered = given - nearest[later];
            price = select_many(offered.less_than(price).and(given.less_than(fars)), offered, price);
        }
        scratch.prices[columns.first + index] = select_many(price.less_than(fars), price, unpriced);
    }
}

/// Whether every price is zero, below which no further row can take it.
#[cube]
pub(super) fn is_flat<T: Numeric, N: Size>(
    columns: &Columns,
    scratch: &Scratch<T, N>,
    #[comptime] shape: CubeShape,
) -> bool {
    let mut dearest = T::from_int(0);
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let prices = scratch.prices[columns.first + index];
        #[unroll]
        for lane in 0..N::value() {
            dearest = max(dearest, prices[lane]);
        }
    }
    cube_max::<T>(dearest, shape) == T::from_int(0)
}

/// Sets all prices to zero if they take two costs of a row further apart more often than they bring them together.
///
/// Returns whether the problem is coarse: some columns, which must be matched, cost 2^`cancelled_bits` times what
/// others do in every row. Floats then lose the smaller costs, and a solve would take long to find that out. For
/// integers `cancelled_bits` is 0, and the result is false.
#[cube]
pub(super) fn vote<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    far: T,
    cancelled_bits: u32,
    scratch: &mut Scratch<T, N>,
    #[comptime] shape: CubeShape,
) -> bool {
    sync_memory();
    let mut dwarfed = 0i32;
    let mut harm = 0i32;
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let row = mixed(3 * index as u32 + 1) as usize % problem.rows;
        let one = mixed(3 * index as u32 + 2) as usize % problem.columns;
        let other = mixed(3 * index as u32 + 3) as usize % problem.columns;
        let first = cost::<W, T, N>(costs, problem, row, one, far);
        let second = cost::<W, T, N>(costs, problem, row, other, far);
        if max(first, second) < far {
            let plain = max(first, second) - min(first, second);
            let difference = (first - price::<T, N>(scratch, columns, one))
                - (second - price::<T, N>(scratch, columns, other));
            let priced = max(difference, T::from_int(0) - difference);
            let huge =
                min(first, price::<T, N>(scratch, columns, one)) / T::cast_from(1u32 << cancelled_bits);
            dwarfed +=
                i32::cast_from(second != T::from_int(0) && max(second, T::from_int(0) - second) < huge);
            harm += i32::cast_from(priced > plain + plain) - i32::cast_from(plain > priced + priced);
        }
    }
    let is_harmful = cube_sum::<i32>(harm, shape) > columns.vectors as i32 / HARMFUL_PART;
    let is_coarse = cube_sum::<i32>(dwarfed, shape) > columns.vectors as i32 / HARMFUL_PART;
    sync_memory();
    if is_harmful {
        for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
            scratch.prices[columns.first + index] = Vector::new(T::from_int(0));
        }
    }
    sync_memory();
    is_coarse && cancelled_bits > 0
}
