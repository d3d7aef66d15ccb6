//! Reductions, along an axis or over all elements.

use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::reduce::{self, LinesLaunch};

use super::cast::rounded;
use super::number::{encoding, kernel_types, kind, widened};
use super::tuning::{reduction, reduction_chunk};
use super::validate::first_bad_if;
use super::zeros;
use crate::device::{Buffer, run};
use crate::tensor::{View, position};
use crate::{Element, Error, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// The sum of all elements, as a tensor with no axes.
    ///
    /// Floats are added as a tree, in f32 at least. If whole numbers overflow on the way, that is [`Error::Overflow`].
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let matrix = Tensor::from_shape(&Device::auto()?, &[2, 3], &[4, 1, 1, /* row 1 */ 0, 9, 5])?;
    /// assert_eq!(matrix.sum()?.to_scalar()?, 20);
    /// assert_eq!(matrix.max_axis(0)?.to_vec()?, [4, 9, 5]);
    /// assert_eq!(matrix.argmin_axis(1)?.to_vec()?, [1, 0]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn sum(&self) -> Result<Self> {
        self.flatten()?.sum_axis(0)
    }

    /// As [`sum`](Self::sum) for each line along `axis`, which the result lacks.
    pub fn sum_axis(&self, axis: usize) -> Result<Self> {
        reduce(&self.view(), axis, Operation::Add).map(Tensor::of)
    }

    /// The least of all elements, as a tensor with no axes. It is NaN if any is, and an error if there are none.
    pub fn min(&self) -> Result<Self> {
        self.flatten()?.min_axis(0)
    }

    /// As [`min`](Self::min) for each line along `axis`, which the result lacks.
    pub fn min_axis(&self, axis: usize) -> Result<Self> {
        reduce(&self.view(), axis, Operation::Min).map(Tensor::of)
    }

    /// The greatest of all elements, as a tensor with no axes. It is NaN if any is, and an error if there are none.
    pub fn max(&self) -> Result<Self> {
        self.flatten()?.max_axis(0)
    }

    /// As [`max`](Self::max) for each line along `axis`, which the result lacks.
    pub fn max_axis(&self, axis: usize) -> Result<Self> {
        reduce(&self.view(), axis, Operation::Max).map(Tensor::of)
    }

    /// The position of the first [least](Self::min) of all elements, counted row by row, as a tensor with no axes.
    pub fn argmin(&self) -> Result<Tensor<u32>> {
        self.flatten()?.argmin_axis(0)
    }

    /// As [`argmin`](Self::argmin) for each line along `axis`, which the result lacks.
    pub fn argmin_axis(&self, axis: usize) -> Result<Tensor<u32>> {
        extreme_positions(&self.view(), axis, Operation::Min).map(Tensor::of)
    }

    /// The position of the first [greatest](Self::max) of all elements, counted row by row, as a tensor with no axes.
    pub fn argmax(&self) -> Result<Tensor<u32>> {
        self.flatten()?.argmax_axis(0)
    }

    /// As [`argmax`](Self::argmax) for each line along `axis`, which the result lacks.
    pub fn argmax_axis(&self, axis: usize) -> Result<Tensor<u32>> {
        extreme_positions(&self.view(), axis, Operation::Max).map(Tensor::of)
    }
}

/// The results for the chunks of lines, which are along the last axis.
pub(super) struct Reduced {
    pub values: View,
    /// For a minimum or a maximum, where each is in its line.
    positions: Option<Buffer>,
}

impl Reduced {
    /// The elements themselves. The view has a type of 32 or 64 bits, and its last axis is not empty.
    pub fn new(values: View) -> Self {
        Self { values, positions: None }
    }

    /// Reduces each `chunk` elements to one. It finds positions if `is_tracked`, and overflow if `is_checked`.
    pub fn chunks(
        &self,
        chunk: usize,
        operation: Operation,
        is_tracked: bool,
        is_checked: bool,
    ) -> Result<Self> {
        let mut starts = self.values.clone();
        let (device, element) = (self.values.device(), starts.element());
        let (len, stride) = starts.shape.pop().zip(starts.strides.pop()).unwrap_or((1, 0));
        let output = View::allocate(device, element, &[&starts.shape[..], &[len.div_ceil(chunk)]].concat())?;
        let positions = is_tracked.then(|| Buffer::indices(device, output.len())).transpose()?;
        let how = reduction(
            device,
            chunk.min(len),
            stride,
            operation,
            is_checked && operation.can_fail(kind(element)),
        );
        let or_empty =
            |list: &Option<Buffer>| list.as_ref().map_or_else(|| output.buffer.empty_arg(), Buffer::arg);
        let failure = first_bad_if(how.is_checked, &output.buffer, |findings| {
            run!(
                device,
                output.len().div_ceil(how.tasks()),
                reduce::reduce_chunks(
                    LinesLaunch::new(starts.buffer.arg(), starts.layout(), starts.len(), len, stride, chunk),
                    encoding(element),
                    or_empty(&self.positions),
                    output.buffer.arg(),
                    or_empty(&positions),
                    findings,
                    how,
                    kernel_types(element)
                )
            )
        })?;
        match failure {
            Some(line) => {
                Err(Error::Overflow { what: "sum", position: position(&starts.shape, line), element })
            }
            None => Ok(Self { values: output, positions }),
        }
    }
}

/// Each line along `axis` as one element, and the shape that they make.
fn reduce_lines(
    view: &View,
    axis: usize,
    operation: Operation,
    is_tracked: bool,
) -> Result<(Reduced, Vec<usize>)> {
    let (device, len) = (view.device(), view.require_axis(axis)?);
    let last = view.shape.len() - 1;
    let mut reduced = Reduced::new(widened(view)?.moved(axis, last));
    let shape = reduced.values.shape[..last].to_vec();
    if len == 0 && operation == Operation::Add {
        let sums = zeros(device, view.element().widened(), shape.iter().product())?;
        return Ok((Reduced::new(View::vector(&sums)), shape));
    } else if len == 0 {
        return Err(view.wrong_shape("the tensor", "a shape with elements, to take the least or greatest of"));
    }
    device.exclusive(|| {
        loop {
            let chunk = reduction_chunk(device, reduced.values.strides[last]);
            reduced = reduced.chunks(chunk, operation, is_tracked, true)?;
            if reduced.values.shape[last] == 1 {
                return Ok((reduced, shape));
            }
        }
    })
}

fn reduce(view: &View, axis: usize, operation: Operation) -> Result<View> {
    let (reduced, shape) = reduce_lines(view, axis, operation, false)?;
    rounded(View::new(reduced.values.buffer, &shape), view.element())
}

/// Downloads the sum, the least or the greatest of all elements, as f64.
pub(crate) fn reduce_all(values: &Buffer, operation: Operation) -> Result<f64> {
    Ok(reduce(&View::vector(values), 0, operation)?.buffer.to_f64()?[0])
}

fn extreme_positions(view: &View, axis: usize, operation: Operation) -> Result<View> {
    let (reduced, shape) = reduce_lines(view, axis, operation, true)?;
    Ok(View::new(reduced.positions.expect("they were tracked"), &shape))
}
