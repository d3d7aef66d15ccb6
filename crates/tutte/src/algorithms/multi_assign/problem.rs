//! The problem on the host, with the costs' type as a run-time value.
//!
//! A solution is `[sets, groups]`: each group's item of each set. Every set is padded with absent (dummy) items. In a
//! solution it is padded to the number of groups. In the bounds' matrices it is padded to the *side*, which may be
//! less.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::bases::Bases;
use super::plan::pairs_of;
use crate::ElementType;
use crate::costs::Number;

/// The number of groups that a search starts with, unless the caller sets one.
const FIRST_GROUPS: usize = 64;

/// A forbidden pair costs infinity, or the greatest i64.
pub(super) enum HostValues {
    Whole(Vec<i64>),
    Real(Vec<f64>),
    Points { coordinates: Vec<f64>, dimensions: usize },
}

#[derive(Clone)]
pub(super) struct MultiProblem {
    pub sets: usize,
    /// The stored length of every set, and how many items of each are present.
    pub items: usize,
    pub sizes: Vec<usize>,
    pub price: Option<Number>,
    pub most_groups: Option<usize>,
    pub values: Arc<HostValues>,
    /// Empty until the costs are validated.
    pub bases: Arc<Bases>,
    pub total: ElementType,
}

impl MultiProblem {
    pub const MAX_SIDE: usize = 1 << 14;

    /// The side of the bounds' matrices: the items of a set or, with a price, those of the three largest sets.
    ///
    /// With room for the items of any three sets, a solution with more groups than that still restricts to each triple
    /// of sets. Averaged over all namings of the absent items, those restrictions agree on the pairs that they share,
    /// which is all that any of the bounds assumes. So the bounds hold for that solution too.
    pub fn side(&self) -> usize {
        if self.price.is_none() {
            return self.items;
        }
        let mut sizes = self.sizes.clone();
        sizes.sort_unstable();
        sizes.iter().rev().take(3).sum()
    }

    /// The number of groups that the search starts with, and the most that it may grow to.
    pub fn groups(&self) -> RangeInclusive<usize> {
        let (side, items) = (self.side(), self.sizes.iter().sum());
        let within = |groups: usize| if self.price.is_some() { groups.clamp(side, items) } else { side };
        within(self.most_groups.unwrap_or(FIRST_GROUPS))..=within(self.most_groups.unwrap_or(items))
    }

    pub fn pairs(&self) -> usize {
        self.sets * (self.sets - 1) / 2
    }

    /// The number of pairs of items that a solution pays for, absent ones included.
    pub fn terms(&self) -> usize {
        self.pairs() * self.side()
    }

    pub fn zero(&self) -> Number {
        Number::zero(self.total)
    }

    /// The cost between item i of set p and item j of set q. `pair` is the number of the pair (p, q).
    #[inline]
    pub fn cost(&self, pair: usize, [p, q]: [usize; 2], [i, j]: [usize; 2]) -> Number {
        match (i < self.sizes[p], j < self.sizes[q], self.price) {
            (true, false, Some(price)) | (false, true, Some(price)) => return price,
            (false, false, _) => return self.zero(),
            _ => {}
        }
        match &*self.values {
            HostValues::Whole(costs) => Number::Whole(costs[(pair * self.items + i) * self.items + j].into()),
            HostValues::Real(costs) => Number::Real(costs[(pair * self.items + i) * self.items + j]),
            HostValues::Points { coordinates, dimensions } => {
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

    /// The reduced cost: `cost` minus the bases of its two items.
    #[inline]
    pub fn above(&self, cost: Number, pair: usize, items: [usize; 2]) -> Number {
        self.bases.above(cost, pair, self.items, items)
    }

    /// Repairs a solution: an item that is forbidden beside an earlier one moves to a group of its own. The problem
    /// must have a price.
    pub fn repaired(&self, solution: &[u32]) -> Vec<u32> {
        let groups = solution.len() / self.sets;
        let (mut sets, absent) =
            (Vec::from_iter(solution.chunks_exact(groups).map(<[u32]>::to_vec)), self.items as u32);
        for (pair, [p, q]) in pairs_of(self.sets).enumerate() {
            for group in 0..groups {
                if self.cost(pair, [p, q], [p, q].map(|set| sets[set][group] as usize)).forbids() {
                    sets.iter_mut().for_each(|items| items.push(absent));
                    let last = sets[q].len() - 1;
                    sets[q].swap(group, last);
                }
            }
        }
        sets.concat()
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
        (self.items, &self.sizes, price, self.groups(), self.total).hash(hasher);
        hasher.write(match &*self.values {
            HostValues::Whole(costs) => bytemuck::cast_slice(costs),
            HostValues::Real(values) | HostValues::Points { coordinates: values, .. } => {
                bytemuck::cast_slice(values)
            }
        });
    }
}
