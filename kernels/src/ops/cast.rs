//! Casts that know what they lose.
//!
//! The devices' own casts differ past a type's range, in their rounding and on subnormal floats. So a number is taken
//! apart into a significand and an exponent and put together again, in whole numbers `W` that hold both types' bits.

use cubecl::prelude::*;

use super::elementwise::Elements;
use super::number::NumberKind;
use super::validate::{complement, report};
use crate::device::tile::{CubeShape, unit_items};

/// How a type lays out its bits. Whole numbers have no `fraction_bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub kind: NumberKind,
    pub bits: i64,
    pub fraction_bits: i64,
}

impl Format {
    pub const F32: Self = Self { kind: NumberKind::Float, bits: 32, fraction_bits: 23 };

    /// A float's exponent field for infinity and NaN.
    const fn special_field(self) -> i32 {
        (1 << (self.bits - 1 - self.fraction_bits)) - 1
    }

    /// The least positive float is two to this power.
    const fn least_exponent(self) -> i32 {
        1 - self.special_field() / 2 - self.fraction_bits as i32
    }
}

/// What a cast refuses to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    /// To change a value at all.
    Inexact,
    /// To take a value that is past the range.
    OutOfRange,
    Nothing,
}

/// ±`significand` × 2^`exponent`, unless it is infinite or NaN.
#[derive(CubeType)]
struct Parts<W: Int> {
    is_negative: bool,
    significand: W,
    exponent: i32,
    is_finite: bool,
    is_nan: bool,
}

#[derive(CubeType)]
struct Converted<W: Int> {
    bits: W,
    is_inexact: bool,
    is_out_of_range: bool,
}

#[cube]
fn bit_length<W: Int>(value: W) -> i32 {
    let high = u32::cast_from((value >> W::new(16)) >> W::new(16));
    select(high != 0, 64 - u32::leading_zeros(high), 32 - u32::leading_zeros(u32::cast_from(value))) as i32
}

#[cube]
fn decode<W: Int>(bits: W, #[comptime] from: Format) -> Parts<W> {
    let zero = W::new(0);
    let one = W::new(1);
    let sign = one << W::new(comptime!(from.bits - 1));
    let is_negative = comptime!(from.kind != NumberKind::Unsigned).runtime() && bits >= sign;
    if comptime!(from.kind == NumberKind::Float) {
        let implicit = one << W::new(from.fraction_bits);
        let field = i32::cast_from((bits & (sign - one)) >> W::new(from.fraction_bits));
        let fraction = bits & (implicit - one);
        let is_finite = field != comptime!(from.special_field());
        Parts::<W> {
            is_negative,
            significand: select(field == 0, fraction, fraction | implicit),
            exponent: max(field, 1) + comptime!(from.least_exponent() - 1),
            is_finite,
            is_nan: !is_finite && fraction != zero,
        }
    } else {
        let significand = select(is_negative, sign - (bits - sign), bits);
        Parts::<W> { is_negative, significand, exponent: 0i32, is_finite: true, is_nan: false }
    }
}

/// The magnitude as a multiple of 2^`quantum`: the nearest, and of two the even one.
#[cube]
fn round_to<W: Int>(parts: &Parts<W>, quantum: i32) -> Converted<W> {
    let zero = W::new(0);
    let one = W::new(1);
    let bytes = W::type_size();
    let last = comptime!(8 * bytes as i32 - 1);
    let dropped = quantum - parts.exponent;
    let mut bits = parts.significand << W::cast_from(min(max(0 - dropped, 0), last));
    let mut is_inexact = false;
    if dropped > 0 {
        let shift = W::cast_from(min(dropped - 1, last));
        let halves = select(dropped - 1 > last, zero, parts.significand >> shift);
        let has_half = halves & one != zero;
        let has_rest = parts.significand != halves << shift;
        bits = halves >> one;
        bits += select(has_half && (has_rest || bits & one != zero), one, zero);
        is_inexact = has_half || has_rest;
    }
    Converted::<W> { bits, is_inexact: is_inexact && parts.is_finite, is_out_of_range: false }
}

#[cube]
fn encode<W: Int>(parts: &Parts<W>, #[comptime] to: Format) -> Converted<W> {
    let zero = W::new(0);
    let one = W::new(1);
    let sign = one << W::new(comptime!(to.bits - 1));
    // The magnitude is below 2^top.
    let top =
        select(parts.significand == zero, -2000i32, parts.exponent + bit_length::<W>(parts.significand));
    if comptime!(to.kind == NumberKind::Float) {
        let fraction_bits = W::new(to.fraction_bits);
        let steps = max(top - comptime!(to.fraction_bits as i32 + 1 + to.least_exponent()), 0);
        let rounded = round_to::<W>(parts, steps + comptime!(to.least_exponent()));
        let infinity = W::new(comptime!(to.special_field() as i64)) << fraction_bits;
        // The implicit bit, and any carry out of the rounding, add to the exponent field.
        let magnitude = (W::cast_from(steps) << fraction_bits) + rounded.bits;
        let is_infinite = steps >= comptime!(to.special_field()) || magnitude >= infinity || !parts.is_finite;
        let quiet = select(parts.is_nan, one << (fraction_bits - one), zero);
        Converted::<W> {
            bits: select(is_infinite, infinity | quiet, magnitude) | select(parts.is_negative, sign, zero),
            is_inexact: rounded.is_inexact,
            is_out_of_range: is_infinite && parts.is_finite,
        }
    } else {
        let rounded = round_to::<W>(parts, 0i32);
        let most = if comptime!(to.kind == NumberKind::Signed) {
            select(parts.is_negative, sign, sign - one)
        } else {
            select(parts.is_negative, zero, sign | (sign - one))
        };
        Converted::<W> {
            bits: select(parts.is_negative, zero - rounded.bits, rounded.bits),
            is_inexact: rounded.is_inexact,
            is_out_of_range: !parts.is_finite || top > comptime!(to.bits as i32) || rounded.bits > most,
        }
    }
}

/// Casts each element, and [reports](super::validate) the first that is refused. A float of 16 bits is written as the
/// f32 of the same value.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn cast_elements<K: Int, W: Int, O: Int>(
    input: &Elements<K>,
    output: &mut Array<O>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] from: Format,
    #[comptime] to: Format,
    #[comptime] refusal: Refusal,
    #[comptime] shape: CubeShape,
    #[define(K, W, O)] _types: [StorageType; 3],
) {
    let mut bad = 0u32;
    for i in unit_items(output.len(), shape) {
        let cast = encode::<W>(&decode::<W>(W::cast_from(input.at(i)), from), to);
        let mut bits = cast.bits;
        if comptime!(to.bits == 16) {
            bits = encode::<W>(&decode::<W>(cast.bits, to), Format::F32).bits;
        }
        output[i] = O::cast_from(bits);
        let is_lost = comptime!(refusal == Refusal::Inexact).runtime() && cast.is_inexact;
        bad = max(bad, select(is_lost || cast.is_out_of_range, complement(i), 0u32));
    }
    if comptime!(refusal != Refusal::Nothing) {
        report(findings, 0usize, bad, shape);
    }
}
