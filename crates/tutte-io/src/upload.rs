//! A graph that was read, as a graph on a device.

use tutte::{Device, Element, ElementType, Graph, Result, SignedGraph, Tensor};

use crate::{GraphData, Weights};

impl GraphData {
    /// Uploads the graph. Its vertices are numbered as [`ids`](Self::ids) has them. Weights keep the type that they were
    /// read in, unless the device lacks it: they are then rounded to f32.
    pub fn to_graph(&self, device: &Device) -> Result<Graph> {
        build(&upload_edges(device, &self.edges)?, self.weights.as_ref(), self.ids.len())
    }

    /// As [`to_graph`](Self::to_graph), for one that was read with [negative weights](crate::ReadOptions::negative_weights).
    pub fn to_signed_graph(&self, device: &Device) -> Result<SignedGraph> {
        build(&upload_edges(device, &self.edges)?, self.weights.as_ref(), self.ids.len())
    }

    /// As [`to_graph`](Self::to_graph), but takes the edges and the weights out, which frees their memory sooner.
    pub fn take_graph(&mut self, device: &Device) -> Result<Graph> {
        let edges = upload_edges(device, &std::mem::take(&mut self.edges))?;
        build(&edges, self.weights.take().as_ref(), self.ids.len())
    }
}

fn upload_edges(device: &Device, edges: &[[u32; 2]]) -> Result<Tensor<u32>> {
    Ok(Tensor::from_shape(device, &[edges.len(), 2], edges.as_flattened())?.transposed())
}

trait Weighted: From<Graph> {
    fn new<W: Element>(edges: &Tensor<u32>, weights: &Tensor<W>, vertices: usize) -> Result<Self>;
}

impl Weighted for Graph {
    fn new<W: Element>(edges: &Tensor<u32>, weights: &Tensor<W>, vertices: usize) -> Result<Self> {
        Self::from_weighted_edges(edges, weights, Some(vertices))
    }
}

impl Weighted for SignedGraph {
    fn new<W: Element>(edges: &Tensor<u32>, weights: &Tensor<W>, vertices: usize) -> Result<Self> {
        Self::from_weighted_edges(edges, weights, Some(vertices))
    }
}

fn build<G: Weighted>(edges: &Tensor<u32>, weights: Option<&Weights>, vertices: usize) -> Result<G> {
    fn weighted<G: Weighted, W: Element>(edges: &Tensor<u32>, weights: &[W], vertices: usize) -> Result<G> {
        G::new(edges, &Tensor::from_slice(edges.device(), weights)?, vertices)
    }
    // A weight beyond f32 stays finite and not zero, so that an algorithm can refuse it.
    let narrow = |weight: f64| match weight.abs() {
        f64::INFINITY | 0.0 => weight as f32,
        size => (size as f32).clamp(f32::MIN_POSITIVE, f32::MAX).copysign(weight as f32),
    };
    match weights {
        None => Graph::from_edges(edges, Some(vertices)).map(G::from),
        Some(Weights::U32(all)) => weighted(edges, all, vertices),
        Some(Weights::I64(all)) if edges.device().supports(ElementType::I64) => {
            weighted(edges, all, vertices)
        }
        Some(Weights::I64(all)) if all.iter().all(|&weight| i32::try_from(weight).is_ok()) => {
            weighted(edges, &Vec::from_iter(all.iter().map(|&weight| weight as i32)), vertices)
        }
        Some(Weights::F64(all)) if edges.device().supports(ElementType::F64) => {
            weighted(edges, all, vertices)
        }
        Some(other) => {
            weighted(edges, &other.clone().into_reals().into_iter().map(narrow).collect::<Vec<_>>(), vertices)
        }
    }
}
