//! Arithmetic that the processor has instructions for.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};
use cubecl_core::ir::{Arithmetic, BinaryOperator, ElemType, Variable};

use super::convert::working_type;
use super::pack::{Pack, Width};
use super::{Lowering, Result};

#[derive(Clone, Copy)]
pub(super) enum Extreme {
    Min,
    Max,
}

impl Lowering<'_> {
    /// Reads `inputs` in the working type of `out` and maps `operation` over them.
    pub(super) fn apply<const N: usize>(
        &mut self,
        width: Width,
        inputs: [Variable; N],
        out: Variable,
        operation: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Pack> {
        let elem = working_type(out.elem_type());
        let operands = inputs.iter().map(|&input| self.read_as(input, elem, out.vector_size()));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        self.map(width, elem, std::array::from_fn(|at| operands[at].clone()), operation)
    }

    pub(super) fn unary(
        &mut self,
        width: Width,
        input: Variable,
        out: Variable,
        operation: impl Fn(&mut Self, Value) -> Value,
    ) -> Result<Pack> {
        self.apply(width, [input], out, |this, [x]| operation(this, x))
    }

    pub(super) fn binary(
        &mut self,
        width: Width,
        operands: &BinaryOperator,
        out: Variable,
        operation: impl Fn(&mut Self, Value, Value) -> Value,
    ) -> Result<Pack> {
        self.apply(width, [operands.lhs, operands.rhs], out, |this, [a, b]| operation(this, a, b))
    }

    pub(super) fn arithmetic(&mut self, operation: &Arithmetic, out: Variable) -> Result<Pack> {
        use Arithmetic::*;
        use Width::{Lanes, Simd};
        let elem = working_type(out.elem_type());
        let (float, signed) = (elem.is_float(), elem.is_signed_int());
        match operation {
            Add(both) => self.binary(Simd, both, out, |this, a, b| this.add(elem, a, b)),
            Sub(both) => self.binary(Simd, both, out, |this, a, b| this.subtract(elem, a, b)),
            Mul(both) => self.binary(Simd, both, out, |this, a, b| this.multiply(elem, a, b)),
            Min(both) => self.binary(Simd, both, out, |this, a, b| this.extreme(Extreme::Min, elem, a, b)),
            Max(both) => self.binary(Simd, both, out, |this, a, b| this.extreme(Extreme::Max, elem, a, b)),
            Clamp(clamp) => self.apply(
                Simd,
                [clamp.input, clamp.min_value, clamp.max_value],
                out,
                |this, [x, low, high]| {
                    let raised = this.extreme(Extreme::Max, elem, x, low);
                    this.extreme(Extreme::Min, elem, raised, high)
                },
            ),
            Fma(fma) if float => self
                .apply(Simd, [fma.a, fma.b, fma.c], out, |this, [a, b, c]| this.builder.ins().fma(a, b, c)),
            Fma(fma) => self.apply(Simd, [fma.a, fma.b, fma.c], out, |this, [a, b, c]| {
                let product = this.multiply(elem, a, b);
                this.add(elem, product, c)
            }),
            Neg(one) if float => self.unary(Simd, one.input, out, |this, x| this.builder.ins().fneg(x)),
            Neg(one) => self.unary(Simd, one.input, out, |this, x| this.builder.ins().ineg(x)),
            Abs(one) if float => self.unary(Simd, one.input, out, |this, x| this.builder.ins().fabs(x)),
            Abs(one) if signed => self.unary(Simd, one.input, out, |this, x| this.builder.ins().iabs(x)),
            Abs(one) => self.read(one.input),
            Div(both) if float => self.binary(Simd, both, out, |this, a, b| this.builder.ins().fdiv(a, b)),
            Div(both) => self.binary(Lanes, both, out, |this, a, b| this.divide(signed, a, b)),
            Modulo(both) if !float => self.binary(Lanes, both, out, |this, a, b| this.modulo(signed, a, b)),
            Remainder(both) if !float => {
                self.binary(Lanes, both, out, |this, a, b| this.floored_modulo(signed, a, b))
            }
            MulHi(both) if signed => {
                self.binary(Lanes, both, out, |this, a, b| this.builder.ins().smulhi(a, b))
            }
            MulHi(both) => self.binary(Lanes, both, out, |this, a, b| this.builder.ins().umulhi(a, b)),
            SaturatingAdd(both) => self.binary(Lanes, both, out, |this, a, b| {
                let ins = this.builder.ins();
                let (sum, overflow) = if signed { ins.sadd_overflow(a, b) } else { ins.uadd_overflow(a, b) };
                this.saturated(signed, a, sum, overflow, -1)
            }),
            SaturatingSub(both) => self.binary(Lanes, both, out, |this, a, b| {
                let ins = this.builder.ins();
                let (difference, overflow) =
                    if signed { ins.ssub_overflow(a, b) } else { ins.usub_overflow(a, b) };
                this.saturated(signed, a, difference, overflow, 0)
            }),
            VectorSum(one) => {
                let input = self.read_as(one.input, elem, one.input.vector_size())?;
                Ok(Pack::scalar(elem, self.sum_lanes(&input)))
            }
            Dot(both) => Ok(Pack::scalar(elem, self.dot(both.lhs, both.rhs)?)),
            _ => self.maths(operation, out),
        }
    }

    pub(super) fn add(&mut self, elem: ElemType, a: Value, b: Value) -> Value {
        if elem.is_float() { self.builder.ins().fadd(a, b) } else { self.builder.ins().iadd(a, b) }
    }

    pub(super) fn subtract(&mut self, elem: ElemType, a: Value, b: Value) -> Value {
        if elem.is_float() { self.builder.ins().fsub(a, b) } else { self.builder.ins().isub(a, b) }
    }

    fn multiply(&mut self, elem: ElemType, a: Value, b: Value) -> Value {
        if elem.is_float() { self.builder.ins().fmul(a, b) } else { self.builder.ins().imul(a, b) }
    }

    pub(super) fn extreme(&mut self, which: Extreme, elem: ElemType, a: Value, b: Value) -> Value {
        if elem.is_float() {
            // Cranelift's `fmin` returns NaN if either operand is; GPUs return the other operand.
            // This comparison and choice become one instruction, which gives `a` if either is NaN.
            let (low, high) = match which {
                Extreme::Min => (b, a),
                Extreme::Max => (a, b),
            };
            let b_wins = self.builder.ins().fcmp(FloatCC::LessThan, low, high);
            let winner = self.pick(b_wins, b, a);
            let a_is_nan = self.builder.ins().fcmp(FloatCC::Unordered, a, a);
            return self.pick(a_is_nan, b, winner);
        }
        match (which, elem.is_signed_int()) {
            (Extreme::Min, true) => self.builder.ins().smin(a, b),
            (Extreme::Min, false) => self.builder.ins().umin(a, b),
            (Extreme::Max, true) => self.builder.ins().smax(a, b),
            (Extreme::Max, false) => self.builder.ins().umax(a, b),
        }
    }

    /// Replaces the divisor by 1 where the processor would trap: zero, and the least value over −1.
    fn safe_divisor(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        let mut traps = self.builder.ins().icmp_imm_u(IntCC::Equal, b, 0);
        if signed {
            let (least, minus_one) = (self.integer(ty, 1 << (ty.bits() - 1)), self.integer(ty, -1));
            let is_least = self.builder.ins().icmp(IntCC::Equal, a, least);
            let is_minus_one = self.builder.ins().icmp(IntCC::Equal, b, minus_one);
            let overflows = self.builder.ins().band(is_least, is_minus_one);
            traps = self.builder.ins().bor(traps, overflows);
        }
        let one = self.integer(ty, 1);
        self.builder.ins().select(traps, one, b)
    }

    fn divide(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let b = self.safe_divisor(signed, a, b);
        if signed { self.builder.ins().sdiv(a, b) } else { self.builder.ins().udiv(a, b) }
    }

    fn modulo(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let b = self.safe_divisor(signed, a, b);
        if signed { self.builder.ins().srem(a, b) } else { self.builder.ins().urem(a, b) }
    }

    /// The remainder with the divisor's sign.
    fn floored_modulo(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let rest = self.modulo(signed, a, b);
        if !signed {
            return rest;
        }
        let signs = self.builder.ins().bxor(rest, b);
        let differ = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, signs, 0);
        let moved = self.builder.ins().iadd(rest, b);
        let floored = self.builder.ins().select(differ, moved, rest);
        self.builder.ins().select(rest, floored, rest)
    }

    /// A signed sum or difference can only overflow toward the sign of its first operand.
    fn saturated(
        &mut self,
        signed: bool,
        first: Value,
        result: Value,
        overflow: Value,
        unsigned_limit: i64,
    ) -> Value {
        let ty = self.type_of(first);
        let limit = if signed {
            let sign = self.builder.ins().sshr_imm_u(first, i64::from(ty.bits() - 1));
            let most = self.integer(ty, (u64::MAX >> (65 - ty.bits())) as i64);
            self.builder.ins().bxor(sign, most)
        } else {
            self.integer(ty, unsigned_limit)
        };
        self.builder.ins().select(overflow, limit, result)
    }

    fn sum_lanes(&mut self, pack: &Pack) -> Value {
        let lanes = self.split(pack);
        lanes[1..].iter().fold(lanes[0], |sum, &lane| self.add(pack.elem, sum, lane))
    }

    pub(super) fn dot(&mut self, a: Variable, b: Variable) -> Result<Value> {
        let elem = working_type(a.elem_type());
        let products = self.apply(Width::Simd, [a, b], a, |this, [a, b]| this.multiply(elem, a, b))?;
        Ok(self.sum_lanes(&products))
    }
}
