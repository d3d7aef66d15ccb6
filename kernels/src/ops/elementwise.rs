//! Element-wise operators on views, which the host has broadcast to one shape.

use cubecl::prelude::*;

use super::number::{Encoding, Operation, apply, is_zero};
use super::validate::{complement, report};
use crate::device::tile::{CubeShape, unit_items};
use crate::tensor::Strided;

/// A view's buffer, and where its elements lie.
#[derive(CubeLaunch, CubeType)]
pub struct Elements<T: Numeric> {
    pub values: Array<T>,
    pub layout: Strided,
}

#[cube]
impl<T: Numeric> Elements<T> {
    pub fn at(&self, index: usize) -> T {
        self.values[self.layout.place(index)]
    }
}

/// Applies `operation` to each pair. If it can fail, the first failure is [reported](super::validate).
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn combine_elements<K: Int, F: Float, O: Int>(
    left: &Elements<K>,
    right: &Elements<K>,
    encoding: &Encoding,
    output: &mut Array<O>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] operation: Operation,
    #[comptime] shape: CubeShape,
    #[define(K, F, O)] _types: [StorageType; 3],
) {
    let mut bad = 0u32;
    for i in unit_items(output.len(), shape) {
        let result = apply::<K, F>(left.at(i), right.at(i), encoding, operation);
        output[i] = O::cast_from(result.bits);
        bad = max(bad, select(result.failed, complement(i), 0u32));
    }
    if comptime!(operation.can_fail(encoding.kind)) {
        report(findings, 0usize, bad, shape);
    }
}

/// Takes the element of `replacements` where the mask is not zero, and else that of `kept`.
#[cube(launch_unchecked)]
pub fn select_by_mask<M: Int, T: Numeric>(
    mask: &Elements<M>,
    kept: &Elements<T>,
    replacements: &Elements<T>,
    output: &mut Array<T>,
    #[comptime] shape: CubeShape,
    #[define(M, T)] _types: [StorageType; 2],
) {
    for i in unit_items(output.len(), shape) {
        output[i] = select(mask.at(i) != M::new(0), replacements.at(i), kept.at(i));
    }
}

/// Flags the first `len` elements that are not zero. Further flags are cleared.
#[cube(launch_unchecked)]
pub fn flag_nonzero<K: Int>(
    input: &Elements<K>,
    len: usize,
    encoding: &Encoding,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(K)] _bits: StorageType,
) {
    for i in unit_items(flags.len(), shape) {
        let mut flag = 0u32;
        if i < len {
            flag = u32::cast_from(!is_zero::<K>(input.at(i), encoding));
        }
        flags[i] = flag;
    }
}
