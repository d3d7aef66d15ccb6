//! Range scans of a batch's costs: their greatest magnitudes, and the first cost outside a range.
//!
//! Both work on bits `B`, since shader compilers may assume that floats are finite. A positive number's
//! bits order as it does. So do a negative one's magnitudes, after an exclusive or with `flip`: the sign
//! bit for floats, and all bits for whole numbers.

use cubecl::prelude::*;

use crate::costs::view::{Costs, cost, cost_vector};
use crate::device::cube::cube_max;
use crate::device::tile::{CubeShape, unit_items, unit_share};
use crate::ops::validate::{complement, report};

/// How to read a cost from its bits.
#[derive(CubeLaunch, CubeType)]
pub struct Bits {
    pub flip: InputScalar,
    /// The *gates*: the magnitudes from which a positive and a negative cost may forbid its pair.
    pub positive_gate: InputScalar,
    pub negative_gate: InputScalar,
    /// The magnitude below which a cost is tiny.
    pub tiny: InputScalar,
}

/// The greatest magnitude on one side of zero that is below the gate, and the greatest of all.
#[derive(CubeType)]
struct Magnitudes<B: Int, N: Size> {
    usual: Vector<B, N>,
    all: Vector<B, N>,
}

#[cube]
impl<B: Int, N: Size> Magnitudes<B, N> {
    fn new() -> Magnitudes<B, N> {
        Magnitudes::<B, N> { usual: Vector::new(B::new(0)), all: Vector::new(B::new(0)) }
    }

    fn see(&mut self, magnitudes: Vector<B, N>, gate: Vector<B, N>) {
        self.all = max(self.all, magnitudes);
        self.usual = max(self.usual, select_many(magnitudes.less_than(gate), magnitudes, self.usual));
    }

    fn write(&self, found: &mut Array<B>, place: usize, #[comptime] shape: CubeShape) {
        let mut usual = B::new(0);
        let mut all = B::new(0);
        #[unroll]
        for lane in 0..N::value() {
            usual = max(usual, self.usual[lane]);
            all = max(all, self.all[lane]);
        }
        usual = cube_max::<B>(usual, shape);
        all = cube_max::<B>(all, shape);
        if UNIT_POS == 0 && place < found.len() {
            found[place] = usual;
            found[place + 1] = all;
        }
    }
}

/// Each cube writes the greatest magnitude below the gate and the greatest of all, for its positive costs and
/// then for its negative ones. With `seeks_tiny`, a third such pair follows, for all costs with `tiny` as the gate.
#[cube(launch_unchecked)]
pub fn survey_costs<W: Numeric, T: Numeric, B: Int, N: Size>(
    costs: &Costs<W, N>,
    bits: &Bits,
    found: &mut Array<B>,
    #[comptime] seeks_tiny: bool,
    #[comptime] shape: CubeShape,
    #[define(W, T, B)] _types: [StorageType; 3],
) {
    let flipped = costs.row_stride < costs.column_stride;
    let rows = select(flipped, costs.columns, costs.rows);
    let vectors = select(flipped, costs.rows, costs.columns).div_ceil(N::value());
    let flip = Vector::<B, N>::new(bits.flip.get::<B>());
    let positive_gate = Vector::<B, N>::new(bits.positive_gate.get::<B>());
    let negative_gate = Vector::<B, N>::new(bits.negative_gate.get::<B>());
    let mut positive = Magnitudes::<B, N>::new();
    let mut negative = Magnitudes::<B, N>::new();
    let mut tiny = Magnitudes::<B, N>::new();
    // The CPU takes a row at a time, which spares it the divisions.
    let run = select(comptime!(shape.units == 1), vectors, 1usize);
    let runs = vectors / run;
    for item in unit_share(costs.problems * rows * runs) {
        let line = item / runs;
        let number = line / rows;
        let row = line - number * rows;
        let problem = costs.seen(number, flipped);
        if row < problem.rows {
            let first = item - line * runs;
            for index in first..min(first + run, problem.columns.div_ceil(N::value())) {
                let values = cost_vector::<W, T, N>(costs, &problem, row, index, T::from_int(0));
                let magnitudes = Vector::<B, N>::reinterpret(values);
                positive.see(magnitudes, positive_gate);
                negative.see(magnitudes ^ flip, negative_gate);
                if comptime!(seeks_tiny) {
                    tiny.see(max(magnitudes, magnitudes ^ flip), Vector::new(bits.tiny.get::<B>()));
                }
            }
        }
    }
    let first = CUBE_POS * comptime!(if seeks_tiny { 6usize } else { 4usize });
    positive.write(found, first, shape);
    negative.write(found, first + 2, shape);
    if comptime!(seeks_tiny) {
        tiny.write(found, first + 4, shape);
    }
}

/// Finds a cost whose magnitude is above `most`, unless its bits are `allowed`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn find_outlier<W: Numeric, T: Numeric, B: Int, N: Size>(
    costs: &Costs<W, N>,
    flip: InputScalar,
    most: InputScalar,
    allowed: InputScalar,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(W, T, B)] _types: [StorageType; 3],
) {
    let mut bad = 0u32;
    for place in unit_items(costs.problems * costs.rows * costs.columns, shape) {
        let line = place / costs.columns;
        let problem = costs.seen(line / costs.rows, false);
        let row = line % costs.rows;
        let column = place % costs.columns;
        if row < problem.rows && column < problem.columns {
            let bits = B::reinterpret(cost::<W, T, N>(costs, &problem, row, column, T::from_int(0)));
            if max(bits, bits ^ flip.get::<B>()) > most.get::<B>() && bits != allowed.get::<B>() {
                bad = max(bad, complement(place));
            }
        }
    }
    report(findings, 0usize, bad, shape);
}
