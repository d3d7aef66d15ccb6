use half::{bf16, f16};
use ndarray::{Array2, array};
use proptest::prelude::*;
use tutte::{Element, ElementType, Graph, Index, Tensor};

use crate::support::{
    SIZES, assert_refused, edge_tensor, graph_of, has, noise, observed_device as device, seeded, vector,
};

type Edge = ([u32; 2], f32);

/// The graph's edges in the order stored, with weight 1 if it has none.
fn edges_of(graph: &Graph) -> Vec<Edge> {
    let (offsets, targets) =
        (graph.offsets().unwrap().to_vec().unwrap(), graph.targets().unwrap().to_vec().unwrap());
    assert_eq!((offsets[0], offsets.len()), (0, graph.vertex_count() + 1));
    let weights =
        graph.weights::<f32>().unwrap().map_or(vec![1.0; targets.len()], |weights| weights.to_vec().unwrap());
    let rows = offsets.windows(2).zip(0..).flat_map(|(ends, row)| (ends[0]..ends[1]).map(move |_| row));
    rows.zip(targets).map(<[u32; 2]>::from).zip(weights).collect()
}

fn check_build_and_transpose(vertices: usize, edges: &[[u32; 2]], weighted: bool) {
    let weights: Vec<f32> = (0..edges.len()).map(|i| if weighted { i as f32 } else { 1.0 }).collect();
    let graph = graph_of(vertices, edges, weighted.then_some(&weights));
    let transpose = graph.transpose().unwrap();
    let mut expected: Vec<Edge> = edges.iter().copied().zip(weights).collect();
    expected.sort_by_key(|(edge, _)| edge[0]);
    assert!(edges_of(&graph) == expected, "{vertices} vertices, {} edges", edges.len());
    expected.iter_mut().for_each(|(edge, _)| edge.reverse());
    expected.sort_by_key(|(edge, _)| edge[0]);
    assert!(edges_of(&transpose) == expected, "transposed: {vertices} vertices, {} edges", edges.len());
}

#[test]
fn sizes_at_every_boundary_build_and_transpose() {
    for (index, edges) in SIZES.into_iter().enumerate() {
        for vertices in [1, 17, SIZES[SIZES.len() - 1 - index].max(2)] {
            let list: Vec<_> =
                (0..edges).map(|i| [noise(2 * i, vertices), noise(2 * i + 1, vertices)]).collect();
            check_build_and_transpose(vertices, &list, (index + vertices) % 2 == 0);
        }
    }
}

#[test]
fn stars_and_long_empty_stretches_build_and_transpose() {
    let star: Vec<_> = (0..70_000).map(|leaf| [69_999, leaf]).collect();
    check_build_and_transpose(70_000, &star, true);
    // Enough vertices that the scan of their offsets has three levels on a GPU.
    check_build_and_transpose(4_300_000, &[[4_299_999, 0], [0, 4_299_999], [2_100_000, 5]], false);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_edges_build_and_transpose(edges in prop::collection::vec([0..40u32, 0..40u32], 0..300), weighted: bool) {
        check_build_and_transpose(40, &edges, weighted);
    }

    #[test]
    fn a_matrix_gives_its_entries_that_are_not_zero(size in 0..70usize, density in 1..6usize, by_columns: bool) {
        let matrix = Array2::from_shape_fn((size, size), |(i, j)| (noise(i * size + j, density) == 0) as u8 as f32 * (i + 2 * j) as f32);
        let view = if by_columns { matrix.t() } else { matrix.view() };
        let graph = Graph::from_adjacency(&Tensor::from_ndarray(&device(), &view).unwrap()).unwrap();
        let entries = view.indexed_iter().filter(|(_, weight)| **weight != 0.0);
        let expected: Vec<Edge> = entries.map(|((i, j), &weight)| ([i as u32, j as u32], weight)).collect();
        prop_assert_eq!(graph.vertex_count(), size);
        prop_assert_eq!(edges_of(&graph), expected);
    }
}

#[test]
fn the_vertex_count_follows_the_greatest_vertex() {
    assert_eq!(Graph::from_edges(&edge_tensor(&[[3u32, 9], [4, 0]]), None).unwrap().vertex_count(), 10);
    let empty = Graph::from_edges(&edge_tensor::<u32>(&[]), None).unwrap();
    assert_eq!((empty.vertex_count(), empty.transpose().unwrap().edge_count()), (0, 0));
}

fn check_index_type<I: Index + TryFrom<i128, Error: std::fmt::Debug>>(bad: &[i128]) {
    if !has::<I>(&device()) {
        return;
    }
    let of = |value: i128| I::try_from(value).unwrap();
    let from_edges = Graph::from_edges(&edge_tensor(&[[of(1), of(2)], [of(0), of(1)]]), None).unwrap();
    let from_csr = Graph::from_csr(&vector(&[0, 1, 2, 2].map(of)), &vector(&[1, 2].map(of))).unwrap();
    assert_eq!(edges_of(&from_edges), [([0, 1], 1.0), ([1, 2], 1.0)]);
    assert_eq!(edges_of(&from_csr), edges_of(&from_edges));
    for &value in bad {
        let mut edges = vec![[of(0), of(0)]; 9000];
        (edges[5000][1], edges[8000][1]) = (of(value), of(value));
        assert_refused(
            Graph::from_edges(&edge_tensor(&edges), None),
            &format!("the target of edge 5000 is {value},"),
        );
    }
}

