//! Routes and matrices on graphs against a serial Dijkstra, which they must equal exactly.

use std::time::Duration;

use proptest::prelude::*;
use tutte::{
    Cancel, Control, Coordinates, Distance, DistanceMatrixOptions, Error, Graph, Network, RouteFlaw,
    RouteMethod, RouteOptions, Routes, SearchStatus, Tensor, check_distance_matrix, check_routes,
    distance_matrix, route, routes,
};

use crate::distances::{Exact, dijkstra};
use crate::support::{
    assert_refused, device, edge_tensor, graph_of, has, is_slow, noise, observed_device, seeded, vector,
};

pub const METHODS: [RouteMethod; 2] = [RouteMethod::Batched, RouteMethod::WholeDevice];

/// Holds each way of asking to the expected costs and to the checker, and all to the same paths.
#[track_caller]
pub fn check_ways<D: Exact>(
    network: &dyn Network,
    pairs: &[[u32; 2]],
    expected: &[D],
    ways: &[RouteOptions<D>],
) {
    let (asked, mut first) = (edge_tensor(pairs), None);
    for options in ways {
        let answer = routes(network, &asked, options).unwrap();
        assert_eq!(answer.costs.to_vec().unwrap(), expected, "{options:?}");
        assert_eq!((answer.status, answer.finished), (SearchStatus::Complete, pairs.len()));
        let paths = answer.paths.as_ref().unwrap().to_vecs().unwrap();
        if first.is_none() {
            assert_eq!(check_routes(network, &asked, options, &answer).unwrap(), None);
        }
        assert_eq!(&paths, first.get_or_insert_with(|| paths.clone()), "{options:?}");
    }
}

struct Case<'a, D> {
    vertices: usize,
    edges: &'a [[u32; 2]],
    weights: Option<&'a [D]>,
    pairs: &'a [[u32; 2]],
    limit: D,
}

