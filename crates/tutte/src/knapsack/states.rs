//! The list of states with bounds, over a core that grows from the break item (Pisinger, 1997).
//!
//! It starts from the break solution, and in turn offers every state the best item not yet offered and the
//! removal of the worst. A state may be overweight for a while. It goes when it is dominated, or when the
//! ratios of the items left show that it cannot beat the best solution.

use super::front::{Bound, Front, State, Step};
use super::items::{total_profit, total_weight};
use super::job::Job;
use super::presolve::{Best, Problem};
use crate::stop::{Outcome, Stop};

/// Improves `best` until it is optimal, or until that has cost `allowance`.
pub(crate) fn solve(job: &Job, problem: &Problem, best: &mut Best, allowance: f64) -> Outcome<()> {
    let goal = Goal { capacity: problem.capacity, wanted: best.profit + 1, enough: best.upper_bound };
    let Grown { front, found, ending } =
        grow(job, problem, (0..problem.items.len()).collect(), goal, allowance)?;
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
        // The checkpoints before here were forgotten. Finding that state again takes fewer steps and states.
        let mut core: Vec<_> = front.steps[..earlier.steps].iter().map(|step| step.at).collect();
        core.sort_unstable();
        drop(front);
        let goal = Goal { capacity: earlier.weight, wanted: earlier.profit, enough: earlier.profit };
        let again = grow(job, problem, core, goal, f64::INFINITY)?;
        again.ending?;
        (front, state) = (again.front, again.found.expect("the state was reached by these steps before"));
    }
    let mut is_taken: Vec<bool> = (0..problem.items.len()).map(|at| at < problem.split).collect();
    flipped.into_iter().for_each(|at| is_taken[at] ^= true);
    let taken = problem.items.iter().zip(is_taken).filter_map(|(&item, is_taken)| is_taken.then_some(item));
    best.offer(&taken.collect::<Vec<_>>());
    ending
}

/// A profit of at least `wanted` within `capacity`, and the more the better up to `enough`.
#[derive(Clone, Copy)]
struct Goal {
    capacity: i64,
    wanted: i64,
    enough: i64,
}

struct Grown<'a> {
    front: Front<'a>,
    found: Option<State>,
    ending: Outcome<()>,
}

/// `core` is the places of the items that may flip, ascending.
fn grow<'a>(
    job: &'a Job,
    problem: &Problem,
    core: Vec<usize>,
    mut goal: Goal,
    allowance: f64,
) -> Outcome<Grown<'a>> {
    let mut front = Front::new(job, problem.weight, problem.profit)?;
    front.may_forget = true;
    let start = State { weight: problem.weight, profit: problem.profit, mask: 0, steps: 0 };
    let (mut offers, mut found, mut cost) = (Offers::new(problem, &core), None, 0.0);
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
            job.look(1.0 - offers.left() as f64 / core.len() as f64, front.steps.len())?;
            cost += job.tuning.step_cost + job.tuning.state_cost * front.len() as f64;
            if cost > allowance {
                return Err(Stop::Spent);
            }
            fitting = front.step(step, offers.bound(goal))?;
        }
    };
    let ending = advance();
    Ok(Grown { front, found, ending })
}

/// The items that have not been offered yet.
struct Offers<'a> {
    problem: &'a Problem,
    /// The next to remove is the last, and the next to add the first.
    removals: &'a [usize],
    additions: &'a [usize],
    removable_weight: i64,
    addable_profit: i64,
    adds_next: bool,
    is_wide: bool,
}

impl<'a> Offers<'a> {
    fn new(problem: &'a Problem, core: &'a [usize]) -> Self {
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

    fn next(&mut self, goal: Goal) -> Option<Step> {
        self.pass_over_fixed(goal);
        let adds = self.removals.is_empty() || (self.adds_next && !self.additions.is_empty());
        self.adds_next = !adds;
        let step = if adds { self.add() } else { self.remove() };
        self.pass_over_fixed(goal);
        step
    }

    fn add(&mut self) -> Option<Step> {
        let at = *self.additions.split_off_first()?;
        let item = self.problem.items[at];
        self.addable_profit -= item.profit;
        Some(Step { at, weight: item.weight, profit: item.profit })
    }

    fn remove(&mut self) -> Option<Step> {
        let at = *self.removals.split_off_last()?;
        let item = self.problem.items[at];
        self.removable_weight -= item.weight;
        Some(Step { at, weight: -item.weight, profit: -item.profit })
    }

    fn pass_over_fixed(&mut self, goal: Goal) {
        let problem = self.problem;
        let is_fixed = |&at: &usize| !problem.may_flip(at, goal.capacity, goal.wanted);
        while self.additions.first().is_some_and(is_fixed) {
            self.add();
        }
        while self.removals.last().is_some_and(is_fixed) {
            self.remove();
        }
    }

    fn bound(&self, Goal { capacity, wanted, .. }: Goal) -> Bound {
        let ratio = |&at: &usize| [self.problem.items[at].profit, self.problem.items[at].weight];
        Bound {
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
