//! The join of a foreign key with dense, unique ids: a table has the row of each id (direct addressing).

use cubecl::prelude::*;

use super::NO_ROW;
use super::keys::Word;
use crate::device::tile::{CubeShape, unit_items};
use crate::ops::validate::report;

/// Enters each of the `rows` at its key in a `table` that starts as [`NO_ROW`]. It raises `repeats[0]` if two have one key.
#[cube(launch_unchecked)]
pub fn enter_rows(
    keys: &Word,
    rows: usize,
    table: &mut Array<Atomic<u32>>,
    repeats: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut is_repeated = false;
    for row in unit_items(rows, shape) {
        is_repeated = table[keys.of(row) as usize].swap(row as u32) != NO_ROW || is_repeated;
    }
    report(repeats, 0usize, u32::cast_from(is_repeated), shape);
}

/// Finds each row's partner. The last entry of the `table` stays [`NO_ROW`], for the keys past it. It raises `misses[0]` if some
/// row has no partner.
#[cube(launch_unchecked)]
pub fn look_up_rows(
    keys: &Word,
    table: &Array<u32>,
    partners: &mut Array<u32>,
    misses: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut greatest = 0u32;
    for row in unit_items(partners.len(), shape) {
        let partner = table[min(keys.of(row) as usize, table.len() - 1)];
        partners[row] = partner;
        greatest = max(greatest, partner);
    }
    report(misses, 0usize, u32::cast_from(greatest == NO_ROW), shape);
}
