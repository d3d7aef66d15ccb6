//! The parallel Hungarian method: the host loop of [`tutte_kernels::algorithms::assign::forest`]. It queues launches
//! for as long as they match rows faster than one cube would.

use tutte_kernels::algorithms::assign::Exit;
use tutte_kernels::algorithms::assign::forest::{self, ForestLaunch, ForestShapeLaunch, state, step};

use super::solve::Solver;
use super::tuning::{ForestTuning, ROUNDS_PER_POLL, SCANS_PER_LAUNCH};
use crate::call::Call;
use crate::device::{Buffer, run};
use crate::ops::zeros;
use crate::{ElementType, Error, Result, SearchStatus};

pub(super) fn grow(solver: &Solver<'_>, problem: usize, call: &Call) -> Result<SearchStatus> {
    let Solver { stack, terms, cost_view, .. } = solver;
    let (device, work, size) = (stack.device(), terms.work, stack.size(problem));
    let (shorter, longer) = (size[0].min(size[1]), size[0].max(size[1]));
    let shape = device.shape();
    let ForestTuning { rows, lanes, overlapped, swept_part, admitted } =
        ForestTuning::new(shape.units, shorter);
    let most = (shape.units / rows).max(1) * device.limits().launch_budget as usize;
    Error::at_most("rows or columns for the whole-device method", longer, most)?;
    if shorter == 0 {
        return Ok(SearchStatus::Complete);
    }

    let (numbers, indices, states) = device.exclusive(|| {
        let (costs, whole) = (|len| Buffer::new(device, work, len), |len| Buffer::indices(device, len));
        let state = || zeros(device, ElementType::U32, state::LEN);
        let numbers = [costs(longer)?, costs(4 * longer)?, zeros(device, work, 2)?];
        let indices = [whole(longer)?, whole(2 * longer)?, whole(5 * longer)?];
        Result::Ok((numbers, indices, [state()?, state()?, state()?]))
    })?;
    let state_of = |round: u32| &states[round as usize % 3];
    let launch = |round: u32| {
        let [distances, reaches, caps] = numbers.each_ref().map(Buffer::arg);
        let [links, claims, columns] = indices.each_ref().map(Buffer::arg);
        let [now, next, spare] = [0, 1, 2].map(|later| state_of(round + later).arg());
        let forest =
            ForestLaunch::new(distances, links, claims, columns, reaches, caps, now, next, spare, round);
        // Swapping sides makes `assign-uniform4096` twice as fast and `assign-lowrank2048` four times. But a
        // processor is slow to read across its cache lines.
        let alternates = terms.exit == Exit::Never && shorter == longer && shape.units > 1;
        let drift = work.scalar(terms.most_drift);
        let growth = ForestShapeLaunch::new(
            problem,
            crate::costs::far(terms.work),
            terms.limit.scalar(work),
            drift,
            alternates.into(),
            swept_part,
            admitted,
            terms.exit,
            rows,
            overlapped,
        );
        let types = [stack.view.buffer.storage(), work.storage()];
        run!(
            device,
            shorter.div_ceil(rows),
            forest::grow_forest(
                lanes,
                stack.arg(*cost_view),
                growth,
                solver.matching(),
                forest,
                shape,
                types
            )
        )
    };

    let (mut free, mut behind) = (shorter, 0);
    call.run(ROUNDS_PER_POLL.0, ROUNDS_PER_POLL.1, |rounds| {
        let seen = device.exclusive(|| {
            rounds.clone().try_for_each(launch)?;
            state_of(rounds.end).to_vec::<u32>()
        })?;
        let gained = free - seen[state::FREE_ROWS] as usize;
        free -= gained;
        let matched = shorter - free;
        behind = (behind + rounds.len()).saturating_sub(gained * (matched / SCANS_PER_LAUNCH + 1));
        Ok(seen[state::STEP] == step::DONE || behind > 64 + 2 * matched / SCANS_PER_LAUNCH)
    })
}
