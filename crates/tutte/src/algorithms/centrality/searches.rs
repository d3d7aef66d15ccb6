//! What betweenness and closeness share: their sources, and batches of searches from them.
//!
//! A search is a *column*, with a place for every vertex. When all vertices are sources, a column has one from each component,
//! and components of like size form a graph of their own. So a million small components cost about as much as one.

use cubecl::prelude::InputScalar;
use tutte_kernels::algorithms::centrality;

use super::tuning::{SHARED_SEARCH, SIZE_CLASS, most_columns};
use crate::algorithms::analysis::call_options;
use crate::algorithms::distances::SearchGraph;
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, MAX_ELEMENTS, run};
use crate::ops::{indices_on_host, put, zeros};
use crate::tensor::View;
use crate::{
    AnalysisOptions, Control, Distance, DistanceMatrixOptions, DistanceOptions, ElementType, Error, Graph,
    Index, Relabelled, Result, SearchStatus, Tensor, components, distance_matrix, distances,
};

#[derive(Clone, Debug, Default)]
enum Sources {
    #[default]
    All,
    Sampled(usize),
    Listed(Result<Vec<u32>>),
}

/// Options for [`betweenness`](crate::betweenness()) and [`closeness`](crate::closeness()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PathCentralityOptions {
    sources: Sources,
    seed: u64,
    memory_budget: Option<u64>,
    control: Control,
}

call_options!(PathCentralityOptions);

impl PathCentralityOptions {
    /// Estimates the scores from so many random sources, all different. By default every vertex is a source.
    #[must_use]
    pub fn samples(self, samples: usize) -> Self {
        Self { sources: Sources::Sampled(samples), ..self }
    }

    /// Estimates the scores from these sources. One that is listed twice counts once.
    #[must_use]
    pub fn sources<I: Index>(self, sources: &Tensor<I>) -> Self {
        Self { sources: Sources::Listed(indices_on_host("source", sources, Graph::MAX_VERTICES)), ..self }
    }

    /// Chooses the random sources. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The sources, ascending, unless they are all the vertices.
    pub(super) fn some_sources(&self, vertices: usize) -> Result<Option<Vec<u32>>> {
        let mut sources = match &self.sources {
            Sources::All => return Ok(None),
            &Sources::Sampled(count) => {
                fastrand::Rng::with_seed(self.seed).choose_multiple(0..vertices as u32, count.min(vertices))
            }
            Sources::Listed(listed) => listed.clone()?,
        };
        if let Some(position) = sources.iter().position(|&source| source as usize >= vertices) {
            return Err(Error::OutOfRange {
                what: "source",
                position,
                value: sources[position].into(),
                limit: vertices as u64,
            });
        } else if sources.is_empty() && vertices > 0 {
            return Err(Error::BadArgument {
                name: "the number of sources",
                value: 0.0,
                expected: "at least 1",
            });
        }
        sources.sort_unstable();
        sources.dedup();
        Ok((sources.len() < vertices).then_some(sources))
    }
}

/// Each vertex's betweenness or closeness.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PathCentrality {
    /// The scores. They are exact, up to rounding, if every vertex was a source.
    pub scores: Tensor<f32>,
    /// The sources that were searched from.
    pub sources: usize,
    /// Whether the call ran to its end. If not, the scores lack the other sources' share.
    pub status: SearchStatus,
}

/// For each vertex, the sum of a value over the sources, and the number of sources that gave it one.
pub(super) struct Totals {
    /// The two parts of each compensated sum.
    sums: Buffer,
    pub counts: Buffer,
}

impl Totals {
    fn new(graph: &Graph, float: ElementType) -> Result<Self> {
        let (device, vertices) = (graph.device(), graph.vertex_count());
        Ok(Self {
            sums: zeros(device, float, 2 * vertices)?,
            counts: zeros(device, ElementType::U32, vertices)?,
        })
    }

    /// Adds columns of `values`, leaving out those above `most`.
    pub fn add(&self, values: &Buffer, most: InputScalar) -> Result<()> {
        let (device, types) = (values.device(), [values.storage(), self.sums.storage()]);
        let shape = device.uneven_shape();
        run!(
            device,
            shape.tiles(self.counts.len()),
            centrality::add_columns(values.arg(), most, self.sums.arg(), self.counts.arg(), shape, types)
        )
    }

