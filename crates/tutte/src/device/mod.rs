//! Devices. Only this module names a runtime.

mod activity;
#[cfg(feature = "wgpu")]
mod adapters;
pub(crate) mod argument;
mod bounds;
mod buffer;
#[cfg(any(feature = "cuda", feature = "rocm"))]
mod cache;
#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
#[cfg(feature = "cuda")]
mod cuda_copy;
mod discover;
mod driver;
mod launch;
mod memory;
#[cfg(feature = "cuda")]
mod nvrtc;
mod pace;
mod portable;
#[cfg(feature = "rocm")]
mod rocm;
mod share;
mod small;
pub(crate) mod threads;
mod tuning;
mod turn;
#[cfg(feature = "wgpu")]
mod wgpu;
#[cfg(feature = "wgpu")]
mod wgpu_copy;

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use cubecl::prelude::{ComputeClient, KernelDefinition, KernelId};
use cubecl::stream_id::StreamId;
use tutte_kernels::device::tile::CubeShape;

pub use self::activity::Activity;
use self::activity::Counters;
pub(crate) use self::buffer::{Buffer, MAX_ELEMENTS};
pub use self::discover::{Backend, DeviceInfo};
use self::driver::{Driver, guarded};
use self::launch::Variant;
pub(crate) use self::launch::run;
use self::memory::MemoryStats;
pub use self::memory::MemoryUse;
pub(crate) use self::memory::{Allocation, BudgetGuard};
pub(crate) use self::pace::Paced;
use self::pace::Pacing;
pub use self::portable::Portable;
use self::turn::DeviceThread;
use crate::{ElementType, Error, Result};

/// The CPU or a GPU, chosen at run time.
///
/// A `Device` is a cheap handle that threads can share; their work runs in turn. A device stays
/// open, with its compiled kernels, until the process ends. It still works after a call on it has run out of
/// memory, been cancelled or refused its input.
///
/// ```
/// use tutte::{Device, Error, Tensor};
///
/// let device = Device::auto()?.with_memory_limit(1 << 20);
/// assert!(matches!(Tensor::<f32>::zeros(&device, &[1 << 20]), Err(Error::OutOfMemory { .. })));
/// assert_eq!(Tensor::from_slice(&device, &[7u32])?.to_vec()?, [7]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    open: &'static Open,
    settings: Settings,
}

/// What differs between handles to one device.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    check_bounds: bool,
    memory_limit: u64,
    /// The most units that a cube gets.
    units: usize,
    pub planes: bool,
    pub hides_f64: bool,
    pub observer: Option<fn(&dyn Fn() -> KernelDefinition)>,
}

/// An open device.
struct Open {
    info: DeviceInfo,
    limits: Limits,
    /// The number of host threads, cached because the query is slow.
    threads: usize,
    driver: Box<dyn Driver>,
    thread: DeviceThread,
    /// Records launches, on the thread that also serves the driver's client.
    portable: ComputeClient<Portable>,
    /// The one stream of all threads. No other device has its number, so it also marks our buffers.
    stream: StreamId,
    /// The kernel variants that have launched, observed or not.
    variants: Mutex<HashMap<(KernelId, bool), Variant>>,
    /// The streams of other cubecl users whose buffers this device has borrowed.
    lenders: Mutex<Vec<StreamId>>,
    memory_stats: MemoryStats,
    counters: Counters,
    pacing: Pacing,
    /// Whether work has been queued since the device was last waited for.
    busy: AtomicBool,
    /// A failure found after its launch had returned. It may have damaged any caller's data, so every later read fails
    /// too.
    broken: OnceLock<String>,
}

/// A device's shape and sizes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The units that Tutte gives a cube: 1 on the CPU.
    pub units: usize,
    /// The least width of a plane (a warp, wave or subgroup).
    pub plane: usize,
    /// The bytes of memory, if the driver tells.
    pub memory: Option<u64>,
    /// The bytes of the largest buffer.
    pub largest_buffer: u64,
    /// The loop iterations that one unit may run in one launch.
    pub launch_budget: u64,
    /// Whether it has 64-bit atomics.
    pub wide_atomics: bool,
    /// The bytes of shared memory that a cube may have.
    pub shared_memory: usize,
    /// Whether a watchdog may reset it during a long launch, as it may any GPU that can drive a display.
    pub watchdog: bool,
}

