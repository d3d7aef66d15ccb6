//! Vertices' labels: a table of ids and labels.

use std::path::Path;

use super::{Noted, Places, VERTEX, partial_sense};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::lookalikes;
use crate::table::{Cell, Comments, WHOLE_SENSE, cell_text, each_row, listing, names, open_table};
use crate::text::Text;
use crate::{Ids, Labelling};

/// What a column of labels may be called, beside `label`.
const KINDS: &[&str] = &["type", "kind", "class", "category", "group", "role"];

/// Reads `id label` on each line, or a table whose header names those columns. Every id must be a vertex.
/// A vertex that is not listed, or whose cell is empty, has no label.
pub fn read_labels(path: &Path, ids: &Ids) -> Result<Noted<Labelling>> {
    let (mut text, places) = (Text::open(path)?, Places::Graph(ids));
    let sense = |cells: &[Cell<'_>]| match cells {
        [id, _] if places.of_cell(id).is_ok() => WHOLE_SENSE,
        _ => partial_sense(cells, places),
    };
    let is_vertex = places.knows();
    let (dialect, named) = open_table(&mut text, Comments::Unless(&is_vertex), sense, header)?;
    let (mut labelling, mut rows) = (Labelling::blank(ids.len()), 0);
    each_row(&mut text, dialect, |cells, _| {
        let ([id, label], width) = named.unwrap_or(([0, 1], 2));
        if cells.len() > width || cells.len() <= id {
            let expected = match named {
                Some(_) => format!("the header has {width} cells"),
                None => "a line must be a vertex's id and its label, unless a header names `id` and `label`"
                    .to_owned(),
            };
            return Err(Fault::malformed(format!("{expected}; this is {}", listing(cells))));
        }
        rows += 1;
        let vertex = places.of_cell(&cells[id]).map_err(|Fault(kind, cause)| match (named, rows) {
            (None, 1) => {
                Fault(kind, format!("{cause}; if this is a header, call its columns `id` and `label`"))
            }
            _ => Fault(kind, cause),
        })?;
        match labelling.set(vertex as usize, cell_text(cells.get(label).map_or(b"", |cell| cell))?) {
            true => Ok(()),
            false => Err(Fault::malformed(format!("vertex {} has two labels", shown(&cells[id])))),
        }
    })?;
    text.notes.extend(lookalikes(labelling.names(), "labels"));
    let no_labels = || text.file_error(ErrorKind::Truncated, "the file has no labels");
    Ok(Noted::new(labelling.unless_blank().ok_or_else(no_labels)?, text))
}

/// The columns of the id and the label, and how many columns there are.
fn header(cells: &[Cell<'_>]) -> Option<([usize; 2], usize)> {
    let id = names::first(cells, VERTEX);
    let label =
        [&["label"], KINDS].iter().map(|known| names::named(cells, known)).find(|found| !found.is_empty());
    let columns = match (id, label.as_deref(), cells.len()) {
        (Some(id), Some(&[label]), _) => [id, label],
        (Some(id), None, 2) => [id, 1 - id],
        (None, Some(&[label]), 2..) => [usize::from(label == 0), label],
        _ => return None,
    };
    Some((columns, cells.len()))
}
