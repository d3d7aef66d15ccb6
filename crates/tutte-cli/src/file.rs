//! Output files, which are whole or untouched.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use clap::builder::{PathBufValueParser, TypedValueParser};

/// The file being written, for a sudden end to remove.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

/// The hidden folder in which ranks gather their parts, likewise.
static UNFINISHED_FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

pub fn note_unfinished_folder(folder: Option<PathBuf>) {
    *UNFINISHED_FOLDER.lock().unwrap_or_else(PoisonError::into_inner) = folder;
}

/// It does not wait, since the allocator calls it too.
pub fn discard_unfinished() {
    let take = |unfinished: &Mutex<Option<PathBuf>>| unfinished.try_lock().ok()?.take();
    let _ = take(&UNFINISHED).map(std::fs::remove_file);
    let _ = take(&UNFINISHED_FOLDER).map(std::fs::remove_dir_all);
}

/// The kinds of file that an answer can go to.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Csv,
    Parquet,
    Npy,
}

pub const KINDS: &[(&str, Kind)] = &[("csv", Kind::Csv), ("parquet", Kind::Parquet), ("npy", Kind::Npy)];

/// Where a file's bytes go.
pub type Sink<'a> = BufWriter<&'a mut (dyn Write + Send)>;

/// A file to write, and the kind that its extension stands for. `-` is standard output, and of the first kind.
#[derive(Clone)]
pub struct OutputFile<Kind> {
    path: PathBuf,
    pub kind: Kind,
}

impl<Kind: Copy + Send + Sync> OutputFile<Kind> {
    /// Parses `--output`. `kinds` pairs each allowed extension with what it stands for.
    pub fn parser(kinds: &'static [(&str, Kind)]) -> impl TypedValueParser<Value = Self> {
        PathBufValueParser::new().try_map(|path| Self::parse(path, kinds))
    }

    fn parse(path: PathBuf, kinds: &[(&str, Kind)]) -> Result<Self, String> {
        if path == Path::new("-") {
            crate::output::give_up_standard_output();
            return Ok(Self { path, kind: kinds[0].1 });
        }
        let extension = path.extension().unwrap_or_default();
        let Some(&(_, kind)) = kinds.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) else {
            let known: Vec<_> = kinds.iter().map(|(known, _)| format!(".{known}")).collect();
            return Err(format!("the extension must be one of {}", known.join(", ")));
        };
        // Renaming onto a symbolic link would replace the link and not its target.
        Ok(Self { path: path.canonicalize().unwrap_or(path), kind })
    }

    pub fn at(path: PathBuf, kind: Kind) -> Self {
        Self { path, kind }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_standard_output(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn exists(&self) -> bool {
        !self.is_standard_output() && self.path.exists()
    }

    /// Call it before the work, so that the work is not lost.
    pub fn require_writable(&self) -> Result<()> {
        if self.is_standard_output() {
            return Ok(());
        } else if self.path.is_dir() {
            bail!("{}: the output is a folder; remove it, or name a file", self.path.display());
        } else if self.path.exists() && !self.path.is_file() {
            bail!("{}: the output is not a regular file", self.path.display());
        }
        tempfile::tempfile_in(self.folder())
            .with_context(|| format!("{} cannot be written", self.path.display()))?;
        Ok(())
    }

    /// Writes under a temporary name and renames, so that a failure leaves an earlier file whole.
    pub fn write(&self, write: impl FnOnce(&mut Sink<'_>) -> Result<()>) -> Result<()> {
        let fill = |target: &mut (dyn Write + Send)| {
            let mut output = BufWriter::with_capacity(1 << 20, target);
            write(&mut output)?;
            anyhow::Ok(output.flush()?)
        };
        if self.is_standard_output() {
            return fill(&mut io::stdout()).context("standard output was not written");
        }
        let attempt = || {
            // `File::create` gives the usual permissions, where a temporary file's own are private.
            let temporary = tempfile::Builder::new()
                .prefix(".tutte-")
                .make_in(self.folder(), |path| File::create_new(path))?;
            *UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner) = Some(temporary.path().to_owned());
            if let Ok(earlier) = self.path.metadata() {
                temporary.as_file().set_permissions(earlier.permissions())?;
            }
            fill(&mut temporary.as_file())?;
            temporary.as_file().sync_all()?;
            temporary.persist(&self.path).map_err(|failure| failure.error)?;
            anyhow::Ok(())
        };
        attempt().with_context(|| format!("{} was not written", self.path.display()))
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}