impl<D: Exact> Case<'_, D> {
    fn graph(&self) -> Graph {
        match self.weights {
            Some(weights) => {
                Graph::from_weighted_edges(&edge_tensor(self.edges), &vector(weights), Some(self.vertices))
                    .unwrap()
            }
            None => graph_of(self.vertices, self.edges, None),
        }
    }

    fn least(&self, from: u32, reversed: bool, limit: D) -> Vec<D> {
        let ones = vec![D::saturating_from(1.0); self.edges.len()];
        let edges: Vec<_> = self.edges.iter().map(|&[a, b]| if reversed { [b, a] } else { [a, b] }).collect();
        dijkstra(self.vertices, &edges, self.weights.unwrap_or(&ones), &[from], limit)
    }

    fn costs(&self) -> Vec<D> {
        self.pairs.iter().map(|&[start, goal]| self.least(start, false, self.limit)[goal as usize]).collect()
    }

    #[track_caller]
    fn check(&self, heuristics: &[RouteOptions<D>]) {
        let ways = heuristics
            .iter()
            .flat_map(|way| METHODS.map(|method| way.clone().method(method).max_distance(self.limit)));
        check_ways(&self.graph(), self.pairs, &self.costs(), &ways.collect::<Vec<_>>());
    }

    /// With every kind of heuristic. The table has the true distance at some vertices and zero at the
    /// others, so it is far from consistent. The points have nothing to do with the weights.
    #[track_caller]
    fn check_guided(&self) {
        let (graph, usual) = (self.graph(), RouteOptions::<D>::default().max_distance(self.limit));
        let exact = self.pairs.iter().flat_map(|&[_, goal]| self.least(goal, true, D::UNREACHED));
        let table: Vec<D> =
            exact.enumerate().map(|(i, left)| if noise(i, 3) > 0 { left } else { D::default() }).collect();
        let table =
            Tensor::from_shape(&observed_device(), &[self.pairs.len(), self.vertices], &table).unwrap();
        let points: Vec<f32> = (0..2 * self.vertices).map(|i| noise(i, 160) as f32 - 80.0).collect();
        let points = Tensor::from_shape(&observed_device(), &[self.vertices, 2], &points).unwrap();
        let guided = [
            usual.clone().estimates(&table),
            usual.clone().coordinates(&Coordinates::planar(&graph, &points).unwrap()),
            usual.clone().coordinates(&Coordinates::lon_lat(&graph, &points).unwrap()),
            usual,
        ];
        let ways: Vec<_> =
            guided.iter().flat_map(|way| METHODS.map(|method| way.clone().method(method))).collect();
        check_ways(&graph, self.pairs, &self.costs(), &ways);
    }

    /// Many pairs from the starts of the pairs, and many to their goals, as by a search for each.
    #[track_caller]
    fn check_hubs(&self) {
        for side in 0..2 {
            let with_others = |place: usize| {
                let mut pair = [noise(place, self.vertices); 2];
                pair[side] = self.pairs[place % self.pairs.len()][side];
                pair
            };
            let pairs = &(0..50).map(with_others).collect::<Vec<_>>();
            let (case, usual) = (Case { pairs, ..*self }, RouteOptions::default().max_distance(self.limit));
            check_ways(
                &self.graph(),
                pairs,
                &case.costs(),
                &[usual.clone(), usual.method(RouteMethod::Batched)],
            );
        }
    }

    /// Both with more sources than targets and with fewer.
    #[track_caller]
    fn check_matrix(&self, few: &[u32], many: &[u32]) {
        let graph = self.graph();
        for ((sources, targets), method) in
            [(few, many), (many, few)].into_iter().flat_map(|ends| METHODS.map(|method| (ends, method)))
        {
            // Floats are added from the side that has fewer vertices.
            let between = |source: u32, target: u32| match targets.len() < sources.len() {
                true => self.least(target, true, self.limit)[source as usize],
                false => self.least(source, false, self.limit)[target as usize],
            };
            let expected: Vec<D> = sources
                .iter()
                .flat_map(|&source| targets.iter().map(move |&target| between(source, target)))
                .collect();
            let (options, sources, targets) = (
                DistanceMatrixOptions::default().max_distance(self.limit).method(method),
                vector(sources),
                vector(targets),
            );
            let answer = distance_matrix(&graph, &sources, &targets, &options).unwrap();
            assert_eq!(answer.distances.shape(), [sources.len(), targets.len()]);
            assert_eq!(answer.distances.to_vec().unwrap(), expected, "{method:?}");
            assert_eq!(check_distance_matrix(&graph, &sources, &targets, &options, &answer).unwrap(), None);
        }
    }
}

fn check_typed<D: Exact>(
    vertices: usize,
    arcs: &[(u32, u32, u32)],
    pairs: &[[u32; 2]],
    unit: Option<f64>,
    limit: u32,
) {
    if !has::<D>(&device()) {
        return;
    }
    let edges: Vec<_> =
        arcs.iter().map(|&(from, to, _)| [from, to].map(|end| end % vertices as u32)).collect();
    let weights = unit
        .map(|unit| arcs.iter().map(|arc| D::saturating_from(unit * f64::from(arc.2))).collect::<Vec<_>>());
    let pairs: Vec<_> = pairs.iter().map(|pair| pair.map(|end| end % vertices as u32)).collect();
    let limit =
        if limit > 12 { D::UNREACHED } else { D::saturating_from(unit.unwrap_or(0.3) * f64::from(limit)) };
    let case = Case { vertices, edges: &edges, weights: weights.as_deref(), pairs: &pairs, limit };
    case.check_guided();
    case.check_hubs();
    case.check_matrix(&pairs[0][..1 + pairs.len() % 2], pairs.as_flattened());
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 10 } else { 150 }))]

    /// A third of the weights are zero, and a few so large that f32 loses the small ones beside them.
    #[test]
    fn any_graph_in_any_type_with_any_heuristic(
        vertices in 1usize..40,
        arcs in prop::collection::vec((0u32..40, 0u32..40, prop_oneof![3 => Just(0), 6 => 1u32..9, 1 => Just(1 << 26)]), 0..120),
        pairs in prop::collection::vec([0u32..40, 0u32..40], 1..4),
        positive: bool,
        limit in 0u32..50,
        kind in 0..5,
    ) {
        let arcs: Vec<_> = arcs.into_iter().map(|(from, to, weight)| (from, to, weight + u32::from(positive))).collect();
        match kind {
            0 => check_typed::<u32>(vertices, &arcs, &pairs, Some(1.0), limit),
            1 => check_typed::<u64>(vertices, &arcs, &pairs, Some(3e9), limit),
            2 => check_typed::<f32>(vertices, &arcs, &pairs, Some(0.1), limit),
            3 => check_typed::<f64>(vertices, &arcs, &pairs, Some(0.1), limit),
            _ => check_typed::<f32>(vertices, &arcs, &pairs, None, limit),
        }
    }
}

