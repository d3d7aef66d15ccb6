//! Negative numbers in a subset sum. A search starts with all of them taken, and choosing one's magnitude puts it back.

use std::collections::BTreeSet;

use super::Solution;
use crate::algorithms::knapsack::items::{BEYOND, HostItems, Item, total_weight};
use crate::call::Outcome;
use crate::{Error, Index, Result};

/// The magnitudes of the positive and of the negative numbers that could be in a subset.
pub(super) struct SignedNumbers([Vec<Item>; 2]);

impl SignedNumbers {
    /// Leaves out each number that passes the target by more than all those of the other sign take back.
    pub fn new<I: Index>(given: &HostItems<I>, target: i128) -> Result<Self> {
        let values = || (0..given.count).map(|item| given.get(0, item)[0]);
        let (least, most) = (
            values().map(|value| value.min(0)).sum::<i128>(),
            values().map(|value| value.max(0)).sum::<i128>(),
        );
        let (mut sides, mut total) = ([Vec::new(), Vec::new()], 0);
        for (item, value) in values().enumerate() {
            if (value > 0 && value + least <= target) || (value < 0 && value + most >= target) {
                total += value.abs();
                if total >= BEYOND {
                    return Err(Error::ItemOverflow { what: "value", item, problem: None });
                }
                let magnitude = value.abs() as i64;
                sides[usize::from(value < 0)].push(Item {
                    index: item as u32,
                    profit: magnitude,
                    weight: magnitude,
                });
            }
        }
        Ok(Self(sides))
    }

    /// Finds a subset with the sum `target`, by a `search` among positive numbers.
    pub fn find(
        mut self,
        target: i128,
        mut search: impl FnMut(Vec<Item>, i64) -> Outcome<Solution>,
    ) -> Outcome<Solution> {
        if target != 0 {
            return self.find_any(target, &mut search);
        }
        // A sum of zero has a number of each sign, so try each of the rarer sign in turn, and leave it out if it fails.
        let rarer = usize::from(self.0[1].len() < self.0[0].len());
        self.0[rarer].sort_by_key(|number| number.weight);
        while let Some(first) = self.0[rarer].pop() {
            let rest = i128::from(if rarer == 0 { -first.weight } else { first.weight });
            if let Some(mut found) = self.find_any(rest, &mut search)? {
                found.push(first.index);
                return Ok(Some(found));
            }
            self.0[rarer].retain(|number| number.weight != first.weight);
        }
        Ok(Some(Vec::new()))
    }

    fn find_any(
        &self,
        target: i128,
        search: &mut impl FnMut(Vec<Item>, i64) -> Outcome<Solution>,
    ) -> Outcome<Solution> {
        let negatives = &self.0[1];
        let Ok(target @ 0..) = i64::try_from(target + i128::from(total_weight(negatives))) else {
            return Ok(None);
        };
        let taken: BTreeSet<u32> = negatives.iter().map(|number| number.index).collect();
        Ok(search(self.0.concat(), target)?
            .map(|found| (&taken ^ &BTreeSet::from_iter(found)).into_iter().collect()))
    }
}