impl Device {
    /// The id to open this device by, such as `cuda:0`.
    pub fn id(&self) -> &str {
        &self.open.info.id
    }

    /// The device's id, name and backend.
    pub fn info(&self) -> &DeviceInfo {
        &self.open.info
    }

    /// The device's shape and sizes.
    pub fn limits(&self) -> Limits {
        self.open.limits
    }

    /// Whether tensors of this type can live here.
    pub fn supports(&self, element: ElementType) -> bool {
        let is_listed =
            |element: ElementType| self.open.driver.queue().properties().supports_type(element.storage());
        match (element, self.info().backend) {
            (ElementType::F64, _) if self.settings.hides_f64 => false,
            // cubecl does not advertise f64 on these backends, although it works.
            (ElementType::F64, Backend::Cuda | Backend::Rocm) => true,
            // Kernels also read an f64 as its bits, which needs u64.
            (ElementType::F64, _) => is_listed(element) && is_listed(ElementType::U64),
            _ => is_listed(element),
        }
    }

    /// A handle whose kernels check every index. On the CPU, an index out of bounds is then an error
    /// that names the kernel; GPUs only skip or clamp it.
    #[must_use]
    pub fn with_bounds_checks(&self) -> Self {
        self.with_settings(|settings| settings.check_bounds = true)
    }

    /// A handle that refuses to take Tutte's live memory on the device past `bytes`.
    #[must_use]
    pub fn with_memory_limit(&self, bytes: u64) -> Self {
        self.with_settings(|settings| settings.memory_limit = bytes)
    }

    /// Waits until all queued work has finished.
    pub fn synchronize(&self) -> Result<()> {
        if !self.open.busy.load(Ordering::Acquire) && self.open.broken.get().is_none() {
            return Ok(());
        }
        self.exclusive(|| {
            self.unless_broken(|driver| driver.wait())
                .map(|()| self.open.busy.store(false, Ordering::Release))
        })
    }

    pub(crate) fn with_settings(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut device = self.clone();
        change(&mut device.settings);
        device
    }

    pub(crate) fn shape(&self) -> CubeShape {
        let units = self.limits().units.min(self.settings.units);
        let plane = if self.settings.planes { self.limits().plane.min(units) } else { 1 };
        CubeShape::new(units, plane, self.items())
    }

    /// A handle whose cubes have at most `units`, a power of two.
    pub(crate) fn with_units(&self, units: usize) -> Self {
        self.with_settings(|settings| settings.units = units)
    }

    pub(crate) fn require(&self, element: ElementType) -> Result<()> {
        if self.supports(element) {
            return Ok(());
        }
        Err(Error::UnsupportedType { device: self.id().to_owned(), element })
    }

    pub(crate) fn require_wide_atomics(&self, method: &'static str) -> Result<()> {
        if self.limits().wide_atomics {
            return Ok(());
        }
        Err(Error::UnsupportedMethod { device: self.id().to_owned(), method, lacks: "64-bit atomics" })
    }

    /// Refuses a tensor of another device.
    pub(crate) fn require_same(&self, other: &Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        Err(Error::WrongDevice { expected: self.id().to_owned(), found: other.id().to_owned() })
    }

    /// Runs `task` on the device's own thread, where calls into cubecl happen at once and in order.
    pub(crate) fn exclusive<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        self.open.thread.run(task)
    }

    /// Runs a driver call whose failure concerns only its caller. Call it inside `exclusive`.
    fn attempt<T>(&self, call: impl FnOnce(&dyn Driver) -> driver::DriverResult<T>) -> Result<T> {
        let driver = &*self.open.driver;
        let outcome = guarded(|| call(driver));
        driver.take_failure().map_or(outcome, Err).map_err(|reason| self.failure(reason))
    }

    /// Runs a driver call that waits for earlier work, which may be any thread's. A failure breaks the device for good.
    fn unless_broken<T>(&self, call: impl FnOnce(&dyn Driver) -> driver::DriverResult<T>) -> Result<T> {
        if let Some(reason) = self.open.broken.get() {
            return Err(self.failure(reason.clone()));
        }
        self.attempt(call).inspect_err(|error| {
            self.open.broken.get_or_init(|| format!("it is unusable after an earlier failure ({error})"));
        })
    }

    fn failure(&self, reason: String) -> Error {
        Error::DeviceFailed { device: self.id().to_owned(), reason }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.open, other.open)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.id())
    }
}