/// A jittered lattice of roads that weigh a little more than their lines, so the estimates are strong.
pub fn roads(side: u32) -> (Vec<[u32; 2]>, Vec<f32>, Vec<f32>) {
    let jitter = |i: u32| noise(i as usize, 100) as f32 / 200.0;
    let points: Vec<f32> = (0..side * side)
        .flat_map(|v| [(v % side) as f32 + jitter(2 * v), (v / side) as f32 + jitter(2 * v + 1)])
        .collect();
    let right = (0..side * side).filter(|v| v % side > 0).map(|v| [v - 1, v]);
    let edges: Vec<_> =
        right.chain((side..side * side).map(|v| [v - side, v])).flat_map(|[a, b]| [[a, b], [b, a]]).collect();
    let line = |ends: &[u32; 2]| {
        let [a, b] = ends.map(|end| &points[2 * end as usize..]);
        (a[0] - b[0]).hypot(a[1] - b[1]) * (1.0 + jitter(ends[0]) / 8.0)
    };
    let weights = edges.iter().map(line).collect();
    (edges, weights, points)
}

/// The far pile outgrows the buckets, and so much is done twice that they are cut short.
#[test]
fn weights_over_many_decades_and_long_paths_from_a_hub() {
    let side = if is_slow() { 50 } else { 300 };
    let (edges, vertices) = (roads(side).0, (side * side) as usize);
    let weights: Vec<_> = (0..edges.len()).map(|edge| 2f32.powi(noise(edge, 40) as i32)).collect();
    let pairs = &[[0, side * side - 1]];
    Case { vertices, edges: &edges, weights: Some(&weights), pairs, limit: f32::INFINITY }
        .check(&[RouteOptions::default()]);

    let path: Vec<_> = (1..1500).map(|to| [to - 1, to]).collect();
    Case { vertices: 1500, edges: &path, weights: None, pairs: &[[0, 1499]], limit: u32::MAX }.check_hubs();
}

#[test]
fn roads_with_coordinates_in_any_units() {
    let ((edges, weights, points), vertices) = (roads(60), 3600);
    let pairs: Vec<_> =
        (0..6).map(|i| [noise(2 * i, vertices), noise(2 * i + 1, vertices)]).chain([[0, 3599]]).collect();
    let case = Case { vertices, edges: &edges, weights: Some(&weights), pairs: &pairs, limit: f32::INFINITY };
    let (graph, mut ways) = (case.graph(), Vec::new());
    for (scale, lon_lat) in [(1e30, false), (1e-30, false), (1e-3, true)] {
        let scaled: Vec<f32> = points.iter().map(|value| value * scale).collect();
        let scaled = Tensor::from_shape(&observed_device(), &[vertices, 2], &scaled).unwrap();
        let made = if lon_lat {
            Coordinates::lon_lat(&graph, &scaled)
        } else {
            Coordinates::planar(&graph, &scaled)
        };
        assert!(made.as_ref().unwrap().is_useful());
        ways.extend(
            METHODS.map(|method| RouteOptions::default().coordinates(made.as_ref().unwrap()).method(method)),
        );
    }
    check_ways(&graph, &pairs, &case.costs(), &ways);
    // More targets than a cube has units.
    let targets: Vec<u32> = (0..300).map(|i| noise(i, 1200)).collect();
    let whole: Vec<u32> = weights.iter().map(|weight| (100.0 * weight) as u32).collect();
    let case = Case { vertices, edges: &edges, weights: Some(&whole), pairs: &[], limit: u32::MAX };
    let (sources, options) = (vector(&[5u32, 3000]), DistanceMatrixOptions::<u32>::default());
    let answer = distance_matrix(&case.graph(), &sources, &vector(&targets), &options).unwrap();
    assert_eq!(
        check_distance_matrix(&case.graph(), &sources, &vector(&targets), &options, &answer).unwrap(),
        None
    );
}

