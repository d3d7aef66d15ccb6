//! Choosing the device.

use std::thread;

use anyhow::{Result, ensure};
use tutte::kernel::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use tutte::{Backend, Device, ElementType, Error, Work};

use crate::Common;
use crate::terminal::Terminal;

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
    open_suited(name, work, |_| true, terminal)
}

/// As [`open`], but `auto` passes over a GPU that `suits` rejects.
pub fn open_suited(
    name: &str,
    work: Work,
    suits: impl Fn(&Device) -> bool,
    terminal: &Terminal,
) -> Result<Device> {
    let device = match name {
        "auto" => Device::auto_for(work, suits),
        named => Device::open(named),
    };
    Ok(warn_if_software(device?, terminal))
}

/// As [`open_suited`], for work whose answer depends on f64 where `needs_f64` says so. Unless the user allows f32,
/// `auto` passes over a GPU that lacks it, and one that is named is refused.
pub fn open_precise(
    common: &Common,
    work: Work,
    needs_f64: impl Fn(&Device) -> bool,
    suits: impl Fn(&Device) -> bool,
    terminal: &Terminal,
) -> Result<Device> {
    let suits = |device: &Device| is_precise(common, device, &needs_f64) && suits(device);
    require_precise(common, open_suited(&common.device, work, suits, terminal)?, needs_f64)
}

fn is_precise(common: &Common, device: &Device, needs_f64: impl Fn(&Device) -> bool) -> bool {
    common.allow_f32 || device.supports(ElementType::F64) || !needs_f64(device)
}

pub fn require_precise(
    common: &Common,
    device: Device,
    needs_f64: impl Fn(&Device) -> bool,
) -> Result<Device> {
    ensure!(
        is_precise(common, &device, needs_f64),
        "{} has no f64, and f32 could give another answer; use --device cpu, or --allow-f32 if f32 will do",
        device.id()
    );
    Ok(device)
}

/// Whether a GPU lacked a type or room, which the CPU may have.
pub fn exceeds_a_gpu(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref()).any(|cause| match cause {
        Error::UnsupportedType { device, .. }
        | Error::BufferTooLarge { device, .. }
        | Error::OutOfMemory { device, .. } => device != "cpu",
        _ => false,
    })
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

/// Keeps cubecl from reading a `cubecl.toml` near the working folder. It must come before any device is opened.
pub fn configure() {
    CubeClRuntimeConfig::set(CubeClRuntimeConfig::default().override_from_env());
}
