//! Sequential sampling: launches walks until the confidence interval of each *goal*, an [`Estimand`], is narrow.

use tutte_kernels::algorithms::pagerank::walks::{
    self, KEPT, REPORT, SLICE, StoppingRuleLaunch, WALKS, goal,
};

use super::context::WalkContext;
use super::interval::{Confidence, LEAST_BATCHES, NEGLIGIBLE, Welford};
use super::{ScoreEstimate, WalkStrategy};
use crate::ElementType;
use crate::call::Outcome;
use crate::device::{Buffer, Paced, run};
use crate::ops::zeros;

/// A cube aims at this fraction of the allowed half-width, so that the host seldom has to launch again.
const AIM: f64 = 0.9;

/// A goal gets no more cubes than this unless it is expected to keep them busy.
const FEW_CUBES: usize = 16;
const BATCHES_PER_CUBE: f64 = 8.0;

/// A goal that has a limit is not begun unless it would do with an estimate of this many times what is known.
const HOPE: f64 = 2.0;

/// The first launch spends 1/`PROBING_PART` of the batches that a goal may take.
const PROBING_PART: f64 = 8.0;

/// What a slice of a walk is taken to cost, in steps.
const SLICE_STEPS: f64 = 8.0;

/// A number to estimate: `known`, plus `factor` times the mean of a walk's sum.
#[derive(Clone, Copy)]
pub(super) struct Estimand {
    /// Keys the random stream, so that no two goals share random numbers.
    pub name: [u32; 2],
    /// The kernel's `SUBJECT` and `SCALE`.
    pub subject: u32,
    pub scale: f64,
    pub known: f64,
    pub factor: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Walks<'a> {
    pub is_backward: bool,
    pub residuals: Option<&'a Buffer>,
    pub confidence: Confidence,
    /// The allowed half-width of an interval: this fraction of its estimate, or `least` if that is more.
    pub relative: f64,
    pub least: f64,
    /// A goal that would take more batches is given up.
    pub most_batches: f64,
}

impl<'a> Walks<'a> {
    /// Forward walks that read no residuals and have no limit on their batches.
    pub fn new(context: &WalkContext<'_>, risk: f64, relative: f64) -> Self {
        let (confidence, least) = (
            Confidence::new(risk, 1.0 / (1.0 - context.damping())),
            NEGLIGIBLE * (1.0 - context.damping()) / 2.0,
        );
        Self { is_backward: false, residuals: None, confidence, relative, least, most_batches: f64::INFINITY }
    }

    /// The half-width allowed for the mean of the walks.
    fn allowed(&self, goal: &Estimand, mean: f64) -> f64 {
        (self.relative * (goal.known / goal.factor + mean)).max(self.least / goal.factor)
    }

    /// The batches that a goal seems to need in all, or none if it has had enough.
    fn need(&self, goal: &Estimand, tally: Welford) -> Option<f64> {
        let allowed = self.allowed(goal, tally.mean);
        match self.confidence.reach(tally) {
            _ if goal.factor == 0.0 => None,
            // However the walks fall, the unseen events alone take this many, unless the walks add much to what is known.
            None if self.most_batches.is_finite() && goal.known > 0.0 => {
                Some((self.confidence.unseen / (HOPE * allowed)).max(LEAST_BATCHES as f64))
            }
            None => Some(LEAST_BATCHES as f64),
            Some(reach) => (reach > allowed).then(|| self.confidence.batches_for(tally, allowed)),
        }
    }

    /// Improves each goal's estimate after every launch, and returns which have become narrow.
    pub fn take(
        &self,
        context: &mut WalkContext<'_>,
        goals: &[Estimand],
        mut improve: impl FnMut(usize, ScoreEstimate),
    ) -> Outcome<Vec<bool>> {
        let (device, is_aware) =
            (&context.walk_graph.device().clone(), context.options.uses(WalkStrategy::VarianceAware));
        let busy = if self.most_batches.is_finite() { self.most_batches } else { 0.0 };
        let fine = (0.5 / self.relative).powi(2) / BATCHES_PER_CUBE;
        let cubes =
            (context.tuning.walk_cubes / goals.len()).clamp(1, FEW_CUBES.max(busy.max(fine) as usize));
        // Where the batches that should do fit the device side by side, a first launch takes just one in each cube.
        let likely = (2 * LEAST_BATCHES).max((fine * BATCHES_PER_CUBE) as usize);
        let is_brief = is_aware
            && self.most_batches.is_infinite()
            && likely.saturating_mul(goals.len()) <= context.tuning.walk_cubes;
        let (cubes, mut kept) = (if is_brief { likely } else { cubes }, None);
        let mut tallies = vec![Welford::default(); goals.len()];
        loop {
            let mut needs = Vec::new();
            for (at, (goal, &tally)) in goals.iter().zip(&tallies).enumerate() {
                if let Some(reach) = self.confidence.reach(tally).or((goal.factor == 0.0).then_some(0.0)) {
                    improve(
                        at,
                        ScoreEstimate::around(goal.known + goal.factor * tally.mean, goal.factor * reach),
                    );
                }
                needs.push(self.need(goal, tally));
            }
            let is_open = |need: &Option<f64>| need.is_some_and(|need| need <= self.most_batches);
            if !needs.iter().any(is_open) {
                return Ok(needs.iter().map(Option::is_none).collect());
            }
            context.poll()?;
            let batches = |at: usize| match tallies[at].count {
                _ if goals[at].factor == 0.0 || (is_aware && !is_open(&needs[at])) => 0.0,
                count if !is_aware => count.max(LEAST_BATCHES as f64),
                0.0 if is_brief => cubes as f64,
                // Before spending more, see whether the goal is within reach.
                0.0 => (self.most_batches / PROBING_PART).max(LEAST_BATCHES as f64),
                count => (self.most_batches - count).max(1.0),
            };
            let words: Vec<_> = (0..goals.len())
                .flat_map(|at| {
                    self.words(context, &goals[at], tallies[at], (batches(at) / cubes as f64).ceil() as u32)
                })
                .collect();
            let reports = device.exclusive(|| self.launch(context, &words, cubes, &mut kept))?;
            for (cube, &[count, mean, squares, slices]) in reports.as_chunks::<REPORT>().0.iter().enumerate()
            {
                tallies[cube / cubes].merge(Welford { count, mean, squares });
                context.work.walks += count as u64 * WALKS as u64;
                context.allowance -= slices * WALKS as f64 * SLICE_STEPS;
            }
        }
    }

