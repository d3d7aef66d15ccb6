//! The build and the host, for benchmark reports and bug reports.

use serde_json::{Value, json};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

pub fn build() -> Value {
    json!({
        "tutte": env!("CARGO_PKG_VERSION"),
        "commit": option_env!("TUTTE_BUILD_COMMIT"),
        "rustc": option_env!("TUTTE_BUILD_RUSTC"),
        "target": option_env!("TUTTE_BUILD_TARGET"),
        "profile": option_env!("TUTTE_BUILD_PROFILE"),
    })
}

pub fn host() -> Value {
    let asked = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(asked.with_memory(MemoryRefreshKind::nothing().with_ram()));
    json!({
        "system": System::long_os_version(),
        "processor": system.cpus().first().map(|cpu| cpu.brand().trim()),
        "threads": std::thread::available_parallelism().ok(),
        "memory": system.total_memory(),
    })
}
