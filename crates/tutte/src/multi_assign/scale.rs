//! Between costs and levels: a level is (cost − base) × 2^exponent, rounded down and capped at [`TOP`].
//! So a bound on the levels is one on the costs.

use tutte_kernels::multi_assign::TOP;

use super::plan::pairs_of;
use super::problem::{Bill, Problem, Values};
use crate::assign::{Number, greatest};
use crate::{Error, Result};

/// The farthest that a point may be from the origin along an axis, so that its square is finite.
const MOST_COORDINATE: f64 = 1e150;

/// A finer scale still tells costs apart that are so many times the usual one.
const REACH: f64 = 256.0;

/// A second search is worth it for 2 to the this times the levels. The usual cost then had 128 or fewer.
const FOCUS_GAIN_LOG: i32 = 6;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// No cost is below this, unless the scale is [focused](Self::focused).
    least: Number,
    exponent: i32,
    /// The exponent past which levels would tell no more.
    finest: i32,
}

/// Where the points lie: the least coordinate of each axis, and the power of two that takes the longest
/// axis to within 2³⁰.
pub(super) struct Lattice {
    pub corner: Vec<f64>,
    pub exponent: i32,
    diagonal: f64,
}

/// The greatest exponent that keeps `span` within `most`, as far as both it and its inverse are normal.
fn exponent_for(span: f64, most: f64) -> i32 {
    ((most.log2() - span.log2()).floor() as i32).clamp(-1000, 1000)
}

