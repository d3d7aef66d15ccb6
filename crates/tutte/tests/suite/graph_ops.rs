//! The two operators on graphs, with the given semirings and with a user's own traits.

use std::collections::BTreeSet;

use ndarray::{ArrayD, s};
use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{
    Csr, CubeSemiring, CubeShape, EdgeOp, Frontier, advance, arg, cube_shape, graph_arg, launch, unit_items,
};
use tutte::{Backend, Graph, MaxMin, MinPlus, MinSecond, OrAnd, PlusTimes, Tensor};

use crate::ops::sample::{Number, Random, assert_same, cases, each_type};
use crate::support::{assert_refused, edge_tensor, graph_of, vector};

/// Edges in the graph's own order, with empty rows, short ones and hubs.
fn skewed_edges(random: &mut Random, vertices: u32) -> Vec<[u32; 2]> {
    let mut edges = Vec::new();
    for source in 0..vertices {
        let degree = if source % 97 == 5 { 4100 } else { [0, 1, 2, 3, 6, 40][random.0.usize(..6)] };
        edges.extend((0..degree).map(|_| [source, random.0.u32(..vertices)]));
    }
    edges
}

#[test]
fn the_given_semirings_agree_with_a_plain_loop() {
    fn test<T: Number>() {
        cases(9, |random| {
            let vertices = [0, 1, 9, 300][random.0.usize(..4)];
            let (edges, is_weighted) = (skewed_edges(random, vertices as u32), random.0.bool());
            let weights: Vec<f32> =
                edges.iter().map(|_| if is_weighted { random.0.u32(..3) as f32 } else { 1.0 }).collect();
            let graph = graph_of(vertices, &edges, is_weighted.then_some(&weights));
            let shape =
                vec![vec![vertices], vec![vertices, 4], vec![vertices, 19]].swap_remove(random.0.usize(..3));
            let (x, mask) = (
                random.pair(&shape, Random::small::<T>),
                random.pair(&[vertices], |random| random.0.u32(..3)),
            );
            let is_masked = random.0.bool();
            let product = |zero: T, add: fn(f64, f64) -> f64, multiply: fn(f64, f64) -> f64| {
                let mut y = ArrayD::from_elem(shape.clone(), None);
                for (&[from, to], &weight) in edges
                    .iter()
                    .zip(&weights)
                    .filter(|(edge, _)| !is_masked || mask.host[edge[0] as usize] != 0)
                {
                    let values = x.host.index_axis(ndarray::Axis(0), to as usize);
                    y.index_axis_mut(ndarray::Axis(0), from as usize).zip_mut_with(
                        &values,
                        |total, value| {
                            let term = multiply(weight.into(), value.real());
                            *total = Some(total.map_or(term, |total| add(total, term)));
                        },
                    );
                }
                y.mapv(|total| total.map_or(zero, T::of))
            };
            let (x, mask, [least, greatest], zero) =
                (&x.tensor, is_masked.then_some(&mask.tensor), T::ENDS, T::of(0.0));
            assert_same(graph.spmv(PlusTimes, x, mask), &product(zero, |a, b| a + b, |w, x| w * x));
            assert_same(graph.spmv(MinPlus, x, mask), &product(greatest, f64::min, |w, x| w + x));
            assert_same(graph.spmv(MinSecond, x, mask), &product(greatest, f64::min, |_, x| x));
            assert_same(graph.spmv(MaxMin, x, mask), &product(least, f64::max, f64::min));
            assert_same(graph.spmv(OrAnd, x, mask), &product(zero, f64::max, |w, x| (w * x != 0.0).into()));
        });
    }
    each_type!(test);
}

#[test]
fn a_product_takes_rows_that_end_anywhere_in_a_tile() {
    cases(12, |random| {
        // Runs of empty rows, and rows of one tile or several, first and last too.
        let runs = [[1, 992], [1, 1983], [1, 40_000], [2500, 0], [300, 31], [1, 1], [3, 991]];
        let drawn = (0..6).map(|_| runs[random.0.usize(..runs.len())]).collect::<Vec<_>>();
        let degrees: Vec<usize> = drawn.iter().flat_map(|&[rows, degree]| vec![degree; rows]).collect();
        let sources = (0..).zip(&degrees).flat_map(|(source, &degree)| vec![source; degree]);
        let edges: Vec<[u32; 2]> =
            sources.map(|source| [source, random.0.u32(..degrees.len() as u32)]).collect();
        let x: Vec<f32> = degrees.iter().map(|_| random.0.u32(1..9) as f32).collect();
        let mut sums = vec![0.0; x.len()];
        edges.iter().for_each(|&[from, to]| sums[from as usize] += x[to as usize]);
        let y = graph_of(x.len(), &edges, None).spmv(PlusTimes, &vector(&x), None).unwrap();
        assert_eq!(y.to_vec().unwrap(), sums);
    });
}

#[test]
fn a_product_keeps_the_unreached_and_refuses_what_it_would_lose() {
    let graph = graph_of(3, &[[0, 1], [1, 2]], Some(&[2.0, 3.0]));
    assert_eq!(
        graph.spmv(MinPlus, &vector(&[0, u32::MAX, 1]), None).unwrap().to_vec().unwrap(),
        [u32::MAX, 4, u32::MAX]
    );
    let far = f32::INFINITY;
    assert_eq!(
        graph.spmv(MinPlus, &vector(&[0.0, far, -4.0]), None).unwrap().to_vec().unwrap(),
        [far, -1.0, far]
    );
    assert_refused(
        graph.spmv(MinPlus, &vector(&[0, 0, u32::MAX - 2]), None),
        "the distance at [1] overflows u32",
    );
    assert_refused(
        graph.spmv(PlusTimes, &vector(&[0, i32::MIN, 0]), None),
        "the product at [0] overflows i32",
    );
    assert_refused(graph.spmv(PlusTimes, &vector(&[0, 0]), None), "must be [3] or [3, columns]");
    assert_refused(graph.spmv(OrAnd, &vector(&[0; 3]), Some(&vector(&[1]))), "the mask");
    let light = graph_of(1, &[[0, 0]], Some(&[0.5]));
    assert_refused(
        light.spmv(PlusTimes, &vector(&[2]), None),
        "the graph's weight [0] is 0.5, which i32 cannot",
    );
    assert_eq!(light.spmv(OrAnd, &vector(&[2]), None).unwrap().to_vec().unwrap(), [1]);
}

