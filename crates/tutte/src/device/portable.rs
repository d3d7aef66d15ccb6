//! A cubecl runtime that records a launch instead of running it.
//!
//! cubecl's generated launch code is generic over the runtime, so a `match` over four clients would
//! build every kernel four times. Kernels are built once, for [`Portable`], and the recorded launch
//! is handed to the real client. Its server shares that client's thread, so this costs no hop.

use std::cell::Cell;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use cubecl::backtrace::BackTrace;
use cubecl::bytes::Bytes;
use cubecl::device::{Device, DeviceId, DeviceService, ServerUtilitiesHandle};
use cubecl::future::DynFut;
use cubecl::ir::features::TypeUsage;
use cubecl::ir::{DeviceProperties, ElemType, HardwareProperties, MemoryDeviceProperties, TargetProperties};
use cubecl::prelude::*;
use cubecl::profile::{ProfileDuration, TimingMethod};
use cubecl::server::{
    Binding, ComputeServer, CopyDescriptor, IoError, KernelArguments, ProfileError, ProfilingToken,
    ServerCommunication, ServerError, ServerUtilities,
};
use cubecl::stream_id::StreamId;
use cubecl::zspace::{Shape, Strides};
use cubecl::{CompilationError, Compiler, CubeTask, MemoryAllocationMode, MemoryUsage};
use cubecl_runtime::allocator::ContiguousMemoryLayoutPolicy;
use cubecl_runtime::logging::ServerLogger;
use cubecl_runtime::memory_management::ManagedMemoryHandle;
use cubecl_runtime::storage::{BytesResource, BytesStorage, ManagedResource};

use crate::ElementType;

/// The runtime that kernel arguments are typed for. It stands for whichever device runs them.
#[derive(Clone, Debug)]
pub struct Portable;

/// A launch that was recorded and has not run.
pub(super) struct Launch {
    pub kernel: Kernel,
    pub count: CubeCount,
    pub arguments: KernelArguments,
    pub mode: ExecutionMode,
}

thread_local! {
    static RECORDED: Cell<Option<Launch>> = const { Cell::new(None) };
}

impl Portable {
    pub(super) fn client_on(thread: DeviceId) -> ComputeClient<Self> {
        Self::client(&Thread(thread))
    }

    /// The launch that was last made on this thread, which must be the client's own.
    pub(super) fn take_launch() -> Option<Launch> {
        RECORDED.take()
    }
}

/// A kernel that any runtime can compile.
pub(super) struct Kernel {
    task: Box<dyn CubeTask<Capture>>,
    pub id: KernelId,
    /// Whether its definition gets [more bounds checks](super::bounds).
    pub clamps: bool,
}

impl Kernel {
    /// An id that changes with the kernel's code and with the toolchain. cubecl's own id has only the
    /// kernel's name and arguments, so a disk cache would serve the code of another build.
    pub fn content_id(&self, definition: &KernelDefinition, toolchain: &str) -> KernelId {
        let KernelDefinition { body, buffers, scalars, cube_dim, .. } = definition;
        let mut hasher = DefaultHasher::new();
        (body, format!("{buffers:?} {scalars:?} {toolchain}")).hash(&mut hasher);
        KernelId::new::<Self>().cube_dim(*cube_dim).info((self.task.id().stable_hash(), hasher.finish()))
    }
}

impl KernelMetadata for Kernel {
    fn name(&self) -> &'static str {
        self.task.name()
    }

    fn id(&self) -> KernelId {
        self.id.clone()
    }

    fn address_type(&self) -> StorageType {
        self.task.address_type()
    }
}

impl CubeKernel for Kernel {
    fn define(&self) -> KernelDefinition {
        let captured = self.task.compile(&mut Capture, &(), ExecutionMode::Checked, self.address_type());
        let mut definition =
            captured.ok().and_then(|kernel| kernel.repr).expect("a #[cube] function has a definition").0;
        if self.clamps {
            super::bounds::clamp_indices(&mut definition.body);
        }
        definition
    }
}

/// A compiler whose output is its input.
#[derive(Clone, Debug)]
pub struct Capture;

pub struct Captured(KernelDefinition);

impl fmt::Display for Captured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.options.kernel_name)
    }
}

impl Compiler for Capture {
    type Representation = Captured;
    type CompilationOptions = ();

    fn compile(
        &mut self,
        kernel: KernelDefinition,
        (): &(),
        _: ExecutionMode,
        _: StorageType,
    ) -> Result<Captured, CompilationError> {
        Ok(Captured(kernel))
    }

    fn elem_size(&self, elem: ElemType) -> usize {
        elem.size()
    }

    fn extension(&self) -> &'static str {
        "ir"
    }
}

/// The id of the real device, by which cubecl picks the thread.
#[derive(Clone, Debug)]
pub struct Thread(DeviceId);

impl Default for Thread {
    fn default() -> Self {
        Self(DeviceId::new(0, 0))
    }
}

impl Device for Thread {
    fn from_id(id: DeviceId) -> Self {
        Self(id)
    }

