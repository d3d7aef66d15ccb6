//! Single-source shortest paths (SSSP) and breadth-first search (BFS), from a set of sources.
//!
//! A distance is held as an unsigned key `K`: a whole number, or the bits of a float `F`, which
//! order as the floats do when none is negative. So one atomic minimum serves every type.

pub mod edges;
pub mod frontier;
pub mod heuristic;
pub mod mask;
pub mod near_far;
pub mod predecessors;
mod pull;
mod relax_state;

use cubecl::prelude::*;

use self::edges::SearchEdges;
use self::heuristic::Heuristic;
use crate::device::tile::{CubeShape, unit_items};

/// What an edge's length is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// Every edge has length 1, and no weights are read.
    Hop,
    Whole,
    Real,
}

/// The upper limits on keys.
#[derive(CubeLaunch, CubeType)]
pub struct Ceilings {
    /// The key at which sums saturate, so that they never wrap. The key above it means unreached.
    pub too_far: InputScalar,
    /// The greatest distance wanted.
    pub limit: InputScalar,
}

/// What a search reads and never writes.
#[derive(CubeLaunch, CubeType)]
pub struct SearchInputs<K: Int> {
    pub edges: SearchEdges<K>,
    pub heuristic: Heuristic,
    pub ceilings: Ceilings,
}

/// Half of a key's distance, but at least the smallest positive key.
#[cube]
pub(crate) fn halved<K: Int, F: Float>(key: K, #[comptime] length: Length) -> K {
    if comptime!(length == Length::Real) {
        max(K::reinterpret(F::reinterpret(key) * F::new(0.5)), K::new(1))
    } else {
        max(key / K::new(2), K::new(1))
    }
}

/// The sum of two keys, saturating at `too_far`. `from` must be at most `too_far`.
#[cube]
pub(crate) fn extend<K: Int, F: Float>(from: K, by: K, too_far: K, #[comptime] length: Length) -> K {
    if comptime!(length == Length::Real) {
        min(K::reinterpret(F::reinterpret(from) + F::reinterpret(by)), too_far)
    } else {
        from + min(by, too_far - from)
    }
}

/// Gives the sources distance zero. Duplicate sources race harmlessly, since they write the same value.
#[cube(launch_unchecked)]
pub fn place_sources<K: Int>(
    sources: &Array<u32>,
    keys: &mut Array<K>,
    #[comptime] shape: CubeShape,
    #[define(K)] _key_type: StorageType,
) {
    for i in unit_items(sources.len(), shape) {
        let source = sources[i] as usize;
        keys[source] = K::new(0);
    }
}

/// Casts non-negative numbers. Any value greater than `most` becomes `above`.
#[cube(launch_unchecked)]
pub fn cast_below<T: Numeric, U: Numeric>(
    input: &Array<T>,
    most: InputScalar,
    above: InputScalar,
    output: &mut Array<U>,
    #[comptime] shape: CubeShape,
    #[define(T, U)] _types: [StorageType; 2],
) {
    for i in unit_items(output.len(), shape) {
        let value = input[i];
        output[i] = select(value > most.get::<T>(), above.get::<U>(), U::cast_from(value));
    }
}
