//! Multi-start local search. A solution starts from a *hub*, a set that every other set is matched to, or from a
//! shuffle. Then each set is matched afresh against the rest, by linear assignment, until that gains nothing. A batch
//! of solutions shares each launch.
//!
//! Every member keeps all solutions on its host, and the members share the linear assignments round-robin.

use std::mem::take;

use fastrand::Rng;
use tutte_kernels::algorithms::multi_assign::search::{GroupsLaunch, weigh_groups, weigh_solutions};

use super::problem::MultiProblem;
use super::solve::Workspace;
use super::squares::SquareMatrices;
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::team::Communicator;
use crate::{ElementType, Result};

/// A sweep takes this many steps, each of which rematches its sets at once. With fewer steps, more sets move at once
/// and undo each other's gains.
const STEPS: usize = 8;

/// Another sweep follows only if the last gained more than 2^−`LEAST_GAIN_LOG` of the cost.
const LEAST_GAIN_LOG: u32 = 16;

/// The search adds 50% more groups while at most 1/`EMPTY_PART` of them are empty.
const EMPTY_PART: usize = 16;

/// The number of solutions that are improved together.
pub(super) fn batch_size(sets: usize, side: usize) -> usize {
    ((1 << 22) / (sets * side).pow(2).max(1)).clamp(1, 128)
}

/// The identity solution: group g has item g of every set.
pub(super) fn in_order(sets: usize, side: usize) -> Vec<u32> {
    (0..sets).flat_map(|_| 0..side as u32).collect()
}

/// Pads a solution with empty groups, up to `groups` in all.
fn padded(solution: &[u32], sets: usize, groups: usize) -> Vec<u32> {
    let had = solution.len() / sets;
    solution
        .chunks_exact(had)
        .flat_map(|items| items.iter().copied().chain(had as u32..groups as u32))
        .collect()
}

fn inverse(matching: &[u32]) -> Vec<u32> {
    let mut rows = vec![0; matching.len()];
    matching.iter().zip(0..).for_each(|(&column, row)| rows[column as usize] = row);
    rows
}

/// A solution, a set, and the first and the end of the sets that it is matched against.
type Rematch = [u32; 4];

pub(super) struct LocalSearch {
    sets: usize,
    pub groups: usize,
    pub most_groups: usize,
    /// The items that each set has, if the sets are padded with absent ones.
    sizes: Option<Vec<usize>>,
    /// The best solution so far, and its quantized cost.
    pub best: Vec<u32>,
    pub level: i64,
    /// The hubs and the restarts that have been tried.
    hubs: usize,
    pub restarts: usize,
    random: Rng,
}

impl LocalSearch {
    pub fn new(problem: &MultiProblem, seed: u64) -> Self {
        let (sets, groups, sizes) =
            (problem.sets, *problem.groups().start(), problem.price.map(|_| problem.sizes.clone()));
        let (best, random) = (in_order(sets, groups), Rng::with_seed(seed));
        Self { sets, groups, most_groups: groups, sizes, best, level: i64::MAX, hubs: 0, restarts: 0, random }
    }

    /// The default number of restarts. On files of 3 or 4 sets of 10 to 30, four times the maximum takes twice as long
    /// and gains up to 1%.
    pub fn usual_restarts(&self) -> usize {
        ((1 << 25) / (self.sets * self.groups).pow(2).max(1)).clamp(4, 256)
    }

    /// Whether a batch has room for every set as a hub.
    pub fn is_small(&self) -> bool {
        batch_size(self.sets, self.groups) >= self.sets
    }

    /// Whether a batch has room for only one solution.
    pub fn is_large(&self) -> bool {
        batch_size(self.sets, self.groups) == 1
    }

    fn next_hubs(&mut self) -> Vec<usize> {
        let first = self.hubs;
        self.hubs += batch_size(self.sets, self.groups).min(self.sets);
        (first..self.hubs).map(|hub| hub % self.sets).collect()
    }

    /// Starts on newly quantized costs, and resets the count of restarts. It improves the `known` solution, if there
    /// was an earlier start, and then solutions made from the next hubs.
    pub fn start(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        known: &[u32],
    ) -> Outcome<()> {
        (self.level, self.restarts) = (i64::MAX, 0);
        if self.hubs > 0 {
            self.improve(work, communicator, vec![padded(known, self.sets, self.groups)])?;
        }
        let hubs = self.next_hubs();
        let mut solutions = vec![in_order(self.sets, self.groups); hubs.len()];
        let tasks = hubs.iter().enumerate().flat_map(|(solution, &hub)| {
            let others = (0..self.sets).filter(move |&set| set != hub);
            others.map(move |set| [solution, set, hub, hub + 1].map(|number| number as u32))
        });
        self.reassign(work, communicator, &mut solutions, &tasks.collect::<Vec<_>>(), 0)?;
        self.improve(work, communicator, solutions)
    }

