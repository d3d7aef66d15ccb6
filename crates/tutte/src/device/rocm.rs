//! AMD cards, through ROCm's HIP.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::process::Command;

use cubecl::device::Device as _;
use cubecl::prelude::{ComputeClient, Runtime};
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use cubecl_cpp::hip::arch::AMDArchitecture;
use cubecl_cpp::shared::Architecture;
use cubecl_hip::{AmdDevice, HipRuntime};
use cubecl_hip_sys as hip;

use super::cache::{self, KernelCache};
use super::discover::{DeviceInfo, Provider};
use super::driver::{
    Adapter, CommandQueue, Copied, Driver, DriverResult, Opened, configured, describe, submit_alone,
};
use super::portable::Launch;

pub(super) const PROVIDER: Provider = Provider { probe, open };

fn check(call: &str, status: hip::hipError_t) -> DriverResult<()> {
    if status == hip::HIP_SUCCESS { Ok(()) } else { Err(format!("{call} returned HIP error {status}")) }
}

/// Lists the cards. Any HIP call aborts the process if the libraries are missing, so this checks for them first.
fn probe() -> DriverResult<Vec<Adapter>> {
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
    require_hipconfig("hipconfig")?;
    let mut version = 0;
    // SAFETY: HIP is loaded, and writes one integer.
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

/// cubecl runs `hipconfig` to find the headers at each compile, and panics if it is missing or complains.
fn require_hipconfig(program: &str) -> DriverResult<()> {
    let complaint = match Command::new(program).arg("-p").output() {
        Ok(output) if output.status.success() && output.stderr.is_empty() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(format!("hipconfig does not run ({complaint}); put ROCm's `bin` folder on the PATH, or use `wgpu`"))
}

/// cubecl asserts that it knows the width of the architecture's planes. `name` is such as `gfx90a:xnack-`.
fn require_known_architecture(name: &str, plane: u32) -> DriverResult<()> {
    let name = name.split(':').next().unwrap_or_default();
    if AMDArchitecture::parse(name)?.warp_size() == plane {
        return Ok(());
    }
    Err(format!("cubecl cannot compile for {name}; use `wgpu`, which needs only the driver"))
}

fn properties(index: usize) -> DriverResult<hip::hipDeviceProp_tR0600> {
    let mut facts = MaybeUninit::zeroed();
    // SAFETY: HIP is loaded, and fills the struct if it succeeds.
    unsafe {
        check("hipGetDeviceProperties", hip::hipGetDevicePropertiesR0600(facts.as_mut_ptr(), index as i32))?;
        Ok(facts.assume_init())
    }
}

/// The free and the total bytes of a card, which becomes this thread's current one.
fn memory(index: usize) -> DriverResult<(u64, u64)> {
    let (mut free, mut total) = (0, 0);
    // SAFETY: HIP is loaded, and writes two integers.
    unsafe {
        check("hipSetDevice", hip::hipSetDevice(index as i32))?;
        check("hipMemGetInfo", hip::hipMemGetInfo(&mut free, &mut total))?;
    }
    Ok((free as u64, total as u64))
}

fn open(index: usize, info: &DeviceInfo, stream: StreamId) -> DriverResult<Opened> {
    let facts = properties(index)?;
    let architecture =
        CStr::from_bytes_until_nul(bytemuck::cast_slice(&facts.gcnArchName)).unwrap_or_default();
    require_known_architecture(&architecture.to_string_lossy(), facts.warpSize as u32)?;
    let (_, total) = memory(index)?;
    let device = AmdDevice::new(index);
    let (client, cache) =
        KernelCache::around(cache::folder(), &info.toolchain(), "hip/0.10.0/hip-kernel", || {
            configured(HipRuntime::client(&device), stream)
        });
    Ok(Opened {
        driver: Box::new(Rocm { client, cache, index }),
        thread: device.to_id(),
        memory: Some(total),
        largest_buffer: u64::MAX,
        watchdog: facts.kernelExecTimeoutEnabled != 0,
    })
}

struct Rocm {
    client: ComputeClient<HipRuntime>,
    cache: Option<KernelCache>,
    index: usize,
}

impl Driver for Rocm {
    fn queue(&self) -> &dyn CommandQueue {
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

    fn launch_new(&self, launch: Launch) -> DriverResult<()> {
        KernelCache::keeping(self.cache.as_ref(), || submit_alone(self.queue(), launch))
    }

    fn advice(&self) -> &'static str {
        "install a ROCm that knows this card, or use `wgpu`"
    }

    fn free_memory(&self) -> Option<u64> {
        memory(self.index).ok().map(|(free, _)| free)
    }
}

#[test]
fn what_would_make_cubecl_panic_is_refused() {
    assert!(require_hipconfig("no-such-hipconfig").unwrap_err().contains("on the PATH"));
    for name in ["gfx906:sramecc+:xnack-", "gfx90c", "gfx950"] {
        assert!(require_known_architecture(name, 64).unwrap_err().contains(&name[..6]));
    }
    assert_eq!(require_known_architecture("gfx90a:xnack-", 64), Ok(()));
    assert_eq!(require_known_architecture("gfx1100", 32), Ok(()));
}
