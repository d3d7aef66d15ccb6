//! Subset sum: some of the numbers that add up to a target exactly, or the proof by exhaustion that none do.
//!
//! With n numbers, [two](two_lists) or [four lists](four_lists) take 2^(n/2) steps, however large the numbers
//! are. They only find what each half gives, and each half is then a far smaller problem of the same kind.
//! Where the numbers are many and small, a part of them or a knapsack's methods are quicker.

mod four_lists;
mod options;
mod two_lists;

pub use self::options::{SubsetSumMethod, SubsetSumOptions};
use crate::control::Interruption;
use crate::knapsack::items::{Given, Item, divisor, total_weight};
use crate::knapsack::job::Job;
use crate::knapsack::presolve::{Best, Problem};
use crate::knapsack::{states, table};
use crate::stop::{Outcome, Stop};
use crate::{Index, Result, Tensor};

/// What a search for a subset came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubsetSumStatus {
    /// The items add up to the target.
    Found,
    /// No subset does.
    None,
    /// The time limit passed first.
    TimeLimit,
    /// The call was cancelled first.
    Cancelled,
}

/// The answer to a subset sum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubsetSum {
    /// The places of the chosen numbers, ascending, or none. Of several solutions, which one it is may
    /// depend on the method, the budget and the device.
    pub items: Tensor<u32>,
    /// Whether a subset was found.
    pub status: SubsetSumStatus,
    /// The last method that ran, or none if the presolve was enough.
    pub method: Option<SubsetSumMethod>,
}

/// Finds some of the numbers that add up to `target`.
///
/// No number may be negative, and a zero is never chosen. Those that do not exceed the target must add up to
/// less than 2⁶³ − 1. The device needs i64 and u64.
///
/// ```
/// use tutte::{Device, SubsetSumOptions, SubsetSumStatus, Tensor, subset_sum};
///
/// let numbers = Tensor::from_slice(&Device::auto()?, &[8, 3, 14, 5])?;
/// assert_eq!(subset_sum(&numbers, 16, &SubsetSumOptions::default())?.items.to_vec()?, [0, 1, 3]);
/// assert_eq!(subset_sum(&numbers, 15, &SubsetSumOptions::default())?.status, SubsetSumStatus::None);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn subset_sum<I: Index>(
    numbers: &Tensor<I>,
    target: u64,
    options: &SubsetSumOptions,
) -> Result<SubsetSum> {
    let job = Job::new(numbers.device(), &options.allowance)?;
    let useful = Given::of_numbers(numbers)?.useful(0, target)?;
    let mut search = Search { job: &job, asked: options.method, used: None };
    let ending = match i64::try_from(target) {
        Ok(target) => Stop::interruption(search.presolve(useful, target))?,
        Err(_) => Ok(None),
    };
    let (status, mut items) = match ending {
        Ok(Some(items)) => (SubsetSumStatus::Found, items),
        Ok(None) => (SubsetSumStatus::None, Vec::new()),
        Err(Interruption::TimeLimit) => (SubsetSumStatus::TimeLimit, Vec::new()),
        Err(Interruption::Cancelled) => (SubsetSumStatus::Cancelled, Vec::new()),
    };
    items.sort_unstable();
    Ok(SubsetSum { items: Tensor::from_slice(&job.device, &items)?, status, method: search.used })
}

/// The caller's places of a solution's numbers, if there is one.
type Solution = Option<Vec<u32>>;

fn places(numbers: Vec<Item>) -> Vec<u32> {
    numbers.into_iter().map(|number| number.index).collect()
}

struct Search<'a> {
    job: &'a Job,
    asked: Option<SubsetSumMethod>,
    used: Option<SubsetSumMethod>,
}

