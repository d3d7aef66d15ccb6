//! Meet in the middle with two lists (Horowitz and Sahni, 1974). One merge path makes each half's sorted sums, prunes
//! the pairs of blocks that cannot meet, and sweeps the rest.

use tutte_kernels::algorithms::knapsack::sums;

use crate::algorithms::knapsack::context::KnapsackContext;
use crate::algorithms::knapsack::items::Item;
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::ops::{Lists, fill, merge_shape, read_at, zeros};
use crate::{ElementType, Error, Result};

/// The two lists together must stay within 32 bits.
const MOST_NUMBERS: usize = 61;

/// The bytes of a list of the sums of so many numbers, and of its cuts.
pub(super) fn list_bytes(numbers: usize) -> u64 {
    (8 << numbers) + (1 << numbers) / 64
}

pub(super) fn require_room(context: &KnapsackContext, numbers: usize) -> Result<()> {
    Error::at_most("numbers for two lists", numbers, MOST_NUMBERS)?;
    let (longer, shorter) = (list_bytes(numbers.div_ceil(2)), list_bytes(numbers / 2));
    context.require(longer + shorter + shorter / 2, 8 << numbers.div_ceil(2))
}

/// The sum of every subset, ascending. Building the list takes half as much memory again.
pub(super) fn sorted_sums(context: &KnapsackContext, numbers: &[Item]) -> Result<Buffer> {
    context.device.exclusive(|| {
        let buffers =
            [context.amounts(1 << numbers.len())?, context.amounts((1usize << numbers.len()).div_ceil(2))?];
        let list = |done: usize| buffers[(numbers.len() - done) % 2].prefix(1 << done);
        fill(&list(0), 0)?;
        for (done, number) in numbers.iter().enumerate() {
            Lists::shifted(&list(done), number.weight).merge_into(&list(done + 1))?;
        }
        Ok(list(numbers.len()))
    })
}

/// The first half's share of the target in some solution, if there is one.
pub(super) fn share(context: &KnapsackContext, halves: [&[Item]; 2], target: i64) -> Outcome<Option<i64>> {
    require_room(context, halves[0].len() + halves[1].len())?;
    let list = |side: usize| {
        context.poll(0.4 * side as f64, side)?;
        Outcome::Ok(sorted_sums(context, halves[side])?)
    };
    let (first, second, device) = (list(0)?, list(1)?, &context.device);
    context.poll(0.8, 2)?;
    Ok(device.exclusive(|| {
        let (lists, shape) = (Lists::mirrored(&first, &second, target), merge_shape(device, 1));
        let (cuts, found) = (lists.cut(shape)?, zeros(device, ElementType::U32, 1)?);
        run!(device, cuts.len() - 1, sums::find_common(lists.arg(), cuts.arg(), found.arg(), shape))?;
        let place = found.to_vec::<u32>()?[0].checked_sub(1);
        place.map(|place| read_at(&first, place as usize)).transpose()
    })?)
}

/// Up to so many numbers, trying every subset takes one short launch.
pub(super) const FEW: usize = 16;

/// A subset of a few numbers that adds up to the target, if there is one.
pub(super) fn among_few(
    context: &KnapsackContext,
    numbers: &[Item],
    target: i64,
) -> Result<Option<Vec<Item>>> {
    let (device, values) = (&context.device, numbers.iter().map(|number| number.weight).collect::<Vec<_>>());
    let found = device.exclusive(|| {
        let (values, found) = (Buffer::from_slice(device, &values)?, zeros(device, ElementType::U32, 1)?);
        let cubes = device.shape().tiles(1 << numbers.len());
        run!(device, cubes, sums::find_mask(values.arg(), target, found.arg(), device.shape()))?;
        found.to_vec::<u32>()
    })?;
    let chosen =
        |mask: u32| (0..numbers.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| numbers[bit]).collect();
    Ok(found[0].checked_sub(1).map(chosen))
}
