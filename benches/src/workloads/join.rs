//! Inner joins of two tables. Unless a spread says otherwise, the keys are i32, span all 32 bits and come in no order.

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
    /// Each row matches once, on i64 keys that span 62 bits.
    Wide,
    /// The right table has a 1,024th of the rows, with the i64 keys from 0 up. Each left row matches one.
    Lookup,
    /// The i64 keys ascend on both sides, and four left rows match each right one.
    Sorted,
}

impl Spread {
    fn key_bytes(self) -> usize {
        if matches!(self, Self::Wide | Self::Lookup | Self::Sorted) { 8 } else { 4 }
    }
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
fn tables(spread: Spread, bits: u32) -> ([Vec<i64>; 2], usize) {
    let (rows, part) = (1u32 << bits, 1u32 << (bits - 6));
    let narrow = |place: u32| i64::from(shuffled(place, 32, 3) as i32);
    let key = |side: u32, row: u32| {
        let place = shuffled(row, bits, 1 + side);
        match (spread, side) {
            (Spread::Uniform, _) => narrow(place),
            (Spread::Apart, _) => (place + side * (rows - part)).into(),
            (Spread::Skewed, 0) if place < HEAVY_PROBES as u32 => narrow(0),
            (Spread::Skewed, 0) => narrow(if place < rows / 2 { rows + place } else { place }),
            (Spread::Skewed, _) => narrow(if place < part { 0 } else { place }),
            (Spread::Wide, _) => i64::from(shuffled(place, 30, 4)) << 32 | i64::from(shuffled(place, 32, 3)),
            (Spread::Lookup, 0) => (place >> 10).into(),
            (Spread::Lookup, _) => shuffled(row, bits - 10, 2).into(),
            (Spread::Sorted, _) => (row >> (2 - 2 * side)).into(),
        }
    };
    let right_rows = match spread {
        Spread::Lookup => rows >> 10,
        Spread::Sorted => rows / 4,
        _ => rows,
    };
    let keys = [(0, rows), (1, right_rows)]
        .map(|(side, len)| (0..len).into_par_iter().map(|row| key(side, row)).collect());
    (keys, if spread == Spread::Apart { part } else { rows } as usize)
}

struct Join {
    columns: [Vec<i64>; 2],
    bytes: u64,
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
        Some(self.bytes + 8 * self.rows as u64)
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
    let (columns, rows) = tables(spread, bits);
    let lens = columns.each_ref().map(|keys| keys.len() as u64);
    let (bytes, mut seconds) = (spread.key_bytes() as u64 * (lens[0] + lens[1]), 0.0);
    let mut upload = |keys: &[i64]| -> Result<JoinKeys> {
        let narrow = (spread.key_bytes() == 4).then(|| Vec::from_iter(keys.iter().map(|&key| key as i32)));
        let (keys, own) = timed(device, || match &narrow {
            Some(narrow) => Ok(JoinKeys::new(&Tensor::from_slice(device, narrow)?)?),
            None => Ok(JoinKeys::new(&Tensor::from_slice(device, keys)?)?),
        })?;
        seconds += own;
        Ok(keys)
    };
    let keys = [upload(&columns[0])?, upload(&columns[1])?];
    let options = method.into_iter().fold(JoinOptions::default(), JoinOptions::method);
    let options = share.map(|share| bytes / share).into_iter().fold(options, JoinOptions::memory_budget);
    let job = Join { columns, bytes, keys, rows, options, answer: None };
    let words = format!("2^{bits} × 2^{} rows", lens[1].ilog2());
    let input = Input { words, bytes, work: (lens[0] + lens[1], "rows") };
    let mut prepared = Prepared::new(device, job, input);
    prepared.once.insert("upload", seconds);
    Ok(prepared)
}
