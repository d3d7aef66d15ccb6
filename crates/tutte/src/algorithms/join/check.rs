//! Checks a join on the host, by counting each key.

use std::collections::HashMap;

use super::{JoinKeys, JoinOptions, JoinStatus, Joined, NO_ROW};
use crate::tensor::View;
use crate::{ElementType, Result};

/// Something that shows a join's rows to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JoinFlaw {
    /// The row of the answer at this position is not one of the join's.
    Wrong(usize),
    /// A row is listed twice.
    Repeated,
    /// The answer is called complete, but lacks this many rows.
    Missing(u64),
}

fn values(column: &View) -> Result<Vec<i128>> {
    fn widened<I: Into<i128>>(values: Vec<I>) -> Vec<i128> {
        values.into_iter().map(I::into).collect()
    }
    let packed = column.pack()?;
    match packed.element() {
        ElementType::I32 => packed.to_vec::<i32>().map(widened),
        ElementType::I64 => packed.to_vec::<i64>().map(widened),
        ElementType::U64 => packed.to_vec::<u64>().map(widened),
        _ => packed.to_vec::<u32>().map(widened),
    }
}

/// Each row's key as its number among `known`, or none for a null.
fn numbered(keys: &JoinKeys, known: &mut HashMap<Vec<i128>, usize>) -> Result<Vec<Option<usize>>> {
    let [columns, masks] =
        [&keys.columns, &keys.masks].map(|views| views.iter().map(values).collect::<Result<Vec<_>>>());
    let (columns, masks) = (columns?, masks?);
    let number = |row: usize| {
        let (key, next) = (columns.iter().map(|column| column[row]).collect(), known.len());
        masks.iter().all(|mask| mask[row] != 0).then(|| *known.entry(key).or_insert(next))
    };
    Ok((0..keys.rows()).map(number).collect())
}

/// Proves that the answer lists only rows of the join, each once, and all of them if it is complete; or returns
/// a flaw. It does not check their order.
pub fn check_join(
    left: &JoinKeys,
    right: &JoinKeys,
    options: &JoinOptions,
    answer: &Joined,
) -> Result<Option<JoinFlaw>> {
    left.require_partner(right)?;
    let (kind, mut known) = (options.kind, HashMap::new());
    let keys = [numbered(left, &mut known)?, numbered(right, &mut known)?];
    let mut counts = vec![[0u64; 2]; known.len()];
    (0..2).for_each(|side| keys[side].iter().flatten().for_each(|&key| counts[key][side] += 1));
    let stands_alone = |side: usize, key: &Option<usize>| {
        kind.singles(side) == Some(key.is_some_and(|key| counts[key][1 - side] > 0))
    };

    let (lefts, mut rights) =
        (answer.rows.left.read_on(left.device())?, answer.rows.right.read_on(left.device())?);
    if rights.len() != if kind.has_pairs() { lefts.len() } else { 0 } {
        return Ok(Some(JoinFlaw::Wrong(lefts.len().min(rights.len()))));
    }
    rights.resize(lefts.len(), NO_ROW);
    let mut rows: Vec<_> = lefts.into_iter().zip(rights).collect();
    let is_right =
        |&(left, right): &(u32, u32)| match (keys[0].get(left as usize), keys[1].get(right as usize)) {
            (Some(left), Some(right)) => left.is_some() && left == right,
            (Some(key), None) => right == NO_ROW && stands_alone(0, key),
            (None, Some(key)) => left == NO_ROW && stands_alone(1, key),
            (None, None) => false,
        };
    if let Some(position) = rows.iter().position(|row| !is_right(row)) {
        return Ok(Some(JoinFlaw::Wrong(position)));
    }
    rows.sort_unstable();
    if !rows.is_sorted_by(|a, b| a < b) {
        return Ok(Some(JoinFlaw::Repeated));
    }
    let pairs: u64 = counts.iter().filter(|_| kind.has_pairs()).map(|[left, right]| left * right).sum();
    let singles: usize =
        (0..2).map(|side| keys[side].iter().filter(|key| stands_alone(side, key)).count()).sum();
    let missing = pairs + singles as u64 - rows.len() as u64;
    Ok((missing > 0 && answer.status == JoinStatus::Complete).then_some(JoinFlaw::Missing(missing)))
}
