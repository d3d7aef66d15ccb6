//! Degree centrality.

use crate::{Graph, Result, Tensor};

/// The edges that count towards a vertex's degree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Degree {
    /// Those that enter it.
    In,
    /// Those that leave it.
    Out,
    /// Both, as for a directed graph.
    Total,
    /// Each edge of an undirected graph once, and a loop twice.
    Undirected,
}

/// Each vertex's degree ÷ the other vertices. It sees no weights, and parallel edges each count. A lone vertex has 1.
///
/// ```
/// use tutte::{Degree, Device, Graph, Tensor, degree_centrality};
///
/// let graph = Graph::from_edges(&Tensor::from_shape(&Device::auto()?, &[2, 2], &[0u32, 1, /* to */ 1, 2])?, None)?;
/// assert_eq!(degree_centrality(&graph, Degree::Total)?.to_vec()?, [0.5, 1.0, 0.5]);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn degree_centrality(graph: &Graph, kind: Degree) -> Result<Tensor<f32>> {
    let counted = |degrees: Result<Tensor<u32>>| degrees?.cast_rounded::<f32>();
    let degrees = match kind {
        Degree::In => counted(graph.in_degrees())?,
        Degree::Out => counted(graph.out_degrees())?,
        Degree::Total => counted(graph.in_degrees())?.add(&counted(graph.out_degrees())?)?,
        Degree::Undirected => {
            let graph = graph.unweighted();
            graph.require_undirected("an undirected degree")?;
            counted(graph.csr().edge_ends().map(Tensor::vector))?
        }
    };
    match graph.vertex_count() {
        1 => Tensor::full(graph.device(), &[1], 1.0),
        vertices => degrees.div(vertices as f32 - 1.0),
    }
}
