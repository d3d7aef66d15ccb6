//! Inserting and deleting edges, and ranking the graph that results.

use proptest::collection::vec;
use proptest::prelude::*;
use tutte::{Graph, LocalPageRankMethod, LocalPageRankOptions, PageRankOptions, local_pagerank, pagerank};

use crate::local_pagerank::Web;
use crate::support::{assert_refused, edge_tensor, graph_of, seeded, vector};

fn rows(graph: &Graph) -> (Vec<u32>, Vec<u32>, Option<Vec<f32>>) {
    let weights = graph.weights::<f32>().unwrap().map(|weights| weights.to_vec().unwrap());
    (graph.offsets().unwrap().to_vec().unwrap(), graph.targets().unwrap().to_vec().unwrap(), weights)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_changed_graph_is_the_one_built_afresh(old in vec([0..6u32, 0..6], 0..30), new in vec([0..9u32, 0..9], 0..12), step in 1..9usize) {
        let (all, weights): (_, Vec<f32>) = ([&old[..], &new].concat(), (0..old.len() + new.len()).map(|edge| edge as f32).collect());
        let (old_weights, new_weights) = weights.split_at(old.len());
        let grown = graph_of(6, &old, Some(old_weights)).with_weighted_edges(&edge_tensor(&new), &vector(new_weights), Some(9)).unwrap();
        prop_assert_eq!(rows(&grown), rows(&graph_of(9, &all, Some(&weights))));
        let doomed: Vec<_> = all.iter().copied().step_by(step).collect();
        let (left, weights): (Vec<[u32; 2]>, Vec<f32>) = all.into_iter().zip(weights).filter(|(edge, _)| !doomed.contains(edge)).unzip();
        prop_assert_eq!(rows(&grown.without_edges(&edge_tensor(&doomed)).unwrap()), rows(&graph_of(9, &left, Some(&weights))));
    }
}

#[test]
fn scores_follow_the_changes() {
    let options = LocalPageRankOptions::default()
        .method(LocalPageRankMethod::Walks)
        .relative_error(0.05)
        .confidence(0.9999);
    let (mut web, some) = (Web::skewed(400, 400, 3000).undirected(), [0u32, 150, 399]);
    let (mut graph, mut ranks) = (web.graph(), pagerank(&web.graph(), &PageRankOptions::default()).unwrap());
    // The first change keeps the graph undirected, and the second does not.
    for (added, gone) in [([[399, 150], [150, 399]], 0..40), ([[0, 399], [1, 399]], 0..1)] {
        local_pagerank(&graph, &vector(&some), &options).unwrap();
        let gone = web.edges[gone].to_vec();
        graph =
            graph.without_edges(&edge_tensor(&gone)).unwrap().with_edges(&edge_tensor(&added), None).unwrap();
        web.edges.retain(|edge| !gone.contains(edge));
        web.edges.extend(added);
        let (exact, found) =
            (web.exact(0.85, &[1.0; 400]), local_pagerank(&graph, &vector(&some), &options).unwrap());
        assert_eq!(found.pushes == 0, gone.len() == 40);
        assert!(
            found
                .estimates
                .iter()
                .zip(some)
                .all(|(own, vertex)| (own.low..=own.high).contains(&exact[vertex as usize]))
        );

        let cold = pagerank(&graph, &PageRankOptions::default()).unwrap();
        ranks = pagerank(&graph, &PageRankOptions::default().warm_start(&ranks.scores)).unwrap();
        let error: f64 = ranks
            .scores
            .to_vec()
            .unwrap()
            .iter()
            .zip(exact)
            .map(|(&own, exact)| (f64::from(own) - exact).abs())
            .sum();
        assert!(error <= ranks.error_bound && ranks.iterations <= cold.iterations);
    }
}

#[test]
fn bad_changes_are_named() {
    let (graph, weighted, edge) =
        (graph_of(3, &[[0, 1]], None), graph_of(3, &[[0, 1]], Some(&[1.0])), edge_tensor(&[[0, 1]]));
    assert_refused(
        graph.without_edges(&edge_tensor(&[[0, 1], [0, 1], [1, 0]])),
        "edge 2, from 1 to 0, cannot be deleted",
    );
    assert_refused(graph.with_edges(&edge_tensor(&[[0, 3]]), None), "the target of edge 0 is 3");
    assert_refused(graph.with_edges(&edge, Some(2)), "at least the graph's own");
    assert_refused(graph.with_weighted_edges(&edge, &vector(&[1]), None), "but the graph has none");
    assert_refused(weighted.with_edges(&edge, None), "but the new edges have none");
    assert_refused(weighted.with_weighted_edges(&edge, &vector(&[1]), None), "are i32, not f32");
}
