//! NVRTC, the compiler of CUDA kernels: finding it, and stopping it from replacing the process's signal handlers.

use cudarc::nvrtc::sys;

use super::driver::DriverResult;

/// Loads NVRTC, and returns its version, such as `13.0`. cubecl panics if NVRTC or the CUDA headers are missing.
pub(super) fn load() -> DriverResult<String> {
    // SAFETY: this only loads NVIDIA's own library.
    if !unsafe { sys::is_culib_present() } && !load_under_an_alias() {
        return Err(
            "NVRTC was not found; install the CUDA toolkit, or use `wgpu`, which needs only the driver"
                .to_owned(),
        );
    }
    if !cubecl_cuda::install::cuda_path().is_some_and(|path| path.join("include/cuda_runtime.h").exists()) {
        return Err(
            "the CUDA headers were not found; install the CUDA toolkit or set CUDA_PATH, or use `wgpu`"
                .to_owned(),
        );
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the library is present, and writes two integers.
    let asked = unsafe { sys::nvrtcVersion(&mut major, &mut minor) };
    asked.result().map_err(|error| format!("NVRTC does not start: {error}"))?;
    #[cfg(target_os = "linux")]
    signals::protect();
    Ok(format!("{major}.{minor}"))
}

/// On Windows cudarc knows the file name of NVRTC 13 or of 12, but not both. It also tries `nvrtc.dll`, and
/// Windows then gives it any loaded library of that name.
fn load_under_an_alias() -> bool {
    let load = || {
        let path = std::env::var_os("PATH")?;
        let found = std::env::split_paths(&path)
            .map(|folder| folder.join("nvrtc64_120_0.dll"))
            .find(|file| file.exists())?;
        let cache = super::cache::folder().unwrap_or_else(std::env::temp_dir);
        let folder = cache.join(format!("nvrtc-{}", found.metadata().ok()?.len()));
        let alias = folder.join("nvrtc.dll");
        if !alias.exists() {
            std::fs::create_dir_all(&folder).ok()?;
            let copy = tempfile::NamedTempFile::new_in(&folder).ok()?.into_temp_path();
            std::fs::copy(found, &copy).ok()?;
            // If this fails, another process has put its copy there.
            drop(copy.persist(&alias));
        }
        // SAFETY: it is a copy of NVIDIA's own library, and stays loaded.
        unsafe { libloading::Library::new(alias) }.ok().map(std::mem::forget)
    };
    cfg!(windows) && load().is_some()
}

/// While it compiles, NVRTC replaces the handlers of SIGINT and SIGTERM with one that exits, and no option stops
/// it. So its imports of `signal` and `sigaction`, and no other library's, are bound to filters.
#[cfg(target_os = "linux")]
mod signals {
    use std::sync::Once;

    use libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM, c_int, sighandler_t};
    use plt_rs::DynamicLibrary;

    const PROTECTED: [c_int; 3] = [SIGINT, SIGTERM, SIGHUP];

    unsafe extern "C" fn signal(number: c_int, handler: sighandler_t) -> sighandler_t {
        // SAFETY: these are the caller's own arguments.
        if PROTECTED.contains(&number) { SIG_IGN } else { unsafe { libc::signal(number, handler) } }
    }

    unsafe extern "C" fn sigaction(
        number: c_int,
        new: *const libc::sigaction,
        old: *mut libc::sigaction,
    ) -> c_int {
        // SAFETY: these are the caller's own arguments. Without a new action, the call only reads the old one.
        unsafe {
            libc::sigaction(number, if PROTECTED.contains(&number) { std::ptr::null() } else { new }, old)
        }
    }

    pub fn protect() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            let loaded =
                plt_rs::collect_modules().into_iter().filter(|module| module.name().contains("libnvrtc.so"));
            for library in loaded.filter_map(|module| DynamicLibrary::initialize(module).ok()) {
                for (name, filter) in [("signal", signal as *const ()), ("sigaction", sigaction as *const ())]
                {
                    if let Some(import) = library.try_find_function(name) {
                        // SAFETY: this is the import's slot, and the filter has its signature.
                        unsafe { bind(library.base_addr() + import.r_offset as usize, filter) }
                    }
                }
            }
        });
    }

    /// `plt_rs::patch` would leave the page read-only, but NVRTC has variables in it.
    unsafe fn bind(slot: usize, function: *const ()) {
        // SAFETY: the caller names a slot of a loaded library, whose page holds no code.
        unsafe {
            let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            if libc::mprotect((slot / page * page) as *mut _, page, libc::PROT_READ | libc::PROT_WRITE) == 0 {
                (slot as *mut *const ()).write_volatile(function);
            }
        }
    }
}
