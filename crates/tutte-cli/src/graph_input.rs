//! Getting a graph from a file onto a device, for the subcommands that take one.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::BoolishValueParser;
use tutte::{Device, Element, ElementType, Graph, Tensor};
use tutte_io::{DecimalMark, Format, GraphData, Map, Places, ReadOptions, Weights, read_graph, read_map};

use crate::flags::{WrongCall, decimal_mark, delimiter};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub struct GraphInput {
    /// The graph's file; .gz is unpacked, and - is standard input
    #[arg(help_heading = None)]
    pub graph: PathBuf,
    /// edges, parquet, mtx, dimacs, metis, labelled, lad or map, where the extension does not say
    #[arg(long, value_name = "NAME", value_parser = format)]
    pub format: Option<Format>,
    /// Make each listed edge go both ways
    #[arg(long)]
    pub undirected: bool,
    /// Ignore weights
    #[arg(long)]
    unweighted: bool,
    /// An edge list's column of weights, by name or by position from 1
    #[arg(long, value_name = "COLUMN", conflicts_with = "unweighted")]
    weight: Option<String>,
    /// Whether an edge list has a header row, where its names do not say
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The same as --header no
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// What separates an edge list's cells: a character, tab or space
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The decimal mark of an edge list's weights, where the values do not say
    #[arg(long, value_name = "MARK", value_parser = decimal_mark())]
    pub decimal: Option<DecimalMark>,
}

pub fn format(name: &str) -> Result<Format, String> {
    name.parse::<Format>().map_err(|error| error.cause)
}

impl GraphInput {
    pub fn read(&self, terminal: &Terminal) -> Result<GraphData> {
        let mut options = ReadOptions::default();
        options.unweighted = self.unweighted;
        options.weight_column.clone_from(&self.weight);
        self.read_with(options, terminal)
    }

    /// Reads no weights, but perhaps a column of labels.
    pub fn read_labelled(&self, column: Option<&str>, terminal: &Terminal) -> Result<GraphData> {
        if self.weight.is_some() {
            return Err(WrongCall::because(
                "weights play no part here; --edge-labels names a column of labels",
            ));
        }
        let mut options = ReadOptions::default();
        options.unweighted = true;
        options.label_column = column.map(str::to_owned);
        self.read_with(options, terminal)
    }

    fn read_with(&self, mut options: ReadOptions, terminal: &Terminal) -> Result<GraphData> {
        options.undirected = self.undirected;
        options.header = self.header();
        options.delimiter = self.delimiter;
        options.decimal_mark = self.decimal;
        terminal.stage(&format!("reading {}", self.graph.display()));
        let data = read_graph(&self.graph, self.format, &options)?;
        terminal.warn_of(&self.graph, &data.notes);
        Ok(data)
    }

    /// The file as a map, if it is one and no flag asks for it as a graph.
    pub fn read_map(&self, terminal: &Terminal) -> Result<Option<Map>> {
        let (Self { unweighted, weight, delimiter, decimal, .. }, header) = (self, self.header());
        let as_graph =
            *unweighted || weight.is_some() || header.is_some() || delimiter.is_some() || decimal.is_some();
        if as_graph || !self.is_map() {
            return Ok(None);
        }
        terminal.stage(&format!("reading {}", self.graph.display()));
        Ok(Some(read_map(&self.graph)?))
    }

    pub fn header(&self) -> Option<bool> {
        self.header.or(self.no_header.then_some(false))
    }

    fn is_map(&self) -> bool {
        self.format.or_else(|| Format::of_path(&self.graph).ok()) == Some(Format::Map)
    }

    /// The vertex that a flag names.
    pub fn vertex(&self, places: Places<'_>, flag: &str, name: &str) -> Result<u32> {
        let (name, hint) = match places {
            Places::Graph(_) if self.is_map() => (
                &*name.replace([' ', '(', ')'], ""),
                "; a vertex is x,y, and neither blocked nor off the map",
            ),
            _ => (name, ""),
        };
        places
            .find(name, &self.graph.to_string_lossy())
            .map_err(|error| anyhow!("{error} (given as {flag}){hint}"))
    }
}

/// Weights go as they were read, unless the device lacks their type.
pub fn upload(
    device: &Device,
    vertices: usize,
    edges: Vec<[u32; 2]>,
    weights: Option<Weights>,
) -> tutte::Result<Graph> {
    fn weighted<W: Element>(edges: &Tensor<u32>, weights: &[W], vertices: usize) -> tutte::Result<Graph> {
        Graph::from_weighted_edges(edges, &Tensor::from_slice(edges.device(), weights)?, Some(vertices))
    }
    let tensor = Tensor::from_shape(device, &[edges.len(), 2], edges.as_flattened())?.transposed();
    drop(edges);
    // A weight beyond f32 must stay positive and finite, so that an algorithm can refuse it.
    let narrow =
        |weight: f64| if weight > 0.0 { (weight as f32).clamp(f32::MIN_POSITIVE, f32::MAX) } else { 0.0 };
    match weights {
        None => Graph::from_edges(&tensor, Some(vertices)),
        Some(Weights::U32(whole)) => weighted(&tensor, &whole, vertices),
        Some(Weights::I64(whole)) if device.supports(ElementType::I64) => weighted(&tensor, &whole, vertices),
        Some(other) if device.supports(ElementType::F64) => weighted(&tensor, &other.into_reals(), vertices),
        Some(other) => {
            weighted(&tensor, &other.into_reals().into_iter().map(narrow).collect::<Vec<_>>(), vertices)
        }
    }
}
