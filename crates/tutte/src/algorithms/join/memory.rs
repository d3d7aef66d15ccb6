//! The memory plan of a join: the sizes of batches and output pieces that the budget allows.

use crate::call::{Budget, Call};
use crate::{Device, Result};

/// The small buffers of a join.
const FIXED_BYTES: u64 = 64 << 10;

/// The output is written in pieces, which get 1/`PIECE_PART` of the budget. A row is then held in up to four places.
const PIECE_PART: u64 = 8;
const PIECE_ROW_BYTES: u64 = 32;
const MOST_PIECE_ROWS: u64 = 1 << 27;

/// A batch of fewer rows is not worth its launches.
const LEAST_ROWS: u64 = 512;

#[derive(Clone)]
pub(super) struct JoinMemoryPlan {
    budget: Budget,
    row_bytes: u64,
    /// The device with the lowest limit on a buffer's size, and the bytes per row of a join's largest buffer.
    narrowest: Device,
    buffer_row_bytes: u64,
}

impl JoinMemoryPlan {
    /// For keys of `width` words. `devices` is not empty.
    pub fn new(call: &Call, width: usize, devices: &[Device]) -> Result<Self> {
        let (mut least, mut narrowest) = (call.budget(&devices[0])?, &devices[0]);
        for device in devices.iter().filter(|&device| *device != devices[0]) {
            least = std::cmp::min_by_key(least, call.budget(device)?, Budget::bytes);
            narrowest = std::cmp::min_by_key(narrowest, device, |device| device.limits().largest_buffer);
        }
        let memory = Self {
            budget: least,
            // The peak comes while a crowded index is sorted. Keys are held twice while CMD groups them.
            row_bytes: 48 + 8 * width as u64,
            narrowest: narrowest.clone(),
            buffer_row_bytes: 4 * width.max(2) as u64,
        };
        memory.require([LEAST_ROWS as usize, 0]).map(|()| memory)
    }

    /// Refuses tables that cannot be joined at once.
    pub fn require(&self, rows: [usize; 2]) -> Result<()> {
        let working = FIXED_BYTES + self.row_bytes * (rows[0] + rows[1]) as u64;
        self.budget.require(working + working.div_ceil(PIECE_PART - 1))?;
        self.narrowest.require_indexed(self.buffer_row_bytes * rows[0].max(rows[1]) as u64)
    }

    /// The most rows, of both tables together, that can be joined at once.
    pub fn batch_rows(&self) -> usize {
        let working = self.budget.bytes() - self.budget.bytes() / PIECE_PART - FIXED_BYTES;
        (working / self.row_bytes).min(self.narrowest.largest_indexed() / self.buffer_row_bytes) as usize
    }

    pub fn piece_rows(&self) -> u64 {
        (self.budget.bytes() / PIECE_PART / PIECE_ROW_BYTES)
            .min(self.narrowest.largest_indexed() / 4)
            .min(MOST_PIECE_ROWS)
    }
}
