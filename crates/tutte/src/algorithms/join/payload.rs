//! Fetches the other columns of the rows that a join lists.

use tutte_kernels::algorithms::join::output::{self, PayloadLaunch};

use crate::device::{Buffer, run};
use crate::ops::{View, first_bad, read_at};
use crate::{Element, Error, Result, Tensor};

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
pub fn gather_rows<T: Element>(values: &Tensor<T>, rows: &Tensor<u32>, absent: T) -> Result<Tensor<T>> {
    let (device, mut shape) = (values.device(), values.shape().to_vec());
    if !(1..=2).contains(&shape.len()) {
        return Err(values.wrong_shape("the values", "a vector or a matrix".to_owned()));
    }
    rows.view().require_vector("the list of rows", device, rows.len())?;
    let rows = if rows.strides() == [1] { rows.buffer().prefix(rows.len()) } else { rows.view().pack()? };
    shape[0] = rows.len();
    Ok(Tensor::new(gathered(&values.view(), &rows, &Buffer::from_slice(device, &[absent])?)?, &shape))
}

/// `values` starts where its buffer does. `absent` has its type, and is read only for `NO_ROW`.
pub(super) fn gathered(values: &View, rows: &Buffer, absent: &Buffer) -> Result<Buffer> {
    let View { buffer, shape, strides, .. } = values;
    let (device, columns) = (buffer.device(), shape.get(1).copied().unwrap_or(1));
    let output = Buffer::new(device, buffer.element(), rows.len() * columns)?;
    let payload = PayloadLaunch::new(shape[0] as u32, columns, strides[0], strides[strides.len() - 1]);
    let bad = first_bad(device, |findings| {
        run!(
            device,
            output.tiles(),
            output::gather_rows(
                buffer.arg(),
                payload,
                rows.arg(),
                absent.arg(),
                output.arg(),
                findings.arg(),
                device.shape(),
                buffer.storage()
            )
        )
    })?;
    let Some(position) = bad else {
        return Ok(output);
    };
    let value = read_at::<u32>(rows, position)?.into();
    Err(Error::OutOfRange { what: "the row at", position, value, limit: shape[0] as u64 })
}
