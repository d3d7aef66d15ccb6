//! An independent verifier of a linear assignment, by LP duality, on the host.

use std::ops::{Add, Sub};

use super::{AssignOptions, AssignStatus, Assignment, UNMATCHED, assign};
use crate::costs::{CostStorage, HostCosts, Number, epsilon, forbidding, side_shapes};
use crate::{CostMatrix, Element, ElementType, Result, Tensor, Total};

/// Something that shows an answer to be wrong, or leaves it unproved, and the number of its problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssignFlaw {
    /// The two sides disagree, or a pair is forbidden or outside the problem.
    Matching(usize),
    /// The cost is not the sum over the pairs.
    Cost(usize),
    /// The duals do not show that no matching of this size is better.
    Duals(usize),
    /// The matching should have more pairs, or fewer.
    Size(usize),
    /// The solve was stopped early, or the problem is called infeasible and is not.
    Status(usize),
}

/// Proves each problem's answer right, or returns the first flaw.
///
/// Feasible, tight duals show that no matching of the same size is better. The lack of an augmenting path shows that
/// there is no larger one; for an infeasible problem, the check solves for a partial matching and tests that. Integer
/// costs are proved exactly. Floats may miss each condition by a few roundings of the greatest dual: 8 + 2√n of them,
/// for n pairs. So if a huge cost is matched, the check proves little about the small ones. Duals that are past their
/// type's range prove nothing.
pub fn check_assignment<D: Total>(
    costs: &CostMatrix<D>,
    options: &AssignOptions<D>,
    answer: &Assignment<D>,
) -> Result<Option<AssignFlaw>> {
    match D::TYPE {
        ElementType::I64 => check::<D, i128>(costs, options, answer),
        _ => check::<D, f64>(costs, options, answer),
    }
}

/// A type in which sums of a few costs are exact, or nearly so.
trait Wide: Copy + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Default {
    fn of(number: Number) -> Self;
    /// The error of rounding `self` in the type `element`, `times` times over.
    fn rounded(self, times: f64, element: ElementType) -> Self;
    fn greater(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
    fn magnitude(self) -> Self {
        self.greater(Self::default() - self)
    }
}

impl Wide for i128 {
    fn of(number: Number) -> Self {
        if let Number::Whole(value) = number { value } else { number.real() as Self }
    }

    fn rounded(self, _: f64, _: ElementType) -> Self {
        0
    }
}

impl Wide for f64 {
    fn of(number: Number) -> Self {
        number.real()
    }

