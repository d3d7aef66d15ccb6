//! Distances, routes and distance matrices.
//!
//! Whole weights are added as whole numbers, in the narrowest type that does. Their distances reach Python as floats, with infinity
//! for the unreached, unless int64 is asked for.

use std::sync::Arc;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use tutte::{
    AnalysisOptions, Coordinates, Device, Distance, DistanceMatrixOptions, DistanceMethod, DistanceOptions,
    Element, ElementType, Error, Neighbours, Network, RouteMethod, RouteOptions, SignedDistance, Tensor,
};

use crate::array::{Array, FromNumber, Number, typed};
use crate::call::{Call, Context, limited};
use crate::error::{Failure, Result};
use crate::graph::Graph;
use crate::names::{Maybe, choose_any, name};
use crate::process::Resident;
use crate::value::{Answer, Value, optional, plain, record};

/// A grid of cell costs that stays on its device.
#[pyclass(frozen, from_py_object, module = "tutte._core")]
#[derive(Clone)]
pub struct Grid {
    grid: Arc<Resident<tutte::Grid>>,
    cost_type: ElementType,
}

#[pymethods]
impl Grid {
    #[staticmethod]
    fn from_costs(py: Python<'_>, call: &Call, costs: Array, diagonals: bool) -> Result<Py<PyAny>> {
        call.run(py, move |context| {
            let neighbours = if diagonals { Neighbours::Eight } else { Neighbours::Four };
            let grid = typed!(costs.element, |W| tutte::Grid::new(
                &costs.upload::<W>(&context.device)?,
                neighbours
            )?);
            Ok(plain(Self { grid: Arc::new(Resident::new(grid)), cost_type: costs.element }))
        })
    }
}

#[derive(FromPyObject)]
pub enum AnyNetwork {
    Graph(Graph),
    Grid(Grid),
}

impl AnyNetwork {
    fn get(&self) -> Result<&dyn Network> {
        Ok(match self {
            Self::Graph(graph) => graph.weighted()?,
            Self::Grid(Grid { grid, .. }) => &***grid,
        })
    }

    fn weight_type(&self, device: &Device) -> Option<ElementType> {
        match self {
            Self::Graph(graph) => graph.weight_type,
            Self::Grid(Grid { grid, cost_type })
                if grid.neighbours() == Neighbours::Eight && *cost_type != ElementType::F32 =>
            {
                Some(widest_float(device))
            }
            Self::Grid(grid) => Some(grid.cost_type),
        }
    }
}

fn widest_float(device: &Device) -> ElementType {
    if device.supports(ElementType::F64) { ElementType::F64 } else { ElementType::F32 }
}

/// The types in which a search adds and answers.
#[derive(Clone, Copy)]
struct Types {
    adds_wholes: bool,
    answer: ElementType,
}

impl Types {
    fn new(weights: Option<ElementType>, dtype: Option<&str>, device: &Device) -> Result<Self> {
        Ok(match (dtype, weights) {
            (Some("int64"), _) => Self { adds_wholes: true, answer: ElementType::I64 },
            (Some("float32"), _) | (None, Some(ElementType::F32)) => {
                Self { adds_wholes: false, answer: ElementType::F32 }
            }
            (Some("float64"), _) | (None, Some(ElementType::F64)) => {
                Self { adds_wholes: false, answer: ElementType::F64 }
            }
            (None, _) => Self { adds_wholes: true, answer: widest_float(device) },
            (Some(other), _) => {
                return Err(Failure::of_type(format!(
                    "dtype is {other}, but must be int64, float32 or float64"
                )));
            }
        })
    }

