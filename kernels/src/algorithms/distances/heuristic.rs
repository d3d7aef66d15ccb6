//! The A* heuristic, an estimate of the distance left to the goal, and the rule for stopping.
//!
//! A vertex's *f-score* is its key plus that estimate. The heuristic need not be consistent, since a search reopens a
//! vertex whenever its key falls.

use cubecl::prelude::*;

use super::edges::SearchEdges;
use super::{Length, extend};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::validate::report;

/// Where estimates come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Estimate {
    None,
    /// The caller's keys, in rows that are `stride` apart, one for each pair.
    Table,
    /// The Euclidean distance between points with this many integer coordinates, 2 or 3.
    Line(usize),
    /// The distance on an empty grid that is `stride` wide: octile if there are diagonals, else Manhattan.
    Cells(bool),
}

/// The data from which A* estimates the distance left to the goal.
#[derive(CubeLaunch, CubeType)]
pub struct Heuristic {
    /// The table or the points.
    pub words: Array<u32>,
    pub stride: u32,
    /// A lower bound on any edge's weight per unit of straight-line or grid distance, with a margin for rounding.
    pub scale: f32,
    /// `drift` × a path's cost bounds the fraction of any edge's weight that rounding may lose along that path.
    pub drift: f32,
    #[cube(comptime)]
    pub estimate: Estimate,
    /// Whether keys have 64 bits.
    #[cube(comptime)]
    pub wide: bool,
}

/// A position, or in `x` the start of a table's row.
#[derive(CubeType, Clone, Copy)]
pub struct Point {
    x: u32,
    y: u32,
    z: u32,
}

#[cube]
fn point(words: &Array<u32>, vertex: u32, #[comptime] dimensions: usize) -> Point {
    let first = dimensions * vertex as usize;
    let z = if comptime!(dimensions == 3) { words[first + 2] } else { 0u32.runtime() };
    Point { x: words[first], y: words[first + 1], z }
}

#[cube]
fn apart(a: u32, b: u32) -> f32 {
    f32::cast_from(max(a, b) - min(a, b))
}

#[cube]
fn line(a: &Point, b: &Point) -> f32 {
    let x = apart(a.x, b.x);
    let y = apart(a.y, b.y);
    let z = apart(a.z, b.z);
    f32::sqrt(x * x + y * y + z * z)
}

/// The target of the estimates for pair number `pair`: its goal's position, or its row of the table.
#[cube]
pub(crate) fn aim_at(heuristic: &Heuristic, pair: u32, goal: u32) -> Point {
    match comptime!(heuristic.estimate) {
        Estimate::Line(dimensions) => point(&heuristic.words, goal, dimensions),
        Estimate::Cells(_diagonals) => {
            let y = goal / heuristic.stride;
            Point { x: goal - y * heuristic.stride, y, z: 0u32 }
        }
        _ => Point { x: pair * heuristic.stride, y: 0u32, z: 0u32 },
    }
}

#[cube]
pub(crate) fn f_score<K: Int, F: Float>(
    heuristic: &Heuristic,
    aim: &Point,
    vertex: u32,
    key: K,
    too_far: K,
    #[comptime] length: Length,
) -> K {
    if comptime!(heuristic.estimate == Estimate::None) {
        key
    } else if comptime!(heuristic.estimate == Estimate::Table) {
        let place = (aim.x + vertex) as usize;
        let left = if comptime!(heuristic.wide) {
            K::cast_from(heuristic.words[2 * place])
                | K::cast_from(heuristic.words[2 * place + 1]) << K::new(32)
        } else {
            K::cast_from(heuristic.words[place])
        };
        extend::<K, F>(key, left, too_far, length)
    } else {
        let here = aim_at(heuristic, 0u32, vertex);
        let x = apart(here.x, aim.x);
        let y = apart(here.y, aim.y);
        let span = match comptime!(heuristic.estimate) {
            Estimate::Cells(diagonals) => {
                max(x, y) + min(x, y) * f32::new(comptime!(if diagonals { 0.414_213_5 } else { 1.0 }))
            }
            _ => line(&here, aim),
        };
        let left = if comptime!(length == Length::Real) {
            K::reinterpret(F::cast_from(span * heuristic.scale))
        } else {
            K::cast_from(min(
                span * heuristic.scale,
                f32::new(comptime!(if heuristic.wide { 9e18 } else { 4e9 })),
            ))
        };
        extend::<K, F>(key, left, too_far, length)
    }
}

/// A*'s stopping rule: whether no vertex with an f-score of `least` or more lies on a path that costs `cost` or less.
///
/// Ties are searched too, so every vertex on every shortest path ends with its true key. A float sum
/// can round down at each edge and so undercut the estimate; the margin covers that.
#[cube]
pub(crate) fn is_past<K: Int, F: Float>(
    heuristic: &Heuristic,
    least: K,
    cost: K,
    #[comptime] length: Length,
) -> bool {
    if comptime!(length == Length::Real && heuristic.estimate != Estimate::None) {
        let kept = F::new(0.999_999) - F::reinterpret(cost) * F::cast_from(heuristic.drift);
        kept > F::new(0.0) && F::reinterpret(least) * kept > F::reinterpret(cost)
    } else {
        least > cost
    }
}

/// Finds the least ratio of an edge's weight to its Euclidean length. `findings[1]` gets the complement of its bits.
/// The weights are of type `T`, whatever `edges` says.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn least_ratio<T: Numeric>(
    edges: &SearchEdges<u32>,
    weights: &Array<T>,
    points: &Array<u32>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] dimensions: usize,
    #[comptime] shape: CubeShape,
    #[define(T)] _weight_type: StorageType,
) {
    let mut least = f32::new(1e28);
    let mut row = 0usize;
    for edge in unit_items(edges.csr.targets.len(), shape) {
        row = row_of(&edges.csr.offsets, row, edge as u32);
        let span =
            line(&point(points, row as u32, dimensions), &point(points, edges.csr.targets[edge], dimensions));
        let mut weight = f32::new(1.0);
        if weights.len() > 0 {
            weight = f32::abs(f32::cast_from(weights[edge]));
        }
        if span > 0.0 {
            least = min(least, weight / span);
        }
    }
    report(findings, 1usize, !u32::reinterpret(least), shape);
}
