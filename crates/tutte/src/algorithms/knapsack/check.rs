//! Checks of answers, on the host. No short proof of optimality, or of there being no subset, is known.

use super::items::HostItems;
use super::{Knapsack, KnapsackStatus};
use crate::{Device, Index, Result, SubsetSum, SubsetSumStatus, Tensor};

/// Something that shows an answer to a knapsack or a subset sum to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KnapsackFlaw {
    /// The items do not ascend, or one does not exist.
    Items,
    /// The items do not add up to what the answer says, or to the target.
    Total,
    /// The items weigh more than the capacity.
    Overweight,
    /// The bound is below the profit, or does not agree with the status.
    Bound,
    /// An item is taken more often than its quantity allows, or has no count.
    Counts,
}

/// The profit and the weight of so many copies of the items, if they are a set of the given ones.
fn totals<I: Index>(given: &HostItems<I>, items: &[u32], count: impl Fn(usize) -> u64) -> Option<[i128; 2]> {
    let is_set =
        items.is_sorted_by(|a, b| a < b) && items.last().is_none_or(|&last| (last as usize) < given.count);
    let total = |side: usize| {
        let amount =
            |(at, &item): (usize, &u32)| given.get(0, item as usize)[side].saturating_mul(count(at).into());
        items.iter().enumerate().map(amount).fold(0, i128::saturating_add)
    };
    is_set.then(|| [0, 1].map(total))
}

/// Proves that the items fit and bring the profit stated, or returns a flaw. It does not prove the bound.
pub fn check_knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacity: u64,
    answer: &Knapsack,
) -> Result<Option<KnapsackFlaw>> {
    check_copies(profits.device(), &HostItems::new(profits, weights, false)?, |_| Some(1), capacity, answer)
}

/// As [`check_knapsack`], and proves that no item is taken more often than its quantity allows.
pub fn check_bounded_knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    quantities: &Tensor<I>,
    capacity: u64,
    answer: &Knapsack,
) -> Result<Option<KnapsackFlaw>> {
    let given = HostItems::new(profits, weights, false)?;
    let quantities = given.quantities(quantities, profits.device())?;
    check_copies(profits.device(), &given, |item| quantities[item], capacity, answer)
}

/// As [`check_knapsack`], for any number of copies of each item.
pub fn check_unbounded_knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacity: u64,
    answer: &Knapsack,
) -> Result<Option<KnapsackFlaw>> {
    check_copies(profits.device(), &HostItems::new(profits, weights, false)?, |_| None, capacity, answer)
}

fn check_copies<I: Index>(
    device: &Device,
    given: &HostItems<I>,
    quantity: impl Fn(usize) -> Option<u64>,
    capacity: u64,
    answer: &Knapsack,
) -> Result<Option<KnapsackFlaw>> {
    let (items, counts) = (answer.items.read_on(device)?, answer.counts.read_on(device)?);
    let is_allowed =
        |(&item, count): (&u32, &u64)| (1..=quantity(item as usize).unwrap_or(u64::MAX)).contains(count);
    let is_optimal = answer.status == KnapsackStatus::Optimal;
    Ok(match totals(given, &items, |at| counts.get(at).copied().unwrap_or(1)) {
        None => Some(KnapsackFlaw::Items),
        Some(totals) if totals != [answer.profit, answer.weight].map(i128::from) => Some(KnapsackFlaw::Total),
        _ if counts.len() != items.len() || !items.iter().zip(&counts).all(is_allowed) => {
            Some(KnapsackFlaw::Counts)
        }
        _ if answer.weight > capacity => Some(KnapsackFlaw::Overweight),
        _ if answer.upper_bound < answer.profit || is_optimal != (answer.upper_bound == answer.profit) => {
            Some(KnapsackFlaw::Bound)
        }
        _ => None,
    })
}

/// Proves that a subset which was found adds up to the target, or returns a flaw. Any other answer must
/// have no items.
pub fn check_subset_sum<I: Index>(
    numbers: &Tensor<I>,
    target: u64,
    answer: &SubsetSum,
) -> Result<Option<KnapsackFlaw>> {
    check_sum(numbers, target.into(), answer)
}

/// As [`check_subset_sum`], for a target that may be negative.
pub fn check_signed_subset_sum<I: Index>(
    numbers: &Tensor<I>,
    target: i64,
    answer: &SubsetSum,
) -> Result<Option<KnapsackFlaw>> {
    check_sum(numbers, target.into(), answer)
}

fn check_sum<I: Index>(
    numbers: &Tensor<I>,
    target: i128,
    answer: &SubsetSum,
) -> Result<Option<KnapsackFlaw>> {
    let is_found = answer.status == SubsetSumStatus::Found;
    Ok(match totals(&HostItems::of_numbers(numbers)?, &answer.items.read_on(numbers.device())?, |_| 1) {
        Some([sum, _]) if is_found => (sum != target).then_some(KnapsackFlaw::Total),
        _ => (!answer.items.is_empty()).then_some(KnapsackFlaw::Items),
    })
}
