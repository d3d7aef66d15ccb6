//! `tutte generate`

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Subcommand};
use ndarray::ArrayView2;
use ndarray_npy::WriteNpyExt;
use serde_json::json;
use tutte_io::{Layout, write_graph};

use crate::output::{OutputFile, print, print_json};
use crate::terminal::Terminal;
use crate::{Common, devices};

/// A layout of text, or none for NumPy's format.
const KINDS: &[(&str, Option<Layout>)] = &[
    ("txt", Some(Layout::Spaces)),
    ("edges", Some(Layout::Spaces)),
    ("tsv", Some(Layout::Tabs)),
    ("csv", Some(Layout::Csv)),
    ("mtx", Some(Layout::MatrixMarket)),
    ("gr", Some(Layout::Dimacs)),
    ("npy", None),
];

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    kind: Kind,
    /// The same seed gives the same graph everywhere
    #[arg(long, global = true, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// A .txt, .edges, .tsv, .csv, .mtx, .gr or .npy file; without it, an edge list is printed
    #[arg(long, global = true, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| OutputFile::parse(path, KINDS)))]
    output: Option<OutputFile<Option<Layout>>>,
}

#[derive(Subcommand)]
enum Kind {
    /// An undirected graph with a few large hubs, and weights from 1 to 255
    Rmat {
        /// There are 2^SCALE vertices
        #[arg(long)]
        scale: u32,
        /// The edges drawn for each vertex, before loops and repeats are dropped
        #[arg(long, default_value_t = 16, value_name = "N")]
        edge_factor: u32,
    },
    /// A grid with four neighbours, and weights from 1 to 255
    Grid {
        /// The cells in a row
        #[arg(long)]
        width: u32,
        /// The rows; as many as the width by default
        #[arg(long)]
        height: Option<u32>,
    },
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let file = arguments.output.as_ref();
    file.map(OutputFile::require_writable).transpose()?;
    // The generators ask the CPU device how much memory there is.
    devices::configure();
    terminal.stage("generating");
    let graph = match arguments.kind {
        Kind::Rmat { scale, edge_factor } => tutte_bench::rmat(scale, edge_factor, arguments.seed),
        Kind::Grid { width, height } => tutte_bench::grid(width, height.unwrap_or(width), arguments.seed),
    }?;
    let (vertices, edges) = (graph.vertices, graph.edges.len());
    if let Some(file) = file {
        terminal.stage("writing");
        file.write(|output| match file.kind {
            Some(layout) => Ok(write_graph(output, layout, vertices, &graph.edges)?),
            None => Ok(ArrayView2::from(&graph.edges[..]).write_npy(output)?),
        })?;
    }
    terminal.clear();
    match (common.json, file) {
        (true, Some(_)) => print_json(&json!({"vertices": vertices, "edges": edges})),
        (true, None) => print_json(&Listing { vertices, edges, list: &graph.edges }),
        (false, Some(_)) => print(|output| writeln!(output, "{vertices} vertices, {edges} edges")),
        (false, None) => print(|output| write_graph(output, Layout::Spaces, vertices, &graph.edges)),
    }
}

#[derive(serde::Serialize)]
struct Listing<'a> {
    vertices: usize,
    edges: usize,
    list: &'a [[u32; 3]],
}
