//! The host's part of [`tutte_kernels::distances::near_far`]: it queues launches until none has work.

use tutte_kernels::distances::Length;
use tutte_kernels::distances::near_far::{self, IncomingLaunch, KeysLaunch};
use tutte_kernels::distances::queues::{PIECE, QueuesLaunch, slots_for, state};

use super::keys::Problem;
use super::{SearchStatus, Watch};
use crate::buffer::Buffer;
use crate::graph::Csr;
use crate::kernel::run;
use crate::primitives::zeros;
use crate::{ElementType, Result};

/// With fewer edges a vertex, a bottom-up step saves too little to pay for the reversed edges.
const PULL_DEGREE: usize = 8;

/// A level is pulled if more than this part of all edges leave it.
const PULL_PART: usize = 32;

/// The rounds before the host first looks, which a small-world graph's search seldom exceeds by
/// much, and the most between two looks.
const ROUNDS_PER_LOOK: (u32, u32) = (16, 256);

pub(super) fn worth_pulling(problem: &Problem) -> bool {
    problem.metric.length == Length::Hop && problem.csr.edges() >= PULL_DEGREE * problem.csr.vertices()
}

pub(super) fn search(
    problem: &Problem,
    incoming: Option<&Csr>,
    sources: &Buffer,
    watch: &Watch<'_>,
) -> Result<(Buffer, SearchStatus)> {
    let Problem { csr, metric, .. } = problem;
    let (device, vertices) = (csr.device(), csr.vertices());
    let tuning = device.tuning();
    let shape = tuning.search_shape(device.shape());
    // Enough cubes that a unit's share of the longest queue, a piece for each entry, fits the budget.
    let entries = vertices + 2 * csr.edges() / PIECE;
    let per_unit = (device.limits().launch_budget as usize / PIECE).max(1);
    let cubes = tuning
        .search_cubes
        .min(entries.div_ceil(shape.least_share))
        .max(entries.div_ceil(shape.cube.units * per_unit))
        .max(1);

    let (keys, slots, stamps, states) = device.exclusive(|| {
        let keys = problem.unreached_keys()?;
        let slots = Buffer::indices(device, slots_for(vertices, csr.edges()))?;
        let stamps = zeros(device, ElementType::U32, vertices)?;
        let new_state = || zeros(device, metric.key, state::LEN);
        let states = [new_state()?, new_state()?, new_state()?];
        let queues = QueuesLaunch::new(slots.arg(), stamps.arg(), states[1].arg(), 0);
        let delta = metric.scalar(problem.first_delta);
        run!(
            device,
            sources.tiles(),
            near_far::seed_search(sources.arg(), delta, keys.arg(), queues, shape.cube, keys.storage())
        )?;
        Ok::<_, crate::Error>((keys, slots, stamps, states))
    })?;
    let state_of = |round: u32| &states[round as usize % 3];

    let step = |round: u32| {
        let incoming = match incoming {
            Some(Csr { offsets, targets, .. }) => IncomingLaunch::new(offsets.arg(), targets.arg()),
            None => IncomingLaunch::new(csr.offsets.empty_arg(), csr.offsets.empty_arg()),
        };
        let (now, next, spare) = (state_of(round), state_of(round + 1), state_of(round + 2));
        let queues = QueuesLaunch::new(slots.arg(), stamps.arg(), next.arg(), round);
        let (keys, pull_edges) = (KeysLaunch::new(keys.arg(), keys.arg()), (csr.edges() / PULL_PART) as u32);
        run!(
            device,
            cubes,
            near_far::search_step(
                problem.edges(),
                incoming,
                problem.ceilings(),
                pull_edges,
                now.arg(),
                spare.arg(),
                keys,
                queues,
                metric.length,
                shape,
                metric.types()
            )
        )
    };
    let status = watch.run(ROUNDS_PER_LOOK.0, ROUNDS_PER_LOOK.1, |rounds| {
        device.exclusive(|| {
            rounds.clone().try_for_each(step)?;
            let seen = state_of(rounds.end).to_f64()?;
            Ok([state::NEAR, state::PIECES, state::FAR_KEPT, state::FAR_ADDED]
                .iter()
                .all(|&count| seen[count] == 0.0))
        })
    })?;
    Ok((keys, status))
}
