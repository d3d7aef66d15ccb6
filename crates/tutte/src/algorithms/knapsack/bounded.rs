//! The bounded and the unbounded knapsack, which take several copies of an item.
//!
//! Some optimum takes nearly as many copies of each item as the greedy choice does. The presolve fixes the copies that are
//! sure, and splits those in doubt into bundles of 1, 2, 4, … copies, which are the items of a 0-1 knapsack. So the
//! work follows the logarithm of the quantities at most.

use super::bundles::bundle_sizes;
use super::context::KnapsackContext;
use super::items::{BEYOND, HostItems, Item, MAX_ITEMS, divisor};
use super::presolve::ratio_gap;
use super::{Knapsack, KnapsackOptions, pack};
use crate::{Error, Index, Result, Tensor};

/// Chooses how many copies of each item to take, up to its quantity, for the greatest profit within `capacity`.
///
/// A quantity that is its type's greatest value sets no limit. The rules of [`knapsack`](crate::knapsack()) hold, but
/// its limit on sums counts only the copies that the presolve leaves in question or takes.
///
/// ```
/// use tutte::{Device, KnapsackOptions, Tensor, bounded_knapsack};
///
/// let device = Device::auto()?;
/// let [profits, weights, quantities] = [[5, 4], [3, 3], [2, 9]].map(|values| Tensor::from_slice(&device, &values));
/// let best = bounded_knapsack(&profits?, &weights?, &quantities?, 10, &KnapsackOptions::default())?;
/// assert_eq!((best.items.to_vec()?, best.counts.to_vec()?, best.profit), (vec![0, 1], vec![2, 1], 14));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "bkp")]
pub fn bounded_knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    quantities: &Tensor<I>,
    capacity: u64,
    options: &KnapsackOptions,
) -> Result<Knapsack> {
    solve(profits, weights, Some(quantities), capacity, options)
}

/// As [`bounded_knapsack`], with any number of copies of every item. One that has a profit and no weight is an error.
///
/// ```
/// use tutte::{Device, KnapsackOptions, Tensor, unbounded_knapsack};
///
/// let device = Device::auto()?;
/// let [profits, weights] = [[7, 4], [5, 3]].map(|values| Tensor::from_slice(&device, &values));
/// let best = unbounded_knapsack(&profits?, &weights?, 11, &KnapsackOptions::default())?;
/// assert_eq!((best.counts.to_vec()?, best.profit), (vec![1, 2], 15));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "ukp")]
pub fn unbounded_knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacity: u64,
    options: &KnapsackOptions,
) -> Result<Knapsack> {
    solve(profits, weights, None, capacity, options)
}

/// An item, and the least and the most copies of it that are in question.
#[derive(Clone, Copy)]
struct Stock {
    item: Item,
    least: i128,
    most: i128,
}

fn solve<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    quantities: Option<&Tensor<I>>,
    capacity: u64,
    options: &KnapsackOptions,
) -> Result<Knapsack> {
    let context = &KnapsackContext::new(profits.device(), &options.allowance)?;
    let given = &HostItems::new(profits, weights, false)?;
    let quantities = match quantities {
        Some(quantities) => given.quantities(quantities, profits.device())?,
        None => vec![None; given.count],
    };
    let mut stocks = useful(given, &quantities, capacity.into())?;
    narrow(&mut stocks, capacity.into());
    let total =
        |of: fn(&Item) -> i64| stocks.iter().map(move |stock| stock.least * i128::from(of(&stock.item)));
    let room = i128::from(capacity) - total(|item| item.weight).sum::<i128>();
    for stock in stocks.iter_mut().filter(|stock| stock.item.weight > 0) {
        stock.most = stock.most.min(stock.least + room / i128::from(stock.item.weight));
    }
    require_sums(&stocks)?;

    let (mut bundles, mut contents) = (Vec::new(), Vec::new());
    for (at, &Stock { item, least, most }) in stocks.iter().enumerate() {
        for size in bundle_sizes((most - least) as u64).map(|size| size as i64) {
            bundles.push(Item {
                index: contents.len() as u32,
                profit: item.profit * size,
                weight: item.weight * size,
            });
            contents.push((at, size));
        }
        Error::at_most("bundles of copies", bundles.len(), MAX_ITEMS)?;
    }
    let mut packed = pack(context, bundles, room as u64, options.method)?;
    packed.upper_bound += stocks.iter().map(|stock| stock.least as i64 * stock.item.profit).sum::<i64>();
    for &bundle in &packed.chosen {
        let (at, size) = contents[bundle as usize];
        stocks[at].least += i128::from(size);
    }
    let taken =
        stocks.iter().filter(|stock| stock.least > 0).map(|stock| (stock.item.index, stock.least as u64));
    packed.answer(context, given, taken.collect())
}

