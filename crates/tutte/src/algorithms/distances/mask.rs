//! Bellman-Ford SSSP by the mask method: the host loop of [`tutte_kernels::algorithms::distances::mask`]. It runs
//! rounds until one changes nothing.

use tutte_kernels::algorithms::distances::{Length, mask, place_sources};
use tutte_kernels::ops::number::Operation;

use super::tuning::MASK_ROUNDS_PER_POLL;
use super::{SearchGraph, SearchStatus};
use crate::ElementType;
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, run};
use crate::ops::{InEdges, Sharding, copy, zeros};

/// `incoming` has the edges of each of this member's shards reversed.
pub(super) fn search(
    sharding: &mut Sharding<'_>,
    incoming: &[SearchGraph],
    sources: &Buffer,
    call: &Call,
) -> Outcome<(Buffer, SearchStatus)> {
    let (home @ SearchGraph { vertices, metric, .. }, device) = (&incoming[0], incoming[0].device());
    let (keys, shape) = (home.unreached_keys(*vertices)?, device.shape());
    run!(device, sources.tiles(), place_sources(sources.arg(), keys.arg(), shape, keys.storage()))?;
    let real = if metric.is_wide() { ElementType::F64 } else { ElementType::F32 };
    let number = if metric.length == Length::Real { real } else { metric.key };
    let (changed, latest) = (copy(&keys)?.reinterpreted(number), zeros(device, ElementType::U32, 1)?);
    let placement = &sharding.placement;
    let shards = sharding.each(|own| {
        let rows = InEdges::new(incoming[own].csr(), placement.targets(own))?;
        rows.plan.allocate(number, 1).map(|updates| (rows, updates))
    })?;

    let multiply = |own: usize, changed: &Buffer| {
        let (rows, updates) = &shards[own];
        rows.plan.apply([Operation::Min, Operation::Extend], &rows.terms(changed), updates, "distance")?;
        Ok(updates.rows.clone())
    };
    let apply = |round: u32, updates: &Buffer| {
        run!(
            device,
            keys.tiles(),
            mask::apply_updates(
                home.ceilings(),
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
    let work = incoming.iter().map(|shard| shard.edges).sum::<usize>() + vertices + 1;
    let most = (device.edges_per_poll() / work as u64).clamp(1, MASK_ROUNDS_PER_POLL.1);
    let most = sharding.link.all_reduce_min(most as usize)? as u32;
    let searched = call.run_rounds(MASK_ROUNDS_PER_POLL.0, most, |rounds| -> Outcome<bool> {
        sharding.products(rounds.clone(), &changed, multiply, apply)?;
        Ok(latest.to_vec::<u32>()?[0] + 1 < rounds.end)
    });
    let status = Stop::status(sharding.link.settle(searched), SearchStatus::Complete)?;
    Ok((keys, status))
}
