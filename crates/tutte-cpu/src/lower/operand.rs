//! Reading and writing the kernel's variables, scalars, built-ins and metadata.

use cranelift_codegen::ir::types::I16;
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_frontend::Variable as Register;
use cubecl_core::ir::{
    Builtin, ConstantValue, ElemType, FloatKind, Metadata, UIntKind, Variable, VariableKind,
};
use half::{bf16, f16};

use super::pack::{Pack, lane_type, layout};
use super::{DATA, Lowering, Result, unsupported};

pub(super) const U64: ElemType = ElemType::UInt(UIntKind::U64);

/// The bits of a constant, as `elem` stores them.
pub(super) fn constant_bits(value: ConstantValue, elem: ElemType) -> u64 {
    match elem {
        ElemType::Float(FloatKind::F16) => f16::from_f64(value.as_f64()).to_bits().into(),
        ElemType::Float(FloatKind::BF16) => bf16::from_f64(value.as_f64()).to_bits().into(),
        ElemType::Float(FloatKind::F64) => value.as_f64().to_bits(),
        ElemType::Float(_) => (value.as_f64() as f32).to_bits().into(),
        ElemType::Int(_) => value.as_i64() as u64,
        ElemType::UInt(_) => value.as_u64(),
        ElemType::Bool => value.as_bool().into(),
    }
}

