//! Readings that are valid but may not be what the file's author meant. Each becomes a note.

use crate::error::shown;
use crate::ids::{COMPARED_IDS, Listed};
use crate::number::{digits, looks_numeric};
use crate::table::names::{SOURCE, TARGET, named, plain};
use crate::table::{Row, listing};

pub(super) fn titles(rows: &[Row<'_>]) -> Option<String> {
    let first = rows.iter().find(|row| !row.cells[0].starts_with(b"sep="))?;
    let more = if rows.len() > 1 { format!(" and {} more", rows.len() - 1) } else { String::new() };
    Some(format!("{}{more} was taken for a title", listing(&first.cells)))
}

/// A column of numbers, other than a row index, in a table that is read as unweighted.
pub(super) fn unused_numbers(header: &Row<'_>, ends: [usize; 2], rows: &[Row<'_>]) -> Option<String> {
    let unused = (0..header.cells.len()).find(|column| {
        let is_index = ["", "#", "id", "index", "row"].contains(&plain(&header.cells[*column]).as_str());
        !is_index
            && !ends.contains(column)
            && !rows.is_empty()
            && rows.iter().all(|row| row.is_numeric(*column))
    })?;
    Some(format!(
        "the column {} is not used; --weight would make it the weights",
        shown(&header.cells[unused])
    ))
}

/// A first edge such as `node1,node2` or `source,page`, whose ends are not seen again.
pub(super) fn unnamed_header(first: &Row<'_>, rest: &[Row<'_>]) -> Option<String> {
    let ends = first.cells.get(..2)?;
    let twins = [(b'1', b'2'), (b'a', b'b')].iter().any(|(one, two)| {
        let stems = (ends[0].to_ascii_lowercase(), ends[1].to_ascii_lowercase());
        matches!((stems.0.strip_suffix(&[*one]), stems.1.strip_suffix(&[*two])), (Some(a), Some(b)) if a == b && !a.is_empty() && !looks_numeric(a))
    });
    let has_name = !named(ends, SOURCE).is_empty() || !named(ends, TARGET).is_empty();
    let seen_again = rest.iter().flat_map(|row| &row.cells).any(|cell| ends.contains(cell));
    ((twins || has_name) && !seen_again && !rest.is_empty())
        .then(|| format!("{} was read as an edge; if it is a header, say --header yes", listing(ends)))
}

/// Words after the ids that `--unweighted` drops, though they are no weights or attributes.
pub(super) fn dropped_words(rows: &[Row<'_>]) -> Option<String> {
    let row = rows
        .iter()
        .find(|row| row.cells.get(2).is_some_and(|cell| !looks_numeric(cell) && !cell.starts_with(b"{")))?;
    Some(format!(
        "only the first two words of {} were read; quote an id that has spaces",
        listing(&row.cells)
    ))
}

/// Ids such as `2.0` or `2;`, or a stray word among numbers, each of which is a vertex of its own.
pub(super) fn odd_id(listed: &Listed) -> Option<String> {
    let dressed = |text: &&str| {
        let bare = text.trim_matches(['(', ')', '[', ']', ';', ',']);
        digits(bare.strip_suffix(".0").unwrap_or(bare).as_bytes()).is_some()
            && digits(text.as_bytes()).is_none()
    };
    let stray = |text: &&str| listed.texts().len() <= listed.len() / 20 && !looks_numeric(text.as_bytes());
    let odd = listed.texts().take(COMPARED_IDS).find(|text| dressed(text) || stray(text))?;
    Some(format!("ids are compared as text, so {} is a vertex of its own", shown(odd.as_bytes())))
}
