//! Multidimensional assignments with large constants, forbidden pairs, far points and many groups.

use std::time::Duration;

use ndarray::{Array3, s};
use proptest::prelude::*;
use tutte::{
    Control, MultiFlaw, MultiOptions, MultiStatus, MultiStop, Tensor, check_multi_assignment, multi_assign,
};

use crate::multi_assign::{computed, least_of_stored, solved, stored, tiny_shape, uniform, views};
use crate::support::{assert_refused, is_slow, noise, observed_device, seeded};

/// What brute force counts for a forbidden pair.
const NEVER: i64 = 1 << 40;

fn thorough() -> MultiOptions {
    MultiOptions::default().restarts(128).rounds(8)
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 4 } else { 32 }))]

    #[test]
    fn constants_on_pairs_and_items_change_no_group(
        (sets, items) in tiny_shape(),
        constant in prop::sample::select(&[1_000_000_000i64, -1_000_000_000, 1 << 48][..]),
        seed in 0..1000usize,
    ) {
        let plain = uniform(sets, items, 100, seed);
        let (mut costs, last) = (plain.clone(), plain.dim().0 - 1);
        costs.slice_mut(s![0, .., ..]).mapv_inplace(|cost| cost + constant);
        costs.slice_mut(s![last, 0, ..]).mapv_inplace(|cost| cost + constant);
        costs.slice_mut(s![last, .., items - 1]).mapv_inplace(|cost| cost - constant / 2);
        let least = least_of_stored(&plain, &vec![items; sets], None) + constant * items as i64 + constant / 2;
        prop_assert_eq!(solved(&stored(&costs), &thorough()).cost, least);
        prop_assert_eq!(solved(&stored(&costs.mapv(|cost| cost as f64)), &thorough()).cost, least as f64);
    }

    #[test]
    fn forbidden_pairs_are_never_in_a_group(
        (sets, items) in (2..=4usize, 1..=3usize),
        tenths in 1..8i64,
        price in prop::option::of(prop_oneof![0..90i64, Just(1 << 24)]),
        seed in 0..1000usize,
    ) {
        let mut costs = uniform(sets, items, 100, seed);
        costs.zip_mut_with(&uniform(sets, items, 10, seed + 1), |cost, &coin| *cost = if coin < tenths { NEVER } else { *cost });
        let (sizes, gated) = (vec![items; sets], costs.mapv(|cost| if cost == NEVER { i32::MAX } else { cost as i32 }));
        let least = least_of_stored(&costs, &sizes, price);
        let whole = price.into_iter().fold(stored(&gated), |costs, price| costs.sizes(&sizes, price).unwrap());
        let real = stored(&costs.mapv(|cost| if cost == NEVER { f32::INFINITY } else { cost as f32 }));
        let real = price.into_iter().fold(real, |costs, price| costs.sizes(&sizes, price as f32).unwrap());
        let (found, as_real) = (solved(&whole, &thorough()), solved(&real, &thorough()));
        if least < NEVER {
            prop_assert_eq!((found.cost, as_real.cost), (least, least as f32));
            prop_assert!(matches!(found.status, MultiStatus::Optimal | MultiStatus::Feasible));
        } else {
            prop_assert!(matches!(found.status, MultiStatus::Infeasible | MultiStatus::Unknown));
            prop_assert_eq!((found.groups.len(), found.cost, as_real.cost), (0, i64::MAX, f32::INFINITY));
        }
    }
}

#[test]
fn no_solution_is_a_status_and_a_price_always_leaves_one() {
    let mut costs = uniform(3, 4, 100, 1).mapv(|cost| cost as f64);
    let allowed = solved(&stored(&costs), &thorough());
    costs.slice_mut(s![1, 2, ..]).fill(f64::MAX);
    let found = solved(&stored(&costs), &thorough());
    assert_eq!((found.status, found.stop), (MultiStatus::Infeasible, MultiStop::Gap));
    assert_eq!(check_multi_assignment(&stored(&costs), &allowed).unwrap(), Some(MultiFlaw::Cost));

    let at_once = MultiOptions::default().control(Control::default().time_limit(Duration::ZERO));
    assert_eq!(solved(&stored(&costs), &at_once).status, MultiStatus::Unknown);
    let priced = stored(&costs).sizes(&[4; 3], 50.0).unwrap();
    assert_eq!(solved(&priced, &at_once).status, MultiStatus::Feasible);
}

