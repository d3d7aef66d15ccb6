//! Where profit follows weight, many items tie with the break item and bounds rule none of them out. But any of
//! their choices that fills the capacity meets the bound, and such choices abound.

use std::cmp::Ordering;

use super::items::{Item, total_weight};
use super::job::Job;
use super::presolve::{Best, Priced, Problem};
use crate::stop::Outcome;
use crate::subset_sum::{CoreSearch, Reach};

/// Fewer ties than this are quick by any method.
const FEW_TIES: usize = 24;

/// The tries at filling. Where the count is bound there may well be no such choice.
const TRIES: usize = 256;
const COUNTED_TRIES: usize = 32;

/// The items that the bound takes whole, and those that it is indifferent to, by ascending weight.
pub(super) struct Ties {
    better: Vec<Item>,
    tied: Vec<Item>,
    reach: Reach,
    keeps_count: bool,
}

impl Ties {
    /// For the bound by ratios, or else for one that is `priced` by count. If all items tie, it lowers the bound
    /// to what their weights can add up to.
    pub fn of(problem: &Problem, priced: Vec<Priced>, best: &mut Best) -> Option<Self> {
        let by_ratio = Self::with(problem, 0, problem.items[problem.split], None);
        if let Some(ties) = by_ratio.as_ref().filter(|ties| ties.tied.len() == problem.items.len()) {
            let Item { profit, weight, .. } = ties.tied[0];
            let most = i128::from(ties.reach.sum) * i128::from(profit) / i128::from(weight);
            best.upper_bound = best.upper_bound.min(most as i64);
        }
        by_ratio.or_else(|| {
            priced
                .into_iter()
                .rev()
                .find_map(|Priced { price, edge, count }| Self::with(problem, price, edge, Some(count)))
        })
    }

    fn with(problem: &Problem, price: i128, edge: Item, count: Option<usize>) -> Option<Self> {
        let cross = |a: &Item, b: &Item| (i128::from(a.profit) - price) * i128::from(b.weight);
        let those = |order| -> Vec<Item> {
            problem
                .items
                .iter()
                .copied()
                .filter(|item| cross(item, &edge).cmp(&cross(&edge, item)) == order)
                .collect()
        };
        let mut tied = Some(those(Ordering::Equal)).filter(|tied| tied.len() >= FEW_TIES)?;
        tied.sort_by_key(|item| item.weight);
        let better = those(Ordering::Greater);
        let counts = match count {
            Some(count) => count.checked_sub(better.len()).map(|count| count..=count)?,
            None => 0..=tied.len(),
        };
        let reach = Reach::of(&tied, problem.capacity - total_weight(&better), counts)?;
        Some(Self { better, tied, reach, keeps_count: count.is_some() })
    }

    /// Offers a choice that fills the capacity as far as it can be, if it finds one within the `allowance`.
    pub fn fill(&self, job: &Job, best: &mut Best, allowance: f64) -> Outcome<()> {
        let Self { better, tied, reach, keeps_count } = self;
        let tries = if *keeps_count { COUNTED_TRIES } else { TRIES };
        let search = CoreSearch { job, numbers: tied, reach, keeps_count: *keeps_count, tries, allowance };
        if let Some((found, _)) = search.run()? {
            best.offer(&[&better[..], &found].concat());
        }
        Ok(())
    }
}
