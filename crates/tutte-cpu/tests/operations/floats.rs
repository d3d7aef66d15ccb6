use cubecl::prelude::*;

use crate::harness::{floats, modulo_lanes, operation};

/// Equal but for the sign of zero, which `min` and `max` leave open.
fn equal_value<T: Into<f64>>(a: T, b: T) -> bool {
    let (a, b) = (a.into(), b.into());
    a == b || (a.is_nan() && b.is_nan())
}

/// Within a few units in the last place.
fn near<T: Into<f64> + Copy>(a: T, b: T) -> bool {
    let (relative, tiny) = if size_of::<T>() == 4 { (5e-7, 1e-44) } else { (1e-15, 1e-322) };
    equal_value(a, b) || (a.into() - b.into()).abs() <= relative * a.into().abs().min(b.into().abs()) + tiny
}

operation!(add: Float [f32, f64] -> T, floats, |a, b| { a + b }, a + b);
operation!(subtract: Float [f32, f64] -> T, floats, |a, b| { a - b }, a - b);
operation!(multiply: Float [f32, f64] -> T, floats, |a, b| { a * b }, a * b);
operation!(divide: Float [f32, f64] -> T, floats, |a, b| { a / b }, a / b);
operation!(modulo: Float [f32, f64] -> T, floats, |a, b| { modulo_lanes(a, b) }, a % b);
operation!(negative: Float [f32, f64] -> T, floats, |a, b| { -a }, -a);
operation!(unfused: Float [f32, f64] -> T, floats, |a, b| { a * b + a }, a * b + a);
operation!(fused: Float [f32, f64] -> T, floats, |a, b| { fma(a, b, a) }, a.mul_add(b, a));
operation!(absolute: Float [f32, f64] -> T, floats, |a, b| { Vector::abs(a) }, a.abs());
operation!(root: Float [f32, f64] -> T, floats, |a, b| { Vector::sqrt(a) }, a.sqrt());
operation!(inverse_root: Float [f32, f64] -> T, floats, |a, b| { Vector::inverse_sqrt(a) }, 1.0 / a.sqrt());
operation!(reciprocal: Float [f32, f64] -> T, floats, |a, b| { Vector::recip(a) }, a.recip());
operation!(floor: Float [f32, f64] -> T, floats, |a, b| { Vector::floor(a) }, a.floor());
operation!(ceiling: Float [f32, f64] -> T, floats, |a, b| { Vector::ceil(a) }, a.ceil());
operation!(truncated: Float [f32, f64] -> T, floats, |a, b| { Vector::trunc(a) }, a.trunc());
operation!(rounded: Float [f32, f64] -> T, floats, |a, b| { Vector::round(a) }, a.round_ties_even());
operation!(choice: Float [f32, f64] -> T, floats, |a, b| { select_many(a.less_than(b), a, -b) }, if a < b { a } else { -b });
operation!(least: Float [f32, f64] -> T, floats, |a, b| { min(a, b) }, T::min(a, b), equal_value);
operation!(greatest: Float [f32, f64] -> T, floats, |a, b| { max(a, b) }, T::max(a, b), equal_value);
operation!(exponential: Float [f32, f64] -> T, floats, |a, b| { Vector::exp(a) }, a.exp(), near);
operation!(logarithm: Float [f32, f64] -> T, floats, |a, b| { Vector::ln(a) }, a.ln(), near);
operation!(logarithm_of_one_more: Float [f32, f64] -> T, floats, |a, b| { Vector::log1p(a) }, a.ln_1p(), near);
operation!(sin: Float [f32, f64] -> T, floats, |a, b| { Vector::sin(a) }, a.sin(), near);
operation!(cos: Float [f32, f64] -> T, floats, |a, b| { Vector::cos(a) }, a.cos(), near);
operation!(tan: Float [f32, f64] -> T, floats, |a, b| { Vector::tan(a) }, a.tan(), near);
operation!(sinh: Float [f32, f64] -> T, floats, |a, b| { Vector::sinh(a) }, a.sinh(), near);
operation!(cosh: Float [f32, f64] -> T, floats, |a, b| { Vector::cosh(a) }, a.cosh(), near);
operation!(tanh: Float [f32, f64] -> T, floats, |a, b| { Vector::tanh(a) }, a.tanh(), near);
operation!(asin: Float [f32, f64] -> T, floats, |a, b| { Vector::asin(a) }, a.asin(), near);
operation!(acos: Float [f32, f64] -> T, floats, |a, b| { Vector::acos(a) }, a.acos(), near);
operation!(atan: Float [f32, f64] -> T, floats, |a, b| { Vector::atan(a) }, a.atan(), near);
operation!(degrees: Float [f32, f64] -> T, floats, |a, b| { Vector::to_degrees(a) }, a.to_degrees(), near);
operation!(radians: Float [f32, f64] -> T, floats, |a, b| { Vector::to_radians(a) }, a.to_radians(), near);
operation!(asinh: Float [f32, f64] -> T, floats, |a, b| { Vector::asinh(a) }, libm::Libm::<T>::asinh(a), near);
operation!(acosh: Float [f32, f64] -> T, floats, |a, b| { Vector::acosh(a) }, if a < 1.0 { T::NAN } else { libm::Libm::<T>::acosh(a) }, near);
operation!(atanh: Float [f32, f64] -> T, floats, |a, b| { Vector::atanh(a) }, libm::Libm::<T>::atanh(a), near);
operation!(erf: Float [f32, f64] -> T, floats, |a, b| { Vector::erf(a) }, libm::Libm::<T>::erf(a), near);
operation!(angle: Float [f32, f64] -> T, floats, |a, b| { Vector::atan2(a, b) }, a.atan2(b), near);
operation!(power: Float [f32, f64] -> T, floats, |a, b| { Vector::powf(a, b) }, a.powf(b), near);
operation!(hypotenuse: Float [f32, f64] -> T, floats, |a, b| { Vector::hypot(a, b) }, a.hypot(b), near);
operation!(inverse_hypotenuse: Float [f64] -> T, floats, |a, b| { Vector::rhypot(a, b) }, a.hypot(b).recip(), near);
operation!(floored_modulo: Float [f64] -> T, floats, |a, b| { Remainder::rem(a, b) }, a - b * (a / b).floor());
operation!(less: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a.less_than(b)) }, u32::from(a < b));
operation!(at_most: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a.less_equal(b)) }, u32::from(a <= b));
operation!(greater: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a.greater_than(b)) }, u32::from(a > b));
operation!(at_least: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a.greater_equal(b)) }, u32::from(a >= b));
operation!(equal: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a.equal(b)) }, u32::from(a == b));
operation!(unequal: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(a.not_equal(b)) }, u32::from(a != b));
operation!(not_a_number: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(Vector::is_nan(a)) }, u32::from(a.is_nan()));
operation!(infinite: Float [f32, f64] -> u32, floats, |a, b| { Vector::cast_from(Vector::is_inf(a)) }, u32::from(a.is_infinite()));
