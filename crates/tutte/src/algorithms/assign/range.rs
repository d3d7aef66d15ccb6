//! Overflow analysis: finds the range of a batch's costs, and picks a working type that no sum can overflow.
//!
//! With every cost within ±C, a free column or a limit keeps every dual and distance within a few C.
//! Forbidden pairs can instead force a path through all n rows, and each adds up to 2C.

use cubecl::prelude::InputScalar;
use tutte_kernels::algorithms::assign::Exit;
use tutte_kernels::algorithms::assign::survey::{self, BitsLaunch};

use super::solve::SolveOptions;
use super::tuning;
use crate::costs::{CostView, Number, Stack, forbidding, greatest, is_whole};
use crate::device::{Buffer, run};
use crate::ops::{first_bad, read_one};
use crate::tensor::position;
use crate::{Backend, ElementType, Error, Result};

/// Intermediate values stay within this many C, or with forbidden pairs within twice that for each row.
const HEADROOM: f64 = 16.0;

/// How many times the costs' magnitude a dual or a distance can be.
pub(super) fn headroom(pairs: usize, is_sparse: bool) -> f64 {
    if is_sparse { 2.0 * HEADROOM * pairs as f64 } else { HEADROOM }
}

/// The limit to work with, negated if maximising, for so many pairs with costs of this magnitude. Without one, the flag says
/// whether the matching may be partial.
pub(super) fn settle_limit(question: &SolveOptions, pairs: usize, costs: f64) -> (Option<Number>, bool) {
    let mut limit = question.limit.map(|limit| limit.negated_if(question.maximize));
    // Past what any path can cost, a limit only asks for as many pairs as possible.
    let beyond = (HEADROOM * pairs as f64 * costs).min(f64::MAX);
    let unlimited = limit.take_if(|limit| limit.real() > beyond).is_some();
    // Below every cost, any limit gives the same empty matching.
    let floor = (-2.0 * costs - 1.0).max(f64::MIN);
    let limit = limit.map(|limit| match limit {
        Number::Whole(limit) => Number::Whole(limit.max(floor as i128)),
        Number::Real(limit) => Number::Real(limit.max(floor)),
    });
    (limit, question.partial || unlimited)
}

/// As [`settle_limit`], for a ranking, in which smaller matchings follow the largest. A limit that is far from the costs is
/// brought to where it still outweighs them, and so orders all matchings alike.
pub(super) fn clamp_limit(question: &SolveOptions, pairs: usize, costs: f64) -> (Option<Number>, bool) {
    let beyond = (HEADROOM * pairs as f64 * costs).max(f32::MIN_POSITIVE.into());
    let limit = question.limit.map(|limit| match limit.negated_if(question.maximize) {
        Number::Whole(limit) => Number::Whole(limit.clamp(-beyond.ceil() as i128, beyond.ceil() as i128)),
        Number::Real(limit) => Number::Real(limit.clamp(-beyond, beyond)),
    });
    (limit, question.partial && limit.is_none())
}

/// The working type and the bounds of a solve. Costs are taken as minimised, so negated if maximising.
#[derive(Clone, Copy)]
pub(super) struct WorkingRange {
    /// The type to work in.
    pub work: ElementType,
    /// Whether the type of the totals holds every sum. If not, only [`scaling`](super::scaling) can solve.
    pub fits: bool,
    /// Whether any cost has a value that forbids its pair, and whether any pair may be forbidden, by value or by mask.
    pub is_gated: bool,
    pub is_sparse: bool,
    pub exit: Exit,
    /// The cost limit, or zero unless `exit` is [`Exit::AtLimit`].
    pub limit: Number,
    /// A lower bound on the costs, and an upper bound on the magnitude of the costs and the limit.
    pub least: f64,
    pub magnitude: f64,
    /// How far, in total, the forest may move the duals of rows that have no augmenting path.
    pub most_drift: f64,
    /// Costs nearer to zero than this may lose bits, since wgpu's drivers may flush subnormal floats to zero.
    /// The field is zero unless some non-zero cost, or a non-zero limit, is that small.
    pub tiny: f64,
}

impl WorkingRange {
    pub fn new(stack: &Stack, question: &SolveOptions) -> Result<Self> {
        let ([_, rows, columns], bits) = (stack.shape(), Bits::of(stack)?);
        let pairs = rows.min(columns).max(1);
        let tiny = match (stack.device().info().backend, question.total) {
            (Backend::Wgpu, ElementType::F32) => (f32::MIN_POSITIVE / f32::EPSILON).into(),
            (Backend::Wgpu, ElementType::F64) => f64::MIN_POSITIVE / f64::EPSILON,
            _ => 0.0,
        };
        let (mut sides, has_tiny_cost) = bits.survey(stack, tiny)?;
        if question.maximize {
            sides.reverse();
        }
        let [losing, gaining] = sides;
        let is_gated = losing.passes_gate && !stack.computed;
        let (highest, lowest) = (if is_gated { losing.below_gate } else { losing.all }, gaining.all);
        if losing.all.is_nan() || !highest.is_finite() || !lowest.is_finite() {
            return Err(bits.refusal(stack, question)?);
        }

        let (is_sparse, costs) = (stack.mask.is_some() || is_gated, highest.max(lowest));
        let (limit, is_partial) = settle_limit(question, pairs, costs);
        let exit = match limit {
            Some(_) => Exit::AtLimit,
            None if is_sparse && is_partial => Exit::LastResort,
            None => Exit::Never,
        };
        let limit = limit.unwrap_or(Number::Real(0.0));

        let paths = headroom(pairs, is_sparse && exit != Exit::AtLimit);
        let magnitude = costs.max(limit.real().abs());
        let narrow = is_whole(question.total) && magnitude * paths < greatest(ElementType::I32);
        Ok(Self {
            work: if narrow { ElementType::I32 } else { question.total },
            fits: magnitude * paths.max(2.0 * pairs as f64) <= greatest(question.total),
            is_gated,
            is_sparse,
            exit,
            limit,
            least: -lowest,
            magnitude,
            most_drift: magnitude * paths / HEADROOM,
            tiny: if has_tiny_cost || (limit.real() != 0.0 && limit.real().abs() < tiny) {
                tiny
            } else {
                0.0
            },
        })
    }

