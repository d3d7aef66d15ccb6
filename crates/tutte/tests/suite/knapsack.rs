//! Knapsacks, by every method, against brute force and a plain table.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use proptest::prelude::*;
use tutte::{
    Cancel, Control, Knapsack, KnapsackFlaw, KnapsackMethod, KnapsackOptions, KnapsackStatus,
    KnapsackTableOptions, Tensor, best_profits, check_knapsack, knapsack, knapsack_batch,
};

use crate::support::{assert_refused, device, has, is_slow, noise, observed_device, seeded_for_i64, vector};

const METHODS: [KnapsackMethod; 3] = [KnapsackMethod::TwoList, KnapsackMethod::Table, KnapsackMethod::States];

/// A profit and a weight.
type Item = (i64, i64);

fn tensors(items: &[Item]) -> [Tensor<i64>; 2] {
    let (profits, weights): (Vec<_>, Vec<_>) = items.iter().copied().unzip();
    [vector(&profits), vector(&weights)]
}

#[track_caller]
pub fn solve(items: &[Item], capacity: u64, options: &KnapsackOptions) -> Knapsack {
    let [profits, weights] = tensors(items);
    let answer = knapsack(&profits, &weights, capacity, options).unwrap();
    assert_eq!(check_knapsack(&profits, &weights, capacity, &answer).unwrap(), None, "{options:?}");
    answer
}

pub fn by(method: KnapsackMethod) -> KnapsackOptions {
    KnapsackOptions::default().method(method)
}

fn brute_force(items: &[Item], room: i64) -> i64 {
    match items {
        [] => 0,
        [(_, weight), rest @ ..] if *weight > room => brute_force(rest, room),
        [(profit, weight), rest @ ..] => {
            brute_force(rest, room).max(profit + brute_force(rest, room - weight))
        }
    }
}

pub fn plain_table(items: &[Item], capacity: usize) -> Vec<u64> {
    let mut row = vec![0; capacity + 1];
    for &(profit, weight) in items.iter().filter(|item| item.0 > 0) {
        for cell in (weight as usize..=capacity).rev() {
            row[cell] = row[cell].max(row[cell - weight as usize] + profit as u64);
        }
    }
    row
}

/// Pisinger's classes, and ties: weights below `range`, and profits that follow them in some way.
fn items(count: std::ops::Range<usize>, range: i64) -> impl Strategy<Value = Vec<Item>> {
    (0..7, prop::collection::vec((0..range, 0..range), count)).prop_map(move |(class, drawn)| {
        let item = |(luck, weight): Item| match class {
            0 => (luck - range / 8, weight),
            1 => (weight + luck % 4, weight),
            2 => (weight + range / 10, weight),
            3 => (weight, weight + range / 10),
            4 => (weight, weight),
            5 => (luck % 3 * (range / 3), weight % 4 * (range / 4)),
            _ => (luck * ((1 << 55) / range).max(1), weight),
        };
        drawn.into_iter().map(item).collect()
    })
}

