//! `tutte matrix`

mod report;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tutte::{DistanceMatrixOptions, SearchStatus, Tensor, distance_matrix};
use tutte_io::{Places, read_vertices};

use self::report::Found;
use crate::Common;
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::{GraphForm, GraphInput};
use crate::method::Method;
use crate::network::{BatchFlags, HostNetwork, Uploaded};
use crate::output::{Seconds, timed};
use crate::search::{Cost, Limits, Search};
use crate::table_flags::{file_flags, further_flags};
use crate::terminal::Terminal;

file_flags!(SourceFlags, "sources");
file_flags!(TargetFlags, "targets");

#[derive(Args)]
#[command(allow_negative_numbers = true, after_help = further_flags(&["sources", "targets"]))]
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
    source_flags: SourceFlags,
    #[command(flatten)]
    target_flags: TargetFlags,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    input: GraphInput,
    #[command(flatten)]
    form: GraphForm,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    arguments.output.as_ref().map(OutputFile::require_writable).transpose()?;
    let in_file = || arguments.input.graph.display().to_string();
    let mut seconds = Seconds::default();
    let mut host_network = timed(&mut seconds.read, || HostNetwork::read(&arguments.input, terminal))?;
    let listed = |flag, ids: &[String], file: &Option<PathBuf>, options| match file {
        Some(file) => terminal.read(file, |file| read_vertices(file, host_network.places(), &options)),
        None => ids
            .iter()
            .map(|id| arguments.input.vertex(host_network.places(), flag, id))
            .collect::<Result<Vec<_>>>(),
    };
    let shared = || arguments.input.table.shared();
    let sources =
        listed("--from", &arguments.from, &arguments.sources, arguments.source_flags.over(shared()))?;
    let targets = listed("--to", &arguments.to, &arguments.targets, arguments.target_flags.over(shared()))?;
    let targets = if targets.is_empty() { sources.clone() } else { targets };

    let counting = host_network.counting();
    let uploaded =
        timed(&mut seconds.upload, || host_network.upload(&arguments.form, common, sources.len(), terminal))
            .with_context(in_file)?;
    let places = host_network.places();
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
        let [sources, targets] = [&self.sources, &self.targets]
            .map(|vertices| vertices.iter().map(|&vertex| self.places.name(vertex)).collect());
        let (searched, status, method) = (found.searched, found.status, found.method.name());
        Ok(self.give(&Found { distances, sources, targets, searched, status, method }))
    }
}

impl Matrix<'_> {
    fn give<D: Cost>(&mut self, found: &Found<D>) -> Result<()> {
        if found.status != SearchStatus::Complete {
            let [sources, targets] = found.searched;
            self.terminal.warn(&format!(
                "the search stopped early, so only the distances from the first {sources} sources to the first {targets} targets are known"
            ));
        }
        self.terminal
            .unless_interrupted(self.arguments.output.as_ref())
            .map(|file| found.write(file))
            .transpose()?;
        self.terminal.clear();
        let device = self.uploaded.device().id();
        match self.common.json {
            true => found.print_json(device, std::mem::take(&mut self.seconds)),
            false => found.print_table(device),
        }
    }
}
