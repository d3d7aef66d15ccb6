//! Tuning constants for linear assignment.

use tutte_kernels::algorithms::assign::relax_serial::SAMPLE;

use super::AssignMethod;
use crate::{Device, Limits};

/// A forest's launches before the host first polls, and the most between two polls.
pub(super) const ROUNDS_PER_POLL: (u32, u32) = (16, 64);

/// A cube scans about this many rows in the time of a launch, and to gain one pair may have to scan every matched row.
/// The forest stops once it has fallen well behind that rate, as on costs i × j, where each phase gains one pair and is
/// as deep as the matching is large.
pub(super) const SCANS_PER_LAUNCH: usize = 8;

/// The solutions of each problem that Murty's first round splits, and the factor for each next round. Few at first soon show
/// which gaps are too large, and more later keep the rounds few. `assign-best200` on the CPU: 10 ms, against 14 with 16 and 3.
pub(super) const FIRST_SPLITS: usize = 4;
pub(super) const SPLIT_GROWTH: usize = 2;

/// About the most words of solutions and gaps in one launch of Murty's method.
pub(super) const MURTY_WORDS: usize = 1 << 22;

/// The units that search for children at once. Each has 24 bytes for a row, and together they take at most 192 MiB unless one alone does.
pub(super) fn murty_workers(device: &Device, rows: usize) -> usize {
    device.cpu_or_gpu(64, device.resident_cubes() * device.shape().units).min((1 << 23) / rows).max(1)
}

/// The units per cube for a problem whose longer side is `columns`, and the columns that each unit takes at a time. A
/// step is then one round of loads, if a cube can be that wide.
pub(super) fn assign_shape(columns: usize, device: &Device) -> (usize, usize) {
    let Limits { units, plane, .. } = device.limits();
    if units == 1 {
        return (1, 8);
    }
    // `assign-256x512`: 6% slower with 2 at a time, and a third slower with half the units.
    let lanes = if columns <= plane.max(32) { 1 } else { 4 };
    let wanted = columns.div_ceil(lanes).next_power_of_two().max(plane);
    (if device.info().software { (columns / 64).next_power_of_two().max(16) } else { wanted }, lanes)
}

/// The method for costs of this shape. A few large problems take the whole device in turn. One of 512 rows takes a GPU's cube
/// 8 to 58 ms and the device 10 to 29; one of 1,023 takes a cube 22 to 243 ms and the device 12 to 50.
///
/// On the CPU the forest does nearly three times the work, and reads along cache lines only in a square problem. `assign-uniform4096`
/// takes one thread 0.55 s, and the forest 0.20 s on eight and 0.12 s on sixteen.
pub(super) fn usual_method([problems, rows, columns]: [usize; 3], device: &Device) -> AssignMethod {
    let on_the_cpu = rows == columns && rows >= 1024 && 6 * problems <= device.host_threads();
    if device.cpu_or_gpu(on_the_cpu, problems * 768 <= rows.min(columns)) {
        AssignMethod::WholeDevice
    } else {
        AssignMethod::Batched
    }
}

/// A call with at most so many costs is over in a millisecond, so it is not interrupted.
pub(super) const FEW_COSTS: usize = 1 << 12;

/// A problem with `LEAST_SAMPLED_SIDE` rows or more is probed on `PROBED_SIDE` of them. It starts from a sample if under
/// `CONTESTED_SHARE` of those can each keep a column that is their best.
/// Of 64 rows, about 45 do with uniform costs and with distances in one cloud, 25 between clouds that are apart, and one with i × j.
/// Uniform costs would take three times as long from a sample.
pub(super) const LEAST_SAMPLED_SIDE: usize = 256;
pub(super) const PROBED_SIDE: usize = 64;
pub(super) const CONTESTED_SHARE: f64 = 0.5;

/// The rows and columns of a sample are this far apart. With 4, clouds that are apart take 1.4 to 1.7 times as long on the CPU.
pub(super) const SAMPLE_STEP: usize = 2;

/// The kernels' [`ForestShape`](tutte_kernels::algorithms::assign::forest::ForestShape) explains these.
pub(super) struct ForestTuning {
    pub rows: usize,
    pub lanes: usize,
    pub overlapped: usize,
    pub swept_part: usize,
    pub admitted: u32,
}

impl ForestTuning {
    /// The tuning for a forest over `rows` rows.
    pub fn new(units: usize, rows: usize) -> Self {
        if units == 1 {
            // `assign-uniform4096` on 16 threads: half the `rows`, or half or twice `overlapped` or `admitted`, changes under 5%.
            let admitted = (32 * SAMPLE).div_ceil(rows.max(1)) as u32;
            return Self { rows: 256, lanes: 8, overlapped: 8, swept_part: 1, admitted };
        }
        Self {
            // `assign-uniform4096`: 14 ms, against 14 with 8 and 16 with 32.
            rows: units.min(16),
            lanes: units.min(4),
            // The time with 2 is within a tenth of this.
            overlapped: 4,
            // `assign-euclid4096`: 109 ms, against 147 with 16 and 183 with 32.
            swept_part: 8,
            // About 128 rows a round. `assign-uniform16384`: 133 ms, against 130 with 64 and 373 with all.
            admitted: (128 * units).div_ceil(rows.max(1)) as u32,
        }
    }
}
