//! A file's bytes: from a path or standard input, and unpacked within a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::read::MultiGzDecoder;

use crate::error::{ErrorKind, Fault, Result};

/// The largest table to join, and the largest Parquet file, once unpacked. They are held in memory.
pub const MAX_TABLE_BYTES: u64 = 64 << 30;

/// Past its first so many bytes, a `.gz` may unpack to so many times what has been read of it. Endless
/// repetition packs up to 1,030 times.
const FREELY_UNPACKED: u64 = 128 << 20;
const MOST_PACKING: u64 = 200;

/// A file's bytes, unpacked if it ends in `.gz`, and its name. `-` is standard input.
pub(crate) fn open(path: &Path) -> Result<(Box<dyn Read>, String)> {
    if path == Path::new("-") {
        static WAS_READ: AtomicBool = AtomicBool::new(false);
        if WAS_READ.swap(true, Ordering::Relaxed) {
            let cause = "it has been read already, so only one file can be `-`";
            return Err(Fault(ErrorKind::Io, cause.to_owned()).at("standard input", None));
        }
        return Ok((Box::new(io::stdin()), "standard input".to_owned()));
    }
    let name = path.to_string_lossy().into_owned();
    let file = File::open(path).map_err(|error| Fault::from(error).at(&name, None))?;
    if !is_packed(path) {
        return Ok((Box::new(file), name));
    }
    Ok((Box::new(Unpacked { decoder: MultiGzDecoder::new(file.take(u64::MAX)), bytes: 0 }), name))
}

pub(crate) fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

struct Unpacked {
    /// What `Take` has left tells how much was read.
    decoder: MultiGzDecoder<io::Take<File>>,
    bytes: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.bytes += count as u64;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.bytes > FREELY_UNPACKED && self.bytes / MOST_PACKING > packed {
            let cause = format!(
                "it unpacks to over {} MiB and over the limit of {MOST_PACKING} times its size; if that is meant, unpack it first",
                FREELY_UNPACKED >> 20
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        Ok(count)
    }
}

pub(crate) fn read_whole(input: impl Read) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    input.take(MAX_TABLE_BYTES + 1).read_to_end(&mut bytes)?;
    require_table_size(bytes.len()).map(|()| bytes)
}

pub(crate) fn require_table_size(bytes: usize) -> Result<(), Fault> {
    if bytes as u64 > MAX_TABLE_BYTES {
        let cause = format!("it is larger than the limit of {} GiB", MAX_TABLE_BYTES >> 30);
        return Err(Fault(ErrorKind::Limit, cause));
    }
    Ok(())
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                Self(ErrorKind::Truncated, "the compressed file is truncated".to_owned())
            }
            io::ErrorKind::OutOfMemory => Self::no_memory(),
            io::ErrorKind::FileTooLarge => Self(ErrorKind::Limit, error.to_string()),
            _ => Self(ErrorKind::Io, error.to_string()),
        }
    }
}
