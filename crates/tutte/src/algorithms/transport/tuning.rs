//! Tuning constants for transport.

use tutte_kernels::device::tile::CubeShape;

use crate::Device;

/// The rounds after which a problem counts as hard for pricing, and then as harder.
const ROUNDS_PER_NARROWING: usize = 32;

/// How a problem's pairs are priced, as the kernels' `Dimensions` has it.
#[derive(Clone, Copy)]
pub(super) struct Pricing {
    pub groups: usize,
    pub ages: usize,
    pub windows: usize,
    most_windows: usize,
}

impl Pricing {
    /// A group for each row, which finds its cheapest pair.
    pub fn by_row(rows: usize) -> Self {
        Self { groups: rows, ages: 1, windows: 1, most_windows: 1 }
    }

    /// For problems with no more columns than rows, and at most so many pairs each.
    pub fn new(device: &Device, [rows, columns]: [usize; 2], pairs: usize) -> Self {
        // `transport-depots` takes 30% longer with 1,024 groups and 4 ages.
        let groups = rows.min(columns.max(256)).max(1);
        let each = pairs.div_ceil(groups);
        // Whole groups need the fewest pivots, and a GPU prices them quickly. `transport-4096` takes 20% longer there with
        // two ages than with one. On the CPU the second age saves two thirds of the rounds.
        let ages = if rows > 2 * groups { 8 } else { device.cpu_or_gpu(2, 1) };
        let windows = device.cpu_or_gpu((each / 512).min(4).max(each / 2048), each / 4096).max(1);
        Self { groups, ages, windows, most_windows: device.cpu_or_gpu((each / 48).min(32), 1).max(windows) }
    }

    /// The pricing from this round on. Where rows all ask for the same columns, as with costs i × j, the rounds are many and gain little.
    /// Smaller windows then cost less, and give more varied candidates.
    pub fn in_round(self, round: usize) -> Self {
        let narrows = round > 0 && round.is_multiple_of(ROUNDS_PER_NARROWING) && self.ages <= 2;
        Self { windows: (self.windows << u32::from(narrows)).min(self.most_windows), ..self }
    }

    pub fn slots(self) -> usize {
        self.groups * self.ages
    }

    /// Its tile is the candidates of which a pivot takes the best.
    pub fn pivot_shape(self, device: &Device) -> CubeShape {
        device.shape_of(device.cpu_or_gpu(64, if self.ages == 1 { 8 } else { 4 }))
    }
}

/// The places that the pivots of one launch may pass over in all problems, which takes some tens of milliseconds.
pub(super) fn places_per_launch(device: &Device, problems: usize) -> usize {
    device.cpu_or_gpu(1 << 26, (1 << 25) * problems.min(128))
}
