//! A graph that was read, as a graph on a device.

use std::borrow::Cow;
use std::marker::PhantomData;

use tutte::{
    Device, Element, ElementType, Graph, Result, ShardOptions, ShardedGraph, SignedGraph, Team, Tensor,
};

use crate::{GraphData, Weights};

impl GraphData {
    /// Uploads the graph. Its vertices are numbered as [`ids`](Self::ids) has them. Weights keep the type that they were
    /// read in, unless the device lacks it: they are then rounded to f32.
    pub fn to_graph(&self, device: &Device) -> Result<Graph> {
        upload(device, Cow::Borrowed(&self.edges), self.weights.as_ref().map(Cow::Borrowed), self.ids.len())
    }

    /// As [`to_graph`](Self::to_graph), for one that was read with [negative weights](crate::ReadOptions::negative_weights).
    pub fn to_signed_graph(&self, device: &Device) -> Result<SignedGraph> {
        upload(device, Cow::Borrowed(&self.edges), self.weights.as_ref().map(Cow::Borrowed), self.ids.len())
    }

    /// As [`to_graph`](Self::to_graph), but takes the edges and the weights out, which frees their memory sooner.
    pub fn take_graph(&mut self, device: &Device) -> Result<Graph> {
        upload(
            device,
            std::mem::take(&mut self.edges).into(),
            self.weights.take().map(Cow::Owned),
            self.ids.len(),
        )
    }

    /// As [`take_graph`](Self::take_graph), for a member of a team that has read its [part](crate::read_graph_part). A team of one that names
    /// one device gets one shard, unless the graph is too large for that device's buffers.
    pub fn take_shards(&mut self, team: &mut dyn Team, options: &ShardOptions) -> Result<ShardedGraph> {
        if let ([device], 1) = (options.devices(), team.size())
            && !ShardedGraph::is_needed(device, self.edges.len())
        {
            return self.take_graph(device).map(Into::into);
        }
        let shards =
            Shards { team, edges: std::mem::take(&mut self.edges), vertices: self.ids.len(), options };
        build(shards, self.weights.take().map(Cow::Owned), options.devices())
    }
}

/// Edges that wait for their weights.
trait Edges {
    type Graph;

    fn unweighted(self) -> Result<Self::Graph>;
    fn weighted<W: Element>(self, weights: Cow<'_, [W]>) -> Result<Self::Graph>;
}

struct Uploaded<G> {
    edges: Tensor<u32>,
    vertices: usize,
    graph: PhantomData<G>,
}

macro_rules! uploaded {
    ($($graph:ty),*) => {$(
        impl Edges for Uploaded<$graph> {
            type Graph = $graph;

            fn unweighted(self) -> Result<$graph> {
                Graph::from_edges(&self.edges, Some(self.vertices)).map(Into::into)
            }

            fn weighted<W: Element>(self, weights: Cow<'_, [W]>) -> Result<$graph> {
                let weights = Tensor::from_slice(self.edges.device(), &{ weights })?;
                <$graph>::from_weighted_edges(&self.edges, &weights, Some(self.vertices))
            }
        }
    )*};
}

uploaded!(Graph, SignedGraph);

struct Shards<'a> {
    team: &'a mut dyn Team,
    edges: Vec<[u32; 2]>,
    vertices: usize,
    options: &'a ShardOptions,
}

impl Edges for Shards<'_> {
    type Graph = ShardedGraph;

    fn unweighted(self) -> Result<ShardedGraph> {
        ShardedGraph::from_edges(self.team, self.edges, self.vertices, self.options)
    }

    fn weighted<W: Element>(self, weights: Cow<'_, [W]>) -> Result<ShardedGraph> {
        ShardedGraph::from_weighted_edges(
            self.team,
            self.edges,
            weights.into_owned(),
            self.vertices,
            self.options,
        )
    }
}

fn upload<G>(
    device: &Device,
    edges: Cow<'_, [[u32; 2]]>,
    weights: Option<Cow<'_, Weights>>,
    vertices: usize,
) -> Result<G>
where
    Uploaded<G>: Edges<Graph = G>,
{
    let pairs = Tensor::from_shape(device, &[edges.len(), 2], edges.as_flattened())?;
    drop(edges);
    build(
        Uploaded { edges: pairs.transposed(), vertices, graph: PhantomData },
        weights,
        std::slice::from_ref(device),
    )
}

/// Gives the edges their weights, in a type that all the devices have.
fn build<E: Edges>(edges: E, weights: Option<Cow<'_, Weights>>, devices: &[Device]) -> Result<E::Graph> {
    let Some(weights) = weights else { return edges.unweighted() };
    let has = |element| devices.iter().all(|device| device.supports(element));
    // A weight beyond f32 stays finite and not zero, so that an algorithm can refuse it.
    let narrow = |weight: f64| match weight.abs() {
        f64::INFINITY | 0.0 => weight as f32,
        size => (size as f32).clamp(f32::MIN_POSITIVE, f32::MAX).copysign(weight as f32),
    };
    match &*weights {
        Weights::I64(all)
            if !has(ElementType::I64) && all.iter().all(|&weight| i32::try_from(weight).is_ok()) =>
        {
            return edges.weighted(all.iter().map(|&weight| weight as i32).collect());
        }
        Weights::U32(_) => {}
        Weights::I64(_) if has(ElementType::I64) => {}
        Weights::F64(_) if has(ElementType::F64) => {}
        _ => return edges.weighted(weights.into_owned().into_reals().into_iter().map(narrow).collect()),
    }
    match weights {
        Cow::Owned(Weights::U32(all)) => edges.weighted(all.into()),
        Cow::Owned(Weights::I64(all)) => edges.weighted(all.into()),
        Cow::Owned(Weights::F64(all)) => edges.weighted(all.into()),
        Cow::Borrowed(Weights::U32(all)) => edges.weighted(all.into()),
        Cow::Borrowed(Weights::I64(all)) => edges.weighted(all.into()),
        Cow::Borrowed(Weights::F64(all)) => edges.weighted(all.into()),
    }
}
