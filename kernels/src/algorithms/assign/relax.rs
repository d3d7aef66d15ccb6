//! One Bellman-Ford round of the [`forest`](super::forest)'s search for distances.
//!
//! A distant column's distance usually falls again, so scanning it early is wasted. A row whose distance has fallen
//! therefore *waits*, with its column kept out of the frontier, until it is among the nearest such rows.

use cubecl::prelude::*;

use super::forest::{Forest, ForestShape, state};
use super::{DROPPED, Matching};
use crate::costs::view::{Costs, Problem, cost_vector};
use crate::device::cube::Least;
use crate::device::tile::CubeShape;

/// The distance up to which rows join the frontier. Each cube takes the same sample of the rows whose distance has
/// fallen, so all agree. If any row waits and the frontier is empty, at least one joins.
#[cube]
fn admission_threshold<T: Numeric>(
    problem: &Problem,
    growth: &ForestShape,
    forest: &Forest<T>,
    #[comptime] shape: CubeShape,
) -> T {
    let far = growth.far.get::<T>();
    let mut sample = SharedMemory::<T>::new(shape.units);
    let mut found = SharedMemory::<T>::new(1usize);
    // The fallen rows in the sample, and those of them that are being scanned.
    let counts = SharedMemory::<Atomic<u32>>::new(2usize);
    let row = (UNIT_POS as usize * problem.rows.div_ceil(shape.units) + forest.round as usize) % problem.rows;
    let own = forest.reaches[forest.fallen(forest.round) + row];
    let waits = forest.columns[forest.fallen(forest.round) + row];
    if UNIT_POS == 0 {
        counts[0].store(0u32);
        counts[1].store(0u32);
        found[0] = far;
    }
    sync_cube();
    if own < far {
        let place = counts[0].fetch_add(1u32) as usize;
        sample[place] = own;
        counts[1].fetch_add(1 - waits);
    }
    sync_cube();
    if own < far {
        let rank = growth.admitted + min(counts[1].load(), growth.admitted);
        let mut nearer = 0u32;
        let mut as_near = 0u32;
        for other in 0..counts[0].load() as usize {
            nearer += u32::cast_from(sample[other] < own);
            as_near += u32::cast_from(sample[other] <= own);
        }
        // The race is harmless: all units that pass this test hold the same distance.
        if nearer <= rank && rank < as_near {
            found[0] = own;
        }
    }
    sync_cube();
    found[0]
}

