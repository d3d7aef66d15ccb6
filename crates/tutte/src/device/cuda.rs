//! NVIDIA cards, through CUDA.

use cubecl::device::Device as _;
use cubecl::prelude::{ComputeClient, Runtime};
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use cubecl_cuda::{CudaDevice, CudaRuntime};
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT;
use cudarc::driver::sys::CUstream;
use cudarc::driver::{CudaContext, result};

use super::cache::{self, KernelCache};
use super::cuda_copy::{CudaCopier, reason};
use super::discover::Provider;
use super::driver::{
    Adapter, CommandQueue, Copied, Driver, DriverResult, Opened, configured, describe, submit_alone,
};
use super::portable::Launch;
use super::{Device, DeviceInfo, nvrtc};
use crate::{Error, Result};

pub(super) const PROVIDER: Provider = Provider { probe, open };

/// Lists the cards. cubecl panics without the driver, a card or NVRTC, so this checks for each first.
fn probe() -> DriverResult<Vec<Adapter>> {
    // SAFETY: this only loads NVIDIA's own library.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err("no NVIDIA driver was found; install it and the CUDA toolkit".to_owned());
    }
    let count = CudaContext::device_count()
        .map_err(|error| format!("the NVIDIA driver does not start: {}", reason(error)))?;
    if count == 0 {
        return Err("the NVIDIA driver sees no card".to_owned());
    }
    let compiler = nvrtc::load()?;
    let mut version = 0;
    // SAFETY: the driver is loaded, and writes one integer.
    unsafe { cudarc::driver::sys::cuDriverGetVersion(&mut version) }.result().map_err(reason)?;
    let adapter = |index| {
        let driver =
            format!("NVIDIA, for CUDA {}.{}, with NVRTC {compiler}", version / 1000, version % 1000 / 10);
        Ok(Adapter { name: result::device::get_name(result::device::get(index)?)?, driver, software: false })
    };
    (0..count).map(adapter).collect::<Result<_, _>>().map_err(reason)
}

fn open(index: usize, info: &DeviceInfo, stream: StreamId) -> DriverResult<Opened> {
    // This is the primary context, which cubecl takes too.
    let context = CudaContext::new(index).map_err(reason)?;
    let (_, memory) = result::mem_get_info().map_err(reason)?;
    let device = CudaDevice::new(index);
    let has_timeout = context.attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT).map_err(reason)?;
    let (client, cache) = KernelCache::around(cache::folder(), &info.toolchain(), "cuda/0.10.0/ptx", || {
        configured(CudaRuntime::client(&device), stream)
    });
    Ok(Opened {
        driver: Box::new(Cuda { client, cache, copier: CudaCopier::new(context) }),
        thread: device.to_id(),
        memory: Some(memory as u64),
        largest_buffer: u64::MAX,
        watchdog: has_timeout != 0,
    })
}

pub(crate) struct Cuda {
    client: ComputeClient<CudaRuntime>,
    cache: Option<KernelCache>,
    copier: CudaCopier,
}

impl Cuda {
    /// A buffer's address, once nothing on cubecl's stream uses it or has yet to allocate it.
    fn settled(&self, handle: &Handle) -> DriverResult<u64> {
        self.queue().sync()?;
        self.address(handle)
    }

    pub fn address(&self, handle: &Handle) -> DriverResult<u64> {
        Ok(self.client.get_resource(handle.clone()).map_err(describe)?.resource().ptr)
    }

    /// # Safety
    /// Both addresses start `bytes` of the card's memory, and `stream` is one of its streams.
    pub unsafe fn copy(&self, source: u64, target: u64, bytes: usize, stream: usize) -> DriverResult<()> {
        if bytes == 0 {
            return Ok(());
        }
        self.copier.context.bind_to_thread().map_err(reason)?;
        let stream = stream as CUstream;
        // SAFETY: the arguments are the caller's, and the copy is over before this returns.
        unsafe {
            result::memcpy_dtod_async(target, source, bytes, stream)
                .and_then(|()| result::stream::synchronize(stream))
        }
        .map_err(reason)
    }

    pub fn synchronize_context(&self) -> DriverResult<()> {
        self.copier.context.synchronize().map_err(reason)
    }
}

impl Device {
    /// Runs `call` on the device's thread, if this is a CUDA card.
    pub(crate) fn on_cuda<T: Send>(&self, call: impl FnOnce(&Cuda) -> DriverResult<T> + Send) -> Result<T> {
        let Some(cuda) = self.open.driver.as_cuda() else {
            let device = self.id().to_owned();
            return Err(Error::UnsupportedMethod { device, method: "an exchange of memory", lacks: "CUDA" });
        };
        self.exclusive(|| self.attempt(|_| call(cuda)))
    }
}

impl Driver for Cuda {
    fn queue(&self) -> &dyn CommandQueue {
        &self.client
    }

    fn as_cuda(&self) -> Option<&Cuda> {
        Some(self)
    }

    fn upload(&self, target: &Handle, bytes: &[u8]) -> Copied {
        // SAFETY: the buffer is live, idle and at least as long as `bytes`.
        unsafe { self.copier.upload(self.settled(target)?, bytes) }
    }

    fn download(&self, source: &Handle, bytes: &mut [u8]) -> Copied {
        // SAFETY: the buffer is live, idle and at least as long as `bytes`.
        unsafe { self.copier.download(self.settled(source)?, bytes) }
    }

    fn launch_new(&self, launch: Launch) -> DriverResult<()> {
        KernelCache::keeping(self.cache.as_ref(), || submit_alone(self.queue(), launch))
    }

    fn advice(&self) -> &'static str {
        "install a CUDA toolkit that knows this card and is no newer than its driver, or use `wgpu`"
    }

    fn free_memory(&self) -> Option<u64> {
        self.copier.context.bind_to_thread().ok()?;
        result::mem_get_info().ok().map(|(free, _)| free as u64)
    }
}
