//! Turns a caller's heuristic into what the kernels estimate by.

use tutte_kernels::distances::Length;
use tutte_kernels::distances::guide::Estimate;

use super::Coordinates;
use super::network::Kind;
use crate::buffer::Buffer;
use crate::distances::{Guide, Problem};
use crate::primitives::{first_not_zero_at, least_positive, read_bounds};
use crate::{Distance, Error, Neighbours, Result, Tensor};

/// Covers the few roundings in an f32 line, its ratio and their product.
const MARGIN: f32 = 0.999_99;

#[derive(Clone, Debug)]
pub(super) enum Heuristic<D: Distance> {
    /// None on a graph, and on a grid the moves that an empty one would take.
    Usual,
    Coordinates(Coordinates),
    Estimates(Tensor<D>),
}

/// The least weight of a graph or grid that is not zero.
struct LeastWeight(f32);

fn least_weight(network: Kind<'_>) -> Result<f32> {
    let of = |weights: Option<&Buffer>| weights.map_or(Ok(1.0), least_positive).map(LeastWeight);
    let least = match network {
        Kind::Graph(graph) => graph.derive(|csr| of(csr.weights.as_ref())),
        Kind::Grid(grid) => grid.derived.get(grid.device(), || of(Some(&grid.costs))),
    };
    Ok(least?.0)
}

impl<D: Distance> Heuristic<D> {
    pub fn guide(&self, network: Kind<'_>, problem: &Problem, goals: &Buffer) -> Result<Guide> {
        let guide = match (self, network) {
            (Self::Usual, Kind::Graph(_)) => return Ok(Guide::NONE),
            (Self::Usual, Kind::Grid(grid)) => Guide {
                estimate: Estimate::Cells(grid.neighbours() == Neighbours::Eight),
                stride: grid.width(),
                scale: MARGIN * least_weight(network)?,
                ..Guide::NONE
            },
            (Self::Coordinates(coordinates), Kind::Graph(graph)) if coordinates.graph.is(graph) => {
                if !coordinates.is_useful() {
                    return Ok(Guide::NONE);
                }
                Guide {
                    estimate: Estimate::Line(coordinates.dimensions),
                    words: Some(coordinates.points.clone()),
                    scale: MARGIN * coordinates.least_ratio,
                    ..Guide::NONE
                }
            }
            (Self::Coordinates(_), _) => return Err(Error::OtherGraph { what: "the coordinates" }),
            (Self::Estimates(table), _) => of_table(table, problem, goals)?,
        };
        with_drift(guide, network, problem)
    }
}

/// The guide with a margin for rounding, if sums are floats.
pub(super) fn with_drift(guide: Guide, network: Kind<'_>, problem: &Problem) -> Result<Guide> {
    if problem.metric.length != Length::Real {
        return Ok(guide);
    }
    // A sum rounds by half an epsilon. The rest allows for estimates that are rounded sums themselves.
    let epsilon = if problem.metric.is_wide() { f64::EPSILON } else { f32::EPSILON.into() };
    let least = least_weight(network)?;
    let drift = ((2.0 * epsilon / f64::from(least)) as f32).max(f32::MIN_POSITIVE);
    // A weight too small for f32 leaves no margin that is known to be enough.
    Ok(if least.is_normal() { Guide { drift, ..guide } } else { Guide::NONE })
}

fn of_table<D: Distance>(table: &Tensor<D>, problem: &Problem, goals: &Buffer) -> Result<Guide> {
    let (pairs, vertices) = (goals.len(), problem.vertices);
    problem.device().require_same(table.device())?;
    let stride = match *table.shape() {
        [columns] if columns == vertices => 0,
        [rows, columns] if [rows, columns] == [pairs, vertices] => vertices,
        _ => {
            return Err(
                table.wrong_shape("the estimate tensor", format!("[{vertices}] or [{pairs}, {vertices}]"))
            );
        }
    };
    let table = read_bounds("estimate", &table.view())?;
    if let Some(pair) = first_not_zero_at(&table, stride, goals)? {
        return Err(Error::Overestimate { pair });
    }
    let words = Some(problem.metric.keys_below(table)?.words()?);
    Ok(Guide { estimate: Estimate::Table, words, stride, ..Guide::NONE })
}