/// Vertex 1's true way on is 8 long, but f32 loses all of it beside 2²⁵, so that way is the shorter.
#[test]
fn rounding_cannot_hide_a_route_behind_its_estimate() {
    let mut edges = vec![[0, 10], [0, 1]];
    edges.extend((1..9).map(|v| [v, v + 1]).chain([[9, 10]]));
    let big = (1 << 25) as f32;
    let weights = [&[big + 4.0, big][..], &[1.0; 8], &[0.0]].concat();
    let case = Case {
        vertices: 11,
        edges: &edges,
        weights: Some(&weights),
        pairs: &[[0, 10]],
        limit: f32::INFINITY,
    };
    assert_eq!(case.costs(), [big]);
    case.check(&[RouteOptions::default().estimates(&vector(&case.least(10, true, f32::INFINITY)))]);
}

/// Each outgrows a slot's first room, and on a device with short launches takes several.
#[test]
fn stars_and_long_paths_outgrow_their_slots() {
    let leaves = 40_000;
    let star: Vec<_> = (1..=leaves).flat_map(|leaf| [[0, leaf], [leaf, leaves + 1]]).collect();
    let weights: Vec<u32> = (0..star.len()).map(|edge| 1 + noise(edge, 100_000)).collect();
    let (vertices, pairs) = (leaves as usize + 2, &[[0, leaves + 1], [leaves + 1, 0], [7, 7]]);
    Case { vertices, edges: &star, weights: Some(&weights), pairs, limit: u32::MAX }
        .check(&[RouteOptions::default()]);

    let length = if is_slow() { 4200 } else { 13_000 };
    let line: Vec<_> = (1..length).map(|v| [v - 1, v]).collect();
    let pairs = &[[3, 5], [0, length - 1]];
    Case::<u32> { vertices: length as usize, edges: &line, weights: None, pairs, limit: u32::MAX }
        .check(&[RouteOptions::default()]);
}

/// The way back from the hub is the last of its many dead ends.
#[test]
fn a_trace_passes_each_dead_end_once() {
    let leaves = if is_slow() { 3000 } else { 100_000 };
    let edges: Vec<_> =
        (1..=leaves).flat_map(|leaf| [[0, leaf], [leaf, 0]]).chain([[leaves + 1, leaves]]).collect();
    let weights: Vec<f32> = edges.iter().map(|&[from, _]| if from > leaves { 5.0 } else { 0.0 }).collect();
    let graph = graph_of(leaves as usize + 2, &edges, Some(&weights));
    let found = route(&graph, leaves + 1, 0, &RouteOptions::<f32>::default()).unwrap();
    assert_eq!((found.cost, found.path), (Some(5.0), Some(vec![leaves + 1, leaves, 0])));
}

/// One row has more edges than any launch may take from it, and all lead to a few vertices.
#[test]
fn a_search_resumes_within_a_row() {
    let count = if is_slow() { 1_200_000 } else { 2_200_000 };
    let edges: Vec<_> = (0..count).map(|i| [0, 1 + i % 3]).chain([[3, 4]]).collect();
    for best in [0, 1 << 20, count - 3].map(|best| best / 3 * 3 + 2) {
        let weights: Vec<u32> = (0..=count).map(|i| if i == best { 1 } else { 5 }).collect();
        let graph = Graph::from_weighted_edges(&edge_tensor(&edges), &vector(&weights), None).unwrap();
        let found =
            route(&graph, 0, 4, &RouteOptions::<u32>::default().method(RouteMethod::Batched)).unwrap();
        assert_eq!((found.cost, found.path), (Some(6), Some(vec![0, 3, 4])));
    }
}

