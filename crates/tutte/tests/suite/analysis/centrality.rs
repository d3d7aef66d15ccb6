//! Centralities.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use tutte::AnalysisFlaw::{Total, Value};
use tutte::IterationStatus::{Converged, Diverged, IterationLimit};
use tutte::*;

use super::graphs::{
    Listed, changed, grid, hard_graphs, large, path, random_graphs, skewed, star, triangles,
};
use crate::support::{assert_refused, edge_tensor, has, is_slow, observed_device, seeded, vector};

fn paths_pass(name: &str, graph: &Graph, options: &PathCentralityOptions) {
    assert_eq!(check_betweenness(graph, options, &betweenness(graph, options).unwrap()), Ok(None), "{name}");
    assert_eq!(check_closeness(graph, options, &closeness(graph, options).unwrap()), Ok(None), "{name}");
}

/// Each one that converges must pass its check. It returns how many did.
fn spectra_pass(graph: &Graph, alpha: f64, iterations: u64) -> usize {
    let options = SpectralOptions::default().iterations(iterations);
    let (eigenvector, katz) =
        (eigenvector_centrality(graph, &options).unwrap(), katz_centrality(graph, alpha, &options).unwrap());
    let both = hits(graph, &options).unwrap();
    let checked = [
        (eigenvector.status, check_eigenvector_centrality(graph, &options, &eigenvector)),
        (katz.status, check_katz_centrality(graph, alpha, &options, &katz)),
        (both.status, check_hits(graph, &options, &both)),
    ];
    let flaws = Vec::from_iter(
        checked.into_iter().filter(|(status, _)| *status == Converged).map(|(_, flaw)| flaw.unwrap()),
    );
    assert!(flaws.iter().all(Option::is_none), "{flaws:?}");
    flaws.len()
}

fn rounded(scores: &Tensor<f32>) -> String {
    format!("{:.4?}", scores.to_vec().unwrap())
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn random_graphs_agree_with_serial_searches(listed in random_graphs(), samples in 1..20usize) {
        let (all, device) = (PathCentralityOptions::default(), observed_device());
        for options in [all.clone(), all.samples(samples).seed(samples as u64)] {
            paths_pass("directed", &listed.directed(), &options);
            paths_pass("undirected", &listed.undirected(), &options);
            paths_pass("u32", &listed.weighted(3, |kind| 1 + kind), &options);
            paths_pass("f32", &listed.weighted(9, |kind| 0.1 + kind as f32 / 10.0).undirected().unwrap(), &options);
            if has::<f64>(&device) {
                paths_pass("f64", &listed.weighted(9, |kind| 0.1 + f64::from(kind) / 10.0), &options);
            }
            if has::<u64>(&device) {
                paths_pass("past u32", &listed.weighted(3, |kind| (1 + kind) << 30), &options);
            }
        }
    }

    #[test]
    fn random_graphs_get_their_degrees_and_spectra(listed in random_graphs()) {
        let (directed, undirected) = (listed.weighted(9, |kind| kind), listed.undirected());
        for (graph, kind) in [(&directed, Degree::In), (&directed, Degree::Out), (&directed, Degree::Total), (&undirected, Degree::Undirected)] {
            assert_eq!(check_degree_centrality(graph, kind, &degree_centrality(graph, kind).unwrap()), Ok(None));
        }
        assert!(spectra_pass(&directed, 0.005, 100) >= 1 && spectra_pass(&undirected, 0.02, 100) >= 1);
    }
}

#[test]
fn hard_graphs_agree_with_serial_searches() {
    for (size, options) in [
        (large(640), PathCentralityOptions::default()),
        (large(30_000), PathCentralityOptions::default().samples(2)),
    ] {
        for (name, listed) in hard_graphs(size) {
            paths_pass(name, &listed.undirected(), &options);
            paths_pass(name, &listed.weighted(2, |kind| 1 + kind), &options);
        }
    }
}

#[test]
fn one_source_shares_its_wide_levels_among_cubes() {
    let graph = skewed(large(60_000), 12).undirected();
    paths_pass(
        "hubs",
        &graph,
        &PathCentralityOptions::default().sources(&graph.out_degrees().unwrap().top_k(0, 1).unwrap().indices),
    );
}

