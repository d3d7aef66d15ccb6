//! Bit scaling (Gabow, 1985), for costs so far apart that one type cannot add them up: 10¹⁸ beside 0.5, say.
//!
//! Each round solves exactly for the next bits of the costs, as integers called *levels*. Its duals show what any other
//! matching would lose on those bits. A loss that all lower bits together cannot repay is capped, which keeps the same
//! matchings best and makes room for more bits. Bits that no cost has are skipped.

use std::ops::Range;

use tutte_kernels::algorithms::assign::scaling::{self, NumberFormat, POSITION_BIAS, RoundLaunch};
use tutte_kernels::algorithms::assign::{Exit, status};

use super::answers::Answers;
use super::range::{WorkingRange, headroom};
use super::solve::{SolveOptions, Solved, attempt};
use super::{AssignStatus, UNMATCHED};
use crate::call::Call;
use crate::costs::{self, CostView, Number, Stack};
use crate::device::{Buffer, run};
use crate::ops::{gather, zeros};
use crate::tensor::View;
use crate::{ElementType, Error, Result, Tensor};

/// The most levels held in memory at a time, unless one problem has more.
const LEVELS_AT_ONCE: usize = 1 << 25;

/// The cap on reduced costs is this many times what the next bits of all pairs can add up to. It then outweighs those
/// bits and the limit's, in either direction.
const CAP_FACTOR: usize = 5;

/// Solves again the problems that an `earlier` answer marks as coarse, or all problems if there is no such answer.
pub(super) fn solve(
    stack: &Stack,
    question: &SolveOptions,
    terms: &WorkingRange,
    earlier: Option<&Solved>,
    call: &Call,
) -> Result<Solved> {
    let (device, [problems, rows, columns]) = (stack.device(), stack.shape());
    let zero = Number::zero(question.total);
    let mut all = earlier.map_or_else(|| Ok(Answers::blank(stack.shape(), zero)), Answers::download)?;
    let is_coarse = |&problem: &u32| all.statuses[problem as usize] == status::COARSE;
    let coarse: Vec<_> = (0..problems as u32).filter(is_coarse).collect();
    for chosen in coarse.chunks((LEVELS_AT_ONCE / (rows * columns).max(1)).max(1)) {
        let found = Scaling::new(stack, question, terms, chosen)?.run(call)?;
        for (own, problem) in chosen.iter().map(|&problem| problem as usize).enumerate() {
            let is_optimal = found.statuses[own] == AssignStatus::Optimal as u32;
            for (side, len) in [rows, columns].into_iter().enumerate() {
                for (from, to) in (own * len..).zip(problem * len..).take(len) {
                    all.mates[side][to] = found.mates[side][from];
                    all.duals[side][to] =
                        if is_optimal { found.duals[side][from].negated_if(question.maximize) } else { zero };
                }
            }
            (all.totals[problem], all.statuses[problem]) = (found.totals[own], found.statuses[own]);
        }
    }
    all.upload(device, &stack.view.shape, question)
}

/// The integer type that holds the bits of a total, and how to read them as levels of the type `level`.
fn number_format(total: ElementType, level: ElementType) -> (ElementType, NumberFormat) {
    let level = 8 * level.size() as i32 - 1;
    match total {
        ElementType::F32 => (ElementType::I32, NumberFormat { fraction: 23, exponent: 8, level }),
        ElementType::F64 => (ElementType::I64, NumberFormat { fraction: 52, exponent: 11, level }),
        _ => (ElementType::I64, NumberFormat { fraction: 0, exponent: 0, level }),
    }
}

/// The `width` bit positions that a round takes, given that all remaining bits are below `top`.
pub(crate) fn next_bits(total: ElementType, top: i32, width: i32) -> Range<i32> {
    let least = if total == ElementType::I64 { 0 } else { i32::MIN };
    let top = top.max(-POSITION_BIAS);
    (top - width).max(least)..top
}

