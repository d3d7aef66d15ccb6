//! Validates tensors and builds rows from them, on the device.

use tutte_kernels::ops::csr;

use super::{Csr, Graph};
use crate::device::{Buffer, run};
use crate::ops::{check_offsets, first_descent, gather, nonzero, read_indices, read_weights, run_offsets};
use crate::tensor::View;
use crate::{Error, Result};

pub(super) const WEIGHT: &str = "the weight of edge";

fn edge_count(edges: &View) -> Result<usize> {
    let [2, count] = edges.shape[..] else {
        return Err(edges.wrong_shape("the edge tensor", "[2, edges]: a row of sources and a row of targets"));
    };
    Ok(count)
}

/// The sources and the targets, each below `limit`, and one more than the greatest.
pub(super) fn read_ends(edges: &View, limit: usize) -> Result<([Buffer; 2], usize)> {
    edge_count(edges)?;
    let (sources, past_sources) = read_indices("the source of edge", &edges.row(0), limit)?;
    let (targets, past_targets) = read_indices("the target of edge", &edges.row(1), limit)?;
    Ok(([sources, targets], past_sources.max(past_targets)))
}

pub(super) fn from_edges(edges: &View, weights: Option<&View>, vertices: Option<usize>) -> Result<Csr> {
    from_edges_by(read_weights, edges, weights, vertices)
}

/// Builds rows whose weights `read` copies and validates.
pub(super) fn from_edges_by(
    read: fn(&'static str, &View) -> Result<Buffer>,
    edges: &View,
    weights: Option<&View>,
    vertices: Option<usize>,
) -> Result<Csr> {
    let (device, count) = (edges.buffer.device(), edge_count(edges)?);
    weights.map(|weights| weights.require_vector("the weight tensor", device, count)).transpose()?;
    let limit = vertices.unwrap_or(Graph::MAX_VERTICES);
    Error::at_most("vertices", limit, Graph::MAX_VERTICES)?;
    let weight = weights.map(|weights| weights.buffer.element().widened());
    let copied_weights = weight.map_or(0, |weight| (weight.size() * count) as u64);

    device.exclusive(|| {
        device.require_memory(Csr::bytes_to_build(vertices.unwrap_or(0), count, weight) + copied_weights)?;
        let ([sources, targets], past) = read_ends(edges, limit)?;
        let weights = weights.map(|weights| read(WEIGHT, weights)).transpose()?;
        let vertices = vertices.unwrap_or(past);
        // Most files list their edges by source.
        match first_descent(&sources)? {
            None => Ok(Csr { offsets: run_offsets(&sources, vertices)?, targets, weights }),
            Some(_) => Csr::from_pairs(vertices, sources, targets, weights.as_ref()),
        }
    })
}

pub(super) fn from_csr(offsets: &View, targets: &View, weights: Option<&View>) -> Result<Csr> {
    let device = offsets.buffer.device();
    let [rows @ 1..=usize::MAX] = offsets.shape[..] else {
        return Err(offsets.wrong_shape("the offset tensor", "[vertices + 1]"));
    };
    let [count] = targets.shape[..] else {
        return Err(targets.wrong_shape("the target tensor", "[edges]"));
    };
    device.require_same(targets.buffer.device())?;
    weights.map(|weights| weights.require_vector("the weight tensor", device, count)).transpose()?;
    Error::at_most("vertices", rows - 1, Graph::MAX_VERTICES)?;

    device.exclusive(|| {
        let (offsets, _) = read_indices("offset", offsets, count + 1)?;
        check_offsets(&offsets, count)?;
        let (targets, _) = read_indices("the target of edge", targets, rows - 1)?;
        let weights = weights.map(|weights| read_weights(WEIGHT, weights)).transpose()?;
        Ok(Csr { offsets, targets, weights })
    })
}

pub(super) fn from_adjacency(matrix: &View) -> Result<Csr> {
    let device = matrix.buffer.device();
    let vertices = match matrix.shape[..] {
        [rows, columns] if rows == columns => rows,
        _ => return Err(matrix.wrong_shape("the adjacency matrix", "square")),
    };
    device.exclusive(|| {
        let entries = read_weights("the matrix entry", matrix)?;
        let found = nonzero(&entries)?;
        let weights = gather(&entries, &found.positions)?;
        let offsets = View::strided(&found.ranks, 0, vertices + 1, vertices).pack()?;
        let targets = found.positions;
        run!(device, targets.tiles(), csr::keep_columns(targets.arg(), vertices as u32, device.shape()))?;
        Ok(Csr { offsets, targets, weights: Some(weights) })
    })
}
