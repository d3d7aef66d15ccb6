//! How a scalar or a `Vector` is held in registers.
//!
//! 32- and 64-bit elements that fill whole 128-bit registers are held in those, and so are booleans
//! in multiples of four, as 32-bit masks. Anything else is one register a lane. A lone boolean is a
//! byte, 0 or 1, and f16 and bf16 are their bits.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I32X4};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Type, Value};
use cubecl_core::ir::{ElemType, FloatKind};

use super::{Lowering, Result, unsupported};

/// A value of the kernel, in registers.
#[derive(Clone, Debug)]
pub(super) struct Pack {
    pub elem: ElemType,
    pub lanes: usize,
    pub parts: Vec<Value>,
}

impl Pack {
    pub fn scalar(elem: ElemType, value: Value) -> Self {
        Self { elem, lanes: 1, parts: vec![value] }
    }

    pub fn is_simd(&self) -> bool {
        self.parts.len() < self.lanes
    }
}

/// Whether an operation has SIMD instructions for its type, or must go lane by lane.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    Simd,
    Lanes,
}

pub(super) fn lane_type(elem: ElemType) -> Result<Type> {
    match elem {
        ElemType::Bool => Ok(I8),
        ElemType::Float(FloatKind::F32 | FloatKind::Flex32) => Ok(F32),
        ElemType::Float(FloatKind::F64) => Ok(F64),
        ElemType::Float(FloatKind::F16 | FloatKind::BF16) => Ok(I16),
        ElemType::Float(_) => unsupported(elem),
        ElemType::Int(_) | ElemType::UInt(_) => {
            Type::int_with_byte_size(elem.size() as u16).map_or_else(|| unsupported(elem), Ok)
        }
    }
}

/// The type of the registers that hold `lanes` of `elem`, and how many there are.
pub(super) fn layout(elem: ElemType, lanes: usize) -> Result<(Type, usize)> {
    let lane = lane_type(elem)?;
    let register = match lane.bytes() {
        _ if elem.is_bool() => Some(I32X4),
        bytes @ (4 | 8) => lane.by(16 / bytes),
        _ => None,
    };
    let register = register.filter(|register| lanes.is_multiple_of(register.lane_count() as usize));
    let register = register.unwrap_or(lane);
    Ok((register, lanes / register.lane_count() as usize))
}

impl Lowering<'_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    pub(super) fn bitcast(&mut self, to: Type, value: Value) -> Value {
        if self.type_of(value) == to {
            return value;
        }
        self.builder.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    /// An integer constant of a scalar or SIMD type.
    pub(super) fn integer(&mut self, ty: Type, value: i64) -> Value {
        let bits = value & (u64::MAX >> (64 - ty.lane_bits())) as i64;
        let lane = self.builder.ins().iconst(ty.lane_type(), bits);
        if ty.is_vector() { self.builder.ins().splat(ty, lane) } else { lane }
    }

    /// A float constant of a scalar or SIMD type.
    pub(super) fn float(&mut self, ty: Type, value: f64) -> Value {
        let lane = match ty.lane_type() {
            F32 => self.builder.ins().f32const(value as f32),
            _ => self.builder.ins().f64const(value),
        };
        if ty.is_vector() { self.builder.ins().splat(ty, lane) } else { lane }
    }

    pub(super) fn lane(&mut self, pack: &Pack, lane: usize) -> Value {
        if !pack.is_simd() {
            return pack.parts[lane];
        }
        let each = pack.lanes / pack.parts.len();
        let value = self.builder.ins().extractlane(pack.parts[lane / each], (lane % each) as u8);
        if pack.elem.is_bool() { self.builder.ins().icmp_imm_u(IntCC::NotEqual, value, 0) } else { value }
    }

    pub(super) fn set_lane(&mut self, pack: &mut Pack, lane: usize, value: Value) {
        let each = pack.lanes / pack.parts.len();
        pack.parts[lane / each] = if pack.is_simd() {
            let value = self.as_simd_lane(pack.elem, value);
            self.builder.ins().insertlane(pack.parts[lane / each], value, (lane % each) as u8)
        } else {
            value
        };
    }

    pub(super) fn split(&mut self, pack: &Pack) -> Vec<Value> {
        (0..pack.lanes).map(|lane| self.lane(pack, lane)).collect()
    }

    pub(super) fn join(&mut self, elem: ElemType, lanes: Vec<Value>) -> Result<Pack> {
        let (register, _) = layout(elem, lanes.len())?;
        if !register.is_vector() {
            return Ok(Pack { elem, lanes: lanes.len(), parts: lanes });
        }
        let mut parts = Vec::new();
        for values in lanes.chunks(register.lane_count() as usize) {
            let first = self.as_simd_lane(elem, values[0]);
            let mut part = self.builder.ins().splat(register, first);
            for (lane, &value) in values.iter().enumerate().filter(|(_, value)| **value != values[0]) {
                let value = self.as_simd_lane(elem, value);
                part = self.builder.ins().insertlane(part, value, lane as u8);
            }
            parts.push(part);
        }
        Ok(Pack { elem, lanes: lanes.len(), parts })
    }

    fn as_simd_lane(&mut self, elem: ElemType, value: Value) -> Value {
        if !elem.is_bool() {
            return value;
        }
        let wide = self.builder.ins().uextend(I32, value);
        self.builder.ins().ineg(wide)
    }

    /// Applies `operation` to equally long operands, a register at a time if `width` allows it and
    /// the result is laid out as they are, else a lane at a time.
    pub(super) fn map<const N: usize>(
        &mut self,
        width: Width,
        result: ElemType,
        operands: [Pack; N],
        mut operation: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Pack> {
        let lanes = operands[0].lanes;
        let (_, registers) = layout(result, lanes)?;
        if width == Width::Simd && operands.iter().all(|operand| operand.parts.len() == registers) {
            let parts =
                (0..registers).map(|at| operation(self, operands.each_ref().map(|each| each.parts[at])));
            return Ok(Pack { elem: result, lanes, parts: parts.collect() });
        }
        let operands = operands.map(|operand| self.split(&operand));
        let values = (0..lanes).map(|at| operation(self, operands.each_ref().map(|each| each[at]))).collect();
        self.join(result, values)
    }

    /// `if condition { yes } else { no }`, on one lane or on a register and its mask.
    pub(super) fn pick(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        if !self.type_of(condition).is_vector() {
            return self.builder.ins().select(condition, yes, no);
        }
        let mask = self.bitcast(self.type_of(yes), condition);
        self.builder.ins().bitselect(mask, yes, no)
    }
}
