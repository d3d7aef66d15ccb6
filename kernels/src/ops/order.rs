//! The kernels around a sort of numbers: their keys, the runs of equal ones, and searches among them.

use cubecl::prelude::*;

use super::elementwise::Elements;
use super::number::{Encoding, NumberKind, order_key};
use super::search::Bisection;
use super::validate::{complement, report};
use crate::device::tile::{CubeShape, unit_items};

/// Writes the word at `shift` of each element's key, exclusive-or `flip`. Elements are taken in `order`, unless that is
/// empty.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn write_sort_keys<K: Int>(
    input: &Elements<K>,
    encoding: &Encoding,
    order: &Array<u32>,
    shift: u32,
    flip: u32,
    keys: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _bits: StorageType,
) {
    for i in unit_items(keys.len(), shape) {
        let mut index = i;
        if order.len() > 0 {
            index = order[i] as usize;
        }
        keys[i] = u32::cast_from(order_key::<K>(input.at(index), encoding) >> K::cast_from(shift)) ^ flip;
    }
}

/// Turns sorted keys of 32-bit numbers back into the numbers, which spares a gather. Only a float's zeros and NaNs,
/// which share their keys, are fetched from the input.
#[cube(launch_unchecked)]
pub fn restore_sorted(
    input: &Elements<u32>,
    encoding: &Encoding,
    order: &Array<u32>,
    flip: u32,
    keys: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let sign = encoding.sign.get::<u32>();
    for i in unit_items(keys.len(), shape) {
        let key = keys[i] ^ flip;
        let mut bits = key;
        if comptime!(encoding.kind == NumberKind::Signed) {
            bits = key ^ sign;
        } else if comptime!(encoding.kind == NumberKind::Float) {
            bits = select(key > sign, key ^ sign, !key);
            if key == sign || key == u32::MAX {
                bits = input.at(order[i] as usize);
            }
        }
        keys[i] = bits;
    }
}

/// Sets the flag of each element that is the last, or differs from the next. NaNs count as equal.
#[cube(launch_unchecked)]
pub fn flag_run_ends<K: Int>(
    values: &Array<K>,
    encoding: &Encoding,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _bits: StorageType,
) {
    for i in unit_items(values.len(), shape) {
        let next = min(i + 1, values.len() - 1);
        if i == next || order_key::<K>(values[i], encoding) != order_key::<K>(values[next], encoding) {
            flags[i] = 1u32;
        }
    }
}

/// Finds an element that is less than the one before it.
#[cube(launch_unchecked)]
pub fn find_descent<K: Int>(
    values: &Array<K>,
    encoding: &Encoding,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
    #[define(K)] _bits: StorageType,
) {
    let mut bad = 0u32;
    for i in unit_items(values.len(), shape) {
        let falls = order_key::<K>(values[i], encoding) < order_key::<K>(values[max(i, 1) - 1], encoding);
        bad = max(bad, select(falls, complement(i), 0u32));
    }
    report(findings, 0usize, bad, shape);
}

/// Counts the `sorted` elements that are less than each value, or no greater if `counts_equals`.
#[cube(launch_unchecked)]
pub fn search_sorted<K: Int>(
    sorted: &Array<K>,
    values: &Elements<K>,
    encoding: &Encoding,
    output: &mut Array<u32>,
    #[comptime] counts_equals: bool,
    #[comptime] shape: CubeShape,
    #[define(K)] _bits: StorageType,
) {
    for i in unit_items(output.len(), shape) {
        let key = order_key::<K>(values.at(i), encoding);
        let mut search = Bisection::new(0usize, sorted.len());
        while search.is_open() {
            let other = order_key::<K>(sorted[search.middle()], encoding);
            search.narrow(if counts_equals { other <= key } else { other < key });
        }
        output[i] = search.low as u32;
    }
}

/// For each of `chunks`, writes the positions of its `chunk` elements in a line of `len`. Past the line they are the
/// greatest index.
#[cube(launch_unchecked)]
pub fn list_chunks(
    chunks: &Array<u32>,
    chunk: usize,
    len: usize,
    positions: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(positions.len(), shape) {
        let position = chunks[i / chunk] as usize * chunk + i % chunk;
        positions[i] = select(position < len, position as u32, u32::MAX);
    }
}
