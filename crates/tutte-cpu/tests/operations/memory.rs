use cubecl::prelude::*;

use crate::harness::{Data, ONE, WIDTHS, client, cubes};

#[cube(launch)]
fn scratch(output: &mut Array<u64>) {
    let primes = Array::<u32>::from_data([2u32, 3, 5, 7]);
    let mut shared = SharedMemory::<u64>::new(50usize);
    let mut local = Array::<u32>::new(50usize);
    let mut flags = SharedMemory::<bool>::new(50usize);
    for i in 0..50usize {
        shared[i] = (ABSOLUTE_POS * i) as u64;
        local[i] = primes[i % 4];
        flags[i] = i != 7;
    }
    let window = shared.slice(5, 50);
    for i in 0..window.len() {
        if flags[i] {
            output[ABSOLUTE_POS] += window[i] * local[i] as u64;
        }
    }
}

#[test]
fn each_cube_has_its_own_shared_and_local_arrays() {
    let (client, _turn) = client();
    let output = Data::zeros::<u64>(&client, 50_000);
    scratch::launch(&client, cubes(50_000), ONE, output.arg());
    let factor: u64 = (0..45).filter(|&i| i != 7).map(|i| (i + 5) * [2, 3, 5, 7][i as usize % 4]).sum();
    assert!(output.read::<u64>(&client).into_iter().eq((0..50_000).map(|cube| cube * factor)));
}

#[cube(launch)]
fn lanes<N: Size>(
    input: &Array<Vector<f32, N>>,
    changed: &mut Array<Vector<f32, N>>,
    output: &mut Array<f32>,
    lane: usize,
) {
    let mut vector = input[1];
    output[0] = vector[lane];
    output[1] = f32::cast_from(Vector::vector_sum(vector));
    output[2] = f32::cast_from(Vector::dot(vector, input[0]));
    output[3] = f32::cast_from(Vector::magnitude(vector));
    output[4] = Vector::normalize(vector)[0];
    output[5] = input.len() as f32;
    vector[lane] = -1.0f32;
    changed[0] = vector;
}

#[test]
fn a_vectors_lanes_are_read_written_and_reduced() {
    let (client, _turn) = client();
    for width in WIDTHS {
        let values: Vec<f32> = (1..=2 * width).map(|i| i as f32).collect();
        let (first, second) = values.split_at(width);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let length = dot(second, second).sqrt();
        for lane in 0..width {
            let (changed, output) = (Data::zeros::<f32>(&client, width), Data::zeros::<f32>(&client, 6));
            lanes::launch(
                &client,
                cubes(1),
                ONE,
                width,
                Data::new(&client, &values).arg(),
                changed.arg(),
                output.arg(),
                lane,
            );
            let expected =
                [second[lane], second.iter().sum(), dot(first, second), length, second[0] / length, 2.0];
            assert_eq!(output.read::<f32>(&client), expected);
            let mut expected = second.to_vec();
            expected[lane] = -1.0;
            assert_eq!(changed.read::<f32>(&client), expected);
        }
    }
}

#[cube(launch)]
fn arguments(
    output: &mut Array<f64>,
    small: u8,
    tensor: &Tensor<f32>,
    wide: i64,
    real: f32,
    other: u8,
    precise: f64,
) {
    output[0] = small as f64 + 1000.0 * other as f64;
    output[1] = wide as f64;
    output[2] = real as f64 + precise;
    output[3] = (tensor.rank() + 10 * tensor.len() + 1000 * tensor.buffer_len()) as f64;
    output[4] =
        (tensor.shape(0) + 10 * tensor.shape(1) + 100 * tensor.stride(0) + 1000 * tensor.stride(1)) as f64;
}

#[test]
fn scalars_shapes_and_strides_arrive() {
    let (client, _turn) = client();
    let (output, values) = (Data::zeros::<f64>(&client, 5), Data::zeros::<f32>(&client, 8));
    // SAFETY: two rows, four apart, fit in eight elements.
    let tensor = unsafe { TensorArg::from_raw_parts(values.0, [4, 1].into(), [2, 3].into()) };
    arguments::launch(&client, cubes(1), ONE, output.arg(), 200, tensor, -1 << 40, 0.5, 7, 0.25);
    assert_eq!(output.read::<f64>(&client), [7200.0, -(2f64.powi(40)), 0.75, 8062.0, 1432.0]);
}
