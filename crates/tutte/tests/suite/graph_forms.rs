//! Graphs as tensors, and the graphs that are made from one.

use std::collections::BTreeMap;

use tutte::{Graph, Parallels};

use crate::ops::sample::{Random, cases};
use crate::support::{assert_refused, edge_tensor, has, observed_device, vector};

/// A source, a target and a weight.
type Edge = [u32; 3];
type Join = fn(u32, u32) -> u32;

fn listed(graph: &Graph) -> Vec<Edge> {
    let (ends, weights) = (graph.edges().unwrap().to_vec().unwrap(), graph.weights::<u32>().unwrap());
    let (count, weights) = (graph.edge_count(), weights.map(|weights| weights.to_vec().unwrap()));
    (0..count)
        .map(|edge| [ends[edge], ends[count + edge], weights.as_ref().map_or(1, |weights| weights[edge])])
        .collect()
}

fn counted(edges: impl IntoIterator<Item = Edge>) -> BTreeMap<Edge, usize> {
    let mut counts = BTreeMap::new();
    edges.into_iter().for_each(|edge| *counts.entry(edge).or_default() += 1);
    counts
}

fn any_graph(random: &mut Random) -> Graph {
    let vertices = [0, 1, 2, 6, 90][random.0.usize(..5)];
    let edges: Vec<_> =
        (0..vertices * random.0.u32(..9)).map(|_| [(); 2].map(|()| random.0.u32(..vertices))).collect();
    let graph = Graph::from_edges(&edge_tensor(&edges), Some(vertices as usize)).unwrap();
    let weights: Vec<u32> = edges.iter().map(|_| random.0.u32(1..4)).collect();
    if random.0.u32(..3) == 0 { graph } else { graph.with_weights(&vector(&weights)).unwrap() }
}

#[test]
fn a_change_of_weight_never_hides_a_change_of_end() {
    // Each graph draws its own keys, and a weak hash lets some of them cancel.
    let ends = edge_tensor(&[[0u32, 1], [2, 0]]);
    for weight in 0..60 {
        let graph = Graph::from_weighted_edges(&ends, &vector(&[weight, weight ^ 1]), None).unwrap();
        assert!(!graph.is_undirected().unwrap(), "{weight}");
    }
}

#[test]
fn the_undirected_form_has_each_edge_both_ways() {
    cases(30, |random| {
        let graph = any_graph(random);
        let (edges, both) = (listed(&graph), graph.undirected().unwrap());
        let reverses = edges.iter().map(|&[from, to, weight]| [to, from, weight]);
        let is_undirected = counted(edges.clone()) == counted(reverses.clone());
        assert_eq!(graph.is_undirected().unwrap(), is_undirected);
        let added = reverses.filter(|edge| !is_undirected && edge[0] != edge[1]);
        assert_eq!(counted(listed(&both)), counted(edges.iter().copied().chain(added)));
        assert_eq!(both.transpose().unwrap().undirected().unwrap().edge_count(), both.edge_count());
        assert!(both.transpose().unwrap().is_undirected().unwrap());
    });
}

#[test]
fn equal_degrees_do_not_make_a_graph_undirected() {
    let ring = Graph::from_edges(&edge_tensor(&[[0u32, 1], [1, 2], [2, 0]]), None).unwrap();
    let pair = Graph::from_edges(&edge_tensor(&[[0u32, 1], [1, 0]]), None).unwrap();
    assert!(!ring.is_undirected().unwrap() && pair.is_undirected().unwrap());
    assert!(!pair.with_weights(&vector(&[1.0f32, 2.0])).unwrap().is_undirected().unwrap());
}

