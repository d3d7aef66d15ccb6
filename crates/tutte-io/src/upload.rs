//! A graph that was read, as a graph on a device.

use tutte::{Device, Element, ElementType, Graph, Result, Tensor};

use crate::{GraphData, Weights};

impl GraphData {
    /// Uploads the graph. Its vertices are numbered as [`ids`](Self::ids) has them. Weights keep the type that they were
    /// read in, unless the device lacks it: they are then rounded to f32.
    pub fn to_graph(&self, device: &Device) -> Result<Graph> {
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

fn build(edges: &Tensor<u32>, weights: Option<&Weights>, vertices: usize) -> Result<Graph> {
    fn weighted<W: Element>(edges: &Tensor<u32>, weights: &[W], vertices: usize) -> Result<Graph> {
        Graph::from_weighted_edges(edges, &Tensor::from_slice(edges.device(), weights)?, Some(vertices))
    }
    // A weight beyond f32 stays positive and finite, so that an algorithm can refuse it.
    let narrow = |weight: f64| match weight {
        f64::INFINITY | ..=0.0 => weight as f32,
        _ => (weight as f32).clamp(f32::MIN_POSITIVE, f32::MAX),
    };
    match weights {
        None => Graph::from_edges(edges, Some(vertices)),
        Some(Weights::U32(all)) => weighted(edges, all, vertices),
        Some(Weights::I64(all)) if edges.device().supports(ElementType::I64) => {
            weighted(edges, all, vertices)
        }
        Some(Weights::F64(all)) if edges.device().supports(ElementType::F64) => {
            weighted(edges, all, vertices)
        }
        Some(other) => {
            weighted(edges, &other.clone().into_reals().into_iter().map(narrow).collect::<Vec<_>>(), vertices)
        }
    }
}