#[test]
fn many_small_components_are_searched_together() {
    let listed = triangles(large(100_000), false).shuffled();
    for graph in [listed.directed(), listed.weighted(5, |kind| 1 + kind)] {
        // Each batch reports once.
        let batches = Arc::new(AtomicUsize::new(0));
        let counted = batches.clone();
        let control = Control::default().progress(move |_| _ = counted.fetch_add(1, Ordering::Relaxed));
        paths_pass("triangles", &graph, &PathCentralityOptions::default().control(control));
        assert!((2..=6).contains(&batches.load(Ordering::Relaxed)));
    }
}

#[test]
fn path_counts_pass_every_float_on_a_grid() {
    // From a corner there are about 4^side paths to the far one, and one along each edge.
    let graph = grid(if is_slow() { 90 } else { 560 }).undirected();
    paths_pass("grid", &graph, &PathCentralityOptions::default().sources(&vector(&[0u32])));
}

#[test]
fn scores_are_networkxs() {
    let graph = Listed::of(5, [[0, 1], [1, 2], [2, 0], [2, 3], [3, 4], [1, 3], [4, 0]]).directed();
    let (all, usual) = (PathCentralityOptions::default(), SpectralOptions::default());
    assert_eq!(
        rounded(&betweenness(&graph, &all).unwrap().scores),
        "[0.5000, 0.5000, 0.0833, 0.2500, 0.2500]"
    );
    assert_eq!(rounded(&closeness(&graph, &all).unwrap().scores), "[0.6667, 0.5000, 0.4000, 0.5714, 0.5000]");
    assert_eq!(
        rounded(&eigenvector_centrality(&graph, &usual).unwrap().scores),
        "[0.5373, 0.4056, 0.3062, 0.5373, 0.4056]"
    );
    assert_eq!(
        rounded(&katz_centrality(&graph, 0.1, &usual).unwrap().scores),
        "[0.4709, 0.4320, 0.4281, 0.4709, 0.4320]"
    );
    let both = hits(&graph, &usual).unwrap();
    assert_eq!(rounded(&both.hubs), "[0.0000, 0.3569, 0.4450, 0.0000, 0.1981]");
    assert_eq!(rounded(&both.authorities), "[0.3569, 0.0000, 0.1981, 0.4450, 0.0000]");
}

#[test]
fn an_iteration_that_does_not_converge_says_so() {
    let (usual, hub) = (SpectralOptions::default(), star(402).undirected());
    assert_eq!(katz_centrality(&hub, 0.1, &usual).unwrap().status, Diverged);
    assert_eq!(spectra_pass(&hub, 0.04, 1000), 3);
    let slow = eigenvector_centrality(&path(300).undirected(), &usual.iterations(20)).unwrap();
    assert_eq!((slow.status, slow.iterations), (IterationLimit, 20));
    for vertices in [0, 1, 5] {
        assert_eq!(spectra_pass(&Listed::of(vertices, []).directed(), 0.1, 5), 3);
    }
}

#[test]
fn katz_scores_diverge_only_if_there_are_none() {
    let (usual, heavy) = (SpectralOptions::default(), |listed: Listed| listed.weighted(1, |_| 1_000_000u32));
    let found = katz_centrality(&heavy(path(4)), 0.1, &usual).unwrap();
    assert_eq!(
        (found.status, rounded(&found.scores).as_str()),
        (Converged, "[0.0000, 0.0000, 0.0000, 1.0000]")
    );
    assert_refused(katz_centrality(&heavy(path(100)), 0.1, &usual), "the greatest Katz score overflows");
    // The eigenvalue of this grid is 3.838.
    let statuses =
        [0.255, 0.265].map(|alpha| katz_centrality(&grid(10).undirected(), alpha, &usual).unwrap().status);
    assert_eq!(statuses, [Converged, Diverged]);
    assert_eq!(katz_centrality(&heavy(triangles(40, true)), 0.1, &usual).unwrap().status, Diverged);
}

#[test]
fn close_eigenvalues_are_told_apart() {
    let (usual, vertices) = (SpectralOptions::default(), large(640));
    let found = eigenvector_centrality(&path(vertices).undirected(), &usual).unwrap();
    let angle = std::f64::consts::PI / f64::from(vertices + 1);
    assert!(
        found.status == Converged
            && found.iterations <= vertices.into()
            && (found.eigenvalue - 2.0 * angle.cos()).abs() < 1e-5
    );
    if has::<f64>(&observed_device()) {
        let pairs = Graph::from_weighted_edges(
            &edge_tensor(&[[0u32, 1], [2, 3]]),
            &vector(&[10_000_000, 10_000_001]),
            None,
        )
        .unwrap();
        assert_eq!(rounded(&hits(&pairs, &usual).unwrap().hubs), "[0.0000, 0.0000, 1.0000, 0.0000]");
    }
}

