//! Row and column reduction. The *bases* are the minimum of each row of each pair's matrix, and then of each column.
//! Every solution pays them, whatever its groups.
//!
//! The solver works on the reduced costs, so a constant on a pair of sets or on an item costs it no precision. An
//! absent item's base is zero.

use super::plan::pairs_of;
use super::problem::{HostValues, MultiProblem};
use crate::costs::{Number, greatest};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Bases {
    /// For each pair of sets, the bases of its rows and then of its columns. Empty for points.
    each: Vec<Number>,
    /// The sum of the bases, rounded down.
    pub sum: Option<Number>,
    /// An upper bound on the reduced cost of any allowed pair.
    pub span: f64,
    pub has_forbidden: bool,
}

impl Bases {
    /// Validates stored costs, and finds their bases.
    pub fn of(problem: &MultiProblem) -> Result<Self> {
        if matches!(*problem.values, HostValues::Points { .. }) {
            return Ok(Self::default());
        }
        // The host can add up costs that the answer's type cannot, and a good solution avoids the large ones.
        let terms = (2 * problem.terms().max(1)) as f64;
        let (least, most) = (-greatest(problem.total) / terms, f64::MAX / 2.0 / terms);
        let (items, zero) = (problem.items, problem.zero());
        let (mut found, mut sum) = (Self::default(), zero);
        let mut row = Vec::with_capacity(items);
        for (pair, [p, q]) in pairs_of(problem.sets).enumerate() {
            let (mut rows, mut columns) = (vec![zero; items], vec![problem.price; problem.sizes[q]]);
            for (i, base) in rows[..problem.sizes[p]].iter_mut().enumerate() {
                row.clear();
                for j in 0..problem.sizes[q] {
                    let cost = problem.cost(pair, [p, q], [i, j]);
                    match cost.real() {
                        _ if cost.forbids() => found.has_forbidden = true,
                        value if least <= value && value <= most => row.push((j, cost)),
                        value => {
                            let (position, element) = (vec![pair, i, j], problem.total);
                            let most = if value < 0.0 { -least } else { most };
                            return Err(match value.is_finite() {
                                true => Error::CostRange { position, value, most, element },
                                false => Error::Cost { position, value },
                            });
                        }
                    }
                }
                *base =
                    row.iter().map(|entry| entry.1).chain(problem.price).reduce(Number::min).unwrap_or(zero);
                for &(j, cost) in &row {
                    let left = cost.at_most_minus(*base);
                    columns[j] = Some(columns[j].map_or(left, |column| column.min(left)));
                    found.span = found.span.max(left.real());
                }
                found.span = found.span.max(problem.price.map_or(0.0, |price| (price - *base).real()));
            }
            columns.resize(items, None);
            for base in rows.into_iter().chain(columns.into_iter().map(|base| base.unwrap_or(zero))) {
                sum = sum.at_most_plus(base);
                found.each.push(base);
            }
        }
        Ok(Self { sum: Some(sum), span: found.span.max(problem.price.map_or(0.0, Number::real)), ..found })
    }

    /// The reduced cost of the items i and j: `cost` minus their bases, rounded down and never negative.
    #[inline]
    pub fn above(&self, cost: Number, pair: usize, items: usize, [i, j]: [usize; 2]) -> Number {
        let mut left = cost;
        if !self.each.is_empty() {
            for (side, item) in [i, j].into_iter().enumerate().filter(|&(_, item)| item < items) {
                left = left.at_most_minus(self.each[(2 * pair + side) * items + item]);
            }
        }
        left
    }
}
