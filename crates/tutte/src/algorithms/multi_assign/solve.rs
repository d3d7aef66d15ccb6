//! One member's host loop: it finds a first solution, then alternates rounds of the lower bound and of local search.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::ascent::Ascent;
use super::bases::Bases;
use super::incumbent::{Closed, Incumbent};
use super::memory::{self, MemoryPlan};
use super::objective::Objective;
use super::plan::PairSchedule;
use super::problem::{HostValues, MultiProblem};
use super::quantized::QuantizedCosts;
use super::scale::Scale;
use super::search::LocalSearch;
use super::squares::SquareMatrices;
use super::streaming::Streaming;
use super::subgradient::Subgradient;
use super::{MultiBound, MultiOptions, MultiStop};
use crate::call::{Call, Outcome, Stop};
use crate::team::Communicator;

use crate::{Device, ElementType, Error, Result, Team};

/// A bound has stalled when its last few rounds gained at most 1/`STALLED_PART` of the remaining gap, or at most
/// 2^−`STALLED_LOG` of the cost.
const STALLED_PART: i64 = 20;
const STALLED_LOG: u32 = 20;

/// On large input the bound gets this many rounds for each start of the search. For 500 views of 500 points on a CPU
/// the rounds take about as long as a start, and a second start gained 0.01%.
const ROUNDS_A_START: usize = 8;

/// On small input the search starts from the bound's matchings once in this many rounds, since that costs more than a
/// round.
const ROUNDS_A_FOLLOW: usize = 6;

/// What the bounds and the search work with.
#[derive(Clone, Copy)]
pub(super) struct Workspace<'a> {
    pub squares: &'a SquareMatrices<'a>,
    pub levels: &'a QuantizedCosts,
    pub plan: &'a PairSchedule,
    pub piece: usize,
}

impl Workspace<'_> {
    pub fn pieces(&self, slots: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        slots.clone().step_by(self.piece).map(move |first| first..slots.end.min(first + self.piece))
    }
}

pub(super) struct Round {
    /// A lower bound on the quantized cost, summed over the whole team.
    pub bound: i64,
    /// The round's matchings of this member's pairs, if they are worth starting a search from.
    pub mates: Option<Vec<u32>>,
}

pub(super) trait Bounder {
    /// Runs one round. The first gives the pairwise bound. `cost` is the best solution's quantized cost. Returns `None`
    /// once the method can go no further.
    fn round(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        cost: i64,
    ) -> Outcome<Option<Round>>;

    /// The number of rounds over which the bound must gain, or count as stalled.
    fn patience(&self) -> usize {
        8
    }
}

struct Member<'a> {
    problem: &'a MultiProblem,
    options: &'a MultiOptions,
    squares: &'a SquareMatrices<'a>,
    plan: &'a PairSchedule,
    scale: Scale,
    search: LocalSearch,
    incumbent: Incumbent,
    /// The incumbent's cost when the search last ran on a focused scale.
    polished: Option<Objective>,
}

pub(super) fn solve(
    problem: &MultiProblem,
    device: &Device,
    options: &MultiOptions,
    team: &mut dyn Team,
) -> Result<Closed> {
    let (call, side) =
        (&Call::new(&options.control).with_memory_budget(options.memory_budget), problem.side());
    let plan = &PairSchedule::new(problem.sets, team.rank(), team.size());
    let (squares, communicator) = (&SquareMatrices::new(device, side, call), &mut Communicator::new(team)?);
    let (problem, scale) = &match admit(problem, device, options) {
        Ok(admitted) => admitted,
        Err(error) => return refuse(communicator.team, error),
    };
    let (incumbent, scale) =
        (Incumbent::new(problem, options.bound.unwrap_or(MultiBound::Pairwise), call), *scale);
    let search = LocalSearch::new(problem, options.seed);
    let mut member = Member { problem, options, squares, plan, scale, search, incumbent, polished: None };

    let stop = member.run(communicator).or_else(|stop| communicator.conclude(stop).map(Into::into))?;
    member.incumbent.consider(problem, &member.search.best);
    if member.incumbent.objective.forbidden > 0 && problem.price.is_some() {
        member.incumbent.consider(problem, &problem.repaired(&member.incumbent.solution));
    }
    member.incumbent.record();
    Ok(Closed {
        incumbent: member.incumbent,
        stop,
        room: member.search.groups,
        shares: communicator.shares(device, plan.own().len())?,
    })
}

