//! A graph as host arrays.

use rayon::prelude::*;

use crate::error::{ErrorKind, Fault};
use crate::number::{Number, WeightRule};
use crate::options::deref_to_table;
use crate::{Ids, Labelling, TableOptions, Weights};

/// The most vertices that a file may have.
pub const MAX_VERTICES: usize = i32::MAX as usize;

/// The most edges that a file may list.
pub const MAX_EDGES: usize = 2_000_000_000;

/// What an infinite weight is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Infinite {
    /// An error.
    #[default]
    Refused,
    /// No edge, as in a search. Its ends are still vertices.
    NoEdge,
    /// A weight like any other.
    Kept,
}

/// Options for reading a graph. It dereferences to the [`TableOptions`] of an edge list.
///
/// A column is given by its name, or by its position from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Makes each listed edge go both ways. A loop stays one edge, and what is undirected already is unchanged.
    pub undirected: bool,
    /// Ignores weights, whatever they are.
    pub unweighted: bool,
    /// What an infinite weight is.
    pub infinite: Infinite,
    /// Lets weights be negative, for a `SignedGraph`.
    pub negative_weights: bool,
    /// The column of each edge's source.
    pub source_column: Option<String>,
    /// The column of its target.
    pub target_column: Option<String>,
    /// The column of its weight.
    pub weight_column: Option<String>,
    /// The column of its label.
    pub label_column: Option<String>,
    /// A column that is false for each edge that goes both ways.
    pub oneway_column: Option<String>,
    /// Refuses a column of text that has no role, since it may be labels.
    pub refuses_unused_text: bool,
    /// How to read an edge list's table. The encoding applies to every format of text.
    pub table: TableOptions,
}

deref_to_table!(ReadOptions);

impl ReadOptions {
    pub(crate) fn weight_rule(&self) -> WeightRule {
        WeightRule {
            may_be_infinite: self.infinite != Infinite::Refused,
            may_be_negative: self.negative_weights,
        }
    }

    /// Whether some option applies only to a format with columns.
    pub fn names_columns(&self) -> bool {
        let columns = [
            &self.source_column,
            &self.target_column,
            &self.weight_column,
            &self.label_column,
            &self.oneway_column,
        ];
        columns.iter().any(|column| column.is_some())
            || self.header.is_some()
            || self.delimiter.is_some()
            || !self.ignored_columns.is_empty()
    }
}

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
    /// What the user should hear about the reading, such as a title that was skipped. None of it can change an answer.
    pub notes: Vec<String>,
}

impl GraphData {
    /// Applies the options that hold for every format.
    pub(crate) fn finished(mut self, options: &ReadOptions) -> Result<Self, Fault> {
        self.ids.compare_as(options);
        if options.infinite == Infinite::NoEdge {
            self.drop_infinite_edges();
        }
        if options.undirected {
            self.mirror()?;
        }
        Ok(self)
    }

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
        if std::mem::take(&mut self.directed) { self.add_reverses(|_| true) } else { Ok(()) }
    }

    /// Adds the reverse of each edge that `needs` one and is no loop.
    pub(crate) fn add_reverses(&mut self, needs: impl Fn(usize) -> bool) -> Result<(), Fault> {
        self.try_reserve(self.edges.len())?;
        for edge in (0..self.edges.len()).filter(|&edge| needs(edge)) {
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

    /// Keeps only these edges, in their order.
    pub(crate) fn select(&mut self, edges: &[usize]) {
        self.edges = edges.iter().map(|&edge| self.edges[edge]).collect();
        self.weights = self.weights.as_ref().map(|weights| weights.select(edges.iter().copied()));
        self.edge_labels = self.edge_labels.take().map(|labels| labels.select(edges.iter().copied()));
    }

    /// Leaves out the edges whose weight is infinite.
    pub(crate) fn drop_infinite_edges(&mut self) {
        if let Some(Weights::F64(weights)) = &self.weights
            && weights.par_iter().any(|weight| weight.is_infinite())
        {
            self.select(&Vec::from_iter((0..weights.len()).filter(|&edge| weights[edge].is_finite())));
        }
    }
}
