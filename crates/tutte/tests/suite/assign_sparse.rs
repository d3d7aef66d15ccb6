//! Sparse assignments against the dense solver, and bipartite matchings against their proofs. `assign` has the brute force.

use std::collections::BTreeMap;
use std::time::Duration;

use proptest::prelude::*;
use tutte::{
    AssignFlaw, AssignOptions, AssignStatus, BipartiteOptions, Control, Cost, CostMatrix, SearchStatus,
    Tensor, assign, bipartite_matching, check_assignment, check_bipartite_matching,
};

use crate::assign::proved;
use crate::support::{device, edge_tensor, has, is_slow, noise, seeded_for_i64, vector};

pub fn sparse<W: Cost>(listed: &[([u32; 2], W)], shape: [usize; 2]) -> CostMatrix<W::Total> {
    let (pairs, costs): (Vec<_>, Vec<_>) = listed.iter().copied().unzip();
    CostMatrix::from_pairs(&edge_tensor(&pairs), &vector(&costs), &shape).unwrap()
}

/// For each row, so many random columns, and its own if `is_planted`.
fn drawn(
    [rows, columns]: [usize; 2],
    degree: usize,
    is_planted: bool,
    seed: usize,
) -> BTreeMap<[u32; 2], u32> {
    let random = (0..rows * degree).map(|at| [(at / degree) as u32, noise(seed + at, columns)]);
    let planted = (0..rows.min(columns) as u32).filter(|_| is_planted).map(|own| [own; 2]);
    random.chain(planted).zip(seed..).map(|(pair, at)| (pair, noise(7 * at + 1, 1 << 20))).collect()
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 6 } else { 60 }))]

    #[test]
    fn whole_costs_of_any_size_agree_with_the_dense_solver(
        shape in prop_oneof![[1..90usize, 1..90usize], (1..90usize).prop_map(|side| [side; 2])],
        degree in 1..6usize,
        kind in 0..3,
        way in 0..3,
        [is_planted, maximize] in any::<[bool; 2]>(),
        seed in 0..1usize << 20,
    ) {
        let cost = |drawn: i64| match kind {
            0 => drawn % 3,
            1 => drawn - 300_000,
            _ => ((drawn % 3 - 1) << 54) + drawn,
        };
        let listed: Vec<_> = drawn(shape, degree, is_planted, seed).into_iter().map(|(pair, drawn)| (pair, cost(drawn.into()))).collect();
        let (costs, options) = (sparse(&listed, shape), AssignOptions::default().maximize(maximize).partial(way == 1));
        let limit = cost(400_003);
        let options = if way == 2 { options.cost_limit(limit) } else { options };
        let [ours, dense] = [costs.clone(), costs.to_dense().unwrap()].map(|costs| {
            let answer = proved(&costs, &options);
            let pairs = answer.pairs().unwrap()[0].len() as i64;
            (answer.statuses().unwrap(), answer.costs.to_scalar().unwrap() - if way == 2 { pairs * limit } else { 0 })
        });
        prop_assert_eq!(ours, dense);
    }

    #[test]
    fn small_floats_count_in_full_beside_huge_ones(shape in [2..40usize, 2..40usize], partial: bool, seed in 0..1usize << 20) {
        let listed = drawn(shape, 3, !partial, seed);
        let options = AssignOptions::default().partial(partial);
        let whole = |drawn: u32| if drawn.is_multiple_of(2) { 1 << 40 } else { i64::from(drawn) };
        let wholes: Vec<_> = listed.iter().map(|(&pair, &drawn)| (pair, whole(drawn))).collect();
        let best = proved(&sparse(&wholes, shape).to_dense().unwrap(), &options).costs.to_scalar().unwrap();
        let paid = |pairs: &[[usize; 2]]| pairs.iter().map(|pair| whole(listed[&pair.map(|end| end as u32)])).sum::<i64>();
        let real = |cost: i64| if cost == 1 << 40 { 1e30 } else { cost as f32 * 0.5f32.powi(100) };
        let singles: Vec<_> = wholes.iter().map(|&(pair, cost)| (pair, real(cost))).collect();
        prop_assert_eq!(paid(&proved(&sparse(&singles, shape), &AssignOptions::default().partial(partial)).pairs().unwrap()[0]), best);
        if has::<f64>(&device()) {
            let doubles: Vec<_> = wholes.iter().map(|&(pair, cost)| (pair, if cost == 1 << 40 { -1e300 } else { cost as f64 / -3.0 })).collect();
            let options = AssignOptions::default().partial(partial).maximize(true);
            prop_assert_eq!(paid(&proved(&sparse(&doubles, shape), &options).pairs().unwrap()[0]), best);
        }
    }

    #[test]
    fn a_bipartite_matching_is_proved_by_its_cover(shape in [1..200usize, 1..200usize], degree in 0..4usize, seed in 0..1usize << 20) {
        let pairs = edge_tensor(&Vec::from_iter(drawn(shape, degree, false, seed).into_keys()));
        let found = bipartite_matching(&pairs, shape, &BipartiteOptions::default()).unwrap();
        prop_assert_eq!(check_bipartite_matching(&pairs, shape, &found).unwrap(), None);
    }
}

