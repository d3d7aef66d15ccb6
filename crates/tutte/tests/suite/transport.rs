//! Transport against brute force, against the dense assignment solver, and against its own proofs.

use std::time::Duration;

use proptest::prelude::*;
use tutte::TransportStatus::{Cancelled, Infeasible, Optimal, TimeLimit};
use tutte::{
    AssignOptions, AssignStatus, Cancel, Control, Cost, CostMatrix, Priced, Tensor, Transport, TransportFlaw,
    TransportOptions, assign, check_transport, transport,
};

use crate::assign_sparse::sparse;
use crate::support::{assert_refused, device, has, is_slow, noise, observed_device, seeded_for_i64, vector};

const FORBIDDEN: i64 = i64::MAX;

fn dense<W: Cost>(shape: &[usize], costs: &[W]) -> CostMatrix<W::Total> {
    CostMatrix::new(&Tensor::from_shape(&observed_device(), shape, costs).unwrap()).unwrap()
}

#[track_caller]
fn proved_with<D: Priced<W::Total>, W: Cost>(
    costs: &CostMatrix<D>,
    [supply, demand]: [&Tensor<W>; 2],
    options: &TransportOptions,
) -> Transport<D, W::Total> {
    let answer = transport(costs, supply, demand, options).unwrap();
    assert_eq!(check_transport(costs, supply, demand, options, &answer).unwrap(), None);
    answer
}

#[track_caller]
fn proved<D: Priced<W::Total>, W: Cost>(
    costs: &CostMatrix<D>,
    supply: &[W],
    demand: &[W],
) -> Transport<D, W::Total> {
    proved_with(costs, [&vector(supply), &vector(demand)], &TransportOptions::default())
}

/// The least cost of moving `left` more units through the pairs from `pair` on.
fn brute_force(costs: &[i64], amounts: &mut [Vec<i64>; 2], pair: usize, left: i64) -> Option<i64> {
    let Some(&cost) = costs.get(pair) else { return (left == 0).then_some(0) };
    let (row, column) = (pair / amounts[1].len(), pair % amounts[1].len());
    let most = if cost == FORBIDDEN { 0 } else { amounts[0][row].min(amounts[1][column]) };
    let with = |flow: i64| {
        (amounts[0][row], amounts[1][column]) = (amounts[0][row] - flow, amounts[1][column] - flow);
        let rest = brute_force(costs, amounts, pair + 1, left - flow);
        (amounts[0][row], amounts[1][column]) = (amounts[0][row] + flow, amounts[1][column] + flow);
        Some(rest? + flow * cost)
    };
    (0..=most).filter_map(with).min()
}

