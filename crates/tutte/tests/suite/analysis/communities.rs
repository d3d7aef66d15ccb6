//! Leiden, label propagation and modularity.

use proptest::prelude::*;
use tutte::AnalysisFlaw::{Disconnected, Total, Value};
use tutte::*;

use super::graphs::{Listed, hard_graphs, large, path, random_graphs, skewed, triangles};
use crate::support::{assert_refused, edge_tensor, is_slow, noise, seeded, vector};

fn checked_leiden(graph: &Graph, options: &LeidenOptions) -> Communities {
    let found = leiden(graph, options).unwrap();
    assert_eq!(check_leiden(graph, options, &found), Ok(None));
    found
}

fn propagation_passes(graph: &Graph, iterations: u64) {
    let found = label_propagation(graph, &LabelPropagationOptions::default().iterations(iterations)).unwrap();
    assert!(found.iterations == iterations || found.status == IterationStatus::Converged);
    assert_eq!(check_label_propagation(graph, &found), Ok(None));
}

/// Blocks of 64 in which each vertex draws eight neighbours, and two anywhere.
fn planted(blocks: u32) -> Listed {
    let target = |edge: u32| {
        if edge % 10 < 8 {
            edge / 640 * 64 + noise(edge as usize, 64)
        } else {
            noise(edge as usize, 64 * blocks as usize)
        }
    };
    Listed::of(64 * blocks, (0..640 * blocks).map(|edge| [edge / 10, target(edge)]))
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 4 } else { 24 }))]

    #[test]
    fn random_graphs_pass_the_checks(listed in random_graphs(), seed in 0..100u64) {
        let (weighted, options) = (listed.weighted(9, |kind| kind as f32 / 3.0), LeidenOptions::default().seed(seed));
        for graph in [listed.undirected(), weighted.undirected().unwrap()] {
            // No worse than leaving all vertices together.
            assert!(checked_leiden(&graph, &options).modularity > -1e-6);
            propagation_passes(&graph, 1 + seed % 4);
        }
        propagation_passes(&weighted, 1 + seed % 4);
    }
}

#[test]
fn hard_graphs_pass_the_checks() {
    for (name, listed) in hard_graphs(large(10_000)) {
        let found = checked_leiden(&listed.undirected(), &LeidenOptions::default().iterations(1));
        let least = if name.contains("path") || name.contains("triangles") || name == "a grid" {
            0.75
        } else {
            -1e-6
        };
        assert!(found.modularity > least, "{name}: {}", found.modularity);
        propagation_passes(&listed.directed(), 2);
    }
}

#[test]
fn planted_blocks_are_found_and_a_seed_repeats() {
    let (blocks, options) = (large(160), LeidenOptions::default().seed(3));
    let graph = planted(blocks).undirected();
    let truth = Tensor::<u32>::arange(graph.device(), graph.vertex_count()).unwrap().div(64).unwrap();
    assert!(checked_leiden(&graph, &options).modularity >= modularity(&graph, &truth, 1.0).unwrap() - 1e-3);

    let graph = skewed(large(4000), 6).weighted(99, |kind| kind as f32 / 7.0).undirected().unwrap();
    let labels =
        |seed| leiden(&graph, &LeidenOptions::default().seed(seed)).unwrap().parts.labels.to_vec().unwrap();
    let first = labels(1);
    assert!((0..3).all(|_| labels(1) == first) && labels(2) != first);
}

#[test]
fn the_resolution_and_the_weights_shape_the_communities() {
    let graph = triangles(8, true).undirected();
    let count =
        |resolution| checked_leiden(&graph, &LeidenOptions::default().resolution(resolution)).parts.count();
    assert_eq!([0.0, 3.0, 1e4].map(count), [1, 8, 24]);
    for unit in [1e-30f32, 1e35] {
        let ring = Graph::from_weighted_edges(
            &edge_tensor(&[[0u32, 1], [1, 2], [2, 3], [3, 0]]),
            &vector(&[1.0, 9.0, 1.0, 9.0].map(|weight| weight * unit)),
            None,
        );
        let found = checked_leiden(&ring.unwrap().undirected().unwrap(), &LeidenOptions::default());
        assert_eq!(found.parts.labels.to_vec().unwrap(), [0, 1, 1, 0]);
    }
}

#[test]
fn modularity_is_networkxs_with_loops_and_directions() {
    let (listed, labels) = (Listed::of(4, [[0, 1], [1, 2], [2, 3], [3, 3], [0, 2]]), vector(&[5, 5, -9, -9]));
    let found =
        [listed.directed(), listed.undirected()].map(|graph| modularity(&graph, &labels, 0.5).unwrap());
    assert_eq!(format!("{found:.5?}"), "[0.38000, 0.34000]");
}

#[test]
fn bad_input_is_refused_and_damage_is_rejected() {
    let (apart, options) = (triangles(2, false).undirected(), LeidenOptions::default());
    assert_refused(leiden(&path(3).directed(), &options), "Leiden needs an undirected graph");
    assert_refused(leiden(&apart, &options.clone().resolution(-1.0)), "the resolution is -1");
    assert_refused(modularity(&apart, &vector(&[0, 1]), 1.0), "the label tensor has the shape [2]");

    let whole = leiden(&triangles(2, true).undirected(), &options.clone().resolution(0.0)).unwrap();
    assert_eq!(check_leiden(&apart, &options, &whole), Ok(Some(Disconnected(3))));
    assert_eq!(check_label_propagation(&apart, &whole), Ok(Some(Value(3))));
    let mut found = leiden(&apart, &options).unwrap();
    found.modularity += 1e-4;
    assert_eq!(check_leiden(&apart, &options, &found), Ok(Some(Total)));
}
