//! Seeded views of points, for multidimensional assignment.

use std::f64::consts::TAU;

use tutte_io::MAX_COORDINATES;

use crate::generate::{random, require_host_memory};
use crate::{Error, Result};

/// `[sets, items, 2]` coordinates. Each set sees the same points of the unit square, in its own order, with
/// Gaussian noise of `noise` ÷ √`items` along each axis.
pub fn views(sets: usize, items: usize, noise: f64, seed: u64) -> Result<Vec<f32>> {
    let count = sets.max(1).saturating_mul(items.max(1)).saturating_mul(2);
    if count > MAX_COORDINATES {
        return Err(Error::TooLarge(format!(
            "{sets} views of {items} points have more than {MAX_COORDINATES} coordinates"
        )));
    }
    require_host_memory(12 * count as u64)?;
    let draw = |stream: u64, place: usize| random(random(seed, stream), place as u64);
    let unit = |stream: u64, place: usize| ((draw(stream, place) >> 11) + 1) as f64 / (1u64 << 53) as f64;
    let mut coordinates = Vec::with_capacity(count);
    for first in (0..sets).map(|set| set * items) {
        let mut order: Vec<_> = (0..items).collect();
        order.sort_by_key(|item| draw(0, first + item));
        for item in order {
            // Box and Muller's transform.
            let radius = noise * (-2.0 * libm::log(unit(1, first + item)) / items as f64).sqrt();
            let (sine, cosine) = libm::sincos(TAU * unit(2, first + item));
            coordinates.extend(
                [unit(3, item) + radius * cosine, unit(4, item) + radius * sine].map(|value| value as f32),
            );
        }
    }
    Ok(coordinates)
}
