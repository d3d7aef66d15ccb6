//! What the graph analyses share: numbering the parts of a partition, and scaling weights.

use cubecl::prelude::*;

use crate::device::cube::{cube_max, cube_sum};
use crate::device::tile::{CubeShape, unit_items};

/// Lowers each label's `least` to the least vertex that has it. `seen` is the same memory, read as a filter.
#[cube(launch_unchecked)]
pub fn find_least_members(
    labels: &Array<u32>,
    seen: &Array<u32>,
    least: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    for vertex in unit_items(labels.len(), shape) {
        let label = labels[vertex] as usize;
        if (vertex as u32) < seen[label] {
            least[label].fetch_min(vertex as u32);
        }
    }
}

/// Counts each part's members, where its label is one of them. A cube adds its commonest part's at once, since one part
/// often has most vertices.
#[cube(launch_unchecked)]
pub fn count_members(labels: &Array<u32>, sizes: &mut Array<Atomic<u32>>, #[comptime] shape: CubeShape) {
    let mut label = 0u32;
    let mut run = 0u32;
    for vertex in unit_items(labels.len(), shape) {
        let own = labels[vertex];
        if own == vertex as u32 {
            sizes[vertex].fetch_add(1u32);
        } else {
            if own != label && run > 0 {
                sizes[label as usize].fetch_add(run);
                run = 0;
            }
            label = own;
            run += 1;
        }
    }
    let longest = cube_max::<u32>(run, shape);
    let common = cube_max::<u32>(select(run == longest, label, 0u32), shape);
    let shared = cube_sum::<u32>(select(label == common, run, 0u32), shape);
    if label != common && run > 0 {
        sizes[label as usize].fetch_add(run);
    }
    if UNIT_POS == 0 && shared > 0 {
        sizes[common as usize].fetch_add(shared);
    }
}

/// Multiplies each weight by two powers of two, whose product the float type might not hold.
#[cube(launch_unchecked)]
pub fn scale_weights<W: Numeric, F: Float>(
    weights: &Array<W>,
    first: InputScalar,
    second: InputScalar,
    scaled: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(W, F)] _types: [StorageType; 2],
) {
    for edge in unit_items(scaled.len(), shape) {
        // Without `abs`, a shader compiler may multiply the two factors first.
        scaled[edge] = F::abs(F::cast_from(weights[edge]) * first.get::<F>()) * second.get::<F>();
    }
}
