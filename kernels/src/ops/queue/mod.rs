//! Near-far priority queues that any unit can push to, with no locks: a push reserves its place by an atomic add.
//!
//! Both queues keep a threshold. An entry pushed below it is *near*, and the others wait in an unsorted *far* pile. A
//! pop takes all that are near as its batch; if none is, it first raises the threshold above the least key and splits
//! the pile by it. So no key in a batch is greater than a key that stays. A batch is in no particular order.
//!
//! Keys are unsigned. Floats that are not negative order as their bits do.

pub mod cube;
pub mod device;

use cubecl::prelude::*;

/// Whether `key` is below the threshold. The greatest threshold admits the greatest key too.
#[cube]
fn is_near<K: Int>(key: K, threshold: K) -> bool {
    key < threshold || !threshold == K::new(0)
}

/// The threshold that lies `width`, and at least 1, above `least`.
#[cube]
fn above<K: Int>(least: K, width: K) -> K {
    least + min(max(width, K::new(1)), !least)
}
