//! Vertices' labels: a table of ids and labels.

use std::path::Path;

use super::{Noted, Places, VERTEX};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::{Coded, Purpose, Side};
use crate::roles::{Kind, Role};
use crate::source::Input;
use crate::{Ids, Labelling, TableOptions};

/// The columns in which the command writes an answer for each vertex.
const ANSWERS: &str = "component community core coefficient score distance";

const ROLES: [Role; 2] =
    [VERTEX, Role::new("label", Kind::Label, &["label", "type kind class category group role", ANSWERS])];

/// Reads `id label` on each line, or a table whose header names those columns. Every id must be a vertex.
/// A vertex that is not listed, or whose cell is empty, has no label.
pub fn read_labels(path: &Path, ids: &Ids, options: &TableOptions) -> Result<Noted<Labelling>> {
    let places = Places::Graph(ids);
    let (table, columns) = places.read(Input::open(path)?, "labels", &ROLES, &[&[0, 1]], options)?;
    let vertices = places.in_columns(&table, &[columns.required(0)])?;
    let listed =
        Coded::of(&[Side::new(&table, &[(columns.required(1), "label")])], Purpose::Ids)?.into_labelling();
    let mut labelling = Labelling::blank(ids.len());
    for (row, vertex) in vertices.into_iter().enumerate() {
        if !labelling.set(vertex as usize, listed.name_of(row).unwrap_or_default()) {
            return Err(table.fault_at(
                row,
                Fault::malformed(format!("vertex {} has two labels", shown(places.name(vertex)))),
            ));
        }
    }
    let no_labels = || table.fault(Fault(ErrorKind::Truncated, "the file has no labels".to_owned()));
    Ok(Noted { data: labelling.unless_blank().ok_or_else(no_labels)?, notes: table.notes })
}
