//! The k best assignments, by Murty's method (1968).
//!
//! The sparse solver gives the optimum and its duals. Any other solution is worse by the sum of its reduced costs, its *gap*, so
//! one whose gap is within some *reach* has only pairs within that reach, which are few. [`murty`] ranks the solutions of those
//! pairs exactly, in whole numbers. If there are fewer than k, the reach grows.

mod murty;
mod reduced;

use std::cmp::Ordering;
use std::collections::HashSet;

use self::murty::Murty;
use self::reduced::ReducedCosts;
use super::range::clamp_limit;
use super::solve::SolveOptions;
use super::sparse::{Optimum, Proof, optimize};
use super::{AssignMethod, AssignOptions, AssignStatus, UNMATCHED, matched_pairs};
use crate::call::{Call, Outcome, Stop};
use crate::costs::{self, Number};
use crate::{CostMatrix, Error, Result, Tensor, Total};

/// The most solutions of a call, and the most rows and columns that they may have together.
const MOST_SOLUTIONS: usize = 1 << 24;
const MOST_PLACES: usize = 1 << 29;

/// Each problem's best matchings, the best first. For a batch, each tensor has the problems as its first axis.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BestAssignments<D: Total> {
    /// `[solutions, rows]`: each row's column, or [`UNMATCHED`]. A problem that has fewer solutions than another is padded with that.
    pub column_of_row: Tensor<i32>,
    /// `[solutions]`: the sum of each matching's costs, or zero for padding.
    pub costs: Tensor<D>,
    /// `[problems]`: the number of each problem's solutions.
    pub counts: Tensor<u32>,
    /// `[problems]`: each [`AssignStatus`] as its number. A problem that was stopped has fewer solutions, which are still the best.
    pub status_codes: Tensor<u32>,
}

impl<D: Total> BestAssignments<D> {
    /// Downloads each problem's status.
    pub fn statuses(&self) -> Result<Vec<AssignStatus>> {
        AssignStatus::download(&self.status_codes)
    }

    /// Downloads each problem's solutions, as their matched rows and columns by ascending row.
    pub fn pairs(&self) -> Result<Vec<Vec<Vec<[usize; 2]>>>> {
        let (mates, counts) = (self.column_of_row.to_vec()?, self.counts.to_vec()?);
        let (rows, most) = (mates.len() / self.costs.len().max(1), self.costs.len() / counts.len().max(1));
        let of_problem = |(problem, &count): (usize, &u32)| {
            (problem * most..)
                .take(count as usize)
                .map(|own| matched_pairs(&mates[own * rows..][..rows]))
                .collect()
        };
        Ok(counts.iter().enumerate().map(of_problem).collect())
    }
}

