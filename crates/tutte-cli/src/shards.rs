//! The flags that cut a graph into shards, over devices or ranks.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use tutte::{Device, ElementType, ShardOptions, ShardedGraph, Work};

use crate::flags::WrongCall;
use crate::ranks::{Ranks, Share};
use crate::terminal::Terminal;
use crate::{Common, devices};

#[derive(Args)]
pub struct ShardFlags {
    /// Share the graph between --device and these
    #[arg(long, value_name = "DEVICE,…", value_delimiter = ',', value_parser = devices::parse_one)]
    also_on: Vec<String>,
    /// Share the graph between the ranks of an MPI job; rank 0 gives the answer
    #[arg(long, conflicts_with = "also_on")]
    pub mpi: bool,
}

impl ShardFlags {
    pub fn are_given(&self) -> bool {
        self.mpi || !self.also_on.is_empty()
    }

    /// Refuses these flags beside `what`, if that `is_asked`.
    pub fn refuse_with(&self, is_asked: bool, what: &str) -> Result<()> {
        if is_asked && self.are_given() {
            return Err(WrongCall::because(format!(
                "{what} on one device, so leave out --mpi and --also-on"
            )));
        }
        Ok(())
    }

    /// As [`devices::open_precise`], for this rank's devices.
    pub fn open(
        &self,
        (ranks, common, terminal): (&mut Ranks, &Common, &Terminal),
        work: Work,
        needs_f64: impl Fn(&Device) -> bool,
        suits: impl Fn(&Device) -> bool,
    ) -> Result<ShardOptions> {
        let checked = |device| {
            devices::require_precise(common, devices::warn_if_software(device, terminal), &needs_f64)
        };
        let home = match ranks.dealt(&common.device) {
            Some(dealt) => checked(dealt?),
            // Whoever names further devices has enough work for a GPU, and more than one holds.
            None if self.are_given() => {
                devices::open_precise(common, Work::ENDLESS, &needs_f64, |_| true, terminal)
            }
            None => devices::open_precise(common, work, &needs_f64, suits, terminal),
        }?;
        let others =
            self.also_on.iter().map(|name| checked(Device::open(name)?)).collect::<Result<Vec<_>>>()?;
        Ok(ShardOptions::on(&home).also_on(&others))
    }

    /// Each rank's share of a graph, or none if it is one process's and not cut.
    pub fn shares(&self, ranks: &mut Ranks, graph: &ShardedGraph) -> Result<Vec<Share>> {
        if !self.mpi && graph.shard_count() == 1 {
            return Ok(Vec::new());
        }
        let edges: usize = graph.shards().iter().map(tutte::Graph::edge_count).sum();
        ranks.shares(graph.device(), json!({"shards": graph.shards().len(), "edges": edges}))
    }
}

/// Whether all of this rank's shards can hold this type.
pub fn supports(graph: &ShardedGraph, element: ElementType) -> bool {
    graph.shards().iter().all(|shard| shard.device().supports(element))
}
