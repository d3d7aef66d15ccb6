//! The host loop of a batch of searches: it picks the method, and collects each wave's costs and paths.

use std::ops::Range;

use tutte_kernels::algorithms::routes::{self, SearchWaveLaunch, trace};

use super::RouteMethod;
use super::options::SearchSettings;
use super::paths::{Paths, Tracer};
use super::slots::{SlotLayout, Slots};
use super::trees::PathTrees;
use super::tuning;
use crate::algorithms::distances::{self, Goal, SearchGraph};
use crate::call::Call;
use crate::device::{Buffer, Portable, run};
use crate::ops::{fill, read_one};
use crate::{Result, SearchStatus};

/// The initial capacity, in vertices, of a path traced in a shared tree.
const FIRST_TRAIL: usize = 1024;

#[derive(Clone, Copy)]
pub(super) enum Goals {
    /// Each search has this many goals of its own.
    Own(usize),
    /// All searches share one list of goals.
    Shared,
}

/// The shortest-path trees that pairs share.
#[derive(Clone, Copy)]
pub(super) enum Prepared<'a> {
    /// Trees rooted at the starts, which already hold every pair's keys.
    Starts(&'a PathTrees),
    /// Trees rooted at the goals, whose distances are the problem's heuristic.
    Goals(&'a PathTrees),
}

/// A search from each of `starts`.
pub(super) struct Batch<'a> {
    pub problem: &'a SearchGraph,

    pub starts: &'a Buffer,
    pub goals: &'a Buffer,
    pub goals_of_each: Goals,
    /// The strides of the output costs: from one search to the next, and from one goal to the next.
    pub strides: [usize; 2],
    pub paths: bool,
    pub prepared: Option<Prepared<'a>>,
}

pub(super) struct SearchAnswers {
    /// The costs, as keys.
    pub costs: Buffer,
    pub paths: Option<Paths>,
    pub finished: usize,
    pub status: SearchStatus,
    pub method: RouteMethod,
}

/// A wave: the searches of a batch that run at once, and their keys.
pub(super) struct SearchWave<'a> {
    batch: &'a Batch<'a>,
    pub searches: Range<usize>,
    pub keys: &'a Buffer,
    key_stride: usize,
    shares_keys: bool,
}

impl<'a> SearchWave<'a> {
    pub fn new(batch: &'a Batch<'a>, searches: Range<usize>, keys: &'a Buffer, key_stride: usize) -> Self {
        Self { batch, searches, keys, key_stride, shares_keys: false }
    }

    /// The length in words of the traces' visited bitmap. It is needed only if keys are shared, and so read-only.
    pub fn marks(&self) -> Option<usize> {
        self.shares_keys.then(|| self.searches.len() * self.key_stride / 32)
    }

    pub fn arg(&self) -> SearchWaveLaunch<Portable> {
        let Batch { starts, goals, goals_of_each, .. } = self.batch;
        let goal_stride = if let Goals::Own(count) = *goals_of_each { count } else { 0 };
        let rows = match self.batch.prepared {
            Some(Prepared::Starts(trees)) if self.shares_keys => trees.rows.1.arg(),
            Some(Prepared::Goals(trees)) => trees.rows.1.arg(),
            _ => starts.empty_arg(),
        };
        SearchWaveLaunch::new(
            starts.arg(),
            goals.arg(),
            self.searches.start,
            self.searches.len(),
            self.batch.goal_count(),
            goal_stride,
            self.key_stride,
            rows,
            self.shares_keys,
        )
    }
}

/// How a wave ended.
pub(super) enum WaveOutcome {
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

/// Builds the reversed graph.
type ReversedGraph<'a> = &'a dyn Fn() -> Result<SearchGraph>;

impl<'a> Batch<'a> {
    pub fn of_costs(
        problem: &'a SearchGraph,
        starts: &'a Buffer,
        goals: &'a Buffer,
        goals_of_each: Goals,
    ) -> Self {
        Self { problem, starts, goals, goals_of_each, strides: [1, 0], paths: false, prepared: None }
    }

    pub fn solve(
        &self,
        reversed_graph: ReversedGraph<'_>,
        plan: &SearchSettings,
        call: &Call,
    ) -> Result<SearchAnswers> {
        let (problem, device) = (self.problem, self.problem.device());
        let searches = if self.goal_count() == 0 { 0 } else { self.starts.len() };
        let mut collected = Collected {
            costs: problem.unreached_keys(searches * self.goal_count())?,
            tracer: self.paths.then(|| reversed_graph().map(Tracer::new)).transpose()?,
            finished: 0,
        };
        let room = call.budget(device)?;
        let held =
            self.prepared.map_or(0, |(Prepared::Starts(trees) | Prepared::Goals(trees))| trees.bytes());
        let (budget, whole_bytes) = (
            room.bytes().saturating_sub(held),
            distances::bytes(problem).next_multiple_of(1 << 14) * 17 / 16,
        );

        let (mut layout, mut method) = (SlotLayout::first(problem), RouteMethod::Batched);
        let mut ending = match self.prepared {
            Some(Prepared::Starts(trees)) => self.along_trees(trees, budget, &mut collected, call)?,
            _ => WaveOutcome::Done,
        };
        while collected.finished < searches && !matches!(ending, WaveOutcome::Stopped(_)) {
            let slots = layout.slots(searches - collected.finished, budget);
            let few =
                slots <= tuning::few_searches(problem) && problem.has_atomics() && whole_bytes <= budget;
            method = plan.method.unwrap_or(match few || (slots == 0 && whole_bytes <= budget) {
                true => RouteMethod::WholeDevice,
                false => RouteMethod::Batched,
            });
            ending = match method {
                RouteMethod::WholeDevice if whole_bytes > budget => {
                    return Err(room.short_of(held + whole_bytes));
                }
                RouteMethod::WholeDevice => self.on_whole_device(reversed_graph, &mut collected, call)?,
                RouteMethod::Batched => {
                    layout.require_bounded_launches()?;
                    if slots == 0 {
                        return Err(room.short_of(held + layout.bytes(1)));
                    }
                    self.in_waves(&Slots::new(layout, slots)?, &mut collected, call)?
                }
            };
            layout = layout.grown();
        }

        let Collected { costs, tracer, finished } = collected;
        let paths = tracer.map(|tracer| tracer.finish(searches)).transpose()?;
        let status = if let WaveOutcome::Stopped(status) = ending { status } else { SearchStatus::Complete };
        Ok(SearchAnswers { costs, paths, finished, status, method })
    }

