//! Costs that are far apart, and matrices whose shape has made a start from the columns' least costs slow.

use proptest::prelude::*;
use tutte::ndarray::{Array2, Array3, Axis, concatenate};
use tutte::{AssignOptions, AssignStatus, Cost, CostMatrix, Error, Tensor, Total, assign};

use crate::assign::{METHODS, brute_force, proved};
use crate::support::{device, has, is_slow, noise, observed_device, seeded, seeded_for_i64};

const SIDE: usize = 6;

/// What brute force counts for a large and for a huge cost. Each outweighs any sum of lesser ones.
const LARGE: i64 = 1 << 20;
const HUGE: i64 = 1 << 40;

#[derive(Clone, Debug)]
struct Case {
    /// None is forbidden.
    costs: Vec<Option<i64>>,
    sizes: Vec<[usize; 2]>,
    maximize: bool,
    partial: bool,
    limit: Option<i64>,
}

impl Case {
    /// What is solved: a `small` cost, and the large, the huge and the `forbidding` one with either sign.
    fn check<W: Cost<Total = W> + Total>(
        &self,
        small: impl Fn(i64) -> W,
        tiers: [[W; 2]; 2],
        forbidding: [W; 2],
        proves: bool,
    ) {
        if !has::<W>(&device()) {
            return;
        }
        let sign = if self.maximize { -1 } else { 1 };
        let store = |cost: i64| match cost.abs() {
            LARGE => tiers[0][usize::from(sign * cost < 0)],
            HUGE => tiers[1][usize::from(sign * cost < 0)],
            _ => small(sign * cost),
        };
        let given = Array3::from_shape_fn((self.sizes.len(), SIDE, SIDE), |(p, i, j)| {
            self.costs[(p * SIDE + i) * SIDE + j]
        });
        let stored = given.mapv(|cost| cost.map_or(forbidding[usize::from(self.maximize)], store));
        let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &stored).unwrap()).unwrap();
        let matrix = matrix.sizes(&self.sizes).unwrap();
        let options =
            AssignOptions::default().maximize(self.maximize).partial(self.partial).saturate(!proves);
        let options = self.limit.map(store).into_iter().fold(options, AssignOptions::cost_limit);
        for method in METHODS {
            let options = options.clone().method(method);
            let answer = if proves { proved(&matrix, &options) } else { assign(&matrix, &options).unwrap() };
            for (p, (pairs, status)) in
                answer.pairs().unwrap().into_iter().zip(answer.statuses().unwrap()).enumerate()
            {
                let best = brute_force(&|row, column| given[[p, row, column]], self.sizes[p], 0, 0);
                let mut sums = best.iter().enumerate().filter_map(|(count, sum)| Some((count, (*sum)?)));
                let found =
                    (pairs.len(), pairs.iter().map(|&[row, column]| given[[p, row, column]].unwrap()).sum());
                if let Some(limit) = self.limit {
                    let gain = |(count, sum): (usize, i64)| sum - limit * count as i64;
                    assert_eq!(Some(gain(found)), sums.map(gain).min(), "{method:?} {p}");
                } else if self.partial || best[self.sizes[p][0].min(self.sizes[p][1])].is_some() {
                    assert_eq!(Some(found), sums.next_back(), "{method:?} {p}");
                } else {
                    assert_eq!((status, found.0), (AssignStatus::Infeasible, 0));
                    continue;
                }
                assert_eq!(status, AssignStatus::Optimal);
            }
        }
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let costs = (1..12u32, 0..3u32, 0..2u32, 0..4u32).prop_flat_map(|(huge, large, gains, forbidden)| {
        let cost = (0..4 + huge + large + gains + forbidden, -30..100i64, any::<bool>()).prop_map(
            move |(kind, small, which)| match kind {
                _ if kind < huge => Some(HUGE),
                _ if kind < huge + large => Some(LARGE),
                _ if kind < huge + large + gains => Some(if which { -HUGE } else { -LARGE }),
                _ if kind < huge + large + gains + forbidden => None,
                _ => Some(small),
            },
        );
        prop::collection::vec(cost, 3 * SIDE * SIDE)
    });
    let size = prop_oneof![[0..=SIDE, 0..=SIDE], Just([SIDE; 2])];
    let limit = prop::option::weighted(0.3, prop_oneof![-9..99i64, Just(LARGE), Just(HUGE), Just(-LARGE)]);
    (costs, prop::collection::vec(size, 1..4), limit, any::<[bool; 2]>()).prop_map(
        |(costs, sizes, limit, [maximize, partial])| Case { costs, sizes, maximize, partial, limit },
    )
}

