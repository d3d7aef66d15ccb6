//! Multidimensional assignment against brute force.

use ndarray::{Array3, s};
use proptest::prelude::*;
use tutte::{
    AssignOptions, CostMatrix, MultiAssignment, MultiBound, MultiCosts, MultiFlaw, MultiOptions, MultiStatus,
    MultiStop, Tensor, Total, assign, check_multi_assignment, multi_assign,
};

use crate::support::{is_slow, noise, observed_device, seeded};

pub const BOUNDS: [MultiBound; 4] =
    [MultiBound::Pairwise, MultiBound::Subgradient, MultiBound::Ascent, MultiBound::Streaming];

pub fn uniform(sets: usize, items: usize, limit: usize, seed: usize) -> Array3<i64> {
    let mut place = seed << 24;
    Array3::from_shape_simple_fn([sets * (sets - 1) / 2, items, items], || {
        place += 1;
        noise(place, limit).into()
    })
}

/// Noisy views of the same points, each in its own order.
pub fn views(sets: usize, items: usize, dimensions: usize, seed: usize) -> Array3<f64> {
    let unit = |index: usize| f64::from(noise((seed << 24) + index, 1 << 30)) / f64::from(1 << 30);
    Array3::from_shape_fn([sets, items, dimensions], |(set, item, axis)| {
        let place = (item + 3 * set) % items * dimensions + axis;
        unit(place) + unit((set + 1) * items * dimensions + place) / (items as f64).sqrt()
    })
}

pub fn stored<W: tutte::Cost>(costs: &Array3<W>) -> MultiCosts<W::Total> {
    MultiCosts::pairwise_on_host(&observed_device(), costs).unwrap()
}

pub fn computed(points: &Array3<f64>) -> MultiCosts<f64> {
    MultiCosts::euclidean_on_host(&observed_device(), points).unwrap()
}

/// With few restarts and rounds, which software Vulkan is slow at.
pub fn brief(bound: MultiBound) -> MultiOptions {
    MultiOptions::default().bound(bound).restarts(4).rounds(10)
}

#[track_caller]
pub fn solved<D: Total>(costs: &MultiCosts<D>, options: &MultiOptions) -> MultiAssignment<D> {
    let found = multi_assign(costs, options).unwrap();
    assert_eq!(check_multi_assignment(costs, &found).unwrap(), None);
    let (history, last) = (&found.history, found.history.last().unwrap());
    assert!(last.cost == found.cost && last.lower_bound == found.lower_bound);
    assert!(
        history.windows(2).all(|two| two[0].cost >= two[1].cost && two[0].lower_bound <= two[1].lower_bound)
    );
    assert!(found.pairwise_bound.is_none_or(|pairwise| pairwise <= found.lower_bound));
    found
}

/// The cost between two items, each as its set and its number.
type Between<'a> = &'a dyn Fn([usize; 2], [usize; 2]) -> f64;

/// Tries every way to put the items into groups. With a price, there may be any number of groups.
fn brute_force(sizes: &[usize], price: Option<f64>, between: Between<'_>) -> f64 {
    fn place(items: &[[usize; 2]], groups: &mut Vec<Vec<[usize; 2]>>, most: usize, gain: Between<'_>) -> f64 {
        let Some((&item, rest)) = items.split_first() else { return 0.0 };
        let (mut least, opens) = (f64::INFINITY, groups.len() < most);
        groups.extend(opens.then(Vec::new));
        for group in 0..groups.len() {
            if groups[group].last().is_none_or(|last| last[0] != item[0]) {
                let added: f64 = groups[group].iter().map(|&other| gain(other, item)).sum();
                groups[group].push(item);
                least = least.min(added + place(rest, groups, most, gain));
                groups[group].pop();
            }
        }
        groups.truncate(groups.len() - usize::from(opens));
        least
    }
    let items: Vec<_> =
        (0..sizes.len()).flat_map(|set| (0..sizes[set]).map(move |item| [set, item])).collect();
    let (most, price) = price.map_or((sizes[0], 0.0), |price| (items.len(), price));
    let all_alone = price * (items.len() * (sizes.len() - 1)) as f64;
    all_alone + place(&items, &mut Vec::new(), most, &|one, other| between(one, other) - 2.0 * price)
}

pub fn least_of_stored(costs: &Array3<i64>, sizes: &[usize], price: Option<i64>) -> i64 {
    let pair =
        |p: usize, q: usize| (0..p).map(|earlier| sizes.len() - 1 - earlier).sum::<usize>() + q - p - 1;
    brute_force(sizes, price.map(|price| price as f64), &|[p, i], [q, j]| costs[[pair(p, q), i, j]] as f64)
        as i64
}