fn drawn(len: usize, limit: usize, seed: usize) -> Vec<i64> {
    (0..len).map(|at| noise(seed + at, limit).into()).collect()
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 6 } else { 50 }))]

    #[test]
    fn small_batches_agree_with_brute_force(shape in [0..4usize, 0..5usize], spread in 1..9usize, seed in 0..1usize << 20) {
        let ([rows, columns], problems) = (shape, 24);
        let cost = |drawn: i64| if drawn % 4 == 0 { FORBIDDEN } else { drawn / 4 - 2 };
        let costs: Vec<i64> = drawn(problems * rows * columns, 4 * spread, seed).into_iter().map(cost).collect();
        let amounts = [0, 1].map(|side| drawn(problems * shape[side], 4, seed + 1000 * (side + 1)));
        let [supply, demand] = [0, 1].map(|side| vector(&amounts[side]).reshape(&[problems, shape[side]]).unwrap());
        let answer = proved_with(&dense(&[problems, rows, columns], &costs), [&supply, &demand], &TransportOptions::default());
        for (problem, total) in answer.costs.to_vec().unwrap().into_iter().enumerate() {
            let mut own = [0, 1].map(|side| amounts[side][problem * shape[side]..][..shape[side]].to_vec());
            let moved = own.iter().map(|side| side.iter().sum::<i64>()).min().unwrap();
            let best = brute_force(&costs[problem * rows * columns..][..rows * columns], &mut own, 0, moved);
            prop_assert_eq!((answer.statuses[problem] == Optimal).then_some(total), best);
        }
    }

    #[test]
    fn repeating_rows_and_columns_gives_an_assignment_of_the_same_cost(
        shape in [1..40usize, 1..40usize],
        kind in 0..3,
        [maximize, is_sparse] in any::<[bool; 2]>(),
        seed in 0..1usize << 20,
    ) {
        let cost = |drawn: i64| match kind {
            0 => drawn % 3,
            1 => drawn - 300_000,
            _ => ((drawn % 3 - 1) << 54) + drawn,
        };
        let costs = vector(&Vec::from_iter(drawn(shape[0] * shape[1], 1 << 20, seed).into_iter().map(cost))).reshape(&shape).unwrap();
        let absent = vector(&drawn(costs.len(), 5, seed + 7)).reshape(&shape).unwrap().mul(i64::from(is_sparse)).unwrap();
        let amounts = [0, 1].map(|side| drawn(shape[side], 4, seed + 5000 * (side + 1)));
        let copies = amounts.each_ref().map(|side| vector(&Vec::from_iter((0u32..).zip(side).flat_map(|(own, &count)| vec![own; count as usize]))));
        let repeated = |all: &Tensor<i64>| all.gather(0, &copies[0]).unwrap().gather(1, &copies[1]).unwrap();
        let matrix = CostMatrix::new(&repeated(&costs)).unwrap().forbid(&repeated(&absent)).unwrap();
        let matched = assign(&matrix, &AssignOptions::default().maximize(maximize)).unwrap();

        let listed = CostMatrix::new(&costs).unwrap().forbid(&absent).unwrap().to_pairs().unwrap();
        let matrix = CostMatrix::from_pairs(&listed.pairs, &listed.costs, &shape).unwrap();
        let answer = proved_with(&matrix, [&vector(&amounts[0]), &vector(&amounts[1])], &TransportOptions::default().maximize(maximize));
        prop_assert_eq!(answer.statuses == [Optimal], matched.statuses().unwrap() == [AssignStatus::Optimal]);
        prop_assert_eq!(answer.costs.to_vec().unwrap(), matched.costs.to_vec().unwrap());
    }

    #[test]
    fn small_floats_count_in_full_beside_huge_ones(shape in [2..30usize, 2..30usize], seed in 0..1usize << 20) {
        let whole = |drawn: i64| if drawn % 3 != 0 { 1 << 40 } else { drawn };
        let wholes = Vec::from_iter(drawn(shape[0] * shape[1], 1 << 20, seed).into_iter().map(whole));
        let [supply, demand] = [0, 1].map(|side| drawn(shape[side], 9, seed + 5000 * (side + 1)));
        let best = proved(&dense(&shape, &wholes), &supply, &demand).costs.to_scalar().unwrap();
        let paid = |plan: Tensor<i64>| plan.to_vec().unwrap().iter().zip(&wholes).map(|(flow, cost)| flow * cost).sum::<i64>();
        let singles = Vec::from_iter(wholes.iter().map(|&cost| if cost == 1 << 40 { 1e30 } else { cost as f32 * 0.5f32.powi(100) }));
        prop_assert_eq!(paid(proved(&dense(&shape, &singles), &supply, &demand).plan().unwrap()), best);
        if has::<f64>(&device()) {
            let doubles = Vec::from_iter(wholes.iter().map(|&cost| if cost == 1 << 40 { 1e300 } else { cost as f64 / 3.0 }));
            prop_assert_eq!(paid(proved(&dense(&shape, &doubles), &supply, &demand).plan().unwrap()), best);
        }
    }
}

#[test]
fn ties_and_tall_or_wide_problems_end_and_are_proved() {
    if !has::<i64>(&device()) {
        return;
    }
    let (long, side) = if is_slow() { (700, 70) } else { (5000, 300) };
    let kinds: [fn(usize, usize) -> i32; 3] = [
        |_, _| 7,
        |row, column| (row % 97 * column) as i32,
        |row, column| noise(row * 331 + column, 1000) as i32,
    ];
    for (kind, cost) in kinds.into_iter().enumerate() {
        for (shape, percent) in
            [([long, 9], 105), ([9, long], 105), ([long, 9], 90), ([long, 9], 20), ([side; 2], 100)]
        {
            let costs = Vec::from_iter((0..shape[0] * shape[1]).map(|at| cost(at / shape[1], at % shape[1])));
            let (longer, shorter) = (shape[0].max(shape[1]), shape[0].min(shape[1]));
            let room = (longer * percent).div_ceil(100 * shorter);
            let [supply, demand] = shape.map(|len| vec![if len == longer { 1 } else { room as u32 }; len]);
            assert_eq!(
                proved(&dense(&shape, &costs), &supply, &demand).statuses,
                [Optimal],
                "{kind} {shape:?}"
            );
        }
    }
}

