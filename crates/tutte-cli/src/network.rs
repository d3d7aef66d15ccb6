//! A graph or a map, for the subcommands that search either, and their flags for a batch.

use anyhow::Result;
use clap::Args;
use tutte::{Device, Graph, Grid, Neighbours, Network, Tensor, Work};
use tutte_io::{GraphData, Map, Places};

use crate::graph_input::{GraphForm, GraphInput};
use crate::method::MethodFlag;
use crate::search::Counting;
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
pub struct BatchFlags {
    /// How to use the device; all methods give the same answer
    #[arg(long, default_value = "auto")]
    pub method: MethodFlag,
    /// The most memory that the searches may take, such as 500MB or 2GiB; by default half of what is free
    #[arg(long, value_name = "SIZE", value_parser = crate::flags::bytes)]
    pub memory_budget: Option<u64>,
}

/// On the host.
#[allow(clippy::large_enum_variant, reason = "there is one in a run")]
pub enum HostNetwork {
    Graph(GraphData),
    Map(Map),
}

/// On the device.
pub enum Uploaded {
    Graph(Graph),
    Grid(Grid),
}

impl HostNetwork {
    pub fn read(input: &GraphInput, terminal: &Terminal) -> Result<Self> {
        Ok(match input.read_map(terminal)? {
            Some(map) => Self::Map(map),
            None => Self::Graph(input.read_to_search(terminal)?),
        })
    }

    pub fn places(&self) -> Places<'_> {
        match self {
            Self::Graph(data) => Places::Graph(&data.ids),
            Self::Map(map) => Places::Map(map),
        }
    }

    pub fn counting(&self) -> Counting {
        match self {
            Self::Graph(data) => Counting::of(data.weights.as_ref()),
            Self::Map(_) => Counting::Real,
        }
    }

    /// Opens a device that suits so many searches. A graph's edges leave the host.
    pub fn upload(
        &mut self,
        form: &GraphForm,
        common: &Common,
        searches: usize,
        terminal: &Terminal,
    ) -> Result<Uploaded> {
        terminal.stage("building the graph");
        let is_real = self.counting() == Counting::Real;
        let open = |work| devices::open_precise(common, work, |_| is_real, |_| true, terminal);
        Ok(match self {
            Self::Graph(data) => {
                let device = open(Work::searching(data.edges.len(), searches))?;
                Uploaded::Graph(form.upload(data, &device)?)
            }
            Self::Map(map) => {
                let costs: Vec<u32> = map.open().iter().map(|&open| open.into()).collect();
                let device = open(Work::searching(8 * costs.len(), searches).uploading::<f64>(costs.len()))?;
                let costs = Tensor::from_shape(&device, &[map.height(), map.width()], &costs)?;
                Uploaded::Grid(Grid::new(&costs, Neighbours::Eight)?)
            }
        })
    }
}

impl Uploaded {
    pub fn network(&self) -> &dyn Network {
        match self {
            Self::Graph(graph) => graph,
            Self::Grid(grid) => grid,
        }
    }

    pub fn device(&self) -> &Device {
        match self {
            Self::Graph(graph) => graph.device(),
            Self::Grid(grid) => grid.device(),
        }
    }
}