    fn words(
        &self,
        context: &WalkContext<'_>,
        goal: &Estimand,
        earlier: Welford,
        batches: u32,
    ) -> [u32; goal::LEN] {
        let mut words = [0; goal::LEN];
        let key = key_of(context.options.seed, goal.name);
        words[goal::KEYS..][..2].copy_from_slice(&[key as u32, (key >> 32) as u32]);
        (words[goal::SUBJECT], words[goal::BATCHES]) = (goal.subject, batches);
        let mut set = |place: usize, value: f64| words[place] = (value.min(1e30) as f32).to_bits();
        set(goal::SCALE, goal.scale);
        if context.options.uses(WalkStrategy::VarianceAware) {
            set(goal::ABSOLUTE, AIM * self.relative * goal.known / goal.factor);
            set(goal::RELATIVE, AIM * self.relative);
            set(goal::LEAST, AIM * self.least / goal.factor);
        }
        (goal::EARLIER..)
            .zip([earlier.count, earlier.mean, earlier.squares])
            .for_each(|(place, value)| set(place, value));
        words
    }

    fn launch(
        &self,
        context: &WalkContext<'_>,
        words: &[u32],
        cubes: usize,
        kept: &mut Option<Buffer>,
    ) -> crate::Result<Vec<f64>> {
        let (walk_graph, device) = (&context.walk_graph, context.walk_graph.device());
        let (shape, all) = (device.shape(), words.len() / goal::LEN * cubes);
        let (goals, reports) =
            (Buffer::from_slice(device, words)?, Buffer::new(device, ElementType::F32, REPORT * all)?);
        let kept = match kept {
            Some(kept) => kept,
            None => kept.insert(zeros(device, ElementType::U32, KEPT * all)?),
        };
        let sequence = || {
            if context.options.uses(WalkStrategy::LowDiscrepancy) {
                walk_graph.sequence.arg()
            } else {
                walk_graph.sequence.empty_arg()
            }
        };
        let slices = (device.wave_budget() / (SLICE * (WALKS / shape.units) as u32)).max(1);
        let (mut resume, mut running, steps) = (0, all, WALKS * SLICE_STEPS as usize);
        loop {
            let pace = device.pace(Paced::Walk, running * steps, (slices - resume).into());
            let pause = resume + pace.steps as u32;
            let rule = StoppingRuleLaunch::new(
                cubes,
                LEAST_BATCHES.div_ceil(cubes).max(2) as u32,
                slices,
                resume,
                pause,
                self.confidence.quantile as f32,
                self.confidence.unseen as f32,
                context.damping().ln().recip() as f32,
            );
            run!(
                device,
                all,
                walks::take_walks(
                    walk_graph.edges_arg(self.is_backward),
                    context.teleport.starts_arg(),
                    walk_graph.slots_arg(context.is_reordered),
                    self.residuals.map_or_else(|| goals.empty_arg(), Buffer::arg),
                    sequence(),
                    goals.arg(),
                    rule,
                    kept.arg(),
                    reports.arg(),
                    shape
                )
            )?;
            let seen = reports.to_f64()?;
            running =
                seen.as_chunks::<REPORT>().0.iter().filter(|&&[.., taken]| taken == f64::from(pause)).count();
            pace.finish(running * steps);
            if running == 0 || pause == slices {
                return Ok(seen);
            }
            resume = pause;
        }
    }
}

/// Hashes a seed and a goal's name with SplitMix64, which gives the same key in every version of Rust.
fn key_of(seed: u64, [high, low]: [u32; 2]) -> u64 {
    [seed, u64::from(high) << 32 | u64::from(low)].into_iter().fold(0, |key: u64, word| {
        let state = key.wrapping_add(word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    })
}
