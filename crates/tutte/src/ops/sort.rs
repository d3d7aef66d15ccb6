//! Stable sorts, by least-significant-digit radix sort, and the greatest k.

use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::order;
use tutte_kernels::ops::sort::{self, PairsLaunch};

use super::elementwise::{AsView, combine};
use super::number::{elements_arg, encoding, identity_bits, narrowed, widened};
use super::reduce::Reduced;
use super::tuning::{is_sorted_by_counting, sort_shape, top_k_chunk};
use super::{exclusive_scan, filled, gather_axis, iota};
use crate::device::{Buffer, run};
use crate::tensor::View;
use crate::{Element, Result, Tensor};

/// Elements in order along an axis, and where they were on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sorted<T: Element> {
    /// The elements.
    pub values: Tensor<T>,
    /// Each one's index along the axis, for [`Tensor::gather`].
    pub indices: Tensor<u32>,
}

impl<T: Element> Tensor<T> {
    /// Sorts each line along `axis`, ascending. Equal elements keep their order, and NaN counts as the greatest.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let scores = Tensor::from_slice(&Device::auto()?, &[3, 9, 3, 1])?;
    /// assert_eq!(scores.sort(0)?.to_vec()?, [1, 3, 3, 9]);
    /// assert_eq!(scores.argsort(0)?.to_vec()?, [3, 0, 2, 1]);
    /// assert_eq!(scores.top_k(0, 2)?.indices.to_vec()?, [1, 0]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn sort(&self, axis: usize) -> Result<Self> {
        Ok(self.sort_with_indices(axis)?.values)
    }

    /// The indices along `axis` that would [`sort`](Self::sort) it.
    pub fn argsort(&self, axis: usize) -> Result<Tensor<u32>> {
        Ok(self.sort_with_indices(axis)?.indices)
    }

    /// Both [`sort`](Self::sort) and [`argsort`](Self::argsort), for the work of one.
    pub fn sort_with_indices(&self, axis: usize) -> Result<Sorted<T>> {
        self.ordered(axis, |lines| sort_lines(lines, false))
    }

    /// As [`sort_with_indices`](Self::sort_with_indices), descending. Equal elements still keep their order.
    pub fn sort_descending_with_indices(&self, axis: usize) -> Result<Sorted<T>> {
        self.ordered(axis, |lines| sort_lines(lines, true))
    }

    /// The `k` greatest elements of each line along `axis`, descending. Of equal ones it takes the first. For a small
    /// `k` it reads the tensor once, and sorts only a little of it.
    #[doc(alias = "topk")]
    pub fn top_k(&self, axis: usize, k: usize) -> Result<Sorted<T>> {
        let view = self.view();
        if k > view.require_axis(axis)? {
            return Err(view.wrong_shape("the tensor", format!("at least k = {k} long on axis {axis}")));
        }
        self.ordered(axis, |lines| greatest_of_lines(lines, k))
    }

    fn ordered(&self, axis: usize, order: impl Fn(&View) -> Result<[View; 2]> + Sync) -> Result<Sorted<T>> {
        let [values, indices] = self.device().exclusive(|| by_lines(&self.view(), axis, &order))?;
        Ok(Sorted { values: Tensor::of(values), indices: Tensor::of(indices) })
    }
}

/// Has `order` work on a matrix whose rows are the lines along `axis`, and puts its values and indices back in shape.
fn by_lines(view: &View, axis: usize, order: &dyn Fn(&View) -> Result<[View; 2]>) -> Result<[View; 2]> {
    let len = view.require_axis(axis)?;
    let last = view.shape.len() - 1;
    let lines = widened(view)?.moved(axis, last);
    let [values, indices] = order(&lines.reshaped(&[lines.shape[..last].iter().product(), len])?)?;
    let restored = |rows: View| {
        let shaped = rows.reshaped(&[&lines.shape[..last], &rows.shape[1..]].concat())?.moved(last, axis);
        Result::Ok(View::new(shaped.packed()?, &shaped.shape))
    };
    Ok([narrowed(restored(values)?, view.element())?, restored(indices)?])
}

/// The sorted rows of a matrix, and each element's column.
fn sort_lines(lines: &View, is_descending: bool) -> Result<[View; 2]> {
    let (device, element, len) = (lines.device(), lines.element(), lines.shape[1]);
    let is_short = is_sorted_by_counting(device, len, lines.len());
    let flip = if is_descending { u32::MAX } else { 0 };
    let (keys, mut order) = sort_by(lines, is_short.then_some(len), flip)?;
    if lines.shape[0] > 1 && len > 0 {
        let (len, all) = ((len as u32).view_on(device)?, View::vector(&order));
        let rows = combine(&all, &len, Operation::Divide)?.buffer;
        // After a sort of all elements, a last, stable pass gathers each row's again.
        let (rows, by_row) =
            if is_short { (rows, order) } else { sort_pairs(rows, order, lines.shape[0] as u32 - 1)? };
        let starts = combine(&View::vector(&rows), &len, Operation::Multiply)?;
        order = combine(&View::vector(&by_row), &starts, Operation::Subtract)?.buffer;
    } else if element.size() == 4 {
        run!(
            device,
            keys.tiles(),
            order::restore_sorted(
                elements_arg(lines),
                encoding(element),
                order.arg(),
                flip,
                keys.arg(),
                device.shape()
            )
        )?;
        return Ok([keys.reinterpreted(element), order].map(|buffer| View::new(buffer, &lines.shape)));
    }
    let columns = View::new(order, &lines.shape);
    Ok([gather_axis(lines, 1, &columns, None)?, columns])
}

