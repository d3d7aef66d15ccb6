//! What matching refuses, what stops it, and what its checker rejects.

use std::time::Duration;

use tutte::{
    Cancel, Control, Graph, MatchFlaw, MatchGraph, MatchLabels, MatchOptions, MatchStatus, Pattern, Tensor,
    check_matches, count_matches, count_matches_per_vertex, find_matches, stream_matches,
};

use crate::matching::{as_graph, prepared};
use crate::support::{assert_refused, device, edge_tensor, graph_of, has, vector};

#[test]
fn bad_patterns_are_refused() {
    assert_refused(Pattern::clique(usize::MAX), "vertices in the pattern are past the limit of 512");
    assert_refused(Pattern::path(513), "513 vertices in the pattern");
    assert_refused(Pattern::cycle(2), "at least 3");
    assert_refused(Pattern::directed(2, &[[0, 1], [2, 0]]), "the pattern's edge 1 is 2");
    assert_refused(Pattern::triangle().vertex_labels([1, 2]), "must be [3]");
    assert_refused(Pattern::triangle().edge_labels([1; 4]), "must be [3]");
    let parallel = Pattern::undirected(2, &[[0, 1]; 1025]).unwrap();
    assert_refused(parallel.edge_labels(0..1025), "1025 labelled edges");
}

#[test]
fn a_pattern_must_suit_its_graph() {
    let (graph, options) = (graph_of(3, &[[0, 1], [1, 2]], None), MatchOptions::default());
    let [directed, undirected] = [MatchGraph::directed, MatchGraph::undirected]
        .map(|prepare| prepare(&graph, &MatchLabels::default()).unwrap());
    let (arrow, triangle) = (Pattern::directed(2, &[[0, 1]]).unwrap(), Pattern::triangle());
    assert_refused(count_matches(&undirected, &arrow, &options), "directed, but the graph is undirected");
    assert_refused(find_matches(&directed, &triangle, &options), "undirected, but the graph is directed");
    let labelled = arrow.clone().vertex_labels([0, 1]).unwrap();
    assert_refused(count_matches(&directed, &labelled, &options), "vertex labels, but the graph has none");
    let labelled = arrow.clone().edge_labels([0]).unwrap();
    assert_refused(stream_matches(&directed, &labelled, &options), "edge labels, but the graph has none");
    assert_refused(
        count_matches(&directed, &arrow, &options.clone().memory_budget(100)),
        "budget of 100 bytes",
    );
    if has::<u64>(graph.device()) {
        assert_refused(count_matches_per_vertex(&directed, &arrow, &options.limit(1)), "must be unset");
    }
}

#[test]
fn bad_labels_are_refused() {
    let refused = |graph: &Graph, labels: MatchLabels, words| {
        assert_refused(MatchGraph::directed(graph, &labels), words)
    };
    let (plain, from_weights) = (graph_of(2, &[[0, 1]], None), MatchLabels::default().edges_from_weights());
    refused(&plain, MatchLabels::default().vertices(&vector(&[1u32])), "must be [2]");
    refused(&plain, MatchLabels::default().vertices(&vector(&[1, -4])), "the label of vertex 1 is -4");
    refused(&plain, from_weights.clone(), "from weights, but the graph has none");
    refused(&graph_of(2, &[[0, 1]], Some(&[1.0])), from_weights.clone(), "labels are f32");
    let heavy = Graph::from_weighted_edges(&edge_tensor(&[[0u32, 1]]), &vector(&[u32::MAX]), None).unwrap();
    refused(&heavy, from_weights, "the label of edge 0 is 4294967295");
}

#[test]
fn no_label_is_reserved() {
    let greatest = (1 << 27) - 2;
    let graph = Graph::from_weighted_edges(&edge_tensor(&[[0u32, 1], [1, 2]]), &vector(&[0, greatest]), None);
    let labels = MatchLabels::default().vertices(&vector(&[u32::MAX, u32::MAX, 0])).edges_from_weights();
    let graph = MatchGraph::directed(&graph.unwrap(), &labels).unwrap();
    let pattern = Pattern::directed(2, &[[0, 1]]).unwrap().vertex_labels([Some(u32::MAX), None]).unwrap();
    for (label, expected) in [(0, &[0, 1][..]), (greatest, &[1, 2]), (u32::MAX, &[])] {
        let found =
            find_matches(&graph, &pattern.clone().edge_labels([label]).unwrap(), &MatchOptions::default());
        assert_eq!(found.unwrap().vertices.to_vec().unwrap(), expected);
    }
}

