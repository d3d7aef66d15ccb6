//! Knapsacks whose profit follows their weight, and subset sums of many numbers that are alike.

use proptest::prelude::*;
use tutte::{KnapsackOptions, KnapsackStatus, SubsetSumMethod, SubsetSumOptions};

use crate::knapsack::{by, hard, plain_table, solve};
use crate::subset_sum::is_found;
use crate::support::{device, has, is_slow, noise, seeded_for_i64};

/// Amounts of about `size`: any, of a few values, near each other, ending in 99, mostly so, and nearly all round.
fn amounts(kind: usize, count: usize, size: usize, seed: usize) -> Vec<u64> {
    let drawn = |place: usize, limit: usize| u64::from(noise((seed << 20) + place, limit));
    let amount = |place: usize| match kind {
        0 => 1 + drawn(place, size),
        1 => 1 + drawn(count + drawn(place, 8) as usize, size),
        2 => size as u64 + drawn(place, size / 100),
        3 => drawn(place, size / 100) * 100 + 99,
        4 => drawn(place, size / 100) * 100 + if place % 50 == 7 { 49 } else { 99 },
        _ => (1 + drawn(place, size / 100)) * 100 + if place < 3 { 1 + drawn(count + place, 99) } else { 0 },
    };
    (0..count).map(amount).collect()
}

fn sum_of_some(amounts: &[u64], tenths: u32) -> u64 {
    (0..).zip(amounts).filter(|&(place, _)| noise(place, 10) < tenths).map(|(_, amount)| amount).sum()
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 5 } else { 60 }))]

    /// No table and no list of states could hold these within the budget.
    #[test]
    fn a_sum_of_large_amounts_is_found_and_filled(kind in 0..6usize, count in prop_oneof![9 => 150..500usize, 1 => Just(20_000)], tenths in 1..10u32, seed in 0..1000usize) {
        let amounts = amounts(kind, count, if is_slow() { 1 << 20 } else { 1 << 26 }, seed);
        let target = sum_of_some(&amounts, tenths);
        prop_assert!(is_found(&amounts, target, &SubsetSumOptions::default().memory_budget(1 << 26)));
        let items: Vec<_> = amounts.iter().map(|&amount| (3 * amount as i64, amount as i64)).collect();
        let found = solve(&items, target, &KnapsackOptions::default().memory_budget(1 << 26));
        prop_assert_eq!((found.status, found.profit), (KnapsackStatus::Optimal, 3 * target));
    }

    #[test]
    fn any_target_among_small_amounts_agrees_with_a_plain_table(
        kind in 0..6usize, count in 20..120usize,
        percent in 1..99u64,
        bonus in prop_oneof![Just(0i64), Just(3), Just(150), Just(-40)],
others in prop_oneof![Just(0usize), 1..9usize],
        seed in 0..1000usize,
    ) {
        let amounts = amounts(kind, count, 3000, seed);
        let target = amounts.iter().sum::<u64>() * percent / 100;
        let items = |bonus| amounts.iter().map(|&amount| (amount as i64 + bonus, amount as i64)).collect::<Vec<_>>();
        let exists = plain_table(&items(0), target as usize)[target as usize] == target;
        for options in [SubsetSumOptions::default(), SubsetSumOptions::default().method(SubsetSumMethod::Table)] {
            prop_assert_eq!(is_found(&amounts, target, &options), exists);
        }
        let mut items = items(bonus);
        (0..).zip(&mut items[..others]).for_each(|(place, item)| item.0 += i64::from(noise(seed + place, 61)) - 30);
        let found = solve(&items, target, &KnapsackOptions::default());
        prop_assert_eq!(Some(found.profit), plain_table(&items, target as usize).pop());
    }
}

/// Two lists of a core of such amounts would take many GiB.
#[test]
fn amounts_of_44_bits_are_filled_as_far_as_their_remainders_allow() {
    if !has::<i64>(&device()) || is_slow() {
        return;
    }
    let amount = |place| {
        (u64::from(noise(place, 1 << 20)) << 20 | u64::from(noise(place + 999, 1 << 20))) * 16
            + u64::from(place < 2)
    };
    let amounts: Vec<_> = (0..400).map(amount).collect();
    let round = amounts.iter().sum::<u64>() / 48 * 16;
    let options = SubsetSumOptions::default().memory_budget(1 << 27);
    assert!(is_found(&amounts, round + 2, &options) && !is_found(&amounts, round + 3, &options));
    let items: Vec<_> = amounts.iter().map(|&amount| (amount as i64, amount as i64)).collect();
    let found = solve(&items, round + 9, &KnapsackOptions::default().memory_budget(1 << 27));
    assert_eq!((found.status, found.profit), (KnapsackStatus::Optimal, round + 2));
}

/// The bound by count takes as many items as fit, and they can fill the capacity.
#[test]
fn a_bonus_for_each_item_is_no_obstacle() {
    if !has::<i64>(&device()) || is_slow() {
        return;
    }
    let mut weights = amounts(0, 300, 1 << 28, 1);
    weights.sort_unstable();
    let capacity = weights[..150].iter().sum::<u64>() + weights[150] * 9 / 10;
    let items: Vec<_> = weights.iter().map(|&weight| (weight as i64 + 10_000_000, weight as i64)).collect();
    let found = solve(&items, capacity, &KnapsackOptions::default().memory_budget(1 << 26));
    assert_eq!((found.status, found.profit), (KnapsackStatus::Optimal, capacity + 150 * 10_000_000));
}

#[test]
fn when_memory_ends_the_best_choice_and_its_bound_are_kept() {
    if !has::<i64>(&device()) {
        return;
    }
    let (items, capacity) = (hard(160, 200_000), 200_000);
    let optimum = plain_table(&items, capacity)[capacity];
    let within =
        |options: KnapsackOptions, bytes| solve(&items, capacity as u64, &options.memory_budget(bytes));
    let greedy = within(KnapsackOptions::default(), 0);
    for options in [KnapsackOptions::default(), by(tutte::KnapsackMethod::States)] {
        let found = within(options, 40_000);
        assert_eq!([greedy.status, found.status], [KnapsackStatus::MemoryLimit; 2]);
        assert!(
            greedy.profit < found.profit && found.profit <= optimum && optimum <= found.upper_bound,
            "{found:?}"
        );
    }
}
