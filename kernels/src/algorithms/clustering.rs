//! Triangles by vertex, on a graph whose edges all lead to lesser vertices and whose rows ascend.
//!
//! A corner is credited with the weight of the edge opposite it: how many of its two directions the caller's graph has.

use cubecl::prelude::*;

use crate::device::cube::{add_wide, cube_sum};
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};

/// Finds the triangles of the edges `first..first + len` by merging two rows. `links` has the halves of each vertex's
/// credit. The least corner is mostly a hub, so its credit goes to `owed`, at its edge from the greatest corner.
/// The halves of `steps` count no more than the loop iterations.
#[cube(launch_unchecked)]
pub fn count_links(
    graph: &Csr<u32>,
    first: usize,
    len: usize,
    links: &mut Array<Atomic<u32>>,
    owed: &mut Array<Atomic<u32>>,
    steps: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    let mut taken = 0u32;
    for i in unit_items(len, shape) {
        let edge = (first + i) as u32;
        row = row_of(&graph.offsets, row, edge);
        let middle = graph.target(edge);
        let end = graph.first_edge(middle + 1);
        let mut of_greatest = graph.offsets[row];
        let mut of_middle = graph.first_edge(middle);
        let mut to_greatest = 0u32;
        let mut to_middle = 0u32;
        while of_greatest < edge && of_middle < end {
            let one = graph.target(of_greatest);
            let other = graph.target(of_middle);
            if one == other {
                to_greatest += graph.weight(of_middle);
                to_middle += graph.weight(of_greatest);
                owed[of_greatest as usize].fetch_add(graph.weight(edge));
            }
            of_greatest += u32::cast_from(one <= other);
            of_middle += u32::cast_from(one >= other);
        }
        if to_greatest > 0 {
            add_wide(links, 2 * row, to_greatest, 0u32);
            add_wide(links, 2 * middle as usize, to_middle, 0u32);
        }
        taken += 1 + of_greatest - graph.offsets[row];
    }
    let all = cube_sum::<u32>(taken, shape);
    if UNIT_POS == 0 {
        add_wide(steps, 0usize, all, 0u32);
    }
}

/// Credits each edge's target with what it is owed.
#[cube(launch_unchecked)]
pub fn pay_links(
    targets: &Array<u32>,
    owed: &Array<u32>,
    links: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    for edge in unit_items(targets.len(), shape) {
        if owed[edge] > 0 {
            add_wide(links, 2 * targets[edge] as usize, owed[edge], 0u32);
        }
    }
}

/// Divides each vertex's credit, times `factor`, by its ordered pairs of neighbours. It is at `places[vertex]`.
#[cube(launch_unchecked)]
pub fn divide_links(
    places: &Array<u32>,
    degrees: &Array<u32>,
    links: &Array<u32>,
    factor: f32,
    coefficients: &mut Array<f32>,
    #[comptime] shape: CubeShape,
) {
    for vertex in unit_items(places.len(), shape) {
        let place = places[vertex] as usize;
        let degree = max(degrees[place], 2u32);
        let found = f32::cast_from(links[2 * place + 1]) * comptime!(2f32.powi(32))
            + f32::cast_from(links[2 * place]);
        let pairs = f32::cast_from(degree) * f32::cast_from(degree - 1);
        // A GPU's quotient of equals need not be exactly 1.
        coefficients[vertex] = select(factor * found >= pairs, 1.0f32, factor * found / pairs);
    }
}
