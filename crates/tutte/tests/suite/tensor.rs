use half::{bf16, f16};
use ndarray::{Array, Array1, Array3, ArrayD, Ix2, arr0, s};
use tutte::{Element, Tensor};

use crate::support::{SIZES, assert_refused, has, noise, observed_device as device};

fn round_trip<T: Element + PartialEq>(make: impl Fn(u32) -> T) {
    if has::<T>(&device()) {
        for size in SIZES {
            let values: Vec<T> = (0..size).map(|i| make(noise(i, 1 << 31))).collect();
            assert_eq!(Tensor::from_slice(&device(), &values).unwrap().to_vec().unwrap(), values);
        }
    }
}

#[test]
fn every_type_and_size_comes_back_whole() {
    round_trip(|x| x);
    round_trip(|x| -(x as i32));
    round_trip(|x| x as f32);
    round_trip(|x| u64::from(x) << 33);
    round_trip(|x| -i64::from(x) << 31);
    round_trip(|x| f64::from(x) / 3.0);
    round_trip(|x| f16::from_f32((x % 2000) as f32));
    round_trip(|x| bf16::from_f32(x as f32));
}

/// The lengths lie on both sides of wgpu's short read, and past many pieces.
#[test]
fn a_long_copy_comes_back_whole() {
    for length in [1 << 16, (1 << 16) + 1, (21 << 20) + 3] {
        let values: Vec<u32> = (0..length).collect();
        assert!(Tensor::from_slice(&device(), &values).unwrap().to_vec().unwrap() == values);
    }
}

#[test]
fn views_of_any_strides_come_back_equal() {
    let array = Array::from_shape_fn((4, 5, 6), |(i, j, k)| (100 * i + 10 * j + k) as i32);
    let row = array.slice(s![0..1, 1..2, ..]);
    let views = [
        array.view(),
        array.t(),
        array.view().permuted_axes([1, 2, 0]),
        array.slice(s![..;-1, .., ..]),
        array.slice(s![1..3, ..;2, ..;-3]),
        array.slice(s![.., 2..2, ..]),
        row.broadcast((3, 2, 6)).unwrap(),
    ];
    for view in views {
        let tensor = Tensor::from_ndarray(&device(), &view).unwrap();
        assert_eq!(tensor.shape(), view.shape());
        let (back, flipped): (Array3<i32>, ArrayD<i32>) =
            (tensor.to_ndarray().unwrap(), tensor.transposed().to_ndarray().unwrap());
        assert_eq!(back, view);
        assert_eq!(flipped, view.t().into_dyn());
    }
    assert_eq!(Tensor::from_ndarray(&device(), &arr0(5u32)).unwrap().to_ndarray().unwrap(), arr0(5));
}

#[test]
fn zeros_clear_memory_that_was_used() {
    drop(Tensor::from_slice(&device(), &[9i32; 5000]).unwrap());
    assert_eq!(Tensor::<i32>::zeros(&device(), &[50, 100]).unwrap().to_vec().unwrap(), [0; 5000]);
}

#[test]
fn wrong_shapes_are_named() {
    assert_refused(
        Tensor::from_shape(&device(), &[2, 2], &[1u32, 2, 3]),
        "[2, 2], but must be a shape of 3 elements",
    );
    assert_refused(Tensor::<u32>::from_shape(&device(), &[0, usize::MAX, 2], &[]), "past the limit");
    let vector = Tensor::from_ndarray(&device(), &Array1::<u32>::zeros(3)).unwrap();
    assert_refused(vector.to_ndarray::<Ix2>(), "2-dimensional");
}
