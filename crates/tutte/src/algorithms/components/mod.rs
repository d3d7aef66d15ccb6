//! Weakly connected components, by Afforest (Sutton, Ben-Nun and Barak, 2018).
//!
//! Union-find first links each vertex with two neighbours, which mostly forms the largest component. In an undirected graph
//! its vertices then skip their other edges: any that leaves it is linked from the far end.

mod check;
mod strong;

use tutte_kernels::algorithms::components::{self, UnionFindLaunch};
use tutte_kernels::ops::advance::counter;

pub use self::check::{check_components, check_strong_components};
pub use self::strong::strong_components;
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, run};
use crate::ops::{Csr, Worklist, shortcut, zeros};
use crate::tensor::View;
use crate::{
    Alone, AnalysisOptions, ElementType, Graph, NO_VERTEX, Partition, Result, SearchStatus, ShardedGraph,
    Team, Tensor,
};

/// The vertices from which the largest component is guessed.
const SAMPLE: usize = 256;

/// A graph's components.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Components {
    /// Each vertex's component, and their sizes.
    pub parts: Partition,
    /// Whether the call ran to its end. If not, each part lies within a component.
    pub status: SearchStatus,
}

/// The weakly connected components: those of the graph with its directions ignored.
///
/// ```
/// use tutte::{AnalysisOptions, Device, Graph, Tensor, components};
///
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 3], &[0u32, 2, 4, /* to */ 1, 3, 3])?;
/// let found = components(&Graph::from_edges(&edges, None)?, &AnalysisOptions::default())?;
/// assert_eq!(found.parts.labels.to_vec()?, [1, 1, 0, 0, 0]);
/// assert_eq!(found.parts.sizes.to_vec()?, [3, 2]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "wcc", alias = "connected_components", alias = "weak_components")]
pub fn components(graph: &Graph, options: &AnalysisOptions) -> Result<Components> {
    components_in(&mut Alone, &graph.clone().into(), options)
}

/// As [`components()`], for a graph in shards. Each shard finds the components of its own edges, and their forests are then joined.
pub fn components_in(
    team: &mut dyn Team,
    graph: &ShardedGraph,
    options: &AnalysisOptions,
) -> Result<Components> {
    graph.run(team, |sharding| {
        let (call, vertices) = (options.call(), graph.vertex_count());
        let forests = if sharding.is_whole() { 0 } else { 12 + 4 * graph.shards().len() };
        let _budget = call.reserve(graph.device(), (44 + forests) * vertices)?;
        let roots = sharding.each(|own| Buffer::indices(graph.shards()[own].device(), vertices))?;
        let each = if sharding.is_whole() { call.clone() } else { call.silent() };
        let stops = sharding.placement.each_of(graph.shards(), |own, shard| {
            let found = find_roots(shard.csr(), shard.is_undirected()?, None, &roots[own], &each);
            Ok(Stop::status(found, SearchStatus::Complete)?)
        });
        let found = stops.and_then(|stops| stops.into_iter().try_for_each(SearchStatus::into_outcome));
        let status = Stop::status(sharding.link.settle(found), SearchStatus::Complete)?;
        let roots = sharding.merge(roots, |one, other| join_forests(one, other, &call.uninterruptible()))?;
        Ok(Components { parts: Partition::of_least_members(&roots)?, status })
    })
}

/// The roots of the graph in which each vertex has an edge to its root in both forests.
fn join_forests(one: &Buffer, other: &Buffer, call: &Call) -> Result<Buffer> {
    let (device, vertices) = (one.device(), one.len());
    let offsets = Tensor::<u32>::arange(device, vertices + 1)?.mul(2)?.view().packed()?;
    let targets =
        Tensor::<u32>::stack(1, &[one, other].map(|roots| Tensor::vector(roots.clone())))?.view().packed()?;
    let roots = Buffer::indices(device, vertices)?;
    find_roots(&Csr { offsets, targets, weights: None }, false, None, &roots, call)
        .map_err(Stop::into_error)?;
    Ok(roots)
}

/// Writes the least vertex of each vertex's component to `roots`. With labels to stay `within`, it follows only the edges
/// between equal ones.
pub(crate) fn find_roots(
    graph: &Csr,
    is_undirected: bool,
    within: Option<&Buffer>,
    roots: &Buffer,
    call: &Call,
) -> Outcome<()> {
    let (device, shape, graph) = (graph.device(), graph.device().shape(), &graph.unweighted());
    let forest = |is_unfinished: &Buffer| {
        let within = within.map_or_else(|| roots.empty_arg(), Buffer::arg);
        UnionFindLaunch::new(roots.arg(), roots.arg(), within, is_unfinished.arg(), device.wave_budget())
    };
    device.exclusive(|| {
        let ignored = Buffer::indices(device, 1)?;
        run!(device, roots.tiles(), components::adopt_neighbours(graph.arg(), forest(&ignored), shape))?;
        shortcut(roots)?;
        run!(device, roots.tiles(), components::link_sample(graph.arg(), forest(&ignored), shape))?;
        shortcut(roots)
    })?;
    let (hubs, starts) = (Buffer::indices(device, roots.len())?, Buffer::indices(device, roots.len() + 2)?);
    for pass in 1.. {
        call.poll(0.5, pass)?;
        let is_unfinished = device.exclusive(|| {
            let skipped = if is_undirected { commonest(roots)? } else { NO_VERTEX };
            let (is_unfinished, counters) =
                (zeros(device, ElementType::U32, 1)?, zeros(device, ElementType::U32, counter::LEN)?);
            run!(
                device,
                roots.tiles(),
                components::link_short_rows(
                    graph.arg(),
                    forest(&is_unfinished),
                    skipped,
                    hubs.arg(),
                    counters.arg(),
                    shape
                )
            )?;
            let hubs =
                Worklist { graph, entries: &hubs, width: 1, starts: &starts, counters: &counters, side: 0 };
            run!(
                device,
                hubs.scan(graph.edges())?,
                components::link_long_rows(hubs.edges_arg(), forest(&is_unfinished))
            )?;
            shortcut(roots)?;
            is_unfinished.to_vec::<u32>()
        })?;
        if is_unfinished == [0] {
            call.report(1.0, pass);
            break;
        }
    }
    Ok(())
}

fn commonest(roots: &Buffer) -> Result<u32> {
    let stride = (roots.len() / SAMPLE) | 1;
    let mut sample = View::strided(roots, 0, roots.len().div_ceil(stride), stride).pack()?.to_vec::<u32>()?;
    sample.sort_unstable();
    Ok(sample.chunk_by(u32::eq).max_by_key(|run| run.len()).map_or(NO_VERTEX, |run| run[0]))
}
