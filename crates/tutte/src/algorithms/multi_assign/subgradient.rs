//! Lagrangian relaxation of transitivity, by the subgradient method (Natu, Date and Nagi, 2020).
//!
//! Two of the matches ij, jk and ik imply the third. For any multipliers μ ≥ 0 on such inequalities, the
//! pairs' best matchings, with μ added to the two and taken from the third, less Σ μ, are a bound. A round
//! makes the matrices a piece at a time, and takes a Polyak step. Each member keeps the multipliers of
//! every triple that one of its pairs is in, so only matchings are exchanged.

use std::ops::Range;

use tutte_kernels::algorithms::multi_assign::subgradient::{
    MatchingsLaunch, PLACES, PoolLaunch, apply_pool, invert_matchings, step_pool,
};
use tutte_kernels::algorithms::multi_assign::{ELSEWHERE, TOP};

use super::solve::{Bounder, Round, Workspace};
use crate::call::Outcome;
use crate::device::{Buffer, Portable, run};
use crate::ops::zeros;
use crate::team::Communicator;
use crate::{ElementType, Result};

/// The step is halved after this many rounds without a better bound.
const STALLS: usize = 4;

pub(super) struct Subgradient {
    layers: Vec<MultiplierLayer>,
    /// Each piece's slots, and the prices that it was last solved at.
    pieces: Vec<(Range<usize>, Option<Buffer>)>,
    /// Σ μ over the team.
    owed: i64,
    best: i64,
    stalls: usize,
    pace: f64,
}

struct MultiplierLayer {
    /// The numbers of the triples that this member keeps. It owns the first `counted`, and adds only those to sums.
    triples: Range<usize>,
    counted: usize,
    /// The role of each of this member's pairs, as [`apply_pool`] reads them.
    roles: Buffer,
    /// Where each triple's pairs are among those of all members.
    places: Buffer,
    items: Buffer,
    multipliers: Buffer,
}

impl MultiplierLayer {
    fn new(work: &Workspace<'_>, layer: usize, earlier: usize) -> Result<Self> {
        let Workspace { plan, squares, .. } = *work;
        let (mut triples, others): (Vec<_>, Vec<_>) =
            plan.layer(layer).filter(|triple| plan.touches(triple)).partition(|triple| plan.owns(triple));
        let counted = triples.len();
        triples.extend(others);
        let starts: Vec<_> = plan
            .shares
            .iter()
            .scan(0, |end, share| Some(std::mem::replace(end, *end + share.len())))
            .collect();
        let (mut roles, mut places) = (vec![ELSEWHERE; plan.own().len()], Vec::new());
        for (seat, role) in triples.as_flattened().iter().map(|&pair| plan.seat(pair)).zip(0..) {
            places.push((starts[seat.rank] + seat.slot) as u32);
            if seat.rank == plan.rank {
                roles[seat.slot] = role;
            }
        }
        let pool =
            || zeros(squares.device, ElementType::I32, (triples.len() * 3 * PLACES * squares.side).max(1));
        Ok(Self {
            triples: earlier..earlier + triples.len(),
            counted,
            roles: squares.upload(&roles)?,
            places: squares.upload(&places)?,
            items: pool()?,
            multipliers: pool()?,
        })
    }

    fn pool(&self) -> PoolLaunch<Portable> {
        PoolLaunch::new(self.items.arg(), self.multipliers.arg())
    }
}

impl Subgradient {
    pub fn new(work: &Workspace<'_>, count: usize) -> Outcome<Self> {
        let mut layers: Vec<MultiplierLayer> = Vec::new();
        for layer in 0..count {
            work.squares.call.check()?;
            layers.push(MultiplierLayer::new(work, layer, layers.last().map_or(0, |last| last.triples.end))?);
        }
        let pieces = work.pieces(0..work.plan.own().len()).map(|slots| (slots, None)).collect();
        Ok(Self { layers, pieces, owed: 0, best: i64::MIN, stalls: 0, pace: 1.0 })
    }

