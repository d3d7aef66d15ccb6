//! Tables that are no matrix of costs, though they would parse as one.

use foldhash::HashSet;

use crate::error::{Fault, Result};
use crate::number::numeral;
use crate::roles::{SAY_LABELS, is_id_name, plain};
use crate::table::Table;

/// The first rows, in which a list shows that its pairs repeat their members.
const SAMPLED: usize = 10_000;

/// OR-Library's format starts with a lone size above a row of costs.
pub(super) fn other_format(_: &str, start: &str) -> Option<Fault> {
    let mut lines =
        start.lines().map(|line| line.split_whitespace().take(2).map(numeral).collect::<Vec<_>>());
    matches!((&lines.next()?[..], &lines.next()?[..]), ([Some(_)], [Some(_), Some(_)])).then(|| {
        Fault::format("it starts with one number above its costs; if that is their size, say --format orlib")
    })
}

/// Refuses a table with a pair and its cost on each row, which would be read as a matrix of three columns.
pub(super) fn refuse(table: &Table, columns: &[usize]) -> Result<()> {
    let names: Vec<String> = columns.iter().take(5).map(|&column| plain(&table.name(column))).collect();
    let is_named = match Vec::from_iter(names.iter().map(String::as_str))[..] {
        [_, _, "cost"]
        | ["row" | "i", "col" | "column" | "j", _]
        | ["source" | "from", "target" | "to", _]
        | ["problem", "row", "column", "cost"] => true,
        [_, _, _] => columns.iter().map(|&column| is_id_name(&table.name(column))).eq([true, true, false]),
        _ => false,
    };
    if !(is_named || columns.len() == 3 && are_pairs([0, 1].map(|at| table.texts(columns[at], 0..SAMPLED)))) {
        return Ok(());
    }
    Err(table.fault(Fault::format(format!(
        "the table lists a pair and its cost on each row, but costs are read as a matrix; \
         pivot it, so that each row has a cost for every column or, if it is a matrix, {SAY_LABELS}"
    ))))
}

/// Whether two columns repeat their cells, one of them in runs, and no pair is there twice.
fn are_pairs(sides: [Vec<String>; 2]) -> bool {
    let (rows, distinct) = (sides[0].len(), sides.each_ref().map(|side| HashSet::from_iter(side).len()));
    rows > 3
        && distinct.iter().all(|&count| 3 * count <= 2 * rows)
        && sides.iter().zip(distinct).any(|(side, count)| side.chunk_by(String::eq).count() == count)
        && sides[0].iter().zip(&sides[1]).collect::<HashSet<_>>().len() == rows
}
