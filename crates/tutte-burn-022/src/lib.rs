//! Copies tensors between burn 0.22 and Tutte, through the host. No gradient passes through Tutte.
//!
//! burn 0.22 runs on another cubecl than Tutte does, so the two cannot share memory. `tutte-burn` can, with burn 0.21.
//!
//! ```
//! # use burn_tensor_022 as burn_tensor;
//! use burn_tensor::{Device as BurnDevice, Int, Tensor};
//! use tutte::{AssignOptions, CostMatrix, Device, assign};
//! use tutte_burn_022::{from_burn, to_burn};
//!
//! let burn_device = BurnDevice::flex();
//! let costs = Tensor::<2>::from_data([[4.0f32, 1.0], [2.0, 6.0]], &burn_device);
//! let costs: tutte::Tensor<f32> = from_burn(&Device::auto()?, costs)?;
//! let found = assign(&CostMatrix::new(&costs)?, &AssignOptions::default())?;
//! let columns: Tensor<1, Int> = to_burn(&burn_device, &found.column_of_row)?;
//! assert_eq!(columns.into_data().iter::<i32>().collect::<Vec<_>>(), [1, 0]);
//! # Ok::<(), tutte_burn_022::Error>(())
//! ```

use burn_tensor_022::kind::Basic;
use burn_tensor_022::{
    DType, Device as BurnDevice, Element as BurnElement, Float, Int, Tensor as BurnTensor, TensorData,
};
use tutte::half::{bf16, f16};
use tutte::{Device, Element, Tensor};

/// The result of a copy.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tensor cannot be copied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Tutte refused or failed.
    #[error(transparent)]
    Tutte(#[from] tutte::Error),

    /// burn's tensor is of another element type.
    #[error(
        "the tensor holds {found:?}, but {expected:?} is needed; name that type, or cast it in burn first"
    )]
    #[non_exhaustive]
    Type {
        /// What is needed.
        expected: DType,
        /// What it holds.
        found: DType,
    },

    /// Tutte's tensor has another number of axes than burn's is to have, or none.
    #[error("the tensor has {found} axes, but must have {expected}, and at least one")]
    #[non_exhaustive]
    Axes {
        /// The axes that were asked for.
        expected: usize,
        /// Those that it has.
        found: usize,
    },

    /// burn could not give the tensor, or its device lacks the type.
    #[error("burn failed: {reason}")]
    #[non_exhaustive]
    Burn {
        /// The cause, in words.
        reason: String,
    },
}

/// An element type that both have.
pub trait Shared: Element + BurnElement {
    /// burn's kind of tensor for it: `Float` or `Int`.
    type Kind: Basic;
}

macro_rules! shared {
    ($kind:ty: $($type:ty),*) => {$(
        impl Shared for $type {
            type Kind = $kind;
        }
    )*};
}

shared!(Float: f16, bf16, f32, f64);
shared!(Int: u32, i32, u64, i64);

/// Copies a tensor from burn, which must hold `T`. For a mask, pass `mask.int()`.
pub fn from_burn<T: Shared, const AXES: usize>(
    device: &Device,
    tensor: BurnTensor<AXES, T::Kind>,
) -> Result<Tensor<T>> {
    let (shape, expected, found) = (tensor.dims(), T::dtype(), tensor.dtype());
    if found != expected {
        return Err(Error::Type { expected, found });
    }
    let values = tensor.try_into_vec_as::<T>().map_err(|error| Error::Burn { reason: error.to_string() })?;
    Ok(Tensor::from_shape(device, &shape, &values)?)
}

/// Copies a tensor to burn, in its own element type.
pub fn to_burn<T: Shared, const AXES: usize>(
    device: &BurnDevice,
    tensor: &Tensor<T>,
) -> Result<BurnTensor<AXES, T::Kind>> {
    if tensor.shape().len() != AXES || AXES == 0 {
        return Err(Error::Axes { expected: AXES, found: tensor.shape().len() });
    } else if !device.supports_dtype(T::dtype()) {
        return Err(Error::Burn { reason: format!("{device:?} has no {}", T::TYPE) });
    }
    Ok(BurnTensor::from_data(
        TensorData::new(tensor.to_vec()?, tensor.shape().to_vec()),
        (device, T::dtype()),
    ))
}