    fn rounded(self, times: f64, element: ElementType) -> Self {
        self * times * epsilon(element)
    }
}

fn check<D: Total, X: Wide>(
    costs: &CostMatrix<D>,
    options: &AssignOptions<D>,
    answer: &Assignment<D>,
) -> Result<Option<AssignFlaw>> {
    let (storage, negated) = (&costs.storage, options.maximize);
    let ([problems, rows, columns], shapes) = (storage.stacked(), side_shapes(costs.shape()));
    let signed = |values: Vec<D>| {
        values.into_iter().map(|value| X::of(value.number().negated_if(negated))).collect::<Vec<_>>()
    };
    let read_mates = |answer: &Assignment<D>| {
        Result::Ok([
            read(storage, &answer.column_of_row, &shapes[0])?,
            read(storage, &answer.row_of_column, &shapes[1])?,
        ])
    };
    let duals = [
        signed(read(storage, &answer.row_duals, &shapes[0])?),
        signed(read(storage, &answer.column_duals, &shapes[1])?),
    ];
    let totals = signed(read(storage, &answer.costs, &[problems])?);
    read(storage, &answer.status_codes, &[problems])?;
    let (host, mates, statuses) =
        (HostCosts::new(storage, negated)?, read_mates(answer)?, answer.statuses()?);
    let largest = match statuses.contains(&AssignStatus::Infeasible) {
        true => read_mates(&assign(costs, &AssignOptions::default().maximize(negated).partial(true))?)?,
        false => Default::default(),
    };
    let limit = options.limit()?.map(|limit| X::of(limit.negated_if(negated)));

    let flaw = |number: usize| {
        let size = storage.size(number);
        let matching =
            |mates| Matching { host: &host, number, size, mates: part(mates, number, [rows, columns]) };
        let (matching, is_full) = (matching(&mates), |pairs| pairs == size[0].min(size[1]));
        let Some(paid) = matching.costs::<X>() else {
            return Some(AssignFlaw::Matching(number));
        };
        if statuses[number] != AssignStatus::Optimal {
            let proved = statuses[number] == AssignStatus::Infeasible
                && limit.is_none()
                && !options.partial
                && paid.is_empty()
                && {
                    let largest = Matching { mates: part(&largest, number, [rows, columns]), ..matching };
                    largest.costs::<X>().is_some_and(|paid| !is_full(paid.len())) && largest.is_largest()
                };
            return (!proved).then_some(AssignFlaw::Status(number));
        }
        let (sum, bulk) = paid
            .iter()
            .fold((X::default(), X::default()), |(sum, bulk), &cost| (sum + cost, bulk + cost.magnitude()));
        let roundings = 8.0 + 2.0 * (paid.len() as f64).sqrt();
        let (most, total) = (X::of(forbidding(D::TYPE)), totals[number]);
        let is_past_range =
            (sum > most && total >= most) || (X::default() - sum > most && X::default() - total >= most);
        let is_the_sum = (options.saturate && is_past_range)
            || (sum - total).magnitude() <= bulk.rounded(roundings, D::TYPE);
        if !is_the_sum {
            return Some(AssignFlaw::Cost(number));
        }

        let duals = part(&duals, number, [rows, columns]);
        let scale =
            duals.iter().copied().flatten().fold(X::default(), |scale, dual| scale.greater(dual.magnitude()));
        let slack = scale.rounded(roundings, D::TYPE);
        let Some(Margins { adding, removing }) = matching.margins(duals, slack) else {
            return Some(AssignFlaw::Duals(number));
        };
        let right_size = match limit {
            None => is_full(paid.len()) || (options.partial && matching.is_largest()),
            Some(limit) => {
                let keeps_all = removing.is_none_or(|saved| saved <= limit + slack);
                keeps_all && (adding.is_none_or(|extra| extra + slack >= limit) || matching.is_largest())
            }
        };
        (!right_size).then_some(AssignFlaw::Size(number))
    };
    Ok((0..problems).find_map(flaw))
}

fn read<T: Element>(storage: &CostStorage, tensor: &Tensor<T>, shape: &[usize]) -> Result<Vec<T>> {
    if tensor.shape() != shape {
        return Err(tensor.wrong_shape("a tensor of the answer", format!("{shape:?}")));
    }
    tensor.read_on(storage.device())
}

/// One problem's part of the rows and of the columns.
fn part<T>(sides: &[Vec<T>; 2], number: usize, lens: [usize; 2]) -> [&[T]; 2] {
    [0, 1].map(|side| &sides[side][number * lens[side]..][..lens[side]])
}

#[derive(Clone, Copy)]
struct Matching<'a> {
    host: &'a HostCosts,
    number: usize,
    size: [usize; 2],
    mates: [&'a [i32]; 2],
}

/// The least that one more pair would add, and the most that one fewer would save, where such a change is possible.
struct Margins<X> {
    adding: Option<X>,
    removing: Option<X>,
}

impl Matching<'_> {
    /// The cost of each matched pair, or `None` unless the two sides agree and every pair is allowed.
    fn costs<X: Wide>(&self) -> Option<Vec<X>> {
        let pairs = |side: usize| self.mates[side].iter().enumerate().filter(|(_, mate)| **mate != UNMATCHED);
        let agrees = |side: usize| {
            pairs(side).all(|(own, &mate)| {
                own < self.size[side] && self.mates[1 - side].get(mate as usize) == Some(&(own as i32))
            })
        };
        (agrees(0) && agrees(1)).then(|| {
            pairs(0)
                .map(|(row, &column)| self.host.get(self.number, row, column as usize).map(X::of))
                .collect()
        })?
    }

    /// The margins, or `None` unless the duals are feasible and tight, and no matched dual is above an unmatched one.
    fn margins<X: Wide>(&self, duals: [&[X]; 2], slack: X) -> Option<Margins<X>> {
        let holds = |row: usize, column: usize, cost: X| {
            let (sum, is_pair) = (duals[0][row] + duals[1][column], self.mates[0][row] == column as i32);
            sum <= cost + slack && (!is_pair || cost <= sum + slack)
        };
        let of = |side: usize, matched: bool| {
            (0..self.size[side])
                .filter(move |&own| (self.mates[side][own] != UNMATCHED) == matched)
                .map(move |own| duals[side][own])
        };
        let greatest = [0, 1].map(|side| of(side, true).reduce(X::greater));
        let least = [0, 1].map(|side| of(side, false).reduce(|a, b| if b < a { b } else { a }));
        let ordered = (0..2).all(|side| {
            greatest[side].zip(least[side]).is_none_or(|(matched, free)| matched <= free + slack)
        });
        let feasible = (0..self.size[0]).all(|row| {
            self.host
                .all_of_row(self.number, row, self.size[1], |column, cost| holds(row, column, X::of(cost)))
        });
        let sum = |[row, column]: [Option<X>; 2]| Some(row? + column?);
        (ordered && feasible).then(|| Margins { adding: sum(least), removing: sum(greatest) })
    }

    /// Whether no alternating path leads from an unmatched row to an unmatched column.
    fn is_largest(&self) -> bool {
        let mut waiting: Vec<usize> =
            (0..self.size[0]).filter(|&row| self.mates[0][row] == UNMATCHED).collect();
        let mut is_seen = vec![false; self.size[1]];
        while let Some(row) = waiting.pop() {
            let is_matched = |column: usize, _| {
                let mate = usize::try_from(self.mates[1][column]).ok();
                waiting.extend(mate.filter(|_| !std::mem::replace(&mut is_seen[column], true)));
                mate.is_some()
            };
            if !self.host.all_of_row(self.number, row, self.size[1], is_matched) {
                return false;
            }
        }
        true
    }
}
