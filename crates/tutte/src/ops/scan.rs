//! Prefix sums, and compaction by them.

use tutte_kernels::ops::elementwise;
use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::scan::{self, ChunksLaunch, Scan};

use super::cast::rounded;
use super::gather::along;
use super::number::{elements_arg, encoding, kernel_types, kind, widened};
use super::reduce::Reduced;
use super::tuning::scan_shape;
use super::validate::first_bad_if;
use super::{gather_axis, read_at};
use crate::device::{Buffer, run};
use crate::tensor::{View, position};
use crate::{Element, Error, Index, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// The running sums along `axis`, each with its own element. A whole number that overflows is [`Error::Overflow`].
    #[doc(alias = "scan", alias = "prefix sum")]
    pub fn cumsum(&self, axis: usize) -> Result<Self> {
        cumsum(&self.view(), axis).map(Self::of)
    }

    /// The ascending positions of the elements that are not zero, counted row by row.
    #[doc(alias = "flatnonzero")]
    pub fn nonzero(&self) -> Result<Tensor<u32>> {
        Ok(Tensor::vector(compact(&self.view())?.positions))
    }

    /// The indices of the elements that are not zero, as `[count, axes]`.
    pub fn argwhere(&self) -> Result<Tensor<u32>> {
        let (mut rest, mut indices) = (self.nonzero()?, Vec::new());
        for &size in self.shape().iter().rev() {
            let outer = rest.div(size as u32)?;
            indices.insert(0, rest.sub(&outer.mul(size as u32)?)?);
            rest = outer;
        }
        if indices.is_empty() {
            Tensor::zeros(self.device(), &[rest.len(), 0])
        } else {
            Tensor::stack(1, &indices)
        }
    }

    /// Keeps the indices of `axis` at which the vector `mask` is not zero.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let columns = Tensor::from_slice(&Device::auto()?, &[2, -1, 0])?;
    /// let is_matched = columns.greater_equal(0)?;
    /// assert_eq!(is_matched.nonzero()?.to_vec()?, [0, 2]);
    /// assert_eq!(columns.compress(0, &is_matched)?.to_vec()?, [2, 0]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "filter", alias = "masked_select")]
    pub fn compress<M: Index>(&self, axis: usize, mask: &Tensor<M>) -> Result<Self> {
        let view = self.view();
        mask.view().require_vector("the mask", self.device(), view.require_axis(axis)?)?;
        let kept = along(&view, axis, &compact(&mask.view())?.positions)?;
        gather_axis(&view, axis, &kept, None).map(Self::of)
    }
}

fn cumsum(view: &View, axis: usize) -> Result<View> {
    let (device, len, element) = (view.device(), view.require_axis(axis)?, view.element());
    let last = view.shape.len() - 1;
    let lines = widened(view)?.moved(axis, last);
    let sums = View::allocate(device, lines.element(), &lines.shape)?;
    if let Some(index) = device.exclusive(|| scan_lines(&lines.packed()?, len, &sums.buffer, true))? {
        let mut position = position(&lines.shape, index);
        position[axis..].rotate_right(1);
        return Err(Error::Overflow { what: "running sum", position, element });
    }
    rounded(View::new(sums.moved(last, axis).packed()?, &view.shape), element)
}

/// Scans lines of `len` elements. An inclusive scan returns the first place at which a whole number overflows, and an
/// exclusive one wraps.
fn scan_lines(values: &Buffer, len: usize, output: &Buffer, is_inclusive: bool) -> Result<Option<usize>> {
    let (device, element) = (values.device(), values.element());
    if values.len() == 0 {
        return Ok(None);
    }
    let (lines, (cube, chunk, is_serial)) =
        (values.len() / len, scan_shape(device, element, len, values.len()));
    let mut bases = values.prefix(0);
    if len > chunk {
        let all = Reduced::new(View::new(values.clone(), &[lines, len]));
        bases = all.chunks(chunk, Operation::Add, false, false)?.values.buffer;
        scan_lines(&bases, len.div_ceil(chunk), &bases, false)?;
    }
    let how = Scan {
        is_inclusive,
        is_checked: is_inclusive && Operation::Add.can_fail(kind(element)),
        is_serial,
        cube,
    };
    let chunks = lines * len.div_ceil(chunk);
    first_bad_if(how.is_checked, output, |findings| {
        run!(
            device,
            if is_serial { cube.tiles(chunks) } else { chunks },
            scan::scan_chunks(
                ChunksLaunch::new(values.arg(), len, chunk, bases.arg()),
                encoding(element),
                output.arg(),
                findings,
                how,
                kernel_types(element)
            )
        )
    })
}

/// Replaces each u32 by the sum of those before it. Append a zero to get the total too.
pub(crate) fn exclusive_scan(values: &Buffer) -> Result<()> {
    scan_lines(values, values.len(), values, false).map(drop)
}

/// Where a buffer is not zero.
pub(crate) struct Nonzero {
    /// The positions, ascending.
    pub positions: Buffer,
    /// For each position and for the end, how many of those come before it.
    pub ranks: Buffer,
}

pub(crate) fn nonzero(values: &Buffer) -> Result<Nonzero> {
    compact(&View::vector(values))
}

fn compact(view: &View) -> Result<Nonzero> {
    let (device, len, values) = (view.device(), view.len(), widened(view)?);
    let (ranks, element) = (Buffer::indices(device, len + 1)?, values.element());
    run!(
        device,
        ranks.tiles(),
        elementwise::flag_nonzero(
            elements_arg(&values),
            len,
            encoding(element),
            ranks.arg(),
            device.shape(),
            element.bits().storage()
        )
    )?;
    exclusive_scan(&ranks)?;
    let positions = Buffer::indices(device, read_at::<u32>(&ranks, len)? as usize)?;
    run!(device, device.shape().tiles(len), scan::compact(ranks.arg(), positions.arg(), device.shape()))?;
    Ok(Nonzero { positions, ranks })
}
