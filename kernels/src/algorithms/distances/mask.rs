//! Bellman-Ford SSSP by Harish and Narayanan's (2007) mask method, in pull form. A round is a min-plus
//! [SpMV](crate::ops::spmv) of the in-edges with the keys that changed in the previous round, followed by this kernel.
//! Every element has one writer, so there are no atomics.

use cubecl::prelude::*;

use super::Ceilings;
use crate::device::tile::{CubeShape, unit_items};

/// Lowers each key to its update. `changed` gets each key that fell, and the unreached key elsewhere. `latest[0]`
/// becomes `round` if any key fell; the race is harmless, since all units write the same value.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn apply_updates<K: Int>(
    ceilings: &Ceilings,
    updates: &Array<K>,
    round: u32,
    keys: &mut Array<K>,
    changed: &mut Array<K>,
    latest: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for vertex in unit_items(keys.len(), shape) {
        let update = updates[vertex];
        let falls = update < keys[vertex] && update <= ceilings.limit.get::<K>();
        changed[vertex] = select(falls, update, ceilings.too_far.get::<K>() + K::new(1));
        if falls {
            keys[vertex] = update;
            latest[0] = round;
        }
    }
}
