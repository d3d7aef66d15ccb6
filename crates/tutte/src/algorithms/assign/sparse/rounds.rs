//! Bit scaling for sparse costs: each round solves exactly for the next bits, as [the dense one](super::super::scaling) does.
//!
//! Whole costs below 2⁵² take one round, and so do most in f32. A later round has only the pairs whose reduced cost the
//! remaining bits could make up for, which are few.

use super::phases::{Ending, Phases};
use super::{Bipartite, ExactDuals};
use crate::algorithms::assign::scaling::{finest_bit, first_digits, listed_digits, next_bits};
use crate::call::{Call, Interruption, Outcome};
use crate::costs::{self, Number};
use crate::device::Buffer;
use crate::ops::gather;
use crate::{ElementType, Error, Result, Tensor};

/// Levels have this many bits, unless paths turn out to be too long for that.
const LEVEL_BITS: i32 = 52;
/// The bits of a level and of the number of pairs together, with which no path is too long.
const SAFE_BITS: i32 = 56;
/// With n pairs and next bits below B, a column's loss for staying free is capped at 5nB, which outweighs those bits. A round then moves
/// no row's and column's duals by more than 12nB together, so a pair whose reduced cost is above 16nB can never be tight again.
const LOSS_CAP: i128 = 5;
const KEPT_BITS: i32 = 4;

/// Listed costs in which every row is to be matched.
pub(super) struct ScalingRounds<'a> {
    pub graph: Bipartite,
    /// Each pair's cost as it is stored, in the type of the totals.
    pub costs: Buffer,
    pub negated: bool,
    /// A bound on the costs' magnitude, and on the pairs of one problem's matching.
    pub magnitude: f64,
    pub most_pairs: usize,
    /// The columns' duals to start from, if the graph is square.
    pub prices: Option<Vec<Number>>,
    pub call: &'a Call,
}

/// The best matching that the rounds have found.
#[derive(Default)]
pub(in super::super) struct Matched {
    /// Each vertex's mate, or [`NO_VERTEX`](crate::NO_VERTEX).
    pub mates: Vec<u32>,
    /// The stored cost of each matched row, in order.
    pub paid: Vec<Number>,
}

/// What is known of that matching.
pub(in super::super) enum Proof {
    /// Every row is matched, and these are the vertices' duals.
    Duals(ExactDuals),
    /// The matching is a largest one, and alternating paths lead to these vertices from the free rows.
    Reached(Vec<bool>),
    Stopped(Interruption),
}

impl ScalingRounds<'_> {
    pub fn solve(&self) -> Result<(Matched, Proof)> {
        let mut matched = Matched::default();
        for level_bits in [LEVEL_BITS, SAFE_BITS - self.count_bits()] {
            match self.run(level_bits, &mut matched) {
                Ok(None) => {}
                Ok(Some(proof)) => return Ok((matched, proof)),
                Err(stop) => return Ok((matched, Proof::Stopped(stop.into_interruption()?))),
            }
        }
        Err(Error::TotalRange { what: "a column's dual", problem: None, element: ElementType::I64 })
    }

    fn count_bits(&self) -> i32 {
        self.most_pairs.next_power_of_two().ilog2() as i32
    }

    /// Keeps the best matching so far in `matched`. It gives no proof if the levels are too wide.
    fn run(&self, level_bits: i32, matched: &mut Matched) -> Outcome<Option<Proof>> {
        let (total, mut graph, mut costs) = (self.costs.element(), self.graph.clone(), self.costs.clone());
        let device = self.graph.device();
        let width = level_bits - self.count_bits() - KEPT_BITS - 1;
        let (mut levels, mut bits, mut left) =
            first_digits(&costs, self.magnitude, level_bits, self.negated)?;
        let mut level_bound = Number::Real(self.magnitude).take_bits_from(bits.start) as i64 + 1;
        let scaled = |mut price: Number| {
            price.take_bits_from(bits.start).clamp(-1 << level_bits, 1 << level_bits) as i64
        };
        let mut prices =
            self.prices.as_ref().map(|prices| Vec::from_iter(prices.iter().copied().map(scaled)));
        let (mut sums, mut offsets) = (ExactDuals::default(), vec![0i64; graph.vertices()]);
        loop {
            let is_first = matched.mates.is_empty();
            let call = if is_first { self.call.clone() } else { self.call.silent() };
            let mut phases =
                device.exclusive(|| Phases::new(&graph, &levels, level_bound, prices.take().as_deref()))?;
            let ending = phases.augment_all(&call);
            if is_first || matches!(ending, Ok(Ending::Full | Ending::Deficient)) {
                let mates = Tensor::<u32>::vector(gather(&phases.mates, &graph.rows)?);
                let chosen = mates.equal(&Tensor::vector(graph.columns.clone()))?.nonzero()?;
                (matched.mates, matched.paid) =
                    (phases.mates.to_vec()?, costs::download(&gather(&costs, chosen.buffer())?)?);
            }
            match ending? {
                Ending::Deficient => return Ok(Some(Proof::Reached(phases.reached_from_free_rows(&call)?))),
                Ending::Full => device.exclusive(|| phases.tighten_duals(&call))?,
                Ending::TooWide => return Ok(None),
            }
            let mut digits = phases.duals.to_vec::<i64>()?;
            digits.iter_mut().zip(&offsets).for_each(|(dual, offset)| *dual -= offset);
            sums.rounds.push((bits.start, digits));
            if left == i32::MIN
                || (total != ElementType::I64 && left <= finest_bit(total, matched.paid.iter()))
            {
                return Ok(Some(Proof::Duals(sums)));
            }

            let next = next_bits(total, left, width);
            let shift = (bits.start - next.start).min(62);
            let dual_at = |vertices: &Buffer| gather(&phases.duals, vertices).map(Tensor::<i64>::vector);
            let reduced = levels.sub(&dual_at(&graph.rows)?)?.sub(&dual_at(&graph.columns)?)?;
            let kept =
                reduced.less_equal((1 << (width + self.count_bits() + KEPT_BITS)) >> shift)?.nonzero()?;
            if !graph.is_square() {
                let cap = (LOSS_CAP * self.most_pairs as i128) << width;
                let loss = |&dual: &i64| (i128::from(dual) << shift).max(-cap) as i64;
                let duals = phases.duals.to_vec::<i64>()?;
                offsets.splice(graph.row_count.., duals[graph.row_count..].iter().map(loss));
            }
            drop(phases);
            level_bound = 1 << level_bits;
            (graph, costs, bits) = (graph.taken(kept.buffer())?, gather(&costs, kept.buffer())?, next);
            (levels, left) = listed_digits(&costs, bits.clone(), self.negated)?;
            let losses = gather(&Buffer::from_slice(device, &offsets)?, &graph.columns)?;
            let reduced = Tensor::<i64>::vector(gather(reduced.buffer(), kept.buffer())?);
            levels = reduced.mul(1 << shift)?.add(&levels)?.add(&Tensor::vector(losses))?;
        }
    }
}
