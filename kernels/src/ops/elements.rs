//! Kernels that make or move each element on its own.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::tensor::Strided;

/// `output[i] = i`.
#[cube(launch_unchecked)]
pub fn sequence(output: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(output.len(), shape) {
        output[i] = i as u32;
    }
}

/// Gives every element this value.
#[cube(launch_unchecked)]
pub fn fill<T: Int>(
    output: &mut Array<T>,
    value: InputScalar,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    for i in unit_items(output.len(), shape) {
        output[i] = value.get::<T>();
    }
}

/// `output[i] = input[indices[i]]`.
#[cube(launch_unchecked)]
pub fn gather<T: Numeric>(
    input: &Array<T>,
    indices: &Array<u32>,
    output: &mut Array<T>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    for i in unit_items(output.len(), shape) {
        output[i] = input[indices[i] as usize];
    }
}

/// `output[i] = input[base(i) + indices[at(i)] × stride]`. If `absent` is not empty, it stands for the greatest index.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn gather_axis<T: Numeric>(
    input: &Array<T>,
    base: &Strided,
    stride: usize,
    indices: &Array<u32>,
    at: &Strided,
    absent: &Array<T>,
    output: &mut Array<T>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    for i in unit_items(output.len(), shape) {
        let index = indices[at.place(i)];
        if index == u32::MAX && absent.len() > 0 {
            output[i] = absent[0];
        } else {
            output[i] = input[base.place(i) + index as usize * stride];
        }
    }
}

/// `output[places[i]] = values[i]`, for places that differ.
#[cube(launch_unchecked)]
pub fn put<T: Numeric>(
    values: &Array<T>,
    places: &Array<u32>,
    output: &mut Array<T>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    for i in unit_items(values.len(), shape) {
        let place = places[i] as usize;
        output[place] = values[i];
    }
}

/// `inverse[permutation[i]] = i`.
#[cube(launch_unchecked)]
pub fn invert(permutation: &Array<u32>, inverse: &mut Array<u32>, #[comptime] shape: CubeShape) {
    for i in unit_items(permutation.len(), shape) {
        let place = permutation[i] as usize;
        inverse[place] = i as u32;
    }
}

/// Casts non-negative numbers to floats, and keeps the positive ones within `least..=most`, so that
/// none becomes zero or infinite.
#[cube(launch_unchecked)]
pub fn to_float<T: Numeric, F: Float>(
    input: &Array<T>,
    output: &mut Array<F>,
    least: InputScalar,
    most: InputScalar,
    #[comptime] shape: CubeShape,
    #[define(T, F)] _types: [StorageType; 2],
) {
    for i in unit_items(output.len(), shape) {
        let value = input[i];
        let kept = min(max(F::cast_from(value), least.get::<F>()), most.get::<F>());
        output[i] = select(value > T::from_int(0), kept, F::new(0.0));
    }
}