#[test]
fn a_batch_runs_in_waves_within_its_budget() {
    let ((edges, weights, _), vertices) = (roads(20), 400);
    let pairs: Vec<_> = (0..23).map(|i| [noise(2 * i, vertices), noise(2 * i + 1, vertices)]).collect();
    let case = Case { vertices, edges: &edges, weights: Some(&weights), pairs: &pairs, limit: f32::INFINITY };
    let (graph, usual) = (case.graph(), RouteOptions::<f32>::default());
    // Room for three searches, for one, and only for one on the whole device.
    let ways = [140_000, 50_000, 20_000].map(|bytes| usual.clone().memory_budget(bytes));
    check_ways(&graph, &pairs, &case.costs(), &ways);
    let method = |options| routes(&graph, &edge_tensor(&pairs), options).unwrap().method;
    assert_eq!([method(&ways[1]), method(&ways[2])], METHODS);
    for method in METHODS {
        assert_refused(route(&graph, 0, 1, &usual.clone().method(method).memory_budget(5000)), "memory");
    }
    check_ways(&graph, &[], &[], &[usual]);
    case.check_matrix(&[], &[1, 2]);
}

#[test]
fn a_stop_keeps_the_waves_that_were_finished() {
    let (graph, cancel) = (graph_of(3, &[[0, 1], [1, 2]], None), Cancel::default());
    let pairs = edge_tensor(&[[0u32, 2], [0, 1], [1, 2]]);
    let stop = cancel.clone();
    let control = Control::default().cancel(&cancel).progress(move |progress| {
        if progress.fraction > 0.5 {
            stop.cancel();
        }
    });
    let options = RouteOptions::<u32>::default().method(RouteMethod::WholeDevice).control(control);
    let Routes { costs, paths, finished, status, .. } = routes(&graph, &pairs, &options).unwrap();
    assert_eq!(
        (costs.to_vec().unwrap(), finished, status),
        (vec![2, u32::MAX, u32::MAX], 1, SearchStatus::Cancelled)
    );
    assert_eq!(paths.unwrap().to_vecs().unwrap(), [vec![0, 1, 2], vec![], vec![]]);

    let no_time = Control::default().time_limit(Duration::ZERO);
    let found = route(&graph, 0, 2, &RouteOptions::<u32>::default().control(no_time.clone())).unwrap();
    assert_eq!((found.cost, found.path, found.status), (None, None, SearchStatus::TimeLimit));
    let found = distance_matrix(
        &graph,
        &vector(&[0u32]),
        &vector(&[1]),
        &DistanceMatrixOptions::<u32>::default().control(no_time),
    );
    assert_eq!(found.map(|found| (found.status, found.searched)).unwrap(), (SearchStatus::TimeLimit, [0, 1]));
}

#[test]
fn a_stopped_matrix_says_what_it_searched() {
    let (graph, none) = (graph_of(3, &[[0, 1], [1, 2], [2, 0]], None), u32::MAX);
    let first_search = |sources: &[u32], targets: &[u32]| {
        let cancel = Cancel::default();
        let control = Control::default().cancel(&cancel).progress(move |progress| {
            if progress.fraction > 0.25 {
                cancel.cancel();
            }
        });
        let options =
            DistanceMatrixOptions::<u32>::default().method(RouteMethod::WholeDevice).control(control);
        let found = distance_matrix(&graph, &vector(sources), &vector(targets), &options).unwrap();
        (found.searched, found.distances.to_vec().unwrap())
    };
    assert_eq!(first_search(&[0, 1], &[0, 1, 2]), ([1, 3], vec![0, 1, 2, none, none, none]));
    // With fewer targets, it searches from those.
    assert_eq!(first_search(&[0, 1, 2], &[0, 1]), ([3, 1], vec![0, none, 2, none, 1, none]));
}

