//! The networks that routes run on: graphs and grids.

use crate::algorithms::distances::SearchGraph;
use crate::device::Buffer;
use crate::ops::read_indices;
use crate::tensor::View;
use crate::{Device, Distance, Graph, Grid, Result};

/// A [`Graph`] or a [`Grid`].
#[allow(private_bounds, reason = "it is sealed")]
pub trait Network: AsNetwork + std::fmt::Debug + Send + Sync {}

pub(crate) trait AsNetwork {
    fn kind(&self) -> NetworkKind<'_>;
}

#[derive(Clone, Copy)]
pub(crate) enum NetworkKind<'a> {
    Graph(&'a Graph),
    Grid(&'a Grid),
}

impl Network for Graph {}
impl AsNetwork for Graph {
    fn kind(&self) -> NetworkKind<'_> {
        NetworkKind::Graph(self)
    }
}

impl Network for Grid {}
impl AsNetwork for Grid {
    fn kind(&self) -> NetworkKind<'_> {
        NetworkKind::Grid(self)
    }
}

impl<'a> NetworkKind<'a> {
    pub(super) fn device(self) -> &'a Device {
        match self {
            Self::Graph(graph) => graph.device(),
            Self::Grid(grid) => grid.device(),
        }
    }

    pub(super) fn vertices(self) -> usize {
        match self {
            Self::Graph(graph) => graph.vertex_count(),
            Self::Grid(grid) => grid.costs.len(),
        }
    }

    pub(super) fn problem<D: Distance>(self, limit: u64, reversed: bool) -> Result<SearchGraph> {
        self.device().require(D::TYPE)?;
        match self {
            Self::Graph(graph) if reversed => SearchGraph::of_graph::<D>(&graph.transpose()?, limit),
            Self::Graph(graph) => SearchGraph::of_graph::<D>(graph, limit),
            Self::Grid(grid) => SearchGraph::of_grid::<D>(grid, limit, reversed),
        }
    }

    /// Copies a vector of vertices, checking that each exists and, on a grid, is not blocked.
    pub(super) fn read_vertices(self, what: &'static str, view: &View) -> Result<Buffer> {
        let device = self.device();
        view.require_vector("a tensor of vertices", device, view.shape.iter().product())?;
        device.exclusive(|| {
            let (vertices, _) = read_indices(what, view, self.vertices())?;
            if let Self::Grid(grid) = self {
                grid.require_open(what, &vertices)?;
            }
            Ok(vertices)
        })
    }
}
