//! Uploads through wgpu at the speed of the bus. wgpu's own staging allocates anew for each write,
//! which held it to 10 GB/s on an H200, so large uploads pass through two buffers that are kept:
//! several threads fill one while the GPU empties the other.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError, mpsc};

use wgpu::{Buffer, BufferUsages, COPY_BUFFER_ALIGNMENT, SubmissionIndex};

use super::driver::{Outcome, PIECE, share_out};

/// Two pieces for each of the threads that copy.
const STAGE_BYTES: usize = 16 * PIECE;

struct Stage {
    buffer: Buffer,
    /// The copy out of this buffer, and the mapping that follows it, if they are under way.
    busy: Option<(SubmissionIndex, mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>)>,
}

pub(super) struct Uploader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    stages: Mutex<[Option<Stage>; 2]>,
}

/// Copies must be whole words. Buffers have room for that.
fn in_words(bytes: usize) -> u64 {
    (bytes as u64).next_multiple_of(COPY_BUFFER_ALIGNMENT)
}

impl Uploader {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue, stages: Mutex::default() }
    }

    /// Submits the copy, which is not empty. Later submissions see its result.
    pub fn upload(&self, target: &Buffer, offset: u64, bytes: &[u8]) -> Outcome<()> {
        if bytes.len() <= PIECE {
            let staged = NonZero::new(in_words(bytes.len()))
                .and_then(|size| self.queue.write_buffer_with(target, offset, size));
            staged.ok_or("no staging memory for an upload")?.slice(..bytes.len()).copy_from_slice(bytes);
            self.queue.submit([]);
            return Ok(());
        }
        let mut stages = self.stages.lock().unwrap_or_else(PoisonError::into_inner);
        for (round, bytes) in bytes.chunks(STAGE_BYTES).enumerate() {
            let stage = stages[round % 2].get_or_insert_with(|| self.new_stage());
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
            let (mapped, receiver) = mpsc::channel();
            stage.buffer.map_async(wgpu::MapMode::Write, .., move |outcome| drop(mapped.send(outcome)));
            stage.busy = Some((submission, receiver));
        }
        Ok(())
    }

    fn new_stage(&self) -> Stage {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("Tutte's upload stage"),
            size: STAGE_BYTES as u64,
            usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        Stage { buffer, busy: None }
    }

    fn wait_for(&self, stage: &mut Stage) -> Outcome<()> {
        let Some((submission, mapped)) = stage.busy.take() else {
            return Ok(());
        };
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map_err(|error| error.to_string())?;
        mapped.recv().map_err(|error| error.to_string())?.map_err(|error| error.to_string())
    }
}
