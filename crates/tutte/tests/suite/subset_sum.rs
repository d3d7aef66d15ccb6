//! Subset sums, by every method, against brute force and against planted answers.

use std::collections::BTreeSet;
use std::time::Duration;

use proptest::prelude::*;
use tutte::{
    Control, KnapsackFlaw, SubsetSumMethod, SubsetSumOptions, SubsetSumStatus, check_signed_subset_sum,
    check_subset_sum, signed_subset_sum, subset_sum,
};

use crate::support::{assert_refused, device, has, is_slow, noise, seeded_for_i64, vector};

fn by(method: SubsetSumMethod) -> SubsetSumOptions {
    SubsetSumOptions::default().method(method)
}

#[track_caller]
pub fn is_found(numbers: &[u64], target: u64, options: &SubsetSumOptions) -> bool {
    let answer = subset_sum(&vector(numbers), target, options).unwrap();
    assert_eq!(check_subset_sum(&vector(numbers), target, &answer).unwrap(), None, "{options:?}");
    assert!(matches!(answer.status, SubsetSumStatus::Found | SubsetSumStatus::None));
    answer.status == SubsetSumStatus::Found
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 30 } else { 150 }))]

    #[test]
    fn every_method_agrees_with_brute_force(
        numbers in prop_oneof![
            prop::collection::vec(0..20u64, 0..9),
            prop::collection::vec((1..5u64).prop_map(|kind| 1000 * kind + kind % 3), 0..30),
            prop::collection::vec(0..1u64 << 15, 0..16),
            prop::collection::vec(0..1u64 << 59, 0..16),
        ],
        mask: u32,
        off in 0..3u64,
    ) {
        let target = off + (0..numbers.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| numbers[bit]).sum::<u64>();
        let sums = numbers.iter().fold(BTreeSet::from([0]), |sums, number| sums.iter().flat_map(|&sum| [sum, sum + number]).collect());
        let mut all = vec![
            SubsetSumOptions::default(),
            by(SubsetSumMethod::TwoList),
            by(SubsetSumMethod::FourList),
            by(SubsetSumMethod::FourList).memory_budget(30_000),
            by(SubsetSumMethod::States),
        ];
        all.extend((target < 1 << 20).then(|| by(SubsetSumMethod::Table)));
        for options in all {
            prop_assert_eq!(is_found(&numbers, target, &options), sums.contains(&target), "{:?}", options);
        }
    }

    #[test]
    fn negative_numbers_agree_with_brute_force(
        numbers in prop::collection::vec(-60..60i64, 0..9),
        target in prop_oneof![Just(0), -150..150i64],
    ) {
        let add = |sums: BTreeSet<i64>, number: &i64| sums.iter().flat_map(|&sum| [sum, sum + number]).chain([*number]).collect();
        let is_a_sum = numbers.iter().filter(|&&number| number != 0).fold(BTreeSet::new(), add).contains(&target);
        let answer = signed_subset_sum(&vector(&numbers), target, &SubsetSumOptions::default()).unwrap();
        prop_assert_eq!(check_signed_subset_sum(&vector(&numbers), target, &answer).unwrap(), None);
        prop_assert_eq!((answer.status == SubsetSumStatus::Found, !answer.items.is_empty()), (is_a_sum || target == 0, is_a_sum));
    }
}

/// With far more bits than numbers, only a sum that was planted is likely to be one.
pub fn numbers(count: usize, bits: u32) -> Vec<u64> {
    let drawn = |i: usize| {
        (u64::from(noise(2 * i, 1 << 32)) << 32 | u64::from(noise(2 * i + 1, 1 << 32))) >> (64 - bits)
    };
    (0..count).map(drawn).collect()
}

#[test]
fn lists_of_many_tiles_find_the_one_subset_and_no_other() {
    if !has::<i64>(&device()) {
        return;
    }
    let numbers = numbers(if is_slow() { 31 } else { 37 }, 56);
    let small = SubsetSumOptions::default().memory_budget(300_000);
    for options in [by(SubsetSumMethod::TwoList), by(SubsetSumMethod::FourList), small.clone()] {
        for every in [2, 3] {
            let planted: Vec<u32> = (1..numbers.len() as u32).step_by(every).collect();
            let target = planted.iter().map(|&place| numbers[place as usize]).sum();
            assert_eq!(
                subset_sum(&vector(&numbers), target, &options).unwrap().items.to_vec().unwrap(),
                planted
            );
            assert!(!is_found(&numbers, target + 2, &options));
        }
    }
    let half = numbers.iter().sum::<u64>() / 2;
    assert_eq!(subset_sum(&vector(&numbers), half, &small).unwrap().method, Some(SubsetSumMethod::FourList));
}

#[test]
fn many_numbers_are_no_obstacle_if_they_are_small_or_alike() {
    if !has::<i64>(&device()) {
        return;
    }
    let dense: Vec<u64> = numbers(3000, 31);
    let options = SubsetSumOptions::default().memory_budget(1 << 26);
    assert!(is_found(&dense, dense.iter().step_by(3).sum(), &options));
    let alike: Vec<u64> = (0..150).map(|i| (1 << 50) + 3 * (i % 4)).collect();
    assert!(is_found(&alike, (70 << 50) + 300, &options));
    assert!(!is_found(&alike, (70 << 50) + 301, &options));
}

#[test]
fn limits_and_bad_input_are_never_taken_for_no_subset() {
    if !has::<i64>(&device()) {
        return;
    }
    let (numbers, options) = (numbers(100, 56), SubsetSumOptions::default());
    let search = |count: usize, options: &SubsetSumOptions| {
        subset_sum(&vector(&numbers[..count]), numbers[..count].iter().sum::<u64>() / 2, options)
    };
    for options in [options.clone(), by(SubsetSumMethod::FourList), by(SubsetSumMethod::States)] {
        let at_once = options.control(Control::default().time_limit(Duration::ZERO));
        assert_eq!(search(30, &at_once).unwrap().status, SubsetSumStatus::TimeLimit);
    }
    assert_refused(search(100, &by(SubsetSumMethod::FourList)), "100 numbers for four lists");
    assert_refused(search(50, &by(SubsetSumMethod::TwoList).memory_budget(1 << 20)), "budget of 1.0 MiB");
    assert_refused(search(100, &options.clone().memory_budget(1 << 20)), "budget of 1.0 MiB");
    assert_refused(
        subset_sum(&vector(&[i64::MAX - 1, -2, 2 - i64::MAX]), 1, &options),
        "with the value of item 1",
    );
    assert_refused(subset_sum(&vector(&[1u64 << 62; 3]), 1 << 63, &options), "the value of item 1");
    assert!(!is_found(&[1, 2], u64::MAX, &options));

    let mut answer = subset_sum(&vector(&[1, 2]), 2, &options).unwrap();
    assert_eq!(check_subset_sum(&vector(&[1, 2]), 3, &answer).unwrap(), Some(KnapsackFlaw::Total));
    answer.items = vector(&[0, 0]);
    assert_eq!(check_subset_sum(&vector(&[1, 2]), 2, &answer).unwrap(), Some(KnapsackFlaw::Items));
}