impl Lowering<'_> {
    /// Loads every scalar and length once, ahead of the loop over cubes. Unused loads are removed.
    pub(super) fn load_info(&mut self) -> Result<()> {
        for field in self.info.scalars.iter().chain(&self.info.sized_meta) {
            let ty = lane_type(field.ty.elem_type())?;
            for offset in (0..field.size).map(|at| field.offset + at * field.ty.size()) {
                let value = self.builder.ins().load(ty, DATA, self.info_address, offset as i32);
                self.info_values.insert(offset, value);
            }
        }
        Ok(())
    }

    pub(super) fn read(&mut self, variable: Variable) -> Result<Pack> {
        if variable.ty.is_semantic() || variable.ty.packing_factor() > 1 {
            return unsupported(variable.ty);
        }
        let (elem, lanes) = (variable.elem_type(), variable.vector_size());
        let scalar = match variable.kind {
            VariableKind::LocalMut { .. } | VariableKind::LocalConst { .. } => {
                let registers = self.registers(variable)?;
                let parts = registers.into_iter().map(|register| self.builder.use_var(register)).collect();
                return Ok(Pack { elem, lanes, parts });
            }
            VariableKind::Shared { .. } => {
                let address = self.pointer(variable)?.address;
                return self.load(address, elem, lanes);
            }
            VariableKind::Constant(value) => Pack::scalar(elem, self.constant(value, elem)?),
            VariableKind::Builtin(builtin) => Pack::scalar(U64, self.builtin(builtin)),
            VariableKind::GlobalScalar(id) => {
                let Some(field) = self.info.scalars.iter().find(|field| field.ty == variable.storage_type())
                else {
                    return unsupported(variable);
                };
                Pack::scalar(elem, self.info_values[&(field.offset + id as usize * elem.size())])
            }
            _ => return unsupported(variable),
        };
        self.convert(scalar, elem, lanes)
    }

    /// Reads with the cast and broadcast that cubecl's IR leaves implicit.
    pub(super) fn read_as(&mut self, variable: Variable, elem: ElemType, lanes: usize) -> Result<Pack> {
        let pack = self.read(variable)?;
        self.convert(pack, elem, lanes)
    }

    pub(super) fn read_scalar(&mut self, variable: Variable, elem: ElemType) -> Result<Value> {
        Ok(self.read_as(variable, elem, 1)?.parts[0])
    }

    pub(super) fn write(&mut self, variable: Variable, pack: Pack) -> Result<()> {
        let pack = self.convert(pack, variable.elem_type(), variable.vector_size())?;
        match variable.kind {
            VariableKind::LocalMut { .. } | VariableKind::LocalConst { .. } => {
                for (register, part) in self.registers(variable)?.into_iter().zip(pack.parts) {
                    self.builder.def_var(register, part);
                }
            }
            VariableKind::Shared { .. } => {
                let address = self.pointer(variable)?.address;
                self.store(address, &pack);
            }
            _ => return unsupported(format_args!("assigning to {variable}")),
        }
        Ok(())
    }

    pub(super) fn write_scalar(&mut self, variable: Variable, elem: ElemType, value: Value) -> Result<()> {
        self.write(variable, Pack::scalar(elem, value))
    }

    fn registers(&mut self, variable: Variable) -> Result<Vec<Register>> {
        let (ty, count) = layout(variable.elem_type(), variable.vector_size())?;
        // A scalar and a vector of one are the same variable.
        let key = Variable::new(variable.kind, variable.ty.with_vector_size(variable.vector_size()));
        let declare = || (0..count).map(|_| self.builder.declare_var(ty)).collect();
        Ok(self.registers.entry(key).or_insert_with(declare).clone())
    }

    pub(super) fn constant(&mut self, value: ConstantValue, elem: ElemType) -> Result<Value> {
        let ty = lane_type(elem)?;
        if elem.is_float() && ty != I16 {
            return Ok(self.float(ty, value.as_f64()));
        }
        Ok(self.integer(ty, constant_bits(value, elem) as i64))
    }

    fn builtin(&mut self, builtin: Builtin) -> Value {
        use Builtin::*;
        let ty = self.type_of(self.row_start);
        match builtin {
            UnitPos | UnitPosX | UnitPosY | UnitPosZ | UnitPosPlane | PlanePos | CubePosCluster
            | CubePosClusterX | CubePosClusterY | CubePosClusterZ => self.integer(ty, 0),
            CubeDim | CubeDimX | CubeDimY | CubeDimZ | PlaneDim | CubeClusterDim | CubeClusterDimX
            | CubeClusterDimY | CubeClusterDimZ => self.integer(ty, 1),
            CubePos | AbsolutePos => self.builder.ins().iadd(self.row_start, self.position[0]),
            CubePosX | AbsolutePosX => self.position[0],
            CubePosY | AbsolutePosY => self.position[1],
            CubePosZ | AbsolutePosZ => self.position[2],
            CubeCountX => self.grid[0],
            CubeCountY => self.grid[1],
            CubeCountZ => self.grid[2],
            CubeCount => {
                let layer = self.builder.ins().imul(self.grid[0], self.grid[1]);
                self.builder.ins().imul(layer, self.grid[2])
            }
        }
    }

    pub(super) fn metadata(&mut self, query: &Metadata) -> Result<Pack> {
        let (Metadata::Rank { var }
        | Metadata::Stride { var, .. }
        | Metadata::Shape { var, .. }
        | Metadata::Length { var }
        | Metadata::BufferLength { var }) = *query;
        let buffer = match var.kind {
            VariableKind::GlobalInputArray(id) | VariableKind::GlobalOutputArray(id) => id,
            VariableKind::SharedArray { length, .. }
            | VariableKind::LocalArray { length, .. }
            | VariableKind::ConstantArray { length, .. } => {
                return Ok(Pack::scalar(U64, self.constant(ConstantValue::UInt(length as u64), U64)?));
            }
            _ => return unsupported(query),
        };
        let (table, tensor) = (self.info.metadata, self.tensor_slots[buffer as usize]);
        let (slot, axis) = match *query {
            Metadata::Length { .. } => (table.len_index(buffer), None),
            Metadata::BufferLength { .. } => (table.buffer_len_index(buffer), None),
            Metadata::Rank { .. } => (table.rank_index(tensor), None),
            Metadata::Shape { dim, .. } => (table.shape_offset_index(tensor), Some(dim)),
            Metadata::Stride { dim, .. } => (table.stride_offset_index(tensor), Some(dim)),
        };
        let (elem, size) = (self.address_type.elem_type(), self.address_type.size());
        let start = self.info.sized_meta.map_or(0, |field| field.offset);
        let field =
            |this: &Self, slot: u32| Pack::scalar(elem, this.info_values[&(start + slot as usize * size)]);
        let Some(axis) = axis else {
            return Ok(field(self, slot));
        };

        let first = self.convert(field(self, slot), U64, 1)?.parts[0];
        let rank = self.convert(field(self, table.rank_index(tensor)), U64, 1)?.parts[0];
        let axis = self.read_scalar(axis, U64)?;
        self.check_bounds(axis, rank, || format!("the axes of buffer {buffer}"));
        let entry = self.builder.ins().iadd(first, axis);
        let offset = self.builder.ins().imul_imm_u(entry, size as i64);
        let offset = self.builder.ins().iadd_imm_u(offset, self.info.dynamic_meta_offset as i64);
        let address = self.builder.ins().iadd(self.info_address, offset);
        self.load(address, elem, 1)
    }
}
