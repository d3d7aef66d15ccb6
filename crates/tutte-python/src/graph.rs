//! A graph that stays on its device. Python has one type for `Graph` and `SignedGraph`.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use tutte::{Device, Element, ElementType, Error, Index, MatchGraph, Parallels, SignedGraph, Tensor};

use crate::array::{Array, typed};
use crate::call::{Call, Context};
use crate::error::{Failure, Result};
use crate::names::choose;
use crate::process::Resident;
use crate::value::{Value, plain, record};

/// A graph in the forms that the algorithms take.
pub struct Forms {
    /// Its edges alone. It is kept, as each `Graph` has its own derived forms.
    pub unweighted: tutte::Graph,
    /// If a weight is negative, the error that names it.
    weighted: Result<tutte::Graph, Error>,
    pub signed: SignedGraph,
    pub weight_type: Option<ElementType>,
    /// For patterns without labels: undirected, and directed.
    pub matchable: [OnceLock<Arc<MatchGraph>>; 2],
}

impl Forms {
    /// The graph, for an algorithm that takes no negative weight.
    pub fn weighted(&self) -> Result<&tutte::Graph> {
        self.weighted.as_ref().map_err(|error| match error {
            Error::Weight { value, .. } => Failure::value(format!(
                "the graph has the negative weight {value}, which only `signed_distances` and `spanning_forest` take"
            )),
            other => other.clone().into(),
        })
    }

    /// The same edges otherwise arranged.
    fn rearranged(&self, change: impl FnOnce(&SignedGraph) -> tutte::Result<SignedGraph>) -> Result<Graph> {
        let error = self.weighted.clone().expect_err("it has a negative weight");
        Ok(Graph::of_signed(change(&self.signed)?, self.weight_type, error))
    }
}

#[pyclass(frozen, from_py_object, module = "tutte._core")]
#[derive(Clone)]
pub struct Graph(Arc<Resident<Forms>>);

impl std::ops::Deref for Graph {
    type Target = Forms;

    fn deref(&self) -> &Forms {
        &self.0
    }
}

impl From<tutte::Graph> for Graph {
    fn from(graph: tutte::Graph) -> Self {
        let (unweighted, weight_type, signed) =
            (graph.unweighted(), graph.weight_type(), graph.clone().into());
        Self::of(Forms {
            unweighted,
            weighted: Ok(graph),
            signed,
            weight_type,
            matchable: Default::default(),
        })
    }
}

impl Graph {
    fn of(forms: Forms) -> Self {
        Self(Arc::new(Resident::new(forms)))
    }

    fn of_signed(signed: SignedGraph, weight_type: Option<ElementType>, negative: Error) -> Self {
        let (unweighted, weighted) = (signed.unweighted(), Err(negative));
        Self::of(Forms { unweighted, weighted, signed, weight_type, matchable: Default::default() })
    }

    /// The graph that was `built`, or a signed one if that met a negative weight.
    fn or_signed<I: Index, W: Element>(
        built: tutte::Result<tutte::Graph>,
        edges: impl FnOnce() -> tutte::Result<Tensor<I>>,
        weights: &Tensor<W>,
        vertices: Option<usize>,
    ) -> Result<Self> {
        match built {
            Err(error @ Error::Weight { value, .. }) if value < 0.0 => {
                let signed = SignedGraph::from_weighted_edges(&edges()?, weights, vertices)?;
                Ok(Self::of_signed(signed, Some(W::TYPE), error))
            }
            built => Ok(built?.into()),
        }
    }

    fn of_edges<I: Index>(
        edges: &Tensor<I>,
        weights: Option<&Array>,
        vertices: Option<usize>,
    ) -> Result<Self> {
        let Some(weights) = weights else { return Ok(tutte::Graph::from_edges(edges, vertices)?.into()) };
        typed!(weights.element, |W| {
            let weights = weights.upload::<W>(edges.device())?;
            let built = tutte::Graph::from_weighted_edges(edges, &weights, vertices);
            Self::or_signed(built, || Ok(edges.clone()), &weights, vertices)
        })
    }

    /// The graph's edges with weights in their order.
    fn reweighted(graph: tutte::Graph, weights: Option<&Array>) -> Result<Self> {
        let Some(weights) = weights else { return Ok(graph.into()) };
        typed!(weights.element, |W| {
            let weights = weights.upload::<W>(graph.device())?;
            Self::or_signed(
                graph.with_weights(&weights),
                || graph.edges(),
                &weights,
                Some(graph.vertex_count()),
            )
        })
    }

