//! `tutte distances`

mod report;

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use tutte::{Backend, DistanceMethod, DistanceOptions, ElementType, Error, Graph, Tensor, distances};
use tutte_io::{Ids, Weights};

use self::report::{Printable, Reached};
use crate::flags::{number, seconds};
use crate::graph_input::{GraphInput, upload};
use crate::output::{OutputFile, Seconds, timed};
use crate::per_vertex::{KINDS, Kind, TABLE_ROWS, check_file};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A source; repeat it for the distance from the nearest of several
    #[arg(long, value_name = "ID", required = true)]
    from: Vec<String>,
    /// Leave out vertices further than this
    #[arg(long, value_name = "DISTANCE", value_parser = |text: &str| number(|limit| limit >= 0.0, "0 or more")(text).map(|_| text.to_owned()))]
    limit: Option<String>,
    /// Follow edges backwards, which gives each vertex's distance to the sources
    #[arg(long)]
    reversed: bool,
    /// How to search; all methods give the same answer
    #[arg(long, default_value = "auto")]
    method: Method,
    /// Print only the K nearest vertices; by default a table has 20, and JSON all that were reached
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Write all that were reached to a .csv file (nearest first), or every distance to a .npy file (by ascending id)
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| OutputFile::parse(path, KINDS)))]
    output: Option<OutputFile<Kind>>,
    /// Stop searching after this long, with the distances found so far and no predecessors
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    input: GraphInput,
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
    let data = timed(&mut seconds.read, || arguments.input.read(terminal))?;
    let (ids, edges, weights) = (data.ids, data.edges, data.weights);
    let sources = arguments.from.iter().map(|name| Ok(arguments.input.vertex(&ids, "--from", name)? as u32));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let in_file = || arguments.input.graph.display().to_string();
    check_file(file, &ids, terminal).with_context(in_file)?;
    let (real, wide) = (matches!(weights, Some(Weights::F64(_))), matches!(weights, Some(Weights::I64(_))));

    terminal.stage("building the graph");
    let device = timed(&mut seconds.upload, || {
        let device = devices::open(&common.device, edges.len(), terminal)?;
        // wgpu would need the mask method, which on a road network is far slower than the CPU.
        let unfit = common.device == "auto" && (real || wide) && device.info().backend == Backend::Wgpu;
        if unfit && cfg!(feature = "cpu") { devices::open("cpu", edges.len(), terminal) } else { Ok(device) }
    })?;
    let graph =
        timed(&mut seconds.upload, || upload(&device, ids.len(), edges, weights)).with_context(in_file)?;
    let sources = Tensor::from_slice(&device, &sources)?;
    let mut search = Search { arguments, common, terminal, graph, sources, ids: &ids, seconds };

    let has_f64 = device.supports(ElementType::F64) && device.supports(ElementType::U64);
    let outcome = match (real, wide) {
        (true, _) if has_f64 => search.answer::<f64>(),
        (true, _) => search.answer::<f32>(),
        (false, true) => search.answer::<u64>(),
        (false, false) => match search.answer::<u32>() {
            Err(Error::TooFar { .. }) => search.answer::<u64>(),
            narrow => narrow,
        },
    };
    outcome.map_err(|error| named(error, &ids)).with_context(in_file)?
}

struct Search<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    terminal: &'a Terminal,
    graph: Graph,
    sources: Tensor<u32>,
    ids: &'a Ids,
    seconds: Seconds,
}

impl Search<'_> {
    /// Searches in `D` and, if that works, gives the answer; the inner result is that of writing it.
    fn answer<D: Printable + FromStr>(&mut self) -> tutte::Result<Result<()>> {
        let Self { arguments, terminal, graph, sources, .. } = self;
        let mut options = DistanceOptions::<D>::default().reversed(arguments.reversed).predecessors(true);
        if let Some(limit) = &arguments.limit {
            // A whole limit is taken as it is written, since f64 would round a large one.
            options = options
                .limit(limit.parse().unwrap_or_else(|_| D::at_most(limit.parse().unwrap_or_default())));
        }
        options = match arguments.method {
            Method::Auto => options,
            Method::NearFar => options.method(DistanceMethod::NearFar),
            Method::Mask => options.method(DistanceMethod::Mask),
        };
        let falls_to_mask = size_of::<D>() == 8 && graph.device().info().backend == Backend::Wgpu;
        if falls_to_mask && matches!(arguments.method, Method::Auto) {
            terminal.warn("these distances need 64 bits, so wgpu takes the mask method; where paths are long, --device cpu is faster");
        }
        // An attempt in a narrower type has used part of the time.
        let time_left = arguments
            .time_limit
            .map(|limit| limit.saturating_sub(Duration::from_secs_f64(self.seconds.solve)));
        let reached = timed(&mut self.seconds.solve, || {
            Reached::new(&terminal.solve("searching", time_left, |control| {
                distances(graph, sources, &options.control(control))
            })?)
        })?;
        Ok(self.give(&reached))
    }

    fn give<D: Printable>(&mut self, reached: &Reached<D>) -> Result<()> {
        let file = self.terminal.unless_interrupted(self.arguments.output.as_ref());
        file.map(|file| reached.write(file, self.ids)).transpose()?;
        self.terminal.clear();
        if self.common.json {
            let seconds = std::mem::take(&mut self.seconds);
            return reached.print_json(
                &self.graph,
                self.ids,
                self.arguments.top.unwrap_or(usize::MAX),
                seconds,
            );
        }
        reached.print_table(&self.graph, self.ids, self.arguments.top.unwrap_or(TABLE_ROWS))
    }
}

/// Names a vertex in an error as the file does.
fn named(error: Error, ids: &Ids) -> anyhow::Error {
    match error {
        Error::TooFar { vertex, element, .. } => {
            anyhow!("the distance of vertex `{}` is more than {element} can hold", ids.name(vertex))
        }
        other => other.into(),
    }
}
