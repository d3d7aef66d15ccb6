//! Typed arrays on a device.

mod shape;
mod view;

use std::fmt;
use std::marker::PhantomData;

use cubecl::server::Handle;
use ndarray::{Array, ArrayRef, ArrayView, Dimension, IxDyn, ShapeBuilder};

pub(crate) use self::view::{View, common_shape, element_count, position};
use crate::device::Buffer;
use crate::{Device, Element, Error, Result};

/// An array on a device, with a shape and strides. Clones and views share its memory.
///
/// Its operators never change it: each returns a new tensor, stored row by row. They take every element type and any
/// strides. A tensor holds at most 4,000,000,000 elements.
///
/// ```
/// use ndarray::{Array2, array, s};
/// use tutte::{Device, Tensor};
///
/// let matrix = array![[1, 2, 3], [4, 5, 6]];
/// let tensor = Tensor::from_ndarray(&Device::auto()?, &matrix.slice(s![.., ..;-2]))?;
/// let back: Array2<i32> = tensor.transposed().to_ndarray()?;
/// assert_eq!(back, array![[3, 6], [1, 4]]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor<T> {
    /// Its buffer ends with its last element.
    view: View,
    element: PhantomData<T>,
}

/// The elements from the first of an array to its last, with those between that are not its own.
fn reach(shape: &[usize], strides: &[usize]) -> usize {
    let steps =
        shape.iter().zip(strides).map(|(size, &stride)| size.saturating_sub(1).saturating_mul(stride));
    if shape.contains(&0) { 0 } else { steps.fold(1, usize::saturating_add) }
}

impl<T: Element> Tensor<T> {
    /// Uploads a vector.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        Ok(Self::vector(Buffer::from_slice(device, values)?))
    }

    /// Uploads `values`, which list an array of this shape row by row.
    pub fn from_shape(device: &Device, shape: &[usize], values: &[T]) -> Result<Self> {
        if element_count(shape)? != values.len() {
            let expected = format!("a shape of {} elements", values.len());
            return Err(Error::Shape { what: "the tensor", expected, found: shape.to_vec() });
        }
        Ok(Self::new(Buffer::from_slice(device, values)?, shape))
    }

    /// Uploads an array or a view of any strides. One that is stored by rows or by columns goes as
    /// it is; any other is first packed on the host.
    pub fn from_ndarray<D: Dimension>(device: &Device, array: &ArrayRef<T, D>) -> Result<Self> {
        element_count(array.shape())?;
        let reversed = array.t();
        match (array.as_slice(), reversed.as_slice()) {
            (Some(by_rows), _) => Self::from_shape(device, array.shape(), by_rows),
            (None, Some(by_columns)) => {
                Ok(Self::from_shape(device, reversed.shape(), by_columns)?.transposed())
            }
            (None, None) => {
                // A broadcast view can be far larger than its memory, so ask before packing it.
                device.require_memory((array.len() * size_of::<T>()) as u64)?;
                Self::from_shape(device, array.shape(), &array.iter().copied().collect::<Vec<_>>())
            }
        }
    }

    /// Downloads the elements, row by row.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let View { buffer, start, shape, strides } = &self.view;
        // A small part of a buffer is packed on the device. Other views need no memory there.
        if self.view.is_contiguous() || buffer.len() > 2 * self.len() {
            return self.view.packed()?.to_vec();
        }
        let (stored, layout) = (buffer.to_vec()?, IxDyn(shape).strides(IxDyn(strides)));
        let view = ArrayView::from_shape(layout, &stored[*start..]).expect("strides stay within the buffer");
        Ok(view.iter().copied().collect())
    }

    /// Downloads the one element of a tensor that has only one, such as a [`sum`](Self::sum).
    #[doc(alias = "item")]
    pub fn to_scalar(&self) -> Result<T> {
        if self.len() != 1 {
            return Err(self.wrong_shape("the tensor", "one with a single element".to_owned()));
        }
        Ok(self.to_vec()?[0])
    }

    /// Downloads into an array with as many axes as the tensor.
    pub fn to_ndarray<D: Dimension>(&self) -> Result<Array<T, D>> {
        if let Some(axes) = D::NDIM.filter(|&axes| axes != self.shape().len()) {
            return Err(self.wrong_shape("the tensor", format!("{axes}-dimensional")));
        }
        let array =
            Array::from_shape_vec(IxDyn(self.shape()), self.to_vec()?).and_then(Array::into_dimensionality);
        Ok(array.expect("the shape was checked when the tensor was made"))
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    /// For each axis, the elements between one index and the next.
    pub fn strides(&self) -> &[usize] {
        &self.view.strides
    }

    /// The place of the first element in its buffer, which only a [`slice`](Self::slice) makes other than zero.
    pub fn offset(&self) -> usize {
        self.view.start
    }

    /// Whether the elements are the first of their buffer, row by row.
    pub fn is_contiguous(&self) -> bool {
        self.view.is_contiguous()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.view.device()
    }

    /// Wraps a buffer that holds `T`, row by row.
    pub(crate) fn new(buffer: Buffer, shape: &[usize]) -> Self {
        Self::of(View::new(buffer, shape))
    }

    /// Wraps a view of `T`.
    pub(crate) fn of(mut view: View) -> Self {
        let reach = reach(&view.shape, &view.strides);
        view.start = if reach == 0 { 0 } else { view.start };
        view.buffer = view.buffer.prefix(view.start + reach);
        Self { view, element: PhantomData }
    }

    /// An array in a buffer that another user of the device's client made.
    pub(crate) fn borrowed(
        device: &Device,
        handle: Handle,
        shape: &[usize],
        strides: &[usize],
    ) -> Result<Self> {
        element_count(shape)?;
        let len = reach(shape, strides);
        let room = handle.size_in_used() as usize / size_of::<T>();
        if strides.len() != shape.len() || len > room {
            let expected = format!("one that with the strides {strides:?} fits {room} elements");
            return Err(Error::Shape { what: "the tensor", expected, found: shape.to_vec() });
        }
        Ok(Self::of(View {
            strides: strides.to_vec(),
            ..View::new(Buffer::borrowed(device, handle, T::TYPE, len)?, shape)
        }))
    }

    /// Downloads a tensor that a call on `device` was given.
    pub(crate) fn read_on(&self, device: &Device) -> Result<Vec<T>> {
        device.require_same(self.device())?;
        self.to_vec()
    }

    pub(crate) fn vector(buffer: Buffer) -> Self {
        let len = buffer.len();
        Self::new(buffer, &[len])
    }

    /// The buffer of a tensor that is known to be contiguous, or whose strides and offset are heeded.
    pub(crate) fn buffer(&self) -> &Buffer {
        &self.view.buffer
    }

    /// The tensor with its type erased.
    pub(crate) fn view(&self) -> View {
        self.view.clone()
    }

    pub(crate) fn wrong_shape(&self, what: &'static str, expected: String) -> Error {
        Error::Shape { what, expected, found: self.shape().to_vec() }
    }
}

impl<T: Element> fmt::Debug for Tensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor<{}>({:?} on {})", T::TYPE, self.shape(), self.device().id())
    }
}
