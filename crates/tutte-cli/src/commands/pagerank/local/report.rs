//! Estimated scores as a table, as JSON and as a file.

use anyhow::Result;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{LocalPageRank, LocalPageRankMethod, PageRankStatus, ScoreEstimate};
use tutte_io::CellType::{Real, Text};

use crate::commands::pagerank::report::status_words;
use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, print, print_json, table};
use crate::rows::write_rows;
use crate::terminal::printable;

const COLUMNS: [&str; 4] = ["vertex", "score", "low", "high"];

pub struct Estimates {
    rows: Vec<Row>,
    status: PageRankStatus,
    is_full: bool,
    walks: u64,
    pushes: u64,
}

#[derive(Serialize)]
struct Row {
    vertex: String,
    score: f64,
    low: f64,
    high: f64,
}

#[derive(Serialize)]
struct Answer<'a> {
    status: String,
    method: &'static str,
    walks: u64,
    pushes: u64,
    device: &'a str,
    seconds: Seconds,
    estimates: &'a [Row],
}

impl Row {
    fn numbers(&self) -> [f64; 3] {
        [self.score, self.low, self.high]
    }
}

impl Estimates {
    pub fn new(found: LocalPageRank, vertices: impl Iterator<Item = String>) -> Self {
        let LocalPageRank { estimates, status, method, walks, pushes, .. } = found;
        let row = |(vertex, ScoreEstimate { score, low, high, .. })| Row { vertex, score, low, high };
        let rows = vertices.zip(estimates).map(row).collect();
        Self { rows, status, is_full: method == LocalPageRankMethod::Full, walks, pushes }
    }

    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        let rows = self.rows.iter();
        file.write(|output| match file.kind {
            Kind::Npy => Ok(Array2::from(rows.map(Row::numbers).collect::<Vec<_>>()).write_npy(output)?),
            kind => {
                let columns: Vec<_> = COLUMNS.into_iter().zip([Text, Real, Real, Real]).collect();
                write_rows(kind, output, &columns, rows.map(|row| (&row.vertex, row.numbers())))
            }
        })
    }

    pub fn print_json(&self, device: &str, seconds: Seconds) -> Result<()> {
        let Self { walks, pushes, .. } = *self;
        let (status, method) = (self.status.to_string(), if self.is_full { "full" } else { "walks" });
        print_json(&Answer { status, method, walks, pushes, device, seconds, estimates: &self.rows })
    }

    /// Below the table it says how far the error and the confidence that were asked for hold.
    pub fn print_table(&self, device: &str, relative_error: f64, confidence: f64) -> Result<()> {
        let line = |row: &Row| {
            [printable(&row.vertex)]
                .into_iter()
                .chain(row.numbers().map(|value| format!("{value:.4e}")))
                .collect()
        };
        let lines: Vec<Vec<String>> =
            [COLUMNS.map(str::to_owned).to_vec()].into_iter().chain(self.rows.iter().map(line)).collect();
        let [error, confidence] = [relative_error, confidence].map(|part| (100.0 * part) as f32);
        let is_relative = |row: &Row| row.high - row.low <= 2.0 * relative_error * row.high;
        print(|output| {
            table(output, "lrrr", &lines)?;
            match self.status {
                PageRankStatus::Converged if self.rows.iter().all(is_relative) => {
                    write!(output, "\nwithin {error}%")
                }
                PageRankStatus::Converged => write!(output, "\nwithin {error}% or 1e-12"),
                status => write!(output, "\nwider than asked, as it {}", status_words(status)),
            }?;
            match self.is_full {
                true => writeln!(output, "; the intervals are certain, by the full solve; on {device}"),
                false => writeln!(output, "; {confidence}% confidence, by {} walks; on {device}", self.walks),
            }
        })
    }
}
