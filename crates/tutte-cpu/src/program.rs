//! Compiles a kernel to machine code, and the interface through which that code is called.

use std::fmt;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Linkage, Module, default_libcall_names};
use cubecl_common::backtrace::BackTrace;
use cubecl_core::ir::{ElemType, StorageType};
use cubecl_core::prelude::{ExecutionMode, KernelDefinition};
use cubecl_core::{CompilationError, Compiler};

use crate::lower::{Lowered, lower};
use crate::runtime::MAX_SCRATCH_BYTES;
use crate::storage::CpuResource;

/// The one argument of a compiled kernel, which runs the cubes `position[0]..end_x` of one row.
#[repr(C)]
pub(crate) struct Call {
    pub buffers: *const CpuResource,
    pub info: *const u64,
    pub scratch: *mut u8,
    pub grid: [u64; 3],
    pub position: [u64; 3],
    /// The linear position of the row's first cube.
    pub row_start: u64,
    pub end_x: u64,
    pub fault: Fault,
}

/// An index out of bounds, written by a checked kernel before it gives up.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Fault {
    /// Which of [`Lowered::sites`] failed.
    pub site: u64,
    pub index: u64,
    pub length: u64,
}

/// Returns 0, or 1 after writing [`Call::fault`].
type Entry = unsafe extern "C" fn(*mut Call) -> u32;

/// A compiled kernel. Its code is never freed: the server keeps it for the life of the process.
#[derive(Debug)]
pub struct Program {
    name: String,
    entry: Entry,
    sites: Vec<String>,
    pub(crate) scratch_bytes: usize,
    /// What recent launches took, which decides whether the next is worth several threads.
    pub(crate) seconds_per_cube: Option<f64>,
}

impl Program {
    /// # Safety
    /// `call` holds the arguments that the kernel declares, `scratch_bytes` of scratch that no other
    /// thread uses, and at least one cube.
    pub(crate) unsafe fn call(&self, call: &mut Call) -> Result<(), Fault> {
        // SAFETY: the caller's promise is what the generated code relies on.
        if unsafe { (self.entry)(call) } == 0 { Ok(()) } else { Err(call.fault) }
    }

    pub(crate) fn describe(&self, fault: &Fault) -> String {
        let Fault { site, index, length } = *fault;
        let array = &self.sites[site as usize];
        format!("kernel `{}`: index {index} is out of bounds for {array} of length {length}", self.name)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "machine code for `{}`", self.name)
    }
}

/// cubecl's compiler interface over Cranelift.
#[derive(Clone, Debug, Default)]
pub struct CpuCompiler;

impl Compiler for CpuCompiler {
    type Representation = Program;
    type CompilationOptions = ();

    fn compile(
        &mut self,
        kernel: KernelDefinition,
        (): &(),
        mode: ExecutionMode,
        address: StorageType,
    ) -> Result<Program, CompilationError> {
        let name = kernel.options.kernel_name.clone();
        build(kernel, mode != ExecutionMode::Unchecked, address).map_err(|cause| CompilationError::Generic {
            reason: format!("kernel `{name}`: {cause}"),
            backtrace: BackTrace::capture(),
        })
    }

    fn elem_size(&self, elem: ElemType) -> usize {
        elem.size()
    }

    fn extension(&self) -> &'static str {
        "clif"
    }
}

fn build(
    mut kernel: KernelDefinition,
    checked: bool,
    address: StorageType,
) -> Result<Program, Box<dyn std::error::Error>> {
    let errors = kernel.body.pop_errors();
    if !errors.is_empty() {
        return Err(errors.join("; ").into());
    }
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("enable_verifier", if checked { "true" } else { "false" })?;
    // A plain load may watch what other cubes' atomics write, so it must not be merged with another.
    flags.set("enable_alias_analysis", "false")?;
    let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
    let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));

    let name = kernel.options.kernel_name.clone();
    let mut context = module.make_context();
    let Lowered { sites, scratch_bytes } =
        lower(kernel, checked, address, &mut context.func, module.target_config())?;
    if scratch_bytes > MAX_SCRATCH_BYTES {
        return Err(
            format!("{scratch_bytes} bytes of shared and local arrays exceed {MAX_SCRATCH_BYTES}").into()
        );
    }
    // The name is what a profiler shows.
    let function = module.declare_function(&name, Linkage::Local, &context.func.signature)?;
    module.define_function(function, &mut context).map_err(|error| format!("{error:?}"))?;
    module.finalize_definitions()?;
    // SAFETY: `lower` gave the function this signature, and dropping a module leaves its code mapped.
    let entry = unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(function)) };
    Ok(Program { name, entry, sites, scratch_bytes, seconds_per_cube: None })
}
