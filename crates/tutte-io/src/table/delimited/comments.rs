//! Lines that start with `#` or `%`. They are comments above the first row, and below it only where they cannot
//! be rows, since ids such as `#rust` start so too.

use super::layout::Layout;
use super::rows::{Delimiter, extent, split};
use crate::TableOptions;
use crate::error::{Fault, Result, shown};
use crate::number::{is_numeric, is_placeholder};
use crate::text::{Text, as_text, line_end};

/// The comments that are kept, and their greatest length.
const MOST_COMMENTS: usize = 4;
const LONGEST: usize = 1 << 16;

/// Whether a line's mark is followed as a comment's is: by a space, by another mark, or by nothing.
pub(super) fn is_spaced(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%'] | [b'#' | b'%', b' ' | b'\t' | b'#' | b'%', ..])
}

/// What comes before a table's title, header and rows.
#[derive(Default)]
pub(super) struct Preamble {
    /// The first comments.
    pub comments: Vec<String>,
    /// The last comment without its mark, if no blank line follows it. It may be a header, as NumPy writes one.
    pub last: Option<String>,
    /// The separator that a line such as `sep=;` states.
    pub delimiter: Option<char>,
}

impl Preamble {
    pub fn read(text: &mut Text<'_>, options: &TableOptions) -> Result<Self> {
        let (mut found, name) = (Self::default(), text.name.clone());
        loop {
            let (number, block) = (text.lines + 1, text.block()?);
            let (end, next) = line_end(block, 0);
            // A tab may be a separator, so a line that starts with one is a row.
            let line = &block[block[..end].iter().take_while(|&&byte| byte == b' ').count()..end];
            match line.strip_prefix(b"\"").unwrap_or(line) {
                _ if block.is_empty() => return Ok(found),
                [] => found.last = None,
                [b's', b'e', b'p', b'=', mark, rest @ ..]
                    if rest.iter().all(|byte| !byte.is_ascii_alphanumeric()) =>
                {
                    found.delimiter = Some(char::from(*mark));
                }
                _ if is_spaced(line) && !line.starts_with(b"#\t") => {
                    let comment = as_text(line, options).map_err(|(_, fault)| fault.at(&name, number))?;
                    let comment = Some(comment).filter(|comment| comment.len() <= LONGEST);
                    found.last = comment.map(|comment| comment[1..].to_owned());
                    found
                        .comments
                        .extend(comment.filter(|_| found.comments.len() < MOST_COMMENTS).map(str::to_owned));
                }
                _ => return Ok(found),
            }
            text.pass(next, 1, false)?;
        }
    }
}

impl Layout {
    /// Whether a marked line below the first row is a comment. One that could as well be a row is refused.
    pub fn is_comment(&self, line: &str) -> Result<bool, Fault> {
        let Some(cells) = split(line, self.dialect) else { return Ok(is_spaced(line.as_bytes())) };
        if extent(&cells) > self.width || cells.len() < self.width.min(2) {
            return Ok(true);
        }
        let has_spaces = self.dialect.delimiter == Delimiter::Spaces;
        let is_text_among_numbers =
            |column: usize| self.numeric[column] && !cells[column].is_empty() && !is_numeric(&cells[column]);
        let columns = 0..cells.len().min(self.numeric.len());
        if is_spaced(line.as_bytes()) {
            if has_spaces
                || self.width == 1
                || cells.len() < self.width
                || columns.clone().any(is_text_among_numbers)
            {
                return Ok(true);
            }
        } else if has_spaces
            && self.width > 1
            && columns.len() > 1
            && columns.clone().all(is_text_among_numbers)
        {
            return Ok(true);
        } else if is_placeholder(&cells[0])
            || self.may_have_marked_ids
                && !(self.numeric.first() == Some(&true) && is_numeric(&cells[0][1..]))
        {
            return Ok(false);
        }
        Err(doubtful_comment(line))
    }
}

pub(super) fn doubtful_comment(line: &str) -> Fault {
    Fault::ambiguous(format!(
        "{} could be a comment or a row; remove a comment that is like a row, and quote a row's first cell",
        shown(line)
    ))
}
