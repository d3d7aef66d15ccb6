//! Monte Carlo PageRank: random walks that estimate one vertex's score, after Lai, Shao, Xu and Lin (2017).
//!
//! A cube takes *batches* of walks until its interval is narrow enough. A batch shares one scramble of a
//! low-discrepancy sequence, so its walks are spread evenly while the batches stay independent. A walk adds up what
//! it meets, at most 1 at each vertex, and can be left and resumed at any step.

use cubecl::prelude::*;

use super::push::{ResidualSlots, residual_at};
use crate::device::cube::{cube_max, cube_sum, sync_memory};
use crate::device::tile::CubeShape;
use crate::ops::csr::Csr;
use crate::ops::random::{Random, below, fraction};

/// The walks of a batch. A walk's first `DIMENSIONS` draws take their top byte from the low-discrepancy sequence.
pub const WALKS: usize = 256;
pub const DIMENSIONS: usize = 8;

/// The tries at a step that a walk makes between two barriers.
pub const SLICE: u32 = 128;

/// The words that a cube keeps between launches: five for each walk, the number of its batch, and whether it
/// goes on after a pause. They start as zeros.
pub const KEPT: usize = 5 * WALKS + 2;

/// In place of a column of residuals, for walks that count their visits.
pub const VISITS: u32 = u32::MAX;

/// The fields of a *goal*, a quantity to estimate. Those from `SCALE` on are f32.
pub mod goal {
    pub const KEYS: usize = 0;
    /// The vertex to walk back from, or the column of residuals to read.
    pub const SUBJECT: usize = 2;
    /// The most batches for each of the goal's cubes.
    pub const BATCHES: usize = 3;
    /// The factor that makes a visit worth at most 1.
    pub const SCALE: usize = 4;
    /// The allowed half-width of the interval is this plus `RELATIVE` times the walks' mean, but at least `LEAST`.
    pub const ABSOLUTE: usize = 5;
    pub const RELATIVE: usize = 6;
    pub const LEAST: usize = 7;
    /// The count, the mean and the squared deviations of earlier launches' batches.
    pub const EARLIER: usize = 8;
    pub const LEN: usize = 11;
}

/// The values that a cube reports: its batches' count, mean and squared deviations, and the slices that it ran.
pub const REPORT: usize = 4;

/// How a walk takes its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WalkKind {
    /// Against the edges, each as likely as any other, with a weight that makes up for that.
    Backward,
    /// Along the edges, from a start drawn from the teleport distribution.
    Forward,
    /// Forward, by rejection sampling: an edge is accepted with probability weight ÷ its row's greatest weight.
    Weighted,
}

/// The edges that walks follow.
#[derive(CubeLaunch, CubeType)]
pub struct WalkEdges {
    pub csr: Csr<f32>,
    /// For each vertex: its out-degree for `Backward` walks, or its greatest out-edge weight for `Weighted` ones.
    pub limits: Array<f32>,
    #[cube(comptime)]
    pub way: WalkKind,
}

/// Where forward walks start: at one of `count` vertices, which `table` lists unless they are `0..count`. If they are
/// not equally likely, an alias table follows: `count` thresholds for keeping a vertex, then `count` aliases.
#[derive(CubeLaunch, CubeType)]
pub struct Starts {
    pub table: Array<u32>,
    pub count: u32,
}

/// The stopping rule. A cube judges its interval as if all its goal's `cubes` had the same results as it has.
#[derive(CubeLaunch, CubeType)]
pub struct StoppingRule {
    pub cubes: usize,
    pub least_batches: u32,
    /// The most slices of a cube. A launch takes those from `resume` to `pause`, which does not change the walks.
    pub slices: u32,
    pub resume: u32,
    pub pause: u32,
    /// The normal quantile, and what events that one batch has not seen could add to its mean.
    pub quantile: f32,
    pub unseen: f32,
    /// 1 ÷ ln(damping).
    pub length_scale: f32,
}

#[derive(CubeType)]
struct RandomWalk {
    vertex: u32,
    /// The steps that are left.
    left: u32,
    /// The draws so far. Zero means that the walk has not started.
    draws: u32,
    weight: f32,
    sum: f32,
}

/// One walk's random numbers.
#[derive(CubeType)]
struct WalkRng {
    random: Random,
    walk: u32,
    is_even: bool,
}

