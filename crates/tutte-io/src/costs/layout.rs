//! Finds a cost table's delimiter, title and labels from its first rows.

use std::collections::{BTreeSet, HashSet};

use super::CostOptions;
use crate::error::{ErrorKind, Fault, shown};
use crate::format::extension;
use crate::number::{Decimals, Number, digits, looks_numeric};
use crate::table::{Cell, Comments, Delimiter, Dialect, Keeps, Row, filled, listing, names, sample};

const SAY_LABELS: &str = "say which with --labels none, rows, columns or both";

/// What a missing value may be written as. None of these is taken for a label.
const MISSING: [&str; 9] = ["na", "n/a", "#n/a", "null", "none", "-", "?", "#div/0!", "#value!"];

/// The names that a header gives the column of row labels.
const ROW_NAMES: &[&str] = &["id", "name", "index", "row", "no", "#"];

/// Text that starts as a number does is more likely a slip, such as `9o` or a typeset minus.
fn is_label(cell: &[u8]) -> bool {
    let is_missing = MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
    let starts_as_text = String::from_utf8_lossy(cell)
        .starts_with(|first: char| first.is_alphabetic() || "#%_([".contains(first));
    starts_as_text && !is_missing && !looks_numeric(cell)
}

/// An empty cell forbids a pair, and a row that is lost renumbers the others.
pub(super) fn dialect(delimiter: Delimiter) -> Dialect<'static> {
    Dialect { keeps: Keeps::EmptyCells, most_cells: crate::MAX_ROW_CELLS, ..Comments::Spaced.with(delimiter) }
}

/// The first delimiter that splits most rows. Spaces win over commas where those are inside numbers.
pub(super) fn delimiter(text: &[u8], file: &str) -> Delimiter {
    let splits_most = |delimiter: Delimiter, numbers_only: bool| {
        let rows = sample(text, dialect(delimiter));
        let is_number =
            |cell: &Cell<'_>| looks_numeric(cell) && !cell.starts_with(b",") && !cell.ends_with(b",");
        let split = |cells: &[Cell<'_>]| cells.len() > 1 && (!numbers_only || cells.iter().all(is_number));
        2 * rows.iter().filter(|row| split(&row.cells)).count() > rows.len()
    };
    let words = extension(file) != "csv" && splits_most(Delimiter::Spaces, true);
    let marks = b"\t;|,".iter().filter(|&&mark| mark != b',' || !words).map(|&mark| Delimiter::Byte(mark));
    let any_comma = (!words && text.contains(&b',')).then_some(Delimiter::Byte(b','));
    marks.into_iter().find(|&mark| splits_most(mark, false)).or(any_comma).unwrap_or(Delimiter::Spaces)
}

/// Whether a header's cell is a word for the rows' labels, such as `name` or `Worker ID`.
fn names_rows(cell: &[u8]) -> bool {
    let last_word = cell.rsplit(|byte| b" _".contains(byte)).next().unwrap_or(cell);
    ROW_NAMES.contains(&names::plain(last_word).as_str())
}

/// Whether `cells` are different whole numbers and the `others` all less, as with ids or years beside costs.
fn stand_apart<'a>(cells: &[&Cell<'_>], others: impl Iterator<Item = &'a Cell<'a>>) -> bool {
    let Some(numbers) = cells.iter().map(|cell| digits(cell)).collect::<Option<BTreeSet<_>>>() else {
        return false;
    };
    let costs = others.filter_map(|cell| Decimals::default().number(cell, 0).ok()?).map(Number::real);
    let greatest = costs.filter(|cost| cost.is_finite()).fold(0.0, f64::max);
    numbers.len() == cells.len()
        && numbers.len() > 1
        && numbers.first().is_some_and(|&least| least as f64 > greatest)
}

