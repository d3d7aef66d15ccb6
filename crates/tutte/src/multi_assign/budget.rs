//! Chooses the bound, its layers and the size of a piece, before anything is allocated.

use tutte_kernels::multi_assign::subgradient::PLACES;

use super::crew::{Crew, Halting};
use super::plan::Plan;
use super::problem::{Problem, Values};
use super::search::batch_size;
use super::squares::Squares;
use super::{MultiBound, MultiOptions};
use crate::buffer::MAX_ELEMENTS;
use crate::{Error, Result};

/// The ascent's layers, for more sets than can have them all. On 50 sets of 50 points, 32 rounds leave a
/// gap of 0.7% with 6 layers and of 1.2% with 3.
const ASCENT_LAYERS: usize = 6;
const FEW_SETS: usize = 8;
const SUBGRADIENT_LAYERS: usize = 24;

/// The matrices of the least piece: a triple's.
const LEAST_PIECE: usize = 3;

/// What the many small buffers are rounded up by, in all.
const SLACK: u64 = 32 << 10;

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub bound: MultiBound,
    pub layers: usize,
    /// The matrices that are made and solved at a time: a multiple of three.
    pub piece: usize,
}

/// In bytes: what stays allocated, and the largest buffer in that.
#[derive(Clone, Copy)]
struct Need {
    total: u64,
    largest: u64,
}

struct Budget<'a> {
    problem: &'a Problem,
    plan: &'a Plan,
    squares: &'a Squares<'a>,
    asked: Option<u64>,
    /// What may be taken, and what is free.
    room: u64,
    free: u64,
}

pub(super) fn choose(
    problem: &Problem,
    plan: &Plan,
    squares: &Squares<'_>,
    options: &MultiOptions,
    crew: &mut Crew<'_>,
) -> Halting<Choice> {
    let free = squares.device.available_memory()? / crew.team.neighbours().max(1) as u64;
    let (asked, all) = (options.memory_budget, plan.layers());
    let budget =
        Budget { problem, plan, squares, asked, room: asked.map_or(free / 2, |bytes| bytes.min(free)), free };
    let mut fitting = |bound, most: usize| {
        let fits = |&layers: &usize| budget.require(bound, layers).is_ok();
        crew.least((1..=most.min(all)).rev().find(fits).unwrap_or(0))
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
            _ if !matches!(*problem.values, Values::Points { .. }) => (MultiBound::Streaming, 1),
            _ => match fitting(MultiBound::Subgradient, SUBGRADIENT_LAYERS)? {
                layers if layers >= all.min(2) => (MultiBound::Subgradient, layers),
                _ => (MultiBound::Streaming, 1),
            },
        },
    };
    let spare = budget.require(bound, layers)?;
    let most = squares.device.tuning().multi_piece_bytes(squares.device).min(budget.largest_buffer());
    let piece = (LEAST_PIECE as u64 + spare / budget.of_piece(1)).min(most / budget.matrices(1)) as usize;
    Ok(Choice { bound, layers, piece: crew.least(piece.max(LEAST_PIECE) / 3 * 3)? })
}

impl Budget<'_> {
    fn matrices(&self, count: usize) -> u64 {
        4 * count as u64 * self.squares.area() as u64
    }

    /// What it takes to solve so many matrices: their duals, matchings and scratch.
    fn solving(&self, count: usize) -> u64 {
        count as u64 * (96 * self.squares.stride as u64 + 128)
    }

    /// Streaming has a product beside each triple's matrices.
    fn of_piece(&self, count: usize) -> u64 {
        rounded_up(self.matrices(count).div_ceil(3) * 4 + self.solving(count))
    }

    fn largest_buffer(&self) -> u64 {
        self.squares.device.limits().largest_buffer.min(4 * MAX_ELEMENTS as u64)
    }

    /// The bytes that are left once the bound and the least piece have theirs.
    fn require(&self, bound: MultiBound, layers: usize) -> Result<u64> {
        let (common, own) = (self.common(), self.of_bound(bound, layers));
        let needed = rounded_up(common.total + own.total) + self.of_piece(LEAST_PIECE) + SLACK;
        let (device, largest) = (self.squares.device.id().to_owned(), common.largest.max(own.largest));
        match self.asked {
            Some(budget) if needed > budget => Err(Error::OverBudget { needed, budget }),
            _ if needed > self.free => Err(Error::OutOfMemory { device, needed, available: self.free }),
            _ if needed > self.room => Err(Error::OverBudget { needed, budget: self.room }),
            _ if largest > self.largest_buffer() => {
                Err(Error::BufferTooLarge { device, needed: largest, largest: self.largest_buffer() })
            }
            _ => Ok(self.room - needed),
        }
    }

    /// The levels and the search.
    fn common(&self) -> Need {
        let (sets, side, own) = (self.problem.sets, self.squares.side, self.plan.own().len());
        let (levels, table) = match &*self.problem.values {
            Values::Points { dimensions, .. } => ((4 * sets * dimensions * self.squares.stride) as u64, sets),
            _ => (self.matrices(own), self.problem.pairs()),
        };
        let lists = 4 * table + 8 * own + batch_size(sets, side) * (4 * sets * side + 8 * own);
        Need { total: levels + lists as u64, largest: levels.max(self.matrices(LEAST_PIECE)) }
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

/// The allocator's size classes.
fn rounded_up(bytes: u64) -> u64 {
    bytes + bytes / 16
}
