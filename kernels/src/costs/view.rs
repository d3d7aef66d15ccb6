//! A batch of cost matrices where the caller has them: in any strides, ragged, and with a mask.

use cubecl::prelude::*;

/// A stack of cost matrices, in any strides.
#[derive(CubeLaunch, CubeType)]
pub struct Costs<W: Numeric, N: Size> {
    pub values: Array<W>,
    /// The same memory, or none if it is not aligned.
    pub vectors: Array<Vector<W, N>>,
    /// A bit for each pair, row by row, that is set if the pair is forbidden.
    pub mask: Array<u32>,
    /// Each problem's rows and columns, or none if all are whole.
    pub sizes: Array<u32>,
    pub problems: usize,
    pub rows: usize,
    pub columns: usize,
    pub problem_stride: usize,
    pub row_stride: usize,
    pub column_stride: usize,
    /// Not zero if a square problem is seen with its columns as rows.
    pub flips_squares: u32,
    /// If `gated`, a cost that is as bad as this forbids its pair.
    pub gate: InputScalar,
    #[cube(comptime)]
    pub masked: bool,
    #[cube(comptime)]
    pub gated: bool,
    #[cube(comptime)]
    pub negated: bool,
}

/// One problem, oriented.
#[derive(CubeType)]
pub struct Problem {
    pub rows: usize,
    pub columns: usize,
    /// Where its rows and its columns start in an assignment's [`Matching`](crate::algorithms::assign::Matching).
    pub first_row: usize,
    pub first_column: usize,
    values: Places,
    bits: Places,
}

#[derive(CubeType)]
struct Places {
    start: usize,
    row: usize,
    column: usize,
}

#[cube]
fn places(start: usize, row: usize, column: usize, flipped: bool) -> Places {
    Places { start, row: select(flipped, column, row), column: select(flipped, row, column) }
}

#[cube]
impl Problem {
    pub fn transposed(&self) -> Problem {
        Problem {
            rows: self.columns,
            columns: self.rows,
            first_row: self.first_column,
            first_column: self.first_row,
            values: places(self.values.start, self.values.row, self.values.column, true),
            bits: places(self.bits.start, self.bits.row, self.bits.column, true),
        }
    }

    /// Whether a row's costs are nearer to each other in memory than a column's.
    pub fn lies_by_rows(&self) -> bool {
        self.values.column < self.values.row
    }
}

/// Lane `index` of a vector. An index that is not constant would move the vector out of its registers.
#[cube]
pub(crate) fn lane<T: Numeric, N: Size>(vector: Vector<T, N>, index: usize) -> T {
    let mut value = vector[0];
    #[unroll]
    for other in 1..N::value() {
        value = select(index == other, vector[other], value);
    }
    value
}

#[cube]
impl<W: Numeric, N: Size> Costs<W, N> {
    /// With its columns as rows if `flipped`.
    pub fn seen(&self, number: usize, flipped: bool) -> Problem {
        let mut rows = self.rows;
        let mut columns = self.columns;
        if self.sizes.len() > 0 {
            rows = self.sizes[2 * number] as usize;
            columns = self.sizes[2 * number + 1] as usize;
        }
        let first_row = number * self.rows;
        let first_column = self.problems * self.rows + number * self.columns;
        Problem {
            rows: select(flipped, columns, rows),
            columns: select(flipped, rows, columns),
            first_row: select(flipped, first_column, first_row),
            first_column: select(flipped, first_row, first_column),
            values: places(number * self.problem_stride, self.row_stride, self.column_stride, flipped),
            bits: places(first_row * self.columns, self.columns, 1usize, flipped),
        }
    }

    /// With no more rows than columns, or the other way round if `reversed`.
    pub fn oriented(&self, number: usize, reversed: bool) -> Problem {
        let stored = self.seen(number, false);
        let flipped =
            stored.rows > stored.columns || (stored.rows == stored.columns && self.flips_squares != 0);
        self.seen(number, flipped != reversed)
    }

    pub fn stored(&self, problem: &Problem, row: usize, column: usize) -> W {
        self.values[problem.values.start + row * problem.values.row + column * problem.values.column]
    }

    fn is_masked(&self, problem: &Problem, row: usize, column: usize) -> bool {
        let bit = problem.bits.start + row * problem.bits.row + column * problem.bits.column;
        (self.mask[bit / 32] >> (bit % 32) as u32) & 1 != 0
    }
}

/// A pair's cost, or `filler` if the mask or the gate forbids it.
#[cube]
pub(crate) fn cost<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    row: usize,
    column: usize,
    filler: T,
) -> T {
    let stored = costs.stored(problem, row, column);
    let mut value = T::cast_from(stored);
    if comptime!(costs.negated) {
        value = T::from_int(0) - value;
    }
    if comptime!(costs.gated) {
        let gate = costs.gate.get::<W>();
        value = select(if comptime!(costs.negated) { stored <= gate } else { stored >= gate }, filler, value);
    }
    if comptime!(costs.masked) { select(costs.is_masked(problem, row, column), filler, value) } else { value }
}

/// The costs of a row's columns from `N × index` on. Lanes past the last column repeat it.
#[cube]
pub(crate) fn cost_vector<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    row: usize,
    index: usize,
    filler: T,
) -> Vector<T, N> {
    let lanes = N::value();
    let first = index * lanes;
    let start = problem.values.start + row * problem.values.row;
    let mut values = Vector::<T, N>::new(filler);
    if comptime!(lanes == 1 || costs.masked) || problem.values.column != 1 || first + lanes > problem.columns
    {
        #[unroll]
        for offset in 0..lanes {
            values[offset] =
                cost::<W, T, N>(costs, problem, row, min(first + offset, problem.columns - 1), filler);
        }
    } else {
        let mut stored = Vector::<W, N>::new(W::from_int(0));
        if start.is_multiple_of(lanes) && costs.vectors.len() > 0 {
            stored = costs.vectors[start / lanes + index];
        } else {
            // Most rows are not aligned unless their length is a multiple of the lanes.
            #[unroll]
            for offset in 0..lanes {
                stored[offset] = costs.values[start + first + offset];
            }
        }
        values = Vector::<T, N>::cast_from(stored);
        if comptime!(costs.negated) {
            values = Vector::<T, N>::new(T::from_int(0)) - values;
        }
        if comptime!(costs.gated) {
            let gate = Vector::<W, N>::new(costs.gate.get::<W>());
            let shut =
                if comptime!(costs.negated) { stored.less_equal(gate) } else { stored.greater_equal(gate) };
            values = select_many(shut, Vector::new(filler), values);
        }
    }
    values
}
