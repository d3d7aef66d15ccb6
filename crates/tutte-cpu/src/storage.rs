//! Buffers in the host's memory.

use std::collections::HashMap;

use cubecl_common::backtrace::BackTrace;
use cubecl_runtime::server::IoError;
use cubecl_runtime::storage::{ComputeStorage, StorageHandle, StorageId, StorageUtilization};
use memmap2::MmapMut;
use sysinfo::{MemoryRefreshKind, System};

/// A cache line, so that two buffers never share one.
pub(crate) const ALIGNMENT: usize = 64;

/// The bytes of memory that this process may use: the machine's, or its control group's.
pub fn total_memory() -> u64 {
    let system = read_memory();
    system.cgroup_limits().map_or(system.total_memory(), |group| group.total_memory)
}

/// The bytes of memory that this process could still take without swapping or being killed.
pub fn available_memory() -> u64 {
    let system = read_memory();
    let in_group = system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    system.available_memory().min(in_group.unwrap_or(u64::MAX))
}

fn read_memory() -> System {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system
}

/// A buffer's place in the host's memory. It is valid while a handle to the buffer lives.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct CpuResource {
    /// The first byte.
    pub pointer: *mut u8,
    /// The length in bytes.
    pub bytes: usize,
}

// SAFETY: this is an address and a length; whoever dereferences it answers for races.
unsafe impl Send for CpuResource {}
// SAFETY: as above.
unsafe impl Sync for CpuResource {}

/// Anonymous mappings: zeroed lazily, given back when dropped, and on huge pages where possible.
#[derive(Debug, Default)]
pub struct CpuStorage {
    pages: HashMap<StorageId, MmapMut>,
}

impl ComputeStorage for CpuStorage {
    type Resource = CpuResource;

    fn alignment(&self) -> usize {
        ALIGNMENT
    }

    fn get(&mut self, handle: &StorageHandle) -> CpuResource {
        let page = self.pages.get_mut(&handle.id).expect("the pool hands out only live pages");
        let pointer = page.as_mut_ptr().wrapping_add(handle.offset() as usize);
        CpuResource { pointer, bytes: handle.size() as usize }
    }

    fn alloc(&mut self, size: u64) -> Result<StorageHandle, IoError> {
        let page = MmapMut::map_anon(size.max(1) as usize)
            .map_err(|_| IoError::BufferTooBig { size, backtrace: BackTrace::capture() })?;
        // Random gathers miss the TLB on small pages. This is advice, so a refusal is no error.
        #[cfg(target_os = "linux")]
        let _ = page.advise(memmap2::Advice::HugePage);
        let id = StorageId::new();
        self.pages.insert(id, page);
        Ok(StorageHandle::new(id, StorageUtilization { offset: 0, size }))
    }

    fn dealloc(&mut self, id: StorageId) {
        self.pages.remove(&id);
    }

    fn flush(&mut self) {}
}
