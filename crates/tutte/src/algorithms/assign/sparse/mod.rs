//! Assignment with sparse costs, in memory that follows the pairs.
//!
//! A whole batch is one graph. Its [roles] say what must be matched, [rounds] turn the costs into whole numbers, and [phases] solve
//! for those. If something that must be matched cannot be, the phases end with a largest matching. Its alternating paths then
//! mark the part of the graph that has too many required vertices (Dulmage and Mendelsohn, 1958). In every largest matching the other
//! side of that part is matched in full, so for a partial matching the roles there are swapped.

mod answer;
mod duals;
mod graph;
pub(super) mod phases;
mod residual;
mod roles;
mod rounds;

use self::answer::SparseAnswer;
pub(crate) use self::duals::ExactDuals;
pub(super) use self::graph::Bipartite;
use self::roles::{OrientedPairs, Role};
pub(super) use self::rounds::Proof;
use self::rounds::{Matched, ScalingRounds};
use super::range::settle_limit;
use super::solve::{SolveOptions, Solved, warm_duals};
use crate::call::Call;
use crate::costs::{self, Number, Pairs};
use crate::{AssignStatus, ElementType, Result};

/// The best matching of the graph that stands for a batch.
pub(super) struct Optimum {
    /// The pairs that are allowed.
    pub pairs: Pairs,
    pub oriented: OrientedPairs,
    pub matched: Matched,
    pub proof: Proof,
    /// For each problem, whether it has no matching that counts. It is then not in the graph.
    pub is_infeasible: Vec<bool>,
    roles: Vec<Role>,
    /// The places whose roles were swapped.
    swapped: Vec<usize>,
}

impl Optimum {
    /// Each problem's status code, given the status of those that are feasible.
    pub fn status_codes(&self, feasible: AssignStatus) -> Vec<u32> {
        let status = |&fails: &bool| if fails { AssignStatus::Infeasible } else { feasible };
        self.is_infeasible.iter().map(|fails| status(fails) as u32).collect()
    }
}

pub(super) fn solve(given: &Pairs, question: &SolveOptions, call: &Call) -> Result<Solved> {
    let optimum = optimize(given, question, settle_limit, call)?;
    let mut answer = SparseAnswer::new(&optimum, question);
    if !matches!(optimum.proof, Proof::Stopped(_)) {
        if !optimum.swapped.is_empty() {
            answer.separate()?;
        }
        call.report(1.0, 0);
    }
    answer.finish()
}

/// `settle` chooses the limit to work with, as [`settle_limit`] does.
pub(super) fn optimize(
    given: &Pairs,
    question: &SolveOptions,
    settle: fn(&SolveOptions, usize, f64) -> (Option<Number>, bool),
    whole_call: &Call,
) -> Result<Optimum> {
    let (device, [problems, rows, columns]) = (given.device(), given.stacked());
    device.require(ElementType::I64)?;
    device.require(ElementType::U64)?;
    let warm: Vec<Vec<Number>> =
        warm_duals(device, &given.shape, question)?.iter().map(costs::download).collect::<Result<_>>()?;
    let (pairs, magnitude) = given.allowed(question.maximize)?;
    let most_pairs = rows.min(columns).max(1);
    let (limit, is_partial) = settle(question, most_pairs, magnitude);
    let magnitude =
        limit.map_or(magnitude, |limit| magnitude.max(limit.real().abs().next_up().min(f64::MAX)));
    let (mut roles, mut call, warm) = (roles::by_size(&pairs), whole_call.clone(), warm.concat());
    let (mut swapped, mut is_infeasible) = (Vec::new(), vec![false; problems]);
    loop {
        let oriented = device.exclusive(|| {
            OrientedPairs::new(&pairs, &roles, limit.map(|limit| limit.negated_if(question.maximize)))
        })?;
        let OrientedPairs { graph, costs, places, .. } = &oriented;
        let price = |&place: &u32| warm[place as usize].negated_if(question.maximize);
        let is_warm = !warm.is_empty() && limit.is_none() && graph.is_square();
        let prices = is_warm.then(|| places[graph.row_count..].iter().map(price).collect());
        let rounds = ScalingRounds {
            graph: graph.clone(),
            costs: costs.clone(),
            negated: question.maximize,
            magnitude,
            most_pairs,
            prices,
            call: &call,
        };
        match rounds.solve()? {
            (_, Proof::Reached(is_reached)) => {
                let reached = places.iter().zip(is_reached).filter(|(_, is_reached)| *is_reached);
                swapped = reached.map(|(&place, _)| place as usize).collect();
            }
            (matched, proof) => {
                return Ok(Optimum { pairs, oriented, matched, proof, is_infeasible, roles, swapped });
            }
        }
        if is_partial {
            swapped.iter().for_each(|&place| {
                roles[place] = if roles[place] == Role::Required { Role::Optional } else { Role::Required }
            });
        } else {
            swapped.drain(..).for_each(|place| is_infeasible[pairs.locate(place).problem] = true);
            (0..roles.len())
                .filter(|&place| is_infeasible[pairs.locate(place).problem])
                .for_each(|place| roles[place] = Role::Absent);
        }
        call = whole_call.silent();
    }
}
