//! Directed graphs as tensors.

mod build;
mod csr;
mod derived;
mod edit;
mod grid;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub(crate) use self::csr::{Csr, DegreeOrder};
pub(crate) use self::derived::Derived;
pub use self::grid::{Grid, Neighbours};
use crate::ops::copy;
use crate::{Device, Element, ElementType, Index, Result, Tensor};

/// A directed graph on a device, in compressed sparse rows. Its vertices are `0..vertex_count()`.
///
/// Loops and parallel edges are kept; list an undirected edge both ways. Weights may be of any
/// element type and must be finite and not negative; f16 and bf16 are widened to f32.
///
/// A graph copies its input and lends none of its memory, so it stays valid whatever a kernel of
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
            Some(_) => Self::new(Csr { weights: None, ..self.csr.clone() }),
        }
    }

    /// The graph with every edge reversed. Each vertex's targets ascend.
    pub fn transpose(&self) -> Result<Self> {
        let transpose = self.derive(|csr| {
            csr.device().require_memory(Csr::bytes_to_build(
                csr.vertices(),
                csr.edges(),
                self.weight_type(),
            ))?;
            let targets = copy(&csr.targets)?;
            Ok(Transpose(Self::new(Csr { targets, ..csr.clone() }.into_transposed()?)))
        })?;
        Ok(transpose.0.clone())
    }

    fn new(csr: Csr) -> Self {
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
