//! What each column of a table of points is for. A guess that could change the answer gets a note.

use crate::error::{Fault, Result, shown};
use crate::number::looks_numeric;
use crate::table::{Cell, WHOLE_SENSE, listing, names};

const SET: &[&str] = &["set", "frame", "view", "sensor", "camera", "scan", "time"];
const LABEL: &[&str] = &["id", "name", "label", "item"];
const AXES: [&str; 3] = ["x", "y", "z"];

#[derive(Clone)]
pub(super) struct Columns {
    pub set: usize,
    pub label: Option<usize>,
    pub axes: Vec<usize>,
    /// The cells that a row may have.
    pub width: usize,
    pub notes: Vec<String>,
}

pub(super) fn sense(cells: &[Cell<'_>]) -> usize {
    let numbers = cells.iter().skip(1).filter(|cell| looks_numeric(cell)).count();
    match cells.len() {
        ..2 => 0,
        width if numbers + 1 == width && names::named(&cells[..1], SET).is_empty() => WHOLE_SENSE,
        _ => 1 + numbers.min(3),
    }
}

pub(super) fn is_known_header(cells: &[Cell<'_>]) -> bool {
    cells.len() > 1 && !(names::named(cells, SET).is_empty() && names::named(cells, &["x"]).is_empty())
}

impl Columns {
    pub fn in_order(cells: &[Cell<'_>]) -> Result<Self, Fault> {
        let (width, row, mut notes) = (cells.len(), listing(cells), Vec::new());
        if width < 2 {
            let cause = format!("a row must be a set and then a point's coordinates; this is {row}");
            return Err(Fault::malformed(cause));
        }
        if width > 2 && cells.iter().zip(0..).all(|(cell, number)| **cell == *number.to_string().as_bytes()) {
            notes.push(format!("the row {row} was read as a point; if it is a header, call a column `set`"));
        } else if width > AXES.len() + 1 {
            notes.push(format!(
                "all {} columns after the first were read as coordinates; a header with x, y and z picks some",
                width - 1
            ));
        }
        Ok(Self { set: 0, label: None, axes: (1..width).collect(), width, notes })
    }

    /// A data frame's index is passed over: it has no name, or the one that pandas makes up for it.
    pub fn named(cells: &[Cell<'_>]) -> Result<Self, Fault> {
        let first = |known: &[&str]| names::first(cells, known);
        let (label, mut axes): (_, Vec<_>) =
            (first(LABEL), AXES.iter().filter_map(|axis| first(&[axis])).collect());
        let is_index = |column: usize| cells[column].is_empty() || cells[column].starts_with(b"Unnamed: ");
        let mut rest: Vec<_> = (0..cells.len())
            .filter(|column| !is_index(*column) && Some(*column) != label && !axes.contains(column))
            .collect();
        let header = listing(cells);
        let Some(set) =
            first(SET).or(rest.first().copied().filter(|column| axes.iter().all(|axis| column < axis)))
        else {
            return Err(Fault::malformed(format!(
                "no column says which set a point is in; call one `set` in the header {header}"
            )));
        };
        rest.retain(|&column| column != set);

        let list = |columns: &[usize]| {
            listing(&columns.iter().map(|&column| cells[column].clone()).collect::<Vec<_>>())
        };
        let mut notes = Vec::new();
        if first(SET).is_none() {
            notes.push(format!(
                "{} was read as the set; call a column `set` to say which is",
                shown(&cells[set])
            ));
        }
        let are_guessed = first(&["x"]).is_none();
        if are_guessed {
            axes.append(&mut rest);
        }
        axes.sort_unstable();
        if are_guessed {
            notes.push(format!("{} were read as coordinates; the names x, y and z pick some", list(&axes)));
        } else if !rest.is_empty() {
            notes.push(format!("only x, y and z are coordinates, so {} were not read", list(&rest)));
        }
        if axes.is_empty() {
            return Err(Fault::malformed(format!("the header {header} has no column of coordinates")));
        }
        Ok(Self { set, label, axes, width: cells.len(), notes })
    }
}
