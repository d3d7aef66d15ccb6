//! An independent check of a multidimensional assignment, on the host.

use super::gated::Gates;
use super::problem::MultiProblem;
use super::{MultiAssignment, MultiCosts, MultiStatus};
use crate::costs::Number;
use crate::{ElementType, Result, Total, UNMATCHED};

/// Something that shows an answer to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MultiFlaw {
    /// The groups do not have each item of this set exactly once, lack it where they may not, or are not as `group_of_item` says.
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
    let mut firsts = problem.sizes.clone();
    firsts.iter_mut().fold(0, |first, size| first + std::mem::replace(size, first));
    let rows = Vec::from_iter(items.chunks_exact(problem.sets).map(|row| {
        let present = row.iter().enumerate().filter(|(_, item)| **item != UNMATCHED);
        Vec::from_iter(present.map(|(set, &item)| (set, firsts[set] + item as usize)))
    }));
    let horizon = costs.gates.as_ref().map_or(problem.sets, |gates| gates.horizon);
    let mut groups =
        Vec::from_iter(rows.iter().flat_map(|row| row.chunk_by(|one, next| next.0 - one.0 <= horizon)));
    groups.sort_unstable();

    let add = |(total, magnitude), group: (Number, f64)| (total + group.0, magnitude + group.1);
    let (total, magnitude) = match &costs.gates {
        Some(gates) => {
            groups.iter().map(|group| paid_within(problem, gates, group)).fold((problem.zero(), 0.0), add)
        }
        None => items
            .chunks_exact(problem.sets)
            .map(|group| paid_by(problem, group))
            .fold((problem.zero(), 0.0), add),
    };
    let terms = costs.gates.as_ref().map_or(problem.pairs(), |gates| gates.horizon * problem.sets);
    let rounding = match problem.total {
        ElementType::I64 => 0.0,
        ElementType::F32 => f32::EPSILON.into(),
        _ => f64::EPSILON * (terms + items.len()) as f64,
    };
    let [cost, bound] = [answer.cost, answer.lower_bound].map(Number::of);
    let is_near = |miss: f64, most: f64| miss.abs() <= most;
    if !magnitude.is_finite() || !is_near((total - cost).real(), rounding * magnitude) {
        return Ok(Some(MultiFlaw::Cost));
    }
    let numbers = answer.group_of_item.read_on(&costs.device)?;
    for (number, group) in (0..).zip(&groups) {
        if let Some(&(set, _)) = group.iter().find(|&&(_, item)| numbers.get(item) != Some(&number)) {
            return Ok(Some(MultiFlaw::Set(set)));
        }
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

/// The same for gated costs, given the set and the number of each of the group's items.
fn paid_within(problem: &MultiProblem, gates: &Gates, group: &[(usize, usize)]) -> (Number, f64) {
    let (mut total, mut magnitude) = (problem.zero(), 0.0);
    for &(set, item) in group {
        for other in (set.saturating_sub(gates.horizon)..problem.sets.min(set + gates.horizon + 1))
            .filter(|&other| other != set)
        {
            let cost = match group.binary_search_by_key(&other, |member| member.0) {
                Ok(_) if other < set => continue,
                Ok(at) => gates
                    .pairs
                    .binary_search(&[item as u32, group[at].1 as u32])
                    .ok()
                    .map(|pair| gates.costs[pair]),
                Err(_) => problem.price,
            };
            total = total + cost.unwrap_or(problem.zero());
            magnitude += cost.map_or(f64::INFINITY, |cost| cost.real().abs());
        }
    }
    (total, magnitude)
}
