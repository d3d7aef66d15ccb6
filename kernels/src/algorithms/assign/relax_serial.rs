//! A Bellman-Ford round of the [`forest`](super::forest) for cubes of one unit. A cube keeps a long run of rows in its cache, and reads that stretch of each
//! column of the frontier.

use cubecl::prelude::*;

use super::Matching;
use super::forest::{Forest, ForestShape, state};
use super::relax::settle;
use crate::costs::view::{Costs, Problem, cost_vector};
use crate::device::cube::Least;
use crate::device::prefetch::{LINE, touch};

/// The rows in the sample that decides which rows wait.
pub const SAMPLE: usize = 64;

/// The distance up to which rows join the frontier, by the rule that cubes of many units have.
#[cube]
fn admission_threshold<T: Numeric>(problem: &Problem, growth: &ForestShape, forest: &Forest<T>) -> T {
    let far = growth.far.get::<T>();
    let mut sorted = Array::<T>::new(SAMPLE);
    let mut count = 0usize;
    let mut scanned = 0u32;
    let stride = problem.rows.div_ceil(SAMPLE);
    for row in range_stepped(forest.round as usize % stride, problem.rows, stride) {
        let own = forest.reaches[forest.fallen(forest.round) + row];
        if own < far {
            scanned += 1 - forest.columns[forest.fallen(forest.round) + row];
            let mut place = count;
            while place > 0 && sorted[max(place, 1usize) - 1] > own {
                sorted[place] = sorted[place - 1];
                place -= 1;
            }
            sorted[place] = own;
            count += 1;
        }
    }
    let rank = (growth.admitted + min(scanned, growth.admitted)) as usize;
    select(rank < count, sorted[min(rank, SAMPLE - 1)], far)
}

#[cube]
pub(super) fn relax_serially<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    growth: &ForestShape,
    matching: &Matching<T>,
    forest: &mut Forest<T>,
) {
    let lanes = N::value().comptime();
    let most = comptime!(growth.rows / lanes);
    let far = growth.far.get::<T>();
    let fars = Vector::<T, N>::new(far);
    let first_row = min(CUBE_POS * growth.rows, problem.rows);
    let rows = min(problem.rows - first_row, growth.rows);
    let vectors = rows.div_ceil(lanes);

    let mut duals = Array::<Vector<T, N>>::new(most);
    let mut floors = Array::<Vector<T, N>>::new(most);
    let mut numbers = Array::<Vector<i32, N>>::new(most);
    let mut offers = Array::<Vector<T, N>>::new(most);
    let mut turns = Array::<Vector<i32, N>>::new(most);
    for vector in 0..vectors {
        let mut dual = fars;
        let mut floor = fars;
        let mut number = Vector::<i32, N>::new(0i32);
        #[unroll]
        for lane in 0..lanes {
            let row = min(first_row + vector * lanes + lane, problem.rows - 1);
            dual[lane] = matching.duals[problem.first_row + row];
            // Rounding must not make a cycle negative. No path runs through a free row, whose dual may be anything.
            floor[lane] =
                select(matching.mates[problem.first_row + row] >= 0, T::from_int(0), T::from_int(0) - far);
            number[lane] = row as i32;
        }
        duals[vector] = dual;
        floors[vector] = floor;
        numbers[vector] = number;
        offers[vector] = fars;
        turns[vector] = Vector::new(0i32);
    }

    let across = problem.transposed();
    let start = forest.frontier(forest.round);
    let listed = forest.now[state::FRONTIER] as usize;
    for entry in 0..select(rows > 0, listed, 0usize) {
        if entry.is_multiple_of(growth.overlapped) {
            for later in entry..min(entry + growth.overlapped, listed) {
                let column = forest.columns[start + later] as usize;
                for row in range_stepped(first_row, first_row + rows, LINE) {
                    touch::<W>(costs.stored(&across, column, row));
                }
            }
        }
        let column = forest.columns[start + entry] as usize;
        let price = Vector::<T, N>::new(matching.duals[problem.first_column + column]);
        let reach = Vector::<T, N>::new(forest.reaches[start + column]);
        let named = Vector::<i32, N>::new(column as i32);
        for vector in 0..select(forest.reaches[start + column] < far, vectors, 0usize) {
            let given = cost_vector::<W, T, N>(costs, &across, column, CUBE_POS * most + vector, far);
            let slack = given - price - duals[vector];
            let floor = floors[vector];
            let mut offer = select_many(slack.less_than(floor), floor, slack) + reach;
            if comptime!(costs.masked || costs.gated) {
                offer = select_many(given.less_than(fars), offer, fars);
            }
            // On a tie a row takes the first column from its own number on.
            let turn = (named - numbers[vector]) & Vector::new(i32::MAX);
            let best = offers[vector];
            let best_turn = turns[vector];
            let wins = offer.less_than(best).or(offer.equal(best).and(turn.less_than(best_turn)));
            offers[vector] = select_many(offer.less_than(best), offer, best);
            turns[vector] = select_many(wins, turn, best_turn);
        }
    }

    // The rows that join the frontier take their places at once, since its counter is shared.
    let near = admission_threshold::<T>(problem, growth, forest);
    let mut joining = Array::<u32>::new(growth.rows);
    let mut count = 0usize;
    let mut has_waiting = false;
    for vector in 0..vectors {
        let offer = offers[vector];
        let links = (turns[vector] + numbers[vector]) & Vector::new(i32::MAX);
        #[unroll]
        for lane in 0..lanes {
            let row = first_row + vector * lanes + lane;
            if row < problem.rows {
                let has_fallen = settle::<T>(
                    problem,
                    row,
                    &Least::<T>::new(offer[lane], links[lane]),
                    near,
                    far,
                    matching,
                    forest,
                );
                let waits = forest.distances[row] > near;
                has_waiting = has_waiting || (has_fallen && waits);
                joining[count] = row as u32;
                count += usize::cast_from(has_fallen && !waits);
            }
        }
    }
    if has_waiting {
        forest.next[state::WAITS].fetch_max(1u32);
    }
    if count > 0 {
        let first = forest.reserve(count);
        for index in 0..count {
            let row = joining[index] as usize;
            forest.place(
                first + index,
                matching.mates[problem.first_row + row] as usize,
                forest.distances[row],
            );
        }
    }
}