/// Fails before any work, and tells the other members, which would otherwise wait for this one.
pub(super) fn refuse<T>(team: &mut dyn Team, error: Error) -> Result<T> {
    Communicator::new(team)?.conclude(Stop::Failed(error.clone())).and(Err(error))
}

/// Checks the problem, and gives it its bases and its first scale.
fn admit(problem: &MultiProblem, device: &Device, options: &MultiOptions) -> Result<(MultiProblem, Scale)> {
    options.validate()?;
    device.require(ElementType::I64)?;
    let groups = *problem.groups().start();
    Error::at_most("groups", groups, MultiProblem::MAX_SIDE)?;
    // A unit loops over the sets or the groups, and within that over the axes.
    let most = device.limits().launch_budget as usize;
    let longest = problem.sets.max(groups);
    Error::at_most("sets or groups on this device", longest, most / 2)?;
    if let HostValues::Points { dimensions, .. } = *problem.values {
        Error::at_most(
            "dimensions at this size on this device",
            dimensions,
            (most / longest - 1).min(1 << 16),
        )?;
    }
    let problem = MultiProblem { bases: Arc::new(Bases::of(problem)?), ..problem.clone() };
    Scale::of(&problem).map(|scale| (problem, scale))
}

impl Member<'_> {
    fn run(&mut self, communicator: &mut Communicator<'_>) -> Outcome<MultiStop> {
        let Self { problem, options, squares, plan, .. } = *self;
        if communicator.team.size() > 1 {
            let mut hasher = DefaultHasher::new();
            problem.fingerprint(&mut hasher);
            options.fingerprint(&mut hasher);
            communicator.require_agreement("costs or options", hasher.finish())?;
        }
        if squares.side == 0 {
            self.incumbent.pairwise_bound = Some(problem.zero());
            return Ok(MultiStop::Gap);
        }
        let choice = memory::choose(problem, plan, squares, options, communicator)?;
        (self.incumbent.method, self.search.most_groups) = (choice.bound, choice.most_groups);
        loop {
            let stop = self.attempt(communicator, choice)?;
            if stop == Some(MultiStop::Gap) {
                return Ok(MultiStop::Gap);
            } else if self.refine() {
                continue;
            }
            self.polish(communicator, choice)?;
            if !self.refine()
                && let Some(stop) = stop
            {
                return Ok(stop);
            }
        }
    }

    /// Searches and bounds on the current scale. Returns `None` if that scale proves too coarse.
    fn attempt(
        &mut self,
        communicator: &mut Communicator<'_>,
        choice: MemoryPlan,
    ) -> Outcome<Option<MultiStop>> {
        let Self { problem, squares, plan, .. } = *self;
        let levels = &QuantizedCosts::new(problem, &self.scale, plan, squares)?;
        let work = Workspace { squares, levels, plan, piece: choice.piece };
        self.search.start(&work, communicator, &self.incumbent.solution)?;
        self.settle();
        // A gap that is small only beside the outliers must not end the call before the first polish.
        if self.finer().is_some() || (self.polished.is_none() && self.focus().is_some()) {
            return Ok(None);
        }
        self.rounds(&work, communicator, choice)
    }

    /// Runs the local search on a focused scale, if the bounds' scale is too coarse for the typical costs.
    fn polish(&mut self, communicator: &mut Communicator<'_>, choice: MemoryPlan) -> Outcome<()> {
        let Self { problem, squares, plan, .. } = *self;
        let Some(scale) = self.focus() else { return Ok(()) };
        let levels = &QuantizedCosts::new(problem, &scale, plan, squares)?;
        let work = Workspace { squares, levels, plan, piece: choice.piece };
        self.search.start(&work, communicator, &self.incumbent.solution)?;
        self.settle();
        while self.restart(&work, communicator)? {}
        self.polished = Some(self.incumbent.objective);
        Ok(())
    }

    fn finer(&self) -> Option<Scale> {
        self.scale.refined(self.problem, self.incumbent.objective)
    }

    fn refine(&mut self) -> bool {
        self.finer().map(|scale| self.scale = scale).is_some()
    }

    fn focus(&self) -> Option<Scale> {
        let is_new =
            self.polished != Some(self.incumbent.objective) && self.incumbent.objective.forbidden == 0;
        is_new.then(|| self.scale.focused(self.problem, &self.incumbent.solution)).flatten()
    }

    fn restarts_left(&self) -> usize {
        self.options.restarts.unwrap_or(self.search.usual_restarts()).saturating_sub(self.search.restarts)
    }

    /// Makes a batch of restarts, and says whether there were any left.
    fn restart(&mut self, work: &Workspace<'_>, communicator: &mut Communicator<'_>) -> Outcome<bool> {
        let left = self.restarts_left();
        if left > 0 {
            self.search.restart(work, communicator, left)?;
            self.settle();
        }
        Ok(left > 0)
    }

    fn rounds(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        choice: MemoryPlan,
    ) -> Outcome<Option<MultiStop>> {
        let Self { problem, options, .. } = *self;
        let mut bounder: Option<Box<dyn Bounder>> = Some(match choice.bound {
            MultiBound::Pairwise => Box::new(Streaming::new(0)),
            MultiBound::Streaming => Box::new(Streaming::new(work.plan.triples)),
            MultiBound::Ascent => Box::new(Ascent::new(work, choice.layers)?),
            MultiBound::Subgradient => Box::new(Subgradient::new(work, choice.layers)?),
        });
        let last = if choice.bound == MultiBound::Pairwise { Some(0) } else { options.rounds };
        // The best bound after each round, in levels.
        let mut bounds: Vec<i64> = Vec::new();
        for turn in 0u64.. {
            if let Some(mut method) = bounder.take()
                && let Some(Round { bound, mates }) = method.round(work, communicator, self.search.level)?
            {
                let (round, in_costs) = (bounds.len(), self.scale.bound(problem, bound));
                bounds.push(bounds.last().map_or(bound, |best| bound.max(*best)));
                if round == 0 {
                    self.incumbent.raise_pairwise(in_costs);
                }
                self.incumbent.raise(in_costs);
                let is_due = match self.search.is_large() {
                    true => {
                        (round.is_power_of_two() && round >= ROUNDS_A_START)
                            || (round > 0 && last == Some(round))
                    }
                    false => {
                        round.is_power_of_two()
                            || (round > 0 && self.search.is_small() && round.is_multiple_of(ROUNDS_A_FOLLOW))
                    }
                };
                if let Some(mates) = mates.filter(|_| is_due && !self.incumbent.is_closed(options.gap)) {
                    self.search.follow(work, communicator, &mates)?;
                }
                let ends = last.map_or(self.has_stalled(&bounds, method.patience()), |last| round >= last);
                bounder = (!ends).then_some(method);
            }
            // Quantized costs cannot tell a better solution from one that is within the rounding slack of the bound.
            let slack =
                if self.incumbent.objective.forbidden == 0 { self.scale.rounding_slack(problem) } else { 0 };
            let is_open = bounds.last().is_none_or(|&bound| bound + slack < self.search.level);
            self.settle();
            let waits =
                self.search.is_large() && bounder.is_some() && !bounds.len().is_multiple_of(ROUNDS_A_START);
            if is_open && !waits && !self.incumbent.is_closed(options.gap) {
                self.restart(work, communicator)?;
            }
            let ends = !is_open || (bounder.is_none() && self.restarts_left() == 0);
            let (closed, expected) =
                (self.incumbent.is_closed(options.gap), last.map_or(turn as f64 + 16.0, |last| last as f64));
            self.squares
                .call
                .report(if ends || closed { 1.0 } else { turn as f64 / (expected + 1.0) }, turn + 1);
            if closed {
                return Ok(Some(MultiStop::Gap));
            } else if self.finer().is_some() {
                return Ok(None);
            } else if ends {
                break;
            }
        }
        Ok(Some(MultiStop::Finished))
    }

    fn has_stalled(&self, bounds: &[i64], patience: usize) -> bool {
        let [earlier, .., now] = bounds[bounds.len().saturating_sub(patience + 1)..] else { return false };
        let least = ((self.search.level - now) / STALLED_PART).max(self.search.level >> STALLED_LOG);
        bounds.len() > patience && now - earlier <= least
    }

    fn settle(&mut self) {
        self.incumbent.consider(self.problem, &self.search.best);
        self.incumbent.record();
    }
}
