//! The quantized costs (*levels*) on one member's device: the matrices of its own pairs, or all the points.

use std::ops::Range;

use cubecl::prelude::Size;
use tutte_kernels::algorithms::multi_assign::source::{self, CostSourceLaunch};

use super::lattice::Lattice;
use super::plan::{PairSchedule, pairs_of};
use super::problem::{HostValues, MultiProblem};
use super::scale::{Scale, power};
use super::squares::SquareMatrices;
use crate::Result;
use crate::call::Outcome;
use crate::device::{Buffer, Portable, run};

pub(super) struct QuantizedCosts {
    /// This member's pairs.
    pub pairs: Buffer,
    numbers: Buffer,
    table: Buffer,
    sets: usize,
    quantizer: Option<DistanceQuantizer>,
}

/// The constants that quantize a distance on the lattice, as in [`source::CostSource`].
#[derive(Clone, Copy, Default)]
struct DistanceQuantizer {
    dimensions: usize,
    factor: f32,
    margin: f32,
    price: i32,
}

impl QuantizedCosts {
    pub fn new(
        problem: &MultiProblem,
        scale: &Scale,
        plan: &PairSchedule,
        squares: &SquareMatrices<'_>,
    ) -> Outcome<Self> {
        let (numbers, table, quantizer): (_, Vec<_>, _) = match &*problem.values {
            HostValues::Points { coordinates, dimensions } => {
                let (numbers, quantizer) =
                    lattice_points(problem, coordinates, *dimensions, scale, squares.stride);
                (numbers, problem.sizes.iter().map(|&size| size as u32).collect(), Some(quantizer))
            }
            _ => {
                let slots = pairs_of(problem.sets).map(|pair| plan.slot(pair)).collect();
                (matrices(problem, scale, plan, squares)?, slots, None)
            }
        };
        let (numbers, table) = (squares.upload(&numbers)?, squares.upload(&table)?);
        Ok(Self {
            pairs: squares.upload(plan.own().as_flattened())?,
            numbers,
            table,
            sets: problem.sets,
            quantizer,
        })
    }

    /// Whether costs are computed from points, so that this member has those of every pair.
    pub fn are_computed(&self) -> bool {
        self.quantizer.is_some()
    }

    pub fn arg<N: Size>(&self) -> CostSourceLaunch<N, Portable> {
        let DistanceQuantizer { dimensions, factor, margin, price } = self.quantizer.unwrap_or_default();
        let (numbers, table, computed) = (&self.numbers, self.table.arg(), self.are_computed());
        CostSourceLaunch::new(
            numbers.arg(),
            numbers.arg(),
            table,
            self.sets,
            dimensions,
            factor,
            margin,
            price,
            computed,
            if dimensions <= 3 { dimensions } else { 0 },
        )
    }

    /// Writes the matrices of this member's pairs in `slots` to a new buffer.
    pub fn write(&self, squares: &SquareMatrices<'_>, slots: Range<usize>) -> Result<Buffer> {
        let (output, frame) = (squares.allocate(slots.len())?, squares.frame(slots.len()));
        let (pairs, shape) = (self.pairs.arg(), squares.device.shape());
        run!(
            squares.device,
            squares.cubes(slots.len()),
            source::write_levels(squares.lanes, self.arg(), frame, pairs, slots.start, output.arg(), shape)
        )?;
        Ok(output)
    }
}

fn matrices(
    problem: &MultiProblem,
    scale: &Scale,
    plan: &PairSchedule,
    squares: &SquareMatrices<'_>,
) -> Outcome<Vec<u32>> {
    let mut levels = vec![0; plan.own().len() * squares.area()];
    for (matrix, pair) in levels.chunks_exact_mut(squares.area()).zip(plan.own()) {
        squares.call.check()?;
        let sets = pair.map(|set| set as usize);
        let number = plan.number(sets);
        for (i, row) in matrix.chunks_exact_mut(squares.stride).enumerate() {
            for (j, level) in row[..squares.side].iter_mut().enumerate() {
                *level = scale.level_between(problem, number, sets, [i, j]) as u32;
            }
        }
    }
    Ok(levels)
}

fn lattice_points(
    problem: &MultiProblem,
    coordinates: &[f64],
    dimensions: usize,
    scale: &Scale,
    stride: usize,
) -> (Vec<u32>, DistanceQuantizer) {
    let lattice = Lattice::of(problem, coordinates, dimensions, stride, scale.exponent());
    // A device rounds once for each axis, and a few times for the root and the product. Snapping two
    // points to the lattice moves them apart by at most 1 along each axis.
    let unit = power((scale.exponent() - lattice.exponent).clamp(-1000, 64));
    let factor = (unit * (1.0 - (dimensions + 16) as f64 * f64::from(f32::EPSILON))) as f32;
    let margin = (unit * (dimensions as f64).sqrt() * 1.001) as f32;
    let price = problem.price.map_or(0, |price| scale.price_level(price));
    (lattice.numbers, DistanceQuantizer { dimensions, factor, margin, price })
}
