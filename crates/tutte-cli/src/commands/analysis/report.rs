//! An analysis's answer as a table, as JSON and as a file.

use std::fmt::Display;

use anyhow::Result;
use ndarray_npy::{WritableElement, WriteNpyExt};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;
use tutte::{Element, Partition, SearchStatus, Tensor};
use tutte_io::CellType::Text;
use tutte_io::Ids;

use super::{Run, VertexArguments};
use crate::file::Kind;
use crate::output::{Seconds, Streamed, print, print_json, table};
use crate::per_vertex::{TABLE_ROWS, by_ascending_id};
use crate::ranks::Share;
use crate::rows::{cell_type, write_rows};
use crate::terminal::printable;

/// The members that a table shows of each part.
const MEMBERS_SHOWN: usize = 5;

const STOPPED: &str = "it stopped early, so this answer is unfinished and may be far off";

/// What an answer says beside its rows.
pub struct Findings {
    pub status: String,
    /// Its further fields in JSON, as an object.
    pub fields: Value,
    /// The same for people.
    pub words: String,
}

/// One field, whose name is known only at run time.
struct Field<T>(&'static str, T);

impl<T: Serialize> Serialize for Field<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry(self.0, &self.1)?;
        map.end()
    }
}

#[derive(Serialize)]
struct Row<V> {
    vertex: String,
    #[serde(flatten)]
    value: Field<V>,
}

#[derive(Serialize)]
struct Answer<'a, Rows> {
    status: &'a str,
    #[serde(flatten)]
    fields: &'a Value,
    device: &'a str,
    seconds: Seconds,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    shares: &'a [Share],
    #[serde(flatten)]
    rows: Field<Rows>,
}

impl Run<'_> {
    /// Prints the findings with a list of rows by this name, or for people below the `lines` of a table.
    pub(super) fn print(
        &self,
        findings: &Findings,
        list: (&'static str, impl Serialize),
        align: &str,
        lines: impl FnOnce() -> Vec<Vec<String>>,
    ) -> Result<()> {
        let (Findings { status, fields, words }, device) = (findings, self.device.id());
        let is_stopped =
            [SearchStatus::TimeLimit, SearchStatus::Cancelled].iter().any(|stop| stop.to_string() == *status);
        if is_stopped && self.common.json {
            self.terminal.warn(STOPPED);
        }
        self.terminal.clear();
        if self.common.json {
            return print_json(&Answer {
                status,
                fields,
                device,
                seconds: self.seconds,
                shares: &self.shares,
                rows: Field(list.0, list.1),
            });
        }
        print(|output| {
            table(output, align, &lines())?;
            writeln!(output, "\n{}; on {device}", if is_stopped { STOPPED } else { words })
        })
    }
}

pub trait VertexValue: Element + Display + Serialize + WritableElement {}

impl VertexValue for u32 {}
impl VertexValue for f32 {}

/// A value for each vertex, and the order to report them in. Equal values keep the graph's order.
pub struct PerVertex<V> {
    pub values: Vec<V>,
    pub order: Vec<u32>,
}

impl<V: VertexValue> PerVertex<V> {
    pub fn highest_first(values: &Tensor<V>) -> tutte::Result<Self> {
        Ok(Self {
            values: values.to_vec()?,
            order: values.sort_descending_with_indices(0)?.indices.to_vec()?,
        })
    }

    fn rows(&self, ids: &Ids, most: usize) -> impl Iterator<Item = (String, V)> {
        self.order.iter().take(most).map(|&vertex| (ids.name(vertex as usize), self.values[vertex as usize]))
    }

    fn json_rows<'a>(&'a self, ids: &'a Ids, column: &'static str, most: usize) -> impl Serialize {
        Streamed(move || {
            self.rows(ids, most).map(move |(vertex, value)| Row { vertex, value: Field(column, value) })
        })
    }

    fn write(&self, run: &Run<'_>, arguments: &VertexArguments, column: &str) -> Result<()> {
        let Some(file) = run.terminal.unless_interrupted(arguments.output.as_ref()) else { return Ok(()) };
        file.write(|output| match file.kind {
            Kind::Npy => Ok(by_ascending_id(&self.values, run.ids()).write_npy(output)?),
            kind => write_rows(
                kind,
                output,
                &[("vertex", Text), (column, cell_type::<V>())],
                self.rows(run.ids(), usize::MAX),
            ),
        })
    }

    /// Writes and prints it. `names` has the name of the list, and of each value.
    pub(super) fn give(
        &self,
        run: &Run<'_>,
        arguments: &VertexArguments,
        [list, column]: [&'static str; 2],
        findings: &Findings,
        shown: impl Fn(V) -> String,
    ) -> Result<()> {
        self.write(run, arguments, column)?;
        run.print(
            findings,
            (list, self.json_rows(run.ids(), column, arguments.top.unwrap_or(usize::MAX))),
            "lr",
            || {
                let rows = self
                    .rows(run.ids(), arguments.top.unwrap_or(TABLE_ROWS))
                    .map(|(vertex, value)| vec![printable(&vertex), shown(value)]);
                [vec!["vertex".to_owned(), column.to_owned()]].into_iter().chain(rows).collect()
            },
        )
    }
}

/// A partition, from its largest part.
pub struct Parts {
    members: PerVertex<u32>,
    pub sizes: Vec<u32>,
}

impl Parts {
    pub fn new(parts: &Partition) -> tutte::Result<Self> {
        let members = PerVertex { values: parts.labels.to_vec()?, order: parts.labels.argsort(0)?.to_vec()? };
        Ok(Self { members, sizes: parts.sizes.to_vec()? })
    }

    /// Writes and prints it. The table has a row for each part, which is called `column`.
    pub(super) fn give(
        &self,
        run: &Run<'_>,
        arguments: &VertexArguments,
        column: &'static str,
        findings: &Findings,
    ) -> Result<()> {
        self.members.write(run, arguments, column)?;
        let listed =
            self.sizes.iter().take(arguments.top.unwrap_or(usize::MAX)).map(|&size| size as usize).sum();
        run.print(findings, ("vertices", self.members.json_rows(run.ids(), column, listed)), "rrl", || {
            let (mut lines, mut rest) =
                (vec![[column, "vertices", "members"].map(str::to_owned).to_vec()], &self.members.order[..]);
            for (part, &size) in self.sizes.iter().enumerate().take(arguments.top.unwrap_or(TABLE_ROWS)) {
                let members = rest.split_off(..size as usize).unwrap_or_default();
                let names = members
                    .iter()
                    .take(MEMBERS_SHOWN)
                    .map(|&vertex| printable(&run.ids().name(vertex as usize)));
                let names =
                    Vec::from_iter(names.chain((members.len() > MEMBERS_SHOWN).then(|| "…".to_owned())));
                lines.push(vec![part.to_string(), size.to_string(), names.join(", ")]);
            }
            lines
        })
    }
}

/// A count and its noun.
pub fn counted(count: usize, [one, many]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub const VERTICES: [&str; 2] = ["vertex", "vertices"];