/// Sorts the elements of a view stably: all together, or each `short_line` of so many on its own. It returns the last word
/// of each key, and their positions.
fn sort_by(view: &View, short_line: Option<usize>, flip: u32) -> Result<(Buffer, Buffer)> {
    let mut order: Option<Buffer> = None;
    let (device, element, mut shift) = (view.device(), view.element(), 0);
    loop {
        let keys = Buffer::indices(device, view.len())?;
        let earlier = order.as_ref().map_or_else(|| keys.empty_arg(), Buffer::arg);
        run!(
            device,
            keys.tiles(),
            order::write_sort_keys(
                elements_arg(view),
                encoding(element),
                earlier,
                shift,
                flip,
                keys.arg(),
                device.shape(),
                element.bits().storage()
            )
        )?;
        let positions = order.map_or_else(|| iota(device, view.len()), Ok)?;
        let sorted = match short_line {
            Some(len) => sort_short_lines(keys, positions, len)?,
            None => sort_pairs(keys, positions, u32::MAX)?,
        };
        shift += 32;
        if shift as usize == 8 * element.size() {
            return Ok(sorted);
        }
        order = Some(sorted.1);
    }
}

/// The `k` greatest of each row of a matrix, and their columns.
///
/// Cut a row into chunks, and rank them by their maxima, the first of equals first. Each chunk that ranks before an
/// element's own has an element that ranks before it. So the k best chunks hold the k best elements.
fn greatest_of_lines(lines: &View, k: usize) -> Result<[View; 2]> {
    let (device, element, rows, len) = (lines.device(), lines.element(), lines.shape[0], lines.shape[1]);
    let Some(chunk) = top_k_chunk(device, [rows, len], k) else {
        return Ok(sort_lines(lines, true)?.map(|sorted| sorted.narrow(1, 0, k)));
    };
    let maxima = Reduced::new(lines.clone()).chunks(chunk, Operation::Max, false, false)?.values;
    let [_, best] = greatest_of_lines(&maxima, k)?;
    let [best, _] = sort_lines(&best, false)?;
    let columns = View::allocate(device, best.element(), &[rows, k * chunk])?;
    run!(
        device,
        columns.buffer.tiles(),
        order::list_chunks(best.buffer.arg(), chunk, len, columns.buffer.arg(), device.shape())
    )?;
    // The last chunk is padded with the least value, which loses its ties by coming last.
    let least = filled(device, element.bits(), 1, identity_bits(element, Operation::Max))?;
    let [values, picks] = greatest_of_lines(&gather_axis(lines, 1, &columns, Some(&least))?, k)?;
    Ok([values, gather_axis(&columns, 1, &picks, None)?])
}

/// Sorts each line of `len` pairs on its own, stably.
fn sort_short_lines(keys: Buffer, values: Buffer, len: usize) -> Result<(Buffer, Buffer)> {
    let (device, shape) = (keys.device(), keys.device().uneven_shape());
    let sorted = (Buffer::indices(device, keys.len())?, Buffer::indices(device, keys.len())?);
    let (input, output) =
        (PairsLaunch::new(keys.arg(), values.arg()), PairsLaunch::new(sorted.0.arg(), sorted.1.arg()));
    run!(device, shape.tiles(keys.len()), sort::sort_by_counting(input, len, output, shape)).map(|()| sorted)
}

/// Sorts u32 keys, none above `greatest`, with their u32 values. Equal keys keep their order.
/// It overwrites both arguments, so pass buffers that nothing else refers to.
pub(crate) fn sort_pairs(keys: Buffer, values: Buffer, greatest: u32) -> Result<(Buffer, Buffer)> {
    let (device, len) = (&keys.device().clone(), keys.len());
    let bits = u32::BITS - greatest.leading_zeros();
    if bits == 0 || len <= 1 {
        return Ok((keys, values));
    }
    if is_sorted_by_counting(device, len, len) {
        return sort_short_lines(keys, values, len);
    }
    let mut from = (keys, values);
    let mut to = (Buffer::indices(device, len)?, Buffer::indices(device, len)?);
    let pairs = |(keys, values): &(Buffer, Buffer)| PairsLaunch::new(keys.arg(), values.arg());
    // Every pass has the same width, so one compiled kernel serves all sorts.
    let (shape, digit_bits) = sort_shape(device);
    let digits = 1usize << digit_bits;
    let tiles = shape.tiles(len);
    let table = Buffer::indices(device, digits * tiles)?;

    for shift in (0..bits).step_by(digit_bits as usize) {
        run!(device, tiles, sort::count_digits(from.0.arg(), table.arg(), shift, digits, shape))?;
        exclusive_scan(&table)?;
        run!(
            device,
            tiles,
            sort::scatter_digits(pairs(&from), table.arg(), pairs(&to), shift, digits, shape)
        )?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(from)
}
