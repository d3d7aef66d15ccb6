//! Arithmetic, comparisons, masks and casts.

use ndarray::{ArrayD, Zip};
use tutte::{Error, Result, Tensor};

use super::sample::{Number, Pair, Random, assert_same, cases, each_type, order};
use crate::support::{assert_refused, vector};

fn zipped<T: Number, U>(a: &Pair<T>, b: &Pair<T>, each: impl Fn(T, T) -> U) -> ArrayD<U> {
    Zip::from(&a.host).and_broadcast(&b.host).map_collect(|&a, &b| each(a, b))
}

#[test]
fn comparisons_and_masks_agree_with_ndarray() {
    fn test<T: Number>() {
        cases(12, |random| {
            let shape = random.shape(0);
            let [other, third] = [(); 2].map(|()| random.narrower(&shape));
            let (a, b) = (random.pair(&shape, Random::any::<T>), random.pair(&other, Random::any::<T>));
            let (x, y) = (&a.tensor, &b.tensor);
            assert_same(x.equal(y), &zipped(&a, &b, |a, b| u32::from(a == b)));
            assert_same(x.not_equal(y), &zipped(&a, &b, |a, b| u32::from(a != b)));
            assert_same(x.less(y), &zipped(&a, &b, |a, b| u32::from(a < b)));
            assert_same(x.less_equal(y), &zipped(&a, &b, |a, b| u32::from(a <= b)));
            assert_same(x.greater(y), &zipped(&a, &b, |a, b| u32::from(a > b)));
            assert_same(x.greater_equal(y), &zipped(&a, &b, |a, b| u32::from(a >= b)));
            assert_same(y.maximum(x), &zipped(&a, &b, |a, b| std::cmp::max_by(a, b, order)));
            assert_same(y.minimum(x), &zipped(&a, &b, |a, b| if b.real().is_nan() || b < a { b } else { a }));
            let mask = random.pair(&third, Random::small::<i32>);
            let chosen = Zip::from(&a.host).and_broadcast(&b.host).and_broadcast(&mask.host);
            assert_same(
                x.mask_where(&mask.tensor, y),
                &chosen.map_collect(|&a, &b, &is| if is != 0 { b } else { a }),
            );
        });
    }
    each_type!(test);
}

type Operator<T> =
    (fn(&Tensor<T>, &Tensor<T>) -> Result<Tensor<T>>, fn(f64, f64) -> f64, fn(i128, i128) -> Option<i128>);

fn operators<T: Number>() -> [Operator<T>; 4] {
    [
        (|a, b| a + b, |a, b| a + b, i128::checked_add),
        (|a, b| a - b, |a, b| a - b, i128::checked_sub),
        (|a, b| a * b, |a, b| a * b, i128::checked_mul),
        (|a, b| a / b, |a, b| a / b, i128::checked_div),
    ]
}

#[test]
fn arithmetic_agrees_with_ndarray() {
    fn test<T: Number>() {
        cases(12, |random| {
            let shape = random.shape(0);
            let other = random.narrower(&shape);
            // Division by a power of two is exact on every device.
            let a = random.pair(&shape, |random| T::of(random.0.u32(4..30).into()));
            let b = random.pair(&other, |random| T::of([1.0, 2.0, 4.0][random.0.usize(..3)]));
            for (operator, real, _) in operators::<T>() {
                assert_same(
                    operator(&a.tensor, &b.tensor),
                    &zipped(&a, &b, |a, b| T::of(real(a.real(), b.real()))),
                );
            }
        });
        let signed = ndarray::arr1(&[-3.0, 0.0, 2.0]).mapv(T::of).into_dyn();
        assert_same(
            vector(signed.as_slice().unwrap()).abs(),
            &signed.mapv(|value| T::of(value.real().abs())),
        );
        let ends = vector(&T::ENDS);
        assert_same(ends.mul(T::of(1.0)), &ndarray::arr1(&T::ENDS).into_dyn());
    }
    each_type!(test);
}

