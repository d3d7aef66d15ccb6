//! Quantization. A quantized cost, or *level*, is (cost − its bases) × 2^exponent, rounded down and capped at [`TOP`].
//! So a lower bound on the levels gives one on the costs.

use tutte_kernels::algorithms::multi_assign::TOP;

use super::lattice::diagonal;
use super::objective::Objective;
use super::problem::{HostValues, MultiProblem};
use crate::costs::{Number, greatest};
use crate::{Error, Result};

/// A finer scale leaves costs uncapped up to this many times the typical cost.
const REACH: f64 = 256.0;

/// A focused search pays if it multiplies the resolution by over 2^`FOCUS_GAIN_LOG`. The typical cost then had 128
/// levels or fewer.
const FOCUS_GAIN_LOG: i32 = 6;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// What a [focused](Self::focused) scale takes off every cost, in place of its bases.
    origin: Option<Number>,
    exponent: i32,
    /// The exponent past which quantized costs gain no precision.
    finest: i32,
    /// The greatest level of the price beside points.
    price_cap: i32,
}

/// The greatest exponent that scales `span` to within `most`, clamped so that its power of two and the inverse are
/// normal floats.
pub(super) fn exponent_for(span: f64, most: f64) -> i32 {
    ((most.log2() - span.log2()).floor() as i32).clamp(-1000, 1000)
}

pub(super) fn power(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Scale {
    /// The first scale. Every allowed cost gets a level below the cap, and forbidden pairs get the cap.
    pub fn of(problem: &MultiProblem) -> Result<Self> {
        let most = greatest(problem.total) / (2 * problem.terms().max(1)) as f64;
        let price = problem.price.map(Number::real);
        if let Some(value) = price.filter(|&price| price > most) {
            return Err(Error::BadArgument { name: "the price", value, expected: "small enough to add up" });
        }
        let (span, finest) = match &*problem.values {
            HostValues::Points { coordinates, dimensions } => {
                (diagonal(problem, coordinates, *dimensions)?.max(price.unwrap_or(0.0)), 1000)
            }
            HostValues::Whole(_) => (problem.bases.span, 16),
            HostValues::Real(_) => (problem.bases.span, 1000),
        };
        // Equal costs have no span, and any exponent that cannot overflow will do.
        let span = if span > 0.0 { span } else { 1.0 };
        // One forbidden pair must outweigh all others, until there is a solution with none.
        let reach = if problem.bases.has_forbidden { 2.0 * problem.terms() as f64 } else { 1.0 };
        let exponent = exponent_for(span * reach, TOP.into()).min(finest);
        Ok(Self { origin: None, exponent, finest, price_cap: TOP })
    }

    /// A finer scale for the costs that matter, if outliers have made this one coarse. The outliers are then capped,
    /// far above what a good solution pays.
    pub fn refined(&self, problem: &MultiProblem, objective: Objective) -> Option<Self> {
        let span = (REACH * objective.above.real() / problem.terms() as f64)
            .max(4.0 * objective.most.real() * big_m_factor(problem));

        let exponent = exponent_for(span, TOP.into()).min(self.finest);
        (objective.forbidden == 0 && span > 0.0 && exponent > self.exponent + 2)
            .then_some(Self { exponent, ..*self })
    }

    /// A scale for the local search alone, if outliers that the solution must pay leave its typical costs few levels.
    /// It clamps costs at both ends, so it gives no valid bound.
    pub fn focused(&self, problem: &MultiProblem, solution: &[u32]) -> Option<Self> {
        let paid = problem.paid_between_neighbours(solution);
        // Points have no base, and a price is relative to zero.
        let are_points = matches!(*problem.values, HostValues::Points { .. });
        let middle = if are_points || problem.price.is_some() { 0.0 } else { median(paid.clone())? };
        let spread =
            median(paid.iter().map(|cost| (cost - middle).abs()).filter(|&off| off > 0.0).collect())?;
        // Points that were too far to join get capped distances, which must then outweigh the price.
        let farthest = paid.iter().copied().fold(0.0, f64::max);
        let (span, price_cap) = match are_points && farthest < REACH * REACH * spread {
            true => ((2.0 * REACH * spread).max(4.0 * farthest), TOP / 4),
            false => (2.0 * REACH * spread * big_m_factor(problem), TOP),
        };
        let exponent = exponent_for(span, TOP.into()).min(self.finest);
        let (lowest, is_exact) = match *problem.values {
            HostValues::Whole(_) => (Number::Whole((middle - REACH * spread) as i128), self.exponent >= 0),
            HostValues::Real(_) => (Number::Real(middle - REACH * spread), false),
            HostValues::Points { .. } => (Number::Real(0.0), false),
        };
        let is_finer = !is_exact && exponent > self.exponent + FOCUS_GAIN_LOG;
        is_finer.then_some(Self { origin: Some(lowest), exponent, price_cap, ..*self })
    }

    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    /// The most levels that quantization can take off a solution's cost. A smaller gain cannot be detected.
    pub fn rounding_slack(&self, problem: &MultiProblem) -> i64 {
        let is_exact = matches!(*problem.values, HostValues::Whole(_)) && self.exponent >= 0;
        if is_exact { 0 } else { problem.terms() as i64 }
    }

    /// The quantized cost between two items, which are named as in [`MultiProblem::cost`].
    #[inline]
    pub fn level_between(
        &self,
        problem: &MultiProblem,
        pair: usize,
        sets: [usize; 2],
        items: [usize; 2],
    ) -> i32 {
        match (problem.cost(pair, sets, items), self.origin) {
            (cost, _) if cost.forbids() => TOP,
            (cost, None) => self.level(problem.above(cost, pair, items)),
            // Unless other costs are negative, no group saves an item this much, so the pair is as good as forbidden.
            (cost, Some(_))
                if problem.price.is_some_and(|price| cost.real() > price.real() * big_m_factor(problem)) =>
            {
                TOP
            }
            (cost, Some(origin)) => self.level(cost - origin).min(TOP / big_m_factor(problem) as i32),
        }
    }

    /// Quantizes the price beside points.
    pub fn price_level(&self, price: Number) -> i32 {
        self.level(price).min(self.price_cap)
    }

    /// Quantizes a reduced cost, whose bases are already subtracted.
    #[inline]
    pub fn level(&self, above: Number) -> i32 {
        match above {
            Number::Whole(above) => shifted(above, self.exponent).clamp(0, TOP.into()) as i32,
            Number::Real(above) => (above * power(self.exponent)).clamp(0.0, TOP.into()) as i32,
        }
    }

    /// The least that a solution can be above its bases, if its levels add up to `levels` or more.
    pub fn bound(&self, problem: &MultiProblem, levels: i64) -> Number {
        if let HostValues::Whole(_) = *problem.values {
            return Number::Whole(-shifted(-i128::from(levels), -self.exponent));
        }
        let rounded =
            if (levels as f64) as i64 > levels { (levels as f64).next_down() } else { levels as f64 };
        Number::Real(rounded * power(-self.exponent))
    }
}

/// The big-M factor: how many times the greatest paid level the cap must be, so that the search never gains by a pair
/// that is forbidden, or too costly for the price. Euclidean distances are never so uneven, and need none.
fn big_m_factor(problem: &MultiProblem) -> f64 {
    let has_gates = problem.bases.has_forbidden || (problem.price.is_some() && problem.bases.sum.is_some());
    if has_gates { 2.0 * problem.sets as f64 } else { 1.0 }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// `value` × 2^exponent, rounded down.
fn shifted(value: i128, exponent: i32) -> i128 {
    if exponent < 0 { value >> -exponent } else { value << exponent }
}
