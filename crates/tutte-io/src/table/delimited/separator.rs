//! What separates a table's cells, from how each candidate splits its first rows.

use super::layout::{Found, Sample, TITLE_ROWS};
use super::rows::{BadRow, Delimiter, Dialect, extent};
use crate::TableOptions;
use crate::error::{Fault, listing};
use crate::number::is_numeric;
use crate::roles::{Form, Roles};

const COMMA: Delimiter = Delimiter::Byte(b',');
const TAB: Delimiter = Delimiter::Byte(b'\t');
const MARKS: [Delimiter; 4] = [TAB, Delimiter::Byte(b';'), Delimiter::Byte(b'|'), COMMA];

/// What one delimiter makes of the first rows.
struct Reading {
    delimiter: Delimiter,
    /// Whether a header names the reader's columns.
    is_named: bool,
    /// The rows of the later half, where titles do not reach, that have the usual number of cells, if that is several.
    even: usize,
    /// The rows that the reader could take without a header.
    fitting: usize,
    rows: usize,
    /// The start of the last row, and the lines before it.
    example: (Vec<String>, u64),
    /// Of the cells: whether all are numbers, whether they have commas only between digits, and whether some
    /// start or end with a mark.
    are_numbers: bool,
    has_only_decimal_commas: bool,
    touches_marks: bool,
}

impl Reading {
    fn of(sample: &Sample<'_>, roles: &Roles<'_>) -> Self {
        let (delimiter, rows) = (sample.dialect.delimiter, sample.unmarked());
        let later = &rows[rows.len() / 2..];
        let fits = |row: &&&super::layout::Row<'_>| {
            row.cells.len() >= sample.width && roles.fits(&row.cells[..extent(&row.cells)])
        };
        let even = match delimiter {
            Delimiter::None => later.iter().filter(fits).count(),
            _ => later.iter().filter(|row| row.cells.len() >= sample.width && extent(&row.cells) > 1).count(),
        };
        // pandas and R start a header with the separator.
        let starts_with_it =
            rows.first().is_some_and(|row| row.cells[0].is_empty() && extent(&row.cells) > 1);
        let is_named = (starts_with_it && even > 0 && roles.form != Form::Verbatim)
            || (0..sample.rows.len().min(TITLE_ROWS)).any(|at| {
                let is_alone = even > 0 || sample.rows.len() == 1;
                (sample.rows[at].cells.len() > 1 || (delimiter == Delimiter::None && is_alone))
                    && sample.names_roles(at, roles)
            });
        let cells =
            || later.iter().flat_map(|row| row.cells.iter().take(64)).filter(|cell| cell.len() < 1000);
        let example = rows
            .last()
            .map(|row| (row.cells.iter().take(21).map(|cell| format!("{cell:.100}")).collect(), row.lines));
        Self {
            delimiter,
            is_named,
            even,
            fitting: rows.iter().filter(fits).count(),
            rows: rows.len(),
            example: example.unwrap_or_default(),
            are_numbers: cells().all(|cell| is_numeric(cell)),
            has_only_decimal_commas: cells().all(|cell| has_commas_only_between_digits(cell)),
            touches_marks: cells()
                .any(|cell| cell.starts_with([',', ';', '|']) || cell.ends_with([',', ';', '|'])),
        }
    }
}

fn has_commas_only_between_digits(cell: &str) -> bool {
    let is_digit = |at: usize| cell.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    cell.match_indices(',').all(|(at, _)| is_digit(at.wrapping_sub(1)) && is_digit(at + 1))
}

/// The delimiter that a user or the file stated.
pub(super) fn stated(mark: char) -> Result<Delimiter, Fault> {
    match mark {
        ' ' => Ok(Delimiter::Spaces),
        '\t' | '!'..='~' if !mark.is_alphanumeric() && mark != '"' => Ok(Delimiter::Byte(mark as u8)),
        _ => Err(Fault::format(format!("{mark:?} cannot be a delimiter"))),
    }
}

/// Keeps the readings that score highest.
fn keep_best<Score: Ord>(readings: &mut Vec<Reading>, score: impl Fn(&Reading) -> Score) {
    let best = readings.iter().map(&score).max();
    readings.retain(|reading| Some(score(reading)) == best);
}

