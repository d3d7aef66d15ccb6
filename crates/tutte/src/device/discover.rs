//! Finding, choosing and opening devices.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use cubecl::ir::features::Plane;
use cubecl::stream_id::StreamId;
use tutte_kernels::device::probe;

use super::driver::{Adapter, DriverResult, Opened, guarded};
use super::portable::Portable;
use super::turn::DeviceThread;
use super::{Device, Limits, Open, Settings};
use crate::device::{Buffer, run};
use crate::{ElementType, Error, Result};

/// The most arrays that a kernel binds, beside the buffer of its scalars.
const MOST_ARRAYS: u32 = 15;

/// The loop iterations of a unit in one launch. Mesa's software Vulkan silently ends a kernel's loops after 65,535,
/// shared by 8 lanes, and a display's watchdog resets the GPU after two seconds.
const SOFTWARE_BUDGET: u64 = 65_535 / 8;
const WATCHED_BUDGET: u64 = 1 << 18;
const UNWATCHED_BUDGET: u64 = 1 << 28;

/// A way to reach devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The host's cores.
    Cpu,
    /// NVIDIA cards.
    Cuda,
    /// AMD cards.
    Rocm,
    /// Vulkan, Metal and DirectX.
    Wgpu,
}

/// A device that a backend has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What to pass to [`Device::open`], such as `cpu` or `wgpu:1`.
    pub id: String,
    /// The device's name, as its maker gives it.
    pub name: String,
    /// The backend that reaches the device.
    pub backend: Backend,
    /// Its driver and that driver's version, in words for people.
    pub driver: String,
    /// Whether it is a GPU emulated on the CPU, which is good only for tests.
    pub software: bool,
}

impl DeviceInfo {
    /// What a compiled kernel depends on, beside its source.
    pub(super) fn toolchain(&self) -> String {
        format!("{}; {}", self.name, self.driver)
    }
}

/// How to probe a backend and open its devices.
pub(super) struct Provider {
    pub probe: fn() -> DriverResult<Vec<Adapter>>,
    pub open: fn(usize, &DeviceInfo, StreamId) -> DriverResult<Opened>,
}

impl Backend {
    /// Every backend, in the order that [`Device::auto`] prefers.
    pub const ALL: &[Self] = &[Self::Cuda, Self::Rocm, Self::Wgpu, Self::Cpu];

    /// This backend's devices, or an error that says what to install.
    pub fn devices(self) -> Result<Vec<DeviceInfo>> {
        let adapters = self.provider().and_then(|provider| guarded(provider.probe));
        let adapters = adapters.map_err(|reason| Error::Unavailable { device: self.to_string(), reason })?;
        let describe = |(index, Adapter { name, driver, software })| {
            let id = if self == Self::Cpu { self.to_string() } else { format!("{self}:{index}") };
            DeviceInfo { id, name, backend: self, driver, software }
        };
        Ok(adapters.into_iter().enumerate().map(describe).collect())
    }

