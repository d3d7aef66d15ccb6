//! PageRank: whole, for a few vertices, and for many sets of seeds.

use pyo3::prelude::*;
use tutte::{
    ElementType, LocalPageRankMethod, LocalPageRankOptions, PageRank, PageRankBatchOptions, PageRankOptions,
    Seeds,
};

use crate::array::{Array, typed};
use crate::call::{Call, Context, limited};
use crate::error::Result;
use crate::graph::Graph;
use crate::names::{Maybe, choose_any, name};
use crate::value::{Answer, Value, plain, record, vector};

/// Without `in_f64`, it takes f64 where the tolerance needs that and the device has it.
#[pyfunction]
pub fn pagerank(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    damping: f64,
    tolerance: f64,
    max_iterations: u64,
    iterations: Option<u64>,
    personalization: Option<Array>,
    warm_start: Option<Array>,
    in_f64: Option<bool>,
) -> Result<Py<PyAny>> {
    fn answer<F: Answer>(ranks: PageRank<F>, context: &Context) -> Result<Value> {
        Ok(record!(
            scores: context.array(&ranks.scores)?,
            error_bound: plain(ranks.error_bound),
            iterations: plain(ranks.iterations),
            status: plain(name(ranks.status)),
        ))
    }
    graph.read(py, call, move |graph, context| {
        let (graph, device) = (graph.weighted()?, &context.device);
        let mut options = PageRankOptions::default()
            .damping(damping)
            .tolerance(tolerance)
            .max_iterations(max_iterations)
            .maybe(iterations, PageRankOptions::iterations)
            .control(context.control());
        if let Some(weights) = personalization {
            options = typed!(weights.element, |W| options.personalization(&weights.upload::<W>(device)?));
        }
        if let Some(scores) = warm_start {
            options = typed!(scores.element, |W| options.warm_start(&scores.upload::<W>(device)?));
        }
        if in_f64.unwrap_or_else(|| device.supports(ElementType::F64) && !options.suits_f32(graph)) {
            answer(tutte::pagerank_f64(graph, &options)?, context)
        } else {
            answer(tutte::pagerank(graph, &options)?, context)
        }
    })
}

#[pyfunction]
pub fn local_pagerank(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    vertices: Array,
    relative_error: f64,
    confidence: f64,
    damping: f64,
    personalization: Option<Array>,
    method: Option<&str>,
    seed: u64,
) -> Result<Py<PyAny>> {
    let method = choose_any("method", method, &[LocalPageRankMethod::Walks, LocalPageRankMethod::Full])?;
    graph.read(py, call, move |graph, context| {
        let mut options = limited!(LocalPageRankOptions::default(), context)
            .relative_error(relative_error)
            .confidence(confidence)
            .damping(damping)
            .maybe(method, LocalPageRankOptions::method)
            .seed(seed);
        if let Some(weights) = personalization {
            options =
                typed!(weights.element, |W| options.personalization(&weights.upload::<W>(&context.device)?));
        }
        let found =
            tutte::local_pagerank(graph.weighted()?, &vertices.cast::<i32>(&context.device)?, &options)?;
        let each =
            |part: fn(&tutte::ScoreEstimate) -> f64| vector(found.estimates.iter().map(part).collect());
        Ok(record!(
            scores: each(|estimate| estimate.score),
            low: each(|estimate| estimate.low),
            high: each(|estimate| estimate.high),
            method: plain(name(found.method)),
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn pagerank_batch(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    seeds: Array,
    weights: Option<Array>,
    top: Option<usize>,
    damping: f64,
    tolerance: f64,
    max_iterations: u64,
) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let seeds = seeds.cast::<i32>(&context.device)?;
        let seeds = match weights {
            Some(weights) => {
                typed!(weights.element, |W| Seeds::weighted(&seeds, &weights.upload::<W>(&context.device)?))
            }
            None => Seeds::new(&seeds),
        }?;
        let options = limited!(PageRankBatchOptions::default(), context)
            .maybe(top, PageRankBatchOptions::top)
            .damping(damping)
            .tolerance(tolerance)
            .max_iterations(max_iterations);
        let found = tutte::pagerank_batch(graph.weighted()?, &seeds, &options)?;
        Ok(record!(
            scores: context.array(&found.scores)?,
            vertices: context.any_array(&found.vertices)?,
            error_bounds: vector(found.error_bounds),
            iterations: plain(found.iterations),
            status: plain(name(found.status)),
        ))
    })
}
