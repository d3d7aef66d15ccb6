//! cubecl's server interface. Every operation has finished when its call returns.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cubecl_common::backtrace::BackTrace;
use cubecl_common::bytes::Bytes;
use cubecl_common::device::{DeviceId, DeviceService, ServerUtilitiesHandle};
use cubecl_common::future::DynFut;
use cubecl_common::profile::ProfileDuration;
use cubecl_common::stream_id::StreamId;
use cubecl_runtime::allocator::ContiguousMemoryLayoutPolicy;
use cubecl_runtime::compiler::CubeTask;
use cubecl_runtime::id::KernelId;
use cubecl_runtime::logging::ServerLogger;
use cubecl_runtime::memory_management::{
    ManagedMemoryHandle, MemoryAllocationMode, MemoryConfiguration, MemoryManagement,
    MemoryManagementOptions, MemoryUsage,
};
use cubecl_runtime::server::{
    Binding, ComputeServer, CopyDescriptor, CubeCount, ExecutionMode, IoError, KernelArguments, LaunchError,
    ProfileError, ProfilingToken, ServerCommunication, ServerError, ServerUtilities,
};
use cubecl_runtime::storage::ManagedResource;
use cubecl_runtime::timestamp_profiler::TimestampProfiler;
use cubecl_runtime::validation::validate_units;

use crate::program::{CpuCompiler, Program};
use crate::runtime::{is_row_major, properties};
use crate::storage::{ALIGNMENT, CpuResource, CpuStorage};
use crate::workers::Workers;

type Kernel = Box<dyn CubeTask<CpuCompiler>>;

/// Owns the memory, the compiled kernels and the threads.
#[derive(Debug)]
pub struct CpuServer {
    memory: MemoryManagement<CpuStorage>,
    programs: HashMap<KernelId, Program>,
    workers: Workers,
    timestamps: TimestampProfiler,
    utilities: Arc<ServerUtilities<Self>>,
    /// The first failure since the last report. Launches are skipped while there is one, because
    /// their inputs may be missing or half written.
    failure: Option<ServerError>,
}

fn failure(reason: String) -> ServerError {
    ServerError::Generic { reason, backtrace: BackTrace::capture() }
}

impl CpuServer {
    fn resource(&mut self, binding: &Binding) -> Result<CpuResource, IoError> {
        self.memory.get_resource(binding.memory.clone(), binding.offset_start, binding.offset_end)
    }

    /// The bytes that a copy names.
    fn region(&mut self, copy: &CopyDescriptor) -> Result<&mut [u8], ServerError> {
        if !is_row_major(&copy.shape, &copy.strides) {
            return Err(IoError::UnsupportedStrides { backtrace: BackTrace::capture() }.into());
        }
        let resource = self.resource(&copy.handle)?;
        let bytes = copy.shape.iter().product::<usize>() * copy.elem_size;
        // SAFETY: the binding keeps the buffer alive, and no kernel runs while the server is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(resource.pointer, bytes.min(resource.bytes)) })
    }

    /// Runs `task` unless an earlier one failed, and keeps its error or panic for the next report.
    fn attempt(&mut self, task: impl FnOnce(&mut Self) -> Result<(), ServerError>) {
        if self.failure.is_some() {
            return;
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| task(self))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            Err(failure(text.unwrap_or("a task panicked").to_owned()))
        });
        self.failure = outcome.err();
    }

    fn report(&mut self) -> Result<(), ServerError> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn cube_count(&mut self, count: CubeCount) -> Result<[u32; 3], ServerError> {
        match count {
            CubeCount::Static(x, y, z) => Ok([x, y, z]),
            CubeCount::Dynamic(binding) => {
                let resource = self.resource(&binding)?;
                if resource.bytes < size_of::<[u32; 3]>() {
                    return Err(failure("a dynamic cube count needs three u32 values".to_owned()));
                }
                // SAFETY: the binding keeps the buffer alive, and it holds three values.
                Ok(unsafe { resource.pointer.cast::<[u32; 3]>().read_unaligned() })
            }
        }
    }

    /// # Safety
    /// As [`ComputeServer::launch`].
    unsafe fn run(
        &mut self,
        kernel: Kernel,
        count: CubeCount,
        arguments: KernelArguments,
        mode: ExecutionMode,
    ) -> Result<(), ServerError> {
        let grid = self.cube_count(count)?;
        let buffers = arguments.buffers.iter().map(|binding| self.resource(binding));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let mut id = kernel.id();
        id.mode(mode);
        let program = match self.programs.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                validate_units(&self.utilities.properties, new.key())?;
                let compiled = kernel.compile(&mut CpuCompiler, &(), mode, kernel.address_type());
                let program = compiled.map_err(LaunchError::from)?.repr;
                new.insert(program.ok_or_else(|| failure("the kernel has no cubecl source".to_owned()))?)
            }
        };
        // SAFETY: `arguments` keeps the buffers alive, and the caller answers for unchecked indices.
        unsafe { self.workers.run(program, &buffers, &arguments.info.data, grid) }.map_err(failure)
    }
}

