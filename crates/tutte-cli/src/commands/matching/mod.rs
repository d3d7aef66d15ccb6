//! `tutte match`

mod list;
mod report;
mod sought;
mod target;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use tutte::{MatchOptions, Work, count_matches, count_matches_per_vertex};
use tutte_io::Format;

use self::list::Lister;
use self::report::Report;
use self::sought::Sought;
use self::target::Target;
use crate::file::{KINDS, Kind, OutputFile};
use crate::graph_input::GraphInput;
use crate::output::{Seconds, timed};
use crate::per_vertex::check_file;
use crate::table_flags::{FormatName, LabelFlags, file_flags, further_flags};
use crate::terminal::Terminal;
use crate::{Common, devices, flags};

file_flags!(PatternFlags, "pattern", FormatName<Format>, FormatName::<Format>::parse);
file_flags!(PatternLabelFlags, "pattern-labels");

#[derive(Args)]
#[command(after_help = further_flags(&["pattern", "labels", "pattern-labels"]))]
pub struct Arguments {
    /// triangle, diamond, house, clique:K, cycle:K, path:K or star:K (K vertices); a file; or edges such as 'a:shop->b,b-[wire]->c'
    #[arg(long, value_name = "NAME|FILE|EDGES")]
    pattern: String,
    /// Allow no edge or loop where the pattern has none
    #[arg(long)]
    induced: bool,
    /// Count each subgraph once, and not once for each symmetry of the pattern
    #[arg(long)]
    distinct: bool,
    /// Stop at N matches
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Print the matches, each with the graph's vertices in the pattern's order
    #[arg(long)]
    list: bool,
    /// Count the matches that each vertex is in
    #[arg(long, conflicts_with_all = ["list", "limit"])]
    per_vertex: bool,
    /// Print only the K vertices in the most matches; by default a table has 20, and JSON all that are in any
    #[arg(long, value_name = "K", requires = "per_vertex")]
    top: Option<usize>,
    /// Write the matches, or the counts of --per-vertex, to a .csv, .parquet or .npy file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    output: Option<OutputFile<Kind>>,
    /// Stop after so long, with the matches found so far
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    time_limit: Option<Duration>,
    /// The most device memory for the search, such as 64MiB
    #[arg(long, value_name = "SIZE", value_parser = flags::bytes)]
    memory_budget: Option<u64>,
    /// The graph's vertex labels: an id and a label on each line
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The column of edge labels, by name or by position from 1, in an edge list and in a pattern that is one
    #[arg(long, value_name = "COLUMN")]
    edge_labels: Option<String>,
    /// The pattern's vertex labels, in the form of --labels
    #[arg(long, value_name = "FILE")]
    pattern_labels: Option<PathBuf>,
    #[command(flatten)]
    pattern_flags: PatternFlags,
    #[command(flatten)]
    label_flags: LabelFlags,
    #[command(flatten)]
    pattern_label_flags: PatternLabelFlags,
    #[command(flatten)]
    input: GraphInput,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let file = arguments.output.as_ref();
    file.map(OutputFile::require_writable).transpose()?;
    let mut seconds = Seconds::default();
    let mut sought = timed(&mut seconds.read, || Sought::read(arguments, terminal))?;
    let mut target = timed(&mut seconds.read, || Target::read(arguments, &mut sought, terminal))?;
    let in_file = || arguments.input.graph.display().to_string();
    match arguments.per_vertex {
        true => check_file(file, &target.ids, terminal),
        false => list::check_file(file, &target.ids),
    }
    .with_context(in_file)?;

    terminal.stage("building the graph");
    let graph = timed(&mut seconds.upload, || {
        let work = Work::matching(target.edge_count(), sought.pattern.vertex_count());
        target.upload(&devices::open(&common.device, work, terminal)?).with_context(in_file)
    })?;
    let (pattern, ids) = (&sought.pattern, &target.ids);
    let mut options = MatchOptions::default().induced(arguments.induced).distinct(arguments.distinct);
    options = arguments.limit.into_iter().fold(options, MatchOptions::limit);
    options = arguments.memory_budget.into_iter().fold(options, MatchOptions::memory_budget);

    let lister = Lister { arguments, json: common.json, names: &sought.names, ids, terminal };
    let mut per_vertex = None;
    let (count, status) = timed(&mut seconds.solve, || {
        terminal.solve("matching", arguments.time_limit, |control| {
            let options = options.control(control);
            if arguments.per_vertex {
                let found = count_matches_per_vertex(&graph, pattern, &options)?;
                per_vertex = Some(found.counts.to_vec()?);
                Ok((found.count, found.status))
            } else if arguments.list || file.is_some() {
                lister.list(&graph, pattern, &options)
            } else {
                Ok(count_matches(&graph, pattern, &options).map(|found| (found.count, found.status))?)
            }
        })
    })?;
    let report = Report { arguments, graph: &graph, names: &sought.names, ids, count, status, per_vertex };
    report.give(common.json, seconds, terminal)
}
