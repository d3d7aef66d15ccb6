//! Picks numbers whose sum is near a target, and a [core](super::core) among them that is likely to make up the rest.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;

use super::counts::{OutlierChoice, Reachable};
use crate::algorithms::knapsack::items::{Item, total_weight};

/// The most numbers on each side, taken and left, that take part in swaps.
pub(super) const POOL: usize = 1 << 13;

/// The logarithm of the most subsets of a core, whose bundles must be few enough for four lists.
const MOST_SUBSETS_LOG: f64 = 84.0;

/// Which numbers a core has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CoreKind {
    Least,
    /// The greatest that are taken, and the least that are left.
    OutOfOrder,
    Any,
}

pub(super) const KINDS: [CoreKind; 3] = [CoreKind::Least, CoreKind::OutOfOrder, CoreKind::Any];

/// How many solutions a core is to have: 2^`least_log`, and if it can, as many in each piece of four lists.
#[derive(Clone, Copy)]
pub(super) struct Density {
    pub least_log: u32,
    pub piece_log: u32,
    /// The modulus by which all the numbers are congruent.
    pub modulus: i64,
}

pub(super) struct Core {
    pub taken: Vec<Item>,
    pub left: Vec<Item>,
    /// The logarithms of the core's number of subsets, and of its expected number of solutions.
    subsets_log: f64,
    pub solutions_log: f64,
}

/// Some numbers are taken and some left, and the taken ones are `short` of the target.
pub(super) struct Pick {
    fixed: Vec<Item>,
    pub taken: Vec<Item>,
    /// The numbers not taken, ascending.
    left: Vec<Item>,
    pub short: i64,
}

impl Pick {
    /// Picks the least numbers, as many as the first of `way.counts`.
    pub fn least(reach: &Reachable, way: &OutlierChoice) -> Self {
        let (taken, left) = reach.regular.split_at(way.counts[0]);
        let short = reach.sum - total_weight(&way.outliers) - total_weight(taken);
        Self { fixed: way.outliers.clone(), taken: taken.to_vec(), left: left.to_vec(), short }
    }

    /// Picks numbers at random, and swaps them until their sum is near the target. If `typical`, their count is that of
    /// a typical subset with this sum; otherwise it is any allowed count, which some remainders need.
    pub fn swapped(reach: &Reachable, way: &OutlierChoice, typical: bool, random: &mut Rng) -> Self {
        let mut order = reach.regular.clone();
        let usual = reach.sum as f64 / total_weight(&order) as f64 * order.len() as f64;
        let nearest = way.counts.iter().min_by_key(|&&count| count.abs_diff(usual as usize));
        let count = if typical { nearest } else { random.choice(&way.counts) }.map_or(0, |&count| count);

        // Swaps within a pool cannot move the sum of far more numbers much, so then start from consecutive numbers with
        // about the right sum.
        if order.len() <= 2 * POOL {
            random.shuffle(&mut order);
        } else {
            let (mut first, mut sum) = (0, total_weight(&way.outliers) + total_weight(&order[..count]));
            while first + count < order.len()
                && sum + order[first + count].weight - order[first].weight <= reach.sum
            {
                (sum, first) = (sum + order[first + count].weight - order[first].weight, first + 1);
            }
            order.rotate_left(first);
        }
        let (taken, left) = order.split_at_mut(count);
        random.shuffle(taken);
        random.shuffle(left);
        let (mut taken, fixed) =
            (taken[..count.min(POOL)].to_vec(), [&way.outliers, &taken[count.min(POOL)..]].concat());
        let key = |number: &Item| (number.weight, number.index, number.profit);
        let mut left: BTreeSet<_> = left.iter().take(POOL).map(key).collect();
        let mut short = reach.sum - total_weight(&fixed) - total_weight(&taken);
        // Swaps that close half the gap leave numbers out of order at every scale, and so a rich core. The last pass
        // ends below the target, where a knapsack can use it.
        for part in [2, 2, 1] {
            let miss = |short: i64| (part == 1 && short < 0, short.abs());
            for own in &mut taken {
                let wanted = (own.weight + short / part, u32::MAX, 0);
                let near = left.range(..wanted).next_back().into_iter().chain(left.range(wanted..).next());
                let after = |other: &(i64, u32, i64)| short - (other.0 - own.weight);
                if let Some(other) = near.copied().min_by_key(|other| miss(wanted.0 - other.0))
                    && miss(after(&other)) < miss(short)
                {
                    short = after(&other);
                    left.remove(&other);
                    left.insert(key(own));
                    (own.weight, own.index, own.profit) = other;
                }
            }
        }
        let left = left.into_iter().map(|(weight, index, profit)| Item { index, profit, weight }).collect();
        Self { fixed, taken, left, short }
    }

