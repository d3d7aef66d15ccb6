//! AMD cards, through ROCm's HIP.

use std::ffi::CStr;

use cubecl::device::Device as _;
use cubecl::prelude::{ComputeClient, Runtime};
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use cubecl_hip::{AmdDevice, HipRuntime};
use cubecl_hip_sys as hip;

use super::discover::Provider;
use super::driver::{
    Adapter, Copied, Driver, Opened, Outcome, Queue, UNWATCHED_BUDGET, configured, describe,
};

pub(super) const PROVIDER: Provider = Provider { probe, open };

fn check(call: &str, status: hip::hipError_t) -> Outcome<()> {
    if status == hip::HIP_SUCCESS { Ok(()) } else { Err(format!("{call} returned HIP error {status}")) }
}

/// Any HIP call aborts the process if the libraries are missing, so look first.
fn probe() -> Outcome<Vec<Adapter>> {
    if !hip::is_available() {
        return Err(
            "HIP and hipRTC were not found; install ROCm, or use `wgpu`, which needs only the driver"
                .to_owned(),
        );
    }
    let mut count = 0;
    // SAFETY: HIP is loaded, and writes one integer.
    let status = unsafe { hip::hipGetDeviceCount(&mut count) };
    if status != hip::HIP_SUCCESS || count == 0 {
        return Err("ROCm sees no card; install the amdgpu driver and join the `render` group".to_owned());
    }
    let mut version = 0;
    // SAFETY: as above.
    check("hipDriverGetVersion", unsafe { hip::hipDriverGetVersion(&mut version) })?;
    let adapter = |index| {
        let mut name = [0u8; 256];
        // SAFETY: HIP writes at most the length given, which leaves a final zero.
        check("hipDeviceGetName", unsafe { hip::hipDeviceGetName(name.as_mut_ptr().cast(), 255, index) })?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
        Ok(Adapter { name, driver: format!("HIP {version}"), software: false })
    };
    (0..count).map(adapter).collect()
}

/// The free and the total bytes of a card, which becomes this thread's current one.
fn memory(index: usize) -> Outcome<(u64, u64)> {
    let (mut free, mut total) = (0, 0);
    // SAFETY: HIP is loaded, and writes two integers.
    unsafe {
        check("hipSetDevice", hip::hipSetDevice(index as i32))?;
        check("hipMemGetInfo", hip::hipMemGetInfo(&mut free, &mut total))?;
    }
    Ok((free as u64, total as u64))
}

fn open(index: usize, stream: StreamId) -> Outcome<Opened> {
    let (_, total) = memory(index)?;
    let device = AmdDevice::new(index);
    Ok(Opened {
        driver: Box::new(Rocm { client: configured(HipRuntime::client(&device), stream), index }),
        thread: device.to_id(),
        memory: Some(total),
        largest_buffer: u64::MAX,
        launch_budget: UNWATCHED_BUDGET,
    })
}

struct Rocm {
    client: ComputeClient<HipRuntime>,
    index: usize,
}

impl Driver for Rocm {
    fn queue(&self) -> &dyn Queue {
        &self.client
    }

    fn upload(&self, target: &Handle, bytes: &[u8]) -> Copied {
        self.queue().sync()?;
        let address = self.client.get_resource(target.clone()).map_err(describe)?.resource().ptr;
        // SAFETY: the buffer is live, idle and at least as long as `bytes`, which HIP only reads.
        unsafe {
            check(
                "hipMemcpyHtoD",
                hip::hipMemcpyHtoD(address, bytes.as_ptr().cast_mut().cast(), bytes.len()),
            )?;
            check("hipDeviceSynchronize", hip::hipDeviceSynchronize())?;
        }
        Ok(())
    }

    fn free_memory(&self) -> Option<u64> {
        memory(self.index).ok().map(|(free, _)| free)
    }
}
