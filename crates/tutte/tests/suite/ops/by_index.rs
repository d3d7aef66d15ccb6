//! Gathering, scattering, compacting, searching and segments.

use ndarray::{ArrayD, Axis, Dimension, Slice, arr1};
use tutte::{Side, Tensor};

use super::sample::{Number, Pair, Random, assert_same, cases, each_type, order};
use crate::support::{assert_refused, observed_device, vector};

#[test]
fn gathers_and_scatters_agree_with_ndarray() {
    fn test<T: Number>() {
        cases(18, |random| {
            let shape = random.shape(1);
            let (axis, Pair { host, tensor }) =
                (random.0.usize(..shape.len()), random.pair(&shape, Random::small::<T>));
            let (size, mut taken) = (shape[axis] as i32, shape.clone());
            taken[axis] = random.0.usize(..9) * usize::from(size > 0);
            let index = |random: &mut Random| random.0.i32(0..size.max(1));
            let listed = random.pair(&[taken[axis]], index);
            let chosen: Vec<usize> = listed.host.iter().map(|&index| index as usize).collect();
            assert_same(tensor.gather(axis, &listed.tensor), &host.select(Axis(axis), &chosen));

            let (indices, values) = (random.pair(&taken, index), random.pair(&taken, Random::small::<T>));
            let place = |mut at: ndarray::IxDyn| {
                at[axis] = indices.host[&at] as usize;
                at
            };
            assert_same(
                tensor.gather(axis, &indices.tensor),
                &ArrayD::from_shape_fn(taken, |at| host[place(at)]),
            );
            let scattered = |join: fn(f64, f64) -> f64| {
                let mut all = host.clone();
                for (at, value) in values.host.indexed_iter() {
                    let own = &mut all[place(at)];
                    *own = T::of(join(own.real(), value.real()));
                }
                all
            };
            let (at, values) = (&indices.tensor, &values.tensor);
            assert_same(tensor.scatter(axis, at, values), &scattered(|_, value| value));
            assert_same(tensor.scatter_add(axis, at, values), &scattered(|a, b| a + b));
            assert_same(tensor.scatter_min(axis, at, values), &scattered(f64::min));
            assert_same(tensor.scatter_max(axis, at, values), &scattered(f64::max));

            let mask = random.pair(&[shape[axis]], Random::small::<u32>);
            let kept: Vec<usize> = (0..shape[axis]).filter(|&index| mask.host[index] != 0).collect();
            assert_same(tensor.compress(axis, &mask.tensor), &host.select(Axis(axis), &kept));
        });
    }
    each_type!(test);
}

#[test]
fn nonzero_unique_and_searchsorted_agree_with_ndarray() {
    fn test<T: Number>() {
        cases(12, |random| {
            let shape = random.shape(0);
            let Pair { host, tensor } = random.pair(&shape, Random::any::<T>);
            let nonzero = || host.indexed_iter().zip(0u32..).filter(|((_, value), _)| value.real() != 0.0);
            assert_same(
                tensor.nonzero(),
                &arr1(&nonzero().map(|found| found.1).collect::<Vec<_>>()).into_dyn(),
            );
            let indices =
                nonzero().flat_map(|((at, _), _)| at.slice().to_vec()).map(|index| index as u32).collect();
            assert_same(
                tensor.argwhere(),
                &ArrayD::from_shape_vec(vec![nonzero().count(), shape.len()], indices).unwrap(),
            );

            let mut sorted: Vec<T> = host.iter().copied().collect();
            sorted.sort_by(order);
            let runs: Vec<_> = sorted.chunk_by(|a, b| order(a, b).is_eq()).collect();
            let found = tensor.unique().unwrap();
            assert_same(Ok(found.values.clone()), &arr1(&runs).mapv(|run| run[0]).into_dyn());
            assert_same(Ok(found.counts), &arr1(&runs).mapv(|run| run.len() as u32).into_dyn());
            assert_same(found.values.gather(0, &found.inverse), &host);

            let sought = random.pair(&shape, Random::any::<T>);
            for (side, is_before) in [
                (Side::Left, std::cmp::Ordering::is_lt as fn(_) -> bool),
                (Side::Right, std::cmp::Ordering::is_le),
            ] {
                let places = sought
                    .host
                    .mapv(|value| sorted.partition_point(|other| is_before(order(other, &value))) as u32);
                assert_same(vector(&sorted).searchsorted(&sought.tensor, side), &places);
            }
        });
    }
    each_type!(test);
}

