//! Presolve on the host: a greedy solution, upper bounds, and the items that those bounds fix.

use std::cmp::Reverse;
use std::iter::successors;

use super::bundles::Bundles;
use super::context::KnapsackContext;
use super::items::{Item, total_profit, total_weight};
use crate::call::Outcome;

/// Items with positive weights and profits. Each fits alone, but they do not all fit together.
pub(crate) struct KnapsackProblem {
    /// From the best ratio of profit to weight to the worst.
    pub items: Vec<Item>,
    pub capacity: i64,
    /// The *break item*, which is the first that does not fit after all before it.
    pub split: usize,
    /// The total weight and profit of the items before the break item.
    pub weight: i64,
    pub profit: i64,
}

/// The best solution so far, and a bound on any other.
pub(crate) struct BestChoice {
    pub items: Vec<Item>,
    pub profit: i64,
    pub upper_bound: i64,
}

impl BestChoice {
    pub fn consider(&mut self, items: &[Item]) {
        if total_profit(items) > self.profit {
            self.profit = total_profit(items);
            self.items = items.to_vec();
        }
    }

    pub fn is_optimal(&self) -> bool {
        self.profit >= self.upper_bound
    }
}

/// A cardinality bound: the price (Lagrange multiplier) on each item, the break item at that price, and the count.
#[derive(Clone, Copy)]
pub(super) struct CardinalityBound {
    pub price: i128,
    pub edge: Item,
    pub count: usize,
}

/// Positive if `a` has the better ratio of `profit − price` to weight. It is the difference times both weights.
pub(super) fn ratio_gap(a: &Item, b: &Item, price: i128) -> i128 {
    let cross = |a: &Item, b: &Item| (i128::from(a.profit) - price) * i128::from(b.weight);
    cross(a, b) - cross(b, a)
}

/// Sorts by the ratio of `profit − price` to weight, and returns the break item and the weight before it.
fn sort(items: &mut [Item], price: i128, capacity: i64) -> (usize, i64) {
    items.sort_by(|a, b| 0.cmp(&ratio_gap(a, b, price)));
    fitting(items.iter().take_while(|item| i128::from(item.profit) > price).map(|item| item.weight), capacity)
}

