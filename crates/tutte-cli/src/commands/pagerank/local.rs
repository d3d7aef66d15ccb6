//! `tutte local-pagerank`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{
    LocalPageRank, LocalPageRankMethod, LocalPageRankOptions, PageRankStatus, Tensor, local_pagerank,
};
use tutte_io::CellType::{Real, Text};
use tutte_io::{Places, read_vertices};

use super::report::status_words;
use super::seeds::SeedFlags;
use super::{damping, named};
use crate::file::{KINDS, Kind, OutputFile};
use crate::flags::{bytes, seconds};
use crate::graph_input::{GraphInput, upload};
use crate::output::{Seconds, print, print_json, table, timed};
use crate::rows::write_rows;
use crate::terminal::{Terminal, printable};
use crate::work::Work;
use crate::{Common, devices};

const COLUMNS: [&str; 4] = ["vertex", "score", "low", "high"];

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A vertex whose score to estimate; repeat it for several
    #[arg(long, value_name = "ID", required_unless_present = "vertices", allow_hyphen_values = true)]
    vertex: Vec<String>,
    /// A file of more such vertices, one on each line
    #[arg(long, value_name = "FILE")]
    vertices: Option<PathBuf>,
    /// How far an estimate may be from its score, such as 0.1 or 10%
    #[arg(long, value_name = "E", default_value = "0.1", value_parser = part)]
    relative_error: f64,
    /// How often each vertex's interval must hold its score
    #[arg(long, value_name = "C", default_value = "0.95", value_parser = part)]
    confidence: f64,
    /// How to find the scores; auto takes the full solve where that is cheaper
    #[arg(long, default_value = "auto")]
    method: Method,
    /// The probability of following an edge, at least 0 and below 1
    #[arg(long, value_name = "D", default_value_t = 0.85, value_parser = damping)]
    damping: f64,
    #[command(flatten)]
    seeds: SeedFlags,
    /// The same seed gives the same estimates on one device
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop after this long, with wider intervals
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The most device memory for a backward push, such as 8GiB
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    memory_budget: Option<u64>,
    /// Write the estimates to a .csv or .parquet file, or each score, low and high to a .npy file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    input: GraphInput,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Auto,
    Walks,
    Full,
}

fn part(text: &str) -> Result<f64, String> {
    crate::flags::part(|part| part > 0.0 && part < 1.0, "above 0 and below 1")(text)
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
    status: &'static str,
    method: &'static str,
    walks: u64,
    pushes: u64,
    device: &'a str,
    seconds: Seconds,
    estimates: &'a [Row],
}

impl Arguments {
    fn options(&self) -> LocalPageRankOptions {
        let options =
            LocalPageRankOptions::default().relative_error(self.relative_error).confidence(self.confidence);
        let options = self
            .memory_budget
            .into_iter()
            .fold(options.damping(self.damping).seed(self.seed), LocalPageRankOptions::memory_budget);
        match self.method {
            Method::Auto => options,
            Method::Walks => options.method(LocalPageRankMethod::Walks),
            Method::Full => options.method(LocalPageRankMethod::Full),
        }
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let (Arguments { input, output, .. }, mut seconds) = (arguments, Seconds::default());
    output.as_ref().map(OutputFile::require_writable).transpose()?;
    let data = timed(&mut seconds.read, || input.read(terminal))?;
    let (ids, in_file) = (&data.ids, || input.graph.display().to_string());
    let asked = arguments.vertex.iter().map(|name| input.vertex(Places::Graph(ids), "--vertex", name));
    let mut vertices = asked.collect::<Result<Vec<_>>>()?;
    vertices.extend(
        arguments
            .vertices
            .iter()
            .map(|path| terminal.read(path, |path| read_vertices(path, Places::Graph(ids))))
            .next()
            .transpose()?
            .into_iter()
            .flatten(),
    );
    let landing = arguments.seeds.read(input, ids, terminal)?;
    ensure!(
        landing.sets.as_ref().is_none_or(|sets| sets.names().len() == 1),
        "local-pagerank takes one set of seeds, and the file has several"
    );

    terminal.stage("building the graph");
    let graph = timed(&mut seconds.upload, || {
        upload(
            &devices::open(&common.device, Work::ranking(data.edges.len(), 1), terminal)?,
            ids.len(),
            data.edges,
            data.weights,
        )
        .with_context(in_file)
    })?;
    let found = timed(&mut seconds.solve, || {
        let options = landing.personalize(
            &graph,
            arguments.options(),
            LocalPageRankOptions::personalization,
            LocalPageRankOptions::personalization,
        )?;
        let vertices = Tensor::from_slice(graph.device(), &vertices)?;
        terminal.solve("estimating", arguments.time_limit, |control| {
            local_pagerank(&graph, &vertices, &options.control(control))
        })
    });
    let LocalPageRank { estimates, status, method, walks, pushes, .. } =
        found.map_err(|error| named(error, ids)).with_context(in_file)?;
    let row = |(&vertex, own): (&u32, tutte::ScoreEstimate)| Row {
        vertex: ids.name(vertex as usize),
        score: own.score,
        low: own.low,
        high: own.high,
    };
    let rows: Vec<_> = vertices.iter().zip(estimates).map(row).collect();

    terminal.unless_interrupted(output.as_ref()).map(|file| write(file, &rows)).transpose()?;
    terminal.clear();
    let (device, is_full) = (graph.device().id(), method == LocalPageRankMethod::Full);
    if common.json {
        let (status, method) = (status_words(status).0, if is_full { "full" } else { "walks" });
        return print_json(&Answer { status, method, walks, pushes, device, seconds, estimates: &rows });
    }
    let line = |row: &Row| {
        [printable(&row.vertex)]
            .into_iter()
            .chain([row.score, row.low, row.high].map(|value| format!("{value:.4e}")))
            .collect()
    };
    let lines: Vec<Vec<String>> =
        [COLUMNS.map(str::to_owned).to_vec()].into_iter().chain(rows.iter().map(line)).collect();
    let percent = |part: f64| (100.0 * part) as f32;
    print(|output| {
        table(output, "lrrr", &lines)?;
        let is_relative = |row: &Row| row.high - row.low <= 2.0 * arguments.relative_error * row.high;
        match status {
            PageRankStatus::Converged if !rows.iter().all(is_relative) => {
                write!(output, "\nwithin {}% or 1e-12", percent(arguments.relative_error))
            }
            PageRankStatus::Converged => write!(output, "\nwithin {}%", percent(arguments.relative_error)),
            _ => write!(output, "\nwider than asked, as it {}", status_words(status).1),
        }?;
        match is_full {
            true => writeln!(output, "; the intervals are certain, by the full solve; on {device}"),
            false => writeln!(
                output,
                "; {}% confidence, by {walks} walks; on {device}",
                percent(arguments.confidence)
            ),
        }
    })
}

fn write(file: &OutputFile<Kind>, rows: &[Row]) -> Result<()> {
    let numbers = |row: &Row| [row.score, row.low, row.high];
    file.write(|output| match file.kind {
        Kind::Npy => Ok(Array2::from(rows.iter().map(numbers).collect::<Vec<_>>()).write_npy(output)?),
        kind => {
            let columns: Vec<_> = COLUMNS.into_iter().zip([Text, Real, Real, Real]).collect();
            write_rows(kind, output, &columns, rows.iter().map(|row| (&row.vertex, numbers(row))))
        }
    })
}
