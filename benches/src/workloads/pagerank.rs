//! Whole PageRank iterations on an R-MAT graph.

use tutte::{Device, Graph, PageRank, PageRankOptions, check_pagerank, pagerank};

use super::load::load;
use super::{Job, Prepared, SEED, Size};
use crate::{Result, rmat};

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
            && check.least_error < ERROR_AFTER_RUN)
    }
}

pub(super) fn prepare(device: &Device, size: Size, weighted: bool) -> Result<Prepared> {
    let scale = size.pick(10, 20, 22);
    let first_call =
        |graph: &Graph| Ok(pagerank(graph, &PageRankOptions::default().iterations(1)).map(drop)?);
    let (graph, once) = load(device, &rmat(scale, 16, SEED)?, weighted, first_call)?;
    let (input, bytes) = (format!("R-MAT {scale}, {} edges", graph.edge_count()), graph.bytes());
    let job =
        Ranking { graph, options: PageRankOptions::default().iterations(ITERATIONS.into()), answer: None };
    Ok(Prepared { units: ITERATIONS, once, ..Prepared::new(device, job, input, bytes) })
}
