//! The names by which a header marks its columns.

use crate::table::Cell;

pub(crate) const SOURCE: &[&str] = &["source", "from", "src", "origin"];
pub(crate) const TARGET: &[&str] = &["target", "to", "dst", "destination", "dest"];
pub(crate) const WEIGHT: &[&str] = &["weight", "cost", "length", "distance"];

/// What may follow one of those, as in `FromNodeId` or `source_id`.
const SUFFIXES: &[&str] = &["", "id", "node", "nodeid", "vertex"];

/// A cell in lower case, without spacing, a byte-order mark or a unit in brackets.
pub(crate) fn plain(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell).to_lowercase();
    text.chars()
        .take_while(|c| !"([".contains(*c))
        .filter(|c| !c.is_whitespace() && !"_-.\u{feff}".contains(*c))
        .collect()
}

/// The columns that have one of `names`.
pub(crate) fn named(cells: &[Cell<'_>], names: &[&str]) -> Vec<usize> {
    (0..cells.len())
        .filter(|&column| rests(&cells[column], names).iter().any(|rest| SUFFIXES.contains(&rest.as_str())))
        .collect()
}

/// What is left of a cell after each of `names` that it starts with.
fn rests(cell: &[u8], names: &[&str]) -> Vec<String> {
    let name = plain(cell);
    names.iter().filter_map(|known| Some(name.strip_prefix(known)?.to_owned())).collect()
}

/// The candidates for the source and for the target. Failing the known names, a pair such as
/// `from_station` and `to_station` will do, but not `src_1` and `dst_1`, which may well be an edge.
pub(crate) fn ends(cells: &[Cell<'_>]) -> Option<[Vec<usize>; 2]> {
    let known = [named(cells, SOURCE), named(cells, TARGET)];
    if known.iter().all(|columns| !columns.is_empty()) {
        return Some(known);
    }
    let [sources, targets] = [SOURCE, TARGET].map(|names| {
        let of_column =
            |column: usize| rests(&cells[column], names).into_iter().map(move |rest| (column, rest));
        (0..cells.len().min(100)).flat_map(of_column).collect::<Vec<_>>()
    });
    let mut words =
        sources.iter().filter(|(_, rest)| rest.len() > 1 && rest.chars().all(char::is_alphabetic));
    words.find_map(|(source, rest)| {
        targets.iter().find(|(_, other)| other == rest).map(|(target, _)| [vec![*source], vec![*target]])
    })
}
