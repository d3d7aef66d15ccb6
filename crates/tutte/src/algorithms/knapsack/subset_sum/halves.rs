//! Meet in the middle. The bitset and the lists find only each half's share of the target. Each half is then a far
//! smaller subset-sum problem.

use super::{SubsetSumMethod, bitset, four_lists, two_lists};
use crate::algorithms::knapsack::context::KnapsackContext;
use crate::algorithms::knapsack::items::{Item, total_weight};
use crate::call::Outcome;

/// The list method that fits the budget, two lists if possible and else four, and its cost.
fn by_lists(context: &KnapsackContext, numbers: usize) -> Option<(SubsetSumMethod, f64)> {
    let (method, each) = match two_lists::require_room(context, numbers) {
        Ok(()) => (SubsetSumMethod::TwoList, context.tuning.sum_cost),
        Err(_) => four_lists::PieceMemoryPlan::new(context, numbers)
            .ok()
            .map(|_| (SubsetSumMethod::FourList, context.tuning.joined_sum_cost))?,
    };
    Some((method, each * 2f64.powf(numbers as f64 / 2.0 + 1.0) + numbers as f64 * context.tuning.row_cost))
}

/// The cheapest of the methods that fit, and its cost.
pub(super) fn cheapest(
    context: &KnapsackContext,
    numbers: usize,
    target: i64,
) -> Option<(SubsetSumMethod, f64)> {
    let by_table = bitset::cost(context, numbers, target).map(|cost| (SubsetSumMethod::Table, cost));
    by_lists(context, numbers).into_iter().chain(by_table).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Some of the numbers that add up to the target, by the table or by lists.
pub(super) fn meet(
    context: &KnapsackContext,
    method: SubsetSumMethod,
    numbers: &[Item],
    target: i64,
) -> Outcome<Option<Vec<Item>>> {
    let search = match method {
        SubsetSumMethod::TwoList => two_lists::share,
        SubsetSumMethod::FourList => four_lists::share,
        _ => bitset::share,
    };
    let halves = halved(numbers);
    search(context, halves, target)?
        .map(|share| recover_subset(context, method, halves, [share, target - share]))
        .transpose()
}

pub(super) fn halved(numbers: &[Item]) -> [&[Item]; 2] {
    numbers.split_at(numbers.len().div_ceil(2)).into()
}

/// Recovers the numbers that make up each half's share, which `method` found.
pub(super) fn recover_subset(
    context: &KnapsackContext,
    method: SubsetSumMethod,
    halves: [&[Item]; 2],
    shares: [i64; 2],
) -> Outcome<Vec<Item>> {
    // Recovery by table takes as long as the search, so it may be stopped. By lists it takes next to no time.
    let context =
        &if method == SubsetSumMethod::Table { context.silent() } else { context.uninterruptible() };
    let mut chosen = Vec::new();
    for (half, share) in halves.into_iter().zip(shares) {
        let half: Vec<_> = half.iter().copied().filter(|number| number.weight <= share).collect();
        let found = match cheapest(context, half.len(), share) {
            _ if total_weight(&half) == share => Some(half),
            _ if half.len() <= two_lists::FEW => two_lists::among_few(context, &half, share)?,
            best => meet(context, best.map_or(method, |(method, _)| method), &half, share)?,
        };
        chosen.extend(found.expect("the share is a sum of this half"));
    }
    Ok(chosen)
}