pub(super) fn find(
    text: &str,
    dialect: Dialect,
    extension: &str,
    roles: &Roles<'_>,
    options: &TableOptions,
) -> Found<Delimiter> {
    let usual = if extension == "tsv" { TAB } else { COMMA };
    let mut readings = Vec::<Reading>::new();
    let others =
        [(Delimiter::Spaces, roles.form != Form::Verbatim), (Delimiter::None, roles.takes_one_column())];
    for delimiter in
        MARKS.into_iter().chain(others.into_iter().filter_map(|(other, may)| may.then_some(other)))
    {
        let sample = Sample::of(text, Dialect { delimiter, ..dialect });
        // A row past the limit is reported as that, unless it is one long cell of words.
        let is_too_wide = sample.rows.is_empty() && sample.bad == Some(BadRow::TooWide);
        if is_too_wide && (delimiter != Delimiter::Spaces || readings.iter().all(|marks| marks.even == 0)) {
            return Ok(delimiter);
        }
        let mut reading = Reading::of(&sample, roles);
        // A table to join may be one column, whose cells have other marks in them.
        let is_one_column = || sample.width == 1 && !sample.rows.is_empty() && sample.names_roles(0, roles);
        reading.is_named |= roles.form == Form::Verbatim && delimiter == usual && is_one_column();
        readings.push(reading);
    }
    keep_best(&mut readings, |reading| (reading.is_named, reading.even));
    if readings[0].even == 0 {
        // Nothing splits the later rows, so the errors are best told by whatever splits the others.
        let has_spaces =
            |reading: &Reading| reading.delimiter == Delimiter::Spaces && reading.example.0.len() > 1;
        let fallback =
            |reading: &Reading| [usual, Delimiter::None].iter().position(|&own| own == reading.delimiter);
        keep_best(&mut readings, |reading| (reading.fitting, has_spaces(reading), fallback(reading)));
        return Ok(readings[0].delimiter);
    }
    settle_spaces(&mut readings, extension);
    // In `a;b;1,5` the comma is a decimal mark.
    if readings.iter().any(|reading| {
        matches!(reading.delimiter, Delimiter::Byte(b'\t' | b';' | b'|')) && reading.has_only_decimal_commas
    }) {
        readings.retain(|reading| reading.delimiter != COMMA);
    }
    keep_best(&mut readings, |reading| match (extension, reading.delimiter) {
        ("csv", Delimiter::Byte(mark)) => b",;".contains(&mark),
        ("tsv", Delimiter::Byte(mark)) => mark == b'\t',
        _ => true,
    });
    if readings.iter().all(|reading| reading.delimiter != Delimiter::Spaces)
        || readings.iter().any(|reading| reading.delimiter == Delimiter::None)
    {
        keep_best(&mut readings, |reading| reading.fitting);
    }
    // A line that is a vertex is one, and so is a line that is a number with the decimal mark that was stated.
    let is_whole_line_meant = roles.knows.is_some() || options.decimal_mark.is_some();
    keep_best(&mut readings, |reading| reading.delimiter == Delimiter::None && is_whole_line_meant);
    // A header such as `plant,tons` has two names, so its rows are not decimals. `Amount, EUR` may be one.
    let names = text
        .lines()
        .next()
        .filter(|line| !line.contains(|c: char| c.is_ascii_digit()) && !line.contains(", "));
    let may_be_decimals = readings.iter().any(|reading| reading.delimiter == Delimiter::None);
    let name_count = names.filter(|_| may_be_decimals).map_or(0, |names| names.split(',').count());
    keep_best(&mut readings, |reading| {
        reading.delimiter == COMMA && name_count > 1 && reading.example.0.len() == name_count
    });
    keep_best(&mut readings, |reading| reading.delimiter == TAB && extension != "csv" && reading.fitting > 0);
    match &readings[..] {
        [one, .., other] if one.example.0 != other.example.0 => {
            let number =
                if other.delimiter == Delimiter::None { ", or a number's mark with --decimal" } else { "" };
            let cause = format!(
                "the cells could be {} or {}; with no header to go by, say what separates them with {}{number}",
                listing(&one.example.0),
                listing(&other.example.0),
                options.flag("delimiter")
            );
            Err((one.example.1, Fault::ambiguous(cause)))
        }
        _ => Ok(readings[0].delimiter),
    }
}

/// Decides between spaces and the marks that split as many rows, where the cells tell.
fn settle_spaces(readings: &mut Vec<Reading>, extension: &str) {
    let Some(words) = readings.iter().position(|reading| reading.delimiter == Delimiter::Spaces) else {
        return;
    };
    let Some(mark) = readings.iter().find(|reading| matches!(reading.delimiter, Delimiter::Byte(_))) else {
        return;
    };
    let spaces = &readings[words];
    let may_be_decimal = mark.delimiter == COMMA && spaces.has_only_decimal_commas;
    let is_named_by_extension =
        matches!((extension, mark.delimiter), ("csv", Delimiter::Byte(b',' | b';')) | ("tsv", TAB));
    // `1,2 3,4` is two cells of a map, `a b 0,5` has a decimal comma, and `1 2\t3` mixes its spacing.
    let spaces_win = match mark.delimiter {
        TAB => spaces.are_numbers && spaces.fitting > mark.fitting,
        _ => {
            may_be_decimal
                && (spaces.are_numbers
                    || (spaces.example.0.len() > 2 && extension != "csv" && spaces.fitting > 0))
        }
    };
    let mark_wins = mark.delimiter == TAB
        || spaces.touches_marks
        || 2 * spaces.fitting <= spaces.rows
        || (is_named_by_extension && !may_be_decimal);
    if spaces_win {
        readings.retain(|reading| !matches!(reading.delimiter, Delimiter::Byte(_)));
    } else if mark_wins {
        readings.remove(words);
    }
}
