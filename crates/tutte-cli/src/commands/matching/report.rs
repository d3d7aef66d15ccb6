//! The count of matches, and the counts for each vertex: as a table, as JSON and as a file.

use std::cmp::Reverse;

use anyhow::Result;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{MatchGraph, MatchStatus};
use tutte_io::Ids;

use super::Arguments;
use crate::file::Kind;
use crate::output::{Seconds, print, print_json_after, table};
use crate::per_vertex::{TABLE_ROWS, by_ascending_id};
use crate::rows::write_rows;
use crate::terminal::{Terminal, printable};
use tutte_io::CellType::{Text, Unsigned};

const COLUMNS: [&str; 2] = ["vertex", "count"];

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    pub graph: &'a MatchGraph,
    pub names: &'a [String],
    pub ids: &'a Ids,
    pub count: u64,
    pub status: MatchStatus,
    pub per_vertex: Option<Vec<u64>>,
}

#[derive(Serialize)]
struct Row {
    vertex: String,
    count: u64,
}

#[derive(Serialize)]
struct Answer<'a> {
    status: String,
    count: u64,
    pattern: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    per_vertex: Option<Vec<Row>>,
    device: &'a str,
    seconds: Seconds,
}

impl Report<'_> {
    pub fn give(&self, json: bool, seconds: Seconds, terminal: &Terminal) -> Result<()> {
        if let Some(counts) = &self.per_vertex
            && let Some(file) = terminal.unless_interrupted(self.arguments.output.as_ref())
        {
            file.write(|output| match file.kind {
                Kind::Npy => Ok(by_ascending_id(counts, self.ids).write_npy(output)?),
                kind => {
                    let columns: Vec<_> = COLUMNS.into_iter().zip([Text, Unsigned]).collect();
                    write_rows(kind, output, &columns, self.rows(counts).map(|row| (row.vertex, row.count)))
                }
            })?;
        }
        terminal.clear();
        let top = self.arguments.top.unwrap_or(if json { usize::MAX } else { TABLE_ROWS });
        let in_any =
            |counts: &Vec<u64>| self.rows(counts).take_while(|row| row.count > 0).take(top).collect();
        let rows = self.per_vertex.as_ref().map(in_any);
        if json { self.print_json(rows, seconds) } else { self.print_table(&rows.unwrap_or_default()) }
    }

    /// The vertices in the most matches come first. Equal counts keep the graph's order.
    fn rows(&self, counts: &[u64]) -> impl Iterator<Item = Row> {
        let mut order: Vec<usize> = (0..counts.len()).collect();
        order.sort_by_key(|&vertex| Reverse(counts[vertex]));
        order.into_iter().map(|vertex| Row { vertex: self.ids.name(vertex), count: counts[vertex] })
    }

    fn print_json(&self, per_vertex: Option<Vec<Row>>, seconds: Seconds) -> Result<()> {
        let status = self.status.to_string();
        let (count, pattern, device) = (self.count, self.names, self.graph.device().id());
        // A list has opened the object already.
        let opening = if self.arguments.list { "]," } else { "{" };
        print_json_after(opening, &Answer { status, count, pattern, per_vertex, device, seconds })
    }

    fn print_table(&self, rows: &[Row]) -> Result<()> {
        let things = match (self.arguments.distinct, self.count == 1) {
            (true, true) => "subgraph",
            (true, false) => "subgraphs",
            (false, true) => "mapping",
            (false, false) => "mappings",
        };
        let size = self.names.len();
        let ending = match self.status {
            MatchStatus::Complete => "",
            MatchStatus::Limit => "; that is the limit, and there may be more",
            MatchStatus::TimeLimit => " by the time limit; there may be more",
            MatchStatus::Cancelled => " before Ctrl-C; there may be more",
            _ => "; there may be more",
        };
        print(|output| {
            if !rows.is_empty() {
                let cells = rows.iter().map(|row| vec![printable(&row.vertex), row.count.to_string()]);
                table(
                    output,
                    "lr",
                    &[COLUMNS.map(String::from).to_vec()].into_iter().chain(cells).collect::<Vec<_>>(),
                )?;
            }
            if !rows.is_empty() || (self.arguments.list && self.count > 0) {
                writeln!(output)?;
            }
            writeln!(
                output,
                "Found {} {things} of a {size}-vertex pattern on {}{ending}.",
                self.count,
                self.graph.device().id()
            )
        })
    }
}
