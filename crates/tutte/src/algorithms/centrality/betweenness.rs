//! Betweenness centrality, by Brandes' method (2001): the host loop of [`tutte_kernels::algorithms::centrality::brandes`].
//!
//! Without weights, the forward sweep is a breadth-first search. With weights the distances are found first, and the sweep
//! follows the edges on shortest paths, taking each vertex once all its predecessors are done.

use cubecl::prelude::Int;
use tutte_kernels::algorithms::centrality::brandes::{
    self, ColumnsLaunch, SharingLaunch, SweepShape, cursor,
};

use super::searches::{Batch, Measured, Searched, Searcher, Totals};
use super::tuning::{column_cubes, row_lanes, sweep_units};
use super::{PathCentrality, PathCentralityOptions};
use crate::algorithms::distances::{Metric, SearchGraph};
use crate::call::Outcome;
use crate::device::{Buffer, Portable, run};
use crate::ops::{first_bad, read_at, zeros};
use crate::{Device, ElementType, Error, Graph, Parallels, Result, Tensor};

/// The most launches between two polls.
const LAUNCHES_PER_POLL: usize = 16;

/// The simple form of a graph with weights.
struct Lightest(Graph);

/// For each vertex: the share of the shortest paths between two others that pass through it, averaged over all such pairs.
///
/// Weights are lengths, and one of zero on a shortest path is [`Error::NoLength`]. It sees no loops, and parallel edges as one,
/// the lightest. Paths tie only if their sums are equal, so give whole weights where decimals would round.
///
/// ```
/// use tutte::{Device, Graph, PathCentralityOptions, Tensor, betweenness};
///
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 2], &[0u32, 1, /* to */ 1, 2])?;
/// let found = betweenness(&Graph::from_edges(&edges, None)?.undirected()?, &PathCentralityOptions::default())?;
/// assert_eq!(format!("{:.3?}", found.scores.to_vec()?), "[0.000, 1.000, 0.000]");
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "brandes", alias = "betweenness_centrality")]
pub fn betweenness(graph: &Graph, options: &PathCentralityOptions) -> Result<PathCentrality> {
    let (graph, measures) = (simple_form(graph)?, graph.weight_type().is_some());
    let Searched { sums, others, sources, status, .. } =
        Searcher { float: ElementType::F32, bytes: 34, measures, search }.run(&graph, options)?;
    let scores = Tensor::<f32>::vector(sums).div(&others.mul(graph.vertex_count().max(3) as f32 - 2.0)?)?;
    Ok(PathCentrality { scores, sources, status })
}

pub(super) fn simple_form(graph: &Graph) -> Result<Graph> {
    match graph.weight_type() {
        None => graph.skeleton(),
        Some(_) => Ok(graph.derive(|_| graph.simple(Parallels::Min).map(Lightest))?.0.clone()),
    }
}

