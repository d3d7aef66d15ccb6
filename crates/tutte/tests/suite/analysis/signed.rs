//! Distances with negative weights.

use proptest::prelude::*;
use tutte::AnalysisFlaw::{Edge, Improvable, Total, Value};
use tutte::*;

use super::graphs::{Listed, changed, hard_graphs, large, random_graphs};
use crate::support::{assert_refused, edge_tensor, has, noise, observed_device, seeded, vector};

fn signed<W: Element>(listed: &Listed, weights: &[W]) -> SignedGraph {
    SignedGraph::from_weighted_edges(&edge_tensor(&listed.edges), &vector(weights), Some(listed.vertices))
        .unwrap()
}

/// The answer, once it has passed its check, unless the device lacks the type.
fn checked<D: SignedDistance>(listed: &Listed, weights: &[D], sources: &[u32]) -> Option<SignedDistances<D>> {
    has::<D>(&observed_device()).then(|| {
        let (graph, sources) = (signed(listed, weights), vector(sources));
        let found = signed_distances(&graph, &sources, &AnalysisOptions::default()).unwrap();
        assert_eq!(check_signed_distances(&graph, &sources, &found), Ok(None));
        found
    })
}

/// Bellman-Ford, which gives nothing if the distances still fall after a round for each vertex.
fn reference(listed: &Listed, weights: &[i32], sources: &[u32]) -> Option<Vec<i32>> {
    let mut distances = vec![i32::MAX; listed.vertices];
    sources.iter().for_each(|&source| distances[source as usize] = 0);
    (0..=listed.vertices).find_map(|_| {
        let before = distances.clone();
        for (&[from, to], weight) in
            listed.edges.iter().zip(weights).filter(|(edge, _)| before[edge[0] as usize] != i32::MAX)
        {
            distances[to as usize] = distances[to as usize].min(before[from as usize] + weight);
        }
        (before == distances).then_some(before)
    })
}

/// Weights of which many are negative. No cycle is, but many weigh nothing.
fn by_potentials(listed: &Listed) -> Vec<i32> {
    let potential = |vertex: u32| noise(vertex as usize, 50) as i32;
    listed
        .edges
        .iter()
        .enumerate()
        .map(|(edge, &[from, to])| noise(edge, 3) as i32 + potential(from) - potential(to))
        .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_type_agrees_with_bellman_ford(listed in random_graphs(), lowered in 0..4usize) {
        let (mut weights, sources) = (by_potentials(&listed), [0, listed.vertices as u32 / 2, 0]);
        weights.iter_mut().take(lowered).for_each(|weight| *weight -= 3);
        let expected = reference(&listed, &weights, &sources);
        let found = checked(&listed, &weights, &sources).unwrap();
        assert_eq!(found.distances.map(|all| all.to_vec().unwrap()), expected);

        // In tenths, cycles that weigh nothing round either way.
        let has_distances = [
            checked(&listed, &Vec::from_iter(weights.iter().map(|&weight| i64::from(weight) * 0x7_0000_0003)), &sources).map(|found| found.distances.is_some()),
            checked(&listed, &Vec::from_iter(weights.iter().map(|&weight| weight as f32 / 10.0)), &sources).map(|found| found.distances.is_some()),
            checked(&listed, &Vec::from_iter(weights.iter().map(|&weight| f64::from(weight) / 10.0)), &sources).map(|found| found.distances.is_some()),
        ];
        assert!(has_distances.into_iter().flatten().all(|has| has == expected.is_some()));
    }
}

