//! A column of weights, in the narrowest type that holds them all exactly.

use std::collections::TryReserveError;

use crate::number::Number;

/// The edges' weights: finite and not negative.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Weights {
    /// Every weight was written as a whole number below 2³².
    U32(Vec<u32>),
    /// Every weight was written as a whole number of up to 63 bits.
    I64(Vec<i64>),
    /// Some weight was not.
    F64(Vec<f64>),
}

impl Weights {
    /// The weights as f64, which rounds whole numbers past 2⁵³.
    pub fn into_reals(self) -> Vec<f64> {
        match self {
            Self::U32(all) => all.into_iter().map(f64::from).collect(),
            Self::I64(all) => all.into_iter().map(|weight| weight as f64).collect(),
            Self::F64(all) => all,
        }
    }

    pub(crate) fn new() -> Self {
        Self::U32(Vec::new())
    }

    #[inline]
    pub(crate) fn push(&mut self, weight: Number) {
        match (&mut *self, weight) {
            (Self::U32(all), Number::Whole(weight @ 0..=0xffff_ffff)) => all.push(weight as u32),
            (Self::I64(all), Number::Whole(weight)) => all.push(weight),
            (Self::F64(all), weight) => all.push(weight.real()),
            (_, weight) => self.widen_and_push(weight),
        }
    }

    #[cold]
    fn widen_and_push(&mut self, weight: Number) {
        self.append(match weight {
            Number::Whole(weight) => Self::I64(vec![weight]),
            Number::Real(weight) => Self::F64(vec![weight]),
        });
    }

    pub(crate) fn append(&mut self, more: Self) {
        fn joined<T, U: Into<T>>(mut all: Vec<T>, more: Vec<U>) -> Vec<T> {
            all.extend(more.into_iter().map(U::into));
            all
        }
        *self = match (std::mem::replace(self, Self::new()), more) {
            (Self::U32(all), Self::U32(more)) => Self::U32(joined(all, more)),
            (Self::U32(all), Self::I64(more)) => Self::I64(joined(joined(Vec::new(), all), more)),
            (Self::I64(all), Self::U32(more)) => Self::I64(joined(all, more)),
            (Self::I64(all), Self::I64(more)) => Self::I64(joined(all, more)),
            (all, more) => Self::F64(joined(all.into_reals(), more.into_reals())),
        };
    }

    pub(crate) fn get(&self, edge: usize) -> Number {
        match self {
            Self::U32(all) => Number::Whole(all[edge].into()),
            Self::I64(all) => Number::Whole(all[edge]),
            Self::F64(all) => Number::Real(all[edge]),
        }
    }

    pub(crate) fn try_reserve(&mut self, more: usize) -> Result<(), TryReserveError> {
        match self {
            Self::U32(all) => all.try_reserve(more),
            Self::I64(all) => all.try_reserve(more),
            Self::F64(all) => all.try_reserve(more),
        }
    }
}
