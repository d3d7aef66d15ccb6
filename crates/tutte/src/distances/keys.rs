//! Distances and weights as the unsigned keys that kernels compare.

use std::marker::PhantomData;

use cubecl::ir::StorageType;
use cubecl::prelude::{InputScalar, Int};
use tutte_kernels::distances::{self, CeilingsLaunch, EdgesLaunch, Length};

use crate::buffer::Buffer;
use crate::graph::Csr;
use crate::kernel::{Portable, run};
use crate::primitives::{View, zeros};
use crate::{Element, ElementType, Error, Graph, Result};

mod sealed {
    pub trait Key: Copy {
        fn key(self) -> u64;
        /// The nearest value, rounding toward zero for whole numbers.
        fn of_real(real: f64) -> Self;
        fn real(self) -> f64;
        /// The sum, which for whole numbers stops at the greatest.
        fn plus(self, other: Self) -> Self;
    }
}
pub(super) use sealed::Key;

/// A type that distances can have: `u32`, `u64`, `f32` or `f64`.
pub trait Distance: Element + PartialOrd + sealed::Key {
    /// The distance of a vertex that was not reached: the greatest whole number, or infinity. The
    /// value just below it is reserved too.
    const UNREACHED: Self;
}

macro_rules! distance {
    ($type:ty, $unreached:expr, $bits:expr, $plus:expr) => {
        impl Distance for $type {
            const UNREACHED: Self = $unreached;
        }

        impl Key for $type {
            fn key(self) -> u64 {
                $bits(self).into()
            }

            fn of_real(real: f64) -> Self {
                real as Self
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

fn is_real(element: ElementType) -> bool {
    matches!(element, ElementType::F32 | ElementType::F64)
}

/// How one search counts.
#[derive(Clone, Copy)]
pub(super) struct Metric {
    pub length: Length,
    pub key: ElementType,
    /// The key of an unreached vertex.
    pub unreached: u64,
}

impl Metric {
    /// Hops are counted in 32 bits whatever the caller's type, since a graph has fewer vertices.
    pub const HOPS: Self = Self { length: Length::Hop, key: ElementType::U32, unreached: u32::MAX as u64 };

    pub fn of<D: Distance>(graph: &Graph) -> Result<Self> {
        let Some(weight) = graph.weight_type() else {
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
        graph.device().require(key)?;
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

    pub fn scalar(self, key: u64) -> InputScalar {
        InputScalar::new(key, self.key.storage())
    }

    pub fn too_far(self) -> InputScalar {
        self.scalar(self.unreached - 1)
    }

    /// The key type, and the float whose bits it may hold.
    pub fn types(self) -> [StorageType; 2] {
        let wide = self.length == Length::Real && self.key == ElementType::U64;
        [self.key.storage(), if wide { ElementType::F64 } else { ElementType::F32 }.storage()]
    }

    /// The caller's distances. An unfinished search may hold sums that were too great; they become unreached.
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

/// Valid weights in the type `D`. One that it cannot hold becomes [`Distance::UNREACHED`].
pub(super) fn weights_as<D: Distance>(weights: &Buffer) -> Result<Buffer> {
    let from = weights.element();
    if from.size() == D::TYPE.size() && is_real(from) == is_real(D::TYPE) {
        return Ok(weights.clone().reinterpreted(D::TYPE));
    }
    // None is negative, so signed weights can be read as unsigned, which wgpu widens rightly.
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

/// The median of a sample of the positive weights. A mean would let one huge weight, even out of
/// reach, turn the whole search into a single bucket.
fn typical(weights: &Buffer) -> Result<f64> {
    const SAMPLE: usize = 1024;
    // An odd stride does not keep to one direction of edges that come in pairs.
    let stride = (weights.len() / SAMPLE) | 1;
    let mut sample = View::strided(weights, 0, weights.len().div_ceil(stride), stride).pack()?.to_f64()?;
    sample.retain(|&weight| weight > 0.0);
    sample.sort_by(f64::total_cmp);
    Ok(sample.get(sample.len() / 2).copied().unwrap_or(1.0))
}

/// A graph's weights as keys of `D`, and the first step of the threshold. The graph keeps them.
struct Kept<D>(Buffer, u64, PhantomData<D>);

/// Rows whose weights are keys, and how to count along them.
pub(super) struct Problem {
    pub csr: Csr,
    pub metric: Metric,
    pub limit: u64,
    pub first_delta: u64,
}

impl Problem {
    pub fn hops(csr: Csr, limit: u64) -> Self {
        Self { csr, metric: Metric::HOPS, limit, first_delta: 1 }
    }

    pub fn new<D: Distance>(graph: &Graph, limit: u64) -> Result<Self> {
        let metric = Metric::of::<D>(graph)?;
        let Some(weights) = &graph.csr().weights else {
            return Ok(Self::hops(graph.csr().clone(), limit));
        };
        let kept = graph.derive(|csr| {
            // A typical weight ÷ the mean degree is near the best step, which then adapts.
            let sparseness = (csr.vertices() as f64 / csr.edges().max(1) as f64).min(1.0);
            let delta = D::of_real(typical(weights)? * sparseness).key().clamp(1, metric.unreached - 1);
            Ok(Kept::<D>(weights_as::<D>(weights)?.reinterpreted(metric.key), delta, PhantomData))
        })?;
        Ok(Self {
            csr: Csr { weights: Some(kept.0.clone()), ..graph.csr().clone() },
            metric,
            limit,
            first_delta: kept.1,
        })
    }

    pub fn edges<K: Int>(&self) -> EdgesLaunch<K, Portable> {
        let Csr { offsets, targets, weights } = &self.csr;
        EdgesLaunch::new(
            offsets.arg(),
            targets.arg(),
            weights.as_ref().map_or_else(|| offsets.empty_arg(), Buffer::arg),
        )
    }

    pub fn ceilings(&self) -> CeilingsLaunch<Portable> {
        CeilingsLaunch::new(self.metric.too_far(), self.metric.scalar(self.limit))
    }

    /// A key for each vertex, all unreached.
    pub fn unreached_keys(&self) -> Result<Buffer> {
        let (device, metric) = (self.csr.device(), self.metric);
        let keys = Buffer::new(device, metric.key, self.csr.vertices())?;
        run!(
            device,
            keys.tiles(),
            distances::fill_keys(keys.arg(), metric.scalar(metric.unreached), device.shape(), keys.storage())
        )?;
        Ok(keys)
    }

    /// The first vertex whose distance the type cannot hold.
    pub fn first_too_far(&self, keys: &Buffer) -> Result<Option<usize>> {
        if self.metric.length == Length::Hop {
            return Ok(None);
        }
        let device = keys.device();
        let found = zeros(device, ElementType::U32, 1)?;
        run!(
            device,
            keys.tiles(),
            distances::find_key(
                keys.arg(),
                self.metric.too_far(),
                found.arg(),
                device.shape(),
                keys.storage()
            )
        )?;
        let complement = found.to_vec::<u32>()?[0];
        Ok((complement != 0).then_some(!complement as usize))
    }
}
