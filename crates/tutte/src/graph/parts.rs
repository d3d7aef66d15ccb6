//! Subgraphs, and graphs whose vertices are numbered anew.

use super::Graph;
use crate::device::Buffer;
use crate::ops::{Csr, DegreeOrder, Unique, gather, nonzero};
use crate::{Element, Index, Result, Tensor};

/// A graph with new numbers for its vertices, and what they were called before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Relabelled<I: Index = u32> {
    /// The graph.
    pub graph: Graph,
    /// Each vertex's former id, so that `ids.gather(0, &vertices)` names any of them.
    pub ids: Tensor<I>,
}

impl Graph {
    /// Builds a graph from a `[2, edges]` tensor of any ids, however large or negative. Its vertices are the ids that occur,
    /// in ascending order, so [`searchsorted`](Tensor::searchsorted) finds an id's vertex.
    ///
    /// ```
    /// use tutte::{Device, Graph, Tensor};
    ///
    /// let edges = Tensor::from_shape(&Device::auto()?, &[2, 2], &[900, -4, /* to */ 35, 900])?;
    /// let found = Graph::from_ids(&edges)?;
    /// assert_eq!(found.ids.to_vec()?, [-4, 35, 900]);
    /// assert_eq!(found.graph.edges()?.to_vec()?, [0, 2, /* to */ 2, 1]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "renumber")]
    pub fn from_ids<I: Index>(edges: &Tensor<I>) -> Result<Relabelled<I>> {
        let Unique { values: ids, inverse, .. } = edges.unique()?;
        Ok(Relabelled { graph: Self::from_edges(&inverse, Some(ids.len()))?, ids })
    }

    /// As [`from_ids`](Self::from_ids), with a weight for each edge.
    pub fn from_weighted_ids<I: Index, W: Element>(
        edges: &Tensor<I>,
        weights: &Tensor<W>,
    ) -> Result<Relabelled<I>> {
        let Unique { values: ids, inverse, .. } = edges.unique()?;
        Ok(Relabelled { graph: Self::from_weighted_edges(&inverse, weights, Some(ids.len()))?, ids })
    }

    /// The vertices whose `mask` is not zero and the edges between them, both in their order.
    #[doc(alias = "induced")]
    pub fn subgraph<M: Index>(&self, mask: &Tensor<M>) -> Result<Relabelled> {
        mask.view().require_vector("the mask of vertices", self.device(), self.vertex_count())?;
        let (csr, is_kept) = (&self.csr, mask.not_equal(<M as bytemuck::Zeroable>::zeroed())?);
        self.device().exclusive(|| {
            let at = |ends: &Buffer| gather(is_kept.buffer(), ends).map(Tensor::<u32>::vector);
            let between = csr.filtered(at(&csr.sources()?)?.minimum(&at(&csr.targets)?)?.buffer())?;
            let vertices = nonzero(is_kept.buffer())?;
            let (ids, end) = (
                Tensor::vector(vertices.positions),
                Tensor::from_slice(csr.device(), &[csr.vertices() as u32])?,
            );
            let offsets = gather(&between.offsets, Tensor::concat(0, &[&ids, &end])?.buffer())?;
            let csr = Csr { offsets, targets: gather(&vertices.ranks, &between.targets)?, ..between };
            Ok(Relabelled { graph: Self::new(csr).known_undirected(self.is_known_undirected())?, ids })
        })
    }

    /// All the vertices, and the edges whose `mask` is not zero. It is in the order of [`edges`](Self::edges).
    pub fn edge_subgraph<M: Index>(&self, mask: &Tensor<M>) -> Result<Self> {
        let mask = mask.view();
        mask.require_vector("the mask of edges", self.device(), self.edge_count())?;
        self.device().exclusive(|| self.csr.filtered(&mask.packed()?)).map(Self::new)
    }

    /// The same graph with its vertices from the most out-edges to the fewest. On graphs with hubs, [`spmv`](Self::spmv) is
    /// quicker in that order, which repays a caller that iterates.
    pub fn by_degree(&self) -> Result<Relabelled> {
        self.device().exclusive(|| {
            let order = DegreeOrder::new(&self.csr.out_degrees()?, self.edge_count())?;
            let graph =
                Self::new(self.csr.relabelled(&order)?).known_undirected(self.is_known_undirected())?;
            Ok(Relabelled { graph, ids: Tensor::vector(order.order) })
        })
    }
}
