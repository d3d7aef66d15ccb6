//! `tutte distances`

mod report;
mod signed;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use tutte::{Device, DistanceMethod, DistanceOptions, ElementType, Graph, Tensor, Work, distances};
use tutte_io::{Ids, Places};

use self::report::{Length, Reached};
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::{GraphForm, GraphInput};
use crate::output::{Seconds, timed};
use crate::per_vertex::{TABLE_ROWS, check_file};
use crate::search::{Cost, Counting, Limits, Search};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A source; repeat it for the distance from the nearest of several
    #[arg(long, value_name = "ID", required = true, allow_hyphen_values = true)]
    from: Vec<String>,
    /// Follow edges backwards, which gives each vertex's distance to the sources
    #[arg(long)]
    reversed: bool,
    /// Take negative weights; if the sources reach a cycle of negative weight, that is the answer
    #[arg(long, conflicts_with_all = ["method", "limit", "simple"])]
    negative_weights: bool,
    /// How to search; all methods give the same answer
    #[arg(long, default_value = "auto")]
    method: Method,
    /// Print only the K nearest vertices; by default a table has 20, and JSON all that were reached
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Write all that were reached to a .csv or .parquet file (nearest first), or every distance to a .npy file (by ascending id)
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    input: GraphInput,
    #[command(flatten)]
    form: GraphForm,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Auto,
    NearFar,
    Mask,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let file = arguments.output.as_ref();
    file.map(OutputFile::require_writable).transpose()?;
    let mut seconds = Seconds::default();
    let read = if arguments.negative_weights { GraphInput::read_signed } else { GraphInput::read_to_search };
    let mut data = timed(&mut seconds.read, || read(&arguments.input, terminal))?;
    let (ids, edges, weights) = (&data.ids, &data.edges, &data.weights);
    let sources =
        arguments.from.iter().map(|name| arguments.input.vertex(Places::Graph(ids), "--from", name));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let in_file = || arguments.input.graph.display().to_string();
    check_file(file, ids, terminal).with_context(in_file)?;
    if arguments.negative_weights {
        return signed::search(Answering { arguments, common, terminal, ids, seconds }, &data, &sources)
            .with_context(in_file)?;
    }
    let counting = Counting::of(weights.as_ref());

    terminal.stage("building the graph");
    let device = timed(&mut seconds.upload, || {
        // wgpu would need the mask method, which on a road network is far slower than the CPU.
        let suits = |device: &Device| {
            let is_f32 = counting == Counting::Real && !device.supports(ElementType::F64);
            counting == Counting::Narrow || is_f32 || device.limits().wide_atomics
        };
        devices::open_precise(
            common,
            Work::searching(edges.len(), 1),
            |_| counting == Counting::Real,
            suits,
            terminal,
        )
    })?;
    let graph =
        timed(&mut seconds.upload, || arguments.form.upload(&mut data, &device)).with_context(in_file)?;
    let ids = data.ids;
    let sources = Tensor::from_slice(&device, &sources)?;
    let mut search = Searching {
        answering: Answering { arguments, common, terminal, ids: &ids, seconds },
        graph,
        sources,
    };
    counting.run(&mut search, &device, Places::Graph(&ids)).with_context(in_file)?
}

/// What it takes to give an answer.
struct Answering<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
    ids: &'a Ids,
    seconds: Seconds,
}

struct Searching<'a> {
    answering: Answering<'a>,
    graph: Graph,
    sources: Tensor<u32>,
}

impl Search for Searching<'_> {
    fn answer<D: Cost>(&mut self) -> tutte::Result<Result<()>> {
        let Self { answering: Answering { arguments, terminal, seconds, .. }, graph, sources } = self;
        let limit = arguments.limits.distance::<D>();
        let mut options =
            DistanceOptions::default().max_distance(limit).reversed(arguments.reversed).predecessors(true);
        options = match arguments.method {
            Method::Auto => options,
            Method::NearFar => options.method(DistanceMethod::NearFar),
            Method::Mask => options.method(DistanceMethod::Mask),
        };
        let device = graph.device();
        let falls_to_mask = size_of::<D>() == 8 && device.supports(D::TYPE) && !device.limits().wide_atomics;
        if falls_to_mask && matches!(arguments.method, Method::Auto) {
            terminal.warn("these distances need 64 bits, so wgpu takes the mask method; where paths are long, --device cpu is faster");
        }
        let reached = arguments.limits.search(terminal, seconds, |control| {
            let found = distances(graph, sources, &options.control(control))?;
            let method = if found.method == DistanceMethod::Mask { "mask" } else { "near-far" };
            Reached::new(&found.distances, found.predecessors.as_ref(), D::UNREACHED, found.status, method)
        })?;
        Ok(self.answering.give(&reached, device))
    }
}

impl Answering<'_> {
    fn give<D: Length>(&self, reached: &Reached<D>, device: &Device) -> Result<()> {
        let file = self.terminal.unless_interrupted(self.arguments.output.as_ref());
        file.map(|file| reached.write(file, self.ids)).transpose()?;
        self.terminal.clear();
        if self.common.json {
            return reached.print_json(
                device,
                self.ids,
                self.arguments.top.unwrap_or(usize::MAX),
                self.seconds,
            );
        }
        reached.print_table(device, self.ids, self.arguments.top.unwrap_or(TABLE_ROWS))
    }
}
