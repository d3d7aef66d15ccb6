//! Subgraph matching.

use std::sync::Arc;

use pyo3::prelude::*;
use tutte::{Device, MatchGraph, MatchLabels, MatchOptions};

use super::stream::Stream;
use crate::array::Array;
use crate::call::{Call, limited};
use crate::error::{Failure, Result};
use crate::graph::Graph;
use crate::names::{Maybe, name};
use crate::value::{plain, record};

/// A `tutte.Pattern`, with its labels as numbers.
#[derive(FromPyObject)]
pub struct Pattern {
    vertex_count: usize,
    edges: Vec<[u32; 2]>,
    directed: bool,
    vertex_labels: Option<Vec<Option<u32>>>,
    edge_labels: Option<Vec<Option<u32>>>,
}

impl Pattern {
    fn build(self) -> tutte::Result<tutte::Pattern> {
        let new = if self.directed { tutte::Pattern::directed } else { tutte::Pattern::undirected };
        let pattern = self
            .vertex_labels
            .into_iter()
            .try_fold(new(self.vertex_count, &self.edges)?, tutte::Pattern::vertex_labels)?;
        self.edge_labels.into_iter().try_fold(pattern, tutte::Pattern::edge_labels)
    }
}

/// The edges of one of the library's patterns.
#[pyfunction]
pub fn named_pattern(name: &str, vertices: usize) -> Result<Vec<(u32, u32)>> {
    let pattern = match name {
        "clique" => tutte::Pattern::clique(vertices)?,
        "cycle" => tutte::Pattern::cycle(vertices)?,
        "path" => tutte::Pattern::path(vertices)?,
        "star" => tutte::Pattern::star(vertices)?,
        "diamond" => tutte::Pattern::diamond(),
        "house" => tutte::Pattern::house(),
        _ => return Err(Failure::value(format!("`{name}` is no pattern"))),
    };
    Ok(pattern.edges().iter().map(|&edge| edge.into()).collect())
}

/// The graph, prepared for patterns. Without labels it keeps that form.
fn prepared(
    graph: &Graph,
    is_directed: bool,
    [vertices, edges]: [Option<Array>; 2],
    device: &Device,
) -> Result<Arc<MatchGraph>> {
    let prepare = if is_directed { MatchGraph::directed } else { MatchGraph::undirected };
    let kept = (vertices.is_none() && edges.is_none()).then(|| &graph.matchable[usize::from(is_directed)]);
    if let Some(known) = kept.and_then(|kept| kept.get()) {
        return Ok(known.clone());
    }
    let vertices = vertices.map(|labels| labels.cast::<u32>(device)).transpose()?;
    let labels = MatchLabels::default().maybe(vertices.as_ref(), MatchLabels::vertices);
    let made = Arc::new(match edges {
        Some(edges) => prepare(
            &graph.unweighted.with_weights(&edges.cast::<u32>(device)?)?,
            &labels.edges_from_weights(),
        ),
        None => prepare(&graph.unweighted, &labels),
    }?);
    Ok(kept.map_or(&made, |kept| kept.get_or_init(|| made.clone())).clone())
}

/// `answer` is `count`, `per_vertex`, `list` or `stream`.
#[pyfunction]
pub fn matches(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    pattern: Pattern,
    answer: String,
    vertex_labels: Option<Array>,
    edge_labels: Option<Array>,
    induced: bool,
    distinct: bool,
    limit: Option<u64>,
) -> Result<Py<PyAny>> {
    let pattern = pattern.build()?;
    graph.read(py, call, move |graph, context| {
        let graph = prepared(graph, pattern.is_directed(), [vertex_labels, edge_labels], &context.device)?;
        let options = limited!(MatchOptions::default(), context).induced(induced).distinct(distinct).maybe(limit, MatchOptions::limit);
        Ok(match &*answer {
            "count" => {
                let found = tutte::count_matches(&graph, &pattern, &options)?;
                record!(count: plain(found.count), status: plain(name(found.status)))
            }
            "per_vertex" => {
                let found = tutte::count_matches_per_vertex(&graph, &pattern, &options)?;
                record!(counts: context.array(&found.counts)?, count: plain(found.count), status: plain(name(found.status)))
            }
            "list" => {
                let found = tutte::find_matches(&graph, &pattern, &options)?;
                record!(vertices: context.array(&found.vertices)?, status: plain(name(found.status)))
            }
            _ => {
                let mut stream = tutte::stream_matches(&graph, &pattern, &options)?;
                Stream::value(Box::new(move |context| {
                    let piece = stream.next().map(|vertices| context.array(&vertices?)).transpose()?;
                    Ok((piece, stream.status().map(name)))
                }))
            }
        })
    })
}
