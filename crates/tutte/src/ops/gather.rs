//! Gathering and scattering by index.

use tutte_kernels::ops::elements;
use tutte_kernels::ops::number::Operation;

use super::cast::rounded;
use super::elements::put;
use super::elementwise::combine;
use super::number::widened;
use super::{EqualRuns, Operand, gather, iota, read_indices, reduce_segments, sort_pairs};
use crate::device::{Buffer, run};
use crate::tensor::{View, position};
use crate::{Element, Error, Index, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// The elements at `indices` along `axis`. An index outside the axis is [`Error::OutOfRange`].
    ///
    /// - A vector of indices takes whole rows, columns or layers, as ndarray's `select` does.
    /// - Indices with as many axes as the tensor take an element each, as NumPy's `take_along_axis` does.
    /// - One index with no axes, as [`argmin`](Self::argmin) gives, takes one row, column or layer, and keeps the axis.
    /// - From a vector, indices of any shape take a tensor of that shape.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let points = Tensor::from_shape(&device, &[3, 2], &[0, 1, /**/ 10, 11, /**/ 20, 21])?;
    /// assert_eq!(points.gather(0, &Tensor::from_slice(&device, &[2, 0])?)?.to_vec()?, [20, 21, 0, 1]);
    /// assert_eq!(points.gather(1, &Tensor::from_shape(&device, &[3, 1], &[1, 0, 1])?)?.to_vec()?, [1, 10, 21]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "take", alias = "select", alias = "take_along_axis", alias = "index_select")]
    pub fn gather<I: Index>(&self, axis: usize, indices: &Tensor<I>) -> Result<Self> {
        let view = self.view();
        gather_axis(&view, axis, &checked_indices(&view, axis, &indices.view())?, None).map(Self::of)
    }

    /// A copy with `values` at the elements that [`gather`](Self::gather) would take, to whose shape they broadcast. Of
    /// several values for one element, the last stays.
    pub fn scatter<I: Index>(
        &self,
        axis: usize,
        indices: &Tensor<I>,
        values: impl Operand<T>,
    ) -> Result<Self> {
        self.scattered(axis, &indices.view(), values, Operation::Second)
    }

    /// As [`scatter`](Self::scatter), but adds the values to the elements. They are added in a fixed order, so floats
    /// repeat exactly. A whole number that overflows is [`Error::Overflow`].
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let counts = Tensor::<u32>::zeros(&device, &[3])?.scatter_add(0, &Tensor::from_slice(&device, &[2, 0, 2])?, 1)?;
    /// assert_eq!(counts.to_vec()?, [1, 0, 2]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "bincount", alias = "index_add")]
    pub fn scatter_add<I: Index>(
        &self,
        axis: usize,
        indices: &Tensor<I>,
        values: impl Operand<T>,
    ) -> Result<Self> {
        self.scattered(axis, &indices.view(), values, Operation::Add)
    }

    /// As [`scatter`](Self::scatter), but keeps the least of an element and its values.
    pub fn scatter_min<I: Index>(
        &self,
        axis: usize,
        indices: &Tensor<I>,
        values: impl Operand<T>,
    ) -> Result<Self> {
        self.scattered(axis, &indices.view(), values, Operation::Min)
    }

    /// As [`scatter`](Self::scatter), but keeps the greatest of an element and its values.
    pub fn scatter_max<I: Index>(
        &self,
        axis: usize,
        indices: &Tensor<I>,
        values: impl Operand<T>,
    ) -> Result<Self> {
        self.scattered(axis, &indices.view(), values, Operation::Max)
    }

    fn scattered(
        &self,
        axis: usize,
        indices: &View,
        values: impl Operand<T>,
        operation: Operation,
    ) -> Result<Self> {
        let (view, values) = (self.view(), values.view_on(self.device())?);
        self.device().exclusive(|| scatter(&view, axis, indices, &values, operation)).map(Self::of)
    }
}

