//! Translates cubecl's IR into one Cranelift function that loops over a run of cubes.

mod arithmetic;
mod atomic;
mod control;
mod convert;
mod logic;
mod maths;
mod memory;
mod operand;
mod pack;
mod plane;

use std::collections::HashMap;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable as Register};
use cubecl_core::ir::{Id, Instruction, NonSemantic, Operation, Operator, StorageType, Variable};
use cubecl_core::prelude::KernelDefinition;
use cubecl_core::{Info, Metadata};

use self::memory::Region;
use self::pack::Pack;
use crate::program::Call;
use crate::storage::CpuResource;

/// Something in the kernel that this runtime cannot do, by name.
#[derive(Debug)]
pub(crate) struct Unsupported(String);

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the CPU runtime does not support {}", self.0)
    }
}

impl std::error::Error for Unsupported {}

type Result<T> = std::result::Result<T, Unsupported>;

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Unsupported(format!("`{what}`")))
}

/// Kernel memory is always mapped, but a `Vector` need not be aligned.
const DATA: MemFlagsData = MemFlagsData::new().with_notrap();

/// What the caller of a lowered function must know.
pub(crate) struct Lowered {
    /// The array that each bounds check guards.
    pub sites: Vec<String>,
    pub scratch_bytes: usize,
}

struct Lowering<'a> {
    builder: FunctionBuilder<'a>,
    checked: bool,
    call: Value,
    /// The current cube's x, y and z.
    position: [Value; 3],
    buffers: Vec<Region>,
    /// For each buffer, its place among those that have a shape and strides.
    tensor_slots: Vec<u32>,
    info: Info,
    info_address: Value,
    address_type: StorageType,
    /// Scalars and lengths, loaded before the loop over cubes and keyed by their offset in the info.
    info_values: HashMap<usize, Value>,
    row_start: Value,
    grid: [Value; 3],
    scratch: Value,
    scratch_offsets: HashMap<Id, usize>,
    constant_arrays: HashMap<Id, Region>,
    registers: HashMap<Variable, Vec<Register>>,
    /// Each atomic's address, and whether it is global. A loop's test is emitted twice, so an address
    /// may be set in two places and needs a register.
    pointers: HashMap<Variable, (Register, bool)>,
    next_cube: Block,
    loop_exits: Vec<Block>,
    lowered: Lowered,
}

pub(crate) fn lower(
    kernel: KernelDefinition,
    checked: bool,
    address_type: StorageType,
    function: &mut Function,
    target: TargetFrontendConfig,
) -> Result<Lowered> {
    if target.pointer_type() != I64 {
        return unsupported("a 32-bit processor");
    }
    function.signature.params.push(AbiParam::new(I64));
    function.signature.returns.push(AbiParam::new(I32));
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut context);
    let [entry, cube, next_cube, done] = [(); 4].map(|()| builder.create_block());
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let call = builder.block_params(entry)[0];
    let x = builder.append_block_param(cube, I64);

    let mut word = |base: Value, offset: usize| builder.ins().load(I64, DATA, base, offset as i32);
    let table = word(call, offset_of!(Call, buffers));
    let buffers = (0..kernel.buffers.len())
        .map(|id| id * size_of::<CpuResource>())
        .map(|row| Region {
            address: word(table, row + offset_of!(CpuResource, pointer)),
            bytes: word(table, row + offset_of!(CpuResource, bytes)),
        })
        .collect();
    let grid = [0, 8, 16].map(|axis| word(call, offset_of!(Call, grid) + axis));
    let [first_x, y, z] = [0, 8, 16].map(|axis| word(call, offset_of!(Call, position) + axis));
    let end_x = word(call, offset_of!(Call, end_x));
    let row_start = word(call, offset_of!(Call, row_start));
    let scratch = word(call, offset_of!(Call, scratch));
    let info_address = word(call, offset_of!(Call, info));

    let mut tensors = 0;
    let mut tensor_slots = Vec::new();
    for buffer in &kernel.buffers {
        tensor_slots.push(tensors);
        tensors += u32::from(buffer.has_extended_meta);
    }
    let metadata = Metadata::new(kernel.buffers.len() as u32, tensors);

    let mut lowering = Lowering {
        builder,
        checked,
        call,
        position: [x, y, z],
        buffers,
        tensor_slots,
        info: Info::new(&kernel.scalars, metadata, address_type),
        info_address,
        address_type,
        info_values: HashMap::new(),
        row_start,
        grid,
        scratch,
        scratch_offsets: HashMap::new(),
        constant_arrays: HashMap::new(),
        registers: HashMap::new(),
        pointers: HashMap::new(),
        next_cube,
        loop_exits: Vec::new(),
        lowered: Lowered { sites: Vec::new(), scratch_bytes: 0 },
    };
    lowering.load_info()?;
    lowering.builder.ins().jump(cube, &[first_x.into()]);
    lowering.builder.switch_to_block(cube);
    lowering.scope(&kernel.body)?;

    let Lowering { mut builder, lowered, .. } = lowering;
    builder.ins().jump(next_cube, &[]);
    builder.switch_to_block(next_cube);
    let next_x = builder.ins().iadd_imm_u(x, 1);
    let more = builder.ins().icmp(IntCC::UnsignedLessThan, next_x, end_x);
    builder.ins().brif(more, cube, &[next_x.into()], done, &[]);
    builder.switch_to_block(done);
    let success = builder.ins().iconst(I32, 0);
    builder.ins().return_(&[success]);
    builder.seal_all_blocks();
    builder.finalize(target);
    Ok(lowered)
}

impl Lowering<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let operation = &instruction.operation;
        let Some(out) = instruction.out else {
            return match operation {
                Operation::Branch(branch) => self.branch(branch),
                Operation::NonSemantic(NonSemantic::Print { .. }) => unsupported("debug_print"),
                Operation::Synchronization(_) | Operation::NonSemantic(_) | Operation::Marker(_) => Ok(()),
                _ => unsupported(operation),
            };
        };
        let result: Pack = match operation {
            Operation::Copy(input) if input.ty.is_atomic() => {
                let pointer = self.pointer(*input)?;
                self.set_pointer(out, pointer);
                return Ok(());
            }
            Operation::Copy(input) => self.read(*input)?,
            Operation::Arithmetic(operation) => self.arithmetic(operation, out)?,
            Operation::Comparison(operation) => self.compare(operation, out)?,
            Operation::Bitwise(operation) => self.bitwise(operation, out)?,
            Operation::Metadata(operation) => self.metadata(operation)?,
            Operation::Plane(operation) => self.plane(operation, out)?,
            Operation::Atomic(operation) => return self.atomic(operation, out),
            Operation::Operator(operator) => match operator {
                Operator::Index(index) | Operator::UncheckedIndex(index) => return self.index(index, out),
                Operator::IndexAssign(assign) | Operator::UncheckedIndexAssign(assign) => {
                    return self.index_assign(assign, out);
                }
                Operator::Cast(cast) => self.read(cast.input)?,
                Operator::Reinterpret(cast) => self.reinterpret(cast.input, out)?,
                _ => self.logic(operator, out)?,
            },
            _ => return unsupported(operation),
        };
        self.write(out, result)
    }
}