fn distance(points: &Array3<f64>, [p, i]: [usize; 2], [q, j]: [usize; 2]) -> f64 {
    (&points.slice(s![p, i, ..]) - &points.slice(s![q, j, ..]))
        .fold(0.0, |length: f64, &along| length.hypot(along))
}

pub fn tiny_shape() -> impl Strategy<Value = (usize, usize)> {
    prop_oneof![(2..=3usize, 1..=5usize), (Just(4), 2..=4usize), (Just(5), Just(3)), (6..=10usize, Just(2))]
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 6 } else { 32 }))]

    #[test]
    fn whole_costs_are_bracketed(
        (sets, items) in tiny_shape(),
        limit in prop::sample::select(&[2, 10, 1000, 1 << 31][..]),
        offset in prop::sample::select(&[0, -500, 1i64 << 40][..]),
        seed in 0..1000usize,
    ) {
        let costs = uniform(sets, items, limit, seed) + offset;
        let least = least_of_stored(&costs, &vec![items; sets], None);
        for bound in BOUNDS {
            let found = solved(&stored(&costs), &brief(bound));
            prop_assert!(found.lower_bound <= least && least <= found.cost, "{bound:?}: {least} in {found:?}");
        }
    }

    #[test]
    fn real_costs_are_bracketed(
        (sets, items) in tiny_shape(),
        unit in prop::sample::select(&[-900, -30, 0, 900][..]),
        seed in 0..1000usize,
    ) {
        // Multiples of a power of two have an exact optimum, and more bits than a level.
        let (whole, unit) = (uniform(sets, items, 1 << 31, seed) - (1 << 29), 2f64.powi(unit));
        let least = least_of_stored(&whole, &vec![items; sets], None) as f64 * unit;
        for bound in BOUNDS {
            let found = solved(&stored(&whole.mapv(|cost| cost as f64 * unit)), &brief(bound));
            prop_assert!(found.lower_bound <= least && least <= found.cost, "{bound:?}: {least} in {found:?}");
        }
    }

    #[test]
    fn points_are_bracketed(
        (sets, items) in tiny_shape(),
        dimensions in 1..6usize,
        (unit, offset) in prop::sample::select(&[(1.0, 0.0), (1e-20, 0.0), (1e-200, 0.0), (1e20, -3e20), (0.01, 4e6)][..]),
        seed in 0..1000usize,
    ) {
        let points = views(sets, items, dimensions, seed) * unit + offset;
        let least = brute_force(&vec![items; sets], None, &|one, other| distance(&points, one, other));
        for bound in BOUNDS {
            let found = solved(&computed(&points), &brief(bound));
            prop_assert!(found.lower_bound <= least && least <= found.cost * (1.0 + 1e-13), "{bound:?}: {found:?}");
            prop_assert!(sets > 2 || found.gap < 1e-4);
        }
    }

    /// The room may be less than the best solution needs, and the bounds must hold all the same.
    #[test]
    fn ragged_sets_are_bracketed(
        sizes in prop_oneof![prop::collection::vec(0..=3usize, 2..=4), prop::collection::vec(0..=2usize, 5..=6)],
        price in 0..60i64,
        room in prop::sample::select(&[0, 64][..]),
        seed in 0..1000usize,
    ) {
        let (costs, points) = (uniform(sizes.len(), 3, 110, seed) - 10, views(sizes.len(), 3, 2, seed) * 100.0);
        let least = least_of_stored(&costs, &sizes, Some(price));
        let nearest = brute_force(&sizes, Some(price as f64), &|one, other| distance(&points, one, other));
        for bound in BOUNDS {
            let found = solved(&stored(&costs).sizes(&sizes, price).unwrap().most_groups(room), &brief(bound));
            prop_assert!(found.lower_bound <= least && least <= found.cost, "{bound:?}: {least} in {found:?}");
            let found = solved(&computed(&points).sizes(&sizes, price as f64).unwrap().most_groups(room), &brief(bound));
            prop_assert!(found.lower_bound <= nearest + 1e-9 && nearest <= found.cost + 1e-9, "{bound:?}: {found:?}");
        }
    }

    #[test]
    fn the_default_search_finds_tiny_optima((sets, items) in tiny_shape(), seed in 0..1000usize) {
        let costs = uniform(sets, items, 100, seed);
        let found = solved(&stored(&costs), &MultiOptions::default().restarts(128).rounds(2));
        prop_assert_eq!(found.cost, least_of_stored(&costs, &vec![items; sets], None));
    }
}