/// The items that bring a profit, from the best ratio of profit to weight to the worst, with the copies that fit.
fn useful<I: Index>(given: &HostItems<I>, quantities: &[Option<u64>], capacity: i128) -> Result<Vec<Stock>> {
    let mut stocks = Vec::new();
    for (item, quantity) in quantities.iter().map(|quantity| quantity.map(i128::from)).enumerate() {
        let [profit, weight] = given.get(0, item);
        if weight < 0 {
            return Err(Error::NegativeItem { what: "weight", item, problem: None });
        } else if profit <= 0 {
            continue;
        }
        let most = capacity
            .checked_div(weight)
            .into_iter()
            .chain(quantity)
            .min()
            .ok_or(Error::UnboundedItem { item })?;
        if most == 0 {
            continue;
        } else if let Some((what, _)) =
            [("weight", weight), ("profit", profit)].into_iter().find(|&(_, amount)| amount >= BEYOND)
        {
            return Err(Error::ItemOverflow { what, item, problem: None });
        }
        let item = Item { index: item as u32, profit: profit as i64, weight: weight as i64 };
        stocks.push(Stock { item, least: 0, most });
    }
    stocks.sort_by(|a, b| 0.cmp(&ratio_gap(&a.item, &b.item, 0)).then(a.item.weight.cmp(&b.item.weight)));
    drop_replaceable(&mut stocks, capacity);
    Ok(stocks)
}

/// Drops each item that copies of an earlier one replace at no loss. It tries the best item that never runs out, and the last.
fn drop_replaceable(stocks: &mut Vec<Stock>, capacity: i128) {
    let mut endless: Option<[Item; 2]> = None;
    stocks.retain(|&Stock { item, most, .. }| {
        let replaces = |other: &Item| {
            i128::from(item.weight / other.weight) * i128::from(other.profit) >= item.profit.into()
        };
        let is_kept = !endless.iter().flatten().any(replaces);
        if is_kept && capacity.checked_div(item.weight.into()) == Some(most) {
            endless = Some([endless.map_or(item, |[best, _]| best), item]);
        }
        is_kept
    });
}

/// Narrows each item's copies to those near the greedy choice, which stops at the first item that does not fit in full.
///
/// Some optimum differs from that choice in at most twice as many copies as the greatest weight (Polak, Rohwedder and
/// Węgrzycki, 2021). And no optimum loses more against Dantzig's bound than that choice does (Dembo and Hammer, 1980).
fn narrow(stocks: &mut [Stock], capacity: i128) {
    let (mut room, mut edge) = (capacity, None);
    for stock in stocks.iter_mut() {
        stock.least =
            room.checked_div(stock.item.weight.into()).map_or(stock.most, |fit| fit.min(stock.most));
        room -= stock.least * i128::from(stock.item.weight);
        if stock.least < stock.most {
            edge = Some(stock.item);
            break;
        }
    }
    let Some(edge) = edge else { return };
    let weights = || stocks.iter().map(|stock| stock.item.weight);
    let near = 2 * i128::from(weights().max().unwrap_or(0) / divisor(weights()));
    // This and each copy's loss are times the break item's weight.
    let gap = room * i128::from(edge.profit);
    for stock in stocks.iter_mut().filter(|stock| stock.item.weight > 0) {
        let change =
            gap.checked_div(ratio_gap(&stock.item, &edge, 0).abs()).map_or(near, |most| most.min(near));
        (stock.least, stock.most) = ((stock.least - change).max(0), (stock.least + change).min(stock.most));
    }
}

/// Refuses copies whose profits or weights could add up to more than 63 bits.
fn require_sums(stocks: &[Stock]) -> Result<()> {
    let mut sums = [0i128; 2];
    for &Stock { item, most, .. } in stocks {
        for (sum, (what, amount)) in sums.iter_mut().zip([("weight", item.weight), ("profit", item.profit)]) {
            *sum = sum.saturating_add(most * i128::from(amount));
            if *sum >= BEYOND {
                return Err(Error::ItemOverflow { what, item: item.index as usize, problem: None });
            }
        }
    }
    Ok(())
}