#[cube]
impl WalkRng {
    /// `sequence` is laid out by dimension, so that neighbouring walks read neighbouring banks.
    fn point(&self, sequence: &SharedMemory<u32>, draw: u32) -> u32 {
        let mut word = self.spare(draw, 0u32);
        if self.is_even && (draw as usize) < DIMENSIONS {
            let top = sequence[draw as usize * WALKS + self.walk as usize] ^ self.random.at(draw, u32::MAX);
            word = (top & 0xff00_0000u32) | (word >> 8);
        }
        word
    }

    fn spare(&self, draw: u32, which: u32) -> u32 {
        self.random.at(draw, 4 * self.walk + which)
    }
}

#[cube]
fn start_of(starts: &Starts, rng: &WalkRng, sequence: &SharedMemory<u32>) -> u32 {
    let count = starts.count as usize;
    let place = below(rng.point(sequence, 1u32), rng.spare(1u32, 1u32), starts.count) as usize;
    let mut vertex = place as u32;
    if starts.table.len() > count {
        vertex = starts.table
            [select(rng.spare(1u32, 2u32) < starts.table[count + place], place, 2 * count + place)];
    } else if starts.table.len() > 0 {
        vertex = starts.table[place];
    }
    vertex
}

#[cube]
fn worth(slots: &ResidualSlots, residuals: &Array<u32>, column: u32, vertex: u32, scale: f32) -> f32 {
    let mut value = f32::cast_from(column == VISITS);
    if column != VISITS && slots.has(vertex) {
        value = scale * residual_at(residuals, slots.entry(column, vertex));
    }
    value
}

/// Tries one step, and says whether the walk has moved.
#[cube]
fn try_step(edges: &WalkEdges, rng: &WalkRng, sequence: &SharedMemory<u32>, walk: &mut RandomWalk) -> bool {
    let vertex = walk.vertex as usize;
    let first = edges.csr.offsets[vertex];
    let degree = edges.csr.offsets[vertex + 1] - first;
    let mut greatest = f32::new(1.0);
    if comptime!(edges.way == WalkKind::Weighted) {
        greatest = edges.limits[vertex];
    }
    let mut has_moved = false;
    if degree == 0 || greatest == 0.0 {
        walk.left = 0u32;
    } else {
        let edge =
            (first + below(rng.point(sequence, walk.draws), rng.spare(walk.draws, 1u32), degree)) as usize;
        has_moved = true;
        if comptime!(edges.way == WalkKind::Weighted) {
            let weight = edges.csr.weights[edge];
            has_moved = weight > 0.0 && fraction(rng.spare(walk.draws, 2u32)) * greatest <= weight;
        }
        if has_moved {
            let next = edges.csr.targets[edge];
            walk.vertex = next;
            walk.left -= 1;
            if comptime!(edges.way == WalkKind::Backward) {
                walk.weight *= f32::cast_from(degree) / edges.limits[next as usize];
            }
        }
        walk.draws += 1;
    }
    has_moved
}

/// Running statistics of batches (Welford, 1962).
#[derive(CubeType)]
struct Welford {
    count: u32,
    mean: f32,
    squares: f32,
}

#[cube]
impl Welford {
    fn add(&mut self, value: f32) {
        self.count += 1;
        let change = value - self.mean;
        self.mean += change / f32::cast_from(self.count);
        self.squares += change * (value - self.mean);
    }

    fn is_enough(&self, goals: &Array<u32>, at: usize, rule: &StoppingRule) -> bool {
        let cubes = f32::cast_from(rule.cubes);
        let earlier = f32::reinterpret(goals[at + goal::EARLIER]);
        let own = cubes * f32::cast_from(self.count);
        let count = earlier + own;
        let mean = (earlier * f32::reinterpret(goals[at + goal::EARLIER + 1]) + own * self.mean) / count;
        let squares = f32::reinterpret(goals[at + goal::EARLIER + 2]) + cubes * self.squares;
        let student = rule.quantile * (1.0 + (rule.quantile * rule.quantile + 1.0) / (4.0 * count));
        let reach =
            student * f32::sqrt(max(squares, 0.0) / max(count - cubes, 1.0) / count) + rule.unseen / count;
        let allowed = f32::reinterpret(goals[at + goal::ABSOLUTE])
            + f32::reinterpret(goals[at + goal::RELATIVE]) * mean;
        self.count >= rule.least_batches && reach <= max(allowed, f32::reinterpret(goals[at + goal::LEAST]))
    }
}

