//! Tuning constants for multidimensional assignment.

use crate::Device;

/// The ascent's layers with more than `FEW_SETS` sets; fewer sets use all layers. On 50 sets of 50 points, 32 rounds
/// leave a gap of 0.7% with 6 layers and of 1.2% with 3.
pub(super) const ASCENT_LAYERS: usize = 6;
pub(super) const FEW_SETS: usize = 8;
pub(super) const SUBGRADIENT_LAYERS: usize = 24;

/// The streaming bound's first step, as a fraction of a triple's pairwise bound per group, and the factor by which each
/// round shrinks it. On views of 500 points, eight other schedules came within 0.03% of this one's bound.
pub(super) const FIRST_STEP: f64 = 0.08;
pub(super) const STEP_DECAY: f64 = 0.85;

/// The bytes of the matrices that are made and solved at a time: enough to fill a GPU, or to stay in a CPU's cache.
pub(super) fn piece_bytes(device: &Device) -> u64 {
    if device.runs_on_the_host() { 16 << 20 } else { 4 << 30 }
}

/// The sums in one launch of the min-plus product: some tens of milliseconds of work.
pub(super) fn launch_sums(device: &Device) -> usize {
    if device.runs_on_the_host() { 1 << 29 } else { 1 << 36 }
}
