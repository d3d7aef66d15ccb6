//! Subset sums that have no solution, so that all of the work is done; a batch of small knapsacks;
//! and a knapsack that the user gives.

use tutte::{
    Device, Knapsack, KnapsackBatch, KnapsackOptions, KnapsackStatus, SubsetSumOptions, SubsetSumStatus,
    TableOptions, Tensor, knapsack, knapsack_batch, subset_sum,
};

use super::{Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::random;

/// Numbers of 56 bits, and half their sum. No subset has it, for a reason that no solver is told: all numbers
/// but the first are multiples of 3, and the target leaves the remainder that the first cannot.
fn unsolvable(count: usize) -> (Vec<u64>, u64) {
    let mut numbers: Vec<u64> = (0..count as u64).map(|place| (random(SEED, place) >> 8) / 3 * 3).collect();
    numbers[0] += 1;
    let target = numbers.iter().sum::<u64>() / 6 * 3 + 2;
    (numbers, target)
}

/// A serial two-list search, on the input of `subset-sum-54`. It returns whether there is a subset.
pub fn two_list_peer(size: Size) -> impl Fn() -> bool {
    let (numbers, target) = unsolvable(scaled(size, 54));
    move || {
        let [first, second] = <[&[u64]; 2]>::from(numbers.split_at(numbers.len() / 2)).map(sorted_sums);
        let (mut low, mut high) = (0, second.len());
        while low < first.len() && high > 0 && first[low] + second[high - 1] != target {
            let is_short = first[low] + second[high - 1] < target;
            (low, high) = (low + usize::from(is_short), high - usize::from(!is_short));
        }
        low < first.len() && high > 0
    }
}

/// Merges in place, from the greatest sum down, with no branch on the data.
fn sorted_sums(numbers: &[u64]) -> Vec<u64> {
    let mut sums = vec![0; 1 << numbers.len()];
    for (done, number) in numbers.iter().enumerate() {
        let (mut without, mut with) = (1usize << done, 1usize << done);
        while with > 0 {
            let (plain, raised) = (sums[without - 1], sums[with - 1] + number);
            sums[without + with - 1] = plain.max(raised);
            (without, with) = (without - usize::from(plain > raised), with - usize::from(plain <= raised));
        }
    }
    sums
}

fn scaled(size: Size, count: usize) -> usize {
    size.pick(count - 34, count / 2 + 17, count)
}

struct Search {
    numbers: Tensor<u64>,
    target: u64,
    /// One that a third of the numbers add up to.
    reachable: u64,
    options: SubsetSumOptions,
    status: Option<SubsetSumStatus>,
}

impl Job for Search {
    fn run(&mut self) -> Result<()> {
        self.status = Some(subset_sum(&self.numbers, self.target, &self.options)?.status);
        Ok(())
    }

    /// A solver that found nothing, ever, must not pass.
    fn check(&self) -> Result<bool> {
        let found = subset_sum(&self.numbers, self.reachable, &self.options)?;
        let is_right = tutte::check_subset_sum(&self.numbers, self.reachable, &found)?.is_none();
        Ok(self.status == Some(SubsetSumStatus::None) && found.status == SubsetSumStatus::Found && is_right)
    }
}

pub(super) fn subset(device: &Device, size: Size, count: usize, budget: Option<u64>) -> Result<Prepared> {
    let (numbers, target) = unsolvable(scaled(size, count));
    let budget = budget.map(|bytes| size.pick(bytes >> 16, bytes >> 8, bytes));
    let job = Search {
        numbers: Tensor::from_slice(device, &numbers)?,
        reachable: numbers.iter().step_by(3).sum(),
        options: budget.into_iter().fold(SubsetSumOptions::default(), SubsetSumOptions::memory_budget),
        status: None,
        target,
    };
    let within = budget.map(|bytes| format!(", within {bytes} bytes")).unwrap_or_default();
    Ok(Prepared::new(device, job, format!("{} numbers{within}", numbers.len()), 8 * numbers.len() as u64))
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
        self.answer = Some(knapsack_batch(profits, weights, capacities, &TableOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        let (profits, weights, taken) =
            (self.tensors[0].to_vec()?, self.tensors[1].to_vec()?, answer.taken.to_vec()?);
        Ok(answer.profits.to_vec()?.iter().enumerate().all(|(problem, &stated)| {
            let (mut row, mut profit, mut weight) = (vec![0; CAPACITY + 1], 0u32, 0u32);
            for item in problem * ITEMS..(problem + 1) * ITEMS {
                for cell in (weights[item] as usize..=CAPACITY).rev() {
                    row[cell] = row[cell].max(row[cell - weights[item] as usize] + profits[item]);
                }
                (profit, weight) =
                    (profit + taken[item] * profits[item], weight + taken[item] * weights[item]);
            }
            profit == row[CAPACITY] && stated == u64::from(profit) && weight as usize <= CAPACITY
        }))
    }
}

pub(super) fn batch(device: &Device, size: Size) -> Result<Prepared> {
    let problems = size.pick(4, 1024, 4096);
    let [profits, weights] = [SEED, !SEED].map(|seed| {
        let values: Vec<_> =
            (0..(problems * ITEMS) as u64).map(|place| 1 + (random(seed, place) % 100) as u32).collect();
        Tensor::from_shape(device, &[problems, ITEMS], &values)
    });
    let tensors = [profits?, weights?, Tensor::from_slice(device, &vec![CAPACITY as u32; problems])?];
    let input = format!("{problems} × {ITEMS} items, capacity {CAPACITY}");
    Ok(Prepared::new(device, Batch { tensors, answer: None }, input, (8 * problems * ITEMS) as u64))
}

struct Given {
    profits: Tensor<i64>,
    weights: Tensor<i64>,
    capacity: u64,
    answer: Option<Knapsack>,
}

impl Job for Given {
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
        Ok(tutte::check_knapsack(&self.profits, &self.weights, self.capacity, answer)?.is_none())
    }
}

pub(crate) fn given(device: &Device, profits: &[i64], weights: &[i64], capacity: u64) -> Result<Prepared> {
    let (input, bytes) = (format!("{} items, capacity {capacity}", profits.len()), 16 * profits.len() as u64);
    let (profits, weights) = (Tensor::from_slice(device, profits)?, Tensor::from_slice(device, weights)?);
    Ok(Prepared::new(device, Given { profits, weights, capacity, answer: None }, input, bytes))
}

#[test]
fn the_peer_sorts_every_sum_and_finds_no_subset() {
    assert_eq!(sorted_sums(&[5, 1, 3]), [0, 1, 3, 4, 5, 6, 8, 9]);
    assert!(!two_list_peer(Size::Tiny)());
}
