//! A folder of Parquet files that are one table, as Spark, Dask and `tutte join --mpi` write it.

use std::path::{Path, PathBuf};

use crate::TableFormat;
use crate::error::{Fault, shown};

/// Its files, with `part-2` before `part-10`. Names that start with `.` or `_` are their writers' own notes.
pub(super) fn files(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if !name.as_encoded_bytes().starts_with(b".") && !name.as_encoded_bytes().starts_with(b"_") {
            files.push(path);
        }
    }
    files.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    let is_parquet = |path: &PathBuf| {
        !path.is_dir()
            && TableFormat::of_extension(&super::last_extension(path)) == Some(TableFormat::Parquet)
    };
    let found = match files.iter().find(|path| !is_parquet(path)) {
        None if !files.is_empty() => return Ok(files),
        None => "is empty".to_owned(),
        Some(other) => format!("has {}", shown(other.file_name().unwrap_or_default().as_encoded_bytes())),
    };
    Err(Fault(
        crate::ErrorKind::Io,
        format!("it is a folder, which is a table only if it has just Parquet files, but it {found}"),
    ))
}
