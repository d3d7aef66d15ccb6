//! How fast a device copies within its own memory.

use tutte::kernel::cubecl::prelude::*;
use tutte::kernel::{CubeShape, arg, cube_shape, cubecl, launch, unit_items};
use tutte::{Device, Tensor};

use crate::measure::median_seconds;

/// The words of a vector: 16 bytes, which is the widest load that all devices have.
const LANES: usize = 4;

/// The copies of one timed run, so that waiting for the device is a small part of it.
const COPIES: u32 = 4;

#[cube(launch)]
fn copy_vectors<N: Size>(
    input: &Array<Vector<u32, N>>,
    output: &mut Array<Vector<u32, N>>,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(input.len(), shape) {
        output[i] = input[i];
    }
}

/// The bytes that a kernel reads plus those that it writes in a second, copying more than caches hold.
pub fn copy_bandwidth(device: &Device, size: crate::Size) -> crate::Result<f64> {
    let bytes = size.pick(1 << 20, 128 << 20, 512 << 20).min(device.limits().largest_buffer);
    let (words, shape) = (bytes as usize / 4, cube_shape(device));
    let (input, output) = (Tensor::<u32>::zeros(device, &[words])?, Tensor::<u32>::zeros(device, &[words])?);
    let copy = |_| {
        launch!(device, shape.tiles(words / LANES), copy_vectors(LANES, arg(&input), arg(&output), shape))
    };
    Ok(f64::from(2 * COPIES) * bytes as f64 / median_seconds(device, || (0..COPIES).try_for_each(copy))?)
}
