//! The 0-1 knapsack: the most profitable items that fit a capacity, exactly.
//!
//! The host [presolves](presolve). The cost of dynamic programming by capacity (the [table]) or of meet in the middle
//! ([two lists](two_list)) is then known beforehand. That of a Pareto front of [states] is not, though it is mostly far
//! less. So by default the states run for half the cost of the cheaper of the other two, which then takes over. Where
//! profit follows weight, the default first tries to [fill] the capacity.

mod batch;
mod bounded;
mod bundles;
mod check;
mod context;
mod dp_batch;
mod fill;
mod items;
mod options;
mod pareto_front;
mod presolve;
mod states;
pub(crate) mod subset_sum;
mod table;
mod tuning;
mod two_list;

pub use self::batch::{BestProfits, KnapsackBatch, best_profits, knapsack_batch};
pub use self::bounded::{bounded_knapsack, unbounded_knapsack};
pub use self::check::{
    KnapsackFlaw, check_bounded_knapsack, check_knapsack, check_signed_subset_sum, check_subset_sum,
    check_unbounded_knapsack,
};
use self::context::KnapsackContext;
use self::fill::Ties;
use self::items::{HostItems, Item, divisor, total_profit, total_weight};
pub use self::options::{KnapsackMethod, KnapsackOptions, KnapsackTableOptions};
use self::presolve::{BestChoice, KnapsackProblem, drop_dominated};
use crate::call::{Outcome, Stop};
use crate::{Index, Result, Tensor};

/// The states method runs for the cost of this many steps before `fill` is tried. That settles small weights.
const STEPS_BEFORE_FILLING: f64 = 256.0;

/// How good an answer to a knapsack is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KnapsackStatus {
    /// No choice has a greater profit.
    Optimal,
    /// The time limit passed.
    TimeLimit,
    /// The call was cancelled.
    Cancelled,
    /// The search needed more memory than the budget or the device has.
    MemoryLimit,
}

crate::call::status!(KnapsackStatus { Optimal => "optimal", MemoryLimit => "memory_limit" });

/// A choice of items that fits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Knapsack {
    /// The chosen items, ascending. Of several optimal choices, which one it is may depend on the method,
    /// the budget and the device.
    pub items: Tensor<u32>,
    /// The copies that are taken of each chosen item, which in a 0-1 knapsack is one.
    pub counts: Tensor<u64>,
    /// Their profit.
    pub profit: u64,
    /// Their weight.
    pub weight: u64,
    /// No choice has a greater profit than this. It equals `profit` if the answer is optimal.
    pub upper_bound: u64,
    /// Whether the answer is optimal, or why the search stopped.
    pub status: KnapsackStatus,
    /// The last method that ran, or none if the presolve was enough.
    pub method: Option<KnapsackMethod>,
}

/// Chooses the items with the greatest total profit whose weights add up to at most `capacity`.
///
/// Weights must not be negative. An item whose profit is not positive is never chosen. The profits, and the
/// weights, of the items that could be chosen must add up to less than 2⁶³ − 1. The device needs i64 and u64.
///
/// ```
/// use tutte::{Device, KnapsackOptions, Tensor, knapsack};
///
/// let device = Device::auto()?;
/// let profits = Tensor::from_slice(&device, &[60, 100, 120])?;
/// let weights = Tensor::from_slice(&device, &[10, 20, 30])?;
/// let best = knapsack(&profits, &weights, 50, &KnapsackOptions::default())?;
/// assert_eq!((best.items.to_vec()?, best.profit), (vec![1, 2], 220));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "0-1 knapsack", alias = "binary knapsack")]
pub fn knapsack<I: Index>(
    profits: &Tensor<I>,
    weights: &Tensor<I>,
    capacity: u64,
    options: &KnapsackOptions,
) -> Result<Knapsack> {
    let (context, given) = (
        KnapsackContext::new(profits.device(), &options.allowance)?,
        HostItems::new(profits, weights, false)?,
    );
    let packed = pack(&context, given.useful(0, capacity)?, capacity, options.method)?;
    packed.answer(&context, &given, packed.chosen.iter().map(|&item| (item, 1)).collect())
}

/// The outcome of a 0-1 knapsack, on the host.
struct Packed {
    /// The chosen items' indices.
    chosen: Vec<u32>,
    upper_bound: i64,
    status: KnapsackStatus,
    method: Option<KnapsackMethod>,
}

