//! What a backend provides, with its runtime's type erased.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cubecl::bytes::Bytes;
use cubecl::device::DeviceId;
use cubecl::future::block_on;
use cubecl::ir::DeviceProperties;
use cubecl::prelude::{ComputeClient, ExecutionMode, KernelTask, Runtime};
use cubecl::server::{Handle, ServerError};
use cubecl::stream_id::StreamId;
use cubecl::{MemoryAllocationMode, MemoryUsage};

use super::portable::Launch;

/// A value, or why there is none.
pub(super) type DriverResult<T> = Result<T, String>;

/// Why a copy failed.
pub(super) enum CopyFailure {
    /// The system refused a staging buffer of this many bytes. No data is damaged.
    #[cfg_attr(not(any(feature = "cuda", feature = "wgpu")), expect(dead_code))]
    NoStaging(usize),
    Other(String),
}

impl From<String> for CopyFailure {
    fn from(reason: String) -> Self {
        Self::Other(reason)
    }
}

pub(super) type Copied = Result<(), CopyFailure>;

/// A device as probing finds it.
pub(super) struct Adapter {
    pub driver: String,
    pub name: String,
    pub software: bool,
}

/// A device as its backend opened it.
pub(super) struct Opened {
    pub driver: Box<dyn Driver>,
    /// The id under which cubecl runs the client's thread.
    pub thread: DeviceId,
    pub memory: Option<u64>,
    pub largest_buffer: u64,
    /// Whether a watchdog may end a long kernel.
    pub watchdog: bool,
}

/// What differs between backends. Every call is made on the device's thread.
pub(super) trait Driver: Send + Sync {
    fn queue(&self) -> &dyn CommandQueue;

    #[cfg(feature = "cuda")]
    fn as_cuda(&self) -> Option<&super::cuda::Cuda> {
        None
    }

    /// Fills the start of a buffer, after all queued work. cubecl's own `create` copies the data
    /// twice on the host first, and reaches 0.5 GB/s.
    fn upload(&self, target: &Handle, bytes: &[u8]) -> Copied;

    /// Whether `upload` is available. If not, data goes through [`CommandQueue::create`].
    fn can_upload(&self) -> bool {
        true
    }

    /// Reads the start of a buffer, after all queued work.
    fn download(&self, source: &Handle, bytes: &mut [u8]) -> Copied {
        Ok(self.queue().read_into(source, bytes)?)
    }

    /// A buffer's address, on a device whose memory is the host's.
    fn host_address(&self, _handle: &Handle) -> DriverResult<Option<usize>> {
        Ok(None)
    }

    /// Waits for all queued work.
    fn wait(&self) -> DriverResult<()> {
        self.queue().sync()
    }

    /// The bytes that could still be allocated, if the driver tells.
    fn free_memory(&self) -> Option<u64>;

    /// Launches a kernel for the first time, on its own, so that a failure to compile it is returned.
    fn launch_new(&self, launch: Launch) -> DriverResult<()> {
        submit_alone(self.queue(), launch)
    }

    /// Advice for the user if no kernel runs.
    fn advice(&self) -> &'static str {
        "update the device's driver"
    }

    /// Takes a failure that the driver reported outside cubecl.
    fn take_failure(&self) -> Option<String> {
        None
    }
}

/// The part of a cubecl client that is the same on every runtime.
pub(super) trait CommandQueue {
    fn properties(&self) -> &DeviceProperties;
    fn allocate(&self, bytes: usize) -> Handle;
    fn create(&self, bytes: Vec<u8>) -> Handle;
    fn usage(&self) -> DriverResult<MemoryUsage>;
    fn release(&self) -> DriverResult<()>;
    fn submit(&self, launch: Launch);
    fn flush(&self) -> DriverResult<()>;
    fn sync(&self) -> DriverResult<()>;
    fn read_into(&self, handle: &Handle, bytes: &mut [u8]) -> DriverResult<()>;
}