impl DeviceService for CpuServer {
    fn init(_: DeviceId) -> Self {
        let workers = Workers::new();
        let properties = properties(workers.threads());
        let logger = Arc::new(ServerLogger::default());
        let memory = MemoryManagement::from_configuration(
            CpuStorage::default(),
            &properties.memory,
            MemoryConfiguration::ExclusivePages,
            logger.clone(),
            MemoryManagementOptions::new("CPU memory"),
        );
        let layout = ContiguousMemoryLayoutPolicy::new(ALIGNMENT);
        Self {
            memory,
            programs: HashMap::new(),
            workers,
            timestamps: TimestampProfiler::default(),
            utilities: Arc::new(ServerUtilities::new(properties, logger, (), layout)),
            failure: None,
        }
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        self.utilities.clone()
    }
}

impl ServerCommunication for CpuServer {
    const SERVER_COMM_ENABLED: bool = false;
}

impl ComputeServer for CpuServer {
    type Kernel = Kernel;
    type Info = ();
    type MemoryLayoutPolicy = ContiguousMemoryLayoutPolicy;
    type Storage = CpuStorage;

    fn logger(&self) -> Arc<ServerLogger> {
        self.utilities.logger.clone()
    }

    fn utilities(&self) -> Arc<ServerUtilities<Self>> {
        self.utilities.clone()
    }

    fn initialize_memory(&mut self, memory: ManagedMemoryHandle, size: u64, _: StreamId) {
        let bound = self.memory.reserve(size).and_then(|slice| self.memory.bind(slice, memory, 0));
        if let Err(error) = bound {
            self.failure.get_or_insert(error.into());
        }
    }

    fn read(&mut self, copies: Vec<CopyDescriptor>, _: StreamId) -> DynFut<Result<Vec<Bytes>, ServerError>> {
        let read = self.report().and_then(|()| {
            copies.iter().map(|copy| Ok(Bytes::from_bytes_vec(self.region(copy)?.to_vec()))).collect()
        });
        Box::pin(async { read })
    }

    fn write(&mut self, copies: Vec<(CopyDescriptor, Bytes)>, _: StreamId) {
        for (copy, data) in copies {
            self.attempt(|server| {
                server.region(&copy)?.copy_from_slice(&data);
                Ok(())
            });
        }
    }

    unsafe fn launch(
        &mut self,
        kernel: Kernel,
        count: CubeCount,
        arguments: KernelArguments,
        mode: ExecutionMode,
        _: StreamId,
    ) {
        // SAFETY: the caller's promise is passed on.
        self.attempt(|server| unsafe { server.run(kernel, count, arguments, mode) });
    }

    fn flush(&mut self, _: StreamId) -> Result<(), ServerError> {
        self.report()
    }

    fn sync(&mut self, _: StreamId) -> DynFut<Result<(), ServerError>> {
        let outcome = self.report();
        Box::pin(async { outcome })
    }

    fn get_resource(
        &mut self,
        binding: Binding,
        _: StreamId,
    ) -> Result<ManagedResource<CpuResource>, ServerError> {
        self.report()?;
        let resource = self.resource(&binding)?;
        Ok(ManagedResource::new(binding.memory, resource))
    }

    fn memory_usage(&mut self, _: StreamId) -> Result<MemoryUsage, ServerError> {
        Ok(self.memory.memory_usage())
    }

    fn memory_cleanup(&mut self, _: StreamId) {
        self.memory.cleanup(true);
    }

    fn allocation_mode(&mut self, mode: MemoryAllocationMode, _: StreamId) {
        self.memory.mode(mode);
    }

    fn start_profile(&mut self, _: StreamId) -> Result<ProfilingToken, ServerError> {
        Ok(self.timestamps.start())
    }

    fn end_profile(&mut self, _: StreamId, token: ProfilingToken) -> Result<ProfileDuration, ProfileError> {
        self.timestamps.stop(token)
    }
}
