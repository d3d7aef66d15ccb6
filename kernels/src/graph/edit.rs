//! Inserting and deleting a batch of edges, in one pass over the rows and with no sort of them.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::{Csr, row_of};
use crate::ops::search::lower_bound;
use crate::ops::validate::{complement, report};

/// The offsets of two graphs' rows end to end. The first may have fewer rows.
#[cube(launch_unchecked)]
pub fn add_offsets(
    first: &Array<u32>,
    second: &Array<u32>,
    offsets: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for row in unit_items(offsets.len(), shape) {
        offsets[row] = first[min(row, first.len() - 1)] + second[row];
    }
}

/// Writes a value for each edge of those rows.
#[cube(launch_unchecked)]
pub fn append_rows<T: Numeric>(
    offsets: &Array<u32>,
    second_offsets: &Array<u32>,
    first: &Array<T>,
    second: &Array<T>,
    output: &mut Array<T>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    let mut row = 0usize;
    for edge in unit_items(output.len(), shape) {
        row = row_of(offsets, row, edge as u32);
        let first_end = (offsets[row + 1] - second_offsets[row + 1]) as usize;
        let own = edge - second_offsets[row] as usize;
        if own < first_end {
            output[edge] = first[own];
        } else {
            output[edge] = second[edge - first_end];
        }
    }
}

/// Flags the edges that are not among `doomed`, whose rows ascend, and marks the first of each run of those that was met.
#[cube(launch_unchecked)]
pub fn flag_survivors(
    graph: &Csr<u32>,
    doomed: &Csr<u32>,
    survives: &mut Array<u32>,
    is_met: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for edge in unit_items(survives.len(), shape) {
        row = row_of(&graph.offsets, row, edge as u32);
        let place = find_edge(doomed, row, graph.targets[edge]);
        survives[edge] = u32::cast_from(place == doomed.targets.len());
        if place < doomed.targets.len() {
            // Parallel edges race to write the same word.
            is_met[place] = 1u32;
        }
    }
}

/// The first place of an edge in rows that ascend, or their length.
#[cube]
fn find_edge(rows: &Csr<u32>, row: usize, target: u32) -> usize {
    let end = rows.offsets[row + 1] as usize;
    let place = lower_bound::<u32>(&rows.targets, rows.offsets[row] as usize, end, target);
    let mut found = rows.targets.len();
    if place < end {
        found = select(rows.targets[place] == target, place, found);
    }
    found
}

/// Finds a listed edge that was not met.
#[cube(launch_unchecked)]
pub fn check_met(
    sources: &Array<u32>,
    targets: &Array<u32>,
    doomed: &Csr<u32>,
    is_met: &Array<u32>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut bad = 0u32;
    for i in unit_items(sources.len(), shape) {
        if is_met[find_edge(doomed, sources[i] as usize, targets[i])] == 0 {
            bad = max(bad, complement(i));
        }
    }
    report(findings, 0usize, bad, shape);
}
