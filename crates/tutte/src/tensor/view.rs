//! A tensor with its element type as a value, so that what works on it is compiled once.

use cubecl::prelude::SequenceArg;
use tutte_kernels::tensor::{self, StridedLaunch};

use crate::device::{Buffer, MAX_ELEMENTS, Portable, run};
use crate::{Device, ElementType, Error, Result};

/// Part of a buffer, seen as an array.
#[derive(Clone)]
pub(crate) struct View {
    pub buffer: Buffer,
    pub start: usize,
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
}

/// The strides of an array that is stored row by row.
pub(crate) fn row_major(shape: &[usize]) -> Vec<usize> {
    let mut strides = vec![1usize; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis]);
    }
    strides
}

/// The elements of a shape. Empty axes aside, they must be within the limit, so that the shape is
/// one that ndarray accepts too.
pub(crate) fn element_count(shape: &[usize]) -> Result<usize> {
    let count = shape.iter().fold(1usize, |count, &size| count.saturating_mul(size.max(1)));
    Error::at_most("elements", count, MAX_ELEMENTS)?;
    Ok(shape.iter().product())
}

/// The index along each axis of element `index`, counted row by row.
pub(crate) fn position(shape: &[usize], mut index: usize) -> Vec<usize> {
    let mut position = shape.to_vec();
    for size in position.iter_mut().rev() {
        (*size, index) = (index % *size, index / *size);
    }
    position
}

/// The shape that two broadcast to, by NumPy's rule.
pub(crate) fn common_shape(left: &[usize], right: &[usize]) -> Result<Vec<usize>> {
    let size = |shape: &[usize], back: usize| shape.len().checked_sub(back + 1).map_or(1, |axis| shape[axis]);
    let common = |back| match (size(left, back), size(right, back)) {
        (1, other) | (other, 1) => Ok(other),
        (one, other) if one == other => Ok(one),
        _ => Err(Error::Broadcast { left: left.to_vec(), right: right.to_vec() }),
    };
    (0..left.len().max(right.len())).rev().map(common).collect()
}

impl View {
    /// A buffer that holds an array row by row.
    pub fn new(buffer: Buffer, shape: &[usize]) -> Self {
        Self { buffer, start: 0, shape: shape.to_vec(), strides: row_major(shape) }
    }

    pub fn vector(buffer: &Buffer) -> Self {
        Self::strided(buffer, 0, buffer.len(), 1)
    }

    /// `len` elements, `stride` apart.
    pub fn strided(buffer: &Buffer, start: usize, len: usize, stride: usize) -> Self {
        Self { buffer: buffer.clone(), start, shape: vec![len], strides: vec![stride] }
    }

    /// An array whose contents are undefined.
    pub fn allocate(device: &Device, element: ElementType, shape: &[usize]) -> Result<Self> {
        Ok(Self::new(Buffer::new(device, element, element_count(shape)?)?, shape))
    }

    pub fn device(&self) -> &Device {
        self.buffer.device()
    }

    pub fn element(&self) -> ElementType {
        self.buffer.element()
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// One row of a matrix.
    pub fn row(&self, row: usize) -> Self {
        Self::strided(&self.buffer, self.start + row * self.strides[0], self.shape[1], self.strides[1])
    }

    /// `len` indices of `axis`, from `first` on.
    pub fn narrow(&self, axis: usize, first: usize, len: usize) -> Self {
        let mut view = self.clone();
        (view.start, view.shape[axis]) = (self.start + first * self.strides[axis], len);
        view
    }

    /// With axis `from` moved to `to`, and the others in their order.
    pub fn moved(&self, from: usize, to: usize) -> Self {
        let mut view = self.clone();
        for list in [&mut view.shape, &mut view.strides] {
            let moved = list.remove(from);
            list.insert(to, moved);
        }
        view
    }

    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        if common_shape(&self.shape, shape)? != shape {
            let expected = format!("one that broadcasts to {shape:?}");
            return Err(Error::Shape { what: "the tensor", expected, found: self.shape.clone() });
        }
        element_count(shape)?;
        let own =
            self.shape.iter().zip(&self.strides).map(|(&size, &stride)| if size == 1 { 0 } else { stride });
        let strides = std::iter::repeat_n(0, shape.len() - self.shape.len()).chain(own).collect();
        Ok(Self { shape: shape.to_vec(), strides, ..self.clone() })
    }

    /// The same elements in a shape of as many. It copies them unless strides can express that.
    pub fn reshaped(&self, shape: &[usize]) -> Result<Self> {
        let (mut runs, mut strides) = (self.merged_axes().into_iter(), vec![1; shape.len()]);
        let (mut left, mut stride) = (1, 1);
        for (axis, &size) in shape.iter().enumerate().rev() {
            if left == 1 {
                (left, stride) = runs.next().unwrap_or((1, stride));
            }
            if size == 0 || left % size != 0 {
                return Ok(Self::new(self.packed()?, shape));
            }
            strides[axis] = stride;
            (left, stride) = (left / size, stride * size);
        }
        Ok(Self { shape: shape.to_vec(), strides, ..self.clone() })
    }

