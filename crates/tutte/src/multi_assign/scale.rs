//! Between costs and levels: a level is (cost − base) × 2^exponent, rounded down and capped at [`TOP`].
//! So a bound on the levels is one on the costs.

use tutte_kernels::multi_assign::TOP;

use super::plan::pairs_of;
use super::problem::{Bill, Problem, Values};
use crate::assign::{Number, greatest};
use crate::{Error, Result};

/// The farthest that a point may be from the origin along an axis, so that its square is finite.
const MOST_COORDINATE: f64 = 1e150;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// No cost is below this.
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
            // Below 2⁻⁴⁰⁰, the squares that the true costs are made of could underflow.
            exponent: exponent_for(extents().fold(0.0, f64::max), power(30)).min(400),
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
            return Err(Error::Option { name: "the price", value, expected: "small enough to add up" });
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
        let span = (256.0 * mean).max(4.0 * (bill.most - self.least).real());
        let exponent = exponent_for(span, TOP.into()).min(self.finest);
        (span > 0.0 && exponent > self.exponent + 2).then_some(Self { exponent, ..*self })
    }

    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    #[inline]
    pub fn level(&self, cost: Number) -> i32 {
        match (cost, self.least) {
            (Number::Whole(cost), Number::Whole(least)) => {
                shifted(cost - least, self.exponent).min(TOP.into()) as i32
            }
            _ => (self.floor(cost) - self.floor(self.least)).min(TOP.into()) as i32,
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
