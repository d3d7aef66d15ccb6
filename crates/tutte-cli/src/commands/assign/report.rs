//! An assignment as a table, as JSON and as a file.

use std::fmt::Display;
use std::str::FromStr;

use anyhow::Result;
use ndarray::ArrayViewD;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{AssignMethod, AssignStatus, Assignment, Device, Element, Total};
use tutte_io::CellType::{Text, Whole};
use tutte_io::CostData;

use crate::file::{Kind, OutputFile};
use crate::method::Method;
use crate::output::{Seconds, print, print_json, table};
use crate::per_vertex::TABLE_ROWS;
use crate::rows::{cell_type, write_rows};
use crate::terminal::printable;

/// A type of costs that the command can read and give.
pub trait Amount: Element + Display + FromStr + Serialize {
    /// Whether it is what the library gives for a total past the type's range.
    fn is_saturated(self) -> bool;
    fn wide_sum<D>(costs: impl Iterator<Item = Self>) -> Sum<D>;
}

macro_rules! amounts {
    ($($amount:ty => $kind:ident($wide:ty)),*) => {$(
        impl Amount for $amount {
            fn is_saturated(self) -> bool {
                self == Self::MAX || self == Self::MIN
            }

            fn wide_sum<D>(costs: impl Iterator<Item = Self>) -> Sum<D> {
                Sum::$kind(costs.map(<$wide>::from).sum())
            }
        }
    )*};
}

amounts!(i32 => Whole(i128), i64 => Whole(i128), f32 => Real(f64), f64 => Real(f64));

/// A total, in a wider type if its own is too narrow.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum Sum<D> {
    Own(D),
    Whole(i128),
    Real(f64),
}

impl<D: Display> Display for Sum<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Own(total) => total.fmt(f),
            Self::Whole(total) => total.fmt(f),
            Self::Real(total) => write!(f, "{total:e}"),
        }
    }
}

