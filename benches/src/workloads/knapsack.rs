//! A batch of small knapsacks, a hard one, and one that the user gives.

use tutte::{
    Device, Knapsack, KnapsackBatch, KnapsackOptions, KnapsackStatus, KnapsackTableOptions, Tensor, knapsack,
    knapsack_batch,
};

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::random;

/// The greatest profit, by Bellman's table on the host.
fn optimum(items: impl Iterator<Item = (u32, u32)>, capacity: usize) -> u32 {
    let (mut row, mut next) = (vec![0; capacity + 1], vec![0; capacity + 1]);
    for (profit, weight) in items.filter(|&(_, weight)| weight as usize <= capacity) {
        let (kept, changed) = next.split_at_mut(weight as usize);
        kept.copy_from_slice(&row[..kept.len()]);
        for (best, (without, rest)) in changed.iter_mut().zip(row[kept.len()..].iter().zip(&row)) {
            *best = (rest + profit).max(*without);
        }
        (row, next) = (next, row);
    }
    row[capacity]
}

const ITEMS: usize = 100;
const CAPACITY: usize = 2000;

struct Batch {
    /// The profits, the weights and the capacities.
    tensors: [Tensor<u32>; 3],
    answer: Option<KnapsackBatch>,
}

impl Job for Batch {
    fn run(&mut self) -> Result<()> {
        let [profits, weights, capacities] = &self.tensors;
        self.answer = None;
        self.answer = Some(knapsack_batch(profits, weights, capacities, &KnapsackTableOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        let (profits, weights, taken) =
            (self.tensors[0].to_vec()?, self.tensors[1].to_vec()?, answer.taken.to_vec()?);
        Ok(answer.profits.to_vec()?.iter().enumerate().all(|(problem, &stated)| {
            let items = problem * ITEMS..(problem + 1) * ITEMS;
            let total = |values: &[u32]| items.clone().map(|item| taken[item] * values[item]).sum::<u32>();
            let best = optimum(items.clone().map(|item| (profits[item], weights[item])), CAPACITY);
            total(&profits) == best && stated == u64::from(best) && total(&weights) as usize <= CAPACITY
        }))
    }
}

pub(super) fn batch(device: &Device, size: Size) -> Result<Prepared> {
    let problems = size.root(1, [4, 1024, 4096]);
    let [profits, weights] = [SEED, !SEED].map(|seed| {
        let values: Vec<_> =
            (0..(problems * ITEMS) as u64).map(|place| 1 + (random(seed, place) % 100) as u32).collect();
        Tensor::from_shape(device, &[problems, ITEMS], &values)
    });
    let tensors = [profits?, weights?, Tensor::from_slice(device, &vec![CAPACITY as u32; problems])?];
    let (items, words) =
        ((problems * ITEMS) as u64, format!("{problems} × {ITEMS} items, capacity {CAPACITY}"));
    Ok(Prepared::new(
        device,
        Batch { tensors, answer: None },
        Input { words, bytes: 8 * items, work: (items, "items") },
    ))
}

struct Single {
    profits: Tensor<i64>,
    weights: Tensor<i64>,
    capacity: u64,
    /// Whether a table can confirm the optimum.
    is_small: bool,
    answer: Option<Knapsack>,
}

impl Job for Single {
    fn run(&mut self) -> Result<()> {
        self.answer =
            Some(knapsack(&self.profits, &self.weights, self.capacity, &KnapsackOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = self.answer.as_ref().filter(|answer| answer.status == KnapsackStatus::Optimal)
        else {
            return Ok(false);
        };
        let items = self.profits.to_vec()?.into_iter().zip(self.weights.to_vec()?);
        let items = items.map(|(profit, weight)| (profit as u32, weight as u32));
        let is_best = !self.is_small || answer.profit == u64::from(optimum(items, self.capacity as usize));
        Ok(is_best && tutte::check_knapsack(&self.profits, &self.weights, self.capacity, answer)?.is_none())
    }
}

fn single(
    device: &Device,
    profits: &[i64],
    weights: &[i64],
    capacity: u64,
    is_small: bool,
) -> Result<Prepared> {
    let items = profits.len() as u64;
    let input = Input {
        words: format!("{items} items, capacity {capacity}"),
        bytes: 16 * items,
        work: (items, "items"),
    };
    let (profits, weights) = (Tensor::from_slice(device, profits)?, Tensor::from_slice(device, weights)?);
    Ok(Prepared::new(device, Single { profits, weights, capacity, is_small, answer: None }, input))
}

pub(crate) fn given(device: &Device, profits: &[i64], weights: &[i64], capacity: u64) -> Result<Prepared> {
    single(device, profits, weights, capacity, false)
}

/// After Jooken, Leyman and De Causmaecker (2022): the items of group g are a little over 2⁻ᵍ of the capacity, and
/// a tenth of the items are tiny. Profits are nearly the weights, so bounds cut off little.
pub(super) fn groups(device: &Device, size: Size) -> Result<Prepared> {
    const GROUPS: u64 = 10;
    const NOISE: u64 = 300;
    let (items, capacity) = (size.pick(40, 400, 400), size.root(1, [10_000, 1_000_000, 20_000_000]) as u64);
    let [profits, weights] = [SEED, !SEED].map(|seed| {
        let amount = |item: u64| {
            let group = 1 + item * GROUPS / items;
            let bulk = if group < GROUPS { (capacity >> group) + capacity / 10_000 } else { 0 };
            (bulk + 1 + random(seed, item) % NOISE) as i64
        };
        (0..items).map(amount).collect::<Vec<_>>()
    });
    single(device, &profits, &weights, capacity, true)
}

/// Prices up to a million that end in 99, each as profitable as it is dear. A third of them fill the capacity.
pub(super) fn fill(device: &Device, size: Size) -> Result<Prepared> {
    let price = |item| (random(SEED, item) % size.pick(100, 1_000_000, 1_000_000)) as i64 * 100 + 99;
    let prices: Vec<_> = (0..size.pick(60, 300, 300)).map(price).collect();
    single(device, &prices, &prices, prices.iter().step_by(3).sum::<i64>() as u64, false)
}
