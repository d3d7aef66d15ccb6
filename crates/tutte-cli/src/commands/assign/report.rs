//! An assignment as a table, as JSON and as a file.

use anyhow::Result;
use serde::Serialize;
use tutte::{AssignMethod, AssignStatus, Assignment, Device, Total};

use super::input::{Amount, Input, PairLabels, Sum};
use crate::file::{Kind, OutputFile};
use crate::method::Method;
use crate::output::{Seconds, print, print_json, table};
use crate::per_vertex::TABLE_ROWS;
use crate::terminal::printable;

pub const INFEASIBLE: &str =
    "infeasible: forbidden pairs rule out a full matching, and --partial gives the best there is";

/// An answer of either kind: the best matchings, or the k best.
pub trait Report {
    /// Each problem's status.
    fn statuses(&self) -> &[AssignStatus];
    fn print_json(&self, device: &Device, seconds: Seconds) -> Result<()>;
    fn print_table(&self, device: &Device) -> Result<()>;
    fn write(&self, file: &OutputFile<Kind>) -> Result<()>;

    fn unsolved(&self) -> usize {
        self.statuses().iter().filter(|&&status| status != AssignStatus::Optimal).count()
    }
}

/// The fields of one problem, or a list of them.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Problems<'a, P> {
    One(&'a P),
    Batch { status: String, problems: &'a [P] },
}

impl<'a, P> Problems<'a, P> {
    pub fn new(problems: &'a [P], statuses: &[AssignStatus], is_batch: bool) -> Self {
        if !is_batch {
            return Self::One(&problems[0]);
        }
        // The batch has the status of a problem that was cut short, or else of one that has no answer.
        let worst = statuses.iter().max_by_key(|&&status| status as u32).unwrap_or(&AssignStatus::Optimal);
        Self::Batch { status: worst.to_string(), problems }
    }
}

/// Prints the first of the `lines` under their `header`, and a last line with the `summary`.
pub fn print_summary(
    (header, align): (&[&str], &str),
    lines: impl ExactSizeIterator<Item = Vec<String>>,
    things: &str,
    summary: &str,
    device: &Device,
) -> Result<()> {
    let (count, header) = (lines.len(), header.iter().map(|&name| name.to_owned()).collect());
    let shown: Vec<Vec<String>> = [header].into_iter().chain(lines.take(TABLE_ROWS)).collect();
    let rest =
        if count > TABLE_ROWS { format!("; --json and --output give all {things}") } else { String::new() };
    print(|output| {
        if count > 0 {
            table(output, align, &shown)?;
            writeln!(output)?;
        }
        writeln!(output, "{summary}; on {}{rest}", device.id())
    })
}

pub struct Matched<'a, W, D> {
    input: Input<'a, W>,
    statuses: Vec<AssignStatus>,
    problems: Vec<Problem<'a, D>>,
    column_of_row: Vec<i32>,
    method: AssignMethod,
}

#[derive(Serialize)]
struct Problem<'a, D> {
    status: String,
    cost: Option<Sum<D>>,
    pairs: Vec<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: PairLabels<'a>,
    unmatched_rows: Vec<usize>,
    unmatched_columns: Vec<usize>,
}

#[derive(Serialize)]
struct Answer<'a, D> {
    #[serde(flatten)]
    problems: Problems<'a, Problem<'a, D>>,
    method: &'static str,
    device: &'a str,
    seconds: Seconds,
}

impl<'a, W: Amount, D: Total + Amount> Matched<'a, W, D> {
    pub fn new(answer: &Assignment<D>, input: Input<'a, W>) -> tutte::Result<Self> {
        let (column_of_row, row_of_column) = (answer.column_of_row.to_vec()?, answer.row_of_column.to_vec()?);
        let ([rows, columns], statuses) = (input.sides(), answer.statuses()?);
        let unmatched = |mates: &[i32]| (0..mates.len()).filter(|&own| mates[own] < 0).collect();
        let found = statuses.iter().zip(answer.costs.to_vec()?).zip(answer.pairs()?).enumerate();
        let problems = found.map(|(number, ((&status, cost), pairs))| Problem {
            status: status.to_string(),
            cost: (status != AssignStatus::Infeasible).then(|| input.total(number, &pairs, cost)),
            labels: input.labels(&pairs),
            pairs,
            unmatched_rows: unmatched(&column_of_row[number * rows..][..rows]),
            unmatched_columns: unmatched(&row_of_column[number * columns..][..columns]),
        });
        Ok(Self { input, problems: problems.collect(), statuses, column_of_row, method: answer.method })
    }
}

impl<W: Amount, D: Total + Amount> Report for Matched<'_, W, D> {
    fn statuses(&self) -> &[AssignStatus] {
        &self.statuses
    }

    fn print_json(&self, device: &Device, seconds: Seconds) -> Result<()> {
        let problems = Problems::new(&self.problems, &self.statuses, self.input.is_batch());
        print_json(&Answer { problems, method: self.method.name(), device: device.id(), seconds })
    }

    fn print_table(&self, device: &Device) -> Result<()> {
        if self.input.is_batch() {
            let lines = self.problems.iter().enumerate().map(|(number, one)| {
                let total = one.cost.map_or_else(|| "none".to_owned(), |cost| cost.to_string());
                vec![number.to_string(), one.status.clone(), one.pairs.len().to_string(), total]
            });
            let summary = format!("optimal: {} of {} problems", lines.len() - self.unsolved(), lines.len());
            return print_summary(
                (&["problem", "status", "pairs", "cost"], "rlrr"),
                lines,
                "problems",
                &summary,
                device,
            );
        }
        let Problem { status, cost, pairs, unmatched_rows, unmatched_columns, .. } = &self.problems[0];
        let (count, rows, columns) = (pairs.len(), unmatched_rows.len(), unmatched_columns.len());
        let summary = cost.map_or_else(
            || INFEASIBLE.to_owned(),
            |cost| {
                format!("{status}: cost {cost}; pairs: {count}; unmatched rows: {rows}, columns: {columns}")
            },
        );
        let lines = pairs.iter().map(|&pair| self.input.cells(0, pair).map(|cell| printable(&cell)).to_vec());
        print_summary((&["row", "column", "cost"], "llr"), lines, "pairs", &summary, device)
    }

    fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        let shape = &self.input.data.shape;
        let matchings = self.problems.iter().enumerate().map(|(number, one)| (number, 1, &one.pairs[..]));
        self.input.write(file, (&shape[..shape.len() - 1], &self.column_of_row), false, matchings)
    }
}
