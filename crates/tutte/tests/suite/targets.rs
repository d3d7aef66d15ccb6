//! Generates each kernel variant that the tests launch for every GPU target, without its device.
//!
//! It does so when `TUTTE_KERNEL_SOURCES` names a folder. A generator that fails, or code that a target could not
//! run, fails the test that launched the kernel. The sources are saved there for `.ci/kernels`, which checks that no
//! kernel is missing, and for `.ci/platforms`, which compiles them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use cubecl_cpp::cuda::{CudaDialect, mma::CudaWmmaCompiler};
use cubecl_cpp::hip::{HipDialect, mma::WmmaIntrinsicCompiler};
use cubecl_cpp::shared::{CompilationOptions, CppCompiler, CppSupportedFeatures};
use cubecl_wgpu::WgslCompiler;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, Scalar, Statement, TypeInner};
use tutte::ElementType;
use tutte::kernel::cubecl::prelude::{AddressType, ExecutionMode, KernelDefinition};
use tutte::kernel::cubecl::{Compiler, WgpuCompilationOptions};

/// A device opens if it binds this many buffers.
const MOST_BUFFERS: usize = 16;

fn source<C: Compiler + Default>(kernel: KernelDefinition, options: &C::CompilationOptions) -> String {
    let address = AddressType::U32.unsigned_type();
    C::default().compile(kernel, options, ExecutionMode::Unchecked, address).unwrap().to_string()
}

pub fn generate(define: &dyn Fn() -> KernelDefinition) {
    let Some(folder) = std::env::var_os("TUTTE_KERNEL_SOURCES") else {
        return;
    };
    let kernel = define();
    let name = &kernel.options.kernel_name;
    let uses = |element: ElementType| {
        kernel.buffers.iter().any(|buffer| buffer.ty.elem_type().to_string() == element.to_string())
            || name.contains(&format!("_{element}"))
    };
    let plane = |warp_size| CompilationOptions { warp_size, ..Default::default() };
    // From Volta on, scalars are passed as grid constants.
    let cuda = |grid_constants| {
        let supports_features =
            CppSupportedFeatures { grid_constants, fast_math: true, ..Default::default() };
        source::<CppCompiler<CudaDialect<CudaWmmaCompiler>>>(
            define(),
            &CompilationOptions { supports_features, ..plane(32) },
        )
    };
    type Hip = CppCompiler<HipDialect<WmmaIntrinsicCompiler>>;
    let mut sources = vec![
        ("oldest.cu", cuda(false)),
        ("newest.cu", cuda(true)),
        ("plane32.hip", source::<Hip>(define(), &plane(32))),
        ("plane64.hip", source::<Hip>(define(), &plane(64))),
    ];
    // WGSL has no bf16 and no 64-bit atomics, so such kernels never go to wgpu.
    let wide_atomics = kernel.buffers.iter().any(|buffer| buffer.ty.is_atomic() && buffer.ty.size() == 8);
    if !uses(ElementType::Bf16) && !wide_atomics {
        let options = WgpuCompilationOptions { supports_u64: true, ..Default::default() };
        let wgsl = source::<WgslCompiler>(define(), &options);
        let (module, info) = portable_module(&wgsl, uses(ElementType::F64));
        spv::write_vec(&module, &info, &spv::Options { lang_version: (1, 3), ..Default::default() }, None)
            .unwrap();
        // Only Vulkan has f64, and only the CPU has cubes of one unit.
        if !uses(ElementType::F64) && kernel.cube_dim.num_elems() > 1 {
            sources.extend([("metal", metal(&module, &info)), ("hlsl", directx(module, &info))]);
        }
        sources.push(("wgsl", wgsl));
    }

    for (extension, source) in sources {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        let file = format!("{name}.{:016x}.{extension}", hasher.finish());
        std::fs::write(Path::new(&folder).join(file), source).unwrap();
    }
}

/// Parses a kernel, and asserts that it needs nothing that some adapter with its types lacks.
fn portable_module(wgsl: &str, has_f64: bool) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    let mut allowed = Capabilities::SUBGROUP | Capabilities::SHADER_INT64 | Capabilities::SHADER_FLOAT16;
    allowed.set(Capabilities::FLOAT64, has_f64);
    let info = Validator::new(ValidationFlags::all(), allowed)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));

    let is_buffer =
        |(_, global): &(_, &naga::GlobalVariable)| matches!(global.space, AddressSpace::Storage { .. });
    assert!(module.global_variables.iter().filter(is_buffer).count() <= MOST_BUFFERS, "too many buffers");
    for_each_statement(&module.entry_points[0].function.body, &mut |statement| {
        if let Statement::SubgroupGather { argument, .. }
        | Statement::SubgroupCollectiveOperation { argument, .. } = *statement
        {
            let shuffled = info.get_entry_point(0)[argument].ty.inner_with(&module.types);
            assert!(
                matches!(shuffled, TypeInner::Scalar(Scalar { width: 4, .. })),
                "a plane shuffles {shuffled:?}"
            );
        }
    });
    (module, info)
}

fn for_each_statement(block: &naga::Block, visit: &mut dyn FnMut(&Statement)) {
    for statement in block {
        visit(statement);
        let inner = match statement {
            Statement::Block(body) => vec![body],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        };
        inner.into_iter().for_each(|block| for_each_statement(block, visit));
    }
}

/// For Metal 2.3, the first with 64-bit integers in buffers.
fn metal(module: &Module, info: &ModuleInfo) -> String {
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (source, written) = msl::write_string(module, info, &options, &Default::default()).unwrap();
    written.entry_point_names[0].as_ref().unwrap();
    let mut words = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    assert_eq!(
        words.find(|word| ["double", "atomic_long", "atomic_ulong"].contains(word)),
        None,
        "Metal lacks it"
    );
    source
}

fn directx(mut module: Module, info: &ModuleInfo) -> String {
    module.entry_points[0].name = "main".to_owned();
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_0,
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (mut source, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut source, &options, &pipeline).write(&module, info, None).unwrap();
    assert_eq!(written.entry_point_names[0].as_deref().unwrap(), "main");
    source
}

#[test]
fn what_a_target_lacks_is_noticed() {
    let is_portable = |declared: &str, body: &str| {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> x: array<{declared}>;
             @compute @workgroup_size(64) fn probe() {{ if arrayLength(&x) > 0 {{ {body}; }} }}"
        );
        std::panic::catch_unwind(|| portable_module(&wgsl, false)).is_ok()
    };
    assert!(is_portable("u32", "x[0] = subgroupShuffleXor(x[1], 1u)"));
    assert!(is_portable("i64", "x[0] = x[1]"));
    assert!(!is_portable("i64", "x[0] = subgroupShuffleXor(x[1], 1u)"));
    assert!(!is_portable("f32", "x[0] = f32(f64(x[1]))"));
    assert!(!is_portable("atomic<u64>", "atomicMin(&x[0], 1lu)"));
}
