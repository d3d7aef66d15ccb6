//! PageRank's refusals, limits and interruptions.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tutte::{
    Cancel, Control, Graph, PageRankOptions, PageRankStatus, check_pagerank, pagerank, pagerank_f64,
};

use crate::support::{assert_refused, device, graph_of, has, vector};

/// A graph whose ranks swing, so that it takes many steps.
fn slow() -> Graph {
    graph_of(3, &[[0, 1], [1, 0], [2, 0]], None)
}

#[test]
fn bad_options_are_named() {
    let refuse = |options: PageRankOptions, words| assert_refused(pagerank(&slow(), &options), words);
    let default = PageRankOptions::default;
    for damping in [1.0, -0.1, f64::NAN] {
        refuse(default().damping(damping), "the damping is");
    }
    for tolerance in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        refuse(default().tolerance(tolerance), "the tolerance is");
    }
    refuse(
        default().personalization(&vector(&[1u32, 1])),
        "the personalization has the shape [2], but must be [3]",
    );
    refuse(default().personalization(&vector(&[0u32; 3])), "the personalization's entries must add up to");
    refuse(default().personalization(&vector(&[1, -1, 1])), "personalization entry [1] is negative");
    refuse(default().warm_start(&vector(&[1.0, 1.0, f32::NAN])), "warm start entry [2] is NaN");
    refuse(default().warm_start(&vector(&[f32::MAX; 3])), "the warm start's entries must add up to");
}

#[test]
fn weights_beyond_f32_are_refused_and_f64_takes_them() {
    for weight in [1e-30, f32::MAX] {
        let graph = graph_of(2, &[[0, 1], [1, 0], [1, 0]], Some(&[1.0, weight, weight]));
        assert_refused(pagerank(&graph, &PageRankOptions::default()), "the out-weights of vertex 1");
        if has::<f64>(&device()) {
            let scores = pagerank_f64(&graph, &PageRankOptions::default()).unwrap().scores.to_vec().unwrap();
            assert!((scores[0] - 0.5).abs() < 1e-12, "{scores:?}");
        }
    }
}

#[test]
fn a_damping_next_to_one_ends_at_once_with_a_true_bound() {
    let ranks = pagerank(&slow(), &PageRankOptions::default().damping(1.0 - 1e-9)).unwrap();
    assert_eq!((ranks.status, ranks.iterations), (PageRankStatus::PrecisionLimit, 1));
    assert!(ranks.error_bound >= 2.0 && ranks.error_bound.is_finite());
}

#[test]
fn each_limit_has_its_status_and_keeps_the_best_so_far() {
    let (graph, default) = (slow(), PageRankOptions::default);
    let cancel = Cancel::default();
    let (stop, seen) = (cancel.clone(), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    let cancel_on_progress = Control::default().cancel(&cancel).progress(move |progress| {
        log.lock().unwrap().push(progress);
        stop.cancel();
    });
    for (options, status) in [
        (default().max_iterations(11), PageRankStatus::IterationLimit),
        (default().control(Control::default().time_limit(Duration::ZERO)), PageRankStatus::TimeLimit),
        (default().control(cancel_on_progress), PageRankStatus::Cancelled),
    ] {
        let ranks = pagerank(&graph, &options).unwrap();
        assert_eq!(ranks.status, status);
        assert!(ranks.iterations <= 11 && ranks.error_bound > 1e-5);
        assert!((ranks.scores.to_vec().unwrap().iter().sum::<f32>() - 1.0).abs() < 1e-6);
        assert!(check_pagerank(&graph, &options, &ranks.scores).unwrap().agrees_with(ranks.error_bound));
    }
    let seen = seen.lock().unwrap();
    assert!(seen.len() == 1 && seen[0].steps > 0 && 0.0 < seen[0].fraction && seen[0].fraction < 1.0);
    assert_eq!(pagerank(&graph, &default()).unwrap().status, PageRankStatus::Converged);
}
