//! Prefix sums, and compaction by them.

use tutte_kernels::ops::{elements, scan};

use super::read_at;
use crate::Result;
use crate::device::{Buffer, run};

/// Replaces each u32 by the sum of those before it. Append a zero to get the total too.
pub(crate) fn exclusive_scan(values: &Buffer) -> Result<()> {
    let (device, tiles) = (values.device(), values.tiles());
    let totals = Buffer::indices(device, if tiles > 1 { tiles } else { 0 })?;
    if tiles > 1 {
        run!(device, tiles, scan::total_tiles(values.arg(), totals.arg(), device.shape()))?;
        exclusive_scan(&totals)?;
    }
    run!(device, tiles, scan::scan_tiles(values.arg(), totals.arg(), device.shape()))
}

/// Where a buffer is not zero.
pub(crate) struct Nonzero {
    /// The positions, ascending.
    pub positions: Buffer,
    /// For each position and for the end, how many of those come before it.
    pub ranks: Buffer,
}

pub(crate) fn nonzero(values: &Buffer) -> Result<Nonzero> {
    let device = values.device();
    let ranks = Buffer::indices(device, values.len() + 1)?;
    run!(
        device,
        ranks.tiles(),
        elements::flag_nonzero(values.arg(), ranks.arg(), device.shape(), values.storage())
    )?;
    exclusive_scan(&ranks)?;
    let count = read_at::<u32>(&ranks, values.len())?;
    let positions = Buffer::indices(device, count as usize)?;
    run!(device, values.tiles(), scan::compact(ranks.arg(), positions.arg(), device.shape()))?;
    Ok(Nonzero { positions, ranks })
}
