//! Meet in the middle for the knapsack (Horowitz and Sahni, 1974): the Pareto front of each half of the items, and then
//! the best pair of states that fits.

use tutte_kernels::algorithms::knapsack::states;

use super::context::KnapsackContext;
use super::items::Item;
use super::pareto_front::{ItemStep, ParetoFront, ParetoState, ProfitBound};
use crate::Result;
use crate::call::Outcome;
use crate::device::run;
use crate::ops::{Lists, merge_shape, read_at};

/// The method's worst-case cost, or `None` unless it is sure to fit the budget.
pub(super) fn cost(context: &KnapsackContext, items: usize) -> Option<f64> {
    let states = 1u64 << Some(items.div_ceil(2)).filter(|&half| half <= 30)?;
    // Memory for both halves' lists, the previous step's list, and the picks.
    context.require(64 * states, 8 * states).ok()?;
    Some(items as f64 * context.tuning.step_cost + 3.0 * states as f64 * context.tuning.state_cost)
}

pub(super) fn solve(context: &KnapsackContext, items: &[Item], capacity: i64) -> Outcome<Vec<Item>> {
    let half = |parity: usize, beside: u64| {
        let mut front = ParetoFront::new(context, 0, 0)?;
        front.beside = beside;
        for (at, item) in items.iter().enumerate().skip(parity).step_by(2) {
            let done = parity * items.len() / 2 + front.steps.len();
            context.poll(done as f64 / items.len() as f64, done)?;
            front.step(
                ItemStep { at, weight: item.weight, profit: item.profit },
                ProfitBound::within(capacity),
            )?;
        }
        front.rest();
        Outcome::Ok(front)
    };
    let first = half(0, 0)?;
    let halves = [&first, &half(1, first.bytes())?];
    let mut chosen = Vec::new();
    for (front, state) in
        halves.into_iter().zip(context.device.exclusive(|| best_pair(context, halves, capacity))?)
    {
        chosen.extend(front.trace(state)?.0.into_iter().map(|at| items[at]));
    }
    Ok(chosen)
}

fn best_pair(
    context: &KnapsackContext,
    halves: [&ParetoFront<'_>; 2],
    capacity: i64,
) -> Result<[ParetoState; 2]> {
    let (device, [first, second]) = (&context.device, halves.map(ParetoFront::states));
    let (lists, shape) = (Lists::mirrored(&first.weights, &second.weights, capacity), merge_shape(device, 1));
    let cuts = lists.cut(shape)?;
    let tiles = cuts.len() - 1;
    let (_, places) = context.best_of(tiles, |bests| {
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
        Ok(ParetoState {
            weight: read_at(&list.weights, place)?,
            profit: read_at(&list.profits, place)?,
            mask: read_at(&list.masks, place)?,
            steps: halves[side].steps.len(),
        })
    };
    Ok([state(0)?, state(1)?])
}
