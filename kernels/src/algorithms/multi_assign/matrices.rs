//! Min-plus matrix products, and the other kernels that the bounds share: matrix copies and warm-start prices.

use cubecl::prelude::*;

use super::{BatchShape, own_strip, position, strip};
use crate::device::tile::{CubeShape, unit_items};

/// `moves` has the slot that each matrix comes from, and the slot that it goes to.
#[cube(launch_unchecked)]
pub fn copy_matrices<N: Size>(
    frame: &BatchShape,
    moves: &Array<u32>,
    input: &Array<Vector<i32, N>>,
    output: &mut Array<Vector<i32, N>>,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let from = frame.start(moves[2 * own.matrix] as usize, own.row) / N::value();
        let to = frame.start(moves[2 * own.matrix + 1] as usize, own.row) / N::value();
        for index in own.first..own.end {
            output[to + index] = input[from + index];
        }
    }
}

/// Product t takes the slot `step × t + first`.
#[derive(CubeLaunch, CubeType)]
pub struct MatrixSlots {
    pub first: usize,
    pub step: usize,
}

#[cube]
impl MatrixSlots {
    fn start(&self, frame: &BatchShape, product: usize) -> usize {
        frame.start(self.step * product + self.first, 0usize)
    }
}

/// `output[x, y] = (base[x, y] + min over z of (left[x, z] + right[z, y])) ÷ divisor`.
#[derive(CubeLaunch, CubeType)]
pub struct Product<N: Size> {
    /// The triples' matrices, which include the left and the base ones: one buffer, viewed as scalars and as vectors.
    pub triples: Array<i32>,
    pub triple_vectors: Array<Vector<i32, N>>,
    pub left: MatrixSlots,
    /// The strides of a left matrix: from one x to the next, and from one z to the next.
    pub left_row: usize,
    pub left_column: usize,
    pub base: MatrixSlots,
    pub rights: Array<Vector<i32, N>>,
    pub right: MatrixSlots,
    pub output: MatrixSlots,
    /// If the divisor is above 1, the sums must not be negative.
    #[cube(comptime)]
    pub divisor: i32,
}

/// Four rows: where their left numbers start, and their minima, which stay in registers.
#[derive(CubeType)]
struct RowBlock<N: Size> {
    starts: (usize, usize, usize, usize),
    first: Vector<i32, N>,
    second: Vector<i32, N>,
    third: Vector<i32, N>,
    fourth: Vector<i32, N>,
}

#[cube]
impl<N: Size> RowBlock<N> {
    /// Starts a block at `row`. Rows past `last` repeat row `last`.
    fn new(start: usize, step: usize, row: usize, last: usize) -> RowBlock<N> {
        let far = Vector::<i32, N>::new(i32::MAX);
        let starts = (
            start + min(row, last) * step,
            start + min(row + 1, last) * step,
            start + min(row + 2, last) * step,
            start + min(row + 3, last) * step,
        );
        RowBlock::<N> { starts, first: far, second: far, third: far, fourth: far }
    }

    fn see(&mut self, lefts: &Array<i32>, offset: usize, right: Vector<i32, N>) {
        self.first = min(self.first, right + Vector::new(lefts[self.starts.0 + offset]));
        self.second = min(self.second, right + Vector::new(lefts[self.starts.1 + offset]));
        self.third = min(self.third, right + Vector::new(lefts[self.starts.2 + offset]));
        self.fourth = min(self.fourth, right + Vector::new(lefts[self.starts.3 + offset]));
    }

    fn write(
        &self,
        frame: &BatchShape,
        product: &Product<N>,
        number: usize,
        row: usize,
        index: usize,
        output: &mut Array<Vector<i32, N>>,
    ) {
        #[unroll]
        for later in 0..4usize {
            let least = if comptime!(later == 0) {
                self.first
            } else if comptime!(later == 1) {
                self.second
            } else if comptime!(later == 2) {
                self.third
            } else {
                self.fourth
            };
            if row + later < frame.side {
                let place = (row + later) * frame.stride / N::value() + index;
                let base = product.triple_vectors[product.base.start(frame, number) / N::value() + place];
                let to = product.output.start(frame, number) / N::value() + place;
                let mut sums = base + least;
                let divisor = comptime!(product.divisor);
                if comptime!(divisor > 1) {
                    sums /= Vector::new(divisor.runtime());
                }
                output[to] = sums;
            }
        }
    }
}

/// The rows that a unit of [`min_plus()`] takes: as many as the registers hold.
pub const fn band(shape: CubeShape) -> usize {
    if shape.units == 1 { 4 } else { 8 }
}

/// Computes the product's strips from number `first` on, each a [`band`] of rows high. A plane's units read
/// neighbouring vectors on the right and the same numbers on the left, which the cache serves.
#[cube(launch_unchecked)]
pub fn min_plus<N: Size>(
    frame: &BatchShape,
    product: &Product<N>,
    first: usize,
    output: &mut Array<Vector<i32, N>>,
    #[comptime] shape: CubeShape,
) {
    let band = comptime!(band(shape));
    let vectors = frame.stride / N::value();
    let own = strip(first + position(shape), frame.side.div_ceil(band), vectors, shape);
    if own.matrix < frame.count {
        let row = own.row * band;
        let left = product.left.start(frame, own.matrix);
        let right = product.right.start(frame, own.matrix) / N::value();
        for index in own.first..own.end {
            let mut upper = RowBlock::<N>::new(left, product.left_row, row, frame.side - 1);
            let mut lower = RowBlock::<N>::new(left, product.left_row, row + 4, frame.side - 1);
            for through in 0..frame.side {
                let values = product.rights[right + through * vectors + index];
                upper.see(&product.triples, through * product.left_column, values);
                if comptime!(band > 4) {
                    lower.see(&product.triples, through * product.left_column, values);
                }
            }
            upper.write(frame, product, own.matrix, row, index, output);
            if comptime!(band > 4) {
                lower.write(frame, product, own.matrix, row + 4, index, output);
            }
        }
    }
}

/// Writes each problem's column duals minus its first one. Repeated warm starts would otherwise let them all sink.
#[cube(launch_unchecked)]
pub fn keep_prices(duals: &Array<i64>, side: usize, prices: &mut Array<i64>, #[comptime] shape: CubeShape) {
    for place in unit_items(prices.len(), shape) {
        prices[place] = duals[place] - duals[place - place % side];
    }
}
