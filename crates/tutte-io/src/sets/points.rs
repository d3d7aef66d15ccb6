//! A table with a point on each line: its set, its coordinates, and perhaps its label.

use indexmap::IndexMap;

use super::columns::{Columns, is_known_header, sense};
use super::{MAX_COORDINATES, SetData, SetOptions};
use crate::CostValues;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::ids::{composed, lookalikes};
use crate::number::{Decimals, looks_numeric, parse};
use crate::table::{Comments, cell_text, each_row, listing, open_table};
use crate::text::Text;

#[derive(Default)]
struct Set {
    coordinates: Vec<f64>,
    labels: Vec<String>,
}

pub(super) fn read(text: &mut Text<'_>, options: &SetOptions) -> Result<SetData> {
    let (dialect, mut header) = open_table(text, Comments::Spaced, sense, |cells| {
        is_known_header(cells).then(|| Columns::named(cells))
    })?;
    let (mut decimals, mut sets) = (Decimals::new(options.decimal_mark), IndexMap::<String, Set>::new());
    let mut count = 0;
    each_row(text, dialect, |cells, line| {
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
        let word = |column: usize| cell_text(cells.get(column).map_or(&[], |cell| cell)).map(str::to_owned);
        let name = Some(composed(&word(columns.set)?).into_owned()).filter(|name| !name.is_empty());
        let set =
            sets.entry(name.ok_or_else(|| Fault::malformed("the point's set is missing"))?).or_default();
        set.labels.extend(columns.label.map(word).transpose()?);
        set.coordinates.try_reserve(columns.axes.len())?;
        for &axis in &columns.axes {
            set.coordinates.push(coordinate(&cells[axis], line, &mut decimals)?);
        }
        Ok(())
    })?;
    decimals.verdict(dialect.delimiter.usual_mark(), &text.name)?;
    match header {
        Some(Ok(columns)) if sets.len() >= 2 => {
            text.notes.extend(lookalikes(sets.keys().map(String::as_str), "sets"));
            let mut data = padded(sets, &columns).map_err(|fault| fault.at(&text.name, None))?;
            data.notes.append(&mut text.notes);
            Ok(data)
        }
        _ => {
            let cause = format!("there must be points of at least two sets, but the file has {}", sets.len());
            Err(text.file_error(ErrorKind::Truncated, cause))
        }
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
    let number = |name: &String| parse(name.replace(',', ".").as_bytes()).map(|number| number.real());
    if sets.keys().all(|name| number(name).is_some()) {
        sets.sort_by(|one, _, other, _| number(one).unwrap_or(0.0).total_cmp(&number(other).unwrap_or(0.0)));
        // Whole numbers are compared as such: times in nanoseconds may round to one float.
        let is_same = |one: &String, other: &String| {
            one.parse::<i128>()
                .ok()
                .zip(other.parse::<i128>().ok())
                .map_or(number(one) == number(other), |(one, other)| one == other)
        };
        if let Some((one, other)) =
            sets.keys().zip(sets.keys().skip(1)).find(|(one, other)| is_same(one, other))
        {
            let [one, other] = [one, other].map(|name| shown(name.as_bytes()));
            return Err(Fault::malformed(format!(
                "the sets {one} and {other} are the same number; spell them alike, or give them names"
            )));
        }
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
    data.notes.clone_from(&columns.notes);
    Ok(data)
}
