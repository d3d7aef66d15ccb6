//! Graphs and grids as tensors, what is derived from them, and the two operators on graphs.

mod build;
mod derived;
mod edit;
mod forms;
mod frontier;
mod grid;
mod parts;
#[cfg(feature = "petgraph")]
mod petgraph;
mod sharded;
mod signed;
mod spmv;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub(crate) use self::derived::Derived;
pub use self::forms::Parallels;
pub use self::frontier::{Frontier, advance};
pub use self::grid::{Grid, Neighbours};
pub use self::parts::Relabelled;
pub use self::sharded::{ShardOptions, ShardedGraph, advance_in};
pub use self::signed::{AnyWeights, SignedGraph};
pub use self::spmv::{MaxMin, MinPlus, MinSecond, OrAnd, PlusTimes, Semiring};
use crate::device::Buffer;
use crate::ops::{Csr, copy, read_weights};
use crate::tensor::position;
use crate::{Device, Element, ElementType, Error, Index, Result, Tensor};

/// A directed graph on a device, in compressed sparse rows. Its vertices are `0..vertex_count()`.
///
/// Loops and parallel edges are kept; an [undirected](Self::undirected) edge is there both ways. Weights may be of any
/// element type and must be finite and not negative; f16 and bf16 are widened to f32.
///
/// A graph copies its input and lends its memory only to be read, so it stays valid whatever a kernel of
/// yours writes. It keeps what algorithms derive from it, such as its
/// transpose, so only the first call pays for that. Clones share all of it.
///
/// ```
/// use tutte::{Device, Graph, Tensor};
///
/// let device = Device::auto()?;
/// let edges = Tensor::from_shape(&device, &[2, 3], &[2u32, 0, 0, /* to */ 0, 2, 1])?;
/// let graph = Graph::from_edges(&edges, None)?;
/// assert_eq!(graph.offsets()?.to_vec()?, [0, 2, 2, 3]);
/// assert_eq!(graph.targets()?.to_vec()?, [2, 1, 0]);
/// assert_eq!(graph.transpose()?.targets()?.to_vec()?, [2, 0, 0]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    csr: Csr,
    derived: Derived,
}

struct Transpose(Graph);

impl Graph {
    /// The most vertices that a graph may have.
    pub const MAX_VERTICES: usize = i32::MAX as usize;

    /// Builds a graph from a `[2, edges]` tensor of sources and targets. Each vertex's edges keep
    /// their order. Without `vertices`, the greatest vertex named is the last.
    pub fn from_edges<I: Index>(edges: &Tensor<I>, vertices: Option<usize>) -> Result<Self> {
        build::from_edges(&edges.view(), None, vertices).map(Self::new)
    }

    /// As [`from_edges`](Self::from_edges), with a weight for each edge.
    pub fn from_weighted_edges<I: Index, W: Element>(
        edges: &Tensor<I>,
        weights: &Tensor<W>,
        vertices: Option<usize>,
    ) -> Result<Self> {
        build::from_edges(&edges.view(), Some(&weights.view()), vertices).map(Self::new)
    }

    /// Builds a graph in which vertex `v` has edges to `targets[offsets[v]..offsets[v + 1]]`.
    pub fn from_csr<O: Index, I: Index>(offsets: &Tensor<O>, targets: &Tensor<I>) -> Result<Self> {
        build::from_csr(&offsets.view(), &targets.view(), None).map(Self::new)
    }

    /// As [`from_csr`](Self::from_csr), with a weight for each target.
    pub fn from_weighted_csr<O: Index, I: Index, W: Element>(
        offsets: &Tensor<O>,
        targets: &Tensor<I>,
        weights: &Tensor<W>,
    ) -> Result<Self> {
        build::from_csr(&offsets.view(), &targets.view(), Some(&weights.view())).map(Self::new)
    }

    /// Builds a graph from a square matrix: an entry `(i, j)` that is not zero is the weight of an
    /// edge from `i` to `j`.
    pub fn from_adjacency<W: Element>(matrix: &Tensor<W>) -> Result<Self> {
        build::from_adjacency(&matrix.view()).map(Self::new)
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.csr.vertices()
    }

    /// The number of directed edges.
    pub fn edge_count(&self) -> usize {
        self.csr.edges()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.csr.device()
    }

    /// A copy of where each vertex's edges start, and then where the last one's end.
    pub fn offsets(&self) -> Result<Tensor<u32>> {
        copy(&self.csr.offsets).map(Tensor::vector)
    }

    /// A copy of each edge's target.
    pub fn targets(&self) -> Result<Tensor<u32>> {
        copy(&self.csr.targets).map(Tensor::vector)
    }

