//! Multidimensional assignment with gates and a horizon, against brute force and the dense solver's objective.

use std::time::Duration;

use ndarray::{Array2, Array3};
use proptest::prelude::*;
use tutte::{
    Control, MultiAssignment, MultiBound, MultiCosts, MultiFlaw, MultiOptions, MultiStatus, MultiStop, Total,
    check_multi_assignment, multi_assign,
};

use crate::assign_sparse::sparse;
use crate::support::{assert_refused, device, is_slow, noise, observed_device, seeded_for_i64, vector};

#[track_caller]
fn solved<D: Total>(costs: &MultiCosts<D>, options: &MultiOptions) -> MultiAssignment<D> {
    let answer = multi_assign(costs, options).unwrap();
    assert_eq!(check_multi_assignment(costs, &answer).unwrap(), None);
    answer
}

struct Listed {
    sets: Vec<usize>,
    count: usize,
    pairs: Vec<([u32; 2], i64)>,
    price: i64,
    horizon: usize,
}

impl Listed {
    /// The total of the first items in these groups, if they may be so.
    fn total(&self, groups: &[usize]) -> Option<i64> {
        let mut total = 0;
        for (item, &set) in self.sets.iter().enumerate().take(groups.len()) {
            total += self.price
                * (0..self.count).filter(|other| (1..=self.horizon).contains(&other.abs_diff(set))).count()
                    as i64;
            for earlier in (0..item).filter(|&earlier| {
                groups[earlier] == groups[item] && set - self.sets[earlier] <= self.horizon
            }) {
                let listed = self
                    .pairs
                    .iter()
                    .find(|(pair, _)| *pair == [item as u32, earlier as u32] && self.sets[earlier] < set);
                total += listed?.1 - 2 * self.price;
            }
        }
        Some(total)
    }

    fn best(&self, groups: &[usize]) -> Option<i64> {
        let total = self.total(groups)?;
        if groups.len() == self.sets.len() {
            return Some(total);
        }
        let choices = 0..=groups.iter().max().map_or(0, |last| last + 1);
        choices.filter_map(|group| self.best(&[groups, &[group]].concat())).min()
    }
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 4 } else { 30 }))]

    #[test]
    fn the_best_lies_between_the_bound_and_the_cost(
        sizes in proptest::collection::vec(0..3usize, 2..6),
        horizon in 1..4usize,
        price in prop_oneof![Just(6i64), Just(1 << 50)],
        seed in 0..1usize << 20,
    ) {
        let sets: Vec<usize> = sizes.iter().enumerate().flat_map(|(set, &size)| vec![set; size]).collect();
        let all = (0..sets.len() as u32).flat_map(|later| (0..later).map(move |earlier| [later, earlier]));
        let pairs = Vec::from_iter(all.zip(seed..).map(|(pair, at)| (pair, i64::from(noise(at, 20)) - 2)).filter(|pair| pair.1 < 14));
        let costs = MultiCosts::gated(&sparse(&pairs, [sets.len(); 2]), &sizes, price, horizon).unwrap();
        let answer = solved(&costs, &MultiOptions::default().restarts(1));
        let listed = Listed { sets, count: sizes.len(), pairs, price, horizon };
        let groups = Vec::from_iter(answer.group_of_item.to_vec().unwrap().into_iter().map(|group| group as usize));
        let best = listed.best(&[]).unwrap();
        prop_assert_eq!(listed.total(&groups), Some(answer.cost));
        prop_assert!(answer.lower_bound <= best && best <= answer.cost);
        // Between neighbouring sets alone, the matchings do not affect each other.
        prop_assert!(horizon > 1 || answer.status == MultiStatus::Optimal);
    }
}

/// Walkers on parallel lanes, each seen in nine frames of ten: the points, each frame's size and each point's walker.
fn video(frames: usize, walkers: usize) -> (Array2<f64>, Vec<usize>, Vec<usize>) {
    let (mut points, mut sizes, mut truth) = (Vec::new(), vec![0; frames], Vec::new());
    for (at, (frame, walker)) in
        (0..frames).flat_map(|frame| (0..walkers).map(move |own| (frame, own))).enumerate()
    {
        if !(frame + 3 * walker).is_multiple_of(10) {
            let shake = |axis: usize| f64::from(noise(2 * at + axis, 100)) / 250.0;
            points.extend([5e8 + 0.1 * frame as f64 + shake(0), 1.5 * walker as f64 + shake(1)]);
            sizes[frame] += 1;
            truth.push(walker);
        }
    }
    (Array2::from_shape_vec([truth.len(), 2], points).unwrap(), sizes, truth)
}