/// A vector of indices along `axis`, repeated for all the other axes of `view`.
pub(super) fn along(view: &View, axis: usize, indices: &Buffer) -> Result<View> {
    let mut shape = vec![1; view.shape.len()];
    shape[axis] = indices.len();
    spread(view, axis, &View::new(indices.clone(), &shape))
}

fn spread(view: &View, axis: usize, indices: &View) -> Result<View> {
    let mut shape = view.shape.clone();
    shape[axis] = indices.shape[axis];
    indices.broadcast(&shape)
}

/// A caller's indices as valid u32, in the shape of what they take.
fn checked_indices(view: &View, axis: usize, indices: &View) -> Result<View> {
    view.device().require_same(indices.device())?;
    let size = view.require_axis(axis)?;
    let read = || Result::Ok(read_indices("the index at", indices, size)?.0);
    let fits = |(own, (&found, &size))| own == axis || found == size || found == 1;
    match (view.shape.len(), indices.shape.len()) {
        (1, _) => Ok(View::new(read()?, &indices.shape)),
        (_, 0 | 1) => along(view, axis, &read()?),
        (axes, own) if axes == own && indices.shape.iter().zip(&view.shape).enumerate().all(fits) => {
            spread(view, axis, &View::new(read()?, &indices.shape))
        }
        _ => Err(indices.wrong_shape(
            "the tensor of indices",
            format!("a vector, or {:?} but for axis {axis}", view.shape),
        )),
    }
}

/// Takes an element for each of the valid u32 `indices`, whose other axes are the view's unless that is a vector. If
/// there is an `absent` value, the greatest index takes it.
pub(crate) fn gather_axis(view: &View, axis: usize, indices: &View, absent: Option<&Buffer>) -> Result<View> {
    let (device, mut base) = (view.device(), View { shape: indices.shape.clone(), ..view.clone() });
    base.strides[axis] = 0;
    base.strides.resize(base.shape.len(), 0);
    let output = View::allocate(device, view.element(), &indices.shape)?;
    run!(
        device,
        output.buffer.tiles(),
        elements::gather_axis(
            view.buffer.arg(),
            base.layout(),
            view.strides[axis],
            indices.buffer.arg(),
            indices.layout(),
            absent.map_or_else(|| view.buffer.empty_arg(), Buffer::arg),
            output.buffer.arg(),
            device.shape(),
            view.buffer.storage()
        )
    )?;
    Ok(output)
}

/// Sorts the values by their place and reduces each run, which needs no atomics.
fn scatter(view: &View, axis: usize, indices: &View, values: &View, operation: Operation) -> Result<View> {
    let (device, indices) = (view.device(), checked_indices(view, axis, indices)?);
    let values = widened(values)?.broadcast(&indices.shape)?.packed()?;
    let places =
        gather_axis(&View::new(iota(device, view.len())?, &view.shape), axis, &indices, None)?.buffer;
    let (places, order) =
        sort_pairs(places, iota(device, values.len())?, view.len().saturating_sub(1) as u32)?;
    let runs = EqualRuns::of(&[&places])?;
    let (places, output) = (runs.first_of(&places)?, view.pack()?);
    let updated = || match operation {
        Operation::Second => gather(&values, &reduce_segments(&order, &runs.offsets, Operation::Max)?),
        _ => {
            let reduced = reduce_segments(&gather(&values, &order)?, &runs.offsets, operation)?;
            Ok(combine(&View::vector(&gather(&output, &places)?), &View::vector(&reduced), operation)?.buffer)
        }
    };
    match updated() {
        Err(Error::Overflow { what, position: run, element }) => {
            let place = super::read_at::<u32>(&places, run[0])? as usize;
            return Err(Error::Overflow { what, position: position(&view.shape, place), element });
        }
        updated => put(&updated?, &places, &output)?,
    }
    rounded(View::new(output, &view.shape), view.element())
}
