//! Where a table's rows start and what they are like, from its first lines.

use super::comments::{Preamble, is_spaced};
use super::header::{Header, Start};
use super::rows::{BadRow, Delimiter, Dialect, Field, MAX_COLUMNS, MAX_ROW_CELLS, Rows, extent, split};
use super::separator;
use crate::TableOptions;
use crate::error::Fault;
use crate::number::{is_numeric, is_placeholder};
use crate::roles::{Form, Roles, is_measure};
use crate::table::SAMPLE_ROWS;

/// How far down a header is looked for.
pub(super) const TITLE_ROWS: usize = 20;
/// A sample of wide rows ends after so many cells, and only so many columns are looked into.
const SAMPLE_CELLS: usize = 1 << 17;
pub(super) const SAMPLE_COLUMNS: usize = 256;

/// A fault comes with the lines before its row.
pub(super) type Found<T> = Result<T, (u64, Fault)>;

/// One of the first rows. It is not blank.
pub(super) struct Row<'a> {
    pub cells: Vec<Field<'a>>,
    /// Its first line as the file has it.
    pub line: &'a str,
    /// The bytes and the lines before it.
    pub position: usize,
    pub lines: u64,
    /// The same up to its end.
    pub end: (usize, u64),
}

impl Row<'_> {
    pub fn is_marked(&self) -> bool {
        self.line.starts_with(['#', '%'])
    }
}

/// The first rows, up to one that cannot be split. Lines that are surely comments are left out.
pub(super) struct Sample<'a> {
    pub dialect: Dialect,
    pub rows: Vec<Row<'a>>,
    /// The commonest number of cells, and that up to the last that is filled.
    pub width: usize,
    pub extent: usize,
    pub bad: Option<BadRow>,
    /// The lines before the row that ended it.
    lines: u64,
}

impl<'a> Sample<'a> {
    pub fn of(text: &'a str, dialect: Dialect) -> Self {
        let (mut cursor, mut rows, mut held, mut bad) = (Rows::new(text, dialect), Vec::new(), 0, None);
        while !cursor.is_done()
            && rows.len() < SAMPLE_ROWS
            && (held < SAMPLE_CELLS || rows.len() < 3)
            && bad.is_none()
        {
            let (position, lines, mut cells) = (cursor.position, cursor.lines, Vec::new());
            // Between tabs, `#` may be the name of a first column.
            let is_comment =
                |line: &str| is_spaced(line.as_bytes()) && !(lines == 0 && line.starts_with("#\t"));
            if cursor.marked().is_some_and(|line| is_comment(line) || split(line, dialect).is_none()) {
                cursor.skip_line();
                continue;
            }
            bad = cursor.next(&mut cells).err();
            if bad.is_none() && extent(&cells) > 0 && !dialect.is_rule(&cells) {
                held += cells.len();
                let line =
                    text[position..crate::text::line_end(text.as_bytes(), position).0].trim_ascii_start();
                rows.push(Row { cells, line, position, lines, end: (cursor.position, cursor.lines) });
            }
        }
        let mut sample = Self { dialect, rows, width: 0, extent: 0, bad, lines: cursor.lines };
        let commonest = |counts: Vec<usize>| {
            counts
                .iter()
                .copied()
                .max_by_key(|count| counts.iter().filter(|&other| other == count).count())
                .unwrap_or(0)
        };
        sample.width = commonest(sample.unmarked().iter().map(|row| row.cells.len()).collect());
        sample.extent = commonest(sample.unmarked().iter().map(|row| extent(&row.cells)).collect());
        sample
    }

    /// The rows that cannot be comments, or all if there are none.
    pub fn unmarked(&self) -> Vec<&Row<'a>> {
        let has_unmarked = self.rows.iter().any(|row| !row.is_marked());
        self.rows.iter().filter(|row| !(has_unmarked && row.is_marked())).collect()
    }

    /// Whether a row names the reader's columns.
    pub fn names_roles(&self, at: usize, roles: &Roles<'_>) -> bool {
        let cells = &self.rows[at].cells;
        // A title such as "Flights from Oslo to Rome" has the names, but not the rows' width.
        let is_prose = self.dialect.delimiter == Delimiter::Spaces
            && self.rows.get(at + 1).is_some_and(|next| next.cells.len() < cells.len())
            && roles.naming(cells).columns < cells.len();
        !is_prose && roles.naming(cells).is_complete
    }
}

