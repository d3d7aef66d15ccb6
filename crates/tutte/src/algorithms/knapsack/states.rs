//! Dynamic programming on a Pareto front of states, over a core that expands from the break item (Pisinger, 1997).
//!
//! The front starts from the break solution. Steps alternate between adding the best item outside the core and removing
//! the worst. A state may be overweight for a while. It is pruned when it is dominated, or when the ratios of the
//! remaining items show that it cannot beat the incumbent.

use super::context::KnapsackContext;
use super::items::{total_profit, total_weight};
use super::pareto_front::{ItemStep, ParetoFront, ParetoState, ProfitBound};
use super::presolve::{BestChoice, KnapsackProblem};
use crate::call::{Outcome, Stop};

/// Improves `best` until it is optimal, or until the work has cost `allowance`.
pub(crate) fn solve(
    context: &KnapsackContext,
    problem: &KnapsackProblem,
    best: &mut BestChoice,
    allowance: f64,
) -> Outcome<()> {
    let goal = ProfitGoal { capacity: problem.capacity, wanted: best.profit + 1, enough: best.upper_bound };
    let Grown { front, found, ending } =
        grow(context, problem, (0..problem.items.len()).collect(), goal, allowance)?;
    if ending.is_ok() {
        best.upper_bound = found.map_or(best.profit, |found| found.profit);
    }
    let Some(found) = found else {
        return ending;
    };
    let (mut front, mut state, mut flipped) = (front, found, Vec::new());
    loop {
        let (steps, earlier) = front.trace(state)?;
        flipped.extend(steps);
        if earlier.steps == 0 {
            break;
        } else if ending.as_ref().is_err_and(|stop| !stop.is_out_of_memory()) {
            return ending;
        }
        // Earlier checkpoints were dropped, so solve again for this ancestor. That takes fewer steps and states.
        let mut core: Vec<_> = front.steps[..earlier.steps].iter().map(|step| step.at).collect();
        core.sort_unstable();
        drop(front);
        let goal = ProfitGoal { capacity: earlier.weight, wanted: earlier.profit, enough: earlier.profit };
        let again = grow(context, problem, core, goal, f64::INFINITY)?;
        again.ending?;
        (front, state) = (again.front, again.found.expect("the state was reached by these steps before"));
    }
    let mut is_taken: Vec<bool> = (0..problem.items.len()).map(|at| at < problem.split).collect();
    flipped.into_iter().for_each(|at| is_taken[at] ^= true);
    let taken = problem.items.iter().zip(is_taken).filter_map(|(&item, is_taken)| is_taken.then_some(item));
    best.consider(&taken.collect::<Vec<_>>());
    ending
}

/// A profit of at least `wanted` within `capacity`, and the more the better up to `enough`.
#[derive(Clone, Copy)]
struct ProfitGoal {
    capacity: i64,
    wanted: i64,
    enough: i64,
}

struct Grown<'a> {
    front: ParetoFront<'a>,
    found: Option<ParetoState>,
    ending: Outcome<()>,
}

/// Expands the core until the `goal` is settled. `core` lists the positions of the items that may flip, ascending.
fn grow<'a>(
    context: &'a KnapsackContext,
    problem: &KnapsackProblem,
    core: Vec<usize>,
    mut goal: ProfitGoal,
    allowance: f64,
) -> Outcome<Grown<'a>> {
    let mut front = ParetoFront::new(context, problem.weight, problem.profit)?;
    front.may_forget = true;
    let start = ParetoState { weight: problem.weight, profit: problem.profit, mask: 0, steps: 0 };
    let (mut offers, mut found, mut cost) = (RemainingItems::new(problem, &core), None, 0.0);
    let mut advance = || {
        let mut fitting = (start.weight <= goal.capacity).then_some(start);
        loop {
            if let Some(state) = fitting.filter(|state| state.profit >= goal.wanted) {
                (found, goal.wanted) = (Some(state), state.profit + 1);
            }
            let Some(step) = offers.next(goal).filter(|_| front.len() > 0 && goal.wanted <= goal.enough)
            else {
                return Ok(());
            };
            context.poll(1.0 - offers.left() as f64 / core.len() as f64, front.steps.len())?;
            cost += context.tuning.step_cost + context.tuning.state_cost * front.len() as f64;
            if cost > allowance {
                return Err(Stop::Spent);
            }
            fitting = front.step(step, offers.bound(goal))?;
        }
    };
    let ending = advance();
    Ok(Grown { front, found, ending })
}

/// The items that no step has branched on yet.
struct RemainingItems<'a> {
    problem: &'a KnapsackProblem,
    /// The next item to remove is the last of `removals`, and the next to add is the first of `additions`.
    removals: &'a [usize],
    additions: &'a [usize],
    removable_weight: i64,
    addable_profit: i64,
    adds_next: bool,
    is_wide: bool,
}

impl<'a> RemainingItems<'a> {
    fn new(problem: &'a KnapsackProblem, core: &'a [usize]) -> Self {
        let (items, (removals, additions)) =
            (&problem.items, core.split_at(core.partition_point(|&at| at < problem.split)));
        let (weight, profit) = (total_weight(items), total_profit(items) + 1);
        Self {
            removable_weight: removals.iter().map(|&at| items[at].weight).sum(),
            addable_profit: additions.iter().map(|&at| items[at].profit).sum(),
            is_wide: items
                .iter()
                .any(|item| item.profit.checked_mul(weight).and(item.weight.checked_mul(profit)).is_none()),
            adds_next: true,
            problem,
            removals,
            additions,
        }
    }

    fn left(&self) -> usize {
        self.removals.len() + self.additions.len()
    }

    fn next(&mut self, goal: ProfitGoal) -> Option<ItemStep> {
        self.pass_over_fixed(goal);
        let adds = self.removals.is_empty() || (self.adds_next && !self.additions.is_empty());
        self.adds_next = !adds;
        let step = if adds { self.add() } else { self.remove() };
        self.pass_over_fixed(goal);
        step
    }

    fn add(&mut self) -> Option<ItemStep> {
        let at = *self.additions.split_off_first()?;
        let item = self.problem.items[at];
        self.addable_profit -= item.profit;
        Some(ItemStep { at, weight: item.weight, profit: item.profit })
    }

    fn remove(&mut self) -> Option<ItemStep> {
        let at = *self.removals.split_off_last()?;
        let item = self.problem.items[at];
        self.removable_weight -= item.weight;
        Some(ItemStep { at, weight: -item.weight, profit: -item.profit })
    }

    fn pass_over_fixed(&mut self, goal: ProfitGoal) {
        let problem = self.problem;
        let is_fixed = |&at: &usize| !problem.may_flip(at, goal.capacity, goal.wanted);
        while self.additions.first().is_some_and(is_fixed) {
            self.add();
        }
        while self.removals.last().is_some_and(is_fixed) {
            self.remove();
        }
    }

    fn bound(&self, ProfitGoal { capacity, wanted, .. }: ProfitGoal) -> ProfitBound {
        let ratio = |&at: &usize| [self.problem.items[at].profit, self.problem.items[at].weight];
        ProfitBound {
            capacity,
            wanted,
            add: self.additions.first().map_or([0, 1], ratio),
            remove: self.removals.last().map_or([1, 0], ratio),
            least_profit: wanted - self.addable_profit,
            most_weight: capacity.saturating_add(self.removable_weight),
            is_wide: self.is_wide,
        }
    }
}
