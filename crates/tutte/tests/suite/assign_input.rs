//! Cost matrices of every make, bad input, and the checker's teeth.

use std::time::Duration;

use tutte::half::bf16;
use tutte::{
    AssignFlaw, AssignOptions, AssignStatus, Assignment, Control, Cost, CostMatrix, Element, Tensor, assign,
    check_assignment,
};

use crate::assign::{METHODS, proved};
use crate::support::{assert_refused, device, has, observed_device, vector};

const INF: f32 = f32::INFINITY;

fn tensor<T: Element>(shape: &[usize], values: &[T]) -> Tensor<T> {
    Tensor::from_shape(&observed_device(), shape, values).unwrap()
}

fn matrix<W: Cost>(shape: &[usize], values: &[W]) -> CostMatrix<W::Total> {
    CostMatrix::new(&tensor(shape, values)).unwrap()
}

#[test]
fn empty_problems_and_batches_are_solved() {
    for (shape, method) in [[0, 3, 3], [2, 0, 3], [2, 3, 0], [2, 0, 0]]
        .into_iter()
        .flat_map(|shape| METHODS.map(|method| (shape, method)))
    {
        let answer = proved(&matrix::<f32>(&shape, &[]), &AssignOptions::default().method(method));
        assert_eq!(
            (answer.pairs().unwrap(), answer.costs.to_vec().unwrap()),
            (vec![vec![]; shape[0]], vec![0.0; shape[0]])
        );
        assert_eq!(answer.row_of_column.to_vec().unwrap(), vec![-1; shape[0] * shape[2]]);
    }
}

#[test]
fn points_and_boxes_become_costs() {
    let (from, to) = (
        tensor(&[2, 1, 2], &[0.0f32, 0.0, 1.0, 1.0]),
        tensor(&[2, 2, 2], &[3.0f32, 4.0, 0.0, 1.0, 1.0, 3.0, 1.0, 1.0]),
    );
    let close = |costs: tutte::Result<CostMatrix<f32>>, expected: &[f32]| {
        let found = costs.unwrap().to_ndarray().unwrap();
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
            "{found}"
        );
    };
    close(CostMatrix::euclidean(&from, &to), &[5.0, 1.0, 2.0, 0.0]);
    close(CostMatrix::squared_euclidean(&from, &to), &[25.0, 1.0, 4.0, 0.0]);
    let boxes = tensor(&[3, 4], &[0.0f32, 0.0, 2.0, 2.0, /**/ 1.0, 0.0, 3.0, 2.0, /**/ 1.0, 1.0, 1.0, 1.0]);
    close(CostMatrix::iou(&boxes, &boxes), &[0.0, 2.0 / 3.0, 1.0, 2.0 / 3.0, 0.0, 1.0, 1.0, 1.0, 1.0]);

    assert_refused(CostMatrix::iou(&from, &to), "[rows, 4]");
    assert_refused(CostMatrix::euclidean(&from, &boxes), "[2, columns, 2]");
    assert_refused(CostMatrix::euclidean(&tensor(&[1, 1], &[1]), &tensor(&[1, 1], &[1])), "not f32");
    assert_refused(
        CostMatrix::iou(&boxes, &tensor(&[1, 4], &[0.0, 0.0, f32::NAN, 1.0])),
        "second tensor's coordinate [0, 2] is NaN",
    );
    let overflowed =
        CostMatrix::squared_euclidean(&tensor(&[1, 1], &[1e30f32]), &tensor(&[1, 1], &[0.0])).unwrap();
    assert_refused(assign(&overflowed, &AssignOptions::default()), "[0, 0] is inf");
}

#[test]
fn distances_do_not_depend_on_their_unit() {
    fn scale<F: tutte::Total + tutte::Cost<Total = F> + Into<f64>>(unit: f64, narrow: fn(f64) -> F) {
        let points = |all: &[f64]| {
            tensor(&[all.len() / 2, 2], &Vec::from_iter(all.iter().map(|along| narrow(along * unit))))
        };
        let (from, to) = (points(&[1.0, 1.0]), points(&[4.0, 5.0, /**/ 1.0, 1.0, /**/ -4.0, 13.0]));
        let in_units = |costs: Vec<F>| {
            Vec::from_iter(costs.into_iter().map(|cost| (1e4 * (cost.into() / unit)).round() / 1e4))
        };
        let all = CostMatrix::euclidean(&from, &to).unwrap().to_tensor().unwrap();
        assert_eq!(in_units(all.to_vec().unwrap()), [5.0, 0.0, 13.0], "{unit}");
        let near = CostMatrix::euclidean_within(&from, &to, narrow(6.0 * unit)).unwrap().to_pairs().unwrap();
        assert_eq!(in_units(near.costs.to_vec().unwrap()), [5.0, 0.0], "{unit}");
    }
    [1e-36, 1e-25, 1e-14, 1e13, 1e20, 1e37].into_iter().for_each(|unit| scale(unit, |wide| wide as f32));
    if crate::support::has::<f64>(&device()) {
        [1e-300, 1e-160, 1e160, 1e306].into_iter().for_each(|unit| scale(unit, |wide| wide));
    }
}

