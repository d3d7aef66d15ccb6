//! Tells a table's title, its header and its first row apart.
//!
//! A first row is a header if it has a role's name, or text above numbers. If it only might be one, the user is
//! asked. A title is skipped only if it cannot be a row.

use super::comments::doubtful_comment;
use super::layout::{Found, Row, SAMPLE_COLUMNS, Sample, TITLE_ROWS, numeric_columns};
use super::rows::{Delimiter, Dialect, Field, extent, split};
use crate::TableOptions;
use crate::error::{Fault, listing};
use crate::number::{is_numeric, is_placeholder, numeral};
use crate::roles::{Form, Roles, are_generated, count_from, is_label, stand_above};
use crate::table::trimmed;

/// Where a table's rows start.
pub(super) struct Start {
    pub names: Option<Vec<String>>,
    /// The first row's place in the sample, and the bytes and the lines before it.
    pub first: usize,
    pub position: (usize, u64),
    pub title: Option<String>,
    /// The refusal, should no cell of the first row recur anywhere below it.
    pub doubt: Option<Fault>,
}

/// What a first row is.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Header,
    Row,
    Either,
    /// Either, unless one of its cells is also in another row.
    RowIfItRecurs,
}

pub(super) struct Header<'a> {
    pub sample: &'a Sample<'a>,
    pub extension: &'a str,
    pub roles: &'a Roles<'a>,
    pub options: &'a TableOptions,
}

