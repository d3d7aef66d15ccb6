//! Casts, broadcasts and reinterpretation.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Type, Value};
use cubecl_core::ir::{ElemType, FloatKind, Variable};
use half::{bf16, f16};

use super::pack::{Pack, Width, lane_type};
use super::{Lowering, Result, unsupported};

const FLOAT: ElemType = ElemType::Float(FloatKind::F32);
const DOUBLE: ElemType = ElemType::Float(FloatKind::F64);

/// The type that arithmetic on `elem` is done in.
pub(super) fn working_type(elem: ElemType) -> ElemType {
    if is_half(elem) { FLOAT } else { elem }
}

fn is_half(elem: ElemType) -> bool {
    matches!(elem, ElemType::Float(FloatKind::F16 | FloatKind::BF16))
}

extern "C" fn f16_bits(value: f64) -> u32 {
    f16::from_f64(value).to_bits().into()
}

extern "C" fn bf16_bits(value: f64) -> u32 {
    bf16::from_f64(value).to_bits().into()
}

impl Lowering<'_> {
    /// Casts as Rust's `as` does, and repeats a scalar over `lanes`.
    pub(super) fn convert(&mut self, pack: Pack, to: ElemType, lanes: usize) -> Result<Pack> {
        let pack = self.cast(pack, to)?;
        match pack.lanes {
            same if same == lanes => Ok(pack),
            1 => self.join(to, vec![pack.parts[0]; lanes]),
            other => unsupported(format_args!("a vector of {other} where {lanes} are expected")),
        }
    }

    fn cast(&mut self, pack: Pack, to: ElemType) -> Result<Pack> {
        let from = pack.elem;
        let (source, target) = (lane_type(from)?, lane_type(to)?);
        if from == to {
            return Ok(pack);
        }
        if is_half(from) {
            let wide = self.map(Width::Lanes, FLOAT, [pack], |this, [bits]| this.widen_half(from, bits))?;
            return self.cast(wide, to);
        }
        if is_half(to) {
            let round = if to == ElemType::Float(FloatKind::F16) { f16_bits } else { bf16_bits };
            let wide = self.cast(pack, DOUBLE)?;
            return self.map(Width::Lanes, to, [wide], |this, [value]| {
                let bits = this.call_host(round as *const (), &[value], I32);
                this.builder.ins().ireduce(I16, bits)
            });
        }
        let same_width = source.bits() == target.bits() && !from.is_bool() && !to.is_bool();
        if same_width && from.is_float() == to.is_float() {
            return Ok(Pack { elem: to, ..pack });
        }
        let width = if same_width && source.bits() == 32 { Width::Simd } else { Width::Lanes };
        self.map(width, to, [pack], |this, [value]| {
            let target = target.by(this.type_of(value).lane_count()).unwrap_or(target);
            this.cast_register(value, from, to, target)
        })
    }

    fn cast_register(&mut self, value: Value, from: ElemType, to: ElemType, target: Type) -> Value {
        let source = self.type_of(value);
        match (from.is_float(), to.is_float()) {
            (true, false) if to.is_bool() => {
                let zero = self.float(source, 0.0);
                self.builder.ins().fcmp(FloatCC::NotEqual, value, zero)
            }
            (false, false) if to.is_bool() => self.builder.ins().icmp_imm_u(IntCC::NotEqual, value, 0),
            (false, false) => self.resize(value, from.is_signed_int(), target),
            (true, true) if target == F64 => self.builder.ins().fpromote(target, value),
            (true, true) => self.builder.ins().fdemote(target, value),
            (false, true) => {
                let value =
                    if source.bits() < 32 { self.resize(value, from.is_signed_int(), I32) } else { value };
                if from.is_signed_int() {
                    self.builder.ins().fcvt_from_sint(target, value)
                } else {
                    self.builder.ins().fcvt_from_uint(target, value)
                }
            }
            (true, false) if target.bits() < 32 => {
                let wide = self.builder.ins().fcvt_to_sint_sat(I64, value);
                self.saturate(wide, to, target)
            }
            (true, false) if to.is_signed_int() => self.builder.ins().fcvt_to_sint_sat(target, value),
            (true, false) => self.builder.ins().fcvt_to_uint_sat(target, value),
        }
    }

    pub(super) fn resize(&mut self, value: Value, signed: bool, target: Type) -> Value {
        match self.type_of(value).bits().cmp(&target.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.builder.ins().ireduce(target, value),
            std::cmp::Ordering::Less if signed => self.builder.ins().sextend(target, value),
            std::cmp::Ordering::Less => self.builder.ins().uextend(target, value),
        }
    }

    /// Clamps an i64 to the range of the narrower `to`.
    fn saturate(&mut self, value: Value, to: ElemType, target: Type) -> Value {
        let values = 1i64 << target.bits();
        let least = if to.is_signed_int() { -values / 2 } else { 0 };
        let (least, most) = (self.integer(I64, least), self.integer(I64, least + values - 1));
        let value = self.builder.ins().smax(value, least);
        let value = self.builder.ins().smin(value, most);
        self.builder.ins().ireduce(target, value)
    }

    fn widen_half(&mut self, elem: ElemType, bits: Value) -> Value {
        let bits = self.builder.ins().uextend(I32, bits);
        let high = self.builder.ins().ishl_imm_u(bits, 16);
        if elem == ElemType::Float(FloatKind::BF16) {
            return self.bitcast(F32, high);
        }
        // With exponent and fraction moved to their f32 places, a product by 2^112 corrects the
        // exponent's bias and normalises subnormals. Infinity and NaN need all exponent bits set.
        let magnitude = self.builder.ins().band_imm_u(bits, 0x7fff);
        let moved = self.builder.ins().ishl_imm_u(magnitude, 13);
        let unscaled = self.bitcast(F32, moved);
        let bias = self.float(F32, 2f64.powi(112));
        let finite = self.builder.ins().fmul(unscaled, bias);
        let finite = self.bitcast(I32, finite);
        let special = self.builder.ins().bor_imm_u(moved, 0x7f80_0000);
        let is_special = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, magnitude, 0x7c00);
        let unsigned = self.builder.ins().select(is_special, special, finite);
        let sign = self.builder.ins().band_imm_u(high, 0x8000_0000);
        let signed = self.builder.ins().bor(unsigned, sign);
        self.bitcast(F32, signed)
    }

    pub(super) fn reinterpret(&mut self, input: Variable, out: Variable) -> Result<Pack> {
        let pack = self.read(input)?;
        let (elem, lanes) = (out.elem_type(), out.vector_size());
        if pack.lanes == lanes {
            let target = lane_type(elem)?;
            return self.map(Width::Simd, elem, [pack], |this, [value]| {
                let target = target.by(this.type_of(value).lane_count()).unwrap_or(target);
                this.bitcast(target, value)
            });
        }
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, out.ty.size() as u32, 4);
        let slot = self.builder.create_sized_stack_slot(slot);
        let address = self.builder.ins().stack_addr(I64, slot, 0);
        self.store(address, &pack);
        self.load(address, elem, lanes)
    }
}
