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

use tutte_kernels::ops::number::Operation;

use self::answer::SparseAnswer;
pub(super) use self::duals::ExactDuals;
pub(super) use self::graph::Bipartite;
use self::roles::{OrientedPairs, Role};
pub(super) use self::rounds::Proof;
use self::rounds::{Matched, ScalingRounds};
use super::range::settle_limit;
use super::solve::{SolveOptions, Solved, warm_duals};
use crate::call::Call;
use crate::costs::{self, Number, Pairs, forbidding, greatest, is_whole};
use crate::device::Buffer;
use crate::ops::{combine, find, read_one, reduce_all};
use crate::tensor::View;
use crate::{AssignStatus, ElementType, Error, Result};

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
            answer.separate(&optimum.roles, &optimum.swapped)?;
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
    let (pairs, magnitude) = match device.exclusive(|| magnitude(&given.values))? {
        most if most < greatest(given.stored) => (given.clone(), most),
        _ => {
            let pairs = allowed(given, question.maximize)?;
            let most = magnitude(&pairs.values)?;
            (pairs, most)
        }
    };
    let most_pairs = rows.min(columns).max(1);
    let (limit, is_partial) = settle(question, most_pairs, magnitude);
    let magnitude = limit.map_or(magnitude, |limit| magnitude.max(bound(limit.real().abs())));
    let (mut roles, mut call, warm) = (roles::by_size(&pairs), whole_call.clone(), warm.concat());
    let (mut swapped, mut is_infeasible) = (Vec::new(), vec![false; problems]);
    loop {
        let oriented = device.exclusive(|| {
            OrientedPairs::new(&pairs, &roles, limit.map(|limit| limit.negated_if(question.maximize)))
        })?;
        let OrientedPairs { graph, costs, places } = &oriented;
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

/// Leaves out the pairs whose cost forbids them, and refuses NaN and the infinity that is a gain.
fn allowed(pairs: &Pairs, maximize: bool) -> Result<Pairs> {
    let (values, element) = (View::vector(&pairs.values), pairs.values.element());
    // Compares each cost with a bound, or reversed the bound with it. Both are negated if maximising.
    let compared = |bound: Number, operation, is_reversed: bool| {
        let bound = View::vector(&costs::upload(pairs.device(), element, &[bound.negated_if(maximize)])?);
        let (left, right) = if is_reversed == maximize { (&values, &bound) } else { (&bound, &values) };
        combine(left, right, operation).map(|flags| flags.buffer)
    };
    if !is_whole(element)
        && let Some(pair) =
            find(&compared(forbidding(element).negated_if(true), Operation::LessEqual, true)?, 0)?
    {
        return Err(Error::Cost {
            position: pairs.position(pair)?,
            value: read_one(&pairs.values, pair)?.to_f64()?[0],
        });
    }
    pairs.filtered(&compared(forbidding(pairs.stored), Operation::Less, false)?)
}

/// An upper bound on a magnitude that may have been rounded to f64. For NaN it is the greatest f64.
fn bound(magnitude: f64) -> f64 {
    magnitude.next_up().min(f64::MAX)
}

fn magnitude(costs: &Buffer) -> Result<f64> {
    if costs.len() == 0 {
        return Ok(0.0);
    }
    Ok(bound(reduce_all(costs, Operation::Max)?.max(-reduce_all(costs, Operation::Min)?)))
}
