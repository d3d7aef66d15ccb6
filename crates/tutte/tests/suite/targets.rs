//! Generates each kernel variant that the tests launch for every GPU target, without its device.
//!
//! A generator that fails, fails the test that launched the kernel. With `TUTTE_KERNEL_SOURCES` set
//! to a folder, the sources are saved there for `.ci/kernels`, which compiles the HIP and checks
//! that no kernel is missing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use cubecl_cpp::MslCompiler;
use cubecl_cpp::cuda::{CudaDialect, mma::CudaWmmaCompiler};
use cubecl_cpp::hip::{HipDialect, mma::WmmaIntrinsicCompiler};
use cubecl_cpp::shared::{CompilationOptions, CppCompiler};
use cubecl_wgpu::WgslCompiler;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use tutte::ElementType;
use tutte::kernel::cubecl::prelude::{AddressType, ExecutionMode, KernelDefinition};
use tutte::kernel::cubecl::{Compiler, WgpuCompilationOptions};

fn source<C: Compiler + Default>(kernel: KernelDefinition, options: &C::CompilationOptions) -> String {
    let address = AddressType::U32.unsigned_type();
    C::default().compile(kernel, options, ExecutionMode::Unchecked, address).unwrap().to_string()
}

pub fn generate(define: &dyn Fn() -> KernelDefinition) {
    let kernel = define();
    let uses = |element: ElementType| {
        kernel.buffers.iter().any(|buffer| buffer.ty.elem_type().to_string() == element.to_string())
    };
    let plane = |warp_size| CompilationOptions { warp_size, ..Default::default() };
    type Hip = CppCompiler<HipDialect<WmmaIntrinsicCompiler>>;
    let mut sources = vec![
        ("cu", source::<CppCompiler<CudaDialect<CudaWmmaCompiler>>>(define(), &plane(32))),
        ("plane32.hip", source::<Hip>(define(), &plane(32))),
        ("plane64.hip", source::<Hip>(define(), &plane(64))),
    ];
    // Metal has no f64, WGSL no bf16, and neither has 64-bit atomics. Such kernels never go to them.
    let wide_atomics = kernel.buffers.iter().any(|buffer| buffer.ty.is_atomic() && buffer.ty.size() == 8);
    if !uses(ElementType::F64) && !kernel.options.kernel_name.contains("f64") && !wide_atomics {
        sources.push(("metal", source::<MslCompiler>(define(), &plane(32))));
    }
    if !uses(ElementType::Bf16) && !wide_atomics {
        let options = WgpuCompilationOptions { supports_u64: true, ..Default::default() };
        let wgsl = source::<WgslCompiler>(define(), &options);
        let module = naga::front::wgsl::parse_str(&wgsl)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        sources.push(("wgsl", wgsl));
    }

    let Some(folder) = std::env::var_os("TUTTE_KERNEL_SOURCES") else {
        return;
    };
    for (extension, source) in sources {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        let name = format!("{}.{:016x}.{extension}", kernel.options.kernel_name, hasher.finish());
        std::fs::write(Path::new(&folder).join(name), source).unwrap();
    }
}
