//! What the memory budget allows.

use crate::buffer::MAX_ELEMENTS;
use crate::{Device, Error, Result};

/// The small buffers of a join.
const FIXED_BYTES: u64 = 64 << 10;

/// The output is written in pieces, which get this part of the budget. A row is then in up to four places.
const PIECE_PART: u64 = 8;
const PIECE_ROW_BYTES: u64 = 32;
const MOST_PIECE_ROWS: u64 = 1 << 27;

/// A batch of fewer rows is not worth its launches.
const LEAST_ROWS: u64 = 512;

#[derive(Clone)]
pub(super) struct Room {
    budget: u64,
    row_bytes: u64,
    /// The device whose buffers are the shortest, and the bytes of a row in a join's longest.
    narrowest: Device,
    buffer_row_bytes: u64,
}

impl Room {
    /// For keys of `width` words. `devices` is not empty.
    pub fn new(budget: Option<u64>, width: usize, devices: &[Device]) -> Result<Self> {
        let (mut free, mut narrowest) = (u64::MAX, &devices[0]);
        for device in devices {
            if budget.is_none() {
                free = free.min(device.available_memory()?);
            }
            narrowest = std::cmp::min_by_key(narrowest, device, |device| device.limits().largest_buffer);
        }
        let room = Self {
            budget: budget.unwrap_or(free / 2),
            // The most is taken while a crowded index is sorted. Keys are there twice while CMD groups them.
            row_bytes: 48 + 8 * width as u64,
            narrowest: narrowest.clone(),
            buffer_row_bytes: 4 * width.max(2) as u64,
        };
        room.require([LEAST_ROWS as usize, 0]).map(|()| room)
    }

    /// Refuses tables that cannot be joined at once.
    pub fn require(&self, rows: [usize; 2]) -> Result<()> {
        let working = FIXED_BYTES + self.row_bytes * (rows[0] + rows[1]) as u64;
        let (needed, budget) = (working + working.div_ceil(PIECE_PART - 1), self.budget);
        let longest = self.buffer_row_bytes * rows[0].max(rows[1]) as u64;
        if needed > budget {
            return Err(Error::OverBudget { needed, budget });
        } else if longest > self.largest_buffer() {
            let device = self.narrowest.id().to_owned();
            return Err(Error::BufferTooLarge { device, needed: longest, largest: self.largest_buffer() });
        }
        Ok(())
    }

    fn largest_buffer(&self) -> u64 {
        self.narrowest.limits().largest_buffer.min(4 * MAX_ELEMENTS as u64)
    }

    /// The most rows, of both tables together, that can be joined at once.
    pub fn batch_rows(&self) -> usize {
        let working = self.budget - self.budget / PIECE_PART - FIXED_BYTES;
        (working / self.row_bytes).min(self.largest_buffer() / self.buffer_row_bytes) as usize
    }

    pub fn piece_rows(&self) -> u64 {
        (self.budget / PIECE_PART / PIECE_ROW_BYTES).min(self.largest_buffer() / 4).min(MOST_PIECE_ROWS)
    }
}
