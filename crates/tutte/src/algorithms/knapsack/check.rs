//! Checks of answers, on the host. No short proof of optimality, or of there being no subset, is known.

use super::items::HostItems;
use super::{Knapsack, KnapsackStatus};
use crate::{Index, Result, SubsetSum, SubsetSumStatus, Tensor};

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
}

/// The profit and the weight of the items, if they are a set of the given ones.
fn totals<I: Index>(given: &HostItems<I>, items: Vec<u32>) -> Option<[i128; 2]> {
    let is_set =
        items.is_sorted_by(|a, b| a < b) && items.last().is_none_or(|&last| (last as usize) < given.count);
    let amounts = items.iter().map(|&item| given.get(0, item as usize));
    is_set.then(|| amounts.fold([0, 0], |sums, own| [sums[0] + own[0], sums[1] + own[1]]))
}

/// Proves that the items fit and bring the profit stated, or returns a flaw. It does not prove the bound.
pub fn check_knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacity: u64,
    answer: &Knapsack,
) -> Result<Option<KnapsackFlaw>> {
    let is_optimal = answer.status == KnapsackStatus::Optimal;
    Ok(match totals(&HostItems::new(profits, weights, false)?, answer.items.read_on(profits.device())?) {
        None => Some(KnapsackFlaw::Items),
        Some(totals) if totals != [answer.profit, answer.weight].map(i128::from) => Some(KnapsackFlaw::Total),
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
    let is_found = answer.status == SubsetSumStatus::Found;
    Ok(match totals(&HostItems::of_numbers(numbers)?, answer.items.read_on(numbers.device())?) {
        Some([sum, _]) if is_found => (sum != target.into()).then_some(KnapsackFlaw::Total),
        _ => (!answer.items.is_empty()).then_some(KnapsackFlaw::Items),
    })
}
