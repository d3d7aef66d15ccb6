//! Files that refer to the vertices of a graph or a map that has been read: pairs, lists and coordinates.

mod coordinates;
mod pairs;

use std::path::Path;

pub use self::coordinates::{Positions, read_coordinates};
pub use self::pairs::read_pairs;
use crate::edges::{names, sample};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::Id;
use crate::table::{Cell, Delimiter, each_row};
use crate::text::Text;
use crate::{Ids, Map};

/// The most pairs or vertices that such a file may list.
pub const MAX_LISTED: usize = 100_000_000;

/// The names that a column of vertices may have.
const VERTEX: &[&str] = &["id", "vertex", "node", "name", "cell"];

/// The vertices that a file may name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Places<'a> {
    /// Those of a graph.
    Graph(&'a Ids),
    /// The open cells of a map.
    Map(&'a Map),
}

impl Places<'_> {
    /// The vertex with this id. An error says that the id came from `source`.
    pub fn find(self, id: &str, source: &str) -> Result<u32> {
        self.of_cell(id.as_bytes()).map_err(|fault| fault.at(source, None))
    }

    /// A vertex's id. It panics, as indexing does, if a graph has no such vertex.
    pub fn name(self, vertex: u32) -> String {
        match self {
            Self::Graph(ids) => ids.name(vertex as usize),
            Self::Map(map) => map.name(vertex as usize),
        }
    }

    fn of_cell(self, cell: &[u8]) -> Result<u32, Fault> {
        let unknown = || Fault(ErrorKind::OutOfRange, format!("there is no vertex {}", shown(cell)));
        let vertex = match self {
            Self::Graph(ids) => ids.of_id(Id::of_cell(cell)?).ok_or_else(unknown),
            Self::Map(map) => map.find(&String::from_utf8_lossy(cell)),
        };
        Ok(vertex? as u32)
    }
}

/// The delimiter by which the file's first rows make the most `sense`.
fn best_delimiter(text: &mut Text<'_>, sense: impl Fn(&[Cell<'_>]) -> usize) -> Result<Delimiter> {
    let block = text.block()?;
    let score =
        |&delimiter: &Delimiter| sample(block, delimiter).iter().map(|row| sense(&row.cells)).sum::<usize>();
    // Of equals, the last is taken.
    let candidates = [Delimiter::Spaces].into_iter().chain(b",|;\t".map(Delimiter::Byte));
    Ok(candidates.max_by_key(score).unwrap_or(Delimiter::Spaces))
}

fn push_within_limit<T>(list: &mut Vec<T>, value: T) -> Result<(), Fault> {
    if list.len() == MAX_LISTED {
        return Err(Fault(ErrorKind::Limit, format!("the file lists more than the limit of {MAX_LISTED}")));
    }
    list.push(value);
    Ok(())
}

fn unless_empty<T>(list: Vec<T>, text: &Text<'_>, things: &str) -> Result<Vec<T>> {
    if list.is_empty() {
        return Err(text.file_error(ErrorKind::Truncated, format!("the file has no {things}")));
    }
    Ok(list)
}

/// Reads a list of vertices, one on each line, under an optional header such as `id`.
pub fn read_vertices(path: &Path, places: Places<'_>) -> Result<Vec<u32>> {
    let (mut text, mut vertices, mut first) = (Text::open(path)?, Vec::new(), true);
    each_row(&mut text, Delimiter::Byte(b'\t'), |cells| {
        let found = match (cells, places) {
            ([id], _) => places.of_cell(id),
            ([x, y], Places::Map(_)) => places.of_cell(&[x, &b","[..], y].concat()),
            _ => {
                Err(Fault::malformed(format!("there are {} cells, where one vertex should be", cells.len())))
            }
        };
        let named = [VERTEX, names::SOURCE, names::TARGET, &["x,y"]].concat();
        match found {
            Err(_) if std::mem::take(&mut first) && names::named(cells, &named) == [0] => Ok(()),
            found => {
                first = false;
                push_within_limit(&mut vertices, found?)
            }
        }
    })?;
    unless_empty(vertices, &text, "vertices")
}
