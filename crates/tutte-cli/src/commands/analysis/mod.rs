//! The commands that analyse a graph, and the flags and the steps that they share.

pub mod centrality;
pub mod communities;
pub mod forest;
pub mod modularity;
mod report;
pub mod structure;
pub mod summary;

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tutte::{Alone, Control, Device, Error, Graph, ShardedGraph, Work};
use tutte_io::{GraphData, Ids, Weights};

use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::{GraphForm, GraphInput};
use crate::output::{Seconds, timed};
use crate::per_vertex::check_file;
use crate::ranks::{Ranks, Share};
use crate::shards::ShardFlags;
use crate::terminal::Terminal;
use crate::{Common, devices, flags};

#[derive(Args)]
pub struct Allowance {
    /// Stop after this long, with what has been found
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    time_limit: Option<Duration>,
    /// The most memory to take on the device beside the graph, such as 2GiB
    #[arg(long, value_name = "SIZE", value_parser = flags::bytes)]
    memory_budget: Option<u64>,
}

/// Gives a library call's default options a control, and the budget if there is one.
macro_rules! options {
    ($options:ident, $allowed:expr) => {{
        let (control, budget) = $allowed;
        let options = $options::default().control(control);
        budget.into_iter().fold(options, $options::memory_budget)
    }};
}
use options;

/// The flags of a command whose answer is a value for each vertex.
#[derive(Args)]
pub struct VertexArguments {
    /// Print only the first K vertices, or the K largest parts; by default a table has 20, and JSON all
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Write every vertex to a .csv or .parquet table, which --labels takes, or only the values to a .npy file (by ascending id)
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    #[command(flatten)]
    allowance: Allowance,
    #[command(flatten)]
    input: GraphInput,
    #[command(flatten)]
    form: GraphForm,
}

/// What a command makes of weights.
#[derive(Clone, Copy, PartialEq)]
enum WeightUse {
    Ignored,
    Strengths,
    /// An infinite one is no edge, and rounding can change the answer.
    Lengths,
}

/// A command's call, once its graph has been read.
struct Run<'a> {
    common: &'a Common,
    terminal: &'a Terminal,
    input: &'a GraphInput,
    device: Device,
    /// The edges and the weights may have left it for the device.
    data: GraphData,
    seconds: Seconds,
    shares: Vec<Share>,
}

impl<'a> Run<'a> {
    /// Reads the graph, and opens the device that suits its `work`.
    fn start(
        (common, terminal, input): (&'a Common, &'a Terminal, &'a GraphInput),
        read: impl FnOnce() -> Result<GraphData>,
        weights: WeightUse,
        work: impl FnOnce(&GraphData) -> Work,
    ) -> Result<Self> {
        let mut seconds = Seconds::default();
        let data = timed(&mut seconds.read, read)?;
        terminal.stage("building the graph");
        let needs_f64 =
            |_: &Device| weights == WeightUse::Lengths && matches!(data.weights, Some(Weights::F64(_)));
        let device = timed(&mut seconds.upload, || {
            devices::open_precise(common, work(&data), needs_f64, |_| true, terminal)
        })?;
        Ok(Self { common, terminal, input, device, data, seconds, shares: Vec::new() })
    }

    fn ids(&self) -> &Ids {
        &self.data.ids
    }

    fn upload<G>(&mut self, upload: impl FnOnce(&mut GraphData, &Device) -> tutte::Result<G>) -> Result<G> {
        timed(&mut self.seconds.upload, || upload(&mut self.data, &self.device))
            .map_err(|error| self.explained(error))
    }

    /// Runs a solver, which is given a control and the memory budget.
    fn solve<T>(
        &mut self,
        what: &str,
        allowance: &Allowance,
        solver: impl FnOnce((Control, Option<u64>)) -> tutte::Result<T>,
    ) -> Result<T> {
        let solve = || {
            self.terminal
                .solve(what, allowance.time_limit, |control| solver((control, allowance.memory_budget)))
        };
        timed(&mut self.seconds.solve, solve).map_err(|error| self.explained(error))
    }

    /// An error in the words of the file and the flags.
    fn explained(&self, error: Error) -> anyhow::Error {
        let name = |vertex: u32| self.ids().name(vertex as usize);
        let explained = match error {
            Error::Directed { what, .. } => {
                anyhow!(
                    "{what} needs an undirected graph, but some edge is not listed both ways alike; say --undirected"
                )
            }
            Error::NoLength { from, to, .. } => anyhow!(
                "the edge from `{}` to `{}` adds no length to a path: its weight is zero, or too small beside the others; \
                 betweenness needs lengths, and --unweighted counts edges",
                name(from),
                name(to)
            ),
            Error::TooFar { vertex, element, .. } => {
                anyhow!("the distance of vertex `{}` is more than {element} can hold", name(vertex as u32))
            }
            Error::Closeness { vertex, .. } => {
                anyhow!(
                    "the mean distance to `{}` is too long or too short for f32; give the weights in another unit",
                    name(vertex as u32)
                )
            }
            other => other.into(),
        };
        explained.context(self.input.graph.display().to_string())
    }
}

impl VertexArguments {
    /// Reads the graph and puts it on a device.
    fn load<'a>(
        &'a self,
        (common, terminal): (&'a Common, &'a Terminal),
        weights: WeightUse,
        work: impl FnOnce(&GraphData) -> Work,
    ) -> Result<(Run<'a>, Graph)> {
        self.output.as_ref().map(OutputFile::require_writable).transpose()?;
        let read = || {
            let data = match weights {
                WeightUse::Ignored => self.input.read_unweighted(&mut Alone, terminal),
                WeightUse::Strengths => self.input.read(terminal),
                WeightUse::Lengths => self.input.read_to_search(terminal),
            }?;
            check_file(self.output.as_ref(), &data.ids, terminal)
                .with_context(|| self.input.graph.display().to_string())?;
            Ok(data)
        };
        let mut run = Run::start((common, terminal, &self.input), read, weights, work)?;
        let graph = run.upload(|data, device| self.form.upload(data, device))?;
        Ok((run, graph))
    }

    /// The same for this rank's shards of a graph without its weights.
    fn load_shards<'a>(
        &'a self,
        (ranks, common, terminal): (&mut Ranks, &'a Common, &'a Terminal),
        flags: &ShardFlags,
        work: impl FnOnce(&GraphData) -> Work,
    ) -> Result<(Run<'a>, ShardedGraph)> {
        let (file, input) = (self.output.as_ref().filter(|_| ranks.is_first()), &self.input);
        file.map(OutputFile::require_writable).transpose()?;
        let (mut seconds, in_file) = (Seconds::default(), || input.graph.display().to_string());
        let mut data = timed(&mut seconds.read, || input.read_unweighted(ranks, terminal))?;
        check_file(file, &data.ids, terminal).with_context(in_file)?;
        terminal.stage("building the graph");
        let graph = timed(&mut seconds.upload, || {
            let placed = flags.open((ranks, common, terminal), work(&data), |_| false, |_| true)?;
            self.form.upload_shards(ranks, &mut data, &placed).with_context(in_file)
        })?;
        Ok((
            Run {
                common,
                terminal,
                input,
                device: graph.device().clone(),
                data,
                seconds,
                shares: Vec::new(),
            },
            graph,
        ))
    }
}
