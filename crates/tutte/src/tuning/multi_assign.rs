//! The constants of a multidimensional assignment's bounds.

/// The ascent's layers, for more sets than can have them all. On 50 sets of 50 points, 32 rounds leave a
/// gap of 0.7% with 6 layers and of 1.2% with 3.
pub(crate) const ASCENT_LAYERS: usize = 6;
pub(crate) const FEW_SETS: usize = 8;
pub(crate) const SUBGRADIENT_LAYERS: usize = 24;

/// The first step, as a part of what the triple's pairwise bound pays for a group, and what each round
/// leaves of it. On views of 500 points, eight other schedules came within 0.03% of the bound that this gives.
pub(crate) const FIRST_STEP: f64 = 0.08;
pub(crate) const STEP_DECAY: f64 = 0.85;