fn share_of_weight(items: &[Item], percent: i64) -> i64 {
    (items.iter().map(|item| i128::from(item.1)).sum::<i128>() * i128::from(percent) / 100) as i64
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 40 } else { 200 }))]

    #[test]
    fn every_method_agrees_with_brute_force(
        items in prop_oneof![items(0..15, 12), items(0..17, 3000), items(0..17, 1 << 58)],
        percent in 0..105i64,
    ) {
        let capacity = share_of_weight(&items, percent);
        let suited = METHODS.into_iter().filter(|&method| method != KnapsackMethod::Table || capacity < 1 << 20);
        for options in suited.map(by).chain([KnapsackOptions::default()]) {
            let answer = solve(&items, capacity as u64, &options);
            let expected = (brute_force(&items, capacity) as u64, KnapsackStatus::Optimal);
            prop_assert_eq!((answer.profit, answer.status), expected, "{:?}", options);
        }
    }
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 6 } else { 40 }))]

    #[test]
    fn every_method_agrees_with_a_plain_table_on_many_items(items in items(33..140, 400), percent in 5..95i64) {
        let capacity = share_of_weight(&items, percent) as usize;
        let row = plain_table(&items, capacity);
        // Three rows, and so no room for the choices.
        let halving = by(KnapsackMethod::Table).memory_budget(12_000 + 26 * capacity as u64);
        for options in METHODS.map(by).into_iter().chain([KnapsackOptions::default(), halving]) {
            prop_assert_eq!(solve(&items, capacity as u64, &options).profit, row[capacity], "{:?}", options);
        }
        let [profits, weights] = tensors(&items);
        let all = best_profits(&profits, &weights, capacity as u64, &KnapsackTableOptions::default()).unwrap();
        prop_assert_eq!(all.profits.to_vec().unwrap(), row);
    }

    #[test]
    fn a_batch_agrees_with_a_plain_table(
        (count, problems) in (0..70usize).prop_flat_map(|count| {
            (Just(count), prop::collection::vec((items(count..count + 1, 200), 0..105i64), 0..9))
        }),
        budget in prop_oneof![Just(400_000u64), Just(1 << 28)],
    ) {
        let capacities: Vec<i64> = problems.iter().map(|(items, percent)| share_of_weight(items, *percent)).collect();
        let (profits, weights): (Vec<_>, Vec<_>) = problems.iter().flat_map(|(items, _)| items.iter().copied()).unzip();
        let [profits, weights] =
            [profits, weights].map(|all| Tensor::from_shape(&observed_device(), &[problems.len(), count], &all).unwrap());
        let options = KnapsackTableOptions::default().memory_budget(budget);
        let batch = knapsack_batch(&profits, &weights, &vector(&capacities), &options).unwrap();
        prop_assert_eq!((batch.solved, batch.status), (problems.len(), KnapsackStatus::Optimal));
        let (taken, profits, weights) = (batch.taken.to_vec().unwrap(), batch.profits.to_vec().unwrap(), batch.weights.to_vec().unwrap());
        for (at, (items, _)) in problems.iter().enumerate() {
            let chosen = items.iter().zip(&taken[at * count..]).filter(|(_, taken)| **taken == 1);
            let (profit, weight) = chosen.fold((0, 0), |sums, (item, _)| (sums.0 + item.0, sums.1 + item.1));
            prop_assert_eq!([profit as u64, weight as u64], [profits[at], weights[at]]);
            prop_assert!(weight <= capacities[at]);
            prop_assert_eq!(Some(profits[at]), plain_table(items, capacities[at] as usize).pop());
        }
    }
}

/// Groups of nearly equal items, each half the size of the last, after Jooken and others. Bounds do little.
pub fn hard(count: usize, capacity: i64) -> Vec<Item> {
    let item = |i: usize| {
        let base = (capacity >> (1 + i * 8 / count)) + capacity / 1000;
        (base + i64::from(noise(2 * i, 50)), base + i64::from(noise(2 * i + 1, 50)))
    };
    (0..count).map(item).collect()
}

/// Only the last item is odd, like the capacity, so the states reach the optimum in their last steps.
fn late_optimum(count: usize) -> (Vec<Item>, u64) {
    let weights = (1..count).map(|i| 100 + 2 * i64::from(noise(i, 100))).chain([301]);
    (weights.map(|weight| (weight, weight)).collect(), 100 * count as u64 + 1)
}

/// The least budget, in steps of a tenth, within which the states solve it.
pub fn tight_budget(items: &[Item], capacity: u64) -> u64 {
    let fits = |&budget: &u64| {
        solve(items, capacity, &by(KnapsackMethod::States).memory_budget(budget)).status
            == KnapsackStatus::Optimal
    };
    std::iter::successors(Some(20_000), |budget| Some(budget + budget / 10)).find(fits).unwrap()
}

#[test]
fn bounds_are_exact_where_products_pass_64_bits() {
    if !has::<i64>(&device()) {
        return;
    }
    for capacity in [1_000_000_000_000, 1 << 40, (1 << 58) / 3] {
        let [by_states, by_lists] = [KnapsackMethod::States, KnapsackMethod::TwoList]
            .map(|method| solve(&hard(56, capacity), capacity as u64, &by(method)).profit);
        assert_eq!(by_states, by_lists);
    }
}

#[test]
fn forgotten_checkpoints_are_found_again() {
    if !has::<i64>(&device()) {
        return;
    }
    let (items, capacity) = late_optimum(160);
    let steps_within = |budget| {
        static STEPS: AtomicUsize = AtomicUsize::new(0);
        let control = Control::default().progress(|_| _ = STEPS.fetch_add(1, Ordering::Relaxed));
        let answer =
            solve(&items, capacity, &by(KnapsackMethod::States).memory_budget(budget).control(control));
        assert_eq!(Some(answer.profit), plain_table(&items, capacity as usize).pop());
        STEPS.swap(0, Ordering::Relaxed)
    };
    assert!(steps_within(tight_budget(&items, capacity)) > steps_within(1 << 28));
}