#[test]
fn the_unit_of_the_weights_changes_no_eigenvector() {
    let (listed, options) = (skewed(50, 4), SpectralOptions::default());
    let scores = |unit: f32| {
        let graph = listed.weighted(9, |kind| (1 + kind) as f32 * unit).undirected().unwrap();
        format!("{:.3?}", eigenvector_centrality(&graph, &options).unwrap().scores.to_vec().unwrap())
    };
    assert_eq!([scores(1e-30), scores(1e35)], [scores(1.0), scores(1.0)]);
}

#[test]
fn bad_input_is_refused() {
    let (graph, all) = (path(3).directed(), PathCentralityOptions::default());
    assert_refused(betweenness(&graph, &all.clone().samples(0)), "the number of sources is 0");
    assert_refused(closeness(&graph, &all.clone().sources(&vector(&[1, 3]))), "source 1 is 3");
    assert_refused(closeness(&graph, &all.clone().sources(&vector(&[-1]))), "source 0 is -1");
    assert_refused(katz_centrality(&graph, f64::NAN, &Default::default()), "alpha is NaN");
    assert_refused(hits(&graph, &SpectralOptions::default().tolerance(-1.0)), "the tolerance is -1");
    assert_refused(degree_centrality(&graph, Degree::Undirected), "needs an undirected graph");
    assert_refused(closeness(&path(3).weighted(1, |_| 1e30f32), &all), "the mean distance to vertex 1");
    for weights in [[1.0f32, 0.0], [1e9, 1.0]] {
        let graph =
            Graph::from_weighted_edges(&edge_tensor(&[[20u32, 21], [21, 22]]), &vector(&weights), None)
                .unwrap();
        let graph =
            graph.with_weighted_edges(&edge_tensor(&path(9).edges), &vector(&[1f32; 8]), None).unwrap();
        assert_refused(betweenness(&graph, &all), "the edge from 21 to 22 adds no length");
    }
}

#[test]
fn damaged_answers_are_rejected() {
    let (graph, all, usual) =
        (skewed(30, 3).undirected(), PathCentralityOptions::default(), SpectralOptions::default());
    let (mut between, mut close) = (betweenness(&graph, &all).unwrap(), closeness(&graph, &all).unwrap());
    for found in [&mut between, &mut close] {
        found.scores = changed(&found.scores, 7, 0.999);
    }
    assert_eq!(
        [check_betweenness(&graph, &all, &between), check_closeness(&graph, &all, &close)],
        [Ok(Some(Value(7))), Ok(Some(Value(7)))]
    );
    let degrees = changed(&degree_centrality(&graph, Degree::In).unwrap(), 7, 0.999);
    assert_eq!(check_degree_centrality(&graph, Degree::In, &degrees), Ok(Some(Value(7))));

    let (eigenvector, mut katz) =
        (eigenvector_centrality(&graph, &usual).unwrap(), katz_centrality(&graph, 0.02, &usual).unwrap());
    let (mut not_eigenvector, mut not_katz) = (eigenvector.clone(), katz.clone());
    (not_eigenvector.scores, not_katz.scores) = (katz.scores.clone(), eigenvector.scores);
    assert!(matches!(check_eigenvector_centrality(&graph, &usual, &not_eigenvector), Ok(Some(Value(_)))));
    assert!(check_katz_centrality(&graph, 0.02, &usual, &not_katz).unwrap().is_some());
    assert!(check_katz_centrality(&graph, 0.021, &usual, &katz).unwrap().is_some());
    katz.scores = katz.scores.mul(1.01).unwrap();
    assert_eq!(check_katz_centrality(&graph, 0.02, &usual, &katz), Ok(Some(Total)));
    let mut both = hits(&graph, &usual).unwrap();
    both.hubs = Tensor::full(graph.device(), &[30], 1.0 / 30.0).unwrap();
    assert!(matches!(check_hits(&graph, &usual, &both), Ok(Some(Value(_)))));
}
