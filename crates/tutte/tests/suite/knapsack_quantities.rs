//! Bounded and unbounded knapsacks against a plain table.

use proptest::prelude::*;
use tutte::{
    Knapsack, KnapsackFlaw, KnapsackMethod, KnapsackOptions, KnapsackStatus, Tensor, bounded_knapsack,
    check_bounded_knapsack, check_knapsack, check_unbounded_knapsack, unbounded_knapsack,
};

use crate::knapsack::by;
use crate::support::{assert_refused, device, has, is_slow, seeded_for_i64, vector};

/// Items of a profit, a weight and a quantity, as three tensors.
fn tensors(items: &[[i64; 3]]) -> [Tensor<i64>; 3] {
    [0, 1, 2].map(|field| vector(&Vec::from_iter(items.iter().map(|item| item[field]))))
}

fn solve(items: &[[i64; 3]], capacity: u64, options: &KnapsackOptions) -> tutte::Result<Knapsack> {
    let [profits, weights, quantities] = tensors(items);
    let answer = bounded_knapsack(&profits, &weights, &quantities, capacity, options)?;
    assert_eq!(check_bounded_knapsack(&profits, &weights, &quantities, capacity, &answer)?, None);
    assert_eq!(answer.status, KnapsackStatus::Optimal);
    Ok(answer)
}

fn by_table(items: &[[i64; 3]], capacity: usize) -> u64 {
    let mut best = vec![0; capacity + 1];
    for &[profit, weight, quantity] in items {
        for room in (0..=capacity).rev() {
            let copies = (0..=quantity).take_while(|copies| copies * weight <= room as i64);
            best[room] =
                copies.map(|copies| best[room - (copies * weight) as usize] + copies * profit).max().unwrap();
        }
    }
    best[capacity] as u64
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 30 } else { 400 }))]

    #[test]
    fn quantities_agree_with_a_plain_table(
        drawn in prop::collection::vec((-2..12i64, 0..14i64, prop_oneof![0..6i64, 0..200i64, Just(i64::MAX)]), 0..8),
        slope in 0..3i64,
        unit in 1..3i64,
        capacity in 0..400usize,
    ) {
        let item = |&(more, weight, quantity): &(i64, i64, i64)| [more + slope * weight, unit * weight, if weight == 0 { quantity % 9 } else { quantity }];
        let items: Vec<_> = drawn.iter().map(item).collect();
        for options in [KnapsackOptions::default(), by(KnapsackMethod::Table), by(KnapsackMethod::States)] {
            prop_assert_eq!(solve(&items, capacity as u64, &options).unwrap().profit, by_table(&items, capacity));
        }
    }
}

#[test]
fn huge_quantities_are_fixed_by_the_presolve() {
    if !has::<i64>(&device()) {
        return;
    }
    // Copies of 3 bring the most, but two of 5 fill what three of them leave over.
    let ([profits, weights, _], options) =
        (tensors(&[[9, 3, 0], [14, 5, 0], [1, 2, 0]]), KnapsackOptions::default());
    let capacity = 3 * 10u64.pow(17) + 1;
    let best = unbounded_knapsack(&profits, &weights, capacity, &options).unwrap();
    assert_eq!(
        (best.counts.to_vec().unwrap(), best.profit),
        (vec![10u64.pow(17) - 3, 2], 9 * 10u64.pow(17) + 1)
    );
    assert_eq!(check_unbounded_knapsack(&profits, &weights, capacity, &best).unwrap(), None);
    assert_eq!(check_knapsack(&profits, &weights, capacity, &best).unwrap(), Some(KnapsackFlaw::Counts));
}

#[test]
fn bad_quantities_are_refused() {
    if !has::<i64>(&device()) {
        return;
    }
    let options = KnapsackOptions::default();
    assert_refused(solve(&[[1, 1, 1], [1, 1, -1]], 5, &options), "the quantity of item 1 is negative");
    assert_refused(solve(&[[1, -1, 1]], 5, &options), "the weight of item 0 is negative");
    assert_refused(
        solve(&[[0, 0, i64::MAX], [1, 0, i64::MAX]], 5, &options),
        "item 1 has a profit, no weight and no limit",
    );
    assert_refused(solve(&[[1 << 40, 1, i64::MAX]], u64::MAX, &options), "of item 0, the sum would overflow");
    assert_refused(
        bounded_knapsack(&vector(&[1]), &vector(&[1]), &vector(&[1, 1]), 5, &options),
        "the quantity tensor",
    );
    assert_refused(
        bounded_knapsack(&vector(&[1u32]), &vector(&[0]), &vector(&[u32::MAX]), 5, &options),
        "no limit",
    );
}