#[test]
fn two_sets_are_a_linear_assignment() {
    let costs = Tensor::from_shape(&observed_device(), &[1, 3, 3], &[4, 1, 3, 2, 0, 5, 3, 2, 2]).unwrap();
    let found = solved(&MultiCosts::pairwise(&costs).unwrap(), &MultiOptions::default());
    assert_eq!(found.groups.to_vec().unwrap(), [0, 1, 1, 0, 2, 2]);
    assert_eq!((found.cost, found.lower_bound, found.gap), (5, 5, 0.0));
    assert_eq!((found.status, found.stop), (MultiStatus::Optimal, MultiStop::Gap));
}

/// The sizes lie on both sides of a vector, a band of rows and a plane.
#[test]
fn every_bound_starts_from_the_pairs_own_matchings_and_rises() {
    for (sets, items) in [(3, 33), (7, 15), (9, 16), (18, 9)] {
        let costs = uniform(sets, items, 1000, 1);
        let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &costs).unwrap()).unwrap();
        let each = assign(&matrix, &AssignOptions::default()).unwrap().costs.to_vec().unwrap();
        let pairwise: i64 = each.iter().sum();
        for bound in BOUNDS {
            let found = solved(&stored(&costs), &brief(bound).rounds(30));
            assert_eq!((found.pairwise_bound, found.bound), (Some(pairwise), bound));
            assert_eq!(found.lower_bound > pairwise, bound != MultiBound::Pairwise, "{bound:?}, {sets} sets");
        }
    }
}

#[test]
fn the_bounds_close_on_noisy_views() {
    let costs = computed(&views(7, 24, 2, 5));
    let gap = |bound| solved(&costs, &MultiOptions::default().bound(bound).restarts(8)).gap;
    let [pairwise, subgradient, ascent, streaming] = BOUNDS.map(gap);
    assert!(subgradient < pairwise / 3.0 && ascent < pairwise / 3.0, "{pairwise}, {subgradient}, {ascent}");
    assert!(streaming < 0.85 * pairwise, "{pairwise}, {streaming}");
}

#[test]
fn points_give_what_their_distances_do() {
    let points = views(5, 11, 3, 2);
    let pairs: Vec<_> = (0..5).flat_map(|p| (p + 1..5).map(move |q| [p, q])).collect();
    let costs = Array3::from_shape_fn([10, 11, 11], |(pair, i, j)| {
        distance(&points, [pairs[pair][0], i], [pairs[pair][1], j])
    });
    let tensor =
        Tensor::from_ndarray(&observed_device(), &points.mapv(|coordinate| coordinate as f32)).unwrap();
    let narrow = solved(&MultiCosts::euclidean(&tensor).unwrap(), &brief(MultiBound::Pairwise));
    let wide = solved(&stored(&costs), &brief(MultiBound::Pairwise));
    assert!((f64::from(narrow.lower_bound) / wide.lower_bound - 1.0).abs() < 2e-5, "{narrow:?} {wide:?}");
}

#[test]
fn a_huge_cost_that_stands_for_never_does_not_blur_the_rest() {
    let mut costs = uniform(3, 5, 100, 3);
    (costs[[0, 0, 0]], costs[[2, 1, 3]]) = (1 << 50, 1 << 40);
    let found = solved(&stored(&costs), &MultiOptions::default());
    assert_eq!(found.cost, least_of_stored(&costs, &[5; 3], None));
    assert!(found.gap < 0.1, "{found:?}");

    let mut points = views(3, 5, 2, 3);
    points.slice_mut(s![.., 0, ..]).fill(1e3);
    assert!(solved(&computed(&points), &MultiOptions::default()).gap < 0.1);
}

/// So many pairs are ruled out that the first solutions pay for some.
#[test]
fn many_huge_costs_give_what_large_ones_do() {
    let found = |never: i64| {
        let mut costs = uniform(4, 10, 100, 7);
        costs.zip_mut_with(&uniform(4, 10, 2, 14), |cost, &coin| {
            *cost = if coin == 0 { never } else { *cost }
        });
        solved(&stored(&costs), &MultiOptions::default().restarts(256))
    };
    let (large, huge) = (found(10_000), found(1 << 50));
    assert!(huge.history[0].cost > 1 << 50, "{huge:?}");
    assert!(large.cost < 10_000 && huge.cost < large.cost + large.cost / 20, "{large:?} {huge:?}");
    assert!(huge.gap < large.gap + 0.05, "{large:?} {huge:?}");
    assert_eq!(huge.pairwise_bound, large.pairwise_bound);
}