    fn derive(
        &self,
        py: Python<'_>,
        call: &Call,
        make: impl FnOnce(&Self, &Device) -> Result<Self> + Send + 'static,
    ) -> Result<Py<PyAny>> {
        self.read(py, call, |graph, context| make(graph, &context.device).map(plain))
    }

    pub fn read(
        &self,
        py: Python<'_>,
        call: &Call,
        read: impl FnOnce(&Self, &Context) -> Result<Value> + Send + 'static,
    ) -> Result<Py<PyAny>> {
        let graph = self.clone();
        call.run(py, move |context| read(&graph, context))
    }
}

/// Weights as Python gets them. Unlike an index, a u32 weight may need its top bit.
pub fn weights_value<W: Element>(weights: &Tensor<W>, context: &Context) -> Result<Value> {
    match W::TYPE {
        ElementType::F32 => context.array(&weights.cast::<f32>()?),
        ElementType::F64 => context.array(&weights.cast::<f64>()?),
        _ => context.array(&weights.cast::<i64>()?),
    }
}

#[pymethods]
impl Graph {
    /// With `numbers`, each end is first replaced by its entry there.
    #[staticmethod]
    fn from_edges(
        py: Python<'_>,
        call: &Call,
        edges: Array,
        weights: Option<Array>,
        vertices: Option<usize>,
        numbers: Option<Array>,
    ) -> Result<Py<PyAny>> {
        call.run(py, move |Context { device, .. }| {
            typed!(whole edges.element, |I| {
                let mut ends = edges.upload::<I>(device)?;
                if let Some(numbers) = numbers {
                    ends = numbers.cast::<I>(device)?.gather(0, &ends.flatten()?)?.reshape(ends.shape())?;
                }
                Self::of_edges(&ends, weights.as_ref(), vertices).map(plain)
            })
        })
    }

    /// Gives the graph and its ids.
    #[staticmethod]
    fn from_ids(py: Python<'_>, call: &Call, edges: Array, weights: Option<Array>) -> Result<Py<PyAny>> {
        call.run(py, move |context| {
            typed!(whole edges.element, |I| {
                let edges = edges.upload::<I>(&context.device)?;
                let unique = edges.unique()?;
                let numbered = unique.inverse.reshape(edges.shape())?;
                let graph = Self::of_edges(&numbered, weights.as_ref(), Some(unique.values.len()))?;
                Ok(record!(graph: plain(graph), ids: crate::value::vector(unique.values.to_vec()?)))
            })
        })
    }

    #[staticmethod]
    fn from_csr(
        py: Python<'_>,
        call: &Call,
        offsets: Array,
        targets: Array,
        weights: Option<Array>,
    ) -> Result<Py<PyAny>> {
        call.run(py, move |Context { device, .. }| {
            let graph = typed!(whole offsets.element, |O| typed!(whole targets.element, |I| {
                tutte::Graph::from_csr(&offsets.upload::<O>(device)?, &targets.upload::<I>(device)?)?
            }));
            Self::reweighted(graph, weights.as_ref()).map(plain)
        })
    }

    #[staticmethod]
    fn from_adjacency(py: Python<'_>, call: &Call, matrix: Array) -> Result<Py<PyAny>> {
        call.run(py, move |context| {
            typed!(matrix.element, |W| {
                let matrix = matrix.upload::<W>(&context.device)?;
                match tutte::Graph::from_adjacency(&matrix) {
                    Err(error @ Error::Weight { value, .. }) if value < 0.0 => {
                        let is_edge = matrix.not_equal(W::default())?;
                        let weights = matrix.flatten()?.compress(0, &is_edge.flatten()?)?;
                        let edges = || tutte::Graph::from_adjacency(&is_edge)?.edges();
                        Self::or_signed(Err(error), edges, &weights, Some(matrix.shape()[0])).map(plain)
                    }
                    built => Ok(plain(Self::from(built?))),
                }
            })
        })
    }

    #[getter]
    fn vertex_count(&self) -> usize {
        self.unweighted.vertex_count()
    }

    #[getter]
    fn edge_count(&self) -> usize {
        self.unweighted.edge_count()
    }

    #[getter]
    fn is_weighted(&self) -> bool {
        self.weight_type.is_some()
    }

    #[getter]
    fn is_signed(&self) -> bool {
        self.weighted.is_err()
    }

