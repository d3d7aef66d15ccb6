//! The host loop of a batch of searches: it picks the method, and collects each wave's costs and paths.

use std::ops::Range;

use tutte_kernels::routes::{self, WaveLaunch};

use super::RouteMethod;
use super::options::Plan;
use super::paths::{Paths, Tracer};
use super::slots::{Layout, Slots};
use crate::budget::Budget;
use crate::buffer::Buffer;
use crate::distances::{self, Goal, Problem};
use crate::kernel::{Portable, run};
use crate::primitives::{fill, read_one};
use crate::watch::Watch;
use crate::{Result, SearchStatus};

/// A search from each of `starts`.
pub(super) struct Batch<'a> {
    pub problem: &'a Problem,
    /// The same edges, reversed.
    pub against: &'a (dyn Fn() -> Result<Problem> + Sync),
    pub starts: &'a Buffer,
    pub goals: &'a Buffer,
    /// Whether each search is for all the goals, and not only its own.
    pub shared_goals: bool,
    /// How far apart the costs of two searches, and of two goals, are to be.
    pub strides: [usize; 2],
    pub paths: bool,
}

pub(super) struct Solved {
    /// As keys.
    pub costs: Buffer,
    pub paths: Option<Paths>,
    pub finished: usize,
    pub status: SearchStatus,
    pub method: RouteMethod,
}

/// Some searches of a batch, and their keys.
pub(super) struct Wave<'a> {
    batch: &'a Batch<'a>,
    pub searches: Range<usize>,
    pub keys: &'a Buffer,
    key_stride: usize,
}

impl Wave<'_> {
    pub fn arg(&self) -> WaveLaunch<Portable> {
        let Batch { starts, goals, shared_goals, .. } = self.batch;
        let (first, count, goal_stride) =
            (self.searches.start, self.searches.len(), usize::from(!shared_goals));
        WaveLaunch::new(
            starts.arg(),
            goals.arg(),
            first,
            count,
            self.batch.goal_count(),
            goal_stride,
            self.key_stride,
        )
    }
}

/// How a wave ended.
pub(super) enum Ending {
    Done,
    /// A queue or a path outgrew its slot.
    Overflowed,
    Stopped(SearchStatus),
}

/// The answers so far.
struct Collected {
    costs: Buffer,
    tracer: Option<Tracer>,
    finished: usize,
}