fn both<W: Copy + std::ops::Neg<Output = W>>(value: W) -> [W; 2] {
    [value, -value]
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 12 } else if device().id() == "cpu" { 1500 } else { 60 }))]

    /// Duals near the type's greatest value do not fit it, so only brute force judges those.
    #[test]
    fn small_costs_count_beside_huge_ones(case in cases(), kind in 0..7) {
        let (single, double) = (|cost| cost as f32 / 64.0, |cost| cost as f64 / 64.0);
        match kind {
            0 => case.check(single, [both(1e6), both(1e18)], both(f32::INFINITY), true),
            1 => case.check(single, [both(1e9), both(3e38)], both(f32::MAX), false),
            2 => case.check(double, [both(1e15), both(1e18)], both(f64::MAX), true),
            3 => case.check(|cost| double(cost) * 2f64.powi(-1060), [both(0.1), both(1e300)], both(f64::INFINITY), true),
            4 => case.check(double, [both(1e100), both(1.7e308)], both(f64::MAX), false),
            5 => case.check(|cost| cost, [both(1_000_000_007), both(100_000_000_000_000_003)], [i64::MAX, i64::MIN], true),
            _ => case.check(|cost| cost, [both(1 << 40), both(i64::MAX - 1)], both(i64::MAX), false),
        }
    }
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 6 } else { 60 }))]

    /// Many GPUs take a subnormal float for zero.
    #[test]
    fn subnormal_costs_count(case in cases(), is_beside_normal in any::<bool>()) {
        let subnormal = |cost| cost as f32 * f32::from_bits(1 << 4);
        let tiers = if is_beside_normal { [both(0.1), both(1e18)] } else { [both(subnormal(1 << 12)), both(subnormal(1 << 17))] };
        case.check(subnormal, tiers, both(f32::INFINITY), true);
    }
}

fn total(costs: &Array2<i64>) -> i64 {
    let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), costs).unwrap()).unwrap();
    proved(&matrix, &AssignOptions::default()).costs.to_vec().unwrap()[0]
}

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 3 } else { 24 }))]

    /// One more column that no row wants makes the problem a rectangle, which starts from no prices.
    #[test]
    fn constants_and_ties_leave_the_optimum(side in 50..140usize, seed in 0..1000usize, rare in 1..60usize) {
        let drawn = |place: usize, limit| i64::from(noise((seed << 20) + place, limit));
        let cost = |(i, j)| if drawn(i * side + j, rare) == 0 { drawn(9000 + i * side + j, 1000) } else { 1000 };
        let costs = Array2::from_shape_fn([side, side], cost);
        let least = total(&concatenate![Axis(1), costs, Array2::from_elem([side, 1], 1 << 20)]);
        prop_assert_eq!(total(&costs), least);
        let constants = Array2::from_shape_fn([side, 1], |(row, _)| drawn(20_000 + row, 100_000));
        prop_assert_eq!(total(&(&costs + &constants)), least + constants.sum());
        prop_assert_eq!(total(&(&costs + &constants - constants.t())), least);
    }
}

/// Whole columns of padding are seen before the first search, and whole rows after the last.
#[test]
fn huge_padding_leaves_the_rectangle_best() {
    let costs = Array2::from_shape_fn([80, 50], |(i, j)| 1 + i64::from(noise(80 * i + j, 1000)));
    let padded = concatenate![Axis(1), costs.mapv(|cost| cost as f32), Array2::from_elem([80, 30], 1e12)];
    for flips in [false, true].into_iter().filter(|_| has::<i64>(&device())) {
        let stored = if flips { padded.t() } else { padded.view() }.as_standard_layout().into_owned();
        let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &stored).unwrap()).unwrap();
        let pairs = proved(&matrix, &AssignOptions::default()).pairs().unwrap().remove(0);
        let real = pairs.iter().filter_map(|&[i, j]| costs.get(if flips { [j, i] } else { [i, j] }));
        assert_eq!(real.sum::<i64>(), total(&costs));
    }
}