#[test]
fn a_huge_whole_cost_is_refused_only_if_its_total_must_be_told() {
    let mut costs = uniform(3, 4, 100, 2);
    costs[[0, 1, 1]] = NEVER;
    let least = least_of_stored(&costs, &[4; 3], None);
    costs[[0, 1, 1]] = i64::MAX - 1;
    assert_eq!(solved(&stored(&costs), &thorough()).cost, least);
    costs.slice_mut(s![0, .., ..]).fill(1 << 62);
    assert_refused(multi_assign(&stored(&costs), &thorough()), "is past the range of i64");
}

#[test]
fn a_far_point_in_each_set_does_not_blur_the_rest() {
    let points = views(4, 7, 2, 3);
    let near = solved(&computed(&points.slice(s![.., 1.., ..]).to_owned()), &thorough());
    let mut with_far = points;
    with_far.slice_mut(s![.., 0, ..]).fill(-1e15);
    let found = solved(&computed(&with_far), &thorough());
    assert!((found.cost - near.cost).abs() < 1e-4 && found.gap < near.gap + 0.01, "{near:?} {found:?}");
}

/// Each track is seen in two frames, far from all others.
#[test]
fn the_groups_grow_until_every_track_has_one() {
    let (frames, each) = (if is_slow() { 24 } else { 40 }, 6);
    let track = |frame: usize, item: usize| frame / 2 * each + (item + frame) % each;
    let points = Array3::from_shape_fn([frames, each, 1], |(frame, item, _)| {
        100.0 * track(frame, item) as f64 + f64::from(noise(frame * each + item, 2))
    });
    let costs = computed(&points).sizes(&vec![each; frames], 5.0).unwrap();
    let found = solved(&costs, &MultiOptions::default());
    assert_eq!(found.groups.shape(), [frames / 2 * each, frames]);
    assert!(found.most_groups > frames / 2 * each && found.gap < 1e-4, "{found:?}");
    let capped = solved(&costs.most_groups(64), &MultiOptions::default().restarts(0).rounds(1));
    assert!(capped.groups.shape()[0] == 64 && capped.cost > found.cost);
}

#[test]
fn a_far_point_and_a_huge_price_leave_the_other_groups_alone() {
    let groups = |far: f64, price: f64| {
        let points = Array3::from_shape_fn([4, 9, 2], |(set, item, axis)| match (set, item, axis) {
            (1, 4, 0) => far,
            (_, _, 0) => ((item * (1 + 3 * set) + set) % 9) as f64,
            _ => set as f64 / 10.0,
        });
        let costs = computed(&points).sizes(&[9; 4], price).unwrap();
        solved(&costs, &MultiOptions::default()).groups.to_vec().unwrap()
    };
    let usual = groups(1e3, 10.0);
    assert_eq!([groups(1e9, 1e6), groups(1e15, 1e9)], [usual.clone(), usual]);
}

#[test]
fn it_ends_once_only_rounding_is_left_of_the_gap() {
    let points = Array3::from_shape_fn([5, 9, 1], |(set, item, _)| item as f32 + set as f32 / 70.0);
    let costs = tutte::MultiCosts::euclidean(&Tensor::from_ndarray(&observed_device(), &points).unwrap());
    let endless = MultiOptions::default().restarts(usize::MAX).rounds(usize::MAX);
    let found = solved(&costs.unwrap(), &endless);
    assert!(found.stop == MultiStop::Finished && found.gap < 1e-3, "{found:?}");
}
