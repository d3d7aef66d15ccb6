//! Finds the delimiter of a table to join, and the title above its header.

use super::TableOptions;
use crate::error::{ErrorKind, Fault};
use crate::format::extension;
use crate::table::names::is_called;
use crate::table::{Comments, Delimiter, Dialect, Keeps, Row, TITLE_ROWS, filled, sample};

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub dialect: Dialect<'static>,
    /// The rows above the header that are not blank.
    pub titles: usize,
    /// A delimiter that splits all rows but the first alike.
    pub rival: Option<char>,
}

impl Layout {
    pub fn find(text: &[u8], file: &str, options: &TableOptions) -> Result<Self, Fault> {
        let usual: &[u8] = if extension(file) == "tsv" { b"\t" } else { b",;\t|" };
        let candidates = Delimiter::candidates(options.delimiter, usual)?;
        let rated: Vec<_> =
            candidates.into_iter().map(|delimiter| Self::rated(text, delimiter, options)).collect();
        let best = rated.iter().map(|&(_, rating)| rating).max().unwrap_or_default();
        let mut equals = rated.iter().filter(|&&(_, rating)| rating == best).map(|&(layout, _)| layout);
        match (equals.next().unwrap_or(rated[0].0), equals.next(), best) {
            (first, Some(second), [_, true, true]) => {
                let [first, second] = [first, second].map(|layout| layout.dialect.delimiter.as_char());
                let cause = format!(
                    "both {first:?} and {second:?} could separate the cells; say which with --delimiter"
                );
                Err(Fault(ErrorKind::Ambiguous, cause))
            }
            (first, ..) => Ok(Self { rival: rated.iter().find_map(|(layout, _)| layout.rival), ..first }),
        }
    }

    /// Whether the header has the expected names, the first row has several cells, and all rows have as many.
    fn rated(text: &[u8], delimiter: Delimiter, options: &TableOptions) -> (Self, [bool; 3]) {
        let has_quotes = !options.literal_quotes;
        let dialect = Dialect { keeps: Keeps::Everything, has_quotes, ..Comments::None.with(delimiter) };
        let rows = sample(text, dialect);
        let names = if options.no_header { &[][..] } else { &options.expected };
        let is_header = |&at: &usize| {
            let header = &rows[at].cells;
            let has = |name: &String| header.iter().any(|cell| is_called(cell, name));
            let is_title = |Row { cells, .. }: &Row<'_>| {
                let is_likely = !names.is_empty() || cells[0].starts_with(b"#") || filled(cells) == 1;
                // Right above the names that were asked for, a title may be as wide as they are.
                let is_apart = filled(cells) < filled(header) + usize::from(at == 1 && !names.is_empty());
                cells[0].starts_with(b"sep=") || (is_likely && is_apart)
            };
            // A spreadsheet pads a title with empty cells.
            let is_padded_title = !options.no_header
                && names.is_empty()
                && (filled(header), filled(&header[..1])) == (1, 1)
                && rows.get(at + 1).is_some_and(|next| {
                    filled(&next.cells) == header.len()
                        && header.len() > 1
                        && !(0..header.len()).any(|column| next.is_numeric(column))
                });
            !header[0].starts_with(b"sep=")
                && !is_padded_title
                && names.iter().all(has)
                && rows[..at].iter().all(is_title)
        };
        let is_even = |&at: &usize| rows.iter().skip(at).all(|row| row.cells.len() == rows[at].cells.len());
        let mut headers = (0..rows.len().min(TITLE_ROWS)).filter(is_header);
        let header = headers.clone().find(is_even).or_else(|| headers.next());
        // With a name mistyped, the message should list the real header's.
        let widest =
            || (0..rows.len().min(TITLE_ROWS)).find(|&at| filled(&rows[at].cells) > 1).filter(is_even);
        let titles = header.or_else(widest).unwrap_or(0);
        let has_several = rows.get(titles).is_some_and(|row| row.cells.len() > 1);
        let splits_the_rest = rows.len() > 2 && rows[1].cells.len() > 1 && is_even(&1);
        (
            Self { dialect, titles, rival: splits_the_rest.then_some(delimiter.as_char()) },
            [header.is_some(), has_several, is_even(&titles)],
        )
    }
}
