//! Seeded cost matrices.

use rayon::prelude::*;
use tutte_io::{CostValues, MAX_COSTS};

use crate::generate::{random, require_host_memory};
use crate::{Error, Result};

/// A kind of costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostKind {
    /// f32, drawn evenly from 0 to 1.
    Uniform,
    /// i32, drawn evenly below a million.
    Whole,
    /// f32 distances between two sets of points in the unit square.
    Euclidean,
    /// f32 dot products of two sets of points in the unit cube of four dimensions.
    LowRank,
    /// The row's number times the column's, as i32.
    Product,
    /// 1 everywhere, as i32.
    Equal,
    /// f32: 10¹⁸ for "not allowed", but for about two costs of each row, which are drawn evenly from 0 to 1.
    MostlyHuge,
    /// f32 squared distances between points in the unit square, and points in one that is moved by (½, ½).
    Apart,
}

/// `[problems, rows, columns]` costs, row by row.
pub fn costs(kind: CostKind, shape: [usize; 3], seed: u64) -> Result<CostValues> {
    let ([_, rows, columns], count) =
        (shape, shape.iter().fold(1usize, |count, &side| count.saturating_mul(side)));
    if count > MAX_COSTS || (kind == CostKind::Product && rows.saturating_mul(columns) > i32::MAX as usize) {
        return Err(Error::TooLarge(format!(
            "{shape:?} costs are more than {MAX_COSTS}, or past the range of their type"
        )));
    }
    require_host_memory(4 * count as u64)?;
    let unit = |stream: u64, place: usize| {
        (random(random(seed, stream), place as u64) >> 40) as f32 / (1 << 24) as f32
    };
    // Along one axis, where the row's point is and where the column's.
    let ends = |place: usize, axis: u64| {
        (unit(axis, place / columns), unit(4 + axis, place / (rows * columns) * columns + place % columns))
    };
    let apart = |place: usize, axis: u64| ends(place, axis).0 - ends(place, axis).1;
    let places = (0..count).into_par_iter();
    Ok(match kind {
        CostKind::Uniform => CostValues::F32(places.map(|place| unit(0, place)).collect()),
        CostKind::Whole => {
            CostValues::I32(places.map(|place| (random(seed, place as u64) % 1_000_000) as i32).collect())
        }
        CostKind::Euclidean => CostValues::F32(
            places.map(|place| (apart(place, 0).powi(2) + apart(place, 1).powi(2)).sqrt()).collect(),
        ),
        CostKind::Apart => CostValues::F32(
            places.map(|place| (apart(place, 0) - 0.5).powi(2) + (apart(place, 1) - 0.5).powi(2)).collect(),
        ),
        CostKind::LowRank => CostValues::F32(
            places.map(|place| (0..4).map(|axis| ends(place, axis)).map(|(a, b)| a * b).sum()).collect(),
        ),
        CostKind::Product => {
            CostValues::I32(places.map(|place| (place / columns % rows * (place % columns)) as i32).collect())
        }
        CostKind::MostlyHuge => CostValues::F32(
            places
                .map(|place| if unit(1, place) * (columns as f32) < 2.0 { unit(0, place) } else { 1e18 })
                .collect(),
        ),
        CostKind::Equal => CostValues::I32(vec![1; count]),
    })
}
