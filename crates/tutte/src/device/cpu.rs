//! The host's cores, through `tutte-cpu`.

use cubecl::device::Device as _;
use cubecl::prelude::{ComputeClient, Runtime};
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use tutte_cpu::{CpuDevice, CpuResource, CpuRuntime};

use super::discover::{DeviceInfo, Provider};
use super::driver::{
    Adapter, CommandQueue, Copied, Driver, DriverResult, Opened, PIECE, configured, describe, share_out,
};

pub(super) const PROVIDER: Provider = Provider { probe, open };

fn probe() -> DriverResult<Vec<Adapter>> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok(vec![Adapter {
        name: format!("{} processor, {cores} threads", std::env::consts::ARCH),
        driver: "Cranelift".to_owned(),
        software: false,
    }])
}

fn open(_: usize, _: &DeviceInfo, stream: StreamId) -> DriverResult<Opened> {
    Ok(Opened {
        driver: Box::new(Cpu(configured(CpuRuntime::client(&CpuDevice), stream))),
        thread: CpuDevice.to_id(),
        memory: Some(tutte_cpu::total_memory()),
        largest_buffer: u64::MAX,
        watchdog: false,
    })
}

struct Cpu(ComputeClient<CpuRuntime>);

impl Cpu {
    fn with_bytes(&self, handle: &Handle, task: impl FnOnce(&mut [u8]) -> Copied) -> Copied {
        let CpuResource { pointer, bytes } =
            *self.0.get_resource(handle.clone()).map_err(describe)?.resource();
        // SAFETY: the handle keeps the buffer alive, and no kernel runs while we hold the device's thread.
        task(unsafe { std::slice::from_raw_parts_mut(pointer, bytes) })
    }
}

fn copy(source: &[u8], target: &mut [u8]) -> Copied {
    share_out(source.chunks(PIECE).zip(target.chunks_mut(PIECE)), |pieces| {
        pieces.for_each(|(source, target)| target.copy_from_slice(source));
        Ok(())
    })
}

impl Driver for Cpu {
    fn queue(&self) -> &dyn CommandQueue {
        &self.0
    }

    fn upload(&self, target: &Handle, bytes: &[u8]) -> Copied {
        self.with_bytes(target, |buffer| copy(bytes, &mut buffer[..bytes.len()]))
    }

    fn download(&self, source: &Handle, bytes: &mut [u8]) -> Copied {
        self.with_bytes(source, |buffer| copy(&buffer[..bytes.len()], bytes))
    }

    fn host_address(&self, handle: &Handle) -> DriverResult<Option<usize>> {
        Ok(Some(self.0.get_resource(handle.clone()).map_err(describe)?.resource().pointer as usize))
    }

    fn free_memory(&self) -> Option<u64> {
        Some(tutte_cpu::available_memory())
    }
}
