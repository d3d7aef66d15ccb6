//! Dynamic programming by capacity for one problem, in three rows of memory (Hirschberg's divide and conquer).
//!
//! The last rows of the two halves of the items say how they best share the capacity, and each half is then a problem
//! of its own. That fills at most twice the table's cells. Small problems store their choices and trace back instead.

use std::ops::Range;

use tutte_kernels::algorithms::knapsack::table;

use super::context::KnapsackContext;
use super::dp_batch::{DpBatch, Size};
use super::items::{Item, total_weight};
use crate::Result;
use crate::call::Outcome;
use crate::device::run;

fn size_within_budget(context: &KnapsackContext, items: &[Item], capacity: i64) -> Result<Size> {
    let size = Size::new(items, capacity.min(total_weight(items)) as u64)?;
    context.require(3 * size.row_bytes() + size.item_bytes() + size.width as u64 / 16, size.row_bytes())?;
    Ok(size)
}

/// The method's cost, or `None` if it does not fit the budget.
pub(super) fn cost(context: &KnapsackContext, items: &[Item], capacity: i64) -> Option<f64> {
    let size = size_within_budget(context, items, capacity).ok()?;
    Some(2.0 * items.len() as f64 * (size.width as f64 + context.tuning.row_cost))
}

pub(super) fn solve(context: &KnapsackContext, items: &[Item], capacity: i64) -> Outcome<Vec<Item>> {
    halve(context, items, capacity, 0.0..1.0)
}

/// `part` is this problem's share of the progress.
fn halve(context: &KnapsackContext, items: &[Item], capacity: i64, part: Range<f64>) -> Outcome<Vec<Item>> {
    let items: Vec<_> = items.iter().copied().filter(|item| item.weight <= capacity).collect();
    if total_weight(&items) <= capacity {
        return Ok(items);
    }
    let (size, device) = (size_within_budget(context, &items, capacity)?, &context.device);
    let at = |share: f64| part.start + share * (part.end - part.start);
    let whole = size.choice_bytes() + 2 * size.row_bytes() + size.item_bytes();
    if size.items <= 32
        || (whole <= context.tuning.choice_bytes && context.require(whole, size.choice_bytes()).is_ok())
    {
        let taken = DpBatch::of_one(context, size, &items)?.choose(at)?.taken.to_vec::<u32>()?;
        return Ok(items
            .into_iter()
            .zip(taken)
            .filter_map(|(item, taken)| (taken == 1).then_some(item))
            .collect());
    }
    let (first, second) = items.split_at(items.len() / 2);
    let row = |half: &[Item], before: f64| {
        let (row, ending) =
            DpBatch::of_one(context, size, half)?.rows(None, |done| at((before + done) / 4.0))?;
        ending.map(|()| row)
    };
    let (_, [first_share, second_share]) = {
        let (first, second) = (row(first, 0.0)?, row(second, 1.0)?);
        context.best_of(first.tiles(), |bests| {
            run!(
                device,
                first.tiles(),
                table::split_capacity(
                    first.arg(),
                    second.arg(),
                    bests.arg(),
                    device.shape(),
                    first.storage()
                )
            )
        })?
    };
    let middle = at(0.5 + 0.5 * first_share as f64 / capacity as f64);
    let mut chosen = halve(context, first, first_share as i64, at(0.5)..middle)?;
    chosen.extend(halve(context, second, second_share as i64, middle..part.end)?);
    Ok(chosen)
}
