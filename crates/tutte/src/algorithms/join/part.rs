//! The parts that a join's output consists of.

use std::ops::Range;

use super::runs::CountedRuns;
use crate::device::Buffer;
use crate::ops::copy_into;
use crate::tensor::View;
use crate::{Device, Result};

/// Words that wait on their device, or on the host so as not to count against the budget.
pub(super) enum Held {
    OnDevice(Buffer),
    OnHost(Vec<u32>),
}

impl Held {
    pub fn len(&self) -> usize {
        match self {
            Self::OnDevice(buffer) => buffer.len(),
            Self::OnHost(words) => words.len(),
        }
    }

    /// A range of the words, on `device`. Words held on a device must be fetched on that same device.
    pub fn fetch(&self, range: Range<usize>, device: &Device) -> Result<Buffer> {
        match self {
            Self::OnDevice(buffer) if range.start == 0 => Ok(buffer.prefix(range.end)),
            Self::OnDevice(buffer) => View::strided(buffer, range.start, range.len(), 1).pack(),
            Self::OnHost(words) => Buffer::from_slice(device, &words[range]),
        }
    }
}

pub(super) enum Part {
    CountedRuns(Box<CountedRuns>),
    /// Rows of one side that are listed without a partner.
    Singles {
        side: usize,
        rows: Held,
    },
}

impl Part {
    pub fn len(&self) -> u64 {
        match self {
            Self::CountedRuns(pairs) => pairs.len(),
            Self::Singles { rows, .. } => rows.len() as u64,
        }
    }

    /// Writes a non-empty range of rows to `output`, from `at` on. `Singles` leave the other side untouched.
    pub fn write(&self, range: Range<u64>, output: &[Buffer; 2], at: usize) -> Result<()> {
        let (home, len) = (output[0].device(), (range.end - range.start) as usize);
        let place = |rows: Buffer, side: usize| copy_into(&rows, &output[side], at);
        match self {
            Self::Singles { side, rows } => {
                place(rows.fetch(range.start as usize..range.end as usize, home)?, *side)
            }
            Self::CountedRuns(pairs) if pairs.device() == home => {
                home.exclusive(|| pairs.write(range, output, at))
            }
            Self::CountedRuns(pairs) => {
                let made = [Buffer::indices(pairs.device(), len)?, Buffer::indices(pairs.device(), len)?];
                pairs.write(range, &made, 0)?;
                (0..2)
                    .try_for_each(|side| place(Buffer::from_slice(home, &made[side].to_vec::<u32>()?)?, side))
            }
        }
    }
}
