//! Personalised PageRank for many sets of seeds, in *waves* of up to 32 that lie side by side.

use ndarray::s;

use super::bound::{ErrorBound, START};
use super::wave::RankWave;
use super::{PageRankOptions, PageRankStatus, Seeds, layout};
use crate::call::Call;
use crate::device::Buffer;
use crate::tensor::View;
use crate::{Alone, Control, ElementType, Graph, Result, ShardedGraph, Sorted, Tensor};

/// Options for [`pagerank_batch`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageRankBatchOptions {
    each: PageRankOptions,
    top: Option<usize>,
    memory_budget: Option<u64>,
}

impl PageRankBatchOptions {
    /// As [`PageRankOptions::damping`].
    #[must_use]
    pub fn damping(self, damping: f64) -> Self {
        Self { each: self.each.damping(damping), ..self }
    }

    /// As [`PageRankOptions::tolerance`].
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { each: self.each.tolerance(tolerance), ..self }
    }

    /// As [`PageRankOptions::max_iterations`].
    #[must_use]
    pub fn max_iterations(self, max_iterations: u64) -> Self {
        Self { each: self.each.max_iterations(max_iterations), ..self }
    }

    /// As [`PageRankOptions::iterations`].
    #[must_use]
    pub fn iterations(self, iterations: u64) -> Self {
        Self { each: self.each.iterations(iterations), ..self }
    }

    /// As [`PageRankOptions::control`].
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { each: self.each.control(control), ..self }
    }

    /// Keeps only each set's `count` highest scores, and says whose they are.
    #[must_use]
    pub fn top(self, count: usize) -> Self {
        Self { top: Some(count), ..self }
    }

    /// The most bytes that the call may take on the device, beside the prepared graph and the answer. By default
    /// it is half of the free memory.
    #[must_use]
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }
}

/// The scores for each set of seeds. A call that was stopped has only the first sets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageRankBatch {
    /// `[sets, vertices]`; or `[sets, top]`, highest first, and of equal scores the lowest vertex first.
    pub scores: Tensor<f32>,
    /// With [`top`](PageRankBatchOptions::top), the vertex of each score.
    pub vertices: Option<Tensor<u32>>,
    /// For each set, a bound on the total (L1) error of its whole vector.
    pub error_bounds: Vec<f64>,
    /// `Converged` if every set converged; otherwise, why the last unconverged set stopped.
    pub status: PageRankStatus,
    /// The most power steps that any set took.
    pub iterations: u64,
}

/// [`pagerank`](crate::pagerank()) with each set of seeds as its personalization, in f32. Each starts from its seeds.
///
/// ```
/// use tutte::{Device, Graph, PageRankBatchOptions, Seeds, Tensor, pagerank_batch};
///
/// let device = Device::auto()?;
/// let ring = Graph::from_edges(&Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 2, /* to */ 1, 2, 0])?, None)?;
/// let seeds = Seeds::new(&Tensor::from_shape(&device, &[2, 2], &[0u32, 1, /* start at */ 0, 2])?)?;
/// let nearest = pagerank_batch(&ring, &seeds, &PageRankBatchOptions::default().top(2))?;
/// assert_eq!(nearest.vertices.unwrap().to_vec()?, [0, 1, 2, 0]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "ppr", alias = "personalized pagerank", alias = "random walk with restart")]
pub fn pagerank_batch(graph: &Graph, seeds: &Seeds, options: &PageRankBatchOptions) -> Result<PageRankBatch> {
    let (device, each) = (graph.device(), &options.each);
    let call = Call::new(&each.control).with_memory_budget(options.memory_budget);
    each.validate(device, graph.vertex_count())?;
    seeds.require_within(graph)?;
    let (sets, kept) = (seeds.sets(), graph.vertex_count().min(options.top.unwrap_or(usize::MAX)));
    let scores = Buffer::new(device, ElementType::F32, sets * kept)?;
    let vertices = options.top.map(|_| Buffer::indices(device, sets * kept)).transpose()?;
    let (mut error_bounds, mut status, mut iterations) = (Vec::new(), PageRankStatus::Converged, 0);
    if sets > 0 {
        let whole = ShardedGraph::from(graph.clone());
        let layout = whole.run(&mut Alone, |sharding| layout::of::<f32>(sharding, &whole))?;
        let budget = call.budget(device)?;
        let wave = device.exclusive(|| RankWave::new(&layout, each, sets, &budget))?;
        for first in (0..sets).step_by(wave.width()) {
            let count = wave.width().min(sets - first);
            device.exclusive(|| wave.start(&seeds.words(first, count)))?;
            let (bounds, steps, stopped) =
                converge(&wave, count, each, &call.of_part(first..first + count, sets))?;
            device.exclusive(|| match &vertices {
                None => wave.write_rows(count, &scores, first * kept),
                Some(vertices) => keep_top(wave.rows(count)?, count, kept, [&scores, vertices], first * kept),
            })?;
            error_bounds.extend(bounds);
            iterations = steps.max(iterations);
            status = if stopped == PageRankStatus::Converged { status } else { stopped };
            if matches!(stopped, PageRankStatus::TimeLimit | PageRankStatus::Cancelled) {
                break;
            }
        }
    }
    let shape = [error_bounds.len(), kept];
    let vertices = vertices.map(|vertices| Tensor::new(vertices.prefix(shape[0] * kept), &shape));
    let scores = Tensor::new(scores.prefix(shape[0] * kept), &shape);
    Ok(PageRankBatch { scores, vertices, error_bounds, status, iterations })
}

/// Steps until the wave's first `count` columns are all within the tolerance, or it must stop.
fn converge(
    wave: &RankWave<'_>,
    count: usize,
    options: &PageRankOptions,
    call: &Call,
) -> Result<(Vec<f64>, u64, PageRankStatus)> {
    let (bound, limit) = (
        ErrorBound::new(wave.device().info().backend, ElementType::F32, true, options),
        options.step_limit(),
    );
    let (mut bounds, mut steps, mut worst) = (vec![START; count], 0, START);
    let stopped = loop {
        match call.check() {
            _ if worst <= bound.goal => break PageRankStatus::PrecisionLimit,
            _ if steps == limit => break PageRankStatus::IterationLimit,
            Err(why) => return Ok((bounds, steps, why.into())),
            Ok(()) => {}
        }
        bounds = wave.device().exclusive(|| wave.step())?[..count].to_vec();
        (steps, worst) = (steps + 1, bounds.iter().copied().fold(0.0, f64::max));
        call.report(bound.fraction(worst).max(steps as f64 / limit as f64), steps);
    };
    Ok((bounds, steps, if worst <= options.tolerance { PageRankStatus::Converged } else { stopped }))
}

/// Writes each row's `kept` highest scores and their vertices, from `start` on.
fn keep_top(rows: Buffer, count: usize, kept: usize, output: [&Buffer; 2], start: usize) -> Result<()> {
    let vertices = rows.len() / count;
    let rows = Tensor::<f32>::new(rows, &[count, vertices]);
    // The budget covers sorting one whole row, so rows are batched only if `top_k` sorts far less of each.
    let together = if kept.saturating_mul(1 << 14) <= vertices && vertices > 1 << 16 { count } else { 1 };
    for first in (0..count).step_by(together) {
        let Sorted { values, indices } = rows.slice(s![first..first + together, ..])?.top_k(1, kept)?;
        for (best, output) in [values.view(), indices.view()].iter().zip(output) {
            best.copy_to(&View::strided(output, start + first * kept, best.len(), 1))?;
        }
    }
    Ok(())
}