/// For each of the first columns, whether these rows have numbers there, and nothing else but missing values.
pub(super) fn numeric_columns(rows: &[Row<'_>], width: usize) -> Vec<bool> {
    let is_numeric_column = |column: usize| {
        let cells = rows.iter().filter(|row| !row.is_marked()).filter_map(|row| row.cells.get(column));
        let mut values =
            cells.map(|cell| cell.trim()).filter(|cell| !cell.is_empty() && !is_placeholder(cell)).peekable();
        values.peek().is_some() && values.all(is_numeric)
    };
    (0..width.min(SAMPLE_COLUMNS)).map(is_numeric_column).collect()
}

pub(super) struct Layout {
    pub dialect: Dialect,
    /// The header's cells, with an empty one before them if it is one short.
    pub names: Option<Vec<String>>,
    pub width: usize,
    /// Which of the first columns have numbers in the first rows.
    pub numeric: Vec<bool>,
    /// Whether a line such as `#rust,ann` is a row: a header is above it, or other ids start so, or it is checked
    /// against a graph's.
    pub may_have_marked_ids: bool,
    /// The columns that the reader may need.
    pub needed: Vec<bool>,
    /// The bytes and the lines before the first row.
    pub start: (usize, u64),
    pub title: Option<String>,
    /// The refusal, should no cell of the first row recur anywhere below it.
    pub doubt: Option<Fault>,
}

impl Layout {
    /// `text` follows the preamble. There is no layout if it has no cells.
    pub fn find(
        text: &str,
        preamble: &Preamble,
        extension: &str,
        roles: &Roles<'_>,
        options: &TableOptions,
    ) -> Found<Option<Self>> {
        let is_verbatim = roles.form == Form::Verbatim;
        let before_attributes = super::attributes::delimiter(text).filter(|_| roles.form == Form::Open);
        let mut dialect = Dialect {
            delimiter: Delimiter::None,
            has_quotes: !options.literal_quotes,
            has_rules: matches!(roles.form, Form::Records | Form::Open),
            keeps_spaces: is_verbatim,
            has_attributes: before_attributes.is_some(),
            cells_before_remark: if is_verbatim { usize::MAX } else { 2 },
            most_cells: if roles.form == Form::Matrix { MAX_ROW_CELLS } else { MAX_COLUMNS },
        };
        dialect.delimiter = match options.delimiter.or(preamble.delimiter).or(before_attributes) {
            Some(mark) => separator::stated(mark).map_err(|fault| (0, fault))?,
            None => separator::find(text, dialect, extension, roles, options)?,
        };
        let sample = Sample::of(text, dialect);
        if sample.rows.is_empty() {
            return sample.bad.map_or(Ok(None), |bad| Err((sample.lines, bad.fault(dialect, options))));
        }
        let header = Header { sample: &sample, extension, roles, options };
        let Start { names, first, position, title, doubt } = header.find(preamble.last.as_deref())?;
        let body = &sample.rows[first..];
        let width = match &names {
            Some(names) => names.len(),
            None if roles.is_ragged => body
                .iter()
                .filter(|row| !row.is_marked())
                .fold(body[0].cells.len(), |most, row| most.max(row.cells.len())),
            None => body[0].cells.len(),
        };
        let may_be_numbers = |column: usize| {
            let cells =
                || body.iter().filter_map(|row| row.cells.get(column)).filter(|cell| !cell.is_empty());
            cells().next().is_none()
                || cells().any(|cell| is_numeric(cell) || is_placeholder(cell) || is_measure(cell))
        };
        let needed = names.as_ref().map_or_else(Vec::new, |names| roles.needed(names, may_be_numbers));
        dialect.cells_before_remark =
            dialect.cells_before_remark.max(if names.is_some() { width } else { 0 });
        let has_marked_id = |row: &Row<'_>| row.cells[1..].iter().any(|cell| cell.starts_with(['#', '%']));
        let may_have_marked_ids =
            names.is_some() || roles.knows.is_some() || body[0].is_marked() || body.iter().any(has_marked_id);
        Ok(Some(Self {
            may_have_marked_ids,
            dialect,
            names,
            width,
            numeric: numeric_columns(body, width),
            needed,
            start: position,
            title,
            doubt,
        }))
    }
}
