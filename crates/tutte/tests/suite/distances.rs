//! Distances against a serial Dijkstra, which they must equal exactly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Add;
use std::time::Duration;

use proptest::prelude::*;
use tutte::{
    Control, Distance, DistanceFlaw, DistanceMethod, DistanceOptions, Element, Error, Graph, NO_VERTEX,
    SearchStatus, check_distances, distances,
};

use crate::support::{SIZES, assert_refused, device, edge_tensor, graph_of, has, noise, seeded, vector};

/// A distance type, with a total order for the heap.
pub trait Exact: Distance + Add<Output = Self> + Default {
    fn bits(self) -> u64 {
        bytemuck::bytes_of(&self).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }
}
impl<D: Distance + Add<Output = D> + Default> Exact for D {}

pub fn dijkstra<D: Exact>(
    vertices: usize,
    edges: &[[u32; 2]],
    weights: &[D],
    sources: &[u32],
    limit: D,
) -> Vec<D> {
    let mut rows = vec![Vec::new(); vertices];
    edges
        .iter()
        .zip(weights)
        .for_each(|(&[from, to], &weight)| rows[from as usize].push((to as usize, weight)));
    let mut best = vec![D::UNREACHED; vertices];
    sources.iter().for_each(|&source| best[source as usize] = D::default());
    let mut heap: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0, source as usize))).collect();
    while let Some(Reverse((bits, from))) = heap.pop() {
        for &(to, weight) in rows[from].iter().filter(|_| bits == best[from].bits()).collect::<Vec<_>>() {
            let offered = best[from] + weight;
            if offered < best[to] && offered <= limit {
                best[to] = offered;
                heap.push(Reverse((offered.bits(), to)));
            }
        }
    }
    best
}

struct Case<'a, D> {
    vertices: usize,
    edges: &'a [[u32; 2]],
    weights: &'a [D],
    weighted: bool,
    sources: &'a [u32],
    limit: D,
    reversed: bool,
}

impl<D: Exact> Case<'_, D> {
    /// Holds the default method, and the mask method if asked, to Dijkstra and to the checker.
    #[track_caller]
    fn check(&self, with_mask: bool) {
        let graph = match self.weighted {
            true => Graph::from_weighted_edges(
                &edge_tensor(self.edges),
                &vector(self.weights),
                Some(self.vertices),
            )
            .unwrap(),
            false => graph_of(self.vertices, self.edges, None),
        };
        let followed: Vec<_> = self
            .edges
            .iter()
            .map(|&[from, to]| if self.reversed { [to, from] } else { [from, to] })
            .collect();
        let expected = dijkstra(self.vertices, &followed, self.weights, self.sources, self.limit);
        let usual =
            DistanceOptions::default().max_distance(self.limit).reversed(self.reversed).predecessors(true);
        let (sources, mut forests) = (vector(self.sources), Vec::new());
        for options in
            [usual.clone()].into_iter().chain(with_mask.then(|| usual.method(DistanceMethod::Mask)))
        {
            let answer = distances(&graph, &sources, &options).unwrap();
            let found = answer.distances.to_vec().unwrap();
            let wrong =
                (0..self.vertices).find(|&v| found[v] != expected[v]).map(|v| (v, found[v], expected[v]));
            assert_eq!(wrong, None, "{graph:?} by {:?}", answer.method);
            assert_eq!(check_distances(&graph, &sources, &options, &answer).unwrap(), None);
            forests.push(answer.predecessors.unwrap().to_vec().unwrap());
        }
        assert!(forests.iter().all(|forest| *forest == forests[0]));
    }
}

/// Checks a graph unweighted, with small whole weights and with float weights.
#[track_caller]
fn check_graph(vertices: usize, edges: &[[u32; 2]], sources: &[u32], with_mask: bool) {
    let whole: Vec<u32> = (0..edges.len()).map(|edge| noise(edge, 50)).collect();
    let real: Vec<f32> = whole.iter().map(|&weight| weight as f32 / 7.0).collect();
    let ones = vec![1u32; edges.len()];
    for (weights, weighted) in [(&ones, false), (&whole, true)] {
        Case { vertices, edges, weights, weighted, sources, limit: u32::MAX, reversed: false }
            .check(with_mask);
    }
    Case { vertices, edges, weights: &real, weighted: true, sources, limit: f32::INFINITY, reversed: false }
        .check(with_mask);
}

