//! Graphs that change by batches of edges.

use tutte_kernels::graph::edit;

use super::{Csr, Graph, build};
use crate::device::{Buffer, run};
use crate::ops::{copy, first_bad, read_at, zeros};
use crate::tensor::View;
use crate::{Element, ElementType, Error, Index, Result, Tensor};

/// A graph's in-edges, in any order. A graph that has them passes them on to those that are made from it.
struct Incoming(Csr);

impl Graph {
    /// This graph with the edges of a `[2, edges]` tensor too, each after its source's others. A greater
    /// `vertices` adds vertices.
    ///
    /// It copies the edges once on the device, and sorts only the batch. This graph stays as it is.
    ///
    /// ```
    /// use tutte::{Device, Graph, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let edge = |from: u32, to: u32| Tensor::from_shape(&device, &[2, 1], &[from, to]);
    /// let graph = Graph::from_edges(&edge(0, 1)?, None)?.with_edges(&edge(0, 2)?, Some(3))?;
    /// assert_eq!(graph.targets()?.to_vec()?, [1, 2]);
    /// assert_eq!(graph.without_edges(&edge(0, 1)?)?.targets()?.to_vec()?, [2]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn with_edges<I: Index>(&self, edges: &Tensor<I>, vertices: Option<usize>) -> Result<Self> {
        self.inserted(&edges.view(), None, vertices)
    }

    /// As [`with_edges`](Self::with_edges) for a graph with weights, which must be of its type.
    pub fn with_weighted_edges<I: Index, W: Element>(
        &self,
        edges: &Tensor<I>,
        weights: &Tensor<W>,
        vertices: Option<usize>,
    ) -> Result<Self> {
        self.inserted(&edges.view(), Some(&weights.view()), vertices)
    }

    /// This graph without the edges of a `[2, edges]` tensor, and without those parallel to them. An edge that it
    /// does not have is an error. The cost is as for [`with_edges`](Self::with_edges).
    pub fn without_edges<I: Index>(&self, edges: &Tensor<I>) -> Result<Self> {
        self.device().require_same(edges.device())?;
        let edges = edges.view();
        self.device().exclusive(|| {
            let [sources, targets] = build::read_ends(&edges, self.vertex_count())?.0;
            self.changed(
                |csr| csr.without(&sources, &targets),
                |incoming| incoming.without(&targets, &sources),
            )
        })
    }

    pub(crate) fn incoming(&self) -> Result<Csr> {
        if self.is_known_undirected() {
            return Ok(self.csr.clone());
        }
        Ok(self.derive(|_| Ok(Incoming(self.transpose()?.csr)))?.0.clone())
    }

    fn inserted(&self, edges: &View, weights: Option<&View>, vertices: Option<usize>) -> Result<Self> {
        self.device().require_same(edges.buffer.device())?;
        match (self.weight_type(), weights.map(|weights| weights.buffer.element().widened())) {
            (Some(_), None) => {
                return Err(Error::Conflict { what: "the graph has weights, but the new edges have none" });
            }
            (None, Some(_)) => {
                return Err(Error::Conflict { what: "the new edges have weights, but the graph has none" });
            }
            (Some(expected), Some(found)) if expected != found => {
                return Err(Error::WrongType { what: "the new edges' weights", expected, found });
            }
            _ => {}
        }
        let vertices = vertices.unwrap_or(self.vertex_count());
        if vertices < self.vertex_count() {
            let (name, expected) = ("the number of vertices", "at least the graph's own");
            return Err(Error::BadArgument { name, value: vertices as f64, expected });
        }
        self.device().exclusive(|| {
            let added = build::from_edges(edges, weights, Some(vertices))?;
            self.changed(|csr| csr.appended(&added), |incoming| incoming.appended(&added.transposed()?))
        })
    }

    fn changed(
        &self,
        own: impl Fn(&Csr) -> Result<Csr>,
        reversed: impl Fn(&Csr) -> Result<Csr>,
    ) -> Result<Self> {
        let graph = Self::new(own(&self.csr)?);
        if let Some(incoming) = self.derived.known::<Incoming>() {
            let incoming = reversed(&incoming.0)?;
            graph.derive(|_| Ok(Incoming(incoming)))?;
        }
        Ok(graph)
    }
}

impl Csr {
    /// `added` has at least as many vertices, and the same type of weights.
    pub(crate) fn appended(&self, added: &Self) -> Result<Self> {
        let (device, shape) = (self.device(), self.device().shape());
        let offsets = Buffer::indices(device, added.offsets.len())?;
        run!(
            device,
            offsets.tiles(),
            edit::add_offsets(self.offsets.arg(), added.offsets.arg(), offsets.arg(), shape)
        )?;
        let both = |own: &Buffer, more: &Buffer| {
            let all = Buffer::new(device, own.element(), own.len() + more.len())?;
            run!(
                device,
                all.tiles(),
                edit::append_rows(
                    offsets.arg(),
                    added.offsets.arg(),
                    own.arg(),
                    more.arg(),
                    all.arg(),
                    shape,
                    all.storage()
                )
            )
            .map(|()| all)
        };
        let weights = self.weights.as_ref().zip(added.weights.as_ref()).map(|(own, more)| both(own, more));
        Ok(Self { targets: both(&self.targets, &added.targets)?, weights: weights.transpose()?, offsets })
    }

    fn without(&self, sources: &Buffer, targets: &Buffer) -> Result<Self> {
        let (device, shape) = (self.device(), self.device().shape());
        let doomed =
            Self::from_pairs(self.vertices(), copy(targets)?, copy(sources)?, None)?.into_transposed()?;
        let rows = |csr: &Self| csr.unweighted().arg();
        let (survives, is_met) =
            (Buffer::indices(device, self.edges())?, zeros(device, ElementType::U32, sources.len())?);
        run!(
            device,
            survives.tiles(),
            edit::flag_survivors(rows(self), rows(&doomed), survives.arg(), is_met.arg(), shape)
        )?;
        let missing = first_bad(device, |findings| {
            run!(
                device,
                sources.tiles(),
                edit::check_met(
                    sources.arg(),
                    targets.arg(),
                    rows(&doomed),
                    is_met.arg(),
                    findings.arg(),
                    shape
                )
            )
        })?;
        if let Some(position) = missing {
            let end = |ends| read_at::<u32>(ends, position);
            return Err(Error::NoSuchEdge { position, from: end(sources)?, to: end(targets)? });
        }
        self.filtered(&survives)
    }
}