#[test]
fn bad_input_is_named() {
    let line = || {
        Graph::from_weighted_edges(&edge_tensor(&[[0u32, 1], [1, 2]]), &vector(&[u32::MAX - 9, 20]), None)
            .unwrap()
    };
    let (graph, usual) = (line(), RouteOptions::<u32>::default());
    for method in METHODS {
        assert!(matches!(
            route(&graph, 0, 2, &usual.clone().method(method)),
            Err(Error::TooFar { vertex: 2, .. })
        ));
    }
    assert_eq!(route(&graph, 0, 1, &usual).unwrap().cost, Some(u32::MAX - 9));
    let (sources, targets) = (vector(&[1u32, 0, 1]), vector(&[1u32, 2]));
    assert_refused(
        distance_matrix(&graph, &sources, &targets, &DistanceMatrixOptions::<u32>::default()),
        "vertex 2 is more than u32",
    );
    assert_refused(route(&graph, 0, 3, &usual), "goal 0 is 3");
    assert_refused(routes(&graph, &edge_tensor(&[[0, 1], [-1, 1]]), &usual), "start 1 is -1");
    assert_refused(routes(&graph, &sources, &usual), "[2, pairs]");
    assert_refused(route(&graph, 0, 1, &RouteOptions::default().max_distance(f32::NAN)), "limit is NaN");

    assert_refused(route(&graph, 0, 1, &usual.clone().estimates(&vector(&[0, 0]))), "[3] or [1, 3]");
    assert_refused(
        route(&graph, 0, 1, &usual.clone().estimates(&vector(&[0, 1, 0]))),
        "estimate for pair 0 is more",
    );
    assert_refused(
        route(&graph, 0, 1, &RouteOptions::default().estimates(&vector(&[f32::NAN, 0.0, 0.0]))),
        "estimate [0] is NaN",
    );
    let points =
        |last: f32| Tensor::from_shape(&device(), &[3, 2], &[0.0, 0.0, 1.0, 1.0, 2.0, last]).unwrap();
    assert_refused(Coordinates::planar(&graph, &points(f32::INFINITY)), "vertex 2 is at [2.0, inf]");
    assert_refused(Coordinates::lon_lat(&graph, &points(91.0)), "latitude within");
    assert_refused(Coordinates::planar(&graph, &points(0.0).transposed()), "[3, 2]");
    let other = Coordinates::planar(&line(), &points(0.0)).unwrap();
    assert_refused(route(&graph, 0, 1, &usual.coordinates(&other)), "another graph");
}

#[test]
fn ties_go_to_the_least_and_the_checkers_reject_damage() {
    let graph = graph_of(5, &[[0, 2], [0, 1], [2, 3], [1, 3], [0, 4], [4, 2]], None);
    let (pairs, options) = (edge_tensor(&[[3u32, 0], [0, 3]]), RouteOptions::<u32>::default());
    let right = routes(&graph, &pairs, &options).unwrap();
    assert_eq!(right.paths.as_ref().unwrap().to_vecs().unwrap(), [vec![], vec![0, 1, 3]]);
    let flaw = |cost: u32, path: &[u32]| {
        let mut answer = right.clone();
        answer.costs = vector(&[u32::UNREACHED, cost]);
        let paths = answer.paths.as_mut().unwrap();
        (paths.offsets, paths.vertices) = (vector(&[0, 0, path.len() as u32]), vector(path));
        check_routes(&graph, &pairs, &options, &answer).unwrap()
    };
    assert_eq!(flaw(2, &[0, 2, 3]), None);
    assert_eq!([flaw(3, &[0, 4, 2, 3]), flaw(u32::MAX, &[])], [Some(RouteFlaw::Cost(1)); 2]);
    for path in [&[0, 4, 3][..], &[0, 4, 2], &[0, 4, 2, 3], &[0, 99, 3], &[]] {
        assert_eq!(flaw(2, path), Some(RouteFlaw::Path(1)));
    }

    let (ends, options) = (vector(&[0u32, 3]), DistanceMatrixOptions::<u32>::default());
    let mut answer = distance_matrix(&graph, &ends, &ends, &options).unwrap();
    answer.distances = Tensor::from_shape(&device(), &[2, 2], &[0, 2, 2, 0]).unwrap();
    assert_eq!(
        check_distance_matrix(&graph, &ends, &ends, &options, &answer).unwrap(),
        Some(RouteFlaw::Cost(2))
    );
}
