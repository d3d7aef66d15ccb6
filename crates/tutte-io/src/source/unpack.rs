//! Unpacking, within a limit that stops a file which unpacks without end.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

use bytes::Bytes;
use zip::ZipArchive;

use super::magic::PACKINGS;
use super::{guarded, read_whole};
use crate::error::{Fault, listing};

pub(super) const EXTENSIONS: [&str; 5] = ["gz", "zst", "bz2", "xz", "zip"];
/// Past its first so many bytes, a file may unpack to so many times what has been read of it. Endless
/// repetition packs 1,030 times in gzip, and more in the others.
const FREELY_UNPACKED: u64 = 128 << 20;
const MOST_PACKING: u64 = 200;
/// Four times what `xz -9` needs.
const MOST_XZ_MEMORY: u64 = 256 << 20;

/// Refuses so many bytes from so few.
pub(crate) fn require_plausible_size(unpacked: u64, packed: u64) -> io::Result<()> {
    if unpacked > FREELY_UNPACKED && unpacked / MOST_PACKING > packed {
        let cause = format!(
            "it unpacks to over {} MiB and over the limit of {MOST_PACKING} times its size; if that is meant, store it unpacked",
            FREELY_UNPACKED >> 20
        );
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

/// The bytes that have been read of a packed file, and those that came of them.
#[derive(Default)]
struct Counts {
    packed: Cell<u64>,
    unpacked: Cell<u64>,
}

/// The packed side of a decoder.
struct Packed<R>(R, Rc<Counts>);

impl<R: Read> Read for Packed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.packed.update(|bytes| bytes + count as u64))
    }
}

impl<R: io::Seek> io::Seek for Packed<R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

/// The other side, which fails at the limit.
struct Unpacked<R>(R, Rc<Counts>);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.unpacked.update(|bytes| bytes + count as u64);
        require_plausible_size(self.1.unpacked.get(), self.1.packed.get()).map(|()| count)
    }
}

/// What a file with the extension `packing` unpacks to.
pub(super) fn stream(file: File, packing: &str) -> Result<Box<dyn Read>, Fault> {
    let counts = Rc::new(Counts::default());
    let mut packed = BufReader::with_capacity(1 << 15, Packed(file, counts.clone()));
    let start = packed.fill_buf()?;
    // The fourth byte of bzip2 is its level, and parallel zstd starts with a frame to skip.
    let found = PACKINGS.iter().find(|(magic, _)| start.starts_with(&magic[..magic.len().min(3)]));
    match found.map(|&(_, found)| found).or(start.starts_with(b"P*M\x18").then_some("zst")) {
        Some(found) if found == packing => {}
        Some(found) => return Err(Fault::format(format!("it is a .{found} file; end its name so"))),
        None if start.is_empty() => return Ok(Box::new(io::empty())),
        None => return Err(Fault::format(format!("it is not a .{packing} file; take that off its name"))),
    }
    let decoder: Box<dyn Read> = match packing {
        "gz" => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
        "zst" => Box::new(zstd::Decoder::with_buffer(packed)?),
        "bz2" => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
        _ => {
            let stream =
                liblzma::stream::Stream::new_stream_decoder(MOST_XZ_MEMORY, liblzma::stream::CONCATENATED);
            Box::new(liblzma::bufread::XzDecoder::new_stream(packed, stream.map_err(io::Error::from)?))
        }
    };
    Ok(Box::new(Unpacked(decoder, counts)))
}

/// A zip archive, as `.zip`, `.npz` and `.xlsx` files are. Its files count together against the limit.
pub(crate) struct Archive {
    zip: ZipArchive<Packed<Cursor<Bytes>>>,
    counts: Rc<Counts>,
    /// Its files' names and places, without folders and what macOS adds.
    files: Vec<(String, usize)>,
}

impl Archive {
    pub fn new(bytes: Bytes) -> Result<Self, Fault> {
        let counts = Rc::new(Counts::default());
        let zip = guarded("a zip archive", || ZipArchive::new(Packed(Cursor::new(bytes), counts.clone())))?;
        let named = (0..zip.len()).filter_map(|at| Some((zip.name_for_index(at)?.ok()?.into_owned(), at)));
        let is_content = |name: &str| {
            !(name.ends_with('/') || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store"))
        };
        let files = named.filter(|(name, _)| is_content(name)).collect();
        Ok(Self { zip, counts, files })
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    /// The file at this place among the [`names`](Self::names).
    pub fn file(&mut self, place: usize) -> Result<impl Read, Fault> {
        let (zip, at) = (&mut self.zip, self.files[place].1);
        Ok(Unpacked(guarded("a zip archive", move || zip.by_index(at))?, self.counts.clone()))
    }

    /// The name and the bytes of an archive's one file.
    pub fn only_file(mut self) -> Result<(String, Vec<u8>), Fault> {
        match &self.files[..] {
            [(name, _)] => Ok((name.clone(), read_whole(self.file(0)?)?)),
            [] => Err(Fault::format("the archive is empty")),
            _ => Err(Fault::ambiguous(format!(
                "the archive holds several files ({}); unpack the one that is meant",
                listing(self.names())
            ))),
        }
    }
}
