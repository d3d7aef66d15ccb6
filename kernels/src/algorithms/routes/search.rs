//! A* search by one cube, on its own near-far queue.
//!
//! The cube expands a batch, sharing its edges evenly among the units, and pops the next. When nothing is near, it
//! either stops, because the least f-score is past every goal's key, or raises the threshold by a delta that adapts to
//! the work. A vertex whose key falls is pushed again, with that key as the entry's note; its older entries are skipped
//! as stale.

use cubecl::prelude::*;

use super::keys::{SlotKeys, TurnTable};
use super::{SearchWave, phase};
use crate::algorithms::distances::heuristic::{Point, aim_at, f_score, is_past};
use crate::algorithms::distances::{SearchInputs, extend, halved};
use crate::device::cube::{cube_max, sync_memory};
use crate::device::tile::CubeShape;
use crate::ops::expand::{Expansion, Task};
use crate::ops::queue::cube::CubeQueue;

/// Expanding a vertex again costs about as much as scanning this many entries of the far pile. On a grid whose weights
/// span 30 decades, a search visits each edge twice with this rule, and hundreds of times without it.
const REPEAT_COST: u32 = 16;

/// Indices of the state that a search saves for the next launch. Its queue's storage follows them.
pub mod saved {
    pub const CURSOR: usize = 0;
    pub const EDGES_DONE: usize = 1;
    pub const GOALS_DONE: usize = 2;
    pub const DELTA: usize = 3;
    pub const WORK: usize = 4;
    pub const LEN: usize = 8;
}

/// How a search divides its work.
#[derive(CubeLaunch, CubeType)]
pub struct Pace {
    /// The initial delta, by which the threshold rises.
    pub delta: InputScalar,
    /// Delta doubles after a bucket with fewer edges than `thin`. A bucket with more than `crowded` is cut short, and
    /// delta halves.
    pub thin: u32,
    pub crowded: u32,
    /// The loop iterations after which a launch ends.
    pub budget: u32,
}

/// What a unit needs to relax an edge.
#[derive(CubeType)]
struct Query<K: Int> {
    /// Where the slot's keys start.
    base: usize,
    aim: Point,
    too_far: K,
    limit: K,
}

/// How far a search has come. Every unit holds an identical copy.
#[derive(CubeType)]
struct Progress<K: Int> {
    phase: u32,
    /// The batch's next entry, and how many of its edges have been visited.
    cursor: u32,
    edges_done: u32,
    /// The goals whose keys are final.
    goals_done: u32,
    delta: K,
    /// The edges visited since the threshold last rose.
    work: u32,
    spent: u32,
}

/// Relaxes `edge` from the key `from`, if `is_active` is set. If the target's key falls, pushes the target.
#[cube]
#[allow(clippy::too_many_arguments, clippy::collapsible_if, reason = "`&&` would run both sides")]
fn relax_edge<K: Int, F: Float, A: Int>(
    is_active: bool,
    edge: u32,
    from: K,
    inputs: &SearchInputs<K>,
    query: &Query<K>,
    keys: &mut SlotKeys<K, A>,
    turns: &mut TurnTable,
    queue: &mut CubeQueue<K>,
) {
    let length = comptime!(inputs.edges.length);
    let step = inputs.edges.step(edge);
    let key = extend::<K, F>(from, step.weight, query.too_far, length);
    let earlier = keys.lower(
        is_active && key <= query.limit,
        query.base + step.vertex as usize,
        key,
        query.too_far,
        turns,
    );
    if earlier != K::new(0) {
        let score = f_score::<K, F>(&inputs.heuristic, &query.aim, step.vertex, key, query.too_far, length);
        queue.push_noted(score, step.vertex, key);
        if earlier <= query.too_far && queue.is_near(score) {
            if queue.is_near(f_score::<K, F>(
                &inputs.heuristic,
                &query.aim,
                step.vertex,
                earlier,
                query.too_far,
                length,
            )) {
                queue.note_repeat();
            }
        }
    }
}

