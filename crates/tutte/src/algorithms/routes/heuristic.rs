//! The A* heuristic: turns the caller's choice into the form that the kernels read.

use tutte_kernels::algorithms::distances::Length;
use tutte_kernels::algorithms::distances::heuristic::Estimate;

use super::Coordinates;
use super::network::NetworkKind;
use crate::algorithms::distances::{Heuristic, SearchGraph};
use crate::device::Buffer;
use crate::ops::{first_not_zero_at, least_positive, read_bounds};
use crate::{Distance, Error, Neighbours, Result, Tensor};

/// Covers the few f32 roundings in a straight-line distance, the least ratio and their product.
const MARGIN: f32 = 0.999_99;

#[derive(Clone, Debug)]
pub(super) enum HeuristicChoice<D: Distance> {
    /// No heuristic on a graph. On a grid, the Manhattan or octile distance.
    Usual,
    Coordinates(Coordinates),
    Estimates(Tensor<D>),
}

/// The least positive weight of a graph or grid.
struct LeastWeight(f32);

fn least_weight(network: NetworkKind<'_>) -> Result<f32> {
    let of = |weights: Option<&Buffer>| weights.map_or(Ok(1.0), least_positive).map(LeastWeight);
    let least = match network {
        NetworkKind::Graph(graph) => graph.derive(|csr| of(csr.weights.as_ref())),
        NetworkKind::Grid(grid) => grid.derived.get(grid.device(), || of(Some(&grid.costs))),
    };
    Ok(least?.0)
}

impl<D: Distance> HeuristicChoice<D> {
    pub fn heuristic(
        &self,
        network: NetworkKind<'_>,
        problem: &SearchGraph,
        goals: &Buffer,
    ) -> Result<Heuristic> {
        let heuristic = match (self, network) {
            (Self::Usual, NetworkKind::Graph(_)) => return Ok(Heuristic::NONE),
            (Self::Usual, NetworkKind::Grid(grid)) => Heuristic {
                estimate: Estimate::Cells(grid.neighbours() == Neighbours::Eight),
                stride: grid.width(),
                scale: MARGIN * least_weight(network)?,
                ..Heuristic::NONE
            },
            (Self::Coordinates(coordinates), NetworkKind::Graph(graph)) if coordinates.graph.is(graph) => {
                if !coordinates.is_useful() {
                    return Ok(Heuristic::NONE);
                }
                Heuristic {
                    estimate: Estimate::Line(coordinates.dimensions),
                    words: Some(coordinates.points.clone()),
                    scale: MARGIN * coordinates.least_ratio,
                    ..Heuristic::NONE
                }
            }
            (Self::Coordinates(_), _) => return Err(Error::OtherGraph { what: "the coordinates" }),
            (Self::Estimates(table), _) => of_table(table, problem, goals)?,
        };
        with_drift(heuristic, network, problem)
    }
}

/// Adds a margin for rounding to the heuristic, if distances are floats.
pub(super) fn with_drift(
    heuristic: Heuristic,
    network: NetworkKind<'_>,
    problem: &SearchGraph,
) -> Result<Heuristic> {
    if problem.metric.length != Length::Real {
        return Ok(heuristic);
    }
    // A sum rounds by half an epsilon. The rest allows for estimates that are rounded sums themselves.
    let epsilon = if problem.metric.is_wide() { f64::EPSILON } else { f32::EPSILON.into() };
    let least = least_weight(network)?;
    let drift = ((2.0 * epsilon / f64::from(least)) as f32).max(f32::MIN_POSITIVE);
    // A weight too small for f32 leaves no margin that is known to be enough.
    Ok(if least.is_normal() { Heuristic { drift, ..heuristic } } else { Heuristic::NONE })
}

fn of_table<D: Distance>(table: &Tensor<D>, problem: &SearchGraph, goals: &Buffer) -> Result<Heuristic> {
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
    Ok(Heuristic { estimate: Estimate::Table, words, stride, ..Heuristic::NONE })
}
