//! The range of a batch's costs, and from it a type that no sum can overflow.
//!
//! With every cost within ±C, a free column or a limit keeps every dual and distance within a few C.
//! Forbidden pairs can instead force a path through all n rows, and each adds up to 2C.

use cubecl::prelude::InputScalar;
use tutte_kernels::assign::Exit;
use tutte_kernels::assign::survey::{self, BitsLaunch};

use super::matrix::{Sight, Stack};
use super::number::{Number, greatest};
use super::solve::Question;
use crate::buffer::Buffer;
use crate::kernel::run;
use crate::primitives::{first_bad, read_one};
use crate::{ElementType, Error, Result};

/// Intermediate values stay within this many C, or with forbidden pairs within twice that for each row.
const HEADROOM: f64 = 16.0;

/// How to solve, in terms of costs that are to be minimised.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    /// The type to work in.
    pub work: ElementType,
    pub exit: Exit,
    /// Zero unless there is an exit at the limit.
    pub limit: Number,
    /// No cost is below the first, and no cost or limit is further from zero than the second.
    pub least: f64,
    pub magnitude: f64,
    /// How far the duals of rows that are cut off may be moved, in all.
    pub most_drift: f64,
}

impl Terms {
    pub fn new(stack: &Stack, question: &Question) -> Result<Self> {
        let ([_, rows, columns], real) = (stack.shape(), question.total != ElementType::I64);
        let (pairs, bits) = (rows.min(columns).max(1) as f64, Bits::of(stack)?);
        let mut sides = bits.survey(stack)?;
        if question.maximize {
            sides.reverse();
        }
        let [(highest, losing_infinity), (lowest, gaining_infinity)] = sides;
        if highest.is_nan() || lowest.is_nan() || gaining_infinity || (losing_infinity && stack.computed) {
            return Err(bits.refusal(stack, question, greatest(bits.number))?);
        }

        let (sparse, costs) = (stack.mask.is_some() || losing_infinity, highest.max(lowest));
        let mut limit = question.limit.map(|limit| limit.negated_if(question.maximize));
        // Past what any path can cost, a limit only asks for as many pairs as possible.
        let unlimited = limit.take_if(|limit| limit.real() > HEADROOM * pairs * costs).is_some();
        let exit = match limit {
            Some(_) => Exit::AtLimit,
            None if sparse && (question.partial || unlimited) => Exit::LastResort,
            None => Exit::Never,
        };
        // Below every cost, any limit gives the same empty matching.
        let floor = -2.0 * costs - 1.0;
        let limit =
            limit.map_or(
                Number::Real(0.0),
                |limit| if limit.real() < floor { Number::Real(floor) } else { limit },
            );

        let paths = if sparse && exit != Exit::AtLimit { 2.0 * HEADROOM * pairs } else { HEADROOM };
        let magnitude = costs.max(limit.real().abs());
        let most = greatest(question.total) / paths.max(2.0 * pairs);
        if costs > most {
            return Err(bits.refusal(stack, question, most)?);
        } else if magnitude * paths / 2.0 > greatest(question.total) {
            let expected = "small enough for sums with the costs not to overflow";
            return Err(Error::BadArgument {
                name: "the cost limit",
                value: question.limit.map_or(0.0, Number::real),
                expected,
            });
        }
        let narrow = !real && magnitude * paths < greatest(ElementType::I32);
        Ok(Self {
            work: if narrow { ElementType::I32 } else { question.total },
            exit,
            limit,
            least: -lowest,
            magnitude,
            most_drift: magnitude * paths / HEADROOM,
        })
    }

    /// What stands for a pair that is masked, and a column that is unreached.
    pub fn far(&self) -> InputScalar {
        match self.work {
            ElementType::I32 => Number::Whole(i32::MAX.into()),
            ElementType::I64 => Number::Whole(i64::MAX.into()),
            _ => Number::Real(f64::INFINITY),
        }
        .scalar(self.work)
    }
}

/// The costs as [`tutte_kernels::assign::survey`] sees them.
struct Bits {
    number: ElementType,
    bits: ElementType,
    flip: i64,
    infinite: i64,
}

