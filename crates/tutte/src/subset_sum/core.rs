//! A search for one of many solutions, which proves nothing if it fails.
//!
//! A try picks numbers at random, as many as may add up to the target, and swaps them until their sum is near it. Then
//! it frees a *core* of picked and unpicked numbers, with far more subsets than sums, and solves that exactly.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;

use super::counts::Reach;
use super::halves::{cheapest, meet};
use super::{SubsetSumMethod, two_lists};
use crate::knapsack::bundles::Bundles;
use crate::knapsack::items::{Item, total_weight};
use crate::knapsack::job::Job;
use crate::stop::Outcome;

/// The most numbers that are swapped. The others are fixed at random.
const POOL: usize = 1 << 16;

/// A core has 2 to the this times as many subsets as likely sums in the first try, and more in later ones.
const DENSITY_LOG: u32 = 4;
const MOST_DENSITY_LOG: u32 = 12;

/// After so many tries, the rest may together cost no more than [`MANY_TRIES_COST`]: a second or two on a CPU.
const FIRST_TRIES: usize = 3;
const MANY_TRIES_COST: f64 = 3e9;

/// The cost of picking and swapping, for each number.
const SWAP_COST: f64 = 500.0;

pub(crate) struct CoreSearch<'a> {
    pub job: &'a Job,
    /// They ascend.
    pub numbers: &'a [Item],
    pub reach: &'a Reach,
    /// Whether a solution must keep the count that it was picked with.
    pub keeps_count: bool,
    pub tries: usize,
    pub allowance: f64,
}

/// Which numbers a core has.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Least,
    /// The greatest that are taken, and the least that are left.
    OutOfOrder,
    Any,
}

const WAYS: [Way; 3] = [Way::Least, Way::OutOfOrder, Way::Any];

/// Some numbers are taken and some left, and the taken ones are `short` of the target.
struct Pick {
    fixed: Vec<Item>,
    taken: Vec<Item>,
    left: Vec<Item>,
    short: i64,
}

impl CoreSearch<'_> {
    /// The numbers of a solution, and the method that solved its core if it had one.
    pub fn run(&self) -> Outcome<Option<(Vec<Item>, Option<SubsetSumMethod>)>> {
        let (mut random, mut spent) = (Rng::with_seed(0), 0.0);
        for attempt in 0..self.tries {
            let allowance =
                if attempt < FIRST_TRIES { self.allowance } else { self.allowance.min(MANY_TRIES_COST) };
            spent += SWAP_COST * self.numbers.len().min(POOL) as f64 + self.numbers.len() as f64;
            if spent > allowance {
                break;
            }
            self.job.look(0.0, attempt)?;
            // A count that is bound leaves little room above the least numbers, and most solutions are near them.
            let stays_low = self.keeps_count && attempt % 2 == 1;
            let mut pick = if stays_low { self.least() } else { self.pick(attempt, &mut random) };
            if pick.short == 0 {
                return Ok(Some(([pick.fixed, pick.taken].concat(), None)));
            }
            let density = MOST_DENSITY_LOG.min(DENSITY_LOG + 2 * (attempt + 1).ilog2());
            let Some([taken, left]) =
                pick.core(density, if stays_low { &[Way::OutOfOrder] } else { &WAYS }, attempt, &mut random)
            else {
                break;
            };
            let (freed, left) = (pick.taken.drain(..taken).collect::<Vec<_>>(), &pick.left[..left]);
            let Some((core, target)) = self.counted([&freed[..], left].concat(), &freed, pick.short) else {
                continue;
            };
            let bundles = Bundles::new(core, target);
            let Some((method, cost)) = cheapest(self.job, bundles.items.len(), target) else { break };
            spent += cost;
            if spent > allowance {
                break;
            } else if let Some(found) = meet(&self.job.silent(), method, &bundles.items, target)? {
                let chosen: BTreeSet<_> = bundles.unpack(&found).iter().map(|number| number.index).collect();
                let found = freed.iter().chain(left).filter(|number| chosen.contains(&number.index));
                return Ok(Some((
                    pick.fixed.iter().chain(&pick.taken).chain(found).copied().collect(),
                    Some(method),
                )));
            }
        }
        Ok(None)
    }

    /// The core and its target. To keep the count, each number gains more than all of them add up to.
    fn counted(&self, mut core: Vec<Item>, taken: &[Item], short: i64) -> Option<(Vec<Item>, i64)> {
        let (total, target) = (total_weight(&core), total_weight(taken) + short);
        let gain = if self.keeps_count { total + 1 } else { 0 };
        gain.checked_mul(core.len() as i64 + 1).filter(|_| (1..=total).contains(&target))?;
        core.iter_mut().for_each(|number| (number.weight, number.profit) = (number.weight + gain, 0));
        Some((core, target + gain * taken.len() as i64))
    }

    fn least(&self) -> Pick {
        let (taken, left) = self.numbers.split_at(self.reach.counts[0]);
        let short = self.reach.sum - total_weight(taken);
        Pick { fixed: Vec::new(), taken: taken.to_vec(), left: left.to_vec(), short }
    }

    fn pick(&self, attempt: usize, random: &mut Rng) -> Pick {
        let Reach { sum, counts } = self.reach;
        // The first tries take the count of a typical subset. Later ones take any, which some remainders need.
        let typical = *sum as f64 / total_weight(self.numbers) as f64 * self.numbers.len() as f64;
        let nearest = counts.iter().min_by_key(|&&count| count.abs_diff(typical as usize));
        let count =
            if attempt < FIRST_TRIES { nearest } else { random.choice(counts) }.map_or(0, |&count| count);

        let mut order = self.numbers.to_vec();
        random.shuffle(&mut order);
        let (pool, all) = (order.len().min(POOL), order.len());
        let in_pool = count * pool / all;
        let fixed = order[pool..][..count - in_pool].to_vec();
        let mut taken = order[..in_pool].to_vec();
        let key = |number: &Item| (number.weight, number.index, number.profit);
        let mut left: BTreeSet<_> = order[in_pool..pool].iter().map(key).collect();
        let mut short = sum - total_weight(&fixed) - total_weight(&taken);
        // Swaps that close half the gap leave numbers out of order at every scale, and so a rich core.
        for part in [2, 2, 1] {
            for own in taken.iter_mut() {
                let wanted = (own.weight + short / part, 0, 0);
                let near = left.range(..wanted).next_back().into_iter().chain(left.range(wanted..).next());
                let after = |other: &(i64, u32, i64)| short - (other.0 - own.weight);
                if let Some(other) = near.copied().min_by_key(|other| other.0.abs_diff(wanted.0))
                    && after(&other).abs() < short.abs()
                {
                    short = after(&other);
                    left.remove(&other);
                    left.insert(key(own));
                    (own.weight, own.index, own.profit) = other;
                }
            }
        }
        let left = left.into_iter().map(|(weight, index, profit)| Item { index, profit, weight }).collect();
        Pick { fixed, taken, left, short }
    }
}

