//! Whole PageRank iterations on an R-MAT graph.

use tutte::{Device, Graph, PageRank, PageRankOptions, check_pagerank, pagerank};

use super::load::{described, load, shared_rmat};
use super::{Job, Prepared, Size};
use crate::Result;

/// The iterations of one run. Its time also holds the start and the return to the graph's own order.
const ITERATIONS: u32 = 20;

/// What the answer's residual must prove after those iterations. Uniform scores are off by about 1.
const ERROR_AFTER_RUN: f64 = 1e-3;

struct Ranking {
    graph: Graph,
    options: PageRankOptions,
    answer: Option<PageRank>,
}

impl Job for Ranking {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(pagerank(&self.graph, &self.options)?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        let check = check_pagerank(&self.graph, &self.options, &answer.scores)?;
        Ok(answer.iterations == u64::from(ITERATIONS)
            && check.agrees_with(answer.error_bound)
            && check.most_error < ERROR_AFTER_RUN)
    }

    /// The graph, and each score read and written.
    fn traffic(&self) -> Option<u64> {
        Some(self.graph.bytes() + 8 * self.graph.vertex_count() as u64)
    }
}

pub(super) fn prepare(device: &Device, size: Size, weighted: bool) -> Result<Prepared> {
    let scale = size.bits([10, 19, 22]);
    let first_call =
        |graph: &Graph| Ok(pagerank(graph, &PageRankOptions::default().iterations(1)).map(drop)?);
    let (graph, once) = load(device, &*shared_rmat(scale)?, weighted, first_call)?;
    let input = described(&format!("R-MAT {scale}"), &graph);
    let job =
        Ranking { graph, options: PageRankOptions::default().iterations(ITERATIONS.into()), answer: None };
    Ok(Prepared { units: ITERATIONS, once, ..Prepared::new(device, job, input) })
}