#[test]
fn whole_numbers_never_wrap() {
    fn test<T: Number>() {
        cases(if T::IS_FLOAT { 0 } else { 60 }, |random| {
            let (a, b) = (random.any::<T>(), random.any::<T>());
            let (x, y) = (vector(&[T::of(1.0), a]), vector(&[T::of(1.0), b]));
            for (operator, _, whole) in operators::<T>() {
                match (operator(&x, &y), whole(a.whole(), b.whole()).and_then(T::of_whole)) {
                    (Ok(found), Some(wanted)) => assert_eq!(found.to_vec().unwrap()[1], wanted),
                    (Err(Error::DivisionByZero { position, .. }), None) => {
                        assert_eq!((position, b.whole()), (vec![1], 0))
                    }
                    (Err(Error::Overflow { position, .. }), None) => assert_eq!(position, [1]),
                    other => panic!("{a:?} and {b:?}: {other:?}"),
                }
            }
        });
    }
    each_type!(test);
    assert_refused(vector(&[i32::MIN]).div(-1), "the quotient at [0] overflows i32");
    assert_refused(vector(&[i32::MIN]).abs(), "overflows i32");
    assert_refused(vector(&[7u32]).div(0), "the divisor at [0] is zero");
}

/// The nearest value of `U`, unless that is past its range, and whether it is the same.
fn nearest<T: Number, U: Number>(value: T) -> Option<(U, bool)> {
    let real = value.real();
    if !U::IS_FLOAT {
        let whole = if T::IS_FLOAT { real.round_ties_even() as i128 } else { value.whole() };
        return U::of_whole(whole)
            .filter(|_| real.is_finite())
            .map(|cast| (cast, !T::IS_FLOAT || real.fract() == 0.0));
    }
    let cast = U::of(real);
    let is_same =
        if T::IS_FLOAT { cast.real() == real || real.is_nan() } else { cast.whole() == value.whole() };
    (cast.real().is_finite() || !real.is_finite()).then_some((cast, is_same))
}

#[test]
fn a_cast_keeps_every_value_or_names_one_that_it_cannot() {
    fn to<T: Number, U: Number>() {
        cases(2, |random| {
            let is_normal = |cast: U| size_of::<U>() > 2 || cast.real() == 0.0 || cast.real().abs() > 1e-4;
            let values: Vec<T> = (0..300).map(|_| random.any()).collect();
            let (mut exact, mut rounded, mut lost) = (Vec::new(), Vec::new(), Vec::new());
            for value in values {
                match nearest::<T, U>(value) {
                    Some((cast, _)) if !is_normal(cast) => {}
                    Some((cast, true)) => exact.push((value, cast)),
                    Some((cast, false)) => rounded.push((value, cast)),
                    None => lost.push(value),
                }
            }
            let parts = |pairs: &[(T, U)]| {
                let (values, casts): (Vec<T>, Vec<U>) = pairs.iter().copied().unzip();
                (vector(&values), ndarray::arr1(&casts).into_dyn())
            };
            assert_same(parts(&exact).0.cast(), &parts(&exact).1);
            assert_same(parts(&rounded).0.cast_rounded(), &parts(&rounded).1);
            let after_one = |value: T| vector(&[T::of(1.0), value]);
            for &(value, _) in rounded.iter().take(4) {
                assert_refused(after_one(value).cast::<U>(), "cannot hold exactly");
            }
            for &value in lost.iter().take(6) {
                assert_refused(after_one(value).cast::<U>(), "the element [1] is");
                assert_refused(after_one(value).cast_rounded::<U>(), "cannot hold");
            }
            let shape = random.shape(0);
            let Pair { host, tensor } = random.pair(&shape, |random| T::of(random.0.u32(..200).into()));
            assert_same(tensor.cast(), &host.mapv(|value| U::of(value.real())));
        });
    }
    fn from<T: Number>() {
        each_type!(to<T>);
    }
    each_type!(from);
    assert_refused(vector(&[0, u32::MAX]).cast::<f32>(), "[1] is 4294967295, which f32 cannot hold exactly");
    assert_refused(vector(&[-1]).cast::<u32>(), "[0] is -1, which u32 cannot hold");
}