impl Search<'_> {
    /// Leaves out what is too large, divides by the common divisor, and seeks the smaller of the subset and
    /// the rest. Each can allow the others again.
    fn presolve(&mut self, mut numbers: Vec<Item>, mut target: i64) -> Outcome<Solution> {
        // The numbers whose choice is the opposite of what the search says.
        let mut flipped = std::collections::BTreeSet::new();
        let mut flip = |places: Vec<u32>| {
            places.into_iter().for_each(|place| _ = flipped.insert(place) || flipped.remove(&place))
        };
        while target > 0 {
            numbers.retain(|number| number.weight <= target);
            let (total, unit) = (total_weight(&numbers), divisor(numbers.iter().map(|number| number.weight)));
            if total < target || target % unit != 0 {
                return Ok(None);
            } else if total - target < target {
                flip(places(numbers.clone()));
                target = total - target;
                continue;
            }
            numbers.iter_mut().for_each(|number| {
                (number.weight, number.profit) = (number.weight / unit, number.profit / unit)
            });
            numbers.sort_by_key(|number| number.weight);
            let Some(found) = self.solve(&numbers, target / unit)? else {
                return Ok(None);
            };
            flip(found);
            break;
        }
        Ok(Some(flipped.into_iter().collect()))
    }

    /// The numbers ascend, and the target is at most half of their sum.
    fn solve(&mut self, numbers: &[Item], target: i64) -> Outcome<Solution> {
        if let Some(method) = self.asked {
            return self.run(method, numbers, target, f64::INFINITY);
        }
        let by_table = table::cost(self.job, numbers, target).map(|cost| (SubsetSumMethod::Table, cost));
        let sure =
            by_table.into_iter().chain(by_lists(self.job, numbers.len())).min_by(|a, b| a.1.total_cmp(&b.1));
        let cost = sure.map_or(f64::INFINITY, |(_, cost)| cost);
        if let Some(found) = self.try_parts(numbers, target, cost / 8.0)? {
            return Ok(Some(found));
        }
        match sure {
            None => self.run(SubsetSumMethod::States, numbers, target, cost),
            Some((method @ SubsetSumMethod::TwoList, _)) => self.run(method, numbers, target, cost),
            // Equal sums are one state, so numbers with a pattern are quick this way.
            Some((method, _)) => match self.run(SubsetSumMethod::States, numbers, target, cost / 32.0) {
                Err(stop) if stop.leaves_hope() => self.run(method, numbers, target, cost),
                ending => ending,
            },
        }
    }

    /// Once the least numbers have far more subsets than sums, nearly every sum near their middle has one.
    /// So it takes large numbers until the rest of the target is there, and searches only the least.
    fn try_parts(&mut self, numbers: &[Item], target: i64, allowance: f64) -> Outcome<Solution> {
        let mut squares = 0.0;
        let is_dense = |(count, number): (i32, &Item)| {
            squares += (number.weight as f64).powi(2);
            2f64.powi(count) > 16.0 * squares.sqrt()
        };
        let Some(least) = (1..).zip(numbers).position(is_dense) else {
            return Ok(None);
        };
        for count in [least + 1, least + 5, least + 9].into_iter().filter(|count| count + 4 <= numbers.len())
        {
            let Some((method, _)) = by_lists(self.job, count).filter(|&(_, cost)| cost <= allowance) else {
                break;
            };
            let (part, large) = numbers.split_at(count);
            let (mut rest, middle) = (target, total_weight(part) / 2);
            let fits =
                |number: &Item| (number.weight <= rest - middle).then(|| rest -= number.weight).is_some();
            let taken = places(large.iter().rev().copied().filter(fits).collect());
            if let Some(found) = self.run(method, part, rest, allowance)? {
                return Ok(Some([taken, found].concat()));
            }
        }
        Ok(None)
    }

    /// Only the states heed the allowance.
    fn run(
        &mut self,
        method: SubsetSumMethod,
        numbers: &[Item],
        target: i64,
        allowance: f64,
    ) -> Outcome<Solution> {
        self.used = Some(method);
        match method {
            SubsetSumMethod::TwoList | SubsetSumMethod::FourList => {
                Ok(meet(self.job, method, numbers, target)?.map(places))
            }
            SubsetSumMethod::Table => {
                let chosen = table::solve(self.job, numbers, target)?;
                Ok((total_weight(&chosen) == target).then(|| places(chosen)))
            }
            SubsetSumMethod::States => {
                // Nothing short of the target counts.
                let mut best = Best { items: Vec::new(), profit: target - 1, upper_bound: target };
                states::solve(self.job, &Problem::new(numbers.to_vec(), target), &mut best, allowance)?;
                Ok((best.profit == target).then_some(best.items))
            }
        }
    }
}

/// The method of lists that fits for so many numbers, and its cost.
fn by_lists(job: &Job, numbers: usize) -> Option<(SubsetSumMethod, f64)> {
    let (method, each) = match two_lists::require_room(job, numbers) {
        Ok(()) => (SubsetSumMethod::TwoList, job.tuning.sum_cost),
        Err(_) => four_lists::Room::new(job, numbers)
            .ok()
            .map(|_| (SubsetSumMethod::FourList, job.tuning.joined_sum_cost))?,
    };
    Some((method, each * 2f64.powf(numbers as f64 / 2.0 + 1.0) + numbers as f64 * job.tuning.row_cost))
}

/// Meets in the middle, and then finds each half's numbers in the same way.
fn meet(job: &Job, method: SubsetSumMethod, numbers: &[Item], target: i64) -> Outcome<Option<Vec<Item>>> {
    let halves: [&[Item]; 2] = numbers.split_at(numbers.len().div_ceil(2)).into();
    let search = if method == SubsetSumMethod::TwoList { two_lists::share } else { four_lists::share };
    let Some(share) = search(job, halves, target)? else {
        return Ok(None);
    };
    let (job, mut chosen) = (&job.unwatched(), Vec::new());
    for (half, share) in halves.into_iter().zip([share, target - share]) {
        let found = match by_lists(job, half.len()) {
            _ if half.len() <= two_lists::FEW => two_lists::among_few(job, half, share)?,
            cheapest => meet(job, cheapest.map_or(method, |(method, _)| method), half, share)?,
        };
        chosen.extend(found.expect("the share is a sum of this half"));
    }
    Ok(Some(chosen))
}
