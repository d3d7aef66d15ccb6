//! Vulkan, Metal and DirectX, through wgpu.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cubecl::device::Device as _;
use cubecl::future::block_on;
use cubecl::prelude::{ComputeClient, Runtime};
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use cubecl_wgpu::{WgpuDevice, WgpuRuntime, WgpuSetup};
use wgpu::DeviceType;

use super::adapters::{ADAPTERS, memory};
use super::discover::{Backend, DeviceInfo, Provider};
use super::driver::{Adapter, CommandQueue, Copied, Driver, DriverResult, Opened, configured, describe};
use super::wgpu_copy::{SHORT_READ, WgpuCopier};

pub(super) const PROVIDER: Provider = Provider { probe, open };

fn probe() -> DriverResult<Vec<Adapter>> {
    if ADAPTERS.1.is_empty() {
        let advice = match cfg!(windows) {
            true => "install your GPU's Vulkan driver, or for DirectX 12 put dxcompiler.dll on the PATH",
            false => {
                "install your GPU's Vulkan driver and the Vulkan loader (on Debian: mesa-vulkan-drivers, libvulkan1)"
            }
        };
        return Err(format!("no Vulkan, Metal or DirectX 12 adapter was found; {advice}"));
    }
    Ok(ADAPTERS.1.iter().map(described).collect())
}

fn described(adapter: &wgpu::Adapter) -> Adapter {
    let info = adapter.get_info();
    Adapter {
        name: format!("{} ({:?})", info.name, info.backend),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        software: info.device_type == DeviceType::Cpu,
    }
}

/// Requests the device here, as cubecl would, because cubecl panics on failure and keeps the queue.
fn open(index: usize, _: &DeviceInfo, stream: StreamId) -> DriverResult<Opened> {
    let (instance, adapter) = (ADAPTERS.0.clone(), ADAPTERS.1[index].clone());
    let request = wgpu::DeviceDescriptor {
        required_features: adapter.features()
            - wgpu::Features::MAPPABLE_PRIMARY_BUFFERS
            - wgpu::Features::all_experimental_mask(),
        required_limits: adapter.limits(),
        // Small blocks give our upload stages memory of their own. Were they to fill a shared block,
        // each submission would allocate and free another for its launches' arguments.
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let (device, queue) = block_on(adapter.request_device(&request)).map_err(|error| error.to_string())?;

    let reports = Arc::new(Reports::default());
    let (on_error, on_loss) = (reports.clone(), reports.clone());
    device.on_uncaptured_error(Arc::new(move |error| {
        let line = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        on_error.error.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(line);
    }));
    device.set_device_lost_callback(move |_, message| {
        on_loss.loss.get_or_init(|| format!("the device was lost: {message}"));
    });

    let backend = adapter.get_info().backend;
    let setup = WgpuSetup { instance, adapter, device: device.clone(), queue: queue.clone(), backend };
    let registered = cubecl_wgpu::init_device(setup, Default::default());
    let client = configured(WgpuRuntime::client(&registered), stream);
    let driver = Wgpu { client, copier: Some(WgpuCopier::new(device, queue)), reports };
    Ok(opened(driver, &registered, Some(&ADAPTERS.1[index])))
}

/// Without a known `adapter`, this takes the client's buffer limit, an unknown memory size and no watchdog.
fn opened(driver: Wgpu, device: &WgpuDevice, adapter: Option<&wgpu::Adapter>) -> Opened {
    let largest = match adapter.map(wgpu::Adapter::limits) {
        Some(limits) => limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        None => driver.client.properties().memory.max_page_size,
    };
    let software = adapter.is_none_or(|adapter| described(adapter).software);
    Opened {
        driver: Box::new(driver),
        thread: device.to_id(),
        memory: adapter.and_then(memory),
        largest_buffer: largest / 512 * 512,
        watchdog: !software,
    }
}

/// Opens `device` through the cubecl client that another user of cubecl has, or will get.
pub(super) fn adopt(device: &WgpuDevice, id: &str, stream: StreamId) -> DriverResult<(DeviceInfo, Opened)> {
    let client = configured(WgpuRuntime::client(device), stream);
    let (largest, shared) =
        (client.properties().memory.max_page_size, client.properties().hardware.max_shared_memory_size);
    // cubecl does not say which adapter it took. Of those with its limits, the last is the most modest.
    let adapter = ADAPTERS.1.iter().rfind(|adapter| {
        let limits = adapter.limits();
        limits.max_storage_buffer_binding_size == largest
            && limits.max_compute_workgroup_storage_size as usize == shared
    });
    let unknown = Adapter { name: "an unknown adapter".to_owned(), driver: String::new(), software: true };
    let Adapter { name, driver, software } = adapter.map_or(unknown, described);
    let opened = opened(Wgpu { client, copier: None, reports: Arc::default() }, device, adapter);
    Ok((DeviceInfo { id: id.to_owned(), name, backend: Backend::Wgpu, driver, software }, opened))
}

struct Wgpu {
    client: ComputeClient<WgpuRuntime>,
    /// None if another user of cubecl opened the device, and so keeps its queue.
    copier: Option<WgpuCopier>,
    reports: Arc<Reports>,
}

/// What wgpu reports through its callbacks.
#[derive(Default)]
struct Reports {
    /// The first error since `take_failure` was last called.
    error: Mutex<Option<String>>,
    /// A lost device stays lost.
    loss: OnceLock<String>,
}

impl Driver for Wgpu {
    fn queue(&self) -> &dyn CommandQueue {
        &self.client
    }

    fn upload(&self, target: &Handle, bytes: &[u8]) -> Copied {
        // A write goes ahead of the next submission, and launches that are not yet submitted may
        // still use this memory for the buffer that had it before.
        self.queue().flush()?;
        let target = self.client.get_resource(target.clone()).map_err(describe)?;
        let copier = self.copier.as_ref().ok_or_else(|| "its queue is not Tutte's".to_owned())?;
        copier.upload(&target.resource().buffer, target.resource().offset, bytes)
    }

    fn download(&self, source: &Handle, bytes: &mut [u8]) -> Copied {
        let Some(copier) = self.copier.as_ref().filter(|_| bytes.len() <= SHORT_READ) else {
            return Ok(self.queue().read_into(source, bytes)?);
        };
        self.queue().flush()?;
        let source = self.client.get_resource(source.clone()).map_err(describe)?;
        copier.download(&source.resource().buffer, source.resource().offset, bytes)
    }

    fn wait(&self) -> DriverResult<()> {
        match &self.copier {
            Some(copier) => self.queue().flush().and_then(|()| copier.wait()),
            None => self.queue().sync(),
        }
    }

    fn can_upload(&self) -> bool {
        self.copier.is_some()
    }

    fn free_memory(&self) -> Option<u64> {
        None
    }

    fn take_failure(&self) -> Option<String> {
        let error = self.reports.error.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.reports.loss.get().cloned().or(error)
    }
}
