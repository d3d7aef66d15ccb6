//! The k best assignments as a table, as JSON and as a file.

use anyhow::Result;
use serde::Serialize;
use tutte::{AssignStatus, BestAssignments, Device, Total};

use super::input::{Amount, Input, PairLabels, Sum};
use super::report::{INFEASIBLE, Problems, Report, print_summary};
use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, print_json};
use crate::terminal::printable;

/// The most pairs on a line of the table.
const SHOWN_PAIRS: usize = 6;

pub struct Ranked<'a, W, D> {
    input: Input<'a, W>,
    asked: usize,
    statuses: Vec<AssignStatus>,
    problems: Vec<RankedProblem<'a, D>>,
    shape: Vec<usize>,
    column_of_row: Vec<i32>,
}

#[derive(Serialize)]
struct RankedProblem<'a, D> {
    status: String,
    solutions: Vec<Solution<'a, D>>,
}

#[derive(Serialize)]
struct Solution<'a, D> {
    cost: Sum<D>,
    pairs: Vec<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: PairLabels<'a>,
}

#[derive(Serialize)]
struct Answer<'a, D> {
    #[serde(flatten)]
    problems: Problems<'a, RankedProblem<'a, D>>,
    device: &'a str,
    seconds: Seconds,
}

impl<'a, W: Amount, D: Total + Amount> Ranked<'a, W, D> {
    pub fn new(answer: &BestAssignments<D>, asked: usize, input: Input<'a, W>) -> tutte::Result<Self> {
        let (statuses, costs) = (answer.statuses()?, answer.costs.to_vec()?);
        let most = costs.len() / statuses.len().max(1);
        let problems = statuses.iter().zip(answer.pairs()?).enumerate().map(|(number, (status, all))| {
            let solution = |(pairs, &cost): (Vec<_>, _)| Solution {
                cost: input.total(number, &pairs, cost),
                labels: input.labels(&pairs),
                pairs,
            };
            let solutions = all.into_iter().zip(&costs[number * most..]).map(solution).collect();
            RankedProblem { status: status.to_string(), solutions }
        });
        let (shape, column_of_row) = (answer.column_of_row.shape().to_vec(), answer.column_of_row.to_vec()?);
        Ok(Self { input, asked, problems: problems.collect(), statuses, shape, column_of_row })
    }

    /// The first few of these pairs in one cell.
    fn brief<'p>(&self, mut pairs: impl Iterator<Item = &'p [usize; 2]>) -> String {
        let shown = pairs.by_ref().take(SHOWN_PAIRS).map(|&pair| {
            let [row, column, _] = self.input.cells(0, pair);
            printable(&format!("{row} → {column}"))
        });
        let (shown, rest) = (shown.collect::<Vec<_>>().join(", "), pairs.count());
        if rest > 0 { format!("{shown} and {rest} more") } else { shown }
    }
}

impl<W: Amount, D: Total + Amount> Report for Ranked<'_, W, D> {
    fn statuses(&self) -> &[AssignStatus] {
        &self.statuses
    }

    fn print_json(&self, device: &Device, seconds: Seconds) -> Result<()> {
        let problems = Problems::new(&self.problems, &self.statuses, self.input.is_batch());
        print_json(&Answer { problems, device: device.id(), seconds })
    }

    fn print_table(&self, device: &Device) -> Result<()> {
        if self.input.is_batch() {
            let total = |one: Option<&Solution<'_, D>>| {
                one.map_or_else(|| "none".to_owned(), |one| one.cost.to_string())
            };
            let lines =
                self.problems.iter().enumerate().map(|(number, RankedProblem { status, solutions })| {
                    let [first, last] = [solutions.first(), solutions.last()].map(total);
                    vec![number.to_string(), status.clone(), solutions.len().to_string(), first, last]
                });
            let summary = format!("optimal: {} of {} problems", lines.len() - self.unsolved(), lines.len());
            let header = ["problem", "status", "solutions", "first cost", "last cost"];
            return print_summary((&header, "rlrrr"), lines, "problems", &summary, device);
        }
        let RankedProblem { status, solutions } = &self.problems[0];
        let summary = match self.statuses[0] {
            AssignStatus::Infeasible => INFEASIBLE.to_owned(),
            AssignStatus::Optimal if solutions.len() < self.asked => {
                format!("{status}: solutions: {}, and there are no more", solutions.len())
            }
            _ => format!("{status}: solutions: {}", solutions.len()),
        };
        let is_long = solutions.iter().any(|one| one.pairs.len() > SHOWN_PAIRS);
        let lines = solutions.iter().enumerate().map(|(place, one)| {
            let is_shown = |pair: &&[usize; 2]| {
                !is_long || place == 0 || solutions[0].pairs.binary_search(pair).is_err()
            };
            vec![(place + 1).to_string(), one.cost.to_string(), self.brief(one.pairs.iter().filter(is_shown))]
        });
        let header = ["rank", "cost", if is_long { "new pairs" } else { "pairs" }];
        print_summary((&header, "rrl"), lines, "solutions", &summary, device)
    }

    fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        let matchings = self.problems.iter().enumerate().flat_map(|(number, own)| {
            own.solutions.iter().zip(1..).map(move |(one, rank)| (number, rank, &one.pairs[..]))
        });
        self.input.write(file, (&self.shape, &self.column_of_row), true, matchings)
    }
}
