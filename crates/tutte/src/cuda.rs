//! Exchanging tensors with other CUDA libraries in the process, such as PyTorch, without a trip through the host.
//!
//! Tutte works in the card's primary context. A tensor comes in by one copy on the card, since cubecl cannot adopt
//! another's memory, and goes out with none. Each function refuses a device that is not `cuda`.

use crate::device::Buffer;
use crate::tensor::element_count;
use crate::{Device, Element, Error, Result, Tensor};

/// Copies an array that is stored row by row at a device address, after the work that is queued on `stream`. The source is free again
/// when this returns.
///
/// # Safety
/// `address` starts as many elements as `shape` has, in memory that the card can read and that stays allocated meanwhile.
/// `stream` is a live `CUstream` of the card, or 0 for the legacy default stream.
pub unsafe fn copy_from<T: Element>(
    device: &Device,
    address: u64,
    shape: &[usize],
    stream: usize,
) -> Result<Tensor<T>> {
    device.exclusive(|| {
        let buffer = Buffer::new(device, T::TYPE, element_count(shape)?)?;
        let (target, bytes) = (settled(&buffer)?, buffer.bytes() as usize);
        // SAFETY: the source and the stream are the caller's, and the buffer is new and as long.
        device.on_cuda(|cuda| unsafe { cuda.copy(address, target, bytes, stream) })?;
        Ok(Tensor::new(buffer, shape))
    })
}

fn settled(buffer: &Buffer) -> Result<u64> {
    buffer.device().synchronize()?;
    buffer.device().on_cuda(|cuda| cuda.address(buffer.handle()))
}

/// The device address of a [contiguous](Tensor::contiguous) tensor, once the device's work has finished.
///
/// Tutte reuses the memory as soon as the tensor and its clones are dropped, so keep one until [`synchronize_all`].
pub fn address<T: Element>(tensor: &Tensor<T>) -> Result<u64> {
    if !tensor.is_contiguous() {
        return Err(Error::Conflict { what: "a view has no address; make it `contiguous` first" });
    }
    settled(tensor.buffer())
}

/// Waits for the work that any library has queued on the card, on any stream.
pub fn synchronize_all(device: &Device) -> Result<()> {
    device.on_cuda(|cuda| cuda.synchronize_context())
}