/// How many of the first values stay within `limit`, and their sum.
fn fitting(values: impl Iterator<Item = i64>, limit: i64) -> (usize, i64) {
    let sums = values.scan(0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    (1..).zip(sums.take_while(|&sum| sum <= limit)).last().unwrap_or((0, 0))
}

/// Drops each item that does not fit together with all the items that dominate it (no heavier, no less profitable).
/// Some optimum takes an item only together with those, since an exchange for one of them loses nothing.
pub(crate) fn drop_dominated(items: &mut Vec<Item>, capacity: u64) {
    let mut profits: Vec<_> = items.iter().map(|item| Reverse(item.profit)).collect();
    profits.sort_unstable();
    profits.dedup();
    items.sort_by_key(|item| (item.weight, Reverse(item.profit)));
    // A Fenwick tree of the weights so far, from the greatest profit down.
    let mut tree = vec![0; profits.len()];
    items.retain(|item| {
        let rank = profits.partition_point(|profit| profit.0 > item.profit);
        for node in
            successors(Some(rank), |node| Some(node | (node + 1))).take_while(|&node| node < profits.len())
        {
            tree[node] += item.weight as u64;
        }
        successors(Some(rank), |node| (node & (node + 1)).checked_sub(1)).map(|node| tree[node]).sum::<u64>()
            <= capacity
    });
}

impl KnapsackProblem {
    pub fn new(mut items: Vec<Item>, capacity: i64) -> Self {
        let (split, weight) = sort(&mut items, 0, capacity);
        Self { profit: total_profit(&items[..split]), items, capacity, split, weight }
    }

    /// Takes each item in turn if it fits. The bound is Dantzig's, which takes part of the break item.
    pub fn greedy(&self) -> BestChoice {
        let (mut room, edge) = (self.capacity, self.items[self.split]);
        let fits = |item: &Item| (item.weight <= room).then(|| room -= item.weight).is_some();
        let part =
            i128::from(self.capacity - self.weight) * i128::from(edge.profit) / i128::from(edge.weight);
        let mut best = BestChoice { items: Vec::new(), profit: 0, upper_bound: self.profit + part as i64 };
        best.consider(&self.items.iter().copied().filter(fits).collect::<Vec<_>>());
        best
    }

    /// Whether a solution with the profit `wanted` may differ from the break solution in the item at `at` (Dembo and
    /// Hammer, 1980).
    pub fn may_flip(&self, at: usize, capacity: i64, wanted: i64) -> bool {
        let (item, edge, sign) =
            (self.items[at], self.items[self.split], if at < self.split { -1 } else { 1 });
        let room = capacity - (self.weight + sign * item.weight);
        let lack = wanted - (self.profit + sign * item.profit);
        i128::from(room) * i128::from(edge.profit) >= i128::from(lack) * i128::from(edge.weight)
    }

    /// The items that any solution better than `best` has, and those that it may have.
    pub fn reduced(&self, best: &BestChoice) -> Reduction {
        let (mut fixed, mut free) = (Vec::new(), Vec::new());
        for (at, &item) in self.items.iter().enumerate() {
            if self.may_flip(at, self.capacity, best.profit + 1) {
                free.push(item);
            } else if at < self.split {
                fixed.push(item);
            }
        }
        let capacity = self.capacity - total_weight(&fixed);
        Reduction { fixed, free: Bundles::new(free, capacity), capacity }
    }

    pub fn whole(&self) -> Reduction {
        Reduction {
            fixed: Vec::new(),
            free: Bundles::new(self.items.clone(), self.capacity),
            capacity: self.capacity,
        }
    }

    /// Tightens the upper bound by a cardinality constraint. That pays where the number of items is what binds, as with
    /// profits that are the weights plus or minus a constant (Martello and Toth, 1997). Any price per item gives a
    /// bound; this bisects for the best, and returns the prices found to attain it.
    pub(super) fn bound_by_count(
        &self,
        context: &KnapsackContext,
        best: &mut BestChoice,
    ) -> Outcome<Vec<CardinalityBound>> {
        let mut items = self.items.clone();
        let greatest =
            items.iter().map(|item| item.profit.max(item.weight)).max().map_or(0, |most| most.min(1 << 62));
        items.sort_unstable_by_key(|item| item.weight);
        let (most, _) = fitting(items.iter().map(|item| item.weight), self.capacity);
        items.sort_unstable_by_key(|item| Reverse(item.profit));
        let (too_few, _) = fitting(items.iter().map(|item| item.profit), best.profit);
        let (count, mut prices) = match self.split {
            split if split == most => (most, 1..i128::from(greatest)),
            split if split <= too_few => (too_few + 1, -i128::from(greatest)..0),
            _ => return Ok(Vec::new()),
        };
        let mut priced = Vec::new();
        while !prices.is_empty() && !best.is_optimal() {
            context.poll(0.0, 0)?;
            let price = prices.start + (prices.end - prices.start) / 2;
            let (split, weight) = sort(&mut items, price, self.capacity);
            let edge = items.get(split).filter(|item| i128::from(item.profit) > price);
            let room = i128::from(self.capacity - weight);
            let part =
                edge.map_or(0, |edge| room * (i128::from(edge.profit) - price) / i128::from(edge.weight));
            let bound =
                i128::from(total_profit(&items[..split])) + part + price * (count as i128 - split as i128);
            if bound < best.upper_bound.into() {
                priced.clear();
            }
            priced.extend(edge.filter(|_| bound <= best.upper_bound.into()).map(|&edge| CardinalityBound {
                price,
                edge,
                count,
            }));
            best.upper_bound = bound.clamp(best.profit.into(), best.upper_bound.into()) as i64;
            let has_too_many = split + usize::from(edge.is_some() && room > 0) > count;
            prices = if has_too_many { price + 1..prices.end } else { prices.start..price };
        }
        Ok(priced)
    }
}

/// The reduced problem: the fixed items, the free ones, and the capacity left for the free ones.
pub(crate) struct Reduction {
    fixed: Vec<Item>,
    pub free: Bundles,
    pub capacity: i64,
}

impl Reduction {
    /// Ends the search, given the best choice of the free items.
    pub fn settle(&self, chosen: Vec<Item>, best: &mut BestChoice) {
        best.consider(&[&self.fixed[..], &self.free.unpack(&chosen)].concat());
        best.upper_bound = best.profit;
    }
}
