//! The two-list method for profits (Horowitz and Sahni, 1974): the undominated states of each half of the
//! items, and then the best pair of them that fits.

use tutte_kernels::knapsack::states;

use super::front::{Bound, Front, State, Step};
use super::items::Item;
use super::job::Job;
use crate::Result;
use crate::kernel::run;
use crate::primitives::{Lists, read_at};
use crate::stop::Outcome;

/// What it costs at most, if it is sure to fit.
pub(super) fn cost(job: &Job, items: usize) -> Option<f64> {
    let states = 1u64 << Some(items.div_ceil(2)).filter(|&half| half <= 30)?;
    // Two lists, the one before the last, and its picks.
    job.require(64 * states, 8 * states).ok()?;
    Some(items as f64 * job.tuning.step_cost + 3.0 * states as f64 * job.tuning.state_cost)
}

pub(super) fn solve(job: &Job, items: &[Item], capacity: i64) -> Outcome<Vec<Item>> {
    let half = |parity: usize, beside: u64| {
        let mut front = Front::new(job, 0, 0)?;
        front.beside = beside;
        for (at, item) in items.iter().enumerate().skip(parity).step_by(2) {
            let done = parity * items.len() / 2 + front.steps.len();
            job.look(done as f64 / items.len() as f64, done)?;
            front.step(Step { at, weight: item.weight, profit: item.profit }, Bound::within(capacity))?;
        }
        front.rest();
        Outcome::Ok(front)
    };
    let first = half(0, 0)?;
    let halves = [&first, &half(1, first.bytes())?];
    let mut chosen = Vec::new();
    for (front, state) in halves.into_iter().zip(job.device.exclusive(|| best_pair(job, halves, capacity))?) {
        chosen.extend(front.trace(state)?.0.into_iter().map(|at| items[at]));
    }
    Ok(chosen)
}

fn best_pair(job: &Job, halves: [&Front<'_>; 2], capacity: i64) -> Result<[State; 2]> {
    let (device, [first, second]) = (&job.device, halves.map(Front::states));
    let (lists, shape) =
        (Lists::mirrored(&first.weights, &second.weights, capacity), device.tuning().merge_shape(device, 1));
    let cuts = lists.cut(shape)?;
    let tiles = cuts.len() - 1;
    let (_, places) = job.best_of(tiles, |bests| {
        run!(
            device,
            tiles,
            states::pair_states(
                lists.arg(),
                first.profits.arg(),
                second.profits.arg(),
                cuts.arg(),
                bests.arg(),
                shape
            )
        )
    })?;
    let state = |side: usize| {
        let (list, place) = (halves[side].states(), places[side]);
        Ok(State {
            weight: read_at(&list.weights, place)?,
            profit: read_at(&list.profits, place)?,
            mask: read_at(&list.masks, place)?,
            steps: halves[side].steps.len(),
        })
    };
    Ok([state(0)?, state(1)?])
}
