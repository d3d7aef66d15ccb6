//! The PageRank of a few vertices, and of a batch of seed sets, on R-MAT graphs.

use std::sync::Arc;

use tutte::WalkStrategy::{LowDiscrepancy, Reordering, UniformTransitions, VarianceAware};
use tutte::{
    Device, Graph, LocalPageRank, LocalPageRankMethod, LocalPageRankOptions, PageRankBatch,
    PageRankBatchOptions, PageRankOptions, PageRankStatus, Seeds, Tensor, local_pagerank, pagerank,
    pagerank_batch,
};

use super::load::{described, load, one_way, shared_rmat};
use super::{Input, Job, Prepared, SEED, Size};
use crate::Result;
use crate::generate::random;
use crate::measure::median_seconds;

const VERTICES: usize = 16;
const SETS: usize = 32;
const SEEDS_EACH: usize = 4;

/// Random vertices that have out-edges.
fn with_edges(graph: &Graph, count: usize) -> Result<Vec<u32>> {
    let offsets = graph.offsets()?.to_vec()?;
    let drawn = (0..).map(|place| (random(SEED, place) % graph.vertex_count() as u64) as usize);
    Ok(drawn
        .filter(|&vertex| offsets[vertex + 1] > offsets[vertex])
        .take(count)
        .map(|vertex| vertex as u32)
        .collect())
}

#[derive(Clone)]
struct Local {
    graph: Graph,
    vertices: Tensor<u32>,
    options: LocalPageRankOptions,
    answer: Option<LocalPageRank>,
}

impl Job for Local {
    fn run(&mut self) -> Result<()> {
        self.answer = Some(local_pagerank(&self.graph, &self.vertices, &self.options)?);
        Ok(())
    }

    /// Intervals of 95% miss more than 3 of 16 scores less than once in a hundred times.
    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        let all = pagerank(&self.graph, &PageRankOptions::default().iterations(120))?.scores;
        let scores = tutte::gather_rows(&all, &self.vertices, 0.0)?.to_vec()?;
        let holding = answer
            .estimates
            .iter()
            .zip(scores)
            .filter(|(own, score)| (own.low..=own.high).contains(&(*score).into()));
        Ok(answer.status == PageRankStatus::Converged && holding.count() + 3 >= VERTICES)
    }
}

/// In the directed graph, each edge goes one way or the other.
fn local(device: &Device, size: Size, is_directed: bool) -> Result<(Local, Prepared)> {
    let scale = size.bits([10, 18, 24]);
    let mut input = shared_rmat(scale)?;
    if is_directed {
        input = Arc::new(one_way(&input));
    }
    let options = LocalPageRankOptions::default().method(LocalPageRankMethod::Walks);
    let first_call =
        |graph: &Graph| Ok(local_pagerank(graph, &Tensor::from_slice(device, &[0])?, &options).map(drop)?);
    let (graph, once) = load(device, &input, false, first_call)?;
    let vertices = Tensor::from_slice(device, &with_edges(&graph, VERTICES)?)?;
    let name = format!("{VERTICES} vertices of R-MAT {scale}");
    let input = Input { work: (VERTICES as u64, "vertices"), ..described(&name, &graph) };
    let job = Local { graph, vertices, options, answer: None };
    Ok((job.clone(), Prepared { once, ..Prepared::new(device, job, input) }))
}

/// Beside it, four iterations of the whole graph's PageRank.
pub(super) fn few(device: &Device, size: Size, is_directed: bool) -> Result<Prepared> {
    let (Local { graph, .. }, prepared) = local(device, size, is_directed)?;
    let steps = PageRankOptions::default().iterations(20);
    let seconds = median_seconds(device, || pagerank(&graph, &steps))? / 5.0;
    Ok(Prepared { beside: [("four iterations".to_owned(), seconds)].into(), ..prepared })
}

/// Beside it, the same at two accuracies with each strategy turned off.
pub(super) fn strategies(device: &Device, size: Size, is_directed: bool) -> Result<Prepared> {
    let (Local { graph, vertices, options, .. }, mut prepared) = local(device, size, is_directed)?;
    for error in [0.1, 0.02].into_iter().take(size.pick(1, 2, 2)) {
        let all = options.clone().relative_error(error);
        let lesser = [VarianceAware, Reordering, LowDiscrepancy, UniformTransitions]
            .map(|strategy| (format!("±{error} without {strategy:?}"), all.clone().without(strategy)));
        for (name, options) in [(format!("±{error}"), all)].into_iter().chain(lesser) {
            prepared
                .beside
                .insert(name, median_seconds(device, || local_pagerank(&graph, &vertices, &options))?);
        }
    }
    Ok(prepared)
}

struct Batch {
    graph: Graph,
    seeds: Seeds,
    /// The same as single calls.
    singles: Vec<PageRankOptions>,
    answer: Option<PageRankBatch>,
}

impl Job for Batch {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(pagerank_batch(&self.graph, &self.seeds, &PageRankBatchOptions::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(answer) = &self.answer else {
            return Ok(false);
        };
        let (rows, mut agrees) = (answer.scores.to_vec()?, answer.status == PageRankStatus::Converged);
        for ((row, bound), options) in
            rows.chunks(self.graph.vertex_count()).zip(&answer.error_bounds).zip(&self.singles)
        {
            let single = pagerank(&self.graph, options)?;
            let apart: f64 = row
                .iter()
                .zip(single.scores.to_vec()?)
                .map(|(own, other)| f64::from(own - other).abs())
                .sum();
            agrees &= apart <= bound + single.error_bound;
        }
        Ok(agrees)
    }
}

pub(super) fn batch(device: &Device, size: Size) -> Result<Prepared> {
    let scale = size.bits([10, 17, 20]);
    let first_call =
        |graph: &Graph| Ok(pagerank(graph, &PageRankOptions::default().iterations(1)).map(drop)?);
    let (graph, once) = load(device, &*shared_rmat(scale)?, false, first_call)?;
    let vertices = with_edges(&graph, SETS * SEEDS_EACH)?;
    let pairs: Vec<u32> =
        (0..vertices.len()).map(|seed| (seed / SEEDS_EACH) as u32).chain(vertices.iter().copied()).collect();
    let seeds = Seeds::new(&Tensor::from_shape(device, &[2, vertices.len()], &pairs)?)?;
    let single = |set: &[u32]| {
        let mut landing = vec![0u32; graph.vertex_count()];
        set.iter().for_each(|&seed| landing[seed as usize] += 1);
        Ok(PageRankOptions::default().personalization(&Tensor::from_slice(device, &landing)?))
    };
    let singles = vertices.chunks(SEEDS_EACH).map(single).collect::<Result<Vec<_>>>()?;
    let top = PageRankBatchOptions::default().top(10);
    let beside = [
        (
            "single solves",
            median_seconds(device, || {
                singles.iter().try_for_each(|options| pagerank(&graph, options).map(drop))
            })?,
        ),
        ("top 10", median_seconds(device, || pagerank_batch(&graph, &seeds, &top))?),
    ];
    let input =
        Input { work: (SETS as u64, "sets"), ..described(&format!("{SETS} sets on R-MAT {scale}"), &graph) };
    let beside = beside.map(|(name, seconds)| (name.to_owned(), seconds)).into();
    Ok(Prepared {
        once,
        beside,
        ..Prepared::new(device, Batch { graph, seeds, singles, answer: None }, input)
    })
}
