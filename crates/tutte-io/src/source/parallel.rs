//! A regular file whose large reads are shared among the cores. One core copies only some 2 GB/s out of the page cache.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use rayon::prelude::*;

const PIECE_BYTES: usize = 1 << 20;

pub(super) struct ParallelFile {
    pub file: File,
    pub position: u64,
    /// Its length when it was opened.
    pub length: u64,
}

impl Read for ParallelFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { file, position, length } = &*self;
        let known = buffer.len().min(length.saturating_sub(*position).try_into().unwrap_or(usize::MAX));
        let count = if known > 2 * PIECE_BYTES {
            let pieces = buffer[..known].par_chunks_mut(PIECE_BYTES).enumerate();
            pieces.try_for_each(|(at, piece)| {
                file.read_exact_at(piece, position + (at * PIECE_BYTES) as u64)
            })?;
            known
        } else {
            file.read_at(buffer, *position)?
        };
        self.position += count as u64;
        Ok(count)
    }
}