    pub fn has_tiny_limit(&self) -> bool {
        self.exit == Exit::AtLimit && self.limit.real().abs() < self.tiny
    }
}

fn float_bits(value: f64, element: ElementType) -> i64 {
    if element == ElementType::F32 { (value as f32).to_bits().into() } else { value.to_bits() as i64 }
}

/// The greatest magnitudes on one side of zero: below the forbidding value (the *gate*), and overall. `all` is NaN if
/// any cost is.
struct Extent {
    below_gate: f64,
    all: f64,
    passes_gate: bool,
}

/// The costs as [`tutte_kernels::algorithms::assign::survey`] sees them.
struct Bits {
    number: ElementType,
    bits: ElementType,
    flip: i64,
    infinite: i64,
    /// The magnitudes of the type's greatest value and of its negative.
    gates: [i64; 2],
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
        let gates = match forbidding(stack.view.buffer.element()) {
            Number::Whole(gate) => [gate as i64, !-gate as i64],
            Number::Real(gate) => [float_bits(gate, number); 2],
        };
        Ok(Self { number, bits, flip, infinite, gates })
    }

    fn scalar(&self, bits: i64) -> InputScalar {
        InputScalar::new(bits, self.bits.storage())
    }

    /// An upper bound on the magnitude that has these bits.
    fn magnitude(&self, bits: i64) -> f64 {
        match self.number {
            ElementType::F32 => f32::from_bits(bits as u32).into(),
            ElementType::F64 => f64::from_bits(bits as u64),
            _ => (bits as f64 * (1.0 + 1e-15)).ceil() + 1.0,
        }
    }

    /// The extents of the positive and of the negative costs, and whether a cost lies between zero and ±`tiny`.
    fn survey(&self, stack: &Stack, tiny: f64) -> Result<([Extent; 2], bool)> {
        let seeks_tiny = tiny > 0.0;
        let per_cube = if seeks_tiny { 6 } else { 4 };
        let (device, entries) = (stack.device(), stack.shape().iter().product::<usize>());
        let width = tuning::assign_shape(entries, device).1;
        let most_each = device.shape().units * (device.limits().launch_budget as usize / 4);
        let cubes =
            device.shape().tiles(entries).min(device.resident_cubes()).max(entries.div_ceil(most_each));
        let found = device.exclusive(|| {
            let found = Buffer::new(device, self.bits, per_cube * cubes)?;
            let types = [stack.view.buffer.storage(), self.number.storage(), self.bits.storage()];
            let [positive, negative] = self.gates.map(|gate| self.scalar(gate));
            let bits = BitsLaunch::new(
                self.scalar(self.flip),
                positive,
                negative,
                self.scalar(float_bits(tiny, self.number)),
            );
            run!(
                device,
                cubes,
                survey::survey_costs(
                    width,
                    stack.arg(CostView::default()),
                    bits,
                    found.arg(),
                    seeks_tiny,
                    device.shape(),
                    types
                )
            )?;
            match self.bits {
                ElementType::I32 => Ok(found.to_vec::<i32>()?.into_iter().map(i64::from).collect()),
                _ => found.to_vec::<i64>(),
            }
        })?;
        let top = |place: usize| found.iter().skip(place).step_by(per_cube).copied().max().unwrap_or(0);
        let extents = [0, 1].map(|side| Extent {
            below_gate: self.magnitude(top(2 * side)),
            all: self.magnitude(top(2 * side + 1)),
            passes_gate: top(2 * side + 1) >= self.gates[side],
        });
        Ok((extents, seeks_tiny && top(4) > 0))
    }

    /// The error for the first cost that is not finite, and is not the infinity that forbids.
    fn refusal(&self, stack: &Stack, question: &SolveOptions) -> Result<Error> {
        let (device, view) = (stack.device(), &stack.view);
        let forbidding = if question.maximize { self.infinite ^ self.flip } else { self.infinite };
        let allowed = self.scalar(if stack.computed { 0 } else { forbidding });
        let types = [view.buffer.storage(), self.number.storage(), self.bits.storage()];
        let found = first_bad(device, |findings| {
            run!(
                device,
                device.shape().tiles(view.shape.iter().product()),
                survey::find_outlier(
                    1,
                    stack.arg(CostView::default()),
                    self.scalar(self.flip),
                    self.scalar(self.infinite - 1),
                    allowed,
                    findings.arg(),
                    device.shape(),
                    types
                )
            )
        })?;
        let position = position(&view.shape, found.unwrap_or(0));
        let place = position.iter().zip(&view.strides).map(|(index, stride)| index * stride).sum();
        Ok(Error::Cost { position, value: read_one(&view.buffer, place)?.to_f64()?[0] })
    }
}
