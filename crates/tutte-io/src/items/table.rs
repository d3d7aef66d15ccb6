//! A table with an item or a number on each line.

use super::columns::{Columns, by_name, by_position};
use super::{Found, ItemOptions};
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::number::looks_numeric;
use crate::table::{
    Cell, Comments, Delimiter, Dialect, WHOLE_SENSE, cell_text, each_row, listing, open_table,
};
use crate::text::Text;

/// A ledger may have a subtotal on every page.
const MOST_NOTES: usize = 20;

pub(super) fn read(text: &mut Text<'_>, options: &ItemOptions, found: &mut Found) -> Result<()> {
    let (dialect, mut columns) = open(text, options, found)?;
    let (has_header, mut has_comma, mut marked) = (columns.is_some(), false, None);
    each_row(text, dialect, |cells, line| {
        if columns.is_none() {
            columns = by_position(cells, found.are_numbers);
        }
        let Some(columns) = &columns else {
            return title(cells, found);
        };
        if !has_header {
            require_clear_commas(cells, dialect.delimiter)?;
            if cells.len() < columns.width && found.lines.len() == 1 {
                let cause = format!(
                    "{} is shorter than the row above; if that is a title, start it with `# `",
                    listing(cells)
                );
                return Err(Fault::malformed(cause));
            }
        }
        has_comma |= columns.width == 1 && cells[0].contains(&b',');
        marked = marked.or(matches!(cells[0].first(), Some(b'#' | b'%')).then_some(line));
        item(cells, columns, line, found)
    })?;
    found.notes.extend(marked.map(|line| {
        format!("line {line} and others like it were read as items; a comment has a space after its # or %")
    }));
    if !has_header && !found.are_numbers && !found.lines.is_empty() {
        found.notes.push("there is no header, so each profit is taken to come before its weight".to_owned());
    } else if !has_header && has_comma && options.decimal_mark.is_none() {
        found
            .notes
            .push("commas were read as decimal marks; if they separate columns, add a header".to_owned());
    }
    Ok(())
}

/// Reads the header, if there is one.
fn open(
    text: &mut Text<'_>,
    options: &ItemOptions,
    found: &mut Found,
) -> Result<(Dialect<'static>, Option<Columns>)> {
    let are_numbers = found.are_numbers;
    let sense = |cells: &[Cell<'_>]| match by_position(cells, are_numbers) {
        Some(_) => WHOLE_SENSE,
        None => cells.iter().filter(|cell| looks_numeric(cell)).count().min(2),
    };
    let (dialect, header) =
        open_table(text, Comments::Spaced, sense, |cells| by_name(cells, options, are_numbers))?;
    let header = header.transpose().map_err(|fault| fault.at(&text.name, text.lines))?;
    if header.is_none() && (options.profit_column.is_some() || options.weight_column.is_some()) {
        let [profit, weight] = [(&options.profit_column, "profit"), (&options.weight_column, "weight")]
            .map(|(asked, usual)| shown(asked.as_deref().unwrap_or(usual).as_bytes()));
        let wanted = if are_numbers { weight } else { format!("both {profit} and {weight}") };
        return Err(text.file_error(ErrorKind::Malformed, format!("no header names {wanted}")));
    }
    let guess = header.as_ref().and_then(|columns| columns.guess.as_ref());
    found
        .notes
        .extend(guess.map(|column| format!("the numbers are those under {column}; --column picks others")));
    found.usual_mark = dialect.delimiter.usual_mark();
    Ok((dialect, header))
}

fn item(cells: &[Cell<'_>], columns: &Columns, line: u64, found: &mut Found) -> Result<(), Fault> {
    let Columns { amounts, name, width, .. } = *columns;
    if cells.len() > width {
        return Err(Fault::malformed(format!("the row has more than {width} cells: {}", listing(cells))));
    }
    let cell = |column: usize| cells.get(column).map_or(&b""[..], |cell| cell);
    if let Some(name) = name {
        found.names.get_or_insert_default().push(cell_text(cell(name))?.to_owned());
    }
    if let Some(label) = cells.iter().find(|cell| says_total(cell)).filter(|_| found.notes.len() < MOST_NOTES)
    {
        found.notes.push(format!("line {line}, {}, was read as an item", shown(label)));
    }
    found.push(amounts.map(cell), line)
}

fn says_total(cell: &[u8]) -> bool {
    let last = cell.strip_suffix(b":").unwrap_or(cell).rsplit(|&byte| byte == b' ').next().unwrap_or(cell);
    ["total", "subtotal", "sum"].iter().any(|word| last.eq_ignore_ascii_case(word.as_bytes()))
}

/// With no header, `Rent 12,50` could be cut at its space or at its comma, and `3,5,7` is no one number.
fn require_clear_commas(cells: &[Cell<'_>], delimiter: Delimiter) -> Result<(), Fault> {
    let ends_in_a_number = |name: &[u8]| {
        let name = String::from_utf8_lossy(name);
        let last =
            name.rsplit(' ').next().unwrap_or_default().trim_start_matches(|c: char| !c.is_alphanumeric());
        !name.starts_with('#') && looks_numeric(last.as_bytes())
    };
    let is_a_list = |cell: &[u8]| {
        let mut groups = cell.split(|&byte| byte == b',');
        groups.nth(1).is_some_and(|second| second.len() != 3) && groups.next().is_some()
    };
    match cells {
        [only] if is_a_list(only) => {
            Err(Fault::malformed(format!("put one number on each line; this is {}", shown(only))))
        }
        [name, _, ..]
            if delimiter == Delimiter::Byte(b',') && !looks_numeric(name) && ends_in_a_number(name) =>
        {
            let cause = format!(
                "the comma after {} may be within an amount; leave only the amount, or add a header",
                shown(name)
            );
            Err(Fault(ErrorKind::Ambiguous, cause))
        }
        _ => Ok(()),
    }
}

/// Passes over one cell of words above the first item. Any other row there is a fault.
fn title(cells: &[Cell<'_>], found: &mut Found) -> Result<(), Fault> {
    let starts_with_a_letter = |cell: &[u8]| String::from_utf8_lossy(cell).starts_with(char::is_alphabetic);
    match (cells, found.are_numbers) {
        ([title], _) if found.notes.is_empty() && starts_with_a_letter(title) => {
            found.notes.push(format!("{} was skipped as a title", shown(title)));
            Ok(())
        }
        (_, true) => Err(Fault::malformed(format!(
            "a line must be one number, unless a header names `amount` or --column names another; this is {}",
            listing(cells)
        ))),
        (_, false) => Err(Fault::malformed(format!(
            "a header must name `profit` and `weight`, unless --profit and --weight name others; this is {}",
            listing(cells)
        ))),
    }
}
