//! Assignments against brute force on small problems, and against the checker on larger ones.

use proptest::prelude::*;
use tutte::ndarray::{Array3, s};
use tutte::{
    AssignMethod, AssignOptions, AssignStatus, Assignment, Cost, CostMatrix, Tensor, Total, assign,
    check_assignment,
};

use crate::support::{device, has, is_slow, noise, observed_device, seeded};

pub const METHODS: [AssignMethod; 2] = [AssignMethod::Batched, AssignMethod::WholeDevice];

#[track_caller]
pub fn proved<D: Total>(costs: &CostMatrix<D>, options: &AssignOptions<D>) -> Assignment<D> {
    let answer = assign(costs, options).unwrap();
    assert_eq!(check_assignment(costs, options, &answer).unwrap(), None, "{costs:?} {options:?}");
    answer
}

/// For each number of pairs, the least sum of a matching of that size, over rows `row..`.
pub fn brute_force(
    cost: &impl Fn(usize, usize) -> Option<i64>,
    [rows, columns]: [usize; 2],
    row: usize,
    used: u32,
) -> Vec<Option<i64>> {
    if row == rows {
        return vec![Some(0)];
    }
    let mut best = brute_force(cost, [rows, columns], row + 1, used);
    best.push(None);
    for (column, paid) in (0..columns)
        .filter(|column| used >> column & 1 == 0)
        .filter_map(|column| Some((column, cost(row, column)?)))
    {
        for (pairs, rest) in
            brute_force(cost, [rows, columns], row + 1, used | 1 << column).into_iter().enumerate()
        {
            best[pairs + 1] = best[pairs + 1].into_iter().chain(rest.map(|rest| rest + paid)).min();
        }
    }
    best
}

const SIDE: usize = 6;

#[derive(Clone, Debug)]
struct Case {
    /// Of each problem. Those of `spread` or more are forbidden.
    costs: Vec<i64>,
    spread: i64,
    sizes: Vec<[usize; 2]>,
    maximize: bool,
    partial: bool,
    limit: Option<i64>,
    warm: bool,
    by_columns: bool,
}

