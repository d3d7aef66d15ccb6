//! `tutte local-pagerank`

mod report;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use tutte::{
    Device, ElementType, LocalPageRankMethod, LocalPageRankOptions, Rate, Tensor, Work, local_pagerank,
};
use tutte_io::{Places, read_vertices};

use self::report::Estimates;
use super::seeds::SeedFlags;
use super::{damping, named};
use crate::file::{KINDS, Kind, OutputFile};
use crate::flags::{bytes, seconds};
use crate::graph_input::{GraphForm, GraphInput};
use crate::output::{Seconds, timed};
use crate::table_flags::{file_flags, further_flags};
use crate::terminal::Terminal;
use crate::{Common, devices};

file_flags!(VertexFlags, "vertices");

#[derive(Args)]
#[command(allow_negative_numbers = true, after_help = further_flags(&["vertices", "personalize"]))]
pub struct Arguments {
    /// A vertex whose score to estimate; repeat it for several
    #[arg(long, value_name = "ID", required_unless_present = "vertices", allow_hyphen_values = true)]
    vertex: Vec<String>,
    /// A file of more such vertices, one on each line
    #[arg(long, value_name = "FILE")]
    vertices: Option<PathBuf>,
    #[command(flatten)]
    vertex_flags: VertexFlags,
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
    #[command(flatten)]
    form: GraphForm,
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
    let mut data = timed(&mut seconds.read, || input.read(terminal))?;
    let (ids, in_file) = (&data.ids, || input.graph.display().to_string());
    let asked = arguments.vertex.iter().map(|name| input.vertex(Places::Graph(ids), "--vertex", name));
    let mut vertices = asked.collect::<Result<Vec<_>>>()?;
    if let Some(path) = &arguments.vertices {
        let options = arguments.vertex_flags.over(input.table.shared());
        vertices.extend(terminal.read(path, |path| read_vertices(path, Places::Graph(ids), &options))?);
    }
    let teleport = arguments.seeds.read(input, ids, terminal)?;
    ensure!(
        teleport.sets.as_ref().is_none_or(|sets| sets.names().len() == 1),
        "local-pagerank takes one set of seeds, and the file has several"
    );

    terminal.stage("building the graph");
    let graph = timed(&mut seconds.upload, || {
        // Without f64, a full solve may not bound the least scores. The status says so where that happens.
        let suits = |gpu: &Device| common.allow_f32 || gpu.supports(ElementType::F64);
        let device = devices::open_suited(
            &common.device,
            Work::on_edges(data.edges.len(), Rate::LOCAL_PAGERANK),
            suits,
            terminal,
        )?;
        arguments.form.upload(&mut data, &device).with_context(in_file)
    })?;
    let ids = &data.ids;
    let found = timed(&mut seconds.solve, || {
        let options = teleport.personalize(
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
    let found = found.map_err(|error| named(error, ids)).with_context(in_file)?;
    let estimates = Estimates::new(found, vertices.iter().map(|&vertex| ids.name(vertex as usize)));

    terminal.unless_interrupted(output.as_ref()).map(|file| estimates.write(file)).transpose()?;
    terminal.clear();
    match common.json {
        true => estimates.print_json(graph.device().id(), seconds),
        false => estimates.print_table(graph.device().id(), arguments.relative_error, arguments.confidence),
    }
}
