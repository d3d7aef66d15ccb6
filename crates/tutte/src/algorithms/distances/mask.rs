//! Bellman-Ford SSSP by the mask method: the host loop of [`tutte_kernels::algorithms::distances::mask`]. It runs
//! rounds until one changes nothing.

use tutte_kernels::algorithms::distances::{Length, mask, place_sources};
use tutte_kernels::ops::number::Operation;

use super::tuning::MASK_ROUNDS_PER_POLL;
use super::{SearchGraph, SearchStatus};
use crate::call::Call;
use crate::device::{Buffer, run};
use crate::ops::{RowPlan, Terms, copy, zeros};
use crate::{ElementType, Result};

/// `incoming` has the edges reversed.
pub(super) fn search(
    incoming: &SearchGraph,
    sources: &Buffer,
    call: &Call,
) -> Result<(Buffer, SearchStatus)> {
    let (SearchGraph { vertices, edges, metric, .. }, device) = (incoming, incoming.device());
    let (keys, shape) = (incoming.unreached_keys(*vertices)?, device.shape());
    run!(device, sources.tiles(), place_sources(sources.arg(), keys.arg(), shape, keys.storage()))?;
    let real = if metric.is_wide() { ElementType::F64 } else { ElementType::F32 };
    let number = if metric.length == Length::Real { real } else { metric.key };
    let (changed, latest) = (copy(&keys)?.reinterpreted(number), zeros(device, ElementType::U32, 1)?);
    let plan = RowPlan::new(&incoming.offsets)?;
    let updates = plan.allocate(number, 1)?;

    let terms =
        Terms { targets: Some(&incoming.targets), weights: incoming.weights.as_ref(), ..Terms::of(&changed) };
    let step = |round: u32| {
        plan.apply([Operation::Min, Operation::Extend], &terms, &updates, "distance")?;
        run!(
            device,
            keys.tiles(),
            mask::apply_updates(
                incoming.ceilings(),
                updates.rows.arg(),
                round,
                keys.arg(),
                changed.arg(),
                latest.arg(),
                shape,
                keys.storage()
            )
        )
    };
    let most = (device.edges_per_poll() / (edges + vertices + 1) as u64).clamp(1, MASK_ROUNDS_PER_POLL.1);
    let status = call.run(MASK_ROUNDS_PER_POLL.0, most as u32, |rounds| {
        device.exclusive(|| {
            rounds.clone().try_for_each(step)?;
            Ok(latest.to_vec::<u32>()?[0] + 1 < rounds.end)
        })
    })?;
    Ok((keys, status))
}
