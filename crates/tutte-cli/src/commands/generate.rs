//! `tutte generate`

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use ndarray::{Array3, ArrayView2};
use ndarray_npy::WriteNpyExt;
use serde_json::json;
use tutte_bench::CostKind;
use tutte_io::CellType::Whole;
use tutte_io::{CostValues, Layout, Map, write_graph};

use crate::Common;
use crate::file::OutputFile;
use crate::flags::{WrongCall, number};
use crate::output::{print, print_json};
use crate::rows::write_rows;
use crate::terminal::Terminal;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text(Layout),
    Parquet,
    Npy,
    Map,
}

const FORMS: &[(&str, Form)] = &[
    ("txt", Form::Text(Layout::Spaces)),
    ("edges", Form::Text(Layout::Spaces)),
    ("tsv", Form::Text(Layout::Tabs)),
    ("csv", Form::Text(Layout::Csv)),
    ("mtx", Form::Text(Layout::MatrixMarket)),
    ("gr", Form::Text(Layout::Dimacs)),
    ("parquet", Form::Parquet),
    ("npy", Form::Npy),
    ("map", Form::Map),
];

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    kind: Kind,
    /// The same seed gives the same graph everywhere
    #[arg(long, global = true, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// A .txt, .edges, .tsv, .csv, .mtx, .gr, .parquet or .npy file, or for a maze a .map; without it, the edge list or the map is printed
    #[arg(long, global = true, value_name = "FILE", value_parser = OutputFile::parser(FORMS))]
    output: Option<OutputFile<Form>>,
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
    /// A maze with one way between any two rooms, as a Moving AI map
    Maze {
        /// The cells in a row
        #[arg(long)]
        width: u32,
        /// The rows; as many as the width by default
        #[arg(long)]
        height: Option<u32>,
        /// The cells across a corridor
        #[arg(long, default_value_t = 4, value_name = "WIDTH")]
        corridor: u32,
    },
    /// A batch of cost matrices, as a .npy file
    Costs {
        /// The rows of each matrix
        #[arg(long)]
        rows: usize,
        /// Its columns; as many as the rows by default
        #[arg(long)]
        columns: Option<usize>,
        /// The matrices
        #[arg(long, default_value_t = 1)]
        problems: usize,
        /// How the costs are made
        #[arg(long, default_value = "uniform", value_parser = PossibleValuesParser::new(COST_KINDS.map(|(name, _)| name)).try_map(cost_kind))]
        kind: CostKind,
    },
    /// Noisy views of the same points in the unit square, each in its own order, as a .npy file
    Views {
        /// The views
        #[arg(long)]
        sets: usize,
        /// The points in each
        #[arg(long)]
        items: usize,
        /// The standard deviation of the noise, in units of 1 ÷ √items
        #[arg(long, default_value_t = 0.3, value_parser = number(|noise| (0.0..=1e6).contains(&noise), "from 0 to a million"))]
        noise: f64,
    },
}

const COST_KINDS: [(&str, CostKind); 8] = [
    ("uniform", CostKind::Uniform),
    ("whole", CostKind::Whole),
    ("euclidean", CostKind::Euclidean),
    ("apart", CostKind::Apart),
    ("low-rank", CostKind::LowRank),
    ("product", CostKind::Product),
    ("equal", CostKind::Equal),
    ("mostly-huge", CostKind::MostlyHuge),
];

fn cost_kind(name: String) -> Result<CostKind, &'static str> {
    COST_KINDS.iter().find(|(known, _)| *known == name).map(|&(_, kind)| kind).ok_or("no such kind")
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    // What is generated is printed by default, in its own form.
    let file = arguments.output.as_ref().filter(|file| !file.is_standard_output());
    crate::output::keep_standard_output();
    file.map(OutputFile::require_writable).transpose()?;
    if file.is_some_and(|file| (file.kind == Form::Map) != matches!(arguments.kind, Kind::Maze { .. })) {
        return Err(WrongCall::because("a maze is written to a .map file, and nothing else is"));
    }
    terminal.stage("generating");
    let array_file = |things: &str| {
        let file = file.filter(|file| file.kind == Form::Npy);
        file.ok_or_else(|| {
            WrongCall::because(format!("{things} are written to a .npy file; name one with --output"))
        })
    };
    let graph = match arguments.kind {
        Kind::Rmat { scale, edge_factor } => tutte_bench::rmat(scale, edge_factor, arguments.seed),
        Kind::Grid { width, height } => tutte_bench::grid(width, height.unwrap_or(width), arguments.seed),
        Kind::Costs { rows, columns, problems, kind } => {
            let (file, shape) = (array_file("costs")?, [problems, rows, columns.unwrap_or(rows)]);
            let values = tutte_bench::costs(kind, shape, arguments.seed)?;
            return give_array(values, shape, "costs", file, common, terminal);
        }
        Kind::Views { sets, items, noise } => {
            let file = array_file("views")?;
            let values = CostValues::F32(tutte_bench::views(sets, items, noise, arguments.seed)?);
            return give_array(values, [sets, items, 2], "coordinates", file, common, terminal);
        }
        Kind::Maze { width, height, corridor } => {
            let map = tutte_bench::maze(width, height.unwrap_or(width), corridor, arguments.seed)?;
            return give_map(&map, file, common, terminal);
        }
    }?;
    let (vertices, edges) = (graph.vertices, graph.edges.len());
    if let Some(file) = file {
        terminal.stage("writing");
        file.write(|output| match file.kind {
            Form::Text(layout) => Ok(write_graph(output, layout, vertices, &graph.edges)?),
            Form::Parquet => {
                let columns = ["source", "target", "weight"].map(|name| (name, Whole));
                write_rows(crate::file::Kind::Parquet, output, &columns, graph.edges.iter())
            }
            _ => Ok(ArrayView2::from(&graph.edges[..]).write_npy(output)?),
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

fn give_array(
    values: CostValues,
    shape: [usize; 3],
    things: &str,
    file: &OutputFile<Form>,
    common: &Common,
    terminal: &Terminal,
) -> Result<()> {
    file.write(|output| match values {
        CostValues::I32(all) => Ok(Array3::from_shape_vec(shape, all)?.write_npy(output)?),
        CostValues::F32(all) => Ok(Array3::from_shape_vec(shape, all)?.write_npy(output)?),
        other => Ok(Array3::from_shape_vec(shape, other.into_reals())?.write_npy(output)?),
    })?;
    terminal.clear();
    match common.json {
        true => print_json(&json!({"shape": shape})),
        false => print(|output| writeln!(output, "{} × {} × {} {things}", shape[0], shape[1], shape[2])),
    }
}

fn give_map(map: &Map, file: Option<&OutputFile<Form>>, common: &Common, terminal: &Terminal) -> Result<()> {
    file.map(|file| file.write(|output| Ok(map.write(output)?))).transpose()?;
    terminal.clear();
    let (width, height) = (map.width(), map.height());
    match (common.json, file) {
        (true, Some(_)) => print_json(&json!({"width": width, "height": height})),
        (true, None) => print_json(
            &json!({"width": width, "height": height, "open": map.open().chunks(width).collect::<Vec<_>>()}),
        ),
        (false, Some(_)) => print(|output| writeln!(output, "{width} × {height} cells")),
        (false, None) => print(|output| map.write(output)),
    }
}

#[derive(serde::Serialize)]
struct Listing<'a> {
    vertices: usize,
    edges: usize,
    list: &'a [[u32; 3]],
}