#[test]
fn real_amounts_are_moved_whatever_their_rounding() {
    if !has::<i64>(&device()) {
        return;
    }
    // Each block is even on paper. In f32 the first row has too much, and the last column too.
    let blocks = sparse(&[([0, 0], 1), ([0, 1], 2), ([1, 2], 3), ([2, 2], 4)], [3, 3]);
    for (supply, demand) in [([0.3f32, 0.1, 0.2], [0.1, 0.2, 0.3]), ([0.7, 0.1, 0.6], [0.1, 0.6, 0.7])] {
        assert_eq!(proved(&blocks, &supply, &demand).flows.len(), 4);
    }
    assert_eq!(proved(&blocks, &[0.301f32, 0.1, 0.2], &[0.1, 0.2, 0.301]).statuses, [Infeasible]);
    let open = proved(&dense(&[2, 2], &[1.0f32, 2.0, 1.0, 5.0]), &[3e-30f32, 1e-30], &[2e-30, f32::INFINITY]);
    assert_eq!(open.column_duals.to_vec().unwrap(), [-1.0, 0.0]);

    let side = if is_slow() { 30 } else { 200 };
    let unit = |len, seed| {
        vector(&Vec::from_iter(drawn(len, 1 << 20, seed).into_iter().map(|drawn| drawn as f32 / 1e6)))
    };
    let [from, to] = [0, 9999].map(|seed| unit(3 * side * 2, seed).reshape(&[3, side, 2]).unwrap());
    let sizes = [[side, side], [side / 2, side], [0, 3]];
    let costs = CostMatrix::squared_euclidean(&from, &to).unwrap().sizes(&sizes).unwrap();
    let answer =
        proved_with(&costs, [&unit(side, 20_000), &unit(side, 30_000)], &TransportOptions::default());
    let total =
        answer.plan().unwrap().mul(&costs.to_tensor().unwrap()).unwrap().sum().unwrap().to_scalar().unwrap();
    assert!((total / answer.costs.sum().unwrap().to_scalar().unwrap() - 1.0).abs() < 1e-5);
}

#[test]
fn only_a_real_need_pays_a_huge_cost() {
    if !has::<i64>(&device()) {
        return;
    }
    let blocks = dense(&[3, 3], &[1.0f32, 2.0, 1e18, /**/ 1e18, 1e18, 3.0, /**/ 1e18, 1e18, 4.0]);
    let cost = |supply: [f32; 3], demand| proved(&blocks, &supply, demand).costs.to_vec().unwrap()[0];
    assert!((cost([0.3, 0.1, 0.2], &[0.1, 0.2, 0.3]) - 1.6).abs() < 1e-6);
    assert!((cost([0.7, 0.1, 0.6], &[0.1, 0.6, 0.7]) - 4.0).abs() < 1e-6);
    assert!((cost([0.301, 0.1, 0.2], &[0.1, 0.2, 0.301]) / 1e15 - 1.0).abs() < 1e-3);
    // Whole numbers have not been rounded, so one in ten million counts.
    assert_eq!(cost([5e6 + 1.0, 2e6, 3e6], &[2e6, 3e6, 5e6 + 1.0]), 1e18);
}

#[test]
fn duals_price_the_capacities_and_mark_a_bottleneck() {
    if !has::<i64>(&device()) {
        return;
    }
    let answer = proved(&dense(&[2, 3], &[1, 3, 8, /**/ 2, 9, 8]), &[4i64, 5], &[6, i64::MAX, 0]);
    assert_eq!(
        (answer.row_duals.to_vec().unwrap(), answer.column_duals.to_vec().unwrap()),
        (vec![3, 4], vec![-2, 0, 0])
    );
    let answer = proved(&sparse(&[([0, 0], 1i32), ([1, 0], 1), ([2, 1], 1)], [3, 2]), &[2, 2, 1], &[3, 9]);
    assert_eq!((answer.statuses, answer.row_duals.to_vec().unwrap()), (vec![Infeasible], vec![1, 1, 0]));
}

