//! burn tensors in and out of Tutte.
//!
//! A [`Bridge`] made by [`Bridge::sharing`] copies nothing: on burn's wgpu, CUDA and ROCm backends, plain
//! or under `Fusion` and `Autodiff`, both libraries work on the same buffers. One made by
//! [`Bridge::copying`] serves any backend, through the host.
//!
//! ```
//! use burn::backend::NdArray;
//! use burn::tensor::Tensor;
//! use tutte::{AssignOptions, CostMatrix, Device, assign};
//! use tutte_burn::Bridge;
//!
//! // On a GPU backend: `Bridge::<Wgpu>::sharing(&burn_device)?`.
//! let burn_device = Default::default();
//! let bridge = Bridge::<NdArray>::copying(&burn_device, &Device::auto()?);
//! let costs = Tensor::<NdArray, 2>::from_floats([[4.0, 1.0], [2.0, 6.0]], &burn_device);
//! let found = assign(&CostMatrix::new(&bridge.from_floats::<f32, 2>(costs)?)?, &AssignOptions::default())?;
//! let columns = bridge.to_ints::<_, 1>(&found.column_of_row)?;
//! assert_eq!(columns.into_data().iter::<i32>().collect::<Vec<_>>(), [1, 0]);
//! # Ok::<(), tutte_burn::Error>(())
//! ```
//!
//! **This crate shows burn's types, so it is tied to burn's version, now 0.21.0.**

mod lent;
mod share;

use burn_backend::{Backend, DType, Element as BurnElement, TensorData, TensorPrimitive};
use burn_tensor::{BasicOps, Int, Tensor as BurnTensor};
use tutte::{Device, Element, Tensor};

pub use crate::share::Shares;

/// The result of crossing a bridge.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tensor cannot cross.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Tutte refused or failed.
    #[error(transparent)]
    Tutte(#[from] tutte::Error),

    /// The tensor is of another element type.
    #[error("the tensor holds {found:?}, but {expected} is needed; cast it in burn first")]
    #[non_exhaustive]
    Type {
        /// What is needed.
        expected: String,
        /// What it holds.
        found: DType,
    },

    /// It has another number of axes.
    #[error("the tensor has {found} axes, not {expected}")]
    #[non_exhaustive]
    Axes {
        /// The axes that were asked for.
        expected: usize,
        /// Those that it has.
        found: usize,
    },

    /// It is on another device.
    #[error("the tensor is on {found}, but this bridge is for {expected}")]
    #[non_exhaustive]
    Device {
        /// The bridge's device.
        expected: String,
        /// The tensor's.
        found: String,
    },

    /// Tutte was built without burn's backend.
    #[error(
        "this build of Tutte cannot share {device}; turn its backend's feature on, or use `Bridge::copying`"
    )]
    #[non_exhaustive]
    NotShared {
        /// burn's device.
        device: String,
    },

    /// burn could not give the tensor.
    #[error("burn failed: {reason}")]
    #[non_exhaustive]
    Burn {
        /// The cause, in burn's words.
        reason: String,
    },
}

impl Error {
    fn burn(reason: impl std::fmt::Display) -> Self {
        Self::Burn { reason: reason.to_string() }
    }

    fn require_same(expected: &impl std::fmt::Debug, found: &impl std::fmt::Debug, same: bool) -> Result<()> {
        if same {
            Ok(())
        } else {
            Err(Self::Device { expected: format!("{expected:?}"), found: format!("{found:?}") })
        }
    }
}

/// Carries tensors between a burn device and a Tutte device.
///
/// No gradient passes through Tutte. Each crossing waits until the side that it leaves has finished its work.
#[derive(Clone, Debug)]
pub struct Bridge<B: Backend> {
    burn: B::Device,
    tutte: Device,
    shared: Option<share::Calls<B>>,
}

impl<B: Backend> Bridge<B> {
    /// A bridge that copies nothing, to the Tutte device that runs on burn's own.
    ///
    /// A tensor from burn keeps its strides, and is burn's memory: Tutte's algorithms never write to it,
    /// and nor must a kernel of yours.
    pub fn sharing(device: &B::Device) -> Result<Self>
    where
        B: Shares,
    {
        let tutte = tutte::kernel::device_sharing(device)
            .ok_or_else(|| Error::NotShared { device: format!("{device:?}") })??;
        Ok(Self { burn: device.clone(), tutte, shared: Some(share::Calls::new()) })
    }

