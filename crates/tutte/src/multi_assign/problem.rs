//! The costs with their type as a value, and what a solution pays.
//!
//! Every set is padded to the same *side* with absent items. A solution is `[sets, side]`: each group's
//! item of each set.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::plan::pairs_of;
use crate::ElementType;
use crate::assign::Number;
use crate::threads::share_out;

/// The costs that a thread adds up at a time: some milliseconds of work.
const BILLED_AT_ONCE: usize = 1 << 18;

pub(super) enum Values {
    Whole(Vec<i64>),
    Real(Vec<f64>),
    Points { coordinates: Vec<f64>, dimensions: usize },
}

#[derive(Clone)]
pub(super) struct Problem {
    pub sets: usize,
    /// The items that each set is stored with, and those of them that are present.
    pub items: usize,
    pub sizes: Vec<usize>,
    pub price: Option<Number>,
    pub most_groups: usize,
    pub values: Arc<Values>,
    pub total: ElementType,
}

/// What a solution pays.
#[derive(Clone, Copy)]
pub(super) struct Bill {
    pub total: Number,
    /// Its dearest pair of items.
    pub most: Number,
}

impl Problem {
    pub const MAX_SIDE: usize = 1 << 14;

    /// With room for the items of any three sets, a solution with more groups than that still restricts
    /// to each triple of sets. Averaged over all namings of the absent items, those restrictions agree on
    /// the pairs that they share, which is all that any of the bounds assumes. So the bounds hold for it.
    pub fn side(&self) -> usize {
        if self.price.is_none() {
            return self.items;
        }
        let mut sizes = self.sizes.clone();
        sizes.sort_unstable();
        self.most_groups.clamp(sizes.iter().rev().take(3).sum(), sizes.iter().sum())
    }

    pub fn pairs(&self) -> usize {
        self.sets * (self.sets - 1) / 2
    }

    /// The pairs of items that a solution pays for, absent ones included.
    pub fn terms(&self) -> usize {
        self.pairs() * self.side()
    }

    pub fn zero(&self) -> Number {
        if self.total == ElementType::I64 { Number::Whole(0) } else { Number::Real(0.0) }
    }

    /// The cost between the items i and j of the sets p and q, which are the pair with this number.
    #[inline]
    pub fn cost(&self, pair: usize, [p, q]: [usize; 2], [i, j]: [usize; 2]) -> Number {
        match (i < self.sizes[p], j < self.sizes[q], self.price) {
            (true, false, Some(price)) | (false, true, Some(price)) => return price,
            (false, false, _) => return self.zero(),
            _ => {}
        }
        match &*self.values {
            Values::Whole(costs) => Number::Whole(costs[(pair * self.items + i) * self.items + j].into()),
            Values::Real(costs) => Number::Real(costs[(pair * self.items + i) * self.items + j]),
            Values::Points { coordinates, dimensions } => {
                let point = |set, item| &coordinates[(set * self.items + item) * dimensions..][..*dimensions];
                let apart = || point(p, i).iter().zip(point(q, j)).map(|(from, to)| to - from);
                Number::Real(match apart().map(|along| along * along).sum::<f64>() {
                    // The squares may have underflowed.
                    ..1e-280 => apart().fold(0.0, f64::hypot),
                    squares => squares.sqrt(),
                })
            }
        }
    }

    /// Adds up in pieces that depend on the problem alone, so the rounding is the same on every host.
    pub fn bill(&self, solution: &[u32]) -> Bill {
        let each = BILLED_AT_ONCE.div_ceil((solution.len() / self.sets).max(1));
        let mut bills = vec![Bill { total: self.zero(), most: self.zero() }; self.pairs().div_ceil(each)];
        share_out(bills.iter_mut().enumerate(), |pieces| {
            pieces.for_each(|(piece, bill)| *bill = self.bill_pairs(solution, piece * each, each));
        });
        bills[1..].iter().fold(bills[0], |sum, bill| Bill {
            total: sum.total + bill.total,
            most: if bill.most > sum.most { bill.most } else { sum.most },
        })
    }

    /// Adds up pair by pair, which keeps the rounding of floats small.
    fn bill_pairs(&self, solution: &[u32], first: usize, count: usize) -> Bill {
        let side = solution.len() / self.sets;
        let (mut total, mut most) = (self.zero(), None);
        for (pair, sets) in pairs_of(self.sets).enumerate().skip(first).take(count) {
            let [from, to] = sets.map(|set| &solution[set * side..][..side]);
            let costs = from.iter().zip(to).map(|(&i, &j)| self.cost(pair, sets, [i as usize, j as usize]));
            total = total
                + costs.fold(self.zero(), |sum, cost| {
                    most = if Some(cost) > most { Some(cost) } else { most };
                    sum + cost
                });
        }
        Bill { total, most: most.unwrap_or(self.zero()) }
    }

    /// A sample of what a solution pays: for the items of each set and the next, where both are present.
    pub fn paid_between_neighbours(&self, solution: &[u32]) -> Vec<f64> {
        let side = solution.len() / self.sets;
        let neighbours = pairs_of(self.sets).enumerate().filter(|(_, [p, q])| p + 1 == *q);
        let paid = neighbours.flat_map(|(pair, [p, q])| {
            (0..side)
                .map(move |group| [p, q].map(|set| solution[set * side + group] as usize))
                .filter(move |&[i, j]| i < self.sizes[p] && j < self.sizes[q])
                .map(move |items| self.cost(pair, [p, q], items).real())
        });
        paid.collect()
    }

    pub fn fingerprint(&self, hasher: &mut impl Hasher) {
        let price = self.price.map(|price| price.real().to_bits());
        (self.items, &self.sizes, price, self.side(), self.total).hash(hasher);
        hasher.write(match &*self.values {
            Values::Whole(costs) => bytemuck::cast_slice(costs),
            Values::Real(values) | Values::Points { coordinates: values, .. } => bytemuck::cast_slice(values),
        });
    }
}
