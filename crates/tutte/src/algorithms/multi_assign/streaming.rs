//! The pairwise bound, and the streaming Lagrangian relaxation of triples. Both make their matrices a piece at a time.
//!
//! The triples of layer 0 share no pair, so their least costs add up to a bound. For any u, a triple costs
//! at least Σ u + the best matching of j with k at `qr[j, k] + min over i of (pq[i, j] + pr[i, k] − u[i])`.
//! Each round moves u along its subgradient. Only u and the matchings' prices are kept between rounds.

use std::ops::Range;

use tutte_kernels::algorithms::multi_assign::streaming::{apply_multipliers, start_triples, step_triples};

use super::solve::{Bounder, Round, Workspace};
use super::squares::{Matrix, Product};
use super::tuning::{FIRST_STEP, STEP_DECAY};
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::team::Communicator;
use crate::{Assignment, ElementType, Result};

pub(super) struct Streaming {
    /// The number of this member's triples that are bounded as triples, and not pair by pair.
    triples: usize,
    /// The bound on this member's other pairs, once it is known.
    loose: Option<i64>,
    pieces: Vec<Piece>,
}

struct Piece {
    slots: Range<usize>,
    multipliers: Buffer,
    prices: Buffer,
    /// Each triple's best bound so far, and its step size.
    bounds: Vec<i64>,
    steps: Vec<f64>,
}

impl Streaming {
    pub fn new(triples: usize) -> Self {
        Self { triples, loose: None, pieces: Vec::new() }
    }

    /// Solves every pair on its own, and returns the sum over those in no triple.
    fn start(&mut self, work: &Workspace<'_>, cost: i64) -> Outcome<i64> {
        // The bases may have left a triple's pairwise bound near zero, so its step size needs a floor.
        let least = 3 * cost / (2 * work.plan.shares.iter().map(Vec::len).sum::<usize>() as i64);
        let (squares, mut loose) = (work.squares, 0);
        for slots in
            work.pieces(0..3 * self.triples).chain(work.pieces(3 * self.triples..work.plan.own().len()))
        {
            squares.device.exclusive(|| {
                let solved = squares.solve(&work.levels.write(squares, slots.clone())?, slots.len(), None)?;
                if slots.start < 3 * self.triples {
                    self.pieces.push(Piece::new(work, slots, &solved, least)?);
                } else {
                    loose += solved.costs.to_vec()?.iter().sum::<i64>();
                }
                Outcome::Ok(())
            })?;
        }
        Ok(loose)
    }
}

impl Bounder for Streaming {
    fn round(
        &mut self,
        work: &Workspace<'_>,
        communicator: &mut Communicator<'_>,
        cost: i64,
    ) -> Outcome<Option<Round>> {
        let loose = match self.loose {
            None => self.start(work, cost)?,
            Some(loose) => {
                for piece in &mut self.pieces {
                    work.squares.device.exclusive(|| piece.step(work))?;
                }
                loose
            }
        };
        self.loose = Some(loose);
        let of_triples: i64 = self.pieces.iter().flat_map(|piece| &piece.bounds).sum();
        Ok(Some(Round { bound: communicator.all_reduce_sum(loose + of_triples)?, mates: None }))
    }
}

impl Piece {
    fn new(work: &Workspace<'_>, slots: Range<usize>, solved: &Assignment<i64>, least: i64) -> Result<Self> {
        let (device, side) = (work.squares.device, work.squares.side);
        let multipliers = Buffer::new(device, ElementType::I32, slots.len() / 3 * side)?;
        let prices = Buffer::new(device, ElementType::I64, multipliers.len())?;
        let [rows, columns] = [&solved.row_duals, &solved.column_duals].map(|duals| duals.buffer().arg());
        run!(
            device,
            prices.tiles(),
            start_triples(rows, columns, side, multipliers.arg(), prices.arg(), device.shape())
        )?;
        let bounds: Vec<i64> = solved.costs.to_vec()?.chunks(3).map(|three| three.iter().sum()).collect();
        let steps = bounds.iter().map(|&bound| FIRST_STEP * bound.max(least) as f64 / side as f64).collect();
        Ok(Self { slots, multipliers, prices, bounds, steps })
    }

    fn step(&mut self, work: &Workspace<'_>) -> Outcome<()> {
        let (squares, count) = (work.squares, self.bounds.len());
        let (device, shape) = (squares.device, squares.device.shape());
        let (triples, output) = (&work.levels.write(squares, self.slots.clone())?, squares.allocate(count)?);
        run!(
            device,
            squares.cubes(count),
            apply_multipliers(
                squares.lanes,
                squares.frame(count),
                self.multipliers.arg(),
                triples.arg(),
                shape
            )
        )?;
        let (right, made) = (Matrix::OfThree(triples, 2), Matrix::Alone(&output));
        let product =
            Product { triples, base: 1, left: 0, left_is_transposed: true, right, output: made, divisor: 1 };
        squares.multiply(count, &product)?;
        let solved = squares.solve(&output, count, Some(&self.prices))?;
        self.prices = squares.prices(&solved)?;

        for ((bound, step), found) in self.bounds.iter_mut().zip(&mut self.steps).zip(solved.costs.to_vec()?)
        {
            *bound = found.max(*bound);
            *step *= STEP_DECAY;
        }
        let steps = squares.upload(&self.steps.iter().map(|step| step.ceil() as u32).collect::<Vec<_>>())?;
        let (mates, multipliers) = (solved.column_of_row.buffer(), self.multipliers.arg());
        Ok(run!(
            device,
            mates.len().div_ceil(shape.units),
            step_triples(squares.frame(count), triples.arg(), mates.arg(), steps.arg(), multipliers, shape)
        )?)
    }
}
