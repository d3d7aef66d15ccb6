//! Fetches the other columns of the rows that a join lists.

use crate::device::Buffer;
use crate::ops::{find, gather_axis, read_at};
use crate::tensor::View;
use crate::{Element, Error, NO_ROW, Result, Tensor};

/// The listed `rows` of a vector or a matrix, with `absent` in place of [`NO_ROW`](crate::NO_ROW).
///
/// ```
/// use tutte::{Device, NO_ROW, Tensor, gather_rows};
///
/// let device = Device::auto()?;
/// let (prices, rows) = (Tensor::from_slice(&device, &[5, 6, 7])?, Tensor::from_slice(&device, &[2, NO_ROW])?);
/// assert_eq!(gather_rows(&prices, &rows, -1)?.to_vec()?, [7, -1]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "take")]
pub fn gather_rows<T: Element>(values: &Tensor<T>, rows: &Tensor<u32>, absent: T) -> Result<Tensor<T>> {
    let (device, view) = (values.device(), values.view());
    if !(1..=2).contains(&view.shape.len()) {
        return Err(view.wrong_shape("the values", "a vector or a matrix"));
    }
    rows.view().require_vector("the list of rows", device, rows.len())?;
    let is_past = rows.greater_equal(view.shape[0] as u32)?.minimum(&rows.not_equal(NO_ROW)?)?;
    let rows = rows.view().packed()?;
    if let Some(position) = find(is_past.buffer(), 1)? {
        let value = read_at::<u32>(&rows, position)?.into();
        return Err(Error::OutOfRange { what: "the row at", position, value, limit: view.shape[0] as u64 });
    }
    gathered(&view, &rows, Some(&Buffer::from_slice(device, &[absent])?)).map(Tensor::of)
}

/// Gathers already validated `rows` of a vector or a matrix. `absent`, of the same type, fills in for `NO_ROW`.
pub(super) fn gathered(values: &View, rows: &Buffer, absent: Option<&Buffer>) -> Result<View> {
    let (shape, strides) =
        ([&[rows.len()], &values.shape[1..]].concat(), [1, 0][..values.shape.len()].to_vec());
    gather_axis(values, 0, &View { buffer: rows.clone(), start: 0, shape, strides }, absent)
}
