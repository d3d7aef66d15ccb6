//! Tuning constants for transport.

use tutte_kernels::device::tile::CubeShape;

use crate::Device;

fn knob(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

/// How a problem's pairs are priced, as the kernels' `Dimensions` has it.
#[derive(Clone, Copy)]
pub(super) struct Pricing {
    pub groups: usize,
    pub ages: usize,
    pub windows: usize,
}

impl Pricing {
    /// A group for each row, which finds its cheapest pair.
    pub fn by_row(rows: usize) -> Self {
        Self { groups: rows, ages: 1, windows: 1 }
    }

    /// For problems with no more columns than rows, and at most so many pairs each.
    pub fn new(device: &Device, [rows, columns]: [usize; 2], pairs: usize) -> Self {
        let groups = rows.min(columns.max(knob("TEMP_GROUPS", 256))).max(1);
        let each = pairs.div_ceil(groups);
        // A GPU prices for nothing, and needs the fewest pivots if it prices all. On the CPU windows cost a quarter more pivots
        // on distances, and save two thirds of the time on costs i × j.
        let windows = device.cpu_or_gpu(
            (each / 512).min(4).max(each / knob("TEMP_PART", 2048)),
            each / knob("TEMP_PART", 4096),
        );
        // With 1,024 rows and columns, candidates that stay for a second round cut the rounds from 108 to 31.
        let ages = knob("TEMP_AGES", if rows > 2 * groups { 8 } else { 2 });
        Self { groups, ages, windows: windows.max(1) }
    }

    pub fn slots(self) -> usize {
        self.groups * self.ages
    }
}

/// Its tile is the candidates of which a pivot takes the best.
pub(super) fn pivot_shape(device: &Device) -> CubeShape {
    device.shape_of(knob("TEMP_BLOCK", device.cpu_or_gpu(64, 4)))
}

/// The places that the pivots of one launch may pass over in all problems, which takes some tens of milliseconds.
pub(super) fn places_per_launch(device: &Device, problems: usize) -> usize {
    device.cpu_or_gpu(1 << 26, (1 << 25) * problems.min(128))
}