/// Each cube takes batches of walks for its goal until `rule` stops it. An empty `sequence` gives plain random numbers.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn take_walks(
    edges: &WalkEdges,
    starts: &Starts,
    slots: &ResidualSlots,
    residuals: &Array<u32>,
    sequence: &Array<u32>,
    goals: &Array<u32>,
    rule: &StoppingRule,
    kept: &mut Array<u32>,
    reports: &mut Array<f32>,
    #[comptime] shape: CubeShape,
) {
    let at = CUBE_POS / rule.cubes * goal::LEN;
    if at >= goals.len() {
        terminate!();
    }
    let unit = UNIT_POS as usize;
    let mut staged = SharedMemory::<u32>::new(comptime!(DIMENSIONS * WALKS));
    for i in range_stepped(unit, sequence.len(), shape.units) {
        staged[i] = sequence[i];
    }
    let own = CUBE_POS * KEPT;
    let mut batch = kept[own + 5 * WALKS];
    let mut tally = Welford { count: 0u32, mean: 0.0f32, squares: 0.0f32 };
    let mut slices = 0u32;
    let mut goes_on = goals[at + goal::BATCHES] > 0;
    if rule.resume > 0 {
        tally.count = u32::cast_from(reports[REPORT * CUBE_POS]);
        tally.mean = reports[REPORT * CUBE_POS + 1];
        tally.squares = reports[REPORT * CUBE_POS + 2];
        slices = u32::cast_from(reports[REPORT * CUBE_POS + 3]);
        goes_on = kept[own + 5 * WALKS + 1] != 0;
    }
    sync_memory();
    let subject = goals[at + goal::SUBJECT];
    let scale = f32::reinterpret(goals[at + goal::SCALE]);
    let second_key = goals[at + goal::KEYS + 1] + (CUBE_POS % rule.cubes) as u32;
    while goes_on && slices < rule.pause {
        let mut total = f32::new(0.0);
        let mut left = 0u32;
        for number in range_stepped(unit, WALKS, shape.units) {
            let random = Random::new(goals[at + goal::KEYS], second_key, batch);
            let rng = WalkRng { random, walk: number as u32, is_even: sequence.len() > 0 };
            let place = own + number;
            let mut walk = RandomWalk {
                vertex: kept[place],
                left: kept[place + WALKS],
                draws: kept[place + 2 * WALKS],
                weight: f32::reinterpret(kept[place + 3 * WALKS]),
                sum: f32::reinterpret(kept[place + 4 * WALKS]),
            };
            if walk.draws == 0 {
                let length = f32::ln(fraction(rng.point(&staged, 0u32))) * rule.length_scale;
                walk.left = u32::cast_from(max(length, 0.0));
                if comptime!(edges.way == WalkKind::Backward) {
                    walk.vertex = subject;
                    walk.left += 1;
                    walk.draws = 1u32;
                    walk.weight = scale;
                    walk.sum = 0.0f32;
                } else {
                    walk.vertex = start_of(starts, &rng, &staged);
                    walk.draws = 2u32;
                    walk.sum = worth(slots, residuals, subject, walk.vertex, scale);
                }
            }
            let mut tries = 0u32;
            while walk.left > 0 && tries < SLICE {
                if try_step(edges, &rng, &staged, &mut walk) {
                    if comptime!(edges.way == WalkKind::Backward) {
                        walk.sum += walk.weight;
                    } else {
                        walk.sum += worth(slots, residuals, subject, walk.vertex, scale);
                    }
                }
                tries += 1;
            }
            kept[place] = walk.vertex;
            kept[place + WALKS] = walk.left;
            kept[place + 2 * WALKS] = walk.draws;
            kept[place + 3 * WALKS] = u32::reinterpret(walk.weight);
            kept[place + 4 * WALKS] = u32::reinterpret(walk.sum);
            total += walk.sum;
            left = max(left, walk.left);
        }
        slices += 1;
        goes_on = slices < rule.slices;
        if cube_max::<u32>(left, shape) == 0 {
            // The sum has the same bits in every unit, so they all decide alike.
            tally.add(cube_sum::<f32>(total, shape) * comptime!(1.0 / WALKS as f32));
            batch += 1;
            for number in range_stepped(unit, WALKS, shape.units) {
                kept[own + 2 * WALKS + number] = 0u32;
            }
            goes_on = goes_on && tally.count < goals[at + goal::BATCHES] && !tally.is_enough(goals, at, rule);
        }
    }
    if unit == 0 {
        kept[own + 5 * WALKS] = batch;
        kept[own + 5 * WALKS + 1] = u32::cast_from(goes_on);
        reports[REPORT * CUBE_POS] = f32::cast_from(tally.count);
        reports[REPORT * CUBE_POS + 1] = tally.mean;
        reports[REPORT * CUBE_POS + 2] = tally.squares;
        reports[REPORT * CUBE_POS + 3] = f32::cast_from(slices);
    }
}