impl Bits {
    fn of(stack: &Stack) -> Result<Self> {
        let number = stack.view.buffer.element().widened();
        let (bits, flip, infinite) = match number {
            ElementType::F32 => (ElementType::I32, i32::MIN.into(), f32::INFINITY.to_bits().into()),
            ElementType::F64 => (ElementType::I64, i64::MIN, f64::INFINITY.to_bits() as i64),
            whole => (whole, -1, -1),
        };
        stack.device().require(bits)?;
        Ok(Self { number, bits, flip, infinite })
    }

    fn scalar(&self, bits: i64) -> InputScalar {
        InputScalar::new(bits, self.bits.storage())
    }

    /// At least the magnitude that has these bits.
    fn magnitude(&self, bits: i64) -> f64 {
        match self.number {
            ElementType::F32 => f32::from_bits(bits as u32).into(),
            ElementType::F64 => f64::from_bits(bits as u64),
            _ => (bits as f64 * (1.0 + 1e-15)).ceil() + 1.0,
        }
    }

    /// For the positive costs and then the negative: the greatest magnitude that is not infinite, which
    /// is NaN if any is, and whether one is infinite.
    fn survey(&self, stack: &Stack) -> Result<[(f64, bool); 2]> {
        let (device, entries) = (stack.device(), stack.shape().iter().product::<usize>());
        let width = device.tuning().assign_shape(entries, device).1;
        let most_each = device.shape().units * (device.limits().launch_budget as usize / 4);
        let cubes =
            device.shape().tiles(entries).min(device.tuning().search_cubes).max(entries.div_ceil(most_each));
        let found = device.exclusive(|| {
            let found = Buffer::new(device, self.bits, 4 * cubes)?;
            let types = [stack.view.buffer.storage(), self.number.storage(), self.bits.storage()];
            let bits = BitsLaunch::new(self.scalar(self.flip), self.scalar(self.infinite));
            run!(
                device,
                cubes,
                survey::survey_costs(
                    width,
                    stack.arg(Sight::default()),
                    bits,
                    found.arg(),
                    device.shape(),
                    types
                )
            )?;
            match self.bits {
                ElementType::I32 => Ok(found.to_vec::<i32>()?.into_iter().map(i64::from).collect()),
                _ => found.to_vec::<i64>(),
            }
        })?;
        let top = |place: usize| found.iter().skip(place).step_by(4).copied().max().unwrap_or(0);
        Ok([0, 2].map(|side| (self.magnitude(top(side)), top(side + 1) == self.infinite)))
    }

    /// The error for the first cost that is not within ±`most`, and is not the infinity that forbids.
    fn refusal(&self, stack: &Stack, question: &Question, most: f64) -> Result<Error> {
        let (device, view) = (stack.device(), &stack.view);
        let bound = match self.number {
            ElementType::F32 if most < f32::MAX.into() => (most as f32).next_down().to_bits().into(),
            ElementType::F32 => f32::MAX.to_bits().into(),
            ElementType::F64 => most.to_bits() as i64,
            whole => (most * (1.0 - 1e-14) - 3.0).min(greatest(whole)) as i64,
        };
        let forbidding = if question.maximize { self.infinite ^ self.flip } else { self.infinite };
        let allowed = self.scalar(if stack.computed { 0 } else { forbidding });
        let types = [view.buffer.storage(), self.number.storage(), self.bits.storage()];
        let found = first_bad(device, |findings| {
            run!(
                device,
                device.shape().tiles(view.shape.iter().product()),
                survey::find_outlier(
                    1,
                    stack.arg(Sight::default()),
                    self.scalar(self.flip),
                    self.scalar(bound),
                    allowed,
                    findings.arg(),
                    device.shape(),
                    types
                )
            )
        })?;
        let position = view.position(found.unwrap_or(0));
        let place = position.iter().zip(&view.strides).map(|(index, stride)| index * stride).sum();
        let value = read_one(&view.buffer, place)?.to_f64()?[0];
        Ok(match value.is_finite() {
            true => Error::CostRange { position, value, most, element: question.total },
            false => Error::Cost { position, value },
        })
    }
}
