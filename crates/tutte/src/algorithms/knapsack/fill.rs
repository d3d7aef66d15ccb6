//! Fills the capacity by subset sum. Where profit follows weight, many items tie with the break item and bounds rule
//! none of them out. But any choice of them that fills the capacity meets the bound, and such choices abound.

use std::cmp::Ordering;

use super::context::KnapsackContext;
use super::items::{Item, total_profit, total_weight};
use super::presolve::{BestChoice, CardinalityBound, KnapsackProblem, ratio_gap};
use crate::algorithms::knapsack::subset_sum::{CoreSearch, Reachable};
use crate::call::Outcome;

/// Fewer ties than this are quick by any method.
const FEW_TIES: usize = 24;

/// The items with a better ratio than the break item's, and the weights that the items tied with it can add up to.
pub(super) struct Ties {
    better: Vec<Item>,
    /// An upper bound on any choice that beats the incumbent.
    bound: i128,
    reach: Reachable,
    keeps_count: bool,
}

impl Ties {
    /// Finds the ties under Dantzig's bound, or else under one of the `priced` cardinality bounds. Lowers the
    /// incumbent's upper bound where their weights cannot fill the capacity.
    pub fn of(
        problem: &KnapsackProblem,
        priced: Vec<CardinalityBound>,
        best: &mut BestChoice,
    ) -> Option<Self> {
        let by_count =
            |CardinalityBound { price, edge, count }| Self::with(problem, price, edge, Some(count));
        let ties = Self::with(problem, 0, problem.items[problem.split], None)
            .or_else(|| priced.into_iter().rev().find_map(by_count))?;
        best.upper_bound = ties.bound.clamp(best.profit.into(), best.upper_bound.into()) as i64;
        Some(ties)
    }

    fn with(problem: &KnapsackProblem, price: i128, edge: Item, count: Option<usize>) -> Option<Self> {
        let those = |order| -> Vec<Item> {
            problem
                .items
                .iter()
                .copied()
                .filter(|item| ratio_gap(item, &edge, price).cmp(&0) == order)
                .collect()
        };
        let mut tied = Some(those(Ordering::Equal)).filter(|tied| tied.len() >= FEW_TIES)?;
        tied.sort_by_key(|item| item.weight);
        let better = those(Ordering::Greater);
        let counts = match count {
            Some(count) => count.checked_sub(better.len()).map(|count| count..=count)?,
            None => 0..=tied.len(),
        };
        let room = problem.capacity - total_weight(&better);
        let reach = Reachable::of(&tied, room, counts)?;

        // A choice loses profit by leaving capacity that the ties cannot fill, by flipping an untied item, or by having
        // another count. All three losses are scaled by the break item's weight.
        let (rate, parts) = (i128::from(edge.profit) - price, i128::from(edge.weight));
        let flips =
            problem.items.iter().map(|item| ratio_gap(item, &edge, price).abs()).filter(|&loss| loss > 0);
        let loss = flips
            .chain(count.map(|_| price.abs() * parts))
            .fold(i128::from(room - reach.sum) * rate, i128::min);
        let priced = price * (count.unwrap_or(0) as i128 - better.len() as i128);
        let bound =
            i128::from(total_profit(&better)) + priced + (i128::from(room) * rate - loss).div_euclid(parts);
        Some(Self { better, bound, reach, keeps_count: count.is_some() })
    }

    /// Searches within the `allowance` for tied items that fill the capacity as far as possible. Updates the incumbent
    /// with that choice, and with near misses on the way.
    pub fn fill(&self, context: &KnapsackContext, best: &mut BestChoice, allowance: f64) -> Outcome<()> {
        let Self { better, reach, keeps_count, .. } = self;
        let search = CoreSearch { context, reach, keeps_count: *keeps_count, allowance };
        let mut consider = |tied: &[Item]| best.consider(&[&better[..], tied].concat());
        if let Some((found, _)) = search.run(&mut consider)? {
            consider(&found);
        }
        Ok(())
    }
}
