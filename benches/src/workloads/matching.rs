//! Counts of patterns in R-MAT graphs, checked against programs that count them another way.

use tutte::{Device, Graph, MatchGraph, MatchLabels, MatchOptions, Pattern, Tensor, count_matches};

use super::load::{described, load, shared_rmat};
use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::counts::{self, Lists};
use crate::queries::{Queries, queries};

/// What to count.
#[derive(Clone, Copy)]
pub(super) enum Sought {
    Triangles,
    Cliques,
    Cycles,
    Houses,
    Stars,
    Labelled,
}

impl Sought {
    fn scale(self, size: Size) -> u32 {
        match self {
            Self::Triangles | Self::Stars => size.bits([10, 17, 20]),
            Self::Cliques => size.bits([9, 15, 20]),
            Self::Cycles => size.bits([8, 13, 18]),
            Self::Houses => size.bits([6, 9, 12]),
            Self::Labelled => size.bits([8, 13, 18]),
        }
    }
}

struct Counting {
    graph: MatchGraph,
    patterns: Vec<Pattern>,
    options: MatchOptions,
    expected: Box<dyn Fn() -> Vec<u64>>,
    answer: Vec<u64>,
}

impl Job for Counting {
    fn run(&mut self) -> Result<()> {
        let count = |pattern| Ok(count_matches(&self.graph, pattern, &self.options)?.count);
        self.answer = self.patterns.iter().map(count).collect::<Result<_>>()?;
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        Ok(!self.answer.is_empty() && self.answer == (self.expected)())
    }
}

fn queries_on(lists: &Lists, size: Size) -> Queries {
    queries(lists, size.pick(128, 128, 256), size.pick(2, 20, 20), SEED)
}

/// The R-MAT scale, the labels and the queries of the labelled workload, for its peer.
pub fn labelled_queries(size: Size) -> Result<(u32, Queries)> {
    let scale = Sought::Labelled.scale(size);
    Ok((scale, queries_on(&counts::lists(&*shared_rmat(scale)?), size)))
}

pub(super) fn prepare(device: &Device, size: Size, sought: Sought, balancing: bool) -> Result<Prepared> {
    let scale = sought.scale(size);
    let input = shared_rmat(scale)?;
    let first_call = |graph: &Graph| Ok(MatchGraph::undirected(graph, &MatchLabels::default()).map(drop)?);
    let ((graph, once), lists) = (load(device, &input, false, first_call)?, counts::lists(&input));
    let mut description = described(&format!("R-MAT {scale}"), &graph);
    let (mut labels, mut options) = (MatchLabels::default(), MatchOptions::default().distinct(true));
    let (patterns, expected): (_, Box<dyn Fn() -> Vec<u64>>) = match sought {
        Sought::Triangles => (vec![Pattern::triangle()], Box::new(move || vec![counts::cliques(&lists)[0]])),
        Sought::Cliques => (vec![Pattern::clique(4)?], Box::new(move || vec![counts::cliques(&lists)[1]])),
        Sought::Cycles => {
            (vec![Pattern::cycle(4)?], Box::new(move || vec![counts::cycles_and_houses(&lists)[0]]))
        }
        Sought::Houses => {
            (vec![Pattern::house()], Box::new(move || vec![counts::cycles_and_houses(&lists)[1]]))
        }
        Sought::Stars => {
            let of_hub = |degree: u64| degree * degree.saturating_sub(1) * degree.saturating_sub(2) / 6;
            (
                vec![Pattern::star(4)?],
                Box::new(move || vec![lists.iter().map(|list| of_hub(list.len() as u64)).sum()]),
            )
        }
        Sought::Labelled => {
            let Queries { labels: own, queries } = queries_on(&lists, size);
            (labels, options) =
                (labels.vertices(&Tensor::from_slice(device, &own)?), options.distinct(false));
            description.words += &format!(", {} queries", queries.len());
            let patterns = queries.iter().map(|query| {
                Pattern::undirected(query.labels.len(), &query.edges)?
                    .vertex_labels(query.labels.iter().copied())
            });
            (
                patterns.collect::<tutte::Result<_>>()?,
                Box::new(move || counts::mappings(&lists, &own, &queries)),
            )
        }
    };
    let (graph, options) = (MatchGraph::undirected(&graph, &labels)?, options.balancing(balancing));
    let description = Input { bytes: graph.bytes(), ..description };
    let job = Counting { graph, patterns, options, expected, answer: Vec::new() };
    Ok(Prepared { once, ..Prepared::new(device, job, description) })
}
