//! Costs and their totals on the host.

use std::ops::{Add, Sub};

use cubecl::prelude::InputScalar;

use super::Total;
use crate::ElementType;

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

    #[inline]
    pub(crate) fn real(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    /// It must fit the type.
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

    pub(crate) fn times(self, count: usize) -> Self {
        match self {
            Self::Whole(value) => Self::Whole(value * count as i128),
            Self::Real(value) => Self::Real(value * count as f64),
        }
    }

    pub(super) fn negated_if(self, negated: bool) -> Self {
        match self {
            Self::Whole(value) if negated => Self::Whole(-value),
            Self::Real(value) if negated => Self::Real(-value),
            _ => self,
        }
    }

    /// It must fit the type.
    pub(super) fn scalar(self, element: ElementType) -> InputScalar {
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

impl Sub for Number {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.negated_if(true))
    }
}

pub(crate) fn greatest(element: ElementType) -> f64 {
    match element {
        ElementType::I32 => i32::MAX.into(),
        ElementType::I64 => i64::MAX as f64,
        ElementType::F32 => f32::MAX.into(),
        _ => f64::MAX,
    }
}
