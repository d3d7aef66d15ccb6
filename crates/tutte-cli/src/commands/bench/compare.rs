//! `tutte bench compare`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use super::report::{milliseconds, three_digits};
use super::stored::{self, Timing};
use crate::Common;
use crate::file::OutputFile;
use crate::output::{print, print_json, table};
use crate::picture::{PICTURES, Picture};
use crate::terminal::{Terminal, printable};

/// More than a table or a chart can show.
const MOST_COLUMNS: usize = 32;
const MOST_ROWS: usize = 256;

#[derive(Args)]
pub struct Arguments {
    /// Reports from `tutte bench --output`; each device in them is a column, and the first is the base
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// Draw a chart, as .svg or .png
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(PICTURES))]
    plot: Option<OutputFile<Picture>>,
}

#[derive(Serialize)]
pub struct Comparison {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Column {
    file: String,
    device: String,
    name: String,
    /// The geometric mean of its ratios.
    mean: Option<f64>,
}

/// Times are compared only for the same input.
#[derive(Serialize)]
pub struct Row {
    pub workload: String,
    input: String,
    seconds: Vec<Option<f64>>,
    /// Each column's time ÷ the first's.
    pub ratios: Vec<Option<f64>>,
}

impl Comparison {
    fn of(reports: &[PathBuf], terminal: &Terminal) -> Result<Self> {
        let (mut columns, mut times) = (Vec::new(), IndexMap::<_, [Option<f64>; MOST_COLUMNS]>::new());
        for path in reports {
            let (report, file) = (stored::read(path)?, path.display().to_string());
            if report.complete == Some(false) {
                terminal.warn(&format!("{file}: its run was stopped, so it lacks some workloads"));
            }
            for named in report.devices {
                ensure!(columns.len() < MOST_COLUMNS, "at most {MOST_COLUMNS} devices can be compared");
                for Timing { workload, device, input, seconds, checked } in
                    report.results.iter().filter(|own| own.device == named.id)
                {
                    if !checked {
                        terminal.warn(&format!(
                            "{file}: {workload} gave a wrong answer on {device}, and is left out"
                        ));
                        continue;
                    }
                    let earlier = times.entry((workload.clone(), input.clone())).or_default()[columns.len()]
                        .replace(*seconds);
                    ensure!(earlier.is_none(), "{file}: {workload} has two results on {device}");
                    ensure!(times.len() <= MOST_ROWS, "at most {MOST_ROWS} workloads can be compared");
                }
                columns.push(Column { file: file.clone(), device: named.id, name: named.name, mean: None });
            }
        }
        ensure!(columns.len() > 1, "a comparison takes two reports, or one with two devices");
        let row = |((workload, input), times): (_, [Option<f64>; MOST_COLUMNS])| {
            let seconds = times[..columns.len()].to_vec();
            Row {
                workload,
                input,
                ratios: seconds.iter().map(|&own| Some(own? / seconds[0]?)).collect(),
                seconds,
            }
        };
        let rows: Vec<_> = times.into_iter().map(row).collect();
        for (at, column) in columns.iter_mut().enumerate() {
            let logs: Vec<_> = rows.iter().filter_map(|row| row.ratios[at]).map(f64::ln).collect();
            column.mean = (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        }
        ensure!(
            columns[1..].iter().any(|column| column.mean.is_some()),
            "{}: no other device ran one of the inputs of {}; run all with the same --size",
            columns[0].file,
            columns[0].device
        );
        Ok(Self { columns, rows })
    }

    /// A column's device, and its file where that is needed to tell it from another.
    pub fn label(&self, at: usize) -> String {
        let Column { file, device, name, .. } = &self.columns[at];
        let alike = self.columns.iter().filter(|other| (&other.device, &other.name) == (device, name));
        printable(&if alike.count() > 1 {
            format!("{name}, {device}, in {file}")
        } else {
            format!("{name}, {device}")
        })
    }

    fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut rows = vec![vec!["workload".to_owned(), "input".to_owned()]];
        for at in 0..self.columns.len() {
            writeln!(output, "{}: {}", at + 1, self.label(at))?;
            rows[0].extend([format!("{}, ms", at + 1), format!("{} ÷ 1", at + 1)]);
        }
        let cells = |seconds: Option<f64>, ratio: Option<f64>| {
            [seconds.map(milliseconds), ratio.map(three_digits)].map(Option::unwrap_or_default)
        };
        for Row { workload, input, seconds, ratios } in &self.rows {
            let times = seconds.iter().zip(ratios).flat_map(|(&seconds, &ratio)| cells(seconds, ratio));
            rows.push([printable(workload), printable(input)].into_iter().chain(times).collect());
        }
        let means = self.columns.iter().flat_map(|column| cells(None, column.mean));
        rows.push(["geometric mean".to_owned(), String::new()].into_iter().chain(means).collect());
        // The base's ratio to itself says nothing.
        rows.iter_mut().for_each(|row| drop(row.remove(3)));
        writeln!(output)?;
        table(output, &format!("ll{}", "r".repeat(2 * self.columns.len() - 1)), &rows)
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let comparison = Comparison::of(&arguments.reports, terminal)?;
    arguments.plot.iter().try_for_each(|file| super::chart::write(file, &comparison))?;
    if common.json { print_json(&comparison) } else { print(|output| comparison.write(output)) }
}