    pub fn sums(&self) -> Buffer {
        self.sums.prefix(self.counts.len())
    }
}

/// Some columns of one graph, each of which lists its sources.
pub(super) struct Batch<'a> {
    pub graph: &'a Graph,
    pub columns: &'a [Vec<u32>],
    pub call: &'a Call,
}

/// Every column's distances, and how to see a graph as the search did.
pub(super) struct Measured {
    pub distances: Buffer,
    pub graph_of: fn(&Graph) -> Result<SearchGraph>,
}

impl Batch<'_> {
    /// Finds the distances in the narrowest type that holds them.
    pub fn measure(&self) -> Outcome<Measured> {
        match self.graph.weight_type() {
            Some(ElementType::F32) => self.measure_in::<f32>(),
            Some(ElementType::F64) => self.measure_in::<f64>(),
            _ => match self.measure_in::<u32>() {
                Err(Stop::Failed(Error::TooFar { .. })) if self.graph.device().supports(ElementType::U64) => {
                    self.measure_in::<u64>()
                }
                narrow => narrow,
            },
        }
    }

    fn measure_in<D: Distance>(&self) -> Outcome<Measured> {
        let (graph, device, vertices) = (self.graph, self.graph.device(), self.graph.vertex_count());
        let graph_of = |graph: &Graph| SearchGraph::of_graph::<D>(graph, u64::MAX);
        if self.columns.iter().all(|sources| sources.len() == 1) {
            let mut options = DistanceMatrixOptions::<D>::default().control(self.call.remaining());
            if let Some(bytes) = self.call.memory_budget() {
                options = options.memory_budget(bytes);
            }
            let found = distance_matrix(
                graph,
                &Tensor::from_slice(device, &self.columns.concat())?,
                &Tensor::<u32>::arange(device, vertices)?,
                &options,
            )?;
            return found
                .status
                .into_outcome()
                .map(|()| Measured { distances: found.distances.buffer().clone(), graph_of });
        }
        let all = View::allocate(device, D::TYPE, &[self.columns.len(), vertices])?;
        for (column, sources) in self.columns.iter().enumerate() {
            let found = distances(
                graph,
                &Tensor::from_slice(device, sources)?,
                &DistanceOptions::<D>::default().control(self.call.remaining()),
            )?;
            found.status.into_outcome()?;
            found.distances.view().copy_to(&all.row(column))?;
        }
        Ok(Measured { distances: all.buffer, graph_of })
    }
}

/// A centrality's part in a call.
pub(super) struct Searcher {
    /// The type of the sums.
    pub float: ElementType,
    /// The bytes that it takes for each place in a column.
    pub bytes: usize,
    /// Whether it has its batches [measured](Batch::measure).
    pub measures: bool,
    pub search: fn(&Batch<'_>, &Totals) -> Outcome<()>,
}

/// The totals of a whole call.
pub(super) struct Searched {
    pub sums: Buffer,
    pub counts: Tensor<u32>,
    /// For each vertex, 1 if it is a source, and the number of other sources or at least 1.
    pub is_source: Tensor<u32>,
    pub others: Tensor<f32>,
    pub sources: usize,
    pub status: SearchStatus,
}

impl Searcher {
    pub fn run(&self, graph: &Graph, options: &PathCentralityOptions) -> Result<Searched> {
        let (call, device, vertices) = (options.call(), graph.device(), graph.vertex_count());
        let (some, totals) = (options.some_sources(vertices)?, Totals::new(graph, self.float)?);
        let wanted = some.as_ref().map_or(vertices, Vec::len);
        let mut progress = SourcesDone { call: &call, done: 0, wanted };
        let mut is_source = Tensor::full(device, &[vertices], u32::from(some.is_none()))?;
        let outcome = match &some {
            Some(sources) => {
                is_source = is_source.scatter(0, &Tensor::from_slice(device, sources)?, 1)?;
                self.search_columns(
                    graph,
                    sources.iter().map(|&source| vec![source]).collect(),
                    &totals,
                    &mut progress,
                )
            }
            None => self.search_classes(graph, &totals, &mut progress),
        };
        let status = Stop::status(outcome, SearchStatus::Complete)?;
        let others = Tensor::full(device, &[], wanted as u32)?.sub(&is_source)?.maximum(1)?.cast_rounded()?;
        Ok(Searched {
            sums: totals.sums(),
            counts: Tensor::vector(totals.counts),
            is_source,
            others,
            sources: progress.done,
            status,
        })
    }

