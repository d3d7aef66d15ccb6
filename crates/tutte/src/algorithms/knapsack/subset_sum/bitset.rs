//! Bitset dynamic programming (Bellman), with a bit for each sum. One row rises from zero by the first half's numbers,
//! and another falls from the target by the second's. A bit set in both is the first half's share of a solution.

use tutte_kernels::algorithms::knapsack::bitset::{self, WORD};

use crate::algorithms::knapsack::context::KnapsackContext;
use crate::algorithms::knapsack::items::Item;
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::ops::{copy_into, read_at, zeros};
use crate::{ElementType, Error, Result};

/// The greatest target, at which a row has about a billion words.
const MOST_TARGET: usize = 64_000_000_000;

fn words_within_budget(context: &KnapsackContext, target: i64) -> Result<usize> {
    Error::at_most("sums in a table", target as usize, MOST_TARGET)?;
    let words = target as usize / WORD + 1;
    context.require(24 * words as u64, 8 * words as u64).map(|()| words)
}

/// The method's cost, including the recovery of the numbers. `None` if it does not fit the budget.
pub(super) fn cost(context: &KnapsackContext, numbers: usize, target: i64) -> Option<f64> {
    let words = words_within_budget(context, target).ok()?;
    Some(2.0 * numbers as f64 * (words as f64 * context.tuning.word_cost + context.tuning.row_cost))
}

/// The first half's share of the target in some solution, if there is one.
pub(super) fn share(context: &KnapsackContext, halves: [&[Item]; 2], target: i64) -> Outcome<Option<i64>> {
    let (device, words) = (&context.device, words_within_budget(context, target)?);
    let row = |side: usize| {
        let (falls, start) = (side == 1, side * target as usize);
        let mut rows = [zeros(device, ElementType::U64, words)?, zeros(device, ElementType::U64, words)?];
        let bit = Buffer::from_slice(device, &[1u64 << (start % WORD)])?;
        copy_into(&bit.words()?, &rows[0].words()?, 2 * (start / WORD))?;
        let (batch, mut reach) = ((context.tuning.cells_per_poll / words).clamp(1, 4096), 0);
        for (done, numbers) in (0..).step_by(batch).zip(halves[side].chunks(batch)) {
            context.poll((side as f64 + done as f64 / halves[side].len() as f64) / 2.0, done)?;
            device.exclusive(|| {
                for number in numbers.iter().map(|number| number.weight as usize) {
                    reach += number;
                    let ([row, next], len) = (&rows, words.min(reach / WORD + 2));
                    let (whole, bits, shape) =
                        ((number / WORD).min(words), (number % WORD) as u32, device.shape());
                    run!(
                        device,
                        shape.tiles(len),
                        bitset::add_number(row.arg(), whole, bits, len, next.arg(), falls, shape)
                    )?;
                    rows.swap(0, 1);
                }
                if numbers.len() == batch { device.synchronize() } else { Ok(()) }
            })?;
        }
        Outcome::Ok(rows[0].clone())
    };
    let (first, second) = (row(0)?, row(1)?);
    Ok(device.exclusive(|| {
        let found = zeros(device, ElementType::U32, 1)?;
        run!(
            device,
            first.tiles(),
            bitset::find_common_word(first.arg(), second.arg(), found.arg(), device.shape())
        )?;
        let Some(place) = (found.to_vec::<u32>()?[0] as usize).checked_sub(1) else { return Ok(None) };
        let common = read_at::<u64>(&first, place)? & read_at::<u64>(&second, place)?;
        Ok::<_, Error>(Some((place * WORD) as i64 + i64::from(common.ilog2())))
    })?)
}
