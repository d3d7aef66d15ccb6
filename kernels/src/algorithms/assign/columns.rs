//! The per-column state of the Jonker-Volgenant search in [`paths`](super::paths): prices (column duals) and tags. This
//! module loads them from a matching, and writes the final duals.

use cubecl::prelude::*;

use super::{Exit, Matching, Pass};
use crate::costs::view::{Costs, Problem, cost, lane};
use crate::device::cube::{cube_max, sync_memory};
use crate::device::tile::CubeShape;

/// A column's tag is its number and these flags. Among equally near columns the least tag is taken.
pub(super) const NUMBER: i32 = TAKEN - 1;
pub(super) const TAKEN: i32 = 1 << 28;
pub(super) const DEAD: i32 = 1 << 29;
/// The column's distance is final, or the column is padding.
pub(super) const DONE: i32 = 1 << 30;

/// The columns of each problem, `stride` vectors apart.
#[derive(CubeLaunch, CubeType)]
pub struct Scratch<T: Numeric, N: Size> {
    pub prices: Array<Vector<T, N>>,
    pub distances: Array<Vector<T, N>>,
    pub tags: Array<Vector<i32, N>>,
    /// The row that each distance came from.
    pub origins: Array<Vector<i32, N>>,
    pub stride: usize,
}

/// The range of the scratch that holds one problem's columns.
#[derive(CubeType)]
pub(super) struct Columns {
    pub first: usize,
    pub vectors: usize,
}

#[cube]
pub(super) fn price<T: Numeric, N: Size>(scratch: &Scratch<T, N>, columns: &Columns, column: usize) -> T {
    lane::<T, N>(scratch.prices[columns.first + column / N::value()], column % N::value())
}

#[cube]
fn is_dead<T: Numeric, N: Size>(scratch: &Scratch<T, N>, columns: &Columns, column: usize) -> bool {
    lane::<i32, N>(scratch.tags[columns.first + column / N::value()], column % N::value()) & DEAD != 0
}

#[cube]
pub(super) fn load<T: Numeric, N: Size>(
    problem: &Problem,
    columns: &Columns,
    matching: &Matching<T>,
    reduces: bool,
    far: T,
    scratch: &mut Scratch<T, N>,
) {
    for index in range_stepped(UNIT_POS as usize, columns.vectors, CUBE_DIM as usize) {
        let mut prices = Vector::<T, N>::new(far);
        let mut tags = Vector::<i32, N>::new(0i32);
        #[unroll]
        for offset in 0..N::value() {
            let column = index * N::value() + offset;
            let place = problem.first_column + min(column, problem.columns - 1);
            prices[offset] = select(reduces, far, matching.duals[place]);
            let taken = select(matching.mates[place] >= 0, TAKEN, 0i32);
            tags[offset] = column as i32 | select(column < problem.columns, taken, DONE);
        }
        scratch.prices[columns.first + index] = prices;
        scratch.tags[columns.first + index] = tags;
        scratch.distances[columns.first + index] = Vector::new(far);
    }
    sync_memory();
}

/// Writes the duals. The infinite price of [`Exit::LastResort`] becomes a number just great enough to keep them
/// feasible.
#[cube]
#[allow(clippy::too_many_arguments)]
pub(super) fn write_duals<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    columns: &Columns,
    pass: &Pass,
    matching: &mut Matching<T>,
    scratch: &Scratch<T, N>,
    #[comptime] shape: CubeShape,
) {
    let zero = T::from_int(0);
    let far = pass.far.get::<T>();
    let mut resort = T::from_int(0);
    if comptime!(pass.exit == Exit::LastResort) {
        let mut live_rows = T::from_int(0);
        let mut dead_columns = T::from_int(0);
        for row in range_stepped(UNIT_POS as usize, problem.rows, shape.units) {
            let mate = matching.mates[problem.first_row + row];
            if mate >= 0 {
                let paid = price::<T, N>(scratch, columns, mate as usize);
                if is_dead::<T, N>(scratch, columns, mate as usize) {
                    dead_columns = max(dead_columns, paid);
                } else {
                    live_rows =
                        max(live_rows, cost::<W, T, N>(costs, problem, row, mate as usize, far) - paid);
                }
            }
        }
        resort = cube_max::<T>(live_rows, shape) + cube_max::<T>(dead_columns, shape)
            - min(pass.least.get::<T>(), zero);
    }
    for column in range_stepped(UNIT_POS as usize, problem.columns, shape.units) {
        let dual = price::<T, N>(scratch, columns, column)
            - select(is_dead::<T, N>(scratch, columns, column), resort, zero);
        let mate = matching.mates[problem.first_column + column];
        matching.duals[problem.first_column + column] = dual;
        if mate >= 0 {
            matching.duals[problem.first_row + mate as usize] =
                cost::<W, T, N>(costs, problem, mate as usize, column, far) - dual;
        }
    }
    for row in range_stepped(UNIT_POS as usize, problem.rows, shape.units) {
        if matching.mates[problem.first_row + row] < 0 {
            matching.duals[problem.first_row + row] = pass.limit.get::<T>() + resort;
        }
    }
}