#[test]
fn bad_costs_are_placed_unless_they_are_out_of_play() {
    let usual = AssignOptions::default();
    let with_nan = matrix(&[2, 2, 2], &[1.0f32, 2.0, 3.0, 4.0, /**/ 1.0, 2.0, f32::NAN, 4.0]);
    assert_refused(assign(&with_nan, &usual), "the cost [1, 1, 0] is NaN");
    proved(&with_nan.clone().sizes(&[[2, 2], [1, 2]]).unwrap(), &usual);
    let flags = |at: usize| tensor(&[2, 2, 2], &std::array::from_fn::<_, 8, _>(|i| u32::from(i == at)));
    let masked = with_nan.clone().forbid(&flags(6)).unwrap().forbid(&flags(0)).unwrap();
    assert_eq!(proved(&masked, &usual).pairs().unwrap(), [[[0, 1], [1, 0]], [[0, 0], [1, 1]]]);

    assert_refused(assign(&matrix(&[1, 2], &[1.0, -INF]), &usual), "[0, 1] is -inf; only +inf");
    assert_refused(
        assign(&matrix(&[1, 2], &[-INF, INF]), &usual.clone().maximize(true)),
        "[0, 1] is inf; only -inf",
    );

    assert_refused(assign(&with_nan, &usual.clone().cost_limit(f32::NAN)), "limit is NaN");
    assert_refused(with_nan.clone().sizes(&[[2, 2], [1, 3]]), "column count of problem 1 is 3");
    assert_refused(with_nan.clone().sizes(&[[2, 2]]), "[2, 2]");
    assert_refused(with_nan.forbid(&vector(&[0u32; 3])), "[2, 2, 2]");
    assert_refused(CostMatrix::new(&vector(&[1.0f32])), "[rows, columns]");
    let one = matrix(&[1, 1], &[1.0f32]);
    assert_refused(
        assign(&one, &usual.clone().warm_start(&vector(&[0.0]), &vector(&[INF]))),
        "dual of column [0] is inf",
    );
    assert_refused(assign(&one, &usual.warm_start(&vector(&[0.0; 2]), &vector(&[0.0]))), "must be [1]");
}

#[test]
fn whole_costs_never_wrap() {
    if !has::<i64>(&device()) {
        return;
    }
    let usual = AssignOptions::default();
    let extremes = matrix(&[2, 2], &[i32::MAX, i32::MIN, i32::MIN, i32::MAX]);
    assert_eq!(proved(&extremes, &usual).costs.to_vec().unwrap(), [2 * i64::from(i32::MIN)]);
    assert_eq!(
        proved(&extremes, &usual.clone().maximize(true)).costs.to_vec().unwrap(),
        [2 * i64::from(i32::MAX)]
    );
    let big = 1i64 << 58;
    assert_eq!(
        proved(&matrix(&[2, 2], &[big, big + 1, big + 1, big + 3]), &usual).costs.to_vec().unwrap(),
        [2 * big + 2]
    );
    for (outlier, least) in [(i64::MAX, 5), (i64::MIN, i64::MIN + 2), (1 << 60, 5)] {
        let found = assign(&matrix(&[2, 2], &[1, 2, outlier, 4]), &usual).unwrap();
        assert_eq!(found.costs.to_vec().unwrap(), [least]);
    }
    for (limit, pairs) in [(i64::MAX, 1), (i64::MIN, 0)] {
        assert_eq!(
            proved(&matrix(&[1, 2], &[5, 6]), &usual.clone().cost_limit(limit)).pairs().unwrap()[0].len(),
            pairs
        );
    }
}