/// Finds each problem's `count` best matchings in order, or all of them if there are fewer.
///
/// The options say which matchings count, and which is better, as for [`assign`](crate::assign()). So with a cost limit, they
/// are of any size and in the order of their sums of (cost − limit). Whole costs are ranked exactly. Floats are ranked to within
/// the rounding of how much worse than the best they are. Ties are in the same order on every run and device. The device needs i64 and u64.
///
/// ```
/// use tutte::ndarray::array;
/// use tutte::{AssignOptions, CostMatrix, Device, Tensor, best_assignments};
///
/// let costs = CostMatrix::new(&Tensor::from_ndarray(&Device::auto()?, &array![[1i32, 2, 9], [3, 8, 5]])?)?;
/// let best = best_assignments(&costs, 3, &AssignOptions::default())?;
/// assert_eq!(best.costs.to_vec()?, [5, 6, 7]);
/// assert_eq!(best.column_of_row.to_vec()?, [1, 0, /**/ 0, 2, /**/ 1, 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "murty", alias = "k_best", alias = "ranked_assignments")]
pub fn best_assignments<D: Total>(
    costs: &CostMatrix<D>,
    count: usize,
    options: &AssignOptions<D>,
) -> Result<BestAssignments<D>> {
    let (call, [problems, rows, columns]) = (Call::new(&options.control), costs.storage.stacked());
    if count == 0 {
        return Err(Error::BadArgument {
            name: "the count of solutions",
            value: 0.0,
            expected: "at least 1",
        });
    }
    Error::at_most("solutions", count.saturating_mul(problems), MOST_SOLUTIONS)?;
    Error::at_most(
        "rows and columns of all solutions",
        (count * problems).saturating_mul(rows + columns),
        MOST_PLACES,
    )?;
    let question = options.question(AssignMethod::WholeDevice)?;
    if let Some(Number::Real(value)) = question.limit
        && value.is_infinite()
    {
        return Err(Error::BadArgument { name: "the cost limit", value, expected: "a finite number" });
    }
    let optimum = optimize(&costs.listed()?, &question, clamp_limit, &call.of_part(0..1, 2))?;
    let mut ranking = Ranking {
        optimum: &optimum,
        question: &question,
        solutions: vec![Vec::new(); problems],
        pending: (0..problems)
            .filter(|&problem| !optimum.is_infeasible[problem])
            .map(|problem| (problem, 0.0))
            .collect(),
    };
    let unfinished = match &optimum.proof {
        Proof::Duals(duals) => {
            let reduced = ReducedCosts::new(&optimum, duals, question.maximize)?;
            Stop::status(ranking.run(&reduced, count, &call.of_part(1..2, 2)), AssignStatus::Optimal)?
        }
        Proof::Stopped(why) => (*why).into(),
        Proof::Reached(_) => unreachable!("an optimum matches every row of its graph"),
    };
    ranking.upload(unfinished)
}

/// A matching of one problem.
#[derive(Clone)]
struct RankedMatching {
    column_of_row: Vec<i32>,
    /// The sum of its stored costs, and what it is ranked by: that sum with the limit for each exit, negated if maximising.
    cost: Number,
    rank: Number,
}

/// The best solutions that have been proved so far.
struct Ranking<'a> {
    optimum: &'a Optimum,
    question: &'a SolveOptions,
    solutions: Vec<Vec<RankedMatching>>,
    /// Each problem that may have more, and the least reach at which it can.
    pending: Vec<(usize, f64)>,
}

