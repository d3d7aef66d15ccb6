//! `tutte distances`

mod report;
mod signed;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use tutte::{Device, DistanceMethod, DistanceOptions, ElementType, ShardedGraph, Tensor, Work, distances_in};
use tutte_io::{Ids, Infinite, Places};

use self::report::{Length, Reached};
use crate::Common;
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::{GraphForm, GraphInput};
use crate::output::{Seconds, timed};
use crate::per_vertex::{TABLE_ROWS, check_file};
use crate::ranks::{self, Ranks, Share};
use crate::search::{Cost, Counting, Limits, Search};
use crate::shards::ShardFlags;
use crate::terminal::Terminal;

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
    pub shards: ShardFlags,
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
    ranks::run(arguments.shards.mpi, terminal, |ranks| search(arguments, ranks, common, terminal))
}

fn search(arguments: &Arguments, ranks: &mut Ranks, common: &Common, terminal: &Terminal) -> Result<()> {
    arguments.shards.refuse_with(arguments.negative_weights, "negative weights are searched")?;
    let file = arguments.output.as_ref().filter(|_| ranks.is_first());
    file.map(OutputFile::require_writable).transpose()?;
    let mut seconds = Seconds::default();
    let mut data = timed(&mut seconds.read, || match arguments.negative_weights {
        true => arguments.input.read_signed(terminal),
        false => arguments.input.read_part(ranks, |options| options.infinite = Infinite::NoEdge, terminal),
    })?;
    let (ids, edges, weights) = (&data.ids, &data.edges, &data.weights);
    let sources =
        arguments.from.iter().map(|name| arguments.input.vertex(Places::Graph(ids), "--from", name));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let in_file = || arguments.input.graph.display().to_string();
    check_file(file, ids, terminal).with_context(in_file)?;
    if arguments.negative_weights {
        return signed::search(
            Answering { arguments, common, terminal, ids, seconds, shares: Vec::new() },
            &data,
            &sources,
        )
        .with_context(in_file)?;
    }
    let counting = Counting::of(weights.as_ref());

    terminal.stage("building the graph");
    let placed = timed(&mut seconds.upload, || {
        // wgpu would need the mask method, which on a road network is far slower than the CPU.
        let suits = |device: &Device| {
            let is_f32 = counting == Counting::Real && !device.supports(ElementType::F64);
            counting == Counting::Narrow || is_f32 || device.limits().wide_atomics
        };
        let needs_f64 = |_: &Device| counting == Counting::Real;
        arguments.shards.open((ranks, common, terminal), Work::searching(edges.len(), 1), needs_f64, suits)
    })?;
    let graph = timed(&mut seconds.upload, || arguments.form.upload_shards(ranks, &mut data, &placed))
        .with_context(in_file)?;
    let (ids, sources) = (data.ids, Tensor::from_slice(graph.device(), &sources)?);
    // The distances' type must suit every device.
    let devices = placed.devices();
    let least = devices.iter().find(|device| !device.supports(ElementType::F64)).unwrap_or(&devices[0]);
    let mut search = Searching {
        answering: Answering { arguments, common, terminal, ids: &ids, seconds, shares: Vec::new() },
        ranks,
        graph,
        sources,
    };
    counting.run(&mut search, least, Places::Graph(&ids)).with_context(in_file)?
}

/// What it takes to give an answer.
struct Answering<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
    ids: &'a Ids,
    seconds: Seconds,
    shares: Vec<Share>,
}

struct Searching<'a> {
    answering: Answering<'a>,
    ranks: &'a mut Ranks,
    graph: ShardedGraph,
    sources: Tensor<u32>,
}

impl Search for Searching<'_> {
    fn answer<D: Cost>(&mut self) -> tutte::Result<Result<()>> {
        let Self { answering: Answering { arguments, terminal, seconds, .. }, ranks, graph, sources } = self;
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
            let found = distances_in(*ranks, graph, sources, &options.control(control))?;
            let method = if found.method == DistanceMethod::Mask { "mask" } else { "near-far" };
            Reached::new(&found.distances, found.predecessors.as_ref(), D::UNREACHED, found.status, method)
        })?;
        Ok(arguments.shards.shares(ranks, graph).and_then(|shares| {
            self.answering.shares = shares;
            if self.ranks.is_first() { self.answering.give(&reached, self.graph.device()) } else { Ok(()) }
        }))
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
                &self.shares,
            );
        }
        reached.print_table(device, self.ids, self.arguments.top.unwrap_or(TABLE_ROWS))
    }
}
