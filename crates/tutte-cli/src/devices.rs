//! Choosing the device, and the cache of compiled kernels.

use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use tutte::kernel::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig, cache::CacheConfig};
use tutte::{Backend, Device};

use crate::terminal::Terminal;
use crate::work::Work;

/// Input that takes longer than this to read is likely to be worth a GPU.
const LONG_READ: Duration = Duration::from_millis(500);

static IS_CHOSEN: AtomicBool = AtomicBool::new(false);

/// The name for every real device, which only `bench` takes.
pub const ALL: &str = "all";

/// Checks the spelling of `--device`, so that a wrong call fails before any file is read.
pub fn parse_name(name: &str) -> Result<String, String> {
    let name = name.trim().to_lowercase();
    let (backend, index) = name.split_once(':').unwrap_or((&name, "0"));
    match name.as_str() {
        "" | "auto" => Ok("auto".to_owned()),
        ALL => Ok(name),
        _ if Backend::ALL.iter().any(|known| known.to_string() == backend)
            && index.parse::<usize>().is_ok() =>
        {
            Ok(name)
        }
        _ => Err("use auto, cpu, cuda[:N], rocm[:N] or wgpu[:N]".to_owned()),
    }
}

/// The device to do this work on.
pub fn open(name: &str, work: Work, terminal: &Terminal) -> Result<Device> {
    IS_CHOSEN.store(true, Ordering::Relaxed);
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let small = name == "auto" && !work.repays_a_gpu(threads) && cfg!(feature = "cpu");
    configure();
    Ok(warn_if_software(Device::open(if small { "cpu" } else { name })?, terminal))
}

/// Runs a command, and starts its GPU while it reads: at once if that is named, and for `auto` once the
/// reading proves long. Which device is used does not depend on this.
pub fn while_starting<T>(name: &str, command: impl FnOnce() -> T) -> T {
    let patience = if name == "auto" { LONG_READ } else { Duration::ZERO };
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // Any failure here comes again when the command opens the device, and is reported then.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            if ended.recv_timeout(patience) == Err(RecvTimeoutError::Timeout)
                && !IS_CHOSEN.load(Ordering::Relaxed)
            {
                configure();
                drop(Device::open(name));
            }
        });
        command()
    })
}

pub fn warn_if_software(device: Device, terminal: &Terminal) -> Device {
    if device.info().software {
        terminal.warn(&format!("{} is a software adapter, far slower than --device cpu", device.id()));
    }
    device
}

/// Turns cubecl's cache of compiled kernels on. It must come before any device is opened, and it
/// keeps cubecl from reading a `cubecl.toml` near the working folder.
pub fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let mut config = CubeClRuntimeConfig::default();
        config.compilation.cache = cache_folder().map(CacheConfig::File);
        CubeClRuntimeConfig::set(config.override_from_env());
    });
}

/// cubecl panics if it cannot write its cache, so a folder that we cannot write to means no cache.
fn cache_folder() -> Option<PathBuf> {
    let folder = std::env::var_os("TUTTE_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("tutte")))?;
    let usable = !folder.as_os_str().is_empty()
        && std::fs::create_dir_all(&folder).is_ok()
        && tempfile::tempfile_in(&folder).is_ok();
    usable.then_some(folder)
}
