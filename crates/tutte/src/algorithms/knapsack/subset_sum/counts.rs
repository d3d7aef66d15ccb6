//! Cardinality and modular bounds: which sums a subset of a given size can have.
//!
//! The sum of k numbers lies between those of the k least and the k greatest. And if all numbers are congruent to r by
//! some modulus, as prices that end in 99 are, the sum is congruent to k × r. A few *outliers* with other remainders
//! are tried in every subset.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::algorithms::knapsack::items::{Item, divisor, total_weight};

/// The most outliers, and the logarithm of the most of their subsets times the other numbers.
const MOST_OUTLIERS: usize = 12;
const WORK_LOG: u32 = 25;

/// How many samples are drawn to find a modulus, and how many numbers each has.
const SAMPLES: (usize, usize) = (12, 7);

/// The most subsets of outliers that are kept for one sum.
const MOST_WAYS: usize = 64;

/// The greatest sum, up to a limit, that the count does not rule out.
pub(crate) struct Reachable {
    pub sum: i64,
    /// The numbers other than outliers, ascending. They are all congruent modulo `modulus`.
    pub regular: Vec<Item>,
    pub modulus: i64,
    pub ways: Vec<OutlierChoice>,
}

/// A subset of the outliers, and the counts of regular numbers that may complete the sum with it.
pub(crate) struct OutlierChoice {
    pub outliers: Vec<Item>,
    pub counts: Vec<usize>,
}

impl Reachable {
    /// `numbers` must ascend. Returns `None` if no subset with a size in `counts` is within the limit.
    pub fn of(numbers: &[Item], limit: i64, counts: RangeInclusive<usize>) -> Option<Self> {
        let (regular, outliers, modulus) = split(numbers);
        let mut reach = Self { sum: -1, regular, modulus, ways: Vec::new() };
        for mask in 0..1u32 << outliers.len() {
            let outliers: Vec<_> =
                (0..outliers.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| outliers[bit]).collect();
            let Some(most) = counts.end().checked_sub(outliers.len()) else { continue };
            let (sum, counts) = reach.within(
                limit - total_weight(&outliers),
                counts.start().saturating_sub(outliers.len())..=most,
            );
            let sum = sum + total_weight(&outliers);
            if !counts.is_empty() && sum >= reach.sum {
                reach.ways.truncate(if sum > reach.sum { 0 } else { MOST_WAYS - 1 });
                reach.ways.push(OutlierChoice { outliers, counts });
                reach.sum = sum;
            }
        }
        (reach.sum >= 0).then_some(reach)
    }

    /// The greatest sum up to `limit` not ruled out for the regular numbers alone, and the counts that may reach it.
    fn within(&self, limit: i64, counts: RangeInclusive<usize>) -> (i64, Vec<usize>) {
        let (numbers, mut least, mut most, mut best) = (&self.regular, 0, 0, (0, Vec::new()));
        for count in 0..=numbers.len().min(*counts.end()) {
            if count > 0 {
                (least, most) =
                    (least + numbers[count - 1].weight, most + numbers[numbers.len() - count].weight);
            }
            if least > limit {
                break;
            }
            let sum = least + (limit.min(most) - least) / self.modulus * self.modulus;
            if counts.contains(&count) && sum >= best.0 {
                if sum > best.0 {
                    best.1.clear();
                }
                best.0 = sum;
                best.1.push(count);
            }
        }
        best
    }
}

fn modulus_of(numbers: &[Item]) -> i64 {
    divisor(numbers.iter().map(|number| (number.weight - numbers[0].weight).abs()))
}

/// The regular numbers, the outliers, and the greatest modulus that was found to leave few outliers.
fn split(numbers: &[Item]) -> (Vec<Item>, Vec<Item>, i64) {
    let most = MOST_OUTLIERS
        .min(numbers.len() / 8)
        .min(WORK_LOG.saturating_sub(numbers.len().max(1).ilog2()) as usize);
    let (mut random, mut modulus, mut one) =
        (Rng::with_seed(0), modulus_of(numbers), numbers.first().map_or(0, |one| one.weight));
    for _ in 0..if most > 0 { SAMPLES.0 } else { 0 } {
        let sample: Vec<_> = (0..SAMPLES.1).map(|_| numbers[random.usize(..numbers.len())]).collect();
        let found = modulus_of(&sample);
        let mut outliers = numbers.iter().filter(|number| (number.weight - sample[0].weight) % found != 0);
        if found > modulus && outliers.nth(most).is_none() {
            (modulus, one) = (found, sample[0].weight);
        }
    }
    let (regular, outliers) = numbers.iter().partition(|number| (number.weight - one) % modulus == 0);
    (regular, outliers, modulus)
}