#[test]
fn bad_input_is_placed_and_a_stop_is_a_status() {
    if !has::<i64>(&device()) {
        return;
    }
    let (costs, usual) = (dense(&[2, 2], &[1.0f32, 2.0, 1.0, 5.0]), TransportOptions::default());
    let solve = |supply: &[f32], demand: &[f32]| transport(&costs, &vector(supply), &vector(demand), &usual);
    assert_refused(solve(&[1.0, -2.0], &[1.0; 2]), "the supply [1] is negative (-2)");
    assert_refused(solve(&[1.0; 2], &[f32::NAN, 1.0]), "the demand [0] is NaN");
    assert_refused(solve(&[1.0; 2], &[1.0; 3]), "the demand has the shape [3], but must be [2]");
    assert_refused(solve(&[f32::INFINITY; 2], &[f32::INFINITY; 2]), "may be unlimited, and not both");
    let ones = vector(&[1, 1]);
    assert_refused(
        transport(&dense(&[2, 2], &[0.0, 1.0, f32::NAN, 1.0]), &ones, &ones, &usual),
        "the cost [1, 0] is NaN",
    );
    let (dear, many) = (dense(&[1, 1], &[1i64 << 40]), vector(&[1i64 << 40]));
    assert_refused(transport(&dear, &many, &many, &usual), "the total cost is past the range of i64");
    assert_eq!(
        proved_with(&dear, [&many; 2], &usual.clone().saturate(true)).costs.to_vec().unwrap(),
        [i64::MAX]
    );

    let cancel = Cancel::default();
    cancel.cancel();
    for (control, status) in [
        (Control::default().time_limit(Duration::ZERO), TimeLimit),
        (Control::default().cancel(&cancel), Cancelled),
    ] {
        let stopped = transport(&costs, &ones, &ones, &usual.clone().control(control)).unwrap();
        assert_eq!((&stopped.statuses[..], stopped.flows.len()), (&[status][..], 0));
        assert_eq!(
            check_transport(&costs, &ones, &ones, &usual, &stopped).unwrap(),
            Some(TransportFlaw::Status(0))
        );
    }
}

#[test]
fn damaged_answers_are_rejected() {
    if !has::<i64>(&device()) {
        return;
    }
    let (costs, amounts) = (dense(&[2, 2], &[1, 3, /**/ 2, 9]), [vector(&[4, 5]), vector(&[6, 10])]);
    let flaw = |damage: &dyn Fn(&mut Transport<i64, i64>)| {
        let mut answer = proved(&costs, &[4, 5], &[6, 10]);
        damage(&mut answer);
        check_transport(&costs, &amounts[0], &amounts[1], &TransportOptions::default(), &answer)
            .unwrap()
            .unwrap()
    };
    assert_eq!(flaw(&|answer| answer.pairs = answer.pairs.mul(2).unwrap()), TransportFlaw::Flow(0));
    assert_eq!(flaw(&|answer| answer.flows = vector(&[2, 2, 5])), TransportFlaw::Amounts(0));
    assert_eq!(flaw(&|answer| answer.flows = vector(&[1, 3, 4])), TransportFlaw::Amounts(0));
    assert_eq!(flaw(&|answer| answer.costs = vector(&[19])), TransportFlaw::Cost(0));
    assert_eq!(flaw(&|answer| answer.row_duals = vector(&[3, 3])), TransportFlaw::Duals(0));
    // A whole plan on the same pairs, which leaves room at the cheap column.
    let worse =
        |answer: &mut Transport<i64, i64>| (answer.flows, answer.costs) = (vector(&[0, 4, 5]), vector(&[22]));
    assert_eq!(flaw(&worse), TransportFlaw::Duals(0));
    let give_up = |answer: &mut Transport<i64, i64>| {
        (answer.pairs, answer.flows) = (vector(&[]).reshape(&[2, 0]).unwrap(), vector(&[]));
        (answer.statuses, answer.row_duals) = (vec![Infeasible], vector(&[0, 1]));
    };
    assert_eq!(flaw(&give_up), TransportFlaw::Status(0));
}