impl Case {
    /// `store` and `total` multiply by a unit that keeps all sums exact; `forbidding` stands in for a mask.
    fn check<W: Cost>(
        &self,
        store: impl Fn(i64) -> W,
        total: impl Fn(i64) -> W::Total,
        forbidding: Option<W>,
    ) {
        if !has::<W>(&device()) || !has::<W::Total>(&device()) {
            return;
        }
        let (device, problems, sign) =
            (observed_device(), self.sizes.len(), if self.maximize { -1 } else { 1 });
        let given = Array3::from_shape_fn((problems, SIDE, SIDE), |(p, row, column)| {
            self.costs[(p * SIDE + row) * SIDE + column]
        });
        let mut stored = given.mapv(|cost| forbidding.filter(|_| cost >= self.spread).unwrap_or(store(cost)));
        if self.by_columns {
            stored = stored.t().as_standard_layout().into_owned().reversed_axes();
        }
        let mut matrix = CostMatrix::new(&Tensor::from_ndarray(&device, &stored).unwrap())
            .unwrap()
            .sizes(&self.sizes)
            .unwrap();
        if forbidding.is_none() && given.iter().any(|&cost| cost >= self.spread) {
            let flags = given.mapv(|cost| i32::from(cost >= self.spread));
            matrix = matrix.forbid(&Tensor::from_ndarray(&device, &flags).unwrap()).unwrap();
        }
        let mut options = AssignOptions::default().maximize(self.maximize).partial(self.partial);
        if let Some(limit) = self.limit {
            options = options.cost_limit(total(limit));
        }
        if self.warm {
            let duals = |seed| {
                (0..problems * SIDE).map(|i| total(i64::from(noise(seed + i, 30)) - 20)).collect::<Vec<_>>()
            };
            let [rows, columns] =
                [0, 99].map(|seed| Tensor::from_shape(&device, &[problems, SIDE], &duals(seed)).unwrap());
            options = options.warm_start(&rows, &columns);
        }

        let mut ways = METHODS.map(|method| (matrix.clone(), method)).to_vec();
        // A sparse solve takes many launches, so one case in four has one.
        if has::<i64>(&device) && self.costs.iter().sum::<i64>() % 4 == 0 {
            // Pairs are listed backwards, with those whose cost forbids them.
            let is_listed = |&(_, &cost): &(_, &i64)| forbidding.is_some() || cost < self.spread;
            let mut listed: Vec<_> = given.indexed_iter().filter(is_listed).map(|(at, _)| at).collect();
            listed.reverse();
            let indices: Vec<_> = listed
                .iter()
                .flat_map(|&(p, row, column)| [p, row, column].map(|index| index as u32))
                .collect();
            let pairs = Tensor::from_shape(&device, &[listed.len(), 3], &indices).unwrap().transposed();
            let costs =
                Tensor::from_slice(&device, &Vec::from_iter(listed.iter().map(|&at| stored[at]))).unwrap();
            let sparse = CostMatrix::from_pairs(&pairs, &costs, matrix.shape()).unwrap();
            ways.push((sparse.sizes(&self.sizes).unwrap(), AssignMethod::WholeDevice));
        }
        for (matrix, method) in ways {
            let answer = proved(&matrix, &options.clone().method(method));
            let (statuses, pairs, totals) =
                (answer.statuses().unwrap(), answer.pairs().unwrap(), answer.costs.to_vec().unwrap());
            for (p, &size) in self.sizes.iter().enumerate() {
                let cost = |row, column| {
                    Some(given[[p, row, column]]).filter(|&cost| cost < self.spread).map(|cost| sign * cost)
                };
                let best = brute_force(&cost, size, 0, 0);
                let mut sums = best.iter().enumerate().filter_map(|(count, sum)| Some((count, (*sum)?)));
                let (count, paid) = (
                    pairs[p].len(),
                    pairs[p].iter().map(|&[row, column]| cost(row, column).unwrap()).sum::<i64>(),
                );
                assert!(totals[p] == total(sign * paid));
                let mut status = AssignStatus::Optimal;
                if let Some(limit) = self.limit {
                    let gain = |(count, sum): (usize, i64)| sum - sign * limit * count as i64;
                    assert_eq!(Some(gain((count, paid))), sums.map(gain).min(), "{method:?} {p}");
                } else if self.partial || best[size[0].min(size[1])].is_some() {
                    assert_eq!(Some((count, paid)), sums.next_back(), "{method:?} {p}");
                } else {
                    status = AssignStatus::Infeasible;
                }
                assert_eq!(statuses[p], status);
            }
        }
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let costs = (1i64..12, 0i64..3).prop_flat_map(|(spread, share)| {
        (prop::collection::vec(-3..spread + share * (spread + 3), 4 * SIDE * SIDE), Just(spread))
    });
    let size = prop_oneof![[0..=SIDE, 0..=SIDE], (4..=SIDE).prop_map(|side| [side; 2])];
    let limit = prop::option::weighted(0.4, prop_oneof![6 => -4i64..14, 1 => Just(-500), 1 => Just(5000)]);
    (costs, prop::collection::vec(size, 1..5), limit, any::<[bool; 4]>()).prop_map(
        |((costs, spread), sizes, limit, flags)| {
            let [maximize, partial, warm, by_columns] = flags;
            Case { costs, spread, sizes, maximize, partial, limit, warm, by_columns }
        },
    )
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 14 } else if device().id() == "cpu" { 1500 } else { 40 }))]

    #[test]
    fn every_option_agrees_with_brute_force(case in cases(), kind in 0..10) {
        let forbidding = if case.maximize { f64::NEG_INFINITY } else { f64::INFINITY };
        let quarters = |cost: i64| cost as f32 / 4.0;
        match kind {
            0 | 1 => case.check(|cost| cost as i32, |cost| cost, None),
            2 => case.check(|cost| cost << 33, |cost| cost << 33, None),
            3 => case.check(quarters, quarters, None),
            4 => case.check(quarters, quarters, Some(forbidding as f32)),
            5 => case.check(|cost| cost as f64, |cost| cost as f64, Some(forbidding)),
            6 => case.check(|cost| cost as i32, |cost| cost, Some(if case.maximize { i32::MIN } else { i32::MAX })),
            7 => case.check(|cost| cost, |cost| cost, Some(if case.maximize { -i64::MAX } else { i64::MAX })),
            8 => case.check(|cost| tutte::half::f16::from_f32(quarters(cost)), quarters, Some(tutte::half::f16::from_f64(forbidding.signum() * 65504.0))),
            _ => case.check(|cost| tutte::half::f16::from_f32(quarters(cost)), quarters, Some(tutte::half::f16::from_f64(forbidding))),
        }
    }
}

fn real(kind: usize, [problem, row, column]: [usize; 3]) -> f32 {
    let unit = |seed: usize| noise(seed + 1_000_003 * problem, 1 << 20) as f32 / (1 << 20) as f32;
    match kind {
        0 => unit(row * 4099 + column),
        1 => (unit(2 * row) - unit(90_000 + 2 * column)).hypot(unit(2 * row + 1) - unit(90_001 + 2 * column)),
        2 => (row * column) as f32,
        3 => 7.0,
        // A gate that leaves a few pairs for each row.
        _ => Some(unit(row * 4099 + column)).filter(|&cost| cost < 0.012).unwrap_or(f32::INFINITY),
    }
}

