//! Whole PageRank iterations on an R-MAT graph.

use tutte::{Device, Graph, PageRank, PageRankOptions, Tensor, check_pagerank, pagerank};

use super::{Job, Prepared, SEED, Size};
use crate::measure::timed;
use crate::{Generated, Result, rmat};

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

/// Builds and prepares the graph, and returns the seconds of the upload, the building and the preparing.
fn load(device: &Device, input: &Generated, weighted: bool) -> Result<(Graph, [f64; 3])> {
    let ends: Vec<[u32; 2]> = input.edges.iter().map(|&[from, to, _]| [from, to]).collect();
    let weights: Option<Vec<f32>> = weighted.then(|| input.edges.iter().map(|edge| edge[2] as f32).collect());
    let ((edges, weights), upload) = timed(device, || {
        let edges = Tensor::from_shape(device, &[ends.len(), 2], ends.as_flattened())?.transposed();
        Ok((edges, weights.as_ref().map(|weights| Tensor::from_slice(device, weights)).transpose()?))
    })?;
    let (graph, build) = timed(device, move || match weights {
        Some(weights) => Ok(Graph::from_weighted_edges(&edges, &weights, Some(input.vertices))?),
        None => Ok(Graph::from_edges(&edges, Some(input.vertices))?),
    })?;
    let (_, prepare) = timed(device, || Ok(pagerank(&graph, &PageRankOptions::default().iterations(1))?))?;
    Ok((graph, [upload, build, prepare]))
}

pub(super) fn prepare(device: &Device, size: Size, weighted: bool) -> Result<Prepared> {
    // A graph with hubs but little work launches every kernel, so its time is that of compiling.
    let warm_up = rmat(14, 16, SEED)?;
    let (_, compile) = timed(device, || load(device, &warm_up, weighted))?;

    let scale = size.pick(10, 20, 22);
    let (graph, [upload, build, prepare]) = load(device, &rmat(scale, 16, SEED)?, weighted)?;
    let (input, bytes) = (format!("R-MAT {scale}, {} edges", graph.edge_count()), graph.bytes());
    let job =
        Ranking { graph, options: PageRankOptions::default().iterations(ITERATIONS.into()), answer: None };
    let once = [("compile", compile), ("upload", upload), ("build", build), ("prepare", prepare)].into();
    Ok(Prepared { units: ITERATIONS, once, ..Prepared::new(device, job, input, bytes) })
}
