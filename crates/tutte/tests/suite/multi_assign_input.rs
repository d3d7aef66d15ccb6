//! What a multidimensional assignment refuses, and what stops it.

use std::time::Duration;

use ndarray::{Array3, ArrayD};
use tutte::{Cancel, Control, Error, MultiBound, MultiCosts, MultiOptions, MultiStop, multi_assign};

use crate::multi_assign::{BOUNDS, brief, computed, solved, stored, uniform, views};
use crate::support::{assert_refused, device};

#[test]
fn wrong_shapes_say_what_was_expected() {
    let zeros = |shape: &[usize]| ArrayD::<f32>::zeros(shape);
    for shape in [&[0, 2, 2][..], &[2, 2, 2], &[3, 2, 3], &[3, 3], &[]] {
        assert_refused(MultiCosts::pairwise_on_host(&device(), &zeros(shape)), "pairs of at least two sets");
    }
    for shape in [&[1, 2, 2][..], &[2, 2, 0], &[4, 2]] {
        assert_refused(MultiCosts::euclidean_on_host(&device(), &zeros(shape)), "at least two sets");
    }
    assert_refused(MultiCosts::euclidean_on_host(&device(), &uniform(3, 2, 9, 0)), "the points are i64");
    assert_refused(MultiCosts::euclidean_on_host(&device(), &zeros(&[2049, 1, 1])), "2049 sets are past");
    assert_refused(MultiCosts::euclidean_on_host(&device(), &zeros(&[2, 16385, 1])), "16385 items in a set");

    let costs = || computed(&views(3, 4, 2, 0));
    assert_refused(costs().sizes(&[4, 4], 1.0), "must be [3]");
    assert_refused(costs().sizes(&[4, 5, 4], 1.0), "the size of set 1 is 5");
    assert_refused(costs().sizes(&[4; 3], -1.0), "the price is -1");
    assert_refused(costs().sizes(&[4; 3], f64::NAN), "the price is NaN");
    assert_refused(multi_assign(&costs(), &MultiOptions::default().gap(f64::NAN)), "the gap is NaN");
}

#[test]
fn bad_numbers_are_named() {
    let options = MultiOptions::default();
    for (value, words) in [(f64::NAN, "is NaN"), (f64::NEG_INFINITY, "is -inf"), (-1e308, "is -1e308")] {
        let mut numbers = Array3::ones([3, 4, 4]);
        numbers[[2, 1, 3]] = value;
        assert_refused(multi_assign(&stored(&numbers), &options), &format!("the cost [2, 1, 3] {words}"));
        assert_refused(
            multi_assign(&computed(&numbers), &options),
            &format!("the coordinate [2, 1, 3] {words}"),
        );
    }
    let mut whole = uniform(3, 4, 9, 0);
    let dear = stored(&whole).sizes(&[4, 3, 4], i64::MAX).unwrap();
    assert_refused(multi_assign(&dear, &options), "small enough to add up");
    whole[[0, 0, 1]] = i64::MIN;
    assert_refused(multi_assign(&stored(&whole), &options), "sums of i64 could overflow");
}

#[test]
fn points_past_the_budget_go_in_pieces_to_the_same_bound() {
    let costs = computed(&views(13, 40, 2, 1));
    let options = MultiOptions::default().restarts(1).rounds(3);
    assert_eq!(solved(&costs, &options).bound, MultiBound::Ascent);
    for (budget, bound) in [(1_000_000, MultiBound::Subgradient), (180_000, MultiBound::Streaming)] {
        let tight = solved(&costs, &options.clone().memory_budget(budget));
        let roomy = solved(&costs, &options.clone().bound(bound));
        assert_eq!((tight.bound, tight.lower_bound, tight.cost), (bound, roomy.lower_bound, roomy.cost));
    }
}

#[test]
fn what_cannot_fit_is_refused() {
    let (points, matrices) =
        (computed(&views(13, 40, 2, 1)), stored(&uniform(13, 40, 9, 0).mapv(|cost| cost as f64)));
    for (costs, bound) in [(&points, MultiBound::Ascent), (&matrices, MultiBound::Streaming)] {
        let refusal = multi_assign(costs, &brief(bound).memory_budget(300_000)).unwrap_err();
        assert!(matches!(refusal, Error::OverBudget { budget: 300_000, .. }), "{refusal}");
    }
}

#[test]
fn it_stops_at_the_gap() {
    let found = solved(&computed(&views(7, 24, 2, 5)), &MultiOptions::default().gap(0.02).restarts(0));
    assert_eq!(found.stop, MultiStop::Gap);
    assert!(found.gap <= 0.02 && found.gap > 0.005, "{}", found.gap);
}

#[test]
fn with_no_time_there_is_still_a_solution_and_a_bound() {
    let options = MultiOptions::default().control(Control::default().time_limit(Duration::ZERO));
    let found = solved(&stored(&(uniform(4, 12, 100, 0) + 50)), &options);
    assert_eq!((found.stop, found.pairwise_bound), (MultiStop::TimeLimit, None));
    assert!((50 * 6 * 12..found.cost).contains(&found.lower_bound));
}

/// The checker adds the same cost up by groups, on one thread.
#[test]
fn a_cost_of_many_terms_is_added_up_whole() {
    let options = MultiOptions::default().control(Control::default().time_limit(Duration::ZERO));
    assert!(solved(&computed(&views(200, 31, 2, 0)), &options).cost > 0.0);
}

#[test]
fn cancelling_keeps_the_best_so_far() {
    let costs = stored(&uniform(5, 12, 1000, 0));
    for bound in &BOUNDS[1..] {
        let cancel = Cancel::default();
        let control = Control::default().cancel(&cancel).progress(move |progress| {
            if progress.steps == 4 {
                cancel.cancel();
            }
        });
        let stopped = solved(&costs, &brief(*bound).rounds(usize::MAX).control(control));
        let whole = solved(&costs, &brief(*bound).rounds(3));
        assert_eq!((stopped.stop, whole.stop), (MultiStop::Cancelled, MultiStop::Finished));
        assert_eq!((stopped.cost, stopped.lower_bound), (whole.cost, whole.lower_bound));
    }
}