#[test]
fn every_index_type_is_read_and_checked() {
    check_index_type::<u32>(&[i32::MAX.into(), u32::MAX.into()]);
    check_index_type::<i32>(&[-1, i32::MIN.into(), i32::MAX.into()]);
    check_index_type::<i64>(&[-1, 1 << 32, i64::MIN.into(), i64::MAX.into()]);
    check_index_type::<u64>(&[1 << 32, u64::MAX.into()]);
}

fn check_weight_type<W: Element, Kept: Element + PartialEq>(good: [(W, Kept); 2], bad: &[(W, &str)]) {
    if !has::<W>(&device()) {
        return;
    }
    let edges = edge_tensor(&[[1u32, 0], [0, 1]]);
    let graph = Graph::from_weighted_edges(&edges, &vector(&good.map(|(weight, _)| weight)), None).unwrap();
    assert_eq!(graph.weights::<Kept>().unwrap().unwrap().to_vec().unwrap(), [good[1].1, good[0].1]);
    for (weight, cause) in bad {
        let refused = Graph::from_weighted_edges(&edges, &vector(&[good[0].0, *weight]), None);
        assert_refused(refused, &format!("the weight of edge [1] is {cause}"));
    }
}

#[test]
fn every_weight_type_is_kept_exactly_and_checked() {
    check_weight_type([(0u32, 0u32), (u32::MAX, u32::MAX)], &[]);
    check_weight_type([(0u64, 0u64), (u64::MAX, u64::MAX)], &[]);
    check_weight_type([(0i32, 0i32), (i32::MAX, i32::MAX)], &[(-1, "negative (-1)"), (i32::MIN, "negative")]);
    check_weight_type(
        [(1i64 << 31, 1i64 << 31), (i64::MAX, i64::MAX)],
        &[(-1, "negative"), (i64::MIN, "negative")],
    );
    let bad = [(f32::NAN, "NaN"), (-f32::NAN, "NaN"), (f32::INFINITY, "infinite"), (-0.5, "negative")];
    check_weight_type([(-0.0f32, 0.0f32), (f32::MAX, f32::MAX)], &bad);
    check_weight_type(
        [(-0.0f64, 0.0f64), (f64::MAX, f64::MAX)],
        &bad.map(|(weight, cause)| (weight.into(), cause)),
    );
    check_weight_type(
        [(f16::ZERO, 0.0f32), (f16::MAX, 65504.0)],
        &bad.map(|(weight, cause)| (f16::from_f32(weight), cause)),
    );
    check_weight_type(
        [(bf16::ZERO, 0.0f32), (bf16::ONE, 1.0)],
        &bad.map(|(weight, cause)| (bf16::from_f32(weight), cause)),
    );
}

#[test]
fn weights_are_read_as_their_own_type_or_dropped() {
    let graph = Graph::from_weighted_csr(&vector(&[0u32, 1]), &vector(&[0i32]), &vector(&[5i32])).unwrap();
    assert_eq!((graph.weight_type(), graph.bytes()), (Some(ElementType::I32), 16));
    assert_refused(graph.weights::<f32>(), "are i32, not f32");
    assert_eq!(edges_of(&graph.unweighted()), [([0, 0], 1.0)]);
}

#[test]
fn bad_structure_is_named() {
    let csr = |offsets: &[i32], targets: &[u32]| Graph::from_csr(&vector(offsets), &vector(targets));
    assert_refused(csr(&[], &[]), "[vertices + 1]");
    assert_refused(csr(&[1, 1], &[0]), "offset 0 is 1");
    assert_refused(csr(&[0, 2, 1, 2], &[0, 0]), "offset 2 is 1");
    assert_refused(csr(&[0, 1], &[0, 0]), "offset 1 is 1");
    assert_refused(csr(&[0, 3], &[0, 0]), "offset 1 is 3");
    assert_refused(csr(&[0, -1], &[]), "offset 1 is -1");
    assert_refused(csr(&[0, 2], &[0, 1]), "the target of edge 1 is 1, but must be at least 0 and below 1");
    assert_refused(Graph::from_edges(&edge_tensor(&[[0u32, 0]]), Some(0)), "the source of edge 0 is 0");
    assert_refused(Graph::from_edges(&vector(&[0u32, 1]), None), "[2, edges]");
    assert_refused(
        Graph::from_weighted_edges(&edge_tensor(&[[0u32, 1]]), &vector(&[1u32, 2]), None),
        "must be [1]",
    );

    let dense =
        |matrix: Array2<f32>| Graph::from_adjacency(&Tensor::from_ndarray(&device(), &matrix).unwrap());
    assert_refused(dense(Array2::zeros((2, 3))), "square");
    assert_refused(dense(array![[0.0, 1.0], [f32::NAN, 0.0]]), "the matrix entry [1, 0] is NaN");
}
