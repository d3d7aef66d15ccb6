//! The Euclidean heuristic for A*, from vertices' positions.

use std::fmt;

use tutte_kernels::algorithms::distances::heuristic;

use crate::algorithms::distances::SearchGraph;
use crate::device::{Buffer, run};
use crate::ops::least_of;
use crate::{Element, Error, Graph, Result, Tensor};

/// Points are rounded to whole numbers up to this, so that their differences are exact on any device.
const LATTICE: f64 = (1u32 << 30) as f64;

/// The positions of a graph's vertices, which give A* a straight-line heuristic.
///
/// The straight-line distance is scaled by the least ratio of any edge's weight to its length. So the heuristic is
/// admissible, and routes are the shortest, whatever the units and even if the positions are wrong. One edge that is
/// far lighter than its length weakens the heuristic everywhere.
#[derive(Clone)]
pub struct Coordinates {
    pub(super) graph: Graph,
    pub(super) points: Buffer,
    pub(super) dimensions: usize,
    /// The least edge weight per unit of distance between `points`.
    pub(super) least_ratio: f32,
}

impl Coordinates {
    /// Builds coordinates from a `[vertices, 2]` tensor of x and y.
    pub fn planar<T: Element>(graph: &Graph, positions: &Tensor<T>) -> Result<Self> {
        Self::new(graph, &read(graph, positions, [f64::MAX; 2], "finite")?)
    }

    /// Builds coordinates from a `[vertices, 2]` tensor of longitudes and latitudes, in degrees.
    pub fn lon_lat<T: Element>(graph: &Graph, positions: &Tensor<T>) -> Result<Self> {
        let rule = "a longitude within ±360 degrees and then a latitude within ±90";
        let on_sphere = |degrees: [f64; 2]| {
            let [longitude, latitude] = degrees.map(f64::to_radians);
            [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
        };
        let points: Vec<_> =
            read(graph, positions, [360.0, 90.0], rule)?.into_iter().map(on_sphere).collect();
        Self::new(graph, &points)
    }

    /// Whether the coordinates give any heuristic. They do not if an edge of zero or nearly zero weight joins two
    /// different positions.
    pub fn is_useful(&self) -> bool {
        self.least_ratio > 1e-30
    }

    fn new<const N: usize>(graph: &Graph, points: &[[f64; N]]) -> Result<Self> {
        // Work on halved coordinates, so that no difference overflows.
        let halves = |axis: usize| points.iter().map(move |point| point[axis] / 2.0);
        let least: [f64; N] = std::array::from_fn(|axis| halves(axis).fold(f64::MAX, f64::min));
        let extent = (0..N).flat_map(|axis| halves(axis).map(move |half| half - least[axis]));
        let extent = extent.fold(f64::MIN_POSITIVE, f64::max);
        let rounded = |point: &[f64; N]| -> [u32; N] {
            std::array::from_fn(|axis| ((point[axis] / 2.0 - least[axis]) / extent * LATTICE).round() as u32)
        };
        let (device, csr) = (graph.device(), graph.csr());
        let points =
            Buffer::from_slice(device, points.iter().map(rounded).collect::<Vec<_>>().as_flattened())?;

        let (weights, storage) = match &csr.weights {
            Some(weights) => (weights.arg(), weights.storage()),
            None => (points.empty_arg(), points.storage()),
        };
        let edges = SearchGraph::hops(csr.clone(), 0).edges_arg();
        let least_ratio = least_of(device, |findings| {
            run!(
                device,
                csr.targets.tiles(),
                heuristic::least_ratio(
                    edges,
                    weights,
                    points.arg(),
                    findings.arg(),
                    N,
                    device.shape(),
                    storage
                )
            )
        })?;
        Ok(Self { graph: graph.clone(), points, dimensions: N, least_ratio })
    }
}

/// Downloads positions, which must be no larger than `most`. They are projected on the host, where
/// sines are accurate; a GPU's may be wrong in the fourth digit.
fn read<T: Element>(
    graph: &Graph,
    positions: &Tensor<T>,
    most: [f64; 2],
    expected: &'static str,
) -> Result<Vec<[f64; 2]>> {
    graph.device().require_same(positions.device())?;
    if positions.shape() != [graph.vertex_count(), 2] {
        return Err(positions.wrong_shape("the coordinate tensor", format!("[{}, 2]", graph.vertex_count())));
    }
    let positions = positions.view().pack()?.to_f64()?.as_chunks::<2>().0.to_vec();
    match positions.iter().position(|[x, y]| !(x.abs() <= most[0] && y.abs() <= most[1])) {
        Some(vertex) => Err(Error::Position { vertex, position: positions[vertex], expected }),
        None => Ok(positions),
    }
}

impl fmt::Debug for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Coordinates(of {:?})", self.graph)
    }
}
