//! The analyses of a graph. The forms that a graph keeps, such as its simple form, are made by the first call.

use std::collections::BTreeMap;

use tutte::{
    AnalysisFlaw, AnalysisOptions, Communities, Device, ForestOptions, Graph, LeidenOptions,
    PathCentralityOptions, Tensor, check_betweenness, check_closeness, check_clustering, check_components,
    check_cores, check_hits, check_label_propagation, check_leiden, check_signed_distances,
    check_spanning_forest, check_strong_components,
};

use super::load::{Family, described, load};
use super::{Job, Prepared, Size};
use crate::Result;

/// The sources of sampled betweenness.
const SOURCES: usize = 16;

/// How to find an answer, check it and judge it.
struct Method<Answer> {
    is_weighted: bool,
    solve: fn(&Graph) -> tutte::Result<Answer>,
    check: fn(&Graph, &Answer) -> tutte::Result<Option<AnalysisFlaw>>,
    quality: fn(&Answer) -> BTreeMap<&'static str, f64>,
}

struct Analysis<Answer> {
    method: Method<Answer>,
    graph: Graph,
    answer: Option<Answer>,
}

impl<Answer> Job for Analysis<Answer> {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some((self.method.solve)(&self.graph)?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        self.answer
            .as_ref()
            .map_or(Ok(false), |answer| Ok((self.method.check)(&self.graph, answer)?.is_none()))
    }

    fn quality(&self) -> BTreeMap<&'static str, f64> {
        self.answer.as_ref().map(self.method.quality).unwrap_or_default()
    }
}

impl<Answer: 'static> Method<Answer> {
    fn new(
        solve: fn(&Graph) -> tutte::Result<Answer>,
        check: fn(&Graph, &Answer) -> tutte::Result<Option<AnalysisFlaw>>,
    ) -> Self {
        Self { is_weighted: false, solve, check, quality: |_| BTreeMap::new() }
    }

    fn on(self, device: &Device, size: Size, family: Family) -> Result<Prepared> {
        let (name, generated) = family.generate(size)?;
        let (graph, once) =
            load(device, &generated, self.is_weighted, |graph| Ok((self.solve)(graph).map(drop)?))?;
        let input = described(&name, &graph);
        Ok(Prepared { once, ..Prepared::new(device, Analysis { method: self, graph, answer: None }, input) })
    }
}

pub(super) fn components(device: &Device, size: Size, family: Family) -> Result<Prepared> {
    Method::new(|graph| tutte::components(graph, &AnalysisOptions::default()), check_components)
        .on(device, size, family)
}

pub(super) fn strong_components(device: &Device, size: Size) -> Result<Prepared> {
    Method::new(|graph| tutte::strong_components(graph, &AnalysisOptions::default()), check_strong_components)
        .on(device, size, Family::Directed)
}

pub(super) fn cores(device: &Device, size: Size) -> Result<Prepared> {
    Method::new(|graph| tutte::cores(graph, &AnalysisOptions::default()), check_cores).on(
        device,
        size,
        Family::Rmat,
    )
}

pub(super) fn clustering(device: &Device, size: Size) -> Result<Prepared> {
    Method::new(|graph| tutte::clustering(graph, &AnalysisOptions::default()), check_clustering).on(
        device,
        size,
        Family::SmallRmat,
    )
}

pub(super) fn forest(device: &Device, size: Size, family: Family) -> Result<Prepared> {
    let method = Method::new(
        |graph| tutte::spanning_forest(graph, &ForestOptions::default()),
        |graph, forest| check_spanning_forest(graph, &ForestOptions::default(), forest),
    );
    Method { is_weighted: true, ..method }.on(device, size, family)
}

/// The first vertices that have an edge.
fn few_sources(graph: &Graph) -> tutte::Result<PathCentralityOptions> {
    Ok(PathCentralityOptions::default().sources(&graph.out_degrees()?.minimum(1)?.top_k(0, SOURCES)?.indices))
}

pub(super) fn betweenness(device: &Device, size: Size) -> Result<Prepared> {
    let method = Method::new(
        |graph| tutte::betweenness(graph, &few_sources(graph)?),
        |graph, found| check_betweenness(graph, &few_sources(graph)?, found),
    );
    method.on(device, size, Family::Rmat)
}

pub(super) fn closeness(device: &Device, size: Size) -> Result<Prepared> {
    let method = Method::new(
        |graph| tutte::closeness(graph, &few_sources(graph)?),
        |graph, found| check_closeness(graph, &few_sources(graph)?, found),
    );
    method.on(device, size, Family::Rmat)
}

pub(super) fn communities(device: &Device, size: Size, family: Family) -> Result<Prepared> {
    let method = Method::new(
        |graph| tutte::leiden(graph, &LeidenOptions::default()),
        |graph, found| check_leiden(graph, &LeidenOptions::default(), found),
    );
    Method { quality: |found: &Communities| [("modularity", found.modularity)].into(), ..method }
        .on(device, size, family)
}

pub(super) fn propagation(device: &Device, size: Size) -> Result<Prepared> {
    Method::new(|graph| tutte::label_propagation(graph, &Default::default()), check_label_propagation).on(
        device,
        size,
        Family::SmallRmat,
    )
}

pub(super) fn hits(device: &Device, size: Size) -> Result<Prepared> {
    let method = Method::new(
        |graph| tutte::hits(graph, &Default::default()),
        |graph, found| check_hits(graph, &Default::default(), found),
    );
    method.on(device, size, Family::Directed)
}

/// From the vertex with the most edges. The weights are not negative, which the method does not use.
pub(super) fn bellman_ford(device: &Device, size: Size) -> Result<Prepared> {
    fn hub(graph: &Graph) -> tutte::Result<Tensor<u32>> {
        graph.out_degrees()?.argmax()?.reshape(&[1])
    }
    let method = Method::new(
        |graph| tutte::signed_distances::<i32, _>(graph, &hub(graph)?, &AnalysisOptions::default()),
        |graph, found| check_signed_distances(graph, &hub(graph)?, found),
    );
    Method { is_weighted: true, ..method }.on(device, size, Family::Directed)
}
