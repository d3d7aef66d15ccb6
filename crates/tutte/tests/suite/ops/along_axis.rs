//! Reductions, running sums and sorts.

use ndarray::{ArrayD, ArrayView1, Axis, Slice, Zip};
use tutte::{Sorted, Tensor};

use super::sample::{Number, Pair, Random, assert_same, cases, each_type, order};
use crate::support::{SIZES, assert_refused, is_slow, observed_device, vector};

fn argsort<T: Number>(line: ArrayView1<'_, T>, is_descending: bool) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..line.len()).collect();
    indices
        .sort_by(|&a, &b| if is_descending { order(&line[b], &line[a]) } else { order(&line[a], &line[b]) });
    indices
}

fn check_order<T: Number>(Pair { host, tensor }: &Pair<T>, axis: usize, k: usize) {
    let check = |found: tutte::Result<Sorted<T>>, is_descending, len: usize| {
        let (mut values, mut indices) = (host.clone(), host.mapv(|_| 0u32));
        let lines = Zip::from(host.lanes(Axis(axis))).and(values.lanes_mut(Axis(axis)));
        lines.and(indices.lanes_mut(Axis(axis))).for_each(|line, mut values, mut indices| {
            for (place, index) in argsort(line, is_descending).into_iter().enumerate() {
                (values[place], indices[place]) = (line[index], index as u32);
            }
        });
        let (found, first) = (found.unwrap(), Slice::from(..len));
        assert_same(Ok(found.values), &values.slice_axis(Axis(axis), first).to_owned());
        assert_same(Ok(found.indices), &indices.slice_axis(Axis(axis), first).to_owned());
    };
    let len = host.shape()[axis];
    check(tensor.sort_with_indices(axis), false, len);
    check(tensor.sort_descending_with_indices(axis), true, len);
    check(tensor.top_k(axis, k), true, k);
    if len == 0 {
        return assert_refused(tensor.argmax_axis(axis), "a shape with elements");
    }
    let first_least = |line: ArrayView1<'_, T>| {
        line.iter().position(|x| x.real().is_nan()).unwrap_or_else(|| argsort(line, false)[0])
    };
    assert_same(tensor.argmin_axis(axis), &host.map_axis(Axis(axis), |line| first_least(line) as u32));
    assert_same(tensor.min_axis(axis), &host.map_axis(Axis(axis), |line| line[first_least(line)]));
    assert_same(tensor.argmax_axis(axis), &host.map_axis(Axis(axis), |line| argsort(line, true)[0] as u32));
    assert_same(tensor.max_axis(axis), &host.map_axis(Axis(axis), |line| line[argsort(line, true)[0]]));
}

fn check_sums<T: Number>(Pair { host, tensor }: &Pair<T>, axis: usize) {
    let mut reals = host.mapv(T::real);
    assert_same(tensor.sum(), &ArrayD::from_elem(vec![], T::of(reals.sum())));
    assert_same(tensor.sum_axis(axis), &reals.sum_axis(Axis(axis)).mapv(T::of));
    reals.accumulate_axis_inplace(Axis(axis), |before, own| *own += before);
    assert_same(tensor.cumsum(axis), &reals.mapv(T::of));
}

#[test]
fn every_axis_of_every_view_agrees_with_ndarray() {
    fn test<T: Number>() {
        cases(24, |random| {
            let shape = random.shape(1);
            let axis = random.0.usize(..shape.len());
            let k = random.0.usize(..=shape[axis]);
            check_order(&random.pair(&shape, Random::any::<T>), axis, k);
            check_sums(&random.pair(&shape, Random::small::<T>), axis);
        });
    }
    each_type!(test);
}

#[test]
fn long_lines_agree_on_both_sides_of_every_tile() {
    fn test<T: Number>() {
        let is_sampled = is_slow() || size_of::<T>() != 4;
        cases(1, |random| {
            for &len in SIZES.iter().chain(&[3072, 3073]).step_by(if is_sampled { 4 } else { 1 }) {
                let shape = [[1, len], [2, len], [len, 2]][random.0.usize(..3)];
                let axis = usize::from(shape[1] == len);
                check_order(&random.pair(&shape, Random::any::<T>), axis, len.min(70));
                check_sums(&random.pair(&shape, Random::small::<T>), axis);
            }
        });
    }
    each_type!(test);
}

#[test]
fn the_top_k_of_ties_are_the_first_even_at_the_least_value() {
    let mut values = vec![f32::NEG_INFINITY; 100_003];
    (values[100_002], values[50_000]) = (-1.0, -1.0);
    assert_eq!(vector(&values).top_k(0, 4).unwrap().indices.to_vec().unwrap(), [50_000, 100_002, 0, 1]);
    assert_refused(vector(&[1]).top_k(0, 2), "at least k = 2 long");
}

#[test]
fn a_sort_keeps_the_sign_of_zeros() {
    let sorted = vector(&[0.0f32, -1.0, -0.0, 0.0]).sort(0).unwrap().to_vec().unwrap();
    assert_eq!(sorted.iter().map(|x| x.is_sign_negative()).collect::<Vec<_>>(), [true, false, true, false]);
}

#[test]
fn sums_neither_wrap_nor_stall() {
    let mut values = vec![1u32 << 16; 1 << 16];
    assert_refused(vector(&values).sum(), "the sum overflows u32");
    assert_refused(vector(&values).cumsum(0), "the running sum at [65535] overflows u32");
    values[0] -= 1;
    assert_eq!(vector(&values).sum().unwrap().to_scalar().unwrap(), u32::MAX);
    let matrix = Tensor::from_shape(&observed_device(), &[2, 2], &[0, -1, 0, i32::MIN]).unwrap();
    assert_refused(matrix.sum_axis(0), "the sum at [1] overflows i32");
    assert_refused(matrix.cumsum(0), "at [1, 1]");

    // Added one by one, these would stay at 2²⁴.
    let mut ones = vec![1.0f32; 1 << 18];
    ones[0] = 16_777_216.0;
    let ones = vector(&ones);
    for total in [ones.sum(), ones.cumsum(0).unwrap().max()] {
        assert!((total.unwrap().to_scalar().unwrap() - 17_039_359.0).abs() < 2000.0);
    }
}
