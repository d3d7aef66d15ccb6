//! Arrays: global, shared, local and constant, with their bounds checks; and the lanes of a vector.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cubecl_core::ir::{ElemType, Id, IndexAssignOperator, IndexOperator, Scope, Variable, VariableKind};

use super::operand::{U64, constant_bits};
use super::pack::{Pack, lane_type, layout};
use super::{DATA, Lowering, Result, unsupported};
use crate::program::Call;

/// An array's first byte and its size in bytes.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub address: Value,
    pub bytes: Value,
}

/// The place of an atomic or of a shared variable.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub address: Value,
    /// Whether other threads can reach it.
    pub global: bool,
}

fn is_global(array: Variable) -> bool {
    matches!(array.kind, VariableKind::GlobalInputArray(_) | VariableKind::GlobalOutputArray(_))
}

/// The lane of a vector that a constant names. Cranelift would not see that the other lanes stay as they are.
fn fixed_lane(list: Variable, index: Variable) -> Option<usize> {
    let lane = constant_bits(index.as_const()?, U64) as usize;
    (!list.is_array() && lane < list.vector_size()).then_some(lane)
}

impl Lowering<'_> {
    /// Stores a scope's constant arrays, which like the code live as long as the process.
    pub(super) fn constant_arrays(&mut self, scope: &Scope) -> Result<()> {
        for (array, values) in &scope.const_arrays {
            let (Some(id), elem) = (array.index(), array.elem_type()) else {
                return unsupported(array);
            };
            let mut data = Vec::new();
            for value in values {
                let Some(value) = value.as_const() else {
                    return unsupported(format_args!("{value} in a constant array"));
                };
                let bits = constant_bits(value, elem).to_le_bytes();
                data.extend(bits[..elem.size()].repeat(array.vector_size()));
            }
            let bytes = self.integer(I64, data.len() as i64);
            let address = self.integer(I64, data.leak().as_ptr() as i64);
            self.constant_arrays.insert(id, Region { address, bytes });
        }
        Ok(())
    }

    fn in_scratch(&mut self, id: Id, bytes: usize) -> Region {
        let used = &mut self.lowered.scratch_bytes;
        let offset = *self.scratch_offsets.entry(id).or_insert_with(|| {
            let offset = used.next_multiple_of(16);
            *used = offset + bytes;
            offset
        });
        let address = self.builder.ins().iadd_imm_u(self.scratch, offset as i64);
        Region { address, bytes: self.integer(I64, bytes as i64) }
    }

    /// The address of an item of `size` bytes.
    fn address(&mut self, array: Variable, index: Variable, size: usize) -> Result<Value> {
        let (region, kind, id) = match array.kind {
            VariableKind::GlobalInputArray(id) | VariableKind::GlobalOutputArray(id) => {
                (self.buffers[id as usize], "buffer", id)
            }
            VariableKind::SharedArray { id, length, .. } => {
                (self.in_scratch(id, length * array.ty.size()), "shared array", id)
            }
            VariableKind::LocalArray { id, length, .. } => {
                (self.in_scratch(id, length * array.ty.size()), "local array", id)
            }
            VariableKind::ConstantArray { id, .. } => (self.constant_arrays[&id], "constant array", id),
            _ => return unsupported(format_args!("indexing {array}")),
        };
        let index = self.read_scalar(index, U64)?;
        if self.checked {
            let length = self.builder.ins().udiv_imm_u(region.bytes, size as i64);
            self.check_bounds(index, length, || format!("{kind} {id}"));
        }
        let offset = self.builder.ins().imul_imm_u(index, size as i64);
        Ok(self.builder.ins().iadd(region.address, offset))
    }

    /// In a checked kernel, returns a fault from a cold block unless `index < length`.
    pub(super) fn check_bounds(&mut self, index: Value, length: Value, array: impl FnOnce() -> String) {
        if !self.checked {
            return;
        }
        let [fault, within] = self.blocks();
        self.builder.set_cold_block(fault);
        let fits = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.builder.ins().brif(fits, within, &[], fault, &[]);

        self.builder.switch_to_block(fault);
        let site = self.integer(I64, self.lowered.sites.len() as i64);
        self.lowered.sites.push(array());
        for (value, offset) in [
            (site, offset_of!(Call, fault.site)),
            (index, offset_of!(Call, fault.index)),
            (length, offset_of!(Call, fault.length)),
        ] {
            self.builder.ins().store(DATA, value, self.call, offset as i32);
        }
        let failed = self.integer(I32, 1);
        self.builder.ins().return_(&[failed]);
        self.builder.switch_to_block(within);
    }

    pub(super) fn pointer(&mut self, variable: Variable) -> Result<Pointer> {
        match (variable.kind, self.pointers.get(&variable)) {
            (VariableKind::Shared { id }, _) => {
                Ok(Pointer { address: self.in_scratch(id, variable.ty.size()).address, global: false })
            }
            (_, Some(&(register, global))) => Ok(Pointer { address: self.builder.use_var(register), global }),
            _ => unsupported(format_args!("{variable} as an atomic")),
        }
    }

    pub(super) fn set_pointer(&mut self, variable: Variable, pointer: Pointer) {
        let declare = || (self.builder.declare_var(I64), pointer.global);
        let (register, _) = *self.pointers.entry(variable).or_insert_with(declare);
        self.builder.def_var(register, pointer.address);
    }

    pub(super) fn load(&mut self, address: Value, elem: ElemType, lanes: usize) -> Result<Pack> {
        let (ty, count) = if elem.is_bool() { (lane_type(elem)?, lanes) } else { layout(elem, lanes)? };
        let parts =
            (0..count as u32).map(|at| self.builder.ins().load(ty, DATA, address, (at * ty.bytes()) as i32));
        let parts = parts.collect();
        if elem.is_bool() { self.join(elem, parts) } else { Ok(Pack { elem, lanes, parts }) }
    }

    pub(super) fn store(&mut self, address: Value, pack: &Pack) {
        let parts = if pack.elem.is_bool() { self.split(pack) } else { pack.parts.clone() };
        for (at, part) in parts.into_iter().enumerate() {
            let offset = at as u32 * self.type_of(part).bytes();
            self.builder.ins().store(DATA, part, address, offset as i32);
        }
    }

    pub(super) fn index(&mut self, operator: &IndexOperator, out: Variable) -> Result<()> {
        let IndexOperator { list, index, vector_size, .. } = *operator;
        let elem = list.elem_type();
        if let Some(lane) = fixed_lane(list, index) {
            let pack = self.read(list)?;
            let value = self.lane(&pack, lane);
            return self.write_scalar(out, elem, value);
        } else if !list.is_array() {
            let (lanes, chosen) = self.lanes_and_choice(list, index)?;
            let picks = lanes.iter().zip(chosen);
            let value = picks.fold(lanes[0], |value, (&lane, chosen)| self.pick(chosen, lane, value));
            return self.write_scalar(out, elem, value);
        }
        let lanes = if vector_size > 0 { vector_size } else { list.vector_size() };
        let address = self.address(list, index, elem.size() * lanes)?;
        if list.ty.is_atomic() {
            self.set_pointer(out, Pointer { address, global: is_global(list) });
            return Ok(());
        }
        let pack = self.load(address, elem, lanes)?;
        self.write(out, pack)
    }

    pub(super) fn index_assign(&mut self, operator: &IndexAssignOperator, list: Variable) -> Result<()> {
        let IndexAssignOperator { index, value, vector_size, .. } = *operator;
        let elem = list.elem_type();
        if let Some(lane) = fixed_lane(list, index) {
            let (mut pack, value) = (self.read(list)?, self.read_scalar(value, elem)?);
            self.set_lane(&mut pack, lane, value);
            return self.write(list, pack);
        } else if !list.is_array() {
            let value = self.read_scalar(value, elem)?;
            let (lanes, chosen) = self.lanes_and_choice(list, index)?;
            let lanes =
                lanes.into_iter().zip(chosen).map(|(lane, chosen)| self.pick(chosen, value, lane)).collect();
            let pack = self.join(elem, lanes)?;
            return self.write(list, pack);
        }
        let lanes = if vector_size > 0 { vector_size } else { list.vector_size() };
        let pack = self.read_as(value, elem, lanes)?;
        let address = self.address(list, index, elem.size() * lanes)?;
        self.store(address, &pack);
        Ok(())
    }

    /// A vector's lanes, and for each whether `index` names it.
    fn lanes_and_choice(&mut self, vector: Variable, index: Variable) -> Result<(Vec<Value>, Vec<Value>)> {
        let pack = self.read(vector)?;
        let index = self.read_scalar(index, U64)?;
        let length = self.integer(I64, pack.lanes as i64);
        self.check_bounds(index, length, || "a vector".to_owned());
        let chosen =
            (0..pack.lanes).map(|lane| self.builder.ins().icmp_imm_u(IntCC::Equal, index, lane as i64));
        let chosen = chosen.collect();
        Ok((self.split(&pack), chosen))
    }
}