    pub fn numbers(&self) -> Vec<Item> {
        [&self.fixed[..], &self.taken].concat()
    }

    /// Chooses a core and removes its numbers from `taken`. Attempts rotate through the `kinds` that give a small core.
    pub fn free_core(
        &mut self,
        density: Density,
        kinds: &[CoreKind],
        attempt: usize,
        random: &mut Rng,
    ) -> Option<Core> {
        let mut cores = Vec::new();
        for &kind in kinds {
            let (mut taken, mut left) = (self.taken.clone(), self.left.clone());
            taken.sort_by_key(|number| if kind == CoreKind::Least { number.weight } else { -number.weight });
            if kind == CoreKind::Any {
                random.shuffle(&mut taken);
                random.shuffle(&mut left);
            }
            cores.extend(
                Core::among_first(&taken, &left, density)
                    .map(|core| (taken.split_off(core.taken.len()), core)),
            );
        }
        let least = cores.iter().map(|(_, core)| core.subsets_log).reduce(f64::min)?;
        cores.retain(|(_, core)| core.subsets_log <= least + 8.0);
        let (rest, core) = cores.swap_remove(attempt % cores.len());
        self.taken = rest;
        Some(core)
    }
}

impl Core {
    /// The fewest leading numbers of `taken` and `left` that have the `density`. `None` if that would take nearly all
    /// of them, or too many subsets.
    fn among_first(taken: &[Item], left: &[Item], density: Density) -> Option<Self> {
        let (mut copies, mut lens, mut subsets_log) = (HashMap::<i64, f64>::new(), [0, 0], 0.0);
        // The variance of a subset's sum, and its variance once `one` is subtracted from every number.
        let (mut variance, mut about_one, one) = (0.0, 0.0, taken.first()?.weight);
        let mut solutions_log = 0.0;
        let wanted = |subsets_log: f64| {
            f64::from(density.least_log) + (subsets_log / 2.0 - f64::from(density.piece_log)).max(0.0)
        };
        while lens[0] + lens[1] + 4 < taken.len() + left.len()
            && subsets_log < MOST_SUBSETS_LOG
            && (solutions_log < wanted(subsets_log) || copies.len() <= 2)
        {
            let side = usize::from(lens[0] == taken.len() || (lens[1] < lens[0] && lens[1] < left.len()));
            let number = [taken, left][side][lens[side]].weight;
            lens[side] += 1;
            // Equal numbers differ only in how many are taken, which is anything up to all.
            let had = copies.entry(number).and_modify(|had| *had += 1.0).or_insert(1.0);
            subsets_log += (1.0 + 1.0 / *had).log2();
            let growth = (2.0 * *had + 1.0) / 3.0;
            variance += growth * (number as f64).powi(2);
            about_one += growth * ((number - one) as f64).powi(2);
            // Where the subset's size matters, it takes about √n likely values, for n numbers in the core.
            let counts = (lens[0] + lens[1]) as f64;
            let plain = if one % density.modulus == 0 { variance } else { variance * counts };
            let sums = plain.min(about_one * counts).sqrt() / density.modulus as f64;
            solutions_log = subsets_log - sums.max(counts).log2();
        }
        let core = Self {
            taken: taken[..lens[0]].to_vec(),
            left: left[..lens[1]].to_vec(),
            subsets_log,
            solutions_log,
        };
        (solutions_log >= f64::from(density.least_log)).then_some(core)
    }
}