impl<R: Runtime> CommandQueue for ComputeClient<R> {
    fn properties(&self) -> &DeviceProperties {
        self.properties()
    }

    fn allocate(&self, bytes: usize) -> Handle {
        self.empty(bytes)
    }

    fn create(&self, bytes: Vec<u8>) -> Handle {
        self.create(Bytes::from_bytes_vec(bytes))
    }

    fn usage(&self) -> DriverResult<MemoryUsage> {
        self.memory_usage().map_err(describe)
    }

    fn release(&self) -> DriverResult<()> {
        self.memory_cleanup();
        CommandQueue::sync(self)
    }

    fn submit(&self, launch: Launch) {
        let Launch { kernel, count, arguments, mode } = launch;
        let kernel = Box::new(KernelTask::<R::Compiler, _>::new(kernel));
        if mode == ExecutionMode::Unchecked {
            // SAFETY: an unchecked launch is recorded only through cubecl's unsafe `launch_unchecked`.
            unsafe { self.launch_unchecked(kernel, count, arguments) }
        } else {
            self.launch(kernel, count, arguments);
        }
    }

    fn flush(&self) -> DriverResult<()> {
        self.flush().map_err(describe)
    }

    fn sync(&self) -> DriverResult<()> {
        block_on(self.sync()).map_err(describe)
    }

    fn read_into(&self, handle: &Handle, bytes: &mut [u8]) -> DriverResult<()> {
        // A read alone returns stale data after a failed launch, so flush too. Flushing last spares wgpu a submission.
        let read = self.read_one(handle.clone()).map_err(describe);
        bytes.copy_from_slice(&CommandQueue::flush(self).and(read)?[..bytes.len()]);
        Ok(())
    }
}

pub(super) fn submit_alone(queue: &dyn CommandQueue, launch: Launch) -> DriverResult<()> {
    queue.submit(launch);
    queue.flush()
}

/// Sets a client up as Tutte uses it.
pub(super) fn configured<R: Runtime>(mut client: ComputeClient<R>, stream: StreamId) -> ComputeClient<R> {
    // SAFETY: every use of the client is made on the device's own thread, so one stream serves all
    // callers; by default each thread has its own and they race. The allocation mode touches only
    // that stream, and makes each allocation exact instead of a slice of a far larger page.
    unsafe {
        client.set_stream(stream);
        client.allocation_mode(MemoryAllocationMode::Persistent);
    }
    client
}

/// cubecl's message on one line, without its wrappers, backtrace and listing of the source.
pub(super) fn describe(error: ServerError) -> String {
    let text = match error {
        ServerError::ServerUnhealthy { mut errors, .. } if !errors.is_empty() => {
            return describe(errors.remove(0));
        }
        other => other.to_string(),
    };
    let cause = text.rsplit("Caused by:\n").next().unwrap_or_default();
    let lines =
        cause.lines().take_while(|line| !line.starts_with("Backtrace") && !line.starts_with("[Source]"));
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Turns a panic into an error: cubecl's code generators and allocators report failure that way.
pub(super) fn guarded<T>(call: impl FnOnce() -> DriverResult<T>) -> DriverResult<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("the runtime gave up: {}", text.unwrap_or("no reason given")))
    })
}

/// The size of the pieces that a large copy is cut into.
#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
pub(super) const PIECE: usize = 4 << 20;

/// Copies `pieces` on several threads, since one core cannot fill the bus.
#[cfg(any(feature = "cpu", feature = "cuda", feature = "wgpu"))]
pub(super) fn share_out<P>(
    pieces: impl ExactSizeIterator<Item = P> + Send,
    copy: impl Fn(&mut dyn Iterator<Item = P>) -> Copied + Sync,
) -> Copied {
    let outcomes = crate::device::threads::share_out(pieces, copy).into_iter();
    // One thread's lack of staging memory must not hide another's worse failure.
    let worst =
        outcomes.filter_map(Result::err).max_by_key(|failure| matches!(failure, CopyFailure::Other(_)));
    worst.map_or(Ok(()), Err)
}
