//! Kernels of a crate other than Tutte, launched through `tutte::kernel`.

use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{
    CubeShape, arg, cube_exclusive_sum, cube_max, cube_shape, cube_sum, exclusive, from_handle, handle,
    launch, launch_unchecked, strided_arg, unit_items,
};
use tutte::{Backend, Device, Tensor};

use crate::support::{SIZES, assert_refused, device, has, noise, observed_device};

#[cube(launch, launch_unchecked)]
fn times<T: Numeric>(values: &mut Array<T>, factor: u32, #[comptime] shape: CubeShape) {
    for i in unit_items(values.len(), shape) {
        values[i] *= T::cast_from(factor);
    }
}

pub fn double(device: &Device, values: &Tensor<f32>) -> tutte::Result<()> {
    let shape = cube_shape(device);
    launch!(device, shape.tiles(values.len()), times::<f32>(arg(values), 2, shape))
}

#[test]
fn a_kernel_runs_checked_and_unchecked() {
    let device = device();
    let shape = cube_shape(&device);
    for size in SIZES {
        let values: Vec<f32> = (0..size).map(|i| i as f32).collect();
        let tensor = Tensor::from_slice(&device, &values).unwrap();
        double(&device, &tensor).unwrap();
        // SAFETY: the kernel indexes only below the array's length.
        unsafe { launch_unchecked!(&device, shape.tiles(size), times::<f32>(arg(&tensor), 3, shape)) }
            .unwrap();
        assert_eq!(tensor.to_vec().unwrap(), values.iter().map(|value| 6.0 * value).collect::<Vec<_>>());
    }
}

#[cube(launch)]
fn number_cubes(output: &mut Array<u32>) {
    if UNIT_POS == 0 && CUBE_POS < output.len() {
        output[CUBE_POS] = CUBE_POS as u32;
    }
}

#[test]
fn more_cubes_than_one_axis_holds_all_run() {
    let (device, cubes) = (device(), 65_537);
    let output = Tensor::<u32>::zeros(&device, &[cubes]).unwrap();
    launch!(&device, cubes, number_cubes(arg(&output))).unwrap();
    assert!(output.to_vec().unwrap().into_iter().eq(0..cubes as u32));
    assert_refused(launch!(&device, usize::MAX, number_cubes(arg(&output))), "cubes are past the limit");
}

#[cube(launch)]
fn reduce_and_scan(input: &Array<u32>, output: &mut Array<u32>, #[comptime] shape: CubeShape) {
    let value = input[ABSOLUTE_POS];
    output[3 * ABSOLUTE_POS] = cube_sum::<u32>(value, shape);
    output[3 * ABSOLUTE_POS + 1] = cube_max::<u32>(value, shape);
    output[3 * ABSOLUTE_POS + 2] = cube_exclusive_sum(value, shape);
}

#[test]
fn cube_wide_operations_agree_with_loops() {
    let device = device();
    let shape = cube_shape(&device);
    let values: Vec<u32> = (0..3 * shape.units).map(|i| noise(i, 1000)).collect();
    let input = Tensor::from_slice(&device, &values).unwrap();
    let output = Tensor::<u32>::zeros(&device, &[values.len(), 3]).unwrap();
    launch!(&device, 3, reduce_and_scan(arg(&input), arg(&output), shape)).unwrap();
    let expected = values.chunks(shape.units).flat_map(|cube| {
        (0..cube.len())
            .flat_map(|unit| [cube.iter().sum(), *cube.iter().max().unwrap(), cube[..unit].iter().sum()])
    });
    assert_eq!(output.to_vec().unwrap(), expected.collect::<Vec<u32>>());
}

#[cube(launch)]
fn too_much_shared_memory(output: &mut Array<f32>) {
    let mut huge = SharedMemory::<f32>::new(100_000_000usize);
    huge[UNIT_POS as usize] = output[0];
    sync_cube();
    output[0] = huge[0] + 1.0;
}

#[cube(launch)]
fn fails_to_expand(output: &mut Array<f32>, #[comptime] divisor: u32) {
    output[0] = f32::cast_from(comptime!(1u32.checked_div(divisor).expect("planted")));
}

#[test]
fn a_failed_compile_is_an_error_every_time_and_spoils_nothing() {
    let device = device();
    let tensor = Tensor::from_slice(&device, &[1.0f32]).unwrap();
    for _ in 0..2 {
        assert_refused(launch!(&device, 1, too_much_shared_memory(arg(&tensor))), "shared");
        assert_refused(launch!(&device, 1, fails_to_expand(arg(&tensor), 0)), "planted");
        double(&device, &tensor).unwrap();
    }
    assert_eq!(tensor.to_vec().unwrap(), [4.0]);
}

#[cube(launch)]
fn write_at(output: &mut Array<u32>, index: usize) {
    output[index] = 1u32;
}

#[test]
fn the_cpu_names_the_kernel_and_index_that_are_out_of_bounds() {
    let cpu = Device::cpu().unwrap();
    assert_eq!(cpu.info().backend, Backend::Cpu);
    let tensor = Tensor::<u32>::zeros(&cpu, &[3]).unwrap();
    launch!(&cpu, 1, write_at(arg(&tensor), 2)).unwrap();
    assert_refused(
        launch!(&cpu, 1, write_at(arg(&tensor), 3)),
        "kernel `write_at`: index 3 is out of bounds",
    );
    assert_eq!(tensor.to_vec().unwrap(), [0, 0, 1]);
}