pub struct Matched<'a, W, D> {
    data: &'a CostData,
    values: &'a [W],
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
    labels: Option<Vec<[Option<&'a str>; 2]>>,
    unmatched_rows: Vec<usize>,
    unmatched_columns: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Problems<'a, D> {
    One(&'a Problem<'a, D>),
    Batch { status: &'a str, problems: &'a [Problem<'a, D>] },
}

#[derive(Serialize)]
struct Answer<'a, D> {
    #[serde(flatten)]
    problems: Problems<'a, D>,
    method: &'static str,
    device: &'a str,
    seconds: Seconds,
}

impl<'a, W: Amount, D: Total + Amount> Matched<'a, W, D> {
    pub fn new(answer: &Assignment<D>, data: &'a CostData, values: &'a [W]) -> tutte::Result<Self> {
        let (column_of_row, row_of_column) = (answer.column_of_row.to_vec()?, answer.row_of_column.to_vec()?);
        let [rows, columns] = sides(data);
        let label =
            |side: usize, index: usize| data.labels[side].as_ref().map(|labels| labels[index].as_str());
        let unmatched = |mates: &[i32]| (0..mates.len()).filter(|&own| mates[own] < 0).collect();
        let found =
            answer.statuses()?.into_iter().zip(answer.costs.to_vec()?).zip(answer.pairs()?).enumerate();
        let problems = found.map(|(number, ((status, cost), pairs))| Problem {
            status: status.to_string(),
            cost: (status != AssignStatus::Infeasible).then(|| match cost.is_saturated() {
                true => W::wide_sum(pairs.iter().filter_map(|&pair| Some(values[data.place(number, pair)?]))),
                false => Sum::Own(cost),
            }),
            labels: data
                .labels
                .iter()
                .any(Option::is_some)
                .then(|| pairs.iter().map(|&[row, column]| [label(0, row), label(1, column)]).collect()),
            pairs,
            unmatched_rows: unmatched(&column_of_row[number * rows..][..rows]),
            unmatched_columns: unmatched(&row_of_column[number * columns..][..columns]),
        });
        Ok(Self { data, values, problems: problems.collect(), column_of_row, method: answer.method })
    }

    pub fn unsolved(&self) -> usize {
        self.problems.iter().filter(|one| one.status != "optimal").count()
    }

    fn is_batch(&self) -> bool {
        self.data.shape.len() == 3
    }

    fn columns(&self) -> &'static [&'static str] {
        &["problem", "row", "column", "cost"][usize::from(!self.is_batch())..]
    }

    /// Each pair, by its labels where there are any.
    fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        let name = |side: usize, index: usize| {
            self.data.labels[side].as_ref().map_or_else(|| index.to_string(), |labels| labels[index].clone())
        };
        let pairs = self
            .problems
            .iter()
            .enumerate()
            .flat_map(|(number, problem)| problem.pairs.iter().map(move |pair| (number, *pair)));
        pairs.filter_map(move |(number, [row, column])| {
            let cost = self.values[self.data.place(number, [row, column])?];
            Some(
                [number.to_string(), name(0, row), name(1, column), cost.to_string()]
                    [usize::from(!self.is_batch())..]
                    .to_vec(),
            )
        })
    }

    pub fn print_json(&self, device: &Device, seconds: Seconds) -> Result<()> {
        let problems = if self.is_batch() {
            // The batch has the status of a problem that was cut short, or else of one that has no answer.
            let statuses = self.problems.iter().map(|one| one.status.as_str());
            let status = statuses
                .max_by_key(|&status| (status != "optimal", status != "infeasible"))
                .unwrap_or("optimal");
            Problems::Batch { status, problems: &self.problems }
        } else {
            Problems::One(&self.problems[0])
        };
        print_json(&Answer { problems, method: self.method.name(), device: device.id(), seconds })
    }

    pub fn print_table(&self, device: &Device) -> Result<()> {
        let total = |problem: &Problem<'_, D>| {
            problem.cost.map_or_else(|| "none".to_owned(), |cost| cost.to_string())
        };
        let (header, align, lines, count, things): (&[&str], _, Vec<Vec<String>>, _, _) =
            match &self.problems[..] {
                [only] if !self.is_batch() => {
                    let rows = self
                        .rows()
                        .take(TABLE_ROWS)
                        .map(|cells| cells.iter().map(|cell| printable(cell)).collect());
                    (self.columns(), "llr", rows.collect(), only.pairs.len(), "pairs")
                }
                all => {
                    let row = |(number, one): (usize, &Problem<'_, D>)| {
                        vec![number.to_string(), one.status.clone(), one.pairs.len().to_string(), total(one)]
                    };
                    (
                        &["problem", "status", "pairs", "cost"],
                        "rlrr",
                        all.iter().enumerate().take(TABLE_ROWS).map(row).collect(),
                        all.len(),
                        "problems",
                    )
                }
            };
        print(|output| {
            if count > 0 {
                table(
                    output,
                    align,
                    &[vec![header.iter().map(|&name| name.to_owned()).collect()], lines].concat(),
                )?;
                writeln!(output)?;
            }
            match &self.problems[..] {
                [only] if !self.is_batch() && only.cost.is_none() => {
                    write!(
                        output,
                        "infeasible: forbidden pairs rule out a full matching, and --partial gives the best there is"
                    )?;
                }
                [only] if !self.is_batch() => {
                    let (rows, columns) = (only.unmatched_rows.len(), only.unmatched_columns.len());
                    write!(
                        output,
                        "{}: cost {}; pairs: {count}; unmatched rows: {rows}, columns: {columns}",
                        only.status,
                        total(only)
                    )?;
                }
                all => write!(output, "optimal: {} of {count} problems", all.len() - self.unsolved())?,
            }
            let rest = if count > TABLE_ROWS {
                format!("; --json and --output give all {things}")
            } else {
                String::new()
            };
            writeln!(output, "; on {}{rest}", device.id())
        })
    }

    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        file.write(|output| match file.kind {
            Kind::Npy => {
                let shape = &self.data.shape[..self.data.shape.len() - 1];
                Ok(ArrayViewD::from_shape(shape, &self.column_of_row)?.write_npy(output)?)
            }
            kind => {
                let [row, column] =
                    self.data.labels.each_ref().map(|labels| if labels.is_some() { Text } else { Whole });
                let types =
                    [Whole, row, column, cell_type::<W>()].into_iter().skip(usize::from(!self.is_batch()));
                write_rows(
                    kind,
                    output,
                    &self.columns().iter().copied().zip(types).collect::<Vec<_>>(),
                    self.rows(),
                )
            }
        })
    }
}

fn sides(data: &CostData) -> [usize; 2] {
    [data.shape[data.shape.len() - 2], data.shape[data.shape.len() - 1]]
}