    fn goal_count(&self) -> usize {
        if let Goals::Own(count) = self.goals_of_each { count } else { self.goals.len() }
    }

    /// Reads costs and paths from the trees rooted at the starts, for as long as a path fits the `budget`.
    fn along_trees(
        &self,
        trees: &PathTrees,
        budget: u64,
        collected: &mut Collected,
        call: &Call,
    ) -> Result<WaveOutcome> {
        let (all, device) = (self.starts.len(), self.problem.device());
        let mut trail = FIRST_TRAIL.min(self.problem.vertices);
        while collected.finished < all {
            let each = 5 * (trail + trees.stride / 32 + trace::saved::LEN) as u64;
            let fit = (budget.saturating_sub(4096).min(device.largest_indexed()) / each) as usize;
            let slots = if self.paths { fit.min(tuning::wave_slots(device, each)) } else { all };
            let searches = collected.finished..all.min(collected.finished + slots);
            if searches.is_empty() {
                break;
            }
            let (count, call) = (searches.len(), &call.of_part(searches.clone(), all));
            let wave = SearchWave {
                shares_keys: true,
                ..SearchWave::new(self, searches, &trees.keys, trees.stride)
            };
            let trails = Buffer::indices(device, if self.paths { count * trail } else { 0 })?;
            match self.collect(&wave, &trails, count, collected, call)? {
                WaveOutcome::Done => {}
                WaveOutcome::Overflowed => trail = self.problem.vertices.min(4 * trail),
                stopped => return Ok(stopped),
            }
        }
        Ok(WaveOutcome::Done)
    }

    fn in_waves(&self, slots: &Slots<'_>, collected: &mut Collected, call: &Call) -> Result<WaveOutcome> {
        let all = self.starts.len();
        loop {
            let searches = collected.finished..all.min(collected.finished + slots.count);
            let call = &call.of_part(searches.clone(), all);
            let wave = SearchWave::new(self, searches, &slots.keys, slots.layout.key_stride());
            let mut ending = slots.search(&wave, call)?;
            if let WaveOutcome::Done = ending {
                // The queues are no longer needed, so the traced paths reuse their memory.
                ending = self.collect(&wave, &slots.scratch.words()?, slots.count, collected, call)?;
            }
            if collected.finished == all || !matches!(ending, WaveOutcome::Done) {
                return Ok(ending);
            }
            slots.clear()?;
        }
    }

    fn on_whole_device(
        &self,
        reversed_graph: ReversedGraph<'_>,
        collected: &mut Collected,
        call: &Call,
    ) -> Result<WaveOutcome> {
        let (all, goals) = (self.starts.len(), self.goals.to_vec::<u32>()?);
        for pair in collected.finished..all {
            let call = &call.of_part(pair..pair + 1, all);
            let own = if let Goals::Shared = self.goals_of_each { 0 } else { pair };
            let row = if let Some(Prepared::Goals(trees)) = self.prepared {
                trees.rows.0[pair] as usize
            } else {
                pair
            };
            let goal =
                goals.get(own).filter(|_| self.goal_count() == 1).map(|&vertex| Goal { vertex, pair: row });
            let found = distances::search(
                self.problem,
                reversed_graph,
                None,
                &read_one(self.starts, pair)?,
                goal,
                call,
            )?;
            if found.status != SearchStatus::Complete {
                return Ok(WaveOutcome::Stopped(found.status));
            }
            // No path has a vertex twice.
            let trail =
                Buffer::indices(self.problem.device(), if self.paths { self.problem.vertices } else { 0 })?;
            let wave = SearchWave::new(self, pair..pair + 1, &found.keys, 0);
            if let stopped @ WaveOutcome::Stopped(_) = self.collect(&wave, &trail, 1, collected, call)? {
                return Ok(stopped);
            }
        }
        Ok(WaveOutcome::Done)
    }

    /// Collects a wave's costs and paths, all or none. `trails` has an equal part for each of `slots`.
    fn collect(
        &self,
        wave: &SearchWave<'_>,
        trails: &Buffer,
        slots: usize,
        collected: &mut Collected,
        call: &Call,
    ) -> Result<WaveOutcome> {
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
        // Tracing overwrites keys that are not shared.
        if !wave.shares_keys {
            read_costs(wave.keys)?;
        }
        let trace = |tracer: &mut Tracer| tracer.trace(wave, trails, trails.len() / slots, call);
        let ending = collected.tracer.as_mut().map_or(Ok(WaveOutcome::Done), trace)?;
        match ending {
            WaveOutcome::Done => {
                if wave.shares_keys {
                    read_costs(wave.keys)?;
                }
                collected.finished = wave.searches.end;
            }
            _ if wave.shares_keys => {}
            _ => {
                // Puts the wave's costs back to unreached.
                fill(wave.keys, self.problem.metric.unreached)?;
                read_costs(wave.keys)?;
            }
        }
        Ok(ending)
    }
}
