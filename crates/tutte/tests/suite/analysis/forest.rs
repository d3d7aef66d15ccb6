//! Spanning forests.

use proptest::prelude::*;
use tutte::AnalysisFlaw::{Edge, Improvable, Total};
use tutte::*;

use super::graphs::{Listed, hard_graphs, large, random_graphs};
use crate::support::{assert_refused, edge_tensor, has, observed_device, seeded, vector};

fn is_best<W: Element>(name: &str, listed: &Listed, kinds: usize, weight: impl Fn(u32) -> W) {
    if !has::<W>(&observed_device()) {
        return;
    }
    let graph = SignedGraph::from_weighted_edges(
        &edge_tensor(&listed.edges),
        &listed.weights(kinds, weight),
        Some(listed.vertices),
    );
    let graph = graph.unwrap().undirected().unwrap();
    for options in [false, true].map(|maximum| ForestOptions::default().maximum(maximum)) {
        assert_eq!(
            check_spanning_forest(&graph, &options, &spanning_forest(&graph, &options).unwrap()),
            Ok(None),
            "{name}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn random_graphs_get_the_best_forest_in_every_type(listed in random_graphs()) {
        is_best("u32", &listed, 5, |kind| kind << 29);
        is_best("i32", &listed, 1000, |kind| kind as i32 - 500);
        is_best("f32", &listed, 5, |kind| [-2.5f32, -0.0, 0.0, 1e-40, 7.0][kind as usize]);
        is_best("i64", &listed, 64, |kind| ((i64::from(kind / 8) - 4) << 60) + i64::from(kind % 8));
        is_best("f64", &listed, 64, |kind| (f64::from(kind / 8) - 4.0) * (1.0 + f64::from(kind % 8) * 1e-15));
    }
}

#[test]
fn hard_graphs_get_the_best_forest() {
    for (name, listed) in hard_graphs(large(40_000)) {
        is_best(name, &listed, 255, |kind| kind);
        let (graph, options) = (listed.undirected(), ForestOptions::default());
        let (forest, parts) = (
            spanning_forest(&graph, &options).unwrap(),
            components(&graph, &Default::default()).unwrap().parts,
        );
        assert_eq!(check_spanning_forest(&graph, &options, &forest), Ok(None), "{name}");
        assert_eq!(forest.weight, (listed.vertices - parts.count()) as f64, "{name}");
    }
}

#[test]
fn the_first_of_equal_edges_wins_and_damage_is_rejected() {
    let square = |weights: [u32; 4]| {
        Graph::from_weighted_edges(
            &edge_tensor(&[[0u32, 1], [0, 3], [1, 2], [2, 3]]),
            &vector(&weights),
            None,
        )
        .unwrap()
    };
    let (graph, options) = (square([4, 4, 4, 1]).undirected().unwrap(), ForestOptions::default());
    let mut forest = spanning_forest(&graph, &options).unwrap();
    assert_eq!(forest.edges.to_vec().unwrap(), [0, 0, 2, 1, 3, 3]);
    assert_eq!(forest.weights::<u32>().unwrap().unwrap().to_vec().unwrap(), [4, 4, 1]);
    assert_refused(forest.weights::<f32>(), "u32, not f32");
    assert_refused(spanning_forest(&square([1; 4]), &options), "a spanning forest needs an undirected graph");

    assert_eq!(
        check_spanning_forest(&square([4, 4, 3, 1]).undirected().unwrap(), &options, &forest),
        Ok(Some(Improvable(1)))
    );
    forest.weight += 1.0;
    assert_eq!(check_spanning_forest(&graph, &options, &forest), Ok(Some(Total)));
    forest.edges = edge_tensor(&[[0, 1], [0, 2], [2, 3]]);
    assert_eq!(check_spanning_forest(&graph, &options, &forest), Ok(Some(Edge(1))));
}
