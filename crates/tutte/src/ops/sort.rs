//! A stable radix sort.

use tutte_kernels::ops::sort::{self, PairsLaunch};

use super::exclusive_scan;
use super::tuning::sort_shape;
use crate::Result;
use crate::device::{Buffer, run};

/// Sorts u32 keys, none above `greatest`, with their u32 values. Equal keys keep their order.
/// It overwrites both arguments, so pass buffers that nothing else refers to.
pub(crate) fn sort_pairs(keys: Buffer, values: Buffer, greatest: u32) -> Result<(Buffer, Buffer)> {
    let (device, len) = (&keys.device().clone(), keys.len());
    let bits = u32::BITS - greatest.leading_zeros();
    if bits == 0 || len <= 1 {
        return Ok((keys, values));
    }
    // Every pass has the same width, so one compiled kernel serves all sorts.
    let (shape, digit_bits) = sort_shape(device);
    let digits = 1usize << digit_bits;
    let tiles = shape.tiles(len);
    let table = Buffer::indices(device, digits * tiles)?;

    let mut from = (keys, values);
    let mut to = (Buffer::indices(device, len)?, Buffer::indices(device, len)?);
    for shift in (0..bits).step_by(digit_bits as usize) {
        run!(device, tiles, sort::count_digits(from.0.arg(), table.arg(), shift, digits, shape))?;
        exclusive_scan(&table)?;
        let [input, output] = [&from, &to].map(|(keys, values)| PairsLaunch::new(keys.arg(), values.arg()));
        run!(device, tiles, sort::scatter_digits(input, table.arg(), output, shift, digits, shape))?;
        std::mem::swap(&mut from, &mut to);
    }
    Ok(from)
}