    /// Builds solutions around the next hubs from the matchings of a bound's round, and improves them. `mates` has the
    /// matchings of this member's pairs.
    pub fn follow(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        mates: &[u32],
    ) -> Outcome<()> {
        let (hubs, side) = (self.next_hubs(), work.squares.side);
        let solution_of = |set: u32| hubs.iter().position(|&hub| hub == set as usize);
        let has_hub = |pair: &[u32; 2]| pair.iter().any(|&set| solution_of(set).is_some());
        let wanted = mates.chunks_exact(side).zip(work.plan.own()).filter(|(_, pair)| has_hub(pair));
        let all = communicator.all_gather(wanted.flat_map(|(matching, _)| matching).copied().collect())?;

        let mut solutions = vec![in_order(self.sets, side); hubs.len()];
        for (message, share) in all.iter().zip(&work.plan.shares) {
            let pairs: Vec<_> = share.iter().filter(|pair| has_hub(pair)).collect();
            communicator.require_matchings(message, pairs.len(), side)?;
            for (matching, &[p, q]) in message.chunks_exact(side).zip(pairs) {
                if let Some(solution) = solution_of(p) {
                    solutions[solution][q as usize * side..][..side].copy_from_slice(matching);
                }
                if let Some(solution) = solution_of(q) {
                    solutions[solution][p as usize * side..][..side].copy_from_slice(&inverse(matching));
                }
            }
        }
        self.improve(
            work,
            communicator,
            solutions.iter().map(|solution| padded(solution, self.sets, self.groups)).collect(),
        )
    }

    /// Runs a batch of at most `most` restarts. They alternate between shuffling some of the best solution's groups and
    /// shuffling all.
    pub fn restart(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        most: usize,
    ) -> Outcome<()> {
        let first = self.restarts;
        self.restarts += batch_size(self.sets, self.groups).min(most);
        let solutions = (first..self.restarts).map(|number| self.shuffled(number % 2 == 1)).collect();
        self.improve(work, communicator, solutions)
    }

    fn shuffled(&mut self, wholly: bool) -> Vec<u32> {
        let (mut solution, side) = (self.best.clone(), self.groups);
        let mut groups: Vec<_> = (0..side).collect();
        self.random.shuffle(&mut groups);
        groups.truncate(if wholly { side } else { self.random.usize(side / 4..=side / 2).max(3) });
        for items in solution.chunks_exact_mut(side) {
            for end in 1..groups.len() {
                items.swap(groups[end], groups[self.random.usize(..=end)]);
            }
        }
        solution
    }

    fn improve(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        solutions: Vec<Vec<u32>>,
    ) -> Outcome<()> {
        let width = (self.sets / STEPS).max(1);
        let ended = self.descend(work, communicator, solutions, width)?;
        // Items that leave a group in one step all go to the same empty group, so they part only one set at a time.
        if self.sizes.is_some() && width > 1 {
            self.descend(work, communicator, ended, 1)?;
        }
        while self.groups < self.most_groups && self.is_crowded() {
            self.groups = self.most_groups.min(self.groups + self.groups.div_ceil(2));
            (self.best, self.level) = (padded(&self.best, self.sets, self.groups), i64::MAX);
            self.descend(work, communicator, vec![self.best.clone()], 1)?;
        }
        Ok(())
    }

    fn is_crowded(&self) -> bool {
        let is_empty = |group: &usize| {
            let sets = self.best.chunks_exact(self.groups).zip(self.sizes.iter().flatten());
            sets.into_iter().all(|(items, &size)| items[*group] as usize >= size)
        };
        (0..self.groups).filter(is_empty).count() <= self.groups / EMPTY_PART
    }

    /// Runs sweeps, rematching `width` sets at once, and returns each solution as it was when it ceased to gain.
    fn descend(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        mut solutions: Vec<Vec<u32>>,
        width: usize,
    ) -> Outcome<Vec<Vec<u32>>> {
        // The sum over the other sets must stay within the range that is solved in i32.
        let shift = (self.sets - 1).next_power_of_two().ilog2().saturating_sub(3) as i32;
        let (sets, mut before, mut ended) = (self.sets as u32, vec![i64::MAX; solutions.len()], Vec::new());
        loop {
            let levels = weigh(work, communicator, &solutions, self.groups)?;
            for ((solution, level), earlier) in
                take(&mut solutions).into_iter().zip(levels).zip(take(&mut before))
            {
                if level < self.level {
                    (self.best, self.level) = (solution.clone(), level);
                }
                if level + (level >> LEAST_GAIN_LOG) < earlier {
                    solutions.push(solution);
                    before.push(level);
                } else {
                    ended.push(solution);
                }
            }
            if solutions.is_empty() {
                return Ok(ended);
            }
            for first in (0..sets).step_by(width) {
                let tasks: Vec<_> = (0..solutions.len() as u32)
                    .flat_map(|solution| (first..sets).take(width).map(move |set| [solution, set, 0, sets]))
                    .collect();
                self.reassign(work, communicator, &mut solutions, &tasks, shift)?;
            }
        }
    }