    /// Searches from every vertex, a class of components at a time.
    fn search_classes(&self, graph: &Graph, totals: &Totals, progress: &mut SourcesDone<'_>) -> Outcome<()> {
        let found =
            components(graph, &AnalysisOptions::default().control(progress.call.silent().remaining()))?;
        found.status.into_outcome()?;
        let (labels, sizes) = (&found.parts.labels, found.parts.sizes.to_vec()?);
        let mut first = 0;
        for class in sizes.chunk_by(|one, other| one.ilog(SIZE_CLASS) == other.ilog(SIZE_CLASS)) {
            let end = first + class.len() as u32;
            let Relabelled { graph, ids } =
                graph.subgraph(&labels.greater_equal(first)?.minimum(&labels.less(end)?)?)?;
            let (mut columns, mut taken) = (vec![Vec::new(); class[0] as usize], vec![0; class.len()]);
            for (vertex, label) in labels.gather(0, &ids)?.to_vec()?.into_iter().enumerate() {
                let taken = &mut taken[(label - first) as usize];
                columns[*taken].push(vertex as u32);
                *taken += 1;
            }
            if self.measures {
                let few =
                    columns.split_off(columns.partition_point(|sources| sources.len() >= SHARED_SEARCH));
                columns.extend(few.concat().into_iter().map(|source| vec![source]));
            }
            let own = Totals::new(&graph, self.float)?;
            let outcome = self.search_columns(&graph, columns, &own, progress);
            put(&own.sums(), ids.buffer(), &totals.sums)?;
            put(&own.counts, ids.buffer(), &totals.counts)?;
            outcome.map_err(|stop| renamed(stop, &ids))?;
            first = end;
        }
        Ok(())
    }

    fn search_columns(
        &self,
        graph: &Graph,
        columns: Vec<Vec<u32>>,
        totals: &Totals,
        progress: &mut SourcesDone<'_>,
    ) -> Outcome<()> {
        let (device, vertices, call) = (graph.device(), graph.vertex_count(), progress.call);
        let (budget, each) = (call.budget(device)?, (self.bytes * (vertices + 2)) as u64);
        // Measuring gets half of the budget.
        let shares = if self.measures { 2 } else { 1 };
        let spare = budget.require(shares * (each + 64 * vertices as u64))? / shares;
        let largest = (device.limits().largest_buffer as usize / 8).min(MAX_ELEMENTS / 2) / (vertices + 2);
        let most = most_columns(graph).min(1 + (spare / each) as usize).min(largest).max(1);
        let call = &call.silent().with_memory_budget(call.memory_budget().map(|bytes| bytes / shares));
        for alike in columns.chunk_by(|one, other| !self.measures || (one.len() == 1) == (other.len() == 1)) {
            for columns in alike.chunks(most) {
                call.check()?;
                (self.search)(&Batch { graph, columns, call }, totals)?;
                progress.done += columns.iter().map(Vec::len).sum::<usize>();
                progress.call.report(progress.done as f64 / progress.wanted as f64, progress.done as u64);
            }
        }
        Ok(())
    }
}

struct SourcesDone<'a> {
    call: &'a Call,
    done: usize,
    wanted: usize,
}

/// Makes an error name the caller's vertices, and not a subgraph's.
fn renamed(stop: Stop, ids: &Tensor<u32>) -> Stop {
    match (stop, ids.to_vec()) {
        (Stop::Failed(Error::NoLength { from, to }), Ok(ids)) => {
            Error::NoLength { from: ids[from as usize], to: ids[to as usize] }.into()
        }
        (Stop::Failed(Error::TooFar { vertex, element }), Ok(ids)) => {
            Error::TooFar { vertex: ids[vertex] as usize, element }.into()
        }
        (stop, _) => stop,
    }
}
