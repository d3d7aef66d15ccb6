//! Subset sums that have no solution, so that all of the work is done.

use std::time::Duration;

use tutte::{Control, Device, SubsetSumMethod, SubsetSumOptions, SubsetSumStatus, Tensor, subset_sum};

use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::random;

/// Numbers of 56 bits, and half their sum. No subset has it, since all numbers
/// but the first are multiples of 3, and the target leaves the remainder that the first cannot. The default's
/// presolve would see that, so the workloads name their method.
fn unsolvable(count: usize) -> (Vec<u64>, u64) {
    let mut numbers: Vec<u64> = (0..count as u64).map(|place| (random(SEED, place) >> 8) / 3 * 3).collect();
    numbers[0] += 1;
    let target = numbers.iter().sum::<u64>() / 6 * 3 + 2;
    (numbers, target)
}

/// The numbers and the target of `subset-sum-54`.
pub fn subset_sum_question(size: Size) -> (Vec<u64>, u64) {
    unsolvable(scaled(size, 54))
}

/// Two more numbers double the work.
fn scaled(size: Size, count: u32) -> usize {
    2 * size.bits([count / 2 - 17, count / 4 + 9, count / 2]) as usize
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

pub(super) fn prepare(device: &Device, size: Size, count: u32, budget: Option<u64>) -> Result<Prepared> {
    let (numbers, target) = unsolvable(scaled(size, count));
    let budget = budget.map(|bytes| size.pick(bytes >> 16, bytes >> 8, bytes));
    let tensor = Tensor::from_slice(device, &numbers)?;
    let usual = budget.into_iter().fold(SubsetSumOptions::default(), SubsetSumOptions::memory_budget);
    let by_two = usual.clone().method(SubsetSumMethod::TwoList);
    let two_fit =
        subset_sum(&tensor, target, &by_two.clone().control(Control::default().time_limit(Duration::ZERO)))
            .is_ok();
    let job = Search {
        numbers: tensor,
        reachable: numbers.iter().step_by(3).sum(),
        options: if two_fit { by_two } else { usual.method(SubsetSumMethod::FourList) },
        status: None,
        target,
    };
    let within = budget.map(|bytes| format!(", within {bytes} bytes")).unwrap_or_default();
    let (count, words) = (numbers.len() as u64, format!("{} numbers{within}", numbers.len()));
    Ok(Prepared::new(device, job, Input { words, bytes: 8 * count, work: (2 << (count / 2), "sums") }))
}