/// Whether cells are 0, 1 … or 1, 2, 3 …, as a table's own numbering is.
fn counts(cells: &[&Cell<'_>]) -> bool {
    let from = |first: u64| {
        cells.len() >= 2 + first as usize
            && cells.iter().zip(first..).all(|(cell, number)| digits(cell) == Some(number))
    };
    from(0) || from(1)
}

/// Whether these make poor labels: some are numbers, or two are the same, as marks for "forbidden" are.
fn are_doubtful(cells: &[&Cell<'_>]) -> bool {
    let mut seen = HashSet::new();
    cells.iter().filter(|cell| !cell.is_empty()).any(|cell| looks_numeric(cell) || !seen.insert(cell))
}

/// Where the matrix is in a table.
pub(super) struct Layout {
    /// The lines to pass over.
    pub title_lines: u64,
    pub row_labels: bool,
    pub column_labels: bool,
}

/// `rows` is a [`sample`], and not empty. A fault comes with the lines before its row.
pub(super) fn layout(
    rows: &[Row<'_>],
    options: &CostOptions,
    notes: &mut Vec<String>,
) -> Result<Layout, (u64, Fault)> {
    // A title is one cell of text and no row's label, or else words above a wider row of labels.
    let is_title = |at: usize| {
        let (cells, last) = (&rows[at].cells, &rows[rows.len() - 1].cells);
        let heads = |below: &Row<'_>| below.cells.iter().skip(1).any(|cell| is_label(cell));
        let is_apart = cells.len() < last.len()
            || (last.len() > 1 && !is_label(&last[0]))
            || cells[0].starts_with(b"sep=");
        let has_words = is_label(&cells[0]) || cells[0].split(|&byte| byte == b' ').skip(1).any(is_label);
        let is_wider_header = |below: &Row<'_>| {
            let ends = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            below.cells.len() > ends
                && below.cells.len() > 1
                && below.cells[1..].iter().all(|cell| is_label(cell))
        };
        has_words
            && rows.get(at + 1).is_some_and(|below| {
                is_wider_header(below) || (filled(cells) == 1 && (is_apart || heads(below)))
            })
    };
    let titles = (0..rows.len()).take_while(|&at| is_title(at)).count();
    notes.extend(rows[..titles].iter().map(|row| format!("{} was skipped as a title", shown(&row.cells[0]))));
    let (Row { cells: first, lines: before, .. }, rest) = (&rows[titles], &rows[titles + 1..]);
    let found = |row_labels, column_labels| Layout {
        title_lines: if titles > 0 || column_labels { *before } else { 0 },
        row_labels,
        column_labels,
    };
    if let Some([row_labels, column_labels]) = options.labels {
        return Ok(found(row_labels, column_labels));
    }

    let (top, left): (Vec<_>, Vec<_>) =
        (first.iter().collect(), rows[titles..].iter().map(|row| &row.cells[0]).collect());
    let mostly_text = |cells: &[&Cell<'_>]| {
        2 * cells.iter().filter(|cell| is_label(cell)).count()
            > cells.iter().filter(|cell| !cell.is_empty()).count()
    };
    let column_labels = !rest.is_empty() && mostly_text(&top[usize::from(top.len() > 1)..]);
    // Above a column of row labels, a header has nothing, a word for them, or one cell fewer.
    let has_corner = column_labels
        && (first[0].is_empty() || rest[0].cells.len() == first.len() + 1 || names_rows(&first[0]));
    let row_labels = has_corner || mostly_text(&left[usize::from(column_labels)..]);

    let doubt = |what: String| {
        Err((*before, Fault(ErrorKind::Ambiguous, format!("{what} could be labels or costs; {SAY_LABELS}"))))
    };
    let empty_cells = rows[titles..].iter().flat_map(|row| &row.cells).filter(|cell| cell.is_empty()).count();
    let is_bare_corner = first[0].is_empty() && (row_labels || empty_cells == 1 || counts(&top[1..]));
    let top_is_doubtful = match column_labels {
        true => are_doubtful(&top),
        false => {
            !rest.is_empty()
                && (is_bare_corner || names_rows(&first[0]) || (is_label(&first[0]) && !row_labels))
        }
    };
    let left = &left[usize::from(column_labels)..];
    if top_is_doubtful {
        return doubt(listing(first));
    } else if (row_labels && !column_labels && are_doubtful(left))
        || (column_labels && !row_labels && counts(left))
    {
        return doubt("the first column".to_owned());
    }

    let numbers: Option<Vec<_>> = first[usize::from(row_labels)..].iter().map(|cell| digits(cell)).collect();
    let rises =
        row_labels && numbers.is_some_and(|numbers| numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b));
    let inner = || rest.iter().flat_map(|row| &row.cells[1..]);
    let is_numbered = left.len() == 2 && [left[0], left[1]].map(|cell| digits(cell)) == [Some(1), Some(2)];
    let mut warn =
        |what: &str| notes.push(format!("{what}, and was read as costs; if it is labels, {SAY_LABELS}"));
    if !column_labels && !rest.is_empty() && (counts(&top) || rises) {
        warn("the first row counts upwards");
    } else if !row_labels && first.len() > 1 && counts(left) {
        warn("the first column counts upwards");
    } else if row_labels && !column_labels && !rest.is_empty() && stand_apart(&top[1..], inner()) {
        warn("the first row is unlike the others");
    } else if column_labels && !row_labels && first.len() > 1 && (is_numbered || stand_apart(left, inner())) {
        warn("the first column is unlike the others");
    } else if row_labels && !column_labels && filled(first) == 1 {
        notes.push(format!(
            "{} was read as a row whose pairs are all forbidden, and not as a title",
            shown(&first[0])
        ));
    }
    Ok(found(row_labels, column_labels))
}
