//! An output folder of which each rank writes a part, and which is whole or untouched.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use tutte::Team;

use crate::file::{Kind, OutputFile, note_unfinished_folder};
use crate::ranks::Ranks;

/// The parts gather under a hidden name, which rank 0 owns.
pub struct OutputFolder<'a> {
    output: &'a OutputFile<Kind>,
    hidden: Option<TempDir>,
    pub part: OutputFile<Kind>,
}

fn part_name(rank: usize) -> String {
    format!("part-{rank:05}.parquet")
}

/// Refuses a folder that holds anything but an earlier answer, since the whole of it is replaced.
fn require_replaceable(path: &Path) -> Result<()> {
    if !path.is_dir() {
        ensure!(
            !path.exists() || path.is_file(),
            "{}: the output is neither a folder nor a regular file",
            path.display()
        );
        return Ok(());
    }
    for entry in path.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let rank = name.strip_prefix("part-").and_then(|rest| rest.strip_suffix(".parquet")?.parse().ok());
        if rank.map(part_name) != Some(name.clone()) || entry.path().is_dir() {
            bail!(
                "{}: the folder has `{name}`, which is no part of an earlier answer; name another",
                path.display()
            );
        }
    }
    Ok(())
}

impl<'a> OutputFolder<'a> {
    /// Call it before the work, so that the work is not lost.
    pub fn new(ranks: &mut Ranks, output: &'a OutputFile<Kind>) -> Result<Self> {
        let make = || {
            require_replaceable(output.path())?;
            let hidden = tempfile::Builder::new().prefix(".tutte-").tempdir_in(output.folder());
            let hidden = hidden.with_context(|| format!("{} cannot be written", output.path().display()))?;
            // A temporary folder's own permissions are private.
            fs::create_dir(hidden.path().join("new"))?;
            anyhow::Ok(hidden)
        };
        let hidden = ranks.is_first().then(make).transpose()?;
        let name = hidden.as_ref().and_then(|hidden| hidden.path().file_name()).map(PathBuf::from);
        let name = ranks.gather(&name)?.remove(0).context("rank 0 has no folder for the output")?;
        note_unfinished_folder(Some(output.folder().join(&name)));
        let folder = output.folder().join(name).join("new");
        ensure!(
            folder.is_dir(),
            "{}: the ranks must all see the folder that holds it",
            output.path().display()
        );
        Ok(Self { output, hidden, part: OutputFile::at(folder.join(part_name(ranks.rank())), Kind::Parquet) })
    }

    /// Puts the folder in place, once every rank is known to have written its part.
    pub fn finish(self) -> Result<()> {
        let (Some(hidden), path) = (self.hidden, self.output.path()) else { return Ok(()) };
        let (new, earlier) = (hidden.path().join("new"), hidden.path().join("earlier"));
        let replace = || {
            require_replaceable(path)?;
            if path.exists() {
                fs::rename(path, &earlier)?;
            }
            anyhow::Ok(fs::rename(new, path).inspect_err(|_| drop(fs::rename(&earlier, path)))?)
        };
        replace().with_context(|| format!("{} was not written", path.display()))
    }
}
