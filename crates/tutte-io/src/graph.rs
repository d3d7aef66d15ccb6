//! A graph as host arrays.

use crate::Ids;
use crate::error::{ErrorKind, Fault};
use crate::number::Number;

/// The most vertices that a file may have.
pub const MAX_VERTICES: usize = i32::MAX as usize;

/// The most edges that a file may list.
pub const MAX_EDGES: usize = 2_000_000_000;

/// The edges' weights: finite and not negative.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Weights {
    /// Every weight was written as a whole number of up to 63 bits.
    Whole(Vec<i64>),
    /// Some weight was not.
    Real(Vec<f64>),
}

impl Weights {
    /// The weights as f64, which rounds whole numbers past 2⁵³.
    pub fn into_reals(self) -> Vec<f64> {
        match self {
            Self::Whole(whole) => whole.into_iter().map(|weight| weight as f64).collect(),
            Self::Real(reals) => reals,
        }
    }

    pub(crate) fn new() -> Self {
        Self::Whole(Vec::new())
    }

    pub(crate) fn push(&mut self, weight: Number) {
        match (&mut *self, weight) {
            (Self::Whole(all), Number::Whole(weight)) => all.push(weight),
            (Self::Real(all), weight) => all.push(weight.real()),
            (Self::Whole(_), Number::Real(weight)) => self.append(Self::Real(vec![weight])),
        }
    }

    pub(crate) fn append(&mut self, more: Self) {
        *self = match (std::mem::replace(self, Self::new()), more) {
            (Self::Whole(mut all), Self::Whole(more)) => {
                all.extend(more);
                Self::Whole(all)
            }
            (all, more) => {
                let mut all = all.into_reals();
                all.extend(more.into_reals());
                Self::Real(all)
            }
        };
    }

    pub(crate) fn get(&self, edge: usize) -> Number {
        match self {
            Self::Whole(all) => Number::Whole(all[edge]),
            Self::Real(all) => Number::Real(all[edge]),
        }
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
    pub labels: Option<Vec<u32>>,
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
            directed: true,
            notes: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, edge: [u32; 2], weight: Option<Number>) -> Result<(), Fault> {
        if self.edges.len() == MAX_EDGES {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MAX_EDGES} edges")));
        }
        if self.edges.try_reserve(1).is_err() {
            return Err(Fault(ErrorKind::Limit, format!("memory ran out after {} edges", self.edges.len())));
        }
        self.edges.push(edge);
        if let (Some(weights), Some(weight)) = (&mut self.weights, weight) {
            weights.push(weight);
        }
        Ok(())
    }

    /// Adds the reverse of each edge but the loops, unless the graph is undirected already.
    pub(crate) fn mirror(&mut self) {
        if !std::mem::take(&mut self.directed) {
            return;
        }
        for edge in 0..self.edges.len() {
            let [from, to] = self.edges[edge];
            if from != to {
                self.edges.push([to, from]);
                if let Some(weights) = &mut self.weights {
                    weights.push(weights.get(edge));
                }
            }
        }
    }
}