#[test]
fn an_empty_pattern_has_one_empty_match() {
    let (empty, options) = (Pattern::path(0).unwrap(), MatchOptions::default());
    for graph in [prepared(0, &[]), prepared(2, &[[0, 1]])] {
        assert_eq!(count_matches(&graph, &empty, &options).unwrap().count, 1);
        let found = find_matches(&graph, &empty, &options).unwrap();
        assert_eq!((found.vertices.shape(), found.status), (&[1, 0][..], MatchStatus::Complete));
    }
}

#[test]
fn mappings_past_64_bits_are_an_error_unless_a_limit_comes_first() {
    let (star, options) = (Pattern::star(22).unwrap(), MatchOptions::default());
    assert_refused(count_matches(&as_graph(&star), &star, &options), "more matches than 64 bits");
    let limited = count_matches(&as_graph(&star), &star, &options.limit(u64::MAX)).unwrap();
    assert_eq!((limited.count, limited.status), (u64::MAX, MatchStatus::Limit));
}

#[test]
fn a_search_that_would_never_end_stops_with_a_status() {
    let (graph, pattern) = (as_graph(&Pattern::clique(100).unwrap()), Pattern::path(12).unwrap());
    let at_once = MatchOptions::default().control(Control::default().time_limit(Duration::ZERO));
    assert_eq!(count_matches(&graph, &pattern, &at_once).unwrap().status, MatchStatus::TimeLimit);
    assert_eq!(find_matches(&graph, &pattern, &at_once).unwrap().status, MatchStatus::TimeLimit);

    let after_a_batch = || {
        let cancel = Cancel::default();
        let control = Control::default().cancel(&cancel).progress(move |_| cancel.cancel());
        MatchOptions::default().memory_budget(1 << 20).control(control)
    };
    let counted = count_matches(&graph, &pattern, &after_a_batch()).unwrap();
    assert!(counted.status == MatchStatus::Cancelled && counted.count > 0, "{counted:?}");
    let found = find_matches(&graph, &pattern, &after_a_batch()).unwrap();
    assert!(found.status == MatchStatus::Cancelled && !found.vertices.is_empty(), "{found:?}");
}

#[test]
fn the_checker_rejects_damaged_matches() {
    let graph = graph_of(5, &[[0, 1], [1, 2], [2, 0], [2, 3], [3, 4]], None);
    let labels = MatchLabels::default().vertices(&vector(&[0u32, 0, 0, 1, 0]));
    let pattern = Pattern::path(3).unwrap().vertex_labels([None, Some(0), None]).unwrap();
    let (plain, check) = (MatchOptions::default(), |options: &MatchOptions, rows: &[[u32; 3]]| {
        let rows = Tensor::from_shape(&device(), &[rows.len(), 3], rows.as_flattened()).unwrap();
        check_matches(&graph, &labels, &pattern, options, &rows).unwrap()
    });
    assert_eq!(check(&plain, &[[0, 1, 2], [2, 1, 0], [1, 2, 3]]), None);
    for row in [[0, 1, 0], [0, 1, 5], [2, 3, 4]] {
        assert_eq!(check(&plain, &[[0, 1, 2], row]), Some(MatchFlaw::Vertex(1)));
    }
    assert_eq!(check(&plain, &[[0, 1, 3]]), Some(MatchFlaw::Edge(0)));
    assert_eq!(check(&plain.clone().induced(true), &[[1, 2, 3], [0, 1, 2]]), Some(MatchFlaw::Edge(1)));
    assert_eq!(check(&plain, &[[0, 1, 2], [0, 1, 2]]), Some(MatchFlaw::Repeated(1)));
    assert_eq!(
        check(&plain.distinct(true), &[[0, 1, 2], [1, 2, 0], [2, 1, 0]]),
        Some(MatchFlaw::Repeated(2))
    );
}
