//! Comparisons, boolean logic, selection and operations on bits.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I32X4;
use cranelift_codegen::ir::{InstBuilder, Value};
use cubecl_core::ir::{BinaryOperator, Bitwise, Comparison, ElemType, Operator, Select, Variable};

use super::convert::working_type;
use super::pack::{Pack, Width};
use super::{Lowering, Result, unsupported};

/// The signed order `order`, or its unsigned twin if `elem` has no sign.
pub(super) fn integer_order(elem: ElemType, order: IntCC) -> IntCC {
    if elem.is_signed_int() { order } else { order.unsigned() }
}

impl Lowering<'_> {
    pub(super) fn compare(&mut self, comparison: &Comparison, out: Variable) -> Result<Pack> {
        let lanes = out.vector_size();
        let (operands, integers, floats) = match comparison {
            Comparison::Lower(both) => (both, IntCC::SignedLessThan, FloatCC::LessThan),
            Comparison::LowerEqual(both) => (both, IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Comparison::Greater(both) => (both, IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Comparison::GreaterEqual(both) => {
                (both, IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual)
            }
            Comparison::Equal(both) => (both, IntCC::Equal, FloatCC::Equal),
            Comparison::NotEqual(both) => (both, IntCC::NotEqual, FloatCC::NotEqual),
            Comparison::IsNan(one) => {
                let input = self.read_as(one.input, working_type(one.input.elem_type()), lanes)?;
                return self.test([input], |this, [x]| this.builder.ins().fcmp(FloatCC::Unordered, x, x));
            }
            Comparison::IsInf(one) => {
                let input = self.read_as(one.input, working_type(one.input.elem_type()), lanes)?;
                return self.test([input], |this, [x]| {
                    let infinity = this.float(this.type_of(x), f64::INFINITY);
                    let magnitude = this.builder.ins().fabs(x);
                    this.builder.ins().fcmp(FloatCC::Equal, magnitude, infinity)
                });
            }
        };
        let elem = working_type(operands.lhs.elem_type());
        let operands = [self.read_as(operands.lhs, elem, lanes)?, self.read_as(operands.rhs, elem, lanes)?];
        self.test(operands, |this, [a, b]| {
            if elem.is_float() {
                this.builder.ins().fcmp(floats, a, b)
            } else {
                this.builder.ins().icmp(integer_order(elem, integers), a, b)
            }
        })
    }

    /// Maps a predicate. The masks of 64-bit lanes are narrowed in pairs to the usual 32 bits.
    fn test<const N: usize>(
        &mut self,
        operands: [Pack; N],
        predicate: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Pack> {
        let Pack { elem, lanes, .. } = operands[0];
        if elem.size() != 8 || !lanes.is_multiple_of(4) {
            return self.map(Width::Simd, ElemType::Bool, operands, predicate);
        }
        let wide = self.map(Width::Simd, elem, operands, predicate)?;
        let low_halves: Vec<u8> = (0..32).filter(|byte| byte % 8 < 4).collect();
        let low_halves = self.builder.func.dfg.immediates.push(low_halves.into());
        let bytes = cranelift_codegen::ir::types::I8X16;
        let parts = wide.parts.chunks(2).map(|pair| {
            let (first, second) = (self.bitcast(bytes, pair[0]), self.bitcast(bytes, pair[1]));
            let narrow = self.builder.ins().shuffle(first, second, low_halves);
            self.bitcast(I32X4, narrow)
        });
        Ok(Pack { elem: ElemType::Bool, lanes, parts: parts.collect() })
    }

    pub(super) fn logic(&mut self, operator: &Operator, out: Variable) -> Result<Pack> {
        match operator {
            Operator::And(both) => {
                self.binary(Width::Simd, both, out, |this, a, b| this.builder.ins().band(a, b))
            }
            Operator::Or(both) => {
                self.binary(Width::Simd, both, out, |this, a, b| this.builder.ins().bor(a, b))
            }
            Operator::Not(one) => {
                self.unary(Width::Simd, one.input, out, |this, x| this.not(out.elem_type(), x))
            }
            Operator::Select(select) => self.select(select, out),
            Operator::InitVector(init) => {
                let lanes = init.inputs.iter().map(|&lane| self.read_scalar(lane, out.elem_type()));
                let lanes = lanes.collect::<Result<_>>()?;
                self.join(out.elem_type(), lanes)
            }
            _ => unsupported(operator),
        }
    }

    fn not(&mut self, elem: ElemType, value: Value) -> Value {
        if elem.is_bool() && !self.type_of(value).is_vector() {
            // Cranelift folds this form, and not an exclusive or, into the branch that uses it.
            return self.builder.ins().icmp_imm_u(IntCC::Equal, value, 0);
        }
        self.builder.ins().bnot(value)
    }

    fn select(&mut self, select: &Select, out: Variable) -> Result<Pack> {
        let (elem, lanes) = (out.elem_type(), out.vector_size());
        let mut condition = self.read_as(select.cond, ElemType::Bool, lanes)?;
        let (yes, no) = (self.read_as(select.then, elem, lanes)?, self.read_as(select.or_else, elem, lanes)?);
        if condition.is_simd() && elem.size() == 8 {
            let mut wide = Vec::new();
            for &mask in &condition.parts {
                wide.extend([self.builder.ins().swiden_low(mask), self.builder.ins().swiden_high(mask)]);
            }
            condition.parts = wide;
        }
        self.map(Width::Simd, elem, [condition, yes, no], |this, [condition, yes, no]| {
            this.pick(condition, yes, no)
        })
    }

    pub(super) fn bitwise(&mut self, operation: &Bitwise, out: Variable) -> Result<Pack> {
        match operation {
            Bitwise::BitwiseAnd(both) => {
                self.binary(Width::Simd, both, out, |this, a, b| this.builder.ins().band(a, b))
            }
            Bitwise::BitwiseOr(both) => {
                self.binary(Width::Simd, both, out, |this, a, b| this.builder.ins().bor(a, b))
            }
            Bitwise::BitwiseXor(both) => {
                self.binary(Width::Simd, both, out, |this, a, b| this.builder.ins().bxor(a, b))
            }
            Bitwise::BitwiseNot(one) => {
                self.unary(Width::Simd, one.input, out, |this, x| this.not(out.elem_type(), x))
            }
            Bitwise::ReverseBits(one) => {
                self.unary(Width::Lanes, one.input, out, |this, x| this.builder.ins().bitrev(x))
            }
            Bitwise::ShiftLeft(both) => self.shift(both, out, |this, x, by| this.builder.ins().ishl(x, by)),
            Bitwise::ShiftRight(both) if out.ty.is_signed_int() => {
                self.shift(both, out, |this, x, by| this.builder.ins().sshr(x, by))
            }
            Bitwise::ShiftRight(both) => self.shift(both, out, |this, x, by| this.builder.ins().ushr(x, by)),
            Bitwise::CountOnes(one) => self.count_bits(one.input, |this, x| this.builder.ins().popcnt(x)),
            Bitwise::LeadingZeros(one) => self.count_bits(one.input, |this, x| this.builder.ins().clz(x)),
            Bitwise::TrailingZeros(one) => self.count_bits(one.input, |this, x| this.builder.ins().ctz(x)),
            Bitwise::FindFirstSet(one) => self.count_bits(one.input, |this, x| {
                let zeros = this.builder.ins().ctz(x);
                let place = this.builder.ins().iadd_imm_u(zeros, 1);
                this.builder.ins().select(x, place, x)
            }),
        }
    }

    /// Counts in the input's own type; writing the result casts it.
    fn count_bits(&mut self, input: Variable, count: impl Fn(&mut Self, Value) -> Value) -> Result<Pack> {
        self.unary(Width::Lanes, input, input, count)
    }

    /// SIMD shifts take one amount for all lanes.
    fn shift(
        &mut self,
        operands: &BinaryOperator,
        out: Variable,
        shift: impl Fn(&mut Self, Value, Value) -> Value,
    ) -> Result<Pack> {
        if operands.rhs.vector_size() > 1 && operands.rhs.as_const().is_none() {
            return self.binary(Width::Lanes, operands, out, shift);
        }
        let by = self.read(Variable::new(operands.rhs.kind, operands.rhs.ty.with_vector_size(0)))?.parts[0];
        self.unary(Width::Simd, operands.lhs, out, |this, x| shift(this, x, by))
    }
}
