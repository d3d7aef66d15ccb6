//! Reading the R-MAT graph from each kind of file into host arrays. No device takes part.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;
use tempfile::TempDir;
use tutte::Device;
use tutte_io::{GraphData, KeyWords, Storage, TableOptions, key_words, read_graph, read_table, store_graph};

use super::load::shared_rmat;
use super::{Input, Job, Prepared, Size};
use crate::{Generated, Result};

/// The edges that are written at a time. It is also the size of a row group, as pyarrow's is.
const PIECE: usize = 1 << 20;
/// What a vertex's number follows, where ids are text.
const PREFIX: &str = "user";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Csv,
    Parquet,
    /// What `tutte convert` writes.
    Stored(Storage),
}

fn write_csv(path: &Path, edges: &[[u32; 3]], prefix: &str) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(b"source,target\n")?;
    let text = |piece: &[[u32; 3]]| {
        let mut text = Vec::new();
        piece
            .iter()
            .try_for_each(|[from, to, _]| writeln!(text, "{prefix}{from},{prefix}{to}"))
            .map(|()| text)
    };
    for wave in edges.chunks(16 * PIECE) {
        let texts: io::Result<Vec<_>> = wave.par_chunks(PIECE / 4).map(text).collect();
        texts?.iter().try_for_each(|text| file.write_all(text))?;
    }
    Ok(())
}

fn write_parquet(path: &Path, edges: &[[u32; 3]], prefix: &str) -> parquet::errors::Result<()> {
    let batch = |piece: &[[u32; 3]]| {
        let column = |end: usize| -> ArrayRef {
            match prefix {
                "" => Arc::new(Int32Array::from_iter_values(piece.iter().map(|edge| edge[end] as i32))),
                _ => Arc::new(StringArray::from_iter_values(
                    piece.iter().map(|edge| format!("{prefix}{}", edge[end])),
                )),
            }
        };
        RecordBatch::try_from_iter_with_nullable([("source", column(0), true), ("target", column(1), true)])
    };
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(File::create(path)?, batch(&[])?.schema(), Some(properties))?;
    for wave in edges.chunks(16 * PIECE) {
        let batches: Vec<_> = wave.par_chunks(PIECE).map(batch).collect();
        batches.into_iter().try_for_each(|batch| writer.write(&batch?))?;
    }
    writer.close().map(drop)
}

struct Reading {
    input: Arc<Generated>,
    _folder: TempDir,
    path: PathBuf,
    is_in_order: bool,
    answer: Option<GraphData>,
}

impl Job for Reading {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        self.answer = Some(read_graph(&self.path, None, &Default::default())?);
        Ok(())
    }

    fn check(&self) -> Result<bool> {
        let Some(GraphData { ids, edges, .. }) = &self.answer else { return Ok(false) };
        let number = |vertex| ids.name(vertex).trim_start_matches(PREFIX).parse().unwrap_or(u32::MAX);
        let numbers: Vec<u32> = (0..ids.len()).into_par_iter().map(number).collect();
        let mut read: Vec<[u32; 2]> =
            edges.par_iter().map(|edge| edge.map(|end| numbers[end as usize])).collect();
        let mut written: Vec<[u32; 2]> =
            self.input.edges.par_iter().map(|&[from, to, _]| [from, to]).collect();
        if !self.is_in_order {
            [&mut read, &mut written].into_iter().for_each(|edges| edges.par_sort_unstable());
        }
        Ok(read == written)
    }
}

fn described(input: &Generated, files: &[&Path]) -> Result<Input> {
    let (scale, edges) = (input.vertices.ilog2(), input.edges.len() as u64);
    let bytes = files.iter().map(|path| Ok(path.metadata()?.len())).sum::<io::Result<_>>()?;
    Ok(Input { words: format!("R-MAT {scale}, {edges} edges"), bytes, work: (edges, "edges") })
}

fn scale(size: Size) -> u32 {
    size.bits([10, 18, 22])
}

/// Two columns of ids, which are 32-bit numbers unless they `are_text`.
pub(super) fn graph(device: &Device, size: Size, kind: Kind, are_text: bool) -> Result<Prepared> {
    let (input, folder, prefix) =
        (shared_rmat(scale(size))?, TempDir::new()?, if are_text { PREFIX } else { "" });
    let mut path = folder.path().join(if kind == Kind::Parquet { "edges.parquet" } else { "edges.csv" });
    match kind {
        Kind::Parquet => write_parquet(&path, &input.edges, prefix).map_err(io::Error::other)?,
        _ => write_csv(&path, &input.edges, prefix)?,
    }
    if let Kind::Stored(storage) = kind {
        let graph = read_graph(&path, None, &Default::default())?;
        path.set_extension(if storage == Storage::Arrow { "arrow" } else { "parquet" });
        store_graph(BufWriter::new(File::create(&path)?), storage, &graph)?;
    }
    let (described, is_in_order) = (described(&input, &[&path])?, !matches!(kind, Kind::Stored(_)));
    Ok(Prepared::new(device, Reading { input, _folder: folder, path, is_in_order, answer: None }, described))
}

struct Keying {
    input: Arc<Generated>,
    _folder: TempDir,
    paths: [PathBuf; 2],
    answer: Option<[KeyWords; 2]>,
}

impl Job for Keying {
    fn run(&mut self) -> Result<()> {
        self.answer = None;
        let [edges, vertices] =
            self.paths.each_ref().map(|path| read_table(path, None, &TableOptions::default()));
        self.answer = Some(key_words([&edges?, &vertices?], &[[1, 0]], false)?);
        Ok(())
    }

    /// Each edge's key is that of its target's row, and no two of those are the same.
    fn check(&self) -> Result<bool> {
        let Some([edges, vertices]) =
            self.answer.as_ref().map(|sides| sides.each_ref().map(|side| &side.columns[0]))
        else {
            return Ok(false);
        };
        let targets = self.input.edges.par_iter().map(|edge| vertices.get(edge[1] as usize));
        let are_distinct =
            vertices.iter().collect::<std::collections::HashSet<_>>().len() == self.input.vertices;
        Ok(are_distinct
            && edges.len() == self.input.edges.len()
            && edges.par_iter().zip(targets).all(|(key, target)| Some(key) == target))
    }
}

/// The edges and a table of the vertices, both CSV with text ids, and the keys that join each edge to its target.
pub(super) fn join(device: &Device, size: Size) -> Result<Prepared> {
    let (input, folder) = (shared_rmat(scale(size))?, TempDir::new()?);
    let paths = ["edges.csv", "vertices.csv"].map(|name| folder.path().join(name));
    write_csv(&paths[0], &input.edges, PREFIX)?;
    let mut vertices = BufWriter::new(File::create(&paths[1])?);
    writeln!(vertices, "id,group")?;
    (0..input.vertices).try_for_each(|vertex| writeln!(vertices, "{PREFIX}{vertex},{}", vertex % 1000))?;
    vertices.flush()?;
    let described = described(&input, &[&paths[0], &paths[1]])?;
    Ok(Prepared::new(device, Keying { input, _folder: folder, paths, answer: None }, described))
}
