//! Near-far SSSP (delta-stepping): the host loop of [`tutte_kernels::algorithms::distances::near_far`]. It queues
//! launches until the frontier is empty or the goal is settled.
//!
//! On shards, each resumes the search from the vertices that others have brought nearer, as far as its own edges lead. So a
//! round ends only where a path enters another shard.

use tutte_kernels::algorithms::distances::edges::EdgeLayout;
use tutte_kernels::algorithms::distances::frontier::{NearFarFrontierLaunch, PIECE, piece_places, state};
use tutte_kernels::algorithms::distances::heuristic::Estimate;
use tutte_kernels::algorithms::distances::near_far::{self, GoalLaunch, IncomingLaunch, SearchShape};
use tutte_kernels::algorithms::distances::{Length, place_sources};
use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::queue::device::state::{FAR_ADDED, FAR_KEPT, NEAR};

use super::tuning::{PULL_DEGREE, PULL_PART, ROUNDS_PER_POLL, search_cubes, search_shape};
use super::{Goal, NO_VERTEX, SearchGraph, SearchStatus};
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, run};
use crate::ops::{Rounds, Sharding, combine, csr_arg, zeros};
use crate::tensor::View;
use crate::{ElementType, Tensor};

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

/// `incoming` and `goal` are only for a graph that is not cut.
pub(super) fn search(
    sharding: &mut Sharding<'_>,
    problems: &[SearchGraph],
    incoming: Option<&SearchGraph>,
    sources: &Buffer,
    goal: Option<Goal>,
    call: &Call,
) -> Outcome<(Buffer, SearchStatus)> {
    let (home, device) = (&problems[0], problems[0].device());
    let keys = device.exclusive(|| home.unreached_keys(home.vertices))?;
    let searched = match sharding.is_whole() {
        true => run_rounds(home, incoming, &keys, sources, goal, false, call),
        false => run_on_shards(sharding, problems, &keys, sources, call),
    };
    Ok((keys, Stop::status(sharding.link.settle(searched), SearchStatus::Complete)?))
}

fn run_on_shards(
    sharding: &mut Sharding<'_>,
    problems: &[SearchGraph],
    keys: &Buffer,
    sources: &Buffer,
    call: &Call,
) -> Outcome<()> {
    let (device, placement) = (keys.device(), sharding.placement.clone());
    run!(device, sources.tiles(), place_sources(sources.arg(), keys.arg(), device.shape(), keys.storage()))?;
    let mut frontier = Tensor::<u32>::vector(sources.clone()).unique()?.values.to_vec()?;
    let (copies, silent) = (sharding.spread(keys)?, call.silent());
    for round in 0.. {
        call.poll(frontier.is_empty().into(), round)?;
        if frontier.is_empty() {
            break;
        }
        frontier = sharding.advance(&copies, |own| {
            let (keys, targets) = (&copies[own], placement.targets(own));
            // It has already followed its edges from what it found itself.
            let is_news = |&&vertex: &&u32| round == 0 || !targets.contains(&(vertex as usize));
            let seeds =
                Buffer::from_slice(keys.device(), &Vec::from_iter(frontier.iter().filter(is_news).copied()))?;
            if seeds.len() == 0 {
                return Ok(seeds);
            }
            let own_keys = View::strided(keys, targets.start, targets.len(), 1);
            let before = View::vector(&own_keys.pack()?);
            run_rounds(&problems[own], None, keys, &seeds, None, true, &silent)?;
            Ok(keys.device().exclusive(|| {
                let has_fallen = Tensor::<u32>::of(combine(&own_keys, &before, Operation::NotEqual)?);
                has_fallen.nonzero()?.add(targets.start as u32)?.view().packed()
            })?)
        })?;
    }
    Ok(())
}

/// Lowers `keys` by a search from the `seeds`. If it `is_resumed`, they all differ and have their keys, and else they get key zero.
fn run_rounds(
    problem: &SearchGraph,
    incoming: Option<&SearchGraph>,
    keys: &Buffer,
    seeds: &Buffer,
    goal: Option<Goal>,
    is_resumed: bool,
    call: &Call,
) -> Outcome<()> {
    let SearchGraph { vertices, metric, .. } = *problem;
    let device = problem.device();
    let shape = SearchShape { is_resumed, ..search_shape(device) };
    // Enough cubes that a unit's share of the longest queue, a piece for each entry, fits the budget.
    let entries = vertices + 2 * hub_edges(problem) / PIECE;
    let per_unit = (device.limits().launch_budget as usize / PIECE).max(1);
    let cubes = search_cubes(device)
        .min(entries.div_ceil(shape.least_share))
        .max(entries.div_ceil(shape.cube.units * per_unit))
        .max(1);

    let (stamps, queue) = device.exclusive(|| {
        let queue = Rounds::new(device, metric.key, vertices, piece_places(hub_edges(problem)), state::LEN)?;
        let stamps = zeros(device, ElementType::U32, if is_resumed { 2 * vertices } else { vertices })?;
        let frontier = NearFarFrontierLaunch::new(keys.arg(), keys.arg(), queue.arg(0), stamps.arg());
        let delta = metric.scalar(problem.first_delta);
        run!(
            device,
            seeds.tiles(),
            near_far::seed_search(seeds.arg(), delta, frontier, is_resumed, shape.cube, keys.storage())
        )?;
        Ok::<_, crate::Error>((stamps, queue))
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
    call.run_rounds(ROUNDS_PER_POLL.0, ROUNDS_PER_POLL.1, |rounds| {
        device.exclusive(|| {
            rounds.clone().try_for_each(step)?;
            let seen = queue.state(rounds.end).to_f64()?;
            let is_empty = [NEAR, state::PIECES, FAR_KEPT, FAR_ADDED].iter().all(|&count| seen[count] == 0.0);
            Ok::<_, crate::Error>(is_empty || seen[state::ARRIVED] != 0.0)
        })
    })
}
