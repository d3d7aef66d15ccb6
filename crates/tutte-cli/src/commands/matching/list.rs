//! Listing matches as they come: to standard output, to a file, or to both.

use std::io::Write;

use anyhow::{Context, Result, bail};
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use tutte::{MatchGraph, MatchOptions, MatchStatus, MatchStream, Pattern, stream_matches};
use tutte_io::Ids;

use super::Arguments;
use crate::file::{Kind, OutputFile};
use crate::output::{is_closed_pipe, print, table, write_json};
use crate::rows::RowWriter;
use crate::terminal::{Terminal, printable};
use tutte_io::CellType::Text;

/// A list of up to so many vertices in all is sorted. A longer one goes out in sorted parts.
const SORTED_VERTICES: usize = 1 << 22;

/// A table's columns are aligned for so many rows at a time.
const ALIGNED_ROWS: usize = 1 << 12;

pub fn check_file(file: Option<&OutputFile<Kind>>, ids: &Ids) -> Result<()> {
    if file.is_some_and(|file| matches!(file.kind, Kind::Npy))
        && let Some(vertex) = (0..ids.len()).find(|&vertex| ids.number(vertex).is_none())
    {
        bail!("a .npy file cannot hold ids that are text, such as `{}`; write a .csv", ids.name(vertex));
    }
    Ok(())
}

pub struct Lister<'a> {
    pub arguments: &'a Arguments,
    pub json: bool,
    pub names: &'a [String],
    pub ids: &'a Ids,
    pub terminal: &'a Terminal,
}

impl Lister<'_> {
    /// With `--list --json` it opens the object, which the report then closes.
    pub fn list(
        &self,
        graph: &MatchGraph,
        pattern: &Pattern,
        options: &MatchOptions,
    ) -> Result<(u64, MatchStatus)> {
        let mut stream = stream_matches(graph, pattern, options)?;
        match &self.arguments.output {
            None => self.each_part(&mut stream, |_| Ok(()))?,
            Some(file) => self.terminal.write_while_solving(file, |output| match file.kind {
                Kind::Npy => self.write_npy(&mut stream, output),
                kind => self.write_rows(&mut stream, kind, output),
            })?,
        }
        Ok((stream.listed(), stream.status().context("the list was cut short")?))
    }

    fn write_rows(&self, stream: &mut MatchStream, kind: Kind, output: impl Write + Send) -> Result<()> {
        let columns: Vec<_> = self.names.iter().map(|name| (name.as_str(), Text)).collect();
        let mut writer = RowWriter::new(kind, output, &columns)?;
        self.each_part(stream, |rows| {
            rows.iter().try_for_each(|row| writer.write(self.cells(row).collect::<Vec<_>>()))
        })?;
        writer.finish()
    }

    /// The header comes first and has the number of rows, so they all wait in memory.
    fn write_npy(&self, stream: &mut MatchStream, output: impl Write) -> Result<()> {
        let mut all: Vec<u64> = Vec::new();
        self.each_part(stream, |rows| {
            all.extend(rows.iter().copied().flatten().filter_map(|&vertex| self.ids.number(vertex as usize)));
            Ok(())
        })?;
        Ok(Array2::from_shape_vec((stream.listed() as usize, self.names.len()), all)?.write_npy(output)?)
    }

    /// Hands the matches to `write` in sorted parts, and prints them if that was asked for.
    fn each_part(
        &self,
        stream: &mut MatchStream,
        mut write: impl FnMut(&[&[u32]]) -> Result<()>,
    ) -> Result<()> {
        let (width, mut part, mut given) = (self.names.len(), Vec::new(), 0);
        let mut prints = self.arguments.list;
        loop {
            if let Some(piece) = stream.next() {
                part.extend(piece?.to_vec()?);
            }
            let is_last = stream.status().is_some();
            if is_last || part.len() > SORTED_VERTICES {
                let count = (stream.listed() - given) as usize;
                let mut rows: Vec<_> = (0..count).map(|row| &part[row * width..][..width]).collect();
                rows.sort_unstable();
                write(&rows)?;
                match prints.then(|| self.print(&rows, given == 0)) {
                    // The file is still wanted.
                    Some(Err(error)) if self.arguments.output.is_some() && is_closed_pipe(&error) => {
                        prints = false
                    }
                    printed => printed.unwrap_or(Ok(()))?,
                }
                given = stream.listed();
                part.clear();
            }
            if is_last {
                return Ok(());
            }
        }
    }

    fn print(&self, rows: &[&[u32]], is_first: bool) -> Result<()> {
        self.terminal.clear();
        print(|output| {
            if self.json {
                output.write_all(if is_first { b"{\"matches\":[" } else { b"" })?;
                for (at, row) in rows.iter().enumerate() {
                    output.write_all(if is_first && at == 0 { b"" } else { b"," })?;
                    write_json(output, &self.cells(row).collect::<Vec<_>>())?;
                }
                return Ok(());
            }
            let mut header = is_first.then(|| self.names.iter().map(|name| printable(name)).collect());
            for rows in rows.chunks(ALIGNED_ROWS) {
                let rows = rows.iter().map(|row| self.cells(row).map(|id| printable(&id)).collect());
                table(
                    output,
                    &"l".repeat(self.names.len()),
                    &header.take().into_iter().chain(rows).collect::<Vec<_>>(),
                )?;
            }
            Ok(())
        })
    }

    fn cells(&self, row: &[u32]) -> impl Iterator<Item = String> {
        row.iter().map(|&vertex| self.ids.name(vertex as usize))
    }
}
