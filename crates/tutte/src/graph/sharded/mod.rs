//! A graph that is cut into shards, by ranges of its edges' targets.

mod build;
mod cuts;
mod operators;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub use self::operators::advance_in;
use super::{Derived, Graph, Parallels};
use crate::call::Outcome;
use crate::ops::{Placement, Sharding};
use crate::{Device, ElementType, Error, Result, Team};

/// Where a member of a team puts its shards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShardOptions {
    devices: Vec<Device>,
    most_edges: Option<usize>,
}

impl ShardOptions {
    /// Shards on this device, which also holds the vectors and gets the answers.
    pub fn on(device: &Device) -> Self {
        Self { devices: vec![device.clone()], most_edges: None }
    }

    /// Further devices of this process. Each device that is named, over the whole team, gets an equal share of the edges.
    #[must_use]
    pub fn also_on(mut self, devices: &[Device]) -> Self {
        self.devices.extend_from_slice(devices);
        // Shards on one device lie side by side.
        let named = self.devices.clone();
        self.devices.sort_by_key(|device| named.iter().position(|other| other == device));
        self
    }

    /// The devices that were named.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// Cuts a device's share into shards of about this many edges at most. By default they fit its largest buffer.
    #[must_use]
    pub fn most_edges(self, edges: usize) -> Self {
        Self { most_edges: Some(edges), ..self }
    }
}

/// One member's part of a directed graph that several devices hold, or that is too large for one device's buffers.
///
/// Each shard has the edges that enter a range of vertices. Together they may have more than 2³² edges. Vectors with a value for each
/// vertex are not cut: every member passes and gets them whole, on its [device](Self::device). Each call on it is
/// [collective](crate::team), and takes the team that built it.
///
/// ```
/// use tutte::{Alone, AnalysisOptions, Device, ShardOptions, ShardedGraph, components_in};
///
/// let options = ShardOptions::on(&Device::auto()?).also_on(&[Device::cpu()?]);
/// let graph = ShardedGraph::from_edges(&mut Alone, vec![[0, 1], [2, 3], [4, 3]], 5, &options)?;
/// assert_eq!((graph.shard_count(), graph.edge_count()), (2, 3));
/// assert_eq!(components_in(&mut Alone, &graph, &AnalysisOptions::default())?.parts.sizes.to_vec()?, [3, 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone)]
pub struct ShardedGraph {
    placement: Placement,
    shards: Vec<Graph>,
    edges: usize,
    options: ShardOptions,
    derived: Derived,
}

struct Transpose(ShardedGraph);

impl From<Graph> for ShardedGraph {
    /// The graph as one shard, for a team of [one](crate::Alone). They share their memory.
    fn from(graph: Graph) -> Self {
        Self {
            placement: Placement::whole(graph.device(), graph.vertex_count()),
            edges: graph.edge_count(),
            options: ShardOptions::on(graph.device()),
            derived: graph.derived.clone(),
            shards: vec![graph],
        }
    }
}

impl ShardedGraph {
    /// Whether so many edges are too many for a [`Graph`] on this device, whatever its memory.
    pub fn is_needed(device: &Device, edges: usize) -> bool {
        edges > cuts::buffer_edges(device)
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.placement.vertices()
    }

    /// The number of directed edges, over the whole team.
    pub fn edge_count(&self) -> usize {
        self.edges
    }

    /// The number of shards, over the whole team.
    pub fn shard_count(&self) -> usize {
        self.placement.shards()
    }

    /// This member's shards. Each is a graph of all the vertices and some of the edges.
    pub fn shards(&self) -> &[Graph] {
        &self.shards
    }

    /// The device that holds this member's vectors.
    pub fn device(&self) -> &Device {
        self.shards[0].device()
    }

    /// The type of the weights, if there are any.
    pub fn weight_type(&self) -> Option<ElementType> {
        self.shards[0].weight_type()
    }

    /// The graph with every edge reversed. The first call sends each edge to another shard, and the graph keeps the result.
    pub fn transpose(&self, team: &mut dyn Team) -> Result<Self> {
        self.run(team, |sharding| self.transposed(sharding))
    }

    /// As [`Graph::simple`], but weights cannot be [`Parallels::First`], since edges from several members have no order.
    pub fn simple(&self, team: &mut dyn Team, parallels: Parallels) -> Result<Self> {
        self.run(team, |sharding| {
            if sharding.is_whole() {
                return Ok(self.shards[0].simple(parallels)?.into());
            } else if parallels == Parallels::First && self.weight_type().is_some() {
                let what =
                    "a graph in shards cannot keep the first of parallel edges, only their sum or the least";
                return Err(Error::Conflict { what }.into());
            }
            // Parallel edges have one target, and so one shard.
            let shards = sharding.each(|own| self.shards[own].simple(parallels))?;
            let edges =
                sharding.link.all_reduce_sum(shards.iter().map(Graph::edge_count).sum::<usize>() as i64)?;
            Ok(Self { shards, edges: edges as usize, derived: Derived::default(), ..self.clone() })
        })
    }

    /// Runs a collective call on the shards.
    pub(crate) fn run<T>(
        &self,
        team: &mut dyn Team,
        work: impl FnOnce(&mut Sharding<'_>) -> Outcome<T>,
    ) -> Result<T> {
        Sharding::run(team, &self.placement, work)
    }

    /// Calls `work` with this graph or its transpose, and the sharding for that.
    pub(crate) fn oriented<T>(
        &self,
        sharding: &mut Sharding<'_>,
        is_reversed: bool,
        work: impl FnOnce(&mut Sharding<'_>, &Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let graph = if is_reversed { &self.transposed(sharding)? } else { self };
        sharding.placement.clone_from(&graph.placement);
        work(sharding, graph)
    }

    fn transposed(&self, sharding: &mut Sharding<'_>) -> Outcome<Self> {
        if sharding.is_whole() {
            return Ok(self.shards[0].transpose()?.into());
        }
        let make = |sharding: &mut Sharding<'_>| {
            let transpose = build::transposed(&mut sharding.link, self)?;
            // Without what this graph keeps, so that the two do not keep each other alive.
            transpose.derived.keep(Transpose(Self { derived: Derived::default(), ..self.clone() }));
            Ok(Transpose(transpose))
        };
        Ok(self.derive(sharding, make)?.0.clone())
    }

    /// The graph's one value of type `T`, which all members make on first use.
    pub(crate) fn derive<T: Any + Send + Sync>(
        &self,
        sharding: &mut Sharding<'_>,
        make: impl FnOnce(&mut Sharding<'_>) -> Outcome<T> + Send,
    ) -> Outcome<Arc<T>> {
        if sharding.is_whole() {
            return Ok(self.shards[0].derive(|csr| Sharding::run_whole(csr.device(), csr.vertices(), make))?);
        } else if let Some(known) = self.derived.known() {
            return Ok(known);
        }
        // It is kept only once all have it.
        let made = make(sharding);
        Ok(self.derived.keep(sharding.link.settle(made)?))
    }
}

impl fmt::Debug for ShardedGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (vertices, shards) = (self.vertex_count(), self.shard_count());
        write!(f, "ShardedGraph({vertices} vertices, {} edges in {shards} shards)", self.edges)
    }
}
