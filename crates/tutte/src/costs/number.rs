//! Costs and their totals on the host.

use std::ops::{Add, Mul, Sub};

use cubecl::prelude::InputScalar;

use super::Total;
use crate::device::Buffer;
use crate::device::threads::tabulate;
use crate::{Device, ElementType, Result};

/// A cost of either kind. Only those of one kind can be compared.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub(crate) fn of<D: Total>(total: D) -> Self {
        total.number()
    }

    /// Of the kind that this type's totals have.
    pub(crate) fn zero(element: ElementType) -> Self {
        if is_whole(element) { Self::Whole(0) } else { Self::Real(0.0) }
    }

    #[inline]
    pub(crate) fn whole(self) -> i128 {
        match self {
            Self::Whole(value) => value,
            Self::Real(value) => value as i128,
        }
    }

    #[inline]
    pub(crate) fn real(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    /// Past the type's range it is the greatest or the least whole number, or infinite.
    pub(crate) fn nearest<D: Total>(self) -> D {
        D::nearest(self)
    }

    /// The same, rounded down.
    pub(crate) fn at_most<D: Total>(self) -> D {
        match D::nearest(self) {
            above if above.number() > self => D::nearest(Self::Real((self.real() as f32).next_down().into())),
            below => below,
        }
    }

    /// Whether it is nearer to zero than the type's greatest value, at which sums of f64 saturate.
    pub(crate) fn fits(self, element: ElementType) -> bool {
        self < forbidding(element) && self.negated_if(true) < forbidding(element)
    }

    /// Whether it is the cost that stands for a forbidden pair on the host.
    #[inline]
    pub(crate) fn forbids(self) -> bool {
        self == Self::Whole(i64::MAX.into()) || self == Self::Real(f64::INFINITY)
    }

    #[inline]
    pub(crate) fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    #[inline]
    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The sum, and what its rounding has lost (Knuth's TwoSum).
    #[inline]
    pub(crate) fn two_sum(self, other: Self) -> (Self, f64) {
        let (Self::Real(one), Self::Real(other)) = (self, other) else { return (self + other, 0.0) };
        let sum = one + other;
        let taken = sum - one;
        (Self::Real(sum), (one - (sum - taken)) + (other - taken))
    }

    /// The compensated sum of numbers of the kind that this type's totals have.
    pub(crate) fn sum(element: ElementType, terms: impl Iterator<Item = Self>) -> Self {
        let (sum, lost) = terms.fold((Self::zero(element), 0.0), |(sum, all_lost), term| {
            let (sum, lost) = sum.two_sum(term);
            (sum, all_lost + lost)
        });
        if lost != 0.0 && lost.is_finite() { sum + Self::Real(lost) } else { sum }
    }

    /// The sum, rounded down.
    #[inline]
    pub(crate) fn at_most_plus(self, other: Self) -> Self {
        match self.two_sum(other) {
            (Self::Real(sum), lost) if lost < 0.0 => Self::Real(sum.next_down()),
            (sum, _) => sum,
        }
    }

    #[inline]
    pub(crate) fn at_most_minus(self, other: Self) -> Self {
        self.at_most_plus(other.negated_if(true))
    }

    /// The least power of two that is above its magnitude, as an exponent, or `i32::MIN` for zero.
    pub(crate) fn top_bit(self) -> i32 {
        match self {
            Self::Whole(0) | Self::Real(0.0) => i32::MIN,
            Self::Whole(value) => value.unsigned_abs().ilog2() as i32 + 1,
            Self::Real(value) => libm::ilogb(value).saturating_add(1),
        }
    }

    /// Takes away, exactly, as many times 2^`position` as it holds, and returns how many that is.
    pub(crate) fn take_bits_from(&mut self, position: i32) -> i128 {
        let count = match *self {
            Self::Whole(value) => value / (1 << position),
            Self::Real(value) => libm::scalbn(value, -position) as i128,
        };
        *self = self.plus_shifted(-count, position);
        count
    }

    /// Adds `count` × 2^`position`. A float stays finite.
    pub(crate) fn plus_shifted(self, count: i128, position: i32) -> Self {
        match self {
            Self::Whole(value) => Self::Whole(value + (count << position)),
            Self::Real(value) => {
                Self::Real((value + libm::scalbn(count as f64, position)).clamp(f64::MIN, f64::MAX))
            }
        }
    }

    pub(crate) fn negated_if(self, negated: bool) -> Self {
        match self {
            Self::Whole(value) if negated => Self::Whole(-value),
            Self::Real(value) if negated => Self::Real(-value),
            _ => self,
        }
    }

    /// It must fit the type.
    pub(crate) fn scalar(self, element: ElementType) -> InputScalar {
        match self {
            Self::Whole(value) => InputScalar::new(value as i64, element.storage()),
            Self::Real(value) => element.scalar(value),
        }
    }
}

impl Add for Number {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(one), Self::Whole(other)) => Self::Whole(one + other),
            _ => Self::Real(self.real() + other.real()),
        }
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole(one), Self::Whole(other)) => Self::Whole(one.saturating_mul(other)),
            _ => Self::Real(self.real() * other.real()),
        }
    }
}

