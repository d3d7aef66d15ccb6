//! Centralities from shortest paths. Each *column* of their arrays is one search, and has a place for every vertex.

pub mod brandes;
mod scaled;

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::sum::Sum;

/// Adds each vertex's values in all columns to its compensated sum, whose two parts are `sums[vertex]` and
/// `sums[vertices + vertex]`. It leaves out values above `most`, and counts the others.
#[cube(launch_unchecked)]
pub fn add_columns<T: Numeric, F: Float>(
    values: &Array<T>,
    most: InputScalar,
    sums: &mut Array<F>,
    counts: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(T, F)] _types: [StorageType; 2],
) {
    let vertices = counts.len();
    for vertex in unit_items(vertices, shape) {
        let mut sum = Sum::<F>::zero();
        sum.high = sums[vertex];
        sum.low = sums[vertices + vertex];
        let mut count = counts[vertex];
        for place in range_stepped(vertex, values.len(), vertices) {
            let value = values[place];
            if value <= most.get::<T>() {
                sum.add(F::cast_from(value));
                count += 1;
            }
        }
        sums[vertex] = sum.high;
        sums[vertices + vertex] = sum.low;
        counts[vertex] = count;
    }
}