impl Packed {
    /// The answer that takes so many copies of each of these items.
    fn answer<I: Index>(
        &self,
        context: &KnapsackContext,
        given: &HostItems<I>,
        mut taken: Vec<(u32, u64)>,
    ) -> Result<Knapsack> {
        taken.sort_unstable();
        let total = |side: usize| {
            taken.iter().map(|&(item, count)| count * given.get(0, item as usize)[side] as u64).sum()
        };
        let (items, counts): (Vec<u32>, Vec<u64>) = taken.iter().copied().unzip();
        Ok(Knapsack {
            items: Tensor::from_slice(&context.device, &items)?,
            counts: Tensor::from_slice(&context.device, &counts)?,
            profit: total(0),
            weight: total(1),
            upper_bound: self.upper_bound as u64,
            status: self.status,
            method: self.method,
        })
    }
}

/// Solves for items that each fit and bring a profit.
fn pack(
    context: &KnapsackContext,
    mut useful: Vec<Item>,
    capacity: u64,
    asked: Option<KnapsackMethod>,
) -> Result<Packed> {
    if asked.is_none() {
        drop_dominated(&mut useful, capacity);
    }
    let all_fit = total_weight(&useful) as u64 <= capacity;
    let (sure, mut open): (Vec<Item>, Vec<Item>) =
        useful.into_iter().partition(|item| all_fit || item.weight == 0);
    let mut chosen: Vec<u32> = sure.iter().map(|item| item.index).collect();
    let (mut upper_bound, mut status, mut method) = (total_profit(&sure), KnapsackStatus::Optimal, None);
    if !open.is_empty() {
        // Common divisors shorten the table, and sharpen the bounds.
        let weight_unit = divisor(open.iter().map(|item| item.weight));
        let profit_unit = divisor(open.iter().map(|item| item.profit));
        for item in &mut open {
            (item.weight, item.profit) = (item.weight / weight_unit, item.profit / profit_unit);
        }
        let problem = KnapsackProblem::new(open, capacity as i64 / weight_unit);
        let mut best = problem.greedy();
        status = match solve(context, &problem, asked, &mut best, &mut method) {
            // An explicit table is refused before it starts, so its lack of memory stays an error.
            Err(stop) if stop.is_out_of_memory() && asked != Some(KnapsackMethod::Table) => {
                KnapsackStatus::MemoryLimit
            }
            ending => Stop::status(ending, KnapsackStatus::Optimal)?,
        };
        if best.is_optimal() {
            status = KnapsackStatus::Optimal;
        }
        upper_bound += best.upper_bound * profit_unit;
        chosen.extend(best.items.iter().map(|item| item.index));
    }
    Ok(Packed { chosen, upper_bound, status, method })
}

fn solve(
    context: &KnapsackContext,
    problem: &KnapsackProblem,
    asked: Option<KnapsackMethod>,
    best: &mut BestChoice,
    used: &mut Option<KnapsackMethod>,
) -> Outcome<()> {
    let mut run = |method, best: &mut BestChoice, allowance| {
        *used = Some(method);
        let solve = match method {
            KnapsackMethod::States => return states::solve(context, problem, best, allowance),
            KnapsackMethod::Table => table::solve,
            KnapsackMethod::TwoList => two_list::solve,
        };
        let core = if asked.is_some() { problem.whole() } else { problem.reduced(best) };
        let chosen = solve(context, &core.free.items, core.capacity)?;
        core.settle(chosen, best);
        Ok(())
    };
    if let Some(method) = asked {
        if method == KnapsackMethod::States {
            problem.bound_by_count(context, best)?;
        }
        return run(method, best, f64::INFINITY);
    }
    let ties = Ties::of(problem, problem.bound_by_count(context, best)?, best);
    if best.is_optimal() {
        return Ok(());
    }
    let core = &problem.reduced(best);
    let by_table =
        table::cost(context, &core.free.items, core.capacity).map(|cost| (KnapsackMethod::Table, cost));
    let by_lists = two_list::cost(context, core.free.items.len()).map(|cost| (KnapsackMethod::TwoList, cost));
    let sure = by_table.into_iter().chain(by_lists).min_by(|a, b| a.1.total_cmp(&b.1));
    let cost = sure.map_or(f64::INFINITY, |(_, cost)| cost);
    let first = STEPS_BEFORE_FILLING * context.tuning.step_cost;
    if let Some(ties) = ties.filter(|_| first < cost / 4.0) {
        match run(KnapsackMethod::States, best, first) {
            Err(stop) if stop.allows_fallback() => ties.fill(context, best, cost / 4.0)?,
            ending => return ending,
        }
        if best.is_optimal() {
            return Ok(());
        }
    }
    match (run(KnapsackMethod::States, best, cost / 2.0), sure) {
        (Err(stop), Some((sure, _))) if stop.allows_fallback() => run(sure, best, f64::INFINITY),
        (ending, _) => ending,
    }
}
