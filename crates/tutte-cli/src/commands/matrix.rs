//! `tutte matrix`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{DistanceMatrix, DistanceMatrixOptions, SearchStatus, Tensor, distance_matrix};
use tutte_io::CellType::Text;
use tutte_io::{Places, read_vertices};

use crate::Common;
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::GraphInput;
use crate::method::Method;
use crate::network::{BatchFlags, Terrain, Uploaded};
use crate::output::{Seconds, Streamed, print, print_json, table, timed};
use crate::per_vertex::TABLE_ROWS;
use crate::rows::{cell_type, write_rows};
use crate::search::{Cost, Limits, Search, status_name};
use crate::terminal::{Terminal, printable};

/// The targets that a table shows.
const TABLE_COLUMNS: usize = 8;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A source; repeat it for several
    #[arg(long, value_name = "ID", required_unless_present = "sources", allow_hyphen_values = true)]
    from: Vec<String>,
    /// A file with a source on each line
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    sources: Option<PathBuf>,
    /// A target; repeat it for several. By default the targets are the sources
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    to: Vec<String>,
    /// A file with a target on each line
    #[arg(long, value_name = "FILE", conflicts_with = "to")]
    targets: Option<PathBuf>,
    /// Write the matrix to a .csv or .parquet file, or a .npy file, where no way is the type's greatest value or infinity
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    input: GraphInput,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    arguments.output.as_ref().map(OutputFile::require_writable).transpose()?;
    let in_file = || arguments.input.graph.display().to_string();
    let mut seconds = Seconds::default();
    let mut terrain = timed(&mut seconds.read, || Terrain::read(&arguments.input, terminal))?;
    let listed = |flag, ids: &[String], file: &Option<PathBuf>| match file {
        Some(file) => terminal.read(file, |file| read_vertices(file, terrain.places())),
        None => ids
            .iter()
            .map(|id| arguments.input.vertex(terrain.places(), flag, id))
            .collect::<Result<Vec<_>>>(),
    };
    let sources = listed("--from", &arguments.from, &arguments.sources)?;
    let targets = listed("--to", &arguments.to, &arguments.targets)?;
    let targets = if targets.is_empty() { sources.clone() } else { targets };

    let counting = terrain.counting();
    let uploaded = timed(&mut seconds.upload, || terrain.upload(&common.device, sources.len(), terminal))
        .with_context(in_file)?;
    let places = terrain.places();
    let mut matrix =
        Matrix { arguments, common, terminal, uploaded: &uploaded, places, sources, targets, seconds };
    counting.run(&mut matrix, uploaded.device(), places).with_context(in_file)?
}

struct Matrix<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
    uploaded: &'a Uploaded,
    places: Places<'a>,
    sources: Vec<u32>,
    targets: Vec<u32>,
    seconds: Seconds,
}

#[derive(Serialize)]
struct Answer<'a, Rows> {
    status: &'static str,
    method: &'static str,
    device: &'a str,
    seconds: Seconds,
    sources: Vec<String>,
    targets: Vec<String>,
    searched: [usize; 2],
    distances: Rows,
}

impl Search for Matrix<'_> {
    fn answer<D: Cost>(&mut self) -> tutte::Result<Result<()>> {
        let Self { arguments, terminal, uploaded, sources, targets, .. } = self;
        let mut options = DistanceMatrixOptions::<D>::default().max_distance(arguments.limits.distance());
        if let Some(method) = arguments.batch.method.chosen() {
            options = options.method(method);
        }
        if let Some(bytes) = arguments.batch.memory_budget {
            options = options.memory_budget(bytes);
        }
        let (distances, found) = arguments.limits.search(terminal, &mut self.seconds, |control| {
            let [sources, targets] = [sources, targets].map(|ids| Tensor::from_slice(uploaded.device(), ids));
            let found = distance_matrix(uploaded.network(), &sources?, &targets?, &options.control(control))?;
            tutte::Result::Ok((found.distances.to_ndarray()?, found))
        })?;
        Ok(self.give(&distances, &found))
    }
}

impl Matrix<'_> {
    fn give<D: Cost>(&mut self, distances: &Array2<D>, found: &DistanceMatrix<D>) -> Result<()> {
        let DistanceMatrix { searched, status, method, .. } = *found;
        let [sources, targets] = [&self.sources, &self.targets]
            .map(|vertices| vertices.iter().map(|&vertex| self.places.name(vertex)).collect::<Vec<_>>());
        let rows =
            || distances.outer_iter().map(|row| row.iter().map(|cost| cost.reached()).collect::<Vec<_>>());
        if status != SearchStatus::Complete {
            self.terminal.warn(&format!(
                "the search stopped early, so only the distances from the first {} sources to the first {} targets are known",
                searched[0], searched[1]
            ));
        }
        if let Some(file) = self.terminal.unless_interrupted(self.arguments.output.as_ref()) {
            let to_each = targets.iter().map(|target| (target.as_str(), cell_type::<D>()));
            let columns: Vec<_> = [("from", Text)].into_iter().chain(to_each).collect();
            file.write(|output| match file.kind {
                Kind::Npy => Ok(distances.write_npy(output)?),
                kind => write_rows(kind, output, &columns, sources.iter().zip(rows())),
            })?;
        }
        self.terminal.clear();
        let device = self.uploaded.device().id();
        if self.common.json {
            let (status, method, seconds) =
                (status_name(status), method.name(), std::mem::take(&mut self.seconds));
            return print_json(&Answer {
                status,
                method,
                device,
                seconds,
                sources,
                targets,
                searched,
                distances: Streamed(rows),
            });
        }

        let line = |first: &str, rest: &mut dyn Iterator<Item = String>| {
            [printable(first)].into_iter().chain(rest.take(TABLE_COLUMNS)).collect::<Vec<_>>()
        };
        let mut lines = vec![line("from \\ to", &mut targets.iter().map(|id| printable(id)))];
        let shown = sources.iter().zip(distances.outer_iter()).take(TABLE_ROWS);
        lines.extend(shown.map(|(id, row)| line(id, &mut row.iter().map(|cost| cost.shown()))));
        print(|output| {
            table(output, &format!("l{}", "r".repeat(lines[0].len() - 1)), &lines)?;
            let cut = sources.len() > TABLE_ROWS || targets.len() > TABLE_COLUMNS;
            let ending = match status {
                SearchStatus::Complete => String::new(),
                _ => format!(", of which the first {} × {} were searched", searched[0], searched[1]),
            };
            let rest = if cut { "; --json and --output give all" } else { "" };
            writeln!(output, "\n{} × {} distances{ending}; on {device}{rest}", sources.len(), targets.len())
        })
    }
}
