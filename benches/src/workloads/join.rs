//! Inner joins of two tables of i32 keys, which are spread over all 32 bits and come in no order.

use rayon::prelude::*;
use tutte::{Device, JoinKeys, JoinMethod, JoinOptions, Joined, Tensor, join};

use super::{Input, Job, Prepared, Size};
use crate::Result;
use crate::measure::timed;

/// How the keys of two tables of n rows relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spread {
    /// Each row matches once.
    Uniform,
    /// A 64th of the right rows share a key that 32 left rows have, and half of the left rows match once.
    Skewed,
    /// The keys ascend with no gaps, and a 64th of each table's range is the other's too.
    Apart,
}

const HEAVY_PROBES: usize = 32;

/// A permutation of the numbers below 2^`bits`, for each `salt`. `benches/peers.py` has the same.
fn shuffled(number: u32, bits: u32, salt: u32) -> u32 {
    let mask = u32::MAX >> (32 - bits);
    (0..3).fold(number, |mixed, _| {
        let mixed = mixed.wrapping_add(salt).wrapping_mul(0x9e37_79b1) & mask;
        mixed ^ (mixed >> (bits / 2))
    })
}

/// The keys of both sides, and the rows of the join.
fn tables(spread: Spread, bits: u32) -> ([Vec<i32>; 2], usize) {
    let (rows, part) = (1u32 << bits, 1u32 << (bits - 6));
    let name = |side: u32, place: u32| match (spread, side) {
        (Spread::Uniform, _) => shuffled(place, 32, 3),
        (Spread::Apart, _) => place + side * (rows - part),
        (Spread::Skewed, 0) if place < HEAVY_PROBES as u32 => shuffled(0, 32, 3),
        (Spread::Skewed, 0) => shuffled(if place < rows / 2 { rows + place } else { place }, 32, 3),
        (Spread::Skewed, _) => shuffled(if place < part { 0 } else { place }, 32, 3),
    };
    let keys =
        [0, 1].map(|side| (0..rows).map(|row| name(side, shuffled(row, bits, 1 + side)) as i32).collect());
    (keys, if spread == Spread::Apart { part } else { rows } as usize)
}

struct Join {
    columns: [Vec<i32>; 2],
    keys: [JoinKeys; 2],
    rows: usize,
    options: JoinOptions,
    answer: Option<Joined>,
}

impl Job for Join {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(join(&self.keys[0], &self.keys[1], &self.options)?);
        Ok(())
    }

    /// As many different pairs of equal keys as the tables were made to have.
    fn check(&self) -> Result<bool> {
        let Some(Joined { rows, .. }) = &self.answer else {
            return Ok(false);
        };
        let mut pairs: Vec<_> = rows.left.to_vec()?.into_iter().zip(rows.right.to_vec()?).collect();
        pairs.par_sort_unstable();
        let key = |side: usize, row: u32| self.columns[side].get(row as usize);
        let are_equal =
            pairs.par_iter().all(|&(left, right)| key(0, left).is_some() && key(0, left) == key(1, right));
        Ok(are_equal && pairs.len() == self.rows && pairs.is_sorted_by(|a, b| a < b))
    }

    /// The keys read, and the pairs written.
    fn traffic(&self) -> Option<u64> {
        Some(8 * (self.columns[0].len() + self.rows) as u64)
    }
}

/// With `share`, the budget is that part of the keys' bytes.
pub(super) fn prepare(
    device: &Device,
    size: Size,
    spread: Spread,
    method: Option<JoinMethod>,
    share: Option<u64>,
) -> Result<Prepared> {
    let bits = size.bits([16, 22, 26]);
    let ((columns, rows), bytes) = (tables(spread, bits), 8 << bits);
    let upload = |side: usize| JoinKeys::new(&Tensor::from_slice(device, &columns[side])?);
    let (keys, seconds) = timed(device, || Ok([upload(0)?, upload(1)?]))?;
    let options = method.into_iter().fold(JoinOptions::default(), JoinOptions::method);
    let options = share.map(|share| bytes / share).into_iter().fold(options, JoinOptions::memory_budget);
    let job = Join { columns, keys, rows, options, answer: None };
    let input = Input { words: format!("2^{bits} × 2^{bits} rows"), bytes, work: (2 << bits, "rows") };
    let mut prepared = Prepared::new(device, job, input);
    prepared.once.insert("upload", seconds);
    Ok(prepared)
}