#[test]
fn the_simple_form_joins_parallels_and_drops_loops() {
    cases(30, |random| {
        let graph = any_graph(random);
        let graph = if random.0.bool() { graph.undirected().unwrap() } else { graph };
        let (edges, is_undirected) = (listed(&graph), graph.is_undirected().unwrap());
        let joins: [(_, Join); 3] =
            [(Parallels::Sum, |a, b| a + b), (Parallels::Min, u32::min), (Parallels::First, |a, _| a)];
        for (parallels, join) in joins {
            let mut wanted = BTreeMap::new();
            for &[from, to, weight] in edges.iter().filter(|edge| edge[0] != edge[1]) {
                wanted.entry([from, to]).and_modify(|own| *own = join(*own, weight)).or_insert(weight);
            }
            let weight = |from: u32, to: u32| match graph.weight_type() {
                None => 1,
                Some(_) => wanted[&if is_undirected { [from.min(to), from.max(to)] } else { [from, to] }],
            };
            let wanted: Vec<Edge> = wanted.keys().map(|&[from, to]| [from, to, weight(from, to)]).collect();
            assert_eq!(listed(&graph.simple(parallels).unwrap()), wanted);
        }
    });
    let twice = Graph::from_edges(&edge_tensor(&[[0u32, 1], [0, 1]]), None).unwrap();
    assert_refused(
        twice.with_weights(&vector(&[u32::MAX, 1])).unwrap().simple(Parallels::Sum),
        "overflows u32",
    );
    assert_refused(twice.with_weights(&vector(&[f32::MAX; 2])).unwrap().simple(Parallels::Sum), "infinite");
    assert_refused(twice.with_weights(&vector(&[1])), "must be [2]");
}

#[test]
fn subgraphs_degrees_and_the_adjacency_agree_with_the_edges() {
    cases(24, |random| {
        let graph = any_graph(random);
        let (edges, vertices) = (listed(&graph), graph.vertex_count());
        let (mut matrix, mut degrees) =
            (vec![0.0; vertices * vertices], [vec![0; vertices], vec![0; vertices]]);
        for &[from, to, weight] in &edges {
            matrix[from as usize * vertices + to as usize] += weight as f32;
            degrees[0][from as usize] += 1;
            degrees[1][to as usize] += 1;
        }
        assert_eq!(graph.to_adjacency::<f32>().unwrap().to_vec().unwrap(), matrix);
        assert_eq!(
            [graph.out_degrees(), graph.in_degrees()].map(|found| found.unwrap().to_vec().unwrap()),
            degrees
        );

        let named = |part: tutte::Relabelled| {
            let ids = part.ids.to_vec().unwrap();
            listed(&part.graph)
                .into_iter()
                .map(move |[from, to, weight]| [ids[from as usize], ids[to as usize], weight])
        };
        assert_eq!(counted(named(graph.by_degree().unwrap())), counted(edges.clone()));
        let mask = random.pair(&[vertices], Random::small::<i32>);
        let part = graph.subgraph(&mask.tensor).unwrap();
        assert_eq!(part.graph.vertex_count(), mask.host.iter().filter(|&&flag| flag != 0).count());
        assert!(named(part).eq(
            edges.iter().copied().filter(|edge| edge[..2].iter().all(|&end| mask.host[end as usize] != 0))
        ));
        let mask = random.pair(&[edges.len()], Random::small::<u32>);
        let kept = edges.iter().zip(&mask.host).filter(|(_, flag)| **flag != 0).map(|(edge, _)| edge);
        assert!(listed(&graph.edge_subgraph(&mask.tensor).unwrap()).iter().eq(kept));
    });
}

#[test]
fn any_ids_become_vertices() {
    if has::<i64>(&observed_device()) {
        let edges = edge_tensor(&[[i64::MAX, -7], [-7, 1 << 40]]);
        let found = Graph::from_weighted_ids(&edges, &vector(&[5u32, 6])).unwrap();
        assert_eq!(
            (found.ids.to_vec().unwrap(), listed(&found.graph)),
            (vec![-7, 1 << 40, i64::MAX], vec![[0, 1, 6], [2, 0, 5]])
        );
    }
    assert_eq!(Graph::from_ids(&edge_tensor::<i32>(&[])).unwrap().graph.vertex_count(), 0);
    assert_refused(Graph::from_ids(&vector(&[1, 2])), "[2, edges]");
}
