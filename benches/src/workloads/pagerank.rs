//! PageRank: whole iterations, and a whole solve on a graph that has not been prepared.

use tutte::{Device, Graph, PageRank, PageRankOptions, check_pagerank, pagerank};

use super::load::{Family, described, load, shared_rmat};
use super::{Job, Prepared, Size};
use crate::Result;

/// The iterations of one run. Its time also holds the start and the return to the graph's own order.
const ITERATIONS: u32 = 20;

/// What the answer's residual must prove after those iterations. Uniform scores are off by about 1.
const ERROR_AFTER_RUN: f64 = 1e-3;

struct Ranking {
    graph: Graph,
    iterations: u32,
    /// Whether each run gets a new graph, which has to be prepared.
    is_cold: bool,
    answer: Option<PageRank>,
}

impl Ranking {
    fn options(&self) -> PageRankOptions {
        PageRankOptions::default().iterations(self.iterations.into())
    }
}

impl Job for Ranking {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        if self.is_cold
            && let Some(weights) = self.graph.weights::<u32>()?
        {
            self.graph = Graph::from_weighted_csr(&self.graph.offsets()?, &self.graph.targets()?, &weights)?;
        }
        self.answer = Some(pagerank(&self.graph, &self.options())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        let check = check_pagerank(&self.graph, &self.options(), &answer.scores)?;
        Ok(answer.iterations == u64::from(self.iterations)
            && check.agrees_with(answer.error_bound)
            && check.most_error < ERROR_AFTER_RUN)
    }

    /// The graph, and each score read and written.
    fn traffic(&self) -> Option<u64> {
        (!self.is_cold).then(|| self.graph.bytes() + 8 * self.graph.vertex_count() as u64)
    }
}

fn first_call(graph: &Graph) -> Result<()> {
    Ok(pagerank(graph, &PageRankOptions::default().iterations(1)).map(drop)?)
}

pub(super) fn prepare(device: &Device, size: Size, family: Family, weighted: bool) -> Result<Prepared> {
    let (name, generated) = family.generate(size)?;
    let (graph, once) = load(device, &generated, weighted, first_call)?;
    let input = described(&name, &graph);
    let job = Ranking { graph, iterations: ITERATIONS, is_cold: false, answer: None };
    Ok(Prepared { units: ITERATIONS, once, ..Prepared::new(device, job, input) })
}

/// A hundred iterations from weighted rows, with their check and all preparing.
pub(super) fn cold(device: &Device, size: Size) -> Result<Prepared> {
    let scale = size.bits([10, 17, 17]);
    let (graph, _) = load(device, &*shared_rmat(scale)?, true, first_call)?;
    let input = described(&format!("R-MAT {scale}"), &graph);
    Ok(Prepared::new(device, Ranking { graph, iterations: 100, is_cold: true, answer: None }, input))
}
