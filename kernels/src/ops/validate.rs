//! Kernels that check input.
//!
//! Each reports through `findings`, which starts as zeros. `findings[0]` becomes the complement of
//! the first bad position, and so stays zero if there is none.

use cubecl::prelude::*;

use crate::device::cube::cube_max;
use crate::device::tile::{CubeShape, unit_items};
use crate::tensor::Strided;

#[cube]
pub(crate) fn complement(position: usize) -> u32 {
    u32::MAX - position as u32
}

/// Raises `findings[slot]` to the cube's greatest `value`.
#[cube]
pub(crate) fn report(
    findings: &mut Array<Atomic<u32>>,
    slot: usize,
    value: u32,
    #[comptime] shape: CubeShape,
) {
    let greatest = cube_max::<u32>(value, shape);
    if UNIT_POS == 0 && greatest > 0 {
        findings[slot].fetch_max(greatest);
    }
}

/// Copies strided indices as u32 and checks that each is in `0..=most`. `findings[1]` becomes the
/// greatest of them.
#[cube(launch_unchecked)]
pub fn read_indices<I: Int>(
    input: &Array<I>,
    layout: &Strided,
    most: InputScalar,
    output: &mut Array<u32>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(I)] _index: StorageType,
) {
    let mut bad = 0u32;
    let mut greatest = 0u32;
    for i in unit_items(output.len(), shape) {
        let index = input[layout.place(i)];
        if index < I::new(0) || index > most.get::<I>() {
            bad = max(bad, complement(i));
        }
        output[i] = u32::cast_from(index);
        greatest = max(greatest, u32::cast_from(index));
    }
    report(findings, 0usize, bad, shape);
    report(findings, 1usize, greatest, shape);
}

/// Finds a negative, infinite or NaN number by its bits, since shader compilers may assume that
/// floats are finite. A number is `width` words; the bits of the last that are in `mask` must be below
/// `limit`, unless the number is a float's negative zero, or its infinity and `or_infinite` is not zero.
#[cube(launch_unchecked)]
pub fn check_magnitudes(
    words: &Array<u32>,
    width: usize,
    mask: u32,
    limit: u32,
    or_infinite: u32,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let sign = 0x8000_0000u32;
    let mut bad = 0u32;
    for i in unit_items(words.len() / width, shape) {
        let high = words[i * width + width - 1] & mask;
        if high >= limit {
            let allowed = high == sign || (high == limit && or_infinite != 0);
            if !(allowed && limit < sign && (width == 1 || words[i * width] == 0)) {
                bad = max(bad, complement(i));
            }
        }
    }
    report(findings, 0usize, bad, shape);
}

/// Finds a positive value outside `least..=most`.
#[cube(launch_unchecked)]
pub fn check_range<F: Float>(
    values: &Array<F>,
    least: InputScalar,
    most: InputScalar,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let mut bad = 0u32;
    for i in unit_items(values.len(), shape) {
        let value = values[i];
        if value > F::new(0.0) && (value < least.get::<F>() || value > most.get::<F>()) {
            bad = max(bad, complement(i));
        }
    }
    report(findings, 0usize, bad, shape);
}

/// Finds an offset that breaks the rule: start at zero, never fall, end at `edges`.
#[cube(launch_unchecked)]
pub fn check_offsets(
    offsets: &Array<u32>,
    edges: u32,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut bad = 0u32;
    for i in unit_items(offsets.len(), shape) {
        let offset = offsets[i];
        let falls = offset < offsets[max(i, 1usize) - 1];
        if falls || (i == 0 && offset != 0) || (i == offsets.len() - 1 && offset != edges) {
            bad = max(bad, complement(i));
        }
    }
    report(findings, 0usize, bad, shape);
}

/// Finds `value`.
#[cube(launch_unchecked)]
pub fn find_value<T: Int>(
    values: &Array<T>,
    value: InputScalar,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    let mut bad = 0u32;
    for i in unit_items(values.len(), shape) {
        if values[i] == value.get::<T>() {
            bad = max(bad, complement(i));
        }
    }
    report(findings, 0usize, bad, shape);
}

/// `findings[1]` becomes the complement of the bits of the least positive value, as an f32 up to 10²⁸.
#[cube(launch_unchecked)]
pub fn least_positive<T: Numeric>(
    values: &Array<T>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    let mut least = f32::new(1e28);
    for i in unit_items(values.len(), shape) {
        let value = values[i];
        if value > T::from_int(0) {
            least = min(least, f32::cast_from(value));
        }
    }
    report(findings, 1usize, !u32::reinterpret(least), shape);
}

/// Finds a row of a table, whose rows are `stride` apart, that is not zero in the column given for it.
#[cube(launch_unchecked)]
pub fn check_zero_at<T: Numeric>(
    table: &Array<T>,
    stride: usize,
    columns: &Array<u32>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    let mut bad = 0u32;
    for row in unit_items(columns.len(), shape) {
        if table[row * stride + columns[row] as usize] > T::from_int(0) {
            bad = max(bad, complement(row));
        }
    }
    report(findings, 0usize, bad, shape);
}
