//! `tutte pagerank`

pub mod local;
mod report;
mod seeds;
mod sets;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tutte::{
    Device, ElementType, Error, Graph, PageRank, PageRankBatchOptions, PageRankOptions, ShardedGraph, Work,
    pagerank_batch, pagerank_f64_in, pagerank_in,
};
use tutte_io::{Ids, Labelling, Weights};

use self::report::Ranking;
use self::seeds::{SeedFlags, Teleport};
use self::sets::Rankings;
use crate::Common;
use crate::file::{KINDS, Kind, OutputFile};
use crate::flags::{bytes, number, seconds};
use crate::graph_input::{GraphForm, GraphInput};
use crate::output::{Seconds, timed};
use crate::per_vertex::{TABLE_ROWS, check_file};
use crate::ranks::{self, Ranks};
use crate::shards::{self, ShardFlags};
use crate::table_flags::further_flags;
use crate::terminal::Terminal;

#[derive(Args)]
#[command(allow_negative_numbers = true, after_help = further_flags(&["personalize"]))]
pub struct Arguments {
    /// The probability of following an edge, at least 0 and below 1
    #[arg(long, value_name = "D", default_value_t = 0.85, value_parser = damping)]
    damping: f64,
    /// Stop once the scores' total (L1) error is sure to be within this
    #[arg(long, value_name = "T", default_value = "1e-5", value_parser = number(|t| t > 0.0, "positive"))]
    tolerance: f64,
    /// Take exactly this many power steps from equal scores; sets of seeds start from their seeds
    #[arg(long, value_name = "N", conflicts_with = "tolerance")]
    iterations: Option<u64>,
    #[command(flatten)]
    seeds: SeedFlags,
    /// Print only the K highest scores; by default a table has 20, and JSON all
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Write all scores to a .csv or .parquet file (highest first) or a .npy file (by ascending id)
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    /// Stop solving after this long, with the best scores so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The most device memory for the sets of --personalize-file, such as 8GiB
    #[arg(long, value_name = "SIZE", requires = "personalize_file", value_parser = bytes)]
    memory_budget: Option<u64>,
    #[command(flatten)]
    pub shards: ShardFlags,
    #[command(flatten)]
    input: GraphInput,
    #[command(flatten)]
    form: GraphForm,
}

/// The vertices that a table shows for each set of seeds.
const SET_ROWS: usize = 5;

fn damping(text: &str) -> Result<f64, String> {
    number(|damping| (0.0..1.0).contains(&damping), "at least 0 and below 1")(text)
}