#[test]
fn an_outlier_that_must_be_paid_does_not_blur_the_rest() {
    let options = MultiOptions::default().restarts(128).gap(0.01);
    let mut costs = uniform(3, 5, 100, 9);
    costs[[1, 2, 3]] = -1 << 40;
    assert_eq!(solved(&stored(&costs), &options).cost, least_of_stored(&costs, &[5; 3], None));

    let (points, sizes, price) = (views(3, 4, 2, 9), [4, 3, 4], 1e9);
    let least = brute_force(&sizes, Some(price), &|one, other| distance(&points, one, other));
    let found = solved(&computed(&points).sizes(&sizes, price).unwrap(), &options);
    assert!((found.cost - least).abs() < 1e-4 && found.lower_bound <= least, "{least} in {found:?}");
}

#[test]
fn equal_and_empty_costs_are_optimal() {
    for (items, cost) in [(0, 1.0), (1, -2.5), (6, 0.0), (6, 0.375), (6, 2f64.powi(200))] {
        let found = solved(&stored(&Array3::from_elem([6, items, items], cost)), &MultiOptions::default());
        assert_eq!((found.cost, found.status), (cost * (6 * items) as f64, MultiStatus::Optimal));
        assert_eq!(found.groups.shape(), [items, 4]);
    }
    let found = solved(&computed(&Array3::from_elem([3, 4, 2], 7.0)), &MultiOptions::default());
    assert_eq!((found.cost, found.status), (0.0, MultiStatus::Optimal));
}

#[test]
fn missed_and_spurious_items_stay_out() {
    let nan = f64::NAN;
    let points = ndarray::array![[[0.0], [10.0]], [[10.5], [nan]], [[50.0], [0.25]]];
    let found = solved(&computed(&points).sizes(&[2, 1, 2], 1.0).unwrap(), &MultiOptions::default());
    assert_eq!(found.groups.to_vec().unwrap(), [0, -1, 1, /**/ 1, 0, -1, /**/ -1, -1, 0]);
    assert_eq!(found.cost, 0.25 + 0.5 + 6.0);
}

/// There are enough sets for a step of the search to match several at once.
#[test]
fn items_that_are_far_apart_all_end_alone() {
    let points = Array3::from_shape_fn([32, 1, 1], |(set, _, _)| 100.0 * set as f64);
    let costs = computed(&points).sizes(&[1; 32], 1.0).unwrap();
    let found = solved(&costs, &MultiOptions::default().bound(MultiBound::Pairwise).restarts(0));
    assert_eq!((found.cost, found.groups.shape()), (32.0 * 31.0, &[32, 32][..]));
}

#[test]
fn a_seed_repeats_and_another_differs() {
    let costs = stored(&uniform(6, 20, 1000, 4));
    let groups = |seed| {
        let options = brief(MultiBound::Pairwise).restarts(64).seed(seed);
        solved(&costs, &options).groups.to_vec().unwrap()
    };
    assert_eq!(groups(1), groups(1));
    assert_ne!(groups(1), groups(2));
}

#[test]
fn the_checker_rejects_damaged_answers() {
    let costs = stored(&uniform(4, 9, 1000, 6));
    let found = solved(&costs, &brief(MultiBound::Pairwise));
    let flaw = |damage: &dyn Fn(&mut MultiAssignment<i64>, &mut Vec<i32>)| {
        let (mut answer, mut items) = (found.clone(), found.groups.to_vec().unwrap());
        damage(&mut answer, &mut items);
        answer.groups = Tensor::from_shape(&observed_device(), &[items.len() / 4, 4], &items).unwrap();
        check_multi_assignment(&costs, &answer).unwrap()
    };
    assert_eq!(flaw(&|_, items| items[2] = items[6]), Some(MultiFlaw::Set(2)));
    assert_eq!(flaw(&|_, items| items[1] = -1), Some(MultiFlaw::Set(1)));
    assert_eq!(flaw(&|_, items| items.truncate(32)), Some(MultiFlaw::Set(0)));
    assert_eq!(flaw(&|_, items| items.swap(1, 5)), Some(MultiFlaw::Cost));
    assert_eq!(flaw(&|answer, _| answer.cost -= 1), Some(MultiFlaw::Cost));
    assert_eq!(flaw(&|answer, _| answer.lower_bound = answer.cost + 1), Some(MultiFlaw::Bound));
    assert_eq!(flaw(&|answer, _| answer.gap /= 2.0), Some(MultiFlaw::Bound));
    assert_eq!(flaw(&|answer, _| answer.status = MultiStatus::Optimal), Some(MultiFlaw::Bound));
}
