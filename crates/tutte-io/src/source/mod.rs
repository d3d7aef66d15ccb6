//! A file's bytes: from a path, standard input or a reader, and unpacked.

mod folder;
mod magic;
#[cfg(unix)]
mod parallel;
mod part;
mod unpack;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;

pub(crate) use self::magic::{advice, wrong_format};
pub(crate) use self::part::{HEAD_ROWS, Part};
pub(crate) use self::unpack::{Archive, require_plausible_size};
use crate::error::{ErrorKind, Fault, Result};
use crate::{TableFormat, TableOptions};

/// The largest table, and the largest binary file, once unpacked. They are held in memory.
pub const MAX_TABLE_BYTES: u64 = 64 << 30;

/// A file that has not been read yet.
pub(crate) struct Input<'a> {
    pub name: String,
    /// The extension of what it unpacks to, in lower case, or `-` for standard input.
    pub extension: String,
    origin: Origin<'a>,
    /// The files of a folder, or the one file, if they are on disk as they are to be read.
    files: Vec<PathBuf>,
    /// The rows of Parquet to read, if not all.
    pub part: Option<Part>,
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
pub(crate) fn without_packing(path: &Path) -> PathBuf {
    if unpack::EXTENSIONS.contains(&last_extension(path).as_str()) {
        path.with_extension("")
    } else {
        path.into()
    }
}

impl<'a> Input<'a> {
    /// Bytes that are not packed. Errors call them `name`.
    pub fn new(bytes: impl Read + 'a, name: &str) -> Self {
        let origin = Origin::Stream(Box::new(bytes));
        Self { name: name.to_owned(), extension: extension(name), origin, files: Vec::new(), part: None }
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
        if path.is_dir() {
            let files = folder::files(path).map_err(|fault| fault.at(&name, None))?;
            return Ok(Self { extension: "parquet".to_owned(), files, ..Self::new(Folder, &name) });
        }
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
        let is_plain = matches!(origin, Origin::File(_)) && path.is_file();
        Ok(Self {
            name,
            extension,
            origin,
            files: Vec::from_iter(is_plain.then(|| path.to_owned())),
            part: None,
        })
    }

    /// Opens the head and a part of a table, if that is plain text or Parquet.
    pub fn open_part(
        path: &Path,
        format: TableFormat,
        part: Part,
        options: &TableOptions,
    ) -> Result<Option<Self>> {
        let input = Self::open(path)?;
        let cut_lines = |mut file: File| {
            let mut start = Vec::new();
            file.by_ref().take(2).read_to_end(&mut start)?;
            // In these, a byte of a line end may be part of another character.
            let is_wide = matches!(start[..], [0xff, 0xfe] | [0xfe, 0xff])
                || options.encoding.is_some_and(|encoding| !encoding.0.is_ascii_compatible());
            (!is_wide).then(|| part.of_lines(file)).transpose()
        };
        Ok(match (format, input.origin) {
            _ if input.files.is_empty() => None,
            (TableFormat::Parquet, origin) => Some(Self { origin, part: Some(part), ..input }),
            (TableFormat::Csv, Origin::File(file)) => {
                let lines = cut_lines(file).map_err(|error| Fault::from(error).at(&input.name, None))?;
                lines.map(|lines| Self { origin: Origin::Stream(Box::new(lines)), ..input })
            }
            _ => None,
        })
    }

    /// The bytes that it has on disk, if it is not packed.
    pub fn length(&self) -> Result<u64, Fault> {
        self.files.iter().map(|path| Ok(path.metadata()?.len())).sum()
    }

    /// Each file of a folder, or else the one file, with its name in the folder.
    pub fn each_whole(self) -> Result<Vec<(Option<PathBuf>, Bytes)>, Fault> {
        let is_folder = matches!(self.origin, Origin::Stream(_));
        if self.files.is_empty() || !is_folder && self.part.is_none() {
            return Ok(vec![(None, self.whole()?)]);
        }
        let named = |path: &PathBuf| {
            Ok((path.file_name().filter(|_| is_folder).map(PathBuf::from), mapped(&File::open(path)?)?))
        };
        self.files.iter().map(named).collect()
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
                let bytes = mapped(&file)?;
                require_table_size(bytes.len()).map(|()| bytes)
            }
            Self::File(pipe) => read_whole(pipe).map(Bytes::from),
            Self::Stream(stream) => read_whole(stream).map(Bytes::from),
        }
    }
}

fn mapped(file: &File) -> io::Result<Bytes> {
    // SAFETY: nothing here writes to the file, and Tutte replaces its outputs by renaming. As with any
    // mapped file, another program must not change it while it is read.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(file) }?))
}

/// What any reader but Parquet's finds in a folder.
struct Folder;

impl Read for Folder {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::IsADirectory.into())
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
            io::ErrorKind::IsADirectory => {
                Self(ErrorKind::Io, "it is a folder, which can only be a table of Parquet files".to_owned())
            }
            io::ErrorKind::OutOfMemory => Self::no_memory(),
            io::ErrorKind::FileTooLarge => Self::limit(error.to_string()),
            _ => Self(ErrorKind::Io, error.to_string()),
        }
    }
}
