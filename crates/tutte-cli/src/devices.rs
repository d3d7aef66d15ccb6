//! Choosing the device, and the cache of compiled kernels.

use std::path::PathBuf;
use std::sync::Once;
use std::thread;

use anyhow::Result;
use tutte::kernel::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig, cache::CacheConfig};
use tutte::{Backend, Device};

use crate::terminal::Terminal;
use crate::work::Work;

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
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let small = name == "auto" && !work.repays_a_gpu(threads) && cfg!(feature = "cpu");
    configure();
    Ok(warn_if_software(Device::open(if small { "cpu" } else { name })?, terminal))
}

/// The same, but `auto` takes the CPU in place of a GPU that `suits` rejects.
pub fn open_suited(
    name: &str,
    work: Work,
    suits: impl Fn(&Device) -> bool,
    terminal: &Terminal,
) -> Result<Device> {
    let device = open(name, work, terminal)?;
    if name == "auto" && !suits(&device) && cfg!(feature = "cpu") {
        open("cpu", work, terminal)
    } else {
        Ok(device)
    }
}

/// For a flag that names further devices.
pub fn parse_one(name: &str) -> Result<String, String> {
    parse_name(name).and_then(|name| if name == ALL { Err("name each device".to_owned()) } else { Ok(name) })
}

/// Runs a command, and starts a GPU that is named while it reads. `auto` must wait to see the input's size.
pub fn while_starting<T>(name: &str, command: impl FnOnce() -> T) -> T {
    if ["auto", "cpu"].contains(&name) {
        return command();
    }
    configure();
    thread::scope(|scope| {
        // Any failure here comes again when the command opens the device, and is reported then.
        let _ = thread::Builder::new().spawn_scoped(scope, || drop(Device::open(name)));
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