    /// The edges as `[2, edges]`: a row of sources, which ascend, and a row of targets. Weights are in the same order.
    pub fn edges(&self) -> Result<Tensor<u32>> {
        Tensor::stack(0, &[self.csr.sources()?, self.csr.targets.clone()].map(Tensor::vector))
    }

    /// The number of edges that leave each vertex. In an undirected graph that is its degree, in which a loop counts once.
    #[doc(alias = "degrees")]
    pub fn out_degrees(&self) -> Result<Tensor<u32>> {
        self.csr.out_degrees().map(Tensor::vector)
    }

    /// The number of edges that enter each vertex.
    pub fn in_degrees(&self) -> Result<Tensor<u32>> {
        self.csr.in_degrees().map(Tensor::vector)
    }

    /// The dense matrix whose entry `(i, j)` is the total weight of the edges from `i` to `j`, or without weights their
    /// number. The weights are [cast](Tensor::cast) to `W`.
    #[doc(alias = "to_dense")]
    pub fn to_adjacency<W: Element>(&self) -> Result<Tensor<W>> {
        let (device, side) = (self.device(), self.vertex_count());
        let zeros = Tensor::<W>::zeros(device, &[])?.broadcast(&[side, side])?.flatten()?;
        let places = Tensor::vector(self.csr.sources()?)
            .mul(side as u32)?
            .add(&Tensor::vector(self.csr.targets.clone()))?;
        match zeros.scatter_add(0, &places, &self.weights_or_ones()?) {
            Err(Error::Overflow { what, position: flat, element }) => {
                Err(Error::Overflow { what, position: position(&[side, side], flat[0]), element })
            }
            entries => entries?.reshape(&[side, side]),
        }
    }

    fn weights_or_ones<W: Element>(&self) -> Result<Tensor<W>> {
        match &self.csr.weights {
            Some(weights) => spmv::cast_weights(weights, W::TYPE).map(Tensor::vector),
            None => Tensor::full(self.device(), &[], 1u32)?.cast()?.broadcast(&[self.edge_count()]),
        }
    }

    /// The type of the weights, if there are any.
    pub fn weight_type(&self) -> Option<ElementType> {
        self.csr.weights.as_ref().map(|weights| weights.element())
    }

    /// A copy of each edge's weight, if there are any. `W` must be [their type](Self::weight_type).
    pub fn weights<W: Element>(&self) -> Result<Option<Tensor<W>>> {
        let Some(weights) = &self.csr.weights else {
            return Ok(None);
        };
        weights.require_type::<W>("the graph's weights")?;
        Ok(Some(Tensor::vector(copy(weights)?)))
    }

    /// The bytes of the offsets, targets and weights.
    pub fn bytes(&self) -> u64 {
        self.csr.bytes()
    }

    /// The same edges without their weights. It shares their memory.
    #[must_use]
    pub fn unweighted(&self) -> Self {
        match self.csr.weights {
            None => self.clone(),
            Some(_) => Self::new(self.csr.unweighted()),
        }
    }

    /// The same edges, whose memory it shares, with these weights in the order of [`edges`](Self::edges).
    pub fn with_weights<W: Element>(&self, weights: &Tensor<W>) -> Result<Self> {
        weights.view().require_vector("the weight tensor", self.device(), self.edge_count())?;
        Ok(self.reweighted(read_weights(build::WEIGHT, &weights.view())?))
    }

    /// The same edges with valid weights.
    pub(crate) fn reweighted(&self, weights: Buffer) -> Self {
        Self::new(Csr { weights: Some(weights), ..self.csr.clone() })
    }

    /// The graph with every edge reversed. Each vertex's targets ascend.
    pub fn transpose(&self) -> Result<Self> {
        let transpose = self.derive(|csr| {
            csr.device().require_memory(Csr::bytes_to_build(
                csr.vertices(),
                csr.edges(),
                self.weight_type(),
            ))?;
            Ok(Transpose(Self::new(csr.transposed()?)))
        })?;
        Ok(transpose.0.clone())
    }

    pub(crate) fn new(csr: Csr) -> Self {
        Self { csr, derived: Derived::default() }
    }

    pub(crate) fn csr(&self) -> &Csr {
        &self.csr
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.derived.is(&other.derived)
    }

    /// The graph's one value of type `T`, made on first use.
    pub(crate) fn derive<T: Any + Send + Sync>(
        &self,
        make: impl FnOnce(&Csr) -> Result<T> + Send,
    ) -> Result<Arc<T>> {
        self.derived.get(self.device(), || make(&self.csr))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Graph({} vertices, {} edges on {})",
            self.vertex_count(),
            self.edge_count(),
            self.device().id()
        )
    }
}
