//! Near-far SSSP (delta-stepping): the host loop of [`tutte_kernels::algorithms::distances::near_far`]. It queues
//! launches until the frontier is empty or the goal is settled.

use tutte_kernels::algorithms::distances::Length;
use tutte_kernels::algorithms::distances::edges::EdgeLayout;
use tutte_kernels::algorithms::distances::frontier::{NearFarFrontierLaunch, PIECE, piece_places, state};
use tutte_kernels::algorithms::distances::heuristic::Estimate;
use tutte_kernels::algorithms::distances::near_far::{self, GoalLaunch, IncomingLaunch};
use tutte_kernels::ops::queue::device::state::{FAR_ADDED, FAR_KEPT, NEAR};

use super::tuning::{PULL_DEGREE, PULL_PART, ROUNDS_PER_POLL, search_cubes, search_shape};
use super::{Goal, NO_VERTEX, SearchGraph, SearchStatus};
use crate::call::Call;
use crate::device::{Buffer, run};
use crate::ops::{Rounds, csr_arg, zeros};
use crate::{ElementType, Result};

pub(super) fn worth_pulling(problem: &SearchGraph) -> bool {
    let by_levels = problem.metric.length == Length::Hop && problem.heuristic.estimate == Estimate::None;
    by_levels && problem.edges >= PULL_DEGREE * problem.vertices
}

/// The number of edges that may be split into pieces. A grid has none, since its rows are short.
fn hub_edges(problem: &SearchGraph) -> usize {
    if problem.layout == EdgeLayout::Rows { problem.edges } else { 0 }
}

/// The device memory that a search needs.
pub(crate) fn bytes(problem: &SearchGraph) -> u64 {
    ((20 + problem.metric.key.size()) * problem.vertices + 4 * piece_places(hub_edges(problem))) as u64
}

pub(super) fn search(
    problem: &SearchGraph,
    incoming: Option<&SearchGraph>,
    sources: &Buffer,
    goal: Option<Goal>,
    call: &Call,
) -> Result<(Buffer, SearchStatus)> {
    let SearchGraph { vertices, metric, .. } = *problem;
    let device = problem.device();
    let shape = search_shape(device);
    // Enough cubes that a unit's share of the longest queue, a piece for each entry, fits the budget.
    let entries = vertices + 2 * hub_edges(problem) / PIECE;
    let per_unit = (device.limits().launch_budget as usize / PIECE).max(1);
    let cubes = search_cubes(device)
        .min(entries.div_ceil(shape.least_share))
        .max(entries.div_ceil(shape.cube.units * per_unit))
        .max(1);

    let (keys, stamps, queue) = device.exclusive(|| {
        let queue = Rounds::new(device, metric.key, vertices, piece_places(hub_edges(problem)), state::LEN)?;
        let (keys, stamps) = (problem.unreached_keys(vertices)?, zeros(device, ElementType::U32, vertices)?);
        let frontier = NearFarFrontierLaunch::new(keys.arg(), keys.arg(), queue.arg(0), stamps.arg());
        let delta = metric.scalar(problem.first_delta);
        run!(
            device,
            sources.tiles(),
            near_far::seed_search(sources.arg(), delta, frontier, shape.cube, keys.storage())
        )?;
        Ok::<_, crate::Error>((keys, stamps, queue))
    })?;

    let Goal { vertex, pair } = goal.unwrap_or(Goal { vertex: NO_VERTEX, pair: 0 });
    let step = |round: u32| {
        let none = problem.offsets.prefix(0);
        let (offsets, sources) =
            incoming.map_or((&none, &none), |incoming| (&incoming.offsets, &incoming.targets));
        let incoming =
            IncomingLaunch::new(csr_arg(offsets, sources, None), (problem.edges / PULL_PART) as u32);
        let frontier = NearFarFrontierLaunch::new(keys.arg(), keys.arg(), queue.arg(round), stamps.arg());
        let goal = GoalLaunch::new(vertex, pair as u32);
        run!(
            device,
            cubes,
            near_far::search_step(problem.inputs(), incoming, goal, frontier, shape, metric.types())
        )
    };
    let status = call.run(ROUNDS_PER_POLL.0, ROUNDS_PER_POLL.1, |rounds| {
        device.exclusive(|| {
            rounds.clone().try_for_each(step)?;
            let seen = queue.state(rounds.end).to_f64()?;
            let is_empty = [NEAR, state::PIECES, FAR_KEPT, FAR_ADDED].iter().all(|&count| seen[count] == 0.0);
            Ok(is_empty || seen[state::ARRIVED] != 0.0)
        })
    })?;
    Ok((keys, status))
}
