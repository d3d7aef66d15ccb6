//! Subset sum: some of the numbers that add up to a target exactly, or the proof by exhaustion that none do.
//!
//! With n numbers, [two](two_lists) or [four lists](four_lists) take 2^(n/2) steps, however large the numbers
//! are, and the [table](bitset) takes n times the target. Where solutions abound, a small [core] has one.

mod bitset;
mod core;
mod counts;
mod four_lists;
mod halves;
mod options;
mod pick;
mod signs;
mod two_lists;

pub(crate) use self::core::CoreSearch;
pub(crate) use self::counts::Reachable;
use self::halves::{cheapest, meet};
pub use self::options::{SubsetSumMethod, SubsetSumOptions};
use self::signs::SignedNumbers;
use crate::algorithms::knapsack::bundles::Bundles;
use crate::algorithms::knapsack::context::KnapsackContext;
use crate::algorithms::knapsack::items::{HostItems, Item, divisor, total_weight};
use crate::algorithms::knapsack::presolve::{BestChoice, KnapsackProblem};
use crate::algorithms::knapsack::states;
use crate::call::Outcome;
use crate::{Index, Result, Tensor};

/// The outcome of a search for a subset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubsetSumStatus {
    /// The items add up to the target.
    Found,
    /// No subset adds up to the target.
    None,
    /// The time limit passed first.
    TimeLimit,
    /// The call was cancelled first.
    Cancelled,
}

crate::call::status!(SubsetSumStatus { Found => "found", None => "none" });

/// The answer to a subset sum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubsetSum {
    /// The positions of the chosen numbers, ascending; empty unless a subset was found. Which of several solutions is
    /// returned may depend on the method, the budget and the device.
    pub items: Tensor<u32>,
    /// Whether a subset was found.
    pub status: SubsetSumStatus,
    /// The last method that ran, or none if the presolve was enough.
    pub method: Option<SubsetSumMethod>,
}

/// Finds some of the numbers that add up to `target`.
///
/// Numbers may be negative, and a zero is never chosen. For a target of zero the subset is empty only if no other adds up
/// to zero. The magnitudes of the numbers that could be chosen must add up to less than 2⁶³ − 1. The device needs i64 and u64.
///
/// ```
/// use tutte::{Device, SubsetSumOptions, SubsetSumStatus, Tensor, subset_sum};
///
/// let numbers = Tensor::from_slice(&Device::auto()?, &[8, 3, 14, 5])?;
/// assert_eq!(subset_sum(&numbers, 16, &SubsetSumOptions::default())?.items.to_vec()?, [0, 1, 3]);
/// assert_eq!(subset_sum(&numbers, 15, &SubsetSumOptions::default())?.status, SubsetSumStatus::None);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "subset-sum", alias = "meet in the middle")]
pub fn subset_sum<I: Index>(
    numbers: &Tensor<I>,
    target: u64,
    options: &SubsetSumOptions,
) -> Result<SubsetSum> {
    find(numbers, target.into(), options)
}

/// As [`subset_sum`], for a target that may be negative.
///
/// ```
/// use tutte::{Device, SubsetSumOptions, Tensor, signed_subset_sum};
///
/// let numbers = Tensor::from_slice(&Device::auto()?, &[8, -3, -14, 5])?;
/// assert_eq!(signed_subset_sum(&numbers, -6, &SubsetSumOptions::default())?.items.to_vec()?, [0, 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn signed_subset_sum<I: Index>(
    numbers: &Tensor<I>,
    target: i64,
    options: &SubsetSumOptions,
) -> Result<SubsetSum> {
    find(numbers, target.into(), options)
}

fn find<I: Index>(numbers: &Tensor<I>, target: i128, options: &SubsetSumOptions) -> Result<SubsetSum> {
    let context = KnapsackContext::new(numbers.device(), &options.allowance)?;
    let useful = SignedNumbers::new(&HostItems::of_numbers(numbers)?, target)?;
    let mut search = SubsetSearch { context: &context, asked: options.method, used: None, presolves: 0 };
    let ending = useful.find(target, |numbers, target| {
        // A search for a sum of zero presolves many times, and may reach no kernel.
        if search.presolves > 0 {
            context.poll(0.0, 0)?;
        }
        search.presolve(numbers, target)
    });
    let (status, mut items) = match ending {
        Ok(Some(items)) => (SubsetSumStatus::Found, items),
        Ok(None) => (SubsetSumStatus::None, Vec::new()),
        Err(stop) => (stop.into_interruption()?.into(), Vec::new()),
    };
    items.sort_unstable();
    Ok(SubsetSum { items: Tensor::from_slice(&context.device, &items)?, status, method: search.used })
}