#[test]
fn hard_graphs_pass_the_check_with_and_without_a_cycle() {
    for (name, mut listed) in
        hard_graphs(large(20_000)).into_iter().filter(|(_, listed)| !listed.edges.is_empty())
    {
        let (mut weights, [first, _], [_, last]) =
            (by_potentials(&listed), listed.edges[0], listed.edges[listed.edges.len() - 1]);
        let distances = checked(&listed, &weights, &[first]).unwrap().distances.unwrap().to_vec().unwrap();
        assert!(
            checked(&listed, &Vec::from_iter(weights.iter().map(|&weight| i64::from(weight))), &[first])
                .is_none_or(|found| found.distances.is_some())
        );
        if distances[last as usize] != i32::UNREACHED {
            listed.edges.push([last, first]);
            weights.push(-1 - distances[last as usize]);
            assert!(checked(&listed, &weights, &[first]).unwrap().negative_cycle.is_some(), "{name}");
        }
    }
}

#[test]
fn a_graph_without_cycles_takes_one_pass() {
    // Round by round, every vertex's distance would fall once for each vertex before it.
    let vertices = large(200_000);
    let listed = Listed::of(vertices, (1..vertices).flat_map(|to| [[0, to], [to - 1, to]]));
    let weights = Vec::from_iter((1..vertices).flat_map(|_| [0, -1]));
    let distances = checked(&listed, &weights, &[0]).unwrap().distances.unwrap().to_vec().unwrap();
    assert_eq!(distances.last(), Some(&(1 - vertices as i32)));
}

#[test]
fn a_light_cycle_is_found_however_far_it_lies() {
    let found = checked(&Listed::of(3, [[0, 1], [1, 2], [2, 1]]), &[1e9f32, 1e-7, -2e-7], &[0]).unwrap();
    assert_eq!(found.negative_cycle.unwrap().to_vec().unwrap(), [1, 2]);
}

#[test]
fn sums_past_the_type_are_refused_unless_a_cycle_is_the_cause() {
    let (line, source) = (Listed::of(3, [[0, 1], [1, 2]]), vector(&[0u32]));
    let search =
        |graph: &SignedGraph| signed_distances::<i32, _>(graph, &source, &AnalysisOptions::default());
    for weight in [2_000_000_000, -2_000_000_000] {
        assert_refused(
            search(&signed(&line, &[weight; 2])),
            "the distance of vertex 2 is more than i32 can hold",
        );
    }
    assert_refused(search(&signed(&line, &[0.5f32, 1.0])), "the graph's weight [0] is 0.5");
    let ring = Listed::of(2, [[0, 1], [1, 0]]);
    assert!(checked(&ring, &[-2_000_000_000; 2], &[0]).unwrap().negative_cycle.is_some());
    assert!(checked(&ring, &[-3e38f32; 2], &[0]).unwrap().negative_cycle.is_some());
    assert_refused(
        signed_distances::<f32, _>(&signed(&line, &[-3e38f32; 2]), &source, &Default::default()),
        "vertex 2",
    );

    let edges = edge_tensor(&line.edges);
    assert_refused(
        Graph::from_weighted_edges(&edges, &vector(&[1, -4]), None),
        "is negative (-4); a `SignedGraph` takes",
    );
    assert_refused(
        SignedGraph::from_weighted_edges(&edges, &vector(&[1.0, f32::NAN]), None),
        "must be finite",
    );
}

#[test]
fn damaged_answers_are_rejected() {
    let (listed, source) = (Listed::of(3, [[0, 1], [1, 2], [2, 1], [0, 2]]), vector(&[0u32]));
    let check = |weights: [i32; 4], answer: &_| {
        check_signed_distances(&signed(&listed, &weights), &source, answer).unwrap()
    };
    let mut paths = checked(&listed, &[4, -3, 3, 2], &[0]).unwrap();
    assert_eq!(check([4, -3, 3, 0], &paths), Some(Improvable(0)));
    paths.distances = paths.distances.map(|all| changed(&all, 2, 0));
    assert_eq!(check([4, -3, 3, 2], &paths), Some(Value(2)));
    let mut cycle = checked(&listed, &[4, -3, 2, 2], &[0]).unwrap();
    assert_eq!(check([4, -3, 3, 2], &cycle), Some(Total));
    cycle.negative_cycle = Some(vector(&[0, 1, 2]));
    assert_eq!(check([4, -3, 2, 2], &cycle), Some(Edge(2)));
}
