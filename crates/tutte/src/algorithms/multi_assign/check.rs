//! An independent check of a multidimensional assignment, on the host.

use super::problem::MultiProblem;
use super::{MultiAssignment, MultiCosts, MultiStatus};
use crate::costs::Number;
use crate::{ElementType, Result, Total, UNMATCHED};

/// Something that shows an answer to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MultiFlaw {
    /// The groups do not have each item of this set exactly once, or lack it where they may not.
    Set(usize),
    /// The cost is not what the groups pay, or they hold a forbidden pair.
    Cost,
    /// The bound is above the cost, or the gap or the status does not follow from the two.
    Bound,
}

/// Checks that the groups are a solution with that cost, or returns the first flaw. It adds up group by
/// group, where the solver goes by pairs of sets.
///
/// It cannot confirm the bound, whose proof is as large as the costs and is not kept, nor that
/// there is no solution.
pub fn check_multi_assignment<D: Total>(
    costs: &MultiCosts<D>,
    answer: &MultiAssignment<D>,
) -> Result<Option<MultiFlaw>> {
    let (problem, items) = (&costs.problem, answer.groups.read_on(&costs.device)?);
    if answer.groups.shape().get(1..) != Some(&[problem.sets]) {
        return Ok(Some(MultiFlaw::Set(0)));
    }
    if matches!(answer.status, MultiStatus::Infeasible | MultiStatus::Unknown) {
        let may_have_none = problem.price.is_none() && items.is_empty() && answer.gap == f64::INFINITY;
        return Ok((!may_have_none).then_some(MultiFlaw::Bound));
    }
    let is_covered = |set: usize| {
        let mut own: Vec<_> = items.iter().copied().skip(set).step_by(problem.sets).collect();
        own.retain(|&item| item != UNMATCHED || problem.price.is_none());
        own.sort_unstable();
        own.into_iter().eq(0..problem.sizes[set] as i32)
    };
    if let Some(set) = (0..problem.sets).find(|&set| !is_covered(set)) {
        return Ok(Some(MultiFlaw::Set(set)));
    }

    let (total, magnitude) = (items.chunks_exact(problem.sets).map(|group| paid_by(problem, group)))
        .fold((problem.zero(), 0.0), |(total, magnitude), group| (total + group.0, magnitude + group.1));
    let rounding = match problem.total {
        ElementType::I64 => 0.0,
        ElementType::F32 => f32::EPSILON.into(),
        _ => f64::EPSILON * (problem.pairs() + items.len()) as f64,
    };
    let [cost, bound] = [answer.cost, answer.lower_bound].map(Number::of);
    let is_near = |miss: f64, most: f64| miss.abs() <= most;
    if !magnitude.is_finite() || !is_near((total - cost).real(), rounding * magnitude) {
        return Ok(Some(MultiFlaw::Cost));
    }
    let gap = if bound == cost { 0.0 } else { (cost - bound).real() / cost.real().abs() };
    let follows = (answer.status == MultiStatus::Optimal) == (bound == cost)
        && (gap == answer.gap || is_near(gap - answer.gap, 1e-6 * (1.0 + gap)));
    Ok((!(bound <= cost && follows)).then_some(MultiFlaw::Bound))
}

/// What a group pays, and the sum of those terms' magnitudes, which a forbidden pair makes infinite.
fn paid_by(problem: &MultiProblem, group: &[i32]) -> (Number, f64) {
    let costs = super::plan::pairs_of(problem.sets)
        .enumerate()
        .map(|(pair, sets)| problem.cost(pair, sets, sets.map(|set| group[set] as usize)));
    costs.fold((problem.zero(), 0.0), |(total, magnitude), cost| {
        (total + cost, magnitude + if cost.forbids() { f64::INFINITY } else { cost.real().abs() })
    })
}
