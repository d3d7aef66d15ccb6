//! Views: the same memory in another shape.

use ndarray::SliceInfoElem;

use super::{View, element_count};
use crate::{Element, Error, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// The same elements, row by row, in a shape of as many. It is a view if strides can express it, and else a copy.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        if element_count(shape)? != self.len() {
            let expected = format!("a shape of {} elements", self.len());
            return Err(Error::Shape { what: "the reshaped tensor", expected, found: shape.to_vec() });
        }
        self.view.reshaped(shape).map(Self::of)
    }

    /// [Reshapes](Self::reshape) to a vector.
    #[doc(alias = "ravel")]
    pub fn flatten(&self) -> Result<Self> {
        self.reshape(&[self.len()])
    }

    /// A view with a new axis of size 1 at `axis`.
    #[doc(alias = "insert_axis", alias = "expand_dims")]
    pub fn unsqueeze(&self, axis: usize) -> Result<Self> {
        if axis > self.shape().len() {
            return Err(Error::Axis { axis, shape: self.shape().to_vec() });
        }
        let mut view = self.view();
        view.shape.insert(axis, 1);
        view.strides.insert(axis, 0);
        Ok(Self::of(view))
    }

    /// A view of the part that ndarray's [`s!`](ndarray::s) describes, with one entry for each axis. Indices may count
    /// from the end. A negative step makes a copy.
    ///
    /// ```
    /// use tutte::ndarray::s;
    /// use tutte::{Device, Tensor};
    ///
    /// let matrix = Tensor::<i32>::arange(&Device::auto()?, 12)?.reshape(&[3, 4])?;
    /// assert_eq!(matrix.slice(s![1.., -1])?.to_vec()?, [7, 11]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn slice(&self, part: impl AsRef<[SliceInfoElem]>) -> Result<Self> {
        sliced(&self.view, part.as_ref()).map(Self::of)
    }

    /// A view whose axis `i` is this one's `axes[i]`.
    #[doc(alias = "permuted_axes")]
    pub fn permute(&self, axes: &[usize]) -> Result<Self> {
        let View { shape, strides, .. } = &self.view;
        axes.iter().try_for_each(|&axis| self.view.require_axis(axis).map(drop))?;
        if axes.len() != shape.len() || !(0..shape.len()).all(|axis| axes.contains(&axis)) {
            return Err(Error::Conflict { what: "a permutation must name each of the tensor's axes once" });
        }
        let [shape, strides] = [shape, strides].map(|list| axes.iter().map(|&axis| list[axis]).collect());
        Ok(Self::of(View { shape, strides, ..self.view() }))
    }

    /// A view with the axes reversed, which turns a list of pairs `[m, 2]` into `[2, m]`.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let mut tensor = self.clone();
        tensor.view.shape.reverse();
        tensor.view.strides.reverse();
        tensor
    }

    /// A view in which the elements repeat along axes of size 1, and along new first axes, to fill `shape`.
    #[doc(alias = "expand")]
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        self.view.broadcast(shape).map(Self::of)
    }

    /// This tensor if it [is contiguous](Self::is_contiguous), and else a copy that is.
    pub fn contiguous(&self) -> Result<Self> {
        Ok(Self::new(self.view.packed()?, self.shape()))
    }

    /// A contiguous copy that shares no memory, for a kernel of your own to change.
    #[doc(alias = "to_owned")]
    pub fn copy(&self) -> Result<Self> {
        Ok(Self::new(self.view.pack_as(T::TYPE)?, self.shape()))
    }
}

fn sliced(whole: &View, part: &[SliceInfoElem]) -> Result<View> {
    let named = part.iter().filter(|entry| !entry.is_new_axis()).count();
    if named != whole.shape.len() {
        return Err(Error::BadArgument {
            name: "the number of axes that a slice names",
            value: named as f64,
            expected: "that of the tensor; write `..` for a whole axis",
        });
    }
    let (mut view, mut axis) = (View { shape: Vec::new(), strides: Vec::new(), ..whole.clone() }, 0);
    let mut runs_backward = false;
    for entry in part {
        let resolve = |what, index: isize, limit: usize| {
            let from_start = if index < 0 { index + whole.shape[axis] as isize } else { index };
            let what =
                if index < 0 { "the index from the end, counted from the start, on axis" } else { what };
            let refusal =
                Error::OutOfRange { what, position: axis, value: from_start as i128, limit: limit as u64 };
            usize::try_from(from_start).ok().filter(|&index| index < limit).ok_or(refusal)
        };
        match *entry {
            SliceInfoElem::NewAxis => {
                view.shape.push(1);
                view.strides.push(0);
                continue;
            }
            SliceInfoElem::Index(index) => {
                view.start += resolve("the index on axis", index, whole.shape[axis])? * whole.strides[axis];
            }
            SliceInfoElem::Slice { step: 0, .. } => {
                return Err(Error::BadArgument {
                    name: "a slice's step",
                    value: 0.0,
                    expected: "other than 0",
                });
            }
            SliceInfoElem::Slice { start, end, step } => {
                let (size, stride) = (whole.shape[axis], whole.strides[axis]);
                let start = resolve("the start of the slice on axis", start, size + 1)?;
                let end =
                    end.map_or(Ok(size), |end| resolve("the end of the slice on axis", end, size + 1))?;
                let len = end.saturating_sub(start).div_ceil(step.unsigned_abs());
                view.start += stride * if step < 0 && len > 0 { end - 1 } else { start };
                view.shape.push(len);
                view.strides.push(if len > 1 { stride.wrapping_mul(step as usize) } else { stride });
                runs_backward |= step < 0 && len > 1;
            }
        }
        axis += 1;
    }
    if runs_backward { Ok(View::new(view.pack_as(view.element())?, &view.shape)) } else { Ok(view) }
}
