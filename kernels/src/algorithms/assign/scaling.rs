//! Bit scaling (Gabow, 1985). A round's integer costs are the last round's reduced costs, shifted up and capped, plus
//! the next bits of the caller's costs.
//!
//! Costs are read as numbers `T` with the bits `B`, and become integer *levels* `L`. There is no float arithmetic.

use cubecl::prelude::*;

use crate::costs::view::{Costs, cost};
use crate::device::tile::{CubeShape, unit_items, unit_share};
use crate::ops::validate::report;

/// Added to a bit's position, so that every position is positive.
pub const POSITION_BIAS: i32 = 2048;

/// One round for some problems of a batch.
#[derive(CubeLaunch, CubeType)]
pub struct Round<L: Numeric> {
    pub problems: Array<u32>,
    /// For all the problems' rows and then all their columns: the last round's duals, and the offsets to the levels.
    pub duals: Array<L>,
    pub offsets: Array<L>,
    /// The bits to take are those worth 2^`low` and more, but less than 2^`high`.
    pub low: i32,
    pub high: i32,
    /// The left shift of the reduced costs, and the cap on them after it.
    pub shift: i32,
    pub cap: InputScalar,
    /// What stands for a forbidden pair among the costs, and among the levels.
    pub far: InputScalar,
    pub forbidden: InputScalar,
}

/// How a type lays out a number, and how wide the levels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumberFormat {
    /// The bits of a float's fraction and of its exponent. Both are zero for a whole number.
    pub fraction: i32,
    pub exponent: i32,
    /// The bits of a level, without its sign.
    pub level: i32,
}

/// A number as ±`mantissa` × 2^`exponent`. Its magnitude is less than 2^`top`.
#[derive(CubeType)]
struct Binary<L: Int> {
    mantissa: L,
    exponent: i32,
    top: i32,
    is_negative: bool,
}

/// The lowest `count` bits of a value. The result is never negative, unless `count` covers the whole value.
#[cube]
fn lowest<L: Int>(value: L, count: i32, #[comptime] layout: NumberFormat) -> L {
    let width = min(max(count, 0i32), comptime!(layout.level - 1));
    select(count < layout.level, value & ((L::new(1) << L::cast_from(width)) - L::new(1)), value)
}

/// Decodes a cost's bits. If `negated`, a float changes its sign here.
#[cube]
fn binary<B: Int, L: Int>(bits: B, #[comptime] negated: bool, #[comptime] layout: NumberFormat) -> Binary<L> {
    let mut number = Binary::<L> {
        mantissa: L::cast_from(bits),
        exponent: 0i32,
        top: comptime!(layout.level).runtime(),
        is_negative: false,
    };
    if comptime!(layout.fraction > 0) {
        let fraction = comptime!(layout.fraction).runtime();
        // Software Vulkan can lose the sign of a widened number, and crash on a constant mask of 64 bits.
        let upper = i32::cast_from(bits >> B::cast_from(fraction));
        let field = upper & comptime!((1 << layout.exponent) - 1);
        let above_mantissa = B::cast_from(upper - min(field, 1i32)) << B::cast_from(fraction);
        number.mantissa = L::cast_from(bits - above_mantissa);
        number.exponent = max(field, 1i32) - comptime!((1 << (layout.exponent - 1)) - 1) - fraction;
        number.top = number.exponent + fraction + 1;
        number.is_negative = if comptime!(negated) { bits >= B::new(0) } else { bits < B::new(0) };
    }
    number
}

/// Some bits of a number as an integer, and the biased position just above its lower bits, or zero if it has none.
#[derive(CubeType)]
struct Digits<L: Int> {
    value: L,
    left: i32,
}

