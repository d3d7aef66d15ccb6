//! The shortest-path tree: predecessors that form a forest, found from final distances.
//!
//! A vertex takes its lowest-numbered in-neighbour with a tight edge and a lower distance. A vertex with no such
//! neighbour is reached by zero weights, or weights lost to rounding. A BFS along those edges, from all vertices
//! already attached, gives each such vertex a level, and the same rule then links them by level.

use tutte_kernels::algorithms::distances::{place_sources, predecessors};

use super::keys::Metric;
use super::{NO_VERTEX, SearchGraph, SearchStatus, near_far};
use crate::call::Call;
use crate::device::{Buffer, run};
use crate::ops::{self, Csr, filled, gather, nonzero};
use crate::{ElementType, Result};

/// Finds the predecessors, or returns `None` if the BFS along zero weights is stopped early.
pub(super) fn find(
    problem: &SearchGraph,
    keys: &Buffer,
    sources: &Buffer,
    call: &Call,
) -> Result<(Option<Buffer>, SearchStatus)> {
    let device = problem.device();
    let links = filled(device, ElementType::U32, problem.vertices, NO_VERTEX.into())?;
    let loose_ends = device.exclusive(|| {
        link_downhill(problem, keys, &links)?;
        attached_unless_all(problem, keys, sources, &links)?
            .map(|attached| Result::Ok((attached, level_edges(problem, keys)?)))
            .transpose()
    })?;
    if let Some((attached, level)) = loose_ends {
        let (levels, status) = near_far::search(&level, None, &attached, None, call)?;
        if status != SearchStatus::Complete {
            return Ok((None, status));
        }
        link_downhill(&level, &levels, &links)?;
    }
    Ok((Some(links), SearchStatus::Complete))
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
