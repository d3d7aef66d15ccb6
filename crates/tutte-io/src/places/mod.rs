//! Files that refer to the vertices of a graph or a map that has been read: pairs, lists, coordinates,
//! labels and seeds.

mod coordinates;
mod labels;
mod pairs;
mod seeds;

use std::path::Path;

pub use self::coordinates::{Positions, read_coordinates};
pub use self::labels::read_labels;
pub use self::pairs::read_pairs;
pub use self::seeds::{SeedData, read_seeds};
use crate::error::{ErrorKind, Fault, Result, shown, try_push};
use crate::ids::Id;
use crate::table::{Cell, Comments, WHOLE_SENSE, each_row, listing, names, open_table};
use crate::text::Text;
use crate::{Ids, Map};

/// The most pairs or vertices that such a file may list.
pub const MAX_LISTED: usize = 100_000_000;

/// The names that a column of vertices may have.
const VERTEX: &[&str] = &["id", "vertex", "node", "name", "cell"];

/// What a file gave, and what the user should hear about the reading.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noted<T> {
    /// What it gave.
    pub data: T,
    /// The notes.
    pub notes: Vec<String>,
}

impl<T> Noted<T> {
    fn new(data: T, text: Text<'_>) -> Self {
        Self { data, notes: text.notes }
    }
}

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

    /// Whether a cell is a vertex. A line that starts with one such as `#rust` is no comment.
    fn knows(self) -> impl Fn(&[u8]) -> bool {
        move |cell| self.of_cell(cell).is_ok()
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

/// The sense of a row that is not wholly readable: some for being split, and more for naming vertices.
fn partial_sense(cells: &[Cell<'_>], places: Places<'_>) -> usize {
    usize::from(cells.len() > 1)
        + cells.iter().take(20).filter(|cell| places.of_cell(cell).is_ok()).count().min(2)
}

fn push_within_limit<T>(list: &mut Vec<T>, value: T) -> Result<(), Fault> {
    if list.len() == MAX_LISTED {
        return Err(Fault(ErrorKind::Limit, format!("the file lists more than the limit of {MAX_LISTED}")));
    }
    try_push(list, value)
}

fn unless_empty<T>(list: Vec<T>, text: &Text<'_>, things: &str) -> Result<Vec<T>> {
    if list.is_empty() {
        return Err(text.file_error(ErrorKind::Truncated, format!("the file has no {things}")));
    }
    Ok(list)
}

/// Reads a list of vertices: one on each line, or a column under a header such as `id`.
pub fn read_vertices(path: &Path, places: Places<'_>) -> Result<Noted<Vec<u32>>> {
    let vertex = |cells: &[Cell<'_>], column: Option<usize>| match (cells, column, places) {
        ([id], None, _) => places.of_cell(id),
        ([x, y], None, Places::Map(_)) => places.of_cell(&[x, &b","[..], y].concat()),
        (_, Some(column), _) => places.of_cell(cells.get(column).map_or(&[], |cell| cell)),
        _ => Err(Fault::malformed(format!(
            "a line must be one vertex, unless a header names `id`; this is {}",
            listing(cells)
        ))),
    };
    let sense =
        |cells: &[Cell<'_>]| vertex(cells, None).map_or(usize::from(cells.len() == 1), |_| WHOLE_SENSE);
    let header = |cells: &[Cell<'_>]| match (cells, places) {
        ([x, y], Places::Map(_)) if [x, y].map(|cell| names::plain(cell)) == ["x", "y"] => Some(Ok(None)),
        _ => {
            let ends = || names::named(cells, &[names::SOURCE, names::TARGET].concat());
            let columns = names::first(cells, VERTEX).map_or_else(ends, |column| vec![column]);
            (!columns.is_empty()).then(|| names::only(cells, &columns, "vertex", "call one `id`"))
        }
    };
    let (mut text, mut vertices) = (Text::open(path)?, Vec::new());
    let is_vertex = places.knows();
    let (dialect, column) = open_table(&mut text, Comments::Unless(&is_vertex), sense, header)?;
    let column = column.transpose().map_err(|fault| fault.at(&text.name, text.lines))?;
    each_row(&mut text, dialect, |cells, _| {
        push_within_limit(&mut vertices, vertex(cells, column.flatten())?)
    })?;
    Ok(Noted::new(unless_empty(vertices, &text, "vertices")?, text))
}