/// Each padding row must pay a huge cost of its own, whichever column is left to it.
#[test]
fn many_different_huge_costs_leave_the_rectangle_best() {
    let costs = Array2::from_shape_fn([30, 54], |(i, j)| 1 + i64::from(noise(54 * i + j, 1000)));
    let padding = Array2::from_shape_fn([24, 54], |(row, _)| (row + 1) as f32 * 2f32.powi(120));
    let padded = concatenate![Axis(0), costs.mapv(|cost| cost as f32 / 65536.0), padding];
    if !has::<i64>(&device()) {
        return;
    }
    let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &padded).unwrap()).unwrap();
    for method in METHODS {
        let found = assign(&matrix, &AssignOptions::default().saturate(true).method(method)).unwrap();
        let real: i64 = found.pairs().unwrap()[0].iter().filter_map(|&pair| costs.get(pair)).sum();
        assert_eq!(real, total(&costs), "{method:?}");
    }
}

#[test]
fn a_total_past_its_type_is_refused() {
    fn refused<W: Cost>(costs: [W; 2]) {
        if !has::<W::Total>(&device()) {
            return;
        }
        let batch = Array3::from_shape_fn([2, 3, 3], |(problem, _, _)| costs[problem]);
        let matrix = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &batch).unwrap()).unwrap();
        let error = assign(&matrix, &AssignOptions::default()).err();
        assert!(matches!(error, Some(Error::TotalRange { problem: Some(1), .. })), "{error:?}");
    }
    refused([1i64 << 61, 1 << 62]);
    refused([-1i64 << 61, -1 << 62]);
    refused([1e38f32, 2e38]);
    refused([5e307f64, 7e307]);
}

/// The real pairs are those that a modest stand-in gives, and the total is the true one as far as its type goes.
#[test]
fn a_huge_cost_for_not_allowed_leaves_the_real_pairs_best() {
    let side = if is_slow() { 40 } else { 150 };
    let allowed = Array2::from_shape_fn([side, side], |(i, j)| {
        (noise(i * side + j, side) < 2).then(|| i64::from(noise((1 << 20) + i * side + j, 1 << 20)))
    });
    fn solve<W: Cost>(
        allowed: &Array2<Option<i64>>,
        store: impl Fn(Option<i64>) -> W,
    ) -> ([i64; 2], W::Total) {
        let costs = CostMatrix::new(&Tensor::from_ndarray(&observed_device(), &allowed.mapv(store)).unwrap());
        let found = assign(&costs.unwrap(), &AssignOptions::default().saturate(true)).unwrap();
        let real: Vec<_> = found.pairs().unwrap()[0].iter().filter_map(|&pair| allowed[pair]).collect();
        ([real.len() as i64, real.iter().sum()], found.costs.to_vec().unwrap()[0])
    }
    if !has::<i64>(&device()) {
        return;
    }
    let (real, _) = solve(&allowed, |cost| cost.unwrap_or(1 << 30));
    let missing = side as i64 - real[0];
    assert!(missing > 2);
    assert_eq!(solve(&allowed, |cost| cost.unwrap_or(1 << 57)), (real, (missing << 57) + real[1]));
    assert_eq!(solve(&allowed, |cost| cost.unwrap_or(1 << 62)), (real, i64::MAX));
    assert_eq!(
        solve(&allowed, |cost| cost.map_or(2f32.powi(60), |cost| cost as f32)),
        (real, (missing as f32) * 2f32.powi(60))
    );
    assert_eq!(solve(&allowed, |cost| cost.map_or(3e38, |cost| cost as f32)), (real, f32::MAX));
}
