//! Copies to and from a CUDA card at the speed of the bus: several threads, each with its own
//! stream, pass pieces through pinned buffers that are kept for reuse.

use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::{CudaContext, CudaStream, DriverError, result, sys};

use super::driver::{Copied, CopyFailure, PIECE, share_out};

pub(super) fn reason(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
}

/// Out of memory means no staging buffer, since only making a slot allocates.
fn failure(error: DriverError) -> CopyFailure {
    match error.0 {
        sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY => CopyFailure::NoStaging(PIECE),
        _ => reason(error).into(),
    }
}

/// A pinned buffer and the stream that moves it. Like the device, it lives as long as the process.
struct Slot {
    stream: Arc<CudaStream>,
    pinned: &'static mut [u8],
}

pub(super) struct CudaCopier {
    pub context: Arc<CudaContext>,
    idle: Mutex<Vec<Slot>>,
}

impl CudaCopier {
    pub fn new(context: Arc<CudaContext>) -> Self {
        Self { context, idle: Mutex::default() }
    }

    fn take_slot(&self) -> Result<Slot, DriverError> {
        self.context.bind_to_thread()?;
        if let Some(slot) = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(slot);
        }
        let stream = self.context.new_stream()?;
        // SAFETY: the allocation has `PIECE` bytes, is cleared before use and is never freed.
        let pinned = unsafe {
            let pointer = result::malloc_host(PIECE, 0)?.cast::<u8>();
            pointer.write_bytes(0, PIECE);
            std::slice::from_raw_parts_mut(pointer, PIECE)
        };
        Ok(Slot { stream, pinned })
    }

    /// Waits for the slot's copy, and keeps the slot for the next.
    fn return_slot(&self, slot: Slot) -> Result<(), DriverError> {
        slot.stream.synchronize()?;
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(slot);
        Ok(())
    }

    /// # Safety
    /// `address` starts at least `bytes.len()` bytes of device memory that nothing else uses.
    pub unsafe fn upload(&self, address: u64, bytes: &[u8]) -> Copied {
        let send = |pieces: &mut dyn Iterator<Item = (usize, &[u8])>| {
            // One slot is filled while the other is on the bus.
            let mut moving = None;
            for (index, piece) in pieces {
                let slot = match self.take_slot() {
                    Ok(slot) => slot,
                    // The target is about to be freed, so the copy that is under way must end first.
                    Err(error) => {
                        return moving.map_or(Ok(()), |slot| self.return_slot(slot)).and(Err(error));
                    }
                };
                let staged = &mut slot.pinned[..piece.len()];
                staged.copy_from_slice(piece);
                // SAFETY: the target is the caller's, and the slot is not touched until its stream is idle.
                unsafe {
                    result::memcpy_htod_async(
                        address + (index * PIECE) as u64,
                        staged,
                        slot.stream.cu_stream(),
                    )
                }?;
                moving.replace(slot).map_or(Ok(()), |slot| self.return_slot(slot))?;
            }
            moving.map_or(Ok(()), |slot| self.return_slot(slot))
        };
        share_out(bytes.chunks(PIECE).enumerate(), |pieces| send(pieces).map_err(failure))
    }

    /// # Safety
    /// `address` starts at least `bytes.len()` bytes of device memory that nothing writes.
    pub unsafe fn download(&self, address: u64, bytes: &mut [u8]) -> Copied {
        let fetch = |pieces: &mut dyn Iterator<Item = (usize, &mut [u8])>| {
            let slot = self.take_slot()?;
            for (index, piece) in pieces {
                let staged = &mut slot.pinned[..piece.len()];
                // SAFETY: the source is the caller's, and the stream is idle before the slot is read.
                unsafe {
                    result::memcpy_dtoh_async(
                        staged,
                        address + (index * PIECE) as u64,
                        slot.stream.cu_stream(),
                    )
                }?;
                slot.stream.synchronize()?;
                piece.copy_from_slice(staged);
            }
            self.return_slot(slot)
        };
        share_out(bytes.chunks_mut(PIECE).enumerate(), |pieces| fetch(pieces).map_err(failure))
    }
}
