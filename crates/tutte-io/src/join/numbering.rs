//! The dictionary in which both tables' keys get their numbers.

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Keyed;
use crate::error::Result;
use crate::ids::{Coded, Purpose, Side, Sort};

/// Numbers keys, for one reader or for several that each have some of the rows.
pub(crate) trait Numbering {
    /// Whether this reader has the tables' first rows.
    fn is_first(&self) -> bool;

    /// The bits that any reader has.
    fn union(&mut self, own: u64) -> Result<u64>;

    /// Whether what this reader has found holds for all.
    fn holds_for_all(&mut self, own: bool) -> Result<bool> {
        Ok(self.union((!own).into())? == 0)
    }

    /// For each side, columns of words that are equal between the sides where the values are.
    fn of_values<Value: Hash + Eq>(
        &mut self,
        sides: [impl ExactSizeIterator<Item = Value>; 2],
    ) -> Result<[Vec<Vec<u32>>; 2]>;

    /// The same for text, and the sort that it all is.
    fn of_text(&mut self, sides: &[Side<'_>; 2]) -> Result<(Keyed, Sort)>;
}

/// The one reader of whole tables.
pub(super) struct Whole;

impl Numbering for Whole {
    fn is_first(&self) -> bool {
        true
    }

    fn union(&mut self, own: u64) -> Result<u64> {
        Ok(own)
    }

    /// The dictionary is of the shorter side's values. The other's strangers get one number between them.
    fn of_values<Value: Hash + Eq>(
        &mut self,
        sides: [impl ExactSizeIterator<Item = Value>; 2],
    ) -> Result<[Vec<Vec<u32>>; 2]> {
        let [left, right] = sides;
        let is_swapped = right.len() < left.len();
        let (shorter, longer) = if is_swapped { (right, left) } else { (left, right) };
        let mut known = HashMap::default();
        let number = |value| {
            let next = known.len() as u32 + 1;
            *known.entry(value).or_insert(next)
        };
        let shorter = shorter.map(number).collect();
        let mut words =
            [vec![shorter], vec![longer.map(|value| known.get(&value).copied().unwrap_or(0)).collect()]];
        words.rotate_left(is_swapped.into());
        Ok(words)
    }

    fn of_text(&mut self, sides: &[Side<'_>; 2]) -> Result<(Keyed, Sort)> {
        let Coded { mut codes, missing, sort, .. } = Coded::of(sides, Purpose::Keys)?;
        let keyed = [0, 1].map(|side| {
            let codes = std::mem::take(&mut codes[side]);
            let valid = missing.map(|missing| codes.par_iter().map(|&code| code != missing).collect());
            (vec![codes], valid)
        });
        Ok((keyed, sort))
    }
}
