//! A table with a point on each line: its set, its coordinates, and perhaps its label.

use indexmap::IndexMap;

use super::{MAX_COORDINATES, SetData, SetOptions};
use crate::edges::{listing, names};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::number::{Decimals, looks_numeric, parse};
use crate::places::{WHOLE_SENSE, open_table};
use crate::table::{Cell, Delimiter, Rows, each_row_of};
use crate::text::Text;
use crate::{CostValues, DecimalMark};

const SET: &[&str] = &["set", "frame", "view", "sensor", "camera", "scan", "time"];
const LABEL: &[&str] = &["id", "name", "label", "item"];

/// What each column is for.
#[derive(Clone)]
struct Columns {
    set: usize,
    label: Option<usize>,
    axes: Vec<usize>,
    /// The cells that a row may have, and the names of those that are not read.
    width: usize,
    unread: Vec<String>,
}

#[derive(Default)]
struct Set {
    coordinates: Vec<f64>,
    labels: Vec<String>,
}

pub(super) fn read(text: &mut Text<'_>, options: &SetOptions) -> Result<SetData> {
    let (delimiter, mut header) =
        open_table(text, sense, |cells| is_known_header(cells).then(|| Columns::named(cells)))?;
    let (mut decimals, mut sets) = (Decimals::new(options.decimal_mark), IndexMap::<String, Set>::new());
    let mut count = 0;
    each_row_of(
        text,
        |block| Rows::new(block, delimiter),
        |cells, line| {
            if header.is_none() && !cells[1..].iter().any(|cell| looks_numeric(cell)) && cells.len() > 1 {
                header = Some(Columns::named(cells));
                return Ok(());
            }
            let columns =
                header.get_or_insert_with(|| Columns::in_order(cells)).as_ref().map_err(Fault::clone)?;
            if cells.len() > columns.width || cells.len() <= columns.axes.last().map_or(0, |&last| last) {
                let cause = format!(
                    "the row must have {} cells, as the first has; this is {}",
                    columns.width,
                    listing(cells)
                );
                return Err(Fault::malformed(cause));
            }
            count += columns.axes.len();
            require_room(count)?;
            let word = |column: usize| {
                String::from_utf8_lossy(cells.get(column).map_or(&[], |cell| cell)).into_owned()
            };
            let name = Some(word(columns.set)).filter(|name| !name.is_empty());
            let set =
                sets.entry(name.ok_or_else(|| Fault::malformed("the point's set is missing"))?).or_default();
            set.labels.extend(columns.label.map(word));
            for &axis in &columns.axes {
                set.coordinates.push(coordinate(&cells[axis], line, &mut decimals)?);
            }
            Ok(())
        },
    )?;
    let usual = if delimiter == Delimiter::Byte(b';') { DecimalMark::Comma } else { DecimalMark::Point };
    decimals.verdict(usual).map_err(|(line, fault)| fault.at(&text.name, line))?;
    match header {
        Some(Ok(columns)) if sets.len() >= 2 => {
            padded(sets, &columns).map_err(|fault| fault.at(&text.name, None))
        }
        _ => {
            let cause = format!("there must be points of at least two sets, but the file has {}", sets.len());
            Err(text.file_error(ErrorKind::Truncated, cause))
        }
    }
}

fn sense(cells: &[Cell<'_>]) -> usize {
    let numbers = cells.iter().skip(1).filter(|cell| looks_numeric(cell)).count();
    match cells.len() {
        ..2 => 0,
        width if numbers + 1 == width && names::named(&cells[..1], SET).is_empty() => WHOLE_SENSE,
        _ => 1 + numbers.min(3),
    }
}

fn is_known_header(cells: &[Cell<'_>]) -> bool {
    cells.len() > 1 && !(names::named(cells, SET).is_empty() && names::named(cells, &["x"]).is_empty())
}

impl Columns {
    fn in_order(cells: &[Cell<'_>]) -> Result<Self, Fault> {
        let width = cells.len();
        if width < 2 {
            let cause =
                format!("a row must be a set and then a point's coordinates; this is {}", listing(cells));
            return Err(Fault::malformed(cause));
        }
        Ok(Self { set: 0, label: None, axes: (1..width).collect(), width, unread: Vec::new() })
    }

    /// A column with no name, such as a data frame's index, is passed over.
    fn named(cells: &[Cell<'_>]) -> Result<Self, Fault> {
        let first =
            |names: &[&str]| names.iter().find_map(|name| names::named(cells, &[name]).first().copied());
        let (label, mut axes) = (
            first(LABEL),
            ["x", "y", "z"].map(|axis| first(&[axis])).into_iter().flatten().collect::<Vec<_>>(),
        );
        let mut rest: Vec<_> = (0..cells.len())
            .filter(|column| !cells[*column].is_empty() && Some(*column) != label && !axes.contains(column))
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
        if first(&["x"]).is_none() {
            axes.append(&mut rest);
        }
        if axes.is_empty() {
            return Err(Fault::malformed(format!("the header {header} has no column of coordinates")));
        }
        axes.sort_unstable();
        let unread = rest.iter().take(20).map(|&column| shown(&cells[column])).collect();
        Ok(Self { set, label, axes, width: cells.len(), unread })
    }
}

fn coordinate(cell: &[u8], line: u64, decimals: &mut Decimals) -> Result<f64, Fault> {
    let (kind, problem) = match decimals.number(cell, line)?.map(|number| number.real()) {
        None if cell.is_empty() => return Err(Fault::malformed("a coordinate is missing")),
        None => (ErrorKind::Malformed, "is not a number"),
        Some(value) if value.is_nan() => (ErrorKind::Weight, "is NaN"),
        Some(value) if value.is_infinite() => (ErrorKind::Weight, "is infinite"),
        Some(value) => return Ok(value),
    };
    Err(Fault(kind, format!("the coordinate {} {problem}", shown(cell))))
}

fn require_room(coordinates: usize) -> Result<(), Fault> {
    if coordinates > MAX_COORDINATES {
        let cause =
            format!("padded to one size, the sets have more than the limit of {MAX_COORDINATES} coordinates");
        return Err(Fault(ErrorKind::Limit, cause));
    }
    Ok(())
}

fn padded(mut sets: IndexMap<String, Set>, columns: &Columns) -> Result<SetData, Fault> {
    let number = |name: &String| parse(name.as_bytes()).map(|number| number.real());
    if sets.keys().all(|name| number(name).is_some()) {
        sets.sort_by(|one, _, other, _| number(one).unwrap_or(0.0).total_cmp(&number(other).unwrap_or(0.0)));
    }
    let (dimensions, longest) =
        (columns.axes.len(), sets.values().map(|set| set.coordinates.len()).max().unwrap_or(0));
    require_room(sets.len().saturating_mul(longest))?;
    let all = sets
        .values()
        .flat_map(|set| set.coordinates.iter().copied().chain(std::iter::repeat(0.0)).take(longest));
    let mut data =
        SetData::new(true, [sets.len(), longest / dimensions, dimensions], CostValues::F64(all.collect()));
    data.sets =
        Some(sets.iter().map(|(name, set)| (name.clone(), set.coordinates.len() / dimensions)).collect());
    data.labels = columns.label.map(|_| sets.into_values().map(|set| set.labels).collect());
    if !columns.unread.is_empty() {
        data.notes
            .push(format!("only x, y and z are coordinates, so {} were not read", columns.unread.join(", ")));
    }
    Ok(data)
}