    /// Solves each task's linear assignment, against the solutions as they were before any task.
    fn reassign(
        &self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        solutions: &mut [Vec<u32>],
        tasks: &[Rematch],
        shift: i32,
    ) -> Outcome<()> {
        let (members, groups) = (communicator.team.size(), self.groups);
        // Absent items are all alike, so those past the largest set need no columns.
        let squares = &work.squares.of_side(self.sizes.iter().flatten().copied().max().unwrap_or(groups));
        let items = squares.upload(&solutions.concat())?;
        let (has_all, piece) =
            (work.levels.are_computed() || members == 1, (work.piece * work.squares.side / groups).max(1));
        for tasks in tasks.chunks(if has_all { piece * members } else { piece }) {
            let turn = |rank: usize| tasks.iter().copied().skip(rank).step_by(members).collect::<Vec<_>>();
            let (own, weights) =
                (turn(work.plan.rank), |tasks: &[Rematch]| self.weights(work, squares, &items, tasks, shift));
            let summed = if has_all {
                None
            } else {
                let part = |rank| match turn(rank) {
                    tasks if tasks.is_empty() => Ok(Vec::new()),
                    tasks => squares.download(&weights(&tasks)?),
                };
                let mut sums = vec![0u32; own.len() * groups * squares.stride];
                for message in communicator.exchange((0..members).map(part).collect::<Result<_>>()?)? {
                    communicator.require_length(&message, sums.len())?;
                    sums.iter_mut().zip(message).for_each(|(sum, term)| *sum = sum.wrapping_add(term));
                }
                Some(squares.upload(&sums)?)
            };
            let mates = squares.device.exclusive(|| {
                let solved = squares.solve_rows(
                    &summed.map_or_else(|| weights(&own), Ok)?,
                    own.len(),
                    groups,
                    None,
                )?;
                Outcome::Ok(squares.download(solved.column_of_row.buffer())?)
            })?;
            let mates = mates.chunks_exact(groups).flat_map(|matching| completed(matching, squares.side));
            for (rank, message) in communicator.all_gather(mates.collect())?.iter().enumerate() {
                let tasks = turn(rank);
                communicator.require_matchings(message, tasks.len(), groups)?;
                for (matching, [solution, set, ..]) in message.chunks_exact(groups).zip(tasks) {
                    solutions[solution as usize][set as usize * groups..][..groups].copy_from_slice(matching);
                }
            }
        }
        Ok(())
    }

    /// For each task, what each of the first items would cost in each group, over the pairs that this member has.
    fn weights(
        &self,
        work: &Workspace<'_>,
        squares: &SquareMatrices<'_>,
        items: &Buffer,
        tasks: &[Rematch],
        shift: i32,
    ) -> Result<Buffer> {
        let (device, rows) = (squares.device, tasks.len() * self.groups);
        let list = squares.upload(tasks.as_flattened())?;
        let output = Buffer::new(device, ElementType::I32, rows.max(1) * squares.stride)?;
        let groups = GroupsLaunch::new(self.groups, squares.stride, self.groups > squares.side);
        let (levels, frame, shape) = (work.levels.arg(), work.squares.frame(tasks.len()), device.shape());
        run!(
            device,
            squares.cubes_of_rows(rows),
            weigh_groups(
                squares.lanes,
                levels,
                frame,
                groups,
                list.arg(),
                items.arg(),
                output.arg(),
                shift,
                shape
            )
        )?;
        Ok(output)
    }
}

/// Each solution's quantized cost, all-reduced over the team.
fn weigh(
    work: &Workspace<'_>,
    communicator: &mut Communicator<'_>,
    solutions: &[Vec<u32>],
    groups: usize,
) -> Outcome<Vec<i64>> {
    let (Workspace { squares, levels, .. }, pairs) = (*work, work.plan.own().len());
    let (device, shape) = (squares.device, squares.device.shape());
    let totals = device.exclusive(|| {
        let items = squares.upload(&solutions.concat())?;
        let totals = Buffer::new(device, ElementType::I64, solutions.len() * pairs)?;
        let (frame, own) = (squares.frame(pairs), levels.pairs.arg());
        run!(
            device,
            totals.len().div_ceil(shape.units),
            weigh_solutions(
                squares.lanes,
                levels.arg(),
                frame,
                own,
                items.arg(),
                groups,
                totals.arg(),
                shape
            )
        )?;
        totals.to_vec::<i64>()
    })?;
    let sum = |solution| totals[solution * pairs..][..pairs].iter().sum();
    communicator.all_reduce_sums(&(0..solutions.len()).map(sum).collect::<Vec<_>>())
}

/// Each group's item, from the matching of the first items to the groups. The absent ones fill the rest.
fn completed(matching: &[u32], matched: usize) -> impl Iterator<Item = u32> {
    let mut absent = matched as u32..;
    matching
        .iter()
        .filter_map(move |&item| if (item as usize) < matched { Some(item) } else { absent.next() })
}
