//! The ways to make sparse costs, and what they refuse.

use tutte::{AssignOptions, BoxLayout, CostMatrix, Tensor, Total, assign};

use crate::assign_sparse::sparse;
use crate::support::{assert_refused, device, edge_tensor, has, noise, observed_device, vector};

fn listed<D: Total>(costs: &CostMatrix<D>) -> (Vec<u32>, Vec<D>) {
    let listed = costs.to_pairs().unwrap();
    (listed.pairs.to_vec().unwrap(), listed.costs.to_vec().unwrap())
}

#[test]
fn every_form_lists_the_same_pairs() {
    let costs = sparse(&[([1, 2], 0.0f32), ([0, 1], 5.0), ([1, 0], -2.0), ([0, 1], 5.0)], [3, 3]);
    let expected = (vec![0, 1, 1, /* with */ 1, 0, 2], vec![5.0, -2.0, 0.0]);
    let csr = CostMatrix::from_csr(
        &vector(&[0, 1, 3, 3]),
        &vector(&[1, 2, 0]),
        &vector(&[5.0f32, 0.0, -2.0]),
        &[3, 3],
    )
    .unwrap();
    for form in [&costs, &csr, &costs.to_dense().unwrap()] {
        assert_eq!(listed(form), expected);
        assert_eq!(
            form.to_tensor().unwrap().to_vec().unwrap()[..4],
            [f32::INFINITY, 5.0, f32::INFINITY, -2.0]
        );
        let without =
            |shape: &[usize]| form.clone().forbid(&vector(&[1, 0, 0]).reshape(shape).unwrap()).unwrap();
        assert_eq!([listed(&without(&[3])).1, listed(&without(&[3, 1])).1], [[5.0, 0.0], [-2.0, 0.0]]);
    }
    let batch = CostMatrix::from_csr(
        &vector(&[0, 1, 3]),
        &vector(&[1, 2, 0]),
        &vector(&[5.0f32, 0.0, -2.0]),
        &[2, 1, 3],
    )
    .unwrap();
    assert_eq!(listed(&batch).0, [0, 1, 1, /* rows */ 0, 0, 0, /* columns */ 1, 0, 2]);
    if has::<i64>(&device()) {
        assert_eq!(
            listed(&sparse(&[([0, 0], u32::MAX), ([0, 1], u32::MAX - 1)], [1, 2])),
            (vec![0, 1], vec![4_294_967_294])
        );
    }
}

#[test]
fn near_points_and_overlapping_boxes_are_those_of_the_dense_costs() {
    let device = observed_device();
    let items = |shape: [usize; 3], seed: usize| {
        // A few are far away or large.
        let value = |at: usize| noise(seed + at, 40) as f32 * if noise(at, 50) == 0 { 1000.0 } else { 0.25 };
        Tensor::from_shape(&device, &shape, &Vec::from_iter((0..shape.iter().product()).map(value))).unwrap()
    };
    let agree = |sparse: CostMatrix<f32>,
                 dense: CostMatrix<f32>,
                 is_left_out: &dyn Fn(&Tensor<f32>) -> Tensor<u32>| {
        let mask = is_left_out(&dense.to_tensor().unwrap());
        let ((pairs, costs), (expected_pairs, expected)) =
            (listed(&sparse), listed(&dense.forbid(&mask).unwrap()));
        assert_eq!(pairs, expected_pairs);
        assert!(costs.iter().zip(expected).all(|(cost, expected)| (cost - expected).abs() < 1e-5));
    };
    for [problems, rows, columns] in [[1, 0, 5], [2, 3, 0], [1, 1, 1], [3, 20, 8], [2, 9, 65], [1, 150, 600]]
    {
        for (dimensions, radius) in [(0, 0.0), (1, 0.0), (2, 1.3), (11, 9.1)] {
            let (from, to) =
                (items([problems, rows, dimensions], 1), items([problems, columns, dimensions], 9999));
            let (near, all) =
                (CostMatrix::euclidean_within(&from, &to, radius), CostMatrix::euclidean(&from, &to));
            agree(near.unwrap(), all.unwrap(), &|costs| costs.greater(radius).unwrap());
        }
        let boxes = |count, seed| items([problems, count, 4], seed).minimum(60.0).unwrap();
        let (from, to, layout) = (boxes(rows, 1), boxes(columns, 9999), BoxLayout::CornerAndSize);
        let (overlapping, all) = (
            CostMatrix::iou_overlapping(&from, &to, layout),
            CostMatrix::iou_with_layout(&from, &to, layout),
        );
        agree(overlapping.unwrap(), all.unwrap(), &|costs| costs.greater_equal(1.0).unwrap());
    }
}

#[test]
fn bad_lists_are_refused_with_their_place() {
    let from = |pairs: &[[i32; 2]], costs: &[f32], shape: &[usize]| {
        CostMatrix::from_pairs(&edge_tensor(pairs), &vector(costs), shape)
    };
    assert_refused(
        from(&[[1, 0], [0, 0], [1, 0]], &[1.0, 2.0, 3.0], &[2, 2]),
        "the pair [1, 0] is listed at 0 with the cost 1, and at 2 with 3",
    );
    assert_refused(from(&[[0, 0], [0, 2]], &[1.0, 2.0], &[3, 2]), "the column of pair 1 is 2");
    assert_refused(from(&[[-1, 0]], &[1.0], &[3, 2]), "the row of pair 0 is -1");
    assert_refused(from(&[[0, 0]], &[1.0], &[0, 0]), "the row of pair 0 is 0");
    assert_refused(from(&[[0, 0]], &[1.0, 2.0], &[3, 2]), "the cost tensor");
    assert_refused(from(&[[0, 0]], &[1.0], &[1, 3, 2]), "[3, pairs]");
    assert_refused(from(&[[0, 0]], &[1.0], &[3]), "[rows, columns]");
    assert_refused(from(&[[0, 0]], &[1.0], &[1, usize::MAX]), "rows or columns");
    assert_refused(
        CostMatrix::from_csr(&vector(&[0, 1]), &vector(&[0, 1]), &vector(&[1.0f32, 2.0]), &[1, 2]),
        "offset",
    );
    let point = vector(&[0.0f32]).unsqueeze(0).unwrap();
    for radius in [-1.0, f32::NAN, f32::INFINITY] {
        assert_refused(CostMatrix::euclidean_within(&point, &point, radius), "the radius");
    }
    for (cost, maximize, words) in [
        (f32::NAN, false, "[1, 0] is NaN"),
        (f32::NEG_INFINITY, false, "is -inf"),
        (f32::INFINITY, true, "is inf"),
    ] {
        let costs = from(&[[1, 0], [0, 1]], &[cost, 1.0], &[2, 2]).unwrap();
        assert_refused(
            assign(&costs, &AssignOptions::default().maximize(maximize)),
            if has::<i64>(&device()) { words } else { "i64" },
        );
    }
}