impl Sub for Number {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.negated_if(true))
    }
}

pub(crate) fn is_whole(element: ElementType) -> bool {
    matches!(element, ElementType::I32 | ElementType::I64)
}

/// The relative precision of a type of totals.
pub(crate) fn epsilon(element: ElementType) -> f64 {
    match element {
        ElementType::F32 => f32::EPSILON.into(),
        ElementType::F64 => f64::EPSILON,
        _ => 0.0,
    }
}

/// The greatest finite value of a type of costs.
pub(crate) fn greatest(element: ElementType) -> f64 {
    match element {
        ElementType::I32 => i32::MAX.into(),
        ElementType::I64 => i64::MAX as f64,
        ElementType::F16 => half::f16::MAX.into(),
        ElementType::Bf16 => half::bf16::MAX.into(),
        ElementType::F32 => f32::MAX.into(),
        _ => f64::MAX,
    }
}

/// The least cost of this type that forbids its pair: the greatest finite one.
pub(crate) fn forbidding(element: ElementType) -> Number {
    match element {
        ElementType::I32 => Number::Whole(i32::MAX.into()),
        ElementType::I64 => Number::Whole(i64::MAX.into()),
        float => Number::Real(greatest(float)),
    }
}

/// What stands for a pair that is forbidden and a column that is unreached, in a type to work in.
pub(crate) fn far(element: ElementType) -> InputScalar {
    if is_whole(element) { forbidding(element) } else { Number::Real(f64::INFINITY) }.scalar(element)
}

/// Reads one cost or total.
#[inline]
pub(crate) fn decode(element: ElementType, bytes: &[u8]) -> Number {
    match element {
        ElementType::I32 => Number::Whole(bytemuck::pod_read_unaligned::<i32>(bytes).into()),
        ElementType::I64 => Number::Whole(bytemuck::pod_read_unaligned::<i64>(bytes).into()),
        float => Number::Real(float.decode(bytes)),
    }
}

pub(crate) fn download(buffer: &Buffer) -> Result<Vec<Number>> {
    let element = buffer.element();
    Ok(buffer.to_bytes()?.chunks_exact(element.size()).map(|bytes| decode(element, bytes)).collect())
}

/// A number that is past the type's range becomes its greatest or its least finite value.
pub(crate) fn upload(device: &Device, element: ElementType, numbers: &[Number]) -> Result<Buffer> {
    upload_each(device, element, numbers.len(), |place| numbers[place])
}

/// As [`upload`], for `len` numbers that are worked out on the way.
pub(crate) fn upload_each(
    device: &Device,
    element: ElementType,
    len: usize,
    number: impl Fn(usize) -> Number + Sync,
) -> Result<Buffer> {
    let real = |place| number(place).real();
    match element {
        ElementType::I32 => Buffer::from_slice(device, &tabulate(len, |place| real(place) as i32)),
        ElementType::I64 => {
            Buffer::from_slice(device, &tabulate(len, |place| number(place).nearest::<i64>()))
        }
        ElementType::F32 => {
            Buffer::from_slice(device, &tabulate(len, |place| (real(place) as f32).clamp(f32::MIN, f32::MAX)))
        }
        _ => Buffer::from_slice(device, &tabulate(len, |place| real(place).clamp(f64::MIN, f64::MAX))),
    }
}