/// Downloads the position just above the costs' remaining bits, or `i32::MIN` if none remain.
fn read_left(left: &Buffer) -> Result<i32> {
    Ok(match left.to_vec::<u32>()?[0] {
        0 => i32::MIN,
        biased => biased as i32 - POSITION_BIAS,
    })
}

/// These bits of each cost, and the position just above the lower bits, or `i32::MIN` if there are none.
pub(crate) fn listed_digits(costs: &Buffer, bits: Range<i32>, negated: bool) -> Result<(Tensor<i64>, i32)> {
    let (device, (pattern, layout)) = (costs.device(), number_format(costs.element(), ElementType::I64));
    let (digits, left) =
        (Buffer::new(device, ElementType::I64, costs.len())?, zeros(device, ElementType::U32, 1)?);
    let (costs, shape) = (costs.clone().reinterpreted(pattern), device.shape());
    run!(
        device,
        digits.tiles(),
        scaling::listed_digits(
            costs.arg(),
            bits.start,
            bits.end,
            digits.arg(),
            left.arg(),
            negated,
            layout,
            shape,
            pattern.storage()
        )
    )?;
    Ok((Tensor::vector(digits), read_left(&left)?))
}

/// The highest `width` bits of costs within ±`magnitude`, their positions, and the position just above the lower bits.
pub(crate) fn first_digits(
    costs: &Buffer,
    magnitude: f64,
    width: i32,
    negated: bool,
) -> Result<(Tensor<i64>, Range<i32>, i32)> {
    let bits = next_bits(costs.element(), Number::Real(magnitude).top_bit(), width);
    // An integer's sign bits are taken in the first round.
    let high = if costs.element() == ElementType::I64 { i64::BITS as i32 } else { bits.end };
    let (digits, left) = listed_digits(costs, bits.start..high, negated)?;
    Ok((digits, bits, left))
}

/// The position below which bits are lost in the rounding of each of these floats.
pub(crate) fn finest_bit<'a>(total: ElementType, costs: impl Iterator<Item = &'a Number>) -> i32 {
    let Some(least) = costs.map(|cost| cost.real().abs()).min_by(f64::total_cmp) else { return i32::MAX };
    Number::Real(least * costs::epsilon(total) / 2.0).top_bit()
}

/// The bit-scaling rounds for some problems of a batch. Costs and duals are negated if maximising.
struct Scaling<'a> {
    stack: &'a Stack,
    question: &'a SolveOptions,
    terms: &'a WorkingRange,
    chosen: &'a [u32],
    levels: Stack,
    /// The bits that a round takes, and the cap on its reduced costs.
    width: i32,
    cap: i128,
}

impl<'a> Scaling<'a> {
    fn new(
        stack: &'a Stack,
        question: &'a SolveOptions,
        terms: &'a WorkingRange,
        chosen: &'a [u32],
    ) -> Result<Self> {
        let (device, [_, rows, columns]) = (stack.device(), stack.shape());
        let element = if device.supports(ElementType::I64) { ElementType::I64 } else { ElementType::I32 };
        let pairs = rows.min(columns).max(1);
        // A level is within a cap for each side's offset and one for the limit, and two rounds' worth of bits.
        let growth = (3 * CAP_FACTOR * pairs + 2) as f64 * headroom(pairs, terms.is_sparse);
        let width = (costs::greatest(element) / growth).log2() as i32;
        if width < 1 {
            let method = "so large an assignment of costs so far apart";
            return Err(Error::UnsupportedMethod { device: device.id().to_owned(), method, lacks: "i64" });
        }
        let view = View {
            buffer: Buffer::new(device, element, chosen.len() * rows * columns)?,
            start: 0,
            shape: vec![chosen.len(), rows, columns],
            strides: vec![rows * columns, columns, 1],
        };
        let sizes: Vec<_> = chosen.iter().map(|&problem| stack.size(problem as usize)).collect();
        let levels = Stack::new(view, false).ragged(&sizes)?;
        Ok(Self {
            stack,
            question,
            terms,
            chosen,
            levels,
            width,
            cap: ((CAP_FACTOR * pairs) as i128) << width,
        })
    }