/// The bits of a number that are worth 2^`low` and more, but less than 2^`high`.
#[cube]
fn digits_of<L: Int>(number: &Binary<L>, low: i32, high: i32, #[comptime] layout: NumberFormat) -> Digits<L> {
    let widest = comptime!(layout.level).runtime();
    let kept = lowest::<L>(number.mantissa, high - number.exponent, layout);
    let below = low - number.exponent;
    let size = (kept >> L::cast_from(min(max(below, 0i32), widest)))
        << L::cast_from(min(max(0i32 - below, 0i32), widest));
    let has_more = lowest::<L>(number.mantissa, below, layout) != L::new(0);
    Digits::<L> {
        value: select(number.is_negative, L::new(0) - size, size),
        left: select(has_more, min(number.top, low) + POSITION_BIAS, 0i32),
    }
}

/// Writes the bits `low..high` of each listed cost. `left` is as in [`next_levels()`].
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn listed_digits<B: Int>(
    costs: &Array<B>,
    low: i32,
    high: i32,
    digits: &mut Array<i64>,
    left: &mut Array<Atomic<u32>>,
    #[comptime] negated: bool,
    #[comptime] layout: NumberFormat,
    #[comptime] shape: CubeShape,
    #[define(B)] _bits: StorageType,
) {
    let mut top = 0i32;
    for pair in unit_items(costs.len(), shape) {
        let bits =
            if comptime!(negated && layout.fraction == 0) { B::new(0) - costs[pair] } else { costs[pair] };
        let taken = digits_of::<i64>(&binary::<B, i64>(bits, negated, layout), low, high, layout);
        digits[pair] = taken.value;
        top = max(top, taken.left);
    }
    report(left, 0usize, top as u32, shape);
}

/// Replaces the last round's levels with this round's. The first round has no `shift`, and ignores the old levels.
/// `left[0]` becomes the biased position just above all bits that are yet to be taken, or stays zero if there are none.
#[cube(launch_unchecked)]
pub fn next_levels<W: Numeric, T: Numeric, B: Int, L: Int, N: Size>(
    costs: &Costs<W, N>,
    round: &Round<L>,
    levels: &mut Array<L>,
    left: &mut Array<Atomic<u32>>,
    #[comptime] layout: NumberFormat,
    #[comptime] shape: CubeShape,
    #[define(W, T, B, L)] _types: [StorageType; 4],
) {
    let far = round.far.get::<T>();
    let cap = round.cap.get::<L>();
    let shift = L::cast_from(round.shift);
    let most = cap >> shift;
    let forbidden = round.forbidden.get::<L>();
    let mut top = 0i32;
    // Many costs are often one big-M value, so the last cost's digits are cached.
    let mut last_bits = B::new(0);
    let mut digits = L::new(0);
    // The CPU takes a row at a time, which spares it the divisions.
    let run = select(comptime!(shape.units == 1), costs.columns, 1usize);
    let runs = costs.columns / run;
    for item in unit_share(round.problems.len() * costs.rows * runs) {
        let line = item / runs;
        let own = line / costs.rows;
        let row = line - own * costs.rows;
        let problem = costs.seen(round.problems[own] as usize, false);
        let first = item - line * runs;
        let across = round.problems.len() * costs.rows + own * costs.columns;
        let row_dual = round.duals[line];
        let row_offset = round.offsets[line];
        for column in first..select(row < problem.rows, min(first + run, problem.columns), first) {
            let mut bits = B::reinterpret(cost::<W, T, N>(costs, &problem, row, column, far));
            let is_allowed = bits != B::reinterpret(far);
            if comptime!(layout.fraction > 0) {
                // Negating a subnormal float may have flushed it to zero.
                bits = B::reinterpret(T::cast_from(costs.stored(&problem, row, column)));
            }
            if is_allowed && bits != last_bits {
                let number = binary::<B, L>(bits, comptime!(costs.negated), layout);
                let taken = digits_of::<L>(&number, round.low, round.high, layout);
                top = max(top, taken.left);
                digits = taken.value;
                last_bits = bits;
            }
            let place = line * costs.columns + column;
            let mut level = digits + row_offset + round.offsets[across + column];
            if round.shift > 0 {
                let reduced = max(levels[place] - row_dual - round.duals[across + column], L::new(0));
                level += select(reduced > most, cap, min(reduced, most) << shift);
            }
            levels[place] = select(is_allowed, level, forbidden);
        }
    }
    report(left, 0usize, top as u32, shape);
}