/// Expands the batch's next entry for each unit, or as many of their edges as the budget allows.
#[cube]
#[allow(clippy::too_many_arguments)]
fn expand_entries<K: Int, F: Float, A: Int>(
    inputs: &SearchInputs<K>,
    query: &Query<K>,
    budget: u32,
    progress: &mut Progress<K>,
    keys: &mut SlotKeys<K, A>,
    turns: &mut TurnTable,
    queue: &mut CubeQueue<K>,
    #[comptime] shape: CubeShape,
) {
    let mut task = Task::<K> { first: 0u32, count: 0u32, key: K::new(0) };
    let entry = progress.cursor + UNIT_POS;
    if entry < queue.batch_len() {
        let vertex = queue.item(entry);
        let row = inputs.edges.row(vertex);
        let done = select(UNIT_POS == 0, progress.edges_done, 0u32);
        task.key = queue.note(entry);
        task.first = row.first + done;
        task.count = select(keys.plain[query.base + vertex as usize] < task.key, 0u32, row.count - done);
    }
    if comptime!(shape.units == 1) {
        let count = min(task.count, budget);
        for edge in task.first..task.first + count {
            relax_edge::<K, F, A>(true, edge, task.key, inputs, query, keys, turns, queue);
        }
        progress.edges_done = select(count < task.count, progress.edges_done + count, 0u32);
        progress.cursor += u32::cast_from(count == task.count);
        progress.work += count;
        progress.spent += count + 1;
    } else {
        let all = Expansion::<K>::new(&task, shape);
        let mut visited = 0u32;
        while visited < all.total && progress.spent + turns.taken < budget {
            let place = min(visited + UNIT_POS, all.total - 1);
            let owner = all.owner(place);
            let is_active = visited + UNIT_POS < all.total;
            relax_edge::<K, F, A>(
                is_active,
                all.edge(owner, place),
                all.key(owner),
                inputs,
                query,
                keys,
                turns,
                queue,
            );
            visited += CUBE_DIM;
            progress.spent += 1;
        }
        if visited < all.total {
            let owner = all.owner(visited);
            progress.edges_done = select(owner == 0, progress.edges_done, 0u32) + all.before(owner, visited);
            progress.cursor += owner as u32;
        } else {
            progress.edges_done = 0u32;
            progress.cursor += CUBE_DIM;
        }
        progress.work += min(visited, all.total);
        progress.spent += 1;
        sync_cube();
    }
}

/// Called when nothing is near. Ends the search if every goal's key is final, and otherwise pops the next bucket.
#[cube]
#[allow(clippy::too_many_arguments)]
fn next_bucket<K: Int, F: Float, A: Int>(
    inputs: &SearchInputs<K>,
    wave: &SearchWave,
    pace: &Pace,
    query: &Query<K>,
    progress: &mut Progress<K>,
    keys: &SlotKeys<K, A>,
    queue: &mut CubeQueue<K>,
    #[comptime] shape: CubeShape,
) {
    let length = comptime!(inputs.edges.length);
    let least = queue.least_waiting();
    let first_goal = (wave.first + CUBE_POS) * wave.goal_stride;
    let mut advances = true;
    while advances && (progress.goals_done as usize) < wave.goal_count {
        let goal = (progress.goals_done + UNIT_POS) as usize;
        let mut cost = K::new(0);
        if goal < wave.goal_count {
            cost = min(keys.current(query.base + wave.goals[first_goal + goal] as usize), query.limit);
        }
        advances = is_past::<K, F>(&inputs.heuristic, least, cube_max::<K>(cost, shape), length);
        progress.goals_done += select(advances, CUBE_DIM, 0u32);
        progress.spent += 1;
        advances = advances && progress.spent < pace.budget;
    }
    if progress.goals_done as usize >= wave.goal_count {
        progress.phase = phase::DONE;
    } else {
        // Each bucket also pays for a pass over the far pile, so its work must outweigh that, unless much of the work
        // is repeated. Repeats also leave stale entries in the pile, which are then worth purging.
        let is_wasteful = queue.repeats() > queue.waiting() / (4 * REPEAT_COST);
        let is_large = progress.work / 2 < queue.waiting();
        if progress.work < pace.thin || (is_large && !is_wasteful) {
            progress.delta = extend::<K, F>(progress.delta, progress.delta, query.too_far, length);
        } else if is_crowded::<K>(progress.work, queue, pace) {
            progress.delta = halved::<K, F>(progress.delta, length);
        }
        progress.work = 0u32;
        progress.spent += queue.waiting() / CUBE_DIM + 1;
        let purges = is_large && queue.repeats() > queue.waiting() / REPEAT_COST;
        let current = keys.plain.slice(query.base, query.base + select(purges, wave.key_stride, 0usize));
        queue.pop_below(
            max(extend::<K, F>(least, progress.delta, query.too_far, length), least + K::new(1)),
            &current,
        );
    }
}