    /// The distances in the answer's type.
    fn answer<D: Element>(self, distances: &Tensor<D>, unreached: D, context: &Context) -> Result<Value> {
        fn recast<D: Element, O: Answer>(
            all: &Tensor<D>,
            unreached: D,
            far: O,
            context: &Context,
        ) -> Result<Value> {
            if D::TYPE == O::TYPE {
                return context.array(&all.cast::<O>()?);
            }
            let is_far = all.equal(unreached)?;
            match all.mask_where(&is_far, <D as bytemuck::Zeroable>::zeroed())?.cast::<O>() {
                Err(Error::Cast { value, to, .. }) if to != ElementType::I64 => {
                    let message = format!(
                        "{to} would round the distance {value}; pass dtype='int64', or a float type to round"
                    );
                    Err(PyOverflowError::new_err(message).into())
                }
                near => context.array(&near?.mask_where(&is_far, far)?),
            }
        }
        match self.answer {
            ElementType::I64 => recast(distances, unreached, i64::MAX, context),
            ElementType::F32 => recast(distances, unreached, f32::INFINITY, context),
            _ => recast(distances, unreached, f64::INFINITY, context),
        }
    }
}

/// Evaluates a search with `D` as the type that it adds in.
macro_rules! search {
    ($types:expr, |$D:ident| $body:expr) => {{
        macro_rules! in_type {
            ($own:ty) => {
                (|| -> Result<Value> {
                    type $D = $own;
                    $body
                })()
            };
        }
        match $types {
            Types { adds_wholes: true, .. } => match in_type!(u32) {
                Err(Failure::Library(Error::TooFar { .. } | Error::Cast { .. })) => in_type!(u64),
                narrow => narrow,
            },
            Types { answer: ElementType::F32, .. } => in_type!(f32),
            _ => in_type!(f64),
        }
    }};
}

#[pyfunction]
pub fn distances(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    sources: Array,
    max_distance: Option<Number>,
    reversed: bool,
    predecessors: bool,
    method: Option<&str>,
    dtype: Option<String>,
) -> Result<Py<PyAny>> {
    let method = choose_any("method", method, &[DistanceMethod::NearFar, DistanceMethod::Mask])?;
    graph.read(py, call, move |graph, context| {
        let types = Types::new(graph.weight_type, dtype.as_deref(), &context.device)?;
        let sources = sources.cast::<i32>(&context.device)?;
        search!(types, |D| {
            let options = DistanceOptions::default()
                .maybe(max_distance.map(D::from_number), DistanceOptions::max_distance)
                .reversed(reversed)
                .predecessors(predecessors)
                .maybe(method, DistanceOptions::method)
                .control(context.control());
            let found = tutte::distances(graph.weighted()?, &sources, &options)?;
            Ok(record!(
                distances: types.answer(&found.distances, <D as Distance>::UNREACHED, context)?,
                predecessors: context.any_array(&found.predecessors)?,
                status: plain(name(found.status)),
            ))
        })
    })
}

#[pyfunction]
pub fn signed_distances(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    sources: Array,
    dtype: Option<String>,
) -> Result<Py<PyAny>> {
    fn search<D: SignedDistance>(
        graph: &Graph,
        sources: &Tensor<i32>,
        types: Types,
        context: &Context,
    ) -> Result<Value> {
        let found = tutte::signed_distances::<D, _>(
            &graph.signed,
            sources,
            &limited!(AnalysisOptions::default(), context),
        )?;
        let distances = found.distances.map(|distances| types.answer(&distances, D::UNREACHED, context));
        Ok(record!(
            distances: optional(distances.transpose()?),
            predecessors: context.any_array(&found.predecessors)?,
            negative_cycle: context.any_array(&found.negative_cycle)?,
            status: plain(name(found.status)),
        ))
    }
    graph.read(py, call, move |graph, context| {
        let types = Types::new(graph.weight_type, dtype.as_deref(), &context.device)?;
        let search = match types {
            Types { adds_wholes: true, .. } => search::<i64>,
            Types { answer: ElementType::F32, .. } => search::<f32>,
            _ => search::<f64>,
        };
        search(graph, &sources.cast(&context.device)?, types, context)
    })
}

