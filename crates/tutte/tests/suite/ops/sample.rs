//! Seeded tensors of every type, shape and stride, each beside the same array in ndarray.

use half::{bf16, f16};
use ndarray::{ArrayD, IxDyn, SliceInfo, SliceInfoElem};
use tutte::{Element, Tensor};

use crate::support::observed_device;

pub trait Number: Element + PartialOrd {
    const IS_FLOAT: bool;
    /// The least and the greatest value, which for floats are infinite.
    const ENDS: [Self; 2];

    fn of(value: f64) -> Self;
    fn real(self) -> f64;
    /// Exact for whole numbers.
    fn whole(self) -> i128;
    fn of_whole(value: i128) -> Option<Self>;
}

macro_rules! numbers {
    ($($type:ty: $is_float:literal, $ends:expr, $of:expr, $real:expr;)*) => {$(
        impl Number for $type {
            const IS_FLOAT: bool = $is_float;
            const ENDS: [Self; 2] = $ends;

            fn of(value: f64) -> Self {
                $of(value)
            }
            fn real(self) -> f64 {
                $real(self)
            }
            fn whole(self) -> i128 {
                if $is_float { self.real() as i128 } else { format!("{self:?}").parse().unwrap() }
            }
            fn of_whole(value: i128) -> Option<Self> {
                value.to_string().parse().ok()
            }
        }
    )*};
}

numbers! {
    u32: false, [0, u32::MAX], |x| x as u32, f64::from;
    i32: false, [i32::MIN, i32::MAX], |x| x as i32, f64::from;
    u64: false, [0, u64::MAX], |x| x as u64, |x| x as f64;
    i64: false, [i64::MIN, i64::MAX], |x| x as i64, |x| x as f64;
    f32: true, [f32::NEG_INFINITY, f32::INFINITY], |x| x as f32, f64::from;
    f64: true, [f64::NEG_INFINITY, f64::INFINITY], f64::from, f64::from;
    f16: true, [f16::NEG_INFINITY, f16::INFINITY], f16::from_f64, f64::from;
    bf16: true, [bf16::NEG_INFINITY, bf16::INFINITY], bf16::from_f64, f64::from;
}

/// Calls a generic function for each element type that the device has.
macro_rules! each_type {
    ($test:ident $(<$first:ty>)?) => {
        $crate::ops::sample::each_type!($test [$($first)?] u32, i32, f32, u64, i64, f64, half::f16, half::bf16)
    };
    ($test:ident $first:tt $($type:ty),*) => {$(
        if $crate::support::has::<$type>(&$crate::support::device()) {
            $crate::ops::sample::each_type!(@call $test $first $type);
        }
    )*};
    (@call $test:ident [$($first:ty)?] $type:ty) => { $test::<$($first,)? $type>() };
}
pub(crate) use each_type;

/// Calls `test` with `count` seeded sources of input, or with fewer on a slow device.
pub fn cases(count: u64, mut test: impl FnMut(&mut Random)) {
    let count = if crate::support::is_slow() { count.div_ceil(3) } else { count };
    (0..count).for_each(|seed| test(&mut Random(fastrand::Rng::with_seed(seed))));
}

pub struct Random(pub fastrand::Rng);

pub struct Pair<T: Element> {
    pub host: ArrayD<T>,
    pub tensor: Tensor<T>,
}

impl Random {
    /// From `least` to four axes, a few of which are empty or long.
    pub fn shape(&mut self, least: usize) -> Vec<usize> {
        let mut shape: Vec<_> =
            (0..self.0.usize(least..=4)).map(|_| self.0.usize(..14).div_ceil(4)).collect();
        if let Some(size) = self.0.choice(&mut shape).filter(|_| self.0.bool()) {
            *size = [31, 33, 130, 300][self.0.usize(..4)];
        }
        shape
    }

    /// A small whole number, whose sums every type holds exactly.
    pub fn small<T: Number>(&mut self) -> T {
        T::of(self.0.i32(-3..=3).into())
    }

    /// Any bits, or a value that ties or is special.
    pub fn any<T: Number>(&mut self) -> T {
        let value = match self.0.u32(..8) {
            0 => T::ENDS[self.0.usize(..2)],
            1 => T::of([f64::NAN, -0.0, 0.5, -2.5][self.0.usize(..4)]),
            2 | 3 => self.small(),
            4 => T::of(2f64.powi(self.0.i32(-30..66)) * [1.0, -1.0][self.0.usize(..2)] + self.small::<f64>()),
            _ => bytemuck::pod_read_unaligned(&self.0.u64(..).to_le_bytes()[..size_of::<T>()]),
        };
        // A driver may flush a subnormal f16 as it widens it.
        if size_of::<T>() == 2 && value.real().abs() < 1e-4 { T::of(0.0) } else { value }
    }

    /// A view of this shape that may be permuted, sliced and broadcast.
    pub fn pair<T: Element>(&mut self, shape: &[usize], mut value: impl FnMut(&mut Self) -> T) -> Pair<T> {
        let (mut axes, is_plain): (Vec<usize>, _) = ((0..shape.len()).collect(), self.0.u32(..4) == 0);
        let (mut stored, mut part) = (shape.to_vec(), Vec::new());
        if !is_plain {
            self.0.shuffle(&mut axes);
        }
        for (&size, &axis) in shape.iter().zip(&axes) {
            let [start, step, repeats] =
                [2, 2, 6].map(|limit| if is_plain { 0 } else { self.0.usize(..limit) });
            let len = if repeats == 5 { 1 } else { size };
            stored[axis] = start + len * (step + 1);
            part.push(SliceInfoElem::Slice { start: start as isize, end: None, step: step as isize + 1 });
        }
        let host = ArrayD::from_shape_simple_fn(stored, || value(self));
        let tensor = Tensor::from_ndarray(&observed_device(), &host).unwrap();
        let tensor = tensor.permute(&axes).unwrap().slice(&part).unwrap().broadcast(shape).unwrap();
        let host = host.permuted_axes(axes).slice_move(SliceInfo::<_, IxDyn, IxDyn>::try_from(part).unwrap());
        Pair { host: host.broadcast(shape).unwrap().as_standard_layout().into_owned(), tensor }
    }

    /// A shape that broadcasts to this one.
    pub fn narrower(&mut self, shape: &[usize]) -> Vec<usize> {
        let first = self.0.usize(..=shape.len()) / 2;
        shape[first..].iter().map(|&size| if self.0.u32(..4) == 0 { 1 } else { size }).collect()
    }
}

/// Orders numbers as the operators do, with NaN last.
pub fn order<T: Number>(a: &T, b: &T) -> std::cmp::Ordering {
    a.partial_cmp(b).unwrap_or_else(|| a.real().is_nan().cmp(&b.real().is_nan()))
}

#[track_caller]
pub fn assert_same<T: Number>(found: tutte::Result<Tensor<T>>, wanted: &ArrayD<T>) {
    let found = found.unwrap();
    assert_eq!(found.shape(), wanted.shape());
    let differs =
        found.to_vec().unwrap().into_iter().zip(wanted).enumerate().find(|(_, (a, b))| order(a, b).is_ne());
    assert!(differs.is_none(), "{differs:?} in {found:?}");
}