/// The positions of a solution's numbers in the caller's list, if there is a solution.
type Solution = Option<Vec<u32>>;

fn places(numbers: Vec<Item>) -> Vec<u32> {
    numbers.into_iter().map(|number| number.index).collect()
}

struct SubsetSearch<'a> {
    context: &'a KnapsackContext,
    asked: Option<SubsetSumMethod>,
    used: Option<SubsetSumMethod>,
    presolves: usize,
}

impl SubsetSearch<'_> {
    /// Drops numbers above the target, switches to the complement if its sum is smaller, and divides by the common
    /// divisor. Then solves what is left. Dropping and switching repeat, since each can enable the other.
    fn presolve(&mut self, mut numbers: Vec<Item>, mut target: i64) -> Outcome<Solution> {
        self.presolves += 1;
        // The numbers whose choice is the opposite of the search's, because a complement was taken.
        let mut flipped = std::collections::BTreeSet::new();
        let mut flip = |places: Vec<u32>| {
            places.into_iter().for_each(|place| _ = flipped.insert(place) || flipped.remove(&place))
        };
        while target > 0 {
            numbers.retain(|number| number.weight <= target);
            let (total, unit) = (total_weight(&numbers), divisor(numbers.iter().map(|number| number.weight)));
            if total < target || target % unit != 0 {
                return Ok(None);
            } else if total - target < target {
                flip(places(numbers.clone()));
                target = total - target;
                continue;
            }
            numbers.iter_mut().for_each(|number| {
                (number.weight, number.profit) = (number.weight / unit, number.profit / unit)
            });
            numbers.sort_by_key(|number| number.weight);
            let Some(found) = self.solve(numbers, target / unit)? else {
                return Ok(None);
            };
            flip(places(found));
            break;
        }
        Ok(Some(flipped.into_iter().collect()))
    }

    /// The numbers ascend, and the target is at most half of their sum.
    fn solve(&mut self, numbers: Vec<Item>, target: i64) -> Outcome<Option<Vec<Item>>> {
        if let Some(method) = self.asked {
            return self.run(method, &numbers, target, f64::INFINITY);
        }
        let Some(reach) =
            Reachable::of(&numbers, target, 0..=numbers.len()).filter(|reach| reach.sum == target)
        else {
            return Ok(None);
        };
        let (context, bundles) = (self.context, Bundles::new(numbers, target));
        let sure = cheapest(context, bundles.items.len(), target);
        let cost = sure.map_or(f64::INFINITY, |(_, cost)| cost);
        let search = CoreSearch { context, reach: &reach, keeps_count: false, allowance: cost / 4.0 };
        if let Some((found, method)) = search.run(|_| ())? {
            self.used = method;
            return Ok(Some(found));
        }
        let mut run = |method, allowance| self.run(method, &bundles.items, target, allowance);
        let found = match sure {
            None => run(SubsetSumMethod::States, cost),
            Some((method @ SubsetSumMethod::TwoList, _)) => run(method, cost),
            // Try the states briefly first: equal sums merge into one state, so patterned numbers solve quickly.
            Some((method, _)) => match run(SubsetSumMethod::States, cost / 32.0) {
                Err(stop) if stop.allows_fallback() => run(method, cost),
                ending => ending,
            },
        };
        Ok(found?.map(|found| bundles.unpack(&found)))
    }

    /// Runs one method. Only `States` heeds the allowance.
    fn run(
        &mut self,
        method: SubsetSumMethod,
        numbers: &[Item],
        target: i64,
        allowance: f64,
    ) -> Outcome<Option<Vec<Item>>> {
        self.used = Some(method);
        if method != SubsetSumMethod::States {
            return meet(self.context, method, numbers, target);
        } else if total_weight(numbers) <= target {
            return Ok((total_weight(numbers) == target).then(|| numbers.to_vec()));
        }
        // Nothing short of the target counts.
        let mut best = BestChoice { items: Vec::new(), profit: target - 1, upper_bound: target };
        states::solve(self.context, &KnapsackProblem::new(numbers.to_vec(), target), &mut best, allowance)?;
        Ok((best.profit == target).then_some(best.items))
    }
}
