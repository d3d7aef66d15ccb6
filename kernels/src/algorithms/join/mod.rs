//! Equi-joins. One table is *built* into an index, in which rows of equal keys form a *run*, and each row of the other
//! *probes* for its run. The methods differ only in the order of the index.

pub mod cmd;
pub mod hash;
pub mod keys;
pub mod lookup;
pub mod output;
pub mod search;

use cubecl::prelude::*;

use crate::ops::random::mixed;

/// Stands for the missing side of an outer join's row that has no partner.
pub const NO_ROW: u32 = u32::MAX;

/// The row at `place` in a list of rows. An empty list stands for all rows in order.
#[cube]
fn row_at(rows: &Array<u32>, place: usize) -> u32 {
    let mut row = place as u32;
    if rows.len() > 0 {
        row = rows[place];
    }
    row
}

/// Rows, each with a *lead*: one word that orders keys before their other words do.
#[derive(CubeLaunch, CubeType)]
pub struct Entries {
    pub leads: Array<u32>,
    /// Each entry's row. An empty list stands for all rows in order.
    pub rows: Array<u32>,
    /// Not zero if `leads` holds keys of one word, which are hashed as they are read.
    pub is_raw: u32,
}

#[cube]
impl Entries {
    fn lead(&self, place: usize) -> u32 {
        let lead = self.leads[place];
        select(self.is_raw != 0, mixed(lead), lead)
    }
}
