//! The memory plan: chooses the bound, its layers and the size of a piece, before anything is allocated.

use tutte_kernels::algorithms::multi_assign::subgradient::PLACES;

use super::plan::PairSchedule;
use super::problem::{HostValues, MultiProblem};
use super::search::batch_size;
use super::squares::SquareMatrices;
use super::tuning;
use super::tuning::{ASCENT_LAYERS, FEW_SETS, SUBGRADIENT_LAYERS};
use super::{MultiBound, MultiOptions};
use crate::Result;
use crate::call::{Budget, Outcome};
use crate::team::Communicator;

/// The matrices in the smallest piece: those of one triple.
const LEAST_PIECE: usize = 3;

/// The total bytes allowed for rounding up the many small buffers.
const SLACK: u64 = 32 << 10;

#[derive(Clone, Copy)]
pub(super) struct MemoryPlan {
    pub bound: MultiBound,
    pub layers: usize,
    /// The matrices that are made and solved at a time: a multiple of three.
    pub piece: usize,
    /// The most groups that the search may grow to.
    pub most_groups: usize,
}

/// In bytes: what stays allocated, and the largest buffer in that.
#[derive(Clone, Copy)]
struct Need {
    total: u64,
    largest: u64,
}

struct Needs<'a> {
    problem: &'a MultiProblem,
    plan: &'a PairSchedule,
    squares: &'a SquareMatrices<'a>,
    budget: Budget,
}

pub(super) fn choose(
    problem: &MultiProblem,
    plan: &PairSchedule,
    squares: &SquareMatrices<'_>,
    options: &MultiOptions,
    communicator: &mut Communicator<'_>,
) -> Outcome<MemoryPlan> {
    let budget = squares.call.budget(squares.device)?.shared_by(communicator.team.neighbours());
    let (needs, all) = (Needs { problem, plan, squares, budget }, plan.layers());
    let mut fitting = |bound, most: usize| {
        let fits = |&layers: &usize| needs.require(bound, layers).is_ok();
        communicator.all_reduce_min((1..=most.min(all)).rev().find(fits).unwrap_or(0))
    };
    let ascent_layers = if problem.sets <= FEW_SETS { all } else { ASCENT_LAYERS };
    let (bound, layers) = match options.bound {
        _ if all == 0 => (MultiBound::Pairwise, 0),
        Some(bound @ MultiBound::Ascent) => (bound, fitting(bound, ascent_layers)?.max(1)),
        Some(bound @ MultiBound::Subgradient) => (bound, fitting(bound, SUBGRADIENT_LAYERS)?.max(1)),
        Some(bound) => (bound, 1),
        None => match fitting(MultiBound::Ascent, ascent_layers)? {
            layers if layers >= all.min(2) => (MultiBound::Ascent, layers),
            // The subgradient is weak on costs with no structure, and stored ones may be such.
            _ if !matches!(*problem.values, HostValues::Points { .. }) => (MultiBound::Streaming, 1),
            _ => match fitting(MultiBound::Subgradient, SUBGRADIENT_LAYERS)? {
                layers if layers >= all.min(2) => (MultiBound::Subgradient, layers),
                _ => (MultiBound::Streaming, 1),
            },
        },
    };
    let mut spare = needs.require(bound, layers)?;
    let (first, wanted) = problem.groups().into_inner();
    let axes = if let HostValues::Points { dimensions, .. } = *problem.values { dimensions } else { 1 };
    let affordable = first.saturating_add((spare / 2 / needs.of_group()) as usize);
    let most_groups = (wanted.min(affordable).min(MultiProblem::MAX_SIDE))
        .min(squares.device.limits().launch_budget as usize / (axes + 1));
    spare -= (most_groups - first) as u64 * needs.of_group();
    let most = tuning::piece_bytes(squares.device).min(squares.device.largest_indexed());
    let piece = (LEAST_PIECE as u64 + spare / needs.of_piece(1)).min(most / needs.matrices(1)) as usize;
    Ok(MemoryPlan {
        bound,
        layers,
        piece: communicator.all_reduce_min(piece.max(LEAST_PIECE) / 3 * 3)?,
        most_groups: communicator.all_reduce_min(most_groups)?,
    })
}

