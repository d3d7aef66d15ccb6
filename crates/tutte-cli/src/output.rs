//! Writing answers: to standard output, and to files that are whole or untouched.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde::{Serialize, Serializer};

/// Where the time of a call went.
#[derive(Default, Serialize)]
pub struct Seconds {
    /// Reading and parsing the input.
    pub read: f64,
    /// Opening the device, copying the input to it and building the graph.
    pub upload: f64,
    /// Compiling, preparing and solving, and copying the answer back.
    pub solve: f64,
}

/// Runs `task` and adds its time to `seconds`.
pub fn timed<T>(seconds: &mut f64, task: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let value = task();
    *seconds += started.elapsed().as_secs_f64();
    value
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    write(&mut output)?;
    Ok(output.flush()?)
}

pub fn print_json(answer: &impl Serialize) -> Result<()> {
    print(|output| {
        serde_json::to_writer(&mut *output, answer)?;
        writeln!(output)
    })
}

/// Prints an object with `opening` in place of its first brace, for fields that serde cannot write.
pub fn print_json_after(opening: &str, answer: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string(answer)?;
    print(|output| writeln!(output, "{opening}{}", &text[1..]))
}

/// Serialises the rows that a function makes as they come, so that a large answer is never held as text.
pub struct Streamed<Rows>(pub Rows);

impl<Rows: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<Rows> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((self.0)())
    }
}

/// Prints rows in columns, each aligned as the first letter of its place in `align` says: `l` or `r`.
pub fn table(output: &mut dyn Write, align: &str, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..align.len()).map(width).collect();
    for row in rows {
        let padded = row.iter().zip(&widths).zip(align.chars()).map(|((cell, &width), side)| {
            let padding = " ".repeat(width - cell.chars().count());
            if side == 'r' { padding + cell } else { format!("{cell}{padding}") }
        });
        writeln!(output, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// The file being written, for Ctrl-C to remove.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

pub fn discard_unfinished() {
    if let Some(path) = UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner).take() {
        let _ = std::fs::remove_file(path);
    }
}

/// The kinds of file that an answer can go to.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Csv,
    Parquet,
    Npy,
}

pub const KINDS: &[(&str, Kind)] = &[("csv", Kind::Csv), ("parquet", Kind::Parquet), ("npy", Kind::Npy)];

/// A file to write, and the kind that its extension stands for.
#[derive(Clone)]
pub struct OutputFile<Kind> {
    path: PathBuf,
    pub kind: Kind,
}

impl<Kind: Copy> OutputFile<Kind> {
    /// Parses `--output`. `kinds` pairs each allowed extension with what it stands for.
    pub fn parse(path: PathBuf, kinds: &[(&str, Kind)]) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default();
        let Some(&(_, kind)) = kinds.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)) else {
            let known: Vec<_> = kinds.iter().map(|(known, _)| format!(".{known}")).collect();
            return Err(format!("the extension must be one of {}", known.join(", ")));
        };
        // Renaming onto a symbolic link would replace the link and not its target.
        Ok(Self { path: path.canonicalize().unwrap_or(path), kind })
    }

    /// Call it before the work, so that the work is not lost.
    pub fn require_writable(&self) -> Result<()> {
        if self.path.exists() && !self.path.is_file() {
            bail!("{}: the output is not a regular file", self.path.display());
        }
        tempfile::tempfile_in(self.folder())
            .with_context(|| format!("{} cannot be written", self.path.display()))?;
        Ok(())
    }

    /// Writes under a temporary name and renames, so that a failure leaves an earlier file whole.
    pub fn write(&self, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
        let attempt = || {
            // `File::create` gives the usual permissions, where a temporary file's own are private.
            let temporary = tempfile::Builder::new()
                .prefix(".tutte-")
                .make_in(self.folder(), |path| File::create_new(path))?;
            *UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner) = Some(temporary.path().to_owned());
            if let Ok(earlier) = self.path.metadata() {
                temporary.as_file().set_permissions(earlier.permissions())?;
            }
            let mut output = BufWriter::with_capacity(1 << 20, temporary.as_file());
            write(&mut output)?;
            output.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
            temporary.persist(&self.path).map_err(|failure| failure.error)?;
            anyhow::Ok(())
        };
        attempt().with_context(|| format!("{} was not written", self.path.display()))
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }
}