#[cube]
fn is_crowded<K: Int>(work: u32, queue: &CubeQueue<K>, pace: &Pace) -> bool {
    work > pace.crowded && (work / 8 > queue.waiting() || queue.repeats() > queue.waiting() / REPEAT_COST)
}

/// Advances each search of the wave by one launch's budget. `scratch` has an equal part for each of the `phases`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn search_each<K: Int, F: Float, A: Int>(
    inputs: &SearchInputs<K>,
    wave: &SearchWave,
    pace: &Pace,
    keys: &mut SlotKeys<K, A>,
    scratch: &mut Array<K>,
    scratch_stride: usize,
    phases: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K, F, A)] _types: [StorageType; 3],
) {
    let slot = CUBE_POS;
    if slot >= wave.count {
        terminate!();
    }
    let before = phases[slot] % phase::STEP;
    if before > phase::UNDER_WAY {
        terminate!();
    }
    let number = wave.first + slot;
    let query = Query::<K> {
        base: slot * wave.key_stride,
        aim: aim_at(&inputs.heuristic, wave.row(number), wave.goals[number * wave.goal_stride]),
        too_far: inputs.ceilings.too_far.get::<K>(),
        limit: inputs.ceilings.limit.get::<K>(),
    };
    let own = slot * scratch_stride;
    let mut turns = TurnTable::new(keys.min_update, shape);
    let mut queue = CubeQueue::<K>::new(scratch.slice_mut(own + saved::LEN, own + scratch_stride), shape);
    let mut progress = Progress::<K> {
        phase: phase::UNDER_WAY,
        cursor: 0u32,
        edges_done: 0u32,
        goals_done: 0u32,
        delta: pace.delta.get::<K>(),
        work: 0u32,
        spent: 0u32,
    };
    if before == phase::NEW {
        let start = wave.starts[number];
        if keys.lower(UNIT_POS == 0, query.base + start as usize, K::new(0), query.too_far, &mut turns)
            != K::new(0)
        {
            queue.push_noted(K::new(0), start, K::new(0));
        }
    } else {
        progress.cursor = u32::cast_from(scratch[own + saved::CURSOR]);
        progress.edges_done = u32::cast_from(scratch[own + saved::EDGES_DONE]);
        progress.goals_done = u32::cast_from(scratch[own + saved::GOALS_DONE]);
        progress.delta = scratch[own + saved::DELTA];
        progress.work = u32::cast_from(scratch[own + saved::WORK]);
        queue.resume();
    }

    while progress.phase == phase::UNDER_WAY && progress.spent + turns.taken < pace.budget {
        if progress.cursor < queue.batch_len() {
            expand_entries::<K, F, A>(
                inputs,
                &query,
                pace.budget,
                &mut progress,
                keys,
                &mut turns,
                &mut queue,
                shape,
            );
        } else {
            queue.pop_near();
            progress.cursor = 0u32;
            progress.spent += 1;
            if queue.overflowed() {
                progress.phase = phase::OVERFLOWED;
            } else if queue.batch_len() > 0 {
                if is_crowded::<K>(progress.work, &queue, pace) {
                    queue.drop_threshold();
                }
            } else if queue.waiting() == 0 {
                progress.phase = phase::DONE;
            } else {
                next_bucket::<K, F, A>(inputs, wave, pace, &query, &mut progress, keys, &mut queue, shape);
            }
        }
    }

    sync_memory();
    queue.suspend();
    if UNIT_POS == 0 {
        scratch[own + saved::CURSOR] = K::cast_from(progress.cursor);
        scratch[own + saved::EDGES_DONE] = K::cast_from(progress.edges_done);
        scratch[own + saved::GOALS_DONE] = K::cast_from(progress.goals_done);
        scratch[own + saved::DELTA] = progress.delta;
        scratch[own + saved::WORK] = K::cast_from(progress.work);
        phases[slot] = progress.phase + phase::STEP * (progress.spent + turns.taken);
    }
}
