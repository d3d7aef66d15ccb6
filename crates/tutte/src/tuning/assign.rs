//! The constants of an assignment that takes the whole device.

/// The launches before the host first looks, and the most between two looks.
pub(crate) const ROUNDS_PER_LOOK: (u32, u32) = (16, 64);

/// A cube scans about this many rows in the time of a launch, and for one more pair may have to scan
/// every row that is matched. The forest stops once it has fallen well behind that, as on costs i × j,
/// where each phase gains one pair and is as deep as the matching is large.
pub(crate) const SCANS_PER_LAUNCH: usize = 8;