    fn run(&self, call: &Call) -> Result<Answers> {
        let (zero, is_whole) = (Number::zero(self.question.total), self.question.total == ElementType::I64);
        let mut sums = Answers::blank(self.levels.shape(), zero).duals;
        let mut last = Answers::blank(self.levels.shape(), Number::Whole(0));
        // The limit's bits that are yet to be taken.
        let mut limit = if self.terms.exit == Exit::AtLimit { self.terms.limit } else { zero };
        let mut bits =
            next_bits(self.question.total, Number::Real(self.terms.magnitude).top_bit(), self.width);
        let mut shift = 0;
        loop {
            let [offsets, prices] = self.offsets_and_prices(&last, shift, limit.take_bits_from(bits.start));
            // An integer's sign bits are taken in the first round.
            let high = if is_whole && shift == 0 { i64::BITS as i32 } else { bits.end };
            let left = self.write_levels(&last, &offsets, bits.start..high, shift)?.max(limit.top_bit());
            last = self.solve_levels((shift > 0).then_some(&prices), call)?;
            for ((sums, duals), offsets) in sums.iter_mut().zip(&last.duals).zip(&offsets) {
                for ((sum, &dual), &offset) in sums.iter_mut().zip(duals).zip(offsets) {
                    *sum = sum.plus_shifted(dual.whole() - offset.whole(), bits.start);
                }
            }

            let paid = self.paid(&last)?;
            let is_stopped = last.statuses.iter().any(|&status| status > AssignStatus::Infeasible as u32);
            let exit = (self.terms.exit == Exit::AtLimit).then_some(&self.terms.limit);
            let is_fine = |paid: &Vec<Number>| {
                !is_whole && left <= finest_bit(self.question.total, paid.iter().chain(exit))
            };
            if is_stopped || left == i32::MIN || paid.iter().all(is_fine) {
                let total = |paid: &Vec<Number>| paid.iter().fold(zero, |sum, &cost| sum + cost);
                return Ok(Answers { duals: sums, totals: paid.iter().map(total).collect(), ..last });
            }
            let next = next_bits(self.question.total, left, self.width);
            (shift, bits) = ((bits.start - next.start).min(8 * self.element().size() as i32 - 2), next);
        }
    }

    fn element(&self) -> ElementType {
        self.levels.view.buffer.element()
    }

    /// The offset that each row and each column adds to its levels, and warm-start prices. An offset is minus what
    /// leaving that row or column unmatched would lose. The shorter side also subtracts the limit, so that a limit of
    /// zero serves every problem.
    ///
    /// Prices equal to the offsets would let most rows find their previous column at once. But rows and columns whose
    /// loss is capped must be matched, and if left to the end each would take a search through all ties. So their price
    /// is raised by half the cap.
    fn offsets_and_prices(&self, last: &Answers, shift: i32, limit_bits: i128) -> [[Vec<Number>; 2]; 2] {
        let (lens, has_limit) = (&self.levels.shape()[1..], self.terms.exit == Exit::AtLimit);
        let capped = |loss: i128| (loss << shift).clamp(-self.cap, self.cap);
        let mut offsets = Answers::blank(self.levels.shape(), Number::Whole(0)).duals;
        let mut prices = offsets.clone();
        for own in 0..self.chosen.len() {
            let size = self.levels.size(own);
            let places = |side: usize| own * lens[side]..own * lens[side] + size[side];
            let greatest = [0, 1].map(|side| {
                last.duals[side][places(side)].iter().map(|dual| dual.whole()).max().unwrap_or(0)
            });
            for side in 0..2 {
                let takes_limit = has_limit && side == usize::from(size[0] > size[1]);
                let common = if takes_limit { capped(greatest[0] + greatest[1]) - limit_bits } else { 0 };
                // A side that is always matched in full would only add a constant.
                let may_stay_out = has_limit || last.mates[side][places(side)].contains(&UNMATCHED);
                for place in places(side) {
                    let loss = capped(last.duals[side][place].whole() - greatest[side]);
                    let offset = if may_stay_out { loss + common } else { 0 };
                    offsets[side][place] = Number::Whole(offset);
                    prices[side][place] =
                        Number::Whole(offset + if loss == -self.cap { self.cap / 2 } else { 0 });
                }
            }
        }
        [offsets, prices]
    }