/// In each case f32 would lose the small costs beside a number like 10⁹, if that reached their duals.
#[test]
fn large_floats_beside_small_ones_cost_no_precision() {
    let costs =
        matrix(&[4, 3], &[1.0, 2.0, INF, /**/ 1.5, 2.25, INF, /**/ 1.25, 2.5, INF, /**/ INF, INF, 1e9]);
    let pairs = |options: AssignOptions<f32>| proved(&costs, &options).pairs().unwrap().remove(0);
    assert_eq!(pairs(AssignOptions::default().cost_limit(1e30)), [[0, 0], [1, 1], [3, 2]]);
    let costs = matrix(&[2, 3], &[1.0f32, 1.5, 1e9, /**/ 1.25, 2.0, 1e9]);
    let warm = AssignOptions::default().warm_start(&vector(&[0.0; 2]), &vector(&[-1e9f32; 3]));
    assert_eq!(proved(&costs, &warm).costs.to_vec().unwrap(), [2.75]);
    for method in METHODS {
        let padded = matrix(&[3, 3], &[1e9f32, 1e9, 1e9, /**/ 1.0, 20.0, 30.0, /**/ 20.0, 1.0, 30.0]);
        assert_eq!(
            proved(&padded, &AssignOptions::default().method(method)).pairs().unwrap(),
            [[[0, 2], [1, 0], [2, 1]]]
        );
        let lure = matrix(&[3, 3], &[1.0, INF, INF, /**/ -1e9, 2.0, 1.0, /**/ 0.5, 1.0, 2.0f32]);
        assert_eq!(proved(&lure, &AssignOptions::default().method(method)).costs.to_vec().unwrap(), [3.0]);
    }
    if has::<bf16>(&device()) {
        let costs = matrix(&[2, 2], &[256.0, 1.0, 258.0, 2.5].map(bf16::from_f32));
        assert_eq!(proved(&costs, &AssignOptions::default()).costs.to_vec().unwrap(), [258.5]);
    }
}

#[test]
fn a_stop_has_its_status() {
    for method in METHODS {
        let options =
            AssignOptions::default().method(method).control(Control::default().time_limit(Duration::ZERO));
        let costs = matrix(&[1, 1], &[1.0f32]);
        let answer = assign(&costs, &options).unwrap();
        assert_eq!(answer.statuses().unwrap(), [AssignStatus::TimeLimit]);
        assert_eq!(check_assignment(&costs, &options, &answer).unwrap(), Some(AssignFlaw::Status(0)));
    }
}

#[test]
fn the_checker_rejects_damage() {
    if !has::<i64>(&device()) {
        return;
    }
    let (costs, usual) = (matrix(&[2, 3], &[1, 4, 9, /**/ 2, 9, 9]), AssignOptions::default());
    let right = proved(&costs, &usual);
    let flaw = |options: &AssignOptions<i64>, damage: &dyn Fn(&mut Assignment<i64>)| {
        let mut answer = right.clone();
        damage(&mut answer);
        check_assignment(&costs, options, &answer).unwrap().unwrap()
    };
    let claim =
        |answer: &mut Assignment<i64>, rows: [i32; 2], columns: [i32; 3], cost: i64, duals: [i64; 5]| {
            (answer.column_of_row, answer.row_of_column, answer.costs) =
                (vector(&rows), vector(&columns), vector(&[cost]));
            (answer.row_duals, answer.column_duals) = (vector(&duals[..2]), vector(&duals[2..]));
        };
    assert_eq!(flaw(&usual, &|answer| answer.column_of_row = vector(&[0, 0])), AssignFlaw::Matching(0));
    assert_eq!(flaw(&usual, &|answer| answer.costs = vector(&[5])), AssignFlaw::Cost(0));
    // Not feasible; and feasible and tight, but with a free column priced below a matched one.
    assert_eq!(
        flaw(&usual, &|answer| claim(answer, [0, 1], [0, 1, -1], 10, [1, 9, 0, 0, 0])),
        AssignFlaw::Duals(0)
    );
    assert_eq!(
        flaw(&usual, &|answer| claim(answer, [2, 0], [1, -1, 0], 11, [9, 9, -7, -5, 0])),
        AssignFlaw::Duals(0)
    );
    let one_pair = |answer: &mut Assignment<i64>| claim(answer, [0, -1], [0, -1, -1], 1, [1, 2, 0, 0, 0]);
    for options in
        [usual.clone(), usual.clone().partial(true), usual.clone().cost_limit(7), usual.clone().cost_limit(0)]
    {
        assert_eq!(flaw(&options, &one_pair), AssignFlaw::Size(0));
    }
    let gives_up = |answer: &mut Assignment<i64>| {
        claim(answer, [-1; 2], [-1; 3], 0, [0; 5]);
        answer.status_codes = vector(&[AssignStatus::Infeasible as u32]);
    };
    assert_eq!(flaw(&usual, &gives_up), AssignFlaw::Status(0));
}
