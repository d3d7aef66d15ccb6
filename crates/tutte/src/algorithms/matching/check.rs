//! An independent check of listed matches, on the host and from the graph as it was given.

use std::collections::HashSet;

use super::{MatchLabels, MatchOptions, Pattern};
use crate::device::Buffer;
use crate::{Graph, Result, Tensor};

/// A flaw in a list of matches, with the row that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchFlaw {
    /// The row has a vertex twice, or one that the graph lacks or that has another label.
    Vertex(usize),
    /// The graph lacks an edge of the pattern at this row, or has one that an induced match forbids.
    Edge(usize),
    /// An earlier row is the same match.
    Repeated(usize),
}

/// Proves that each row is a match and that none repeats, or returns a flaw. It cannot tell whether some
/// are missing. The graph is taken to be directed if the pattern is.
pub fn check_matches(
    graph: &Graph,
    labels: &MatchLabels,
    pattern: &Pattern,
    options: &MatchOptions,
    matches: &Tensor<u32>,
) -> Result<Option<MatchFlaw>> {
    let columns = pattern.vertex_count();
    let rows = match *matches.shape() {
        [rows, found] if found == columns => rows,
        _ => return Err(matches.wrong_shape("the match tensor", format!("[matches, {columns}]"))),
    };
    let read = |labels: Option<(Buffer, usize)>| labels.map(|(labels, _)| labels.to_vec::<u32>()).transpose();
    let (vertex_labels, edge_labels) = (read(labels.of_vertices(graph)?)?, read(labels.of_edges(graph)?)?);
    let (offsets, targets) = (graph.csr().offsets.to_vec::<u32>()?, graph.csr().targets.to_vec::<u32>()?);
    let mut edges = HashSet::new();
    for (from, ends) in (0..).zip(offsets.windows(2)) {
        for edge in ends[0] as usize..ends[1] as usize {
            for label in [None, edge_labels.as_ref().map(|labels| labels[edge])] {
                edges.insert((from, targets[edge], label));
                edges.extend((!pattern.is_directed()).then_some((targets[edge], from, label)));
            }
        }
    }

    let (arcs, matches) = (pattern.arcs(), matches.read_on(graph.device())?);
    let joined: HashSet<_> = arcs.iter().map(|&(from, to, _)| (from, to)).collect();
    let pairs = (0..columns).flat_map(|from| (0..columns).map(move |to| (from, to)));
    let apart: Vec<_> = pairs.filter(|pair| options.induced && !joined.contains(pair)).collect();
    let mut seen = HashSet::new();
    for row in 0..rows {
        let image = &matches[row * columns..][..columns];
        let mut vertices: Vec<_> = image.iter().copied().zip(pattern.vertex_labels.iter().copied()).collect();
        let fits = |&(vertex, label): &(u32, Option<u32>)| {
            (vertex as usize) < graph.vertex_count()
                && (label.is_none() || label == vertex_labels.as_ref().map(|labels| labels[vertex as usize]))
        };
        vertices.sort_unstable();
        if !vertices.iter().all(fits) || vertices.array_windows().any(|[a, b]| a.0 == b.0) {
            return Ok(Some(MatchFlaw::Vertex(row)));
        }
        let mut used: Vec<_> =
            arcs.iter().map(|&(from, to, label)| (image[from], image[to], label)).collect();
        let is_edge = |&(from, to): &(usize, usize)| edges.contains(&(image[from], image[to], None));
        if !used.iter().all(|arc| edges.contains(arc)) || apart.iter().any(is_edge) {
            return Ok(Some(MatchFlaw::Edge(row)));
        }
        used.sort_unstable();
        if !seen.insert((vertices, used, (!options.distinct).then_some(image))) {
            return Ok(Some(MatchFlaw::Repeated(row)));
        }
    }
    Ok(None)
}