#[test]
fn sparse_and_dense_graphs_of_every_size() {
    for (index, vertices) in SIZES.into_iter().enumerate().skip(1) {
        let degree = if index % 2 == 0 && vertices < 100_000 { 12 } else { 2 };
        let edges: Vec<_> =
            (0..degree * vertices).map(|i| [noise(2 * i, vertices), noise(2 * i + 1, vertices)]).collect();
        check_graph(vertices, &edges, &[0, vertices as u32 / 2, 0], vertices < 5000);
    }
    check_graph(0, &[], &[], true);
    check_graph(5, &[], &[], true);
}

#[test]
fn grids_and_long_paths() {
    let side = 150u32;
    let right = (0..side * side).filter(|cell| cell % side > 0).map(|cell| [cell - 1, cell]);
    let grid: Vec<_> = right
        .chain((side..side * side).map(|cell| [cell - side, cell]))
        .flat_map(|[a, b]| [[a, b], [b, a]])
        .collect();
    check_graph((side * side) as usize, &grid, &[0], false);
    check_graph(3000, &(1..3000).map(|v| [v - 1, v]).collect::<Vec<_>>(), &[0], false);
}

/// The source's many edges make the next level one to pull. The hub's only reached in-neighbour comes
/// last in its row, and another hub has none.
#[test]
fn hubs_are_cut_into_pieces_going_out_and_coming_in() {
    let mut edges: Vec<[u32; 2]> = (2000..3000).map(|v| [0, v]).collect();
    edges.extend((0..40_000).map(|i| [2000 + noise(2 * i, 1000), 2000 + noise(2 * i + 1, 1000)]));
    edges.extend(
        (10..1500).flat_map(|v| [[v, 1], [v, 2]]).chain([[2999, 1]]).chain((1500..1900).map(|v| [1, v])),
    );
    check_graph(3000, &edges, &[0], true);
}