/// The bits that the targets of heavy edges have.
struct OrOfHeavy;

#[cube]
impl CubeSemiring for OrOfHeavy {
    type Value = u32;
    const ZERO: u32 = 0;

    fn add(a: u32, b: u32) -> u32 {
        a | b
    }

    fn multiply(weight: u32, value: u32) -> u32 {
        select(weight > 1, value, 0u32)
    }
}

#[derive(CubeLaunch, CubeType)]
struct Visits {
    graph: Csr<u32>,
    counts: Array<Atomic<u32>>,
}

/// Counts each edge's visits, and follows the heavy ones.
struct FollowHeavy;

#[cube]
impl EdgeOp for FollowHeavy {
    type State = Visits;

    fn visit(state: &mut Visits, source: u32, target: u32, edge: u32) -> bool {
        let is_own = edge - state.graph.first_edge(source) < state.graph.degree(source)
            && state.graph.target(edge) == target;
        state.counts[edge as usize].fetch_add(u32::cast_from(is_own));
        state.graph.weight(edge) > 1
    }
}

#[test]
fn a_users_semiring_and_edge_operator_see_every_edge_once() {
    cases(6, |random| {
        let vertices = [1, 9, 700][random.0.usize(..3)];
        let edges = skewed_edges(random, vertices);
        let weights: Vec<i32> = edges.iter().map(|_| random.0.i32(0..3)).collect();
        let graph =
            Graph::from_weighted_edges(&edge_tensor(&edges), &vector(&weights), Some(vertices as usize))
                .unwrap();
        let heavy = || edges.iter().zip(&weights).filter(|(_, weight)| **weight > 1).map(|(edge, _)| *edge);

        let x: Vec<u32> = (0..vertices).map(|vertex| 1 << (vertex % 32)).collect();
        let mut y = vec![0; x.len()];
        heavy().for_each(|[from, to]| y[from as usize] |= x[to as usize]);
        assert_eq!(graph.spmv(OrOfHeavy, &vector(&x), None).unwrap().to_vec().unwrap(), y);

        let listed = [0, 5 % vertices, 0];
        let (mut frontier, mut wanted) =
            (Frontier::new(&graph, &vector(&listed)).unwrap(), BTreeSet::from(listed));
        for _ in 0..4 {
            let counts = Tensor::<u32>::zeros(graph.device(), &[edges.len()]).unwrap();
            advance::<FollowHeavy>(
                &graph,
                &mut frontier,
                VisitsLaunch::new(graph_arg(&graph).unwrap(), arg(&counts)),
            )
            .unwrap();
            assert!(
                counts
                    .to_vec()
                    .unwrap()
                    .into_iter()
                    .eq(edges.iter().map(|edge| u32::from(wanted.contains(&edge[0]))))
            );
            wanted = heavy().filter(|edge| wanted.contains(&edge[0])).map(|edge| edge[1]).collect();
            assert!(frontier.vertices().unwrap().to_vec().unwrap().iter().eq(&wanted));
        }
    });
}

#[cube(launch)]
fn heaviest_edges(graph: &Csr<f32>, heaviest: &mut Array<f32>, #[comptime] shape: CubeShape) {
    for vertex in unit_items(graph.vertex_count(), shape) {
        for edge in graph.first_edge(vertex as u32)..graph.first_edge(vertex as u32 + 1) {
            heaviest[vertex] = max(heaviest[vertex], graph.weight(edge));
        }
    }
}

#[test]
fn a_users_kernel_reads_a_graph_and_its_mistakes_are_errors() {
    let graph = graph_of(3, &[[0, 1], [0, 2], [2, 1]], Some(&[2.0, 5.0, 3.0]));
    let (device, heaviest) = (graph.device(), vector(&[0.0f32; 3]));
    let run = |output: &Tensor<f32>| {
        let csr = graph_arg(&graph).unwrap();
        launch!(device, 1, heaviest_edges(csr, arg(output), cube_shape(device)))
    };
    run(&heaviest).unwrap();
    assert_eq!(heaviest.to_vec().unwrap(), [5.0, 0.0, 3.0]);
    assert_refused(run(&vector(&[0.0; 4]).slice(s![1..]).unwrap()), "pass its `contiguous` copy");

    assert_refused(Frontier::new(&graph, &vector(&[3])), "below 3");
    let mut frontier = Frontier::new(&graph, &vector(&[2])).unwrap();
    let state = |counts: &Tensor<u32>| VisitsLaunch::new(graph_arg(&graph).unwrap(), arg(counts));
    let too_few = vector(&[0u32]);
    assert_refused(
        advance::<FollowHeavy>(&graph_of(4, &[], None), &mut frontier, state(&too_few)),
        "another graph",
    );
    if device.info().backend == Backend::Cpu {
        assert_refused(advance::<FollowHeavy>(&graph, &mut frontier, state(&too_few)), "out of bounds");
    }
}