impl Pick {
    /// Puts the core first among the taken and among the left, and says how many of each it has. The attempts
    /// take turns at those of the `allowed` ways that give a small one.
    fn core(
        &mut self,
        density_log: u32,
        allowed: &[Way],
        attempt: usize,
        random: &mut Rng,
    ) -> Option<[usize; 2]> {
        let mut ways = Vec::new();
        for &way in allowed {
            let (mut taken, mut left) = (self.taken.clone(), self.left.clone());
            taken.sort_by_key(|number| if way == Way::Least { number.weight } else { -number.weight });
            if way == Way::Any {
                random.shuffle(&mut taken);
                random.shuffle(&mut left);
            }
            ways.extend(
                dense_start(&taken, &left, density_log).map(|(bits, lens)| (bits, lens, taken, left)),
            );
        }
        let least = ways.iter().map(|way| way.0).min()?;
        ways.retain(|way| way.0 <= least + 4);
        let lens;
        (_, lens, self.taken, self.left) = ways.swap_remove(attempt % ways.len());
        Some(lens)
    }
}

/// How many of the first taken and left numbers have 2^`density_log` times as many subsets as likely sums, and the
/// logarithm of those subsets. There are none if that is most of the numbers, or more than lists can take.
fn dense_start(taken: &[Item], left: &[Item], density_log: u32) -> Option<(u32, [usize; 2])> {
    let (mut copies, mut lens, mut bits) = (HashMap::<i64, f64>::new(), [0, 0], 0.0);
    // The variance of a subset's sum, and of what it is above so many times one of the numbers.
    let (mut variance, mut about_one, one) = (0.0, 0.0, taken.first()?.weight);
    while lens[0] + lens[1] + 4 < taken.len() + left.len() && bits < two_lists::MOST_NUMBERS as f64 + 8.0 {
        let side = usize::from(lens[0] == taken.len() || (lens[1] < lens[0] && lens[1] < left.len()));
        let number = [taken, left][side][lens[side]].weight;
        lens[side] += 1;
        // Equal numbers differ only in how many are taken, which is anything up to all.
        let had = copies.entry(number).and_modify(|had| *had += 1.0).or_insert(1.0);
        bits += (1.0 + 1.0 / *had).log2();
        let growth = (2.0 * *had + 1.0) / 3.0;
        variance += growth * (number as f64).powi(2);
        about_one += growth * ((number - one) as f64).powi(2);
        let sums = variance.min((about_one + 1.0) * (lens[0] + lens[1]) as f64).sqrt();
        if bits > f64::from(density_log) + sums.log2() && copies.len() > 2 {
            return Some((bits as u32, lens));
        }
    }
    None
}
