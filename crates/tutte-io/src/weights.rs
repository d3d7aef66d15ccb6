//! A column of weights, in the narrowest type that holds them all exactly.

use std::collections::TryReserveError;

use crate::memory::concat;
use crate::number::Number;

/// The edges' weights. None is negative or infinite, unless the [`ReadOptions`](crate::ReadOptions) allow that.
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

    /// No weights, of the same type.
    pub(crate) fn emptied(&self) -> Self {
        match self {
            Self::U32(_) => Self::U32(Vec::new()),
            Self::I64(_) => Self::I64(Vec::new()),
            Self::F64(_) => Self::F64(Vec::new()),
        }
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
        let wider = match weight {
            Number::Whole(weight) => Self::I64(vec![weight]),
            Number::Real(weight) => Self::F64(vec![weight]),
        };
        *self = Self::concat(&[std::mem::replace(self, Self::new()), wider]);
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::U32(all) => all.len(),
            Self::I64(all) => all.len(),
            Self::F64(all) => all.len(),
        }
    }

    /// Joins parts end to end, in the widest of their types.
    pub(crate) fn concat(parts: &[Self]) -> Self {
        fn each<T>(part: &Weights, place: &mut [T], convert: impl Fn(Number) -> T) {
            place.iter_mut().enumerate().for_each(|(edge, weight)| *weight = convert(part.get(edge)));
        }
        let whole = |weight: Number| if let Number::Whole(whole) = weight { whole } else { 0 };
        if parts.iter().any(|part| matches!(part, Self::F64(_))) {
            Self::F64(concat(parts, Self::len, |part, place| each(part, place, Number::real)))
        } else if parts.iter().any(|part| matches!(part, Self::I64(_))) {
            Self::I64(concat(parts, Self::len, |part, place| each(part, place, whole)))
        } else {
            Self::U32(concat(parts, Self::len, |part, place| {
                each(part, place, |weight| whole(weight) as u32)
            }))
        }
    }

    /// The weights of these edges, in the narrowest type that holds them.
    pub(crate) fn select(&self, edges: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self::new();
        edges.for_each(|edge| selected.push(self.get(edge)));
        selected
    }

    #[inline]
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
