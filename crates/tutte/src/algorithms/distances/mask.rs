//! The host's part of [`tutte_kernels::algorithms::distances::mask`]: rounds, until one changes nothing.

use tutte_kernels::algorithms::distances::frontier::PIECE;
use tutte_kernels::algorithms::distances::mask::{self, PiecesLaunch};
use tutte_kernels::algorithms::distances::place_sources;
use tutte_kernels::device::tile::CubeShape;
use tutte_kernels::ops::csr;

use super::{SearchGraph, SearchStatus};
use crate::call::Call;
use crate::device::{Buffer, run};
use crate::ops::{exclusive_scan, read_at, zeros};
use crate::{ElementType, Result};

const ROUNDS_PER_POLL: (u32, u64) = (4, 64);

/// `incoming` has the edges reversed.
pub(super) fn search(
    incoming: &SearchGraph,
    sources: &Buffer,
    call: &Call,
) -> Result<(Buffer, SearchStatus)> {
    let SearchGraph { vertices, edges, metric, .. } = *incoming;
    let device = incoming.device();
    let usual = device.shape();
    let shape = if usual.units == 1 { usual } else { CubeShape::new(usual.units, usual.plane, 1) };
    // Neither a piece nor the list of one vertex's pieces may exceed a launch's budget.
    let piece = PIECE.max(edges.div_ceil(device.limits().launch_budget as usize));

    let keys = incoming.unreached_keys(vertices)?;
    run!(device, sources.tiles(), place_sources(sources.arg(), keys.arg(), usual, keys.storage()))?;
    let firsts = Buffer::indices(device, vertices + 1)?;
    run!(
        device,
        firsts.tiles(),
        csr::count_pieces(incoming.offsets.arg(), piece as u32, firsts.arg(), usual)
    )?;
    exclusive_scan(&firsts)?;
    let updates = Buffer::new(device, metric.key, read_at::<u32>(&firsts, vertices)? as usize)?;
    let (changed, latest) = (zeros(device, ElementType::U32, vertices)?, zeros(device, ElementType::U32, 1)?);

    let pieces = || PiecesLaunch::new(firsts.arg(), piece);
    let step = |round: u32| {
        run!(
            device,
            shape.tiles(updates.len()),
            mask::gather_updates(
                incoming.edges_arg(),
                pieces(),
                incoming.ceilings(),
                keys.arg(),
                changed.arg(),
                round,
                updates.arg(),
                shape,
                metric.types()
            )
        )?;
        run!(
            device,
            shape.tiles(vertices),
            mask::apply_updates(
                pieces(),
                incoming.ceilings(),
                updates.arg(),
                round,
                keys.arg(),
                changed.arg(),
                latest.arg(),
                shape,
                keys.storage()
            )
        )
    };
    let most = (device.edges_per_poll() / (edges + vertices + 1) as u64).clamp(1, ROUNDS_PER_POLL.1);
    let status = call.run(ROUNDS_PER_POLL.0, most as u32, |rounds| {
        device.exclusive(|| {
            rounds.clone().try_for_each(step)?;
            Ok(latest.to_vec::<u32>()?[0] + 1 < rounds.end)
        })
    })?;
    Ok((keys, status))
}