/// Relaxes every row from the frontier's columns. On a tie a row takes the first column from its own number on, so that
/// ties spread the rows out.
///
/// Neighbouring units read neighbouring costs. Where those belong to different columns, a large frontier is quicker
/// read by sweeping all columns in order. Columns outside the frontier are then relaxed again, which changes nothing.
#[cube]
pub(super) fn relax<W: Numeric, T: Numeric, N: Size>(
    costs: &Costs<W, N>,
    problem: &Problem,
    growth: &ForestShape,
    matching: &Matching<T>,
    forest: &mut Forest<T>,
    #[comptime] shape: CubeShape,
) {
    let lanes = N::value().comptime();
    let groups = comptime!(growth.rows / lanes);
    let slices = comptime!(shape.units / groups);
    let unit = UNIT_POS as usize;
    let far = growth.far.get::<T>();
    let start = forest.frontier(forest.round);
    let listed = forest.now[state::FRONTIER] as usize;
    let sweeps = problem.lies_by_rows() && listed > problem.columns / growth.swept_part;
    let count = select(sweeps, problem.columns, listed);
    let group = select(sweeps, unit / slices, unit % groups);
    let slice = select(sweeps, unit % slices, unit / groups);
    let vector = min(CUBE_POS * groups + group, (problem.rows - 1) / lanes);
    let across = problem.transposed();

    let mut duals = Array::<T>::new(lanes);
    let mut floors = Array::<T>::new(lanes);
    let mut offers = Array::<T>::new(lanes);
    let mut turns = Array::<i32>::new(lanes);
    #[unroll]
    for lane in 0..lanes {
        let row = problem.first_row + min(vector * lanes + lane, problem.rows - 1);
        duals[lane] = matching.duals[row];
        // Rounding must not make a cycle negative. No path runs through a free row, whose dual may be anything.
        floors[lane] = select(matching.mates[row] >= 0, T::from_int(0), T::from_int(0) - far);
        offers[lane] = far;
        turns[lane] = 0i32;
    }
    let overlapped = comptime!(growth.overlapped);
    for first in range_stepped(slice, count, comptime!(overlapped * slices)) {
        let mut columns = Array::<usize>::new(overlapped);
        let mut given = Array::<Vector<T, N>>::new(overlapped);
        #[unroll]
        for more in 0..overlapped {
            let entry = min(first + more * slices, count - 1);
            let named = forest.columns[start + select(sweeps, 0usize, entry)] as usize;
            columns[more] = select(sweeps, entry, named);
        }
        #[unroll]
        for more in 0..overlapped {
            given[more] = cost_vector::<W, T, N>(costs, &across, columns[more], vector, far);
        }
        #[unroll]
        for more in 0..overlapped {
            let column = columns[more];
            let dual = matching.duals[problem.first_column + column];
            let reach = forest.reaches[start + column];
            let own = given[more];
            #[unroll]
            for lane in 0..lanes {
                let slack = max(own[lane] - dual - duals[lane], floors[lane]);
                let turn = select(column < vector * lanes + lane, column + problem.columns, column);
                let mut best = Least::<T> { value: offers[lane], tag: turns[lane] };
                best.take(select(max(own[lane], reach) < far, slack + reach, far), turn as i32);
                offers[lane] = best.value;
                turns[lane] = best.tag;
            }
        }
    }

    let mut values = SharedMemory::<T>::new(comptime!(shape.units * lanes));
    let mut tags = SharedMemory::<i32>::new(comptime!(shape.units * lanes));
    #[unroll]
    for lane in 0..lanes {
        values[(slice * groups + group) * lanes + lane] = offers[lane];
        tags[(slice * groups + group) * lanes + lane] = turns[lane];
    }
    // The barriers in `admission_threshold` also publish `values` and `tags`.
    let near = admission_threshold::<T>(problem, growth, forest, shape);
    let row = CUBE_POS * growth.rows + unit;
    if unit < growth.rows && row < problem.rows {
        let mut best = Least::<T> { value: values[unit], tag: tags[unit] };
        for other in 1..min(count, slices) {
            best.take(values[unit + other * growth.rows], tags[unit + other * growth.rows]);
        }
        if settle::<T>(problem, row, &best, near, far, matching, forest) {
            let distance = forest.distances[row];
            if distance > near {
                forest.next[state::WAITS].store(1u32);
            } else {
                forest.push(matching.mates[problem.first_row + row] as usize, distance);
            }
        }
    }
}

/// Gives a row its `best` offer, and returns whether its distance has fallen since its column was last scanned. It then waits if
/// it is further than `near`, and else the caller must push that column.
#[cube]
pub(super) fn settle<T: Numeric>(
    problem: &Problem,
    row: usize,
    best: &Least<T>,
    near: T,
    far: T,
    matching: &Matching<T>,
    forest: &mut Forest<T>,
) -> bool {
    let mate = matching.mates[problem.first_row + row];
    let falls = best.value < forest.distances[row] && mate != DROPPED;
    if falls {
        let turn = best.tag as usize;
        forest.distances[row] = best.value;
        forest.links[row] = select(turn < problem.columns, turn, turn - problem.columns) as i32;
    }
    let has_fallen = (falls && mate >= 0) || forest.columns[forest.fallen(forest.round) + row] != 0;
    let distance = forest.distances[row];
    let place = forest.fallen(forest.round + 1) + row;
    forest.reaches[place] = select(has_fallen, distance, far);
    forest.columns[place] = u32::cast_from(has_fallen && distance > near);
    has_fallen
}