    /// A bridge between any two devices, which copies through the host.
    pub fn copying(burn: &B::Device, tutte: &Device) -> Self {
        Self { burn: burn.clone(), tutte: tutte.clone(), shared: None }
    }

    /// The device that tensors from burn arrive on.
    pub fn device(&self) -> &Device {
        &self.tutte
    }

    /// A float tensor from burn, which must hold `T`.
    pub fn from_floats<T: Element + BurnElement, const D: usize>(
        &self,
        tensor: BurnTensor<B, D>,
    ) -> Result<Tensor<T>> {
        self.admit::<T, D, _>(&tensor)?;
        match &self.shared {
            Some(calls) => (calls.lend_floats)(tensor.into_primitive().tensor())?.into_tutte(&self.tutte),
            None => self.copy_in(tensor),
        }
    }

    /// An integer tensor from burn, which must hold `T`: edges, whole costs, or a mask after `.int()`.
    pub fn from_ints<T: Element + BurnElement, const D: usize>(
        &self,
        tensor: BurnTensor<B, D, Int>,
    ) -> Result<Tensor<T>> {
        self.admit::<T, D, _>(&tensor)?;
        match &self.shared {
            Some(calls) => (calls.lend_ints)(tensor.into_primitive())?.into_tutte(&self.tutte),
            None => self.copy_in(tensor),
        }
    }

    /// A float tensor for burn. It keeps its type if it is shared, and else gets the device's usual one.
    pub fn to_floats<T: Element + BurnElement, const D: usize>(
        &self,
        tensor: &Tensor<T>,
    ) -> Result<BurnTensor<B, D>> {
        self.release::<T, D>(tensor, T::dtype().is_float(), "a float type")?;
        Ok(match &self.shared {
            Some(calls) => BurnTensor::from_primitive(TensorPrimitive::Float((calls.take_floats)(
                share::Raw::of(tensor)?,
                &self.burn,
            ))),
            None => self.copy_out(tensor)?,
        })
    }

    /// An integer tensor for burn. It keeps its type.
    pub fn to_ints<T: Element + BurnElement, const D: usize>(
        &self,
        tensor: &Tensor<T>,
    ) -> Result<BurnTensor<B, D, Int>> {
        self.release::<T, D>(tensor, !T::dtype().is_float(), "an integer type")?;
        Ok(match &self.shared {
            Some(calls) => BurnTensor::from_primitive((calls.take_ints)(share::Raw::of(tensor)?, &self.burn)),
            None => self.copy_out(tensor)?,
        })
    }

    fn admit<T: BurnElement, const D: usize, K: BasicOps<B>>(
        &self,
        tensor: &BurnTensor<B, D, K>,
    ) -> Result<()> {
        if tensor.dtype() != T::dtype() {
            return Err(Error::Type { expected: format!("{:?}", T::dtype()), found: tensor.dtype() });
        }
        Error::require_same(
            &self.burn,
            &tensor.device(),
            self.shared.is_none() || tensor.device() == self.burn,
        )
    }

    fn release<T: Element + BurnElement, const D: usize>(
        &self,
        tensor: &Tensor<T>,
        right_kind: bool,
        kind: &str,
    ) -> Result<()> {
        if !right_kind {
            return Err(Error::Type { expected: kind.to_owned(), found: T::dtype() });
        } else if tensor.shape().len() != D {
            return Err(Error::Axes { expected: D, found: tensor.shape().len() });
        }
        Error::require_same(
            &self.tutte,
            tensor.device(),
            self.shared.is_none() || *tensor.device() == self.tutte,
        )
    }

    fn copy_in<T: Element + BurnElement, const D: usize, K: BasicOps<B>>(
        &self,
        tensor: BurnTensor<B, D, K>,
    ) -> Result<Tensor<T>> {
        let (shape, data) = (tensor.dims(), tensor.try_into_data().map_err(Error::burn)?);
        Ok(Tensor::from_shape(&self.tutte, &shape, data.as_slice::<T>().map_err(Error::burn)?)?)
    }

    fn copy_out<T: Element + BurnElement, const D: usize, K: BasicOps<B>>(
        &self,
        tensor: &Tensor<T>,
    ) -> Result<BurnTensor<B, D, K>> {
        let data = TensorData::new(tensor.to_vec()?, tensor.shape().to_vec());
        Ok(match T::dtype().is_float() {
            true => BurnTensor::from_data(data, &self.burn),
            // burn panics at a value that its usual type cannot hold, such as `NO_ROW`.
            false => BurnTensor::from_data(data, (&self.burn, T::dtype())),
        })
    }
}
