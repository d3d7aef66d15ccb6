//! Tables that refer to the vertices of a graph or a map that has been read: pairs, lists, coordinates, labels and
//! seeds. One whose extension is unknown is text.

mod coordinates;
mod labels;
mod pairs;
mod seeds;

use std::path::Path;

pub use self::coordinates::{Positions, read_coordinates};
pub use self::labels::read_labels;
pub use self::pairs::read_pairs;
pub use self::seeds::{SeedData, read_seeds};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::roles::{Columns, Kind, Role, Roles, is_row_number, plain};
use crate::source::Input;
use crate::table::{Cell, Table};
use crate::{Compare, Ids, Map, TableOptions};

/// The most pairs or vertices that such a file may list.
pub const MAX_LISTED: usize = 100_000_000;

const VERTEX: Role = Role::new("vertex", Kind::Vertex, &["id", "vertex", "node", "osmid", "name", "cell"]);

/// What a file gave, and what the user should hear about the reading.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noted<T> {
    /// What it gave.
    pub data: T,
    /// The notes. None of them can change an answer.
    pub notes: Vec<String>,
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
        self.of_cell(Cell::Text(id.trim()), None).map_err(|fault| fault.at(source, None))
    }

    /// A vertex's id. It panics, as indexing does, if a graph has no such vertex.
    pub fn name(self, vertex: u32) -> String {
        match self {
            Self::Graph(ids) => ids.name(vertex as usize),
            Self::Map(map) => map.name(vertex as usize),
        }
    }

    fn of_cell(self, cell: Cell<'_>, compare: Option<Compare>) -> Result<u32, Fault> {
        let unknown = || Fault(ErrorKind::OutOfRange, format!("there is no vertex {}", shown(&*cell.text())));
        let vertex = match self {
            _ if cell == Cell::Missing => Err(Fault::malformed("the vertex is missing")),
            Self::Graph(ids) => ids.look_up(cell, compare)?.ok_or_else(unknown),
            Self::Map(map) => map.find(&cell.text()),
        };
        Ok(vertex? as u32)
    }

    /// Reads a table of `things` that name these vertices.
    fn read(
        self,
        input: Input<'_>,
        things: &'static str,
        roles: &[Role],
        orders: &'static [&'static [usize]],
        options: &TableOptions,
    ) -> Result<(Table, Columns)> {
        let may_name = |cell: &str| match self {
            Self::Graph(ids) => ids.may_name(cell),
            Self::Map(map) => map.find(cell).is_ok(),
        };
        let knows = |cell: &str| cell.len() < 1 << 16 && may_name(cell);
        let roles = Roles { knows: Some(&knows), ..Roles::new(things, MAX_LISTED, roles, orders, options) };
        let (table, columns) = roles.read(input, options)?;
        // A plain `id` may number the rows, and then `node` or `nearest_node` is the vertex.
        let is_rival = |&column: &usize| {
            let name = plain(&table.name(column));
            ["node", "vertex"].iter().any(|word| name.trim_end_matches("id").ends_with(word))
                && table.sample(column).iter().all(|cell| knows(cell))
        };
        let is_guessed = |(role, given): &(Role, Option<&str>)| role.name == VERTEX.name && given.is_none();
        let own = roles.roles.iter().position(is_guessed).and_then(|role| columns.of[role]);
        if own.is_some_and(|column| is_row_number(&table.name(column))) {
            let rivals: Vec<_> = columns.others.iter().copied().filter(is_rival).collect();
            let advice = |column: &str| format!("say {} vertex={column}", options.flag("column"));
            Columns::refuse(&table, &rivals, "the vertices", advice)?;
        }
        Ok((table, columns))
    }

    /// Each row's vertex, which is in one column or, on a map, in two: x and y.
    fn in_columns(self, table: &Table, columns: &[usize]) -> Result<Vec<u32>> {
        table.map_rows(columns, |view, row| {
            let whole = |axis: usize| {
                crate::ids::Sort::Number
                    .value(view.cell(row, axis))
                    .map_or_else(|| view.cell(row, axis).text(), |id| id.into_text())
            };
            let vertex = if view.width == 2 {
                self.of_cell(Cell::Text(&format!("{},{}", whole(0), whole(1))), None)
            } else {
                self.of_cell(view.cell(row, 0), table.options.compare)
            };
            vertex.map_err(|fault| match view.start + row {
                0 if !table.has_header && table.is_delimited() => {
                    fault.advising(&format!("if this is a header, say {} yes", table.options.flag("header")))
                }
                _ => fault,
            })
        })
    }
}

/// Reads a list of vertices: one on each line, or a column under a header such as `id`.
pub fn read_vertices(path: &Path, places: Places<'_>, options: &TableOptions) -> Result<Noted<Vec<u32>>> {
    const ANY: Role = Role {
        names: &[
            "id",
            "vertex",
            "node",
            "name",
            "cell",
            "source from src origin target to dst destination dest",
        ],
        ..VERTEX
    };
    const ROLES: [Role; 3] =
        [ANY, Role::new("x", Kind::Number, &["x"]), Role::new("y", Kind::Number, &["y"])];
    let (table, columns) = match places {
        Places::Graph(_) => places.read(Input::open(path)?, "vertices", &ROLES[..1], &[&[0]], options)?,
        Places::Map(_) => places.read(Input::open(path)?, "cells", &ROLES, &[&[0], &[1, 2]], options)?,
    };
    let own =
        columns.of[0].map_or_else(|| vec![columns.required(1), columns.required(2)], |column| vec![column]);
    Ok(Noted { data: places.in_columns(&table, &own)?, notes: table.notes })
}