    fn to_id(&self) -> DeviceId {
        self.0
    }
}

impl Runtime for Portable {
    type Compiler = Capture;
    type Server = Recorder;
    type Device = Thread;

    fn client(thread: &Thread) -> ComputeClient<Self> {
        ComputeClient::load(thread)
    }

    fn name(_: &ComputeClient<Self>) -> &'static str {
        "portable"
    }

    fn max_cube_count() -> (u32, u32, u32) {
        (65_535, 65_535, 65_535)
    }

    fn can_read_tensor(_: &Shape, _: &Strides) -> bool {
        false
    }

    fn target_properties() -> TargetProperties {
        TargetProperties::default()
    }

    fn enumerate_devices(_: u16, _: &()) -> Vec<DeviceId> {
        Vec::new()
    }
}

/// The properties that every real device has.
fn common_properties() -> DeviceProperties {
    let hardware = HardwareProperties {
        load_width: 128,
        plane_size_min: 1,
        plane_size_max: 128,
        max_bindings: 7,
        max_shared_memory_size: 16 << 10,
        max_cube_count: Portable::max_cube_count(),
        max_units_per_cube: 1,
        max_cube_dim: (1, 1, 1),
        num_streaming_multiprocessors: None,
        num_cpu_cores: None,
        num_tensor_cores: None,
        min_tensor_cores_dim: None,
        max_vector_size: 4,
    };
    let memory = MemoryDeviceProperties { max_page_size: 128 << 20, alignment: 512 };
    let mut properties = DeviceProperties::new(Default::default(), memory, hardware, TimingMethod::System);
    properties.register_address_type(AddressType::U32);
    for element in [ElementType::U32, ElementType::I32, ElementType::F32] {
        properties.register_type_usage(element.storage(), TypeUsage::all());
    }
    properties
}

/// Records launches. It has no memory, and refuses whatever needs some.
#[derive(Debug)]
pub struct Recorder(Arc<ServerUtilities<Self>>);

fn refused<T>() -> Result<T, ServerError> {
    Err(IoError::UnsupportedIoOperation { backtrace: BackTrace::capture() }.into())
}

impl DeviceService for Recorder {
    fn init(_: DeviceId) -> Self {
        let layout = ContiguousMemoryLayoutPolicy::new(512);
        let mut utilities = ServerUtilities::new(common_properties(), Arc::default(), (), layout);
        // The real client applies the user's configuration.
        utilities.check_mode = Default::default();
        Self(Arc::new(utilities))
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        self.0.clone()
    }
}

impl ServerCommunication for Recorder {
    const SERVER_COMM_ENABLED: bool = false;
}

impl ComputeServer for Recorder {
    type Kernel = Box<dyn CubeTask<Capture>>;
    type Info = ();
    type MemoryLayoutPolicy = ContiguousMemoryLayoutPolicy;
    type Storage = BytesStorage;

    unsafe fn launch(
        &mut self,
        task: Self::Kernel,
        count: CubeCount,
        arguments: KernelArguments,
        mode: ExecutionMode,
        _: StreamId,
    ) {
        RECORDED.set(Some(Launch {
            kernel: Kernel { id: task.id(), task, clamps: false },
            count,
            arguments,
            mode,
        }));
    }

    fn logger(&self) -> Arc<ServerLogger> {
        self.0.logger.clone()
    }

    fn utilities(&self) -> Arc<ServerUtilities<Self>> {
        self.0.clone()
    }

    fn read(&mut self, _: Vec<CopyDescriptor>, _: StreamId) -> DynFut<Result<Vec<Bytes>, ServerError>> {
        Box::pin(async { refused() })
    }

    fn sync(&mut self, _: StreamId) -> DynFut<Result<(), ServerError>> {
        Box::pin(async { refused() })
    }

    fn get_resource(
        &mut self,
        _: Binding,
        _: StreamId,
    ) -> Result<ManagedResource<BytesResource>, ServerError> {
        refused()
    }

    fn flush(&mut self, _: StreamId) -> Result<(), ServerError> {
        refused()
    }

    fn memory_usage(&mut self, _: StreamId) -> Result<MemoryUsage, ServerError> {
        refused()
    }

    // cubecl's profiler (`CUBECL_DEBUG_LOG`) wraps every launch, and panics on a refusal.
    fn start_profile(&mut self, _: StreamId) -> Result<ProfilingToken, ServerError> {
        Ok(ProfilingToken { id: 0 })
    }

    fn end_profile(&mut self, _: StreamId, _: ProfilingToken) -> Result<ProfileDuration, ProfileError> {
        let now = std::time::Instant::now();
        Ok(ProfileDuration::new_system_time(now, now))
    }

    fn initialize_memory(&mut self, _: ManagedMemoryHandle, _: u64, _: StreamId) {}

    fn write(&mut self, _: Vec<(CopyDescriptor, Bytes)>, _: StreamId) {}

    fn memory_cleanup(&mut self, _: StreamId) {}

    fn allocation_mode(&mut self, _: MemoryAllocationMode, _: StreamId) {}
}
