//! Copies and waits on a wgpu queue that is Tutte's own.
//!
//! wgpu's staging allocates anew for each write, which held it to 10 GB/s on an H200, so large uploads
//! pass through two buffers that are kept: several threads fill one while the GPU empties the other.
//! cubecl waits on a thread that must first be woken, so short reads and waits poll on this one.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use cubecl::future::block_on;
use wgpu::{Buffer, BufferUsages, COPY_BUFFER_ALIGNMENT, SubmissionIndex};

use super::driver::{Copied, CopyFailure, DriverResult, PIECE, share_out};

/// Two pieces for each of the threads that copy.
const STAGE_BYTES: usize = 16 * PIECE;

/// The bytes of the longest read that is made here.
pub(super) const SHORT_READ: usize = 256 << 10;

/// A wait polls for this long before it sleeps. On an H100, `assign-96x900x50` takes 0.46 ms with polling, 0.56 ms if
/// it sleeps at once, and 0.80 ms through cubecl.
const POLLING: Duration = Duration::from_millis(2);

type Mapping = mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>;

struct Stage {
    buffer: Buffer,
    /// The copy out of this buffer, and the mapping that follows it, if they are under way.
    busy: Option<(SubmissionIndex, Mapping)>,
}

pub(super) struct WgpuCopier {
    device: wgpu::Device,
    queue: wgpu::Queue,
    stages: Mutex<[Option<Stage>; 2]>,
    /// The staging buffer for short reads.
    inbox: Mutex<Option<Buffer>>,
}

/// Copies must be whole words. Buffers have room for that.
fn in_words(bytes: usize) -> u64 {
    (bytes as u64).next_multiple_of(COPY_BUFFER_ALIGNMENT)
}

fn start_mapping(buffer: &Buffer, mode: wgpu::MapMode) -> Mapping {
    let (mapped, mapping) = mpsc::channel();
    buffer.map_async(mode, .., move |outcome| drop(mapped.send(outcome)));
    mapping
}

fn finish_mapping(mapping: &Mapping) -> DriverResult<()> {
    mapping.recv().map_err(|error| error.to_string())?.map_err(|error| error.to_string())
}

impl WgpuCopier {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue, stages: Mutex::default(), inbox: Mutex::default() }
    }

    /// Submits the copy, which is not empty. Later submissions see its result.
    pub fn upload(&self, target: &Buffer, offset: u64, bytes: &[u8]) -> Copied {
        if bytes.len() <= PIECE {
            let staged = NonZero::new(in_words(bytes.len()))
                .and_then(|size| self.queue.write_buffer_with(target, offset, size));
            // wgpu treats the device as lost if it gets no memory for this write.
            staged
                .ok_or_else(|| "a write was refused".to_owned())?
                .slice(..bytes.len())
                .copy_from_slice(bytes);
            self.queue.submit([]);
            return Ok(());
        }
        let mut stages = self.stages.lock().unwrap_or_else(PoisonError::into_inner);
        for (round, bytes) in bytes.chunks(STAGE_BYTES).enumerate() {
            let stage = match &mut stages[round % 2] {
                Some(stage) => stage,
                none => {
                    let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
                    none.insert(Stage { buffer: self.new_staging(STAGE_BYTES, usage)?, busy: None })
                }
            };
            self.wait_for(stage)?;
            share_out(bytes.chunks(PIECE).enumerate(), |pieces| {
                for (index, piece) in pieces {
                    let start = (index * PIECE) as u64;
                    let mut mapped = stage.buffer.get_mapped_range_mut(start..start + PIECE as u64);
                    mapped.slice(..piece.len()).copy_from_slice(piece);
                }
                Ok(())
            })?;
            stage.buffer.unmap();

            let mut encoder = self.device.create_command_encoder(&Default::default());
            let start = offset + (round * STAGE_BYTES) as u64;
            encoder.copy_buffer_to_buffer(&stage.buffer, 0, target, start, in_words(bytes.len()));
            let submission = self.queue.submit([encoder.finish()]);
            stage.busy = Some((submission, start_mapping(&stage.buffer, wgpu::MapMode::Write)));
        }
        Ok(())
    }

    /// Reads at most [`SHORT_READ`] bytes, after all that has been submitted.
    pub fn download(&self, source: &Buffer, offset: u64, bytes: &mut [u8]) -> Copied {
        let mut inbox = self.inbox.lock().unwrap_or_else(PoisonError::into_inner);
        let inbox = match &mut *inbox {
            Some(inbox) => inbox,
            none => {
                none.insert(self.new_staging(SHORT_READ, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?)
            }
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(source, offset, inbox, 0, in_words(bytes.len()));
        self.queue.submit([encoder.finish()]);
        let mapping = start_mapping(inbox, wgpu::MapMode::Read);
        self.wait()?;
        finish_mapping(&mapping)?;
        bytes.copy_from_slice(&inbox.get_mapped_range(..)[..bytes.len()]);
        inbox.unmap();
        Ok(())
    }

    /// Waits for all that has been submitted.
    pub fn wait(&self) -> DriverResult<()> {
        let started = Instant::now();
        loop {
            let how = match started.elapsed() < POLLING {
                true => wgpu::PollType::Poll,
                false => wgpu::PollType::wait_indefinitely(),
            };
            if self.device.poll(how).map_err(|error| error.to_string())?.is_queue_empty() {
                return Ok(());
            }
            std::thread::yield_now();
        }
    }

    /// Creates a staging buffer. One that the host writes starts out mapped.
    fn new_staging(&self, bytes: usize, usage: BufferUsages) -> Result<Buffer, CopyFailure> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("Tutte's staging"),
            size: bytes as u64,
            usage,
            mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
        });
        block_on(scope.pop()).map_or(Ok(buffer), |_| Err(CopyFailure::NoStaging(bytes)))
    }

    fn wait_for(&self, stage: &mut Stage) -> DriverResult<()> {
        let Some((submission, mapping)) = stage.busy.take() else {
            return Ok(());
        };
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map_err(|error| error.to_string())?;
        finish_mapping(&mapping)
    }
}
