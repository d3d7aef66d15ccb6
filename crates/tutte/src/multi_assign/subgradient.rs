//! The Lagrangian bound of Natu, Date and Nagi (2020).
//!
//! Two of the matches ij, jk and ik imply the third. For any multipliers μ ≥ 0 on such inequalities, the
//! pairs' best matchings, with μ added to the two and taken from the third, less Σ μ, are a bound. A round
//! takes a Polyak step. Each member keeps the multipliers of every triple that one of its pairs is in, so
//! only matchings are exchanged.

use tutte_kernels::multi_assign::subgradient::{MatchingsLaunch, PLACES, PoolLaunch, apply_pool, step_pool};
use tutte_kernels::multi_assign::{ELSEWHERE, TOP};

use super::crew::{Crew, Halting};
use super::solve::{Bounder, Round, Work};
use crate::buffer::Buffer;
use crate::kernel::{Portable, run};
use crate::primitives::zeros;
use crate::{ElementType, Result};

/// The step is halved after so many rounds without a better bound.
const STALLS: usize = 4;

pub(super) struct Subgradient {
    /// The triples that are kept here, and how many at their start are counted here.
    triples: usize,
    counted: usize,
    /// For each triple's pairs: the slots here, and the places among all members' pairs.
    slots: Buffer,
    places: Buffer,
    items: Buffer,
    multipliers: Buffer,
    prices: Option<Buffer>,
    /// Σ μ over the team.
    owed: i64,
    best: i64,
    stalls: usize,
    pace: f64,
}

impl Subgradient {
    pub fn new(work: &Work<'_>, layers: usize) -> Result<Self> {
        let Work { plan, squares, .. } = *work;
        let (mut triples, others): (Vec<_>, Vec<_>) = (0..layers)
            .flat_map(|layer| plan.layer(layer))
            .filter(|triple| triple.iter().any(|&pair| plan.slot(pair) != ELSEWHERE))
            .partition(|triple| plan.owns(triple));
        let counted = triples.len();
        triples.extend(others);
        let starts: Vec<_> = plan
            .shares
            .iter()
            .scan(0, |end, share| Some(std::mem::replace(end, *end + share.len())))
            .collect();
        let (slots, places): (Vec<_>, Vec<_>) = (triples.as_flattened().iter())
            .map(|&pair| (plan.slot(pair), (starts[plan.seat(pair).rank] + plan.seat(pair).slot) as u32))
            .unzip();
        let pool = || zeros(squares.device, ElementType::I32, triples.len() * 3 * PLACES * squares.side);
        Ok(Self {
            triples: triples.len(),
            counted,
            slots: squares.upload(&slots)?,
            places: squares.upload(&places)?,
            items: pool()?,
            multipliers: pool()?,
            prices: None,
            owed: 0,
            best: i64::MIN,
            stalls: 0,
            pace: 1.0,
        })
    }

    fn pool(&self) -> PoolLaunch<Portable> {
        PoolLaunch::new(self.items.arg(), self.multipliers.arg())
    }

    /// This member's matrices with the multipliers on them, and whether any cost left its range.
    fn tilted(&self, work: &Work<'_>) -> Result<(Buffer, bool)> {
        let (squares, device) = (work.squares, work.squares.device);
        let costs = work.levels.write(squares, 0..work.plan.own().len())?;
        let (overflows, frame) = (zeros(device, ElementType::U32, 1)?, squares.frame(self.triples));
        run!(
            device,
            self.triples,
            apply_pool(frame, self.pool(), self.slots.arg(), costs.arg(), overflows.arg(), device.shape())
        )?;
        Ok((costs, overflows.to_vec::<u32>()?[0] != 0))
    }

    /// Returns the team's squared length of the subgradient, and its Σ μ afterwards.
    fn step(&self, work: &Work<'_>, crew: &mut Crew<'_>, mates: &Buffer, step: i32) -> Halting<[i64; 2]> {
        let device = work.squares.device;
        let sums = device.exclusive(|| {
            let sums = Buffer::new(device, ElementType::I64, 2 * self.triples)?;
            let (frame, matchings) =
                (work.squares.frame(self.triples), MatchingsLaunch::new(mates.arg(), self.places.arg()));
            run!(
                device,
                self.triples,
                step_pool(frame, matchings, step, self.pool(), sums.arg(), device.shape())
            )?;
            sums.to_vec::<i64>()
        })?;
        let sums =
            crew.sums(&[0, 1].map(|which| sums[..2 * self.counted].iter().skip(which).step_by(2).sum()))?;
        Ok([sums[0], sums[1]])
    }
}

impl Bounder for Subgradient {
    fn patience(&self) -> usize {
        4 * STALLS
    }

    fn round(&mut self, work: &Work<'_>, crew: &mut Crew<'_>, cost: i64) -> Halting<Option<Round>> {
        let (squares, side) = (work.squares, work.squares.side);
        let (total, overflowed, solved) = squares.device.exclusive(|| {
            let (costs, overflowed) = self.tilted(work)?;
            let solved = squares.solve(&costs, work.plan.own().len(), self.prices.as_ref())?;
            self.prices = Some(squares.prices(&solved)?);
            Halting::Ok((solved.costs.to_vec()?.iter().sum(), overflowed, solved.column_of_row))
        })?;
        let sums = crew.sums(&[total, overflowed.into()])?;
        if sums[1] > 0 {
            return Ok(None);
        }
        let bound = sums[0] - self.owed;
        self.stalls = if bound > self.best { 0 } else { self.stalls + 1 };
        self.best = self.best.max(bound);
        if self.stalls == STALLS {
            (self.stalls, self.pace) = (0, self.pace / 2.0);
        }

        let mut both_ways =
            Vec::with_capacity(2 * side * work.plan.shares.iter().map(Vec::len).sum::<usize>());
        for (message, share) in crew.gather(squares.download(solved.buffer())?)?.iter().zip(&work.plan.shares)
        {
            crew.require_matchings(message, share.len(), side)?;
            for matching in message.chunks_exact(side) {
                both_ways.extend(matching.iter().copied().chain(super::search::inverse(matching)));
            }
        }
        let mates = squares.upload(&both_ways)?;
        let [length, _] = self.step(work, crew, &mates, 0)?;
        let step = (self.pace * (cost - bound) as f64 / length.max(1) as f64).clamp(1.0, f64::from(TOP / 2));
        [_, self.owed] = self.step(work, crew, &mates, step as i32)?;
        Ok(Some(Round { bound, mates: Some(solved) }))
    }
}
