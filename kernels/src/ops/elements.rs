//! Kernels that make or move each element on its own.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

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

/// `output[start + i] = input[i]`.
#[cube(launch_unchecked)]
pub fn copy_to(input: &Array<u32>, output: &mut Array<u32>, start: usize, #[comptime] shape: CubeShape) {
    for i in unit_items(input.len(), shape) {
        output[start + i] = input[i];
    }
}

/// Where the elements of a stack of matrices lie in a buffer.
#[derive(CubeLaunch, CubeType)]
pub struct Strided {
    pub start: usize,
    pub rows: usize,
    pub columns: usize,
    pub matrix_stride: usize,
    pub row_stride: usize,
    pub column_stride: usize,
}

#[cube]
impl Strided {
    /// Of element `index`, counted row by row.
    pub fn place(&self, index: usize) -> usize {
        let mut place = self.start;
        let mut rest = index;
        // Vectors, which are most of what is packed, need no division.
        if rest >= self.columns {
            let line = rest / self.columns;
            let matrix = line / self.rows;
            place += matrix * self.matrix_stride + (line - matrix * self.rows) * self.row_stride;
            rest -= line * self.columns;
        }
        place + rest * self.column_stride
    }
}

/// Copies strided matrices row by row, casting their elements.
#[cube(launch_unchecked)]
pub fn pack<From: Numeric, To: Numeric>(
    input: &Array<From>,
    layout: &Strided,
    output: &mut Array<To>,
    #[comptime] shape: CubeShape,
    #[define(From, To)] _types: [StorageType; 2],
) {
    for i in unit_items(output.len(), shape) {
        output[i] = To::cast_from(input[layout.place(i)]);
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

/// Flags the elements that are not zero. `flags` has one more place, which is cleared.
#[cube(launch_unchecked)]
pub fn flag_nonzero<T: Numeric>(
    input: &Array<T>,
    flags: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(T)] _element: StorageType,
) {
    for i in unit_items(flags.len(), shape) {
        let mut flag = 0u32;
        if i < input.len() {
            flag = u32::cast_from(input[i] != T::from_int(0));
        }
        flags[i] = flag;
    }
}
