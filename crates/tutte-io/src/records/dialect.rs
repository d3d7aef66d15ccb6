//! How a CSV table is written: its delimiter and quotes, and the title above its header.

use csv::{ByteRecord, Reader, ReaderBuilder};
use memchr::memchr;

use super::{TableOptions, is_called};
use crate::error::{ErrorKind, Fault};
use crate::format::extension;
use crate::table::BadRow;

/// The rows that decide.
const SAMPLE_ROWS: usize = 100;
const TITLE_ROWS: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    delimiter: u8,
    has_quotes: bool,
    /// The rows above the header that are not blank.
    pub titles: usize,
}

fn filled(row: &ByteRecord) -> usize {
    row.iter().filter(|cell| !cell.trim_ascii().is_empty()).count()
}

impl Dialect {
    pub fn find(text: &[u8], file: &str, options: &TableOptions) -> Result<Self, Fault> {
        let candidates = match options.delimiter {
            Some(stated @ ('\t' | ' '..='~')) if !stated.is_alphanumeric() && stated != '"' => {
                vec![stated as u8]
            }
            Some(stated) => {
                return Err(Fault(ErrorKind::Format, format!("{stated:?} cannot be a delimiter")));
            }
            None if extension(file) == "tsv" => vec![b'\t'],
            None => b",;\t|".to_vec(),
        };
        let rated: Vec<_> =
            candidates.into_iter().map(|delimiter| Self::rated(text, delimiter, options)).collect();
        let best = rated.iter().map(|&(_, rating)| rating).max().unwrap_or_default();
        let mut equals = rated.iter().filter(|&&(_, rating)| rating == best).map(|&(dialect, _)| dialect);
        match (equals.next().unwrap_or(rated[0].0), equals.next(), best) {
            (first, Some(second), [_, true, true]) => {
                let [first, second] = [first, second].map(|dialect| dialect.delimiter as char);
                let cause = format!(
                    "both {first:?} and {second:?} could separate the cells; say which with --delimiter"
                );
                Err(Fault(ErrorKind::Ambiguous, cause))
            }
            (first, ..) => Ok(first),
        }
    }

    /// Whether the header has the expected names, the first row has several cells, and all rows have as many.
    fn rated(text: &[u8], delimiter: u8, options: &TableOptions) -> (Self, [bool; 3]) {
        let mut dialect = Self { delimiter, has_quotes: !options.literal_quotes, titles: 0 };
        let rows = dialect.reader(text).into_byte_records().flatten().take(SAMPLE_ROWS);
        let rows: Vec<_> = rows.filter(|row| filled(row) > 0).collect();
        let names = if options.no_header { &[][..] } else { &options.expected };
        let is_header = |&at: &usize| {
            let has =
                |name: &String| rows[at].iter().any(|cell| is_called(&String::from_utf8_lossy(cell), name));
            let is_title = |row: &ByteRecord| {
                let is_likely =
                    !names.is_empty() || row[0].starts_with(b"#") || (filled(row) == 1 && !options.no_header);
                row[0].starts_with(b"sep=") || (is_likely && filled(row) < filled(&rows[at]))
            };
            !rows[at][0].starts_with(b"sep=") && names.iter().all(has) && rows[..at].iter().all(is_title)
        };
        let is_even = |&at: &usize| rows.iter().skip(at).all(|row| row.len() == rows[at].len());
        let mut headers = (0..rows.len().min(TITLE_ROWS)).filter(is_header);
        let header = headers.clone().find(is_even).or_else(|| headers.next());
        // With a name mistyped, the message should list the real header's.
        let widest = || (0..rows.len().min(TITLE_ROWS)).find(|&at| filled(&rows[at]) > 1).filter(is_even);
        dialect.titles = header.or_else(widest).unwrap_or(0);
        let has_several = rows.get(dialect.titles).is_some_and(|row| row.len() > 1);
        (dialect, [header.is_some(), has_several, is_even(&dialect.titles)])
    }

    pub fn reader(self, text: &[u8]) -> Reader<&[u8]> {
        let mut builder = ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .quoting(self.has_quotes)
            .from_reader(text)
    }

    /// Finds a quoted cell that the `csv` crate would silently change, and where it opens.
    pub fn check_quotes(self, text: &[u8]) -> Result<(), (usize, BadRow)> {
        let next_quote = |from: usize| memchr(b'"', &text[from..]).map(|length| from + length);
        let ends_cell =
            |byte: Option<&u8>| byte.is_none_or(|byte| [self.delimiter, b'\r', b'\n'].contains(byte));
        let mut from = if self.has_quotes { 0 } else { text.len() };
        while let Some(opening) = next_quote(from) {
            from = opening + 1;
            if !ends_cell(text[..opening].last()) {
                continue;
            }
            loop {
                from = next_quote(from).ok_or((opening, BadRow::Unclosed))? + 1;
                if text.get(from) != Some(&b'"') {
                    break;
                }
                from += 1;
            }
            if !ends_cell(text[from..].iter().find(|&&byte| byte != b' ' || self.delimiter == b' ')) {
                return Err((opening, BadRow::AfterQuote));
            }
        }
        Ok(())
    }
}
