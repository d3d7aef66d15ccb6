//! The incumbent (the best solution so far) and the best lower bound, in the caller's costs.

use std::time::Duration;

use super::objective::Objective;
use super::problem::MultiProblem;
use super::search::in_order;
use super::{DeviceShare, Milestone, MultiAssignment, MultiBound, MultiStatus, MultiStop};
use crate::call::Call;
use crate::costs::{Number, greatest};
use crate::{Device, Error, Result, Tensor, Total, UNMATCHED};

pub(super) struct Incumbent {
    call: Call,
    pub solution: Vec<u32>,
    pub objective: Objective,
    /// The solution that was last evaluated, better or not.
    billed: Vec<u32>,
    /// The sum of the bases. Bounds are kept relative to it, so that they can meet the cost however large the bases.
    bases: Number,
    bound: Number,
    pub pairwise_bound: Option<Number>,
    /// An upper bound on any feasible solution's cost above the bases.
    ceiling: f64,
    pub method: MultiBound,
    /// Each change: its time, the incumbent's cost and the bound.
    history: Vec<(Duration, Objective, Number)>,
}

/// The incumbent and the statistics of a finished solve.
pub(super) struct Closed {
    pub incumbent: Incumbent,
    pub stop: MultiStop,
    /// The groups that the search had room for.
    pub room: usize,
    pub shares: Vec<DeviceShare>,
}

impl Incumbent {
    pub fn new(problem: &MultiProblem, method: MultiBound, call: &Call) -> Self {
        let solution = in_order(problem.sets, *problem.groups().start());
        Self {
            call: call.clone(),
            objective: Objective::of(problem, &solution),
            billed: solution.clone(),
            solution,
            bases: problem.bases.sum.unwrap_or(problem.zero()),
            bound: problem.zero(),
            pairwise_bound: None,
            ceiling: 1.01 * problem.bases.span * problem.terms() as f64,
            method,
            history: Vec::new(),
        }
    }

    /// Keeps the solution if it beats the incumbent. Quantized costs cannot tell, since they are rounded and capped.
    pub fn consider(&mut self, problem: &MultiProblem, solution: &[u32]) {
        if solution != self.billed {
            self.billed = solution.to_vec();
            let objective = Objective::of(problem, solution);
            if objective.is_better_than(&self.objective) {
                (self.solution, self.objective) = (solution.to_vec(), objective);
            }
        }
    }

    pub fn raise(&mut self, bound: Number) {
        if bound > self.bound {
            self.bound = bound;
        }
    }

    /// Keeps the greater pairwise bound. A finer scale can give a better one than before.
    pub fn raise_pairwise(&mut self, bound: Number) {
        self.pairwise_bound = self.pairwise_bound.filter(|&before| before > bound).or(Some(bound));
    }

    /// Converts a bound to the caller's costs, capped at the incumbent's cost, which rounding can take just below a
    /// tight bound.
    fn lower_bound(&self, bound: Number) -> Number {
        match self.bases.at_most_plus(bound) {
            lower if self.objective.forbidden > 0 => lower,
            _ if bound >= self.objective.above => self.objective.total,
            lower => lower.min(self.objective.total),
        }
    }

    fn is_infeasible(&self) -> bool {
        self.objective.forbidden > 0 && self.bound.real() > self.ceiling
    }

    pub fn gap(&self) -> f64 {
        match (self.objective.total - self.lower_bound(self.bound)).real() {
            _ if self.objective.forbidden > 0 => f64::INFINITY,
            0.0 => 0.0,
            open => open / self.objective.total.real().abs(),
        }
    }

    /// Whether the gap is within `gap`, or the problem is proved infeasible. A gap that only vanishes in the rounding
    /// of huge bases does not count as zero.
    pub fn is_closed(&self, gap: f64) -> bool {
        let is_met = self.objective.forbidden == 0 && self.bound >= self.objective.above;
        is_met || (gap > 0.0 && self.objective.forbidden == 0 && self.gap() <= gap) || self.is_infeasible()
    }

    /// Adds to the history, if anything has changed.
    pub fn record(&mut self) {
        let now = (self.objective, self.bound);
        if self.history.last().is_none_or(|last| (last.1, last.2) != now) {
            self.history.push((self.call.elapsed(), self.objective, self.bound));
        }
    }

    /// The incumbent's groups, with absent items as `UNMATCHED` and empty groups dropped.
    fn groups(&self, problem: &MultiProblem) -> Vec<Vec<i32>> {
        let side = self.solution.len() / problem.sets;
        let item = |group: usize, set: usize| match self.solution[set * side + group] {
            item if (item as usize) < problem.sizes[set] => item as i32,
            _ => UNMATCHED,
        };
        let mut groups: Vec<Vec<_>> =
            (0..side).map(|group| (0..problem.sets).map(|set| item(group, set)).collect()).collect();
        groups.retain(|group| self.objective.forbidden == 0 && group.iter().any(|&item| item != UNMATCHED));
        groups.sort_by_key(|group| group.iter().copied().enumerate().find(|&(_, item)| item != UNMATCHED));
        groups
    }
}

impl Closed {
    pub fn into_answer<D: Total>(
        self,
        problem: &MultiProblem,
        device: &Device,
    ) -> Result<MultiAssignment<D>> {
        let Self { incumbent, stop, shares, room } = self;
        let (groups, gap, total) = (incumbent.groups(problem), incumbent.gap(), incumbent.objective.total);
        let status = match incumbent.objective.forbidden {
            0 if total.real().abs() > greatest(D::TYPE) => {
                let what = "the cost of the best groups found";
                return Err(Error::TotalRange { what, problem: None, element: D::TYPE });
            }
            0 if gap == 0.0 => MultiStatus::Optimal,
            0 => MultiStatus::Feasible,
            _ if incumbent.is_infeasible() => MultiStatus::Infeasible,
            _ => MultiStatus::Unknown,
        };
        let cost_of = |objective: Objective| match objective.forbidden {
            // Rounding may have taken an earlier total below the last.
            0 => objective.total.max(total),
            _ => Number::Real(f64::INFINITY),
        };
        let cost = cost_of(incumbent.objective).nearest();
        // A bound that has reached the cost is rounded as the cost is.
        let lower = |bound: Number| match incumbent.lower_bound(bound) {
            bound if bound == total && incumbent.objective.forbidden == 0 => cost,
            bound => bound.at_most(),
        };
        let milestone = |&(elapsed, objective, bound): &(Duration, Objective, Number)| Milestone {
            elapsed,
            cost: cost_of(objective).nearest(),
            lower_bound: lower(bound),
        };
        let of_set = |set: usize| {
            let mut own = Vec::from_iter((0u32..).zip(&groups).filter(|(_, items)| items[set] != UNMATCHED));
            own.sort_unstable_by_key(|(_, items)| items[set]);
            own.into_iter().map(|(group, _)| group)
        };
        Ok(MultiAssignment {
            group_of_item: Tensor::from_slice(device, &Vec::from_iter((0..problem.sets).flat_map(of_set)))?,
            groups: Tensor::from_shape(device, &[groups.len(), problem.sets], &groups.concat())?,
            cost,
            lower_bound: lower(incumbent.bound),
            pairwise_bound: incumbent.pairwise_bound.map(lower),
            gap,
            status,
            stop,
            bound: incumbent.method,
            history: incumbent.history.iter().map(milestone).collect(),
            shares,
            most_groups: room,
        })
    }
}