/// Sizes on both sides of a vector, a plane and a cube, whose solves take several launches on some devices.
#[test]
fn larger_problems_of_every_kind_are_proved_by_their_duals() {
    let software = is_slow();
    let shapes: &[_] = if software {
        &[(2, 33, 33), (1, 130, 70)]
    } else {
        &[(3, 33, 33), (2, 128, 128), (2, 301, 70), (1, 64, 1030), (1, 520, 520)]
    };
    for (&shape, kind) in shapes.iter().flat_map(|shape| (0..5).map(move |kind| (shape, kind))) {
        let costs = Array3::from_shape_fn(shape, |(problem, row, column)| real(kind, [problem, row, column]));
        let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &costs).unwrap()).unwrap();
        let usual = AssignOptions::default().partial(true);
        for options in [usual.clone(), usual.cost_limit(0.01)] {
            let [by_cubes, whole] = METHODS.map(|method| proved(&matrix, &options.clone().method(method)));
            let totals = [&by_cubes, &whole].map(|answer| answer.costs.to_vec().unwrap()[0]);
            assert!((totals[0] - totals[1]).abs() <= 1e-5 * totals[0], "{shape:?} {kind} {totals:?}");
            // The next problem of a series, from this one's duals.
            let moved = Array3::from_shape_fn(shape, |(problem, row, column)| {
                costs[[problem, row, column]] + real(0, [9, row, column]) / 500.0
            });
            let moved = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &moved).unwrap()).unwrap();
            proved(&moved, &options.warm_start(&by_cubes.row_duals, &by_cubes.column_duals));
        }
    }
}

/// Large enough that far rows wait for their turn, with sides that leave a vector of rows partly empty.
#[test]
fn the_whole_device_is_exact_in_either_layout() {
    let whole = AssignOptions::default().method(AssignMethod::WholeDevice);
    for (rows, columns) in [(402, 402), (397, 420)] {
        let costs: Vec<_> = (0..rows * columns).map(|pair| noise(pair, 100_000) as i32).collect();
        let stored = Tensor::from_shape(&observed_device(), &[rows, columns], &costs).unwrap();
        if !has::<i64>(stored.device()) {
            return;
        }
        let totals = [stored.transposed(), stored]
            .map(|costs| proved(&CostMatrix::new(&costs).unwrap(), &whole).costs.to_vec().unwrap());
        assert_eq!(totals[0], totals[1]);
    }
}

#[test]
fn a_start_from_a_sample_changes_no_total() {
    let (side, device) = (if is_slow() { 257 } else { 1030 }, observed_device());
    let unit = |seed: usize| noise(seed, 1 << 10) as f32 / (1 << 10) as f32;
    let apart = Array3::from_shape_fn((2, side, side), |(problem, row, column)| {
        let along = |axis: usize| {
            (unit(2 * row + axis) - unit(9000 * (1 + problem) + 2 * column + axis) - 0.5).powi(2)
        };
        along(0) + along(1)
    });
    let gains = Tensor::from_ndarray(&device, &-&apart).unwrap().permute(&[0, 2, 1]).unwrap();
    let costs = CostMatrix::new(&Tensor::from_ndarray(&device, &apart).unwrap()).unwrap();
    for method in METHODS {
        let options = AssignOptions::default().method(method);
        let least = proved(&costs, &options).costs.to_vec().unwrap();
        let most = proved(&CostMatrix::new(&gains).unwrap(), &options.maximize(true)).costs.to_vec().unwrap();
        assert!(least.iter().zip(most).all(|(least, most)| (least + most).abs() < 1e-5 * least));
    }
}

/// The sum of i × j is least when the rows meet the columns in reverse. From duals of zero, the forest gives up on it.
#[test]
fn a_long_solve_resumes_and_is_exact() {
    if !has::<i64>(&device()) {
        return;
    }
    let side = if is_slow() { 60 } else { 400 };
    let costs = Array3::from_shape_fn((1, side, side), |(_, row, column)| (row * column) as i32);
    let matrix =
        CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &costs.slice(s![0, .., ..])).unwrap())
            .unwrap();
    let zeros = Tensor::zeros(&observed_device(), &[side]).unwrap();
    let starts = [AssignOptions::default(), AssignOptions::default().warm_start(&zeros, &zeros)];
    for options in starts.iter().flat_map(|start| METHODS.map(|method| start.clone().method(method))) {
        let answer = proved(&matrix, &options);
        assert!(answer.column_of_row.to_vec().unwrap().into_iter().eq((0..side as i32).rev()));
        assert_eq!((answer.row_duals.shape(), answer.costs.shape()), (&[side][..], &[1][..]));
    }
}
