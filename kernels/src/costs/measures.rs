//! Costs made from points or boxes, and masks packed into bits.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::elements::Strided;

/// How far apart two items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Euclidean,
    SquaredEuclidean,
    /// One minus the intersection over the union of boxes: left, top, right, bottom.
    Overlap,
}

#[cube]
fn area<F: Float>(left: F, top: F, right: F, bottom: F) -> F {
    max(right - left, F::new(0.0)) * max(bottom - top, F::new(0.0))
}

/// `from` is `[problems, rows, dimensions]`, `to` has columns for rows, and `costs` is row by row. It
/// writes the places `first..past`.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn measure_pairs<F: Float>(
    from: &Array<F>,
    to: &Array<F>,
    rows: usize,
    columns: usize,
    dimensions: usize,
    first: usize,
    past: usize,
    costs: &mut Array<F>,
    #[comptime] measure: Measure,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    for item in unit_items(past - first, shape) {
        let place = first + item;
        let line = place / columns;
        let a = line * dimensions;
        let b = (line / rows * columns + place % columns) * dimensions;
        if comptime!(measure == Measure::Overlap) {
            let shared = area::<F>(
                max(from[a], to[b]),
                max(from[a + 1], to[b + 1]),
                min(from[a + 2], to[b + 2]),
                min(from[a + 3], to[b + 3]),
            );
            let both = area::<F>(from[a], from[a + 1], from[a + 2], from[a + 3])
                + area::<F>(to[b], to[b + 1], to[b + 2], to[b + 3]);
            costs[place] = F::new(1.0) - select(shared > F::new(0.0), shared / (both - shared), F::new(0.0));
        } else {
            let mut sum = F::new(0.0);
            for axis in 0..dimensions {
                let apart = from[a + axis] - to[b + axis];
                sum += apart * apart;
            }
            costs[place] = if comptime!(measure == Measure::Euclidean) { F::sqrt(sum) } else { sum };
        }
    }
}

/// Sets a bit for each of `len` flags that is not zero, or is set in `earlier` if that has any.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn pack_bits<I: Int>(
    flags: &Array<I>,
    layout: &Strided,
    len: usize,
    earlier: &Array<u32>,
    words: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(I)] _flag: StorageType,
) {
    for word in unit_items(words.len(), shape) {
        let mut bits = 0u32;
        if earlier.len() > 0 {
            bits = earlier[word];
        }
        for bit in 0..min(len - 32 * word, 32usize) {
            bits |= u32::cast_from(flags[layout.place(32 * word + bit)] != I::new(0)) << bit as u32;
        }
        words[word] = bits;
    }
}
