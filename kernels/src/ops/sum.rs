//! Compensated sums of non-negative floats, which are rounded once, however many terms they have.
//!
//! Each addition's rounding error is recovered exactly (Dekker's Fast2Sum) and carried beside the
//! sum. Shader compilers fold `(a + b) - a` to `b`, so every step that must really be rounded goes
//! through `abs` or `max`, which change nothing here but which no compiler can see through.

use cubecl::prelude::*;

use crate::device::cube::exchange;
use crate::device::tile::{CubeShape, unit_items};

/// The most terms for [`Sum::add_few`].
pub const FEW: usize = 1024;

/// A running sum: `high + low`.
#[derive(CubeType)]
pub struct Sum<F: Numeric> {
    pub(crate) high: F,
    pub(crate) low: F,
}

#[cube]
impl<F: Numeric> Sum<F> {
    pub fn zero() -> Sum<F> {
        Sum::<F> { high: F::from_int(0), low: F::from_int(0) }
    }

    /// Adds one of at most [`FEW`] terms. Their carried errors are themselves added inexactly,
    /// which in f32 costs 1/32 of a rounding.
    pub fn add_few(&mut self, term: F) {
        let total = F::abs(self.high + term);
        self.low += min(self.high, term) - F::abs(total - max(self.high, term));
        self.high = total;
    }

    /// Adds a term and keeps `low` small, so that 2²⁰ terms in f32 cost 1/8 of a rounding.
    pub fn add(&mut self, term: F) {
        self.add_few(term);
        let total = F::abs(self.high + self.low);
        self.low -= max(total - self.high, F::from_int(0) - self.high);
        self.high = total;
    }

    /// Gives each unit the sum over its aligned group of `lanes` units. `lanes` is a power of two,
    /// the same in the whole cube, and at most `most`.
    pub fn join(&mut self, lanes: usize, #[comptime] most: usize, #[comptime] shape: CubeShape) {
        self.join_spaced(lanes, most, 1usize, shape);
    }

    /// The same for units that are `spacing` apart.
    fn join_spaced(
        &mut self,
        lanes: usize,
        #[comptime] most: usize,
        #[comptime] spacing: usize,
        #[comptime] shape: CubeShape,
    ) {
        let mut slots = SharedMemory::<F>::new(shape.units);
        #[unroll]
        for step in 0..comptime!(most.ilog2() as usize) {
            let mask = comptime!(spacing << step);
            if lanes > comptime!(1usize << step) {
                let high = exchange::<F>(&mut slots, self.high, mask, shape);
                self.low += exchange::<F>(&mut slots, self.low, mask, shape);
                self.add_few(high);
            }
        }
    }

    /// Gives each unit the sum over the cube.
    pub fn join_cube(&mut self, #[comptime] shape: CubeShape) {
        self.join(CUBE_DIM as usize, shape.units, shape);
    }

    pub fn value(&self) -> F {
        self.high + self.low
    }
}

/// A vector of [`Sum`]s. cubecl's vectors are no `Numeric`.
#[derive(CubeType)]
pub struct Sums<F: Numeric, N: Size> {
    high: Vector<F, N>,
    low: Vector<F, N>,
}

#[cube]
impl<F: Numeric, N: Size> Sums<F, N> {
    pub fn zero() -> Sums<F, N> {
        Sums::<F, N> { high: Vector::new(F::from_int(0)), low: Vector::new(F::from_int(0)) }
    }

    pub fn add_few(&mut self, term: Vector<F, N>) {
        let total = Vector::abs(self.high + term);
        self.low += min(self.high, term) - Vector::abs(total - max(self.high, term));
        self.high = total;
    }

    pub fn add(&mut self, term: Vector<F, N>) {
        self.add_few(term);
        let total = Vector::abs(self.high + self.low);
        // CUDA and HIP have no unary minus for a vector.
        self.low -= max(total - self.high, Vector::new(F::from_int(0)) - self.high);
        self.high = total;
    }

    pub fn value(&self) -> Vector<F, N> {
        self.high + self.low
    }

    /// The value over a group of `lanes` units that are `spacing` apart.
    pub fn joined(
        &self,
        lanes: usize,
        #[comptime] most: usize,
        #[comptime] spacing: usize,
        #[comptime] shape: CubeShape,
    ) -> Vector<F, N> {
        let mut total = self.value();
        if comptime!(most > 1) {
            #[unroll]
            for lane in 0..N::value() {
                let mut sum = Sum::<F> { high: self.high[lane], low: self.low[lane] };
                sum.join_spaced(lanes, most, spacing, shape);
                total[lane] = sum.value();
            }
        }
        total
    }
}

/// Writes each tile's sum.
#[cube(launch_unchecked)]
pub fn sum_tiles<F: Float>(
    terms: &Array<F>,
    sums: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let mut sum = Sum::<F>::zero();
    for i in unit_items(terms.len(), shape) {
        sum.add(terms[i]);
    }
    sum.join_cube(shape);
    if UNIT_POS == 0 && CUBE_POS < sums.len() {
        sums[CUBE_POS] = sum.value();
    }
}