    /// Writes this round's levels. Returns the position just above the costs' remaining bits, or `i32::MIN` if none
    /// remain.
    fn write_levels(
        &self,
        last: &Answers,
        offsets: &[Vec<Number>; 2],
        bits: Range<i32>,
        shift: i32,
    ) -> Result<i32> {
        let (device, element, levels) = (self.stack.device(), self.element(), &self.levels.view.buffer);
        let (number, (pattern, layout)) = (self.question.total, number_format(self.question.total, element));
        let cost_view =
            CostView { negated: self.question.maximize, gated: self.terms.is_gated, flips_squares: false };
        let types = [self.stack.view.buffer.element(), number, pattern, element].map(ElementType::storage);
        device.exclusive(|| {
            let problems = Buffer::from_slice(device, self.chosen)?;
            let duals = costs::upload(device, element, &last.duals.concat())?;
            let offsets = costs::upload(device, element, &offsets.concat())?;
            let left = zeros(device, ElementType::U32, 1)?;
            let round = RoundLaunch::new(
                problems.arg(),
                duals.arg(),
                offsets.arg(),
                bits.start,
                bits.end,
                shift,
                Number::Whole(self.cap).scalar(element),
                costs::far(number),
                costs::far(element),
            );
            let (costs, shape) = (self.stack.arg(cost_view), device.shape());
            run!(
                device,
                levels.tiles(),
                scaling::next_levels(1, costs, round, levels.arg(), left.arg(), layout, shape, types)
            )?;
            read_left(&left)
        })
    }

    fn solve_levels(&self, prices: Option<&[Vec<Number>; 2]>, call: &Call) -> Result<Answers> {
        let Self { question, levels, .. } = self;
        let view = |prices: &[Vec<Number>; 2], side: usize| {
            let buffer = costs::upload(levels.device(), self.element(), &prices[side])?;
            let shape = levels.side_shapes()[side].clone();
            Result::Ok(View { buffer, start: 0, strides: vec![shape[1], 1], shape })
        };

        let round = SolveOptions {
            total: self.element(),
            maximize: false,
            limit: (self.terms.exit == Exit::AtLimit).then_some(Number::Whole(0)),
            partial: self.terms.exit == Exit::LastResort,
            saturate: false,
            warm_start: prices.map(|prices| Result::Ok([view(prices, 0)?, view(prices, 1)?])).transpose()?,
            method: question.method,
        };
        Answers::download(&attempt(levels, &round, WorkingRange::new(levels, &round)?, call)?.0)
    }

    /// Each problem's matched costs, as they are stored.
    fn paid(&self, found: &Answers) -> Result<Vec<Vec<Number>>> {
        let (([_, rows, _], strides), buffer) = (self.stack.view.stacked(), &self.stack.view.buffer);
        let places = |(own, &problem): (usize, &u32)| -> Vec<u32> {
            let pairs =
                found.mates[0][own * rows..][..rows].iter().enumerate().filter(|(_, mate)| **mate >= 0);
            let start = problem as usize * strides[0];
            pairs.map(|(row, &mate)| (start + row * strides[1] + mate as usize * strides[2]) as u32).collect()
        };
        let places: Vec<_> = self.chosen.iter().enumerate().map(places).collect();
        let all = gather(buffer, &Buffer::from_slice(buffer.device(), &places.concat())?)?;
        let mut all = costs::download(&all)?.into_iter();
        Ok(places.iter().map(|own| all.by_ref().take(own.len()).collect()).collect())
    }
}