    /// Matches this member's pairs under the Lagrangian costs. Returns the matchings, their total cost, and whether any
    /// cost left its range.
    fn solve(&mut self, work: &Workspace<'_>) -> Outcome<(Vec<u32>, [i64; 2])> {
        let (squares, device) = (work.squares, work.squares.device);
        let (mut mates, mut total) = (Vec::with_capacity(work.plan.own().len() * squares.side), 0);
        let overflows = zeros(device, ElementType::U32, 1)?;
        for (slots, prices) in &mut self.pieces {
            device.exclusive(|| {
                let costs = work.levels.write(squares, slots.clone())?;
                for layer in &self.layers {
                    let (frame, roles) = (squares.frame(slots.len()), layer.roles.arg());
                    let (costs, overflows) = (costs.arg(), overflows.arg());
                    run!(
                        device,
                        slots.len(),
                        apply_pool(frame, layer.pool(), roles, slots.start, costs, overflows, device.shape())
                    )?;
                }
                let solved = squares.solve(&costs, slots.len(), prices.as_ref())?;
                *prices = Some(squares.prices(&solved)?);
                total += solved.costs.to_vec()?.iter().sum::<i64>();
                mates.extend(squares.download(solved.column_of_row.buffer())?);
                Outcome::Ok(())
            })?;
        }
        Ok((mates, [total, overflows.to_vec::<u32>()?[0].into()]))
    }

    /// Takes a subgradient step. Returns the subgradient's squared length and the new Σ μ, both summed over the team.
    fn step(
        &self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        [mates, backs]: &[Buffer; 2],
        step: i32,
    ) -> Outcome<[i64; 2]> {
        let (squares, device) = (work.squares, work.squares.device);
        let sums = device.exclusive(|| {
            let sums = Buffer::new(
                device,
                ElementType::I64,
                2 * self.layers.last().map_or(0, |last| last.triples.end),
            )?;
            for layer in &self.layers {
                squares.call.check()?;
                let (count, earlier) = (layer.triples.len(), layer.triples.start);
                let (frame, matchings) = (
                    squares.frame(count),
                    MatchingsLaunch::new(mates.arg(), backs.arg(), layer.places.arg()),
                );
                run!(
                    device,
                    count,
                    step_pool(frame, matchings, step, layer.pool(), earlier, sums.arg(), device.shape())
                )?;
            }
            Outcome::Ok(sums.to_vec::<i64>()?)
        })?;
        let counted = || self.layers.iter().flat_map(|layer| layer.triples.clone().take(layer.counted));
        let sums = communicator
            .all_reduce_sums(&[0, 1].map(|which| counted().map(|triple| sums[2 * triple + which]).sum()))?;
        Ok([sums[0], sums[1]])
    }
}

/// All-gathers the matchings of all pairs onto this member's device, from rows to columns and back.
fn gathered(work: &Workspace<'_>, communicator: &mut Communicator<'_>, own: &[u32]) -> Outcome<[Buffer; 2]> {
    let (squares, device) = (work.squares, work.squares.device);
    let mates = if communicator.team.size() == 1 {
        squares.upload(own)?
    } else {
        let all = communicator.all_gather(own.to_vec())?;
        for (message, share) in all.iter().zip(&work.plan.shares) {
            communicator.require_matchings(message, share.len(), squares.side)?;
        }
        squares.upload(&all.concat())?
    };
    let backs = zeros(device, ElementType::U32, mates.len())?;
    run!(device, mates.tiles(), invert_matchings(mates.arg(), squares.side, backs.arg(), device.shape()))?;
    Ok([mates, backs])
}

impl Bounder for Subgradient {
    fn patience(&self) -> usize {
        4 * STALLS
    }

    fn round(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        cost: i64,
    ) -> Outcome<Option<Round>> {
        let (mates, sums) = self.solve(work)?;
        let sums = communicator.all_reduce_sums(&sums)?;
        if sums[1] > 0 {
            return Ok(None);
        }
        let bound = sums[0] - self.owed;
        self.stalls = if bound > self.best { 0 } else { self.stalls + 1 };
        self.best = self.best.max(bound);
        if self.stalls == STALLS {
            (self.stalls, self.pace) = (0, self.pace / 2.0);
        }

        let matchings = gathered(work, communicator, &mates)?;
        let [length, _] = self.step(work, communicator, &matchings, 0)?;
        let step = (self.pace * (cost - bound) as f64 / length.max(1) as f64).clamp(1.0, f64::from(TOP / 2));
        [_, self.owed] = self.step(work, communicator, &matchings, step as i32)?;
        Ok(Some(Round { bound, mates: Some(mates) }))
    }
}