/// Writes past each kind of array, and copies their last elements to `seen`.
#[cube(launch)]
fn write_past(empty: &mut Array<Atomic<u32>>, seen: &mut Array<u32>, index: usize) {
    let mut shared = SharedMemory::<u32>::new(4usize);
    let mut local = Array::<u32>::new(4usize);
    let mut lanes = Vector::<u32, Const<4>>::new(0u32);
    if ABSOLUTE_POS == 0 {
        shared[index] = 1u32;
        local[index] = 2u32;
        lanes[index] = 3u32;
        empty[index].fetch_add(1u32);
        seen[0] = shared[3];
        seen[1] = local[3];
        seen[2] = lanes[3];
    }
}

#[test]
fn a_checked_launch_writes_past_no_array() {
    let device = device();
    let [empty, seen] = [0, 3].map(|len| Tensor::<u32>::zeros(&device, &[len]).unwrap());
    for index in [4, 1 << 28, u32::MAX as usize] {
        let launched = launch!(&device, 1, write_past(arg(&empty), arg(&seen), index));
        if device.info().backend == Backend::Cpu {
            assert_refused(launched, "is out of bounds");
        } else {
            launched.unwrap();
            assert_eq!(seen.to_vec().unwrap(), [1, 2, 3]);
        }
    }
}

#[test]
fn a_tensor_of_another_type_or_order_is_refused() {
    let device = device();
    let shape = cube_shape(&device);
    let (whole, matrix) = (Tensor::from_slice(&device, &[1u32]).unwrap(), [1.0f32, 2.0, 3.0, 4.0]);
    let [square, column] =
        [[2, 2], [1, 4]].map(|sides| Tensor::from_shape(&device, &sides, &matrix).unwrap().transposed());
    // A variant's first launch and its later ones take different ways.
    for _ in 0..2 {
        let launched = launch!(&device, 1, times::<f32>(arg(&whole), 2, shape));
        assert_refused(launched, "it is a tensor of u32, but the kernel takes an array of f32");
        assert_refused(double(&device, &square), "not stored row by row");
        double(&device, &column).unwrap();
    }
    launch!(&device, 1, times::<f32>(strided_arg(&square), 2, shape)).unwrap();
    assert_eq!(square.to_vec().unwrap(), [2.0, 6.0, 4.0, 8.0]);
    assert_eq!((whole.to_vec().unwrap(), column.to_vec().unwrap()), (vec![1], vec![4.0, 8.0, 12.0, 16.0]));
}

#[cube(launch)]
fn reduce_wide<T: Numeric>(values: &mut Array<T>, #[comptime] shape: CubeShape) {
    let value = values[UNIT_POS as usize];
    let sum = cube_sum::<T>(value, shape);
    values[UNIT_POS as usize] = sum - cube_max::<T>(value, shape);
}

#[test]
fn both_halves_of_64_bit_values_cross_a_plane() {
    let device = observed_device();
    let shape = cube_shape(&device);
    let values: Vec<i64> =
        (0..shape.units).map(|i| (i64::from(noise(i, 1 << 31)) - (1 << 30)) * 4099).collect();
    let expected = values.iter().sum::<i64>() - values.iter().max().unwrap();
    if has::<i64>(&device) {
        let tensor = Tensor::from_slice(&device, &values).unwrap();
        launch!(&device, 1, reduce_wide::<i64>(arg(&tensor), shape)).unwrap();
        assert_eq!(tensor.to_vec().unwrap(), vec![expected; shape.units]);
    }
    if has::<f64>(&device) {
        let tensor =
            Tensor::from_slice(&device, &values.iter().map(|&value| value as f64).collect::<Vec<_>>())
                .unwrap();
        launch!(&device, 1, reduce_wide::<f64>(arg(&tensor), shape)).unwrap();
        assert_eq!(tensor.to_vec().unwrap(), vec![expected as f64; shape.units]);
    }
}

#[test]
fn a_reader_never_sees_half_of_another_threads_turn() {
    let device = device();
    let shape = cube_shape(&device);
    let signs = Tensor::from_slice(&device, &[1i32; 100]).unwrap();
    let negate = || launch!(&device, shape.tiles(100), times::<i32>(arg(&signs), u32::MAX, shape)).unwrap();
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (0..200).for_each(|_| exclusive(&device, || (0..2).for_each(|_| negate()))));
        while !writer.is_finished() {
            assert_eq!(signs.to_vec().unwrap(), [1; 100]);
        }
    });
}

#[test]
fn a_buffer_is_not_reused_while_it_has_a_handle() {
    let device = device();
    let kept = handle(&Tensor::from_slice(&device, &[7u32; 9]).unwrap()).unwrap();
    let _others = Vec::from_iter((0..100).map(|_| Tensor::from_slice(&device, &[0u32; 9]).unwrap()));
    // SAFETY: the buffer is this device's, and nothing writes to it.
    let again = unsafe { from_handle::<u32>(&device, kept, &[9], &[1]) }.unwrap();
    assert_eq!(again.to_vec().unwrap(), [7; 9]);
}
