//! The residual graph of a matching, whose weights are reduced costs, and searches on it.

use cubecl::prelude::InputScalar;
use tutte_kernels::algorithms::assign::sparse;

use crate::algorithms::distances::{self, SearchGraph};
use crate::call::{Call, Outcome};
use crate::device::{Buffer, run};
use crate::ops::{Csr, Nonzero, gather, nonzero};
use crate::{ElementType, NO_VERTEX, Result};

/// The greatest distances that searches with 32-bit and with 64-bit keys look for.
pub(super) const NARROW_REACH: i64 = 1 << 30;
pub(super) const WIDE_REACH: i64 = 1 << 58;
/// The reach of a search that counts edges.
pub(super) const ALL_HOPS: i64 = NO_VERTEX as i64 - 1;

pub(super) fn key_scalar(keys: &Buffer, key: i64) -> InputScalar {
    InputScalar::new(key as u64, keys.storage())
}

/// The edges that a search as far as `reach` can use, with their reduced costs.
pub(super) fn residual(edges: &Csr, duals: &Buffer, mates: &Buffer, reach: i64) -> Result<Csr> {
    let (device, shape) = (edges.device(), edges.device().shape());
    let key = if reach <= NARROW_REACH { ElementType::U32 } else { ElementType::U64 };
    let flags = Buffer::indices(device, edges.edges())?;
    run!(
        device,
        flags.tiles(),
        sparse::flag_within_reach(edges.arg(), duals.arg(), reach, flags.arg(), shape)
    )?;
    let Nonzero { positions, ranks } = nonzero(&flags)?;
    let kept = Csr { offsets: gather(&ranks, &edges.offsets)?, targets: positions, weights: None };
    drop((flags, ranks));
    let (targets, weights) =
        (Buffer::indices(device, kept.edges())?, Buffer::new(device, key, kept.edges())?);
    run!(
        device,
        targets.tiles(),
        sparse::write_residual(
            edges.arg(),
            kept.arg(),
            duals.arg(),
            mates.arg(),
            targets.arg(),
            weights.arg(),
            shape,
            key.storage()
        )
    )?;
    Ok(Csr { targets, weights: Some(weights), ..kept })
}

/// Each vertex's distance from the sources, or the greatest key if that is beyond `reach`.
pub(super) fn search(graph: &Csr, sources: &Buffer, reach: i64, call: &Call) -> Outcome<Buffer> {
    let limit = reach as u64;
    let reversed = || SearchGraph::whole(&graph.transposed()?, limit);
    let searched = distances::search(
        &SearchGraph::whole(graph, limit)?,
        &reversed,
        None,
        sources,
        None,
        &call.silent(),
    )?;
    searched.status.into_outcome().map(|()| searched.keys)
}

/// Downloads the distances that are within `reach`.
pub(super) fn within(keys: &Buffer, reach: i64) -> Result<Vec<i64>> {
    let keys = match keys.element() {
        ElementType::U32 => keys.to_vec::<u32>()?.into_iter().map(u64::from).collect(),
        _ => keys.to_vec::<u64>()?,
    };
    Ok(keys.into_iter().filter(|&key| key <= reach as u64).map(|key| key as i64).collect())
}

/// The edges of shortest paths that end within `cap`.
pub(super) fn tight_edges(residual: &Csr, keys: &Buffer, cap: i64) -> Result<Csr> {
    let (device, cap) = (residual.device(), key_scalar(keys, cap));
    let flags = Buffer::indices(device, residual.edges())?;
    run!(
        device,
        flags.tiles(),
        sparse::flag_tight_pairs(
            residual.arg(),
            keys.arg(),
            cap,
            flags.arg(),
            device.shape(),
            keys.storage()
        )
    )?;
    residual.unweighted().filtered(&flags)
}
