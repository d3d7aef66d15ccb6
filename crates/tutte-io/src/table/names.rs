//! The names by which a header marks its columns.

use unicode_normalization::UnicodeNormalization;

use super::Cell;
use crate::error::{ErrorKind, Fault, shown};

/// The columns that a message lists.
const LISTED_COLUMNS: usize = 60;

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

/// The one of `columns`, if there is one. Two are a doubt about which has the `role`.
pub(crate) fn only(
    cells: &[Cell<'_>],
    columns: &[usize],
    role: &str,
    remedy: &str,
) -> Result<Option<usize>, Fault> {
    let [a, b, ..] = *columns else { return Ok(columns.first().copied()) };
    let [a, b] = [a, b].map(|column| shown(&cells[column]));
    Err(Fault(ErrorKind::Ambiguous, format!("both {a} and {b} could be the {role}; {remedy}")))
}

/// The first column that has the first of `names` that any has.
pub(crate) fn first(cells: &[Cell<'_>], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| named(cells, &[name]).first().copied())
}

/// Whether a user who types `wanted` may mean this name: case, spaces around it and how accents are encoded aside.
pub(crate) fn is_called(name: &[u8], wanted: &str) -> bool {
    let folded = |text: &str| text.trim().trim_matches(['"', '\u{feff}']).to_lowercase();
    folded(&String::from_utf8_lossy(name)).nfc().eq(folded(wanted).nfc())
}

/// The column that a user named, or numbered from 1.
pub(crate) fn chosen(names: &[impl AsRef<[u8]>], has_header: bool, wanted: &str) -> Result<usize, Fault> {
    let those = |is_it: fn(&[u8], &str) -> bool| {
        (0..names.len()).filter(move |&at| has_header && is_it(names[at].as_ref(), wanted)).collect()
    };
    let position = wanted.trim().parse::<usize>().ok().and_then(|position| position.checked_sub(1));
    let found: [Vec<usize>; 3] = [
        those(|name, wanted| name == wanted.as_bytes()),
        those(is_called),
        position.into_iter().filter(|&at| at < names.len()).collect(),
    ];
    let wanted = shown(wanted.as_bytes());
    let known = match found.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
        Some(&[only]) => return Ok(only),
        Some(&[first, second, ..]) => {
            let both = format!("both column {} and column {}", first + 1, second + 1);
            return Err(Fault(ErrorKind::Ambiguous, format!("{both} are called {wanted}; give a position")));
        }
        _ if !has_header => format!("numbered 1 to {}", names.len()),
        _ => {
            let listed = names.iter().take(LISTED_COLUMNS).map(|name| shown(name.as_ref()));
            let more =
                (names.len() > LISTED_COLUMNS).then(|| format!("and {} more", names.len() - LISTED_COLUMNS));
            listed.chain(more).collect::<Vec<_>>().join(", ")
        }
    };
    Err(Fault::malformed(format!("there is no column {wanted}; the columns are {known}")))
}