impl Arguments {
    fn options(&self) -> PageRankOptions {
        let options = PageRankOptions::default().damping(self.damping).tolerance(self.tolerance);
        self.iterations.into_iter().fold(options, PageRankOptions::iterations)
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    ranks::run(arguments.shards.mpi, terminal, |ranks| rank(arguments, ranks, common, terminal))
}

fn rank(arguments: &Arguments, ranks: &mut Ranks, common: &Common, terminal: &Terminal) -> Result<()> {
    let file = arguments.output.as_ref().filter(|_| ranks.is_first());
    file.map(OutputFile::require_writable).transpose()?;
    let mut seconds = Seconds::default();
    let mut data = timed(&mut seconds.read, || arguments.input.read_part(ranks, |_| {}, terminal))?;
    let (ids, edges, weights) = (&data.ids, &data.edges, &data.weights);
    let teleport = arguments.seeds.read(&arguments.input, ids, terminal)?;
    let in_file = || arguments.input.graph.display().to_string();
    arguments.shards.refuse_with(teleport.sets.is_some(), "sets of seeds are ranked")?;

    check_file(file, ids, terminal).with_context(in_file)?;

    terminal.stage("building the graph");
    let work = Work::ranking(edges.len(), teleport.sets.as_ref().map_or(1, |sets| sets.names().len()));
    // Sets of seeds are ranked in f32 on any device.
    let (is_weighted, is_single) = (weights.is_some() || !teleport.seeds.is_empty(), teleport.sets.is_none());
    let needs_f64 =
        |gpu: &Device| is_single && !arguments.options().suits_f32_on(gpu.info().backend, is_weighted);
    let needed = PageRank::peak_memory(ids.len(), edges.len(), weights.is_some(), ElementType::F32);
    let suits = |gpu: &Device| {
        (gpu.supports(ElementType::F64) || weights.as_ref().is_none_or(add_up_in_f32))
            && gpu.require_memory(needed).is_ok()
    };
    let open = || arguments.shards.open((ranks, common, terminal), work, needs_f64, suits);
    let placed = timed(&mut seconds.upload, open)?;
    let device = &placed.devices()[0];
    if !arguments.shards.are_given() && !ShardedGraph::is_needed(device, edges.len()) {
        device.require_memory(needed).with_context(in_file)?;
    }
    if let Some(sets) = &teleport.sets {
        let graph =
            timed(&mut seconds.upload, || arguments.form.upload(&mut data, device)).with_context(in_file)?;
        let ids = data.ids;
        let printed = arguments.top.unwrap_or(if common.json { usize::MAX } else { SET_ROWS });
        let rankings = timed(&mut seconds.solve, || {
            solve_sets(&graph, &teleport, sets, &ids, printed, arguments, terminal)
        });
        let rankings = rankings.map_err(|error| named(error, &ids)).with_context(in_file)?;
        terminal.unless_interrupted(file).map(|file| rankings.write(file)).transpose()?;
        terminal.clear();
        return if common.json {
            rankings.print_json(&graph, printed, seconds)
        } else {
            rankings.print_table(&graph, printed)
        };
    }
    let graph = timed(&mut seconds.upload, || arguments.form.upload_shards(ranks, &mut data, &placed))
        .with_context(in_file)?;
    let (ids, printed) =
        (data.ids, arguments.top.unwrap_or(if common.json { usize::MAX } else { TABLE_ROWS }));
    let ordered = if file.is_some() { usize::MAX } else { printed * usize::from(ranks.is_first()) };
    let mut ranking =
        timed(&mut seconds.solve, || solve(ranks, &graph, &teleport, ordered, arguments, terminal))
            .map_err(|error| named(error, &ids))
            .with_context(in_file)?;
    let shares = arguments.shards.shares(ranks, &graph)?;
    if !ranks.is_first() {
        return Ok(());
    }

    terminal.unless_interrupted(file).map(|file| ranking.write(file, &ids)).transpose()?;
    ranking.keep_top(printed);
    terminal.clear();
    if common.json {
        return ranking.print_json(&graph, &ids, seconds, &shares);
    }
    ranking.print_table(&graph, &ids)
}

/// Whether any vertex's out-weights are sure to add up to what PageRank takes in f32: zero, or 1e-20 to 1e20.
fn add_up_in_f32(weights: &Weights) -> bool {
    match weights {
        Weights::U32(_) => true,
        Weights::I64(all) => all.iter().map(|&weight| weight as f64).sum::<f64>() < 1e19,
        Weights::F64(all) => {
            all.iter().all(|&weight| weight == 0.0 || weight > 1e-19) && all.iter().sum::<f64>() < 1e19
        }
        _ => false,
    }
}

/// Solves in f32, or in f64 where the tolerance or the weights need it and the device has it.
fn solve(
    ranks: &mut Ranks,
    graph: &ShardedGraph,
    teleport: &Teleport,
    top: usize,
    arguments: &Arguments,
    terminal: &Terminal,
) -> tutte::Result<Ranking> {
    let options = teleport.personalize(
        &graph.shards()[0],
        arguments.options(),
        PageRankOptions::personalization,
        PageRankOptions::personalization,
    )?;
    terminal.solve("ranking", arguments.time_limit, |control| {
        let options = options.control(control);
        let has_f64 = shards::supports(graph, ElementType::F64);
        if options.suits_f32(&graph.shards()[0]) || !has_f64 {
            match pagerank_in(ranks, graph, &options) {
                Err(Error::OutWeight { .. }) if has_f64 => {}
                narrow => return Ranking::new(&narrow?, top),
            }
        }
        Ranking::new(&pagerank_f64_in(ranks, graph, &options)?, top)
    })
}

/// A file of rows has as many of each set as `--top` says, and an array has all.
fn solve_sets<'a>(
    graph: &Graph,
    teleport: &Teleport,
    sets: &'a Labelling,
    ids: &'a Ids,
    printed: usize,
    arguments: &Arguments,
    terminal: &Terminal,
) -> tutte::Result<Rankings<'a>> {
    let top = match &arguments.output {
        None => printed,
        Some(file) => arguments.top.filter(|_| file.kind != Kind::Npy).unwrap_or(usize::MAX),
    };
    let options =
        PageRankBatchOptions::default().top(top).damping(arguments.damping).tolerance(arguments.tolerance);
    let options = arguments.iterations.into_iter().fold(options, PageRankBatchOptions::iterations);
    let options = arguments.memory_budget.into_iter().fold(options, PageRankBatchOptions::memory_budget);
    let seeds = teleport.in_sets(sets, graph.device())?;
    let batch = terminal.solve("ranking", arguments.time_limit, |control| {
        pagerank_batch(graph, &seeds, &options.control(control))
    })?;
    Rankings::new(batch, sets.names().collect(), ids)
}

/// Names a vertex in an error as the file does.
fn named(error: Error, ids: &Ids) -> anyhow::Error {
    match error {
        Error::OutWeight { vertex, least, most, element, .. } => {
            anyhow!(
                "the out-weights of vertex `{}` must add up to 0 or to between {least:e} and {most:e} in {element}",
                ids.name(vertex)
            )
        }
        other => other.into(),
    }
}