impl Batch<'_> {
    pub fn solve(&self, plan: &Plan, watch: Watch<'_>) -> Result<Solved> {
        let (problem, device) = (self.problem, self.problem.device());
        let searches = if self.goal_count() == 0 { 0 } else { self.starts.len() };
        let mut collected = Collected {
            costs: problem.unreached_keys(searches * self.goal_count())?,
            tracer: self.paths.then(|| (self.against)().map(Tracer::new)).transpose()?,
            finished: 0,
        };
        let room = Budget::new(device, plan.memory_budget)?;
        let (budget, whole_bytes) =
            (room.bytes(), distances::bytes(problem).next_multiple_of(1 << 14) * 17 / 16);

        let (mut layout, mut method) = (Layout::first(problem), RouteMethod::Batched);
        let mut ending = Ending::Done;
        while collected.finished < searches && !matches!(ending, Ending::Stopped(_)) {
            let slots = layout.slots(searches - collected.finished, budget);
            let few = slots <= device.tuning().few_searches(problem)
                && problem.has_atomics()
                && whole_bytes <= budget;
            method = plan.method.unwrap_or(match few || (slots == 0 && whole_bytes <= budget) {
                true => RouteMethod::WholeDevice,
                false => RouteMethod::Batched,
            });
            ending = match method {
                RouteMethod::WholeDevice if whole_bytes > budget => return Err(room.short_of(whole_bytes)),
                RouteMethod::WholeDevice => self.on_whole_device(&mut collected, watch)?,
                RouteMethod::Batched => {
                    layout.require_bounded_launches()?;
                    if slots == 0 {
                        return Err(room.short_of(layout.bytes(1)));
                    }
                    self.in_waves(&Slots::new(layout, slots)?, &mut collected, watch)?
                }
            };
            layout = layout.roomier();
        }

        let Collected { costs, tracer, finished } = collected;
        let paths = tracer.map(|tracer| tracer.finish(searches)).transpose()?;
        let status = if let Ending::Stopped(status) = ending { status } else { SearchStatus::Complete };
        Ok(Solved { costs, paths, finished, status, method })
    }

    fn goal_count(&self) -> usize {
        if self.shared_goals { self.goals.len() } else { 1 }
    }

    fn in_waves(&self, slots: &Slots<'_>, collected: &mut Collected, watch: Watch<'_>) -> Result<Ending> {
        let all = self.starts.len();
        loop {
            let searches = collected.finished..all.min(collected.finished + slots.count);
            let watch = watch.of_part(searches.clone(), all);
            let wave =
                Wave { batch: self, searches, keys: &slots.keys, key_stride: slots.layout.key_stride() };
            let mut ending = slots.search(&wave, &watch)?;
            if let Ending::Done = ending {
                // The queues are done with, so the trails take their room.
                ending = self.collect(&wave, &slots.scratch.words()?, slots.count, collected, &watch)?;
            }
            if collected.finished == all || !matches!(ending, Ending::Done) {
                return Ok(ending);
            }
            slots.clear()?;
        }
    }

    fn on_whole_device(&self, collected: &mut Collected, watch: Watch<'_>) -> Result<Ending> {
        let (all, goals) = (self.starts.len(), self.goals.to_vec::<u32>()?);
        for pair in collected.finished..all {
            let watch = watch.of_part(pair..pair + 1, all);
            let goal = goals.get(if self.shared_goals { 0 } else { pair }).filter(|_| self.goal_count() == 1);
            let goal = goal.map(|&vertex| Goal { vertex, pair });
            let found = distances::search(
                self.problem,
                self.against,
                None,
                &read_one(self.starts, pair)?,
                goal,
                &watch,
            )?;
            if found.status != SearchStatus::Complete {
                return Ok(Ending::Stopped(found.status));
            }
            // No path has a vertex twice.
            let trail =
                Buffer::indices(self.problem.device(), if self.paths { self.problem.vertices } else { 0 })?;
            let wave = Wave { batch: self, searches: pair..pair + 1, keys: &found.keys, key_stride: 0 };
            if let stopped @ Ending::Stopped(_) = self.collect(&wave, &trail, 1, collected, &watch)? {
                return Ok(stopped);
            }
        }
        Ok(Ending::Done)
    }

    /// Takes a wave's answers, all or none. `trails` has an equal part for each of `slots`.
    fn collect(
        &self,
        wave: &Wave<'_>,
        trails: &Buffer,
        slots: usize,
        collected: &mut Collected,
        watch: &Watch<'_>,
    ) -> Result<Ending> {
        let (device, costs) = (self.problem.device(), &collected.costs);
        let [search_stride, goal_stride] = self.strides;
        let read_costs = |keys: &Buffer| {
            run!(
                device,
                device.shape().tiles(wave.searches.len() * self.goal_count()),
                routes::read_costs(
                    wave.arg(),
                    keys.arg(),
                    costs.arg(),
                    search_stride,
                    goal_stride,
                    device.shape(),
                    keys.storage()
                )
            )
        };
        // Tracing overwrites keys.
        read_costs(wave.keys)?;
        let trace = |tracer: &mut Tracer| tracer.trace(wave, trails, trails.len() / slots, watch);
        let ending = collected.tracer.as_mut().map_or(Ok(Ending::Done), trace)?;
        match ending {
            Ending::Done => collected.finished = wave.searches.end,
            _ => {
                // Puts the wave's costs back to unreached.
                fill(wave.keys, self.problem.metric.unreached)?;
                read_costs(wave.keys)?;
            }
        }
        Ok(ending)
    }
}
