//! Sharing a device, and buffers on it, with another user of cubecl in the same process.

use std::any::Any;
use std::sync::PoisonError;

use cubecl::server::Handle;

use super::{Allocation, Device};
use crate::Result;

impl Device {
    /// The device that runs on the same cubecl client as `other`, a device of one of cubecl's runtimes.
    pub(crate) fn sharing(other: &dyn Any) -> Option<Result<Self>> {
        #[cfg(feature = "cuda")]
        if let Some(cuda) = other.downcast_ref::<cubecl_cuda::CudaDevice>() {
            return Some(Self::open(&format!("cuda:{}", cuda.index)));
        }
        #[cfg(feature = "rocm")]
        if let Some(amd) = other.downcast_ref::<cubecl_hip::AmdDevice>() {
            return Some(Self::open(&format!("rocm:{}", amd.index)));
        }
        #[cfg(feature = "wgpu")]
        if let Some(wgpu) = other.downcast_ref::<cubecl_wgpu::WgpuDevice>() {
            let id = format!("wgpu:{wgpu:?}").to_lowercase();
            return Some(Self::open_once(&id, |stream| super::wgpu::adopt(wgpu, &id, stream)));
        }
        // `other` is unused when none of the features above is on.
        let _ = other;
        None
    }

    /// Lets launches use a buffer that another user of the client allocated.
    pub(crate) fn borrow(&self, handle: Handle) -> Allocation {
        let mut lenders = self.open.lenders.lock().unwrap_or_else(PoisonError::into_inner);
        if !lenders.contains(&handle.stream) {
            lenders.push(handle.stream);
        }
        Allocation::borrowed(handle, self)
    }
}
