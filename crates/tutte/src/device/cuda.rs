//! NVIDIA cards, through CUDA.

use cubecl::device::Device as _;
use cubecl::prelude::{ComputeClient, Runtime};
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use cubecl_cuda::{CudaDevice, CudaRuntime};
use cudarc::driver::{CudaContext, result};

use super::cuda_copy::{Copier, reason};
use super::discover::Provider;
use super::driver::{
    Adapter, Copied, Driver, Opened, Outcome, Queue, UNWATCHED_BUDGET, configured, describe,
};

pub(super) const PROVIDER: Provider = Provider { probe, open };

/// cubecl panics if any of these is missing, so look first.
fn probe() -> Outcome<Vec<Adapter>> {
    // SAFETY: this only loads NVIDIA's own library.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err("no NVIDIA driver was found; install it and the CUDA toolkit".to_owned());
    }
    let count = CudaContext::device_count()
        .map_err(|error| format!("the NVIDIA driver does not start: {}", reason(error)))?;
    if count == 0 {
        return Err("the NVIDIA driver sees no card".to_owned());
    }
    // SAFETY: as above.
    if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
        return Err(
            "NVRTC was not found; install the CUDA toolkit, or use `wgpu`, which needs only the driver"
                .to_owned(),
        );
    }
    if !cubecl_cuda::install::cuda_path().is_some_and(|path| path.join("include/cuda_runtime.h").exists()) {
        return Err(
            "the CUDA headers were not found; install the CUDA toolkit or set CUDA_PATH, or use `wgpu`"
                .to_owned(),
        );
    }
    let mut version = 0;
    // SAFETY: the driver is loaded, and writes one integer.
    unsafe { cudarc::driver::sys::cuDriverGetVersion(&mut version) }.result().map_err(reason)?;
    let adapter = |index| {
        let driver = format!("NVIDIA, for CUDA {}.{}", version / 1000, version % 1000 / 10);
        Ok(Adapter { name: result::device::get_name(result::device::get(index)?)?, driver, software: false })
    };
    (0..count).map(adapter).collect::<Result<_, _>>().map_err(reason)
}

fn open(index: usize, stream: StreamId) -> Outcome<Opened> {
    // This is the primary context, which cubecl takes too.
    let context = CudaContext::new(index).map_err(reason)?;
    let (_, memory) = result::mem_get_info().map_err(reason)?;
    let device = CudaDevice::new(index);
    let client = configured(CudaRuntime::client(&device), stream);
    Ok(Opened {
        driver: Box::new(Cuda { client, copier: Copier::new(context) }),
        thread: device.to_id(),
        memory: Some(memory as u64),
        largest_buffer: u64::MAX,
        launch_budget: UNWATCHED_BUDGET,
    })
}

struct Cuda {
    client: ComputeClient<CudaRuntime>,
    copier: Copier,
}

impl Cuda {
    /// A buffer's address, once nothing on cubecl's stream uses it or has yet to allocate it.
    fn settled(&self, handle: &Handle) -> Outcome<u64> {
        self.queue().sync()?;
        Ok(self.client.get_resource(handle.clone()).map_err(describe)?.resource().ptr)
    }
}

impl Driver for Cuda {
    fn queue(&self) -> &dyn Queue {
        &self.client
    }

    fn upload(&self, target: &Handle, bytes: &[u8]) -> Copied {
        // SAFETY: the buffer is live, idle and at least as long as `bytes`.
        unsafe { self.copier.upload(self.settled(target)?, bytes) }
    }

    fn download(&self, source: &Handle, bytes: &mut [u8]) -> Copied {
        // SAFETY: as above.
        unsafe { self.copier.download(self.settled(source)?, bytes) }
    }

    fn free_memory(&self) -> Option<u64> {
        self.copier.context.bind_to_thread().ok()?;
        result::mem_get_info().ok().map(|(free, _)| free as u64)
    }
}
