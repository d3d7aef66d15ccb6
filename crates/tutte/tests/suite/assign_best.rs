//! The k best assignments against a list of all matchings.

use std::collections::BTreeSet;
use std::time::Duration;

use proptest::prelude::*;
use tutte::ndarray::{Array2, Array3, Ix2, array};
use tutte::{AssignOptions, AssignStatus, Control, Cost, CostMatrix, Error, Tensor, best_assignments};

use crate::assign_sparse::sparse;
use crate::support::{device, has, is_slow, noise, observed_device, seeded_for_i64};

const SIDE: usize = 5;
/// Stands for a cost that dwarfs all others.
const HUGE: i64 = 1 << 40;

/// The number of pairs and the sum of every matching of rows `row..`.
fn all_matchings(
    cost: &impl Fn(usize, usize) -> Option<i64>,
    size: [usize; 2],
    row: usize,
    used: u32,
) -> Vec<(usize, i64)> {
    if row == size[0] {
        return vec![(0, 0)];
    }
    let mut all = all_matchings(cost, size, row + 1, used);
    for column in (0..size[1]).filter(|column| used >> column & 1 == 0) {
        if let Some(paid) = cost(row, column) {
            let rest = all_matchings(cost, size, row + 1, used | 1 << column);
            all.extend(rest.into_iter().map(|(pairs, sum)| (pairs + 1, sum + paid)));
        }
    }
    all
}

#[derive(Clone, Debug)]
struct Case {
    costs: Vec<Option<i64>>,
    sizes: Vec<[usize; 2]>,
    maximize: bool,
    partial: bool,
    limit: Option<i64>,
    count: usize,
}

impl Case {
    /// `store` and `total` keep all sums exact.
    fn check<W: Cost>(&self, store: impl Fn(i64) -> W, total: impl Fn(i64) -> W::Total, is_sparse: bool) {
        if !has::<W>(&device()) {
            return;
        }
        let (device, sign) = (observed_device(), if self.maximize { -1 } else { 1 });
        let given = Array3::from_shape_vec((4, SIDE, SIDE), self.costs.clone()).unwrap();
        let stored = Tensor::from_ndarray(&device, &given.mapv(|cost| store(cost.unwrap_or(0)))).unwrap();
        let flags = Tensor::from_ndarray(&device, &given.mapv(|cost| i32::from(cost.is_none()))).unwrap();
        let mut matrix = CostMatrix::new(&stored).unwrap().forbid(&flags).unwrap();
        if is_sparse {
            let (pairs, costs): (Vec<_>, Vec<_>) = given
                .indexed_iter()
                .filter_map(|((p, row, column), cost)| {
                    Some(([p, row, column].map(|at| at as u32), store((*cost)?)))
                })
                .unzip();
            let pairs =
                Tensor::from_shape(&device, &[costs.len(), 3], pairs.as_flattened()).unwrap().transposed();
            matrix =
                CostMatrix::from_pairs(&pairs, &Tensor::from_slice(&device, &costs).unwrap(), matrix.shape())
                    .unwrap();
        }
        let mut options = AssignOptions::default().maximize(self.maximize).partial(self.partial);
        if let Some(limit) = self.limit {
            options = options.cost_limit(total(limit));
        }
        let best = best_assignments(&matrix.sizes(&self.sizes).unwrap(), self.count, &options).unwrap();
        let (statuses, totals) = (best.statuses().unwrap(), best.costs.to_ndarray::<Ix2>().unwrap());
        for (p, (solutions, &size)) in best.pairs().unwrap().iter().zip(&self.sizes).enumerate() {
            let cost = |row, column| given[[p, row, column]].filter(|_| row < size[0] && column < size[1]);
            let all = all_matchings(&cost, size, 0, 0);
            let wanted = if self.partial { all.iter().max().unwrap().0 } else { size[0].min(size[1]) };
            let rank = |(pairs, sum): (usize, i64)| sign * (sum - self.limit.unwrap_or(0) * pairs as i64);
            let counts = |&(pairs, _): &(usize, i64)| self.limit.is_some() || pairs == wanted;
            let mut expected = Vec::from_iter(all.into_iter().filter(counts).map(rank));
            expected.sort_unstable();
            expected.truncate(self.count);
            let found = solutions.iter().enumerate().map(|(place, pairs)| {
                let sum = pairs.iter().map(|&[row, column]| cost(row, column).unwrap()).sum();
                assert!(counts(&(pairs.len(), sum)) && totals[[p, place]] == total(sum));
                assert_eq!(BTreeSet::from_iter(pairs.iter().map(|pair| pair[1])).len(), pairs.len());
                rank((pairs.len(), sum))
            });
            assert_eq!(Vec::from_iter(found), expected, "problem {p}");
            assert_eq!(BTreeSet::from_iter(solutions).len(), solutions.len());
            assert_eq!(
                statuses[p],
                if expected.is_empty() { AssignStatus::Infeasible } else { AssignStatus::Optimal }
            );
        }
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let costs = (prop_oneof![1i64..12, Just(100_000)], 0.3..0.99).prop_flat_map(|(spread, allowed)| {
        prop::collection::vec(prop::option::weighted(allowed, -3..spread), 4 * SIDE * SIDE)
    });
    let size = prop_oneof![[0..=SIDE, 0..=SIDE], (3..=SIDE).prop_map(|side| [side; 2])];
    let limit =
        prop::option::weighted(0.4, prop_oneof![6 => -4i64..14, 1 => Just(-50_000), 1 => Just(50_000)]);
    (costs, prop::collection::vec(size, 4), limit, any::<[bool; 2]>(), prop_oneof![1..12usize, 12..2000usize])
        .prop_map(|(costs, sizes, limit, [maximize, partial], count)| Case {
            costs,
            sizes,
            maximize,
            partial,
            limit,
            count,
        })
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 6 } else if device().id() == "cpu" { 200 } else { 30 }))]

    #[test]
    fn every_option_ranks_as_a_list_of_all_matchings_does(case in cases(), kind in 0..4, is_sparse: bool) {
        let tiny = |cost: i64| cost as f32 * 0.5f32.powi(90);
        match kind {
            0 => case.check(|cost| cost as i32, |cost| cost, is_sparse),
            1 => case.check(|cost| cost << 40, |cost| cost << 40, is_sparse),
            2 => case.check(tiny, tiny, is_sparse),
            _ => case.check(|cost| cost as f64 / 8.0, |cost| cost as f64 / 8.0, is_sparse),
        }
    }

    /// Solutions with more huge costs than the best are ranked only by how many they have.
    #[test]
    fn small_floats_are_ranked_in_full_beside_huge_ones(size in [2..=SIDE, 2..=SIDE], count in 1..130usize, seed in 0..1usize << 20) {
        let given = Array2::from_shape_fn(size, |(row, column)| {
            Some(i64::from(noise(seed + SIDE * row + column, 2000))).filter(|&cost| cost < 1000).unwrap_or(HUGE)
        });
        let stored = given.mapv(|cost| if cost == HUGE { 1e30 } else { cost as f32 / 64.0 });
        let costs = CostMatrix::new(&Tensor::from_ndarray(&device(), &stored).unwrap()).unwrap();
        let best = best_assignments(&costs, count, &AssignOptions::default()).unwrap().pairs().unwrap().remove(0);
        let all = all_matchings(&|row, column| Some(given[[row, column]]), size, 0, 0);
        let mut expected = Vec::from_iter(all.into_iter().filter(|all| all.0 == size[0].min(size[1])).map(|all| all.1));
        expected.sort_unstable();
        let known = |sum: i64| if sum / HUGE == expected[0] / HUGE { sum } else { sum / HUGE * HUGE };
        let found = best.iter().map(|pairs| known(pairs.iter().map(|&pair| given[pair]).sum()));
        prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(expected.iter().take(count).map(|&sum| known(sum))));
    }
}

