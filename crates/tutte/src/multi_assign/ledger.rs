//! The best solution and bound so far, in the caller's costs.

use std::time::Instant;

use super::problem::{Bill, Problem};
use super::search::in_order;
use super::{DeviceShare, Milestone, MultiAssignment, MultiBound, MultiStatus, MultiStop};
use crate::assign::Number;
use crate::{Device, Result, Tensor, Total, UNMATCHED};

pub(super) struct Ledger {
    started: Instant,
    pub solution: Vec<u32>,
    pub bill: Bill,
    /// The solution that was last billed, better or not.
    billed: Vec<u32>,
    bound: Number,
    pub pairwise_bound: Option<Number>,
    pub method: MultiBound,
    history: Vec<Milestone<Number>>,
}

/// A ledger once the work has ended.
pub(super) struct Closed {
    pub ledger: Ledger,
    pub stop: MultiStop,
    pub shares: Vec<DeviceShare>,
}

impl Ledger {
    pub fn new(problem: &Problem, bound: Number, method: MultiBound, started: Instant) -> Self {
        let solution = in_order(problem.sets, problem.side());
        let (bill, billed) = (problem.bill(&solution), solution.clone());
        Self { started, solution, bill, billed, bound, pairwise_bound: None, method, history: Vec::new() }
    }

    /// Keeps the solution if it is better. Levels alone cannot tell, since they are rounded and capped.
    pub fn offer(&mut self, problem: &Problem, solution: &[u32]) {
        if solution != self.billed {
            self.billed = solution.to_vec();
            let bill = problem.bill(solution);
            if bill.total < self.bill.total {
                (self.solution, self.bill) = (solution.to_vec(), bill);
            }
        }
    }

    pub fn raise(&mut self, bound: Number) {
        if bound > self.bound {
            self.bound = bound;
        }
    }

    /// A finer scale gives a better one.
    pub fn raise_pairwise(&mut self, bound: Number) {
        self.pairwise_bound = self.pairwise_bound.filter(|&before| before > bound).or(Some(bound));
    }

    /// The cost's own rounding can take it a hair below a tight bound.
    fn capped(&self, bound: Number) -> Number {
        if bound < self.bill.total { bound } else { self.bill.total }
    }

    pub fn gap(&self) -> f64 {
        match (self.bill.total - self.capped(self.bound)).real() {
            0.0 => 0.0,
            open => open / self.bill.total.real().abs(),
        }
    }

    /// Adds to the history, if anything has changed.
    pub fn record(&mut self) {
        let (cost, lower_bound) = (self.bill.total, self.bound);
        if self.history.last().is_none_or(|last| (last.cost, last.lower_bound) != (cost, lower_bound)) {
            self.history.push(Milestone { elapsed: self.started.elapsed(), cost, lower_bound });
        }
    }

    /// Without the absent items, and the groups that have no others.
    fn groups(&self, problem: &Problem) -> Vec<Vec<i32>> {
        let side = self.solution.len() / problem.sets;
        let item = |group: usize, set: usize| match self.solution[set * side + group] {
            item if (item as usize) < problem.sizes[set] => item as i32,
            _ => UNMATCHED,
        };
        let mut groups: Vec<Vec<_>> =
            (0..side).map(|group| (0..problem.sets).map(|set| item(group, set)).collect()).collect();
        groups.retain(|group| group.iter().any(|&item| item != UNMATCHED));
        groups.sort_by_key(|group| group.iter().copied().enumerate().find(|&(_, item)| item != UNMATCHED));
        groups
    }
}

impl Closed {
    pub fn into_answer<D: Total>(self, problem: &Problem, device: &Device) -> Result<MultiAssignment<D>> {
        let Self { ledger, stop, shares } = self;
        let (groups, gap, cost) = (ledger.groups(problem), ledger.gap(), ledger.bill.total.nearest());
        // A bound that has reached the cost is rounded as the cost is.
        let lower = |bound: Number| if bound < ledger.bill.total { bound.at_most() } else { cost };
        let milestone = |then: &Milestone<Number>| Milestone {
            elapsed: then.elapsed,
            cost: then.cost.nearest(),
            lower_bound: lower(then.lower_bound),
        };
        Ok(MultiAssignment {
            groups: Tensor::from_shape(device, &[groups.len(), problem.sets], &groups.concat())?,
            cost,
            lower_bound: lower(ledger.bound),
            pairwise_bound: ledger.pairwise_bound.map(lower),
            gap,
            status: if gap == 0.0 { MultiStatus::Optimal } else { MultiStatus::Feasible },
            stop,
            bound: ledger.method,
            history: ledger.history.iter().map(milestone).collect(),
            shares,
            most_groups: problem.side(),
        })
    }
}
