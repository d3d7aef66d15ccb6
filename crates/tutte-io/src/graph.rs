//! A graph as host arrays.

use crate::error::{ErrorKind, Fault};
use crate::number::Number;
use crate::{Ids, Labelling, Weights};

/// The most vertices that a file may have.
pub const MAX_VERTICES: usize = i32::MAX as usize;

/// The most edges that a file may list.
pub const MAX_EDGES: usize = 2_000_000_000;

/// A graph as a file gave it. Its vertices are `0..ids.len()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphData {
    /// What the file calls each vertex.
    pub ids: Ids,
    /// Each edge's source and target. An undirected edge is here both ways, and a loop once.
    pub edges: Vec<[u32; 2]>,
    /// Each edge's weight, if the file has weights and they were wanted.
    pub weights: Option<Weights>,
    /// Each vertex's label, in the `labelled` format.
    pub labels: Option<Labelling>,
    /// Each edge's label, in that format or from [`ReadOptions::label_column`](crate::ReadOptions::label_column).
    pub edge_labels: Option<Labelling>,
    /// Whether the edges have directions.
    pub directed: bool,
    /// What the user should hear about the reading, such as a column of numbers that went unused.
    pub notes: Vec<String>,
}

impl GraphData {
    pub(crate) fn new(ids: Ids, weighted: bool) -> Self {
        Self {
            ids,
            edges: Vec::new(),
            weights: weighted.then(Weights::new),
            labels: None,
            edge_labels: None,
            directed: true,
            notes: Vec::new(),
        }
    }

    /// Makes room for `more` edges.
    pub(crate) fn reserve(&mut self, more: usize) -> Result<(), Fault> {
        if self.edges.len() + more > MAX_EDGES {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MAX_EDGES} edges")));
        }
        self.try_reserve(more)
    }

    fn try_reserve(&mut self, more: usize) -> Result<(), Fault> {
        self.weights.as_mut().map(|weights| weights.try_reserve(more)).transpose()?;
        Ok(self.edges.try_reserve(more)?)
    }

    pub(crate) fn push(&mut self, edge: [u32; 2], weight: Option<Number>) -> Result<(), Fault> {
        self.reserve(1)?;
        self.edges.push(edge);
        if let (Some(weights), Some(weight)) = (&mut self.weights, weight) {
            weights.push(weight);
        }
        Ok(())
    }

    /// Adds the reverse of each edge but the loops, unless the graph is undirected already.
    pub(crate) fn mirror(&mut self) -> Result<(), Fault> {
        if !std::mem::take(&mut self.directed) {
            return Ok(());
        }
        self.try_reserve(self.edges.len())?;
        for edge in 0..self.edges.len() {
            let [from, to] = self.edges[edge];
            if from != to {
                self.edges.push([to, from]);
                if let Some(weights) = &mut self.weights {
                    weights.push(weights.get(edge));
                }
                if let Some(labels) = &mut self.edge_labels {
                    labels.repeat(edge);
                }
            }
        }
        Ok(())
    }
}
