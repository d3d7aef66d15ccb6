//! Predecessors that form a forest, from finished distances.
//!
//! A vertex takes its least in-neighbour with a tight edge and a lower distance. Those that have
//! none hang on by zero weights, or weights lost to rounding: a breadth-first search along such
//! edges, from everything already attached, gives them levels, and the same rule links them by those.

use tutte_kernels::distances::{find_key, place_sources, predecessors};

use super::keys::{Metric, Problem};
use super::{SearchStatus, Watch, near_far};
use crate::buffer::Buffer;
use crate::graph::Csr;
use crate::kernel::run;
use crate::primitives::{gather, nonzero, zeros};
use crate::{ElementType, Result};

/// Returns none if the second search is stopped early.
pub(super) fn find(
    problem: &Problem,
    keys: &Buffer,
    sources: &Buffer,
    watch: &Watch<'_>,
) -> Result<(Option<Buffer>, SearchStatus)> {
    let Problem { csr, metric, .. } = problem;
    let (device, shape) = (csr.device(), csr.device().shape());
    let all_hops = |csr| Problem::hops(csr, Metric::HOPS.unreached - 1);
    // An unreached key in 32 bits is `NO_VERTEX`.
    let links = all_hops(csr.clone()).unreached_keys()?;
    link_downhill(problem, keys, &links)?;

    let kinds = Buffer::indices(device, csr.vertices())?;
    run!(
        device,
        kinds.tiles(),
        predecessors::sort_out_roots(
            keys.arg(),
            metric.too_far(),
            links.arg(),
            kinds.arg(),
            shape,
            keys.storage()
        )
    )?;
    run!(device, sources.tiles(), place_sources(sources.arg(), kinds.arg(), shape, kinds.storage()))?;
    let loose = zeros(device, ElementType::U32, 1)?;
    run!(
        device,
        kinds.tiles(),
        find_key(kinds.arg(), Metric::HOPS.scalar(1), loose.arg(), shape, kinds.storage())
    )?;
    if loose.to_vec::<u32>()?[0] == 0 {
        return Ok((Some(links), SearchStatus::Complete));
    }

    run!(device, kinds.tiles(), predecessors::flag_zeros(kinds.arg(), shape))?;
    let attached = nonzero(&kinds)?.positions;
    let flags = Buffer::indices(device, csr.edges())?;
    run!(
        device,
        flags.tiles(),
        predecessors::flag_level_edges(
            problem.edges(),
            keys.arg(),
            metric.too_far(),
            flags.arg(),
            metric.length,
            shape,
            metric.types()
        )
    )?;
    let level = nonzero(&flags)?;
    let (offsets, targets) = (gather(&level.ranks, &csr.offsets)?, gather(&csr.targets, &level.positions)?);
    let level = all_hops(Csr { offsets, targets, weights: None });
    let (levels, status) = near_far::search(&level, None, &attached, watch)?;
    if status != SearchStatus::Complete {
        return Ok((None, status));
    }
    link_downhill(&level, &levels, &links)?;
    Ok((Some(links), status))
}

fn link_downhill(problem: &Problem, keys: &Buffer, links: &Buffer) -> Result<()> {
    let (device, metric) = (keys.device(), problem.metric);
    run!(
        device,
        problem.csr.targets.tiles(),
        predecessors::link_downhill(
            problem.edges(),
            keys.arg(),
            metric.too_far(),
            links.arg(),
            metric.length,
            device.shape(),
            metric.types()
        )
    )
}
