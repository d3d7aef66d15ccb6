//! A distance matrix as a table, as JSON and as a file.

use anyhow::Result;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::SearchStatus;
use tutte_io::CellType::Text;

use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, Streamed, print, print_json, table};
use crate::per_vertex::TABLE_ROWS;
use crate::rows::{cell_type, write_rows};
use crate::search::Cost;
use crate::terminal::printable;

/// The targets that a table shows.
const TABLE_COLUMNS: usize = 8;

pub struct Found<D> {
    pub distances: Array2<D>,
    pub sources: Vec<String>,
    pub targets: Vec<String>,
    /// How many of the first sources and targets have their distances.
    pub searched: [usize; 2],
    pub status: SearchStatus,
    pub method: &'static str,
}

#[derive(Serialize)]
struct Answer<'a, Rows> {
    status: String,
    method: &'static str,
    device: &'a str,
    seconds: Seconds,
    sources: &'a [String],
    targets: &'a [String],
    searched: [usize; 2],
    distances: Rows,
}

impl<D: Cost> Found<D> {
    fn rows(&self) -> impl Iterator<Item = Vec<Option<D>>> {
        self.distances.outer_iter().map(|row| row.iter().map(|cost| cost.reached()).collect())
    }

    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        let to_each = self.targets.iter().map(|target| (target.as_str(), cell_type::<D>()));
        let columns: Vec<_> = [("from", Text)].into_iter().chain(to_each).collect();
        file.write(|output| match file.kind {
            Kind::Npy => Ok(self.distances.write_npy(output)?),
            kind => write_rows(kind, output, &columns, self.sources.iter().zip(self.rows())),
        })
    }

    pub fn print_json(&self, device: &str, seconds: Seconds) -> Result<()> {
        print_json(&Answer {
            status: self.status.to_string(),
            method: self.method,
            device,
            seconds,
            sources: &self.sources,
            targets: &self.targets,
            searched: self.searched,
            distances: Streamed(|| self.rows()),
        })
    }

    pub fn print_table(&self, device: &str) -> Result<()> {
        let Self { distances, sources, targets, searched, status, .. } = self;
        let line = |first: &str, rest: &mut dyn Iterator<Item = String>| {
            [printable(first)].into_iter().chain(rest.take(TABLE_COLUMNS)).collect::<Vec<_>>()
        };
        let mut lines = vec![line("from \\ to", &mut targets.iter().map(|id| printable(id)))];
        let shown = sources.iter().zip(distances.outer_iter()).take(TABLE_ROWS);
        lines.extend(shown.map(|(id, row)| line(id, &mut row.iter().map(|cost| cost.shown()))));
        print(|output| {
            table(output, &format!("l{}", "r".repeat(lines[0].len() - 1)), &lines)?;
            let cut = sources.len() > TABLE_ROWS || targets.len() > TABLE_COLUMNS;
            let ending = match status {
                SearchStatus::Complete => String::new(),
                _ => format!(", of which the first {} × {} were searched", searched[0], searched[1]),
            };
            let rest = if cut { "; --json and --output give all" } else { "" };
            writeln!(output, "\n{} × {} distances{ending}; on {device}{rest}", sources.len(), targets.len())
        })
    }
}