fn check_typed<D: Exact>(
    edges: &[([u32; 2], u32)],
    sources: &[u32],
    limit: Option<u32>,
    reversed: bool,
    of: impl Fn(u32) -> D,
    one: D,
) {
    if has::<D>(&device()) && (size_of::<D>() == 4 || has::<u64>(&device())) {
        let (edges, weights): (Vec<_>, Vec<_>) =
            edges.iter().map(|&(edge, weight)| (edge, of(weight))).unzip();
        let limit = limit.map_or(D::UNREACHED, &of);
        let case =
            Case { vertices: 30, edges: &edges, weights: &weights, weighted: true, sources, limit, reversed };
        case.check(true);
        Case { weights: &vec![one; edges.len()], weighted: false, ..case }.check(true);
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    /// Many weights are zero, and in floats the small ones are lost beside the large.
    #[test]
    fn any_graph_in_any_type(
        edges in prop::collection::vec(([0..30u32, 0..30u32], prop_oneof![Just(0), 0..4u32, 0..100_000_000u32]), 0..300),
        sources in prop::collection::vec(0..30u32, 1..4),
        limit in prop::option::of(prop_oneof![0..5u32, 0..100_000_000u32]),
        reversed: bool,
    ) {
        check_typed(&edges, &sources, limit, reversed, |weight| weight, 1);
        check_typed(&edges, &sources, limit, reversed, |weight| u64::from(weight) * 9_000_000_001, 1);
        check_typed(&edges, &sources, limit, reversed, |weight| weight as f32 / 3.0, 1.0);
        check_typed(&edges, &sources, limit, reversed, |weight| f64::from(weight).powi(3) / 3.0, 1.0);
    }
}

fn path<W: Element>(weights: [W; 3]) -> Graph {
    Graph::from_weighted_edges(&edge_tensor(&[[0u32, 1], [1, 2], [2, 3]]), &vector(&weights), None).unwrap()
}

fn from_first<D: Distance>(graph: &Graph, options: DistanceOptions<D>) -> tutte::Result<Vec<D>> {
    distances(graph, &vector(&[0i32]), &options)?.distances.to_vec()
}

#[test]
fn sums_never_wrap_and_weights_of_other_types_are_converted() {
    let large = path([2_000_000_001, 2_000_000_002, 2_000_000_004i32]);
    for method in [DistanceMethod::NearFar, DistanceMethod::Mask] {
        let narrow = DistanceOptions::<u32>::default().method(method);
        assert!(matches!(from_first(&large, narrow.clone()), Err(Error::TooFar { vertex: 3, .. })));
        assert_eq!(
            from_first(&large, narrow.max_distance(4_100_000_000)).unwrap()[2..],
            [4_000_000_003, u32::MAX]
        );
    }
    assert_refused(from_first::<f32>(&path([3e38f32; 3]), Default::default()), "vertex 2 is more than f32");
    assert_eq!(from_first::<f32>(&path([1u32, 2, 3]), Default::default()).unwrap(), [0.0, 1.0, 3.0, 6.0]);
    if has::<u64>(&device()) {
        let near_far = from_first::<u64>(&large, DistanceOptions::default().method(DistanceMethod::NearFar));
        assert_eq!(matches!(near_far, Err(Error::UnsupportedMethod { .. })), !device().limits().wide_atomics);
        assert_eq!(from_first::<u64>(&large, Default::default()).unwrap()[3], 6_000_000_007);
        assert_refused(
            from_first::<u32>(&path([1, 1 << 32, 1i64]), Default::default()),
            "vertex 2 is more than u32",
        );
        assert_refused(from_first::<u64>(&path([i64::MAX; 3]), Default::default()), "more than u64");
    }
}

#[test]
fn bad_input_is_named_and_a_stop_has_its_status() {
    let graph = path([1.0f32; 3]);
    assert_refused(from_first::<u32>(&graph, Default::default()), "the weights are f32");
    assert_refused(
        from_first(&graph, DistanceOptions::default().max_distance(f32::NAN)),
        "the distance limit is NaN",
    );
    assert_refused(distances::<f32, _>(&graph, &vector(&[0u32, 4]), &Default::default()), "source 1 is 4");
    let options = DistanceOptions::<f32>::default()
        .predecessors(true)
        .control(Control::default().time_limit(Duration::ZERO));
    let stopped = distances(&graph, &vector(&[0u32]), &options).unwrap();
    assert!(stopped.status == SearchStatus::TimeLimit && stopped.predecessors.is_none());
    assert_eq!(stopped.distances.to_vec().unwrap()[..2], [0.0, f32::INFINITY]);
}

#[test]
fn ties_go_to_the_least_and_the_checker_rejects_damage() {
    let edges = edge_tensor(&[[0u32, 2], [0, 1], [2, 3], [1, 3], [3, 4], [4, 5], [5, 4]]);
    let graph = Graph::from_weighted_edges(&edges, &vector(&[1u32, 1, 1, 1, 0, 0, 0]), None).unwrap();
    let (source, options) = (vector(&[0u32]), DistanceOptions::<u32>::default().predecessors(true));
    let good = distances(&graph, &source, &options).unwrap();
    assert_eq!(good.predecessors.as_ref().unwrap().to_vec().unwrap(), [NO_VERTEX, 0, 0, 1, 3, 4]);
    for (found, links, flaw) in [
        ([1, 1, 1, 2, 2, 2], [NO_VERTEX, 0, 0, 1, 3, 4], DistanceFlaw::Source(0)),
        ([0, 1, 1, 2, 2, 3], [NO_VERTEX, 0, 0, 1, 3, 4], DistanceFlaw::TooLong(5)),
        ([0, 1, 1, 2, 1, 1], [NO_VERTEX, 0, 0, 1, 3, 4], DistanceFlaw::TooShort(4)),
        ([0, 1, 1, 2, 2, 2], [NO_VERTEX, 0, 0, 1, 5, 4], DistanceFlaw::TooShort(4)),
    ] {
        let mut damaged = good.clone();
        (damaged.distances, damaged.predecessors) = (vector(&found), Some(vector(&links)));
        assert_eq!(check_distances(&graph, &source, &options, &damaged).unwrap(), Some(flaw));
    }
}
