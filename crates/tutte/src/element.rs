//! The types that a tensor can hold.

use std::fmt;

use cubecl::ir::{ElemType, FloatKind, IntKind, StorageType, UIntKind};
use cubecl::prelude::InputScalar;
use half::{bf16, f16};

/// An element type as a value. Every device has `U32`, `I32` and `F32`; for the others, ask
/// [`Device::supports`](crate::Device::supports).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// `u32`
    U32,
    /// `i32`
    I32,
    /// `f32`
    F32,
    /// `u64`
    U64,
    /// `i64`
    I64,
    /// `f64`
    F64,
    /// `half::f16`
    F16,
    /// `half::bf16`
    Bf16,
}

impl ElementType {
    /// Every element type.
    pub const ALL: &[Self] =
        &[Self::U32, Self::I32, Self::F32, Self::U64, Self::I64, Self::F64, Self::F16, Self::Bf16];

    /// The bytes of one element.
    pub fn size(self) -> usize {
        self.storage().size()
    }

    pub(crate) fn storage(self) -> StorageType {
        StorageType::Scalar(match self {
            Self::U32 => ElemType::UInt(UIntKind::U32),
            Self::I32 => ElemType::Int(IntKind::I32),
            Self::F32 => ElemType::Float(FloatKind::F32),
            Self::U64 => ElemType::UInt(UIntKind::U64),
            Self::I64 => ElemType::Int(IntKind::I64),
            Self::F64 => ElemType::Float(FloatKind::F64),
            Self::F16 => ElemType::Float(FloatKind::F16),
            Self::Bf16 => ElemType::Float(FloatKind::BF16),
        })
    }

    /// The type that stored input of this type is computed in.
    pub(crate) fn widened(self) -> Self {
        if matches!(self, Self::F16 | Self::Bf16) { Self::F32 } else { self }
    }

    /// The unsigned type that holds the bits of the [widened](Self::widened) type.
    pub(crate) fn bits(self) -> Self {
        if self.size() == 8 { Self::U64 } else { Self::U32 }
    }

    /// One element as text, exactly.
    pub(crate) fn format(self, bytes: &[u8]) -> String {
        use bytemuck::pod_read_unaligned as read;
        match self {
            Self::U64 => read::<u64>(bytes).to_string(),
            Self::I64 => read::<i64>(bytes).to_string(),
            Self::U32 | Self::I32 => self.decode(bytes).to_string(),
            Self::F64 => format!("{:?}", self.decode(bytes)),
            _ => format!("{:?}", self.decode(bytes) as f32),
        }
    }

    /// The last 32 bits of infinity, in f32 and f64.
    pub(crate) fn infinite_word(self) -> Option<u32> {
        match self {
            Self::F32 => Some(f32::INFINITY.to_bits()),
            Self::F64 => Some((f64::INFINITY.to_bits() >> 32) as u32),
            _ => None,
        }
    }

    /// A kernel argument of this type. The value must fit it.
    pub(crate) fn scalar(self, value: f64) -> InputScalar {
        InputScalar::new(value, self.storage())
    }

    /// Reads one element, rounding a 64-bit integer that f64 cannot hold.
    pub(crate) fn decode(self, bytes: &[u8]) -> f64 {
        use bytemuck::pod_read_unaligned as read;
        match self {
            Self::U32 => read::<u32>(bytes).into(),
            Self::I32 => read::<i32>(bytes).into(),
            Self::F32 => read::<f32>(bytes).into(),
            Self::U64 => read::<u64>(bytes) as f64,
            Self::I64 => read::<i64>(bytes) as f64,
            Self::F64 => read::<f64>(bytes),
            Self::F16 => read::<f16>(bytes).into(),
            Self::Bf16 => read::<bf16>(bytes).into(),
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(crate) trait Sealed {}

/// A Rust type that a [`Tensor`](crate::Tensor) can hold.
#[allow(private_bounds, reason = "it is sealed")]
pub trait Element: Sealed + bytemuck::Pod + fmt::Debug + Send + Sync {
    /// This type as a value.
    const TYPE: ElementType;
}

/// An integer type that can name vertices or positions, or be a mask.
pub trait Index: Element + Into<i128> {}

macro_rules! elements {
    ($($rust:ty => $name:ident),*) => {$(
        impl Sealed for $rust {}
        impl Element for $rust {
            const TYPE: ElementType = ElementType::$name;
        }
    )*};
}

elements!(u32 => U32, i32 => I32, f32 => F32, u64 => U64, i64 => I64, f64 => F64, f16 => F16, bf16 => Bf16);

impl Index for u32 {}
impl Index for i32 {}
impl Index for u64 {}
impl Index for i64 {}
