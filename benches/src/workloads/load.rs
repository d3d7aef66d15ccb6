//! Puts a generated graph on a device, and times what is paid once.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tutte::{Device, Graph, Tensor};

use super::{Input, SEED, Size};
use crate::generate::{mesh, planted, random, uniform};
use crate::measure::timed;
use crate::{Generated, Result, grid, rmat};

/// The workloads' R-MAT graph. The last is kept, since generating it takes longer than most of what is timed.
pub(super) fn shared_rmat(scale: u32) -> Result<Arc<Generated>> {
    static LAST: Mutex<Option<Arc<Generated>>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = last.take().filter(|graph| graph.vertices == 1 << scale);
    Ok(last.insert(kept.map_or_else(|| rmat(scale, 16, SEED).map(Arc::new), Ok)?).clone())
}

/// The kinds of generated graph.
#[derive(Clone, Copy)]
pub(super) enum Family {
    Rmat,
    /// R-MAT at the scale on which triangles are counted.
    SmallRmat,
    Directed,
    Uniform,
    Planted,
    Mesh,
    Grid,
}

impl Family {
    /// The graph at this size, and its name.
    pub fn generate(self, size: Size) -> Result<(String, Arc<Generated>)> {
        let (scale, small) = (size.bits([10, 19, 22]), size.bits([10, 17, 20]));
        let [cube, square] =
            [size.root(3, [10, 80, 160]), size.root(2, [32, 1024, 4096])].map(|side| side as u32);
        Ok(match self {
            Self::Rmat => (format!("R-MAT {scale}"), shared_rmat(scale)?),
            Self::SmallRmat => (format!("R-MAT {small}"), shared_rmat(small)?),
            Self::Directed => (format!("directed R-MAT {scale}"), Arc::new(one_way(&*shared_rmat(scale)?))),
            Self::Uniform => (format!("uniform {scale}"), Arc::new(uniform(scale, SEED)?)),
            Self::Planted => (format!("planted {scale}"), Arc::new(planted(scale, SEED)?)),
            Self::Mesh => (format!("mesh {cube}³"), Arc::new(mesh(cube, SEED)?)),
            Self::Grid => (format!("grid {square} × {square}"), Arc::new(grid(square, square, SEED)?)),
        })
    }
}

/// The graph with each edge going one way or the other.
pub(super) fn one_way(graph: &Generated) -> Generated {
    let edges = (0..).zip(graph.edges.chunks(2)).map(|(pair, ways)| ways[random(!SEED, pair) as usize % 2]);
    Generated { vertices: graph.vertices, edges: edges.collect() }
}

/// A graph as a workload's input, whose work is its edges.
pub(super) fn described(name: &str, graph: &Graph) -> Input {
    let edges = graph.edge_count() as u64;
    Input { words: format!("{name}, {edges} edges"), bytes: graph.bytes(), work: (edges, "edges") }
}

/// Returns the graph and the seconds of each cost. `first_call` makes the algorithm prepare a graph.
pub(super) fn load(
    device: &Device,
    input: &Generated,
    weighted: bool,
    first_call: impl Fn(&Graph) -> Result<()>,
) -> Result<(Graph, BTreeMap<&'static str, f64>)> {
    let load_one = |input: &Generated| {
        let ends: Vec<[u32; 2]> = input.edges.iter().map(|&[from, to, _]| [from, to]).collect();
        let weights: Option<Vec<u32>> = weighted.then(|| input.edges.iter().map(|edge| edge[2]).collect());
        let ((edges, weights), upload) = timed(device, || {
            let edges = Tensor::from_shape(device, &[ends.len(), 2], ends.as_flattened())?.transposed();
            Ok((edges, weights.as_ref().map(|weights| Tensor::from_slice(device, weights)).transpose()?))
        })?;
        let (graph, build) = timed(device, move || match weights {
            Some(weights) => Ok(Graph::from_weighted_edges(&edges, &weights, Some(input.vertices))?),
            None => Ok(Graph::from_edges(&edges, Some(input.vertices))?),
        })?;
        let ((), prepare) = timed(device, || first_call(&graph))?;
        Ok((graph, BTreeMap::from([("upload", upload), ("build", build), ("prepare", prepare)])))
    };
    // A graph with hubs but little work launches every kernel, so its time is that of compiling.
    let warm_up = rmat(14, 16, SEED)?;
    let (_, compile) = timed(device, || load_one(&warm_up))?;
    let (graph, mut once) = load_one(input)?;
    once.insert("compile", compile);
    Ok((graph, once))
}