pub(super) fn power(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Lattice {
    pub fn of(problem: &Problem, coordinates: &[f64], dimensions: usize) -> Result<Self> {
        let most = MOST_COORDINATE.min(greatest(problem.total) / problem.terms().max(1) as f64 / 2.0)
            / (dimensions as f64).sqrt();
        let mut ends = vec![(f64::INFINITY, f64::NEG_INFINITY); dimensions];
        for (set, &size) in problem.sizes.iter().enumerate() {
            let present = &coordinates[set * problem.items * dimensions..][..size * dimensions];
            for (place, &value) in present.iter().enumerate() {
                let (axis, position) =
                    (place % dimensions, || vec![set, place / dimensions, place % dimensions]);
                if !value.is_finite() {
                    return Err(Error::NotFinite { what: "the coordinate", position: position(), value });
                } else if value.abs() > most {
                    return Err(Error::CoordinateRange { position: position(), value, most });
                }
                ends[axis] = (ends[axis].0.min(value), ends[axis].1.max(value));
            }
        }
        let extents = || ends.iter().map(|(least, most)| (most - least).max(0.0));
        Ok(Self {
            corner: ends.iter().map(|(least, _)| *least).collect(),
            exponent: exponent_for(extents().fold(0.0, f64::max), power(30)),
            diagonal: extents().fold(0.0, f64::hypot),
        })
    }
}

impl Scale {
    /// Checks the costs, and gives them all a level below the cap.
    pub fn of(problem: &Problem) -> Result<Self> {
        let most = greatest(problem.total) / (2 * problem.terms().max(1)) as f64;
        let price = problem.price.map(Number::real);
        if let Some(value) = price.filter(|&price| price > most) {
            return Err(Error::BadArgument { name: "the price", value, expected: "small enough to add up" });
        }
        let (least, span, finest) = match &*problem.values {
            Values::Points { coordinates, dimensions } => {
                let lattice = Lattice::of(problem, coordinates, *dimensions)?;
                (problem.zero(), lattice.diagonal.max(price.unwrap_or(0.0)), lattice.exponent + 8)
            }
            values => {
                let (least, greatest) = survey(problem, most)?;
                (least, (greatest - least).real(), if matches!(values, Values::Whole(_)) { 16 } else { 1000 })
            }
        };
        // Equal costs have no span, and any exponent that cannot overflow will do.
        let span = if span > 0.0 { span } else { least.real().abs().max(1.0) };
        Ok(Self { least, exponent: exponent_for(span, TOP.into()).min(finest), finest })
    }

    /// A scale on which the costs that matter have more levels, if outliers have made this one coarse.
    /// They are then capped, far above what a good solution pays.
    pub fn refined(&self, problem: &Problem, bill: Bill) -> Option<Self> {
        let mean = (bill.total - self.least.times(problem.terms())).real() / problem.terms() as f64;
        let span = (REACH * mean).max(4.0 * (bill.most - self.least).real());
        let exponent = exponent_for(span, TOP.into()).min(self.finest);
        (span > 0.0 && exponent > self.exponent + 2).then_some(Self { exponent, ..*self })
    }

    /// A scale for the search alone, if outliers that the solution has to pay leave its usual costs few
    /// levels. It cuts costs off at both ends, so it proves nothing.
    pub fn focused(&self, problem: &Problem, solution: &[u32]) -> Option<Self> {
        let paid = problem.paid_between_neighbours(solution);
        // Points have no base, and a price is relative to zero.
        let is_from_zero = problem.price.is_some() || matches!(*problem.values, Values::Points { .. });
        let middle = if is_from_zero { 0.0 } else { median(paid.clone())? };
        let spread =
            median(paid.iter().map(|cost| (cost - middle).abs()).filter(|&off| off > 0.0).collect())?;
        let exponent = exponent_for(2.0 * REACH * spread, TOP.into()).min(self.finest);
        let (lowest, is_exact) = match self.least {
            Number::Whole(_) => (Number::Whole((middle - REACH * spread) as i128), self.exponent >= 0),
            Number::Real(_) => (Number::Real(middle - REACH * spread), false),
        };
        let least = if lowest > self.least { lowest } else { self.least };
        (!is_exact && exponent > self.exponent + FOCUS_GAIN_LOG).then_some(Self { least, exponent, ..*self })
    }

    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    #[inline]
    pub fn level(&self, cost: Number) -> i32 {
        match (cost, self.least) {
            (Number::Whole(cost), Number::Whole(least)) => {
                shifted(cost - least, self.exponent).clamp(0, TOP.into()) as i32
            }
            _ => (self.floor(cost) - self.floor(self.least)).clamp(0.0, TOP.into()) as i32,
        }
    }

    /// The least that `terms` costs can add up to, if their levels add up to `levels` or more.
    pub fn bound(&self, levels: i64, terms: usize) -> Number {
        if let Number::Whole(least) = self.least {
            return Number::Whole(least * terms as i128 - shifted(-i128::from(levels), -self.exponent));
        }
        // The base's level is within 2⁹⁰ unless no cost is above it, and the sum is then exact in i128.
        let sum =
            (self.floor(self.least) as i128).saturating_mul(terms as i128).saturating_add(levels.into());
        let rounded = if (sum as f64) as i128 > sum { (sum as f64).next_down() } else { sum as f64 };
        Number::Real(rounded * power(-self.exponent))
    }

    fn floor(&self, cost: Number) -> f64 {
        let scaled = cost.real() * power(self.exponent);
        // A negative cost may have underflowed.
        if cost.real() < 0.0 { scaled.floor().min(-1.0) } else { scaled.floor() }
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// `value` × 2^exponent, rounded down.
fn shifted(value: i128, exponent: i32) -> i128 {
    if exponent < 0 { value >> -exponent } else { value << exponent }
}

/// The least and the greatest stored cost, with the price and the absent items' zero.
fn survey(problem: &Problem, most: f64) -> Result<(Number, Number)> {
    let mut ends = problem.price.map(|price| (problem.zero(), price));
    for (pair, [p, q]) in pairs_of(problem.sets).enumerate() {
        for (i, j) in (0..problem.sizes[p]).flat_map(|i| (0..problem.sizes[q]).map(move |j| (i, j))) {
            let cost = problem.cost(pair, [p, q], [i, j]);
            if ends.is_some_and(|(least, greatest)| least <= cost && cost <= greatest) {
                continue;
            }
            let (value, position) = (cost.real(), vec![pair, i, j]);
            if !value.is_finite() {
                return Err(Error::NotFinite { what: "the cost", position, value });
            } else if value.abs() > most {
                return Err(Error::CostRange { position, value, most, element: problem.total });
            }
            let (least, greatest) = ends.unwrap_or((cost, cost));
            ends = Some(if cost < least { (cost, greatest) } else { (least, cost) });
        }
    }
    Ok(ends.unwrap_or((problem.zero(), problem.zero())))
}
