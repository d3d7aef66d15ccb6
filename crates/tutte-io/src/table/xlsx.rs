//! Excel workbooks. A sheet has titles and headers as a text table does, so it is read as the CSV that it stands for.

use std::fmt::Write;
use std::io::{self, Cursor};

use bytes::Bytes;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::{Table, delimited};
use crate::error::{ErrorKind, Fault, Result, listing};
use crate::roles::{Roles, chosen};
use crate::source::{Archive, Input, guarded, require_plausible_size, wrong_format};
use crate::{DecimalMark, TableOptions};

const WHAT: &str = "an Excel workbook";
/// The most that Excel has.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

type Workbook = Xlsx<Cursor<Bytes>>;

pub(super) fn read(input: Input<'_>, roles: &Roles<'_>, options: &TableOptions) -> Result<Table> {
    let name = input.name.clone();
    let text =
        input.whole().and_then(|bytes| as_csv(bytes, options)).map_err(|fault| fault.at(&name, None))?;
    let options =
        TableOptions { delimiter: Some(','), encoding: None, literal_quotes: false, ..options.clone() };
    Ok(Table { is_sheet: true, ..delimited::read(Input::new(text.as_bytes(), &name), roles, &options)? })
}

/// What is said of a number cell in a column whose text has the other decimal mark.
pub(crate) const MIXED_MARKS: &str = "stands beside text with another decimal mark; store all as numbers, or give the text's mark with --decimal";

impl Table {
    /// The decimal mark of a fraction that may be one of a sheet's number cells. Such a cell must not be read by the other mark,
    /// and shows nothing of how the sheet's text is written.
    pub(crate) fn mark_of_number_cell(&self, text: &str) -> Option<DecimalMark> {
        let mark = self.options.decimal_mark.unwrap_or(DecimalMark::Point);
        let sign = if mark == DecimalMark::Point { '.' } else { ',' };
        let (whole, fraction) = self.is_sheet.then(|| text.trim_start_matches('-').split_once(sign))??;
        let are_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        (are_digits && !fraction.ends_with('0')).then_some(mark)
    }
}

fn as_csv(bytes: Bytes, options: &TableOptions) -> Result<String, Fault> {
    if !bytes.starts_with(b"PK") {
        return Err(wrong_format(&bytes, WHAT, options));
    }
    // The decoder has no limit of its own, and the sizes that an archive declares may be false.
    let mut archive = Archive::new(bytes.clone())?;
    let files = archive.names().len();
    for file in 0..files {
        io::copy(&mut archive.file(file)?, &mut io::sink())?;
    }
    let (packed, mut workbook) = (bytes.len() as u64, guarded(WHAT, || Xlsx::new(Cursor::new(bytes)))?);
    let sheet = choose_sheet(&mut workbook, options)?;
    let (mut cells, mut size) = (Vec::new(), 0);
    each_cell(&mut workbook, &sheet, options, |place, text| {
        size += text.len() as u64;
        require_plausible_size(size, packed)?;
        cells.push((place, text));
        Ok(true)
    })?;
    cells.sort_by_key(|&(place, _)| place);
    cells.dedup_by_key(|&mut (place, _)| place);
    let columns = || cells.iter().map(|&((_, column), _)| column);
    let (first, last) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
    let (mut text, mut line) = (String::new(), 0);
    let skip =
        |text: &mut String, mark: char, count: u32| text.extend(std::iter::repeat_n(mark, count as usize));
    for row in cells.chunk_by(|one, other| one.0.0 == other.0.0) {
        // Each row keeps its number as its line. An empty one amid the others could be a row of missing values.
        let gap = row[0].0.0 - line;
        skip(&mut text, ',', if gap > 0 && line > 0 { last - first } else { 0 });
        skip(&mut text, '\n', gap);
        let mut at = first;
        for ((_, column), cell) in row {
            skip(&mut text, ',', column - std::mem::replace(&mut at, *column));
            text.push_str(cell);
        }
        skip(&mut text, ',', last - at);
        text.push('\n');
        line = row[0].0.0 + 1;
        require_plausible_size(text.len() as u64, packed)?;
    }
    Ok(text)
}