impl Needs<'_> {
    fn matrices(&self, count: usize) -> u64 {
        4 * count as u64 * self.squares.area() as u64
    }

    /// The bytes needed to solve `count` matrices: their duals, matchings and scratch.
    fn solving(&self, count: usize) -> u64 {
        count as u64 * (96 * self.squares.stride as u64 + 128)
    }

    /// The bytes of a piece of `count` matrices. Streaming keeps a min-plus product beside each triple's three.
    fn of_piece(&self, count: usize) -> u64 {
        rounded_up(self.matrices(count).div_ceil(3) * 4 + self.solving(count))
    }

    /// The bytes that the search needs for each group beyond the side: its items, and its row in one matrix.
    fn of_group(&self) -> u64 {
        rounded_up(4 * (self.problem.sets + self.squares.stride) as u64 + 96)
    }

    /// The bytes of the budget left after the bound and the smallest piece, or an error if those do not fit.
    fn require(&self, bound: MultiBound, layers: usize) -> Result<u64> {
        let (common, own) = (self.common(), self.of_bound(bound, layers));
        let needed = rounded_up(common.total + own.total) + self.of_piece(LEAST_PIECE) + SLACK;
        let spare = self.budget.require(needed)?;
        self.squares.device.require_indexed(common.largest.max(own.largest)).map(|()| spare)
    }

    /// The memory needed with any bound: the quantized costs and the local search.
    fn common(&self) -> Need {
        let (sets, side, own) = (self.problem.sets, self.squares.side, self.plan.own().len());
        let (levels, table) = match &*self.problem.values {
            HostValues::Points { dimensions, .. } => {
                ((4 * sets * dimensions * self.squares.stride) as u64, sets)
            }
            _ => (self.matrices(own), self.problem.pairs()),
        };
        let groups = *self.problem.groups().start();
        let lists = 4 * table + 8 * own + batch_size(sets, groups) * (4 * sets * groups + 8 * own);
        let further = (groups - side) as u64 * self.of_group();
        Need { total: levels + lists as u64 + further, largest: levels.max(self.matrices(LEAST_PIECE)) }
    }

    fn of_bound(&self, bound: MultiBound, layers: usize) -> Need {
        let (plan, side, own) = (self.plan, self.squares.side as u64, self.plan.own().len());
        match bound {
            MultiBound::Pairwise => Need { total: 0, largest: 0 },
            // A piece may be one triple, whose two buffers are each rounded up.
            MultiBound::Streaming => Need { total: plan.triples as u64 * (12 * side + 1024), largest: 0 },
            MultiBound::Ascent => {
                let triples: Vec<_> = (0..layers)
                    .map(|layer| plan.layer(layer).filter(|triple| plan.owns(triple)).count())
                    .collect();
                let widest = triples.iter().copied().max().unwrap_or(0);
                let in_transit = if plan.shares.len() > 1 { own.max(2 * widest) } else { 0 };
                let stored = own + 3 * triples.iter().sum::<usize>() + 4 * widest + in_transit;
                Need {
                    total: self.matrices(stored) + self.solving(own),
                    largest: self.matrices(own.max(3 * widest)),
                }
            }
            MultiBound::Subgradient => {
                let triples =
                    (0..layers).map(|layer| plan.layer(layer).filter(|triple| plan.touches(triple)).count());
                let triples: Vec<_> = triples.map(|count| count as u64).collect();
                let (pool, mates) = (12 * PLACES as u64 * side, 4 * side * self.problem.pairs() as u64);
                let of_layers = triples.iter().map(|count| count * (2 * pool + 28) + 4 * own as u64 + 2048);
                let total =
                    of_layers.sum::<u64>() + own as u64 * (8 * side + 512 / LEAST_PIECE as u64) + 2 * mates;
                Need { total, largest: mates.max(pool * triples.iter().copied().max().unwrap_or(0)) }
            }
        }
    }
}

/// Adds the sixteenth by which the allocator's size classes may round a size up.
fn rounded_up(bytes: u64) -> u64 {
    bytes + bytes / 16
}
