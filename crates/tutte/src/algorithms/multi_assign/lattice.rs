//! Fixed-point coordinates: points snapped to an integer lattice, from which a device computes quantized costs.
//!
//! Quantized costs are capped, so a gap along an axis that is wider than the cap may be narrowed to the cap. That
//! lengthens no distance, and keeps an outlying point from making the lattice too coarse for the others.

use tutte_kernels::algorithms::multi_assign::TOP;

use super::problem::MultiProblem;
use super::scale::{exponent_for, power};
use crate::costs::greatest;
use crate::{Error, Result};

/// The farthest that a point may be from the origin along an axis, so that its square is finite.
const MOST_COORDINATE: f64 = 1e150;

/// The log₂ of the number of lattice positions along the longest axis.
const PLACES_LOG: i32 = 30;

/// One axis of the points that are present, as their places in `[sets, items]` and their coordinates.
fn axis<'a>(
    problem: &'a MultiProblem,
    coordinates: &'a [f64],
    [axis, dimensions]: [usize; 2],
) -> impl Iterator<Item = ([usize; 2], f64)> + 'a {
    let places =
        problem.sizes.iter().enumerate().flat_map(|(set, &size)| (0..size).map(move |item| [set, item]));
    places
        .map(move |[set, item]| ([set, item], coordinates[(set * problem.items + item) * dimensions + axis]))
}

/// The least coordinate, and how far the greatest is above it.
fn extent(axis: impl Iterator<Item = ([usize; 2], f64)>) -> (f64, f64) {
    let (least, most) = axis
        .fold((f64::INFINITY, f64::NEG_INFINITY), |ends, (_, value)| (ends.0.min(value), ends.1.max(value)));
    (least, (most - least).max(0.0))
}

/// Checks the points, and returns the diagonal of the box around them.
pub(super) fn diagonal(problem: &MultiProblem, coordinates: &[f64], dimensions: usize) -> Result<f64> {
    let most = MOST_COORDINATE.min(greatest(problem.total) / problem.terms().max(1) as f64 / 2.0)
        / (dimensions as f64).sqrt();
    let mut diagonal = 0f64;
    for number in 0..dimensions {
        let along = || axis(problem, coordinates, [number, dimensions]);
        if let Some(([set, item], value)) = along().find(|(_, value)| value.is_nan() || value.abs() > most) {
            let position = vec![set, item, number];
            return Err(match value.is_finite() {
                true => Error::CoordinateRange { position, value, most },
                false => Error::NotFinite { what: "the coordinate", position, value },
            });
        }
        diagonal = diagonal.hypot(extent(along()).1);
    }
    Ok(diagonal)
}

pub(super) struct Lattice {
    /// `[sets, dimensions, stride]`.
    pub numbers: Vec<u32>,
    /// An integer coordinate is the real one × 2^`exponent`.
    pub exponent: i32,
}

impl Lattice {
    /// Builds the lattice for quantized costs that are a distance × 2^`level_exponent`.
    pub fn of(
        problem: &MultiProblem,
        coordinates: &[f64],
        dimensions: usize,
        stride: usize,
        level_exponent: i32,
    ) -> Self {
        let cap = 2.0 * f64::from(TOP) * power(-level_exponent);
        let narrowed = |number: usize| {
            let mut along: Vec<_> = axis(problem, coordinates, [number, dimensions]).collect();
            let (least, extent) = extent(along.iter().copied());
            // Each run of points with no wide gap starts at `from`, which becomes `to`.
            let (mut from, mut to, mut last) = (least, 0.0, least);
            let is_long = extent * power(level_exponent) > power(PLACES_LOG - 2);
            if is_long {
                along.sort_by(|a, b| a.1.total_cmp(&b.1));
            }
            for (_, value) in &mut along {
                if is_long && *value - last > cap {
                    (from, to) = (*value, to + (last - from) + cap);
                }
                (last, *value) = (*value, to + (*value - from));
            }
            along
        };
        let axes: Vec<_> = (0..dimensions).map(narrowed).collect();
        let longest = axes.iter().map(|along| extent(along.iter().copied()).1).fold(0.0, f64::max);
        let exponent = exponent_for(longest, power(PLACES_LOG));
        let mut numbers = vec![0; problem.sets * dimensions * stride];
        for (number, along) in axes.into_iter().enumerate() {
            for ([set, item], value) in along {
                numbers[(set * dimensions + number) * stride + item] =
                    (value * power(exponent)).round() as u32;
            }
        }
        Self { numbers, exponent }
    }
}