#[test]
fn many_tiles_of_pairs_are_proved_whatever_their_ties() {
    if !has::<i64>(&device()) {
        return;
    }
    let side = if is_slow() { 1500 } else { 20_000 };
    for (shape, spread) in
        [([side, side], 1), ([side, side], 4), ([side, side], 1 << 20), ([side, side - 9], 1000)]
    {
        let listed: Vec<_> = drawn(shape, 5, true, 0)
            .into_iter()
            .map(|(pair, cost)| (pair, (cost % spread) as f32 / 7.0))
            .collect();
        let costs = sparse(&listed, shape);
        let [first, again] = [0, 1].map(|_| proved(&costs, &AssignOptions::default()));
        assert_eq!(first.statuses().unwrap(), [AssignStatus::Optimal]);
        assert_eq!(first.pairs().unwrap(), again.pairs().unwrap());
    }
}

/// Each row is cheap in the next column, but the last has only its own, so one path passes all rows and its cost adds up.
#[test]
fn a_path_through_all_rows_overflows_nothing() {
    if !has::<i64>(&device()) {
        return;
    }
    let side = if is_slow() { 400 } else { 5000 };
    let chain = |dear: f32| {
        Vec::from_iter(
            (0..side).map(|row| ([row, row], dear)).chain((1..side).map(|row| ([row - 1, row], 0.25))),
        )
    };
    let whole: Vec<_> = chain(4e6).into_iter().map(|(pair, cost)| (pair, cost as i32)).collect();
    assert_eq!(
        proved(&sparse(&whole, [side as usize; 2]), &AssignOptions::default()).costs.to_scalar().unwrap(),
        4_000_000 * i64::from(side)
    );
    assert_eq!(
        proved(&sparse(&chain(1.5), [side as usize; 2]), &AssignOptions::default())
            .costs
            .to_scalar()
            .unwrap(),
        1.5 * side as f32
    );
}

#[test]
fn stopped_calls_and_damaged_answers_are_told_apart_from_right_ones() {
    if !has::<i64>(&device()) {
        return;
    }
    let listed = [([0, 0], 1), ([0, 1], 2), ([1, 0], 1), ([1, 2], 9)];
    let (costs, options) = (sparse(&listed, [2, 3]), AssignOptions::default());
    let no_time = || Control::default().time_limit(Duration::ZERO);
    assert_eq!(
        assign(&costs, &options.clone().control(no_time())).unwrap().statuses().unwrap(),
        [AssignStatus::TimeLimit]
    );
    let mut answer = proved(&costs, &options);
    answer.row_duals = vector(&[5, 1]);
    assert_eq!(check_assignment(&costs, &options, &answer).unwrap(), Some(AssignFlaw::Duals(0)));
    (answer.column_of_row, answer.row_of_column) = (vector(&[2, 0]), vector(&[1, -1, 0]));
    assert_eq!(check_assignment(&costs, &options, &answer).unwrap(), Some(AssignFlaw::Matching(0)));

    let pairs: Tensor<u32> = edge_tensor(&listed.map(|(pair, _)| pair));
    let stopped =
        bipartite_matching(&pairs, [2, 3], &BipartiteOptions::default().control(no_time())).unwrap();
    assert_eq!((stopped.status, stopped.size), (SearchStatus::TimeLimit, 0));
    let mut found = bipartite_matching(&pairs, [2, 3], &BipartiteOptions::default()).unwrap();
    let mut flaw = |rows: [u32; 2], columns: [u32; 3], size| {
        (found.row_cover, found.column_cover, found.size) = (vector(&rows), vector(&columns), size);
        check_bipartite_matching(&pairs, [2, 3], &found).unwrap()
    };
    assert_eq!(flaw([1, 0], [1, 0, 0], 2), Some(AssignFlaw::Duals(0)));
    assert_eq!(flaw([0, 0], [1, 1, 1], 2), Some(AssignFlaw::Size(0)));
    assert_eq!(flaw([0, 0], [1, 1, 1], 3), Some(AssignFlaw::Matching(0)));
}