impl Header<'_> {
    /// `comment` is the one right above the sample, without its mark.
    pub fn find(&self, comment: Option<&str>) -> Found<Start> {
        let (rows, stated) = (&self.sample.rows, self.options.header);
        let is_named = |&at: &usize| stated != Some(false) && self.sample.names_roles(at, self.roles);
        if let Some(at) = (0..rows.len().min(TITLE_ROWS)).find(is_named) {
            return self.below_names(at);
        } else if let Some(names) = comment.map(|comment| self.behind_mark(comment)).transpose()?.flatten() {
            return Ok(Start { names: Some(names), first: 0, position: (0, 0), title: None, doubt: None });
        }
        let stated = stated.or(self.roles.has_no_header_flag.then_some(false));
        let mut at = (0..rows.len().min(TITLE_ROWS) - 1).take_while(|&at| self.may_be_title(at)).count();
        let mut verdict = self.judge(at);
        if let Some(doubtful) =
            (0..at).find(|&title| verdict != Verdict::Header && !self.is_surely_title(title, at))
        {
            if stated != Some(false)
                && self.roles.form != Form::Verbatim
                && !(self.roles.is_ragged && self.roles.fits(&rows[doubtful].cells))
            {
                let cause =
                    "could be a title or a row that lacks cells; start a title with `# `, and fill in a row";
                return Err(self.refusal(doubtful, cause));
            }
            (at, verdict) = (doubtful, Verdict::Row);
        }
        let either = || {
            self.refusal(
                at,
                &format!("could be a header or a row; {}", self.roles.header_advice(self.options)),
            )
        };
        let is_header = match (stated, verdict) {
            (Some(stated), _) => stated,
            _ if self.roles.form == Form::Verbatim => true,
            (_, Verdict::Header) => true,
            _ if rows[at].is_marked() && !self.is_marked_row(at) => {
                return Err((rows[at].lines, doubtful_comment(rows[at].line)));
            }
            (_, Verdict::Either) => return Err(either()),
            _ => false,
        };
        let doubt = (stated.is_none() && !is_header && verdict == Verdict::RowIfItRecurs).then(|| either().1);
        Ok(Start { doubt, ..self.start(at, is_header) })
    }

    fn refusal(&self, at: usize, cause: &str) -> (u64, Fault) {
        let row = &self.sample.rows[at];
        (row.lines, Fault::ambiguous(format!("{} {cause}", listing(&row.cells[..extent(&row.cells)]))))
    }

    fn start(&self, at: usize, is_header: bool) -> Start {
        let rows = &self.sample.rows;
        let title = rows[..at]
            .iter()
            .find(|row| !row.is_marked())
            .map(|row| listing(&row.cells[..extent(&row.cells)]));
        if !is_header {
            let position = if at == 0 { (0, 0) } else { (rows[at].position, rows[at].lines) };
            return Start { names: None, first: at, position, title, doubt: None };
        }
        let is_verbatim = self.roles.form == Form::Verbatim;
        let name = |cell: &Field<'_>| if is_verbatim { cell.to_string() } else { trimmed(cell).to_owned() };
        let index = self.has_unnamed_index(at).then(String::new);
        let names = index.into_iter().chain(rows[at].cells.iter().map(name)).collect();
        Start { names: Some(names), first: at + 1, position: rows[at].end, title, doubt: None }
    }

    /// The start below a row that names the reader's columns.
    fn below_names(&self, at: usize) -> Found<Start> {
        let (rows, advice) = (&self.sample.rows, self.roles.header_advice(self.options));
        let names = &rows[at].cells;
        let could_be_row = |row: &Row<'_>| match self.roles.form {
            Form::Verbatim => {
                at > 1
                    && row.cells.iter().filter(|cell| !cell.trim().is_empty()).count() >= extent(names).max(2)
            }
            _ => {
                let has_numbers = || {
                    extent(&row.cells) == extent(names) && row.cells[1..].iter().any(|cell| is_numeric(cell))
                };
                extent(&row.cells) <= names.len()
                    && (self.roles.could_be_below(names, &row.cells) || has_numbers())
            }
        };
        // In a block of its own, above a blank line, even such a row is part of a title.
        let block = (1..=at).rev().find(|&below| rows[below].lines > rows[below - 1].end.1).unwrap_or(0);
        if self.options.header.is_some() {
            return Ok(self.start(at, true));
        } else if let Some(above) =
            (block..at).find(|&above| !rows[above].is_marked() && could_be_row(&rows[above]))
        {
            return Err(self.refusal(
                above,
                &format!("could be a row, or a title above the header {}; {advice}", listing(names)),
            ));
        } else if self.roles.knows_all(names)
            || (names.iter().all(|name| name.chars().count() == 1) && self.recurs(at))
        {
            return Err(self.refusal(at, &format!("could be a header or a row; {advice}")));
        }
        Ok(self.start(at, true))
    }

    /// The names in a comment that is a header, as NumPy and SNAP write one.
    fn behind_mark(&self, comment: &str) -> Found<Option<Vec<String>>> {
        let (first, stated) = (&self.sample.rows[0], self.options.header);
        let delimiters =
            [self.sample.dialect.delimiter, Delimiter::Byte(b'\t'), Delimiter::Byte(b','), Delimiter::Spaces];
        let as_wide = |delimiter| {
            let names = split(
                comment.trim_start(),
                Dialect { delimiter, cells_before_remark: usize::MAX, ..self.sample.dialect },
            );
            Some((delimiter, names.filter(|names| names.len() == first.cells.len())?))
        };
        let found =
            delimiters.into_iter().find_map(as_wide).filter(|_| stated != Some(false) && first.lines == 0);
        let Some((delimiter, names)) = found else { return Ok(None) };
        let naming = self.roles.naming(&names);
        // Words such as `edges from to` may be prose.
        let is_prose = delimiter == Delimiter::Spaces && naming.columns < names.len() && !naming.is_in_order;
        let is_header = match self.roles.form {
            Form::Verbatim if !naming.is_complete => {
                !is_prose && names.len() > 1 && first.cells.iter().any(|cell| is_numeric(cell.trim()))
            }
            _ if naming.is_complete && is_prose && stated.is_none() => {
                let advice = self.roles.header_advice(self.options);
                return Err((
                    0,
                    Fault::ambiguous(format!(
                        "the comment above, {}, could be a header; {advice}",
                        listing(&names)
                    )),
                ));
            }
            _ => naming.is_complete,
        };
        Ok(is_header.then(|| names.iter().map(|name| name.trim().to_owned()).collect()))
    }

    /// Whether a row is text that is too short for one of the table's.
    fn may_be_title(&self, at: usize) -> bool {
        let (row, width) = (&self.sample.rows[at], self.sample.width);
        if row.is_marked() {
            let rest = &row.cells[0][1..];
            let numeric = numeric_columns(&self.sample.rows[at + 1..], width);
            let is_prose = numeric.first() == Some(&true) && is_label(rest) && !is_placeholder(&row.cells[0]);
            return row.cells.len() != width || (is_prose && self.judge(at) != Verdict::Header);
        }
        let is_short = row.cells.len() < self.sample.extent && !self.has_unnamed_index(at);
        let is_padded = width > 1 && extent(&row.cells) == 1 && self.options.header != Some(false);
        let has_words = row.cells[0].split_whitespace().take(64).any(is_label);
        has_words
            && (is_short
                || is_padded
                || (width == 1
                    && row.end.1 < self.sample.rows[at + 1].lines
                    && self.judge(at + 1) == Verdict::Header))
    }

    /// Whether such a row stands apart even with no header below it. The table starts at the row `first`.
    fn is_surely_title(&self, at: usize, first: usize) -> bool {
        let (rows, title) = (&self.sample.rows, &self.sample.rows[at]);
        let has_space = |row: &Row<'_>| row.cells[0].trim().contains(' ');
        let has_gap = rows[first].lines > rows[first - 1].end.1;
        if self.roles.form == Form::Verbatim && self.options.header != Some(false) {
            return title.is_marked() || has_gap || title.cells.len() < self.sample.width;
        }
        title.is_marked()
            || has_gap
            || numeric_columns(&rows[first..], 1)[0]
            || (self.roles.starts_with_id() && has_space(title) && !rows[first..].iter().any(has_space))
    }

    /// Whether a first row that starts with `#` or `%` is surely no comment.
    fn is_marked_row(&self, at: usize) -> bool {
        let (rows, id) = (&self.sample.rows, &self.sample.rows[at].cells[0]);
        is_placeholder(id)
            || self.roles.knows.is_some_and(|knows| knows(id))
            || rows[at + 1..].iter().flat_map(|row| &row.cells).any(|cell| cell.starts_with(['#', '%']))
    }

    /// Whether a row is one cell shorter than those below it, whose first cells number or name them as R's do.
    fn has_unnamed_index(&self, at: usize) -> bool {
        let (names, body) = (&self.sample.rows[at].cells, &self.sample.rows[at + 1..]);
        let firsts: Vec<&str> = body.iter().map(|row| &*row.cells[0]).collect();
        let is_one_short = body.iter().all(|row| row.cells.len() == names.len() + 1)
            && body.iter().any(|row| extent(&row.cells) > names.len());
        let is_quoted = self.sample.rows[at..].iter().all(|row| row.line.starts_with('"'));
        // Otherwise a decimal comma or a name's space may have made the further cell.
        let is_sure = !matches!(self.sample.dialect.delimiter, Delimiter::Spaces | Delimiter::Byte(b','))
            || (firsts.len() > 1 && count_from(&firsts).is_some())
            || (self.roles.form == Form::Matrix && firsts.iter().all(|first| is_label(first)));
        is_one_short
            && (is_quoted || (is_sure && names.len() > 1))
            && names
                .iter()
                .all(|name| !name.is_empty() && (!is_numeric(name) || count_from(names) == Some(0)))
            && firsts.iter().collect::<foldhash::HashSet<_>>().len() == firsts.len()
    }

    /// Whether a cell of a row is in a later one too, which does not just repeat it.
    fn recurs(&self, at: usize) -> bool {
        let (first, body) = (&self.sample.rows[at].cells, &self.sample.rows[at + 1..]);
        let own: foldhash::HashSet<_> =
            first.iter().take(SAMPLE_COLUMNS).filter(|cell| !cell.is_empty() && !is_numeric(cell)).collect();
        body.iter()
            .filter(|row| row.cells != *first)
            .flat_map(|row| &row.cells)
            .any(|cell| own.contains(cell))
    }

    /// What a row that does not name all the reader's columns is.
    fn judge(&self, at: usize) -> Verdict {
        let (row, body) = (&self.sample.rows[at], &self.sample.rows[at + 1..]);
        let cells = &row.cells[..extent(&row.cells).min(SAMPLE_COLUMNS)];
        let rest = &cells[1.min(cells.len())..];
        let numeric = numeric_columns(body, cells.len());
        let is_text =
            |cell: &Field<'_>| !cell.is_empty() && !is_numeric(cell.trim()) && !is_placeholder(cell);
        let has_number = cells.iter().any(|cell| is_numeric(cell.trim()));
        let is_corner = cells.len() > 1 && cells[0].is_empty() && !body.is_empty();
        if self.has_unnamed_index(at)
            || (is_corner && (rest.iter().all(is_text) || count_from(rest) == Some(0)))
        {
            return Verdict::Header;
        } else if count_from(cells) == Some(0) && !body.is_empty() && self.may_be_pandas(at) {
            return Verdict::Either;
        }
        let text_above_numbers =
            cells.iter().zip(&numeric).any(|(cell, &is_numeric)| is_numeric && is_label(cell));
        let has_name = self.roles.naming(cells).has_word;
        let is_header = match self.roles.form {
            Form::Verbatim => cells.len() == self.sample.width && cells.iter().all(is_text),
            Form::Matrix if is_corner => {
                let left: Vec<_> = body.iter().map(|row| &row.cells[0]).collect();
                let inner = || body.iter().flat_map(|row| row.cells.iter().skip(1));
                let are_ids = |side: &[&Field<'_>]| count_from(side).is_some() || stand_above(side, inner());
                !numeric[0] && left.iter().all(|cell| is_text(cell))
                    || (are_ids(&Vec::from_iter(rest)) && are_ids(&left))
            }
            Form::Matrix => {
                let are_names = rest.iter().all(is_text)
                    && (rest.len() > 1
                        || text_above_numbers && cells.last().is_some_and(|cell| is_label(cell)));
                !body.is_empty()
                    && !is_numeric(&cells[0])
                    && (are_names || (self.roles.naming(&cells[..1]).has_word && !rest.is_empty()))
            }
            _ if self.roles.knows_all(cells) => return Verdict::Row,
            _ if has_name && is_text(&cells[0]) && rest.len() > 1 && count_from(rest) == Some(0) => true,
            _ => (has_name || text_above_numbers) && !has_number && !self.recurs(at),
        };
        let has_ids = self.roles.starts_with_id() && self.roles.knows.is_none();
        let shares_numbers =
            cells.iter().zip(&numeric).any(|(cell, &is_number)| is_number && is_numeric(cell));
        match self.roles.form {
            _ if is_header => Verdict::Header,
            Form::Matrix | Form::Verbatim => Verdict::Row,
            // A word among numbers that recurs, such as a network's `s`, is an id.
            _ if (text_above_numbers && !self.recurs(at)) || (has_name && !has_number) => Verdict::Either,
            _ if has_ids && !shares_numbers && !body.is_empty() && !self.is_like_the_ids(at) => {
                Verdict::RowIfItRecurs
            }
            _ => Verdict::Row,
        }
    }

    /// Whether a row that is `0,1,2…` may be the names that pandas makes up. It seldom writes spaces, and a file
    /// with one number on each line is more often typed.
    fn may_be_pandas(&self, at: usize) -> bool {
        let (cells, body) = (&self.sample.rows[at].cells, &self.sample.rows[at + 1..]);
        let has_0_or_1 = || {
            body.iter()
                .flat_map(|row| row.cells.iter().take(2))
                .any(|cell| matches!(numeral(cell), Some(0 | 1)))
        };
        match self.sample.dialect.delimiter {
            _ if cells.len() == 1 => {
                !self.roles.counts_rows && ["csv", "tsv", "xlsx"].contains(&self.extension)
            }
            Delimiter::Spaces => cells.len() > 2 && !has_0_or_1(),
            _ => true,
        }
    }

    /// Whether a row's text is made as the ids below it are: single letters, one stem with numbers, or codes.
    fn is_like_the_ids(&self, at: usize) -> bool {
        let (cells, body) = (&self.sample.rows[at].cells, &self.sample.rows[at + 1..]);
        let stem = |id: &str| id.chars().take(100).filter(|c| !c.is_ascii_digit()).collect::<String>();
        let is_code = |id: &str| id.contains(|c: char| c.is_ascii_digit() || "@/".contains(c));
        let has_spaces = self.sample.dialect.delimiter == Delimiter::Spaces;
        let are_made_up = are_generated(&cells[..cells.len().min(2)]);
        let are_alike = |(own, other): (&Field<'_>, &Field<'_>)| match [own, other]
            .map(|id| id.chars().take(2).count())
        {
            [1, 1] => is_numeric(own) == is_numeric(other),
            _ if are_made_up => has_spaces && stem(own) == stem(other),
            _ => is_code(own) && is_code(other) && !is_numeric(own),
        };
        body.iter().any(|row| cells.iter().zip(&row.cells).take(2).any(are_alike))
    }
}