    fn provider(self) -> DriverResult<Provider> {
        match self {
            #[cfg(feature = "cpu")]
            Self::Cpu => Ok(super::cpu::PROVIDER),
            #[cfg(feature = "cuda")]
            Self::Cuda => Ok(super::cuda::PROVIDER),
            #[cfg(feature = "rocm")]
            Self::Rocm => Ok(super::rocm::PROVIDER),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => Ok(super::wgpu::PROVIDER),
            #[allow(unreachable_patterns, reason = "it depends on the features")]
            _ => Err(format!("this build lacks it; build with `--features {self}`")),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

static OPEN: Mutex<Vec<Device>> = Mutex::new(Vec::new());

impl Device {
    /// Every device that was found. [`Backend::devices`] says why a backend has none.
    pub fn list() -> Vec<DeviceInfo> {
        Backend::ALL.iter().flat_map(|backend| backend.devices().unwrap_or_default()).collect()
    }

    /// The best real GPU that can run every algorithm (CUDA, then ROCm, then wgpu), else the CPU.
    ///
    /// That GPU has i64, but may lack f64, as a Mac's does. For tensors of f64, use [`auto_where`](Self::auto_where).
    pub fn auto() -> Result<Self> {
        Self::auto_where(|_| true)
    }

    /// As [`auto`](Self::auto), among the GPUs that `suits` accepts.
    ///
    /// ```
    /// use tutte::{Device, ElementType, Tensor};
    ///
    /// let device = Device::auto_where(|gpu| gpu.supports(ElementType::F64))?;
    /// assert_eq!(Tensor::from_slice(&device, &[0.1f64])?.to_vec()?, [0.1]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn auto_where(suits: impl Fn(&Self) -> bool) -> Result<Self> {
        let gpus = Backend::ALL.iter().filter(|&&backend| backend != Backend::Cpu);
        let mut real =
            gpus.flat_map(|backend| backend.devices().unwrap_or_default()).filter(|gpu| !gpu.software);
        real.find_map(|gpu| {
            Self::open(&gpu.id).ok().filter(|gpu| gpu.supports(ElementType::I64) && suits(gpu))
        })
        .map_or_else(Self::cpu, Ok)
    }

    /// The host's cores.
    pub fn cpu() -> Result<Self> {
        Self::open("cpu")
    }

    /// The device that the environment variable `TUTTE_DEVICE` names, else [`auto`](Self::auto).
    pub fn from_env() -> Result<Self> {
        let name = std::env::var_os("TUTTE_DEVICE").filter(|name| !name.is_empty());
        name.map_or_else(Self::auto, |name| Self::open(&name.to_string_lossy()))
    }

    /// Opens `auto`, `cpu`, `cuda[:N]`, `rocm[:N]` or `wgpu[:N]`. A device that is named is used or
    /// the call fails; `wgpu` may be a software adapter. A GPU opens only if it compiles and runs a small kernel.
    pub fn open(name: &str) -> Result<Self> {
        let lowercase = name.trim().to_lowercase();
        if lowercase == "auto" {
            return Self::auto();
        }
        // Match open ids before parsing: a device shared with another user of cubecl has an id of another form.
        if let Some(open) =
            OPEN.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|open| open.id() == lowercase)
        {
            return Ok(open.clone());
        }
        let (word, index) = lowercase.split_once(':').unwrap_or((&lowercase, "0"));
        let backend = Backend::ALL.iter().find(|backend| backend.to_string() == word);
        let (Some(&backend), Ok(index)) = (backend, index.parse::<usize>()) else {
            return Err(Error::UnknownDevice { name: name.to_owned() });
        };
        let unavailable = |reason| Error::Unavailable { device: name.to_owned(), reason };
        let found = backend.devices()?;
        let Some(info) = found.get(index) else {
            let ids: Vec<_> = found.iter().map(|info| info.id.as_str()).collect();
            return Err(unavailable(format!("this backend has only {}", ids.join(", "))));
        };

        Self::open_once(&info.id, |stream| {
            Ok((info.clone(), (backend.provider()?.open)(index, info, stream)?))
        })
    }

    /// The device with this id. Calls `open` only if it is not open yet.
    pub(super) fn open_once(
        id: &str,
        open: impl FnOnce(StreamId) -> DriverResult<(DeviceInfo, Opened)>,
    ) -> Result<Self> {
        let mut all = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(device) = all.iter().find(|device| device.id() == id) {
            return Ok(device.clone());
        }
        // cubecl numbers the threads' own streams from zero, so ours count down from the top.
        static NEXT_STREAM: AtomicU32 = AtomicU32::new(u32::MAX);
        let stream = StreamId { value: NEXT_STREAM.fetch_sub(1, Ordering::Relaxed).into() };
        let unavailable = |reason| Error::Unavailable { device: id.to_owned(), reason };
        let (info, opened) = guarded(|| open(stream)).map_err(unavailable)?;
        let device = Self::new(info, opened, stream);
        if device.info().backend != Backend::Cpu {
            device.self_test().map_err(unavailable)?;
        }
        all.push(device.clone());
        Ok(device)
    }

    /// Refuses a GPU that binds too few buffers, or that fails to run a small test kernel.
    fn self_test(&self) -> DriverResult<()> {
        let arrays = self.open.driver.queue().properties().hardware.max_bindings;
        if arrays < MOST_ARRAYS {
            return Err(format!(
                "it binds {} buffers to a kernel, and Tutte needs {}",
                arrays + 1,
                MOST_ARRAYS + 1
            ));
        }
        let inverted = self.exclusive(|| {
            let word = Buffer::from_slice(self, &[0x5eed_u32])?;
            run!(self, 1, probe::invert_word(word.arg())).and_then(|()| word.to_vec::<u32>())
        });
        self.reset_peak_memory();
        let cause = match inverted {
            Ok(word) if word == [!0x5eed] => return Ok(()),
            Ok(_) => "a wrong result".to_owned(),
            Err(Error::DeviceFailed { reason, .. }) => reason,
            Err(other) => return Err(other.to_string()),
        };
        Err(format!(
            "it runs no kernel ({}: {cause}); {}",
            self.info().toolchain(),
            self.open.driver.advice()
        ))
    }

    fn new(info: DeviceInfo, opened: Opened, stream: StreamId) -> Self {
        let Opened { driver, thread, memory, largest_buffer, watchdog } = opened;
        let properties = driver.queue().properties();
        let hardware = &properties.hardware;
        // A kernel may take 128 bytes of shared memory for each unit.
        let units =
            (hardware.max_units_per_cube as usize).min(hardware.max_shared_memory_size / 128).min(256);
        let units = 1 << units.max(1).ilog2();
        let limits = Limits {
            units,
            plane: (hardware.plane_size_min as usize).clamp(1, units),
            memory,
            largest_buffer,
            launch_budget: match (info.software, watchdog) {
                (true, _) => SOFTWARE_BUDGET,
                (false, true) => WATCHED_BUDGET,
                (false, false) => UNWATCHED_BUDGET,
            },
            // WGSL has no 64-bit atomics.
            wide_atomics: info.backend != Backend::Wgpu,
            shared_memory: hardware.max_shared_memory_size,
            watchdog,
        };
        let planes = properties.features.plane.contains(Plane::Ops);
        let open = Open {
            thread: DeviceThread::new(thread, info.backend != Backend::Cpu && !info.software),
            info,
            limits,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            driver,
            portable: Portable::client_on(thread),
            stream,
            variants: Mutex::default(),
            lenders: Mutex::default(),
            memory_stats: Default::default(),
            counters: Default::default(),
            pacing: Default::default(),
            busy: Default::default(),
            broken: OnceLock::new(),
        };
        let settings = Settings {
            check_bounds: false,
            memory_limit: u64::MAX,
            units,
            planes,
            hides_f64: false,
            observer: None,
        };
        Self { open: Box::leak(Box::new(open)), settings }
    }

    /// The id of the open device whose buffers carry `stream`.
    pub(super) fn owner_of(stream: StreamId) -> String {
        let open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        let owner = open.iter().find(|device| device.open.stream == stream);
        owner.map_or("a client outside Tutte", Self::id).to_owned()
    }
}
