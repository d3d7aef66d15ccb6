//! Bellman-Ford from a frontier, for weights that may be negative.
//!
//! A distance is held as a [key](order_key()) that ascends as it does. A round offers from the keys that it began with, and
//! takes the least offer by 32-bit atomics: the high word in one phase, and the low word in another.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::advance::Advance;
use crate::ops::csr::{Csr, row_of};
use crate::ops::number::{Encoding, NumberKind, order_key};
use crate::ops::traverse::{RoundOp, Step, take_step};

/// How keys and weights add up.
#[derive(CubeLaunch, CubeType)]
pub struct SignedSums {
    pub encoding: Encoding,
    /// The least key. An offer below it is one less, and one above the greatest distance is one less than unreached.
    pub floor: InputScalar,
    /// 1 to round each sum of floats up, so that rounding never makes a cycle negative; else 0.
    pub rounding: u32,
}

#[cube]
impl SignedSums {
    fn unreached<K: Int>(&self) -> K {
        order_key::<K>(self.encoding.greatest.get::<K>(), &self.encoding)
    }

    fn bits<K: Int>(&self, key: K) -> K {
        let sign = self.encoding.sign.get::<K>();
        let mut bits = key ^ sign;
        if comptime!(self.encoding.kind == NumberKind::Float) {
            bits = select(key >= sign, bits, !key);
        }
        bits
    }

    fn offer<K: Int, F: Float>(&self, key: K, weight: K) -> K {
        let ceiling = self.unreached::<K>() - K::new(1);
        let mut sum = key + weight;
        if comptime!(self.encoding.kind == NumberKind::Float) {
            let bits = K::reinterpret(F::reinterpret(self.bits::<K>(key)) + F::reinterpret(weight));
            sum = order_key::<K>(bits, &self.encoding) + K::cast_from(self.rounding);
        } else if weight >= self.encoding.sign.get::<K>() {
            sum = select(sum > key, K::new(0), sum);
        } else {
            sum = select(sum < key, ceiling, sum);
        }
        select(key >= ceiling, ceiling, min(max(sum, self.floor.get::<K>() - K::new(1)), ceiling))
    }
}

#[derive(CubeLaunch, CubeType)]
pub struct Relaxation<K: Int> {
    pub sums: SignedSums,
    pub weights: Array<K>,
    /// Each vertex's key when it was last entered, and the words of the least that it has been offered.
    pub keys: Array<K>,
    pub least: Array<Atomic<u32>>,
    /// If it is not empty: each vertex's edges in that are still to come. It is then listed once there are none.
    pub waiting: Array<Atomic<u32>>,
}

struct Relax<K, F>(std::marker::PhantomData<(K, F)>);

#[cube]
impl<K: Int, F: Float> RoundOp for Relax<K, F> {
    type State = Relaxation<K>;

    fn enter(state: &mut Relaxation<K>, vertex: u32) {
        let bytes = K::type_size();
        let first = vertex as usize * comptime!(bytes / 4);
        let mut key = K::cast_from(state.least[first].load());
        if comptime!(bytes == 8) {
            key |= K::cast_from(state.least[first + 1].load()) << K::new(32);
        }
        state.keys[vertex as usize] = key;
    }

    fn visit(state: &mut Relaxation<K>, source: u32, target: u32, edge: u32, #[comptime] phase: u32) -> bool {
        let bytes = K::type_size();
        let offered = state.sums.offer::<K, F>(state.keys[source as usize], state.weights[edge as usize]);
        let key = max(offered, state.sums.floor.get::<K>());
        let is_reached = state.keys[source as usize] != state.sums.unreached::<K>();
        let is_less = is_reached && key < state.keys[target as usize];
        if is_less {
            let first = target as usize * comptime!(bytes / 4);
            if comptime!(bytes == 4) {
                state.least[first].fetch_min(u32::cast_from(key));
            } else if comptime!(phase == 0) {
                let high = u32::cast_from(key >> K::new(32));
                if state.least[first + 1].fetch_min(high) > high {
                    state.least[first].store(u32::MAX);
                }
            } else if state.least[first + 1].load() == u32::cast_from(key >> K::new(32)) {
                state.least[first].fetch_min(u32::cast_from(key));
            }
        }
        let mut is_listed = is_less && phase == 0;
        if state.waiting.len() > 0 && phase == 0 {
            is_listed = state.waiting[target as usize].fetch_sub(1u32) == 1;
        }
        is_listed
    }
}

#[cube(launch_unchecked)]
pub fn relax_signed<K: Int, F: Float>(
    advance: &mut Advance,
    state: &mut Relaxation<K>,
    #[comptime] step: Step,
    #[define(K, F)] _types: [StorageType; 2],
) {
    take_step::<Relax<K, F>>(advance, state, step);
}

/// Flags each edge whose offer is its target's key with 1, or with 2 if the true sum is less than that key. A cycle of
/// flagged edges with a 2 is negative.
#[cube(launch_unchecked)]
pub fn flag_admissible<K: Int, F: Float>(
    graph: &Csr<K>,
    sums: &SignedSums,
    keys: &Array<K>,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let mut row = 0usize;
    for edge in unit_items(flags.len(), shape) {
        row = row_of(&graph.offsets, row, edge as u32);
        let offered = sums.offer::<K, F>(keys[row], graph.weights[edge]);
        let key = keys[graph.targets[edge] as usize];
        let is_admissible = offered <= key && offered < sums.unreached::<K>() - K::new(1);
        flags[edge] = select(is_admissible, 1 + u32::cast_from(offered < key || sums.rounding != 0), 0u32);
    }
}

/// Turns keys into the bits of their distances.
#[cube(launch_unchecked)]
pub fn decode_keys<K: Int>(
    sums: &SignedSums,
    keys: &mut Array<K>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for vertex in unit_items(keys.len(), shape) {
        keys[vertex] = sums.bits::<K>(keys[vertex]);
    }
}
