//! Components, cores, clustering, forests, centralities and communities.

use pyo3::prelude::*;
use tutte::{
    AnalysisOptions, Communities, Degree, ForestOptions, LabelPropagationOptions, LeidenOptions,
    PathCentralityOptions, SpectralOptions,
};

use crate::array::{Array, typed};
use crate::call::{Call, Context, limited};
use crate::error::{Failure, Result};
use crate::graph::{Graph, weights_value};
use crate::names::{Maybe, choose, name};
use crate::value::{Value, optional, plain, record};

#[pyfunction]
pub fn components(py: Python<'_>, call: &Call, graph: &Graph, strong: bool) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let find = if strong { tutte::strong_components } else { tutte::components };
        let found = find(&graph.unweighted, &limited!(AnalysisOptions::default(), context))?;
        Ok(record!(
            labels: context.array(&found.parts.labels)?,
            sizes: context.array(&found.parts.sizes)?,
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn cores(py: Python<'_>, call: &Call, graph: &Graph) -> Result<Py<PyAny>> {
    graph.read(py, call, |graph, context| {
        let found = tutte::cores(&graph.unweighted, &limited!(AnalysisOptions::default(), context))?;
        Ok(record!(cores: context.array(&found.cores)?, status: plain(name(found.status))))
    })
}

#[pyfunction]
pub fn clustering(py: Python<'_>, call: &Call, graph: &Graph) -> Result<Py<PyAny>> {
    graph.read(py, call, |graph, context| {
        let found = tutte::clustering(&graph.unweighted, &limited!(AnalysisOptions::default(), context))?;
        Ok(record!(
            coefficients: context.array(&found.coefficients)?,
            average: plain(found.average),
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn spanning_forest(py: Python<'_>, call: &Call, graph: &Graph, maximum: bool) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let found = tutte::spanning_forest(
            &graph.signed,
            &limited!(ForestOptions::default(), context).maximum(maximum),
        )?;
        let weights = match found.weight_type() {
            Some(element) => {
                typed!(element, |W| found.weights::<W>()?.map(|own| weights_value(&own, context)))
            }
            None => None,
        };
        Ok(record!(
            edges: context.array(&found.edges)?,
            weights: optional(weights.transpose()?),
            positions: context.array(&found.positions)?,
            weight: plain(found.weight),
            status: plain(name(found.status)),
        ))
    })
}

#[pyfunction]
pub fn degree_centrality(py: Python<'_>, call: &Call, graph: &Graph, kind: &str) -> Result<Py<PyAny>> {
    let kind = choose("kind", kind, &[Degree::In, Degree::Out, Degree::Total, Degree::Undirected])?;
    graph.read(py, call, move |graph, context| {
        context.array(&tutte::degree_centrality(&graph.unweighted, kind)?)
    })
}

/// Betweenness, or else closeness.
#[pyfunction]
pub fn path_centrality(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    is_betweenness: bool,
    samples: Option<usize>,
    sources: Option<Array>,
    seed: u64,
) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let sources = sources.map(|sources| sources.cast::<i32>(&context.device)).transpose()?;
        let options = limited!(PathCentralityOptions::default(), context)
            .maybe(samples, PathCentralityOptions::samples)
            .maybe(sources.as_ref(), PathCentralityOptions::sources)
            .seed(seed);
        let score = if is_betweenness { tutte::betweenness } else { tutte::closeness };
        let found = score(graph.weighted()?, &options)?;
        Ok(record!(
            scores: context.array(&found.scores)?,
            sources: plain(found.sources),
            status: plain(name(found.status)),
        ))
    })
}

/// `kind` is `eigenvector`, `hits` or `katz`. Only the last takes `alpha`.
#[pyfunction]
pub fn spectral_centrality(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    kind: String,
    alpha: f64,
    tolerance: f64,
    max_iterations: u64,
) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let options =
            limited!(SpectralOptions::default(), context).tolerance(tolerance).iterations(max_iterations);
        let graph = graph.weighted()?;
        Ok(match &*kind {
            "eigenvector" => {
                let found = tutte::eigenvector_centrality(graph, &options)?;
                record!(
                    scores: context.array(&found.scores)?,
                    eigenvalue: plain(found.eigenvalue),
                    iterations: plain(found.iterations),
                    status: plain(name(found.status)),
                )
            }
            "hits" => {
                let found = tutte::hits(graph, &options)?;
                record!(
                    hubs: context.array(&found.hubs)?,
                    authorities: context.array(&found.authorities)?,
                    iterations: plain(found.iterations),
                    status: plain(name(found.status)),
                )
            }
            "katz" => {
                let found = tutte::katz_centrality(graph, alpha, &options)?;
                record!(
                    scores: context.array(&found.scores)?,
                    iterations: plain(found.iterations),
                    status: plain(name(found.status)),
                )
            }
            _ => return Err(Failure::value(format!("`{kind}` is no centrality"))),
        })
    })
}

fn communities(found: Communities, context: &Context) -> Result<Value> {
    Ok(record!(
        labels: context.array(&found.parts.labels)?,
        sizes: context.array(&found.parts.sizes)?,
        modularity: plain(found.modularity),
        iterations: plain(found.iterations),
        status: plain(name(found.status)),
    ))
}

#[pyfunction]
pub fn leiden(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    resolution: f64,
    seed: u64,
    max_iterations: u64,
) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let options = limited!(LeidenOptions::default(), context).resolution(resolution).seed(seed);
        communities(tutte::leiden(graph.weighted()?, &options.iterations(max_iterations))?, context)
    })
}

#[pyfunction]
pub fn label_propagation(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    max_iterations: u64,
) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        let options = limited!(LabelPropagationOptions::default(), context).iterations(max_iterations);
        communities(tutte::label_propagation(graph.weighted()?, &options)?, context)
    })
}

#[pyfunction]
pub fn modularity(
    py: Python<'_>,
    call: &Call,
    graph: &Graph,
    labels: Array,
    resolution: f64,
) -> Result<Py<PyAny>> {
    graph.read(py, call, move |graph, context| {
        typed!(whole labels.element, |I| {
            Ok(plain(tutte::modularity(graph.weighted()?, &labels.upload::<I>(&context.device)?, resolution)?))
        })
    })
}