#[test]
fn a_stopped_search_has_a_solution_and_a_true_bound() {
    if !has::<i64>(&device()) {
        return;
    }
    let (items, capacity) = late_optimum(100);
    let optimum = plain_table(&items, capacity as usize)[capacity as usize];
    let at_once = Control::default().time_limit(Duration::ZERO);
    let mut first = 0;
    for options in METHODS.map(by).into_iter().chain([KnapsackOptions::default()]) {
        let answer = solve(&items, capacity, &options.control(at_once.clone()));
        assert!(
            answer.status == KnapsackStatus::TimeLimit && (1..optimum).contains(&answer.profit),
            "{answer:?}"
        );
        assert!(answer.upper_bound >= optimum);
        first = answer.profit;
    }
    let cancel = Cancel::default();
    let late = Control::default()
        .cancel(&cancel)
        .progress(move |progress| _ = (progress.steps > 60).then(|| cancel.cancel()));
    let answer = solve(&items, capacity, &by(KnapsackMethod::States).control(late));
    assert!(answer.status == KnapsackStatus::Cancelled && answer.profit > first, "{answer:?}");

    let ([profits, weights], options) = (tensors(&items), KnapsackTableOptions::default().control(at_once));
    assert_eq!(
        best_profits(&profits, &weights, capacity, &options).unwrap().status,
        KnapsackStatus::TimeLimit
    );
    let one = Tensor::from_shape(&device(), &[1, 2], &[3, 4]).unwrap();
    let batch = knapsack_batch(&one, &one, &vector(&[5]), &options).unwrap();
    assert_eq!(
        (batch.solved, batch.status, batch.taken.to_vec().unwrap()),
        (0, KnapsackStatus::TimeLimit, vec![0, 0])
    );
}

#[test]
fn edge_cases_are_answers_and_bad_input_is_named() {
    if !has::<i64>(&device()) {
        return;
    }
    let options = KnapsackOptions::default();
    let chosen = |items: &[Item], capacity| solve(items, capacity, &options).items.to_vec().unwrap();
    assert!(chosen(&[], 5).is_empty());
    assert_eq!(chosen(&[(5, 0), (9, 1), (0, 0), (-1, 0)], 0), [0]);
    assert_eq!(chosen(&[(5, 1), (9, 1)], u64::MAX), [0, 1]);
    // An item that cannot be chosen cannot overflow anything.
    assert_eq!(chosen(&[(i64::MAX, i64::MAX), (i64::MAX - 3, 2), (2, 2)], 3), [1]);

    let refused = |items: &[Item], capacity, options: &KnapsackOptions, words| {
        let [profits, weights] = tensors(items);
        assert_refused(knapsack(&profits, &weights, capacity, options), words);
    };
    refused(&[(1, 1), (0, -2)], 5, &options, "the weight of item 1 is negative");
    refused(&[(1, 1), (i64::MAX, 1)], 1, &options, "with the profit of item 1, the sum would overflow");
    refused(&[(1, 1 << 62), (1, 1 << 62)], 1 << 62, &options, "with the weight of item 1");
    refused(&hard(40, 1 << 40), 1 << 40, &by(KnapsackMethod::Table), "past the limit of 1000000000");
    refused(
        &hard(80, 1 << 20),
        1 << 20,
        &by(KnapsackMethod::Table).memory_budget(10_000),
        "budget of 10000 bytes",
    );
    assert_refused(knapsack(&vector(&[1, 2]), &vector(&[1]), 1, &options), "must be [2]");
    let matrix = |values: [i32; 2]| Tensor::from_shape(&device(), &[2, 1], &values).unwrap();
    let batch = |weights, capacities: [i32; 2]| {
        knapsack_batch(
            &matrix([1, 1]),
            &matrix(weights),
            &vector(&capacities),
            &KnapsackTableOptions::default(),
        )
    };
    assert_refused(batch([1, -1], [1, 1]), "the weight of item 0 of problem 1 is negative");
    assert_refused(batch([1, 1], [1, -1]), "the capacity of problem 1 is -1");
}

#[test]
fn the_checker_rejects_damaged_answers() {
    if !has::<i64>(&device()) {
        return;
    }
    let items = [(60, 10), (100, 20), (120, 30)];
    let ([profits, weights], good) = (tensors(&items), solve(&items, 50, &KnapsackOptions::default()));
    let flaw = |capacity, damage: fn(&mut Knapsack)| {
        let mut answer = good.clone();
        damage(&mut answer);
        check_knapsack(&profits, &weights, capacity, &answer).unwrap()
    };
    assert_eq!(flaw(50, |answer| answer.items = vector(&[2, 2])), Some(KnapsackFlaw::Items));
    assert_eq!(flaw(50, |answer| answer.items = vector(&[1, 3])), Some(KnapsackFlaw::Items));
    assert_eq!(flaw(50, |answer| answer.profit += 1), Some(KnapsackFlaw::Total));
    assert_eq!(flaw(49, |_| ()), Some(KnapsackFlaw::Overweight));
    assert_eq!(flaw(50, |answer| answer.upper_bound += 1), Some(KnapsackFlaw::Bound));
}