    pub fn require_axis(&self, axis: usize) -> Result<usize> {
        self.shape.get(axis).copied().ok_or_else(|| Error::Axis { axis, shape: self.shape.clone() })
    }

    /// Refuses anything but a vector of `len` elements on `device`.
    pub fn require_vector(&self, what: &'static str, device: &Device, len: usize) -> Result<()> {
        device.require_same(self.device())?;
        if self.shape != [len] {
            return Err(self.wrong_shape(what, format!("[{len}]")));
        }
        Ok(())
    }

    /// Refuses anything but a vector, or one element with no axes, on `device`.
    pub fn require_list(&self, what: &'static str, device: &Device) -> Result<()> {
        if self.shape.is_empty() {
            device.require_same(self.device())
        } else {
            self.require_vector(what, device, self.len())
        }
    }

    pub fn wrong_shape(&self, what: &'static str, expected: impl Into<String>) -> Error {
        Error::Shape { what, expected: expected.into(), found: self.shape.clone() }
    }

    /// The sizes and strides of a view with up to three axes, as if it had three.
    pub fn stacked(&self) -> ([usize; 3], [usize; 3]) {
        let padded = |values: &[usize], filler: usize| {
            std::array::from_fn(|axis| (axis + values.len()).checked_sub(3).map_or(filler, |own| values[own]))
        };
        (padded(&self.shape, 1), padded(&self.strides, 0))
    }

    /// The size and stride of each run of axes that one stride steps through, from the innermost.
    fn merged_axes(&self) -> Vec<(usize, usize)> {
        let mut runs: Vec<(usize, usize)> = Vec::new();
        for (&size, &stride) in self.shape.iter().zip(&self.strides).rev().filter(|(size, _)| **size != 1) {
            match runs.last_mut() {
                Some((inner, step)) if inner.wrapping_mul(*step) == stride => *inner *= size,
                _ => runs.push((size, stride)),
            }
        }
        runs
    }

    /// Whether its elements are the first of its buffer, row by row.
    pub fn is_contiguous(&self) -> bool {
        self.len() == 0 || (self.start == 0 && matches!(self.merged_axes()[..], [] | [(_, 1)]))
    }

    pub fn layout(&self) -> StridedLaunch<Portable> {
        let (mut sizes, mut strides, mut runs) = (SequenceArg::new(), SequenceArg::new(), self.merged_axes());
        // One variant of a kernel then serves most views.
        runs.resize(runs.len().max(3), (u32::MAX as usize, 0));
        let (_, outermost) = runs.pop().unwrap_or((1, 0));
        // Kernels index with 32 bits, in which a stride may have wrapped.
        for (size, stride) in runs {
            sizes.push(size);
            strides.push(stride as u32 as usize);
        }
        strides.push(outermost as u32 as usize);
        StridedLaunch::new(self.start, sizes, strides)
    }

    /// Element `index`, counted row by row, as a vector of one.
    pub fn element_at(&self, index: usize) -> Self {
        let steps =
            position(&self.shape, index).into_iter().zip(&self.strides).map(|(at, stride)| at * stride);
        Self::strided(&self.buffer, self.start + steps.sum::<usize>(), 1, 1)
    }

    /// Copies the elements into a view of as many, with the device's own cast.
    pub fn copy_to(&self, output: &Self) -> Result<()> {
        let (device, types) = (self.device(), [self.buffer.storage(), output.buffer.storage()]);
        run!(
            device,
            device.shape().tiles(self.len()),
            tensor::copy_view(
                self.buffer.arg(),
                self.layout(),
                output.buffer.arg(),
                output.layout(),
                self.len(),
                device.shape(),
                types
            )
        )
    }

    /// Copies the elements row by row into a new buffer, widening f16 and bf16.
    pub fn pack(&self) -> Result<Buffer> {
        self.pack_as(self.element().widened())
    }

    /// Copies the elements row by row into a new buffer, with the device's own cast.
    pub fn pack_as(&self, element: ElementType) -> Result<Buffer> {
        let output = Buffer::new(self.device(), element, self.len())?;
        self.copy_to(&Self::vector(&output)).map(|()| output)
    }

    /// The elements row by row, in the view's own memory if they lie so.
    pub fn packed(&self) -> Result<Buffer> {
        if self.is_contiguous() { Ok(self.buffer.prefix(self.len())) } else { self.pack_as(self.element()) }
    }
}