#[test]
fn a_long_video_gives_each_walker_one_track() {
    let (points, sizes, truth) = video(if is_slow() { 40 } else { 2500 }, 6);
    let costs = MultiCosts::euclidean_within(&observed_device(), &points, &sizes, 1.8, 0.6, 4).unwrap();
    let groups = solved(&costs, &MultiOptions::default()).group_of_item.to_vec().unwrap();
    let mut tracks = Vec::from_iter(groups.into_iter().zip(truth));
    tracks.sort_unstable();
    tracks.dedup();
    assert_eq!(tracks.len(), 6);
}

#[test]
fn outliers_do_not_hide_the_other_costs() {
    // Eight lanes through six frames. Changing lanes costs more than staying, and some changes cost a huge sum.
    let step = |at: u32| {
        let (from, to) = (at / 8, at / 64 * 8 + 8 + at % 8);
        let change = if at.is_multiple_of(5) { 1e15 } else { 0.6 };
        ([from, to], noise(at as usize, 100) as f32 / 200.0 + if from % 8 == to % 8 { 0.0 } else { change })
    };
    let mut pairs = Vec::from_iter((0..5 * 64).map(step));
    for forced in [None, Some(-1e17)] {
        pairs[0].1 = forced.unwrap_or(pairs[0].1);
        let costs = MultiCosts::gated(&sparse(&pairs, [48; 2]), &[8; 6], 1e18, 1).unwrap();
        let groups = solved(&costs, &MultiOptions::default()).group_of_item.to_vec().unwrap();
        assert_eq!(groups, Vec::from_iter((0..48).map(|item| item % 8)));
    }
}

#[test]
fn a_horizon_over_all_sets_is_the_dense_problem() {
    let (points, sizes, _) = video(5, 4);
    let gated = MultiCosts::euclidean_within(&device(), &points, &sizes, 99.0, 0.6, usize::MAX).unwrap();
    let firsts = Vec::from_iter((0..5).map(|set| sizes[..set].iter().sum::<usize>()));
    let padded = Array3::from_shape_fn([5, 4, 2], |(set, item, axis)| {
        points[[firsts[set] + item.min(sizes[set] - 1), axis]]
    });
    let dense = MultiCosts::euclidean_on_host(&device(), &padded).unwrap().sizes(&sizes, 0.6).unwrap();
    let [ours, theirs] = [gated, dense].map(|costs| solved(&costs, &MultiOptions::default()));
    assert!((ours.cost - theirs.cost).abs() < 1e-9);
    assert_eq!(ours.groups.to_vec().unwrap(), theirs.groups.to_vec().unwrap());
    assert_eq!(ours.group_of_item.to_vec().unwrap(), theirs.group_of_item.to_vec().unwrap());
}

#[test]
fn bad_gates_are_refused_and_damaged_groups_rejected() {
    let candidates = sparse(&[([0, 1], 1i64), ([2, 1], 1), ([0, 3], 1)], [4, 4]);
    let gated = |sizes: &[usize], horizon| MultiCosts::gated(&candidates, sizes, 5, horizon);
    assert_refused(gated(&[1, 2], 1), "add up to 4 items");
    assert_refused(gated(&[2, 2], 0), "the horizon is 0");
    assert_refused(
        MultiCosts::gated(&sparse(&[([0, 1], 1i64), ([1, 0], 2)], [2, 2]), &[1, 1], 5, 1),
        "the pair [0, 1] is listed",
    );
    let (costs, usual) = (gated(&[1, 1, 1, 1], 2).unwrap(), MultiOptions::default());
    assert_refused(multi_assign(&costs, &usual.clone().bound(MultiBound::Ascent)), "only the pairwise bound");
    assert_refused(multi_assign(&costs, &usual.clone().memory_budget(9)), "memory budget");
    let stopped = solved(&costs, &usual.clone().control(Control::default().time_limit(Duration::ZERO)));
    assert_eq!((stopped.stop, stopped.cost), (MultiStop::TimeLimit, 50));

    let mut answer = solved(&costs, &usual);
    assert_eq!(answer.cost, 41);
    answer.group_of_item = vector(&[0, 0, 0, 1]);
    assert!(matches!(check_multi_assignment(&costs, &answer).unwrap(), Some(MultiFlaw::Set(_))));
    answer.groups = vector(&[0, 0, 0, -1, /**/ -1, -1, -1, 0]).reshape(&[2, 4]).unwrap();
    assert_eq!(check_multi_assignment(&costs, &answer).unwrap(), Some(MultiFlaw::Cost));
}
