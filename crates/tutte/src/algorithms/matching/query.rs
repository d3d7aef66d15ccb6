//! A pattern translated to one graph's label ranges and adjacency rows.

use std::ops::Range;

use super::{MatchGraph, Pattern};
use crate::{Error, Result};

/// An adjacency constraint from a pattern edge: `other` must be in a row of the vertex that has the link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub other: usize,
    /// Added to the vertex to give that row.
    pub row: u32,
    /// Added to the row's keys, for the edge's label.
    pub shift: u32,
}

pub(super) struct Query {
    /// For each pattern vertex, the range of the graph's sorted vertices that have its label.
    pub ranges: Vec<Range<u32>>,
    /// Each vertex's links, sorted. A loop is a link to itself.
    pub links: Vec<Vec<Link>>,
    /// Each vertex's neighbours, whichever way their edges go.
    pub neighbours: Vec<Vec<usize>>,
    pub labels: Vec<Option<u32>>,
}

impl Query {
    /// Returns `None` if nothing can match, because the graph has too few vertices or lacks a label.
    pub fn new(graph: &MatchGraph, pattern: &Pattern) -> Result<Option<Self>> {
        if pattern.is_directed() != graph.is_directed() && !pattern.edges.is_empty() {
            return Err(Error::DirectionMismatch { pattern_is_directed: pattern.is_directed() });
        }
        if graph.ranges.is_none() && pattern.vertex_labels.iter().any(Option::is_some) {
            return Err(Error::NoLabels { wanted: "the pattern has vertex labels" });
        }
        let greatest = pattern.edge_labels.iter().flatten().max();
        match (greatest, graph.edge_labels) {
            (Some(_), None) => return Err(Error::NoLabels { wanted: "the pattern has edge labels" }),
            (Some(&label), Some(past)) if label as usize >= past => return Ok(None),
            _ => {}
        }
        let range = |label: &Option<u32>| match label {
            None => Some(0..graph.vertex_count() as u32),
            Some(label) => graph.ranges.as_ref()?.get(label).cloned(),
        };
        let Some(ranges) = pattern.vertex_labels.iter().map(range).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        // Too few vertices have some label. A search would learn this only by trying every permutation of them.
        let within = |outer: &Range<u32>| {
            ranges.iter().filter(|inner| outer.start <= inner.start && inner.end <= outer.end).count()
        };
        if ranges.iter().any(|range| within(range) > range.len()) {
            return Ok(None);
        }

        let mut links = vec![Vec::new(); ranges.len()];
        for (from, to, label) in pattern.arcs() {
            let shift = graph.shift(label);
            links[from].push(Link { other: to, row: 0, shift });
            if pattern.is_directed() && from != to {
                links[to].push(Link { other: from, row: graph.inward(), shift });
            }
        }
        links.iter_mut().for_each(|links| links.sort_unstable());
        let neighbours_of = |(vertex, links): (usize, &Vec<Link>)| {
            let others = links.chunk_by(|a, b| a.other == b.other).map(|run| run[0].other);
            others.filter(|&other| other != vertex).collect()
        };
        let neighbours = links.iter().enumerate().map(neighbours_of).collect();
        Ok(Some(Self { ranges, links, neighbours, labels: pattern.vertex_labels.clone() }))
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The links that `vertex` has to `other`.
    pub fn between(&self, vertex: usize, other: usize) -> &[Link] {
        let links = &self.links[vertex];
        &links[links.partition_point(|link| link.other < other)
            ..links.partition_point(|link| link.other <= other)]
    }
}
