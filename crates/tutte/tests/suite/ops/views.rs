//! Views, and operators that make tensors.

use ndarray::{ArrayD, Axis, NewAxis, array, s};
use tutte::Tensor;

use super::sample::{Number, Pair, Random, assert_same, cases, each_type};
use crate::support::{assert_refused, observed_device, vector};

#[test]
fn views_and_copies_agree_with_ndarray() {
    fn test<T: Number>() {
        cases(24, |random| {
            let shape = random.shape(0);
            let Pair { host, tensor } = random.pair(&shape, Random::any::<T>);
            assert_same(Ok(tensor.clone()), &host);
            assert_same(Ok(tensor.transposed()), &host.t().to_owned());
            assert!(tensor.contiguous().unwrap().is_contiguous());
            assert_same(tensor.copy(), &host);
            let mut other = shape.clone();
            random.0.shuffle(&mut other);
            for other in [other, vec![1, host.len()], [&shape[..], &[1]].concat()] {
                assert_same(tensor.reshape(&other), &host.to_shape(other).unwrap().to_owned());
            }

            let (axis, twin) = (random.0.usize(..=shape.len()), random.pair(&shape, Random::any::<T>));
            let hosts = [host.view(), twin.host.view(), host.view()];
            let tensors = [&tensor, &twin.tensor, &tensor];
            assert_same(Tensor::stack(axis, &tensors), &ndarray::stack(Axis(axis), &hosts).unwrap());
            if axis < shape.len() {
                assert_same(
                    Tensor::concat(axis, &tensors),
                    &ndarray::concatenate(Axis(axis), &hosts).unwrap(),
                );
            }
            let value = random.any::<T>();
            assert_same(Tensor::full(tensor.device(), &shape, value), &ArrayD::from_elem(shape, value));
        });
        let counted = ArrayD::from_shape_fn(vec![200], |index| T::of(index[0] as f64));
        assert_same(Tensor::arange(&observed_device(), 200), &counted);
    }
    each_type!(test);
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "ndarray counts these from the end")]
fn slices_count_from_the_end_and_run_backward() {
    let host = ArrayD::from_shape_fn(vec![4, 5, 6], |index| (30 * index[0] + 6 * index[1] + index[2]) as i32);
    let tensor = Tensor::from_ndarray(&observed_device(), &host).unwrap();
    macro_rules! same {
        ($($part:expr),*) => {$(assert_same(tensor.slice($part), &host.slice($part).to_owned().into_dyn());)*};
    }
    same!(
        s![-1, 1..-1, NewAxis, ..;4],
        s![..;-1, .., 1..;-2],
        s![2..2;-1, 4, ..],
        s![3, 4, 5],
        s![4.., 5.., 6..]
    );
}

#[test]
fn views_take_no_memory_and_no_launch() {
    crate::support::alone("ops::views::views_take_no_memory_and_no_launch", || {
        let (device, tensor) = (observed_device(), vector(&[0.0f32; 24]));
        let before = (device.memory_use().live, device.activity());
        let part =
            tensor.reshape(&[2, 3, 4]).unwrap().slice(s![1.., .., ..;2]).unwrap().reshape(&[6]).unwrap();
        let view = part.reshape(&[2, 3]).unwrap().permute(&[1, 0]).unwrap().broadcast(&[7, 3, 2]).unwrap();
        assert_eq!((view.offset(), view.strides()), (12, &[0, 2, 6][..]));
        assert_eq!(before, (device.memory_use().live, device.activity()));
    });
}

#[test]
fn a_wrong_shape_or_axis_is_refused() {
    let matrix = Tensor::from_ndarray(&observed_device(), &array![[1, 2, 3], [4, 5, 6]]).unwrap();
    assert_refused(matrix.reshape(&[4, 2]), "a shape of 6 elements");
    assert_refused(matrix.reshape(&[usize::MAX, 2]), "past the limit");
    assert_refused(matrix.slice(s![..]), "that a slice names is 1");
    assert_refused(matrix.slice(s![2, ..]), "the index on axis 0 is 2");
    assert_refused(matrix.slice(s![.., -4..]), "counted from the start, on axis 1 is -1");
    assert_refused(matrix.slice(s![.., ..4]), "the end of the slice on axis 1 is 4");
    assert_refused(matrix.permute(&[0, 0]), "each of the tensor's axes once");
    assert_refused(matrix.permute(&[0, 2]), "no axis 2");
    assert_refused(matrix.unsqueeze(3), "no axis 3");
    assert_refused(matrix.broadcast(&[3]), "broadcasts to [3]");
    assert_refused(matrix.broadcast(&[1 << 40, 2, 3]), "past the limit");
    assert_refused(matrix.add(&vector(&[1, 2])), "[2, 3] and [2] do not broadcast");
    assert_refused(matrix.sum_axis(2), "no axis 2");
    assert_refused(matrix.to_scalar(), "a single element");
    assert_refused(Tensor::concat(0, &[&matrix, &matrix.transposed()]), "but for axis 0");
    assert_refused(Tensor::stack(0, &[&matrix, &matrix.transposed()]), "as the first is");
    assert_refused(Tensor::concat(0, &[matrix; 1][..0]), "no tensors");
}