/// The sheet that was named, or else the only visible one that is not empty.
fn choose_sheet(workbook: &mut Workbook, options: &TableOptions) -> Result<String, Fault> {
    let sheets: Vec<_> = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .cloned()
        .collect();
    if let Some(wanted) = &options.sheet {
        let names: Vec<_> = sheets.into_iter().map(|sheet| sheet.name).collect();
        return chosen("sheet", &names, names.len(), wanted).map(|place| names[place].clone());
    }
    let mut filled = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let mut has_cells = false;
        let read = each_cell(workbook, &sheet.name, options, |_, _| {
            has_cells = true;
            Ok(false)
        });
        filled.extend((has_cells || read.is_err()).then(|| sheet.name.clone()));
    }
    match &filled[..] {
        [only] => Ok(only.clone()),
        [] => Err(Fault(ErrorKind::Truncated, "the workbook is empty".to_owned())),
        several => Err(Fault::ambiguous(format!(
            "the workbook has several sheets ({}); name one with {}",
            listing(several),
            options.flag("sheet")
        ))),
    }
}

/// Gives `take` each cell that is not empty, as CSV, with its row and column from 0, for as long as it says true.
fn each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    options: &TableOptions,
    mut take: impl FnMut((u32, u32), String) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let mut reader = guarded(WHAT, move || workbook.worksheet_cells_reader(sheet))?;
    while let Some(cell) = guarded(WHAT, || reader.next_cell_with_formula_metadata())? {
        let (row, column) = cell.pos;
        let place = || format!("the cell in row {}, column {}", u64::from(row) + 1, u64::from(column) + 1);
        if row >= MOST_ROWS || column >= MOST_COLUMNS {
            return Err(Fault::limit(format!("{} is past the end of a sheet", place())));
        } else if cell.formula.is_some() && cell.value == DataRef::Empty {
            let cause = "has a formula but not its value; open the workbook in a spreadsheet, and save it";
            return Err(Fault::malformed(format!("{} {cause}", place())));
        }
        let text = guarded(WHAT, || spelled(&cell.value, options.decimal_mark))?;
        if !text.is_empty() && !take(cell.pos, text)? {
            break;
        }
    }
    Ok(())
}

/// A cell as CSV. A number gets the stated decimal `mark`, since it is read again by that.
fn spelled(value: &DataRef<'_>, mark: Option<DecimalMark>) -> Result<String, std::fmt::Error> {
    let quoted = |text: &str| match text.contains([',', '"', '\n', '\r']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.to_owned(),
    };
    // Excel shows and compares 15 digits, and so makes 0.1 + 0.2 equal to 0.3.
    let rounded =
        |real: f64| if real.fract() == 0.0 { real } else { format!("{real:.14e}").parse().unwrap_or(real) };
    let number = |real: f64| match rounded(real).to_string() {
        digits if mark == Some(DecimalMark::Comma) => quoted(&digits.replace('.', ",")),
        digits => digits,
    };
    Ok(match value {
        DataRef::Empty => String::new(),
        DataRef::Int(whole) => whole.to_string(),
        DataRef::Float(real) => number(*real),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => quoted(text),
        DataRef::Error(error) => quoted(&error.to_string()),
        DataRef::DateTime(span) if span.is_duration() => number(span.as_f64() * 86_400.0),
        DataRef::DateTime(instant) => {
            let (year, month, day, hour, minute, second, milli) = instant.to_ymd_hms_milli();
            let (mut text, days) = (String::new(), instant.as_f64());
            if days >= 1.0 {
                write!(text, "{year:04}-{month:02}-{day:02}")?;
            }
            if days < 1.0 || days.fract() != 0.0 {
                write!(text, "{}{hour:02}:{minute:02}:{second:02}", if days < 1.0 { "" } else { "T" })?;
            }
            if milli > 0 {
                write!(text, ".{milli:03}")?;
            }
            text
        }
    })
}