    /// One of the graph's arrays: `edges`, `offsets`, `targets`, `out_degrees`, `in_degrees` or `weights`.
    fn array(&self, py: Python<'_>, call: &Call, name: String) -> Result<Py<PyAny>> {
        self.read(py, call, move |graph, context| {
            let edges = &graph.unweighted;
            context.array(&match (&*name, graph.weight_type) {
                ("edges", _) => edges.edges(),
                ("offsets", _) => edges.offsets(),
                ("targets", _) => edges.targets(),
                ("out_degrees", _) => edges.out_degrees(),
                ("in_degrees", _) => edges.in_degrees(),
                ("weights", Some(element)) => {
                    return typed!(element, |W| weights_value(
                        &graph.signed.weights::<W>()?.expect("it has a type"),
                        context
                    ));
                }
                _ => return Err(Failure::value(format!("the graph has no {name}"))),
            }?)
        })
    }

    fn is_undirected(&self, py: Python<'_>, call: &Call) -> Result<Py<PyAny>> {
        self.read(py, call, |graph, _| Ok(plain(graph.signed.is_undirected()?)))
    }

    fn transpose(&self, py: Python<'_>, call: &Call) -> Result<Py<PyAny>> {
        self.derive(py, call, |graph, _| match &graph.weighted {
            Ok(weighted) => Ok(weighted.transpose()?.into()),
            Err(_) => graph.rearranged(SignedGraph::transpose),
        })
    }

    fn undirected(&self, py: Python<'_>, call: &Call) -> Result<Py<PyAny>> {
        self.derive(py, call, |graph, _| match &graph.weighted {
            Ok(weighted) => Ok(weighted.undirected()?.into()),
            Err(_) => graph.rearranged(SignedGraph::undirected),
        })
    }

    fn simple(&self, py: Python<'_>, call: &Call, parallels: &str) -> Result<Py<PyAny>> {
        let parallels = choose("parallels", parallels, &[Parallels::Sum, Parallels::Min, Parallels::First])?;
        self.derive(py, call, move |graph, _| Ok(graph.weighted()?.simple(parallels)?.into()))
    }

    fn with_weights(&self, py: Python<'_>, call: &Call, weights: Option<Array>) -> Result<Py<PyAny>> {
        self.derive(py, call, move |graph, _| Self::reweighted(graph.unweighted.clone(), weights.as_ref()))
    }

    fn subgraph(&self, py: Python<'_>, call: &Call, mask: Array) -> Result<Py<PyAny>> {
        self.derive(py, call, move |graph, device| {
            Ok(graph.weighted()?.subgraph(&mask.cast::<i32>(device)?)?.graph.into())
        })
    }

    fn edge_subgraph(&self, py: Python<'_>, call: &Call, mask: Array) -> Result<Py<PyAny>> {
        self.derive(py, call, move |graph, device| {
            Ok(graph.weighted()?.edge_subgraph(&mask.cast::<i32>(device)?)?.into())
        })
    }

    fn with_edges(
        &self,
        py: Python<'_>,
        call: &Call,
        edges: Array,
        weights: Option<Array>,
        vertices: Option<usize>,
    ) -> Result<Py<PyAny>> {
        self.derive(py, call, move |graph, device| {
            let (graph, edges) = (graph.weighted()?, edges.cast::<i32>(device)?);
            let Some(weights) = weights else { return Ok(graph.with_edges(&edges, vertices)?.into()) };
            typed!(graph.weight_type().unwrap_or(weights.element), |W| {
                // Python's floats have 64 bits, whatever the graph's have.
                let weights = match (W::TYPE, weights.element) {
                    (ElementType::F32, ElementType::F64) => weights.upload::<f64>(device)?.cast_rounded()?,
                    _ => weights.cast::<W>(device)?,
                };
                Ok(graph.with_weighted_edges(&edges, &weights, vertices)?.into())
            })
        })
    }

    /// The smaller graph, or the ends of an edge that is not there, for the package to name by their ids.
    fn without_edges(&self, py: Python<'_>, call: &Call, edges: Array) -> Result<Py<PyAny>> {
        self.read(py, call, move |graph, context| {
            match graph.weighted()?.without_edges(&edges.cast::<i32>(&context.device)?) {
                Err(tutte::Error::NoSuchEdge { from, to, .. }) => Ok(plain((from, to))),
                smaller => Ok(plain(Self::from(smaller?))),
            }
        })
    }
}
