//! `tutte convert`

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde_json::json;
use tutte_io::{Infinite, Storage, read_labels, store_graph};

use crate::Common;
use crate::file::OutputFile;
use crate::graph_input::GraphInput;
use crate::output::{print, print_json, timed};
use crate::table_flags::{LabelFlags, further_flags};
use crate::terminal::Terminal;

const STORAGES: &[(&str, Storage)] = &[
    ("parquet", Storage::Parquet),
    ("pq", Storage::Parquet),
    ("arrow", Storage::Arrow),
    ("feather", Storage::Arrow),
];

#[derive(Args)]
#[command(group = ArgGroup::new("stored").required(true).args(["output", "file"]), after_help = further_flags(&["labels"]))]
pub struct Arguments {
    /// The .parquet, .arrow or .feather file to write
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(STORAGES))]
    output: Option<OutputFile<Storage>>,
    /// Store the vertices' labels too: an id and a label on each line
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Store this column of an edge list as the edges' labels, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    edge_labels: Option<String>,
    #[command(flatten)]
    label_flags: LabelFlags,
    #[command(flatten)]
    input: GraphInput,
    /// The same as --output
    #[arg(help_heading = None, value_parser = OutputFile::parser(STORAGES))]
    file: Option<OutputFile<Storage>>,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { input, edge_labels, .. } = arguments;
    let files = || arguments.output.iter().chain(&arguments.file);
    files().try_for_each(OutputFile::require_writable)?;
    let (mut read, mut write) = (0.0, 0.0);
    // The command that reads it says what an infinite or a negative weight is.
    let keep_all = |options: &mut tutte_io::ReadOptions| {
        options.negative_weights = true;
        (options.infinite, options.label_column) = (Infinite::Kept, edge_labels.clone())
    };
    let mut graph = timed(&mut read, || input.read_with(keep_all, terminal))?;
    if let Some(path) = &arguments.labels {
        let options = arguments.label_flags.over(input.table.shared());
        graph.labels =
            Some(timed(&mut read, || terminal.read(path, |path| read_labels(path, &graph.ids, &options)))?);
    }
    terminal.stage("writing");
    timed(&mut write, || {
        files().try_for_each(|file| file.write(|output| Ok(store_graph(output, file.kind, &graph)?)))
    })?;
    terminal.clear();
    let (vertices, edges, directed, weighted) =
        (graph.ids.len(), graph.edges.len(), graph.directed, graph.weights.is_some());
    if common.json {
        let seconds = json!({"read": read, "write": write});
        return print_json(
            &json!({"vertices": vertices, "edges": edges, "directed": directed, "weighted": weighted, "seconds": seconds}),
        );
    }
    let [directed, weighted] = [directed, weighted].map(|is_so| if is_so { "" } else { "un" });
    print(|output| {
        writeln!(output, "{vertices} vertices, {edges} edges; {directed}directed, {weighted}weighted")
    })
}
