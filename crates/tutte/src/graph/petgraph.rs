//! Conversions from and to petgraph's graphs.

use petgraph::EdgeType;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeRef, IntoEdges, IntoNodeIdentifiers, NodeIndexable};

use super::Graph;
use crate::{Device, Element, Error, Result, Tensor};

impl Graph {
    /// Uploads any of petgraph's graphs, without weights. Each vertex keeps its index, and an undirected edge goes both
    /// ways. An index that a `StableGraph` has freed is a vertex with no edges.
    pub fn from_petgraph<G>(device: &Device, graph: G) -> Result<Self>
    where
        G: IntoEdges + IntoNodeIdentifiers + NodeIndexable,
    {
        Self::from_edges(&listed(device, graph, |_| ())?.0, Some(graph.node_bound()))
    }

    /// As [`from_petgraph`](Self::from_petgraph), with the weight that `weight` gives each edge.
    ///
    /// ```
    /// use petgraph::graph::UnGraph;
    /// use tutte::{Device, Graph};
    ///
    /// let roads = UnGraph::<(), u32>::from_edges([(0, 1, 7), (1, 2, 9), (2, 2, 1)]);
    /// let graph = Graph::from_weighted_petgraph(&Device::auto()?, &roads, |edge| *edge.weight())?;
    /// assert_eq!(graph.out_degrees()?.to_vec()?, [1, 2, 2]);
    /// let back: UnGraph<(), u32> = graph.to_petgraph()?;
    /// assert_eq!((back.edge_count(), back.edge_weights().sum::<u32>()), (3, 17));
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn from_weighted_petgraph<G, W: Element>(
        device: &Device,
        graph: G,
        weight: impl FnMut(G::EdgeRef) -> W,
    ) -> Result<Self>
    where
        G: IntoEdges + IntoNodeIdentifiers + NodeIndexable,
    {
        let (edges, weights) = listed(device, graph, weight)?;
        Self::from_weighted_edges(&edges, &Tensor::from_slice(device, &weights)?, Some(graph.node_bound()))
    }

    /// Downloads the graph as petgraph's `DiGraph` or `UnGraph`. Its weights are [cast](Tensor::cast) to `W`, and are 1 if
    /// it has none. For an `UnGraph` it must [be undirected](Self::is_undirected), and two opposite edges become one.
    pub fn to_petgraph<W: Element, Direction: EdgeType>(&self) -> Result<petgraph::Graph<(), W, Direction>> {
        if !Direction::is_directed() && !self.is_undirected()? {
            return Err(Error::Conflict {
                what: "the graph is directed; make it `undirected` first, or ask for a `DiGraph`",
            });
        }
        let (ends, count) = (self.edges()?.to_vec()?, self.edge_count());
        let weights = self.weights_or_ones::<W>()?.to_vec()?;
        let mut graph = petgraph::Graph::with_capacity(self.vertex_count(), count);
        (0..self.vertex_count()).for_each(|_| _ = graph.add_node(()));
        for (edge, weight) in weights.into_iter().enumerate() {
            let (from, to) = (ends[edge], ends[count + edge]);
            if Direction::is_directed() || from <= to {
                graph.add_edge(NodeIndex::from(from), NodeIndex::from(to), weight);
            }
        }
        Ok(graph)
    }
}

/// The edges as `[2, edges]`, and their weights.
fn listed<G, W>(
    device: &Device,
    graph: G,
    mut weight: impl FnMut(G::EdgeRef) -> W,
) -> Result<(Tensor<u32>, Vec<W>)>
where
    G: IntoEdges + IntoNodeIdentifiers + NodeIndexable,
{
    Error::at_most("vertices", graph.node_bound(), Graph::MAX_VERTICES)?;
    // In an undirected graph, this meets each edge from both its ends and a loop once.
    let edges = graph.node_identifiers().flat_map(|vertex| graph.edges(vertex));
    let (ends, weights): (Vec<[u32; 2]>, Vec<W>) = edges
        .map(|edge| ([edge.source(), edge.target()].map(|end| graph.to_index(end) as u32), weight(edge)))
        .unzip();
    Ok((Tensor::from_shape(device, &[ends.len(), 2], ends.as_flattened())?.transposed(), weights))
}
