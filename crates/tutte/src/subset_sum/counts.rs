//! What the count of a subset says of its sum.
//!
//! The sum of k numbers lies between those of the k least and the k greatest. And if all numbers leave one remainder
//! on division, as prices that end in 99 do, it leaves k times that.

use std::ops::RangeInclusive;

use crate::knapsack::items::{Item, divisor};

/// The greatest sum, up to a limit, that the count does not rule out.
pub(crate) struct Reach {
    pub sum: i64,
    /// The counts that may have it, ascending.
    pub counts: Vec<usize>,
}

impl Reach {
    /// The numbers ascend. There is none if no subset with such a count is within the limit.
    pub fn of(numbers: &[Item], limit: i64, counts: RangeInclusive<usize>) -> Option<Self> {
        let modulus = divisor(numbers.iter().map(|number| number.weight - numbers[0].weight));
        let (mut least, mut most, mut best) = (0, 0, None::<Self>);
        for count in 0..=numbers.len().min(*counts.end()) {
            if count > 0 {
                (least, most) =
                    (least + numbers[count - 1].weight, most + numbers[numbers.len() - count].weight);
            }
            if least > limit {
                break;
            }
            let sum = least + (limit.min(most) - least) / modulus * modulus;
            match &mut best {
                _ if !counts.contains(&count) => {}
                Some(best) if best.sum > sum => {}
                Some(best) if best.sum == sum => best.counts.push(count),
                _ => best = Some(Self { sum, counts: vec![count] }),
            }
        }
        best
    }
}
