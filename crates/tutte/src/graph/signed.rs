//! Graphs whose weights may be negative. They have a type of their own, so that no other algorithm can be given one.

use std::fmt;

use super::{Graph, build};
use crate::ops::read_finite;
use crate::{Device, Element, Index, Result, Tensor};

/// A graph whose weights may be negative, for [`signed_distances`](crate::signed_distances()) and
/// [`spanning_forest`](crate::spanning_forest). They must still be finite.
#[derive(Clone)]
pub struct SignedGraph(Graph);

impl SignedGraph {
    /// Builds it as [`Graph::from_weighted_edges`] does.
    pub fn from_weighted_edges<I: Index, W: Element>(
        edges: &Tensor<I>,
        weights: &Tensor<W>,
        vertices: Option<usize>,
    ) -> Result<Self> {
        build::from_edges_by(read_finite, &edges.view(), Some(&weights.view()), vertices)
            .map(Graph::new)
            .map(Self)
    }

    /// The same edges without their weights. It shares their memory.
    #[must_use]
    pub fn unweighted(&self) -> Graph {
        self.0.unweighted()
    }

    /// A copy of each edge's weight, as [`Graph::weights`] gives them.
    pub fn weights<W: Element>(&self) -> Result<Option<Tensor<W>>> {
        self.0.weights()
    }

    /// The graph with every edge reversed.
    pub fn transpose(&self) -> Result<Self> {
        self.0.transpose().map(Self)
    }

    /// As [`Graph::is_undirected`].
    pub fn is_undirected(&self) -> Result<bool> {
        self.0.is_undirected()
    }

    /// The graph with each edge going both ways, as [`Graph::undirected`] makes it.
    pub fn undirected(&self) -> Result<Self> {
        self.0.undirected().map(Self)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.0.device()
    }
}

impl From<Graph> for SignedGraph {
    fn from(graph: Graph) -> Self {
        Self(graph)
    }
}

impl fmt::Debug for SignedGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Signed{:?}", self.0)
    }
}

pub(crate) trait AsRows {
    /// The graph, of whose weights only that they are finite may be assumed.
    fn rows(&self) -> &Graph;
}

/// A [`Graph`] or a [`SignedGraph`].
#[allow(private_bounds, reason = "it is sealed")]
pub trait AnyWeights: AsRows {}

impl AnyWeights for Graph {}
impl AnyWeights for SignedGraph {}

impl AsRows for Graph {
    fn rows(&self) -> &Graph {
        self
    }
}

impl AsRows for SignedGraph {
    fn rows(&self) -> &Graph {
        &self.0
    }
}
