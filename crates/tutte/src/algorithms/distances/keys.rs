//! Distances and weights as the unsigned keys that kernels compare.

use cubecl::ir::StorageType;
use cubecl::prelude::InputScalar;
use tutte_kernels::algorithms::distances::{self, Length};

use crate::device::{Buffer, run};
use crate::{Device, Element, ElementType, Error, Result};

pub(crate) trait Key: Copy {
    fn key(self) -> u64;
    /// This value, clamped to the greatest that is not reserved.
    fn below_reserved(self) -> Self;
    fn real(self) -> f64;
    /// The sum, saturating for integers.
    fn plus(self, other: Self) -> Self;
}

/// A type that distances can have: `u32`, `u64`, `f32` or `f64`.
#[allow(private_bounds, reason = "it is sealed")]
pub trait Distance: Element + PartialOrd + Key {
    /// The distance of a vertex that was not reached: the greatest whole number, or infinity. The
    /// value just below it is reserved too.
    const UNREACHED: Self;

    /// The nearest float, or the greatest whole number that is not above `value`.
    fn saturating_from(value: f64) -> Self;
}

macro_rules! distance {
    ($type:ty, $unreached:expr, $bits:expr, $plus:expr) => {
        impl Distance for $type {
            const UNREACHED: Self = $unreached;

            fn saturating_from(value: f64) -> Self {
                value as Self
            }
        }

        impl Key for $type {
            fn key(self) -> u64 {
                $bits(self).into()
            }

            fn below_reserved(self) -> Self {
                self.min(bytemuck::cast($bits($unreached) - 2))
            }

            fn real(self) -> f64 {
                self as f64
            }

            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
        }
    };
}

distance!(u32, u32::MAX, u32::from, u32::saturating_add);
distance!(u64, u64::MAX, u64::from, u64::saturating_add);
distance!(f32, f32::INFINITY, f32::to_bits, std::ops::Add::add);
distance!(f64, f64::INFINITY, f64::to_bits, std::ops::Add::add);

/// The key of a caller's limit.
pub(crate) fn limit_key<D: Distance>(limit: D) -> Result<u64> {
    match limit.real() {
        0.0 => Ok(0),
        value if value > 0.0 => Ok(limit.key()),
        value => Err(Error::BadArgument { name: "the distance limit", value, expected: "0 or more" }),
    }
}

fn is_real(element: ElementType) -> bool {
    matches!(element, ElementType::F32 | ElementType::F64)
}

/// How a search represents distances: the kind of edge length, and the key type.
#[derive(Clone, Copy)]
pub(crate) struct Metric {
    pub length: Length,
    pub key: ElementType,
    /// The key of an unreached vertex.
    pub unreached: u64,
}

impl Metric {
    /// Hops are counted in 32 bits whatever the caller's type, since a graph has fewer vertices.
    pub const HOPS: Self = Self { length: Length::Hop, key: ElementType::U32, unreached: u32::MAX as u64 };

    pub fn of<D: Distance>(device: &Device, weight: Option<ElementType>) -> Result<Self> {
        let Some(weight) = weight else {
            return Ok(Self::HOPS);
        };
        if is_real(weight) && !is_real(D::TYPE) {
            return Err(Error::WrongType {
                what: "for whole distances, the weights",
                expected: D::TYPE,
                found: weight,
            });
        }
        let key = if D::TYPE.size() == 4 { ElementType::U32 } else { ElementType::U64 };
        device.require(key)?;
        Ok(Self {
            length: if is_real(D::TYPE) { Length::Real } else { Length::Whole },
            key,
            unreached: D::UNREACHED.key(),
        })
    }

    /// The key of the greatest distance wanted, given the limit's own key in `D`.
    pub fn limit<D: Distance>(self, key: u64) -> u64 {
        let hops = || D::TYPE.decode(&key.to_le_bytes()[..D::TYPE.size()]) as u64;
        if self.length == Length::Hop { hops() } else { key }.min(self.unreached - 1)
    }

    pub fn is_wide(self) -> bool {
        self.key == ElementType::U64
    }

    /// Converts values of the caller's distance type to keys, never rounding up.
    pub fn keys_below(self, values: Buffer) -> Result<Buffer> {
        if self.length != Length::Hop {
            return Ok(values.reinterpreted(self.key));
        }
        cast_below(&values, values.element().scalar(2f64.powi(31)), self.key, self.scalar(self.unreached))
    }

    pub fn scalar(self, key: u64) -> InputScalar {
        InputScalar::new(key, self.key.storage())
    }

    pub fn too_far(self) -> InputScalar {
        self.scalar(self.unreached - 1)
    }

    /// The key type, and the float whose bits it may hold.
    pub fn types(self) -> [StorageType; 2] {
        let wide = self.length == Length::Real && self.is_wide();
        [self.key.storage(), if wide { ElementType::F64 } else { ElementType::F32 }.storage()]
    }

    /// Converts keys to the caller's distances. An unfinished search may hold saturated sums; they become unreached.
    pub fn distances<D: Distance>(self, keys: Buffer, complete: bool) -> Result<Buffer> {
        let most = self.scalar(self.unreached - 2);
        match self.length {
            Length::Hop if D::TYPE != ElementType::U32 => cast_below(&keys, most, D::TYPE, unreached::<D>()),
            _ if complete => Ok(keys.reinterpreted(D::TYPE)),
            _ => Ok(cast_below(&keys, most, self.key, self.scalar(self.unreached))?.reinterpreted(D::TYPE)),
        }
    }
}

fn unreached<D: Distance>() -> InputScalar {
    if is_real(D::TYPE) {
        D::TYPE.scalar(f64::INFINITY)
    } else {
        InputScalar::new(D::UNREACHED.key(), D::TYPE.storage())
    }
}

fn cast_below(input: &Buffer, most: InputScalar, to: ElementType, above: InputScalar) -> Result<Buffer> {
    let device = input.device();
    let output = Buffer::new(device, to, input.len())?;
    let types = [input.storage(), output.storage()];
    run!(
        device,
        output.tiles(),
        distances::cast_below(input.arg(), most, above, output.arg(), device.shape(), types)
    )?;
    Ok(output)
}

/// Casts validated weights to `D`. A weight that `D` cannot hold becomes [`Distance::UNREACHED`].
pub(super) fn weights_as<D: Distance>(weights: &Buffer) -> Result<Buffer> {
    let from = weights.element();
    if from.size() == D::TYPE.size() && is_real(from) == is_real(D::TYPE) {
        return Ok(weights.clone().reinterpreted(D::TYPE));
    }
    // No weight is negative, so signed ones can be read as unsigned, which wgpu widens correctly.
    let (from, most) = match from {
        ElementType::U32 | ElementType::I32 => (ElementType::U32, ElementType::U32.scalar(u32::MAX.into())),
        ElementType::F32 | ElementType::F64 => (from, from.scalar(f32::MAX.into())),
        _ => {
            let most = if D::TYPE == ElementType::U32 { u32::MAX.into() } else { u64::MAX };
            (ElementType::U64, InputScalar::new(most, ElementType::U64.storage()))
        }
    };
    cast_below(&weights.clone().reinterpreted(from), most, D::TYPE, unreached::<D>())
}