/// In independent blocks of 2 × 2, where swapping block b costs b + 1, a solution's gap is a sum of different numbers.
#[test]
fn many_blocks_rank_as_partitions_into_distinct_parts() {
    if !has::<i64>(&device()) {
        return;
    }
    let blocks = if is_slow() { 150 } else { 3000 };
    let block = |b: u32| {
        [(0, 0, 7), (1, 1, 7), (0, 1, 7), (1, 0, 8 + b as i32)]
            .map(|(r, c, cost)| ([2 * b + r, 2 * b + c], cost))
    };
    let costs = sparse(&Vec::from_iter((0..blocks).flat_map(block)), [2 * blocks as usize; 2]);
    let partitions = [1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22];
    let expected: Vec<_> =
        (14 * i64::from(blocks)..).zip(partitions).flat_map(|(total, ways)| vec![total; ways]).collect();
    let best = best_assignments(&costs, expected.len(), &AssignOptions::default()).unwrap();
    assert_eq!(best.costs.to_vec().unwrap(), expected);
    assert_eq!(BTreeSet::from_iter(&best.pairs().unwrap()[0]).len(), expected.len());
}

#[test]
fn bad_requests_are_refused_and_a_stop_is_a_status() {
    if !has::<i64>(&device()) {
        return;
    }
    let matrix =
        |costs: Array2<f32>| CostMatrix::new(&Tensor::from_ndarray(&device(), &costs).unwrap()).unwrap();
    let (costs, options) = (matrix(array![[1.0, 2.0], [3.0, 3e38]]), AssignOptions::default());
    assert!(matches!(best_assignments(&costs, 0, &options), Err(Error::BadArgument { .. })));
    assert!(matches!(best_assignments(&costs, usize::MAX, &options), Err(Error::TooMany { .. })));
    assert!(matches!(
        best_assignments(&costs, 2, &options.clone().cost_limit(f32::INFINITY)),
        Err(Error::BadArgument { .. })
    ));
    assert!(matches!(
        best_assignments(&matrix(array![[1.0, f32::NAN]]), 2, &options),
        Err(Error::Cost { .. })
    ));
    assert!(matches!(
        best_assignments(&matrix(array![[3e38, 1.0], [1.0, 3e38]]), 2, &options),
        Err(Error::TotalRange { .. })
    ));
    let empty = best_assignments(&matrix(Array2::zeros((0, 3))), 5, &options).unwrap();
    assert_eq!(empty.costs.to_vec().unwrap(), [0.0]);

    let stopped =
        best_assignments(&costs, 2, &options.control(Control::default().time_limit(Duration::ZERO))).unwrap();
    assert_eq!(
        (stopped.statuses().unwrap(), stopped.column_of_row.shape()),
        (vec![AssignStatus::TimeLimit], &[0, 2][..])
    );
}
