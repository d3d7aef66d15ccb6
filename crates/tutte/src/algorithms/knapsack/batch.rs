//! What only dynamic programming by capacity gives: many small problems at once, and the best profit at every capacity.

use super::context::KnapsackContext;
use super::dp_batch::{DpBatch, Size, TakenItems};
use super::items::{HostItems, Item, total_weight};
use super::{KnapsackStatus, KnapsackTableOptions};
use crate::call::{Outcome, Stop};
use crate::device::Buffer;
use crate::ops::copy_into;
use crate::tensor::View;
use crate::{ElementType, Error, Index, Result, Tensor};

/// The answers to a batch of problems.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KnapsackBatch {
    /// `[problems, items]`: 1 for an item that is chosen, and 0 for one that is not.
    pub taken: Tensor<u32>,
    /// Each problem's profit.
    pub profits: Tensor<u64>,
    /// The weight of each problem's chosen items.
    pub weights: Tensor<u64>,
    /// The leading problems whose answers are optimal: all, unless the call was stopped. The rest take nothing.
    pub solved: usize,
    /// Whether the call finished, or why it stopped.
    pub status: KnapsackStatus,
}

/// The best profit at every capacity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BestProfits {
    /// For each capacity from 0. If the call was stopped, each can be reached but may not be the best.
    pub profits: Tensor<u64>,
    /// Whether the call finished, or why it stopped.
    pub status: KnapsackStatus,
}

/// Solves many problems at once by dynamic programming, in waves that fit the memory budget.
///
/// `profits` and `weights` are `[problems, items]`, and `capacities` is `[problems]`. Pad a shorter problem
/// with items of no profit. The time grows with the items times the capacities.
///
/// ```
/// use ndarray::array;
/// use tutte::{Device, KnapsackTableOptions, Tensor, knapsack_batch};
///
/// let device = Device::auto()?;
/// let profits = Tensor::from_ndarray(&device, &array![[3, 4, 5], [7, 2, 0]])?;
/// let weights = Tensor::from_ndarray(&device, &array![[2, 3, 4], [9, 1, 0]])?;
/// let capacities = Tensor::from_slice(&device, &[5, 8])?;
/// let batch = knapsack_batch(&profits, &weights, &capacities, &KnapsackTableOptions::default())?;
/// assert_eq!(batch.taken.to_vec()?, [1, 1, 0, /* and */ 0, 1, 0]);
/// assert_eq!(batch.profits.to_vec()?, [7, 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn knapsack_batch<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacities: &Tensor<I>,
    options: &KnapsackTableOptions,
) -> Result<KnapsackBatch> {
    let (context, given) = (
        KnapsackContext::new(profits.device(), &options.allowance)?,
        HostItems::new(profits, weights, true)?,
    );
    let (device, count) = (&context.device, profits.shape()[0]);
    capacities.view().require_vector("the capacity tensor", device, count)?;
    let mut size = Size { items: given.count, width: 1, element: ElementType::U32 };
    let mut problems = Vec::new();
    for (position, capacity) in capacities.to_vec()?.into_iter().enumerate() {
        let value = capacity.into();
        let negative =
            |_| Error::OutOfRange { what: "the capacity of problem", position, value, limit: u64::MAX };
        let capacity = u64::try_from(value).map_err(negative)?;
        let items = given.useful(position, capacity)?;
        let own = Size::new(&items, capacity.min(total_weight(&items) as u64))?;
        size.width = size.width.max(own.width);
        size.element = if own.element == ElementType::U32 { size.element } else { own.element };
        problems.push((items, own.width as u32 - 1));
    }
    let mut batch = KnapsackBatch {
        taken: Tensor::zeros(device, &[count, given.count])?,
        profits: Tensor::zeros(device, &[count])?,
        weights: Tensor::zeros(device, &[count])?,
        solved: 0,
        status: KnapsackStatus::Optimal,
    };
    batch.status =
        Stop::status(solve_in_waves(&context, size, &problems, &mut batch), KnapsackStatus::Optimal)?;
    Ok(batch)
}

fn solve_in_waves(
    context: &KnapsackContext,
    size: Size,
    problems: &[(Vec<Item>, u32)],
    batch: &mut KnapsackBatch,
) -> Outcome<()> {
    let device = &context.device;
    let each = size.choice_bytes() + 2 * size.row_bytes() + size.item_bytes();
    let largest = size.choice_bytes().max(size.row_bytes()).max(size.item_bytes());
    context.require(each, largest)?;
    let in_one_buffer = device.largest_indexed() / largest;
    let wave = (context.room() / each)
        .min(context.tuning.wave_row_bytes / size.row_bytes())
        .min(in_one_buffer)
        .max(1);
    for wave in problems.chunks(wave as usize) {
        let lists: Vec<_> = wave.iter().map(|(items, capacity)| (&items[..], *capacity)).collect();
        let dp_batch = DpBatch::new(context, size, &lists, |_, item| item.index as usize)?;
        let progress = |done: f64| (batch.solved as f64 + done * wave.len() as f64) / problems.len() as f64;
        let TakenItems { taken, weights, profits } = dp_batch.choose(progress)?;
        let place = |part: &Buffer, whole: &Buffer, words: usize| {
            let (part, whole, start) = (part.words()?, whole.words()?, batch.solved * words);
            copy_into(&part, &whole, start)
        };
        place(&taken, batch.taken.buffer(), size.items)?;
        place(&weights, batch.weights.buffer(), 2)?;
        place(&profits, batch.profits.buffer(), 2)?;
        batch.solved += wave.len();
    }
    Ok(())
}

/// The best profit for every capacity from 0 to `capacity`.
///
/// ```
/// use tutte::{Device, KnapsackTableOptions, Tensor, best_profits};
///
/// let device = Device::auto()?;
/// let [profits, weights] = [[3, 4], [2, 3]].map(|values| Tensor::from_slice(&device, &values));
/// let best = best_profits(&profits?, &weights?, 5, &KnapsackTableOptions::default())?;
/// assert_eq!(best.profits.to_vec()?, [0, 0, 3, 4, 4, 7]);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn best_profits<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacity: u64,
    options: &KnapsackTableOptions,
) -> Result<BestProfits> {
    let context = KnapsackContext::new(profits.device(), &options.allowance)?;
    let items = HostItems::new(profits, weights, false)?.useful(0, capacity)?;
    let size = Size::new(&items, capacity)?;
    context.require(2 * size.row_bytes() + size.item_bytes(), 8 * size.width as u64)?;
    let (row, ending) = DpBatch::of_one(&context, size, &items)?.rows(None, |done| done)?;
    let profits = Tensor::vector(View::strided(&row, 0, row.len(), 1).pack_as(ElementType::U64)?);
    Ok(BestProfits { profits, status: Stop::status(ending, KnapsackStatus::Optimal)? })
}
