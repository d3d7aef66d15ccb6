//! Distinct values, and searches among sorted ones.

use tutte_kernels::ops::order;

use super::csr::{row_lengths, run_offsets};
use super::elements::put;
use super::number::{elements_arg, encoding, widened};
use super::{Operand, Sorted, exclusive_scan, first_descent, gather, read_at, zeros};
use crate::device::{Buffer, run};
use crate::tensor::View;
use crate::{Element, ElementType, Error, Result, Tensor};

/// The distinct values of a tensor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique<T: Element> {
    /// The values, ascending.
    pub values: Tensor<T>,
    /// Each element's index among them, in the tensor's shape.
    pub inverse: Tensor<u32>,
    /// How often each occurs.
    pub counts: Tensor<u32>,
}

/// Where [`Tensor::searchsorted`] puts a value among its equals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before them.
    Left,
    /// After them.
    Right,
}

impl<T: Element> Tensor<T> {
    /// The distinct values of all elements. Both zeros count as one value, and so do all NaNs.
    ///
    /// ```
    /// use tutte::{Device, Side, Tensor};
    ///
    /// let found = Tensor::from_slice(&Device::auto()?, &[70, -5, 70])?.unique()?;
    /// assert_eq!(found.values.to_vec()?, [-5, 70]);
    /// assert_eq!((found.inverse.to_vec()?, found.counts.to_vec()?), (vec![1, 0, 1], vec![1, 2]));
    /// assert_eq!(found.values.searchsorted(70, Side::Left)?.to_scalar()?, 1);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn unique(&self) -> Result<Unique<T>> {
        let Sorted { values, indices } = self.flatten()?.sort_with_indices(0)?;
        let runs = EqualRuns::of(&[&widened(&values.view())?.buffer])?;
        let inverse = Buffer::indices(self.device(), self.len())?;
        put(&runs.numbers, indices.buffer(), &inverse)?;
        Ok(Unique {
            values: Tensor::vector(runs.first_of(values.buffer())?),
            inverse: Tensor::new(inverse, self.shape()),
            counts: Tensor::vector(row_lengths(&runs.offsets)?),
        })
    }

    /// Where each of `values` would go in this vector to keep it sorted, in their shape. If the vector does not ascend
    /// as [`sort`](Self::sort) leaves it, that is [`Error::Unsorted`].
    #[doc(alias = "lower_bound", alias = "upper_bound", alias = "bucketize")]
    pub fn searchsorted(&self, values: impl Operand<T>, side: Side) -> Result<Tensor<u32>> {
        search_sorted(&self.view(), &values.view_on(self.device())?, side).map(Tensor::of)
    }
}

fn search_sorted(sorted: &View, values: &View, side: Side) -> Result<View> {
    if sorted.shape.len() != 1 {
        return Err(sorted.wrong_shape("the tensor to search", "a vector"));
    }
    let (device, element) = (sorted.device(), sorted.element());
    let (sorted, values) = (widened(sorted)?.packed()?, widened(values)?);
    if let Some(position) = first_descent(&sorted)? {
        return Err(Error::Unsorted { position });
    }
    let (output, shape) = (View::allocate(device, ElementType::U32, &values.shape)?, device.uneven_shape());
    run!(
        device,
        shape.tiles(output.len()),
        order::search_sorted(
            sorted.arg(),
            elements_arg(&values),
            encoding(element),
            output.buffer.arg(),
            side == Side::Right,
            shape,
            element.bits().storage()
        )
    )?;
    Ok(output)
}

/// The runs of equal rows in a table.
pub(crate) struct EqualRuns {
    /// Each row's run.
    pub numbers: Buffer,
    /// Where each run starts, and then where the last one ends.
    pub offsets: Buffer,
}

impl EqualRuns {
    /// The table has at least one column, and their types have 32 or 64 bits.
    pub fn of(columns: &[&Buffer]) -> Result<Self> {
        let (device, rows) = (columns[0].device(), columns[0].len());
        let numbers = zeros(device, ElementType::U32, rows + 1)?;
        for column in columns {
            let element = column.element();
            run!(
                device,
                column.tiles(),
                order::flag_run_ends(
                    column.arg(),
                    encoding(element),
                    numbers.arg(),
                    device.shape(),
                    element.bits().storage()
                )
            )?;
        }
        exclusive_scan(&numbers)?;
        let (count, numbers) = (read_at::<u32>(&numbers, rows)?, numbers.prefix(rows));
        Ok(Self { offsets: run_offsets(&numbers, count as usize)?, numbers })
    }

    /// A column's value in the first row of each run.
    pub fn first_of(&self, column: &Buffer) -> Result<Buffer> {
        gather(column, &self.offsets.prefix(self.offsets.len() - 1))
    }
}
