//! wgpu's adapters: which there are, and how much memory each has.

use std::sync::LazyLock;

use cubecl::future::block_on;
use wgpu::{Adapter, Backend, DeviceType, Instance};

/// The adapters, best first.
pub(super) static ADAPTERS: LazyLock<(Instance, Vec<Adapter>)> = LazyLock::new(|| {
    #[cfg(target_os = "linux")]
    silence_wayland();
    let instance = Instance::new(descriptor());
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let card = |adapter: &Adapter| {
        let info = adapter.get_info();
        (info.backend, [info.vendor, info.device])
    };
    let cards: Vec<_> = adapters.iter().map(card).collect();
    adapters.retain(|adapter| !is_listed_twice(card(adapter), &cards));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    (instance, adapters)
});

/// Without DXC there are no DirectX adapters. wgpu would fall back to FXC, which rejects barriers in loops, and DXC
/// cannot be linked in without a download.
fn descriptor() -> wgpu::InstanceDescriptor {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    descriptor.backend_options.dx12.shader_compiler = wgpu::Dx12Compiler::default_dynamic_dxc();
    descriptor
}

/// Whether this is DirectX's view of a card, by its maker and model, that Vulkan reaches too.
fn is_listed_twice((api, model): (Backend, [u32; 2]), all: &[(Backend, [u32; 2])]) -> bool {
    api == Backend::Dx12 && all.contains(&(Backend::Vulkan, model))
}

/// Mesa asks Wayland which GPU drives the display. Where there is no desktop, libwayland then prints an error.
#[cfg(target_os = "linux")]
fn silence_wayland() {
    extern "C" fn ignore() {}

    let is_path =
        |name| std::env::var_os(name).is_some_and(|value| std::path::Path::new(&value).is_absolute());
    if is_path("XDG_RUNTIME_DIR")
        || is_path("WAYLAND_DISPLAY")
        || std::env::var_os("WAYLAND_SOCKET").is_some()
    {
        return;
    }
    // SAFETY: the library stays loaded, this is its function's signature, and a C handler may ignore its arguments.
    unsafe {
        let Ok(library) = libloading::Library::new("libwayland-client.so.0") else { return };
        if let Ok(set_handler) = library.get::<extern "C" fn(extern "C" fn())>(b"wl_log_set_handler_client") {
            set_handler(ignore);
        }
        std::mem::forget(library);
    }
}

/// The bytes of an adapter's memory for buffers. wgpu does not report that, so this asks the native API.
pub(super) fn memory(adapter: &Adapter) -> Option<u64> {
    match adapter.get_info().backend {
        #[cfg(any(target_os = "linux", windows))]
        Backend::Vulkan => vulkan_memory(adapter),
        #[cfg(windows)]
        Backend::Dx12 => directx_memory(adapter),
        #[cfg(target_os = "macos")]
        Backend::Metal => metal_memory(adapter),
        _ => None,
    }
}

/// The largest device-local heap.
#[cfg(any(target_os = "linux", windows))]
fn vulkan_memory(adapter: &Adapter) -> Option<u64> {
    const DEVICE_LOCAL: u32 = 1;
    // SAFETY: the adapter outlives this query, which changes nothing.
    let properties = unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        vulkan
            .shared_instance()
            .raw_instance()
            .get_physical_device_memory_properties(vulkan.raw_physical_device())
    };
    let heaps = properties.memory_heaps_as_slice().iter();
    heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
}

/// A card's own memory, or what an integrated GPU may take of the host's.
#[cfg(windows)]
fn directx_memory(adapter: &Adapter) -> Option<u64> {
    // SAFETY: the adapter outlives this query, which changes nothing.
    let facts = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>()?.as_raw().GetDesc2() }.ok()?;
    let is_discrete = adapter.get_info().device_type == DeviceType::DiscreteGpu;
    Some((facts.DedicatedVideoMemory + if is_discrete { 0 } else { facts.SharedSystemMemory }) as u64)
}

#[cfg(target_os = "macos")]
fn metal_memory(adapter: &Adapter) -> Option<u64> {
    use objc2_metal::MTLDevice;

    let name = adapter.get_info().name;
    let device =
        objc2_metal::MTLCopyAllDevices().into_iter().find(|device| device.name().to_string() == name)?;
    Some(device.recommendedMaxWorkingSetSize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directx_never_falls_back_to_fxc() {
        let compiler = descriptor().backend_options.dx12.shader_compiler;
        assert!(matches!(compiler, wgpu::Dx12Compiler::DynamicDxc { .. }));
    }

    #[test]
    fn a_card_is_listed_once_and_twin_cards_twice() {
        let (twin, other) = ([0x10de, 0x2684], [0x8086, 0x4680]);
        let all = [Backend::Vulkan, Backend::Vulkan, Backend::Dx12, Backend::Dx12].map(|api| (api, twin));
        let all = [&all[..], &[(Backend::Dx12, other)]].concat();
        let twice: Vec<_> = all.iter().map(|&card| is_listed_twice(card, &all)).collect();
        assert_eq!(twice, [false, false, true, true, false]);
    }

    #[test]
    fn every_adapter_tells_its_memory() {
        assert!(ADAPTERS.1.iter().all(|adapter| memory(adapter).is_some_and(|bytes| bytes >= 1 << 27)));
    }
}
