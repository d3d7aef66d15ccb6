//! Items on the host, checked so that no sum can overflow.

use crate::ops::greatest_bits;
use crate::{Device, Error, Index, Result, Tensor};

/// The most items of a problem, or of a batch in all.
pub(super) const MAX_ITEMS: usize = 100_000_000;

/// Sums stay below this value, which the kernels reserve as the end-of-list sentinel.
pub(super) const BEYOND: i128 = i64::MAX as i128;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    /// The item's position in the caller's list.
    pub index: u32,
    pub profit: i64,
    pub weight: i64,
}

pub(crate) fn total_weight(items: &[Item]) -> i64 {
    items.iter().map(|item| item.weight).sum()
}

pub(crate) fn total_profit(items: &[Item]) -> i64 {
    items.iter().map(|item| item.profit).sum()
}

/// The greatest common divisor, which is 1 if there is nothing to divide.
pub(crate) fn divisor(values: impl Iterator<Item = i64>) -> i64 {
    let common = |mut a: i64, mut b: i64| {
        while b != 0 && a != 1 {
            (a, b) = (b, a % b);
        }
        a
    };
    values.fold(0, common).max(1)
}

/// A problem or a batch as the caller gave it.
pub(crate) struct HostItems<I> {
    profits: Vec<I>,
    weights: Vec<I>,
    /// The number of items in each problem.
    pub count: usize,
    is_batch: bool,
}

impl<I: Index> HostItems<I> {
    pub fn new(profits: &Tensor<I>, weights: &Tensor<I>, is_batch: bool) -> Result<Self> {
        profits.device().require_same(weights.device())?;
        let count = count_of("the profit tensor", profits, is_batch)?;
        if weights.shape() != profits.shape() {
            return Err(weights.wrong_shape("the weight tensor", format!("{:?}", profits.shape())));
        }
        Ok(Self { profits: profits.to_vec()?, weights: weights.to_vec()?, count, is_batch })
    }

    /// Items whose profits are their weights.
    pub fn of_numbers(numbers: &Tensor<I>) -> Result<Self> {
        let (count, weights) = (count_of("the number tensor", numbers, false)?, numbers.to_vec()?);
        Ok(Self { profits: weights.clone(), weights, count, is_batch: false })
    }

    /// The profit and the weight of an item.
    pub fn get(&self, problem: usize, item: usize) -> [i128; 2] {
        [&self.profits, &self.weights].map(|all| all[problem * self.count + item].into())
    }

    /// The quantity of each item, which is `None` for no limit.
    pub fn quantities(&self, quantities: &Tensor<I>, device: &Device) -> Result<Vec<Option<u64>>> {
        quantities.view().require_vector("the quantity tensor", device, self.count)?;
        let greatest = greatest_bits(I::TYPE);
        let read = |(item, quantity): (usize, I)| match u64::try_from(quantity.into()) {
            Ok(quantity) => Ok((quantity < greatest).then_some(quantity)),
            Err(_) => Err(Error::NegativeItem { what: "quantity", item, problem: None }),
        };
        quantities.to_vec()?.into_iter().enumerate().map(read).collect()
    }

    /// The items of one problem that fit on their own and bring a profit.
    pub fn useful(&self, problem: usize, capacity: u64) -> Result<Vec<Item>> {
        let (mut items, mut totals) = (Vec::new(), [0, 0]);
        for item in 0..self.count {
            let ([profit, weight], within) = (self.get(problem, item), self.is_batch.then_some(problem));
            if weight < 0 {
                return Err(Error::NegativeItem { what: "weight", item, problem: within });
            } else if profit <= 0 || weight > capacity.into() {
                continue;
            }
            totals = [totals[0] + weight, totals[1] + profit];
            if let Some((what, _)) =
                ["weight", "profit"].into_iter().zip(totals).find(|&(_, sum)| sum >= BEYOND)
            {
                return Err(Error::ItemOverflow { what, item, problem: within });
            }
            items.push(Item { index: item as u32, profit: profit as i64, weight: weight as i64 });
        }
        Ok(items)
    }
}

fn count_of<I: Index>(what: &'static str, tensor: &Tensor<I>, is_batch: bool) -> Result<usize> {
    Error::at_most("items", tensor.len(), MAX_ITEMS)?;
    match (tensor.shape(), is_batch) {
        (&[count], false) | (&[_, count], true) => Ok(count),
        (_, false) => Err(tensor.wrong_shape(what, "[items]".to_owned())),
        (_, true) => Err(tensor.wrong_shape(what, "[problems, items]".to_owned())),
    }
}