#[test]
fn segments_of_any_lengths_agree_with_ndarray() {
    fn test<T: Number>() {
        cases(9, |random| {
            let mut offsets = vec![0u32];
            for _ in 0..random.0.usize(..30) {
                offsets
                    .push(offsets[offsets.len() - 1] + [0, 1, 2, 3, 5, 33, 130, 4097][random.0.usize(..8)]);
            }
            let len = offsets[offsets.len() - 1] as usize;
            let shape =
                vec![vec![len], vec![len, 3], vec![len, 0], vec![len, 2, 9]].swap_remove(random.0.usize(..4));
            let Pair { host, tensor } = random.pair(&shape, Random::small::<T>);
            let reduced = |start: T, join: fn(f64, f64) -> f64| {
                let mut all = ArrayD::from_elem([&[offsets.len() - 1], &shape[1..]].concat(), start);
                for (ends, mut own) in
                    offsets.windows(2).zip(all.outer_iter_mut()).filter(|(ends, _)| ends[0] < ends[1])
                {
                    let rows = host.slice_axis(Axis(0), Slice::from(ends[0] as usize..ends[1] as usize));
                    own.assign(&rows.fold_axis(Axis(0), start.real(), |&a, b| join(a, b.real())).mapv(T::of));
                }
                all
            };
            assert_same(tensor.segment_sum(&vector(&offsets)), &reduced(T::of(0.0), |a, b| a + b));
            assert_same(tensor.segment_min(&vector(&offsets)), &reduced(T::ENDS[1], f64::min));
            assert_same(tensor.segment_max(&vector(&offsets)), &reduced(T::ENDS[0], f64::max));
        });
    }
    each_type!(test);
}

#[test]
fn a_bad_index_is_refused() {
    let matrix = Tensor::from_shape(&observed_device(), &[2, 3], &[1u32, 2, 3, 4, 5, u32::MAX]).unwrap();
    assert_refused(
        matrix.gather(0, &vector(&[0, 2])),
        "the index at 1 is 2, but must be at least 0 and below 2",
    );
    assert_refused(matrix.gather(1, &vector(&[-1])), "is -1");
    assert_refused(matrix.gather(1, &matrix.transposed()), "a vector, or [2, 3] but for axis 1");
    assert_refused(vector::<f32>(&[]).gather(0, &vector(&[0])), "below 0");
    assert_refused(matrix.scatter(1, &vector(&[3]), 0), "below 3");
    assert_refused(matrix.scatter(1, &vector(&[0, 1]), &matrix), "do not broadcast");
    assert_refused(matrix.scatter_add(1, &vector(&[2]), 1), "the sum at [1, 2] overflows u32");
    assert_refused(matrix.compress(1, &vector(&[1, 0])), "the mask has the shape [2]");
    assert_refused(matrix.searchsorted(1, Side::Left), "a vector");
    assert_refused(vector(&[1, 3, 2]).searchsorted(1, Side::Left), "element 2 is less");
    assert_refused(matrix.segment_sum(&vector(&[0, 1])), "end at 2");
    assert_refused(matrix.segment_sum(&vector::<u32>(&[])), "[segments + 1]");
    assert_refused(matrix.segment_sum(&vector(&[0, 0, 2])), "at [1] overflows u32");
}
