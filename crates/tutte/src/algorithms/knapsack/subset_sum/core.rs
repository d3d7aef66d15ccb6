//! A randomised core heuristic for problems with many solutions. Its failure proves nothing.
//!
//! A try [picks](super::pick) numbers whose sum is near the target. Then it frees a *core* of picked and unpicked
//! numbers, with far more subsets than sums, and solves that exactly. A large core has so many solutions that the
//! first few pieces of four lists hold one.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::SubsetSumMethod;
use super::counts::Reachable;
use super::four_lists::{self, PieceMemoryPlan};
use super::halves::{cheapest, halved, meet, recover_subset};
use super::pick::{CoreKind, Density, KINDS, POOL, Pick};
use crate::algorithms::knapsack::bundles::Bundles;
use crate::algorithms::knapsack::context::KnapsackContext;
use crate::algorithms::knapsack::items::{Item, total_weight};
use crate::call::Outcome;

/// On the first try, a core has 2^`DENSITY_LOG` times as many subsets as likely sums. Later tries ask for more.
const DENSITY_LOG: u32 = 4;
const MOST_DENSITY_LOG: u32 = 12;

/// The most tries: fewer when the count of numbers is fixed, since there may well be no solution then.
const TRIES: usize = 256;
const COUNTED_TRIES: usize = 32;

/// After so many tries, the rest may together cost no more than [`MANY_TRIES_COST`]: a second or two on a CPU.
const FIRST_TRIES: usize = 3;
const MANY_TRIES_COST: f64 = 3e9;

/// The costs of swapping and of shuffling, for each number.
const SWAP_COST: f64 = 500.0;
const SHUFFLE_COST: f64 = 20.0;

/// Four lists may search this many times the pieces expected to hold one solution, and at least this many pieces.
const PIECES: f64 = 8.0;

pub(crate) struct CoreSearch<'a> {
    pub context: &'a KnapsackContext,
    pub reach: &'a Reachable,
    /// Whether a solution must keep the count that it was picked with.
    pub keeps_count: bool,
    pub allowance: f64,
}

/// How to solve a core.
struct CorePlan {
    method: SubsetSumMethod,
    cost: f64,
    /// For a partial search by four lists: its memory plan, and the most pieces to search.
    pieces: Option<(PieceMemoryPlan, usize)>,
}

impl CoreSearch<'_> {
    /// Returns the numbers of a solution, and the method that solved its core if it needed one. Calls `near` with each
    /// pick that falls short of the sum.
    pub fn run(
        &self,
        mut near: impl FnMut(&[Item]),
    ) -> Outcome<Option<(Vec<Item>, Option<SubsetSumMethod>)>> {
        let Self { context, reach, .. } = *self;
        let (mut random, mut spent, quiet) = (Rng::with_seed(0), 0.0, &context.silent());
        for attempt in 0..if self.keeps_count { COUNTED_TRIES } else { TRIES } {
            let allowance =
                if attempt < FIRST_TRIES { self.allowance } else { self.allowance.min(MANY_TRIES_COST) };
            spent += SWAP_COST * reach.regular.len().min(2 * POOL) as f64
                + SHUFFLE_COST * reach.regular.len() as f64;
            if spent > allowance {
                break;
            }
            context.poll(0.0, attempt)?;
            // A fixed count leaves little slack above the least numbers, so most solutions are near them.
            let stays_low = self.keeps_count && attempt % 2 == 1;
            let way = &reach.ways[random.usize(..reach.ways.len())];
            let mut pick = match stays_low {
                true => Pick::least(reach, way),
                false => Pick::swapped(reach, way, attempt < FIRST_TRIES, &mut random),
            };
            match pick.short {
                0 => return Ok(Some((pick.numbers(), None))),
                1.. => near(&pick.numbers()),
                _ => {}
            }

            let least_log = MOST_DENSITY_LOG.min(DENSITY_LOG + 2 * (attempt + 1).ilog2());
            let density = Density { least_log, piece_log: context.tuning.piece_log, modulus: reach.modulus };
            let kinds = if stays_low { &[CoreKind::OutOfOrder][..] } else { &KINDS };
            let Some(core) = pick.free_core(density, kinds, attempt, &mut random) else { break };
            let Some((numbers, target)) = self.counted(&core.taken, &core.left, pick.short) else { continue };
            let bundles = Bundles::new(numbers, target);
            let Some(CorePlan { method, cost, pieces }) =
                self.plan(bundles.items.len(), target, core.solutions_log)
            else {
                break;
            };
            spent += cost;
            if spent > allowance {
                break;
            }
            let found = match pieces {
                None => meet(quiet, method, &bundles.items, target)?,
                Some((room, pieces)) => {
                    let halves = halved(&bundles.items);
                    let share = four_lists::share_within(quiet, halves, target, room, pieces)?;
                    share
                        .map(|share| recover_subset(quiet, method, halves, [share, target - share]))
                        .transpose()?
                }
            };
            if let Some(found) = found {
                let chosen: BTreeSet<_> = bundles.unpack(&found).iter().map(|number| number.index).collect();
                pick.taken.extend(
                    core.taken.iter().chain(&core.left).filter(|number| chosen.contains(&number.index)),
                );
                return Ok(Some((pick.numbers(), Some(method))));
            }
        }
        Ok(None)
    }

    /// The cheaper of solving a core in full and of a few pieces of four lists.
    fn plan(&self, numbers: usize, target: i64, solutions_log: f64) -> Option<CorePlan> {
        let in_part = PieceMemoryPlan::brief(self.context, numbers).ok().map(|room| {
            let pieces =
                PIECES * (numbers as f64 / 2.0 - f64::from(room.piece) - solutions_log).exp2().max(1.0);
            CorePlan {
                method: SubsetSumMethod::FourList,
                cost: room.cost(self.context, pieces),
                pieces: Some((room, pieces as usize)),
            }
        });
        let in_full = cheapest(self.context, numbers, target).map(|(method, cost)| CorePlan {
            method,
            cost,
            pieces: None,
        });
        in_full.into_iter().chain(in_part).min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// The core's numbers and its target. To fix the count, each number is raised by more than the core's total.
    fn counted(&self, taken: &[Item], left: &[Item], short: i64) -> Option<(Vec<Item>, i64)> {
        let mut core = [taken, left].concat();
        let (total, target) = (total_weight(&core), total_weight(taken) + short);
        let gain = if self.keeps_count { total + 1 } else { 0 };
        gain.checked_mul(core.len() as i64 + 1).filter(|_| (1..=total).contains(&target))?;
        core.iter_mut().for_each(|number| (number.weight, number.profit) = (number.weight + gain, 0));
        Some((core, target + gain * taken.len() as i64))
    }
}
