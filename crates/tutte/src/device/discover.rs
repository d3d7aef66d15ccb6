//! Finding, choosing and opening devices.

use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};

use cubecl::ir::features::Plane;
use cubecl::stream_id::StreamId;

use super::driver::{Adapter, Opened, Outcome, guarded};
use super::portable::Portable;
use super::{Device, Limits, Open, Settings};
use crate::tuning::Tuning;
use crate::{Error, Result};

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

/// A device that can be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What to pass to [`Device::open`], such as `cpu` or `wgpu:1`.
    pub id: String,
    /// What its maker calls it.
    pub name: String,
    /// How it is reached.
    pub backend: Backend,
    /// Its driver and that driver's version, in words for people.
    pub driver: String,
    /// Whether it is a GPU emulated on the CPU, which is good only for tests.
    pub software: bool,
}

/// How to probe a backend and open its devices.
pub(super) struct Provider {
    pub probe: fn() -> Outcome<Vec<Adapter>>,
    pub open: fn(usize, StreamId) -> Outcome<Opened>,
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

    fn provider(self) -> Outcome<Provider> {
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
    /// Every device that can be opened. [`Backend::devices`] says why a backend has none.
    pub fn list() -> Vec<DeviceInfo> {
        Backend::ALL.iter().flat_map(|backend| backend.devices().unwrap_or_default()).collect()
    }

    /// The best real GPU that opens (CUDA, then ROCm, then wgpu), else the CPU.
    pub fn auto() -> Result<Self> {
        let gpus = Backend::ALL.iter().filter(|&&backend| backend != Backend::Cpu);
        let mut real =
            gpus.flat_map(|backend| backend.devices().unwrap_or_default()).filter(|gpu| !gpu.software);
        real.find_map(|gpu| Self::open(&gpu.id).ok()).map_or_else(Self::cpu, Ok)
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
    /// the call fails; `wgpu` may be a software adapter.
    pub fn open(name: &str) -> Result<Self> {
        let lowercase = name.trim().to_lowercase();
        if lowercase == "auto" {
            return Self::auto();
        }
        // One that is shared with another user of cubecl has an id of its own kind.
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

        Self::open_once(&info.id, |stream| Ok((info.clone(), (backend.provider()?.open)(index, stream)?)))
    }

    /// The device with this id, which `open` opens unless that has been done.
    pub(super) fn open_once(
        id: &str,
        open: impl FnOnce(StreamId) -> Outcome<(DeviceInfo, Opened)>,
    ) -> Result<Self> {
        let mut all = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(device) = all.iter().find(|device| device.id() == id) {
            return Ok(device.clone());
        }
        // cubecl numbers the threads' own streams from zero, so ours count down from the top.
        let stream = StreamId { value: u64::from(u32::MAX) - all.len() as u64 };
        let (info, opened) = guarded(|| open(stream))
            .map_err(|reason| Error::Unavailable { device: id.to_owned(), reason })?;
        let device = Self::new(info, opened, stream);
        all.push(device.clone());
        Ok(device)
    }

    fn new(info: DeviceInfo, opened: Opened, stream: StreamId) -> Self {
        let Opened { driver, thread, memory, largest_buffer, launch_budget } = opened;
        let properties = driver.queue().properties();
        let hardware = &properties.hardware;
        // A radix sort takes 127 bytes of shared memory for each unit.
        let units =
            (hardware.max_units_per_cube as usize).min(hardware.max_shared_memory_size / 128).min(256);
        let units = 1 << units.max(1).ilog2();
        let limits = Limits {
            units,
            plane: (hardware.plane_size_min as usize).clamp(1, units),
            memory,
            largest_buffer,
            launch_budget,
            // WGSL has none.
            wide_atomics: info.backend != Backend::Wgpu,
        };
        let planes = properties.features.plane.contains(Plane::Ops);
        let open = Open {
            info,
            limits,
            tuning: Tuning::for_units(units),
            driver,
            portable: Portable::client_on(thread),
            stream,
            variants: Mutex::default(),
            lenders: Mutex::default(),
            ledger: Default::default(),
            counters: Default::default(),
            busy: Default::default(),
            broken: OnceLock::new(),
        };
        let settings =
            Settings { check_bounds: false, memory_limit: u64::MAX, units, planes, observer: None };
        Self { open: Box::leak(Box::new(open)), settings }
    }

    /// The id of the open device whose buffers carry `stream`.
    pub(super) fn owner_of(stream: StreamId) -> String {
        let open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        let owner = open.iter().find(|device| device.open.stream == stream);
        owner.map_or("a client outside Tutte", Self::id).to_owned()
    }
}
