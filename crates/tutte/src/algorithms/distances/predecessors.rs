//! The shortest-path tree: predecessors that form a forest, found from final distances.
//!
//! A vertex takes its lowest-numbered in-neighbour with a tight edge and a lower distance. A vertex with no such
//! neighbour is reached by zero weights, or weights lost to rounding. A BFS along those edges, from all vertices
//! already attached, gives each such vertex a level, and the same rule then links them by level.

use tutte_kernels::algorithms::distances::{place_sources, predecessors};

use super::keys::Metric;
use super::{NO_VERTEX, SearchGraph, SearchStatus, near_far};
use crate::call::{Call, Outcome};
use crate::device::{Buffer, run};
use crate::ops::{self, Csr, Sharding, filled, gather, nonzero};
use crate::{ElementType, Result};

/// Finds the predecessors, or returns `None` if the BFS along zero weights is stopped early.
pub(super) fn find(
    sharding: &mut Sharding<'_>,
    problems: &[SearchGraph],
    keys: &Buffer,
    sources: &Buffer,
    call: &Call,
) -> Outcome<(Option<Buffer>, SearchStatus)> {
    let (home, copies) = (&problems[0], sharding.spread(keys)?);
    let own_links = sharding.each(|own| {
        let links = filled(problems[own].device(), ElementType::U32, home.vertices, NO_VERTEX.into())?;
        link_downhill(&problems[own], &copies[own], &links).map(|()| links)
    })?;
    let links = sharding.assemble_own(&own_links)?;
    let Some(attached) = home.device().exclusive(|| attached_unless_all(home, keys, sources, &links))? else {
        return Ok((Some(links), SearchStatus::Complete));
    };
    let level = sharding.each(|own| level_edges(&problems[own], &copies[own]))?;
    let (levels, status) = near_far::search(sharding, &level, None, &attached, None, call)?;
    if status != SearchStatus::Complete {
        return Ok((None, status));
    }
    let levels = sharding.spread(&levels)?;
    sharding.each(|own| link_downhill(&level[own], &levels[own], &own_links[own]))?;
    Ok((Some(sharding.assemble_own(&own_links)?), SearchStatus::Complete))
}

/// Lists the sources and the vertices with a predecessor, or returns `None` if no other vertex was reached.
fn attached_unless_all(
    problem: &SearchGraph,
    keys: &Buffer,
    sources: &Buffer,
    links: &Buffer,
) -> Result<Option<Buffer>> {
    let (device, shape, too_far) = (keys.device(), keys.device().shape(), problem.metric.too_far());
    let kinds = Buffer::indices(device, problem.vertices)?;
    run!(
        device,
        kinds.tiles(),
        predecessors::classify_vertices(keys.arg(), too_far, links.arg(), kinds.arg(), shape, keys.storage())
    )?;
    run!(device, sources.tiles(), place_sources(sources.arg(), kinds.arg(), shape, kinds.storage()))?;
    if ops::find(&kinds, 1)?.is_none() {
        return Ok(None);
    }
    run!(device, kinds.tiles(), predecessors::flag_zeros(kinds.arg(), shape))?;
    Ok(Some(nonzero(&kinds)?.positions))
}

/// The tight edges between equal keys, as an unweighted graph.
fn level_edges(problem: &SearchGraph, keys: &Buffer) -> Result<SearchGraph> {
    let (device, metric) = (keys.device(), problem.metric);
    let flags = Buffer::indices(device, problem.edges)?;
    run!(
        device,
        flags.tiles(),
        predecessors::flag_level_edges(
            problem.edges_arg(),
            keys.arg(),
            metric.too_far(),
            flags.arg(),
            device.shape(),
            metric.types()
        )
    )?;
    let level = nonzero(&flags)?;
    let (offsets, targets) =
        (gather(&level.ranks, &problem.offsets)?, gather(&problem.targets, &level.positions)?);
    Ok(SearchGraph::hops(Csr { offsets, targets, weights: None }, Metric::HOPS.unreached - 1))
}

fn link_downhill(problem: &SearchGraph, keys: &Buffer, links: &Buffer) -> Result<()> {
    let (device, metric) = (keys.device(), problem.metric);
    run!(
        device,
        problem.targets.tiles(),
        predecessors::link_downhill(
            problem.edges_arg(),
            keys.arg(),
            metric.too_far(),
            links.arg(),
            device.shape(),
            metric.types()
        )
    )
}
