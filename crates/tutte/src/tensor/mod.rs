//! Typed arrays on a device.

use std::fmt;
use std::marker::PhantomData;

use cubecl::server::Handle;
use ndarray::{Array, ArrayRef, ArrayView, Dimension, IxDyn, ShapeBuilder};

use crate::device::{Buffer, MAX_ELEMENTS};
use crate::ops::{View, zeros};
use crate::{Device, Element, Error, Result};

/// An array on a device, with a shape and strides. Clones share its memory.
///
/// A tensor carries data to and from algorithms; it has no arithmetic of its own. It holds at most
/// 4,000,000,000 elements.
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
    buffer: Buffer,
    shape: Vec<usize>,
    strides: Vec<usize>,
    element: PhantomData<T>,
}

fn row_major(shape: &[usize]) -> Vec<usize> {
    let mut strides = vec![1usize; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis]);
    }
    strides
}

/// The elements of a shape. Empty axes aside, they must be within the limit, so that the shape is
/// one that ndarray accepts too.
fn element_count(shape: &[usize]) -> Result<usize> {
    let count = shape.iter().fold(1usize, |count, &size| count.saturating_mul(size.max(1)));
    Error::at_most("elements", count, MAX_ELEMENTS)?;
    Ok(shape.iter().product())
}

impl<T: Element> Tensor<T> {
    /// Uploads a vector.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        Ok(Self::vector(Buffer::from_slice(device, values)?))
    }

    /// Uploads `values`, which list an array of this shape row by row.
    pub fn from_shape(device: &Device, shape: &[usize], values: &[T]) -> Result<Self> {
        if element_count(shape)? != values.len() {
            let expected = format!("one of {} elements", values.len());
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

    /// A tensor of zeros.
    pub fn zeros(device: &Device, shape: &[usize]) -> Result<Self> {
        Ok(Self::new(zeros(device, T::TYPE, element_count(shape)?)?, shape))
    }

    /// Downloads the elements, row by row.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let stored = self.buffer.to_vec()?;
        if self.is_row_major() {
            return Ok(stored);
        }
        let layout = IxDyn(&self.shape).strides(IxDyn(&self.strides));
        let view = ArrayView::from_shape(layout, &stored).expect("a tensor's strides stay within its buffer");
        Ok(view.iter().copied().collect())
    }

    /// Downloads into an array with as many axes as the tensor.
    pub fn to_ndarray<D: Dimension>(&self) -> Result<Array<T, D>> {
        if let Some(axes) = D::NDIM.filter(|&axes| axes != self.shape.len()) {
            return Err(self.wrong_shape("the tensor", format!("{axes}-dimensional")));
        }
        let array =
            Array::from_shape_vec(IxDyn(&self.shape), self.to_vec()?).and_then(Array::into_dimensionality);
        Ok(array.expect("the shape was checked when the tensor was made"))
    }

    /// The same memory with the axes reversed, which turns a list of pairs `[m, 2]` into `[2, m]`.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let mut tensor = self.clone();
        tensor.shape.reverse();
        tensor.strides.reverse();
        tensor
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// For each axis, the elements between one index and the next.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.buffer.device()
    }

    /// Wraps a buffer that holds `T`, row by row.
    pub(crate) fn new(buffer: Buffer, shape: &[usize]) -> Self {
        Self { buffer, shape: shape.to_vec(), strides: row_major(shape), element: PhantomData }
    }

    /// An array in a buffer that another user of the device's client made.
    pub(crate) fn borrowed(
        device: &Device,
        handle: Handle,
        shape: &[usize],
        strides: &[usize],
    ) -> Result<Self> {
        let reach =
            shape.iter().zip(strides).map(|(size, &stride)| size.saturating_sub(1).saturating_mul(stride));
        let len = if element_count(shape)? == 0 { 0 } else { reach.fold(1, usize::saturating_add) };
        let room = handle.size_in_used() as usize / size_of::<T>();
        if strides.len() != shape.len() || len > room {
            let expected = format!("one that with the strides {strides:?} fits {room} elements");
            return Err(Error::Shape { what: "the tensor", expected, found: shape.to_vec() });
        }
        Ok(Self {
            strides: strides.to_vec(),
            ..Self::new(Buffer::borrowed(device, handle, T::TYPE, len)?, shape)
        })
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

    pub(crate) fn is_row_major(&self) -> bool {
        let mut axes = self.shape.iter().zip(&self.strides).zip(row_major(&self.shape));
        self.is_empty() || axes.all(|((&size, &stride), wanted)| size == 1 || stride == wanted)
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The tensor with its type erased.
    pub(crate) fn view(&self) -> View {
        View {
            buffer: self.buffer.clone(),
            start: 0,
            shape: self.shape.clone(),
            strides: self.strides.clone(),
        }
    }

    pub(crate) fn wrong_shape(&self, what: &'static str, expected: String) -> Error {
        Error::Shape { what, expected, found: self.shape.clone() }
    }
}

impl<T: Element> fmt::Debug for Tensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor<{}>({:?} on {})", T::TYPE, self.shape, self.device().id())
    }
}
