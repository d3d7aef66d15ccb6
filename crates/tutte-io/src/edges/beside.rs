//! The `.v` file that lists the vertices of a `.e` file.

use std::path::Path;

use crate::error::{Fault, Result};
use crate::number::is_numeric;
use crate::roles::{Form, Kind, Role, Roles};
use crate::source::{Input, without_packing};
use crate::table::Table;
use crate::{MAX_VERTICES, ReadOptions, TableOptions};

/// The table of the `.v` file beside a `.e` file, if there is one, and its column of vertices.
pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Option<(Table, usize)>> {
    let packing = path.extension().filter(|_| without_packing(path) != path).unwrap_or("gz".as_ref());
    let plain = ["v", "V"].map(|extension| without_packing(path).with_extension(extension));
    let Some(path) = plain
        .iter()
        .flat_map(|path| [path.clone(), path.with_added_extension(packing)])
        .find(|path| path.exists())
    else {
        return Ok(None);
    };
    let (encoding, null, compare) = (options.encoding, options.null.clone(), options.compare);
    let options = TableOptions { encoding, null, compare, totals: Some(false), ..TableOptions::default() };
    // Further cells are a vertex's properties.
    let roles = Roles::new(
        "vertices",
        MAX_VERTICES,
        &[Role::new("vertex", Kind::Id, &["id vertex node"])],
        &[&[0]],
        &options,
    );
    let roles = Roles { form: Form::Open, is_ragged: true, has_no_header_flag: true, ..roles };
    let (table, columns) = roles.read(Input::open(&path)?, &options)?;
    let column = columns.required(0);
    if table.delimiter() == Some(' ') && table.width > 1 && !table.has_header {
        let (ids, seconds) = (table.sample(column), table.sample(1));
        let is_split =
            |&row: &usize| !is_numeric(&ids[row]) && seconds[row].is_empty() != seconds[0].is_empty();
        if let Some(row) = (0..ids.len()).find(is_split) {
            return Err(table.fault_at(
                row,
                Fault::malformed("the row is not as wide as the first; quote an id that has spaces"),
            ));
        }
    }
    Ok(Some((table, column)))
}
