//! A file's bytes: from a path, standard input or a reader, and unpacked.

mod magic;
#[cfg(unix)]
mod parallel;
mod unpack;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;

pub(crate) use self::magic::{advice, wrong_format};
pub(crate) use self::unpack::{Archive, require_plausible_size};
use crate::error::{ErrorKind, Fault, Result};

/// The largest table, and the largest binary file, once unpacked. They are held in memory.
pub const MAX_TABLE_BYTES: u64 = 64 << 30;

/// A file that has not been read yet.
pub(crate) struct Input<'a> {
    pub name: String,
    /// The extension of what it unpacks to, in lower case, or `-` for standard input.
    pub extension: String,
    origin: Origin<'a>,
}

enum Origin<'a> {
    File(File),
    Stream(Box<dyn Read + 'a>),
}

/// A name's extension in lower case, looking past one such as `.gz`. That of `-` is `-`.
pub(crate) fn extension(name: &str) -> String {
    if name == "-" { name.to_owned() } else { last_extension(without_packing(Path::new(name))) }
}

fn last_extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The path without an extension such as `.gz`.
pub(crate) fn without_packing(path: &Path) -> std::path::PathBuf {
    if unpack::EXTENSIONS.contains(&last_extension(path).as_str()) {
        path.with_extension("")
    } else {
        path.into()
    }
}

impl<'a> Input<'a> {
    /// Bytes that are not packed. Errors call them `name`.
    pub fn new(bytes: impl Read + 'a, name: &str) -> Self {
        Self { name: name.to_owned(), extension: extension(name), origin: Origin::Stream(Box::new(bytes)) }
    }

    /// Opens a file, and unpacks it if its extension says so. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            static WAS_READ: AtomicBool = AtomicBool::new(false);
            let name = "standard input".to_owned();
            if WAS_READ.swap(true, Ordering::Relaxed) {
                let cause = "it has been read already, so only one file can be `-`";
                return Err(Fault(ErrorKind::Io, cause.to_owned()).at(&name, None));
            }
            return Ok(Self { name, ..Self::new(io::stdin(), "-") });
        }
        let name = path.to_string_lossy().into_owned();
        let opened =
            File::open(path).map_err(Fault::from).and_then(|file| match last_extension(path).as_str() {
                "zip" => {
                    let (inner, bytes) = Archive::new(Origin::File(file).whole()?)?.only_file()?;
                    Ok((last_extension(inner), Origin::Stream(Box::new(io::Cursor::new(bytes)))))
                }
                packing if unpack::EXTENSIONS.contains(&packing) => {
                    Ok((extension(&name), Origin::Stream(unpack::stream(file, packing)?)))
                }
                _ => Ok((extension(&name), Origin::File(file))),
            });
        let (extension, origin) = opened.map_err(|fault| fault.at(&name, None))?;
        Ok(Self { name, extension, origin })
    }

    /// The words of its first lines that are not blank. They are still to be read.
    pub fn first_words(&mut self, lines: usize) -> Result<Vec<Vec<String>>> {
        let mut rest = std::mem::replace(&mut self.origin, Origin::Stream(Box::new(io::empty()))).reader();
        let mut start = Vec::new();
        rest.by_ref()
            .take(1 << 14)
            .read_to_end(&mut start)
            .map_err(|error| Fault::from(error).at(&self.name, None))?;
        let text = String::from_utf8_lossy(&start).replace('\u{feff}', "");
        self.origin = Origin::Stream(Box::new(io::Cursor::new(start).chain(rest)));
        let words = text
            .split(['\n', '\r'])
            .map(|line| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>());
        Ok(words.filter(|words| !words.is_empty()).take(lines).collect())
    }

    pub fn reader(self) -> Box<dyn Read + 'a> {
        self.origin.reader()
    }

    /// All the bytes at once, for a format that is not read from front to back.
    pub fn whole(self) -> Result<Bytes, Fault> {
        self.origin.whole()
    }
}

impl<'a> Origin<'a> {
    fn reader(self) -> Box<dyn Read + 'a> {
        match self {
            #[cfg(unix)]
            Self::File(file)
                if let Some(length) =
                    file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len()) =>
            {
                Box::new(parallel::ParallelFile { file, position: 0, length })
            }
            Self::File(file) => Box::new(file),
            Self::Stream(stream) => stream,
        }
    }

    fn whole(self) -> Result<Bytes, Fault> {
        match self {
            Self::File(file) if file.metadata()?.is_file() => {
                // SAFETY: nothing here writes to the file, and Tutte replaces its outputs by renaming. As with any
                // mapped file, another program must not change it while it is read.
                let bytes = Bytes::from_owner(unsafe { memmap2::Mmap::map(&file) }?);
                require_table_size(bytes.len()).map(|()| bytes)
            }
            Self::File(pipe) => read_whole(pipe).map(Bytes::from),
            Self::Stream(stream) => read_whole(stream).map(Bytes::from),
        }
    }
}

fn read_whole(input: impl Read) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    input.take(MAX_TABLE_BYTES + 1).read_to_end(&mut bytes)?;
    require_table_size(bytes.len()).map(|()| bytes)
}

pub(crate) fn require_table_size(bytes: usize) -> Result<(), Fault> {
    if bytes as u64 > MAX_TABLE_BYTES {
        return Err(Fault::limit(format!("it is larger than the limit of {} GiB", MAX_TABLE_BYTES >> 30)));
    }
    Ok(())
}

/// Runs a decoder of the format `what`. Some panic on damaged files.
pub(crate) fn guarded<T, E: ToString>(what: &str, decode: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    let decode = std::panic::AssertUnwindSafe(|| decode().map_err(|error| error.to_string()));
    let decoded = std::panic::catch_unwind(decode).unwrap_or_else(|_| Err("it is damaged".to_owned()));
    decoded.map_err(|cause| Fault::malformed(format!("it cannot be read as {what}: {cause:.300}")))
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self(ErrorKind::Truncated, "the file is truncated".to_owned()),
            io::ErrorKind::IsADirectory => Self(
                ErrorKind::Io,
                "it is a folder; name one file, and merge a table's parts into one first".to_owned(),
            ),
            io::ErrorKind::OutOfMemory => Self::no_memory(),
            io::ErrorKind::FileTooLarge => Self::limit(error.to_string()),
            _ => Self(ErrorKind::Io, error.to_string()),
        }
    }
}
