//! Operators that make tensors, from nothing or from others.

use std::borrow::Borrow;

use super::{cast_exactly, iota, zeros};
use crate::tensor::{View, element_count};
use crate::{Device, Element, ElementType, Error, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// A tensor of zeros.
    pub fn zeros(device: &Device, shape: &[usize]) -> Result<Self> {
        Ok(Self::new(zeros(device, T::TYPE, element_count(shape)?)?, shape))
    }

    /// A tensor whose elements are all `value`.
    #[doc(alias = "from_elem")]
    pub fn full(device: &Device, shape: &[usize], value: T) -> Result<Self> {
        Self::from_shape(device, &[], &[value])?.broadcast(shape)?.copy()
    }

    /// The vector 0, 1, … `len` − 1. It is [`Error::Cast`] if the type cannot hold them all.
    #[doc(alias = "iota")]
    pub fn arange(device: &Device, len: usize) -> Result<Self> {
        let counted = View::vector(&iota(device, len)?);
        Ok(Self::of(if T::TYPE == ElementType::U32 { counted } else { cast_exactly(&counted, T::TYPE)? }))
    }

    /// Joins tensors along an axis that they have. Their other axes must be alike.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let (from, to) = (Tensor::from_slice(&device, &[0, 1])?, Tensor::from_slice(&device, &[5, 6])?);
    /// assert_eq!(Tensor::concat(0, &[&from, &to])?.to_vec()?, [0, 1, 5, 6]);
    /// assert_eq!(Tensor::stack(1, &[from, to])?.to_vec()?, [0, 5, 1, 6]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "concatenate", alias = "cat")]
    pub fn concat(axis: usize, parts: &[impl Borrow<Self>]) -> Result<Self> {
        concat(axis, &parts.iter().map(|part| part.borrow().view()).collect::<Vec<_>>()).map(Self::of)
    }

    /// Joins tensors of one shape along a new axis.
    pub fn stack(axis: usize, parts: &[impl Borrow<Self>]) -> Result<Self> {
        let raised = |part: &Self| match parts[0].borrow().shape() {
            first if first == part.shape() => part.unsqueeze(axis),
            first => Err(part.wrong_shape("a tensor to stack", format!("{first:?}, as the first is"))),
        };
        Self::concat(axis, &parts.iter().map(|part| raised(part.borrow())).collect::<Result<Vec<_>>>()?)
    }
}

fn concat(axis: usize, parts: &[View]) -> Result<View> {
    let first = parts.first().ok_or(Error::Conflict { what: "there are no tensors to join" })?;
    first.require_axis(axis)?;
    let (device, mut shape) = (first.device(), first.shape.clone());
    shape[axis] = 0;
    for part in parts {
        device.require_same(part.device())?;
        let fits = |(own, (size, wanted))| own == axis || size == wanted;
        if part.shape.len() != shape.len() || !part.shape.iter().zip(&shape).enumerate().all(fits) {
            let expected = format!("as the first is, {:?}, but for axis {axis}", first.shape);
            return Err(part.wrong_shape("a tensor to join", expected));
        }
        shape[axis] += part.shape[axis];
    }
    let (whole, mut start) = (View::allocate(device, first.element(), &shape)?, 0);
    device.exclusive(|| {
        parts.iter().try_for_each(|part| {
            start += part.shape[axis];
            part.copy_to(&whole.narrow(axis, start - part.shape[axis], part.shape[axis]))
        })
    })?;
    Ok(whole)
}