fn search(batch: &Batch<'_>, totals: &Totals) -> Outcome<()> {
    let (graph, device) = (batch.graph, batch.graph.device());
    let (vertices, count) = (graph.vertex_count(), batch.columns.len());
    let measured = graph.weight_type().map(|_| batch.measure()).transpose()?;
    let graph_of = measured
        .as_ref()
        .map_or((|graph| SearchGraph::of_graph::<u32>(graph, u64::MAX)) as fn(&Graph) -> _, |known| {
            known.graph_of
        });
    let (outgoing, incoming) = (graph_of(graph)?, graph_of(&graph.reversed()?)?);
    let sweeper = &sweeping_device(graph)?;

    let places = count * vertices;
    let columns = Columns {
        metric: outgoing.metric,
        keys: match measured {
            Some(Measured { distances, .. }) => distances.reinterpreted(outgoing.metric.key),
            None => outgoing.unreached_keys(places)?,
        },
        waiting: zeros(device, ElementType::U32, places)?,
        order: Buffer::indices(device, places)?,
        sizes: zeros(device, ElementType::U32, places + 2 * count)?,
        paths: Buffer::new(device, ElementType::I32, 2 * places)?,
        dependencies: zeros(device, ElementType::F32, places)?,
    };
    let in_column = |(column, sources): (usize, &Vec<u32>)| {
        Vec::from_iter(sources.iter().map(|source| (column * vertices) as u32 + source))
    };
    let sources =
        Buffer::from_slice(device, &Vec::from_iter(batch.columns.iter().enumerate().flat_map(in_column)))?;
    run!(
        device,
        sources.tiles(),
        brandes::list_sources(sources.arg(), vertices, columns.arg(), device.shape(), columns.keys.storage())
    )?;
    if graph.weight_type().is_some() {
        columns.count_predecessors(graph, &outgoing, count)?;
    }

    let shape =
        SweepShape { cube: sweeper.shape(), lanes: row_lanes(graph), is_undirected: graph.is_undirected()? };
    let (cubes, narrow) = column_cubes(device, count, vertices, shape.cube.units / shape.lanes);
    let mut cursors = [
        zeros(device, ElementType::U32, cursor::LEN * count)?,
        Buffer::indices(device, cursor::LEN * count)?,
    ];
    let mut sweep = |launches: usize| {
        for _ in 0..launches {
            let (sharing, types) =
                (SharingLaunch::new(cubes, narrow, device.wave_budget()), outgoing.metric.types());
            let [from, to] = cursors.each_ref().map(Buffer::arg);
            run!(
                sweeper,
                cubes * count,
                brandes::sweep_levels(
                    outgoing.edges_arg(),
                    incoming.edges_arg(),
                    columns.arg(),
                    sharing,
                    from,
                    to,
                    shape,
                    types
                )
            )?;
            device.end_submission()?;
            cursors.swap(0, 1);
        }
        Ok::<_, Error>(
            cursors[0].to_vec::<u32>()?.chunks(cursor::LEN).all(|words| words[cursor::PHASE] == cursor::DONE),
        )
    };
    let mut launches = 1;
    while !device.exclusive(|| sweep(launches))? {
        batch.call.check()?;
        launches = (launches + 1).min(LAUNCHES_PER_POLL);
    }
    Ok(totals.add(&columns.dependencies, ElementType::F32.scalar(f32::MAX.into()))?)
}

/// The fields of the kernels' `Columns`.
struct Columns {
    keys: Buffer,
    metric: Metric,
    waiting: Buffer,
    order: Buffer,
    sizes: Buffer,
    paths: Buffer,
    dependencies: Buffer,
}

impl Columns {
    fn arg<K: Int>(&self) -> ColumnsLaunch<K, Portable> {
        let Self { keys, metric, waiting, order, sizes, paths, dependencies } = self;
        ColumnsLaunch::new(
            keys.arg(),
            metric.too_far(),
            waiting.arg(),
            order.arg(),
            sizes.arg(),
            paths.arg(),
            dependencies.arg(),
        )
    }

    fn count_predecessors(&self, graph: &Graph, edges: &SearchGraph, columns: usize) -> Result<()> {
        let (device, tiles) = (graph.device(), edges.targets.tiles());
        let flat = first_bad(device, |findings| {
            run!(
                device,
                tiles * columns,
                brandes::count_predecessors(
                    edges.edges_arg(),
                    tiles,
                    self.arg(),
                    findings.arg(),
                    device.shape(),
                    self.metric.types()
                )
            )
        })?;
        let Some(edge) = flat else { return Ok(()) };
        Err(Error::NoLength {
            from: read_at(&graph.csr().sources()?, edge)?,
            to: read_at(&edges.targets, edge)?,
        })
    }
}

/// The most edges that the vertices which a cube takes at once can have.
struct LongestRows(usize);

/// The device, with the units that a sweep's cubes get. A cube may have to take several whole rows in one launch.
fn sweeping_device(graph: &Graph) -> Result<Device> {
    let (device, limits) = (graph.device(), graph.device().limits());
    let most_edges = |units: usize| units * limits.launch_budget as usize / 2;
    let (units, mut edges) = (sweep_units(device), 2 * graph.edge_count());
    if edges > most_edges(units) {
        let longest = graph.derive(|_| {
            let degrees = graph.out_degrees()?.add(&graph.in_degrees()?)?;
            let top = degrees
                .top_k(0, (limits.units / row_lanes(graph)).clamp(1, degrees.len()))?
                .values
                .to_vec()?;
            Ok(LongestRows(top.into_iter().map(|degree| degree as usize).sum()))
        })?;
        edges = longest.0;
    }
    Error::at_most("edges at the greatest hubs", edges, most_edges(limits.units))?;
    Ok(if edges <= most_edges(units) { device.with_units(units) } else { device.clone() })
}
