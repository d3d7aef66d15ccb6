//! The `.v` file that lists the vertices of a `.e` file.

use std::path::Path;

use crate::error::{Fault, Result, shown};
use crate::format::extension;
use crate::ids::{Id, Listed};
use crate::number::digits;
use crate::source::is_packed;
use crate::table::{Cell, Comments, WHOLE_SENSE, each_row, listing, names, open_table};
use crate::text::Text;

/// The vertices in the `.v` file beside a `.e` file, if there is one.
pub(crate) fn vertices_beside(path: &Path) -> Result<Option<Listed>> {
    let unpacked = if is_packed(path) { path.with_extension("") } else { path.into() };
    let mut beside =
        ["v", "v.gz", "V", "V.GZ"].into_iter().map(|extension| unpacked.with_extension(extension));
    let Some(path) = beside.find(|path| path.exists()).filter(|_| extension(&path.to_string_lossy()) == "e")
    else {
        return Ok(None);
    };
    // Further cells are a vertex's properties.
    let sense = |cells: &[Cell<'_>]| digits(&cells[0]).map_or(cells.len().min(2), |_| WHOLE_SENSE);
    let header = |cells: &[Cell<'_>]| names::first(&cells[..1], &["id", "vertex", "node"]);
    let (mut text, mut listed, mut width) = (Text::open(&path)?, Listed::default(), None);
    let (dialect, _) = open_table(&mut text, Comments::All, sense, header)?;
    each_row(&mut text, dialect, |cells, _| {
        let id = Id::of_cell(&cells[0])?;
        if cells.len() != *width.get_or_insert(cells.len()) && matches!(id, Id::Text(_)) {
            let cause = "is not as wide as the first row; quote an id that has spaces";
            return Err(Fault::malformed(format!("{} {cause}", listing(cells))));
        } else if listed.find(id).is_some() {
            return Err(Fault::malformed(format!("vertex {} is listed twice", shown(&cells[0]))));
        }
        listed.add(id).map(drop)
    })?;
    Ok(Some(listed))
}
