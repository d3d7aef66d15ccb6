//! The constants of near-far search.

/// With fewer edges a vertex, a bottom-up step saves too little to pay for the reversed edges.
pub(crate) const PULL_DEGREE: usize = 8;

/// A level is pulled if more than this part of all edges leave it. On R-MAT 22, 8 to 32 are within a tenth or so.
pub(crate) const PULL_PART: usize = 16;

/// The rounds before the host first looks, which a small-world graph's search seldom exceeds by
/// much, and the most between two looks.
pub(crate) const ROUNDS_PER_LOOK: (u32, u32) = (16, 256);
