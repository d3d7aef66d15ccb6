//! Segmented reduction.

use tutte_kernels::ops::number::Operation;

use super::cast::rounded;
use super::number::widened;
use super::{RowPlan, Terms, check_offsets, read_indices};
use crate::device::Buffer;
use crate::tensor::View;
use crate::{Element, Index, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// The sum of each segment `offsets[i]..offsets[i + 1]` of a vector, or of the rows of a matrix. The offsets rise
    /// from zero to the length, as a graph's do. If whole numbers overflow on the way, that is an error.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let offsets = Tensor::from_slice(&device, &[0, 2, 2, 3])?;
    /// assert_eq!(Tensor::from_slice(&device, &[5, 6, 7])?.segment_sum(&offsets)?.to_vec()?, [11, 0, 7]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn segment_sum<I: Index>(&self, offsets: &Tensor<I>) -> Result<Self> {
        segments(&self.view(), &offsets.view(), Operation::Add).map(Self::of)
    }

    /// As [`segment_sum`](Self::segment_sum) for the least. An empty segment has infinity, or the greatest whole number.
    pub fn segment_min<I: Index>(&self, offsets: &Tensor<I>) -> Result<Self> {
        segments(&self.view(), &offsets.view(), Operation::Min).map(Self::of)
    }

    /// As [`segment_sum`](Self::segment_sum) for the greatest. An empty segment has minus infinity, or the least whole
    /// number.
    pub fn segment_max<I: Index>(&self, offsets: &Tensor<I>) -> Result<Self> {
        segments(&self.view(), &offsets.view(), Operation::Max).map(Self::of)
    }
}

fn segments(view: &View, offsets: &View, operation: Operation) -> Result<View> {
    let device = view.device();
    device.require_same(offsets.device())?;
    let &[len, ..] = &view.shape[..] else {
        return Err(view.wrong_shape("the tensor to reduce", "one with an axis"));
    };
    if offsets.shape.len() != 1 || offsets.len() == 0 {
        return Err(offsets.wrong_shape("the offset tensor", "[segments + 1]"));
    }
    device.exclusive(|| {
        let (offsets, _) = read_indices("offset", offsets, len + 1)?;
        check_offsets(&offsets, len)?;
        let plan = RowPlan::new(&offsets)?;
        let reduced = plan.by_columns(&widened(view)?, |values, output| {
            plan.apply([operation, Operation::Second], &Terms::of(values), output, "sum of the segment")
        })?;
        rounded(reduced, view.element())
    })
}

/// Reduces the segments of a vector of 32- or 64-bit elements between valid `offsets`.
pub(crate) fn reduce_segments(values: &Buffer, offsets: &Buffer, operation: Operation) -> Result<Buffer> {
    let plan = RowPlan::new(offsets)?;
    let output = plan.allocate(values.element(), 1)?;
    plan.apply([operation, Operation::Second], &Terms::of(values), &output, "sum").map(|()| output.rows)
}