impl Ranking<'_> {
    fn run(&mut self, reduced: &ReducedCosts, count: usize, call: &Call) -> Outcome<()> {
        for &(problem, _) in &self.pending {
            self.solutions[problem] = vec![self.solution(reduced, problem, &reduced.optimum(problem))];
        }
        self.pending.retain(|&(problem, _)| count > 1 && !reduced.rows(problem).is_empty());
        for stage in 0u32.. {
            if self.pending.is_empty() {
                break;
            }
            call.poll(1.0 - self.pending.len() as f64 / self.solutions.len() as f64, stage.into())?;
            let reach = |&(problem, floor): &(usize, f64)| {
                let wanted =
                    (2 * count + reduced.rows(problem).len()).saturating_mul(4usize.saturating_pow(stage));
                reduced.reach(problem, wanted, floor)
            };
            let reaches = Vec::from_iter(self.pending.iter().map(reach));
            let problems: Vec<_> = self
                .pending
                .iter()
                .zip(&reaches)
                .map(|(&(problem, _), &reach)| reduced.pruned(problem, reach))
                .collect();
            let mut search = Murty::new(self.optimum.pairs.device(), &problems, count)?;
            let outcome = search.run(call);
            for (own, (problem, floor)) in std::mem::take(&mut self.pending).into_iter().enumerate() {
                let proved = search.proved(own);
                self.add(
                    problem,
                    proved.iter().map(|pairs| self.solution(reduced, problem, pairs)).collect(),
                    count,
                );
                match problems[own].beyond {
                    _ if proved.len() == count => {}
                    _ if outcome.is_err() => self.pending.push((problem, floor)),
                    Some(_) if reaches[own] == reduced.longest_reach() => {
                        return Err(self.out_of_range("the difference of two total costs", problem).into());
                    }
                    beyond => self.pending.extend(beyond.map(|floor| (problem, floor))),
                }
            }
            outcome?;
        }
        call.report(1.0, 0);
        Ok(())
    }

    /// Adds the solutions of a longer reach. It has rounded floats more coarsely, so those already known keep their order.
    fn add(&mut self, problem: usize, mut found: Vec<RankedMatching>, count: usize) {
        let solutions = &mut self.solutions[problem];
        let known: HashSet<_> = solutions.iter().map(|solution| &solution.column_of_row).collect();
        found.retain(|solution| !known.contains(&solution.column_of_row));
        solutions.extend(found);
        solutions.sort_by(|one, other| one.rank.partial_cmp(&other.rank).unwrap_or(Ordering::Equal));
        solutions.truncate(count);
    }

    /// The matching that has these pairs of the graph, one for each of the problem's rows there.
    fn solution(&self, reduced: &ReducedCosts, problem: usize, pairs: &[u32]) -> RankedMatching {
        let (given, places) = (&self.optimum.pairs, &self.optimum.oriented.places);
        let mut column_of_row = vec![UNMATCHED; given.stacked()[1]];
        let mut paid = Vec::with_capacity(pairs.len());
        for (&row, &pair) in reduced.rows(problem).iter().zip(pairs) {
            let Some(&mate) = places.get(reduced.columns[pair as usize] as usize) else { continue };
            let [row, column] =
                [places[row].min(mate), places[row].max(mate)].map(|place| given.locate(place as usize).own);
            column_of_row[row] = column as i32;
            paid.push(pair);
        }
        let sum =
            |pairs: &[u32]| Number::sum(self.question.total, pairs.iter().map(|&pair| reduced.cost(pair)));
        RankedMatching {
            column_of_row,
            cost: sum(&paid),
            rank: sum(pairs).negated_if(self.question.maximize),
        }
    }

    fn out_of_range(&self, what: &'static str, problem: usize) -> Error {
        let problem = (self.optimum.pairs.shape.len() == 3).then_some(problem);
        Error::TotalRange { what, problem, element: self.question.total }
    }

    /// The problems that are still pending get the status `unfinished`.
    fn upload<D: Total>(&self, unfinished: AssignStatus) -> Result<BestAssignments<D>> {
        let (given, [problems, rows, _]) = (&self.optimum.pairs, self.optimum.pairs.stacked());
        let counts = Vec::from_iter(self.solutions.iter().map(|own| own.len() as u32));
        let most = counts.iter().max().map_or(0, |&most| most as usize);
        let (mut mates, mut totals) = (Vec::with_capacity(problems * most * rows), Vec::new());
        for (problem, own) in self.solutions.iter().enumerate() {
            if !self.question.saturate && own.iter().any(|solution| !solution.cost.fits(D::TYPE)) {
                return Err(self.out_of_range("a total cost", problem));
            }
            mates.extend(own.iter().flat_map(|solution| &solution.column_of_row));
            mates.resize((problem + 1) * most * rows, UNMATCHED);
            totals.extend(own.iter().map(|solution| solution.cost));
            totals.resize((problem + 1) * most, Number::zero(D::TYPE));
        }
        let mut statuses = self.optimum.status_codes(AssignStatus::Optimal);
        self.pending.iter().for_each(|&(problem, _)| statuses[problem] = unfinished as u32);
        let (device, shape) = (given.device(), &[problems, most, rows][3 - given.shape.len()..]);
        Ok(BestAssignments {
            column_of_row: Tensor::from_shape(device, shape, &mates)?,
            costs: Tensor::new(costs::upload(device, D::TYPE, &totals)?, &shape[..shape.len() - 1]),
            counts: Tensor::from_slice(device, &counts)?,
            status_codes: Tensor::from_slice(device, &statuses)?,
        })
    }
}