const ROUTE_METHODS: &[RouteMethod] = &[RouteMethod::Batched, RouteMethod::WholeDevice];

#[pyfunction]
pub fn routes(
    py: Python<'_>,
    call: &Call,
    network: AnyNetwork,
    pairs: Array,
    paths: bool,
    max_distance: Option<Number>,
    coordinates: Option<Array>,
    are_lon_lat: bool,
    estimates: Option<Array>,
    method: Option<&str>,
    dtype: Option<String>,
) -> Result<Py<PyAny>> {
    let method = choose_any("method", method, ROUTE_METHODS)?;
    call.run(py, move |context| {
        let device = &context.device;
        // Estimates are never rounded, since that could make one too great.
        let is_float = |element: &ElementType| [ElementType::F32, ElementType::F64].contains(element);
        let floats = [network.weight_type(device), estimates.as_ref().map(|estimates| estimates.element)];
        let weights = floats.into_iter().flatten().filter(is_float).max_by_key(|element| element.size());
        let (types, pairs) = (Types::new(weights, dtype.as_deref(), device)?, pairs.cast::<i32>(device)?);
        let coordinates = match (coordinates, &network) {
            (Some(positions), AnyNetwork::Graph(graph)) => Some(typed!(positions.element, |T| {
                let place = if are_lon_lat { Coordinates::lon_lat } else { Coordinates::planar };
                place(graph.weighted()?, &positions.upload::<T>(device)?)?
            })),
            (Some(_), AnyNetwork::Grid(_)) => return Err(Failure::value("a grid takes no coordinates")),
            (None, _) => None,
        };
        search!(types, |D| {
            let estimates = estimates.as_ref().map(|estimates| estimates.cast::<D>(device)).transpose()?;
            let options = limited!(RouteOptions::default(), context)
                .paths(paths)
                .maybe(max_distance.map(D::from_number), RouteOptions::max_distance)
                .maybe(coordinates.as_ref(), RouteOptions::coordinates)
                .maybe(estimates.as_ref(), RouteOptions::estimates)
                .maybe(method, RouteOptions::method);
            let found = tutte::routes(network.get()?, &pairs, &options)?;
            let offsets = found.paths.as_ref().map(|paths| match context.to_host {
                true => context.array(&paths.offsets),
                // They may pass 2³¹, which a lent u32 cannot show.
                false => context.array(&paths.offsets.cast::<i64>()?),
            });
            Ok(record!(
                costs: types.answer(&found.costs, <D as Distance>::UNREACHED, context)?,
                offsets: optional(offsets.transpose()?),
                vertices: context.any_array(&found.paths.map(|paths| paths.vertices))?,
                finished: plain(found.finished),
                status: plain(name(found.status)),
            ))
        })
    })
}

#[pyfunction]
pub fn distance_matrix(
    py: Python<'_>,
    call: &Call,
    network: AnyNetwork,
    sources: Array,
    targets: Array,
    max_distance: Option<Number>,
    method: Option<&str>,
    dtype: Option<String>,
) -> Result<Py<PyAny>> {
    let method = choose_any("method", method, ROUTE_METHODS)?;
    call.run(py, move |context| {
        let device = &context.device;
        let types = Types::new(network.weight_type(device), dtype.as_deref(), device)?;
        let (sources, targets) = (sources.cast::<i32>(device)?, targets.cast::<i32>(device)?);
        search!(types, |D| {
            let options = limited!(DistanceMatrixOptions::default(), context)
                .maybe(max_distance.map(D::from_number), DistanceMatrixOptions::max_distance)
                .maybe(method, DistanceMatrixOptions::method);
            let found = tutte::distance_matrix(network.get()?, &sources, &targets, &options)?;
            Ok(record!(
                distances: types.answer(&found.distances, <D as Distance>::UNREACHED, context)?,
                searched: plain(<(usize, usize)>::from(found.searched)),
                status: plain(name(found.status)),
            ))
        })
    })
}
