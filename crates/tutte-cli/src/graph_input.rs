//! Getting a graph from a file onto a device, for the subcommands that take one.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use tutte::{Alone, Device, ElementType, Graph, Parallels, ShardOptions, ShardedGraph, Team};
use tutte_io::{Format, GraphData, Infinite, Map, Places, ReadOptions, Weights, read_graph_part, read_map};

use crate::flags::WrongCall;
use crate::ranks::Ranks;
use crate::table_flags::{FormatName, TableFlags};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub struct GraphInput {
    /// The graph's file; a packed one is unpacked, and - is standard input
    #[arg(help_heading = None)]
    pub graph: PathBuf,
    /// csv, parquet, arrow, xlsx, npy, npz, edges, mtx, dimacs, metis, labelled, lad, map, graphml or tntp, where the extension does not say
    #[arg(long, value_name = "NAME", value_parser = FormatName::<Format>::parse)]
    pub format: Option<FormatName<Format>>,
    /// Make each listed edge go both ways
    #[arg(long)]
    pub undirected: bool,
    /// Ignore weights
    #[arg(long)]
    unweighted: bool,
    /// An edge list's column of sources, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    source_column: Option<String>,
    /// Its column of targets
    #[arg(long, value_name = "COLUMN")]
    target_column: Option<String>,
    /// Its column of weights
    #[arg(long, value_name = "COLUMN", conflicts_with = "unweighted")]
    weight: Option<String>,
    /// Its column that is false for each edge that goes both ways
    #[arg(long, value_name = "COLUMN", conflicts_with = "undirected")]
    oneway_column: Option<String>,
    #[command(flatten)]
    pub table: TableFlags,
}

impl GraphInput {
    /// The options that the flags give, and the format unless the extension says it.
    pub fn options(&self) -> (ReadOptions, Option<Format>) {
        let mut options = ReadOptions::default();
        (options.undirected, options.unweighted) = (self.undirected, self.unweighted);
        (options.source_column, options.target_column) =
            (self.source_column.clone(), self.target_column.clone());
        (options.weight_column, options.oneway_column) = (self.weight.clone(), self.oneway_column.clone());
        options.table = self.table.options();
        let format = FormatName::apply(self.format, &mut options);
        (options, format)
    }

    pub fn read(&self, terminal: &Terminal) -> Result<GraphData> {
        self.read_with(|_| {}, terminal)
    }

    /// Reads a graph to search, in which an edge of infinite weight is none.
    pub fn read_to_search(&self, terminal: &Terminal) -> Result<GraphData> {
        self.read_with(|options| options.infinite = Infinite::NoEdge, terminal)
    }

    /// Reads a graph for a command in which weights play no part.
    pub fn read_unweighted(&self, team: &mut dyn Team, terminal: &Terminal) -> Result<GraphData> {
        if self.weight.is_some() {
            return Err(WrongCall::because("weights play no part here, so leave out --weight"));
        }
        self.read_part(team, |options| options.unweighted = true, terminal)
    }

    /// As [`read_to_search`](Self::read_to_search), with weights that may be negative.
    pub fn read_signed(&self, terminal: &Terminal) -> Result<GraphData> {
        self.read_with(
            |options| (options.infinite, options.negative_weights) = (Infinite::NoEdge, true),
            terminal,
        )
    }

    /// Reads no weights, but perhaps a column of labels.
    pub fn read_labelled(&self, column: Option<&str>, terminal: &Terminal) -> Result<GraphData> {
        if self.weight.is_some() {
            return Err(WrongCall::because(
                "weights play no part here; --edge-labels names a column of labels",
            ));
        }
        self.read_with(
            |options| (options.unweighted, options.label_column) = (true, column.map(str::to_owned)),
            terminal,
        )
    }

    /// Reads with the flags' options, after `change`.
    pub fn read_with(&self, change: impl FnOnce(&mut ReadOptions), terminal: &Terminal) -> Result<GraphData> {
        self.read_part(&mut Alone, change, terminal)
    }

    /// The same for one rank's part of the edges.
    pub fn read_part(
        &self,
        team: &mut dyn Team,
        change: impl FnOnce(&mut ReadOptions),
        terminal: &Terminal,
    ) -> Result<GraphData> {
        let (mut options, format) = self.options();
        change(&mut options);
        terminal.stage(&format!("reading {}", self.graph.display()));
        let data = read_graph_part(team, &self.graph, format, &options)?;
        terminal.warn_of(&self.graph, &data.notes);
        Ok(data)
    }

    /// The file as a map, if it is one and no flag asks for it as a graph.
    pub fn read_map(&self, terminal: &Terminal) -> Result<Option<Map>> {
        if self.unweighted || self.options().0.names_columns() || !self.is_map() {
            return Ok(None);
        }
        terminal.stage(&format!("reading {}", self.graph.display()));
        Ok(Some(read_map(&self.graph)?))
    }

    fn is_map(&self) -> bool {
        matches!(
            self.format.or_else(|| Format::of_path(&self.graph).map(FormatName::Own)),
            Some(FormatName::Own(Format::Map))
        )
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kept {
    /// The sum of their weights
    Sum,
    /// The least weight
    Min,
    /// The weight of the first in the file
    First,
}

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub struct GraphForm {
    /// Drop loops, and make parallel edges one, with this weight if they have any
    #[arg(long, value_name = "WEIGHT")]
    simple: Option<Kept>,
}

impl GraphForm {
    /// Moves the edges and the weights to the device.
    pub fn upload(&self, data: &mut GraphData, device: &Device) -> tutte::Result<Graph> {
        widen_for(self.summed(data), data, std::slice::from_ref(device));
        let graph = data.take_graph(device)?;
        self.parallels().map_or_else(|| Ok(graph.clone()), |parallels| graph.simple(parallels))
    }

    /// Moves this rank's to the shards.
    pub fn upload_shards(
        &self,
        ranks: &mut Ranks,
        data: &mut GraphData,
        options: &ShardOptions,
    ) -> Result<ShardedGraph> {
        widen_for(ranks.gather(&self.summed(data))?.iter().sum(), data, options.devices());
        let graph = data.take_shards(ranks, options)?;
        Ok(self.parallels().map_or_else(|| Ok(graph.clone()), |parallels| graph.simple(ranks, parallels))?)
    }

    fn parallels(&self) -> Option<Parallels> {
        self.simple.map(|kept| match kept {
            Kept::Sum => Parallels::Sum,
            Kept::Min => Parallels::Min,
            Kept::First => Parallels::First,
        })
    }

    /// The total of the narrow weights, if some are to be added up.
    fn summed(&self, data: &GraphData) -> u64 {
        match (self.simple, &data.weights) {
            (Some(Kept::Sum), Some(Weights::U32(all))) => all.iter().map(|&weight| u64::from(weight)).sum(),
            _ => 0,
        }
    }
}

/// Gives narrow weights a type that holds this `total`, if the devices have one.
fn widen_for(total: u64, data: &mut GraphData, devices: &[Device]) {
    if let Some(Weights::U32(all)) = &data.weights
        && total > u32::MAX.into()
        && devices.iter().all(|device| device.supports(ElementType::I64))
    {
        data.weights = Some(Weights::I64(all.iter().map(|&weight| weight.into()).collect()));
    }
}
